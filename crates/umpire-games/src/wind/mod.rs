//! Wind Session: five rounds of winding steadily or pushing one's luck.

pub(crate) mod ruleset;

use bincode::{Decode, Encode};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::{Action, Game, GameKind, Input, InputError, Seed, Stream};

/// The most rounds in a session.
pub const ROUNDS: usize = 5;
const PUSH_PERCENT: u32 = 60;

/// What is chosen before a Wind Session.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema, Encode, Decode)]
#[non_exhaustive]
pub struct WindSetup {
    /// The watch being wound. It sets the pay, not the play.
    pub watch: String,
}

impl WindSetup {
    /// The setup for a watch, whose name is kept in lower case.
    pub fn new(watch: &str) -> Self {
        // In WebAssembly the name decides nothing, so Unicode's tables of case aren't worth downloading.
        let lower = if cfg!(target_family = "wasm") { str::to_ascii_lowercase } else { str::to_lowercase };
        Self { watch: lower(watch.trim()) }
    }
}

crate::named_enum!(
    /// One round's choice.
    Choice as "choice" {
        Steady = "steady",
        Push = "push",
    }
);

impl Choice {
    /// The input that makes this choice.
    pub const fn action(self) -> Action {
        match self {
            Self::Steady => Action::Steady,
            Self::Push => Action::Push,
        }
    }
}

crate::named_enum!(
    /// How a Wind Session ended.
    WindEnd as "ending" {
        Complete = "complete",
        Slipped = "slipped",
        Abandoned = "abandoned",
    }
);

/// The result of a Wind Session.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema, Encode, Decode)]
#[non_exhaustive]
pub struct WindOutcome {
    pub end: WindEnd,
    /// The tension.
    pub score: u32,
    /// Rounds finished. A slip doesn't finish its round.
    pub rounds: u32,
}

/// For each round, whether a push would succeed.
pub fn rolls(hidden_seed: &Seed) -> [bool; ROUNDS] {
    let mut stream = Stream::new(hidden_seed, "wind/rolls");
    std::array::from_fn(|_| stream.chance(PUSH_PERCENT))
}

/// A Wind Session in progress.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Wind {
    rolls: [bool; ROUNDS],
    now: u32,
    played_ms: u32,
    tension: u32,
    round: u32,
    end: Option<WindEnd>,
}

impl Wind {
    /// A session whose rolls come from the hidden seed.
    pub fn new(hidden_seed: &Seed) -> Self {
        Self::with_rolls(rolls(hidden_seed))
    }

    /// A session with the given rolls. A client, which can't know them, corrects each with [`Self::reveal`].
    pub fn with_rolls(rolls: [bool; ROUNDS]) -> Self {
        Self { rolls, now: 0, played_ms: 0, tension: 0, round: 0, end: None }
    }

    /// Sets the current round's roll to what the service answered.
    pub fn reveal(&mut self, succeeds: bool) {
        if let Some(roll) = self.rolls.get_mut(self.round as usize) {
            *roll = succeeds;
        }
    }

    /// Rounds finished so far.
    pub fn round(&self) -> u32 {
        self.round
    }

    /// How the session ended, if it has.
    pub fn end(&self) -> Option<WindEnd> {
        self.end
    }
}

impl Game for Wind {
    /// The tension gained: 0 for a slip.
    type Effect = u32;
    type Outcome = WindOutcome;

    fn advance(&mut self, to: u32) {
        self.now = self.now.max(to);
    }

    fn apply(&mut self, input: Input) -> Result<u32, InputError> {
        InputError::check_order(self.now, input)?;
        let gain = match input.action {
            Action::Steady | Action::Push if self.end.is_some() => return Err(InputError::AfterEnd),
            Action::Steady => 1,
            Action::Push => 2 * u32::from(self.rolls[self.round as usize]),
            other => return Err(InputError::other_game(other, GameKind::Wind)),
        };
        self.now = input.at;
        self.played_ms = input.at;
        if gain == 0 {
            self.end = Some(WindEnd::Slipped);
        } else {
            self.tension += gain;
            self.round += 1;
            self.end = (self.round as usize == ROUNDS).then_some(WindEnd::Complete);
        }
        Ok(gain)
    }

    fn finish(&mut self) -> WindOutcome {
        WindOutcome {
            end: *self.end.get_or_insert(WindEnd::Abandoned),
            score: self.tension,
            rounds: self.round,
        }
    }

    fn score(&self) -> u32 {
        self.tension
    }

    fn played_ms(&self) -> u32 {
        self.played_ms
    }

    fn state_words(&self) -> Vec<u32> {
        vec![self.end.map_or(0, |end| end as u32 + 1), self.tension, self.round]
    }
}
