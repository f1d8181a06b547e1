//! The bodies and queries of the routes for a studio's backend: the feed, transactions and the live config.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use umpire_core::{Instant, SessionId};
use umpire_economy::{Config, ConfigId, PlayerAnswer, events::Note};
use umpire_ledger::Record;

/// Where to read the feed from, and how.
#[derive(Debug, Clone, Default, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct FeedQuery {
    /// The last answer's `next`. Leave it out for the beginning, or give `now` for the end.
    pub cursor: Option<String>,
    /// How many seconds to wait for an event, if there is none yet. Over 30 means 30.
    pub wait: Option<u32>,
    /// Only these kinds of event, with commas between.
    pub kind: Option<String>,
}

/// Part of the feed.
#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
pub struct FeedPage {
    /// Empty only if the reader has all that is committed.
    #[schemars(with = "Vec<Record>")]
    pub items: Vec<ShardEvent>,
    /// The `cursor` for what follows.
    pub next: String,
}

/// An event. Its shard and its `seq` name it.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct ShardEvent {
    pub shard: u16,
    #[serde(flatten)]
    pub record: Record,
}

/// What a transaction came to.
#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
pub struct TransactionAnswer {
    /// It is reversed by this id. A dry run's is not kept.
    pub id: SessionId,
    /// Whether it had been made before.
    pub repeat: bool,
    /// Whether it has been reversed since.
    pub reversed: bool,
    /// As they were just after it was first made.
    pub player: PlayerAnswer,
}

/// Which economy to show.
#[derive(Debug, Clone, Copy, Default, Serialize, Deserialize, JsonSchema)]
pub struct ConfigQuery {
    /// Leave aside the changes that have an end.
    #[serde(default)]
    pub usual: bool,
    /// Keep the keys of a built-in game that is off, if they have been changed from their defaults.
    #[serde(default)]
    pub with_changes: bool,
}

/// The economy as it is in force.
#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
#[schemars(rename = "ConfigAnswer")]
pub struct ConfigAnswer<C = Config> {
    pub id: ConfigId,
    /// When it is due to end, if it was applied for a time.
    pub until: Option<Instant>,
    /// For a player, `review` is empty. The keys of a built-in game that is off are left out.
    #[serde(flatten)]
    pub config: C,
}

/// A change to the economy.
#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct ApplyRequest {
    /// The whole economy as TOML, as in a config file. A key that is left out has its default.
    pub toml: String,
    #[schemars(length(min = 1, max = 1_000))]
    pub reason: String,
    /// When it comes into force. By default, at once.
    pub from: Option<Instant>,
    /// When it ends, and what was in force before it is again.
    pub until: Option<Instant>,
}

/// What a change to the economy came to.
#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
pub struct ApplyAnswer {
    pub id: ConfigId,
    /// From what would otherwise be in force when it begins.
    pub differences: Vec<Difference>,
    /// False for a dry run, and if it would change nothing.
    pub recorded: bool,
    /// The shards that are down. Each takes it up when it is back.
    pub waiting_shards: Vec<u16>,
    pub warnings: Vec<String>,
}

/// One key that a change sets, removes or alters. Null means that it is not set.
#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
#[schemars(rename = "ConfigDifference")]
pub struct Difference {
    pub key: String,
    pub before: Value,
    pub after: Value,
}

/// Every config that the ledger has had, oldest first.
#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
pub struct ConfigHistory {
    pub items: Vec<ConfigChange>,
}

/// One config's arrival.
#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
pub struct ConfigChange {
    pub id: ConfigId,
    pub at: Instant,
    /// Null if a process brought it in its file.
    pub note: Option<Note>,
    pub from: Option<Instant>,
    pub until: Option<Instant>,
}

/// A process that is up.
#[derive(Debug, Serialize, Deserialize, JsonSchema)]
pub struct Health {
    /// `ok`, or `degraded` if some of the shards that this gateway routes to are down.
    pub status: String,
    /// Why each of those is.
    pub problems: Vec<String>,
}
