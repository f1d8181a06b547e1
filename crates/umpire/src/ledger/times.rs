//! Times as people type them, and as they are shown.

use anyhow::{Context, anyhow, bail, ensure};
use jiff::{
    Timestamp, ToSpan, Zoned, civil,
    fmt::temporal::DateTimeParser,
    tz::{Offset, TimeZone},
};
use umpire_ledger::Span;
use umpire_protocol::{Instant, LAST_INSTANT};

use crate::terminal;

pub(super) const HELP: &str = "A TIME may be 2026-12-24T18:00:00Z, \"2026-12-24 18:00\", 2026-12-24, Unix milliseconds, \
    now, today, yesterday, \"yesterday 9pm\", friday, \"2h ago\", \"last night\" (18:00 yesterday) or \"this morning\" \
    (06:00 today). A day means its start.";
const EXAMPLES: &str = "try 2026-12-24, \"2026-12-24 18:00\", yesterday or \"2h ago\"";
/// As milliseconds this is in 1973, and as seconds, past the year 5000.
const LEAST_MILLISECONDS: i64 = 100_000_000_000;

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

/// The present, in the user's time zone.
pub(super) struct Clock {
    now: Zoned,
    /// The present, if the user has set it.
    pub(super) set: Option<Instant>,
}

impl Clock {
    pub(super) fn new(zone: Option<&str>, now: Option<&str>) -> anyhow::Result<Self> {
        let zone = match zone {
            None => TimeZone::UTC,
            Some(name) if name.eq_ignore_ascii_case("utc") => TimeZone::UTC,
            Some("local") => TimeZone::try_system().context("--tz: this machine's time zone is unknown")?,
            Some(name) => DateTimeParser::new().parse_time_zone(name).map_err(|_| {
                anyhow!("--tz: {name:?} is not a time zone: try Europe/Paris, +02:00 or local")
            })?,
        };
        let real = Self { now: Timestamp::now().to_zoned(zone.clone()), set: None };
        let Some(now) = now else { return Ok(real) };
        let set = real.read("--now", now)?;
        Ok(Self { now: Timestamp::from_millisecond(set)?.to_zoned(zone), set: Some(set) })
    }

    pub(super) fn now(&self) -> Instant {
        self.now.timestamp().as_millisecond()
    }

    /// Reads an option's time. If there was room for doubt, says on standard error how it was understood.
    pub(super) fn read(&self, option: &str, text: &str) -> anyhow::Result<Instant> {
        let at = self.instant(option, text)?;
        if text.parse::<i64>().is_err() && text.parse::<Timestamp>().is_err() {
            terminal::warn(format!("Taking {option} {text:?} as {}.", self.show(at)));
        }
        Ok(at)
    }

    fn instant(&self, option: &str, text: &str) -> anyhow::Result<Instant> {
        let at =
            parse(text.trim(), &self.now).with_context(|| format!("{option} {text:?}"))?.as_millisecond();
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

    fn zoned(&self, at: Instant) -> Zoned {
        let at = Timestamp::from_millisecond(at).unwrap_or(Timestamp::MAX);
        at.to_zoned(self.now.time_zone().clone())
    }

    /// To the second, in a form that can be typed back.
    pub(super) fn show(&self, at: Instant) -> String {
        let at = self.zoned(at);
        at.strftime(if at.offset() == Offset::UTC { "%F %T UTC" } else { "%F %T%:z" }).to_string()
    }

    pub(super) fn date(&self, at: Instant) -> civil::Date {
        self.zoned(at).date()
    }
}

fn parse(text: &str, now: &Zoned) -> anyhow::Result<Timestamp> {
    if let Ok(number) = text.parse::<i64>() {
        ensure!(
            number == 0 || number >= LEAST_MILLISECONDS,
            "a number is Unix milliseconds, and this is too small: if it is seconds, add 000"
        );
        return Timestamp::from_millisecond(number)
            .map_err(|_| anyhow!("it is too large for Unix milliseconds"));
    }
    if let Ok(exact) = text.parse() {
        return Ok(exact);
    }
    if let Ok(zoned) = text.parse::<Zoned>() {
        return Ok(zoned.timestamp());
    }
    let text = text.to_lowercase();
    if let Some(rest) = text.strip_suffix(" utc") {
        return parse(rest.trim(), &now.with_time_zone(TimeZone::UTC));
    }
    if let Ok(span) = text.parse::<jiff::Span>() {
        return Ok(now.checked_sub(span.abs())?.timestamp());
    }
    let today = now.date();
    let local = match text.as_str() {
        "now" => return Ok(now.timestamp()),
        "today" => return Ok(now.start_of_day()?.timestamp()),
        "yesterday" => return Ok(now.yesterday()?.start_of_day()?.timestamp()),
        "last night" => today.yesterday()?.at(18, 0, 0, 0),
        "this morning" => today.at(6, 0, 0, 0),
        _ => match numeric(&text)? {
            Some(local) => local,
            None => return english(&text, now),
        },
    };
    let zoned = now.time_zone().to_ambiguous_zoned(local);
    // A day has a start even where the clocks skip midnight.
    let zoned =
        if local.time() == civil::Time::midnight() { zoned.compatible() } else { zoned.unambiguous() };
    Ok(zoned.map_err(|_| anyhow!("the clocks change then: add an offset, such as +01:00"))?.timestamp())
}

/// A date in figures, with or without a time. None, if the text doesn't begin with one.
fn numeric(text: &str) -> anyhow::Result<Option<civil::DateTime>> {
    let date = text.split([' ', 't']).next().unwrap_or_default();
    let parts: Vec<_> = date.split(['-', '/', '.']).collect();
    let all_figures = parts.iter().all(|part| part.parse::<u16>().is_ok());
    if !(date.contains('/') || all_figures && parts.len() == 3) {
        return Ok(None);
    }
    ensure!(
        parts[0].len() == 4,
        "the day and the month could be either way round: write the year first, as in 2026-12-24"
    );
    match text.replace('/', "-").parse() {
        Ok(local) => Ok(Some(local)),
        // Such as `2026-12-24 6pm`.
        Err(_) if date.contains('-') => Ok(None),
        Err(_) => bail!("it is not a time: {EXAMPLES}"),
    }
}

fn english(text: &str, now: &Zoned) -> anyhow::Result<Timestamp> {
    let read = |text: &str| interim::parse_date_string(text, now.clone(), interim::Dialect::Uk).ok();
    let time = read(text).with_context(|| format!("it is not a time: {EXAMPLES}"))?;
    // The parser stops where it is content, and would silently drop a zone's name.
    if let Some((start, word)) = text.rsplit_once(' ')
        && word != "am"
        && word.chars().all(char::is_alphabetic)
        && read(start).as_ref() == Some(&time)
    {
        bail!("{word:?} is not understood: for a time zone, use --tz");
    }
    // A ledger holds the past, so a bare weekday is the last one.
    let is_weekday =
        ["mon", "tue", "wed", "thu", "fri", "sat", "sun"].iter().any(|day| text.starts_with(day));
    Ok(if is_weekday && time > *now { time.checked_sub(1.week())? } else { time }.timestamp())
}

#[cfg(test)]
mod tests {
    use super::Clock;

    /// On a Friday.
    fn read(zone: &str, text: &str) -> String {
        let clock = Clock::new(Some(zone), Some("2026-12-25T09:30:00Z")).unwrap();
        match clock.instant("--at", text) {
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
            let clock = Clock::new(Some(zone), None).unwrap();
            assert_eq!(clock.instant("--at", &clock.show(1_798_135_201_000)).unwrap(), 1_798_135_201_000);
        }
    }
}
