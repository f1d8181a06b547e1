//! How a config is named.

use std::{fmt, str::FromStr};

use bincode::{Decode, Encode};
use umpire_core::text_in_json;

/// Names a config: the start of the BLAKE3 hash of its text.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Encode, Decode)]
pub struct ConfigId {
    pub hash: [u8; 8],
}

impl ConfigId {
    /// The id of a config's text.
    pub fn of(text: &str) -> Self {
        Self { hash: short_hash(text.as_bytes()) }
    }
}

pub(crate) fn short_hash(bytes: &[u8]) -> [u8; 8] {
    let hash = blake3::hash(bytes);
    std::array::from_fn(|index| hash.as_bytes()[index])
}

impl fmt::Display for ConfigId {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{:016x}", u64::from_be_bytes(self.hash))
    }
}

impl FromStr for ConfigId {
    type Err = std::num::ParseIntError;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        u64::from_str_radix(text, 16).map(|number| Self { hash: number.to_be_bytes() })
    }
}

text_in_json!(ConfigId, "config id", "pattern": "^[0-9a-f]{16}$");
