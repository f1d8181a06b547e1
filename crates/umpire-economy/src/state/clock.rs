//! The two things that change by time alone: energy and the day. Neither ever runs backwards.

use bincode::{Decode, Encode};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use umpire_core::Instant;

use crate::config::{DayRules, Energy};

/// Energy as of a moment. The next point is being earned from `since`.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema, Encode, Decode)]
pub struct Meter {
    pub amount: i64,
    pub since: Instant,
}

impl Meter {
    /// The meter at `now`, for a player whose last reading was `stored`.
    pub(crate) fn at(stored: Option<Self>, now: Instant, rules: &Energy) -> Self {
        let max = i64::from(rules.max);
        let Self { amount, since } = stored.unwrap_or(Self { amount: max, since: now });
        let gained = (now - since).max(0) / period_ms(rules);
        if amount + gained >= max {
            Self { amount: amount.max(max), since: since.max(now) }
        } else {
            Self { amount: amount + gained, since: since + gained * period_ms(rules) }
        }
    }

    pub(crate) fn plus(self, change: i64) -> Self {
        Self { amount: self.amount + change, ..self }
    }

    /// When the meter will have regained its way to `amount`, if it is below that and ever will.
    pub(crate) fn reaches(self, amount: i64, rules: &Energy) -> Option<Instant> {
        (self.amount < amount && amount <= rules.max.into())
            .then(|| self.since.saturating_add((amount - self.amount).saturating_mul(period_ms(rules))))
    }
}

fn period_ms(rules: &Energy) -> i64 {
    1_000 * i64::from(rules.regain_seconds)
}

/// A player's day, and how much of it they have used.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema, Encode, Decode)]
pub struct Day {
    /// Days since 1970 in the configured zone.
    pub number: i64,
    pub ends_at: Instant,
    pub free_plays: u32,
    pub rewarded_plays: u32,
}

impl Day {
    /// Counts a play as rewarded, unless the cap is reached. Returns whether it did.
    pub(crate) fn count_play(&mut self, cap: u32) -> bool {
        let rewarded = self.rewarded_plays < cap;
        self.rewarded_plays += u32::from(rewarded);
        rewarded
    }

    /// The day at `now`. A new one needs both a later date and the old one's end, so that neither a clock set
    /// back nor a change of zone brings it early.
    pub(crate) fn at(stored: Option<Self>, now: Instant, rules: &DayRules) -> Self {
        let end_of = |number: i64| rules.start_of(number + 1);
        match stored.map(|day| Self { ends_at: day.ends_at.max(end_of(day.number)), ..day }) {
            Some(day) if now < day.ends_at => day,
            _ => {
                let number = rules.number_at(now);
                Self { number, ends_at: end_of(number), free_plays: 0, rewarded_plays: 0 }
            }
        }
    }
}
