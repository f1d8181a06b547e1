//! What every page has, and the parts that several share. Anybody's text is escaped by `html!`, and goes through `safe`.

use std::fmt::Display;

use axum::{
    http::{StatusCode, header},
    response::{IntoResponse, Response},
};
use maud::{DOCTYPE, Markup, html};
use umpire_api::Right;
use umpire_core::{PlayerId, SessionId, words::safe};
use umpire_explain::report;

use super::{change, notice, visit::Visit};

pub(super) fn style_sheet() -> Response {
    let css = [report::STYLE, include_str!("console.css")].concat();
    ([(header::CONTENT_TYPE, "text/css; charset=utf-8")], css).into_response()
}

pub(super) fn page(visit: Option<&Visit>, title: &str, content: Markup) -> Response {
    let notice = visit.and_then(|visit| visit.notice.as_ref());
    let page = html! {
        (DOCTYPE)
        html lang="en" {
            head {
                meta charset="utf-8";
                meta name="viewport" content="width=device-width, initial-scale=1";
                title { (safe(title)) " · Umpire" }
                link rel="stylesheet" href="/console.css";
            }
            body {
                header.bar {
                    strong { "Umpire" }
                    @if let Some(visit) = visit { (navigation(visit)) }
                }
                main {
                    h1 { (safe(title)) }
                    @if let Some(words) = notice { p.done role="status" { "The change is recorded: " (safe(words)) "." } }
                    (content)
                }
            }
        }
    };
    (
        [(header::CONTENT_TYPE, "text/html; charset=utf-8")],
        notice.map(|_| notice::remove()),
        page.into_string(),
    )
        .into_response()
}

fn navigation(visit: &Visit) -> Markup {
    html! {
        nav {
            a href="/" { "Players" }
            a href="/sessions" { "Sessions" }
            a href="/reviews" { "Review queue" }
            a href="/boards" { "Boards" }
            @if visit.may(Right::Reports) { a href="/charts" { "Charts" } }
        }
        (visit.form("/sign-out", html! {
            span.quiet { (safe(&visit.agent.name)) ", " (visit.agent.role) }
            button.plain { "Sign out" }
        }))
    }
}

pub(super) fn problem(visit: Option<&Visit>, status: StatusCode, detail: &str) -> Response {
    let title = match status {
        StatusCode::FORBIDDEN => "Not allowed",
        StatusCode::NOT_FOUND => "Not found",
        StatusCode::SERVICE_UNAVAILABLE => "Not available just now",
        _ => "That can't be done",
    };
    let content = html! {
        p.problem role="alert" { (safe(detail)) }
        p {
            @match visit.and_then(|visit| change::subject_page(&visit.fields)) {
                Some(page) => a href=(page) { "Go back, and see how things stand" },
                None => a href="/" { "Go to the first page" },
            }
        }
    };
    (status, page(visit, title, content)).into_response()
}

/// The address of a page.
pub(super) fn address(path: &str, query: &[(&str, &str)]) -> String {
    format!("{path}?{}", serde_urlencoded::to_string(query).expect("it is pairs of text"))
}

pub(super) fn player_link(player: &PlayerId) -> Markup {
    html! { a href=(address("/player", &[("id", player.as_str())])) { bdi { (safe(player)) } } }
}

pub(super) fn session_link(id: SessionId) -> Markup {
    html! { a href={ "/session?id=" (id) } { code { (id) } } }
}

/// Anybody's text, with a link for each session that it names.
pub(super) fn with_links(words: &str) -> Markup {
    html! {
        @for part in words.split_inclusive(|character: char| !character.is_ascii_alphanumeric()) {
            @let word = part.trim_end_matches(|character: char| !character.is_ascii_alphanumeric());
            @match word.parse() {
                Ok(id) => { (session_link(id)) (safe(&part[word.len()..])) }
                Err(_) => (safe(part)),
            }
        }
    }
}

/// A list whose rows become blocks on a narrow screen, where each cell shows its heading.
pub(super) fn table<const N: usize>(
    headings: [&str; N],
    rows: impl IntoIterator<Item = [Markup; N]>,
    if_empty: &str,
) -> Markup {
    let mut rows = rows.into_iter().peekable();
    html! {
        @if rows.peek().is_none() { p.quiet { (if_empty) } } @else {
            table.list {
                thead { tr { @for heading in headings { th scope="col" { (heading) } } } }
                tbody {
                    @for row in rows {
                        tr { @for (heading, cell) in headings.iter().zip(row) { td data-heading=(heading) { (cell) } } }
                    }
                }
            }
        }
    }
}

pub(super) fn text(value: impl Display) -> Markup {
    html! { (safe(value)) }
}

/// Text that must not be broken, such as a time or a number.
pub(super) fn whole(value: impl Display) -> Markup {
    html! { span.whole { (safe(value)) } }
}

/// A labelled choice among values and their names, which keeps what the agent last chose.
pub(super) fn choice<'a>(
    visit: &Visit,
    label: &str,
    name: &str,
    options: impl IntoIterator<Item = (&'a str, &'a str)>,
) -> Markup {
    html! {
        label {
            (label)
            select name=(name) {
                @for (value, words) in options {
                    option value=(value) selected[visit.fields.text(name) == value] { (safe(words)) }
                }
            }
        }
    }
}
