//! Backing up and restoring.

use std::fs;

use serde_json::json;
use tempfile::TempDir;
use umpire_economy::{Command, Config};
use umpire_ledger::{
    Commit, Error, Folder, Identity, Ledger, ShardFolder, Tuning,
    backup::{Reader, Writer},
};

use crate::{
    commands::{GameKind, grant, start, win},
    shard::{IDENTITY, NOON, Shard, TINY, assert_fails, commits, player},
};

pub(crate) fn back_up(identity: &Identity, shards: &[Vec<Commit>]) -> Vec<u8> {
    let mut bytes = Vec::new();
    let mut writer = Writer::new(&mut bytes, identity).unwrap();
    for (shard, commits) in (0..).zip(shards) {
        commits.iter().for_each(|commit| writer.add(shard, commit).unwrap());
    }
    writer.finish().unwrap();
    bytes
}

pub(crate) fn restore(backup: &[u8], dir: &TempDir, shards: Option<u16>) -> Result<Identity, Error> {
    Ok(Reader::new(backup)?.restore(&Folder::new(dir.path()), shards, 0)?.0)
}

fn open_all(dir: &TempDir, identity: &Identity) -> Vec<(Ledger, ShardFolder)> {
    let open = |shard| {
        let folder = Folder::new(dir.path()).lock_shard(shard).unwrap();
        (Ledger::open(folder.open().unwrap(), identity, shard, Tuning::default()).unwrap(), folder)
    };
    (0..identity.shards).map(open).collect()
}

fn small_backup() -> Vec<u8> {
    let mut shard = Shard::new(TINY);
    shard.drip("ann", 2);
    back_up(&IDENTITY, &[commits(&shard.ledger)])
}

#[test]
fn the_same_shard_count_keeps_the_chain() {
    let mut shard = Shard::new(TINY);
    shard.drip("ann", 9);
    let dir = TempDir::new().unwrap();
    assert_eq!(restore(&back_up(&IDENTITY, &[commits(&shard.ledger)]), &dir, None).unwrap(), IDENTITY);

    let mut restored = Shard::open(dir, TINY);
    assert_eq!((restored.ledger.head(), restored.ledger.caught_up()), (shard.ledger.head(), 0));
    assert_eq!((restored.coins("ann"), restored.audit().faults), (9, vec![]));
}

#[test]
fn other_shard_counts_keep_players_request_ids_and_open_sessions() {
    let mut shard = Shard::new(TINY);
    let mut config = Config::default();
    config.settings.bubble.coins = [0, 1_000, 0];
    shard.ledger.configure(NOON, &config).unwrap();
    let gift = || grant("gift", json!({"coins": 7}));
    let open = |who| {
        shard.play(who);
        shard.execute(who, gift());
        shard.execute(who, start("open", GameKind::Bubble)).unwrap()
    };
    let sessions: Vec<_> = (0..20).map(open).collect();
    shard.ledger.configure(NOON, &Config::default()).unwrap();
    shard.commit();

    let mut backup = back_up(&IDENTITY, &[commits(&shard.ledger)]);
    for count in [3, 2, 1] {
        let dir = TempDir::new().unwrap();
        let identity = restore(&backup, &dir, Some(count)).unwrap();
        assert_eq!(Folder::new(dir.path()).identity().unwrap(), Some(Identity { shards: count, ..IDENTITY }));
        let mut shards = open_all(&dir, &identity);
        backup = back_up(&identity, &shards.iter().map(|(ledger, _)| commits(ledger)).collect::<Vec<_>>());

        for (who, &session) in (0..).map(player).zip(&sessions) {
            let ledger = &mut shards[usize::from(identity.shard_of(who.slot()))].0;
            assert_eq!(ledger.answer(&who, NOON).unwrap(), shard.ledger.answer(&who, NOON).unwrap());
            assert_eq!(ledger.execute(&who, NOON, 0, gift()).unwrap().records, []);
            ledger.execute(&who, NOON, 0, Command::Settle(win(session, GameKind::Bubble, NOON))).unwrap();
            assert_eq!(ledger.entry(session).unwrap().unwrap().receipt().unwrap().reward.coins, 1_000);
        }
        for (ledger, folder) in &mut shards {
            ledger.commit().unwrap();
            assert_eq!(ledger.configs_at(0).current(), &Config::default());
            assert_eq!(ledger.audit().unwrap().run(folder.scratch().unwrap(), |_| true).unwrap().faults, []);
        }
    }
}

#[test]
fn every_changed_byte_and_every_truncation_is_noticed() {
    let backup = small_backup();
    let read = |bytes: &[u8]| {
        let mut reader = Reader::new(bytes)?;
        while reader.next_commit()?.is_some() {}
        Ok::<_, Error>(())
    };
    read(&backup).unwrap();
    for at in 0..backup.len() {
        let mut changed = backup.clone();
        changed[at] ^= 1;
        assert!(read(&changed).is_err(), "byte {at}");
        assert_fails(read(&backup[..at]), "truncated");
    }
    assert_fails(read(&[&backup[..], &[0]].concat()), "more after its end");
}

#[test]
fn a_failed_restore_leaves_nothing() {
    let backup = small_backup();
    let mut altered = backup.clone();
    altered[backup.len() - 80] ^= 1;
    for (bytes, words) in [(&backup[..backup.len() - 1], "truncated"), (&altered, "at event 3")] {
        for shards in [None, Some(2)] {
            let dir = TempDir::new().unwrap();
            assert_fails(restore(bytes, &dir, shards), words);
            assert_eq!(fs::read_dir(dir.path()).unwrap().count(), 0);
        }
    }
}

#[test]
fn a_restore_refuses_a_used_folder_and_a_bad_shard_count() {
    let (backup, dir) = (small_backup(), TempDir::new().unwrap());
    assert_fails(restore(&backup, &dir, Some(0)), "1 to 256 shards");
    assert_fails(restore(&backup, &dir, Some(257)), "1 to 256 shards");
    restore(&backup, &dir, None).unwrap();
    assert_fails(restore(&backup, &dir, None), "already holds a ledger");
}

#[test]
fn a_gap_in_the_chain_is_not_written() {
    let mut shard = Shard::new(TINY);
    shard.drip("ann", 1);
    let mut writer = Writer::new(Vec::new(), &IDENTITY).unwrap();
    assert_fails(writer.add(0, &commits(&shard.ledger)[1]), "shard 0: the log is damaged at event 1");
}
