//! Processes whose clocks are wrong, and players who met one.

use serde_json::json;
use umpire_games::bots::Skill;

use crate::harness::{Mode, NOON, Site, assert_has, eventually};

const YEAR_MS: i64 = 365 * 86_400_000;

#[test]
fn a_gateway_whose_clock_is_off_stamps_nothing_and_says_so() {
    let site = Site::new(Mode::Nats).live().start();
    for (seconds, cause) in [(-15, "clock is 15 s behind"), (YEAR_MS / 1_000, "s ahead of NATS's")] {
        let mut gateway = site.server("gateway").with(&["--roles", "gateway"]);
        gateway.skew(seconds);
        gateway.restart();
        assert_has(&gateway.client().readiness(503).unavailable(), cause);
        let player = gateway.client().bearing(&site.token("ada", umpire_api::Role::Player));
        assert_has(&player.once("GET", "/v1/me", &[]).unwrap().unavailable(), cause);
        let skew = gateway.client().metric("umpire_clock_skew_seconds").unwrap();
        assert!((skew - seconds as f64).abs() < 2.0, "{skew}");
    }
    site.servers[0].client().readiness(200);
}

#[test]
fn a_worker_whose_clock_is_fast_still_passes_receipts_on() {
    let mut site = Site::new(Mode::Split).start();
    site.servers[1].skew(15);
    site.servers[1].restart();
    assert_has(&site.servers[1].client().readiness(503).unavailable(), "ahead of NATS's");
    let mut player = site.veteran("ada");
    let replay = player.play_rhythm().to_compact();
    let receipt = eventually(|| match player.client.once("POST", "/v1/replays", &replay)? {
        answer if answer.status == 200 => Ok(answer.json()),
        answer => Err(answer.text()),
    });
    assert_eq!(receipt["payment"], "paid");
}

#[test]
fn a_replay_that_arrives_before_its_start_is_to_be_sent_again() {
    for mode in [Mode::Alone, Mode::Nats] {
        let site = Site::new(mode).start();
        let mut player = site.veteran("ada");
        let start = player.start_rhythm();
        let replay = player.play(&start, Skill::Good);
        let early = player.client.at(NOON - 1).once("POST", "/v1/replays", &replay.to_compact()).unwrap();
        assert_has(&early.unavailable(), "before its session's start");
        assert_eq!(player.settle(&replay)["payment"], "paid");
    }
}

#[test]
fn reset_clocks_frees_the_players_who_came_while_the_clock_was_a_year_ahead() {
    let site = Site::new(Mode::Alone).shards(2).start();
    let [ada, bob, _] = ["ada", "bob", "cy"].map(|id| site.veteran(id));
    for id in ["ada", "bob"] {
        let mut visitor = site.player(id);
        visitor.wait(YEAR_MS);
        visitor.start_wind();
        (0..4).for_each(|number| {
            drop(visitor.start(json!({"request_id": format!("ahead-{number}"), "game": "bubble"})))
        });
    }
    let wind = json!({"request_id": "now", "game": "wind", "setup": {"watch": "starter"}});
    assert_has(&ada.try_start(wind.clone()).text(), "cooldown");
    let now = NOON.to_string();
    let reset = |arguments: &[&str]| {
        site.as_sam(&[&["reset-clocks", "--reason", "NTP", "--now", &now], arguments].concat())
    };

    reset(&["ada", "nobody"]).exits(1).complains("nobody");
    assert_eq!(reset(&["--all", "--dry-run", "--json"]).json_lines().len(), 2);
    reset(&["cy"]).exits(0).prints("has no clock in the future");
    reset(&["ada"]).exits(0).prints("ada's clocks are brought back");
    reset(&["--all"]).exits(0).prints("bob's clocks are brought back").complains("1 player had");

    for mut player in [ada, bob] {
        player.try_start(wind.clone()).ok();
        assert!(player.start(json!({"request_id": "today", "game": "bubble"})).rewarded);
        let before = player.standing()["energy"].as_i64().unwrap();
        player.wait(3_600_000);
        assert!(player.standing()["energy"].as_i64().unwrap() > before);
    }
    assert_eq!(site.events("ada", "clocks_reset")[0]["note"], json!({"by": "sam", "reason": "NTP"}));
    site.audits_clean();
}
