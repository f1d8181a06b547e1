//! Bad input is refused by its cause, and changes nothing.

use serde_json::{Value, json};
use umpire_api::Role;

use crate::harness::{Mode, Site, assert_has};

/// A path and a body, and the status, code and part of the detail that they get.
type Case<'a> = (&'a str, Value, u16, &'a str, &'a str);

#[test]
fn bad_requests_are_refused_by_cause_and_change_nothing() {
    let site = Site::new(Mode::Nats).start();
    let (mut player, admin) = (site.veteran("ada"), site.staff(Role::Admin));
    let submission = player.play_rhythm();
    let (ticket, session) = (&submission.ticket, player.standing()["open_sessions"][0].take());
    let moves = format!("/v1/sessions/{}/moves", session.as_str().unwrap());
    let foreign = Site::new(Mode::Alone).start().player("ada").start_wind().ticket;
    let edited =
        format!("{}{}{}", &ticket[..30], if &ticket[30..31] == "A" { "B" } else { "A" }, &ticket[31..]);
    let start = |game: &str, setup: Value| json!({"request_id": "a", "game": game, "setup": setup});
    let replay = |input: Value| json!({"ticket": ticket, "inputs": [input]});
    let (sessions, replays, grants) = ("/v1/sessions", "/v1/replays", "/v1/players/ada/grants");
    let grant = |name: &str, value: Value| json!({"request_id": "a", "reason": "a test", name: value});

    let of_players: &[Case] = &[
        (sessions, json!({"game": "bubble"}), 400, "malformed", "request_id"),
        (sessions, json!({"request_id": "", "game": "bubble"}), 400, "malformed", "request_id"),
        (
            sessions,
            json!({"request_id": "a", "game": "chess", "rules": 2}),
            400,
            "unsupported_rules",
            "version 2",
        ),
        (sessions, start("chess", Value::Null), 400, "malformed", "chess"),
        (sessions, start("rhythm", json!({"pet": "grib"})), 400, "malformed", "song"),
        (sessions, start("rhythm", json!({"song": "snack-time", "pet": "luxe"})), 403, "locked", "level 30"),
        (sessions, start("wind", json!({"watch": "sundial"})), 400, "malformed", "sundial"),
        (replays, json!({"ticket": "", "inputs": []}), 400, "bad_ticket", "ticket"),
        (replays, json!({"ticket": edited, "inputs": []}), 400, "bad_ticket", "ticket"),
        (replays, json!({"ticket": foreign, "inputs": []}), 400, "bad_ticket", "ticket"),
        (replays, json!({"ticket": edited}), 400, "malformed", "inputs"),
        (replays, json!({"ticket": ticket}), 400, "malformed", "inputs"),
        (replays, replay(json!({"at": 1.5, "do": "press", "lane": 0})), 400, "malformed", "inputs[0]"),
        (replays, replay(json!({"at": -1, "do": "press", "lane": 0})), 400, "malformed", "inputs[0]"),
        (replays, replay(json!({"at": 1, "do": "dance"})), 400, "malformed", "dance"),
        (&moves, json!({"choices": ["push"]}), 409, "conflict", "rhythm has no moves"),
        (&moves, json!({"choices": ["shove"]}), 400, "malformed", "shove"),
        ("/v1/sessions/s00000000000000000000/moves", json!({"choices": []}), 404, "not_found", "no session"),
        ("/v1/sessions/%FF/moves", json!({"choices": []}), 400, "malformed", "UTF-8"),
        ("/v1/me", json!({}), 405, "method_not_allowed", "method"),
        ("/v2/sessions", json!({}), 404, "not_found", "route"),
    ];
    let of_staff: &[Case] = &[
        (grants, grant("coin", json!(5)), 400, "malformed", "coin"),
        (grants, grant("coins", json!(-5)), 400, "malformed", "coins"),
        (grants, grant("coins", json!(0)), 400, "malformed", "no amount"),
        (grants, grant("coins", json!(u64::MAX)), 409, "overflow", "coins"),
        (grants, grant("food", json!({"gravel": 1})), 400, "malformed", "gravel"),
        (grants, grant("stars", json!({"1": 4})), 400, "malformed", "stars"),
        (grants, json!({"request_id": "a", "reason": " ", "coins": 1}), 400, "malformed", "reason"),
        ("/v1/players/ada/grants?dry=true", grant("coins", json!(1)), 400, "malformed", "dry"),
        ("/v1/players/ada/grants?dry_run", grant("coins", json!(1)), 400, "malformed", "dry_run"),
        ("/v1/players/a%0Ab/grants", grant("coins", json!(1)), 400, "malformed", "control character"),
        ("/v1/players/ada/spends", grant("xp", json!(1)), 400, "malformed", "spend"),
        ("/v1/shards/1/jobs", json!({"kind": "audit"}), 404, "not_found", "shard"),
    ];
    let heads = site.heads();
    for (client, cases) in [(&player.client, of_players), (&admin, of_staff)] {
        for (path, body, status, code, cause) in cases {
            assert_has(&client.post(path, body).refused(*status, code), cause);
        }
    }
    let (compact, text) = (submission.to_compact(), serde_json::to_vec(&submission).unwrap());
    let cut = [&compact, &text]
        .into_iter()
        .flat_map(|body| (0..20).map(|part| body[..body.len() * part / 20].to_vec()));
    for body in cut.chain([[&compact[..], b"\0"].concat(), vec![0xff; 64], b"null".to_vec()]) {
        player.client.send("POST", replays, &body).refused(400, "malformed");
    }
    assert_eq!(site.heads(), heads);
    assert_eq!(player.settle(&submission)["payment"], "paid");
    assert!(!site.servers[0].log().contains("panicked"));
}

#[test]
fn a_body_as_windows_tools_send_it_is_read() {
    let site = Site::new(Mode::Alone).start();
    let player = site.player("ada");
    let first = player.try_start(json!({"request_id": "a", "game": "bubble"})).ok();
    let text =
        "\u{feff}{\r\n\"game\": \"Bubble\", \"rules\": 1.0, \"setup\": null, \"request_id\": \"a\"}\r\n";
    for body in [text.into(), text.encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<_>>()] {
        assert_eq!(player.client.send("POST", "/v1/sessions", &body).ok(), first);
    }
}
