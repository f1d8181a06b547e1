//! What the scan keeps of one play.

use bincode::{Decode, Encode};
use umpire_core::{Catalogue, GameId, PlaySummary, Refusal, SignalName};
use umpire_games::measures::Habits;

use crate::{
    cadence::Cadence,
    clock::Demand,
    copies,
    echo::Fingerprint,
    noise::Noise,
    pace::Pace,
    play::{Key, Play},
    reuse,
    shape::Shape,
    taps::{FEWEST_TAPS, Taps},
};

/// One session's part in each check that it has one in.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Encode, Decode)]
pub(crate) struct Measures {
    pub(crate) game: GameId,
    pub(crate) shape: Option<Shape>,
    pub(crate) habits: Option<Habits>,
    pub(crate) demand: Option<Demand>,
    pub(crate) noise: Option<Noise>,
    pub(crate) pace: Option<Pace>,
    pub(crate) cadence: Option<Cadence>,
}

/// A play, boiled down.
pub(crate) struct Digest {
    pub(crate) key: Key,
    pub(crate) measures: Measures,
    /// Those of each signal are together, with the least first.
    pub(crate) fingerprints: Vec<Fingerprint>,
}

impl Digest {
    /// Measures the valid part of a play.
    pub(crate) fn of(
        catalogue: &Catalogue,
        Play { session, player, replay, summary, shares_seed }: &Play,
    ) -> Result<Self, Refusal> {
        let manifest = catalogue.get(replay.setup.game(), replay.rules)?.manifest();
        let game = umpire_games::game(&manifest.game);
        let PlaySummary { played_ms, invalid_input, timing } = match summary {
            Some(summary) => summary.clone(),
            None => replay.play(catalogue)?.summary(),
        };
        let mut inputs = replay.inputs.resolved(manifest);
        inputs.truncate(invalid_input.map_or(usize::MAX, |index| index as usize));
        let context = replay.context.as_ref();
        let taps = timing.map(|timing| Taps::new(timing, &inputs));
        let tap_count = taps.as_ref().map_or(0, |taps| taps.by_press.len());
        let measures = Measures {
            game: manifest.game.clone(),
            shape: taps.as_ref().and_then(Shape::of),
            habits: game.habits(replay, &inputs),
            demand: Demand::of(context, &inputs, played_ms).filter(|_| game.takes_attention()),
            noise: taps.as_ref().and_then(Noise::of),
            pace: Pace::of(context, played_ms),
            cadence: Cadence::of(manifest, &inputs, tap_count),
        };
        let of_timing = taps.as_ref().map(reuse::fingerprints).unwrap_or_default();
        // Two players who keep almost perfect time on one chart send the same log.
        let follows_chart = tap_count >= FEWEST_TAPS && of_timing.is_empty();
        // On another deal a copy soon has an invalid input, so the rest of it counts too.
        let of_inputs = if follows_chart {
            Vec::new()
        } else {
            copies::fingerprints(&replay.inputs.named(), *shares_seed)
        };
        let mut fingerprints =
            Vec::from_iter(of_timing.into_iter().map(|hash| (SignalName::ReusedTiming, hash)));
        fingerprints.extend(of_inputs.into_iter().map(|hash| (SignalName::CopiedLog, hash)));

        let started_at = context.and_then(|context| context.started_at).unwrap_or_default();
        Ok(Self {
            key: Key { player: player.clone(), started_at, session: *session },
            measures,
            fingerprints,
        })
    }
}
