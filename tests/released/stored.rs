//! Stored ledgers, backups and replay files.

use std::collections::BTreeSet;

use serde_json::{Value, json};
use umpire_economy::Event;

use super::{RELEASES, compare, copy_of, lines};
use crate::harness::cli::Folder;

/// Audits the ledger in `data`, simulates its replays again, and returns its events.
fn sound_events(folder: &Folder, data: &str) -> Vec<Value> {
    let run = |command| folder.run(&["ledger", command, "--data", data]).exits(0);
    run("audit");
    run("reverify");
    run("export").json_lines()
}

#[test]
fn the_stored_ledgers_hold_every_kind_of_event() {
    let events = RELEASES.iter().flat_map(|release| lines::<Value>(&copy_of(release), "events.jsonl"));
    let kinds: BTreeSet<_> = events.map(|event| event["kind"].as_str().unwrap().to_owned()).collect();
    assert_eq!(kinds, Event::KINDS.map(str::to_owned).into());
}

#[test]
fn a_stored_ledger_and_its_backup_open_audit_and_hold_the_same_events() {
    for release in RELEASES {
        let folder = copy_of(release);
        let recorded = lines::<Value>(&folder, "events.jsonl").into();
        folder.run(&["ledger", "restore", "backup.umpb", "--data", "restored"]).exits(0);
        for data in ["ledger", "restored"] {
            compare(&recorded, &sound_events(&folder, data).into(), &[], "").unwrap();
        }
        folder.run(&["ledger", "rebuild", "--data", "ledger"]).exits(0);
    }
}

#[test]
fn a_stored_backup_restores_into_another_number_of_shards() {
    let of_players = |mut events: Vec<Value>| -> Value {
        events.retain(|event| !event["player"].is_null());
        events.sort_by_key(|event| (event["player"].to_string(), event["seq"].as_u64()));
        for event in &mut events {
            event.as_object_mut().unwrap().retain(|key, _| key != "seq" && key != "shard");
        }
        events.into()
    };
    for release in RELEASES {
        let folder = copy_of(release);
        folder.run(&["ledger", "restore", "backup.umpb", "--data", "three", "--shards", "3"]).exits(0);
        let recorded = of_players(lines(&folder, "events.jsonl"));
        compare(&recorded, &of_players(sound_events(&folder, "three")), &[], "").unwrap();
    }
}

#[test]
fn a_compact_replay_of_version_2_gets_the_same_verdict() {
    let verdict =
        copy_of("v2").run(&["verify", "replay.umpr", "--module", "chest.js", "--json"]).exits(0).json();
    // `day` and `gems` come of what `init` was given, and `luck` of the hidden seed.
    let outcome = json!({"score": 103, "moves": 5, "day": 47_485, "gems": 10, "luck": 520});
    compare(&json!({"status": "verified", "outcome": outcome}), &verdict, &[], "").unwrap();
}
