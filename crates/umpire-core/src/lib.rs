//! What every layer shares: ids, what a game is, replays and their judge, and the forms in which they are written.
//!
//! This crate knows nothing of wallets, storage or transport. It names a game only where a released format does.

pub mod binary;
mod config_section;
mod game;
mod ids;
mod input_log;
pub mod json;
mod judge;
pub mod names;
pub mod query;
mod refusal;
mod replay;
pub mod stored;
mod submission;
pub mod text;
mod text_value;
mod ticket;
mod verdict;
pub mod words;

pub use game::{
    Argument, BadHex, Catalogue, Choice, Fact, GameId, GameName, GameVersion, Given, Input, InputError,
    InvalidInput, JsonText, KnownPlayer, MOST_ARGUMENTS, MOST_CHOICES, Manifest, NamedInput, NoRules, Online,
    Opening, Outcome, Play, Ruleset, Runtime, Secrecy, Seed, SessionContext, SessionRules, Setup, SetupError,
    SetupFields, StateHash, Stream, Timing, Verb, named_setup,
};
pub use ids::{LedgerId, PlayerId, SLOTS, SessionId};
pub use input_log::{InputLog, WrittenLog};
pub use judge::{EARLY_GRACE_MS, PlaySummary, Played, steadiness, trail_difference, verdict_on, verify};
pub use refusal::{Code, MISSING_BUILD, Refusal};
pub use replay::{Claim, Context, Heading, Replay, TrailPoint};
pub use submission::{COMPACT_MEDIA_TYPE, Received, SentLog, Submission, SubmissionBody};
pub use ticket::{SealedTicket, Ticket, TicketFormat, TicketKey};
pub use verdict::{Difference, Mismatch, Reason, Signal, SignalName, Status, Verdict};

/// Unix milliseconds.
pub type Instant = i64;

/// The last instant that Umpire accepts: the start of the year 9999.
pub const LAST_INSTANT: Instant = 253_370_764_800_000;
/// As milliseconds this is in 1973, and as seconds, past the year 5000. So a smaller number is likely seconds.
pub const LEAST_LIKELY_INSTANT: Instant = 100_000_000_000;
/// The most inputs in a replay.
pub const MAX_INPUTS: usize = 50_000;
/// The same for the first release's games.
pub const MAX_FIRST_RELEASE_INPUTS: usize = 10_000;
/// The most points in a trail.
pub const MAX_TRAIL_POINTS: usize = 10_000;
/// The most bytes in a submission, in either encoding.
pub const MAX_REPLAY_BYTES: usize = 1 << 20;
/// The largest amount either way: 2^53 - 1, which JavaScript holds exactly.
pub const MAX_AMOUNT: i64 = (1 << 53) - 1;
