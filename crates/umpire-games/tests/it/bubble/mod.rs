mod attempts;
mod boards;
mod levels;
mod sessions;

use umpire_games::bubble::{Angle, Board, Cell};

fn board(rows: &str) -> Board {
    rows.parse().unwrap()
}

fn angle(tenths: i32) -> Angle {
    Angle::new(tenths).unwrap()
}

fn cell(row: u8, col: u8) -> Cell {
    Cell::new(row, col).unwrap()
}
