//! `ledger stats`.
//!
//! An event counts on the day that it happened, under its session's game and client. Every change to a wallet is
//! counted, so over the whole ledger the totals are what the wallets hold.

use std::collections::BTreeMap;

use comfy_table::{CellAlignment, Table, presets};
use serde::Serialize;
use serde_json::{Value, json};
use umpire_economy::{Amounts, Event, event::Start};
use umpire_games::GameKind;
use umpire_protocol::Reason;

use super::{desk::Call, log::Log, narration::listed, openings::Openings, times::Period};
use crate::{
    exit::Exit,
    terminal::{self, safe},
};

/// Clients name their own builds, so there is no end to the names. Past this many, new ones are counted together.
const MOST_CLIENTS: usize = 10_000;
const OTHER_CLIENTS: &str = "(others)";

/// Wider than a wallet's amounts, as it adds up many wallets.
#[derive(Default, Serialize)]
struct Sums {
    coins: i128,
    cash_cents: i128,
    xp: i128,
    food: BTreeMap<String, i128>,
}

#[derive(Default, Serialize)]
struct Tally {
    started: u64,
    practice: u64,
    verified: u64,
    /// With those that were accepted later.
    rejected: u64,
    causes: BTreeMap<Reason, u64>,
    accepted: u64,
    held: u64,
    refunded: u64,
    reversed: u64,
    #[serde(flatten)]
    net: Sums,
}

#[derive(Default)]
struct Stats {
    total: Tally,
    by_day: BTreeMap<jiff::civil::Date, Tally>,
    /// `None` is grants and spends.
    by_game: BTreeMap<Option<GameKind>, Tally>,
    /// Sessions only. `None` is those that named no client.
    by_client: BTreeMap<Option<String>, Tally>,
    by_kind: BTreeMap<&'static str, Sums>,
}

impl Sums {
    fn add(&mut self, change: &Amounts) {
        self.coins += i128::from(change.coins);
        self.cash_cents += i128::from(change.cash_cents);
        self.xp += i128::from(change.xp);
        for (name, count) in &change.food {
            *self.food.entry(name.clone()).or_default() += i128::from(*count);
        }
    }

    fn cells(&self) -> [String; 4] {
        [self.coins, self.cash_cents, self.xp, self.food.values().sum()].map(|sum| sum.to_string())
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
            Event::Held { .. } => self.held += 1,
            Event::Refunded(_) => self.refunded += 1,
            Event::Reversed(_) => self.reversed += 1,
            _ => {}
        }
        event.wallet_change().inspect(|change| self.net.add(change));
    }

    fn row(&self, name: &str) -> Vec<String> {
        let counts = [self.started, self.verified, self.rejected, self.accepted, self.held, self.reversed];
        let causes = listed(self.causes.iter().map(|(cause, count)| format!("{count} {cause}")), "");
        [safe(name)]
            .into_iter()
            .chain(counts.map(|count| count.to_string()))
            .chain(self.net.cells())
            .chain([causes])
            .collect()
    }
}

impl Stats {
    fn add(&mut self, day: jiff::civil::Date, start: Option<&Start>, event: &Event) {
        self.total.add(event);
        self.by_day.entry(day).or_default().add(event);
        self.by_game.entry(start.map(|start| start.setup.game())).or_default().add(event);
        if let Some(Start { client, .. }) = start {
            let has_room = self.by_client.len() < MOST_CLIENTS || self.by_client.contains_key(client);
            let client = if has_room { client.clone() } else { Some(OTHER_CLIENTS.to_owned()) };
            self.by_client.entry(client).or_default().add(event);
        }
        if let Some(change) = event.wallet_change().filter(|change| !change.is_nothing()) {
            self.by_kind.entry(event.kind()).or_default().add(change);
        }
    }

    /// Not built as a `Value`, which can't hold the widest sums.
    fn json(&self) -> impl Serialize {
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

    fn tables(&self) -> String {
        const SUMS: [&str; 4] = ["COINS", "CENTS", "XP", "FOOD"];
        const COUNTS: [&str; 6] = ["STARTED", "VERIFIED", "REJECTED", "ACCEPTED", "HELD", "REVERSED"];
        let heading = |name| [&[name][..], &COUNTS, &SUMS, &[CAUSES]].concat();
        let days = self.by_day.iter().map(|(day, tally)| tally.row(&day.to_string()));
        let games = self
            .by_game
            .iter()
            .map(|(game, tally)| tally.row(game.map_or("(grants, spends)", GameKind::name)));
        let clients = self
            .by_client
            .iter()
            .map(|(client, tally)| tally.row(client.as_deref().unwrap_or("(not given)")));
        let kinds = self.by_kind.iter().map(|(&kind, sums)| (kind, sums)).chain([("net", &self.total.net)]);
        let kinds = kinds.map(|(kind, sums)| [kind.to_owned()].into_iter().chain(sums.cells()).collect());
        [
            table(&heading("DAY"), days.chain([self.total.row("total")])),
            table(&heading("GAME"), games),
            table(&heading("CLIENT"), clients),
            table(&[&["WALLETS"][..], &SUMS].concat(), kinds),
        ]
        .join("\n\n")
    }
}

const CAUSES: &str = "CAUSES";

fn table(heading: &[&str], rows: impl Iterator<Item = Vec<String>>) -> String {
    let mut table = Table::new();
    table.load_style(presets::NOTHING).set_header(heading).add_rows(rows);
    for (index, column) in table.column_iter_mut().enumerate() {
        column.set_padding((0, 2));
        if index > 0 && heading[index] != CAUSES {
            column.set_cell_alignment(CellAlignment::Right);
        }
    }
    table.trim_fmt()
}

pub(super) fn run(call: &Call, period: &Period) -> anyhow::Result<Exit> {
    let stats = gather(call, period)?;
    if call.json { terminal::print_json(&stats.json()) } else { terminal::print(stats.tables()) }?;
    Ok(Exit::Fine)
}

fn gather(call: &Call, period: &Period) -> anyhow::Result<Stats> {
    let span = call.clock.span(period)?;
    let desk = call.connect()?;
    let (mut stats, mut openings) = (Stats::default(), Openings::new(&desk));
    Log::open(&desk, "stats")?.read(|stretch| {
        for record in &stretch.records {
            if span.holds(record.at) && record.event.entry().is_some() {
                stats.add(call.clock.date(record.at), openings.start(record)?, &record.event);
            } else {
                openings.note(record);
            }
        }
        Ok(())
    })?;
    Ok(stats)
}
