//! Wallets, caps and unlocks.
//!
//! [`decide`] turns a command into events, and [`Player::evolve`] and [`Entry::evolve`] fold events into state.
//! Events hold their amounts, so folding needs no config. This crate knows nothing of storage.

mod access;
mod account;
mod achievements;
mod amounts;
mod batch;
mod charge;
mod client_builds;
mod clock;
mod command;
pub mod config;
mod config_games;
mod config_id;
mod config_names;
pub mod config_overlay;
mod config_patch;
mod config_section;
mod config_text;
mod config_warnings;
mod configs;
mod decide;
mod entry;
pub mod event;
mod event_kinds;
mod games;
mod player;
mod redaction;
pub mod redo;
mod reward_rules;
mod standing;
mod transaction;

pub use access::Access;
pub use account::Account;
pub use achievements::{Achievements, HistoryWithout};
pub use amounts::{Amounts, amount_in_words};
pub use batch::BatchId;
pub use clock::{Day, Meter};
pub use command::{Command, Correction, RequestKey, Settle, StartCommand, TakeBack, TransferKind};
pub use config::Config;
pub use config_id::ConfigId;
pub use config_patch::ConfigPatch;
pub use configs::Configs;
pub use decide::{Decision, DecisionContext, decide};
pub use entry::{Entry, EntryState, Money, Review, Session};
pub use event::Event;
pub use player::{OpenSession, Player};
pub use transaction::{Goods, Transaction};
