//! Turns a file or a body into text.

use std::borrow::Cow;

use crate::Refusal;

/// Decodes UTF-8, or UTF-16 that has a byte-order mark. Bytes that are neither are refused.
pub fn decode(bytes: &[u8]) -> Result<Cow<'_, str>, Refusal> {
    let (text, had_errors) = decode_lossy(bytes);
    if had_errors {
        let sound = text.split(char::REPLACEMENT_CHARACTER).next().unwrap_or_default();
        let line = sound.split('\n').count();
        return Err(Refusal::malformed(format!("line {line} is not UTF-8 or UTF-16 text: save it as UTF-8")));
    }
    Ok(text)
}

/// As [`decode`], but puts U+FFFD in place of such bytes, and says whether there were any.
pub fn decode_lossy(bytes: &[u8]) -> (Cow<'_, str>, bool) {
    match bytes {
        [0xff, 0xfe, rest @ ..] => from_utf16(rest, u16::from_le_bytes),
        [0xfe, 0xff, rest @ ..] => from_utf16(rest, u16::from_be_bytes),
        [0xef, 0xbb, 0xbf, rest @ ..] | rest => match str::from_utf8(rest) {
            Ok(text) => (text.into(), false),
            Err(_) => (String::from_utf8_lossy(rest), true),
        },
    }
}

/// The standard library does this, because `encoding_rs` would bring its tables into the WebAssembly.
fn from_utf16(bytes: &[u8], unit: fn([u8; 2]) -> u16) -> (Cow<'static, str>, bool) {
    let (pairs, odd_byte) = bytes.as_chunks();
    let mut units: Vec<u16> = pairs.iter().copied().map(unit).collect();
    if !odd_byte.is_empty() {
        // Half a unit is as wrong as half a surrogate pair.
        units.push(0xd800);
    }
    (String::from_utf16_lossy(&units).into(), String::from_utf16(&units).is_err())
}
