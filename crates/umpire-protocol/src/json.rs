//! Reads JSON as people and their tools really write it.
//!
//! A byte-order mark, UTF-16, keys in upper case and `1203.0` for 1203 all mean one thing, so they are accepted.
//! Whatever else is wrong is refused with its field, line and column.

use std::borrow::Cow;

use serde::de::DeserializeOwned;

use crate::{Code, Refusal};

const MAX_DEPTH: usize = 32;

/// Decodes UTF-8 or UTF-16, with or without a byte-order mark.
pub fn text(bytes: &[u8]) -> Result<Cow<'_, str>, Refusal> {
    match bytes {
        [0xff, 0xfe, rest @ ..] => utf16(rest, u16::from_le_bytes),
        [0xfe, 0xff, rest @ ..] => utf16(rest, u16::from_be_bytes),
        [1..0x80, 0, _, 0, ..] => utf16(bytes, u16::from_le_bytes),
        [0, 1..0x80, 0, _, ..] => utf16(bytes, u16::from_be_bytes),
        _ => match str::from_utf8(bytes) {
            Ok(text) => Ok(text.trim_start_matches('\u{feff}').into()),
            Err(error) => {
                let line = 1 + bytes[..error.valid_up_to()].iter().filter(|&&byte| byte == b'\n').count();
                Err(Refusal::malformed(format!("line {line} is not UTF-8 or UTF-16 text: save it as UTF-8")))
            }
        },
    }
}

fn utf16(bytes: &[u8], unit: fn([u8; 2]) -> u16) -> Result<Cow<'static, str>, Refusal> {
    let (pairs, odd) = bytes.as_chunks();
    char::decode_utf16(pairs.iter().copied().map(unit))
        .collect::<Result<String, _>>()
        .ok()
        .filter(|_| odd.is_empty())
        .map(Cow::Owned)
        .ok_or_else(|| Refusal::malformed("the UTF-16 text is damaged or truncated"))
}

/// Reads one JSON object.
pub fn read<T: DeserializeOwned>(bytes: &[u8]) -> Result<T, Refusal> {
    let text = text(bytes)?;
    match text.trim_start().chars().next() {
        Some('{') => {}
        Some('/' | '#') => return Err(Refusal::malformed("it starts with a comment, and JSON has none")),
        Some(other) => {
            return Err(Refusal::malformed(format!("expected a JSON object, found {other:?} at the start")));
        }
        None => return Err(Refusal::malformed("expected a JSON object, but it is empty")),
    }
    let text = tidy(&text)?;
    // Keeping track of the path is slow, so only a failure pays for it. WebAssembly has room for one reader only.
    if cfg!(not(target_family = "wasm"))
        && let Ok(value) = serde_json::from_str(&text)
    {
        return Ok(value);
    }
    let mut reader = serde_json::Deserializer::from_str(&text);
    let value = serde_path_to_error::deserialize(&mut reader).map_err(|error| {
        Refusal::malformed(explain(error.inner(), Some(&error.path().to_string()), &text))
    })?;
    reader.end().map_err(|error| Refusal::malformed(explain(&error, None, &text)))?;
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

/// Puts keys in lower case and whole numbers in plain digits, each in the width it had, and limits nesting.
fn tidy(text: &str) -> Result<Cow<'_, str>, Refusal> {
    let bytes = text.as_bytes();
    let (mut tidied, mut copied) = (String::new(), 0);
    let mut replace = |from: usize, to: usize, with: String| {
        tidied.extend([&text[copied..from], &with]);
        copied = to;
    };
    let (mut at, mut depth) = (0, 0_usize);
    while let Some(&byte) = bytes.get(at) {
        let start = at;
        at += 1;
        match byte {
            b'{' | b'[' if depth == MAX_DEPTH => {
                return Err(Refusal::new(
                    Code::TooLarge,
                    format!("the JSON is nested more than {MAX_DEPTH} deep"),
                ));
            }
            b'{' | b'[' => depth += 1,
            b'}' | b']' => depth = depth.saturating_sub(1),
            b'"' => {
                let mut has_capital = false;
                while let Some(&byte) = bytes.get(at).filter(|&&byte| byte != b'"') {
                    has_capital |= byte.is_ascii_uppercase();
                    at += if byte == b'\\' { 2 } else { 1 };
                }
                at += 1;
                if has_capital && text.get(at..).is_some_and(|rest| rest.trim_start().starts_with(':')) {
                    replace(start, at, text[start..at].to_ascii_lowercase());
                }
            }
            b'-' | b'0'..=b'9' => {
                let mut plain = true;
                while let Some(&byte) = bytes
                    .get(at)
                    .filter(|byte| matches!(byte, b'0'..=b'9' | b'.' | b'e' | b'E' | b'+' | b'-'))
                {
                    plain &= byte.is_ascii_digit();
                    at += 1;
                }
                let number = &text[start..at];
                if let Some(whole) = (!plain || number == "-0").then(|| whole_number(number)).flatten() {
                    replace(
                        start,
                        at,
                        format!("{whole}{}", " ".repeat(number.len().saturating_sub(whole.len()))),
                    );
                }
            }
            _ => {}
        }
    }
    Ok(if copied == 0 { text.into() } else { (tidied + &text[copied..]).into() })
}

/// The digits of a number such as `1203.0` or `1.203e3`, if it is exactly whole. No float rounds it.
fn whole_number(number: &str) -> Option<String> {
    let (mantissa, exponent) = number.split_once(['e', 'E']).unwrap_or((number, "0"));
    let (whole, fraction) = mantissa.split_once('.').unwrap_or((mantissa, "0"));
    if fraction.is_empty() || whole.parse::<i128>().is_err() {
        return None;
    }
    let fraction = fraction.trim_end_matches('0');
    let digits: i128 = format!("{whole}{fraction}").parse().ok()?;
    let shift = exponent.parse::<i32>().ok()?.checked_sub(fraction.len().try_into().ok()?)?;
    let scale = 10_i128.checked_pow(shift.unsigned_abs())?;
    let value = if shift >= 0 {
        digits.checked_mul(scale)?
    } else {
        (digits % scale == 0).then(|| digits / scale)?
    };
    Some(value.to_string())
}
