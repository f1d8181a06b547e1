//! What the two runtimes have in common.

/// The most memory that an instance may have.
pub(crate) const MEMORY_BYTES: usize = 64 << 20;
pub(crate) const OUT_OF_MEMORY: &str = "the rules used over 64 MiB of memory";
pub(crate) const OUT_OF_STACK: &str = "the rules ran out of stack";
pub(crate) const OUT_OF_WORK: &str = "the rules did more work than one replay may";

/// A module's words go into verdicts, which are stored.
const MOST_CHARACTERS: usize = 300;

/// What went wrong in a module, in words. After one, the instance is of no more use.
#[derive(Debug, Clone)]
pub(crate) struct Fault(pub(crate) String);

/// What a module made of a setup, an input or a tick.
pub(crate) enum Status {
    GoesOn,
    Over,
    Refused(String),
}

/// A module's code, ready to be instantiated.
pub(crate) trait Program: Send + Sync {
    /// A fresh instance, whose chance comes from the stream with this key.
    fn instantiate(&self, key: &[u8; 32]) -> Result<Box<dyn Instance>, Fault>;

    /// How much work an instance may do, in the runtime's own units.
    fn work_limit(&self) -> u64;
}

/// One instance of a module. The methods are those of docs/modules.md.
pub(crate) trait Instance {
    fn manifest(&mut self) -> Result<String, Fault>;

    fn init(&mut self, setup: &str) -> Result<Status, Fault>;

    fn apply(&mut self, at: u32, verb: u32, values: &[i64]) -> Result<Status, Fault>;

    fn tick(&mut self) -> Result<Status, Fault>;

    fn outcome(&mut self) -> Result<String, Fault>;

    fn state(&mut self) -> Result<String, Fault>;

    /// None if the module has no such function, as most don't.
    fn timing(&mut self) -> Result<Option<String>, Fault>;

    fn work_left(&self) -> u64;

    fn set_work_left(&mut self, work: u64);
}

/// The start of a module's own text, on one line.
pub(crate) fn excerpt(text: &str) -> String {
    let plain = |character: char| if character.is_control() { ' ' } else { character };
    text.trim().chars().take(MOST_CHARACTERS).map(plain).collect()
}
