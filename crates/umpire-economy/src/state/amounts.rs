use std::{collections::BTreeMap, fmt};

use bincode::{Decode, Encode};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// A wallet, or a change to one.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema, Encode, Decode)]
pub struct Amounts {
    pub coins: i64,
    pub cash_cents: i64,
    pub xp: i64,
    /// Name and count, in order of name, with no zeros.
    pub food: Vec<(String, i64)>,
    /// The studio's own currencies and items, with no zeros.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub assets: BTreeMap<String, i64>,
}

impl Amounts {
    /// Whether every amount is zero.
    pub fn is_nothing(&self) -> bool {
        *self == Self::default()
    }

    /// How many of one food.
    pub fn food_count(&self, name: &str) -> i64 {
        self.food.iter().find(|(food, _)| food == name).map_or(0, |&(_, count)| count)
    }

    /// How much of anything that a wallet can hold, food included.
    pub fn holding(&self, name: &str) -> i64 {
        self.named(name) + self.food_count(name)
    }

    /// How much of what the config calls `name`: coins, xp, cash_cents or an asset.
    pub(crate) fn named(&self, name: &str) -> i64 {
        match name {
            "coins" => self.coins,
            "xp" => self.xp,
            "cash_cents" => self.cash_cents,
            asset => self.assets.get(asset).copied().unwrap_or(0),
        }
    }

    /// Adds to what the config calls `name`.
    pub fn add_named(&mut self, name: &str, change: i64) {
        let sum = self.named(name).saturating_add(change);
        match name {
            "coins" => self.coins = sum,
            "xp" => self.xp = sum,
            "cash_cents" => self.cash_cents = sum,
            asset if sum == 0 => drop(self.assets.remove(asset)),
            asset => drop(self.assets.insert(asset.to_owned(), sum)),
        }
    }

    /// Adds `change`. Deciding keeps every sum far from the ends of `i64`.
    pub fn add(&mut self, change: &Self) {
        self.coins = self.coins.saturating_add(change.coins);
        self.cash_cents = self.cash_cents.saturating_add(change.cash_cents);
        self.xp = self.xp.saturating_add(change.xp);
        for (name, count) in &change.food {
            self.add_food(name, *count);
        }
        for (name, amount) in &change.assets {
            self.add_named(name, *amount);
        }
    }

    pub(crate) fn add_food(&mut self, name: &str, count: i64) {
        match self.food.binary_search_by(|(food, _)| food.as_str().cmp(name)) {
            Ok(index) => self.food[index].1 = self.food[index].1.saturating_add(count),
            Err(index) => self.food.insert(index, (name.to_owned(), count)),
        }
        self.food.retain(|&(_, count)| count != 0);
    }

    /// The change that undoes this one.
    #[must_use]
    pub fn negated(&self) -> Self {
        let food = self.food.iter().map(|(name, count)| (name.clone(), -count)).collect();
        let assets = self.assets.iter().map(|(name, amount)| (name.clone(), -amount)).collect();
        Self { coins: -self.coins, cash_cents: -self.cash_cents, xp: -self.xp, food, assets }
    }

    /// Each amount that isn't zero, with its name.
    pub fn entries(&self) -> impl Iterator<Item = (&str, i64)> {
        self.beside(self).map(|(name, _, amount)| (name, amount))
    }

    /// For each amount that `change` moves: its name, what this wallet has, and the change.
    pub(crate) fn beside<'a>(&'a self, change: &'a Self) -> impl Iterator<Item = (&'a str, i64, i64)> {
        [
            ("coins", self.coins, change.coins),
            ("cash_cents", self.cash_cents, change.cash_cents),
            ("xp", self.xp, change.xp),
        ]
        .into_iter()
        .chain(change.food.iter().map(|(name, count)| (name.as_str(), self.food_count(name), *count)))
        .chain(change.assets.iter().map(|(name, amount)| (name.as_str(), self.named(name), *amount)))
        .filter(|&(_, _, change)| change != 0)
    }
}

/// In words: `15 coins, 10 XP, 1 cookie`.
impl fmt::Display for Amounts {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let words = self.entries().map(|(name, amount)| amount_in_words(name, amount));
        let text = words.collect::<Vec<_>>().join(", ");
        formatter.pad(if text.is_empty() { "nothing" } else { &text })
    }
}

/// `1 coin`, `15 cents`, `2 cookie`.
pub fn amount_in_words(name: &str, amount: i64) -> String {
    match (name, amount.abs()) {
        ("coins", 1) => format!("{amount} coin"),
        ("cash_cents", _) => format!("{amount} cents"),
        ("xp", _) => format!("{amount} XP"),
        _ => format!("{amount} {name}"),
    }
}
