//! Five rounds, and the rolls that decide the pushes.

use umpire_core::{Fact, Input, InputError, Outcome, Play, Seed, StateHash, Stream};

use super::{ROUNDS, WindEnd, WindOutcome, ruleset::PUSH};

const PUSH_PERCENT: u32 = 60;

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

    /// Applies an input, and tells the tension gained, which is 0 for a slip. A refused input changes nothing.
    pub fn step(&mut self, input: &Input) -> Result<u32, InputError> {
        input.check_order(self.now)?;
        if self.end.is_some() {
            return Err(InputError::new("the session has already ended"));
        }
        let gain = if input.verb == PUSH { 2 * u32::from(self.rolls[self.round as usize]) } else { 1 };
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

    /// Ends the log, and gives the outcome in the game's own type.
    pub fn conclude(&mut self) -> WindOutcome {
        WindOutcome {
            end: *self.end.get_or_insert(WindEnd::Abandoned),
            score: self.tension,
            rounds: self.round,
        }
    }

    /// The state as the words that the game's page lists. The clock is not among them.
    pub fn state_words(&self) -> Vec<u32> {
        vec![self.end.map_or(0, |end| end as u32 + 1), self.tension, self.round]
    }
}

impl Play for Wind {
    fn advance(&mut self, to: u32) {
        self.now = self.now.max(to);
    }

    #[inline(always)]
    fn apply(&mut self, input: &Input) -> Result<(), InputError> {
        self.step(input).map(drop)
    }

    fn finish(&mut self) -> Outcome {
        let WindOutcome { end, score, rounds } = self.conclude();
        Outcome::new([
            ("end", Fact::word(end.name())),
            ("score", Fact::number(score)),
            ("rounds", Fact::number(rounds)),
        ])
    }

    fn score(&self) -> u32 {
        self.tension
    }

    fn played_ms(&self) -> u32 {
        self.played_ms
    }

    fn state_hash(&self) -> StateHash {
        StateHash::of_words(&self.state_words())
    }
}
