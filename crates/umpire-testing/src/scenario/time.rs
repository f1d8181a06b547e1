//! A scenario's times, which are written for people.

use jiff::{Span, SpanRelativeTo, Timestamp};
use serde_json::Value;
use umpire_core::{Instant, LAST_INSTANT, Refusal};

/// 2027-01-15T12:00:00Z.
pub(super) const BEGINNING: Instant = 1_800_014_400_000;

/// Reads a moment. It must have its offset, so that a scenario means the same on every machine.
pub(super) fn moment(text: &str) -> Result<Instant, Refusal> {
    let at = text.trim().parse().map(Timestamp::as_millisecond).ok();
    at.filter(|at| (0..=LAST_INSTANT).contains(at)).ok_or_else(|| {
        Refusal::malformed(format!("\"{text:.40}\" is not a moment such as \"2027-01-16T00:00:00Z\""))
    })
}

/// When a `wait` that begins at `now` ends.
pub(super) fn after(now: Instant, wait: &str) -> Result<Instant, Refusal> {
    let length =
        wait.trim().parse().and_then(|span: Span| span.to_duration(SpanRelativeTo::days_are_24_hours()));
    let end = match length {
        Ok(length) => now.saturating_add(length.as_millis() as i64),
        Err(_) => moment(wait).map_err(|refusal| {
            Refusal::malformed(format!("{refusal}, or a length of time such as \"30m\" or \"2 days\""))
        })?,
    };
    if !(now..=LAST_INSTANT).contains(&end) {
        return Err(Refusal::malformed(format!(
            "it is already {}, and the wait can't end at {}",
            show(now),
            show(end)
        )));
    }
    Ok(end)
}

fn show(at: Instant) -> String {
    Timestamp::from_millisecond(at).map_or_else(|_| at.to_string(), |at| at.to_string())
}

/// Writes every moment in `value` in one way, whether it was Unix milliseconds or had another offset.
pub(super) fn spell_out(value: &mut Value) {
    let Value::Object(fields) = value else { return };
    for (name, field) in fields {
        let is_moment = name.ends_with("_at") || name.ends_with("At") || name == "until";
        match field.as_i64().or_else(|| moment(field.as_str()?).ok()) {
            Some(at) if is_moment => *field = show(at).into(),
            _ => spell_out(field),
        }
    }
}
