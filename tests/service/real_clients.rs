//! Requests as Unity, Go, Lua and .NET write them.

use std::io::Write;

use flate2::{
    Compression,
    write::{GzEncoder, ZlibEncoder},
};
use serde_json::{Value, json};
use umpire_api::Role;
use umpire_games::bots::Skill;

use crate::harness::{Mode, NOON, Site, assert_has};

fn gzip(bytes: &[u8]) -> Vec<u8> {
    let mut encoder = GzEncoder::new(Vec::new(), Compression::fast());
    encoder.write_all(bytes).unwrap();
    encoder.finish().unwrap()
}

#[test]
fn a_health_bar_in_another_naming_style_fails_the_song() {
    let site = Site::new(Mode::Alone).start();
    site.transfer("grants", "ada", "1", json!({"XP": 50_000})).ok();
    let mut player = site.player("ada");
    let start = player.start(
        json!({"game": "rhythm", "setup": {"song": "feast-frenzy", "pet": "grib", "healthBar": true}}),
    );
    player.wait(100_000);
    let receipt = player.client.post("/v1/replays", &json!({"ticket": start.ticket, "inputs": []})).ok();
    assert_eq!([&receipt["outcome"]["end"], &receipt["payment"]], ["failed", "none"]);
}

#[test]
fn keys_and_names_match_in_any_style_on_every_route() {
    let config = "[food]\ncommon = [\"hot-dog\"]\n[wind.watches]\npocket_watch = 9";
    let site = Site::new(Mode::Alone).config(config).start();
    let (admin, player) = (site.staff(Role::Admin), site.veteran("ada"));
    let grant = json!({"RequestId": "1", "Reason": "a", "cashCents": 5, "Food": {"HotDog": 2}, "Watches": ["pocket watch"]});
    admin.post("/v1/players/ada/grants?dryRun=True", &grant).ok();
    assert_eq!(player.standing()["cash_cents"], 0);
    let ada = admin.post("/v1/players/ada/grants", &grant).ok();
    assert_eq!((&ada["cash_cents"], &ada["food"]), (&json!(5), &json!({"hot-dog": 2})));
    assert_eq!(site.transfer("spends", "ada", "2", json!({"food": {"hot_dog": 2}})).ok()["food"], json!({}));

    let start = |request| player.client.post("/v1/sessions", &request).ok()["setup"].take();
    let song = json!({"request-id": "a", "Game": "Rhythm", "Setup": {"Song": "SnackTime", "PET": "Grib"}});
    assert_eq!(start(song), json!({"song": "snack-time", "pet": "grib"}));
    let wind = json!({"requestID": "b", "game": "wind", "setup": {"watch": "PocketWatch"}});
    assert_eq!(start(wind), json!({"watch": "pocket_watch"}));
    assert_eq!(admin.get("/v1/shards/0/sessions?Cause=ScoreMismatch").ok()["items"], json!([]));
}

#[test]
fn unset_fields_that_are_written_out_count_as_absent() {
    let site = Site::new(Mode::Alone).live().start();
    let player = site.player("ada");
    let unset = json!({"song": "", "pet": "", "health_bar": false, "open_level": 0, "watch": ""});
    let plain = player.try_start(json!({"request_id": "1", "game": "bubble"})).ok();
    let written_out =
        json!({"request_id": "1", "game": "bubble", "seed": "", "rules": 0, "client": "", "setup": unset});
    assert_eq!(player.try_start(written_out).ok(), plain);

    let wind = player.start(json!({"game": "wind", "setup": {"song": "", "pet": "", "watch": "starter"}}));
    let steady = json!({"at": 1, "do": "steady", "lane": 0, "level": 0, "angle": 0});
    let claim = json!({"score": 1, "trail": [{"at": 1, "score": 1, "hash": ""}]});
    let replay = json!({"ticket": wind.ticket, "inputs": [steady], "claim": claim});
    assert_eq!(player.client.post("/v1/replays", &replay).ok()["status"], "verified");
    let replay = json!({"ticket": plain["ticket"], "inputs": [], "claim": {}});
    assert_eq!(player.client.post("/v1/replays", &replay).ok()["status"], "verified");
}

#[test]
fn an_empty_collection_may_be_null_or_the_other_bracket() {
    let site = Site::new(Mode::Alone).start();
    let player = site.player("ada");
    let wind = player.start_wind();
    for empty in [Value::Null, json!({}), json!([])] {
        let moves = format!("/v1/sessions/{}/moves", wind.session);
        assert_eq!(player.client.post(&moves, &json!({"choices": empty})).ok()["round"], 0);
        let grant = json!({"coins": 1, "food": empty, "pets": empty, "watches": empty, "stars": empty});
        assert_eq!(site.transfer("grants", "ada", "1", grant).ok()["coins"], 1);
        let ticket = player.start(json!({"game": "bubble", "setup": empty})).ticket;
        let replay = json!({"ticket": ticket, "inputs": empty, "claim": {"score": 0, "trail": empty}});
        assert_eq!(player.client.post("/v1/replays", &replay).ok()["status"], "verified");
    }
}

#[test]
fn an_empty_query_value_counts_as_absent() {
    let site = Site::new(Mode::Alone).start();
    let admin = site.staff(Role::Admin);
    site.veteran("ada").start_wind();
    for (path, query) in [
        ("/v1/players/ada/events", "cursor="),
        ("/v1/players/ada/events", "cursor=0"),
        ("/v1/players/ada", "at="),
        ("/v1/shards/0/sessions", "since=&until=&player=&game=&status=&cause=&client=&payment=&cursor="),
        ("/v1/shards/0/reviews", "cursor="),
        ("/v1/shards/0/log", "cursor="),
    ] {
        let answer = admin.get(&format!("{path}?{query}"));
        assert_eq!((answer.status, answer.text()), (200, admin.get(path).text()), "{path}?{query}");
    }
}

#[test]
fn seconds_in_a_query_are_refused_by_cause() {
    let site = Site::new(Mode::Alone).start();
    let support = site.staff(Role::Support);
    site.veteran("ada");
    for path in ["/v1/players/ada?at", "/v1/shards/0/sessions?since", "/v1/shards/0/sessions?until"] {
        let in_seconds = format!("{path}={}", NOON / 1_000);
        assert_has(&support.get(&in_seconds).refused(400, "malformed"), "if it is seconds");
        support.get(&format!("{path}={NOON}")).ok();
        // A test may well run its sandbox in 1970.
        support.at(NOON / 1_000).get(&in_seconds).ok();
    }
}

#[test]
fn a_compressed_body_is_read_within_the_size_limit() {
    let site = Site::new(Mode::Alone).start();
    let mut player = site.veteran("ada");
    let start = player.start_rhythm();
    let submission = player.play(&start, Skill::Good);
    let text = serde_json::to_vec(&submission).unwrap();
    let send = |coding, body: &[u8]| {
        player.client.with_header("content-encoding", coding).send("POST", "/v1/replays", body)
    };

    assert_has(&send("br", &text).refused(415, "unsupported_encoding"), "br");
    assert_has(&send("gzip", &gzip(&text)[..200]).refused(400, "malformed"), "gzip");
    send("gzip", &gzip(&[text.clone(), vec![b' '; 1 << 20]].concat())).refused(413, "too_large");

    let receipt = send("gzip", &gzip(&text)).ok();
    assert_eq!(receipt["payment"], "paid");
    let mut deflated = ZlibEncoder::new(Vec::new(), Compression::fast());
    deflated.write_all(&text).unwrap();
    let others =
        [("GZIP", gzip(&submission.to_compact())), ("deflate", deflated.finish().unwrap()), ("UTF-8", text)];
    for (coding, body) in others {
        assert_eq!(send(coding, &body).ok(), receipt, "{coding}");
    }
}

#[test]
fn repeating_a_transfer_that_was_reversed_says_so() {
    let site = Site::new(Mode::Split).start();
    site.transfer("grants", "ada", "welcome", json!({"coins": 20})).ok();
    for (route, kind) in [("spends", "spent"), ("grants", "granted")] {
        let send = || site.transfer(route, "ada", route, json!({"coins": 5}));
        let first = send().ok();
        assert_eq!(send().header("umpire-reversed"), None);
        let path =
            format!("/v1/sessions/{}/corrections", site.events("ada", kind)[0]["session"].as_str().unwrap());
        for (correction, header) in [("reverse", Some("true")), ("reinstate", None)] {
            site.staff(Role::Admin).post(&path, &json!({"correction": correction, "reason": "a test"})).ok();
            let repeat = send();
            assert_eq!((repeat.ok(), repeat.header("umpire-reversed")), (first.clone(), header));
        }
    }
}
