//! Cuts a replay down for as long as a check still fails on it.

use umpire_core::{Claim, Refusal, Replay};
use umpire_games::catalogue::Catalogue;

/// Inputs come in pairs, such as a press and its release, with a few others between.
const WIDEST_PAIR: usize = 4;

/// Makes the candidates from one replay's inputs.
pub struct Shrinker<'a> {
    catalogue: &'a Catalogue,
    original: &'a Replay,
    /// If the original has an invalid input, that may be what the check fails on.
    allows_invalid: bool,
}

impl<'a> Shrinker<'a> {
    /// Fails if the replay can't be played.
    pub fn new(catalogue: &'a Catalogue, original: &'a Replay) -> Result<Self, Refusal> {
        let ruleset = catalogue.get(&original.setup.game_id(), original.rules)?;
        let allows_invalid = umpire_verify::play(ruleset, original, original.log())?.invalid.is_some();
        Ok(Self { catalogue, original, allows_invalid })
    }

    /// The replay with only the inputs at these places, and a true claim. None if it is then invalid.
    fn keeping(&self, places: &[usize]) -> Option<Replay> {
        fn pick<T: Clone>(inputs: &[T], places: &[usize]) -> Vec<T> {
            places.iter().filter_map(|&place| inputs.get(place).cloned()).collect()
        }

        let original = self.original;
        let mut replay = Replay::new(original.seed, original.setup.clone(), pick(&original.inputs, places));
        replay.rules = original.rules;
        replay.custom_inputs = pick(&original.custom_inputs, places);
        let ruleset = self.catalogue.get(&replay.setup.game_id(), replay.rules).ok()?;
        let played = umpire_verify::play(ruleset, &replay, replay.log()).ok()?;
        replay.claim = Some(Claim::new(played.outcome.score()));
        if original.claim.as_ref().is_some_and(|claim| claim.trail.is_some()) {
            replay = umpire_bots::with_trail_by(self.catalogue, replay);
        }
        (played.invalid.is_none() || self.allows_invalid).then_some(replay)
    }

    /// The original with a true claim, and no context.
    pub fn whole(&self) -> Replay {
        let places: Vec<_> = (0..self.original.log().len()).collect();
        self.keeping(&places).expect("the original was played when this was made")
    }

    /// Removes ever shorter runs of inputs, and then pairs, until `still_fails` accepts no removal.
    pub fn shrink<E>(&self, mut still_fails: impl FnMut(&Replay) -> Result<bool, E>) -> Result<Replay, E> {
        let mut smallest = self.whole();
        let mut kept: Vec<usize> = (0..smallest.log().len()).collect();
        let mut try_without = |kept: &mut Vec<usize>, is_removed: &dyn Fn(usize) -> bool| {
            let rest = kept.iter().enumerate().filter(|&(index, _)| !is_removed(index));
            let rest: Vec<usize> = rest.map(|(_, &place)| place).collect();
            match self.keeping(&rest) {
                Some(candidate) if still_fails(&candidate)? => {
                    smallest = candidate;
                    *kept = rest;
                    Ok(true)
                }
                _ => Ok(false),
            }
        };
        loop {
            let before = kept.len();
            let lengths =
                std::iter::successors(Some(before), |&length| (length > 1).then(|| length.div_ceil(2)));
            for length in lengths {
                // From the end, because what follows a fault can always go.
                let mut end = kept.len();
                while end > 0 {
                    let start = end.saturating_sub(length);
                    try_without(&mut kept, &|index| (start..end).contains(&index))?;
                    end = start;
                }
            }
            if kept.len() < before {
                continue;
            }
            for gap in 1..=WIDEST_PAIR {
                let mut first = 0;
                while first + gap < kept.len() {
                    if !try_without(&mut kept, &|index| index == first || index == first + gap)? {
                        first += 1;
                    }
                }
            }
            if kept.len() == before {
                return Ok(smallest);
            }
        }
    }
}
