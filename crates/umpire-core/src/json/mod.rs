//! Reads JSON as people, game engines and their tools really write it.
//!
//! `healthBar` for `health_bar`, `1203.0` for 1203, `""` for an unset field and `null` for an empty list each mean
//! one thing, so they are accepted. Whatever else is wrong is refused with its field, line and column.

mod lenient;
mod members;
mod number;

pub(crate) use lenient::unless_empty;
use lenient::{Lenient, TOO_DEEP};
pub(crate) use number::whole_number;
use serde::de::DeserializeOwned;

use crate::{Code, Refusal, text};

/// Reads one JSON object.
pub fn read<T: DeserializeOwned>(bytes: &[u8]) -> Result<T, Refusal> {
    let text = text::decode(bytes)?;
    let text = text.trim_start_matches('\u{feff}');
    match text.trim_start().chars().next() {
        Some('{') => {}
        Some('/' | '#') => return Err(Refusal::malformed("it starts with a comment, and JSON has none")),
        Some(other) => {
            return Err(Refusal::malformed(format!("expected a JSON object, found {other:?} at the start")));
        }
        None => return Err(Refusal::malformed("expected a JSON object, but it is empty")),
    }
    // Keeping track of the path is slow, so only a failure pays for it. WebAssembly has room for one reader only.
    if cfg!(not(target_family = "wasm")) {
        let mut json = serde_json::Deserializer::from_str(text);
        if let Ok(value) = T::deserialize(Lenient::new(&mut json, text))
            && json.end().is_ok()
        {
            return Ok(value);
        }
    }
    let mut json = serde_json::Deserializer::from_str(text);
    let value = serde_path_to_error::deserialize(Lenient::new(&mut json, text)).map_err(|error| {
        if error.inner().to_string().starts_with(TOO_DEEP) {
            return Refusal::new(Code::TooLarge, TOO_DEEP);
        }
        Refusal::malformed(explain(error.inner(), Some(&error.path().to_string()), text))
    })?;
    json.end().map_err(|error| Refusal::malformed(explain(&error, None, text)))?;
    Ok(value)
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

fn explain(error: &serde_json::Error, path: Option<&str>, text: &str) -> String {
    let place = format!(" at line {} column {}", error.line(), error.column());
    if error.is_eof() {
        return format!("the JSON stops{place}, before it is complete: is it truncated?");
    }
    let full = error.to_string();
    let mut cause = plain_words(full.strip_suffix(&place).unwrap_or(&full));
    // "expected value" alone doesn't point at a `NaN`, a comment or a single quote.
    if let Some(found) = error.is_syntax().then(|| text_at(text, error.line(), error.column())).flatten() {
        cause += &format!(" near {found:?}");
    }
    let message = match path.filter(|path| error.is_data() && !matches!(*path, "." | "?")) {
        Some(path) => format!("{path}: {cause}"),
        None => cause,
    };
    // The cause quotes the input, which may be as long as the input is.
    let shown: String = message.chars().take(300).collect();
    format!("{shown}{}{place}", if shown.len() < message.len() { "..." } else { "," })
}

/// A little of a line from a column on. Both count from 1, and columns are bytes.
fn text_at(text: &str, line: usize, column: usize) -> Option<String> {
    let rest = text.lines().nth(line.checked_sub(1)?)?.get(column.checked_sub(1)?..)?;
    Some(rest.chars().take(16).collect())
}
