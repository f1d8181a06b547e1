//! Counts and lists in words, and users' text made safe to show.

use std::fmt::Display;

/// `1 shot`, `2 shots`.
pub fn count(number: impl Into<u64>, noun: &str) -> String {
    let number = number.into();
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}

/// Items with commas between, or `none` if there are none.
pub fn listed(items: impl IntoIterator<Item = String>, none: &str) -> String {
    Some(items.into_iter().collect::<Vec<_>>().join(", "))
        .filter(|text| !text.is_empty())
        .unwrap_or(none.to_owned())
}

/// A value as JSON on one line. JSON allows some characters that terminals act on, so those are escaped too.
pub fn json_line(value: &impl serde::Serialize) -> serde_json::Result<String> {
    let line = serde_json::to_string(value)?;
    Ok(escape(line, drives_terminal, |c| format!("\\u{:04x}", u32::from(c))))
}

/// A user's text on one line, with control and direction-changing characters spelt out.
pub fn safe(text: impl Display) -> String {
    escape(text.to_string(), drives_terminal, |c| c.escape_default().to_string())
}

/// As [`safe`], but keeps line breaks.
pub fn lines(text: &str) -> String {
    text.lines().map(safe).collect::<Vec<_>>().join("\n")
}

fn drives_terminal(c: char) -> bool {
    c.is_control()
        || matches!(c, '\u{61c}' | '\u{200e}' | '\u{200f}' | '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
}

fn escape(text: String, needs: fn(char) -> bool, spell: fn(char) -> String) -> String {
    if !text.contains(needs) {
        return text;
    }
    text.chars().map(|c| if needs(c) { spell(c) } else { c.to_string() }).collect()
}
