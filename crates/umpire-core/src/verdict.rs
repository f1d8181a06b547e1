//! What re-simulating a replay found.

use std::{collections::BTreeMap, fmt};

use bincode::{Decode, Encode};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::{Outcome, TrailPoint, named_enum};

named_enum!(
    /// Whether a replay stands.
    Status as "status" {
        Verified = "verified",
        Rejected = "rejected",
    }
);

named_enum!(
    /// Why a replay was rejected. A rejection settles its session and pays nothing.
    Reason as "reason" {
        /// The claimed score is not the simulated one.
        ScoreMismatch = "score_mismatch",
        /// The log holds an input that the game refuses.
        InvalidInput = "invalid_input",
        /// The log departs from the committed choices, or from the committed online inputs.
        MoveMismatch = "move_mismatch",
        /// It arrived after its ticket's end.
        Expired = "expired",
        /// It arrived over 5 s sooner than it could have been played.
        TooEarly = "too_early",
        /// The game's module threw, or ran past a limit. The session waits for review.
        RulesFault = "rules_fault",
    }
);

named_enum!(
    /// A sign that a play was not made by a person.
    SignalName as "signal" {
        SteadyTiming = "steady_timing",
        SteadyKeyDown = "steady_key_down",
        UniformTiming = "uniform_timing",
        ReusedTiming = "reused_timing",
        SolverAim = "solver_aim",
        ImpossibleTime = "impossible_time",
        MemorylessTiming = "memoryless_timing",
        SlowPlay = "slow_play",
        SteadyInputs = "steady_inputs",
        CopiedLog = "copied_log",
        QuickInputs = "quick_inputs",
    }
);

/// A measurement for staff to review. It never rejects, and never reaches the player.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema, Encode, Decode)]
pub struct Signal {
    pub name: SignalName,
    /// One sentence on what was seen.
    pub explanation: String,
    /// What was measured, and the threshold that it passed.
    pub figures: BTreeMap<String, f64>,
}

impl Signal {
    /// A signal. Its figures are kept to three decimal places.
    pub fn new(name: SignalName, explanation: String, figures: &[(&str, f64)]) -> Self {
        // `collect` would sort them first, and each sort adds kilobytes to the WebAssembly.
        let mut signal = Self { name, explanation, figures: BTreeMap::new() };
        signal
            .figures
            .extend(figures.iter().map(|&(name, value)| (name.to_owned(), (value * 1e3).round() / 1e3)));
        signal
    }
}

/// The first point of a trail at which client and service disagree.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema, Encode, Decode)]
pub struct Difference {
    pub claimed: TrailPoint,
    pub simulated: TrailPoint,
}

impl Difference {
    /// A difference between two points of the same time.
    pub fn new(claimed: TrailPoint, simulated: TrailPoint) -> Self {
        Self { claimed, simulated }
    }
}

impl fmt::Display for Difference {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { claimed, simulated } = self;
        write!(formatter, "the trail first differs at {} ms: claimed ", claimed.at)?;
        match (claimed.hash, simulated.hash) {
            (Some(theirs), Some(ours)) if claimed.score == simulated.score => {
                write!(formatter, "state {theirs}, simulated {ours}")
            }
            _ => write!(formatter, "score {}, simulated {}", claimed.score, simulated.score),
        }
    }
}

/// A claimed score beside the true one.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema, Encode, Decode)]
pub struct Mismatch {
    pub claimed: i64,
    pub simulated: u32,
    /// Null if there was no trail, or all of it agreed.
    pub first_difference: Option<Difference>,
}

impl Mismatch {
    /// A mismatch, with the first differing trail point as claimed and as simulated.
    pub fn new(claimed: i64, simulated: u32, first_difference: Option<(TrailPoint, TrailPoint)>) -> Self {
        let first_difference = first_difference.map(|(claimed, simulated)| Difference { claimed, simulated });
        Self { claimed, simulated, first_difference }
    }
}

/// The judgement on one replay.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema, Encode, Decode)]
pub struct Verdict {
    pub status: Status,
    /// Null unless rejected.
    pub reason: Option<Reason>,
    /// The cause of a rejection, in words.
    pub detail: Option<String>,
    /// What truly happened: for `invalid_input` and `rules_fault`, in the inputs before that one, and for
    /// `move_mismatch`, in the committed choices.
    pub outcome: Outcome,
    /// Only for `score_mismatch`.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub mismatch: Option<Box<Mismatch>>,
    pub signals: Vec<Signal>,
}

impl Verdict {
    /// A replay that stands.
    pub fn verified(outcome: Outcome) -> Self {
        Self {
            status: Status::Verified,
            reason: None,
            detail: None,
            outcome,
            mismatch: None,
            signals: Vec::new(),
        }
    }

    /// Turns this into a rejection.
    #[must_use]
    pub fn rejected(self, reason: Reason, detail: String) -> Self {
        Self { status: Status::Rejected, reason: Some(reason), detail: Some(detail), ..self }
    }
}
