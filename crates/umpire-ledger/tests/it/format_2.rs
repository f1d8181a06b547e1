//! What came after format 1, pinned: stubs, segments, the index, the marks, and the newer events. The files in
//! tests/format-2 must never change.

use std::{fs, path::Path};

use serde_json::{from_value, json};
use tempfile::TempDir;
use umpire_core::binary;
use umpire_economy::{
    Achievements, BatchId, Command, ConfigId, Correction, Event, RequestKey, TakeBack, Transaction,
    TransferKind,
    events::{Applied, Note},
};
use umpire_ledger::{Commit, Error, Folder, Head, Ledger, Record, Stores, Tuning};

use crate::{
    backup::{back_up, restore},
    commands::{correct, grant, note, transfer},
    format::{assert_pinned, every_kind},
    shard::{IDENTITY, NOON, Shard, assert_fails, chunk_key, commits, player, records},
};

const PINNED: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/format-2");

/// Ann's whole life and a session of Bob's, after Ann has been erased and Bob's replay dropped. All of it is sealed.
pub(crate) fn erased() -> Shard {
    let mut shard = every_kind();
    shard.play("bob");
    let Record { at, player, event, .. } =
        shard.ledger.erasure_of(NOON, &player("ann"), note()).unwrap().unwrap();
    shard.ledger.record(at, player, event).unwrap();
    shard.commit();
    for _ in 0..2 {
        shard.ledger.checkpoint().unwrap();
        let mut compaction = shard.ledger.compaction();
        let mut confirm = |event: Option<Event>| -> Result<(), Error> {
            event.into_iter().try_for_each(|event| shard.ledger.record(NOON, None, event))?;
            shard.ledger.commit()
        };
        compaction.seal(&mut confirm).unwrap();
        compaction.redact(Some(i64::MAX), NOON, &mut confirm).unwrap();
        compaction.finish(NOON, &mut confirm).unwrap();
        compaction.tidy(&mut confirm).unwrap();
    }
    shard
}

fn pinned(name: &str) -> Vec<u8> {
    fs::read(Path::new(PINNED).join(name)).unwrap()
}

fn check_holds_the_pinned_ledger(shard: &mut Shard) {
    assert_pinned(&records(&shard.ledger), &String::from_utf8(pinned("records.txt")).unwrap());
    assert!(shard.ledger.is_erased(&player("ann")));
    assert_eq!(shard.coins("bob"), 20);
}

#[test]
fn this_build_writes_the_pinned_stubs() {
    let mut shard = erased();
    check_holds_the_pinned_ledger(&mut shard);
    assert!(back_up(&IDENTITY, &[commits(&shard.ledger)]) == pinned("ledger.backup"));
}

/// A folder with a copy of the pinned ledger.
fn copy_of_pinned() -> TempDir {
    let copied = TempDir::new().unwrap();
    let copy = std::process::Command::new("cp")
        .arg("-R")
        .arg(format!("{PINNED}/data/."))
        .arg(copied.path())
        .status();
    assert!(copy.unwrap().success());
    copied
}

/// The pinned ledger with its commits in the store, and with them in the archive.
fn restored_and_sealed() -> [Shard; 2] {
    let restored = TempDir::new().unwrap();
    restore(&pinned("ledger.backup"), &restored, None).unwrap();
    [restored, copy_of_pinned()].map(|dir| Shard::open(dir, Tuning::default()))
}

#[test]
fn this_build_restores_the_pinned_backup_and_opens_the_pinned_archive() {
    for mut shard in restored_and_sealed() {
        check_holds_the_pinned_ledger(&mut shard);
        assert_eq!(shard.audit().faults, []);
    }
}

#[test]
fn the_feed_refuses_a_point_of_another_history_even_before_a_stub() {
    for shard in restored_and_sealed() {
        let (reader, commits) = (shard.ledger.reader(), commits(&shard.ledger));
        assert!(commits.iter().any(Commit::has_stubs));
        let points = [Head::genesis(&IDENTITY, 0)].into_iter().chain(commits.iter().map(Commit::head));
        for (index, mut point) in points.enumerate() {
            assert_eq!(reader.commits_after(point, None).unwrap().unwrap(), commits[index..]);
            point.hash[0] ^= 1;
            assert_eq!(reader.commits_after(point, None).unwrap(), None, "after commit {index}");
        }
    }
}

/// A ledger with these commits, all of them sealed.
fn sealed(commits: &[Commit]) -> Shard {
    let dir = TempDir::new().unwrap();
    Folder::new(dir.path()).adopt(&IDENTITY, &[0]).unwrap();
    let mut shard = Shard::open(dir, Tuning::default());
    shard.ledger.apply(commits).unwrap();
    shard.ledger.checkpoint().unwrap();
    shard.ledger.compaction().seal(&mut |_| Ok(())).unwrap();
    shard
}

#[test]
fn an_archive_of_another_history_is_refused_even_if_they_part_before_a_stub() {
    let [restored, pinned] = restored_and_sealed();
    let commits = commits(&pinned.ledger);
    let follows_any_hash = |index: &usize| {
        let mut wrong = commits[index - 1].head();
        wrong.hash[0] ^= 1;
        wrong.follow(&commits[*index]).is_ok()
    };
    let stub = (2..commits.len()).find(follows_any_hash).unwrap();
    // The other history differs only in what the commit before that stub holds.
    let parting = commits[stub - 1].head();
    let mut other = sealed(&commits[..stub - 1]);
    for seq in other.ledger.head().events..parting.events {
        other.execute("cy", grant(&seq.to_string(), json!({"coins": 1})));
    }
    other.commit();
    assert_eq!((other.ledger.head().end, other.ledger.head().events), (parting.end, parting.events));

    let with_archive_of = |shard: &Shard, owner: &Shard| {
        let stores = Stores { archive: owner.stores.archive.clone(), ..shard.stores.clone() };
        Ledger::open(stores, &IDENTITY, 0, Tuning::default())?.compaction().take_up_archive()
    };
    assert_fails(with_archive_of(&other, &pinned), "another history");
    other.ledger.compaction().seal(&mut |_| Ok(())).unwrap();
    assert_fails(with_archive_of(&restored, &other), "another history");
}

#[test]
fn a_shard_that_lost_its_list_takes_up_its_own_archive_though_a_stub_comes_next() {
    let [restored, _] = restored_and_sealed();
    let commits = commits(&restored.ledger);
    assert!(commits[1].has_stubs());
    let mut shard = sealed(&commits[..1]);
    shard.ledger.apply(&commits[1..]).unwrap();
    shard.restart().unwrap();
    assert_eq!(shard.stores.log.range(&[], &chunk_key(commits[0].head().end)).count(), 0);

    fs::remove_file(shard.dir.path().join("shard-0/sealed")).unwrap();
    shard.restart().unwrap();
    check_holds_the_pinned_ledger(&mut shard);
}

#[test]
fn an_index_that_claims_endless_segments_is_refused() {
    let dir = copy_of_pinned();
    fs::remove_file(dir.path().join("shard-0/sealed")).unwrap();
    let genesis = binary::encode(&Head::genesis(&IDENTITY, 0));
    let mut index = [b"UMPI\x01\x09\x09", &genesis[..], &binary::encode(&u64::MAX)].concat();
    index.extend(&blake3::hash(&index).as_bytes()[..16]);
    fs::write(dir.path().join("archive/7465737474657374-1/shard-0/index-9"), index).unwrap();

    let stores = Folder::new(dir.path()).lock_shard(0).unwrap().open().unwrap();
    let error = Ledger::open(stores, &IDENTITY, 0, Tuning::default()).err().unwrap();
    assert!(error.to_string().contains("its index can't be read"), "{error}");
}

/// A config that staff applied, and a transaction that is then reversed with its pet.
pub(crate) fn backend() -> Shard {
    let mut shard = Shard::new(Tuning::default());
    let config = r#"{"assets":{"hat":{}}}"#.to_owned();
    let applied = Applied {
        number: 1,
        id: ConfigId::of(&config),
        config,
        note: note(),
        from: Some(NOON),
        until: Some(NOON + 1),
        patch: None,
    };
    shard.ledger.take_applied(NOON, applied).unwrap();
    let give = json!({"assets": {"hat": 1}, "pets": ["luxe"]});
    let transaction =
        from_value(json!({"request_id": "a", "reason": "b", "take": {"energy": 5}, "give": give})).unwrap();
    let id = shard
        .execute(
            "ann",
            Command::Transact {
                kind: TransferKind::Transaction,
                transaction,
                by: "shop".to_owned(),
                batch: None,
            },
        )
        .unwrap();
    shard.execute("ann", correct(id, Correction::Reverse));
    shard.commit();
    shard
}

pub(crate) fn clocks() -> Shard {
    let mut shard = Shard::new(Tuning::default());
    let today = from_value(json!({"number": 1, "ends_at": 2, "free_plays": 0, "rewarded_plays": 0})).unwrap();
    shard.ledger.record(NOON, Some(player("ann")), Event::ClocksReset { note: note(), today }).unwrap();
    shard.commit();
    shard
}

#[test]
fn this_build_writes_the_pinned_reset_of_clocks() {
    let pinned = String::from_utf8(pinned("clocks.txt")).unwrap();
    assert_pinned(records(&clocks().ledger).last_chunk::<1>().unwrap(), &pinned);
}

#[test]
fn this_build_writes_the_pinned_events_of_a_backend() {
    assert_pinned(&records(&backend().ledger), &String::from_utf8(pinned("backend.txt")).unwrap());
}

/// A batch's grant, which is undone and reinstated. Then a note, a ban with an end, a revocation and a use of limits.
pub(crate) fn support() -> Shard {
    let mut shard = Shard::new(Tuning::default());
    let batch = Some(BatchId { number: 7 });
    let grant = json!({"xp": 400, "pets": ["luxe"], "watches": ["classic"], "stars": {"2": 3}});
    let grant = Command::Transact {
        kind: TransferKind::Grant,
        transaction: Box::new(Transaction::one_way(
            TransferKind::Grant,
            "a".to_owned(),
            "b".to_owned(),
            from_value(grant).unwrap(),
        )),
        by: "sam".to_owned(),
        batch,
    };
    let session = shard.execute("ann", grant).unwrap();
    let without = Some(Box::new(Achievements { level: 1, ..Achievements::default() }));
    for command in [
        Command::TakeBack(TakeBack { session, undo: batch, only_own: false, note: note(), without }),
        correct(session, Correction::Reinstate),
        transfer(TransferKind::Grant, "again", json!({"pets": ["luxe"]})),
        Command::Note { note: note() },
        Command::Freeze { frozen: true, until: Some(2 * NOON), note: note() },
    ] {
        shard.execute("ann", command);
    }
    for event in [
        Event::Revoked { name: "kim".to_owned(), issued_until: NOON, note: note() },
        Event::LimitUsed {
            by: "sam".to_owned(),
            scope: "2027-01-15".to_owned(),
            totals: [("xp".to_owned(), 400)].into(),
        },
    ] {
        shard.ledger.record(NOON, None, event).unwrap();
    }
    shard.commit();
    shard
}

#[test]
fn this_build_writes_the_pinned_events_of_a_support_team() {
    assert_pinned(&records(&support().ledger), &String::from_utf8(pinned("support.txt")).unwrap());
}

/// A restore, the logins of a config, a change of a few keys, and a note that was sent with a request id.
pub(crate) fn safeguards() -> Shard {
    let mut shard = Shard::new(Tuning::default());
    let access = from_value(json!({"prefixes": [["login", "l:"]], "has_roles": true})).unwrap();
    shard.ledger.record(NOON, None, Event::Restored { issued_until: NOON }).unwrap();
    shard.ledger.record(NOON, None, Event::AccessRecorded(access)).unwrap();
    let applied = Applied {
        number: 1,
        id: ConfigId::of("{}"),
        config: "{}".to_owned(),
        note: note(),
        from: None,
        until: Some(NOON + 1),
        patch: Some(r#"{"before":{"energy":{"max":50}},"after":{"energy":{"max":60}}}"#.to_owned()),
    };
    shard.ledger.take_applied(NOON, applied).unwrap();
    let request = Some(RequestKey::new("a", &1_u8).unwrap());
    shard.execute("ann", Command::Note { note: Note { request, ..note() } });
    shard.commit();
    shard
}

#[test]
fn this_build_writes_the_pinned_events_of_the_safeguards() {
    assert_pinned(&records(&safeguards().ledger), &String::from_utf8(pinned("safeguards.txt")).unwrap());
}

/// The kinds are 250 for additions, and then 11 and 12 for these two.
#[test]
fn a_plays_summary_and_an_accepted_outcome_have_these_bytes() {
    let all = records(&every_kind().ledger);
    let added = |kind: &str, add: &dyn Fn(&mut Event)| {
        let plain = Record {
            seq: 0,
            at: 0,
            player: None,
            ..all.iter().find(|record| record.event.kind() == kind).unwrap().clone()
        };
        let mut record = plain.clone();
        add(&mut record.event);
        let bytes = binary::encode(&record);
        assert_eq!(binary::decode::<Record>(&bytes).unwrap(), record);
        hex::encode(bytes.strip_suffix(&binary::encode(&plain)[3..]).unwrap())
    };
    let summary =
        json!({"played_ms": 100, "invalid_input": 2, "timing": {"window_ms": 150, "errors_ms": [-1, 7]}});
    let summarised = added("settled", &|event| {
        let Event::Settled(settled) = event else { unreachable!() };
        settled.summary = from_value(summary.clone()).unwrap();
    });
    assert_eq!(summarised, "000000fa010b640102019602010e");
    let replayed = added("accepted", &|event| {
        let Event::Accepted(accepted) = event else { unreachable!() };
        accepted.outcome = from_value(json!({"score": 80})).unwrap();
    });
    assert_eq!(replayed, "000000fa010c035000");
}
