//! What the scan keeps of one play.

use bincode::{Decode, Encode};
use umpire_games::AnyGame;
use umpire_protocol::{Instant, PlayerId, Refusal, SessionId, Signal};

use crate::{Play, aim::Aim, clock::Demand, reuse, shape::Shape};

/// Names a session, and sorts a player's sessions by when they started.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Encode, Decode)]
pub(crate) struct Key {
    pub(crate) player: PlayerId,
    pub(crate) started_at: Instant,
    pub(crate) session: SessionId,
}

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
    /// Measures the valid part of a play. Wind has nothing to measure.
    pub(crate) fn of(Play { session, player, replay }: &Play) -> Result<Option<Self>, Refusal> {
        let simulation = umpire_verify::simulate(replay)?;
        let inputs = &replay.inputs[..simulation.invalid.map_or(replay.inputs.len(), |(index, _)| index)];
        let demand = Demand::of(replay.context.as_ref(), inputs, &simulation.game);
        let mut measures = Measures { demand, ..Measures::default() };
        let mut fingerprints = Vec::new();
        match &simulation.game {
            AnyGame::Rhythm(song) => {
                measures.shape = Shape::of(song);
                fingerprints = reuse::fingerprints(song);
            }
            AnyGame::Bubble(_) => measures.aim = Aim::of(replay, inputs),
            _ => return Ok(None),
        }
        let started_at = replay.context.as_ref().and_then(|context| context.started_at).unwrap_or_default();
        let key = Key { player: player.clone(), started_at, session: *session };
        Ok(Some(Self { key, measures, fingerprints }))
    }
}

/// What one check holds against one player.
pub(crate) type Case = (Vec<SessionId>, Signal);
