//! The stored forms of leaderboards' events. tests/format-2/boards.txt pins these bytes.

use std::collections::BTreeMap;

use bincode::{Decode, Encode};
use umpire_core::{
    Seed,
    stored::{Stored, v1::SessionId},
    stored_struct,
};
use umpire_economy::{Amounts, boards, config, events};

stored_struct!(PeriodId for boards::PeriodId { day: i64 });
stored_struct!(PeriodKey for boards::PeriodKey { board: String, period: PeriodId });
stored_struct!(Table for boards::Table { of: PeriodKey, split: Option<i64>, ranking: u32, sums: bool });
stored_struct!(TableEntry for boards::TableEntry { table: Table, values: Vec<i64> });
stored_struct!(Attempt for events::Attempt { of: PeriodKey, ends_at: Option<i64>, same_seed: bool });
stored_struct!(Challenge for events::Challenge { of: PeriodKey, rules: u32, seed: Option<Seed> });
stored_struct!(BoardPrize for config::BoardPrize { top: u32, pay: BTreeMap<String, u32> });
stored_struct!(Closing for events::Closing { of: PeriodKey, prizes: Vec<BoardPrize> });
stored_struct!(Ranking for events::Ranking { session: SessionId, counts: bool, scores: Vec<TableScore> });
stored_struct!(TableScore for events::TableScore { table: Table, score: Option<Score> });
stored_struct!(Score for boards::Score { values: Values, arrived_at: i64, session: SessionId });
stored_struct!(Prize for events::Prize {
    session: SessionId,
    table: Table,
    rank: u64,
    prize: NamedAmounts,
    paid: NamedAmounts,
    change: NamedAmounts,
});

/// A list, so that a later release can rank by more facts.
#[derive(Encode, Decode)]
struct Values(Vec<i64>);

impl<const COUNT: usize> Stored<[i64; COUNT]> for Values {
    fn freeze(values: &[i64; COUNT]) -> Self {
        Self(values.to_vec())
    }

    fn thaw(self) -> [i64; COUNT] {
        std::array::from_fn(|index| self.0.get(index).copied().unwrap_or(0))
    }
}

/// Amounts by the names that a config has for them. A prize has no food and no energy.
#[derive(Encode, Decode)]
struct NamedAmounts(Vec<(String, i64)>);

impl Stored<Amounts> for NamedAmounts {
    fn freeze(amounts: &Amounts) -> Self {
        Self(amounts.entries().map(|(name, amount)| (name.to_owned(), amount)).collect())
    }

    fn thaw(self) -> Amounts {
        let mut amounts = Amounts::default();
        self.0.iter().for_each(|(name, amount)| amounts.add_named(name, *amount));
        amounts
    }
}

impl Stored<events::Change> for NamedAmounts {
    fn freeze(change: &events::Change) -> Self {
        Stored::freeze(&change.amounts)
    }

    fn thaw(self) -> events::Change {
        Stored::<Amounts>::thaw(self).into()
    }
}
