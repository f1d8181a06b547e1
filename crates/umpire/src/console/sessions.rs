//! The lists of sessions: a search, and the review queue.

use axum::response::Response;
use maud::{Markup, html};
use umpire_api::{PaymentFilter, Search, SessionRow, SessionStatus};
use umpire_support::search::{self, Rows};

use super::{
    layout::{self, address, choice, player_link, session_link, table, text, whole},
    visit::Visit,
};

const MOST_SHOWN: usize = 100;
/// Counting them all would read the whole period for each page.
const MOST_COUNTED: usize = 1_000;
const PERIODS: [(&str, &str); 4] = [("", "1 day"), ("7", "7 days"), ("14", "14 days"), ("30", "30 days")];

pub(super) fn search(visit: &Visit) -> anyhow::Result<Response> {
    let fields = &visit.fields;
    let days: u8 = fields.number("days")?.unwrap_or(1);
    let (now, until) = (visit.clock.now(), fields.end_of_day("to")?);
    let since = fields.number("since")?.unwrap_or(until.unwrap_or(now) - i64::from(days) * 86_400_000).max(0);
    let search = Search {
        since: Some(since),
        until,
        status: fields.optional("status")?,
        payment: fields.optional("payment")?,
        // A link names a build exactly. In a form, a space around it came with a paste.
        client: fields
            .optional("client")?
            .or(Some(fields.text("build").trim().to_owned()))
            .filter(|build| !build.is_empty()),
        ..Search::default()
    };
    let before = fields.number("time")?.zip(fields.optional("before")?);
    let passed = fields.number::<u32>("passed")?.unwrap_or(0) as usize;
    let found = search::newest(&visit.ledger, &search, now, before, MOST_COUNTED + 1)?;
    let (rows, older) = found.split_at(found.len().min(MOST_SHOWN));
    let link = |more: &[(&str, &str)]| {
        let kept =
            ["days", "to", "status", "payment", "client", "build"].map(|name| (name, fields.text(name)));
        address("/sessions", &[&kept[..], &[("since", &since.to_string())], more].concat())
    };
    let any = [("", "Any")].into_iter();
    let statuses = any.clone().chain(SessionStatus::ALL.iter().map(|status| (status.name(), status.name())));
    let payments = any.chain(PaymentFilter::ALL.iter().map(|payment| (payment.name(), payment.name())));
    let content = html! {
        section {
            form action="/sessions" {
                (choice(visit, "Period", "days", PERIODS))
                label { "Ending, by UTC" input type="date" name="to" value=(fields.text("to")); }
                (choice(visit, "Status", "status", statuses))
                (choice(visit, "Reward", "payment", payments))
                label { "Build" input name="build" value=[&search.client]; }
                button { "Search" }
            }
        }
        section {
            @if !rows.is_empty() {
                p.count {
                    "Sessions " (passed + 1) " to " (passed + rows.len()) " of "
                    @if found.len() > MOST_COUNTED { "over " (passed + MOST_COUNTED) } @else { (passed + found.len()) }
                    " since " (visit.clock.show(since)) ", newest first."
                }
            }
            (list(visit, rows, "No session is found."))
            nav.pages {
                @if before.is_some() { a href=(link(&[])) { "Newest" } }
                @if let Some(last) = rows.last().filter(|_| !older.is_empty()) {
                    @let (time, id, passed) = (last.time().to_string(), last.session.to_string(), (passed + rows.len()).to_string());
                    a href=(link(&[("time", &time), ("before", &id), ("passed", &passed)])) { "Older sessions" }
                }
            }
        }
    };
    Ok(layout::page(Some(visit), "Sessions", content))
}

pub(super) fn reviews(visit: &Visit) -> anyhow::Result<Response> {
    let (rows, next) = first_rows(search::reviews(&visit.ledger)?)?;
    let content = html! {
        section {
            (list(visit, &rows, "Nothing waits for review."))
            @if next.is_some() { p.quiet { "These are the oldest " (MOST_SHOWN) ". More wait behind them." } }
        }
    };
    Ok(layout::page(Some(visit), "Review queue", content))
}

/// As many as are shown, and the one after them.
fn first_rows(mut rows: Rows<'_>) -> anyhow::Result<(Vec<SessionRow>, Option<SessionRow>)> {
    Ok((rows.by_ref().take(MOST_SHOWN).collect::<anyhow::Result<_>>()?, rows.next().transpose()?))
}

pub(super) fn list<'a>(
    visit: &Visit,
    rows: impl IntoIterator<Item = &'a SessionRow>,
    if_empty: &str,
) -> Markup {
    let cells = |row: &SessionRow| {
        [
            html! { (whole(visit.clock.show(row.time()))) br; (session_link(row.session)) },
            player_link(&row.player),
            whole(row.setup.game().clone()),
            text(row.client.as_deref().unwrap_or_default()),
            html! { span.bad[row.reason.is_some()] { (row.status_in_words()) } },
            html! { @if let Some(score) = row.score { (whole(score)) } },
            text(row.remarks()),
        ]
    };
    table(
        ["When", "Player", "Game", "Build", "Status", "Score", "Reward"],
        rows.into_iter().map(cells),
        if_empty,
    )
}
