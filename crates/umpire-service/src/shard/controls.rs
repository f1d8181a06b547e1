//! What a shard's thread and the rest of the process tell each other.

use std::sync::{
    Arc,
    atomic::{AtomicBool, Ordering},
};

use tokio::sync::watch;

/// What a shard is doing.
#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) enum State {
    Opening,
    Serving,
    /// Stopped by a fault, and trying again.
    Waiting(String),
    /// Stopped for good.
    Stopped(String),
}

#[derive(Clone)]
pub(crate) struct Controls {
    pub(crate) state: watch::Sender<State>,
    /// The position past the last durable commit, for those who wait for another.
    pub(super) end: watch::Sender<u64>,
    closing: Arc<AtomicBool>,
}

impl Controls {
    pub(crate) fn new() -> Self {
        Self {
            state: watch::Sender::new(State::Opening),
            end: watch::Sender::new(0),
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
}
