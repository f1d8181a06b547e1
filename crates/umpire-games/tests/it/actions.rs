//! The built-in games' inputs, for tests that mix them, or give them values that no game allows.

use umpire_core::{Input, Manifest, NamedInput};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Action {
    Press { lane: i32 },
    Release { lane: i32 },
    Quit,
    Start { level: i32 },
    Shoot { angle: i32 },
    Swap,
    Steady,
    Push,
}

impl Action {
    /// The line of a log that does this at `at`.
    pub(crate) fn at(self, at: u32) -> NamedInput {
        let (verb, argument) = match self {
            Self::Press { lane } => ("press", Some(("lane", lane))),
            Self::Release { lane } => ("release", Some(("lane", lane))),
            Self::Quit => ("quit", None),
            Self::Start { level } => ("start", Some(("level", level))),
            Self::Shoot { angle } => ("shoot", Some(("angle", angle))),
            Self::Swap => ("swap", None),
            Self::Steady => ("steady", None),
            Self::Push => ("push", None),
        };
        NamedInput::new(at, verb, argument.map(|(name, value)| (name, value.into())))
    }
}

/// An input as a game's engine takes it, even if its value is out of range. None if the game lacks its verb.
pub(crate) fn unchecked(manifest: &Manifest, named: &NamedInput) -> Option<Input> {
    let verb = manifest.verbs().iter().position(|verb| verb.name == named.verb)?;
    Some(Input::new(named.at, verb as u32, named.arguments.values().next().copied().unwrap_or(0)))
}
