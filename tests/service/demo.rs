//! `umpire demo`.

use std::fs;

use serde_json::{Value, json};

use crate::harness::{
    Nats, Streams,
    cli::{Folder, Run, UMPIRE},
};

/// Runs it in an empty folder that is also its temporary one, and checks that it leaves nothing there.
fn demo(arguments: &[&str]) -> Run {
    let folder = Folder::new();
    let mut command = folder.command(UMPIRE, &[&["demo"], arguments].concat());
    let run = Run::from(command.env("TMPDIR", folder.path("")).output().unwrap()).exits(0);
    assert_eq!(fs::read_dir(folder.path("")).unwrap().count(), 0);
    run
}

#[test]
fn the_demo_shows_each_cheat_and_then_the_ledger() {
    let shown = ["verified", "score_mismatch", "bad_ticket", "forbidden", "too_early", "first receipt again"];
    shown.into_iter().chain(["Tiles", "tickets", "wallet", "caps", "unlocks"]).fold(demo(&[]), Run::prints);
}

#[test]
fn the_demo_goes_the_same_way_over_nats_and_leaves_no_streams() {
    let endings = |run: Run| -> Vec<Value> {
        let ending = |step: &Value| json!([step["what"], step["receipt"]["reason"], step["refusal"]["code"]]);
        run.json()["steps"].as_array().unwrap().iter().map(ending).collect()
    };
    let nats = Nats::start();
    let over_nats = endings(demo(&["--json", "--nats", &nats.url()]));
    assert!(over_nats.len() >= 6);
    assert_eq!(over_nats, endings(demo(&["--json"])));
    assert_eq!(Streams::of(&nats).names(), [""; 0]);
}
