//! Output that survives a closed pipe, and text that can't drive the terminal.

use std::{
    fmt::Display,
    io::{self, Write},
};

/// The reader of standard output has gone, as `head` does. The command stops quietly.
#[derive(Debug, thiserror::Error)]
#[error("standard output is closed")]
pub(crate) struct PipeClosed;

/// Tells a closed pipe from a real failure to write to standard output.
pub(crate) fn output_error(error: io::Error) -> anyhow::Error {
    match error.kind() {
        io::ErrorKind::BrokenPipe => PipeClosed.into(),
        _ => anyhow::Error::new(error).context("can't write to standard output"),
    }
}

/// Prints `text` and a newline, as it is. Pass anything that a user wrote through [`safe`] first.
pub(crate) fn print(text: impl Display) -> anyhow::Result<()> {
    writeln!(io::stdout().lock(), "{text}").map_err(output_error)
}

/// Prints a value as JSON on one line.
pub(crate) fn print_json(value: &impl serde::Serialize) -> anyhow::Result<()> {
    print(json_line(value)?)
}

/// A value as JSON on one line. JSON allows some characters that terminals act on, so those are escaped too.
pub(crate) fn json_line(value: &impl serde::Serialize) -> anyhow::Result<String> {
    let line = serde_json::to_string(value)?;
    Ok(escape(line, drives_terminal, |c| format!("\\u{:04x}", u32::from(c))))
}

/// Prints a remark on standard error.
pub(crate) fn warn(text: impl Display) {
    // A remark that can't be shown is no reason to stop the work.
    let _ = writeln!(io::stderr(), "{}", lines(&text.to_string()));
}

/// A user's text on one line, with control and direction-changing characters spelt out.
pub(crate) fn safe(text: impl Display) -> String {
    escape(text.to_string(), drives_terminal, |c| c.escape_default().to_string())
}

/// As [`safe`], but keeps line breaks.
pub(crate) fn lines(text: &str) -> String {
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
