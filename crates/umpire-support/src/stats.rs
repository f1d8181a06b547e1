//! Payouts and rejections, by day, game and client.
//!
//! An event counts on the day that it happened, under its session's game and client. Every change to a wallet is
//! counted, so over the whole ledger the totals are what the wallets hold.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize, de::DeserializeOwned};
use serde_json::{Value, json, value::RawValue};
use umpire_core::{GameId, Reason};
use umpire_economy::{Amounts, Event, events::Start};
use umpire_explain::Clock;
use umpire_ledger::Span;

use crate::{Log, openings::Openings};

/// Clients name their own builds, so there is no end to the names. Past this many, new ones are counted together.
const MOST_CLIENTS: usize = 10_000;
const OTHER_CLIENTS: &str = "(others)";

/// Wider than a wallet's amounts, as it adds up many wallets.
#[derive(Default, Serialize, Deserialize)]
pub struct Sums {
    pub coins: i128,
    pub cash_cents: i128,
    pub xp: i128,
    pub food: BTreeMap<String, i128>,
    pub assets: BTreeMap<String, i128>,
}

#[derive(Default, Serialize, Deserialize)]
pub struct Tally {
    pub started: u64,
    pub practice: u64,
    pub verified: u64,
    /// With those that were accepted later.
    pub rejected: u64,
    pub causes: BTreeMap<Reason, u64>,
    pub accepted: u64,
    pub held: u64,
    pub refunded: u64,
    pub reversed: u64,
    /// What rewards came to, before any correction.
    pub paid: Sums,
    #[serde(flatten, skip_deserializing)]
    pub net: Sums,
}

#[derive(Default)]
pub struct Stats {
    pub total: Tally,
    pub by_day: BTreeMap<jiff::civil::Date, Tally>,
    /// `None` is grants and spends.
    pub by_game: BTreeMap<Option<GameId>, Tally>,
    /// Sessions only. `None` is those that named no client.
    pub by_client: BTreeMap<Option<String>, Tally>,
    pub by_kind: BTreeMap<&'static str, Sums>,
}

impl Sums {
    /// Coins, cash, XP, all food together, and each asset, by name.
    pub fn entries(&self) -> impl Iterator<Item = (&str, i128)> {
        let food = self.food.values().sum();
        let fixed = [("coins", self.coins), ("cash_cents", self.cash_cents), ("xp", self.xp), ("food", food)];
        fixed.into_iter().chain(self.assets.iter().map(|(name, amount)| (name.as_str(), *amount)))
    }

    fn add(&mut self, change: &Amounts) {
        self.coins += i128::from(change.coins);
        self.cash_cents += i128::from(change.cash_cents);
        self.xp += i128::from(change.xp);
        for (name, count) in &change.food {
            *self.food.entry(name.clone()).or_default() += i128::from(*count);
        }
        for (name, amount) in &change.assets {
            *self.assets.entry(name.clone()).or_default() += i128::from(*amount);
        }
    }
}

impl Tally {
    fn add(&mut self, event: &Event) {
        match event {
            Event::Started(start) => {
                self.started += 1;
                self.practice += u64::from(!start.rewarded);
            }
            Event::Settled(settled) => match settled.verdict.reason {
                None => self.verified += 1,
                Some(cause) => {
                    self.rejected += 1;
                    *self.causes.entry(cause).or_default() += 1;
                }
            },
            Event::Accepted { .. } => self.accepted += 1,
            Event::Paid { payout, .. } => self.paid.add(&payout.amounts),
            Event::Held { .. } => self.held += 1,
            Event::Refunded(_) => self.refunded += 1,
            Event::Reversed(_) => self.reversed += 1,
            _ => {}
        }
        event.wallet_change().inspect(|change| self.net.add(change));
    }
}

impl Stats {
    fn add(&mut self, day: jiff::civil::Date, start: Option<&Start>, event: &Event) {
        self.total.add(event);
        self.by_day.entry(day).or_default().add(event);
        self.by_game.entry(start.map(|start| start.setup.game().clone())).or_default().add(event);
        if let Some(Start { client, .. }) = start {
            let has_room = self.by_client.len() < MOST_CLIENTS || self.by_client.contains_key(client);
            let client = if has_room { client.clone() } else { Some(OTHER_CLIENTS.to_owned()) };
            self.by_client.entry(client).or_default().add(event);
        }
        if let Some(change) = event.wallet_change().filter(|change| !change.is_nothing()) {
            self.by_kind.entry(event.kind()).or_default().add(change);
        }
    }

    /// For programs. It is not built as a `Value`, which can't hold the widest sums.
    pub fn json(&self) -> impl Serialize {
        #[derive(Serialize)]
        struct Row<'a, T> {
            #[serde(flatten)]
            key: Value,
            #[serde(flatten)]
            figures: &'a T,
        }

        #[derive(Serialize)]
        struct Report<'a> {
            total: &'a Tally,
            by_day: Vec<Row<'a, Tally>>,
            by_game: Vec<Row<'a, Tally>>,
            by_client: Vec<Row<'a, Tally>>,
            by_kind: Vec<Row<'a, Sums>>,
        }

        fn rows<K, T>(groups: &BTreeMap<K, T>, key: fn(&K) -> Value) -> Vec<Row<'_, T>> {
            groups.iter().map(|(name, figures)| Row { key: key(name), figures }).collect()
        }

        Report {
            total: &self.total,
            by_day: rows(&self.by_day, |day| json!({"day": day.to_string()})),
            by_game: rows(&self.by_game, |game| json!({"game": game})),
            by_client: rows(&self.by_client, |client| json!({"client": client})),
            by_kind: rows(&self.by_kind, |kind| json!({"kind": kind})),
        }
    }
}

impl Stats {
    /// Reads what [`Self::json`] wrote. Each row is read once for each of its parts, because serde can't read the widest
    /// sums from a flattened struct.
    pub fn from_json(bytes: &[u8]) -> anyhow::Result<Self> {
        #[derive(Deserialize)]
        struct Report {
            total: Box<RawValue>,
            by_day: Vec<Box<RawValue>>,
            by_game: Vec<Box<RawValue>>,
            by_client: Vec<Box<RawValue>>,
            by_kind: Vec<Box<RawValue>>,
        }

        fn key<K: DeserializeOwned>(row: &RawValue, name: &str) -> anyhow::Result<K> {
            Ok(K::deserialize(&serde_json::from_str::<Value>(row.get())?[name])?)
        }

        fn tally(row: &RawValue) -> anyhow::Result<Tally> {
            Ok(Tally { net: serde_json::from_str(row.get())?, ..serde_json::from_str(row.get())? })
        }

        let report: Report = serde_json::from_slice(bytes)?;
        let mut stats = Self { total: tally(&report.total)?, ..Self::default() };
        for row in &report.by_day {
            stats.by_day.insert(key::<String>(row, "day")?.parse()?, tally(row)?);
        }
        for row in &report.by_game {
            stats.by_game.insert(key(row, "game")?, tally(row)?);
        }
        for row in &report.by_client {
            stats.by_client.insert(key(row, "client")?, tally(row)?);
        }
        for row in &report.by_kind {
            stats
                .by_kind
                .insert(Event::kind_named(&key::<String>(row, "kind")?)?, serde_json::from_str(row.get())?);
        }
        Ok(stats)
    }
}

/// Counts the events within `span`, by the days of `clock`'s zone.
pub fn gather(log: &Log<'_>, span: Span, clock: &Clock) -> anyhow::Result<Stats> {
    let mut stats = Stats::default();
    let mut openings = Openings::new(log.ledger);
    log.read(|batch| {
        for record in &batch.records {
            if span.holds(record.at) && record.event.entry().is_some() {
                stats.add(clock.date(record.at), openings.start(record)?, &record.event);
            } else {
                openings.note(record);
            }
        }
        Ok(())
    })?;
    Ok(stats)
}
