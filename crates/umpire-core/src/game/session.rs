//! What rules may know beyond their seed and their setup: the player, the day, and the session's secret.

use std::{collections::BTreeMap, sync::Arc};

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::{InputLog, JsonText, Outcome, Refusal, Replay, Ruleset, Seed, Setup, Verdict};

/// What rules see of a player.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct KnownPlayer {
    pub save: JsonText,
    pub level: u32,
    /// Those that the rules name in `reads`.
    pub assets: BTreeMap<String, i64>,
}

impl Default for KnownPlayer {
    fn default() -> Self {
        Self { save: JsonText::default(), level: 1, assets: BTreeMap::new() }
    }
}

/// What rules are given at a start.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Given {
    /// Null if their `init` looks at neither the player nor the day.
    pub player: Option<KnownPlayer>,
    /// The start's date, in days since 1970.
    pub day: i64,
}

/// What a start comes to, by the rules.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Opening {
    /// None if the session's replay can be judged by its ticket alone.
    pub given: Option<Given>,
    /// The names of the prices that the rules charge.
    pub charges: Vec<String>,
}

/// What a session's rules knew, or need, beyond its seed and its setup.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct SessionContext {
    /// By default, a new player.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub player: Option<KnownPlayer>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub day: Option<i64>,
    /// For the dealer and `settle`. By default, the BLAKE3 hash of the seed.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub hidden_seed: Option<Seed>,
    /// The log as far as its last online input. If it is absent, any online inputs are taken.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub committed: Option<InputLog>,
    /// False for practice.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub rewarded: Option<bool>,
    /// The save as `settle` found it. By default, the player's.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub save: Option<JsonText>,
    /// The dealer's replies to the committed log, if they are at hand. That spares asking the dealer again.
    #[serde(skip)]
    pub replies: Vec<JsonText>,
}

impl From<Given> for SessionContext {
    fn from(Given { player, day }: Given) -> Self {
        Self { player, day: Some(day), ..Self::default() }
    }
}

/// Rules that can know the player, charge, and keep a save or a secret. Every module's are.
///
/// If the rules themselves fail in `open` or `settle`, the refusal is a `rules_fault`.
pub trait SessionRules {
    /// The same rules, for the plays of one session.
    fn in_session(&self, session: SessionContext) -> Arc<dyn Ruleset>;

    /// Runs `init`. `read` has the player as the ledger has them.
    fn open(&self, seed: &Seed, setup: &Setup, read: &Given) -> Result<Opening, Refusal>;

    /// A replay's verdict, with the facts from `settle`, and the new save if `settle` ran.
    fn judge(&self, replay: &Replay) -> Result<(Verdict, Option<JsonText>), Refusal>;

    /// Runs `settle`, if they have one. Returns the outcome with its further facts, and the new save.
    fn settle(&self, replay: &Replay, outcome: &Outcome) -> Result<Option<(Outcome, JsonText)>, Refusal>;
}
