//! A session of up to five attempts, and which inputs it allows when.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use umpire_core::{Fact, Input, InputError, Outcome, Play, Seed, Setup, SetupError, StateHash};

use super::{
    Angle, Attempt, AttemptEnd, AttemptOutcome, ID, LEVELS, Level, Shot,
    ruleset::{QUIT, SHOOT, START, SWAP},
};

/// The most attempts in a session.
pub const ATTEMPTS: usize = 5;

/// What a session starts from.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct BubbleSetup {
    /// No level above this one may be started.
    #[schemars(range(min = 1, max = LEVELS))]
    pub open_level: u16,
}

impl From<BubbleSetup> for Setup {
    fn from(setup: BubbleSetup) -> Self {
        Self::of(ID, &setup)
    }
}

impl BubbleSetup {
    /// The setup of a player who may start levels up to `open_level`.
    pub const fn new(open_level: u16) -> Self {
        Self { open_level }
    }

    pub(crate) fn check(&self) -> Result<(), SetupError> {
        if (1..=LEVELS).contains(&self.open_level) {
            Ok(())
        } else {
            Err(SetupError(format!("open_level {} is not within 1 to {LEVELS}", self.open_level)))
        }
    }
}

/// The result of a session.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct BubbleOutcome {
    /// Of all attempts.
    pub score: u32,
    pub attempts: Vec<AttemptOutcome>,
}

/// What an input did.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum BubbleEffect {
    Started,
    Shot(Shot),
    Swapped,
    Quit,
    /// A swap or quit outside an attempt.
    Ignored,
}

/// A session in progress.
#[derive(Debug, Clone)]
pub struct Bubble {
    seed: Seed,
    open_level: u16,
    /// The attempts before `attempt`.
    earlier: Vec<AttemptOutcome>,
    attempt: Option<Attempt>,
    now: u32,
    played_ms: u32,
    ready_at: u64,
}

impl Bubble {
    /// A session with no attempt started.
    pub fn new(seed: &Seed, setup: BubbleSetup) -> Result<Self, SetupError> {
        setup.check()?;
        let open_level = setup.open_level;
        Ok(Self {
            seed: *seed,
            open_level,
            earlier: Vec::new(),
            attempt: None,
            now: 0,
            played_ms: 0,
            ready_at: 0,
        })
    }

    /// The highest level that may be started now.
    pub fn open_level(&self) -> u16 {
        self.open_level
    }

    /// The attempt under way, or else the last to end.
    pub fn attempt(&self) -> Option<&Attempt> {
        self.attempt.as_ref()
    }

    /// How many attempts have been started.
    pub fn attempts_started(&self) -> usize {
        self.earlier.len() + usize::from(self.attempt.is_some())
    }

    /// The time from which the attempt's next shot may be fired.
    pub fn ready_at(&self) -> u64 {
        self.ready_at
    }

    fn under_way(&mut self) -> Option<&mut Attempt> {
        self.attempt.as_mut().filter(|attempt| attempt.end().is_none())
    }

    fn start(&mut self, level: i64) -> Result<BubbleEffect, InputError> {
        if self.under_way().is_some() {
            return Err(InputError::new("an attempt is already under way"));
        }
        let number = self.attempts_started() + 1;
        if number > ATTEMPTS {
            return Err(InputError::new("a session has at most five attempts"));
        }
        let open = self.open_level;
        let level =
            u16::try_from(level).ok().filter(|&level| level <= open).and_then(Level::get).ok_or_else(
                || InputError(format!("level {level} is not open: the highest open level is {open}")),
            )?;
        self.earlier.extend(self.attempt.as_ref().map(Attempt::outcome));
        self.attempt = Some(Attempt::new(&self.seed, number, level));
        self.ready_at = 0;
        Ok(BubbleEffect::Started)
    }

    fn shoot(&mut self, at: u32, angle: Angle) -> Result<BubbleEffect, InputError> {
        let until = self.ready_at;
        let no_attempt = || InputError::new("there is no attempt under way to shoot in");
        let attempt = self.under_way().ok_or_else(no_attempt)?;
        if u64::from(at) < until {
            return Err(InputError(format!("the last shot is in flight until {until} ms")));
        }
        let shot = attempt.shoot(angle).ok_or_else(no_attempt)?;
        if shot.end == Some(AttemptEnd::Won) && attempt.level().number == self.open_level {
            self.open_level = LEVELS.min(self.open_level + 1);
        }
        self.ready_at = u64::from(at) + u64::from(shot.flight.duration_ms);
        Ok(BubbleEffect::Shot(shot))
    }

    /// Applies an input, and tells what it did. A refused input changes nothing.
    pub fn step(&mut self, input: &Input) -> Result<BubbleEffect, InputError> {
        input.check_order(self.now)?;
        let [value, ..] = input.values;
        let effect = match (input.verb, self.under_way()) {
            (START, _) => self.start(value)?,
            (SHOOT, _) => self.shoot(input.at, Angle::new(value)?)?,
            (SWAP, Some(attempt)) => {
                attempt.swap();
                BubbleEffect::Swapped
            }
            (QUIT, Some(attempt)) => {
                attempt.quit();
                BubbleEffect::Quit
            }
            _ => BubbleEffect::Ignored,
        };
        self.now = input.at;
        if !matches!(effect, BubbleEffect::Ignored) {
            self.played_ms = input.at;
        }
        Ok(effect)
    }

    /// Ends the log, and gives the outcome in the game's own type.
    pub fn conclude(&mut self) -> BubbleOutcome {
        if let Some(attempt) = &mut self.attempt {
            attempt.quit();
        }
        let attempts = self.earlier.iter().copied().chain(self.attempt().map(Attempt::outcome)).collect();
        BubbleOutcome { score: self.score(), attempts }
    }

    /// The state as the words that the game's page lists. The clock is not among them.
    pub fn state_words(&self) -> Vec<u32> {
        let session = [self.open_level.into(), self.attempts_started() as u32, self.score()];
        session.into_iter().chain(self.attempt().into_iter().flat_map(Attempt::words)).collect()
    }
}

impl Play for Bubble {
    fn advance(&mut self, to: u32) {
        self.now = self.now.max(to);
    }

    #[inline(always)]
    fn apply(&mut self, input: &Input) -> Result<(), InputError> {
        self.step(input).map(drop)
    }

    fn finish(&mut self) -> Outcome {
        let BubbleOutcome { score, attempts } = self.conclude();
        let part = |AttemptOutcome { level, end, score, shots, stars }| {
            Outcome::new([
                ("level", Fact::number(level)),
                ("end", Fact::word(end.name())),
                ("score", Fact::number(score)),
                ("shots", Fact::number(shots)),
                ("stars", Fact::number(stars)),
            ])
        };
        Outcome::new([
            ("score", Fact::number(score)),
            ("attempts", Fact::Parts(attempts.into_iter().map(part).collect())),
        ])
    }

    fn score(&self) -> u32 {
        self.earlier.iter().map(|attempt| attempt.score).chain(self.attempt().map(Attempt::score)).sum()
    }

    fn played_ms(&self) -> u32 {
        self.played_ms
    }

    fn state_hash(&self) -> StateHash {
        StateHash::of_words(&self.state_words())
    }
}
