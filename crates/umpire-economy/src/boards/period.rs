//! The names of a board's periods, and the days that each covers.

use std::{fmt, ops::Range, str::FromStr};

use bincode::{Decode, Encode};
use jiff::{SignedDuration, civil::Date};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use umpire_core::text_in_json;

use crate::config::PeriodLength;

const EPOCH: Date = Date::constant(1970, 1, 1);
/// The first of January 1970 was a Thursday.
const EPOCH_WEEKDAY: i64 = 3;

/// A period, by its first day. In text it is that date, or `ever`.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Encode, Decode)]
pub struct PeriodId {
    /// In days since 1970.
    pub day: i64,
}

impl PeriodId {
    /// Of the period that never ends.
    pub const EVER: Self = Self { day: i32::MIN as i64 };
}

/// A cursor may hold any day at all.
fn date_of(day: i64) -> Date {
    EPOCH.saturating_add(SignedDuration::from_secs(day.saturating_mul(86_400)))
}

impl fmt::Display for PeriodId {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        if *self == Self::EVER { formatter.pad("ever") } else { date_of(self.day).fmt(formatter) }
    }
}

impl FromStr for PeriodId {
    type Err = jiff::Error;

    fn from_str(text: &str) -> Result<Self, jiff::Error> {
        if text == "ever" {
            return Ok(Self::EVER);
        }
        Ok(Self { day: Date::strptime("%Y-%m-%d", text)?.duration_since(EPOCH).as_hours() / 24 })
    }
}

text_in_json!(PeriodId, "period", "pattern": "^(ever|[0-9]{4}-[0-9]{2}-[0-9]{2})$");

/// One period of one board.
#[derive(
    Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize, JsonSchema, Encode, Decode,
)]
pub struct PeriodKey {
    pub board: String,
    pub period: PeriodId,
}

impl fmt::Display for PeriodKey {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.period {
            PeriodId::EVER => formatter.write_str(&self.board),
            period => write!(formatter, "{} of {period}", self.board),
        }
    }
}

impl PeriodLength {
    /// The days of the period that has this day. None if it never ends.
    pub(super) fn days_around(self, day: i64) -> Option<Range<i64>> {
        let (days_before, length) = match self {
            Self::Day => (0, 1),
            Self::Week => ((day + EPOCH_WEEKDAY).rem_euclid(7), 7),
            Self::Month => (i64::from(date_of(day).day()) - 1, date_of(day).days_in_month().into()),
            Self::Ever => return None,
        };
        let first = day - days_before;
        Some(first..first + length)
    }
}
