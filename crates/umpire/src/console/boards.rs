//! The leaderboards: a list of them, and each one's entries with their signals.

use axum::response::Response;
use maud::{Markup, html};
use umpire_api::{BoardEntry, BoardPage, BoardQuery, PeriodState};
use umpire_economy::config::BoardPrize;
use umpire_explain::{boards as wording, report::facts_table};

use super::{
    forms,
    layout::{self, address, player_link, session_link, table, text, whole},
    visit::Visit,
};

const ENTRIES_IN_PAGE: usize = 50;

pub(super) fn list(visit: &Visit) -> anyhow::Result<Response> {
    let boards = visit.ledger.client.boards()?.items;
    let content = html! {
        @if boards.is_empty() { section { p.quiet { "The config has no boards." } } }
        @for listed in &boards {
            section {
                h2 { a href=(address("/board", &[("name", &listed.board.name)])) { (text(&listed.board.name)) } }
                (facts_table(&wording::facts(&listed.board, &visit.clock)))
            }
        }
    };
    Ok(layout::page(Some(visit), "Boards", content))
}

pub(super) fn page(visit: &Visit) -> anyhow::Result<Response> {
    let fields = &visit.fields;
    let name: String = fields.required("name")?;
    let listed = visit.ledger.client.boards()?.items.into_iter().find(|listed| listed.board.name == name);
    let split_by = listed.and_then(|listed| listed.board.split_by);
    let query = BoardQuery {
        period: fields.optional("period")?,
        split: fields.optional("split")?,
        around: fields.optional("around")?,
        cursor: fields.optional("cursor")?,
        limit: Some(ENTRIES_IN_PAGE as u32),
        players: None,
    };
    let needs_split = split_by.is_some() && query.split.is_none();
    let page = (!needs_split).then(|| visit.ledger.client.board(&name, &query)).transpose()?;
    let content = html! {
        section {
            form action="/board" {
                input type="hidden" name="name" value=(name);
                label { "Period" input name="period" value=(fields.text("period")) placeholder="current, previous or a date"; }
                @if let Some(fact) = &split_by { label { (text(fact)) input type="number" name="split" value=(fields.text("split")) required; } }
                label { "Around player" input name="around" value=(fields.text("around")); }
                button { "Show" }
                a href=(address("/board", &[("name", &name), ("period", "previous"), ("split", fields.text("split"))])) { "Previous period" }
            }
        }
        @if let Some(page) = &page { (entries(visit, page)) }
    };
    Ok(layout::page(Some(visit), &format!("Board {name}"), content))
}

fn entries(visit: &Visit, BoardPage { board, total, items, me, next, previous }: &BoardPage) -> Markup {
    let cells = |entry: &BoardEntry| {
        // After the close, a rank that a freeze has changed says nothing of what was paid.
        let has_prize = board.period.state != PeriodState::Closed
            && BoardPrize::for_rank(&board.prizes, entry.rank).is_some();
        [
            html! { strong { (entry.rank) } @if has_prize { " " small.quiet { "prize" } } },
            html! { bdi { (text(&entry.name)) } @if let Some(player) = &entry.player { br; (player_link(player)) } },
            text(&entry.values),
            html! { (whole(visit.clock.show(entry.arrived_at))) br; (session_link(entry.session)) },
            html! { @if !wording::remarks(entry).is_empty() { span.bad { (text(wording::remarks(entry))) } } },
            forms::for_board_entry(visit, entry.session),
        ]
    };
    let link = |cursor: &Option<String>, label: &str| {
        html! { @if let Some(cursor) = cursor { a href=(address("/board", &[("name", &board.name), ("split", visit.fields.text("split")), ("cursor", cursor)])) { (label) } } }
    };
    let mut facts = wording::facts(board, &visit.clock);
    facts.push(("Players", total.to_string()));
    html! {
        section {
            (facts_table(&facts))
            @if board.period.state == PeriodState::Closed && !board.prizes.is_empty() {
                p.quiet { "Its prizes have been awarded. Removing an entry takes its prize back, and pays those who move up." }
            }
        }
        section {
            @if me.is_none() && !visit.fields.text("around").is_empty() { p.quiet { "That player has no entry, so this is the top." } }
            (table(["Rank", "Player", "Values", "Play", "Signals", "Correct"], items.iter().map(cells), "Nobody is on this board."))
            nav.pages { (link(previous, "Higher")) (link(next, "Lower")) }
        }
    }
}
