//! What all wallets held before and after a period, and where the difference came from.

use std::collections::BTreeMap;

use serde::Serialize;
use umpire_economy::Event;
use umpire_ledger::Span;

use crate::{Log, openings::Openings};

/// One currency over a period. The opening balance, plus the sources, less the sinks, is the closing balance.
#[derive(Default, Serialize)]
pub struct Balance {
    pub currency: String,
    pub opening: i128,
    /// What came in, by the kind of event. Rewards are by game, as in `paid: rhythm`, and prizes by board.
    pub sources: BTreeMap<String, i128>,
    /// What went out, as positive numbers.
    pub sinks: BTreeMap<String, i128>,
    pub closing: i128,
}

impl Balance {
    /// The balance as lines that add up to the last, each with its part, its cause and its signed amount.
    pub fn lines(&self) -> impl Iterator<Item = (&str, &str, i128)> {
        let sources = self.sources.iter().map(|(cause, amount)| ("source", cause.as_str(), *amount));
        let sinks = self.sinks.iter().map(|(cause, amount)| ("sink", cause.as_str(), -amount));
        [("opening", "", self.opening)].into_iter().chain(sources).chain(sinks).chain([(
            "closing",
            "",
            self.closing,
        )])
    }
}

/// Every currency that any wallet has held, with coins first. The `log` must be open for the same `span`.
pub fn gather(log: &Log<'_>, span: Span) -> anyhow::Result<Vec<Balance>> {
    let mut balances = BTreeMap::from([("coins".to_owned(), Balance::default())]);
    let mut openings = Openings::new(log.ledger);
    let up_to_the_end = Span { since: None, ..span };
    log.read(|batch| {
        for record in &batch.records {
            let cause = match record.event {
                Event::Paid { .. } | Event::Started(_) | Event::Committed(_) if span.holds(record.at) => {
                    let kind = record.event.kind();
                    openings.start(record)?.map(|start| format!("{kind}: {}", start.setup.game()))
                }
                _ => {
                    openings.note(record);
                    record
                        .event
                        .prize()
                        .map(|prize| format!("{}: {}", record.event.kind(), prize.table.of.board))
                }
            };
            let cause = cause.as_deref().unwrap_or(record.event.kind());
            let change = record.event.wallet_change().filter(|_| up_to_the_end.holds(record.at));
            for (currency, amount) in change.into_iter().flat_map(|change| change.entries()) {
                let balance = balances.entry(currency.to_owned()).or_default();
                let amount = i128::from(amount);
                balance.closing += amount;
                if span.holds(record.at) {
                    let side = if amount > 0 { &mut balance.sources } else { &mut balance.sinks };
                    *side.entry(cause.to_owned()).or_default() += amount.abs();
                } else {
                    balance.opening += amount;
                }
            }
        }
        Ok(())
    })?;
    // This comes second, so that a role that may not read the log hears the service's own refusal.
    for (currency, sum) in log.earlier_sums()? {
        let balance = balances.entry(currency.to_owned()).or_default();
        balance.opening += sum;
        balance.closing += sum;
    }
    let mut balances: Vec<_> =
        balances.into_iter().map(|(currency, balance)| Balance { currency, ..balance }).collect();
    balances.sort_by_key(|balance| balance.currency != "coins");
    Ok(balances)
}
