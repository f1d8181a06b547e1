//! `quick_inputs`: a play of any game whose inputs come faster than hands can make them.
//!
//! This holds a reward by itself, so it gives every doubt to the player. A scan's `steady_inputs` is stricter, and
//! pools several sessions. `docs/anti-cheat.md` has the calibration.

use super::steadiness::{FINGERS, LONGEST_REPEAT_MS};
use crate::{Argument, Input, InputLog, Manifest, Signal, SignalName};

/// The inputs are judged in runs of this many intervals.
pub(super) const RUN: usize = 20;
/// The mean interval of a run that ten fingers can't keep up.
const QUICKEST_MS: u32 = 10;
/// An input is compared with this many of each earlier moment, which is enough for every finger.
const MOST_HELD: usize = 24;
/// A client that catches up after a stall may log a held key this many times at once.
const MOST_IN_STALL: usize = 64;
/// An argument with more values than this is a position or an angle, which a drag changes a little at a time.
const MOST_CHOICES: u64 = 4;

/// The signal, if at least half of a log's deliberate inputs come too quickly. So one burst, as when a client
/// finishes a won game for the player, raises nothing.
pub(super) fn of_log(manifest: &Manifest, log: &InputLog) -> Option<Signal> {
    let is_quick = |from: u32, to: u32| to.saturating_sub(from) < RUN as u32 * QUICKEST_MS;
    let inputs = log.resolved(manifest);
    if !inputs.windows(RUN + 1).any(|run| is_quick(run[0].at, run[RUN].at)) {
        return None;
    }
    let times = deliberate_times(manifest, &inputs);
    let runs = times.windows(RUN + 1).step_by(RUN);
    let run_count = runs.len();
    let quick = Vec::from_iter(runs.filter(|run| is_quick(run[0], run[RUN])).map(|run| run[RUN] - run[0]));
    if quick.is_empty() || 2 * quick.len() < run_count {
        return None;
    }
    let count = quick.len() * RUN;
    let mean_ms = f64::from(quick.iter().sum::<u32>()) / count as f64;
    let explanation = format!(
        "{count} inputs come {mean_ms:.1} ms apart on average, not counting repeats, which no hand can do."
    );
    let figures =
        [("inputs", count as f64), ("mean_interval_ms", mean_ms), ("threshold_ms", QUICKEST_MS.into())];
    Some(Signal::new(SignalName::QuickInputs, explanation, &figures))
}

/// The times of the inputs that don't just carry on from one of the last few.
fn deliberate_times(manifest: &Manifest, inputs: &[Input]) -> Vec<u32> {
    let mut last_moments = vec![Vec::<&[Input]>::new(); manifest.verbs().len()];
    let mut times = Vec::new();
    for moment in inputs.chunk_by(|earlier, later| later.at == earlier.at) {
        let is_most_of_play = 2 * moment.len() > inputs.len();
        for (index, input) in moment.iter().enumerate() {
            let moments =
                last_moments[input.verb as usize].iter().rev().take(moments_to_compare(manifest, input));
            let held = moments.flat_map(|moment| moment.iter().rev().take(MOST_HELD));
            let mut recent = held.chain(moment[..index].iter().rev().take(2));
            // No key is held for most of a play within one millisecond.
            let is_hammered =
                is_most_of_play && index >= MOST_IN_STALL && moment[index - 1].values == input.values;
            if is_hammered || !recent.any(|earlier| carries_on(manifest, earlier, input)) {
                times.push(input.at);
            }
        }
        for input in moment {
            let moments = &mut last_moments[input.verb as usize];
            if moments.last().is_none_or(|last| last[0].at != input.at) {
                moments.push(moment);
            }
        }
    }
    times
}

/// One frame's inputs may straddle a millisecond, so a verb's last two moments count. If it has two coordinates, each
/// finger may have a moment of its own.
fn moments_to_compare(manifest: &Manifest, input: &Input) -> usize {
    let arguments = manifest.verbs()[input.verb as usize].arguments.iter();
    if arguments.filter(|argument| span(argument) >= MOST_CHOICES).count() >= 2 { 2 * FINGERS } else { 2 }
}

fn span(argument: &Argument) -> u64 {
    argument.range.start().abs_diff(*argument.range.end())
}

fn carries_on(manifest: &Manifest, earlier: &Input, later: &Input) -> bool {
    let steps = earlier.values.iter().zip(later.values).map(|(from, to)| from.abs_diff(to));
    let is_small = |(argument, step): (&Argument, u64)| {
        let span = span(argument);
        // An angle may wrap round.
        step == 0 || span >= MOST_CHOICES && step.min(span + 1 - step) <= (span / 6).max(1)
    };
    earlier.verb == later.verb
        && later.at - earlier.at <= LONGEST_REPEAT_MS
        && manifest.verbs()[later.verb as usize].arguments.iter().zip(steps).all(is_small)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::NamedInput;

    fn is_raised(inputs: impl Iterator<Item = NamedInput>) -> bool {
        let touch = [("finger", 0..=3), ("x", 0..=999), ("y", 0..=999)];
        let manifest = Manifest::new("pad".parse().unwrap(), 1).verb("touch", &touch).verb("tap", &[]);
        of_log(&manifest, &inputs.collect()).is_some()
    }

    fn touch(at: i64, finger: i64, place: i64) -> NamedInput {
        NamedInput::new(at as u32, "touch", [("finger", finger), ("x", place % 1_000), ("y", 500)])
    }

    #[test]
    fn a_stall_in_a_drag_and_fingers_with_their_own_times_are_spared() {
        assert!(!is_raised((0..2_000).map(|n| touch(
            if (500..700).contains(&n) { 2_800 } else { 4 * n },
            0,
            n
        ))));
        assert!(!is_raised((0..360).map(|n| touch(n / 120 * 2_000, 0, 3 * n))));
        assert!(!is_raised((0..900).map(|n| touch(3 * n, n % 3, n % 3 * 300))));
    }

    #[test]
    fn one_input_sent_900_times_at_once_is_raised_but_not_one_burst_in_a_long_play() {
        assert!(is_raised((0..900).map(|_| NamedInput::new(0, "tap", []))));
        let moves = |slow: i64| (0..slow + 52).map(move |n| touch(500 * n.min(slow), n % 4, 377 * n));
        assert!(is_raised(moves(0)) && !is_raised(moves(100)));
    }
}
