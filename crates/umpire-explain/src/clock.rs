//! Times as they are shown.

use jiff::{Timestamp, Zoned, civil::Date, tz::Offset};
use umpire_core::Instant;

/// The present, in the reader's time zone.
pub struct Clock(pub Zoned);

impl Clock {
    /// The present.
    pub fn now(&self) -> Instant {
        self.0.timestamp().as_millisecond()
    }

    fn zoned(&self, at: Instant) -> Zoned {
        let at = Timestamp::from_millisecond(at).unwrap_or(Timestamp::MAX);
        at.to_zoned(self.0.time_zone().clone())
    }

    /// To the second, in a form that can be typed back.
    pub fn show(&self, at: Instant) -> String {
        let at = self.zoned(at);
        at.strftime(if at.offset() == Offset::UTC { "%F %T UTC" } else { "%F %T%:z" }).to_string()
    }

    /// The date of an instant.
    pub fn date(&self, at: Instant) -> Date {
        self.zoned(at).date()
    }
}
