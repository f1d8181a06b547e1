//! What a shard's thread and the rest of the process tell each other.

use std::sync::{
    Arc, Mutex,
    atomic::{AtomicBool, Ordering},
};

use serde::{Deserialize, Serialize};
use tokio::sync::{Notify, watch};

use crate::host::system::lock;

/// What a shard is doing.
#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) enum State {
    Opening,
    Serving,
    /// All is well, and the shard is another process's to serve.
    Standby,
    /// Stopped by a fault, and trying again.
    Waiting(String),
    /// Stopped for good.
    Stopped(String),
}

/// How a process stands to a shard, as it tells the others.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) enum Standing {
    /// It keeps no copy.
    #[default]
    Released,
    Leading,
    /// It follows, and could take over at once.
    Ready,
    /// It can't take over, as things are.
    Failed,
    /// It follows, and is catching up or has lately had a fault.
    #[serde(other)]
    Behind,
}

/// A standing, with the number of the last commit that the process has.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Holding {
    pub(crate) standing: Standing,
    pub(crate) commits: u64,
    /// While it follows, how many times players have been taken out of its copy.
    #[serde(default)]
    pub(crate) erasures: Option<u64>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Part {
    Lead,
    Follow,
    Release,
}

/// What a shard is to do under `--own auto`, and what the leases say of it.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) struct Order {
    pub(crate) part: Part,
    /// The most commits that another process is known to have.
    pub(crate) known_commits: u64,
    /// False while a process that may have later commits is silent.
    pub(crate) is_everyone_heard: bool,
}

#[derive(Clone)]
pub(crate) struct Controls {
    pub(crate) state: watch::Sender<State>,
    /// The position past the last durable commit, for those who wait for another.
    pub(super) end: watch::Sender<u64>,
    /// Those of the ledger that was last opened.
    pub(super) boards: watch::Sender<Arc<umpire_ledger::boards::Boards>>,
    /// None until the leases have been read, and for a shard that is owned by name.
    pub(super) order: watch::Sender<Option<Order>>,
    holding: Arc<Mutex<Holding>>,
    /// The `erasures` of each other process that follows the shard.
    followers: Arc<Mutex<Vec<u64>>>,
    /// Wakes the task that renews the process's lease.
    news: Arc<Notify>,
    closing: Arc<AtomicBool>,
}

impl Controls {
    pub(crate) fn new(news: Arc<Notify>) -> Self {
        Self {
            state: watch::Sender::new(State::Opening),
            end: watch::Sender::new(0),
            boards: watch::Sender::default(),
            order: watch::Sender::new(None),
            holding: Arc::default(),
            followers: Arc::default(),
            news,
            closing: Arc::default(),
        }
    }

    pub(crate) fn is_closing(&self) -> bool {
        self.closing.load(Ordering::Relaxed)
    }

    pub(super) fn close(&self) {
        self.closing.store(true, Ordering::Relaxed);
    }

    /// Returns whether that was a change.
    pub(crate) fn set(&self, state: State) -> bool {
        self.state.send_if_modified(|old| std::mem::replace(old, state.clone()) != state)
    }

    pub(crate) fn holding(&self) -> Holding {
        *lock(&self.holding)
    }

    pub(crate) fn set_standing(&self, standing: Standing) {
        if std::mem::replace(&mut lock(&self.holding).standing, standing) != standing {
            self.news.notify_one();
        }
    }

    pub(super) fn set_erasures(&self, erasures: Option<u64>) {
        lock(&self.holding).erasures = erasures;
    }

    pub(crate) fn set_followers(&self, erasures: Vec<u64>) {
        *lock(&self.followers) = erasures;
    }

    pub(super) fn copies_with_fewer_erasures(&self, ours: u64) -> u32 {
        lock(&self.followers).iter().filter(|&&theirs| theirs < ours).count() as u32
    }

    pub(super) fn set_commits(&self, commits: u64) {
        lock(&self.holding).commits = commits;
    }
}
