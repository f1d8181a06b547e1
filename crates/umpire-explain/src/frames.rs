//! Steps through the pictures that a studio's rules draw of a play. The page has no scripts, so each frame is a link's target.

use base64::{Engine, prelude::BASE64_STANDARD};
use maud::{Markup, html};
use umpire_core::{Play, Refusal, Replay, Ruleset, words::safe};
use umpire_games::explain::steps::Step;

/// A longer play is drawn at every so many steps, and at each of those near to where it went wrong.
const MOST_FRAMES: usize = 1_500;
const NEAR: usize = 10;
/// Beyond this, the same goes for a play with large drawings.
const MOST_BYTES: usize = 4 << 20;
const LEAP: usize = 10;

/// The game after so many steps. After none, it is the deal.
struct Frame {
    steps: usize,
    svg: String,
}

/// A play's pictures, as far as its rules could draw them.
#[derive(Default)]
pub(crate) struct Frames {
    frames: Vec<Frame>,
    failure: Option<String>,
}

/// The step at which a play went wrong, counted from 1, and how.
pub(crate) struct Turn {
    pub(crate) step: usize,
    pub(crate) words: String,
}

impl Frames {
    /// It has a play of its own, so that a `draw` which changes the state spoils nothing else.
    pub(crate) fn of(
        ruleset: &dyn Ruleset,
        replay: &Replay,
        steps: &[Step],
        turn: Option<&Turn>,
    ) -> Result<Self, Refusal> {
        let mut drawn = Self::default();
        let mut play = ruleset.deal(&replay.seed, &replay.setup)?;
        drawn.add(0, &*play);
        let Some(first) = drawn.frames.first() else { return Ok(drawn) };
        let stride = steps.len().div_ceil(MOST_FRAMES.min(MOST_BYTES / 2 / first.svg.len())).max(1);
        let inputs = replay.inputs.resolved(ruleset.manifest());
        let mut bytes = 0;
        for (number, step) in (1_usize..).zip(steps) {
            match step.input {
                // An invalid input leaves the game as it was.
                Some(index) => drop(inputs.get(index).map(|input| play.apply(input))),
                None => drop(play.finish()),
            }
            let is_needed =
                number == steps.len() || turn.is_some_and(|turn| turn.step.abs_diff(number) <= NEAR);
            if is_needed || number.is_multiple_of(stride) && bytes < MOST_BYTES {
                bytes += drawn.add(number, &*play);
            }
        }
        Ok(drawn)
    }

    /// Returns the size of the drawing.
    fn add(&mut self, steps: usize, play: &dyn Play) -> usize {
        let svg = play.drawing().unwrap_or_else(|problem| {
            self.failure = Some(problem);
            None
        });
        let size = svg.as_ref().map_or(0, String::len);
        self.frames.extend(svg.map(|svg| Frame { steps, svg }));
        size
    }

    /// The address of the picture after so many steps, if there is one.
    pub(crate) fn link_to(&self, steps: usize) -> Option<String> {
        self.frames.binary_search_by_key(&steps, |frame| frame.steps).ok().map(|_| format!("#step-{steps}"))
    }

    pub(crate) fn section(&self, steps: &[Step], turn: Option<&Turn>) -> Markup {
        html! {
            @if !self.frames.is_empty() || self.failure.is_some() {
                section.frames {
                    h2 { "The play" }
                    @if let Some(problem) = &self.failure { p.quiet { "`draw` failed, so pictures are missing: " (safe(problem)) } }
                    @for index in 0..self.frames.len() { (self.figure(index, steps, turn)) }
                }
            }
        }
    }

    fn figure(&self, index: usize, steps: &[Step], turn: Option<&Turn>) -> Markup {
        let Frame { steps: number, svg } = &self.frames[index];
        let last = self.frames.len() - 1;
        let to = |index: usize, label: &str| html! { a href={ "#step-" (self.frames[index.min(last)].steps) } { (label) } };
        // The last picture before a fault is the nearest that there is to it.
        let turn_index =
            turn.map(|turn| self.frames.partition_point(|frame| frame.steps <= turn.step).max(1) - 1);
        html! {
            figure id={ "step-" (number) } {
                nav {
                    (to(0, "First"))
                    (to(index.saturating_sub(LEAP), "−10"))
                    (to(index.saturating_sub(1), "Back"))
                    (to(index + 1, "Next"))
                    (to(index + LEAP, "+10"))
                    (to(last, "Last"))
                    @if let Some(index) = turn_index { (to(index, "Where it went wrong")) }
                }
                // A browser runs nothing in an image, and fetches nothing for it.
                img alt="The game, as its rules draw it" loading="lazy" src={ "data:image/svg+xml;base64," (BASE64_STANDARD.encode(svg)) };
                figcaption {
                    @if let Some(before) = number.checked_sub(1) {
                        @let step = &steps[before];
                        p { b { "Step " (number) " of " (steps.len()) } ", at " (step.at) " ms, after " (wait_ms(steps, before)) " ms. Score " (step.score) "." }
                        p { (step.text) }
                    } @else { p { b { "The deal" } } }
                    @if let Some(turn) = turn.filter(|_| turn_index == Some(index)) { p.turn { (turn.words) } }
                }
            }
        }
    }
}

/// The time from the step before to this one.
pub(crate) fn wait_ms(steps: &[Step], index: usize) -> u32 {
    steps[index].at.saturating_sub(steps[..index].last().map_or(0, |before| before.at))
}

/// A bar for the time before each input. A program's are short or even, and a person's are neither.
pub(crate) fn thinking_times(steps: &[Step]) -> Markup {
    let inputs = (0..steps.len()).filter(|&index| steps[index].input.is_some());
    let waits = Vec::from_iter(inputs.map(|index| wait_ms(steps, index)));
    let mut sorted = waits.clone();
    sorted.sort_unstable();
    let (Some(shortest), Some(longest)) = (sorted.first(), sorted.last()) else { return html! {} };
    // One long pause would flatten all the rest.
    let top = sorted[(sorted.len() - 1) * 95 / 100].max(1_000);
    let bars: String = waits.iter().map(|wait| format!("V{}h1", top - wait.min(&top))).collect();
    html! {
        section.thinking {
            h2 { "Thinking times" }
            svg viewBox={ "0 0 " (waits.len()) " " (top) } preserveAspectRatio="none" role="img" aria-label="The time before each input" {
                path.good d={ "M0 " (top) (bars) "V" (top) "z" } {}
            }
            p.quiet {
                "The time before each input, in order, up to " (top) " ms. The median is " (sorted[sorted.len() / 2])
                " ms, the shortest " (shortest) " and the longest " (longest) "."
            }
        }
    }
}
