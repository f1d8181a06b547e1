//! The ledger as its export has it: JSON Lines of the records in `schemas/event.schema.json`.

use std::{
    collections::BTreeMap,
    hash::{DefaultHasher, Hash, Hasher},
    io::BufRead,
};

use anyhow::Context;
use serde::Deserialize;
use serde_json::Value;

/// A wallet or a change to one, by currency or food, without zeros.
#[derive(Debug, Clone, Default, PartialEq)]
pub(crate) struct Amounts(BTreeMap<String, i64>);

impl Amounts {
    /// From an object with any of `coins`, `cash_cents`, `xp` and `food`, which is an object or a list of pairs.
    pub(crate) fn of(object: &Value) -> Self {
        let money = ["coins", "cash_cents", "xp"].map(|name| (name, &object[name]));
        let named = object["food"].as_object().into_iter().flatten().map(|(name, count)| (&**name, count));
        let pairs = object["food"].as_array().into_iter().flatten();
        let paired = pairs.map(|pair| (pair[0].as_str().unwrap_or_default(), &pair[1]));
        let mut amounts = Self::default();
        for (name, count) in money.into_iter().chain(named).chain(paired) {
            amounts.add_one(name, count.as_i64().unwrap_or(0));
        }
        amounts
    }

    fn add_one(&mut self, name: &str, count: i64) {
        let sum = self.0.remove(name).unwrap_or(0) + count;
        if sum != 0 {
            self.0.insert(name.to_owned(), sum);
        }
    }

    pub(crate) fn add(&mut self, other: &Self) {
        other.0.iter().for_each(|(name, &count)| self.add_one(name, count));
    }

    pub(crate) fn negated(self) -> Self {
        Self(self.0.into_iter().map(|(name, count)| (name, -count)).collect())
    }
}

/// An input of any game.
#[derive(Hash, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Input {
    at: i64,
    r#do: String,
    lane: Option<i64>,
    angle: Option<i64>,
    level: Option<i64>,
    spot: Option<i64>,
}

pub(crate) fn digest(inputs: &[Input]) -> u64 {
    let mut hasher = DefaultHasher::new();
    inputs.hash(&mut hasher);
    hasher.finish()
}

/// The fields that matter here, of every kind of record.
#[derive(Default, Deserialize)]
#[serde(default)]
struct Record {
    kind: String,
    at: i64,
    player: Option<String>,
    session: String,
    rewarded: bool,
    charge: Value,
    choices: Vec<String>,
    inputs: Vec<Input>,
    hidden_seed: String,
    verdict: Value,
    progress: Value,
    payout: Value,
    request_id: String,
    change: Value,
    given: Value,
    reply: Value,
    save: Value,
    period: String,
}

/// Everything recorded of one session. A sound ledger has one start, and at most one settlement and payment.
#[derive(Default)]
pub(super) struct Session {
    pub(super) starts: Vec<Start>,
    /// Of its last move, or else the replies to its online inputs.
    pub(super) choices: Vec<String>,
    pub(super) settlements: Vec<Settlement>,
    pub(super) payments: Vec<Amounts>,
}

pub(super) struct Start {
    pub(super) player: String,
    pub(super) at: i64,
    pub(super) rewarded: bool,
    /// Null for Wind, which has no cap.
    pub(super) energy_spent: Option<i64>,
    has_save: bool,
}

pub(super) struct Settlement {
    pub(super) inputs: u64,
    pub(super) hidden_seed: String,
    pub(super) verdict: Value,
    pub(super) won_a_level: bool,
}

#[derive(Default)]
pub(crate) struct Books {
    pub(crate) events: u64,
    pub(super) sessions: BTreeMap<String, Session>,
    /// By player and request id.
    pub(super) transfers: BTreeMap<(String, String), Vec<Amounts>>,
    /// How often each player was paid for first clearing each level.
    pub(super) first_clears: BTreeMap<(String, u64), u32>,
    pub(super) wallets: BTreeMap<String, Amounts>,
    /// By player, the count of plays in the save after each settlement of the game that keeps one.
    pub(super) saves: BTreeMap<String, Vec<Option<u64>>>,
    /// By session, each change to the coins of its prize.
    pub(super) prizes: BTreeMap<String, Vec<i64>>,
    pub(super) closed_periods: Vec<String>,
    /// Records of kinds that this load should never cause.
    pub(super) strays: Vec<String>,
}

impl Books {
    pub(crate) fn read(export: impl BufRead) -> anyhow::Result<Self> {
        let mut books = Self::default();
        for line in export.lines() {
            books.events += 1;
            let record = serde_json::from_str(&line?);
            books.enter(record.with_context(|| format!("line {} of the export", books.events))?);
        }
        Ok(books)
    }

    fn enter(&mut self, record: Record) {
        let Record { at, rewarded, session: id, hidden_seed, verdict, .. } = record;
        let (player, sessions) = (record.player.unwrap_or_default(), &mut self.sessions);
        match record.kind.as_str() {
            "started" => {
                self.wallets.entry(player.clone()).or_default().add(&Amounts::of(&record.change["amounts"]));
                let energy_spent = record.charge["energy_spent"].as_i64();
                sessions.entry(id).or_default().starts.push(Start {
                    player,
                    at,
                    rewarded,
                    energy_spent,
                    has_save: !record.given.is_null(),
                });
            }
            "moved" => sessions.entry(id).or_default().choices = record.choices,
            "committed" => {
                self.wallets.entry(player).or_default().add(&Amounts::of(&record.change["amounts"]));
                sessions.entry(id).or_default().choices.push(record.reply.to_string());
            }
            "settled" => {
                if sessions.get(&id).is_some_and(|session| session.starts.iter().any(|start| start.has_save))
                {
                    self.saves.entry(player).or_default().push(record.save["after"]["plays"].as_u64());
                }
                let (inputs, won_a_level) = (digest(&record.inputs), !record.progress["stars"][0].is_null());
                let settlement = Settlement { inputs, hidden_seed, verdict, won_a_level };
                sessions.entry(id).or_default().settlements.push(settlement);
            }
            "paid" => {
                let rules = record.payout["rules"].as_array().into_iter().flatten();
                for rule in rules.filter(|rule| rule["rule"] == "first_clear") {
                    let level = rule["level"].as_u64().unwrap_or(0);
                    *self.first_clears.entry((player.clone(), level)).or_default() += 1;
                }
                let amounts = Amounts::of(&record.payout["amounts"]);
                self.wallets.entry(player).or_default().add(&amounts);
                sessions.entry(id).or_default().payments.push(amounts);
            }
            "granted" | "spent" | "transacted" => {
                let amounts = Amounts::of(&record.change["amounts"]);
                self.wallets.entry(player.clone()).or_default().add(&amounts);
                self.transfers.entry((player, record.request_id)).or_default().push(amounts);
            }
            "prize_paid" | "prize_reversed" => {
                self.wallets.entry(player).or_default().add(&Amounts::of(&record.change["amounts"]));
                self.prizes
                    .entry(id)
                    .or_default()
                    .push(record.change["amounts"]["coins"].as_i64().unwrap_or(0));
            }
            "reversed" => {
                self.wallets.entry(player).or_default().add(&Amounts::of(&record.change["amounts"]))
            }
            "period_closed" => self.closed_periods.push(record.period),
            "configured" | "took_over" | "unlocked" | "published" | "challenge_opened" | "ranked"
            | "table_awarded" => {}
            other => self.strays.push(format!("line {} of the export is of the kind {other:?}", self.events)),
        }
    }
}
