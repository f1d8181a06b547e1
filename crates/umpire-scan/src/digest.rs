//! What the scan keeps of one play.

use bincode::{Decode, Encode};
use umpire_games::{AnyGame, Input};
use umpire_protocol::{Refusal, Replay};

use crate::{
    aim::Aim,
    clock::Demand,
    play::{Key, Play},
    reuse,
    shape::Shape,
};

/// Adds what is particular to one game, from its finished engine, its replay and its valid inputs.
type Measure = fn(&mut Digest, &AnyGame, &Replay, &[Input]);

/// The built-in games, and how each is measured. Wind has nothing to measure, and nor has any game that isn't here.
const BY_GAME: [(&str, Option<Measure>); 3] =
    [("rhythm", Some(rhythm)), ("bubble", Some(bubble)), ("wind", None)];

/// One session's part in each check that it has one in.
#[derive(Debug, Clone, Default, PartialEq, Eq, PartialOrd, Ord, Encode, Decode)]
pub(crate) struct Measures {
    pub(crate) shape: Option<Shape>,
    pub(crate) aim: Option<Aim>,
    pub(crate) demand: Option<Demand>,
}

/// A play, boiled down.
pub(crate) struct Digest {
    pub(crate) key: Key,
    pub(crate) measures: Measures,
    pub(crate) fingerprints: Vec<u64>,
}

impl Digest {
    /// Measures the valid part of a play, if its game has anything to measure.
    pub(crate) fn of(Play { session, player, replay }: &Play) -> Result<Option<Self>, Refusal> {
        let game = replay.setup.game_id();
        let Some(&(_, Some(measure))) = BY_GAME.iter().find(|(name, _)| *name == game.name()) else {
            return Ok(None);
        };
        let simulation = umpire_verify::simulate(replay)?;
        let inputs = &replay.inputs[..simulation.invalid.map_or(replay.inputs.len(), |(index, _)| index)];
        let demand = Demand::of(replay.context.as_ref(), inputs, &simulation.game);
        let started_at = replay.context.as_ref().and_then(|context| context.started_at).unwrap_or_default();
        let mut digest = Self {
            key: Key { player: player.clone(), started_at, session: *session },
            measures: Measures { demand, ..Measures::default() },
            fingerprints: Vec::new(),
        };
        measure(&mut digest, &simulation.game, replay, inputs);
        Ok(Some(digest))
    }
}

fn rhythm(digest: &mut Digest, game: &AnyGame, _: &Replay, _: &[Input]) {
    if let AnyGame::Rhythm(song) = game {
        digest.measures.shape = Shape::of(song);
        digest.fingerprints = reuse::fingerprints(song);
    }
}

fn bubble(digest: &mut Digest, _: &AnyGame, replay: &Replay, inputs: &[Input]) {
    digest.measures.aim = Aim::of(replay, inputs);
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
