//! Times as people type them, and as they are shown.

use anyhow::{Context, anyhow, ensure};
use jiff::{Timestamp, fmt::temporal::DateTimeParser, tz::TimeZone};
use umpire_core::{Instant, LAST_INSTANT};
use umpire_explain::Clock;
use umpire_ledger::Span;

use super::time_phrase;
use crate::terminal;

pub(super) const HELP: &str = "A TIME may be 2026-12-24T18:00:00Z, \"2026-12-24 18:00\", 2026-12-24, Unix milliseconds, \
    now, today, yesterday, \"yesterday 9pm\", friday, \"2h ago\", \"this month\", \"last night\" (18:00 yesterday) or \
    \"this morning\" (06:00 today). A day, a week, a month or a year means its start.";

/// A stretch of time.
#[derive(clap::Args)]
pub(super) struct Period {
    /// From this time, such as "2026-12-24 18:00", yesterday, "last night" or "2h ago"
    #[arg(long, value_name = "TIME", allow_hyphen_values = true)]
    since: Option<String>,
    /// Up to, and not including, this time
    #[arg(long, value_name = "TIME", allow_hyphen_values = true)]
    until: Option<String>,
}

/// Reads the times in a command's options.
pub(super) struct Times {
    pub(super) clock: Clock,
    /// The present, if the user has set it.
    pub(super) set: Option<Instant>,
}

impl Times {
    pub(super) fn new(zone: Option<&str>, now: Option<&str>) -> anyhow::Result<Self> {
        let zone = match zone {
            None => TimeZone::UTC,
            Some(name) if name.eq_ignore_ascii_case("utc") => TimeZone::UTC,
            Some("local") => TimeZone::try_system().context("--tz: this machine's time zone is unknown")?,
            Some(name) => DateTimeParser::new().parse_time_zone(name).map_err(|_| {
                anyhow!("--tz: {name:?} is not a time zone: try Europe/Paris, +02:00 or local")
            })?,
        };
        let real = Self { clock: Clock(Timestamp::now().to_zoned(zone.clone())), set: None };
        let Some(now) = now else { return Ok(real) };
        let set = real.read("--now", now)?;
        Ok(Self { clock: Clock(Timestamp::from_millisecond(set)?.to_zoned(zone)), set: Some(set) })
    }

    /// Reads an option's time. If there was room for doubt, says on standard error how it was understood.
    pub(super) fn read(&self, option: &str, text: &str) -> anyhow::Result<Instant> {
        let at = self.instant(option, text)?;
        if text.parse::<i64>().is_err() && text.parse::<Timestamp>().is_err() {
            terminal::warn(format!("Taking {option} {text:?} as {}.", self.clock.show(at)));
        }
        Ok(at)
    }

    /// The same, for a time that is yet to come. A weekday alone is the last one, which must not pass for "at once".
    pub(super) fn read_ahead(&self, option: &str, text: &str) -> anyhow::Result<Instant> {
        let at = self.read(option, text)?;
        let is_past = at < self.clock.0.timestamp().as_millisecond() - 60_000;
        ensure!(
            !is_past,
            "{option} {text:?} is in the past: give a later time with its date, or leave it out"
        );
        Ok(at)
    }

    /// The end of something that begins now. A length of time, such as `7 days` or `in 2 weeks`, counts forwards.
    pub(super) fn read_end(&self, option: &str, text: &str) -> anyhow::Result<Instant> {
        let words = text.trim().to_lowercase();
        let length = words.trim_start_matches("in ").trim_start_matches("for ").parse::<jiff::Span>();
        let Some(length) = length.ok().filter(|length| length.is_positive()) else {
            return self.read_ahead(option, text);
        };
        let end = self.clock.0.checked_add(length).with_context(|| format!("{option} {text:?}"))?;
        self.read(option, &end.timestamp().to_string())
    }

    fn instant(&self, option: &str, text: &str) -> anyhow::Result<Instant> {
        let at = time_phrase::parse(text.trim(), &self.clock.0)
            .with_context(|| format!("{option} {text:?}"))?
            .as_millisecond();
        ensure!((0..=LAST_INSTANT).contains(&at), "{option} {text:?} is before 1970 or after 9998");
        Ok(at)
    }

    pub(super) fn span(&self, Period { since, until }: &Period) -> anyhow::Result<Span> {
        let since = since.as_deref().map(|text| self.read("--since", text)).transpose()?;
        let until = until.as_deref().map(|text| self.read("--until", text)).transpose()?;
        ensure!(
            since.zip(until).is_none_or(|(since, until)| since < until),
            "--since must be before --until, which is not included: a day means its start"
        );
        Ok(Span { since, until })
    }
}

#[cfg(test)]
mod tests {
    use super::Times;

    /// On a Friday.
    fn read(zone: &str, text: &str) -> String {
        let times = Times::new(Some(zone), Some("2026-12-25T09:30:00Z")).unwrap();
        match times.instant("--at", text) {
            Ok(at) => jiff::Timestamp::from_millisecond(at).unwrap().to_string(),
            Err(error) => format!("{error:#}"),
        }
    }

    #[test]
    fn times_are_read_as_people_type_them() {
        for (zone, text, expected) in [
            ("UTC", "2026-12-24T18:00:00.250+01:00", "2026-12-24T17:00:00.25Z"),
            ("UTC", "2026-12-24 18:00", "2026-12-24T18:00:00Z"),
            ("UTC", " 2026/12/24 ", "2026-12-24T00:00:00Z"),
            ("UTC", "2026-12-24 6pm", "2026-12-24T18:00:00Z"),
            ("UTC", "24 Dec 2026 18:00", "2026-12-24T18:00:00Z"),
            ("UTC", "1798135200000", "2026-12-24T18:00:00Z"),
            ("UTC", "now", "2026-12-25T09:30:00Z"),
            ("UTC", "Yesterday", "2026-12-24T00:00:00Z"),
            ("UTC", "yesterday 9pm", "2026-12-24T21:00:00Z"),
            ("UTC", "last night", "2026-12-24T18:00:00Z"),
            ("UTC", "this morning", "2026-12-25T06:00:00Z"),
            ("UTC", "2h ago", "2026-12-25T07:30:00Z"),
            ("UTC", "1 hour 30 minutes ago", "2026-12-25T08:00:00Z"),
            ("UTC", "3d", "2026-12-22T09:30:00Z"),
            ("UTC", "monday", "2026-12-21T00:00:00Z"),
            ("UTC", "08:15", "2026-12-25T08:15:00Z"),
            ("-05:00", "2026-12-24 18:00", "2026-12-24T23:00:00Z"),
            ("-05:00", "2026-12-24 18:00:00 UTC", "2026-12-24T18:00:00Z"),
            ("-10:00", "today", "2026-12-24T10:00:00Z"),
        ] {
            assert_eq!(read(zone, text), expected, "{text}");
        }
    }

    #[test]
    fn a_calendar_period_means_its_start() {
        for (text, expected) in [
            ("this month", "2026-12-01T00:00:00Z"),
            ("Last Month", "2026-11-01T00:00:00Z"),
            ("this week", "2026-12-21T00:00:00Z"),
            ("last week", "2026-12-14T00:00:00Z"),
            ("this year", "2026-01-01T00:00:00Z"),
            ("next year", "2027-01-01T00:00:00Z"),
            ("this hour", "2026-12-25T09:00:00Z"),
            ("november", "2026-11-01T00:00:00Z"),
            ("last december", "2025-12-01T00:00:00Z"),
            ("Sept 2025", "2025-09-01T00:00:00Z"),
            ("2026-11", "2026-11-01T00:00:00Z"),
        ] {
            assert_eq!(read("UTC", text), expected, "{text}");
        }
    }

    #[test]
    fn every_word_of_a_phrase_counts() {
        for (text, expected) in [
            ("last 7 days", "2026-12-18T09:30:00Z"),
            ("last hour", "2026-12-25T08:30:00Z"),
            ("the past week", "2026-12-18T09:30:00Z"),
            ("an hour ago", "2026-12-25T08:30:00Z"),
            ("-2d", "2026-12-23T09:30:00Z"),
            ("2 days ago 9am", "2026-12-23T09:00:00Z"),
            ("yesterday 12pm", "2026-12-24T12:00:00Z"),
            ("yesterday at 12am", "2026-12-24T00:00:00Z"),
            ("9.30 pm yesterday", "2026-12-24T21:30:00Z"),
            ("yesterday 18:00:00+02:00", "2026-12-24T16:00:00Z"),
            ("friday", "2026-12-25T00:00:00Z"),
            ("friday 6pm", "2026-12-18T18:00:00Z"),
            ("last friday", "2026-12-18T00:00:00Z"),
            ("this tues", "2026-12-22T00:00:00Z"),
            ("July 4th, 2026 6:05pm", "2026-07-04T18:05:00Z"),
            ("dec 31", "2026-12-31T00:00:00Z"),
            ("2026-1-5", "2026-01-05T00:00:00Z"),
            ("tomorrow", "2026-12-26T09:30:00Z"),
        ] {
            assert_eq!(read("UTC", text), expected, "{text}");
        }
        for text in
            ["this", "month", "3pm 12", "march 3 madness", "yesterday 25:00", "yesterday 13pm", "last x"]
        {
            assert!(read("UTC", text).contains("not a time"), "{text}: {}", read("UTC", text));
        }
    }

    #[test]
    fn a_date_with_no_year_is_not_taken_to_be_far_ahead() {
        let times = Times::new(None, Some("2027-01-15T12:00:00Z")).unwrap();
        assert_eq!(
            times.clock.show(times.instant("--since", "24 december").unwrap()),
            "2026-12-24 00:00:00 UTC"
        );
    }

    #[test]
    fn a_doubtful_time_is_refused() {
        for (zone, text, complaint) in [
            ("UTC", "01/02/2024", "either way round"),
            ("UTC", "01.02.2024 10:00", "either way round"),
            ("UTC", "01-02-24", "either way round"),
            ("UTC", "1798135200", "add 000"),
            ("UTC", "1798135200000000", "too large"),
            ("UTC", "yesterday 6pm PST", "use --tz"),
            ("UTC", "2026-02-30", "not a time"),
            ("UTC", "1969-12-31", "before 1970"),
            ("UTC", "", "not a time"),
            ("CET-1CEST,M3.5.0,M10.5.0/3", "2026-10-25 02:30", "the clocks change"),
        ] {
            let said = read(zone, text);
            assert!(said.contains(complaint), "{text}: {said}");
        }
    }

    #[test]
    fn a_shown_time_reads_back() {
        for zone in ["UTC", "+05:30"] {
            let times = Times::new(Some(zone), None).unwrap();
            assert_eq!(
                times.instant("--at", &times.clock.show(1_798_135_201_000)).unwrap(),
                1_798_135_201_000
            );
        }
    }
}
