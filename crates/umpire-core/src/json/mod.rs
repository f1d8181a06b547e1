//! Reads JSON as people, game engines and their tools really write it.
//!
//! `healthBar` for `health_bar`, `1203.0` for 1203, `""` for an unset field and `null` for an empty list each mean
//! one thing, so they are accepted. Whatever else is wrong is refused with its field, line and column.

mod lenient;
mod members;
mod number;

pub use lenient::Verbatim;
use lenient::{Lenient, TOO_DEEP};
pub(crate) use lenient::{VERBATIM, unless_empty};
pub(crate) use members::unquote;
pub(crate) use number::whole_number;
use serde::{Deserialize, de::DeserializeOwned};

use crate::{Code, Refusal, text};

/// Reads one JSON object.
pub fn read<T: DeserializeOwned>(bytes: &[u8]) -> Result<T, Refusal> {
    read_text(&text::decode(bytes)?)
}

/// The same, from text that the result may borrow.
pub fn read_text<'a, T: Deserialize<'a>>(text: &'a str) -> Result<T, Refusal> {
    let text = text.trim_start_matches('\u{feff}');
    match text.trim_start().chars().next() {
        Some('{') => {}
        Some('/' | '#') => return Err(Refusal::malformed("it starts with a comment, and JSON has none")),
        Some(other) => {
            return Err(Refusal::malformed(format!("expected a JSON object, found {other:?} at the start")));
        }
        None => return Err(Refusal::malformed("expected a JSON object, but it is empty")),
    }
    Part::new(text, text, "").read()
}

/// One value of a document. Its errors have their place in the whole.
#[derive(Clone, Copy)]
pub struct Part<'a, 'p> {
    document: &'a str,
    text: &'a str,
    path: &'p str,
}

impl<'a, 'p> Part<'a, 'p> {
    /// `text` is a slice of `document`, and `path` leads to it.
    pub fn new(document: &'a str, text: &'a str, path: &'p str) -> Self {
        Self { document, text, path }
    }

    /// Reads the value.
    pub fn read<T: Deserialize<'a>>(self) -> Result<T, Refusal> {
        // Keeping track of the path is slow, so only a failure pays for it. WebAssembly has room for one reader only.
        if cfg!(not(target_family = "wasm")) {
            let mut json = serde_json::Deserializer::from_str(self.text);
            if let Ok(value) = T::deserialize(Lenient::new(&mut json, self.text))
                && json.end().is_ok()
            {
                return Ok(value);
            }
        }
        let mut json = serde_json::Deserializer::from_str(self.text);
        let value = serde_path_to_error::deserialize(Lenient::new(&mut json, self.text))
            .map_err(|error| self.refusal(error.inner(), &error.path().to_string()))?;
        json.end().map_err(|error| self.refusal(&error, ""))?;
        Ok(value)
    }

    fn refusal(self, error: &serde_json::Error, inner_path: &str) -> Refusal {
        let full = error.to_string();
        if full.starts_with(TOO_DEEP) {
            return Refusal::new(Code::TooLarge, TOO_DEEP);
        }
        let (line, column) = match (place_of(self.document, self.text), error.line()) {
            ((line, column), 0 | 1) => (line, column - 1 + error.column()),
            ((line, _), inner_line) => (line - 1 + inner_line, error.column()),
        };
        let place = format!(" at line {line} column {column}");
        if error.is_eof() {
            return Refusal::malformed(format!(
                "the JSON stops{place}, before it is complete: is it truncated?"
            ));
        }
        let mut message = plain_words(full.rsplit_once(" at line ").map_or(&full, |(cause, _)| cause));
        // "expected value" alone doesn't point at a `NaN`, a comment or a single quote.
        if let Some(found) = error.is_syntax().then(|| text_at(self.document, line, column)).flatten() {
            message += &format!(" near {found:?}");
        }
        let path = [self.path, inner_path].into_iter().filter(|step| !matches!(*step, "" | "." | "?"));
        let path = path.collect::<Vec<_>>().join(".");
        if error.is_data() && !path.is_empty() {
            message = format!("{path}: {message}");
        }
        // The cause quotes the input, which may be as long as the input is.
        let shown: String = message.chars().take(300).collect();
        Refusal::malformed(format!("{shown}{}{place}", if shown.len() < message.len() { "..." } else { "," }))
    }
}

/// The line and the column at which a slice of a document begins.
pub(crate) fn place_of(document: &str, slice: &str) -> (usize, usize) {
    let before =
        document.get(..slice.as_ptr().addr().wrapping_sub(document.as_ptr().addr())).unwrap_or_default();
    (before.split('\n').count(), 1 + before.rsplit('\n').next().map_or(0, str::len))
}

/// One of serde's messages, without the names of Rust's types.
pub fn plain_words(message: &str) -> String {
    let mut cause = message.to_owned();
    for (rust, words) in [
        ("invalid type: floating point", "found"),
        ("invalid type:", "found"),
        ("invalid value: integer", "found"),
        ("expected u8", "expected a whole number from 0 to 255"),
        ("expected u16", "expected a whole number from 0 to 65535"),
        ("expected u32", "expected a whole number from 0 to 4294967295"),
        ("expected u64", "expected a whole number from 0 up"),
        ("expected i32", "expected a whole number within 2147483647 either way"),
        ("expected i64", "expected a whole number"),
    ] {
        cause = cause.replace(rust, words);
    }
    cause
}

/// A little of a line from a column on. Both count from 1, and columns are bytes.
fn text_at(text: &str, line: usize, column: usize) -> Option<String> {
    let rest = text.lines().nth(line.checked_sub(1)?)?.get(column.checked_sub(1)?..)?;
    Some(rest.chars().take(16).collect())
}
