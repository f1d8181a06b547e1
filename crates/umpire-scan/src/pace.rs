//! `slow_play`: sessions that all took the same multiple of their game time.
//!
//! Pauses, loading and late uploads only ever add time, and by uneven amounts. So an honest player has some sessions that
//! took little longer than their game, and the others are scattered. A slowed game has none, and most sit on one multiple.

use bincode::{Decode, Encode};
use umpire_core::{Context, SessionId, Signal, SignalName};

use crate::{history, play::Case};

const SESSIONS: u32 = 10;
/// So many of them must sit on the multiple. The cheat's user pauses too.
const FEWEST_STEADY: usize = 6;
/// From a little under three quarters' speed. Far beyond the top, a timer that uploads is likelier than a slowed game.
const MULTIPLES: std::ops::RangeInclusive<f64> = 1.3..=6.0;
/// A session sits on the multiple if it is within this, and a hundredth of its length.
const SLACK_MS: f64 = 3_000.0;
/// Each session must have taken this much longer than its game. Many a device takes less to load, every time.
const LEAST_EXCESS_MS: f64 = 13_000.0;
/// The cheat's user has a device that loads too. Each of these is tried.
const LOADING_MS: [f64; 4] = [0.0, 4_000.0, 8_000.0, 12_000.0];
/// In a shorter game, loading is too much of the time.
const SHORTEST_GAME_MS: u32 = 20_000;

/// One session's game time, and the time from its start to its arrival.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Encode, Decode)]
pub(crate) struct Pace {
    game_ms: u32,
    real_ms: i64,
}

impl Pace {
    pub(crate) fn of(context: Option<&Context>, game_ms: u32) -> Option<Self> {
        let real_ms = context?.arrived_at?.saturating_sub(context?.started_at?);
        (game_ms >= SHORTEST_GAME_MS).then_some(Self { game_ms, real_ms })
    }
}

/// How far some values are from all being the same.
fn scatter(values: impl Iterator<Item = f64> + Clone) -> f64 {
    let mean = values.clone().sum::<f64>() / values.clone().count() as f64;
    values.map(|value| (value - mean).powi(2)).sum()
}

fn signal(stretch: &[(SessionId, Pace)], loading_ms: f64) -> Option<Signal> {
    let times = stretch.iter().map(|(_, pace)| (f64::from(pace.game_ms), pace.real_ms as f64 - loading_ms));
    if times.clone().any(|(game, real)| real - game < LEAST_EXCESS_MS) {
        return None;
    }
    let multiple = times.clone().map(|(game, real)| real / game).fold(f64::INFINITY, f64::min);
    let steady = times.filter(|(game, real)| real - multiple * game <= SLACK_MS + real / 100.0);
    let count = steady.clone().count();
    // Where games differ in length, a device that always takes as long to load fits a fixed delay much better.
    let as_delay = scatter(steady.clone().map(|(game, real)| real - game));
    let as_multiple = scatter(steady.map(|(game, real)| real - multiple * game));
    if !MULTIPLES.contains(&multiple) || count < FEWEST_STEADY || as_delay < as_multiple / 2.0 {
        return None;
    }
    let explanation = format!(
        "Each of {SESSIONS} sessions in a row took at least {multiple:.2} times its game time, and {count} took just that, as if \
         the game ran at {:.0}% speed. Pauses and late uploads are uneven, but a device that always loads as slowly can do this.",
        100.0 / multiple
    );
    let figures = [
        ("time_multiple", multiple),
        ("threshold", *MULTIPLES.start()),
        ("sessions", SESSIONS.into()),
        ("steady_sessions", count as f64),
    ];
    Some(Signal::new(SignalName::SlowPlay, explanation, &figures))
}

pub(crate) fn judge(history: &[(SessionId, Pace)]) -> Option<Case> {
    history::in_any_stretch(
        history,
        SESSIONS,
        |_| 1,
        |stretch| LOADING_MS.into_iter().find_map(|loading_ms| signal(stretch, loading_ms)),
    )
}
