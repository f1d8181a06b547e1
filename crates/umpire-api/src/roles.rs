//! Who a token's bearer is, and what they may do.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use umpire_core::named_enum;
use umpire_economy::Correction;

named_enum!(
    /// Who a token's bearer is. The config says what each role of staff may do.
    Role as "role" {
        /// Plays, and reads their own data.
        Player = "player",
        /// By default, reads, refunds, accepts, reviews and sets saves.
        Support = "support",
        /// By default, reads, grants, spends and names players.
        Backend = "backend",
        /// By default, does all that staff can.
        Admin = "admin",
    }
);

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
        /// Rebuild, compact and close boards.
        Upkeep = "upkeep",
        Revoke = "revoke",
        /// Set a player's save.
        Save = "save",
        /// Set the name that boards show for a player.
        Name = "name",
    }
);

/// The right that a correction needs.
pub fn right_to(correction: Correction) -> Right {
    match correction {
        Correction::Reverse | Correction::Reinstate => Right::Reverse,
        Correction::Refund => Right::Refund,
        Correction::Accept => Right::Accept,
        Correction::Approve | Correction::Reject => Right::Review,
    }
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

impl Policy {
    /// Each table of limits, with its key.
    pub fn tables(&self) -> [(&'static str, &BTreeMap<String, u64>); 3] {
        [("per_grant", &self.per_grant), ("per_day", &self.per_day), ("per_batch", &self.per_batch)]
    }

    /// Whether it limits any amount.
    pub fn limits_amounts(&self) -> bool {
        self.tables().iter().any(|(_, limits)| !limits.is_empty())
    }
}
