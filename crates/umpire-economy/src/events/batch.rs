//! The name of one run of a bulk command.

use std::{fmt, str::FromStr};

use umpire_core::{Refusal, text_in_json};

/// What the changes of one bulk command share, so that they can be undone together. In text, `b` and 16 hex digits.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct BatchId {
    pub number: u64,
}

impl fmt::Display for BatchId {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "b{:016x}", self.number)
    }
}

impl FromStr for BatchId {
    type Err = Refusal;

    fn from_str(text: &str) -> Result<Self, Refusal> {
        let digits = text.trim().strip_prefix(['b', 'B']).filter(|digits| digits.len() == 16);
        let number = digits.and_then(|digits| u64::from_str_radix(digits, 16).ok());
        number
            .map(|number| Self { number })
            .ok_or_else(|| Refusal::malformed("a batch id is `b` and 16 hex digits"))
    }
}

text_in_json!(BatchId, "batch id", "pattern": "^b[0-9a-f]{16}$");
