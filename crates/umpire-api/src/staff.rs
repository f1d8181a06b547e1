//! The bodies and queries of the HTTP routes that `umpire ledger` uses.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use umpire_core::{GameVersion, Instant, PlayerId, Signal, named_enum};
use umpire_economy::{Amounts, BatchId, Correction, events::Note};
use umpire_ledger::{AuditReport, Compacted, Erasures, Record, Stretch};

/// Where in a list to go on from.
#[derive(Debug, Clone, Copy, Default, Serialize, Deserialize, JsonSchema)]
pub struct Cursor {
    /// The last page's `next`.
    pub cursor: Option<u64>,
}

/// Where in a shard's log to read from.
#[derive(Debug, Clone, Copy, Default, Serialize, Deserialize, JsonSchema)]
pub struct LogPosition {
    /// 0, or the position that follows the last commit read: its own, plus its length rounded up to a multiple of
    /// 4,096. At the log's end the answer is empty.
    pub cursor: Option<u64>,
}

/// Whether to record a change, or only show it.
#[derive(Debug, Clone, Copy, Default, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct DryRun {
    /// Answer as if it were done, and record nothing.
    #[serde(default)]
    pub dry_run: bool,
}

/// Which moment of a player to show.
#[derive(Debug, Clone, Copy, Default, Serialize, Deserialize, JsonSchema)]
pub struct PlayerQuery {
    /// For staff: the player by the events dated up to this instant.
    #[schemars(range(min = 0, max = umpire_core::LAST_INSTANT))]
    pub at: Option<Instant>,
    /// Refuse with `not_found` a player who has no events, in place of showing a new player.
    #[serde(default)]
    pub known: bool,
}

/// Players whose ids are like a given one.
#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
pub struct SimilarPlayers {
    /// At most five, the nearest first.
    pub players: Vec<PlayerId>,
}

/// Events, oldest first.
#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
pub struct Events {
    pub events: Vec<Record>,
}

/// What support should know of a player, however long their history is.
#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
pub struct Remarks {
    pub wallet: Amounts,
    /// For their events, from the one that left that wallet.
    pub cursor: u64,
    /// Their last 100 notes, the last start or end of a ban, and the last 100 sessions that wait for review. Oldest first.
    pub events: Vec<Record>,
    /// Whether there are earlier notes or sessions.
    pub has_more: bool,
}

/// A correction to a session, a grant or a spend.
#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct CorrectionRequest {
    /// Chosen by the caller. A repeat with the same one gets the first answer, and changes nothing.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[schemars(length(min = 1, max = 128))]
    pub request_id: Option<String>,
    pub correction: Correction,
    #[schemars(length(min = 1, max = 1_000))]
    pub reason: String,
    /// For `reverse`: also take back the levels, unlocks and progress that came of it.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub with_unlocks: bool,
    /// Chosen by the caller, for corrections that may have to be undone together.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub batch: Option<BatchId>,
}

/// Freezes or unfreezes a player.
#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct FreezeRequest {
    /// Chosen by the caller. A repeat with the same one gets the first answer, and changes nothing.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[schemars(length(min = 1, max = 128))]
    pub request_id: Option<String>,
    pub frozen: bool,
    /// When the freeze ends by itself. By default, never.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub until: Option<Instant>,
    #[schemars(length(min = 1, max = 1_000))]
    pub reason: String,
}

/// Puts a settled session in the review queue, unless it has had a signal of this name before.
#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct FlagRequest {
    /// Chosen by the caller. A repeat with the same one gets the first answer, and changes nothing.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[schemars(length(min = 1, max = 128))]
    pub request_id: Option<String>,
    pub signal: Signal,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub batch: Option<BatchId>,
    #[schemars(length(min = 1, max = 1_000))]
    pub reason: String,
}

/// The end of a shard's log, and its last job.
#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
pub struct ShardAnswer {
    pub events: u64,
    /// The `cursor` at which the next commit will be.
    pub end: u64,
    /// The chain's hash.
    pub hash: String,
    /// The job that is running, or else the last since the shard's process started.
    pub job: Option<Job>,
    /// How many erased players a compaction has yet to take out of the log.
    #[serde(default)]
    pub unfinished_erasures: u64,
    /// How many other processes have a copy of the shard from before its last erasure.
    #[serde(default)]
    pub outdated_copies: u32,
}

named_enum!(
    /// Work that a shard does while it serves.
    JobKind as "job" {
        /// Check the chain, and compare the fold with the projections.
        Audit = "audit",
        /// Check the chain, and replace the projections with the fold.
        Rebuild = "rebuild",
        /// Seal the log, finish erasures, drop old replays, and trim the stream.
        Compact = "compact",
    }
);

/// Starts a job. If one of the same kind is running, the answer is that one.
#[derive(Debug, Clone, Copy, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct JobRequest {
    pub kind: JobKind,
}

/// A job's progress. It is over once it has a `report` or an `error`, or for a compaction, `compacted`.
#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
pub struct Job {
    /// Tells it from the shard's other jobs.
    pub id: u32,
    pub kind: JobKind,
    pub events_done: u64,
    pub events: u64,
    pub report: Option<AuditReport>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub compacted: Option<CompactReport>,
    /// Why it couldn't be finished.
    pub error: Option<String>,
}

impl Job {
    /// Whether it has ended, well or not.
    pub fn is_over(&self) -> bool {
        self.report.is_some() || self.compacted.is_some() || self.error.is_some()
    }
}

/// What a compaction did, and where it could not take data out.
#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
pub struct CompactReport {
    #[serde(flatten)]
    pub compacted: Compacted,
    /// Whether the EVENTS stream still holds everything, for want of a shared archive.
    pub untrimmed_stream: bool,
    /// The folders of damaged logs that were set aside.
    pub set_aside: Vec<String>,
    /// Where erased players' data still is, each with what to do about it.
    #[serde(default)]
    pub erased_data_remains: Vec<String>,
}

/// Brings a player's day, energy timer and cooldowns back from the future.
#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct ResetClocksRequest {
    /// Chosen by the caller. A repeat with the same one gets the first answer, and changes nothing.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[schemars(length(min = 1, max = 128))]
    pub request_id: Option<String>,
    #[schemars(length(min = 1, max = 1_000))]
    pub reason: String,
}

/// Erases a player.
#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct EraseRequest {
    /// It is erased with the player.
    #[schemars(length(min = 1, max = 1_000))]
    pub reason: String,
}

/// The instants from `since` up to but not including `until`.
#[derive(Debug, Clone, Copy, Default, Serialize, Deserialize, JsonSchema)]
pub struct Period {
    pub since: Option<Instant>,
    pub until: Option<Instant>,
}

/// What a reader of a shard's commits needs to know.
#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
pub struct Outline {
    /// The parts of the log that may have events of the period, in order.
    pub stretches: Vec<Stretch>,
    /// By currency, what the earlier parts that are left out added to all wallets, as a whole number of any size.
    /// It is null without the right `download`, and from release 1.1.
    #[serde(default)]
    pub earlier: Option<BTreeMap<String, String>>,
    /// Always empty, as the commits that are served name no erased player. Readers made for release 1.1 require it.
    pub erasures: Erasures,
}

/// The versions of the studio's own games.
#[derive(Debug, Clone, Default, Serialize, Deserialize, JsonSchema)]
pub struct Games {
    /// Oldest first.
    pub items: Vec<PublishedGame>,
    /// For staff: where the config and the newest versions don't fit each other.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub warnings: Vec<String>,
    /// For staff: what plays the modules in the process that answered, `node` or `embedded`.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub engine: Option<String>,
}

/// A version of a game, and its publishing.
#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
pub struct PublishedGame {
    #[serde(flatten)]
    pub version: GameVersion,
    pub published_at: Instant,
    /// The processor time that one replay may take, if the config sets it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub seconds: Option<u32>,
    /// For staff.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub note: Option<Note>,
}

/// What goes with a module that is being published.
#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct PublishQuery {
    /// Why. It is required.
    pub reason: String,
    /// A JSON object, with which the module is tried. By default it is empty.
    pub setup: Option<String>,
    /// In place of a file: the name of a game that a program in the service's `[[runners]]` announces.
    pub runner: Option<String>,
}

/// What publishing a module came to.
#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
pub struct Published {
    #[serde(flatten)]
    pub version: GameVersion,
    /// True if this module already was the game's newest, so that nothing changed.
    pub repeat: bool,
    /// The game's earlier versions that a client can still start. `min_rules` in the config retires them.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub still_startable: Vec<u32>,
    /// Where the config and this version don't fit each other.
    pub warnings: Vec<String>,
}
