//! `player`, `history`, `session`, `replay`, `report` and `sessions`.

use serde_json::Value;
use umpire_api::Role;

use super::scene::{HOUR, PLAYERS, Scene, id};
use crate::harness::{Mode, NOON, Site};

#[test]
fn a_player_is_shown_as_the_route_has_them_now_and_at_any_past_moment() {
    let Scene { site, .. } = Scene::new();
    let now = site.ledger("player ana --json").exits(0).json();
    assert_eq!(now, site.served("ana"));
    let coins = now["coins"].as_i64().unwrap();
    site.ledger("player ana").prints(&format!("{coins} coins")).prints("0 rewarded plays left today");

    let at =
        |time: &str| site.ledger(&format!("player ana --json --at {time}")).exits(0).json()["coins"].take();
    assert_eq!(at(&(NOON + HOUR).to_string()), coins);
    assert_eq!(at(&(NOON + HOUR - 1).to_string()), coins + 12);
    assert_eq!(at("'2027-01-15 12:00'"), 20);
    assert_eq!(at("'2027-01-15 13:30' --tz +01:00"), coins + 12);
    assert_eq!(at("yesterday"), 0);
    site.ledger("player ana --at 01/02/2027").exits(2).complains("either way round");
}

#[test]
fn what_is_unknown_says_so() {
    let Scene { site, open, spend, .. } = Scene::new();
    for command in ["player", "history", "sessions --player", "export --player", "unfreeze --reason why"] {
        site.ledger(&format!("{command} nobody")).exits(1).complains("there is no player \"nobody\"");
    }
    for command in ["session", "replay", "report -o page.html", "refund --reason why"] {
        for session in ["s00000000000000000000", "nonsense"] {
            site.ledger(&format!("{command} {session}")).exits(1).complains("there is no session");
        }
    }
    site.ledger(&format!("replay {}", open.session)).exits(1).complains("no replay has arrived");
    site.ledger(&format!("report {spend} -o page.html")).exits(1).complains("is a spend");
    assert!(!site.folder.path("page.html").exists());
}

#[test]
fn a_history_runs_oldest_first_over_many_pages_and_explains_every_coin() {
    let site = Site::new(Mode::Alone).start();
    for number in 1..=300 {
        site.transfer("grants", "ana", &number.to_string(), serde_json::json!({"coins": 2})).ok();
    }
    let history = site.ledger("history ana").exits(0).prints("now holds 600 coins").out;
    let balances: Vec<_> =
        history.lines().filter_map(|line| line.split_once("=> wallet: ")).map(|(_, has)| has).collect();
    assert_eq!(balances, (1..=300).map(|number| format!("{} coins", 2 * number)).collect::<Vec<_>>());
    let records = site.ledger("history ana --json").json_lines();
    assert_eq!((records.len(), &records[0]["request_id"]), (300, &"1".into()));
}

#[test]
fn a_session_is_explained_in_words_and_carries_its_receipt_in_json() {
    let scene = Scene::new();
    let (site, open) = (&scene.site, scene.open.session.to_string());
    let explained = |id: &str| site.ledger(&format!("session {id}")).exits(0);
    explained(&scene.songs[0])
        .prints("the day's free play")
        .prints("rewarded play 1 of the day")
        .prints("tier pays");
    explained(&scene.held).prints("held for review").prints("Signal     steady_timing");
    explained(&scene.bubble).prints("the first clear of level 1 pays");
    explained(&scene.wind).prints("Committed  steady, steady").prints("base of 1000 cents");
    explained(&scene.spend).prints("Spend s").prints("spent 12 coins (by backend: a hat)");
    explained(&open).prints("open: no replay has arrived yet");
    site.run(&["ledger", "session", &open, "--data", "data", "--now", "2027-02-01"])
        .prints("expired: no replay");

    for session in [&scene.songs[0], &scene.cheat, &scene.held, &scene.wind] {
        let shown = site.ledger(&format!("session {session} --json")).json();
        let receipt = site.staff(Role::Support).get(&format!("/v1/sessions/{session}")).ok();
        for (name, value) in receipt.as_object().unwrap() {
            assert_eq!(&shown[name], value, "{name}");
        }
        assert_eq!(shown["events"][0]["player"], shown["player"]);
        assert_eq!(shown["signals"].as_array().unwrap().is_empty(), *session != scene.held);

        let verdict = site.shell(&format!("umpire ledger replay {session} | umpire verify - --json")).json();
        for name in ["status", "reason", "outcome"] {
            assert_eq!(verdict[name], receipt[name]);
        }
    }
    assert_eq!(site.ledger(&format!("session {open} --json")).json()["status"], "open");
}

#[test]
fn a_report_shows_each_game_with_its_verdict_and_reward() {
    let scene = Scene::new();
    scene.site.ledger(&format!("accept {} --reason bug", scene.faulty[0])).exits(0);
    for (session, shows) in [
        (&scene.held, ["<svg", "steady_timing", "held for review"]),
        (&scene.cheat, ["<svg", "score_mismatch", "nothing, as it was rejected"]),
        (&scene.faulty[0], ["verdict verified", "after being rejected", "tier pays"]),
        (&scene.bubble, ["<svg", "verified", "first clear"]),
        (&scene.wind, ["steady", "verified", "cents"]),
    ] {
        scene.site.ledger(&format!("report {session} -o page.html")).exits(0);
        let page = scene.site.folder.read("page.html");
        shows.iter().for_each(|text| assert!(page.contains(text), "no {text} in the report on {session}"));
    }
    scene
        .site
        .ledger(&format!("report {} -o missing/page.html", scene.held))
        .exits(2)
        .complains("missing/page.html");
}

#[test]
fn a_search_merges_the_shards_by_time_and_heeds_each_filter() {
    let scene = Scene::new();
    let rows = |filters: &str| scene.site.ledger(&format!("sessions --json {filters}")).exits(0).json_lines();
    let found = |filters: &str| rows(filters).iter().map(id).collect::<Vec<_>>();
    let all = rows("");
    assert_eq!(all.len(), 15);
    assert!(PLAYERS.iter().all(|player| all.iter().any(|row| row["player"] == *player)));
    let night = [&scene.faulty[..], std::slice::from_ref(&scene.cheat)].concat();
    assert_eq!(found("--since 'last night' --until 'this morning'"), night);
    assert_eq!(found("--cause score_mismatch --since yesterday --client 1.4.2 --until today").len(), 3);
    assert_eq!(found("--player ana"), scene.songs);
    assert_eq!(found("--player ana --limit 2"), scene.songs[..2]);
    assert_eq!(found("--game wind"), [scene.wind.as_str()]);
    assert_eq!(found("--payment held"), [scene.held.as_str()]);
    assert_eq!(found("--status open"), [scene.open.session.to_string()]);
    assert_eq!(rows("--client none-such"), Vec::<Value>::new());

    let table = scene.site.ledger("sessions").complains("15 sessions.").out;
    assert_eq!(table.lines().map(|line| &line[..21]).collect::<Vec<_>>(), found(""));
    scene.site.ledger("sessions --since today --until yesterday").exits(2).complains("must be before");
    scene.site.ledger("sessions --status lost").exits(2).complains("expected one of");
}
