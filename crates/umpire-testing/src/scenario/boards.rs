//! A scenario's boards. It has one player, so the others are given as scores.

use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Map, Value, json};
use umpire_core::{Instant, Refusal, SessionId};
use umpire_economy::{
    Account, Award, Command, Configs, Review,
    boards::{BoardPeriod, Score, Table},
    config::BoardPrize,
};

#[derive(Deserialize, JsonSchema)]
#[serde(
    deny_unknown_fields,
    expecting = "a close, such as {\"board\": \"weekly\", \"rivals\": [{\"score\": 900}]}"
)]
pub(super) struct Close {
    board: String,
    /// For a board with `split_by`.
    split: Option<i64>,
    /// The other players' values, each with every fact of `rank_by`. They win a tie.
    #[serde(default)]
    rivals: Vec<std::collections::BTreeMap<String, i64>>,
}

/// A table that has closed. Later corrections still move its prize.
pub(super) struct ClosedTable {
    period: BoardPeriod,
    table: Table,
    rivals: Vec<Score>,
    was_frozen: bool,
}

impl Close {
    /// Closes the period of the player's last session, and moves `now` past its grace.
    pub(super) fn take(
        &self,
        account: &Account,
        configs: &Configs,
        now: &mut Instant,
    ) -> Result<ClosedTable, Refusal> {
        let calendar = configs.calendar();
        let board = calendar.named(&self.board, *now)?;
        let started_at =
            account.entries.values().rfind(|entry| entry.session.is_some()).map_or(*now, |entry| entry.at);
        let period = calendar.period(board, started_at, Instant::MAX);
        let (deadline, period) = period
            .and_then(|period| Some((period.deadline()?, period)))
            .ok_or_else(|| Refusal::malformed(format!("the board {board} never closes")))?;
        if period.ranked_by.split_by.is_some() != self.split.is_some() {
            return Err(Refusal::malformed(
                "`split` is for a board with `split_by`, and such a board needs it",
            ));
        }
        let score = |rival: &std::collections::BTreeMap<String, i64>| {
            let values = period
                .ranked_by
                .signed_facts()
                .map(|(fact, sign)| Some(rival.get(fact)?.saturating_mul(sign)));
            let values = values.collect::<Option<Vec<_>>>().filter(|values| values.len() == rival.len());
            let mistake = || {
                Refusal::malformed(format!(
                    "a rival has just the facts of `rank_by`: {}",
                    period.ranked_by.rank_by.join(", ")
                ))
            };
            Ok(Score::new(
                &values.ok_or_else(mistake)?,
                Instant::MIN,
                SessionId { slot: 0, ordinal: 0, check: 0 },
            ))
        };
        let rivals = self.rivals.iter().map(score).collect::<Result<_, Refusal>>()?;
        *now = (deadline + 1).max(*now);
        Ok(ClosedTable {
            table: period.table(self.split),
            period,
            rivals,
            was_frozen: account.player.is_frozen(*now),
        })
    }
}

impl ClosedTable {
    fn place(&self, account: &Account) -> Option<(u64, Score)> {
        let score = account.board_history().score(&self.table).filter(|_| !self.was_frozen)?;
        Some((1 + self.rivals.iter().filter(|&&rival| rival < score).count() as u64, score))
    }

    /// The command that gives the player what they are owed, if they are ranked.
    pub(super) fn award(&self, account: &Account) -> Option<(SessionId, Command)> {
        let (rank, Score { session, .. }) = self.place(account)?;
        let award = Award {
            table: self.table.clone(),
            session,
            rank,
            pay: BoardPrize::for_rank(&self.period.terms.prizes, rank).cloned().unwrap_or_default(),
            earlier: account.board_history().prize(&self.table).cloned(),
            waits_for_review: account
                .entries
                .values()
                .any(|entry| entry.state.review == Some(Review::Waiting)),
        };
        Some((session, Command::Award(Box::new(award))))
    }

    /// What an `expect` sees of it.
    pub(super) fn shown(&self, account: &Account) -> Value {
        let (rank, score) = self.place(account).unzip();
        let facts = self.period.ranked_by.signed_facts().zip(score.iter().flat_map(|score| score.values));
        let values =
            Map::from_iter(facts.map(|((fact, sign), value)| (fact.to_owned(), json!(sign * value))));
        let history = account.board_history();
        let paid = history
            .prize(&self.table)
            .and_then(|event| event.prize())
            .into_iter()
            .flat_map(|won| won.paid.entries());
        let prize = Map::from_iter(paid.map(|(name, amount)| (name.to_owned(), json!(amount))));
        json!({"rank": rank, "values": score.map(|_| values), "prize": prize})
    }
}
