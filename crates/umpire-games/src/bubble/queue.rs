//! What there is to shoot.

use std::fmt;

use umpire_core::{Seed, Stream};

use super::Board;

const SPECIAL_PERCENT: u32 = 5;

umpire_core::named_enum!(
    /// A bubble's food, in the order that breaks ties.
    Colour as "colour" {
        Apple = "A",
        Pizza = "P",
        Salad = "S",
        Burger = "B",
        Grapes = "G",
        Cupcake = "C",
    }
);

umpire_core::named_enum!(
    /// A bubble with an effect, in the order that levels bring them in.
    Special as "special" {
        Rainbow = "rainbow",
        Bomb = "bomb",
        Star = "star",
        Fire = "fire",
    }
);

/// A bubble in the queue. In JSON, a colour's letter or a special's name.
#[derive(Debug, Clone, Copy, PartialEq, Eq, serde::Serialize)]
#[serde(untagged)]
pub enum Ammo {
    Plain(Colour),
    Special(Special),
}

impl Ammo {
    pub(super) fn word(self) -> u32 {
        match self {
            Self::Plain(colour) => colour as u32,
            Self::Special(special) => 6 + special as u32,
        }
    }
}

impl fmt::Display for Ammo {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Plain(colour) => colour.fmt(formatter),
            Self::Special(special) => special.fmt(formatter),
        }
    }
}

/// The current bubble and the next.
#[derive(Debug, Clone)]
pub(super) struct Queue {
    pub(super) bubbles: [Ammo; 2],
    specials: &'static [Special],
    stream: Stream,
}

impl Queue {
    /// The queue of a session's `attempt`, counted from 1.
    pub(super) fn new(seed: &Seed, attempt: usize, specials: &'static [Special], board: &Board) -> Self {
        let stream = Stream::new(seed, &format!("bubble/queue/{attempt}"));
        let mut queue = Self { bubbles: [Ammo::Plain(Colour::Apple); 2], specials, stream };
        queue.shift(board);
        queue.shift(board);
        queue
    }

    /// Moves the next bubble up, and draws another unless the board is empty.
    pub(super) fn shift(&mut self, board: &Board) {
        self.bubbles[0] = self.bubbles[1];
        let colours = board.colours().count() as u32;
        if colours == 0 {
            return;
        }
        if !self.specials.is_empty() && self.stream.chance(SPECIAL_PERCENT) {
            self.bubbles[1] = Ammo::Special(*self.stream.pick(self.specials));
        } else if let Some(colour) = board.colours().nth(self.stream.below(colours) as usize) {
            self.bubbles[1] = Ammo::Plain(colour);
        }
    }
}
