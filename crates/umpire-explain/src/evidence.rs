//! Draws a signal's figures beside what people's are.

use maud::{Markup, html};
use umpire_core::{Signal, SignalName};

const WIDTH: f64 = 400.0;
const MARGIN: f64 = 8.0;

/// One of a signal's figures, and the scale that it is drawn on.
struct Gauge {
    figure: &'static str,
    label: &'static str,
    scale: [f64; 2],
    people: [f64; 2],
    /// Whether `people` is the 5th to the 95th percentile of the data in docs/anti-cheat.md. Otherwise it is an assumption.
    is_measured: bool,
}

const fn measured(figure: &'static str, label: &'static str, scale: [f64; 2], people: [f64; 2]) -> Gauge {
    Gauge { figure, label, scale, people, is_measured: true }
}

const fn assumed(figure: &'static str, label: &'static str, scale: [f64; 2], people: [f64; 2]) -> Gauge {
    Gauge { figure, label, scale, people, is_measured: false }
}

fn gauges(name: SignalName) -> Vec<Gauge> {
    match name {
        SignalName::SteadyTiming => {
            vec![measured("deviation_ms", "Deviation of errors, in ms", [0.0, 30.0], [4.3, 28.0])]
        }
        SignalName::SteadyKeyDown => {
            vec![measured("deviation_ms", "Deviation of key-down lengths, in ms", [0.0, 25.0], [6.1, 20.0])]
        }
        SignalName::UniformTiming => {
            vec![measured("excess_kurtosis", "Excess kurtosis", [-1.5, 2.0], [-0.3, 1.4])]
        }
        SignalName::MemorylessTiming => vec![
            measured("human_score", "Human score, from the four below", [-4.0, 25.0], [9.2, 23.8]),
            measured("drift", "Drift within a song", [-4.0, 25.0], [5.6, 20.3]),
            measured("spread_of_means", "Early in some songs and late in others", [-4.0, 25.0], [2.4, 11.3]),
            measured("spread_of_deviations", "Good and bad songs", [-4.0, 25.0], [1.0, 15.7]),
            measured("heavy_tails", "Slips", [-4.0, 25.0], [-0.4, 9.4]),
        ],
        SignalName::SlowPlay => {
            vec![assumed(
                "time_multiple",
                "Real time over game time, in the quickest of ten sessions",
                [0.9, 2.5],
                [1.0, 1.2],
            )]
        }
        SignalName::SteadyInputs => vec![
            assumed(
                "percent_on_beat",
                "Intervals within 3 ms of the usual one, in percent",
                [0.0, 100.0],
                [0.0, 70.0],
            ),
            assumed("mean_interval_ms", "Time between inputs, in ms", [0.0, 500.0], [70.0, 500.0]),
        ],
        SignalName::QuickInputs => {
            vec![assumed("mean_interval_ms", "Time between inputs, in ms", [0.0, 500.0], [70.0, 500.0])]
        }
        SignalName::ReusedTiming | SignalName::CopiedLog => {
            vec![assumed("matching_runs", "Runs shared with other sessions", [0.0, 16.0], [0.0, 0.0])]
        }
        SignalName::SolverAim => {
            vec![assumed("matching_share", "Share of shots at that exact angle", [0.0, 1.0], [0.0, 0.3])]
        }
        SignalName::ImpossibleTime => vec![assumed(
            "overrun_ms",
            "Play that the clock had no room for, in ms",
            [0.0, 120_000.0],
            [0.0, 0.0],
        )],
    }
}

/// A gauge for each figure that the signal has one for.
pub(crate) fn draw(signal: &Signal) -> Markup {
    html! {
        div.gauges {
            @for gauge in gauges(signal.name) {
                @if let Some(&value) = signal.figures.get(gauge.figure) { (gauge.draw(value)) }
            }
        }
    }
}

impl Gauge {
    /// A value that is off the scale is drawn at its end.
    fn x(&self, value: f64) -> f64 {
        let [low, high] = self.scale;
        (MARGIN + (WIDTH - 2.0 * MARGIN) * ((value - low) / (high - low)).clamp(0.0, 1.0)).round()
    }

    fn draw(&self, value: f64) -> Markup {
        let [low, high] = self.people;
        let range = if low == high { low.to_string() } else { format!("{low} to {high}") };
        let source = if self.is_measured { "measured" } else { "assumed" };
        html! {
            figure {
                figcaption { (self.label) }
                svg viewBox={ "0 0 " (WIDTH) " 20" } role="img" aria-label="This player beside a typical person" {
                    line.axis x1=(MARGIN) x2=(WIDTH - MARGIN) y1="10" y2="10" {}
                    rect.good x=(self.x(low) - 2.0) y="4" width=(self.x(high) - self.x(low) + 4.0) height="12" rx="2" {}
                    circle.miss cx=(self.x(value)) cy="10" r="7" {}
                }
                p.legend.quiet {
                    span { i.miss {} "This player: " (value) }
                    span { i.good {} "A typical person: " (range) " (" (source) ")" }
                }
            }
        }
    }
}
