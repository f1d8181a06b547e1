//! `schemas/` is what the binary makes, and describes what it really reads and writes.

use std::{
    collections::BTreeMap,
    fs,
    path::{Path, PathBuf},
};

use jsonschema::Validator;
use serde_json::{Value, json};
use umpire_api::Role;
use umpire_core::Claim;
use umpire_games::bots::Skill;

use crate::harness::{
    Mode, Site,
    cli::{Folder, GAMES, bot, shipped},
};

fn committed() -> PathBuf {
    shipped("../schemas")
}

fn read(path: &Path) -> Value {
    serde_json::from_slice(&fs::read(path).unwrap()).unwrap()
}

struct Schema(Validator);

impl Schema {
    fn named(name: &str) -> Self {
        let schema =
            Self(jsonschema::validator_for(&read(&committed().join(format!("{name}.schema.json")))).unwrap());
        assert!(!schema.0.is_valid(&json!({"nonsense": true})), "{name} takes anything");
        schema
    }

    #[track_caller]
    fn check(&self, value: &Value) {
        if let Err(error) = self.0.validate(value) {
            panic!("{error}, at {} in {value}", error.instance_path());
        }
    }
}

#[test]
fn the_committed_schemas_have_not_drifted() {
    let folder = Folder::new();
    folder.run(&["schemas", "made"]).exits(0);
    let files = |folder: PathBuf| -> BTreeMap<_, _> {
        let files = fs::read_dir(folder).unwrap().flatten();
        files.map(|file| (file.file_name(), fs::read(file.path()).unwrap())).collect()
    };
    assert!(files(folder.path("made")) == files(committed()), "run `cargo run -- schemas schemas`");
}

#[test]
fn fixtures_replays_verdicts_and_the_default_config_are_valid() {
    let [fixture, replay, verdict, config] = ["fixture", "replay", "verdict", "config"].map(Schema::named);
    let files = walkdir::WalkDir::new(shipped("")).into_iter().map(|entry| entry.unwrap().into_path());
    let files: Vec<_> = files.filter(|file| file.extension().is_some_and(|end| end == "json")).collect();
    let (scenarios, files): (Vec<_>, Vec<_>) =
        files.into_iter().partition(|file| file.starts_with(shipped("economy")));
    files.iter().for_each(|file| fixture.check(&read(file)));
    let scenario = Schema::named("scenario");
    assert!(!scenarios.is_empty());
    scenarios.iter().for_each(|file| scenario.check(&read(file)));

    let folder = Folder::new();
    let verdicts = folder.run(&["verify", "--json", shipped("").to_str().unwrap()]).json_lines();
    assert!(!files.is_empty() && verdicts.len() == files.len());
    verdicts.iter().for_each(|line| verdict.check(line));
    GAMES.into_iter().for_each(|game| replay.check(&bot(game, &[]).json()));
    config.check(&folder.run(&["config", "--json"]).exits(0).json());
}

#[test]
fn real_receipts_and_events_are_valid() {
    let site = Site::new(Mode::Alone).start();
    let (mut player, admin) = (site.veteran("ada"), site.staff(Role::Admin));
    assert_eq!(admin.get("/openapi.json").ok(), read(&committed().join("openapi.json")));
    let (bubble, wind) = (player.start(json!({"game": "bubble"})), player.start_wind());
    let mut submissions = [player.play_rhythm(), player.play_rhythm(), player.play(&bubble, Skill::Perfect)];
    submissions[0].claim = Some(Claim::new(1));
    player.commit(&wind, &["push"]).ok();
    let wind = json!({"ticket": wind.ticket, "inputs": [{"at": 0, "do": "push"}]});

    let [receipt, event] = ["receipt", "event"].map(Schema::named);
    submissions.iter().for_each(|submission| receipt.check(&player.settle(submission)));
    receipt.check(&player.client.post("/v1/replays", &wind).ok());
    let events = admin.get("/v1/players/ada/events").ok()["items"].take();
    assert!(events.as_array().unwrap().len() > 10);
    events.as_array().unwrap().iter().for_each(|record| event.check(record));
}

#[test]
fn a_modules_replays_receipts_and_events_are_valid() {
    let config =
        "[assets.hat]\nmax = 1\n[games.tiles]\nrewarded_plays = 1\nrewards = [{ pay = { hat = 2 } }]";
    let site = Site::new(Mode::Alone).config(config).start();
    let ledger = |arguments: &[&str]| site.run(&[&["ledger", "--data", "data"], arguments].concat()).exits(0);
    ledger(&[
        "publish",
        shipped("../examples/tiles/tiles.module.js").to_str().unwrap(),
        "--reason",
        "a test",
    ]);
    let ada = site.client("ada", Role::Player);
    let start =
        ada.post("/v1/sessions", &json!({"request_id": "1", "game": "tiles", "setup": {"song": 3}})).ok();
    let receipt = ada
        .post("/v1/replays", &json!({"ticket": start["ticket"], "inputs": [{"at": 0, "do": "quit"}]}))
        .ok();
    assert_eq!(receipt["payment"], "paid");
    Schema::named("receipt").check(&receipt);
    let event = Schema::named("event");
    ledger(&["export"]).json_lines().iter().for_each(|line| event.check(line));

    let mut file = ledger(&["replay", start["session"].as_str().unwrap()]).json();
    let replay = Schema::named("replay");
    replay.check(&file);
    file["game"] = "rhythm".into();
    assert!(!replay.0.is_valid(&file));
}
