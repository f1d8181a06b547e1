//! `audit` and `rebuild`, on ledgers that have been tampered with.

use serde_json::json;
use umpire_ledger::{Folder, Pair, Store, Stores};

use crate::harness::{Mode, Site};

/// A stopped ledger whose events are its config and then five grants, each in a commit of one chunk.
fn tampered(tamper: impl FnOnce(&Stores, Vec<Pair>)) -> Site {
    let mut site = Site::new(Mode::Alone).start();
    for (number, player) in ["ana", "ben", "ana", "ben", "ana"].iter().enumerate() {
        site.transfer("grants", player, &format!("grant-{number}"), json!({"coins": number + 1})).ok();
    }
    site.stop();
    site.ledger("audit").exits(0).prints("the chain of 6 events is whole");
    let locked = Folder::new(site.folder.path("data")).lock_shard(0).unwrap();
    let stores = locked.open().unwrap();
    let chunks: Vec<Pair> = stores.log.range(&[], &[0xff]).map(Result::unwrap).collect();
    assert_eq!(chunks.len(), 6);
    tamper(&stores, chunks);
    stores.log.sync().and(stores.views.sync()).unwrap();
    drop((stores, locked));
    site
}

fn value(store: &dyn Store, key: &[u8]) -> Vec<u8> {
    let mut value = None;
    store.read(key, &mut |found| value = Some(found.to_vec())).unwrap();
    value.unwrap()
}

#[track_caller]
fn check_damaged_at(site: &Site, event: u64) {
    site.ledger("audit").exits(1).prints("shard 0: ").prints(&format!("damaged at event {event}:"));
    site.ledger("rebuild").exits(1).prints("must be restored");
    let report = site.ledger("audit --json").exits(1).json();
    assert_eq!((&report["ok"], &report["shards"][0]["faults"][0]["event"]), (&false.into(), &event.into()));
}

#[test]
fn an_altered_event_is_named_and_is_not_backed_up() {
    let mut site = tampered(|stores, mut chunks| {
        let (key, chunk) = &mut chunks[2];
        // A careful forger would take off the label, whose checksum is of the chunk.
        chunk.truncate(chunk.len() - 23);
        let reason = chunk.windows(6).position(|bytes| bytes == b"a test").unwrap();
        chunk[reason] = b'A';
        stores.log.write(key, Some(chunk)).unwrap();
    });
    check_damaged_at(&site, 3);
    site.servers[0].refuses_to_start("damaged at event 3");
    site.ledger("backup ledger.backup").exits(1).complains("damaged at event 3");
    assert!(!site.folder.path("ledger.backup").exists());
}

#[test]
fn a_removed_event_is_named() {
    check_damaged_at(&tampered(|stores, chunks| stores.log.write(&chunks[3].0, None).unwrap()), 4);
}

#[test]
fn a_log_whose_end_was_cut_off_cant_be_opened_and_a_rebuild_doesnt_hide_it() {
    let site = tampered(|stores, chunks| stores.log.write(&chunks[5].0, None).unwrap());
    site.ledger("audit").exits(1).prints("can't be opened");
    check_damaged_at(&site, 6);
}

#[test]
fn reordered_events_are_named() {
    let swap = |stores: &Stores, chunks: Vec<Pair>| {
        stores.log.write(&chunks[1].0, Some(&chunks[2].1)).unwrap();
        stores.log.write(&chunks[2].0, Some(&chunks[1].1)).unwrap();
    };
    check_damaged_at(&tampered(swap), 2);
}

#[test]
fn a_wrong_projection_is_named_and_a_rebuild_cures_it() {
    for running in [false, true] {
        let mut site =
            tampered(|stores, _| stores.views.write(b"pben", Some(&value(&*stores.views, b"pana"))).unwrap());
        if running {
            site.restart();
        }
        assert_eq!(site.ledger("player ben --json").json()["coins"], 9);
        site.ledger("audit").exits(1).prints("the state of player \"ben\" differs").prints("will cure");
        site.ledger("rebuild").exits(0).prints("Rebuilt the projections from 6 events");
        site.ledger("audit").exits(0);
        assert_eq!(site.ledger("player ben --json").json()["coins"], 6);
    }
}

#[test]
fn projections_that_cant_be_read_are_folded_again() {
    let site = tampered(|stores, _| stores.views.write(b"w", Some(b"?")).unwrap());
    assert_eq!(site.ledger("player ben --json").json()["coins"], 6);
    site.ledger("audit").exits(0);
}
