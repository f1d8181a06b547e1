use std::{fmt, str::FromStr};

use crate::{BadHex, Input, InputError};

/// A game in progress. Clients play through this trait, and the service verifies through it.
///
/// It may gain methods, so only this crate implements it.
pub trait Game {
    /// What one input did, for a renderer or a trace.
    type Effect;
    /// How the game ended.
    type Outcome;

    /// Lets everything happen that is due up to and at `to`. The size of the steps makes no difference, and a
    /// time already passed does nothing.
    fn advance(&mut self, to: u32);

    /// Advances to the input's time and applies it. A refused input changes nothing.
    fn apply(&mut self, input: Input) -> Result<Self::Effect, InputError>;

    /// Ends the log: plays on or gives up, as the game's rules say. Calling it again gives the same outcome.
    fn finish(&mut self) -> Self::Outcome;

    /// The score so far.
    fn score(&self) -> u32;

    /// The game time that a player needs to get this far: the time of the end, or of the last input that
    /// counted.
    fn played_ms(&self) -> u32;

    /// The state as the words that each game's page lists. The clock is not among them.
    fn state_words(&self) -> Vec<u32>;

    /// A fingerprint of the state, for finding where a client and the service part ways.
    fn state_hash(&self) -> StateHash {
        let bytes: Vec<u8> = self.state_words().into_iter().flat_map(u32::to_le_bytes).collect();
        StateHash::of(&bytes)
    }
}

/// The first eight bytes of the BLAKE3 hash of a game's state. In text, 16 hex digits.
#[derive(Debug, Clone, Copy, PartialEq, Eq, bincode::Encode, bincode::Decode)]
pub struct StateHash(pub [u8; 8]);

impl StateHash {
    /// The hash of a state's bytes.
    #[doc(hidden)]
    pub fn of(state: &[u8]) -> Self {
        let mut hash = [0; 8];
        hash.copy_from_slice(&blake3::hash(state).as_bytes()[..8]);
        Self(hash)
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
