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
const PERIODS: [(&str, &str); 4] =
    [("", "The last day"), ("7", "7 days"), ("14", "14 days"), ("30", "30 days")];

pub(super) fn search(visit: &Visit) -> anyhow::Result<Response> {
    let fields = &visit.fields;
    let days: u8 = fields.optional("days")?.unwrap_or(1);
    let search = Search {
        since: fields.optional("since")?.or(Some(visit.clock.now() - i64::from(days) * 86_400_000)),
        status: fields.optional("status")?,
        payment: fields.optional("payment")?,
        client: fields.optional("client")?,
        ..Search::default()
    };
    let (rows, next) = first_rows(search::sessions(&visit.ledger, &search)?)?;
    let any = [("", "Any")].into_iter();
    let statuses = any.clone().chain(SessionStatus::ALL.iter().map(|status| (status.name(), status.name())));
    let payments = any.chain(PaymentFilter::ALL.iter().map(|payment| (payment.name(), payment.name())));
    let content = html! {
        section {
            form action="/sessions" {
                (choice(visit, "Period", "days", PERIODS))
                (choice(visit, "Status", "status", statuses))
                (choice(visit, "Reward", "payment", payments))
                label { "Build" input name="client" value=(fields.text("client")); }
                button { "Search" }
            }
        }
        section {
            (list(visit, &rows, "No session is found."))
            @if let Some(next) = next {
                @let since = next.time().to_string();
                @let kept = ["days", "status", "payment", "client"].map(|name| (name, fields.text(name)));
                nav.pages { a href=(address("/sessions", &[&kept[..], &[("since", &since)]].concat())) { "Later sessions" } }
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
