//! The bodies and queries of the routes for running a support team: batches, limits, staff and reports.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use umpire_core::{Code, Instant, PlayerId, Refusal, SessionId, named_enum};
use umpire_economy::{Amounts, BatchId, Goods, events::Note};

use crate::{Policy, Role, Usage};

/// The most rows in one [`GrantsRequest`].
pub const MOST_ROWS: usize = 1_000;

/// Grants to many players. Each row stands or falls alone, so try them with `dry_run` first.
#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct GrantsRequest {
    /// Chosen by the caller. Several requests may share one, and are then undone together.
    pub batch: BatchId,
    /// Each player is granted to once under this, unless that grant has been undone.
    #[schemars(length(min = 1, max = 100))]
    pub request_id: String,
    #[schemars(length(min = 1, max = 1_000))]
    pub reason: String,
    /// Whether a player may be new to the ledger.
    #[serde(default)]
    pub new_players: bool,
    #[schemars(length(max = 1_000))]
    pub rows: Vec<GrantRow>,
}

/// What one player is given.
#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct GrantRow {
    pub player: PlayerId,
    pub give: Goods,
}

/// What each row came to, in order.
#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
pub struct GrantsAnswer {
    pub rows: Vec<RowAnswer>,
}

named_enum!(
    /// What became of one grant or correction of a batch.
    RowStatus as "status" {
        Done = "done",
        /// It had been done before, so nothing was changed.
        Repeat = "repeat",
        Refused = "refused",
    }
);

/// What one row of a batch of grants came to.
#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
pub struct RowAnswer {
    pub status: RowStatus,
    pub new_player: bool,
    /// For a repeat: whether the first grant has been reversed since.
    pub reversed: bool,
    /// How many of the player's grants under this request id have been undone.
    pub undone: u32,
    pub error: Option<RowError>,
}

/// Why a part of a batch was refused.
#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
pub struct RowError {
    pub code: Code,
    pub detail: String,
}

impl From<Refusal> for RowError {
    fn from(Refusal { code, detail, .. }: Refusal) -> Self {
        Self { code, detail }
    }
}

/// Undoes a part of a batch. Send it again with each answer's `next`, until that is null.
#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct UndoRequest {
    #[schemars(length(min = 1, max = 1_000))]
    pub reason: String,
    pub cursor: Option<u64>,
}

/// What undoing did to one session or grant.
#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
pub struct Undone {
    pub session: SessionId,
    pub player: PlayerId,
    pub status: RowStatus,
    /// The change to the wallet.
    pub amounts: Amounts,
    pub error: Option<RowError>,
}

/// Asks whether a whole batch would be within the limits of the token's role.
#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct LimitsRequest {
    pub batch: BatchId,
    /// How many grants or corrections it has.
    pub size: u64,
    /// What it gives in all, by the names that limits use.
    #[serde(default)]
    pub gives: Usage,
}

/// Whose a staff token is, and what it allows.
#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
pub struct StaffToken {
    pub name: String,
    pub role: Role,
    pub policy: Policy,
}

/// Everybody who has changed the ledger or been revoked, by name.
#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
pub struct StaffList {
    pub items: Vec<StaffMember>,
}

/// One name.
#[derive(Debug, Clone, Default, Serialize, Deserialize, JsonSchema)]
pub struct StaffMember {
    pub name: String,
    pub last_change_at: Option<Instant>,
    /// The kind of that event.
    pub last_change: Option<String>,
    /// Their tokens that were issued up to this instant are refused.
    pub revoked_at: Option<Instant>,
    pub revocation: Option<Note>,
}

/// Ends every token that a member of staff has been given so far.
#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct RevokeRequest {
    #[schemars(length(min = 1, max = 1_000))]
    pub reason: String,
}

/// Writes something down about a player.
#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct NoteRequest {
    /// Chosen by the caller. A repeat with the same one gets the first answer, and changes nothing.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[schemars(length(min = 1, max = 128))]
    pub request_id: Option<String>,
    #[schemars(length(min = 1, max = 1_000))]
    pub text: String,
}

/// Sets a player's save in one game.
#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct SaveRequest {
    /// Chosen by the caller. A repeat with the same one gets the first answer, and changes nothing.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[schemars(length(min = 1, max = 128))]
    pub request_id: Option<String>,
    pub game: String,
    /// It replaces the whole save. A key that it lacks is as a new player's.
    pub save: serde_json::Map<String, serde_json::Value>,
    #[schemars(length(min = 1, max = 1_000))]
    pub reason: String,
}

/// The period of a report.
#[derive(Debug, Clone, Default, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct ReportQuery {
    pub since: Option<Instant>,
    pub until: Option<Instant>,
    /// The time zone of its days, such as `Europe/Paris` or `+02:00`. By default, UTC.
    pub tz: Option<String>,
}
