//! The first page, which finds players.

use axum::response::Response;
use maud::{Markup, html};
use umpire_core::SessionId;
use umpire_ledger::{PlayerRow, PlayerSearch};
use umpire_support::players;

use super::{
    layout::{self, choice, player_link, table, text, whole},
    see,
    visit::Visit,
};

const MOST_SHOWN: usize = 100;

pub(super) fn page(visit: &Visit) -> anyhow::Result<Response> {
    let part = visit.fields.text("q").trim();
    if let Ok(id) = part.parse::<SessionId>() {
        return Ok(see(&format!("/session?id={id}")));
    }
    let search = PlayerSearch {
        part: Some(part.to_owned()).filter(|part| !part.is_empty()),
        frozen: !visit.fields.text("frozen").is_empty(),
        top: visit.fields.optional("top")?,
        after: None,
    };
    let currencies = visit.ledger.economy()?.currencies();
    let orders = [("", "–")].into_iter().chain(currencies.iter().map(|name| (name.as_str(), name.as_str())));
    let content = html! {
        section {
            form action="/" {
                label.wide { "Part of a player's id, or a session's id" input type="search" name="q" value=(part) autofocus; }
                (choice(visit, "Top holders of", "top", orders))
                label.tick { input type="checkbox" name="frozen" checked[search.frozen]; "Only frozen" }
                button { "Search" }
            }
        }
        @if !visit.fields.0.is_empty() { section { (results(visit, &search)?) } }
    };
    Ok(layout::page(Some(visit), "Players", content))
}

fn results(visit: &Visit, search: &PlayerSearch) -> anyhow::Result<Markup> {
    let rows = players::find(&visit.ledger, search, MOST_SHOWN + 1)?;
    let near = match search.part.as_deref().map(str::parse).filter(|_| rows.is_empty()) {
        Some(Ok(id)) if !visit.ledger.is_erased(&id) => visit.ledger.similar_players(&id)?,
        _ => Vec::new(),
    };
    let cells = |row: &PlayerRow| {
        let frozen = match row.frozen_until {
            Some(until) => format!("until {}", visit.clock.show(until)),
            None => (if row.frozen { "yes" } else { "" }).to_owned(),
        };
        [
            player_link(&row.player),
            whole(row.amount.unwrap_or(row.coins)),
            whole(row.level),
            whole(row.xp),
            text(frozen),
        ]
    };
    let headings = ["Player", search.top.as_deref().unwrap_or("Coins"), "Level", "XP", "Frozen"];
    Ok(html! {
        (table(headings, rows.iter().take(MOST_SHOWN).map(cells), "No player is found."))
        @if rows.len() > MOST_SHOWN { p.quiet { "These are the first " (MOST_SHOWN) ". There are more." } }
        @if !near.is_empty() { p { "Ids that are like it:" @for player in &near { " " (player_link(player)) } } }
    })
}
