//! One self-contained web page that shows a play: no scripts, and no requests.

use std::fmt::Display;

use maud::{DOCTYPE, Markup, PreEscaped, html};
use umpire_core::{Catalogue, Difference, Reason, Replay, Verdict, words::safe};
use umpire_games::explain::steps::{self, Step};

use crate::{
    evidence,
    frames::{self, Frames, Turn},
    wording,
};

/// What a page adds to the sections of a play.
pub struct Beside<'a> {
    /// What staff or a hold have made of a play that stands, such as "reversed".
    pub caveat: Option<&'a str>,
    /// Sections about its session.
    pub about: Markup,
    /// Shows a signal's explanation, which may name other sessions.
    pub explanation: fn(&str) -> Markup,
}

/// The style sheet that [`sections`] needs.
pub const STYLE: &str = include_str!("report.css");

/// The page for a replay and its verdict, with `facts` as a table. `title` and `facts` may be anybody's text.
pub fn page(
    catalogue: &Catalogue,
    replay: &Replay,
    (verdict, caveat): (&Verdict, Option<&str>),
    title: &str,
    facts: &[(String, String)],
) -> anyhow::Result<String> {
    let about = html! {
        @if !facts.is_empty() {
            section {
                h2 { "Session" }
                (facts_table(facts))
            }
        }
    };
    let page = html! {
        (DOCTYPE)
        html lang="en" {
            head {
                meta charset="utf-8";
                meta name="viewport" content="width=device-width, initial-scale=1";
                meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'; img-src data:";
                title { (safe(title)) }
                style { (PreEscaped(STYLE)) }
            }
            body {
                header {
                    h1 { (safe(title)) }
                    p.quiet { (wording::setup(&replay.setup)) }
                }
                (sections(catalogue, replay, verdict, &Beside { caveat, about, explanation: |words| html! { (safe(words)) } })?)
                footer.quiet { "Rules version " (replay.rules) ", seed " code { (replay.seed) } }
            }
        }
    };
    Ok(page.into_string())
}

/// Labels and their values, which may be anybody's text.
pub fn facts_table(facts: &[(impl Display, String)]) -> Markup {
    html! {
        table.facts {
            @for (name, value) in facts { tr { th scope="row" { (safe(name)) } td { (safe(value)) } } }
        }
    }
}

/// The verdict and its signals, then what is beside them, and then the play's picture and steps.
pub fn sections(
    catalogue: &Catalogue,
    replay: &Replay,
    verdict: &Verdict,
    beside: &Beside<'_>,
) -> anyhow::Result<Markup> {
    let steps = steps::of(catalogue, replay)?;
    // The detail of a wrong score already names it.
    let difference = umpire_core::trail_difference(catalogue, replay)?.filter(|_| verdict.mismatch.is_none());
    let own_picture = umpire_games::game(replay.setup.game()).draw(replay, &steps);
    let first_difference =
        verdict.mismatch.as_ref().and_then(|mismatch| mismatch.first_difference).or(difference);
    let turn = turn(&steps, verdict, first_difference);
    let frames = match own_picture {
        Some(_) => Frames::default(),
        None => Frames::of(&*replay.ruleset(catalogue)?, replay, &steps, turn.as_ref())?,
    };
    Ok(html! {
        (judgement(replay, verdict, difference, beside.caveat))
        (signals(verdict, beside.explanation))
        (beside.about)
        @match own_picture {
            Some(picture) => (picture),
            None => { (frames.section(&steps, turn.as_ref())) (frames::thinking_times(&steps)) }
        }
        section {
            details {
                summary { "Every step (" (steps.len()) ")" }
                table.steps {
                    tr { th { "ms" } th { "Wait" } th { "Score" } th { "What happened" } }
                    @for (index, step) in steps.iter().enumerate() {
                        tr {
                            td { @if let Some(link) = frames.link_to(index + 1) { a href=(link) { (step.at) } } @else { (step.at) } }
                            td { (frames::wait_ms(&steps, index)) }
                            td { (step.score) }
                            td { (step.text) @if let Some(turn) = turn.as_ref().filter(|turn| turn.step == index + 1) { p.turn { (turn.words) } } }
                        }
                    }
                }
            }
        }
    })
}

/// Where a play went wrong, if that is known.
fn turn(steps: &[Step], verdict: &Verdict, difference: Option<Difference>) -> Option<Turn> {
    if let Some(difference) = difference {
        let step = steps.partition_point(|step| step.at <= difference.claimed.at);
        return Some(Turn { step, words: format!("Here the client began to differ: {difference}.") });
    }
    let detail = verdict
        .detail
        .as_ref()
        .filter(|_| matches!(verdict.reason, Some(Reason::InvalidInput | Reason::RulesFault)))?;
    let last_input =
        steps.iter().rposition(|step| step.input.is_some() || verdict.reason == Some(Reason::RulesFault));
    Some(Turn {
        step: last_input.map_or(0, |index| index + 1),
        words: format!("Here the play ends: {}.", safe(detail)),
    })
}

fn judgement(
    replay: &Replay,
    verdict: &Verdict,
    difference: Option<Difference>,
    caveat: Option<&str>,
) -> Markup {
    let mut figures = vec![("Simulated score".to_owned(), verdict.outcome.score().to_string())];
    figures.extend(replay.claim.as_ref().map(|claim| ("Claimed score".to_owned(), claim.score.to_string())));
    match umpire_games::game(replay.setup.game()).figures(&verdict.outcome) {
        Some(own) => figures.extend(own.into_iter().map(|(name, value)| (name.to_owned(), value))),
        None => figures.extend(wording::facts(&verdict.outcome)),
    }
    html! {
        section.verdict.(verdict.status).qualified[caveat.is_some() && verdict.reason.is_none()] {
            h2 {
                span.status { (verdict.status) @if let Some(caveat) = caveat { ", and " (caveat) } }
                @if let Some(reason) = verdict.reason { " " code { (reason) } }
            }
            @if let Some(detail) = &verdict.detail { p { (safe(detail)) } }
            @if let Some(difference) = difference { p { "But " (difference) "." } }
            dl.figures { @for (name, value) in figures { div { dt { (name) } dd { (value) } } } }
        }
    }
}

fn signals(verdict: &Verdict, explanation: fn(&str) -> Markup) -> Markup {
    html! {
        section.flagged[!verdict.signals.is_empty()] {
            h2 { "Signals" }
            @if verdict.signals.is_empty() { p.quiet { "None was raised." } }
            @for signal in &verdict.signals {
                p {
                    code { (signal.name) } " " (explanation(&signal.explanation))
                    br;
                    small.quiet {
                        (signal.figures.iter().map(|(name, value)| safe(format!("{name} {value}"))).collect::<Vec<_>>().join(", "))
                    }
                }
                (evidence::draw(signal))
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use umpire_core::{Replay, Seed, Setup};
    use umpire_games::wind::WindSetup;

    #[test]
    fn facts_stay_text() {
        let replay =
            Replay::new(Seed::from_number(1), Setup::from(WindSetup::new("starter")), Default::default());
        let facts = [("<b>".to_owned(), "</td><img src=\"x\">\u{202e}".to_owned())];
        let page = super::page(
            umpire_games::catalogue(),
            &replay,
            (&umpire_core::verify(umpire_games::catalogue(), &replay).unwrap(), None),
            "</title>",
            &facts,
        )
        .unwrap();
        assert!(page.contains("<title>&lt;/title&gt;</title>"));
        assert!(page.contains(r"&lt;b&gt;</th><td>&lt;/td&gt;&lt;img src=&quot;x&quot;&gt;\u{202e}</td>"));
    }
}
