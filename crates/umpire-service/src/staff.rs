//! The bodies and queries of the HTTP routes that `umpire ledger` uses.

use bincode::{Decode, Encode};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use umpire_economy::{Amounts, Correction, Entry, Review};
use umpire_games::{GameKind, Outcome, Setup, named_enum};
use umpire_ledger::{AuditReport, Record};
use umpire_protocol::{Instant, PlayerId, Reason, SessionId, Signal, Status, api::Payment};

/// Part of a list.
#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema, Encode, Decode)]
#[schemars(rename = "{T}Page")]
pub struct Page<T> {
    /// May be empty, and still have a `next`.
    pub items: Vec<T>,
    /// The `cursor` for the rest. Null at the end.
    pub next: Option<u64>,
}

impl<T> From<umpire_ledger::Page<T>> for Page<T> {
    fn from(umpire_ledger::Page { items, next }: umpire_ledger::Page<T>) -> Self {
        Self { items, next }
    }
}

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
#[derive(Debug, Clone, Copy, Default, Serialize, Deserialize, JsonSchema, Encode, Decode)]
pub struct PlayerQuery {
    /// For staff: the player by the events dated up to this instant.
    #[schemars(range(min = 0, max = umpire_protocol::LAST_INSTANT))]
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
#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema, Encode, Decode)]
pub struct Events {
    pub events: Vec<Record>,
}

/// A correction to a session, a grant or a spend.
#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct CorrectionRequest {
    pub correction: Correction,
    #[schemars(length(min = 1, max = 1_000))]
    pub reason: String,
}

/// Freezes or unfreezes a player.
#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct FreezeRequest {
    pub frozen: bool,
    #[schemars(length(min = 1, max = 1_000))]
    pub reason: String,
}

/// Puts a settled session in the review queue, unless it has had a signal of this name before.
#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct FlagRequest {
    pub signal: Signal,
    #[schemars(length(min = 1, max = 1_000))]
    pub reason: String,
}

named_enum!(
    /// Where a session stands.
    #[non_exhaustive]
    SessionStatus as "status" {
        Open = "open",
        Expired = "expired",
        Void = "void",
        Verified = "verified",
        Rejected = "rejected",
        /// For searches only: verified by support's say, after a rejection.
        Accepted = "accepted",
    }
);

/// Which sessions to list. A session's time is its replay's arrival, or its start if none has arrived.
#[derive(Debug, Clone, Default, Serialize, Deserialize, JsonSchema, Encode, Decode)]
#[serde(deny_unknown_fields)]
pub struct Search {
    /// At or after this instant.
    pub since: Option<Instant>,
    /// Before this instant.
    pub until: Option<Instant>,
    pub player: Option<PlayerId>,
    pub game: Option<GameKind>,
    pub status: Option<SessionStatus>,
    /// The reason that it is rejected.
    pub cause: Option<Reason>,
    /// The client's build, exactly.
    pub client: Option<String>,
    pub payment: Option<Payment>,
    /// The last page's `next`.
    pub cursor: Option<u64>,
}

/// A session in a list.
#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema, Encode, Decode)]
pub struct SessionRow {
    pub session: SessionId,
    pub player: PlayerId,
    pub game: GameKind,
    pub setup: Setup,
    pub client: Option<String>,
    pub started_at: Instant,
    pub arrived_at: Option<Instant>,
    pub status: SessionStatus,
    /// Null unless the status is `rejected`.
    pub reason: Option<Reason>,
    /// Whether support accepted it after a rejection.
    pub accepted: bool,
    pub refunded: bool,
    pub score: Option<u32>,
    /// False for practice.
    pub rewarded: bool,
    pub payment: Payment,
    /// The reward, whatever became of it.
    pub amounts: Amounts,
    pub review: Option<Review>,
    pub signals: Vec<Signal>,
}

impl SessionRow {
    /// The row for an entry at `now`, if it is a session.
    pub fn of(entry: &Entry, now: Instant) -> Option<Self> {
        let (start, fate) = (&entry.session.as_ref()?.start, &entry.fate);
        let verdict = fate.settled.as_ref().map(|(_, settled)| &settled.verdict);
        let status = match verdict {
            Some(verdict) if verdict.status == Status::Verified || fate.accepted => SessionStatus::Verified,
            Some(_) => SessionStatus::Rejected,
            None if fate.void => SessionStatus::Void,
            None if now > start.expires_at => SessionStatus::Expired,
            None => SessionStatus::Open,
        };
        Some(Self {
            session: start.session,
            player: entry.player.clone(),
            game: start.setup.game(),
            setup: start.setup.clone(),
            client: start.client.clone(),
            started_at: entry.at,
            arrived_at: fate.settled.as_ref().map(|&(at, _)| at),
            status,
            reason: verdict.and_then(|verdict| verdict.reason).filter(|_| !fate.accepted),
            accepted: fate.accepted,
            refunded: fate.refunded,
            score: fate.outcome().map(Outcome::score),
            rewarded: start.rewarded,
            payment: fate.payment(),
            amounts: fate.payout.amounts.clone(),
            review: fate.review,
            signals: fate.signals.clone(),
        })
    }
}

/// The end of a shard's log, and its last job.
#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema, Encode, Decode)]
pub struct ShardAnswer {
    pub events: u64,
    /// The `cursor` at which the next commit will be.
    pub end: u64,
    /// The chain's hash.
    pub hash: String,
    /// The job that is running, or else the last since the shard's process started.
    pub job: Option<Job>,
}

named_enum!(
    /// A fresh fold of a shard's log, made while it serves.
    #[non_exhaustive]
    JobKind as "job" {
        /// Check the chain, and compare the fold with the projections.
        Audit = "audit",
        /// Check the chain, and replace the projections with the fold.
        Rebuild = "rebuild",
    }
);

/// Starts a job. If one of the same kind is running, the answer is that one.
#[derive(Debug, Clone, Copy, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct JobRequest {
    pub kind: JobKind,
}

/// A job's progress. It is over once it has a `report` or an `error`.
#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema, Encode, Decode)]
pub struct Job {
    /// Tells it from the shard's other jobs.
    pub id: u32,
    pub kind: JobKind,
    pub events_done: u64,
    pub events: u64,
    pub report: Option<AuditReport>,
    /// Why it couldn't be finished.
    pub error: Option<String>,
}
