//! The audit fires on each kind of damage, and on nothing else.

use serde_json::json;
use umpire_economy::Correction;
use umpire_ledger::{Commit, Record, Tuning};

use crate::{
    commands::{correct, flag, grant},
    shard::{DAY, Shard, TINY, assert_fails, chunk_key, commits, edit, player},
};

const LABEL_BYTES: usize = 23;

/// Event 1 is the config. Three commits follow, of events 2-5, 6-9 and 10-13, and then a checkpoint.
fn shard_paying(coins: u8) -> Shard {
    let mut shard = Shard::new(Tuning::default());
    for commit in 0..3 {
        for event in 0..4 {
            shard.execute("ann", grant(&format!("{commit}{event}"), json!({"coins": coins})));
        }
        shard.commit();
    }
    shard.ledger.checkpoint().unwrap();
    shard
}

#[track_caller]
fn assert_first_bad(shard: &mut Shard, event: u64, words: &str) {
    let faults = shard.audit().faults;
    assert_eq!(faults.iter().map(|fault| fault.event).collect::<Vec<_>>(), [Some(event)]);
    assert!(faults[0].detail.contains(words), "{faults:?}");
}

/// Changes the frames of events 6 to 9, and mends their commit's length as a careful forger would.
#[track_caller]
fn check(change: impl FnOnce(&mut Vec<Vec<u8>>), event: u64, words: &str) {
    let mut shard = shard_paying(1);
    edit(&shard.stores.log, &chunk_key(commits(&shard.ledger)[2].start()), |commit| {
        commit.truncate(commit.len() - LABEL_BYTES);
        let (mut rest, mut frames) = (commit.split_off(65), Vec::new());
        while let Some(&length) = rest.first_chunk() {
            frames.push(rest.drain(..12 + u32::from_le_bytes(length) as usize).collect());
        }
        change(&mut frames);
        commit.extend(frames.concat());
        let length = commit.len() as u32;
        commit[29..33].copy_from_slice(&length.to_le_bytes());
    });
    assert_first_bad(&mut shard, event, words);
}

#[test]
fn a_sound_shard_is_clean() {
    let mut shard = shard_paying(1);
    let report = shard.audit();
    assert_eq!((report.events, report.hash, report.faults), (13, shard.ledger.head().hash_text(), vec![]));
}

#[test]
fn an_altered_event_is_named() {
    check(|frames| frames[1][50] ^= 1, 7, "altered");
}

#[test]
fn a_removed_event_is_named() {
    check(|frames| drop(frames.remove(1)), 7, "event 8 is in its place");
    check(|frames| drop(frames.pop()), 9, "had 4 events, and now has 3");
}

#[test]
fn the_first_of_two_reordered_events_is_named() {
    check(|frames| frames.swap(1, 3), 7, "event 9 is in its place");
}

#[test]
fn a_removed_or_moved_commit_is_named() {
    let mut shard = shard_paying(1);
    let all = commits(&shard.ledger);
    shard.stores.log.write(&chunk_key(all[2].start()), None).unwrap();
    assert_first_bad(&mut shard, 6, "removed");
    shard.stores.log.write(&chunk_key(all[2].start()), Some(all[3].bytes())).unwrap();
    assert_first_bad(&mut shard, 6, "its place is taken by commit 4");
}

#[test]
fn a_chain_that_was_hashed_anew_differs_from_the_watermark() {
    let mut shard = shard_paying(1);
    for forged in commits(&shard_paying(2).ledger) {
        shard.stores.log.write(&chunk_key(forged.start()), Some(forged.bytes())).unwrap();
    }
    shard.restart().unwrap();
    assert_first_bad(&mut shard, 1, "rewritten");
}

#[test]
fn a_wrong_a_missing_and_an_extra_projection_are_named_and_a_rebuild_cures_them() {
    let mut shard = shard_paying(1);
    // After the position of the last record, in three bytes, come the coins.
    edit(&shard.stores.views, b"pann", |state| state[3] += 2);
    let (request, _) = shard.stores.views.range(b"r", b"s").next().unwrap().unwrap();
    shard.stores.views.write(&request, None).unwrap();
    shard.stores.views.write(b"pbob", Some(b"")).unwrap();
    shard.restart().unwrap();
    assert_eq!(shard.coins("ann"), 13);

    let details: Vec<_> = shard.audit().faults.into_iter().map(|fault| (fault.event, fault.detail)).collect();
    let wrong = ["the state of player \"ann\"", "the state of player \"bob\"", "the index of request ids"];
    assert_eq!(details, wrong.map(|what| (None, format!("{what} differs from a fresh fold of the log"))));

    let scratch = shard.folder.scratch().unwrap();
    assert_eq!(shard.ledger.audit().unwrap().rebuild(scratch.clone(), |_| true).unwrap().faults, []);
    shard.stores.views = scratch;
    shard.restart().unwrap();
    assert_eq!((shard.ledger.caught_up(), shard.coins("ann")), (0, 12));
}

#[test]
fn it_stays_clean_while_the_shard_is_written() {
    let mut shard = Shard::new(TINY);
    let mut sessions = Vec::new();
    let mut write = |shard: &mut Shard| {
        let (count, who) = (sessions.len(), sessions.len() % 7);
        shard.now += DAY;
        sessions.push(shard.play(who));
        shard.execute(who, flag(sessions[count]));
        shard.execute(who, grant(&count.to_string(), json!({"coins": 1})));
        if let Some(earlier) = count.checked_sub(7) {
            shard.execute(who, correct(sessions[earlier], Correction::Reject));
        }
        shard.commit();
    };
    for _ in 0..3 {
        (0..10).for_each(|_| write(&mut shard));
        let (audit, scratch) = (shard.ledger.audit().unwrap(), shard.folder.scratch().unwrap());
        let events = audit.events();
        (0..5).for_each(|_| write(&mut shard));
        let running = std::thread::spawn(move || audit.run(scratch, |_| true).unwrap());
        (0..200).take_while(|_| !running.is_finished()).for_each(|_| write(&mut shard));
        let report = running.join().unwrap();
        assert_eq!((report.events, report.faults), (events, vec![]));
    }
}

#[test]
fn it_can_be_given_up() {
    let mut shard = shard_paying(1);
    let audit = shard.ledger.audit().unwrap();
    assert_fails(audit.run(shard.folder.scratch().unwrap(), |events| events < 5), "before the job was done");
}

#[test]
fn an_edit_disguised_as_an_erasure_is_named() {
    let all = commits(&shard_paying(1).ledger);
    let forge = |record: &mut Record| record.player = Some(player("erased-0123456789abcdef01234567"));
    let (forged, _) = all[2].redacted(&all[1].head(), forge).unwrap().unwrap();
    let mut shard = Shard::new(Tuning::default());
    shard.ledger.apply(&[all[1].clone(), forged, all[3].clone()]).unwrap();
    assert_first_bad(&mut shard, 6, "edited to look erased");
}

#[test]
fn wrong_links_are_counted_and_corrected() {
    let mut sound = Shard::new(Tuning::default());
    sound.drip("ann", 3);
    let all = commits(&sound.ledger);
    // The last event's link to Ann's one before takes three bytes. This says that she has none.
    let body = [&[0], &all[3].bytes()[65 + 12 + 3..]].concat();
    let hash = *blake3::keyed_hash(&all[2].head().hash, &body).as_bytes();
    let [length, body_length] = [65 + 12 + body.len() as u32, body.len() as u32].map(u32::to_le_bytes);
    let bytes = [&all[3].bytes()[..29], &length, &hash, &body_length, &hash[..8], &body].concat();

    let mut shard = Shard::new(Tuning::default());
    shard.ledger.apply(&[all[1].clone(), all[2].clone(), Commit::parse(bytes).unwrap()]).unwrap();
    let report = shard.audit();
    assert_eq!((report.faults, report.wrong_links), (vec![], 1));
    shard.restart().unwrap();
    let id = shard.execute("ann", grant("3", json!({"coins": 1}))).unwrap();
    assert_eq!(shard.ledger.player_after(&player("ann"), id).unwrap().fold().unwrap().coins, 3);
}
