//! When a day turns, and what it allows.

use std::sync::LazyLock;

use jiff::{
    Span, Timestamp,
    civil::{Date, Time},
    tz::{TimeZone, TimeZoneDatabase},
};
use umpire_core::{Instant, section};
use umpire_games::economy::{Fault, check_within};

const DAY_MS: i64 = 86_400_000;

/// Not the machine's own, which may be older or newer than another process's.
static ZONES: LazyLock<TimeZoneDatabase> = LazyLock::new(TimeZoneDatabase::bundled);

section!(
    /// When a day turns, and what it allows in the games that share its plays.
    DayRules {
        rewarded_plays: u32 = 3,
        free_plays: u32 = 1,
        /// In place of `zone`: how far the day's clock is ahead of UTC, all year.
        utc_offset_minutes: i32 = 0,
        /// A time zone by its name, such as "Europe/Berlin".
        #[serde(skip_serializing_if = "Option::is_none")]
        zone: Option<String> = None,
        /// The time at which a day begins, such as "04:00". By default, midnight.
        #[serde(skip_serializing_if = "Option::is_none")]
        starts: Option<String> = None,
    }
);

impl DayRules {
    /// Whether days turn at the same times under both.
    pub(crate) fn has_clock_of(&self, other: &Self) -> bool {
        (self.utc_offset_minutes, &self.zone, &self.starts)
            == (other.utc_offset_minutes, &other.zone, &other.starts)
    }

    pub(crate) fn check(&self) -> Result<(), Fault> {
        check_within("day.utc_offset_minutes", self.utc_offset_minutes, -1_439, 1_439)?;
        let fault = |key: &str, problem: &str| Err((format!("day.{key}"), problem.to_owned()));
        if self.zone.is_some() && self.zone().is_none() {
            fault("zone", "expected the name of a time zone, such as \"Europe/Berlin\"")
        } else if self.zone.is_some() && self.utc_offset_minutes != 0 {
            fault("zone", "`utc_offset_minutes` is set too: keep only one of them")
        } else if self.starts().is_none() {
            fault("starts", "expected a time of day, such as \"04:00\"")
        } else {
            Ok(())
        }
    }

    fn zone(&self) -> Option<TimeZone> {
        ZONES.get(self.zone.as_deref()?).ok().filter(|zone| !zone.is_unknown())
    }

    fn starts(&self) -> Option<Time> {
        self.starts.as_deref().map_or(Some(Time::MIN), |text| Time::strptime("%H:%M", text).ok())
    }

    /// When the day with this number begins. A time that summer time skips comes an hour later, and one that it repeats
    /// is the first of the two.
    pub(crate) fn start_of(&self, number: i64) -> Instant {
        let starts = self.starts().unwrap_or_default();
        let in_zone = |zone: TimeZone| {
            let date = Date::constant(1970, 1, 1).checked_add(Span::new().try_days(number).ok()?).ok()?;
            zone.to_timestamp(date.to_datetime(starts)).ok().map(Timestamp::as_millisecond)
        };
        let minutes =
            60 * i64::from(starts.hour()) + i64::from(starts.minute()) - i64::from(self.utc_offset_minutes);
        self.zone().and_then(in_zone).unwrap_or(number * DAY_MS + 60_000 * minutes)
    }

    /// The date of the day that `now` is in, in days since 1970.
    pub fn number_at(&self, now: Instant) -> i64 {
        // No zone is a whole day ahead of UTC.
        let mut number = now.div_euclid(DAY_MS) + 1;
        while self.start_of(number) > now {
            number -= 1;
        }
        number
    }
}
