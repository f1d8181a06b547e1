//! A player's page: their wallet, what can be done for them, their timeline and their sessions.

use axum::response::Response;
use maud::{Markup, html};
use umpire_explain::{
    narration,
    profile::{self, Moment, Profile},
    report::facts_table,
    wording,
};
use umpire_ledger::Record;
use umpire_protocol::{PlayerId, api::PlayerAnswer};
use umpire_support::{
    players,
    search::{self, Search},
};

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
    let records = players::records(&visit.ledger, &id)?;
    let profile = Profile::of(&records, visit.clock.now());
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
            @if view == "sessions" { (their_sessions(visit, &id)?) } @else { (timeline(visit, &records, view == "money")?) }
        }
    };
    Ok(layout::page(Some(visit), id.as_str(), content))
}

fn wallet(visit: &Visit, player: &PlayerAnswer) -> Markup {
    let PlayerAnswer { coins, cash_cents, xp, energy, level, food, assets, .. } = player;
    let fixed = [
        ("Coins", *coins),
        ("Cents", *cash_cents),
        ("XP", *xp),
        ("Level", (*level).into()),
        ("Energy", *energy),
    ];
    let figures =
        fixed.into_iter().chain(assets.iter().chain(food).map(|(name, amount)| (name.as_str(), *amount)));
    // The first line is the wallet, which the figures show.
    let lines: Vec<_> =
        wording::standing(player).into_iter().skip(1).chain(wording::details(player, &visit.clock)).collect();
    let facts = lines
        .iter()
        .filter_map(|line| line.split_once(' '))
        .map(|(label, text)| (label, text.trim().to_owned()));
    html! {
        section {
            dl.figures { @for (name, amount) in figures { div { dt { (text(name)) } dd { (amount) } } } }
            details { summary { "Caps, unlocks and progress" } (facts_table(&facts.collect::<Vec<_>>())) }
        }
    }
}

fn timeline(visit: &Visit, records: &[Record], only_money: bool) -> anyhow::Result<Markup> {
    let moments: Vec<_> =
        profile::timeline(records).filter(|moment| moment.money.is_some() || !only_money).collect();
    let cells = |Moment { record, money }: &Moment<'_>| {
        [
            html! { (whole(visit.clock.show(record.at))) @if let Some(id) = record.event.entry() { br; (session_link(id)) } },
            text(narration::signed(&record.event, &visit.clock)),
            html! { @if let Some((change, wallet)) = money { strong { (text(narration::plus_and_minus(change))) } br; small.quiet { "leaving " (text(profile::balances(change, wallet))) } } },
        ]
    };
    paged(visit, &moments, |page| {
        table(["When", "What happened", "Wallet"], page.iter().rev().map(cells), "Nothing yet.")
    })
}

fn their_sessions(visit: &Visit, id: &PlayerId) -> anyhow::Result<Markup> {
    let search = Search { player: Some(id.clone()), ..Search::default() };
    let rows: Vec<_> = search::sessions(&visit.ledger, &search)?.collect::<anyhow::Result<_>>()?;
    paged(visit, &rows, |page| sessions::list(visit, page.iter().rev(), "They have not played yet."))
}

/// Shows one page of a list that is oldest first. Pages are counted from its start, so new events don't shift them.
fn paged<T>(visit: &Visit, all: &[T], show: impl FnOnce(&[T]) -> Markup) -> anyhow::Result<Markup> {
    let end = visit.fields.optional("end")?.unwrap_or(all.len()).min(all.len());
    let start = end.saturating_sub(ROWS_IN_PAGE);
    let link = |end: usize, label: &str| {
        let query =
            [("id", visit.fields.text("id")), ("view", visit.fields.text("view")), ("end", &end.to_string())];
        html! { a href={ (address("/player", &query)) "#events" } { (label) } }
    };
    Ok(html! {
        (show(&all[start..end]))
        @if all.len() > ROWS_IN_PAGE {
            nav.pages {
                @if end < all.len() { (link(all.len(), "Newest")) (link(end + ROWS_IN_PAGE, "Newer")) }
                span.quiet { (start + 1) " to " (end) " of " (all.len()) }
                @if start > 0 { (link(start, "Older")) (link(ROWS_IN_PAGE, "Oldest")) }
            }
        }
    })
}
