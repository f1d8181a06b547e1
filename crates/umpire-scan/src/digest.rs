//! What the scan keeps of one play.

use bincode::{Decode, Encode};
use umpire_core::{Refusal, Replay, SignalName};
use umpire_games::{AnyGame, GameId, Input, catalogue::Catalogue};
use umpire_verify::Played;

use crate::{
    aim::Aim,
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

/// Adds what is particular to one game, from its finished engine, its replay and its valid inputs. Returns its taps.
type Measure = fn(&mut Measures, &AnyGame, &Replay, &[Input]) -> Option<Taps>;

/// The built-in games, and what is measured in each, beside what is in every game.
const BY_GAME: [(&str, Option<Measure>); 3] =
    [("rhythm", Some(rhythm)), ("bubble", Some(bubble)), ("wind", None)];

/// One session's part in each check that it has one in.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Encode, Decode)]
pub(crate) struct Measures {
    pub(crate) game: GameId,
    pub(crate) shape: Option<Shape>,
    pub(crate) aim: Option<Aim>,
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
        Play { session, player, replay }: &Play,
    ) -> Result<Self, Refusal> {
        let game = replay.setup.game_id();
        let ruleset = catalogue.get(&game, replay.rules)?;
        let Played { play, invalid, .. } = umpire_verify::play(ruleset, replay, replay.log())?;
        let (log, _) = replay.log().split_at(invalid.map_or(replay.log().len(), |invalid| invalid.index));
        let own = BY_GAME.iter().find(|(name, _)| *name == game.name()).and_then(|&(_, measure)| measure);
        let pace = Pace::of(replay.context.as_ref(), play.played_ms());
        let mut measures =
            Measures { game, pace, shape: None, aim: None, demand: None, noise: None, cadence: None };
        let taps = match own.zip(play.built_in()) {
            Some((measure, engine)) => {
                let inputs = &replay.inputs[..log.len()];
                measures.demand = Demand::of(replay.context.as_ref(), inputs, engine);
                measure(&mut measures, engine, replay, inputs)
            }
            None => play.timing().ok().flatten().map(|timing| Taps::reported(timing, log)),
        };

        let inputs: Vec<_> = replay.log().named().collect();
        let tap_count = taps.as_ref().map_or(0, |taps| taps.by_press.len());
        measures.shape = taps.as_ref().and_then(Shape::of);
        measures.noise = taps.as_ref().and_then(Noise::of);
        measures.cadence = Cadence::of(ruleset.manifest(), &inputs[..log.len()], tap_count);
        let of_timing = taps.as_ref().map(reuse::fingerprints).unwrap_or_default();
        // Two players who keep almost perfect time on one chart send the same log.
        let follows_chart = tap_count >= FEWEST_TAPS && of_timing.is_empty();
        // On another deal a copy soon has an invalid input, so the rest of it counts too.
        let of_inputs = if follows_chart { Vec::new() } else { copies::fingerprints(&inputs) };
        let mut fingerprints =
            Vec::from_iter(of_timing.into_iter().map(|hash| (SignalName::ReusedTiming, hash)));
        fingerprints.extend(of_inputs.into_iter().map(|hash| (SignalName::CopiedLog, hash)));

        let started_at = replay.context.as_ref().and_then(|context| context.started_at).unwrap_or_default();
        Ok(Self {
            key: Key { player: player.clone(), started_at, session: *session },
            measures,
            fingerprints,
        })
    }
}

fn rhythm(_: &mut Measures, game: &AnyGame, _: &Replay, _: &[Input]) -> Option<Taps> {
    if let AnyGame::Rhythm(song) = game { Some(Taps::of_song(song)) } else { None }
}

fn bubble(measures: &mut Measures, _: &AnyGame, replay: &Replay, inputs: &[Input]) -> Option<Taps> {
    measures.aim = Aim::of(replay, inputs);
    None
}

#[cfg(test)]
mod tests {
    use umpire_games::catalogue::Catalogue;

    #[test]
    fn it_has_been_decided_what_to_measure_in_every_built_in_game() {
        for game in Catalogue::built_in().manifests().map(|manifest| manifest.game.name()) {
            assert!(
                super::BY_GAME.iter().any(|(name, _)| *name == game),
                "list {game} in BY_GAME, in {}",
                file!()
            );
        }
    }
}
