//! Turns a file or a body into text.

use std::borrow::Cow;

use encoding_rs::{UTF_8, UTF_16BE, UTF_16LE};

use crate::Refusal;

/// Decodes UTF-8 or UTF-16, with or without a byte-order mark. Bytes that are neither are refused.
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
    // All that we read starts with ASCII, which has a zero byte in UTF-16.
    match bytes {
        [0xff, 0xfe, ..] | [1..0x80, 0, _, 0, ..] => UTF_16LE.decode_with_bom_removal(bytes),
        [0xfe, 0xff, ..] | [0, 1..0x80, 0, _, ..] => UTF_16BE.decode_with_bom_removal(bytes),
        _ => UTF_8.decode_with_bom_removal(bytes),
    }
}
