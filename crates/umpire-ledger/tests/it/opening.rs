//! Opening after a close, a crash or damage.

use std::fs;

use serde_json::json;
use umpire_core::LedgerId;
use umpire_ledger::{Commit, Error, Folder, Identity, Ledger, Tuning};

use crate::{
    commands::grant,
    shard::{IDENTITY, NOON, Shard, TINY, assert_fails, chunk_key, commits, edit, player},
};

/// Commits four chunks' worth of grants to ann.
fn long_commit(shard: &mut Shard) -> Commit {
    for id in 0..12 {
        shard
            .execute("ann", grant(&format!("long {id}"), json!({"coins": 100, "reason": "x".repeat(1_000)})));
    }
    shard.ledger.prepare().unwrap()
}

#[test]
fn reopening_folds_only_from_the_watermark() {
    let mut shard = Shard::new(Tuning::default());
    shard.drip("ann", 20);
    shard.ledger.checkpoint().unwrap();
    shard.drip("ann", 3);
    let head = shard.ledger.head();

    let mut shard = Shard::open(shard.close(), Tuning::default());
    assert_eq!((shard.ledger.caught_up(), shard.ledger.head(), shard.coins("ann")), (3, head, 23));
}

#[test]
fn the_watermark_stays_within_twice_the_lag() {
    let mut shard = Shard::new(Tuning { cached_players: 1_000, lag_events: 10 });
    for burst in 1..30 {
        (0..burst).for_each(|who| shard.drip(&who.to_string(), 1));
        shard.restart().unwrap();
        assert!(shard.ledger.caught_up() <= 20, "{} events were folded", shard.ledger.caught_up());
    }
    assert_eq!((shard.coins("0"), shard.audit().faults), (29, vec![]));
}

#[test]
fn what_was_not_committed_is_gone() {
    let mut shard = Shard::new(TINY);
    shard.play("ann");
    assert_fails(shard.ledger.checkpoint(), "while a commit is open");
    shard.restart().unwrap();
    assert_eq!(shard.ledger.player(&player("ann")).unwrap(), None);
}

#[test]
fn a_torn_commit_is_dropped_whole_and_its_place_is_used_again() {
    for written in 1..4 {
        let mut shard = Shard::new(TINY);
        shard.drip("ann", 2);
        let (head, torn) = (shard.ledger.head(), long_commit(&mut shard));
        for (chunk, at) in torn.bytes().chunks(4_096).zip((torn.start()..).step_by(4_096)).take(written) {
            shard.stores.log.write(&chunk_key(at), Some(chunk)).unwrap();
        }

        let mut shard = Shard::open(shard.close(), TINY);
        assert_eq!((shard.ledger.head(), shard.coins("ann")), (head, 2));
        shard.drip("ann", 1);
        shard.restart().unwrap();
        assert_eq!((shard.coins("ann"), shard.audit().faults), (3, vec![]));
    }
}

#[test]
fn a_damaged_length_is_not_taken_for_a_torn_tail() {
    let mut shard = Shard::new(Tuning::default());
    shard.drip("ann", 5);
    let damaged = chunk_key(commits(&shard.ledger)[2].start());
    let flip = |chunk: &mut Vec<u8>| chunk[31] ^= 1;
    edit(&shard.stores.log, &damaged, flip);
    assert_fails(shard.restart(), "damaged at event 3");

    edit(&shard.stores.log, &damaged, flip);
    shard.restart().unwrap();
    assert_eq!(shard.coins("ann"), 5);
}

#[test]
fn a_hole_in_a_commit_is_damage() {
    let mut shard = Shard::new(Tuning::default());
    let commit = long_commit(&mut shard);
    shard.ledger.apply(std::slice::from_ref(&commit)).unwrap();
    shard.stores.log.write(&chunk_key(commit.start() + 4_096), None).unwrap();
    assert_fails(shard.restart(), "damaged at event 2: part of the commit");
}

#[test]
fn a_removed_last_commit_is_noticed() {
    for checkpointed in [true, false] {
        let mut shard = Shard::new(Tuning::default());
        shard.drip("ann", 3);
        if checkpointed {
            shard.ledger.checkpoint().unwrap();
        }
        shard.stores.log.write(&chunk_key(shard.ledger.head().end - 1), None).unwrap();
        assert_fails(shard.restart(), "damaged at event 4");
    }
}

#[test]
fn a_projection_that_is_ahead_of_the_log_stops_the_write() {
    let mut shard = Shard::new(Tuning::default());
    shard.drip("ann", 1);
    shard.ledger.checkpoint().unwrap();
    let mut watermark = Vec::new();
    edit(&shard.stores.views, b"w", |value| watermark.clone_from(value));
    shard.drip("ann", 2);
    shard.ledger.checkpoint().unwrap();
    shard.stores.views.write(b"w", Some(&watermark)).unwrap();
    shard.stores.marks.write(umpire_ledger::Mark::Head, &[]).unwrap();
    shard.stores.log.write(&chunk_key(shard.ledger.head().end - 1), None).unwrap();
    shard.restart().unwrap();

    let granted = shard.ledger.execute(&player("ann"), NOON, 0, grant("new", json!({"coins": 1})));
    assert_fails(granted, "it has seen events that the log lacks");
    assert_eq!(shard.ledger.prepare(), None);
}

#[test]
fn lost_projections_and_a_crash_in_sleds_opening_cost_nothing() {
    let mut shard = Shard::new(TINY);
    shard.drip("ann", 12);
    let dir = shard.close();
    fs::write(dir.path().join("shard-0/log/snap.0000000000000060.generating"), "half").unwrap();
    Folder::new(dir.path()).lock_shard(0).unwrap().drop_views().unwrap();

    let mut shard = Shard::open(dir, TINY);
    assert_eq!((shard.ledger.caught_up(), shard.coins("ann")), (13, 12));
}

#[test]
fn projections_of_another_format_are_folded_again() {
    let mut shard = Shard::new(TINY);
    shard.drip("ann", 12);
    shard.ledger.checkpoint().unwrap();
    let dir = shard.close();
    fs::write(dir.path().join("shard-0/views/format"), "99").unwrap();

    let mut shard = Shard::open(dir, TINY);
    assert_eq!((shard.ledger.caught_up(), shard.coins("ann")), (13, 12));
}

#[test]
fn a_shard_belongs_to_one_process_and_one_ledger() {
    let shard = Shard::new(Tuning::default());
    let folder = Folder::new(shard.dir.path());
    assert!(matches!(folder.lock_shard(0), Err(Error::InUse(0))));
    assert_fails(folder.lock_shard(1), "shard-1 is missing");

    let other = Identity { ledger: LedgerId([9; 8]), ..IDENTITY };
    assert_fails(folder.adopt(&other, &[]), "the keys are for ledger 0909");
    assert_fails(folder.adopt(&Identity { shards: 2, ..IDENTITY }, &[]), "has 1 shards, not 2");
    assert_fails(folder.adopt(&Identity { sandbox: true, ..IDENTITY }, &[]), "is not a sandbox");
    assert_fails(Ledger::open(shard.stores.clone(), &other, 0, TINY), "damaged at event 1");
}
