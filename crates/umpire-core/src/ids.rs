//! The names of players, sessions and ledgers.

use std::{fmt, str::FromStr, sync::Arc};

use bincode::{Decode, Encode};

use crate::{Refusal, text_in_json};

/// Players are hashed into this many slots, and a shard owns whole slots. So this is also the most shards.
pub const SLOTS: usize = 256;

/// The studio's account id, which is opaque here: any UTF-8 of 1 to 128 bytes that has no control character.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Hash, Encode, Decode)]
pub struct PlayerId(Arc<str>);

impl PlayerId {
    /// The id exactly as given.
    pub fn as_str(&self) -> &str {
        &self.0
    }

    /// The routing hash: the first byte of the id's BLAKE3 hash.
    pub fn slot(&self) -> u8 {
        blake3::hash(self.0.as_bytes()).as_bytes()[0]
    }
}

impl FromStr for PlayerId {
    type Err = Refusal;

    fn from_str(text: &str) -> Result<Self, Refusal> {
        if !(1..=128).contains(&text.len()) {
            return Err(Refusal::malformed(format!("a player id has 1 to 128 bytes, not {}", text.len())));
        }
        match text.chars().find(|c| c.is_control()) {
            Some(control) => {
                Err(Refusal::malformed(format!("a player id can't hold the control character {control:?}")))
            }
            None => Ok(Self(text.into())),
        }
    }
}

impl fmt::Display for PlayerId {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.pad(&self.0)
    }
}

text_in_json!(PlayerId, "player id", "minLength": 1, "maxLength": 128, "pattern": "^[^\\x00-\\x1f\\x7f-\\x9f]+$");

/// The id of a session, a grant or a spend. In text, `s` and 20 hex digits.
///
/// It names its slot, so that any gateway can route it, and it counts up within the slot, so that the index of
/// sessions grows at its ends and not all over.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Encode, Decode)]
pub struct SessionId {
    pub slot: u8,
    /// How many came before it in the slot: under 2^40.
    pub ordinal: u64,
    /// Random, so that a mistyped id, or one from another ledger, finds nothing.
    pub check: u32,
}

impl fmt::Display for SessionId {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let number = u128::from(self.slot) << 72 | u128::from(self.ordinal) << 32 | u128::from(self.check);
        write!(formatter, "s{number:020x}")
    }
}

impl FromStr for SessionId {
    type Err = Refusal;

    fn from_str(text: &str) -> Result<Self, Refusal> {
        let mut bytes = [0; 16];
        text.trim()
            .strip_prefix(['s', 'S'])
            .and_then(|digits| hex::decode_to_slice(digits, &mut bytes[6..]).ok())
            .ok_or_else(|| {
                let shown: String = text.chars().take(40).collect();
                Refusal::not_found(format!(
                    "there is no session {shown:?}: a session id is `s` and 20 hex digits"
                ))
            })?;
        let number = u128::from_be_bytes(bytes);
        Ok(Self {
            slot: (number >> 72) as u8,
            ordinal: (number >> 32) as u64 & ((1 << 40) - 1),
            check: number as u32,
        })
    }
}

text_in_json!(SessionId, "session id", "pattern": "^[sS][0-9a-fA-F]{20}$");

/// Tells one ledger's tickets, streams and folders from another's. In text, 16 hex digits.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Encode, Decode)]
pub struct LedgerId(pub [u8; 8]);

impl fmt::Display for LedgerId {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.pad(&hex::encode(self.0))
    }
}

impl FromStr for LedgerId {
    type Err = Refusal;

    fn from_str(text: &str) -> Result<Self, Refusal> {
        let mut bytes = [0; 8];
        hex::decode_to_slice(text, &mut bytes)
            .map_err(|_| Refusal::malformed("a ledger id is 16 hex digits"))?;
        Ok(Self(bytes))
    }
}

text_in_json!(LedgerId, "ledger id", "pattern": "^[0-9a-fA-F]{16}$");
