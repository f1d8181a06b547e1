//! Signing in and out. The staff token is the whole session, and is kept in a cookie that no script can read.

use axum::{
    http::{HeaderMap, StatusCode, header},
    response::{IntoResponse, Response},
};
use maud::html;
use umpire_core::words::safe;

use super::{
    layout, refused, see,
    visit::{Fields, Visit},
};

const COOKIE: &str = "umpire_console";
const ATTRIBUTES: &str = "HttpOnly; SameSite=Strict; Path=/";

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

pub(super) fn token(headers: &HeaderMap) -> Option<&str> {
    let cookies =
        headers.get_all(header::COOKIE).iter().flat_map(|line| line.as_bytes().split(|&byte| byte == b';'));
    let mut values = cookies
        .filter_map(|cookie| str::from_utf8(cookie).ok()?.trim().strip_prefix(COOKIE)?.strip_prefix('='));
    values.find(|token| is_like_token(token))
}

fn is_like_token(text: &str) -> bool {
    !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"-_.".contains(&byte))
}

/// With the reason why the last token was refused, if one was.
pub(super) fn page(refusal: Option<&str>) -> Response {
    let content = html! {
        @if let Some(refusal) = refusal { p.problem role="alert" { "You are not signed in: " (safe(refusal)) "." } }
        section {
            form method="post" action="/sign-in" {
                label.wide { "Staff token" input type="password" name="token" required autofocus autocomplete="off"; }
                button { "Sign in" }
            }
            p.quiet { "Whoever runs Umpire makes one with " code { "umpire token --staff NAME --role support" } "." }
        }
    };
    let status = if refusal.is_some() { StatusCode::UNAUTHORIZED } else { StatusCode::OK };
    (status, layout::page(None, "Sign in", content)).into_response()
}

pub(super) fn submit(api: &str, headers: &HeaderMap, fields: &Fields) -> Response {
    // A token that is copied from a terminal may come with line breaks.
    let token: String = fields.text("token").split_whitespace().collect();
    if !is_like_token(&token) {
        return page(Some("that is not a token"));
    }
    if let Err(error) = Visit::begin(api, &token, Fields(Vec::new())) {
        return refused(None, &error);
    }
    let is_https = text(headers, header::ORIGIN).is_some_and(|origin| origin.starts_with("https://"));
    let cookie = format!("{COOKIE}={token}; {ATTRIBUTES}{}", if is_https { "; Secure" } else { "" });
    ([(header::SET_COOKIE, cookie)], see("/")).into_response()
}

pub(super) fn sign_out() -> Response {
    ([(header::SET_COOKIE, format!("{COOKIE}=; {ATTRIBUTES}; Max-Age=0"))], see("/")).into_response()
}
