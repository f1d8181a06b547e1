use bincode::{Decode, Encode};

use crate::{NoRules, SetupError};

crate::named_enum!(
    /// Why a request was refused. A refusal records nothing.
    Code as "code" {
        Unauthorized = "unauthorized",
        Forbidden = "forbidden",
        BadTicket = "bad_ticket",
        Malformed = "malformed",
        TooLarge = "too_large",
        Locked = "locked",
        UnsupportedRules = "unsupported_rules",
        NoEnergy = "no_energy",
        Cooldown = "cooldown",
        Frozen = "frozen",
        InsufficientFunds = "insufficient_funds",
        Overflow = "overflow",
        Conflict = "conflict",
        RateLimited = "rate_limited",
        Unavailable = "unavailable",
        NotFound = "not_found",
        MethodNotAllowed = "method_not_allowed",
        Timeout = "timeout",
        UnsupportedEncoding = "unsupported_encoding",
        UpgradeRequired = "upgrade_required",
        StaleCursor = "stale_cursor",
        RulesFault = "rules_fault",
    }
);

/// A request or a file that was not accepted, and the cause.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error, Encode, Decode)]
#[error("{detail}")]
pub struct Refusal {
    pub code: Code,
    pub detail: String,
    /// How long until the same request may succeed, where that is known.
    pub retry_after_ms: Option<u64>,
}

impl Refusal {
    /// A refusal with this code.
    pub fn new(code: Code, detail: impl Into<String>) -> Self {
        Self { code, detail: detail.into(), retry_after_ms: None }
    }

    /// Input that can't be read.
    pub fn malformed(detail: impl Into<String>) -> Self {
        Self::new(Code::Malformed, detail)
    }

    /// A request at odds with what is already recorded.
    pub fn conflict(detail: impl Into<String>) -> Self {
        Self::new(Code::Conflict, detail)
    }

    /// A request for something that doesn't exist.
    pub fn not_found(detail: impl Into<String>) -> Self {
        Self::new(Code::NotFound, detail)
    }

    /// A request that is worth sending again in a second.
    pub fn unavailable(detail: impl Into<String>) -> Self {
        Self::new(Code::Unavailable, detail).retry_after(1_000)
    }

    /// Adds how long to wait.
    #[must_use]
    pub fn retry_after(self, ms: u64) -> Self {
        Self { retry_after_ms: Some(ms), ..self }
    }
}

impl From<NoRules> for Refusal {
    fn from(error: NoRules) -> Self {
        Self::new(Code::UnsupportedRules, error.to_string())
    }
}

impl From<SetupError> for Refusal {
    fn from(error: SetupError) -> Self {
        Self::malformed(format!("setup: {error}"))
    }
}

/// How the detail of `unavailable` begins when no program of the studio's here can play a version of a game.
pub const MISSING_BUILD: &str = "no runner here has build";
