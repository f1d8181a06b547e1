//! Plays a game again in other ways, to find rules that aren't deterministic.

use umpire_core::{Input, Outcome, Play, Refusal, Replay, Ruleset, StateHash};
use umpire_modules::{Module, ModulePlay};

const CAUSES: &str =
    "Look for static state, a clock, the language's own random numbers, or the order of a hash table";

/// A kind of problem, and what it is.
pub(super) type Finding = (&'static str, String);

/// A replay, with what it came to when it was played as the service plays it.
pub(super) struct Repeats<'a> {
    pub(super) module: &'a Module,
    pub(super) replay: &'a Replay,
    pub(super) inputs: &'a [Input],
    pub(super) result: (Outcome, StateHash),
}

impl Repeats<'_> {
    /// No other play of the module may be under way, so that the next one has the same runner as the last.
    pub(super) fn problem(&self) -> Result<Option<Finding>, Refusal> {
        let mut again = self.begin()?;
        // While that play has its runner, this one gets another.
        let mut elsewhere = self.begin()?;
        let how = match (self.is_repeated_by(&mut again), self.is_repeated_by(&mut elsewhere)) {
            (true, true) => None,
            (false, _) => Some("when it is played twice"),
            (true, false) => Some("in another process"),
        };
        let fault = again.fault().or(elsewhere.fault());
        drop((elsewhere, again));
        Ok(match (fault, how) {
            (Some(fault), _) => Some(("fault", fault)),
            (None, Some(how)) => {
                let place = self.first_difference()?;
                Some(("nondeterminism", format!("the game comes out differently {how}{place}. {CAUSES}")))
            }
            (None, None) => self.problem_when_watched()?,
        })
    }

    fn begin(&self) -> Result<ModulePlay, Refusal> {
        Ok(self.module.begin(&self.replay.seed, &self.replay.setup)?)
    }

    fn is_repeated_by(&self, play: &mut ModulePlay) -> bool {
        play.apply_each(self.inputs).is_ok() && self.ends_alike(play)
    }

    fn ends_alike(&self, play: &mut ModulePlay) -> bool {
        (play.finish(), play.state_hash()) == self.result
    }

    /// Where two plays side by side part, in words. It is empty if they don't this time.
    fn first_difference(&self) -> Result<String, Refusal> {
        let (mut one, mut other) = (self.begin()?, self.begin()?);
        let differ = |one: &ModulePlay, other: &ModulePlay| {
            (one.outcome(), one.state_hash()) != (other.outcome(), other.state_hash())
        };
        if differ(&one, &other) {
            return Ok(", from the deal on".to_owned());
        }
        let verbs = self.module.manifest().verbs();
        for (index, input) in self.inputs.iter().enumerate() {
            if one.apply(input).is_ok() != other.apply(input).is_ok() || differ(&one, &other) {
                return Ok(format!(", from inputs[{index}] on, a `{}`", verbs[input.verb as usize].name));
            }
        }
        Ok(String::new())
    }

    /// Plays as a page and a report do, which look at the game after every input. The service looks only at the end.
    fn problem_when_watched(&self) -> Result<Option<Finding>, Refusal> {
        let mut play = self.begin()?;
        let is_all_taken = self.inputs.iter().all(|input| {
            play.score();
            play.state_hash();
            // A failure of either is remembered, and reported below.
            let _ = play.drawing();
            play.apply(input).inspect(|()| drop(play.description())).is_ok()
        });
        let is_same = is_all_taken && self.ends_alike(&mut play);
        let differs = "the game comes out differently when it is watched: `outcome`, `describe` and `draw` must not change the state";
        let of_words = (!self.inputs.is_empty()).then(|| play.description().err()).flatten();
        Ok((play.fault().map(|fault| ("fault", fault)))
            .or_else(|| (!is_same).then(|| ("nondeterminism", differs.to_owned())))
            .or_else(|| of_words.map(|problem| ("describe", problem)))
            .or_else(|| play.drawing().err().map(|problem| ("draw", problem))))
    }
}
