//! What the two engines of the embedded runner have in common.

use crate::protocol::Function;

/// What went wrong in a module. After one, the instance is of no more use.
pub(super) struct Failure {
    pub(super) words: String,
    pub(super) stack: Option<String>,
}

impl From<String> for Failure {
    fn from(words: String) -> Self {
        Self { words, stack: None }
    }
}

impl From<&str> for Failure {
    fn from(words: &str) -> Self {
        words.to_owned().into()
    }
}

/// What a module made of a setup, an input or a tick.
pub(super) enum Status {
    GoesOn,
    Over,
    Refused(String),
}

/// A module's code, ready to be instantiated.
pub(super) trait Program {
    /// A fresh instance, whose chance comes from the stream with this key.
    fn instantiate(&self, key: [u32; 8]) -> Result<Box<dyn Instance>, Failure>;
}

/// One instance of a module. The methods are those of docs/modules.md.
pub(super) trait Instance {
    fn manifest(&mut self) -> Result<String, Failure>;

    fn init(&mut self, setup: &str, given: Option<&str>) -> Result<Status, Failure>;

    /// None if the module has no such function.
    fn started(&mut self) -> Result<Option<String>, Failure>;

    /// Runs the dealer or `settle`, in place of `init`.
    fn answer(&mut self, function: Function, request: &str) -> Result<String, Failure>;

    /// The reason, if the module has this function and refuses the input.
    fn check(&mut self, at: u32, verb: u32, values: &[i64]) -> Result<Option<String>, Failure>;

    fn apply(&mut self, at: u32, verb: u32, values: &[i64], reply: Option<&str>) -> Result<Status, Failure>;

    fn tick(&mut self) -> Result<Status, Failure>;

    fn outcome(&mut self) -> Result<String, Failure>;

    fn state(&mut self) -> Result<String, Failure>;

    /// None if the module has no such function, as most don't.
    fn timing(&mut self) -> Result<Option<String>, Failure>;

    /// None if the module has no such function.
    fn describe(&mut self) -> Result<Option<String>, Failure>;

    /// The same.
    fn draw(&mut self) -> Result<Option<String>, Failure>;
}
