//! What is on the board, and what a landing bubble does to it.

use std::{cmp::Reverse, str::FromStr};

use super::{Ammo, Cell, Cells, Colour, Flight, Special, cells::ROWS};

/// The bubbles and items in play.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct Board {
    by_colour: [Cells; 6],
    items: Cells,
}

/// What a shot took off the board.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Impact {
    /// The shot itself is among them.
    pub popped: Cells,
    /// Bubbles and items that lost their hold on row 0.
    pub dropped: Cells,
}

/// Text that doesn't draw a board.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[error("row {0} of the board is not a row of A, P, S, B, G, C, * and . of the right width")]
pub struct BadBoard(usize);

impl Board {
    /// Every bubble and item.
    #[inline]
    pub fn occupied(&self) -> Cells {
        self.by_colour.iter().fold(self.items, |all, &cells| all | cells)
    }

    /// The bubbles of one colour.
    #[inline]
    pub fn of(&self, colour: Colour) -> Cells {
        self.by_colour[colour as usize]
    }

    /// The items to be rescued.
    pub fn items(&self) -> Cells {
        self.items
    }

    /// The colours on the board, in order.
    #[inline]
    pub fn colours(&self) -> impl Iterator<Item = Colour> {
        Colour::ALL.iter().copied().filter(|&colour| !self.of(colour).is_empty())
    }

    /// The letter for a cell: its colour's, `*` for an item or `.` for nothing.
    pub fn letter(&self, cell: Cell) -> char {
        match self.colours().find(|&colour| self.of(colour).contains(cell)) {
            Some(colour) => char::from(colour.name().as_bytes()[0]),
            None if self.items.contains(cell) => '*',
            None => '.',
        }
    }

    /// The rows as letters, from row 0 to the last that holds anything.
    pub fn rows(&self) -> Vec<String> {
        let rows = self.occupied().lowest_row().map_or(0, |row| row + 1);
        (0..rows).map(|row| Cells::row(row).map(|cell| self.letter(cell)).collect()).collect()
    }

    /// Lands `ammo` where `flight` ends, pops what it pops, and drops what is left hanging.
    pub fn land(&mut self, ammo: Ammo, flight: &Flight) -> Impact {
        let shot = Cells::from(flight.landed);
        let bubbles = || self.occupied() - self.items;
        let popped = match ammo {
            Ammo::Plain(colour) => self.attach(shot, colour),
            Ammo::Special(Special::Rainbow) => self.attach(shot, self.best_colour(shot)),
            Ammo::Special(Special::Star) => shot | self.of(self.best_colour(shot)),
            Ammo::Special(Special::Bomb) => shot | (blast(flight.landed) & bubbles()),
            Ammo::Special(Special::Fire) => {
                shot | (Cells::row(flight.struck.map_or(0, Cell::row)) & bubbles())
            }
        };
        if popped.is_empty() {
            return Impact { popped, dropped: Cells::NONE };
        }
        let left = self.occupied() - popped;
        let dropped = left - Cells::row(0).flood(left);
        for cells in self.by_colour.iter_mut().chain([&mut self.items]) {
            *cells -= popped | dropped;
        }
        Impact { popped, dropped }
    }

    /// Adds a plain bubble, and returns its group if that is large enough to pop.
    #[inline]
    fn attach(&mut self, shot: Cells, colour: Colour) -> Cells {
        self.by_colour[colour as usize] |= shot;
        let group = shot.flood(self.of(colour));
        if group.len() >= 3 { group } else { Cells::NONE }
    }

    /// The colour that gives `shot` the largest group. With no coloured neighbour, every group is of one,
    /// and the tie goes to the first colour on the board.
    fn best_colour(&self, shot: Cells) -> Colour {
        self.colours()
            .min_by_key(|&colour| Reverse(shot.flood(self.of(colour) | shot).len()))
            .unwrap_or(Colour::Apple)
    }

    pub(super) fn words(&self) -> impl Iterator<Item = u32> {
        self.by_colour.into_iter().chain([self.items]).flat_map(Cells::words)
    }

    /// Reads one letter for each cell, with nothing between the rows.
    pub(super) fn from_letters(letters: &[u8]) -> Self {
        let mut spaced = [b' '; 6 * 19];
        // A long row and a short one have 17 cells, and take 19 bits.
        for (bits, rows) in spaced.chunks_mut(19).zip(letters.chunks(17)) {
            let (long, short) = rows.split_at(9);
            bits[..9].copy_from_slice(long);
            bits[10..][..short.len()].copy_from_slice(short);
        }
        Self::from_spaced(&spaced)
    }

    /// Reads letters that are laid out as the bits are: each row, then one separator.
    const fn from_spaced(letters: &[u8]) -> Self {
        let mut sets = [0; 8];
        let mut bit = 0;
        while bit < letters.len() {
            sets[SET_OF_LETTER[letters[bit] as usize] as usize] |= 1 << bit;
            bit += 1;
        }
        let [a, p, s, b, g, c, items, _] = sets;
        Self { by_colour: [Cells(a), Cells(p), Cells(s), Cells(b), Cells(g), Cells(c)], items: Cells(items) }
    }
}

const LETTERS: &[u8] = b"APSBGC*.";

static SET_OF_LETTER: [u8; 256] = {
    let (mut table, mut set) = ([7; 256], 0);
    while set < LETTERS.len() {
        table[LETTERS[set] as usize] = set as u8;
        set += 1;
    }
    table
};

/// The cells at most one row and one column from `centre`.
fn blast(centre: Cell) -> Cells {
    let around = |middle: u8| middle.saturating_sub(1)..=middle + 1;
    around(centre.row())
        .flat_map(|row| around(centre.col()).filter_map(move |col| Cell::new(row, col)))
        .collect()
}

impl FromStr for Board {
    type Err = BadBoard;

    /// Reads rows of letters, parted by white space, from row 0.
    fn from_str(text: &str) -> Result<Self, BadBoard> {
        let mut spaced = Vec::new();
        for (row, letters) in text.split_whitespace().enumerate() {
            let fits = row < usize::from(ROWS) && letters.len() == usize::from(Cell::row_width(row as u8));
            if !fits || !letters.bytes().all(|letter| LETTERS.contains(&letter)) {
                return Err(BadBoard(row));
            }
            spaced.extend(letters.bytes().chain([b' ']));
        }
        Ok(Self::from_spaced(&spaced))
    }
}
