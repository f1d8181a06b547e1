//! A shard in a temporary folder.

use std::{fmt::Display, sync::Arc};

use serde_json::json;
use tempfile::TempDir;
use umpire_core::{Instant, LedgerId, PlayerId, SessionId};
use umpire_economy::{Command, Config};
use umpire_ledger::{
    AuditReport, Commit, Error, Folder, Identity, Ledger, Record, ShardFolder, Store, Stores, Tuning,
};

use crate::commands::{GameKind, grant, start, win};

pub(crate) const IDENTITY: Identity = Identity { ledger: LedgerId(*b"testtest"), shards: 1, sandbox: false };
/// So small that nearly every commit writes projections and evicts.
pub(crate) const TINY: Tuning = Tuning { cached_players: 2, lag_events: 5 };
pub(crate) const DAY: i64 = 86_400_000;
pub(crate) const NOON: Instant = 20_000 * DAY + DAY / 2;

pub(crate) fn player(name: impl Display) -> PlayerId {
    name.to_string().parse().unwrap()
}

pub(crate) struct Shard {
    pub(crate) ledger: Ledger,
    pub(crate) stores: Stores,
    pub(crate) folder: ShardFolder,
    pub(crate) now: Instant,
    tuning: Tuning,
    pub(crate) dir: TempDir,
}

impl Shard {
    pub(crate) fn new(tuning: Tuning) -> Self {
        let dir = TempDir::new().unwrap();
        Folder::new(dir.path()).adopt(&IDENTITY, &[0]).unwrap();
        let mut shard = Self::open(dir, tuning);
        shard.ledger.configure(NOON, &Config::default()).unwrap();
        shard.commit();
        shard
    }

    pub(crate) fn open(dir: TempDir, tuning: Tuning) -> Self {
        let folder = Folder::new(dir.path()).lock_shard(0).unwrap();
        let stores = folder.open().unwrap();
        let ledger = Ledger::open(stores.clone(), &IDENTITY, 0, tuning).unwrap();
        Self { ledger, stores, folder, now: NOON, tuning, dir }
    }

    /// Closes sled, with no checkpoint.
    pub(crate) fn close(self) -> TempDir {
        self.dir
    }

    /// Forgets all that is in memory, and opens the same stores again.
    pub(crate) fn restart(&mut self) -> Result<(), Error> {
        self.ledger = Ledger::open(self.stores.clone(), &IDENTITY, 0, self.tuning)?;
        Ok(())
    }

    pub(crate) fn execute(&mut self, name: impl Display, command: Command) -> Option<SessionId> {
        self.ledger.execute(&player(name), self.now, 7, command).unwrap().entry
    }

    pub(crate) fn commit(&mut self) {
        self.ledger.commit().unwrap();
        self.ledger.keep_up().unwrap();
    }

    /// One commit of one event for each of `count` coins.
    pub(crate) fn drip(&mut self, name: &str, count: usize) {
        for _ in 0..count {
            self.execute(name, grant(&self.ledger.head().events.to_string(), json!({"coins": 1})));
            self.commit();
        }
    }

    /// Starts and wins a Bubble session, without committing.
    pub(crate) fn play(&mut self, name: impl Display + Copy) -> SessionId {
        let session = self.execute(name, start(&self.now.to_string(), GameKind::Bubble)).unwrap();
        self.execute(name, Command::Settle(win(session, GameKind::Bubble, self.now)));
        session
    }

    pub(crate) fn coins(&mut self, name: &str) -> i64 {
        self.ledger.answer(&player(name), self.now).unwrap().coins
    }

    pub(crate) fn audit(&mut self) -> AuditReport {
        self.ledger.audit().unwrap().run(self.folder.scratch().unwrap(), |_| true).unwrap()
    }
}

pub(crate) fn commits(ledger: &Ledger) -> Vec<Commit> {
    let (mut commits, mut next) = (Vec::new(), Some(0));
    while let Some(start) = next {
        let page = ledger.commits(start).unwrap();
        commits.extend(page.items);
        next = page.next;
    }
    commits
}

pub(crate) fn records(ledger: &Ledger) -> Vec<Record> {
    commits(ledger).iter().flat_map(|commit| commit.records().unwrap()).collect()
}

/// The key of the log's chunk at `position`.
pub(crate) fn chunk_key(position: u64) -> [u8; 8] {
    (position / 4_096).to_be_bytes()
}

/// Changes a stored value behind the ledger's back.
pub(crate) fn edit(store: &Arc<dyn Store>, key: &[u8], change: impl FnOnce(&mut Vec<u8>)) {
    let mut value = Vec::new();
    store.read(key, &mut |bytes| value = bytes.to_vec()).unwrap();
    change(&mut value);
    store.write(key, Some(&value)).unwrap();
}

#[track_caller]
pub(crate) fn assert_fails<T>(result: Result<T, Error>, words: &str) {
    let error = result.err().expect("it should have failed").to_string();
    assert!(error.contains(words), "{words:?} is not in {error:?}");
}
