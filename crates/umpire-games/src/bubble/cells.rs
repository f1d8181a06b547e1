//! The hex grid, as bits of a `u128`.
//!
//! Each pair of rows takes 19 bits: nine cells, a gap, eight cells, a gap. With those gaps every cell's
//! neighbours are 1, 9 and 10 bits away, and bits rise by row and then by column, which is the order of ties.

use std::ops::{BitAnd, BitOr, BitOrAssign, Sub, SubAssign};

/// Rows 0 to 12. A bubble in the last has crossed the danger line.
pub(super) const ROWS: u8 = 13;

/// One place on the board. In JSON, `[row, col]`.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Cell(u8);

impl Cell {
    /// The cell at a row and column, if the board has one.
    pub const fn new(row: u8, col: u8) -> Option<Self> {
        if row < ROWS && col < Self::row_width(row) { Some(Self::at(row, col)) } else { None }
    }

    #[inline]
    pub(super) const fn at(row: u8, col: u8) -> Self {
        Self(row / 2 * 19 + row % 2 * 10 + col)
    }

    /// Nine cells in even rows, eight in odd.
    pub const fn row_width(row: u8) -> u8 {
        9 - row % 2
    }

    /// Counted from the ceiling.
    #[inline]
    pub const fn row(self) -> u8 {
        self.0 / 19 * 2 + self.0 % 19 / 10
    }

    /// Counted from the left.
    #[inline]
    pub const fn col(self) -> u8 {
        self.0 % 19 % 10
    }

    /// Its centre in pixels, after `ceiling` drops.
    #[inline]
    pub const fn centre(self, ceiling: u8) -> (i32, i32) {
        let row = self.row() as i32;
        (20 + 40 * self.col() as i32 + 20 * (row % 2), 20 + 35 * (row + ceiling as i32))
    }
}

impl serde::Serialize for Cell {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        [self.row(), self.col()].serialize(serializer)
    }
}

/// A set of cells. Iterating gives them by row, then by column.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct Cells(pub(super) u128);

impl Cells {
    /// No cell.
    pub const NONE: Self = Self(0);
    /// Every cell.
    pub const ALL: Self = {
        let (mut bits, mut row) = (0, 0);
        while row < ROWS {
            bits |= Self::row(row).0;
            row += 1;
        }
        Self(bits)
    };

    /// The cells of one row.
    pub const fn row(row: u8) -> Self {
        if row < ROWS { Self(((1 << Cell::row_width(row)) - 1) << Cell::at(row, 0).0) } else { Self::NONE }
    }

    /// Whether there are none.
    #[inline]
    pub const fn is_empty(self) -> bool {
        self.0 == 0
    }

    /// How many there are.
    #[inline]
    pub const fn len(self) -> u32 {
        self.0.count_ones()
    }

    /// Whether `cell` is one of them.
    #[inline]
    pub const fn contains(self, cell: Cell) -> bool {
        self.0 >> cell.0 & 1 == 1
    }

    /// The highest row number among them.
    #[inline]
    pub fn lowest_row(self) -> Option<u8> {
        self.0.checked_ilog2().map(|bit| Cell(bit as u8).row())
    }

    /// These cells and their neighbours.
    #[inline]
    #[must_use]
    pub const fn grown(self) -> Self {
        let with_right = self.0 | self.0 << 1;
        Self((with_right | self.0 >> 1 | with_right << 9 | with_right >> 10) & Self::ALL.0)
    }

    /// The cells of `within` that these reach through neighbours in `within`.
    #[inline]
    #[must_use]
    pub fn flood(self, within: Self) -> Self {
        let mut reached = self & within;
        loop {
            let next = reached.grown() & within;
            if next == reached {
                return reached;
            }
            reached = next;
        }
    }

    /// The set as four words, lowest first.
    pub(super) fn words(self) -> [u32; 4] {
        std::array::from_fn(|index| (self.0 >> (32 * index)) as u32)
    }
}

impl From<Cell> for Cells {
    #[inline]
    fn from(cell: Cell) -> Self {
        Self(1 << cell.0)
    }
}

impl FromIterator<Cell> for Cells {
    fn from_iter<I: IntoIterator<Item = Cell>>(cells: I) -> Self {
        cells.into_iter().fold(Self::NONE, |all, cell| all | cell.into())
    }
}

impl Iterator for Cells {
    type Item = Cell;

    #[inline]
    fn next(&mut self) -> Option<Cell> {
        let first = (!self.is_empty()).then(|| Cell(self.0.trailing_zeros() as u8))?;
        self.0 &= self.0 - 1;
        Some(first)
    }
}

impl BitOr for Cells {
    type Output = Self;

    #[inline]
    fn bitor(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }
}

impl BitOrAssign for Cells {
    #[inline]
    fn bitor_assign(&mut self, other: Self) {
        self.0 |= other.0;
    }
}

impl BitAnd for Cells {
    type Output = Self;

    #[inline]
    fn bitand(self, other: Self) -> Self {
        Self(self.0 & other.0)
    }
}

impl Sub for Cells {
    type Output = Self;

    #[inline]
    fn sub(self, other: Self) -> Self {
        Self(self.0 & !other.0)
    }
}

impl SubAssign for Cells {
    #[inline]
    fn sub_assign(&mut self, other: Self) {
        *self = *self - other;
    }
}
