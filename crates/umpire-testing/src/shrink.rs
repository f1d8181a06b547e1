//! Cuts a replay down for as long as a check still fails on it.

use umpire_core::{Catalogue, Claim, NamedInput, Refusal, Replay};

/// Inputs come in pairs, such as a press and its release, with a few others between.
const WIDEST_PAIR: usize = 4;

/// Makes the candidates from one replay's inputs.
pub struct Shrinker<'a> {
    catalogue: &'a Catalogue,
    original: &'a Replay,
    inputs: Vec<NamedInput>,
    /// If the original has an invalid input, that may be what the check fails on.
    allows_invalid: bool,
}

impl<'a> Shrinker<'a> {
    /// Fails if the replay can't be played.
    pub fn new(catalogue: &'a Catalogue, original: &'a Replay) -> Result<Self, Refusal> {
        let allows_invalid = original.play(catalogue)?.invalid.is_some();
        Ok(Self { catalogue, original, inputs: original.inputs.named(), allows_invalid })
    }

    /// The replay with only the inputs at these places, and a true claim. None if it is then invalid.
    fn keeping(&self, places: &[usize]) -> Option<Replay> {
        let original = self.original;
        let inputs = places.iter().map(|&place| self.inputs[place].clone()).collect();
        let mut replay =
            Replay { rules: original.rules, ..Replay::new(original.seed, original.setup.clone(), inputs) };
        let played = replay.play(self.catalogue).ok()?;
        replay.claim = Some(Claim::new(played.outcome.score()));
        if original.claim.as_ref().is_some_and(|claim| claim.trail.is_some()) {
            replay = umpire_games::bots::with_trail(self.catalogue, replay);
        }
        (played.invalid.is_none() || self.allows_invalid).then_some(replay)
    }

    /// The original with a true claim, and no context.
    pub fn whole(&self) -> Replay {
        let places: Vec<_> = (0..self.inputs.len()).collect();
        self.keeping(&places).expect("the original was played when this was made")
    }

    /// Removes ever shorter runs of inputs, and then pairs, until `still_fails` accepts no removal.
    pub fn shrink<E>(&self, mut still_fails: impl FnMut(&Replay) -> Result<bool, E>) -> Result<Replay, E> {
        let mut smallest = self.whole();
        let mut kept: Vec<usize> = (0..self.inputs.len()).collect();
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
