//! Signs, within one play, that it was not made by a person.
//!
//! This runs in every verdict, so it is two or three passes over the taps and allocates only for a signal.
//! `docs/anti-cheat.md` has the calibration.

use crate::{Signal, SignalName};

/// A held key, a drag or a client that logs each frame sends its input again within this long. Keyboards
/// repeat every 30 to 90 ms by default, and autoclickers every 100.
pub const LONGEST_REPEAT_MS: u32 = 95;
/// The most inputs that can be held at once.
pub const FINGERS: usize = 10;

/// Over fewer taps, people are sometimes as steady as a bot.
const FEWEST_TAPS: i64 = 30;
/// Between what a bot with 1.5 ms of jitter reaches by chance, and the best stretch of the best players.
const FLOOR_MS: f64 = 2.1;
/// A tap further than this from the mean is a slip, which a bot can add on purpose. Nearer ones always count:
/// on a client that reads input once a frame, they are all that shows of a good player's unsteadiness.
const SLIP_MS: i64 = 35;
/// At most one tap in this many is set aside as a slip.
const TAPS_PER_SLIP: i64 = 5;
/// No finger lifts this soon. A client that only sees taps makes up such releases.
const SHORTEST_KEY_DOWN_MS: f64 = 20.0;

/// `steady_timing`, from each tap's time less its moment.
#[inline]
pub fn of_timing(errors: impl ExactSizeIterator<Item = i16> + Clone) -> Option<Signal> {
    let taps = errors.len() as i64;
    let errors = errors.map(i64::from);
    let mean_ms = errors.clone().sum::<i64>().checked_div(taps)?;
    let spread = Spread::of(errors.filter(|error| (error - mean_ms).abs() <= SLIP_MS));
    let slips = taps - spread.count;
    (spread.too_steady() && slips * TAPS_PER_SLIP <= taps)
        .then(|| spread.signal(SignalName::SteadyTiming, "The timing", slips))
}

/// `steady_key_down`, from how long each key stayed down.
#[inline]
pub fn of_key_down(lengths_ms: impl Iterator<Item = i64>) -> Option<Signal> {
    let spread = Spread::of(lengths_ms);
    (spread.too_steady() && spread.mean_ms() >= SHORTEST_KEY_DOWN_MS)
        .then(|| spread.signal(SignalName::SteadyKeyDown, "The key-down length", 0))
}

#[derive(Default)]
struct Spread {
    count: i64,
    sum: i64,
    squares: i64,
}

impl Spread {
    fn of(values: impl Iterator<Item = i64>) -> Self {
        values.fold(Self::default(), |Self { count, sum, squares }, value| Self {
            count: count + 1,
            sum: sum + value,
            squares: squares + value * value,
        })
    }

    fn mean_ms(&self) -> f64 {
        self.sum as f64 / self.count as f64
    }

    fn deviation_ms(&self) -> f64 {
        ((self.count * self.squares - self.sum * self.sum) as f64).sqrt() / self.count as f64
    }

    fn too_steady(&self) -> bool {
        self.count >= FEWEST_TAPS && self.deviation_ms() < FLOOR_MS
    }

    #[cold]
    fn signal(&self, name: SignalName, subject: &str, slips: i64) -> Signal {
        let (taps, deviation_ms) = (self.count, self.deviation_ms());
        let aside =
            if slips > 0 { format!(", leaving out {slips} far from the rest,") } else { String::new() };
        let explanation = format!(
            "{subject} of {taps} taps{aside} has a deviation of {deviation_ms:.2} ms, and people stay above \
             {FLOOR_MS} ms."
        );
        let figures = [
            ("taps", taps as f64),
            ("taps_left_out", slips as f64),
            ("mean_ms", self.mean_ms()),
            ("deviation_ms", deviation_ms),
            ("threshold_ms", FLOOR_MS),
        ];
        Signal::new(name, explanation, &figures)
    }
}
