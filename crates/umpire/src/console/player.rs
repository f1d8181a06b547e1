//! A player's page: their wallet, what can be done for them, their timeline and their sessions.

use std::collections::VecDeque;

use axum::response::Response;
use maud::{Markup, html};
use umpire_api::{Remarks, Search};
use umpire_core::PlayerId;
use umpire_economy::PlayerAnswer;
use umpire_explain::{
    narration,
    profile::{self, Moment, Profile},
    report::facts_table,
    wording,
};
use umpire_support::{LedgerReader, search::all_pages};

use super::{
    change,
    layout::{self, address, session_link, table, text, whole},
    sessions,
    visit::Visit,
};

const ROWS_IN_PAGE: usize = 50;
const VIEWS: [(&str, &str); 3] = [("", "Timeline"), ("money", "Money only"), ("sessions", "Sessions")];

pub(super) fn page(visit: &Visit) -> anyhow::Result<Response> {
    let id: PlayerId = visit.fields.required("id")?;
    let player = visit.ledger.player(&id, None)?;
    let latest = visit.ledger.remarks(&id)?;
    let profile = Profile::of(&latest.events, visit.clock.now());
    let remarks = profile.remarks(&visit.clock);
    let view = visit.fields.text("view");
    let content = html! {
        @if player.frozen { p.problem { "This player is frozen. They can't start or spend, and their rewards are held." } }
        (wallet(visit, &player))
        @if !remarks.is_empty() || !profile.held.is_empty() {
            section.flagged {
                h2 { "Worth knowing" }
                (facts_table(&remarks))
                @for held in &profile.held { p { "Held for review: " (text(&held.amounts)) ", for " (session_link(held.session)) } }
                @if latest.has_more { p.quiet { "Earlier notes and held rewards are in the timeline." } }
            }
        }
        (change::for_player(visit, &player)?)
        section #events {
            nav.tabs {
                @for (name, label) in VIEWS {
                    a href={ (address("/player", &[("id", id.as_str()), ("view", name)])) "#events" }
                        aria-current=[(name == view).then_some("page")] { (label) }
                }
            }
            @if view == "sessions" { (their_sessions(visit, &id)?) } @else { (timeline(visit, &id, &latest, view == "money")?) }
        }
    };
    Ok(layout::page(Some(visit), id.as_str(), content))
}

fn wallet(visit: &Visit, player: &PlayerAnswer) -> Markup {
    let PlayerAnswer { coins, cash_cents, xp, energy, level, .. } = player;
    let fixed = [
        ("Coins", *coins),
        ("Cents", *cash_cents),
        ("XP", *xp),
        ("Level", (*level).into()),
        ("Energy", *energy),
    ];
    let figures = fixed.into_iter().chain(player.items().map(|(name, amount)| (name.as_str(), amount)));
    // The first line is the wallet, which the figures show.
    let facts = wording::player(player, &visit.clock).into_iter().skip(1);
    html! {
        section {
            dl.figures { @for (name, amount) in figures { div { dt { (text(name)) } dd { (amount) } } } }
            details { summary { "Caps, unlocks and progress" } (facts_table(&facts.collect::<Vec<_>>())) }
        }
    }
}

fn timeline(visit: &Visit, id: &PlayerId, latest: &Remarks, only_money: bool) -> anyhow::Result<Markup> {
    let is_wanted = |moment: &Moment| moment.money.is_some() || !only_money;
    let moments = visit.ledger.timeline(id, latest).filter(|moment| moment.as_ref().map_or(true, is_wanted));
    let cells = |Moment { record, money }: &Moment| {
        [
            html! { (whole(visit.clock.show(record.at))) @if let Some(id) = record.event.entry() { br; (session_link(id)) } },
            text(narration::signed(&record.event, &visit.clock)),
            html! { @if let Some((change, wallet)) = money { strong { (text(narration::plus_and_minus(change))) } br; small.quiet { "leaving " (text(profile::balances(change, wallet))) } } },
        ]
    };
    paged(
        visit,
        moments,
        |moment| moment.record.seq,
        |page| table(["When", "What happened", "Wallet"], page.iter().map(cells), "Nothing yet."),
    )
}

fn their_sessions(visit: &Visit, id: &PlayerId) -> anyhow::Result<Markup> {
    let shard = visit.ledger.identity()?.shard_of(id.slot());
    let page = |cursor| {
        visit.ledger.sessions(shard, &Search { player: Some(id.clone()), cursor, ..Search::default() })
    };
    paged(
        visit,
        all_pages(page),
        |row| row.session.ordinal,
        |page| sessions::list(visit, page.iter(), "They have not played yet."),
    )
}

/// Shows one page of a list that is newest first, and reads no further than that. A page is named by the `number` of its
/// first row, so new events don't shift it.
fn paged<T>(
    visit: &Visit,
    rows: impl Iterator<Item = anyhow::Result<T>>,
    number: impl Fn(&T) -> u64,
    show: impl FnOnce(&[T]) -> Markup,
) -> anyhow::Result<Markup> {
    let from = visit.fields.optional("from")?.unwrap_or(u64::MAX);
    // The page, with the one before it.
    let mut window = VecDeque::new();
    let mut in_page = 0;
    let mut older = None;
    for row in rows {
        let row = row?;
        if in_page == ROWS_IN_PAGE {
            older = Some(number(&row));
            break;
        }
        in_page += usize::from(number(&row) <= from);
        window.push_back(row);
        if window.len() > 2 * ROWS_IN_PAGE {
            window.pop_front();
        }
    }
    let window = window.make_contiguous();
    let (newer, page) = window.split_at(window.len().saturating_sub(ROWS_IN_PAGE));
    let link = |from: u64, label: &str| {
        let query = [
            ("id", visit.fields.text("id")),
            ("view", visit.fields.text("view")),
            ("from", &from.to_string()),
        ];
        html! { a href={ (address("/player", &query)) "#events" } { (label) } }
    };
    Ok(html! {
        (show(page))
        @if !newer.is_empty() || older.is_some() {
            nav.pages {
                @if let Some(first) = newer.first() { (link(u64::MAX, "Newest")) (link(number(first), "Newer")) }
                @if let Some(older) = older { (link(older, "Older")) (link(0, "Oldest")) }
            }
        }
    })
}
