//! Signs, within one play, that it was not made by a person.

use umpire_games::{AnyGame, rhythm::NoteKind};
use umpire_protocol::{Signal, SignalName};

/// Over fewer taps, people are sometimes as steady as a bot.
const FEWEST_TAPS: i64 = 30;
const TIMING_FLOOR_MS: f64 = 2.1;
const KEY_DOWN_FLOOR_MS: f64 = 2.1;

pub(crate) fn of(game: &AnyGame) -> Vec<Signal> {
    let AnyGame::Rhythm(song) = game else { return Vec::new() };
    let (mut errors, mut downs) = (Spread::default(), Spread::default());
    for tap in song.taps() {
        errors.add(tap.error_ms.into());
        // How long a hold is down is the chart's doing.
        if let Some(down_ms) =
            tap.down_ms.filter(|_| song.notes()[usize::from(tap.note)].0.kind() != NoteKind::Hold)
        {
            downs.add(down_ms.into());
        }
    }
    let timing = errors.too_steady(SignalName::SteadyTiming, "The timing", TIMING_FLOOR_MS);
    let key_down = downs.too_steady(SignalName::SteadyKeyDown, "The key-down length", KEY_DOWN_FLOOR_MS);
    timing.into_iter().chain(key_down).collect()
}

#[derive(Default)]
struct Spread {
    count: i64,
    sum: i64,
    squares: i64,
}

impl Spread {
    fn add(&mut self, value: i64) {
        self.count += 1;
        self.sum += value;
        self.squares += value * value;
    }

    fn too_steady(&self, name: SignalName, subject: &str, floor_ms: f64) -> Option<Signal> {
        let taps = self.count as f64;
        let deviation_ms = ((self.count * self.squares - self.sum * self.sum) as f64).sqrt() / taps;
        (self.count >= FEWEST_TAPS && deviation_ms < floor_ms).then(|| {
            let explanation = format!(
                "{subject} of {taps} taps has a deviation of {deviation_ms:.1} ms, and people stay above {floor_ms} ms."
            );
            let mean_ms = self.sum as f64 / taps;
            let figures = [("taps", taps), ("mean_ms", mean_ms), ("deviation_ms", deviation_ms), ("threshold_ms", floor_ms)];
            Signal::new(name, explanation, &figures)
        })
    }
}
