//! Output that survives a closed pipe.

use std::{
    fmt::Display,
    io::{self, Write},
};

pub(crate) use umpire_core::words::{json_line, lines, safe};

/// The reader of standard output has gone, as `head` does. A command that only lists then stops quietly.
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
/// Once the pipe is closed it prints nothing, so that the command still does all its work and gives its true status.
pub(crate) fn print(text: impl Display) -> anyhow::Result<()> {
    match writeln!(io::stdout().lock(), "{text}") {
        Err(error) if error.kind() == io::ErrorKind::BrokenPipe => Ok(()),
        written => written.map_err(output_error),
    }
}

/// Prints a value as JSON on one line.
pub(crate) fn print_json(value: &impl serde::Serialize) -> anyhow::Result<()> {
    print(json_line(value)?)
}

/// Prints a remark on standard error.
pub(crate) fn warn(text: impl Display) {
    // A remark that can't be shown is no reason to stop the work.
    let _ = writeln!(io::stderr(), "{}", lines(&text.to_string()));
}

/// The terminal's width, or else `COLUMNS`. A pipe has none, so that a line stays whole for `grep`.
pub(crate) fn width() -> Option<usize> {
    let own = terminal_size::terminal_size_of(io::stdout()).map(|(width, _)| usize::from(width.0));
    own.or_else(|| std::env::var("COLUMNS").ok()?.parse().ok()).filter(|&width| width > 0)
}

/// Prints a line, broken to fit the terminal. What runs over is indented by `indent` spaces.
pub(crate) fn print_wrapped(line: &str, indent: usize) -> anyhow::Result<()> {
    let Some(width) = width() else { return print(line) };
    let indent = " ".repeat(indent);
    let options = textwrap::Options::new(width).subsequent_indent(&indent);
    print(textwrap::fill(line, options.word_splitter(textwrap::WordSplitter::NoHyphenation)))
}
