//! The fingerprint of a game's state, for finding where a client and the service part ways.

use std::{fmt, str::FromStr};

use crate::BadHex;

/// The first eight bytes of the BLAKE3 hash of a game's state. In text, 16 hex digits.
#[derive(Debug, Clone, Copy, PartialEq, Eq, bincode::Encode, bincode::Decode)]
pub struct StateHash(pub [u8; 8]);

impl StateHash {
    /// The hash of a state's bytes.
    pub fn of(state: &[u8]) -> Self {
        let mut hash = [0; 8];
        hash.copy_from_slice(&blake3::hash(state).as_bytes()[..8]);
        Self(hash)
    }

    /// The hash of a state that is a list of words, each as four little-endian bytes.
    pub fn of_words(words: &[u32]) -> Self {
        Self::of(&Vec::from_iter(words.iter().flat_map(|word| word.to_le_bytes())))
    }
}

impl fmt::Display for StateHash {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.pad(&hex::encode(self.0))
    }
}

impl FromStr for StateHash {
    type Err = BadHex;

    /// Also takes the whole 64-digit hash, and keeps its start.
    fn from_str(text: &str) -> Result<Self, BadHex> {
        let whole = text.len() == 64 && text.bytes().all(|byte| byte.is_ascii_hexdigit());
        BadHex::decode(if whole { &text[..16] } else { text }).map(Self)
    }
}

crate::text_in_json!(StateHash, "state hash", "pattern": "^[0-9a-fA-F]{16}([0-9a-fA-F]{48})?$");
