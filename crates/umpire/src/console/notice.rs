//! The words that say a change was made. A cookie carries them to the next page, which removes it, so they show once.

use axum::http::{HeaderMap, HeaderName, header};

use super::{sign_in, visit::Fields};

const COOKIE: &str = "umpire_notice";
/// A cookie has room for 4 KB, and a character takes up to 12 bytes in it.
const MOST_CHARACTERS: usize = 300;

pub(super) fn leave(words: &str) -> [(HeaderName, String); 1] {
    let mut kept: String = words.chars().take(MOST_CHARACTERS).collect();
    kept.extend((kept.len() < words.len()).then_some('…'));
    let pair = serde_urlencoded::to_string([(COOKIE, kept)]).expect("it is a pair of texts");
    [(header::SET_COOKIE, format!("{pair}; {}; Max-Age=60", sign_in::ATTRIBUTES))]
}

pub(super) fn take(headers: &HeaderMap) -> Option<String> {
    sign_in::cookies(headers).find_map(|cookie| Fields::read(cookie.as_bytes()).optional(COOKIE).ok()?)
}

pub(super) fn remove() -> [(HeaderName, String); 1] {
    [(header::SET_COOKIE, format!("{COOKIE}=; {}; Max-Age=0", sign_in::ATTRIBUTES))]
}
