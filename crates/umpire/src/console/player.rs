//! A player's page: their wallet, what can be done for them, their timeline and their sessions.

use axum::response::Response;
use maud::{Markup, html};
use umpire_api::Search;
use umpire_core::PlayerId;
use umpire_economy::PlayerAnswer;
use umpire_explain::{profile::Profile, report::facts_table, wording};
use umpire_support::{LedgerReader, search::all_pages};

use super::{
    forms,
    layout::{self, address, session_link, text},
    sessions,
    timeline::{paged, timeline},
    visit::Visit,
};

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
        (forms::for_player(visit, &player)?)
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
