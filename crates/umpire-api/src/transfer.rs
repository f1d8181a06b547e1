//! The body of a grant or a spend, which is a transaction with one side.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use umpire_economy::{Command, Goods, Transaction, TransferKind};
use umpire_games::rhythm::Pet;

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

impl Transfer {
    /// A request for these goods.
    pub fn new(request_id: String, reason: String, goods: Goods) -> Self {
        let Goods { coins, cash_cents, energy, food, assets, xp, pets, watches, completions, stars } = goods;
        Self {
            request_id,
            reason,
            coins,
            cash_cents,
            energy,
            food,
            assets,
            xp,
            pets,
            watches,
            completions,
            stars,
        }
    }

    /// What it gives or takes.
    pub fn goods(&self) -> Goods {
        let Self { coins, cash_cents, energy, food, assets, xp, pets, watches, completions, stars, .. } =
            self.clone();
        Goods { coins, cash_cents, energy, food, assets, xp, pets, watches, completions, stars }
    }

    /// The command that makes it, under the name `by`.
    pub fn into_command(self, kind: TransferKind, by: String) -> Command {
        let goods = self.goods();
        let transaction = Box::new(Transaction::one_way(kind, self.request_id, self.reason, goods));
        Command::Transact { kind, transaction, by, batch: None }
    }
}
