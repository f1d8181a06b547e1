//! Plays a studio's rules in runners: child processes that can be limited and killed. docs/modules.md has the
//! interface and the protocol.
//!
//! A [`Module`] is one more ruleset for a catalogue. This crate knows nothing of where modules are kept.

mod call;
mod confirmation;
mod embedded;
mod fault;
mod manifest;
mod module;
mod outcome;
mod plan;
mod play;
mod program;
mod protocol;
mod run;
mod runner;
mod save;
mod session;
mod source;
mod time_limit;

pub use module::{BadModule, Module, stream_key};
pub use play::ModulePlay;
pub use runner::{Engine, Program, RUNNER_COMMAND, Runners, become_runner, on_thread};
pub use session::{Ending, after_settling};

/// The most bytes in a module's file.
pub const MAX_MODULE_BYTES: usize = 1 << 20;
