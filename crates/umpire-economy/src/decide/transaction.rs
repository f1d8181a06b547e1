//! A request to take and to give in one event, as a purchase does.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use umpire_games::rhythm::Pet;

use crate::TransferKind;

/// Either all of it happens, or none. A field that is not listed here is refused.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Transaction {
    /// Chosen by the caller, and remembered for good. Sending it again changes nothing.
    #[schemars(length(min = 1, max = 128))]
    pub request_id: String,
    #[schemars(length(min = 1, max = 1_000))]
    pub reason: String,
    /// The player must have all of this, before anything is given.
    pub take: Option<Goods>,
    pub give: Option<Goods>,
}

/// The amounts of a spend or a grant.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Goods {
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub coins: Option<u64>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub cash_cents: Option<u64>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub energy: Option<u64>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub food: Option<BTreeMap<String, u64>>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub assets: Option<BTreeMap<String, u64>>,
    /// This and the rest can only be given.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub xp: Option<u64>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub pets: Option<Vec<Pet>>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub watches: Option<Vec<String>>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub completions: Option<u64>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub stars: Option<BTreeMap<u16, u8>>,
}

impl Transaction {
    /// A grant or a spend, which has only one side.
    pub fn one_way(kind: TransferKind, request_id: String, reason: String, goods: Goods) -> Self {
        let (take, give) =
            if kind == TransferKind::Spend { (Some(goods), None) } else { (None, Some(goods)) };
        Self { request_id, reason, take, give }
    }
}
