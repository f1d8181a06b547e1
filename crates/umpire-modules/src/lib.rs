//! Runs a studio's rules: JavaScript in QuickJS, and WebAssembly in wasmi. docs/modules.md has the interface.
//!
//! A [`Module`] is one more ruleset for a catalogue. This crate knows nothing of where modules are kept, or of threads.

mod instance;
mod javascript;
mod manifest;
mod module;
mod outcome;
mod play;
mod source_lines;
mod webassembly;

pub use module::{BadModule, Module};
pub use play::ModulePlay;

/// The most bytes in a module's file.
pub const MAX_MODULE_BYTES: usize = 1 << 20;
/// The stack that a thread needs to run any module.
pub const THREAD_STACK_BYTES: usize = 2 * javascript::STACK_BYTES;
