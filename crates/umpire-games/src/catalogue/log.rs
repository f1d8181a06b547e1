//! The inputs of any game.

use crate::{Input, custom::CustomInput};

/// Some of a replay's inputs, in order. The built-in games' are small and `Copy`, which keeps verifying quick.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Log<'a> {
    BuiltIn(&'a [Input]),
    Custom(&'a [CustomInput]),
}

impl Log<'_> {
    /// How many inputs there are.
    pub fn len(self) -> usize {
        match self {
            Self::BuiltIn(inputs) => inputs.len(),
            Self::Custom(inputs) => inputs.len(),
        }
    }

    /// Whether there are none.
    pub fn is_empty(self) -> bool {
        self.len() == 0
    }

    /// The time of each input.
    pub fn times(self) -> impl Iterator<Item = u32> {
        (0..self.len()).map(move |index| match self {
            Self::BuiltIn(inputs) => inputs[index].at,
            Self::Custom(inputs) => inputs[index].at,
        })
    }

    /// Each input, with its verb and arguments by name.
    pub fn named(self) -> impl Iterator<Item = CustomInput> {
        (0..self.len()).map(move |index| match self {
            Self::BuiltIn(inputs) => inputs[index].into(),
            Self::Custom(inputs) => inputs[index].clone(),
        })
    }

    /// The first `count` inputs, and the rest.
    pub fn split_at(self, count: usize) -> (Self, Self) {
        match self {
            Self::BuiltIn(inputs) => (Self::BuiltIn(&inputs[..count]), Self::BuiltIn(&inputs[count..])),
            Self::Custom(inputs) => (Self::Custom(&inputs[..count]), Self::Custom(&inputs[count..])),
        }
    }
}

impl serde::Serialize for Log<'_> {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match self {
            Self::BuiltIn(inputs) => inputs.serialize(serializer),
            Self::Custom(inputs) => inputs.serialize(serializer),
        }
    }
}
