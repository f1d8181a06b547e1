//! Actual against predicted.

use std::collections::{BTreeMap, HashMap};

use serde::Serialize;
use umpire_core::{Code, GameId, Instant, PlayerId, SessionId, Status, Verdict, words::count};
use umpire_economy::{Amounts, Event};

use super::Trial;

/// What games paid, before any reversal, and what their starts cost.
#[derive(Default, Clone, PartialEq, Serialize)]
pub struct Totals {
    pub coins: i128,
    pub xp: i128,
    pub cash_cents: i128,
    pub food: BTreeMap<String, i128>,
    pub assets: BTreeMap<String, i128>,
    pub starts: i128,
    /// Those that were not practice.
    pub rewarded_starts: i128,
    pub energy_spent: i128,
    /// Rewards that were put aside for review. Any that was then approved is among the amounts.
    pub held: i128,
}

impl Totals {
    fn add(&mut self, event: &Event) {
        match event {
            Event::Started(start) => {
                self.starts += 1;
                self.rewarded_starts += i128::from(start.rewarded);
                self.energy_spent -= i128::from(event.energy_change());
            }
            Event::Held { .. } => self.held += 1,
            Event::Paid { payout, .. } => {
                let Amounts { coins, cash_cents, xp, food, assets } = &payout.amounts;
                self.coins += i128::from(*coins);
                self.xp += i128::from(*xp);
                self.cash_cents += i128::from(*cash_cents);
                for (name, amount) in food {
                    *self.food.entry(name.clone()).or_default() += i128::from(*amount);
                }
                for (name, amount) in assets {
                    *self.assets.entry(name.clone()).or_default() += i128::from(*amount);
                }
            }
            _ => {}
        }
    }

    /// Each currency, with all food as one.
    fn currencies(&self) -> impl Iterator<Item = (&str, i128)> {
        let built_in = [
            ("coins", self.coins),
            ("xp", self.xp),
            ("cash_cents", self.cash_cents),
            ("food", self.food.values().sum()),
        ];
        built_in.into_iter().chain(self.assets.iter().map(|(name, amount)| (name.as_str(), *amount)))
    }
}

/// The totals of the whole period, or of one game, day or player.
#[derive(Default, Serialize)]
pub struct Comparison {
    pub actual: Totals,
    pub predicted: Totals,
}

impl Comparison {
    /// Each currency that either side has, with its actual and its predicted amount.
    pub fn currencies(&self) -> Vec<(&str, i128, i128)> {
        let mut rows: Vec<_> = self.actual.currencies().map(|(name, amount)| (name, amount, 0)).collect();
        for (name, amount) in self.predicted.currencies() {
            match rows.iter_mut().find(|(other, ..)| *other == name) {
                Some(row) => row.2 = amount,
                None => rows.push((name, 0, amount)),
            }
        }
        rows.retain(|&(_, actual, predicted)| actual != 0 || predicted != 0);
        rows
    }
}

/// How many there are of something, and the earliest few in each shard's order.
#[derive(Serialize)]
pub struct Sample<T> {
    pub count: u64,
    /// The count, by a refusal's code or a replay's game.
    pub by_cause: BTreeMap<String, u64>,
    pub items: Vec<T>,
    #[serde(skip)]
    limit: usize,
}

impl<T> Sample<T> {
    fn new(limit: usize) -> Self {
        Self { count: 0, by_cause: BTreeMap::new(), items: Vec::new(), limit }
    }

    pub(super) fn add(&mut self, cause: &str, item: T) {
        self.count += 1;
        *self.by_cause.entry(cause.to_owned()).or_default() += 1;
        if self.items.len() < self.limit {
            self.items.push(item);
        }
    }
}

/// Something that really happened, and would have been refused.
#[derive(Serialize)]
pub struct Refused {
    pub session: SessionId,
    pub player: PlayerId,
    pub at: Instant,
    /// The kind of its event.
    pub kind: &'static str,
    pub game: Option<GameId>,
    pub code: Code,
    pub detail: String,
}

/// A real replay that the module on trial judges differently.
#[derive(Serialize)]
pub struct Rescored {
    pub session: SessionId,
    pub player: PlayerId,
    pub actual: Verdict,
    pub predicted: Verdict,
}

/// One of the players whose rewards would change most.
#[derive(Serialize)]
pub struct Affected {
    pub player: PlayerId,
    #[serde(flatten)]
    pub totals: Comparison,
}

/// The prediction pays these nothing, though their players would have played the game that they were dealt.
#[derive(Default, Serialize)]
pub struct Misfits {
    pub count: u64,
    /// What they really paid.
    pub paid: Amounts,
}

/// All that a prediction found.
#[derive(Serialize)]
pub struct Report {
    pub since: Option<Instant>,
    pub until: Option<Instant>,
    #[serde(flatten)]
    pub totals: Comparison,
    /// Settlements and approvals that would have paid anything else.
    pub payouts_changed: u64,
    pub by_game: BTreeMap<GameId, Comparison>,
    pub by_day: BTreeMap<String, Comparison>,
    pub players_affected: u64,
    pub players: Vec<Affected>,
    pub refused_starts: Sample<Refused>,
    /// Spends, grants, transactions and corrections.
    pub refused_changes: Sample<Refused>,
    pub replays_tried: u64,
    pub rescored: Sample<Rescored>,
    /// What the prediction can't know, in words.
    pub unknown: Vec<String>,
    /// Real plays that would have been dealt another game, and whose inputs don't fit it.
    pub misfits: Misfits,
    /// Starts under a config that was scheduled with an end.
    #[serde(skip)]
    pub(super) scheduled: u64,
    #[serde(skip)]
    pub(super) not_judged_again: u64,
    #[serde(skip)]
    pub(super) has_saves: bool,
    #[serde(skip)]
    by_player: HashMap<PlayerId, Comparison>,
}

impl Report {
    pub(super) fn new(Trial { span, limit, .. }: &Trial<'_>) -> Self {
        Self {
            since: span.since,
            until: span.until,
            totals: Comparison::default(),
            payouts_changed: 0,
            by_game: BTreeMap::new(),
            by_day: BTreeMap::new(),
            players_affected: 0,
            players: Vec::new(),
            refused_starts: Sample::new(*limit),
            refused_changes: Sample::new(*limit),
            replays_tried: 0,
            rescored: Sample::new(*limit),
            unknown: Vec::new(),
            misfits: Misfits::default(),
            scheduled: 0,
            not_judged_again: 0,
            has_saves: false,
            by_player: HashMap::new(),
        }
    }

    /// Counts one decision, as it was and as it would have been. Only a session's has a game, and counts.
    pub(super) fn add(
        &mut self,
        player: &PlayerId,
        game: Option<&GameId>,
        day: jiff::civil::Date,
        actual: &[&Event],
        predicted: &[Event],
    ) {
        let Some(game) = game else { return };
        let comparisons = [
            &mut self.totals,
            self.by_game.entry(game.clone()).or_default(),
            self.by_day.entry(day.to_string()).or_default(),
            self.by_player.entry(player.clone()).or_default(),
        ];
        for comparison in comparisons {
            actual.iter().for_each(|event| comparison.actual.add(event));
            predicted.iter().for_each(|event| comparison.predicted.add(event));
        }
        self.payouts_changed += u64::from(paid(actual.iter().copied()) != paid(predicted.iter()));
    }

    /// Counts a decision on a session that would have had another setup.
    pub(super) fn add_dealt_otherwise(&mut self, actual: &[&Event], predicted: &[Event]) {
        let status = |event: &Event| {
            if let Event::Settled(settled) = event { Some(settled.verdict.status) } else { None }
        };
        if (status(actual[0]), predicted.first().and_then(status))
            == (Some(Status::Verified), Some(Status::Rejected))
        {
            self.misfits.count += 1;
            paid(actual.iter().copied()).into_iter().for_each(|amounts| self.misfits.paid.add(amounts));
        }
    }

    pub(super) fn finish(&mut self) {
        // Currencies are worth different amounts, so each counts by the player's share of all that was paid in it.
        let scales: HashMap<_, _> = self
            .totals
            .currencies()
            .into_iter()
            .map(|(name, actual, predicted)| (name, actual.max(predicted)))
            .collect();
        let weigh = |totals: &Comparison| -> f64 {
            let changes = totals.currencies().into_iter();
            changes
                .map(|(name, actual, predicted)| (predicted - actual).abs() as f64 / scales[name] as f64)
                .sum()
        };
        let changed = self.by_player.drain().filter(|(_, totals)| totals.actual != totals.predicted);
        let mut players: Vec<_> =
            changed.map(|(player, totals)| (weigh(&totals), Affected { player, totals })).collect();
        players
            .sort_by(|one, other| other.0.total_cmp(&one.0).then_with(|| one.1.player.cmp(&other.1.player)));
        self.players_affected = players.len() as u64;
        self.players =
            players.into_iter().take(self.refused_starts.limit).map(|(_, player)| player).collect();

        self.unknown = vec![
            "Plays that were never made. A start that was really refused left no record, so a more generous config \
             would pay more than this shows."
                .to_owned(),
            "How players would have played and spent, had they seen other costs and rewards.".to_owned(),
        ];
        self.unknown.extend(self.misfits.warning());
        if self.has_saves {
            self.unknown.push(
                "How saves would have differed. Each play's `settle` is given the save that it really found."
                    .to_owned(),
            );
        }
        if self.scheduled > 0 {
            let starts = count(self.scheduled, "start");
            self.unknown.push(format!("How you would have changed the keys that were scheduled with an end. They stand, for {starts}."));
        }
        if self.not_judged_again > 0 {
            let replays = count(self.not_judged_again, "replay");
            self.unknown.push(format!(
                "The new verdicts of {replays} that are no longer kept. Their old ones stand."
            ));
        }
    }
}

impl Misfits {
    /// What they mean for the totals, if there are any.
    fn warning(&self) -> Option<String> {
        (self.count > 0).then(|| {
            format!(
                "What {} would have paid from another setup, such as a lower open level. Their real inputs don't fit that, so \
                 they count as rejected, and the prediction is too low by about what they really paid: {}.",
                count(self.count, "play"),
                self.paid
            )
        })
    }
}

fn paid<'a>(mut events: impl Iterator<Item = &'a Event>) -> Option<&'a Amounts> {
    events.find_map(|event| if let Event::Paid { payout, .. } = event { Some(&payout.amounts) } else { None })
}
