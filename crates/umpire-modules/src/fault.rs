//! What can go wrong with a play, apart from its inputs.

use std::{fmt, time::Duration};

use umpire_core::{Code, Refusal};

/// The most memory that a runner may have.
pub(crate) const MEMORY_BYTES: u64 = 512 << 20;
pub(crate) const OUT_OF_MEMORY: &str = "the rules used over 512 MiB of memory";
pub(crate) const OUT_OF_STACK: &str = "the rules ran out of stack";

pub(crate) const KILLED: &str = "the runner was killed from outside";
pub(crate) const NEEDS_LATER_STAGE: &str = "the play needs a later stage";

/// A module's words go into verdicts, which are stored.
const MOST_CHARACTERS: usize = 300;

/// Why a play can't go on.
#[derive(Debug, Clone)]
pub(crate) enum Fault {
    /// The rules threw, or gave something that isn't allowed.
    Rules(String),
    /// They used up this allowance of processor time.
    OutOfTime(Duration),
    /// Their runner crashed, hung or grew too large.
    Runner(String),
    /// No runner could be had, or it was killed from outside. That says nothing of the rules, so the replay
    /// waits. Only when it is overdue does a missing build or a kill become a [`Self::Runner`].
    Unavailable(String),
}

impl fmt::Display for Fault {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Rules(words) | Self::Runner(words) | Self::Unavailable(words) => words.fmt(formatter),
            Self::OutOfTime(allowed) => write!(
                formatter,
                "the rules ran out of time: this play may take {:.1} s of processor time",
                allowed.as_secs_f64()
            ),
        }
    }
}

impl From<Fault> for Refusal {
    fn from(fault: Fault) -> Self {
        match fault {
            Fault::Unavailable(problem) => Self::unavailable(problem),
            fault => Self::new(Code::RulesFault, fault.to_string()),
        }
    }
}

/// The start of a module's own text, on one line.
pub(crate) fn excerpt(text: &str) -> String {
    let plain = |character: char| if character.is_control() { ' ' } else { character };
    text.trim().chars().take(MOST_CHARACTERS).map(plain).collect()
}
