//! What each role of staff may do, and how much it may give.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use umpire_core::{named_enum, names::same_name};
use umpire_economy::Config;

use super::Fault;
use crate::{Role, usage};

named_enum!(
    /// Something that a role may be allowed to do.
    Right as "right" {
        /// Look up and search players and sessions.
        Read = "read",
        /// Have the service make statistics and scans.
        Reports = "reports",
        /// Read the whole log, as an export or a backup does.
        Download = "download",
        Feed = "feed",
        Audit = "audit",
        Grant = "grant",
        /// Spend, make transactions, and reverse its own transactions.
        Spend = "spend",
        Refund = "refund",
        Accept = "accept",
        Review = "review",
        Note = "note",
        /// Reverse and reinstate.
        Reverse = "reverse",
        Undo = "undo",
        Freeze = "freeze",
        /// Put a session in the review queue.
        Flag = "flag",
        ResetClocks = "reset_clocks",
        Erase = "erase",
        Publish = "publish",
        /// Change the economy.
        Config = "config",
        /// Rebuild and compact.
        Upkeep = "upkeep",
        Revoke = "revoke",
    }
);

/// The policy of each role of staff.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Roles {
    pub support: Policy,
    pub backend: Policy,
    pub admin: Policy,
}

/// One role's rights and limits. A role that limits any amount may give only what its limits name.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Policy {
    pub may: Vec<Right>,
    /// The most of each amount in one grant.
    pub per_grant: BTreeMap<String, u64>,
    /// The most that one name gives in a day, by UTC.
    pub per_day: BTreeMap<String, u64>,
    /// The most that one batch gives.
    pub per_batch: BTreeMap<String, u64>,
    /// The most grants or corrections in one batch.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub batch_size: Option<u64>,
}

impl Default for Roles {
    fn default() -> Self {
        use Right::{Accept, Audit, Download, Feed, Grant, Note, Read, Refund, Reports, Review, Spend};
        let policy = |may: Vec<Right>| Policy { may, ..Policy::default() };
        Self {
            support: policy(vec![Read, Reports, Audit, Refund, Accept, Review, Note]),
            backend: policy(vec![Read, Reports, Download, Feed, Audit, Grant, Spend]),
            admin: policy(Right::ALL.to_vec()),
        }
    }
}

impl Roles {
    fn all(&self) -> [(Role, &Policy); 3] {
        [(Role::Support, &self.support), (Role::Backend, &self.backend), (Role::Admin, &self.admin)]
    }

    /// None for a player.
    pub(crate) fn of(&self, role: Role) -> Option<&Policy> {
        self.all().into_iter().find(|&(other, _)| other == role).map(|(_, policy)| policy)
    }

    /// An unknown name is no error, because an asset may be applied while serving.
    pub(super) fn warnings(&self, economy: &Config) -> Vec<Fault> {
        let known = || usage::BUILT_IN.into_iter().chain(economy.assets.keys().map(String::as_str));
        let mut warnings = Vec::new();
        for (role, policy) in self.all() {
            for (table, limits) in policy.tables() {
                for name in limits.keys().filter(|name| !known().any(|known| same_name(name, known))) {
                    let problem =
                        format!("this is no asset in this file, nor one of {}", usage::BUILT_IN.join(", "));
                    warnings.push((format!("roles.{role}.{table}.{name}"), problem));
                }
            }
        }
        warnings
    }
}

impl Policy {
    pub(crate) fn tables(&self) -> [(&'static str, &BTreeMap<String, u64>); 3] {
        [("per_grant", &self.per_grant), ("per_day", &self.per_day), ("per_batch", &self.per_batch)]
    }

    pub(crate) fn limits_amounts(&self) -> bool {
        self.tables().iter().any(|(_, limits)| !limits.is_empty())
    }
}
