//! Rhythm Tap: each press against its note, the spread of errors, and the lanes.

#![expect(clippy::disallowed_types, clippy::float_arithmetic, reason = "a picture decides nothing")]

use super::{
    LANES, Note, NoteState, Rating, Rhythm, Tap,
    steps::{RhythmDetail, RhythmResult},
};
use crate::explain::steps::Step;
use maud::{Markup, html};

const LEFT: i32 = 56;
const PLOT: i32 = 880;
const WIDTH: i32 = LEFT + PLOT + 24;
const BIN_MS: i32 = 10;

pub(super) fn draw(game: &Rhythm, steps: &[Step]) -> Markup {
    let tally = game.tally();
    let counts = [
        ("perfect", tally.perfect),
        ("good", tally.good),
        ("ok", tally.ok),
        ("miss", tally.miss),
        ("stray", tally.stray),
    ];
    html! {
        section {
            h2 { "Note timing" }
            p.legend { @for (name, count) in counts { span { i.(name) {} (count) " " (name) } } }
            (timing(game))
            h3 { "Lanes" }
            (lanes(game, steps))
            p.quiet { small { "A bar is a hold, solid as far as it paid. A ring is Ember's hit, and a tick is a stray." } }
        }
        section {
            h2 { "Timing errors" }
            @if game.taps().is_empty() { p.quiet { "No press took a note." } } @else { (histogram(game)) }
        }
    }
}

fn x_of(game: &Rhythm, at: u32) -> i32 {
    let length_ms = game.setup().song.length_ms();
    LEFT + (at.min(length_ms) * PLOT as u32 / length_ms) as i32
}

/// The rating that a press this far from its note earns by itself.
fn band(error_ms: i32) -> Rating {
    match error_ms.abs() {
        0..=50 => Rating::Perfect,
        51..=100 => Rating::Good,
        _ => Rating::Ok,
    }
}

fn seconds_axis(game: &Rhythm, y: i32) -> Markup {
    html! {
        @for at in (0..=game.setup().song.length_ms()).step_by(5_000) {
            text.middle x=(x_of(game, at)) y=(y) { (at / 1_000) " s" }
        }
    }
}

fn timing(game: &Rhythm) -> Markup {
    let window_ms = game.setup().pet.window_ms() as i32;
    let y_of = |error_ms: i32| 140 - error_ms * 110 / window_ms;
    let missed =
        |state: &NoteState| state.judgement.is_some_and(|judgement| judgement.rating == Rating::Miss);
    html! {
        svg viewBox={ "0 0 " (WIDTH) " 280" } role="img" aria-label="Each press's distance from its note, over the song" {
            @for edge in [window_ms, 100, 50] {
                rect.band.(band(edge)) x=(LEFT) y=(y_of(edge)) width=(PLOT) height=(y_of(-edge) - y_of(edge)) {}
                @for edge in [edge, -edge] { text.end x=(LEFT - 6) y=(y_of(edge) + 4) { (format!("{edge:+}")) } }
            }
            line.axis x1=(LEFT) x2=(LEFT + PLOT) y1=(y_of(0)) y2=(y_of(0)) {}
            text.end x=(LEFT - 6) y=(y_of(0) + 4) { "0 ms" }
            text x=(LEFT + 6) y=(y_of(window_ms) + 15) { "late" }
            text x=(LEFT + 6) y=(y_of(-window_ms) - 7) { "early" }
            text.end x=(LEFT - 6) y="16" { "missed" }
            @for (note, _) in game.notes().iter().filter(|(_, state)| missed(state)) {
                path.cross d={ "M" (x_of(game, note.at) - 3) " 9l6 6m0 -6l-6 6" } { title { "miss at " (note.at) " ms" } }
            }
            @for &Tap { note, lane, error_ms, .. } in game.taps() {
                @let at = game.notes()[usize::from(note)].0.at;
                circle.(band(error_ms.into())) cx=(x_of(game, at)) cy=(y_of(error_ms.into())) r="3.5" {
                    title { "note " (note) " at " (at) " ms, lane " (lane) ": " (format!("{error_ms:+}")) " ms" }
                }
            }
            (seconds_axis(game, 270))
        }
    }
}

fn lane_y(lane: impl Into<i32>) -> i32 {
    14 + 22 * lane.into()
}

fn lanes(game: &Rhythm, steps: &[Step]) -> Markup {
    html! {
        svg viewBox={ "0 0 " (WIDTH) " 116" } role="img" aria-label="The notes in their lanes, by rating" {
            @for lane in 0..LANES as i32 {
                line.rule x1=(LEFT) x2=(LEFT + PLOT) y1=(lane_y(lane)) y2=(lane_y(lane)) {}
                text.end x=(LEFT - 6) y=(lane_y(lane) + 4) { "lane " (lane) }
            }
            @for step in steps {
                @if let Some(&RhythmDetail { lane: Some(lane), result: Some(RhythmResult::Stray), .. }) = step.detail() {
                    rect.stray x=(x_of(game, step.at)) y=(lane_y(lane) - 8) width="1.5" height="16" {
                        title { "stray at " (step.at) " ms" }
                    }
                }
            }
            @for (note, state) in game.notes() { (lane_note(game, note, state)) }
            (seconds_axis(game, 110))
        }
    }
}

fn lane_note(game: &Rhythm, note: &Note, state: &NoteState) -> Markup {
    let rating = state.judgement.map_or("unplayed", |judgement| judgement.rating.name());
    let x = x_of(game, note.at);
    let beats: Vec<u32> = note.beat_times(game.setup().song).collect();
    let paid = &beats[..state.beats_paid.into()];
    html! {
        g.(rating) {
            title { (note.kind()) " at " (note.at) " ms: " (rating) }
            @for y in note.lanes().map(lane_y) {
                @for (end, opacity) in [(beats.last(), "0.25"), (paid.last(), "1")] {
                    @if let Some(&end) = end {
                        rect x=(x) y=(y - 2) width=(x_of(game, end) - x) height="4" rx="2" opacity=(opacity) {}
                    }
                }
                circle cx=(x) cy=(y) r="4.5" {}
                @if state.auto { circle.hole cx=(x) cy=(y) r="2.5" {} }
            }
        }
    }
}

fn histogram(game: &Rhythm) -> Markup {
    let window_ms = game.setup().pet.window_ms() as i32;
    let errors: Vec<i32> = game.taps().iter().map(|tap| tap.error_ms.into()).collect();
    // Bins reach outwards from 0, so that none lies across the edge of a rating: 1 to 10, 11 to 20 and so on.
    let bin_of = |error: i32| if error < 0 { error.div_euclid(BIN_MS) } else { (error - 1).max(0) / BIN_MS };
    let bins: Vec<(i32, i32)> = (-window_ms / BIN_MS..window_ms / BIN_MS)
        .map(|bin| (bin * BIN_MS, errors.iter().filter(|&&error| bin_of(error) == bin).count() as i32))
        .filter(|&(_, count)| count > 0)
        .collect();
    let tallest = bins.iter().map(|&(_, count)| count).max().unwrap_or(1);
    let x_of = |error_ms: i32| LEFT + (error_ms + window_ms) * PLOT / (2 * window_ms);

    let taps = errors.len() as f64;
    let mean = errors.iter().map(|&error| f64::from(error)).sum::<f64>() / taps;
    let deviation =
        (errors.iter().map(|&error| (f64::from(error) - mean).powi(2)).sum::<f64>() / taps).sqrt();
    html! {
        p.quiet { (format!("Presses that took a note: {taps}. Mean {mean:+.1} ms, deviation {deviation:.1} ms. Negative is early.")) }
        svg viewBox={ "0 0 " (WIDTH) " 190" } role="img" aria-label="Histogram of timing errors" {
            @for (from, count) in bins {
                @let (x, to, height) = (x_of(from), from + BIN_MS, (count * 140 / tallest).max(1));
                rect.(band(from + BIN_MS / 2)) x=(x + 1) y=(165 - height) width=(x_of(to) - x - 2) height=(height) {
                    title { (from) " to " (to) " ms: " (count) }
                }
                text.middle x=((x + x_of(to)) / 2) y=(160 - height) { (count) }
            }
            line.axis x1=(LEFT) x2=(LEFT + PLOT) y1="165" y2="165" {}
            @for error_ms in (-window_ms..=window_ms).step_by(50) {
                text.middle x=(x_of(error_ms)) y="183" { (error_ms) " ms" }
            }
        }
    }
}
