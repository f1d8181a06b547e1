//! A studio's own game stands alone: the built-in games are offered only if its config wants them.

use serde_json::json;
use umpire_api::Role;
use umpire_core::{NamedInput, Submission};

use super::darts::{darts, throws};
use crate::harness::{Mode, NOON, Site, assert_has};

const DARTS: &str = "games.darts.rewards = [{ per = { score = 1 }, pay = { coins = 1 } }]\n";

#[test]
fn a_config_that_names_its_own_game_offers_no_built_in_one() {
    let site = Site::new(Mode::Alone).config(DARTS).start();
    site.publish(darts(1)).exits(0);
    let ada = site.client("ada", Role::Player);
    let wind = json!({"request_id": "a", "game": "wind", "setup": {"watch": "starter"}});
    assert_has(&ada.post("/v1/sessions", &wind).refused(403, "locked"), "built_in");
    assert_eq!(ada.play_darts("b", &[1, 2, 3])["reward"]["coins"], 6);

    let (config, me) = (ada.get("/v1/config").ok(), ada.get("/v1/me").ok());
    assert_eq!(config["built_in"], json!([]));
    for key in ["rhythm", "food", "bubble", "wind", "unlocks"] {
        assert!(config.get(key).is_none(), "{key} in {config}");
    }
    for field in ["pets", "songs", "food", "watches", "stars", "open_level", "buff", "wind_ready_at"] {
        assert!(me.get(field).is_none(), "{field} in {me}");
    }
    let screen = site.as_sam(&["player", "ada"]).exits(0).out.to_lowercase();
    assert!(!["munchlet", "starter", "wind", "bubble"].iter().any(|word| screen.contains(word)), "{screen}");
    site.as_sam(&["config", "show"]).exits(0).prints("built_in = []");
}

#[test]
fn a_key_of_a_built_in_game_keeps_that_game_on() {
    let site = Site::new(Mode::Alone).config(&format!("{DARTS}bubble.coins = [1, 2, 3]")).start();
    let ada = site.client("ada", Role::Player);
    assert_eq!(ada.get("/v1/config").ok()["built_in"], json!(["bubble"]));
    ada.start_game("bubble", "a").ok();
    assert!(ada.get("/v1/me").ok().get("pets").is_none());
}

#[test]
fn an_open_session_of_a_game_that_is_turned_off_is_still_settled() {
    let mut site = Site::new(Mode::Alone).config("energy.max = 60").start();
    let start = site.client("ada", Role::Player).start_game("bubble", "a").ok();
    site = site.config("energy.max = 60\nbuilt_in = []");
    site.restart();
    let ada = site.client("ada", Role::Player);
    ada.start_game("bubble", "b").refused(403, "locked");
    assert_eq!(ada.hand_in(&start, json!([]))["status"], "verified");
}

#[test]
fn a_ledger_that_offers_them_all_beside_its_own_game_does_so_until_the_key_is_set() {
    // This stores the same text as a release that had no such key.
    let all = format!("built_in = [\"rhythm\", \"bubble\", \"wind\"]\n{DARTS}");
    for mode in [Mode::Alone, Mode::Nats] {
        let mut site = Site::new(mode).config(&all).start();
        for (request_id, file) in [("a", DARTS.to_owned()), ("b", format!("{DARTS}energy.max = 60"))] {
            site = site.config(&file);
            site.restart();
            site.client("ada", Role::Player).start_game("bubble", request_id).ok();
        }
        site.folder.write("new.toml", format!("{DARTS}energy.max = 70"));
        site.as_sam(&["config", "apply", "new.toml", "--reason", "more"]).exits(0);
        site.client("ada", Role::Player).start_game("bubble", "c").ok();

        site = site.config(&format!("built_in = []\n{DARTS}energy.max = 60"));
        site.restart();
        site.client("ada", Role::Player).start_game("bubble", "d").refused(403, "locked");
    }
}

#[test]
fn a_scheduled_swap_of_games_stands_when_the_game_that_it_replaced_has_gone() {
    let site = Site::new(Mode::Alone).config(r#"built_in = ["rhythm", "wind"]"#).start();
    let apply = |games: &str, times: &[&str]| {
        site.folder.write("new.toml", format!("built_in = {games}"));
        site.as_sam(&[&["config", "apply", "new.toml", "--reason", "an event"], times].concat()).exits(0);
    };
    apply(
        r#"["rhythm", "bubble"]"#,
        &["--from", &(NOON + 1_000).to_string(), "--until", &(NOON + 9_000).to_string()],
    );
    apply(r#"["rhythm"]"#, &[]);
    let config = site.client("ada", Role::Player).at(NOON + 2_000).get("/v1/config").ok();
    assert_eq!(config["built_in"], json!(["rhythm", "bubble"]));
}

#[test]
fn a_compact_log_with_names_that_json_could_not_hold_is_refused() {
    let site = Site::new(Mode::Alone).start();
    site.publish(darts(1)).exits(0);
    let ada = site.client("ada", Role::Player);
    for (game, input) in [
        ("bubble", NamedInput::new(1, "hello", [])),
        ("darts", NamedInput::new(1, "throw", [("spot", 1), ("at", 2)])),
    ] {
        let ticket = ada.start_game(game, game).ok()["ticket"].as_str().unwrap().to_owned();
        let submission = Submission { ticket, inputs: [input].into_iter().collect(), claim: None };
        assert_has(
            &ada.send("POST", "/v1/replays", &submission.to_compact()).refused(400, "malformed"),
            "has names",
        );
    }
}

#[test]
fn a_modules_inputs_may_be_written_as_a_csharp_client_writes_them() {
    let site = Site::new(Mode::Nats).config(DARTS).start();
    site.publish(darts(1)).exits(0);
    let ada = site.client("ada", Role::Player);
    let clean = ada.hand_in(&ada.start_game("darts", "a").ok(), throws(&[20, 10]));
    let written = json!([
        {"At": 500, "Do": "Throw", "Spot": 20, "How": null},
        {"at": 1000.0, "do": "THROW", "spot": 10.0, "how": 0},
    ]);
    let receipt = ada.hand_in(&ada.start_game("darts", "b").ok(), written);
    assert_eq!((&receipt["status"], &receipt["outcome"]), (&json!("verified"), &clean["outcome"]));
}
