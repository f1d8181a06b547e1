//! The bodies of the HTTP routes that game clients and the studio's backend use.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use umpire_core::{
    Choice, Code, InputLog, Instant, JsonText, KnownPlayer, Seed, SessionId, Setup, named_enum, named_setup,
};
use umpire_economy::Receipt;

/// A session that has been started and paid for.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct StartAnswer {
    pub session: SessionId,
    /// Opaque. It goes back with the replay.
    pub ticket: String,
    pub rules: u32,
    #[serde(flatten, with = "named_setup")]
    #[schemars(with = "named_setup::Schema")]
    pub setup: Setup,
    /// Absent for Wind.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub seed: Option<Seed>,
    /// For a studio's own game: the key of the stream `rules/random`, so that a client needs no BLAKE3.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub key: Option<Seed>,
    /// The challenge that it is an attempt at.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub board: Option<String>,
    /// The BLAKE3 hash of the hidden seed, which the receipt reveals.
    pub commitment: Seed,
    /// False for practice.
    pub rewarded: bool,
    pub energy_spent: i64,
    /// What else it cost.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub cost: BTreeMap<String, i64>,
    /// This and `day` are what the rules' `init` is given. They are absent if it looks at neither.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub player: Option<KnownPlayer>,
    /// The start's date, in days since 1970.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub day: Option<i64>,
    pub started_at: Instant,
    pub expires_at: Instant,
}

/// What goes to the service before it is played.
#[derive(Debug, Clone, Serialize, JsonSchema)]
#[serde(untagged)]
pub enum AnyMove {
    Online(OnlineRequest),
    Wind(MoveRequest),
}

/// What the service says to that.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(untagged)]
pub enum AnyMoveAnswer {
    Online(OnlineAnswer),
    Wind(MoveAnswer),
}

/// Commits an online input. It may also be sent as a compact submission, with an empty ticket.
#[derive(Debug, Clone, Serialize, JsonSchema)]
pub struct OnlineRequest {
    /// The whole log so far, ending in that input.
    pub inputs: InputLog,
}

/// An online input has been stored and paid for.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct OnlineAnswer {
    /// The dealer's, or null for any other verb.
    #[serde(deserialize_with = "JsonText::deserialize")]
    pub reply: JsonText,
}

/// Commits a Wind Session's choices.
#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
pub struct MoveRequest {
    /// All choices so far.
    pub choices: Vec<Choice>,
}

/// Where a Wind Session stands after those choices.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct MoveAnswer {
    pub slipped: bool,
    pub tension: u32,
    /// Rounds finished.
    pub round: u32,
}

named_enum!(
    /// Why a session has no receipt.
    Unsettled as "status" {
        Open = "open",
        /// Its ticket has run out. A replay that arrived in time can still settle it.
        Expired = "expired",
        /// Support refunded it while it was open.
        Void = "void",
    }
);

/// A session with no receipt, with all that is needed to resume it.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct UnsettledSession {
    pub status: Unsettled,
    #[serde(flatten)]
    pub start: StartAnswer,
    /// Wind: the committed choices. Repeating them as a move tells where they led.
    pub choices: Vec<Choice>,
    /// The log as far as its last online input, if it has had any.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub inputs: Option<InputLog>,
    /// One for each online input in that log.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub replies: Vec<JsonText>,
}

/// A session, settled or not.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(untagged)]
pub enum SessionAnswer {
    Settled(Receipt),
    Unsettled(UnsettledSession),
}

/// A replay that is safely queued. Ask for its session, or send it again, to get the receipt.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Queued {
    pub session: SessionId,
    /// Always `queued`.
    pub status: String,
}

/// A receipt, or word that the replay is queued. Then `status` is `queued`, and only `session` comes with it.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(untagged)]
pub enum SubmitAnswer {
    Settled(Box<Receipt>),
    Queued(Queued),
}

/// A refusal, as RFC 9457 has it.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Problem {
    /// Always `about:blank`: programs go by `code`.
    pub r#type: String,
    pub title: String,
    pub status: u16,
    pub code: Code,
    /// The cause, in words.
    pub detail: String,
}
