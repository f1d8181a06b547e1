//! Format 1, pinned. The files in tests/format-1 must never change.

use std::{collections::BTreeSet, fs};

use serde_json::{Value, from_value, json};
use tempfile::TempDir;
use umpire_core::{Choice, InputLog, Reason, Setup, Verdict, binary};
use umpire_economy::{Command, Correction, Event, Settle, StartCommand, TransferKind};
use umpire_ledger::{Commit, Folder, Head, Record, Tuning, backup::Reader};

use crate::{
    backup::{back_up, restore},
    commands::{GameKind, correct, flag, grant, note, start, transfer, win},
    shard::{IDENTITY, NOON, Shard, assert_fails, chunk_key, commits, edit, player, records},
};

const BACKUP: &[u8] = include_bytes!("../format-1/ledger.backup");
/// Each of its records as hex, a space, and JSON.
const RECORDS: &str = include_str!("../format-1/records.txt");
/// The same, for the kinds and fields that came with a studio's own games.
const OWN_GAMES: &str = include_str!("../format-1/own-games.txt");

/// Checks records against lines of hex and JSON. The JSON may have gained the `game` of a start, and no other field.
#[track_caller]
pub(crate) fn assert_pinned(records: &[Record], lines: &str) {
    assert_eq!(records.len(), lines.lines().count());
    for (record, line) in records.iter().zip(lines.lines()) {
        let (bytes, json) = line.split_once(' ').unwrap();
        let mut pinned: Value = serde_json::from_str(json).unwrap();
        if let Event::Started(start) = &record.event {
            pinned.as_object_mut().unwrap().entry("game").or_insert(json!(start.setup.game()));
        }
        assert_eq!((hex::encode(binary::encode(record)).as_str(), json!(record)), (bytes, pinned));
    }
}

/// Checks that a shard's log is these lines, that their bytes read back as its records, and that it passes an audit.
#[track_caller]
pub(crate) fn assert_writes_and_reads(mut shard: Shard, lines: &str) {
    let records = records(&shard.ledger);
    assert_pinned(&records, lines);
    let decode = |line: &str| binary::decode(&hex::decode(line.split(' ').next().unwrap()).unwrap()).unwrap();
    assert_eq!(lines.lines().map(decode).collect::<Vec<Record>>(), records);
    assert_eq!(shard.audit().faults, []);
}

/// A short life with every kind of event in it.
pub(crate) fn every_kind() -> Shard {
    let mut shard = Shard::new(Tuning::default());
    shard.ledger.record(NOON, None, Event::TookOver { owner: "first".to_owned() }).unwrap();
    let undecodable = Event::Undecodable { detail: "not a replay".to_owned(), size: 1, hex: "ff".to_owned() };
    shard.ledger.record(NOON, None, undecodable).unwrap();
    let gifts =
        json!({"xp": 156, "food": {"apple": 2}, "stars": {"2": 3}, "pets": ["luxe"], "watches": ["classic"]});
    shard.execute("ann", grant("import", gifts));
    shard.execute("ann", transfer(TransferKind::Spend, "snack", json!({"energy": 5, "food": {"apple": 1}})));
    let [rhythm, bubble, wind] = [GameKind::Rhythm, GameKind::Bubble, GameKind::Wind]
        .map(|game| win(shard.execute("ann", start(game.name(), game)).unwrap(), game, NOON));
    shard.commit();

    shard.now += 60_000;
    let (song, board) = (rhythm.session, bubble.session);
    let mut rejected = bubble;
    rejected.verdict = rejected.verdict.rejected(Reason::TooEarly, "too soon".to_owned());
    for command in [
        Command::Move { session: wind.session, choices: vec![Choice::Steady, Choice::Push], played: 2 },
        Command::Settle(wind),
        Command::Settle(rhythm),
        Command::Settle(rejected),
        flag(song),
        correct(song, Correction::Reject),
        correct(song, Correction::Reinstate),
        correct(board, Correction::Refund),
        Command::Freeze { frozen: true, until: None, note: note() },
        correct(board, Correction::Accept),
        Command::Freeze { frozen: false, until: None, note: note() },
    ] {
        shard.execute("ann", command);
    }
    shard.commit();
    shard
}

/// A short life with all that a studio's own games and assets add to the format.
fn own_games() -> Shard {
    let mut shard = Shard::new(Tuning::default());
    let rule =
        json!({"when": {"won": 1}, "per": {"score": 2}, "once": true, "pay": {"hat": 1, "tickets": 3}});
    let config = json!({
        "assets": {"hat": {"max": 1}, "tickets": {"daily_cap": 5}},
        "games": {"own": {"rewarded_plays": 1, "rewards": [rule]}, "shared": {"rewarded_plays": "shared"}, "free": {}},
    });
    shard.ledger.configure(NOON, &from_value(config).unwrap()).unwrap();
    for (game, runtime) in [("own", "javascript"), ("free", "webassembly")] {
        let version = json!({"game": game, "rules": 0, "module": "ab", "runtime": runtime, "bytes": 2, "facts": ["won"]});
        shard.ledger.publish(NOON, from_value(version).unwrap(), note(), vec![1, 2]).unwrap();
    }
    let inputs = from_value(json!([{"at": 5, "do": "slide", "direction": -2}])).unwrap();
    let verdict = Verdict::verified(from_value(json!({"score": 4, "won": true, "lives": -1})).unwrap());
    let mut play = |game: &str, verdict| {
        let setup =
            Setup::from_fields(game.parse().unwrap(), from_value(json!({"size": 3})).unwrap()).unwrap();
        let Command::Start(start) = start(game, GameKind::Wind) else { unreachable!() };
        let session =
            shard.execute("ann", Command::Start(StartCommand { setup: setup.clone(), ..start })).unwrap();
        let settle =
            Settle { setup, inputs: InputLog::clone(&inputs), verdict, ..win(session, GameKind::Wind, NOON) };
        shard.execute("ann", Command::Settle(settle)).unwrap()
    };
    let paid = play("own", verdict.clone());
    play("shared", verdict.clone());
    play("free", verdict.rejected(Reason::RulesFault, "it threw".to_owned()));
    for command in [
        transfer(TransferKind::Spend, "prize", json!({"assets": {"tickets": 2}})),
        grant("gift", json!({"assets": {"tickets": 9}})),
        correct(paid, Correction::Reverse),
        correct(paid, Correction::Reinstate),
        correct(paid, Correction::Refund),
    ] {
        shard.execute("ann", command);
    }
    shard.commit();
    shard
}

#[test]
fn this_build_writes_and_reads_the_pinned_bytes_for_own_games() {
    let mut shard = own_games();
    assert_pinned(&records(&shard.ledger), OWN_GAMES);
    assert_eq!(shard.audit().faults, []);
}

#[test]
fn this_build_writes_the_pinned_bytes_for_every_kind_of_event() {
    let shard = every_kind();
    let records = records(&shard.ledger);
    assert_pinned(&records, RECORDS);
    assert!(back_up(&IDENTITY, &[commits(&shard.ledger)]) == BACKUP);

    let records = [
        records,
        self::records(&own_games().ledger),
        self::records(&crate::format_2::erased().ledger),
        self::records(&crate::format_2::backend().ledger),
        self::records(&crate::format_2::clocks().ledger),
        self::records(&crate::format_2::support().ledger),
        self::records(&crate::format_2::safeguards().ledger),
        self::records(&crate::saves::life().ledger),
        self::records(&crate::boards::life().ledger),
    ]
    .concat();
    let kinds: BTreeSet<_> = records.iter().map(|record| record.event.kind()).collect();
    let schema = schemars::schema_for!(Event);
    assert_eq!(kinds.len(), schema.get("oneOf").unwrap().as_array().unwrap().len());
    for record in &records {
        assert_eq!(serde_json::to_value(record).unwrap()["kind"], record.event.kind());
    }
}

#[test]
fn this_build_restores_the_pinned_backup() {
    let dir = TempDir::new().unwrap();
    restore(BACKUP, &dir, None).unwrap();
    let mut shard = Shard::open(dir, Tuning::default());
    assert_pinned(&records(&shard.ledger), RECORDS);
    let ann = shard.ledger.answer(&player("ann"), NOON + 60_000).unwrap();
    assert_eq!((ann.coins, ann.cash_cents, ann.xp, ann.level, ann.energy), (15, 1_500, 166, 5, 45));
    assert_eq!(shard.audit().faults, []);
}

#[test]
fn a_newer_format_is_refused_by_name() {
    let newer = "has format version 3, and this build of Umpire reads version";
    assert_fails(Reader::new(&b"UMPB\x03"[..]), &format!("this backup {newer}"));

    let mut shard = Shard::new(Tuning::default());
    let mut commit = commits(&shard.ledger)[0].bytes().to_vec();
    commit[0] = 3;
    assert_fails(Commit::parse(commit), newer);
    edit(&shard.stores.log, &chunk_key(0), |commit| commit[0] = 3);
    assert_fails(shard.restart(), &format!("the commit at event 1 {newer}"));

    fs::write(shard.dir.path().join("ledger.json"), r#"{"format": 3}"#).unwrap();
    assert_fails(Folder::new(shard.dir.path()).identity(), &format!("ledger.json {newer}"));
}

#[test]
fn an_unknown_kind_of_event_is_newer_if_it_matches_its_hash_and_damage_if_not() {
    let genesis = Head::genesis(&IDENTITY, 0);
    let shard = Shard::new(Tuning::default());
    let header = commits(&shard.ledger)[0].bytes()[..25].to_vec();
    // No links, event 1, at time 0, of no player, and of kind 200.
    let body = [0, 0, 1, 0, 0, 200];
    let hash = blake3::keyed_hash(&genesis.hash, &body);
    let follow = |hash: &[u8; 32]| {
        let [count, length, body_length] = [1, 65 + 12 + 6, 6].map(u32::to_le_bytes);
        let bytes = [&header[..], &count, &length, hash, &body_length, &hash[..8], &body].concat();
        { genesis }.follow(&Commit::parse(bytes).unwrap())
    };
    assert_fails(follow(hash.as_bytes()), "event 1 is sound, but was written by a newer Umpire");
    assert_fails(follow(&[0; 32]), "it was altered");
}
