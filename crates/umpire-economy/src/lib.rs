//! Wallets, caps and unlocks.
//!
//! [`decide`] turns a command into events, and [`Player::evolve`] and [`Entry::evolve`] fold events into state.
//! Events hold their amounts, so folding needs no config. This crate knows nothing of storage, and asks each game for
//! whatever is particular to it.

pub mod boards;
pub mod config;
mod decide;
pub mod events;
mod state;

pub use config::{Config, ConfigId, ConfigPatch, Configs};
pub use decide::{
    Decision, DecisionContext,
    command::{
        Award, Command, CommitCommand, Correction, Replayed, RequestKey, Settle, StartCommand, TakeBack,
        TransferKind,
    },
    decide,
    online::{check_is_current, is_stale},
    transaction::{Goods, Transaction},
};
pub use events::{Access, BatchId, Event};
pub use state::{
    account::Account,
    achievements::{Achievements, HistoryWithout},
    amounts::{Amounts, amount_in_words},
    clock::{Day, Meter},
    entry::{Entry, EntryState, Money, Review, Session},
    player::{OpenSession, Player},
    receipt::{Payment, Receipt, Reward},
    standing::{GameStanding, PlayerAnswer},
};
