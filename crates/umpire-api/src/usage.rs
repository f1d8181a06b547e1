//! What a change counts for against a role's limits.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use umpire_core::names::same_name;
use umpire_economy::{Goods, events::Transferred};
use umpire_games::economy::Unlock;

/// What a limit may name, beside the config's assets. `stars` counts Bubble levels.
pub const LIMITED_AMOUNTS: [&str; 9] =
    ["coins", "cash_cents", "xp", "energy", "food", "completions", "pets", "watches", "stars"];

/// How much of each thing is given, with no zeros.
#[derive(Debug, Clone, Default, Serialize, Deserialize, JsonSchema)]
#[serde(transparent)]
pub struct Usage(pub BTreeMap<String, u64>);

impl Usage {
    /// What a grant gives.
    pub fn of(grant: &Goods) -> Self {
        let Goods { coins, cash_cents, xp, energy, food, completions, pets, watches, stars, assets } = grant;
        let amounts = [
            *coins,
            *cash_cents,
            *xp,
            *energy,
            food.as_ref().map(|food| food.values().copied().fold(0, u64::saturating_add)),
            *completions,
            pets.as_ref().map(|pets| pets.len() as u64),
            watches.as_ref().map(|watches| watches.len() as u64),
            stars.as_ref().map(|stars| stars.len() as u64),
        ];
        let mut usage = Self::default();
        LIMITED_AMOUNTS
            .into_iter()
            .zip(amounts)
            .for_each(|(name, amount)| usage.add_one(name, amount.unwrap_or(0)));
        assets
            .iter()
            .flatten()
            .for_each(|(name, &amount)| usage.add_one(&name.trim().to_lowercase(), amount));
        usage
    }

    /// What a grant or a transaction gave, with these unlocks, when it was made.
    pub fn of_made(Transferred { change, progress, .. }: &Transferred, unlocks: &[Unlock]) -> Self {
        let mut usage = Self::default();
        for (name, amount) in change.amounts.entries().chain([("energy", change.energy)]) {
            let name = if change.amounts.food_count(name) == 0 { name } else { "food" };
            usage.add_one(name, amount.try_into().unwrap_or(0));
        }
        usage.add_one("completions", progress.completions);
        usage.add_one("stars", progress.stars.len() as u64);
        for unlock in unlocks {
            usage.add_one("pets", matches!(unlock, Unlock::Pet(_)).into());
            usage.add_one("watches", matches!(unlock, Unlock::Watch(_)).into());
        }
        usage
    }

    pub fn add(&mut self, other: &Self) {
        other.0.iter().for_each(|(name, &amount)| self.add_one(name, amount));
    }

    fn add_one(&mut self, name: &str, amount: u64) {
        if amount > 0 {
            let sum = self.0.entry(name.to_owned()).or_default();
            *sum = sum.saturating_add(amount);
        }
    }

    /// A grant may spell an asset in any style, and in several at once.
    pub fn amount(&self, name: &str) -> u64 {
        let spellings = self.0.iter().filter(|(given, _)| same_name(given, name));
        spellings.fold(0, |sum, (_, &amount)| sum.saturating_add(amount))
    }
}
