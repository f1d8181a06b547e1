//! One version of a game's rules, and a play of it.

use crate::{
    Input, InputError, InputLog, InvalidInput, Manifest, Outcome, Played, Refusal, Seed, SessionRules, Setup,
    SetupError, Signal, StateHash, json, steadiness,
};

/// One version of one game's rules. Once released it never changes.
pub trait Ruleset: Send + Sync {
    /// What the service needs to know of the game without playing it.
    fn manifest(&self) -> &Manifest;

    /// Reads the setup of a replay file. Two ways of writing one setup must give equal results.
    fn read_setup(&self, written: json::Part<'_, '_>) -> Result<Setup, Refusal> {
        Ok(Setup::from_fields(self.manifest().game.clone(), written.read()?)?)
    }

    /// Reads the setup that a start asks for, in which the ledger may fill some fields in.
    fn read_asked_setup(&self, written: json::Part<'_, '_>) -> Result<Setup, Refusal> {
        self.read_setup(written)
    }

    /// Holds a setup from a compact file to the same rules as one in JSON.
    fn check_setup(&self, setup: Setup) -> Result<Setup, Refusal> {
        self.read_setup(json::Part::new(setup.json(), setup.json(), "setup"))
    }

    /// Begins a play. If the manifest says that the seed is hidden, `seed` is the hidden one.
    fn deal(&self, seed: &Seed, setup: &Setup) -> Result<Box<dyn Play>, SetupError>;

    /// Plays a log to its end, as far as it is valid. `claimed` is the score that the player says it leads to.
    fn play(
        &self,
        seed: &Seed,
        setup: &Setup,
        log: &InputLog,
        _claimed: Option<i64>,
    ) -> Result<Played, Refusal> {
        let mut play = self.deal(seed, setup)?;
        let invalid = play.apply_all(self.manifest(), log).err();
        Ok(Played { outcome: play.finish(), play, invalid })
    }

    /// Whether a player could gain by making inputs faster than a hand can. If so, verdicts look for that.
    #[cfg(not(target_family = "wasm"))]
    fn pays_for_speed(&self) -> bool {
        true
    }

    /// What more they can do, if they are a module's.
    fn session_rules(&self) -> Option<&dyn SessionRules> {
        None
    }

    /// One of the manifest's facts, or the score, in one of this game's outcomes.
    fn fact(&self, outcome: &Outcome, name: &str) -> Option<i64> {
        outcome.fact(name)
    }
}

/// A play in progress.
pub trait Play {
    /// Lets everything happen that is due up to and at `to`. The size of the steps makes no difference, and a
    /// time already passed does nothing.
    fn advance(&mut self, to: u32);

    /// Advances to the input's time and applies it. The input fits the manifest, and is no earlier than the last.
    fn apply(&mut self, input: &Input) -> Result<(), InputError>;

    /// Applies some inputs, up to the first that is refused.
    fn apply_each(&mut self, inputs: &[Input]) -> Result<(), InvalidInput> {
        inputs
            .iter()
            .enumerate()
            .try_for_each(|(index, input)| self.apply(input).map_err(|reason| InvalidInput { index, reason }))
    }

    /// Applies a whole log, up to the first input that is invalid.
    fn apply_all(&mut self, manifest: &Manifest, log: &InputLog) -> Result<(), InvalidInput> {
        log.for_each(
            manifest,
            #[cfg_attr(not(target_family = "wasm"), inline(always))]
            |input| self.apply(input),
        )
    }

    /// Ends the log: plays on or gives up, as the game's rules say. Calling it again gives the same outcome.
    fn finish(&mut self) -> Outcome;

    /// The score so far.
    fn score(&self) -> u32;

    /// The game time that a player needs to get this far: the time of the end, or of the last input that counted.
    fn played_ms(&self) -> u32;

    /// A fingerprint of the state, without the clock.
    fn state_hash(&self) -> StateHash;

    /// Whether the game is known to take no more inputs.
    fn is_over(&self) -> bool {
        false
    }

    /// What went wrong in the rules themselves. Nothing is played after that.
    fn fault(&self) -> Option<String> {
        None
    }

    /// The state as the rules describe it, if they do.
    fn state_text(&self) -> Option<String> {
        None
    }

    /// The rules' own words for the input that was last applied, if they have any. A failure is no fault of the play.
    #[cfg(not(target_family = "wasm"))]
    fn description(&self) -> Result<Option<String>, String> {
        Ok(None)
    }

    /// The rules' own picture of the state as SVG, if they draw one. A failure is no fault of the play.
    #[cfg(not(target_family = "wasm"))]
    fn drawing(&self) -> Result<Option<String>, String> {
        Ok(None)
    }

    /// How well the player kept time, if the game asks for that. Ask last, as rules that fail here can't be played on.
    fn timing(&self) -> Result<Option<Timing>, String> {
        Ok(None)
    }

    /// The signs, within this one finished play, that it was not made by a person.
    fn signals(&self) -> Vec<Signal> {
        let timing = self.timing().ok().flatten();
        Vec::from_iter(timing.and_then(|timing| steadiness::of_timing(timing.errors_ms.iter().copied())))
    }
}

/// How well a player kept time.
#[derive(Debug, Clone, Default, PartialEq, serde::Serialize, serde::Deserialize)]
pub struct Timing {
    /// The furthest from its moment that a tap still counts.
    pub window_ms: u16,
    /// Each tap's time less its moment, in the order of their moments.
    pub errors_ms: Vec<i16>,
    /// The same with one error for each moment, if a moment can take several taps. Those are often one input event.
    #[serde(skip)]
    pub errors_by_moment_ms: Option<Vec<i16>>,
    /// When each tap was made, if the log has other inputs too.
    #[serde(skip)]
    pub tapped_at: Option<Vec<u32>>,
}
