//! What clients and the service exchange, from ticket to receipt, as JSON and in the compact form.
//!
//! This crate knows nothing of how they travel.

#[doc(hidden)]
pub mod api;
#[doc(hidden)]
pub mod binary;
mod exact_submission;
mod ids;
#[doc(hidden)]
pub mod json;
mod log;
mod named_log;
#[doc(hidden)]
pub mod query;
mod refusal;
mod replay;
mod start;
#[doc(hidden)]
pub mod stored;
mod submission;
#[doc(hidden)]
pub mod text;
mod text_value;
mod ticket;
mod verdict;

pub use ids::{PlayerId, SessionId};
pub use refusal::{Code, Refusal};
pub use replay::{Claim, Context, Replay, TrailPoint};
pub use submission::{COMPACT_MEDIA_TYPE, Submission};
pub use verdict::{Difference, Mismatch, Reason, Signal, SignalName, Status, Verdict};
// For Umpire's own crates.
#[doc(hidden)]
pub use {
    ids::{LedgerId, SLOTS},
    log::PackedLog,
    start::{CheckedStart, Heading},
    ticket::{SealedTicket, Ticket, TicketFormat, TicketKey},
    umpire_games::SetupFields,
};

/// Unix milliseconds.
pub type Instant = i64;

/// The last instant that Umpire accepts: the start of the year 9999.
pub const LAST_INSTANT: Instant = 253_370_764_800_000;
/// As milliseconds this is in 1973, and as seconds, past the year 5000. So a smaller number is likely seconds.
#[doc(hidden)]
pub const LEAST_LIKELY_INSTANT: Instant = 100_000_000_000;
/// The most inputs in a replay, and the most points in its trail.
pub const MAX_INPUTS: usize = 10_000;
/// The most bytes in a replay, in either encoding.
pub const MAX_REPLAY_BYTES: usize = 1 << 20;
/// The largest amount either way: 2^53 - 1, which JavaScript holds exactly.
pub const MAX_AMOUNT: i64 = (1 << 53) - 1;
