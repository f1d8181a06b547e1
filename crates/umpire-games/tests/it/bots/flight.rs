//! The engine's integer flight against one in floats, which bounces segment by segment and tries every bubble.

#![expect(clippy::disallowed_types, reason = "the model that the engine is checked against uses floats")]

use umpire_games::bubble::{Angle, Cell, Cells, Flight};

type Point = (f64, f64);

/// Distances this close differ only by the floats' rounding.
const TIE_PX: f64 = 1e-7;

fn centre(cell: Cell, ceiling: u8) -> Point {
    let (row, col) = (f64::from(cell.row()), f64::from(cell.col()));
    (20.0 + 40.0 * col + 20.0 * (row % 2.0), 20.0 + 35.0 * (row + f64::from(ceiling)))
}

fn distance(from: Point, to: Point) -> f64 {
    (from.0 - to.0).hypot(from.1 - to.1)
}

/// The first of the least.
fn least(candidates: impl Iterator<Item = (f64, Cell)>) -> Option<(f64, Cell)> {
    candidates.reduce(|best, other| if other.0 < best.0 - TIE_PX { other } else { best })
}

/// What was struck, where the shot landed, whether it banked, and its milliseconds.
fn fly(occupied: Cells, ceiling: u8, angle: Angle) -> (Option<Cell>, Cell, bool, f64) {
    let (mut dx, up) = (f64::from(angle.tenths()) / 10.0).to_radians().sin_cos();
    let (mut at, mut flown, mut banked) = ((180.0, 510.0), 0.0, false);
    let struck = loop {
        let to_top = (at.1 - 20.0 - 35.0 * f64::from(ceiling)) / up;
        let to_wall = if dx < 0.0 { at.0 - 20.0 } else { 340.0 - at.0 } / dx.abs();
        let contact = least(occupied.filter_map(|cell| {
            let (x, y) = centre(cell, ceiling);
            let along = (x - at.0) * dx + (at.1 - y) * up;
            let inside = 34.0 * 34.0 - ((x - at.0).powi(2) + (y - at.1).powi(2) - along * along);
            (inside >= 0.0 && along > 0.0).then(|| (along - inside.sqrt(), cell))
        }));
        let contact = contact.filter(|&(reach, _)| reach <= to_top.min(to_wall) + TIE_PX);
        let reach = contact.map_or(to_top.min(to_wall), |(reach, _)| reach);
        (at, flown) = ((at.0 + dx * reach, at.1 - up * reach), flown + reach);
        if contact.is_some() || to_top <= to_wall {
            break contact.map(|(_, cell)| cell);
        }
        (dx, banked) = (-dx, true);
    };
    let nearest = |allowed: &dyn Fn(Cell) -> bool| {
        let empty = (Cells::ALL - occupied).filter(|&cell| allowed(cell));
        least(empty.map(|cell| (distance(centre(cell, ceiling), at), cell)))
    };
    let beside = |cell| struck.is_some_and(|struck| distance(centre(cell, 0), centre(struck, 0)) < 41.0);
    let (_, landed) = nearest(&beside).or_else(|| nearest(&|cell| cell.row() == 0)).unwrap();
    (struck, landed, banked, flown / 1.5)
}

fn check(occupied: Cells, ceiling: u8, angle: Angle) {
    let flight = Flight::solve(occupied, ceiling, angle);
    let (struck, landed, banked, ms) = fly(occupied, ceiling, angle);
    let shot = (occupied, ceiling, angle);
    assert_eq!((flight.struck, flight.landed, flight.banked), (struck, landed, banked), "{shot:?}");
    // The table's rounding may move a shot across a whole millisecond, but never one that ends exactly on it.
    let exact = (ms - ms.round()).abs() < TIE_PX;
    let allowed = if exact { [ms.round(); 2] } else { [(ms - 1e-3).ceil(), (ms + 1e-3).ceil()] };
    assert!(allowed.contains(&flight.duration_ms.into()), "{shot:?}: {} ms, not {ms}", flight.duration_ms);
}

#[test]
fn flight_agrees_with_floats_on_played_boards() {
    for (index, attempt) in super::positions(1..=100).iter().enumerate() {
        // The round angles are where exact ties are.
        let round = |angle: &Angle| angle.tenths() % 150 == 0;
        for angle in Angle::all().skip(index % 7).step_by(7).chain(Angle::all().filter(round)) {
            check(attempt.board().occupied(), attempt.ceiling(), angle);
        }
    }
}

#[test]
fn flight_agrees_with_floats_at_every_angle_under_every_ceiling() {
    for ceiling in 0..12 {
        for occupied in [Cells::NONE, Cells::row(0), Cells::row(0).step_by(3).collect()] {
            Angle::all().for_each(|angle| check(occupied, ceiling, angle));
        }
    }
}

#[test]
fn the_direction_table_is_sine_and_cosine_rounded_to_nearest() {
    for angle in Angle::all() {
        let (sin, cos) = (f64::from(angle.tenths()) / 10.0).to_radians().sin_cos();
        let fixed = |value: f64| (value * f64::from(1 << 24)).round() as i64;
        assert_eq!(angle.direction(), (fixed(sin), fixed(cos)), "{angle:?}");
    }
}
