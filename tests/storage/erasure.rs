//! Erasing a player, and answering their request for their data.

use std::path::{Path, PathBuf};

use serde_json::json;
use umpire_api::Role;

use super::{
    archive::with_shared_folder,
    files::{self, holding},
};
use crate::harness::{
    Mode, Site, Streams, assert_has,
    cli::{Folder, shipped},
    player_path,
};

pub(super) const ADA: &str = "ada.lovelace@example.com";
pub(super) const NOTE: &str = "she lives at 12 Marsh Lane";

/// Ada and Ben have each been granted XP and played, and staff have written about Ada.
pub(super) fn lived_in(site: Site) -> Site {
    let site = site.start();
    for id in [ADA, "ben"] {
        let mut player = site.veteran(id);
        let submission = player.play_rhythm();
        player.settle(&submission);
    }
    site.as_sam(&["grant", ADA, "--coins", "7", "--reason", NOTE]).exits(0);
    site
}

pub(super) fn traces(folder: &Path) -> Vec<PathBuf> {
    [ADA, NOTE].iter().flat_map(|text| holding(folder, text)).collect()
}

pub(super) fn erase(site: &Site) {
    site.as_sam(&["erase", ADA, "--reason", &format!("{ADA} asked")]).exits(0).prints("backups");
}

#[test]
fn after_a_compaction_no_file_stream_or_new_backup_has_the_id_or_a_note() {
    for mode in Mode::ALL {
        let site = Site::new(mode);
        let mut site = lived_in(if mode == Mode::Alone { site } else { with_shared_folder(site, "") });
        site.as_sam(&["compact"]).exits(0);
        site.as_sam(&["grant", ADA, "--coins", "1", "--reason", NOTE]).exits(0);
        let totals = || site.as_sam(&["stats", "--json"]).exits(0).json();
        let before = totals();
        let mut places = vec![site.folder.path("data")];
        if let Some(nats) = &site.nats {
            places.extend([site.folder.path("archive"), nats.folder.path("store")]);
        }
        assert!(places.iter().all(|place| !traces(place).is_empty()), "the search can find her");

        erase(&site);
        site.as_sam(&["compact"]).exits(0).prints("1 erased player");
        site.as_sam(&["backup", "ledger.backup"]).exits(0);
        places.push(site.folder.path("ledger.backup"));
        for place in &places {
            assert_eq!(traces(place), [] as [PathBuf; 0], "in {place:?}, {mode:?}");
        }
        assert_eq!(totals(), before);
        site.audits_clean();
        site.as_sam(&["reverify"]).exits(0);

        site.restart();
        site.transfer("grants", ADA, "veteran", json!({"xp": 2_000})).refused(409, "conflict");
        site.run(&["ledger", "restore", "ledger.backup", "--data", "restored"]).exits(0);
        site.run(&["ledger", "audit", "--data", "restored"]).exits(0);
    }
}

#[test]
fn a_player_of_the_first_release_is_erased_too() {
    let folder = Folder::new();
    files::write_all(&folder.path("data"), &files::read_all(&shipped("../tests/released/v1/ledger")));
    folder.write(
        "data/keys.json",
        std::fs::read(shipped("../tests/released/v1/keys-for-tests-only.json")).unwrap(),
    );
    let ledger =
        |arguments: &[&str]| folder.run(&[&["ledger", "--data", "data"], arguments].concat()).exits(0);
    let events = ledger(&["export"]).json_lines();
    let id = events.iter().filter_map(|event| event["player"].as_str()).max_by_key(|id| id.len()).unwrap();
    assert!(!holding(&folder.path("data"), id).is_empty());
    let totals = ledger(&["stats", "--json"]).json()["total"].take();

    ledger(&["erase", id, "--reason", "they asked"]);
    ledger(&["compact"]).prints("1 erased player");
    assert_eq!(holding(&folder.path("data"), id), [] as [PathBuf; 0], "{id}");
    assert_eq!(ledger(&["stats", "--json"]).json()["total"], totals);
    ledger(&["audit"]);
}

#[test]
fn a_player_is_hidden_at_once() {
    let site = lived_in(Site::new(Mode::Alone));
    let session = site.events(ADA, "started")[0]["session"].as_str().unwrap().to_owned();
    site.as_sam(&["erase", ADA, "--reason", "a trial", "--dry-run"]).exits(0).prints("Dry run");
    site.as_sam(&["player", ADA]).exits(0);
    let path = format!("{}/erase", player_path(ADA));
    site.staff(Role::Support).post(&path, &json!({"reason": "asked"})).refused(403, "forbidden");
    erase(&site);

    for command in [&["player", ADA][..], &["history", ADA], &["player", "ada.lovelace"]] {
        let run = site.as_sam(command).exits(1);
        assert!(command[1] == ADA || !run.err.contains(ADA), "{}", run.err);
    }
    let shown = site.as_sam(&["session", &session]).exits(0).prints("erased-").out;
    assert!(!shown.contains(ADA), "{shown}");
    for command in [&["sessions"][..], &["export"], &["export", "--format", "csv"]] {
        let printed = site.as_sam(command).exits(0).prints("ben").out;
        assert!(!printed.contains(ADA) && !printed.contains(NOTE), "{printed}");
    }
    site.player(ADA)
        .try_start(json!({"game": "wind", "setup": {"watch": "starter"}}))
        .refused(409, "conflict");
    site.as_sam(&["erase", ADA, "--reason", "again"]).exits(0).prints("already erased");
    site.as_sam(&["erase", "nobody", "--reason", "a typo"]).exits(1).complains("no player");
}

#[test]
fn a_queued_replay_does_not_bring_the_player_back() {
    let mut site = lived_in(with_shared_folder(Site::new(Mode::Split), ""));
    let mut ada = site.player(ADA);
    let submission = ada.play_rhythm();
    site.servers[1].stop();
    ada.queue(&submission);
    erase(&site);
    site.servers[1].restart();
    let nats = site.nats.as_ref().unwrap();
    let streams = Streams::of(nats);
    let queue = streams.names().into_iter().find(|name| name.contains("REPLAYS")).unwrap();
    crate::harness::wait_until("the queue is not empty", || streams.count(&queue) == 0);
    site.as_sam(&["compact"]).exits(0);
    for place in [site.folder.path("data"), site.folder.path("archive"), nats.folder.path("store")] {
        assert_eq!(traces(&place), [] as [PathBuf; 0], "in {place:?}");
    }
}

#[test]
fn a_cluster_with_no_shared_archive_trims_nothing_and_says_so() {
    let site = lived_in(Site::new(Mode::Nats));
    erase(&site);
    site.as_sam(&["compact"]).exits(1).prints("its EVENTS stream still holds everything");
    assert_eq!(traces(&site.folder.path("data")), [] as [PathBuf; 0]);
    assert!(!traces(&site.nats.as_ref().unwrap().folder.path("store")).is_empty());
    site.audits_clean();
}

#[test]
fn a_players_own_export_has_no_signals_and_no_names_of_staff() {
    let site = lived_in(Site::new(Mode::Alone));
    let whole = site.as_sam(&["export", "--player", ADA]).exits(0);
    let own = site.as_sam(&["export", "--player", ADA, "--for-player"]).exits(0);
    assert_has(&whole.out, "\"sam\"");
    assert_has(&own.out, NOTE);
    assert!(!own.out.contains("\"sam\"") && !own.out.contains("\"ben\""), "{}", own.out);
    assert_eq!(own.json_lines().len(), whole.json_lines().len());
    site.as_sam(&["export", "--for-player"]).exits(2).complains("--player");
}
