//! Signing in and out. The staff token is the whole session, and is kept in a cookie that no script can read.

use axum::{
    http::{HeaderMap, StatusCode, header},
    response::{IntoResponse, Response},
};
use maud::html;
use umpire_api::CallError;
use umpire_core::{Code, words::safe};

use super::{
    layout, see,
    visit::{Fields, Visit},
};

const COOKIE: &str = "umpire_console";
const NOT_A_TOKEN: &str = "that is not a whole staff token. Copy all of it, and paste it again";
/// `Lax` lets a link in a ticket lead straight to its page. Only a form changes anything, and those are checked.
pub(super) const ATTRIBUTES: &str = "HttpOnly; SameSite=Lax; Path=/";

fn text(headers: &HeaderMap, name: impl header::AsHeaderName) -> Option<&str> {
    headers.get(name)?.to_str().ok()
}

/// Whether a browser says that a form came from one of our own pages. Other programs say nothing, and have no cookie
/// that a page could misuse.
pub(super) fn is_from_console(headers: &HeaderMap) -> bool {
    match (text(headers, "sec-fetch-site"), text(headers, header::ORIGIN)) {
        (Some(site), _) => matches!(site, "same-origin" | "none"),
        (None, Some(origin)) => {
            origin.split_once("://").is_some_and(|(_, host)| Some(host) == text(headers, header::HOST))
        }
        (None, None) => true,
    }
}

/// Each as `name=value`.
pub(super) fn cookies(headers: &HeaderMap) -> impl Iterator<Item = &str> {
    let cookies =
        headers.get_all(header::COOKIE).iter().flat_map(|line| line.as_bytes().split(|&byte| byte == b';'));
    cookies.filter_map(|cookie| Some(str::from_utf8(cookie).ok()?.trim()))
}

pub(super) fn token(headers: &HeaderMap) -> Option<&str> {
    let mut values = cookies(headers).filter_map(|cookie| cookie.strip_prefix(COOKIE)?.strip_prefix('='));
    values.find(|token| is_like_token(token))
}

fn is_like_token(text: &str) -> bool {
    text.split('.').count() == 3
        && text.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"-_.".contains(&byte))
}

/// With the reason why the last token was refused, if one was. `wanted` is the page to go on to.
pub(super) fn page(refusal: Option<&str>, wanted: &str) -> Response {
    let content = html! {
        @if let Some(refusal) = refusal { p.problem role="alert" { "You are not signed in: " (safe(refusal)) "." } }
        section {
            form method="post" action="/sign-in" {
                input type="hidden" name="next" value=(wanted);
                label.wide { "Staff token" input type="password" name="token" required autofocus autocomplete="off"; }
                button { "Sign in" }
            }
            p.quiet { "Whoever runs Umpire makes one with " code { "umpire token --staff NAME --role support" } "." }
        }
    };
    let status = if refusal.is_some() { StatusCode::UNAUTHORIZED } else { StatusCode::OK };
    (status, layout::page(None, "Sign in", content)).into_response()
}

/// The page for a token that the service didn't take.
pub(super) fn refused(error: &anyhow::Error, wanted: &str) -> Response {
    match error.downcast_ref() {
        Some(CallError { code: Code::Unauthorized, detail }) if detail.contains("JWT") => {
            page(Some(NOT_A_TOKEN), wanted)
        }
        Some(CallError { code: Code::Unauthorized | Code::Forbidden, detail }) => page(Some(detail), wanted),
        _ => super::refused(None, error),
    }
}

/// Whether an address is of one of our own pages. A browser takes `//` and `/\` to begin another site's.
fn is_own_page(address: &str) -> bool {
    let is_plain = address.bytes().all(|byte| byte.is_ascii_graphic() && byte != b'\\');
    is_plain && address.starts_with('/') && !address.starts_with("//")
}

pub(super) fn submit(api: &str, headers: &HeaderMap, fields: &Fields) -> Response {
    // A token that is copied from a terminal may come with line breaks.
    let token: String = fields.text("token").split_whitespace().collect();
    let wanted = Some(fields.text("next")).filter(|address| is_own_page(address)).unwrap_or("/");
    if !is_like_token(&token) {
        return page(Some(NOT_A_TOKEN), wanted);
    }
    if let Err(error) = Visit::begin(api, &token, Fields(Vec::new())) {
        return refused(&error, wanted);
    }
    let is_https = text(headers, header::ORIGIN).is_some_and(|origin| origin.starts_with("https://"));
    let cookie = format!("{COOKIE}={token}; {ATTRIBUTES}{}", if is_https { "; Secure" } else { "" });
    ([(header::SET_COOKIE, cookie)], see(wanted)).into_response()
}

pub(super) fn sign_out() -> Response {
    ([(header::SET_COOKIE, format!("{COOKIE}=; {ATTRIBUTES}; Max-Age=0"))], see("/")).into_response()
}
