//! Where a shot stops, solved in integers.
//!
//! The walls are mirrors, so the shot flies straight through an endless row of mirrored boards. It strikes the
//! first image of a bubble that its line passes within 34 px of, and that point is folded back onto the board.

use super::{Angle, Cell, Cells, direction::ONE};

/// Where shots leave from, in pixels.
pub const LAUNCHER: (i32, i32) = (180, 510);
/// The x at which a shot's centre reflects, left and right.
const WALLS: (i32, i32) = (20, 340);

const LEFT: i64 = WALLS.0 as i64;
const WIDTH: i64 = (WALLS.1 - WALLS.0) as i64;
const FROM_X: i64 = LAUNCHER.0 as i64;
const FROM_Y: i64 = LAUNCHER.1 as i64;
const CONTACT: i64 = 34;

/// A point in hundredths of a pixel, for drawing.
pub type Point = (i32, i32);

/// A shot's path to where it stops.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Flight {
    pub angle: Angle,
    /// The bubble or item that stopped it, unless the top did.
    pub struck: Option<Cell>,
    pub landed: Cell,
    /// Whether it came off a wall.
    pub banked: bool,
    /// How long it keeps the launcher busy.
    pub duration_ms: u32,
    /// Where it stopped among the mirrored boards, in units of 2^-24 px.
    stop: (i64, i64),
}

impl Flight {
    /// Flies a shot at the `occupied` cells, after `ceiling` drops.
    pub fn solve(occupied: Cells, ceiling: u8, angle: Angle) -> Self {
        let (sin, cos) = angle.direction();
        let rise_to_top = FROM_Y - 20 - 35 * i64::from(ceiling);
        let to_top = rise_to_top * ONE * ONE / cos;
        let contact = first_contact(occupied, rise_to_top, sin, cos).filter(|&(reach, _)| reach <= to_top);
        let (reach, across, up) = match contact {
            Some((reach, _)) => (reach, reach * sin / ONE, reach * cos / ONE),
            // Not by way of `to_top`, whose rounding would break the exact ties of a 45 degree shot.
            None => (to_top, rise_to_top * ONE * sin / cos, rise_to_top * ONE),
        };
        let stop = (FROM_X * ONE + across, FROM_Y * ONE - up);
        let struck = contact.map(|(_, cell)| cell);

        let beside = struck.map_or(Cells::NONE, |cell| Cells::from(cell).grown() - occupied);
        let landed = [beside, Cells::row(0) - occupied, Cells::ALL - occupied]
            .into_iter()
            .find_map(|empty| nearest(empty, ceiling, (fold(stop.0, ONE), stop.1)))
            .unwrap_or(Cell::at(0, 0));
        let duration_ms = ((2 * reach + 3 * ONE - 1) / (3 * ONE)) as u32;
        Self { angle, struck, landed, banked: across.abs() > WIDTH / 2 * ONE, duration_ms, stop }
    }

    /// The launcher, each bounce, and the stop.
    pub fn path(&self) -> Vec<Point> {
        let (sin, cos) = self.angle.direction();
        let point = |x: i64, y: i64| ((fold(x, ONE) * 100 / ONE) as i32, (y * 100 / ONE) as i32);
        let bounces = (0..)
            .map(|bounce| (WIDTH / 2 + WIDTH * bounce) * ONE)
            .take_while(|&across| across < (self.stop.0 - FROM_X * ONE).abs())
            .map(|across| {
                point(FROM_X * ONE + across * sin.signum(), FROM_Y * ONE - across * cos / sin.abs())
            });
        let start = point(FROM_X * ONE, FROM_Y * ONE);
        std::iter::once(start).chain(bounces).chain([point(self.stop.0, self.stop.1)]).collect()
    }
}

/// Folds an x among the mirrored boards, in units of `1 / scale` px, back between the walls.
#[inline]
fn fold(x: i64, scale: i64) -> i64 {
    let along = (x - LEFT * scale).rem_euclid(2 * WIDTH * scale);
    LEFT * scale + along.min(2 * WIDTH * scale - along)
}

/// The least distance flown at which the shot touches a bubble, and that bubble.
#[inline]
fn first_contact(occupied: Cells, rise_to_top: i64, sin: i64, cos: i64) -> Option<(i64, Cell)> {
    let mut first: Option<(i64, Cell)> = None;
    for row in (0..=occupied.lowest_row()?).rev() {
        let rise = rise_to_top - 35 * i64::from(row);
        if first.is_some_and(|(reach, _)| reach * cos < (rise - CONTACT - 1) * ONE * ONE) {
            break;
        }
        // Centres are 40 px apart across the mirrors too. Even rows have one straight above the launcher.
        let offset = 20 * i64::from(row % 2);
        let leftmost = (rise * sin - CONTACT * ONE) / cos - 1;
        let mut across = leftmost + (offset - leftmost).rem_euclid(40);
        loop {
            let aside = across * cos - rise * sin;
            if aside > CONTACT * ONE {
                break;
            }
            let cell = Cell::at(row, ((fold(FROM_X + across, 1) - LEFT) / 40) as u8);
            if aside >= -CONTACT * ONE && occupied.contains(cell) {
                let half_chord = (((CONTACT * ONE).pow(2) - aside * aside) as u64).isqrt() as i64;
                let contact = (across * sin + rise * cos - half_chord, cell);
                first = Some(first.map_or(contact, |first| first.min(contact)));
            }
            across += 40;
        }
    }
    first
}

/// The first of the cells whose centres are nearest to `point`.
#[inline]
fn nearest(cells: Cells, ceiling: u8, point: (i64, i64)) -> Option<Cell> {
    cells.min_by_key(|cell| {
        let (x, y) = cell.centre(ceiling);
        let squared = |centre: i32, stop: i64| i128::from(i64::from(centre) * ONE - stop).pow(2);
        squared(x, point.0) + squared(y, point.1)
    })
}
