//! The thousand levels. They are data, so that no change to a generator can alter a released one.

use super::{Board, Special};

/// The number of levels.
pub const LEVELS: u16 = 1_000;

/// One line a level: number, goal's initial, shots, target, then eleven rows of letters.
const FILE: &[u8] = include_bytes!("levels.txt");
/// The file without its numbers and spaces, which would add 7 KB to the gzipped WebAssembly.
static TABLE: [[u8; LINE]; LEVELS as usize] = squeeze(FILE);
const LINE: usize = 103;

const fn squeeze(file: &[u8]) -> [[u8; LINE]; LEVELS as usize] {
    let mut table = [[0; LINE]; LEVELS as usize];
    let mut from = 0;
    let mut to = 0;
    while to < LINE * table.len() {
        if to % LINE == 0 {
            from += "0001 ".len();
        }
        table[to / LINE][to % LINE] = file[from];
        to += 1;
        from += 1;
        if file[from].is_ascii_whitespace() {
            from += 1;
        }
    }
    assert!(from == file.len(), "levels.txt has a line of the wrong length");
    table
}

umpire_core::named_enum!(
    /// What wins a level.
    Goal as "goal" {
        ClearAll = "clear-all",
        LimitedShots = "limited-shots",
        ScoreTarget = "score-target",
        Rescue = "rescue",
    }
);

/// A level's layout, goal and budget, which all players share.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Level {
    pub number: u16,
    pub goal: Goal,
    /// The shot budget.
    pub shots: u32,
    /// The score to reach, for [`Goal::ScoreTarget`].
    pub target: Option<u32>,
    pub board: Board,
}

impl Level {
    /// The level with this number, from 1 to [`LEVELS`].
    pub fn get(number: u16) -> Option<Self> {
        let line = TABLE.get(usize::from(number).checked_sub(1)?)?;
        let digits = |field: &[u8]| field.iter().fold(0, |sum, digit| 10 * sum + u32::from(digit - b'0'));
        let goal = *Goal::ALL.iter().find(|goal| goal.name().as_bytes()[0] == line[0])?;
        Some(Self::new(
            number,
            goal,
            digits(&line[1..4]),
            digits(&line[4..9]),
            Board::from_letters(&line[9..]),
        ))
    }

    /// A level of one's own, for tuning and tests. `target` counts only for [`Goal::ScoreTarget`].
    pub fn new(number: u16, goal: Goal, shots: u32, target: u32, board: Board) -> Self {
        Self { number, goal, shots, target: (goal == Goal::ScoreTarget).then_some(target), board }
    }

    /// The specials that the queue may hold: one more from each of levels 11, 21, 31 and 41.
    pub fn specials(&self) -> &'static [Special] {
        &Special::ALL[..usize::from(self.number.saturating_sub(1) / 10).min(Special::ALL.len())]
    }
}
