//! The page of a session, a grant or a spend: its story, its picture, and its corrections.

use axum::response::Response;
use maud::html;
use umpire_explain::{
    NoReplay, Story,
    report::{self, Beside},
};
use umpire_support::LedgerReader;

use super::{
    forms,
    layout::{self, player_link, table, text, whole, with_links},
    visit::Visit,
};

pub(super) fn page(visit: &Visit) -> anyhow::Result<Response> {
    let id = visit.fields.required("id")?;
    let story = Story::new(id, visit.ledger.entry_records(id)?)?;
    let events = story.timeline(&visit.clock).map(|(time, words)| [whole(time), with_links(&words)]);
    let about = html! {
        (forms::for_entry(visit, id, story.entry()))
        section { h2 { "Facts" } (report::facts_table(&story.facts(&visit.clock))) }
        section { h2 { "Events" } (table(["When", "What happened"], events, "")) }
    };
    let with_picture = visit.ledger.catalogue_for(&story).and_then(|catalogue| {
        let (replay, verdict) = story.play(&catalogue)?;
        let beside = Beside { caveat: story.caveat(), about: about.clone(), explanation: with_links };
        report::sections(&catalogue, &replay, &verdict, &beside)
    });
    let content = html! {
        p { "Of " (player_link(&story.entry().player)) }
        @match with_picture {
            Ok(sections) => (sections),
            Err(error) => {
                (about)
                @if story.entry().session.is_some() || !error.is::<NoReplay>() {
                    p.quiet { "There is no picture: " (text(format!("{error:#}"))) "." }
                }
            }
        }
    };
    Ok(layout::page(Some(visit), &story.title(), content))
}
