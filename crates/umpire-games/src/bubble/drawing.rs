//! Bubble Pop Kitchen: each shot's path, over the board as the shot found it.

#![expect(clippy::disallowed_types, clippy::float_arithmetic, reason = "a picture decides nothing")]

use super::{
    Ammo, Board, BubbleOutcome, Cell, Cells, LAUNCHER, Shot,
    steps::{ShotDetail, StartDetail},
    words,
};
use crate::explain::steps::Step;
use maud::{Markup, html};

/// The bottom of a bubble in the last row that is safe.
const DANGER_Y: i32 = 20 + 35 * 11 + 20;

pub(super) fn draw(outcome: &BubbleOutcome, steps: &[Step]) -> Markup {
    let attempts = steps.chunk_by(|_, next| next.detail::<StartDetail>().is_none());
    html! {
        @if outcome.attempts.is_empty() { section { p.quiet { "No attempt was started." } } }
        @for steps in attempts {
            @if let Some(start) = steps[0].detail::<StartDetail>() {
                section {
                    h2 { "Attempt " (start.attempt) ": " (words::attempt(&outcome.attempts[start.attempt - 1])) }
                    p { "The goal of " (words::level(&start.dealt)) "." }
                    p.quiet { small { "Each board is as the shot found it. Ringed bubbles popped, and faded ones dropped. A * is an item to rescue." } }
                    div.shots {
                        @for step in steps {
                            @if let Some(shot) = step.detail::<ShotDetail>() { (figure(step, shot)) }
                        }
                        @if outcome.attempts[start.attempt - 1].shots == 0 {
                            figure {
                                svg viewBox="0 0 360 540" role="img" aria-label="The board" { (board(&start.dealt.board, 0, None)) }
                                figcaption { "No shot was fired." }
                            }
                        }
                    }
                }
            }
        }
    }
}

fn figure(step: &Step, ShotDetail { shot, before, .. }: &ShotDetail) -> Markup {
    let path: Vec<String> =
        shot.flight.path().iter().map(|(x, y)| format!("{},{}", x / 100, y / 100)).collect();
    let letter = match shot.bubble {
        Ammo::Plain(colour) => colour.name(),
        Ammo::Special(_) => "+",
    };
    let landed = shot.flight.landed;
    html! {
        figure {
            svg viewBox="0 0 360 540" role="img" {
                title { (step.text) }
                (board(before.board(), before.ceiling(), Some(shot)))
                polyline.path points=(path.join(" ")) {}
                g.shot { (bubble(letter, landed.centre(before.ceiling()), Some(state(shot, landed)))) }
                (bubble(letter, LAUNCHER, None))
                @if let Ammo::Special(special) = shot.bubble { text x=(LAUNCHER.0 + 80) y=(LAUNCHER.1) { (special) } }
            }
            figcaption {
                b { "Shot " (before.shots() + 1) }
                " " span.quiet { (format!("{:.1} s, {:+.1}°", f64::from(step.at) / 1e3, f64::from(shot.flight.angle.tenths()) / 10.0)) }
                br;
                @if shot.popped.is_empty() { "no pop" } @else {
                    b { "+" (shot.points) } " for " (shot.popped.len()) " popped"
                    @if !shot.dropped.is_empty() { ", " (shot.dropped.len()) " dropped" }
                    @if shot.flight.banked { ", banked" }
                }
                @if shot.ceiling_dropped { ", the ceiling drops" }
                @if let Some(end) = shot.end { ", " b { (end) } }
                @if shot.bonus > 0 { ", bonus " b { "+" (shot.bonus) } }
            }
        }
    }
}

fn state(shot: &Shot, cell: Cell) -> &'static str {
    if shot.popped.contains(cell) {
        "popped"
    } else if shot.dropped.contains(cell) {
        "dropped"
    } else {
        "stayed"
    }
}

fn board(board: &Board, ceiling: u8, shot: Option<&Shot>) -> Markup {
    let cells: Cells = board.occupied();
    html! {
        rect.ceiling width="360" height=(35 * u32::from(ceiling)) {}
        line.danger x2="360" y1=(DANGER_Y) y2=(DANGER_Y) {}
        @for cell in cells {
            (bubble(&board.letter(cell).to_string(), cell.centre(ceiling), shot.map(|shot| state(shot, cell))))
        }
    }
}

/// Every bubble carries its letter, so that nothing depends on telling colours apart.
fn bubble(letter: &str, (x, y): (i32, i32), state: Option<&str>) -> Markup {
    let kind = match letter {
        "*" => "item",
        "+" => "special",
        colour => colour,
    };
    html! {
        g class={ (kind) @if let Some(state) = state { " " (state) } } {
            circle cx=(x) cy=(y) r="18" {}
            text x=(x) y=(y) { (letter) }
        }
    }
}
