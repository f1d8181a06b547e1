//! The bodies of the HTTP routes that game clients and the studio's backend use.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use umpire_games::{
    GameId, GameKind, Outcome, Seed, Setup, named_enum, named_setup,
    rhythm::{Pet, Song},
    wind::Choice,
};

use crate::{Code, Instant, Mismatch, PlayerId, Reason, SessionId, SetupFields, Status};

/// Asks to start a session.
#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
#[schemars(rename = "StartRequest")]
pub struct StartRequest<G = GameKind, S = SetupFields> {
    /// Chosen by the client. Sending it again gets the first answer and costs nothing.
    #[schemars(length(min = 1, max = 128))]
    pub request_id: String,
    pub game: G,
    /// Bubble needs none.
    pub setup: Option<S>,
    /// The rules version that the client plays. If absent or 0, it is 1 for a built-in game, and otherwise the newest.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub rules: Option<u32>,
    /// The client's build, recorded for support.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[schemars(length(max = 128))]
    pub client: Option<String>,
    /// In a sandbox only.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub seed: Option<Seed>,
}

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
    /// The BLAKE3 hash of the hidden seed, which the receipt reveals.
    pub commitment: Seed,
    /// False for practice.
    pub rewarded: bool,
    pub energy_spent: i64,
    pub started_at: Instant,
    pub expires_at: Instant,
}

/// The most choices that a session can commit.
pub const MOST_CHOICES: usize = umpire_games::wind::ROUNDS;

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
    /// What became of a session's reward.
    Payment as "payment" {
        Paid = "paid",
        /// Waiting for review.
        Held = "held",
        Reversed = "reversed",
        /// There was nothing to pay.
        None = "none",
    }
);

/// What a session earned.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Reward {
    pub coins: i64,
    pub xp: i64,
    pub cash_cents: i64,
    /// How many of each food.
    pub food: BTreeMap<String, i64>,
    /// How much of each of the studio's own assets.
    #[serde(default)]
    pub assets: BTreeMap<String, i64>,
    /// The pets and songs that it unlocked.
    pub unlocks: Vec<String>,
}

/// The final word on a session.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Receipt {
    pub session: SessionId,
    #[schemars(with = "GameKind")]
    pub game: GameId,
    pub status: Status,
    pub reason: Option<Reason>,
    pub detail: Option<String>,
    pub outcome: Outcome,
    /// Only for `score_mismatch`.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub mismatch: Option<Box<Mismatch>>,
    /// Its BLAKE3 hash is the start's `commitment`.
    pub hidden_seed: Seed,
    /// False for practice.
    pub rewarded: bool,
    pub reward: Reward,
    pub payment: Payment,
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
#[derive(Debug, Clone, PartialEq, Eq, Serialize, JsonSchema)]
#[serde(untagged)]
pub enum SubmitAnswer {
    Settled(Box<Receipt>),
    Queued(Queued),
}

/// The wind-up buff.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Buff {
    pub percent: u32,
    pub until: Instant,
}

/// A player's wallet, caps and unlocks at one moment.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct PlayerAnswer {
    pub player: PlayerId,
    /// Negative for a debt.
    pub coins: i64,
    pub cash_cents: i64,
    pub xp: i64,
    pub level: u32,
    pub energy: i64,
    /// How many of each food.
    pub food: BTreeMap<String, i64>,
    /// How much of each of the studio's own assets.
    #[serde(default)]
    pub assets: BTreeMap<String, i64>,
    pub rewarded_plays_left: u32,
    /// Whether the next start is free.
    pub free_play: bool,
    pub pets: Vec<Pet>,
    pub songs: Vec<Song>,
    pub watches: Vec<String>,
    /// The highest Bubble level that may be started.
    pub open_level: u16,
    /// The best stars of each cleared Bubble level.
    pub stars: BTreeMap<u16, u8>,
    /// By song, and for every other game by its name.
    pub best_scores: BTreeMap<String, u32>,
    pub completions: u64,
    pub buff: Option<Buff>,
    pub open_sessions: Vec<SessionId>,
    /// Null while energy is full.
    pub next_energy_at: Option<Instant>,
    pub day_resets_at: Instant,
    /// Null when a Wind Session may start now.
    pub wind_ready_at: Option<Instant>,
    pub frozen: bool,
    /// Present while they are frozen, if that ends by itself.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub frozen_until: Option<Instant>,
    /// For each of the studio's own games that the config has.
    #[serde(default)]
    pub games: BTreeMap<String, GameStanding>,
}

/// Where a player stands with one of the studio's own games.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct GameStanding {
    /// What a start costs.
    pub energy: u32,
    /// Null if there is no daily cap.
    pub rewarded_plays_left: Option<u32>,
    /// When its cooldown ends. Null if it has.
    pub ready_at: Option<Instant>,
}

named_enum!(
    /// What a module is written in.
    Runtime as "runtime" {
        JavaScript = "javascript",
        WebAssembly = "webassembly",
    }
);

/// One published version of one of the studio's own games.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct GameVersion {
    pub game: GameId,
    pub rules: u32,
    /// The BLAKE3 hash of the module's file, in hex.
    pub module: String,
    pub runtime: Runtime,
    /// The size of that file.
    pub bytes: u32,
    /// The facts that a newly dealt game has, apart from `score`. Null if the rules refused the setup that was tried.
    pub facts: Option<Vec<String>>,
}

/// A grant or a spend. A field that is not listed here is refused, so a misspelt amount can't pass as none.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Transfer {
    /// Chosen by the caller, and remembered for good. Sending it again changes nothing.
    #[schemars(length(min = 1, max = 128))]
    pub request_id: String,
    #[schemars(length(min = 1, max = 1_000))]
    pub reason: String,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub coins: Option<u64>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub cash_cents: Option<u64>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub energy: Option<u64>,
    /// How many of each food.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub food: Option<BTreeMap<String, u64>>,
    /// How much of each of the studio's own assets.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub assets: Option<BTreeMap<String, u64>>,
    /// Grants only.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub xp: Option<u64>,
    /// Grants only.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub pets: Option<Vec<Pet>>,
    /// Grants only.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub watches: Option<Vec<String>>,
    /// Grants only: completions to add, for a player brought in from elsewhere.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub completions: Option<u64>,
    /// Grants only: 1 to 3 stars by Bubble level. Those levels count as cleared, and pay no first-clear bonus.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub stars: Option<BTreeMap<u16, u8>>,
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
