//! A greedy Bubble player. It looks one shot ahead, and never at the bubbles still to be drawn.
//!
//! Flying all 1,601 angles would cost twenty times as much as this does: it probes every two degrees, and
//! finds exact edges only for the runs that reach the best cell. A gap between two probes goes unseen.

use super::{Ammo, Angle, Attempt, Board, Cell, Cells, Flight, Special, bot::nearest_angle};
use std::cmp::Reverse;

const PROBE_STEP: i32 = 20;
const PROBES: usize = (2 * Angle::LIMIT / PROBE_STEP + 1) as usize;

/// One turn: perhaps a swap, then a shot.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Move {
    pub swap: bool,
    pub angle: Angle,
}

/// All about a flight that changes what a bubble does: its cell and, for fire, the row that burns.
type Target = (Cell, Option<u8>);

fn target(ammo: Ammo, flight: &Flight) -> Target {
    (flight.landed, (ammo == Ammo::Special(Special::Fire)).then(|| flight.struck.map_or(0, Cell::row)))
}

/// The move that does most for the board, aimed at the centre of the widest run of angles to its cell.
///
/// Of equally good moves it takes the one without a swap, then the first cell by row and column.
pub fn solve(attempt: &Attempt) -> Move {
    let probes = probes(attempt);
    let [current, next] = attempt.queue();
    let kept = best(attempt, current, &probes);
    let swapped = (next != current).then(|| best(attempt, next, &probes)).filter(|other| other.0 > kept.0);
    let (ammo, (_, Reverse(goal))) = swapped.map_or((current, kept), |other| (next, other));
    Move { swap: swapped.is_some(), angle: centre(attempt, &probes, |flight| target(ammo, flight) == goal) }
}

pub(crate) fn probes(attempt: &Attempt) -> [Flight; PROBES] {
    std::array::from_fn(|index| attempt.aim(nearest_angle(index as i32 * PROBE_STEP - Angle::LIMIT)))
}

/// The best target for `ammo`, after its worth.
fn best(attempt: &Attempt, ammo: Ammo, probes: &[Flight]) -> (i32, Reverse<Target>) {
    let mut tried = Cells::NONE;
    let untried = probes.iter().filter(|flight| {
        let is_new = !tried.contains(flight.landed);
        tried |= flight.landed.into();
        is_new || ammo == Ammo::Special(Special::Fire)
    });
    untried
        .map(|flight| (worth(attempt, ammo, flight), Reverse(target(ammo, flight))))
        .max()
        .expect("there are probes")
}

fn worth(attempt: &Attempt, ammo: Ammo, flight: &Flight) -> i32 {
    let (before, mut after) = (attempt.board(), *attempt.board());
    let impact = after.land(ammo, flight);
    let Some(lowest_row) = after.occupied().lowest_row() else { return i32::MAX };
    let rescued = (before.items() & impact.dropped).len().cast_signed();
    if rescued > 0 && after.items().is_empty() {
        return i32::MAX;
    }
    let cleared = (impact.popped | impact.dropped).len().cast_signed();
    let ceiling = attempt.ceiling() + u8::from(attempt.shots_until_drop() == 1);
    let loses = lowest_row + ceiling >= Attempt::DANGER_ROW;
    100 * cleared + 300 * rescued + 50 * i32::from(pairs(before, ammo, flight))
        - 40 * i32::from(lowest_row)
        - i32::from(flight.landed.row())
        - 100_000 * i32::from(loses)
}

/// Whether a plain bubble would land beside its own colour.
pub(crate) fn pairs(board: &Board, ammo: Ammo, flight: &Flight) -> bool {
    matches!(ammo, Ammo::Plain(colour) if !(Cells::from(flight.landed).grown() & board.of(colour)).is_empty())
}

/// The middle of the first widest run of angles whose flights are `on_target`. Some probe must be.
fn centre(attempt: &Attempt, probes: &[Flight], on_target: impl Fn(&Flight) -> bool) -> Angle {
    let reaches = |tenths| Angle::new(tenths).is_ok_and(|angle| on_target(&attempt.aim(angle)));
    let edge = |probe: &Flight, step: i32| {
        let (mut inside, mut outside) = (probe.angle.tenths(), probe.angle.tenths() + step);
        while inside.abs_diff(outside) > 1 {
            let middle = inside.midpoint(outside);
            if reaches(middle) { inside = middle } else { outside = middle }
        }
        inside
    };
    let (run, left, right) = probes
        .split(|flight| !on_target(flight))
        .filter_map(|run| Some((run, edge(run.first()?, -PROBE_STEP), edge(run.last()?, PROBE_STEP))))
        .min_by_key(|&(_, left, right)| Reverse(right - left))
        .expect("the target came from a probe");
    // Between two probes that agree there may be a sliver that doesn't.
    let middle = left.midpoint(right);
    if reaches(middle) { nearest_angle(middle) } else { run[run.len() / 2].angle }
}
