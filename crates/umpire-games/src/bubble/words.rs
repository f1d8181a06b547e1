//! Levels, boards and attempts as text.

use super::{AttemptEnd, AttemptOutcome, Cell, Level};
use umpire_core::words::count;

pub(super) fn level(level: &Level) -> String {
    let target = level.target.map(|target| format!(" of {target}")).unwrap_or_default();
    format!("level {}: {}{target}, in {}", level.number, level.goal, count(level.shots, "shot"))
}

/// A board's rows, numbered, with odd rows set in by half a cell. The cell at `mark` is in brackets.
pub(super) fn board(rows: &[String], mark: Option<Cell>) -> Vec<String> {
    let rows_shown = mark.map_or(0, |cell| usize::from(cell.row()) + 1).max(rows.len());
    let draw = |row: usize| {
        let empty = ".".repeat(Cell::row_width(row as u8).into());
        let cells = rows.get(row).unwrap_or(&empty).chars().enumerate().map(|(col, letter)| {
            let marked = mark.is_some() && mark == Cell::new(row as u8, col as u8);
            if marked { format!("[{letter}] ") } else { format!(" {letter}  ") }
        });
        let line = format!("{row:>2} {}{}", "  ".repeat(row % 2), cells.collect::<String>());
        line.trim_end().to_owned()
    };
    (0..rows_shown).map(draw).collect()
}

pub(super) fn attempt(attempt: &AttemptOutcome) -> String {
    let AttemptOutcome { level, end, score, shots, stars, .. } = *attempt;
    let stars = if end == AttemptEnd::Won { format!(", {}", count(stars, "star")) } else { String::new() };
    format!("level {level} {end} after {}, {score} points{stars}", count(shots, "shot"))
}
