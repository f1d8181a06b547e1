//! Wind Session: each round's choice beside its roll.

#![expect(clippy::disallowed_types, clippy::float_arithmetic, reason = "a picture decides nothing")]

use maud::{Markup, html};
use umpire_core::Replay;

use super::{ROUNDS, rolls, steps::RoundDetail};
use crate::explain::steps::Step;

pub(super) fn draw(replay: &Replay, steps: &[Step]) -> Markup {
    let committed = replay.context.as_ref().and_then(|context| context.choices.as_deref());
    html! {
        section {
            h2 { "Rounds, as logged" }
            ol.rounds {
                @for (index, succeeds) in rolls(&replay.seed).into_iter().enumerate() {
                    @let played = steps.get(index).and_then(|step| Some((step, step.detail::<RoundDetail>()?)));
                    li class=(played.map_or("skipped", |(_, round)| if round.slipped { "slipped" } else { "wound" })) {
                        span.quiet { "Round " (index + 1) }
                        @if let Some((step, round)) = played {
                            strong { (step.verb) @if round.slipped { ", slipped" } @else { " +" (round.points) } }
                            meter max=(2 * ROUNDS) value=(step.score) {}
                            span { "Tension " (step.score) " at " (format!("{:.1} s", f64::from(step.at) / 1e3)) }
                        } @else {
                            strong { "not played" }
                        }
                        small.quiet { "The roll: a push " (if succeeds { "succeeds" } else { "slips" }) }
                        @if let Some(committed) = committed {
                            small.quiet { "Committed: " (committed.get(index).map_or("nothing", |choice| choice.name())) }
                        }
                    }
                }
            }
        }
    }
}
