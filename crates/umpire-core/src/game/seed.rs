use std::{fmt, str::FromStr};

/// The 32 bytes from which a game draws all its chance. In text, 64 hex digits.
#[derive(Clone, Copy, PartialEq, Eq, Hash, bincode::Encode, bincode::Decode)]
pub struct Seed(pub [u8; 32]);

/// Text that is not the expected number of hex digits.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[error("expected {expected} hex digits, found {found}")]
pub struct BadHex {
    expected: usize,
    found: String,
}

impl BadHex {
    pub(crate) fn decode<const BYTES: usize>(text: &str) -> Result<[u8; BYTES], Self> {
        let mut bytes = [0; BYTES];
        hex::decode_to_slice(text, &mut bytes).map_err(|_| Self {
            expected: 2 * BYTES,
            found: match text.chars().find(|c| !c.is_ascii_hexdigit()) {
                Some(other) => format!("{other:?}"),
                None => text.len().to_string(),
            },
        })?;
        Ok(bytes)
    }
}

impl Seed {
    /// The seed whose last eight bytes are `number`, big-endian. For tests, bots and examples.
    pub fn from_number(number: u64) -> Self {
        let mut bytes = [0; 32];
        bytes[24..].copy_from_slice(&number.to_be_bytes());
        Self(bytes)
    }

    /// The BLAKE3 hash of the 32 bytes, which commits to a hidden seed without revealing it.
    pub fn commitment(&self) -> Self {
        Self(*blake3::hash(&self.0).as_bytes())
    }
}

impl fmt::Display for Seed {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&blake3::Hash::from_bytes(self.0).to_hex())
    }
}

/// Prints no digits, so that a hidden seed can't reach a log by way of `{:?}`.
impl fmt::Debug for Seed {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str("Seed(..)")
    }
}

impl FromStr for Seed {
    type Err = BadHex;

    fn from_str(text: &str) -> Result<Self, BadHex> {
        BadHex::decode(text.trim()).map(Self)
    }
}

crate::text_in_json!(Seed, "seed", "pattern": "^[0-9a-fA-F]{64}$");
