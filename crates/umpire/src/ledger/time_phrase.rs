//! Reads a time as a person types it. Every word must be understood, or the whole phrase is refused.

use anyhow::{Context, anyhow, ensure};
use jiff::{
    Span, Timestamp, ToSpan, Zoned,
    civil::{Date, DateTime, Time},
    fmt::strtime::{self, BrokenDownTime},
    tz::{Offset, TimeZone},
};
use umpire_core::LEAST_LIKELY_INSTANT;

const NOT_A_TIME: &str = "it is not a time: try 2026-12-24, \"2026-12-24 18:00\", yesterday, \"2h ago\" or \
    \"this month\", and for a time zone, use --tz";
/// The longest phrase that could be understood has fewer.
const MOST_WORDS: usize = 16;

const DATES: [&str; 9] = ["%Y-%m-%d", "%Y-%m", "%d %b %Y", "%d %b", "%b %d", "%b %Y", "%b %d %Y", "%b", "%a"];
const TIMES: [&str; 7] = ["%H:%M", "%H.%M", "%H:%M:%S%.f", "%I %p", "%I:%M %p", "%I.%M %p", "%I:%M:%S %p"];
const NAMES: &str = "january february march april may june july august september october november december \
    monday tuesday wednesday thursday friday saturday sunday";

pub(super) fn parse(text: &str, now: &Zoned) -> anyhow::Result<Timestamp> {
    if let Ok(number) = text.parse::<i64>() {
        ensure!(
            number == 0 || number >= LEAST_LIKELY_INSTANT,
            "a number is Unix milliseconds, and this is too small: if it is seconds, add 000"
        );
        return Timestamp::from_millisecond(number)
            .map_err(|_| anyhow!("it is too large for Unix milliseconds"));
    }
    if let Ok(exact) = text.parse().or_else(|_| text.parse().map(|zoned: Zoned| zoned.timestamp())) {
        return Ok(exact);
    }
    let text = text.to_lowercase();
    if let Some(rest) = text.strip_suffix(" utc") {
        return parse(rest.trim(), &now.with_time_zone(TimeZone::UTC));
    }
    check_year_is_first(&text)?;
    let text = text.replace('/', "-");
    if let Some(at) = relative(&text, now) {
        return Ok(at.timestamp());
    }
    let (local, offset) = match text.parse::<DateTime>() {
        Ok(local) => (local, None),
        Err(_) => day_and_time(&text, now).context(NOT_A_TIME)?,
    };
    let zone = offset.map_or_else(|| now.time_zone().clone(), TimeZone::fixed);
    let zoned = zone.to_ambiguous_zoned(local);
    // A day has a start even where the clocks skip midnight.
    let zoned = if local.time() == Time::midnight() { zoned.compatible() } else { zoned.unambiguous() };
    Ok(zoned.map_err(|_| anyhow!("the clocks change then: add an offset, such as +01:00"))?.timestamp())
}

fn check_year_is_first(text: &str) -> anyhow::Result<()> {
    let date = text.split([' ', 't']).next().unwrap_or_default();
    let parts: Vec<_> = date.split(['-', '/', '.']).collect();
    let is_in_figures =
        date.contains('/') || parts.len() == 3 && parts.iter().all(|part| part.parse::<u16>().is_ok());
    ensure!(
        !is_in_figures || parts[0].len() == 4,
        "the day and the month could be either way round: write the year first, as in 2026-12-24"
    );
    Ok(())
}

/// A moment that is counted from the present one, such as `2h ago` or `the last 7 days`.
fn relative(text: &str, now: &Zoned) -> Option<Zoned> {
    let words: Vec<_> = text.split_whitespace().filter(|&word| word != "the").collect();
    let span = match words[..] {
        ["now"] => return Some(now.clone()),
        ["tomorrow"] => return now.tomorrow().ok(),
        ["this", "hour"] => return now.with().minute(0).second(0).subsec_nanosecond(0).build().ok(),
        // These mean a calendar's.
        ["last", "week" | "month" | "year"] => return None,
        ["last" | "past", unit] | ["a" | "an", unit, "ago"] if unit.chars().all(char::is_alphabetic) => {
            format!("1 {unit}")
        }
        ["last" | "past", ref span @ ..] => span.join(" "),
        _ => text.to_owned(),
    };
    now.checked_sub(span.parse::<Span>().ok()?.abs()).ok()
}

/// A day, a time of day, or both in either order. Also gives the time's offset, if it has one.
fn day_and_time(text: &str, now: &Zoned) -> Option<(DateTime, Option<Offset>)> {
    let today = now.date();
    match text {
        "last night" => return Some((today.yesterday().ok()?.at(18, 0, 0, 0), None)),
        "this morning" => return Some((today.at(6, 0, 0, 0), None)),
        _ => {}
    }
    let words = text.split([' ', ',']).filter(|word| !matches!(*word, "" | "at"));
    let words: Vec<_> = words.map(shortened).collect();
    if words.is_empty() || words.len() > MOST_WORDS {
        return None;
    }
    let splits = (0..=words.len()).rev().map(|middle| words.split_at(middle));
    splits.flat_map(|(first, last)| [(first, last), (last, first)]).find_map(|(day_words, time_words)| {
        let (time, offset) = time_of_day(&time_words.join(" "))?;
        Some((day(day_words, time, now)?.to_datetime(time), offset))
    })
}

/// `september` and `sept` as `sep`, and `4th` as `4`.
fn shortened(word: &str) -> &str {
    if word.len() >= 3 && NAMES.split(' ').any(|name| name.starts_with(word)) {
        return &word[..3];
    }
    let ordinal = ["st", "nd", "rd", "th"].iter().find_map(|ending| word.strip_suffix(ending));
    ordinal.filter(|number| number.parse::<u8>().is_ok()).unwrap_or(word)
}

fn time_of_day(text: &str) -> Option<(Time, Option<Offset>)> {
    match text {
        "" | "midnight" => return Some((Time::midnight(), None)),
        "noon" => return Some((Time::constant(12, 0, 0, 0), None)),
        _ => {}
    }
    let text = text.strip_suffix('z').map_or_else(|| text.to_owned(), |rest| format!("{rest}+00:00"));
    let formats = TIMES.iter().flat_map(|time| ["", " %:z", " %z"].map(|offset| format!("{time}{offset}")));
    let parsed = formats.into_iter().find_map(|format| strtime::parse(format, &text).ok())?;
    Some((parsed.to_time().ok()?, parsed.offset()))
}

/// The day that `words` name. `time` decides whether today's weekday means today.
fn day(words: &[&str], time: Time, now: &Zoned) -> Option<Date> {
    let today = now.date();
    // How many periods back or ahead.
    let (step, words) = match words {
        [] | ["today"] => return Some(today),
        ["yesterday"] => return today.yesterday().ok(),
        ["tomorrow"] => return today.tomorrow().ok(),
        [.., "ago"] => return relative(&words.join(" "), now).map(|then| then.date()),
        ["last", rest @ ..] => (Some(-1), rest),
        ["this", rest @ ..] => (Some(0), rest),
        ["next", rest @ ..] => (Some(1), rest),
        _ => (None, words),
    };
    let monday = today.checked_sub(today.weekday().to_monday_zero_offset().days()).ok()?;
    match (step, words) {
        (Some(step), ["week"]) => return monday.checked_add(step.weeks()).ok(),
        (Some(step), ["month"]) => return today.first_of_month().checked_add(step.months()).ok(),
        (Some(step), ["year"]) => return today.first_of_year().checked_add(step.years()).ok(),
        _ => {}
    }

    let text = words.join(" ");
    let parsed = DATES.iter().find_map(|format| strtime::parse(format, &text).ok())?;
    let Some(weekday) = parsed.weekday() else { return calendar_date(&parsed, step, today) };
    let this_weeks = monday.checked_add(weekday.to_monday_zero_offset().days()).ok()?;
    let weeks = match step {
        // A ledger holds the past, so a bare weekday is the latest one.
        None => -i32::from(this_weeks.to_datetime(time) > now.datetime()),
        Some(-1) => -i32::from(this_weeks >= today),
        Some(step) => step,
    };
    this_weeks.checked_add(weeks.weeks()).ok()
}

fn calendar_date(parsed: &BrokenDownTime, step: Option<i32>, today: Date) -> Option<Date> {
    let in_year = |year| Date::new(year, parsed.month()?, parsed.day().unwrap_or(1)).ok();
    if let Some(year) = parsed.year() {
        return in_year(year).filter(|_| step.is_none());
    }
    let this_years = in_year(today.year())?;
    let present = if parsed.day().is_some() { today } else { today.first_of_month() };
    let years = match step {
        // In January, "december" is the one that has just ended.
        None => -i16::from(this_years > today.checked_add(1.month()).ok()?),
        Some(-1) => -i16::from(this_years >= present),
        Some(0) => 0,
        Some(_) => i16::from(this_years <= present),
    };
    in_year(today.year() + years)
}
