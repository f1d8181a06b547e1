//! `steady_inputs`: inputs that come too regularly or too quickly for a hand, in any game.

use std::collections::HashMap;

use bincode::{Decode, Encode};
use umpire_core::{
    Input, Manifest, SessionId, Signal, SignalName,
    steadiness::{FINGERS, LONGEST_REPEAT_MS},
};

use crate::{frames, play::Case};

/// An argument with more values than this is a position or an angle, which a drag changes a little at a time.
const MOST_CHOICES: u64 = 32;
const FEWEST_INTERVALS: usize = 40;
/// A player's sessions must show this many such intervals in all. An expert can keep up fewer by luck.
const FEWEST_POOLED_INTERVALS: u32 = 100;
/// An interval is on the beat if it is this near to the median.
const NEAR_MS: u32 = 3;
const REGULAR_PERCENT: usize = 90;
/// Rounding to frames puts more of a person's intervals on the beat.
const REGULAR_PERCENT_ON_FRAMES: usize = 97;
/// A game's ticks round its inputs too, so a beat of only a few ticks means nothing.
const FEWEST_TICKS: u32 = 4;
/// The mean interval of one verb that no hand keeps up. All verbs together get half of it, as a release follows each press.
const QUICKEST_MS: u32 = 45;

/// What is wrong with one session's inputs.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Encode, Decode)]
pub(crate) struct Cadence {
    intervals: u32,
    interval_ms: u32,
    /// The share that is on the beat. None if they are too quick, rather than too regular.
    regular_percent: Option<u32>,
}

impl Cadence {
    /// `taps` is how many of the inputs kept time with a chart, which is then what makes them regular.
    pub(crate) fn of(manifest: &Manifest, inputs: &[Input], taps: usize) -> Option<Self> {
        let verbs = 0..manifest.verbs().len() as u32;
        let of_each_verb =
            verbs.map(|verb| (inputs.iter().filter(|input| input.verb == verb).collect(), QUICKEST_MS));
        let mut groups = of_each_verb.chain([(Vec::from_iter(inputs), QUICKEST_MS / 2)]);
        groups.find_map(|(inputs, quickest_ms): (Vec<_>, _)| {
            let times = deliberate_times(manifest, &inputs);
            let between_all = frames::gaps(times.iter().copied().flatten());
            // After a repeat, the time of the next input may be the keyboard's or the frame's doing.
            let between_neighbours = times.windows(2).filter_map(|pair| Some(pair[0]?.abs_diff(pair[1]?)));
            Self::too_quick(&between_all, quickest_ms)
                .or_else(|| Self::too_regular(manifest, between_neighbours.collect(), taps))
        })
    }

    fn too_quick(intervals: &[u32], quickest_ms: u32) -> Option<Self> {
        let mean_of = |run: &[u32]| run.iter().copied().map(u64::from).sum::<u64>() / run.len() as u64;
        let means = intervals.chunks_exact(FEWEST_INTERVALS).map(mean_of);
        let quick: Vec<_> = means.filter(|&mean| mean < quickest_ms.into()).collect();
        let interval_ms = quick.iter().sum::<u64>().checked_div(quick.len() as u64)? as u32;
        Some(Self { intervals: (quick.len() * FEWEST_INTERVALS) as u32, interval_ms, regular_percent: None })
    }

    fn too_regular(manifest: &Manifest, mut intervals: Vec<u32>, taps: usize) -> Option<Self> {
        // Inputs of one moment are one movement.
        intervals.retain(|&interval| interval > 0);
        if intervals.len() < FEWEST_INTERVALS.max(3 * taps) {
            return None;
        }
        intervals.sort_unstable();
        let median = intervals[intervals.len() / 2];
        let percent = 100 * intervals.iter().filter(|interval| interval.abs_diff(median) <= NEAR_MS).count()
            / intervals.len();
        let tick_ms = manifest.tick_us.unwrap_or(0) / 1_000;
        let is_rounded = frames::period_ms(&intervals) > f64::from(2 * NEAR_MS) || tick_ms > 2 * NEAR_MS;
        let is_regular = percent >= if is_rounded { REGULAR_PERCENT_ON_FRAMES } else { REGULAR_PERCENT };
        (is_regular && median >= FEWEST_TICKS * tick_ms).then_some(Self {
            intervals: intervals.len() as u32,
            interval_ms: median,
            regular_percent: Some(percent as u32),
        })
    }
}

/// The time of each input, or None if it only carries on what its verb did a moment ago.
fn deliberate_times(manifest: &Manifest, inputs: &[&Input]) -> Vec<Option<u32>> {
    let mut last_moments = HashMap::<u32, &[&Input]>::new();
    let mut times = Vec::with_capacity(inputs.len());
    for moment in inputs.chunk_by(|earlier, later| later.at == earlier.at) {
        for input in moment {
            let held = last_moments.get(&input.verb).copied().unwrap_or_default().iter().take(FINGERS);
            let mut recent = held.filter(|earlier| input.at.saturating_sub(earlier.at) <= LONGEST_REPEAT_MS);
            times.push((!recent.any(|earlier| carries_on(manifest, earlier, input))).then_some(input.at));
        }
        last_moments.extend(moment.iter().map(|input| (input.verb, moment)));
    }
    times
}

fn carries_on(manifest: &Manifest, earlier: &Input, later: &Input) -> bool {
    let steps = earlier.values.iter().zip(later.values).map(|(from, to)| from.abs_diff(to));
    earlier.verb == later.verb
        && manifest.verbs()[later.verb as usize].arguments.iter().zip(steps).all(|(argument, step)| {
            let span = argument.range.start().abs_diff(*argument.range.end());
            // An angle may wrap round.
            step == 0 || span >= MOST_CHOICES && step.min(span.saturating_sub(step)) <= span / 8
        })
}

pub(crate) fn judge(history: &[(SessionId, Cadence)]) -> Option<Case> {
    let intervals: u32 = history.iter().map(|(_, cadence)| cadence.intervals).sum();
    let (_, longest) = history
        .iter()
        .max_by_key(|(_, cadence)| cadence.intervals)
        .filter(|_| intervals >= FEWEST_POOLED_INTERVALS)?;
    let Cadence { intervals: count, interval_ms, regular_percent } = *longest;
    let mut figures = vec![("intervals", intervals.into())];
    let explanation = match regular_percent {
        Some(percent) => {
            figures.extend([("beat_ms", interval_ms.into()), ("percent_on_beat", percent.into())]);
            format!(
                "Of {count} inputs in one session, {percent}% come every {interval_ms} ms to within {NEAR_MS} ms, which no hand does."
            )
        }
        None => {
            figures.push(("mean_interval_ms", interval_ms.into()));
            format!(
                "In one session, {count} inputs come {interval_ms} ms apart on average, not counting repeats, which no hand keeps up."
            )
        }
    };
    let sessions = history.iter().map(|(session, _)| *session).collect();
    Some((sessions, Signal::new(SignalName::SteadyInputs, explanation, &figures)))
}
