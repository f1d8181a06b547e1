//! A shard: one writer that takes calls, commits many at a time, and only then replies.
//!
//! `core` is the writer's loop. It does no I/O of its own: `thread` runs it for real, and `simulation` runs it with
//! every step failing in turn. `commands` and `reads` answer the calls. `follower` keeps a copy for taking over.

mod boards;
mod commands;
mod compaction;
mod configs;
mod controls;
mod core;
mod events_stream;
mod feed;
mod follower;
mod for_rules;
mod games;
mod handle;
mod jobs;
mod link;
mod made_up_names;
pub(crate) mod owner;
mod prizes;
mod readers;
mod reads;
pub(crate) mod replica;
mod replica_sync;
mod sessions;
#[cfg(test)]
mod simulation;
mod take_back;
mod team;
mod thread;
mod transfers;

pub(crate) use controls::{Controls, Holding, Order, Part, Standing, State};
pub(crate) use events_stream::EventsStream;
pub(crate) use feed::stale_cursor;
pub(crate) use handle::{Answer, Shard};
pub(crate) use jobs::Upkeep;
pub(crate) use thread::Plan;
