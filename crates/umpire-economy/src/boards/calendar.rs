//! Which period each board is in at any moment, and under which rules.
//!
//! It is worked out from the configs alone, so every shard agrees. A change to a board's ranking, or to when days turn,
//! begins an *era* at the end of the running period. Its prizes, grace, fee and attempts change at once.

use std::{
    collections::BTreeMap,
    sync::{Arc, OnceLock},
};

use serde::{Deserialize, Serialize};
use umpire_core::{Instant, Refusal, names::as_listed};

use super::{PeriodId, PeriodKey, Table};
use crate::{
    Config,
    config::{BoardRules, DayRules, Keep},
};

/// One period of a board.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct BoardPeriod {
    pub key: PeriodKey,
    pub starts_at: Instant,
    /// None if it never does.
    pub ends_at: Option<Instant>,
    /// The rules that rank it. Their prizes, grace, fee and attempts may be out of date.
    pub ranked_by: Arc<BoardRules>,
    /// The rules that have those.
    pub terms: Arc<BoardRules>,
    /// As its tables have it.
    pub ranking: u32,
}

impl BoardPeriod {
    /// The last moment at which a replay may arrive, if there is one.
    pub fn deadline(&self) -> Option<Instant> {
        self.ends_at.map(|end| end + 60_000 * i64::from(self.terms.grace_minutes) - 1)
    }

    /// Whether no more replays can arrive in time.
    pub fn is_due(&self, now: Instant) -> bool {
        self.deadline().is_some_and(|deadline| deadline < now)
    }

    pub fn table(&self, split: Option<i64>) -> Table {
        Table { of: self.key.clone(), split, ranking: self.ranking, sums: self.ranked_by.keep == Keep::Sum }
    }
}

/// The periods of every board that a ledger has had.
#[derive(Debug, Default)]
pub struct Calendar {
    /// The config from each time on, as far as its boards or its days differ from the one before.
    timeline: Vec<(Instant, Arc<Config>)>,
    /// When the first config was recorded, and when the last was.
    recorded: Option<(Instant, Instant)>,
    /// They are worked out only when asked for, as opening a ledger goes through every config that it has had.
    boards: OnceLock<BTreeMap<String, Board>>,
}

#[derive(Debug)]
struct Board {
    eras: Vec<Era>,
    /// Its rules from each time on.
    terms: Vec<(Instant, Arc<BoardRules>)>,
    /// The stretches of time in which the config has it.
    offered: Vec<(Instant, Instant)>,
}

#[derive(Debug)]
struct Era {
    from: Instant,
    /// The day after the last era's end. It keeps a change of zone from giving two periods one id.
    first_day: i64,
    rules: Arc<BoardRules>,
    ranking: u32,
    days: DayRules,
}

/// A period's id, its start, and if it has an end, that and the day which then begins.
type Bounds = (PeriodId, Instant, Option<(Instant, i64)>);

impl Era {
    fn bounds(&self, now: Instant) -> Bounds {
        let day = self.days.number_at(now).max(self.first_day);
        let Some(days) = self.rules.period.days_around(day) else {
            return (PeriodId::EVER, self.from.max(0), None);
        };
        let first = days.start.max(self.first_day);
        let starts_at = if first == self.first_day { self.from } else { self.days.start_of(first) };
        (PeriodId { day: first }, starts_at, Some((self.days.start_of(days.end), days.end)))
    }
}

/// The last of some values to have begun by `now`, or else the first.
fn in_force<T>(values: &[T], now: Instant, begins: impl Fn(&T) -> Instant) -> &T {
    &values[values.partition_point(|value| begins(value) <= now).saturating_sub(1)]
}

impl Board {
    fn era(&self, now: Instant) -> &Era {
        in_force(&self.eras, now, |era| era.from)
    }

    /// Takes in the rules that it has from `since` until `until`.
    fn add(&mut self, since: Instant, until: Instant, rules: &BoardRules, days: &DayRules) {
        let (rules, ranking) = (Arc::new(rules.clone()), rules.ranking());
        let begins = match self.offered.last() {
            None => Some((Instant::MIN, i64::MIN)),
            Some(&(_, last_until)) => self.era(last_until - 1).bounds(last_until - 1).2,
        };
        if let Some((from, first_day)) = begins {
            // An era that has yet to begin is replaced.
            self.eras.retain(|era| era.from < from);
            if self.eras.last().is_none_or(|last| last.ranking != ranking || !last.days.has_clock_of(days)) {
                self.eras.push(Era { from, first_day, rules: rules.clone(), ranking, days: days.clone() });
            }
        }
        self.terms.push((since, rules));
        self.offered.push((since, until));
    }
}

impl Calendar {
    /// The calendar after a config was recorded `at`. `schedule` has the config from each time on, and counts from `since`.
    pub(crate) fn rescheduled(
        &self,
        at: Instant,
        since: Instant,
        schedule: impl Iterator<Item = (Instant, Arc<Config>)>,
    ) -> Self {
        let mut timeline = self.timeline.clone();
        for (begins, config) in schedule {
            let begins = begins.max(since);
            timeline.retain(|&(earlier, _)| earlier < begins);
            let is_same = |last: &Config| last.boards == config.boards && last.day.has_clock_of(&config.day);
            if timeline.last().is_none_or(|(_, last)| !is_same(last)) {
                timeline.push((begins, config));
            }
        }
        let recorded = self.recorded.map_or((at, at), |(first, last)| (first, last.max(at)));
        Self { timeline, recorded: Some(recorded), boards: OnceLock::new() }
    }

    fn boards(&self) -> &BTreeMap<String, Board> {
        self.boards.get_or_init(|| {
            let mut boards = BTreeMap::new();
            for (index, (since, config)) in self.timeline.iter().enumerate() {
                let until = self.timeline.get(index + 1).map_or(Instant::MAX, |&(next, _)| next);
                for (name, rules) in &config.boards {
                    let new = || Board { eras: Vec::new(), terms: Vec::new(), offered: Vec::new() };
                    boards.entry(name.clone()).or_insert_with(new).add(*since, until, rules, &config.day);
                }
            }
            boards
        })
    }

    /// Whether the ledger has never had a board.
    pub fn is_empty(&self) -> bool {
        self.boards().is_empty()
    }

    /// The boards that there are at `now` or have been, but none that is only scheduled.
    fn known(&self, now: Instant) -> impl Iterator<Item = (&String, &Board)> + Clone {
        let now = self.recorded.map_or(now, |(_, last)| last.max(now));
        self.boards().iter().filter(move |(_, board)| board.offered[0].0 <= now)
    }

    /// The proper name of a board, or a refusal that lists them.
    pub fn named<'a>(&'a self, name: &'a str, now: Instant) -> Result<&'a str, Refusal> {
        let names = self.known(now).map(|(name, _)| name);
        let name = as_listed(name, names.clone());
        if names.clone().any(|known| known == name) {
            return Ok(name);
        }
        let known = umpire_core::words::listed(names.cloned(), "none");
        Err(Refusal::not_found(format!("there is no board \"{name:.40}\". The boards are: {known}")))
    }

    /// The period that `moment` is in, with its terms as they are at `now`, or were at its end.
    pub fn period(&self, name: &str, moment: Instant, now: Instant) -> Option<BoardPeriod> {
        let board = self.boards().get(name)?;
        let era = board.era(moment);
        let (period, starts_at, end) = era.bounds(moment);
        let ends_at = end.map(|(end, _)| end);
        let last_moment = ends_at.map_or(now, |end| now.min(end - 1));
        // Prizes that came with another length of period, such as a month's in place of a day's, wait for that period.
        let fitting = board
            .terms
            .iter()
            .rfind(|(since, terms)| *since <= last_moment && terms.period == era.rules.period);
        let terms = fitting.map_or(&era.rules, |(_, terms)| terms);
        Some(BoardPeriod {
            key: PeriodKey { board: name.to_owned(), period },
            starts_at,
            ends_at,
            ranked_by: era.rules.clone(),
            terms: terms.clone(),
            ranking: era.ranking,
        })
    }

    /// The present period, or the last one of a board that has been removed.
    pub fn latest(&self, name: &str, now: Instant) -> Option<BoardPeriod> {
        let (_, until) = in_force(&self.boards().get(name)?.offered, now, |&(since, _)| since);
        self.period(name, now.min(until - 1), now)
    }

    /// The period before another, if there is one.
    pub fn before(&self, period: &BoardPeriod, now: Instant) -> Option<BoardPeriod> {
        self.period(&period.key.board, period.starts_at - 1, now).filter(|earlier| earlier.key != period.key)
    }

    /// The period with this id, if the board has one.
    pub fn find(&self, key: &PeriodKey, now: Instant) -> Option<BoardPeriod> {
        self.boards().get(&key.board)?.eras.iter().find_map(|era| {
            let start = if key.period == PeriodId::EVER { 0 } else { era.days.start_of(key.period.day) };
            let moment = if key.period.day == era.first_day { era.from } else { start.max(era.from) };
            self.period(&key.board, moment, now).filter(|period| period.key == *key)
        })
    }

    /// Whether a period was over before the ledger had its board.
    pub fn predates_board(&self, period: &BoardPeriod) -> bool {
        let since = self.boards().get(&period.key.board).map(|board| board.offered[0].0);
        period.ends_at.is_some_and(|end| Some(end) <= since.max(self.recorded.map(|(first, _)| first)))
    }

    /// For each board, the last of its periods in which no more replays can arrive.
    pub fn last_due(&self, now: Instant) -> impl Iterator<Item = BoardPeriod> {
        self.known(now).filter_map(move |(name, _)| {
            let mut periods =
                std::iter::successors(self.latest(name, now), |period| self.before(period, now));
            periods.find(|period| period.is_due(now)).filter(|period| !self.predates_board(period))
        })
    }

    /// The periods at `now` that keep an earlier ranking than the one that `config` has for their board.
    pub fn ranked_otherwise(&self, config: &Config, now: Instant) -> impl Iterator<Item = BoardPeriod> {
        let boards = config.boards.iter();
        boards.filter_map(move |(name, rules)| {
            self.period(name, now, now).filter(|period| period.ranking != rules.ranking())
        })
    }
}
