//! Small honest replays, for tests to spoil.

use umpire_core::{Replay, Seed, Setup};
use umpire_games::{
    rhythm::{Pet, RhythmSetup, Song, chart},
    wind::{self, WindSetup},
};

use crate::actions::Action;

/// A 45 s song whose first two notes, singles at 1,500 and 2,250 ms, are pressed on time for 100 points each.
pub(crate) fn song() -> Replay {
    let (seed, song) = (Seed::from_number(1), Song::MorningMunch);
    let notes = chart(&seed, song);
    let inputs = notes[..2]
        .iter()
        .flat_map(|note| note.lanes().map(|lane| Action::Press { lane: lane.into() }.at(note.at)));
    Replay::new(seed, Setup::from(RhythmSetup::new(song, Pet::Grib)), inputs.collect())
}

/// A choice each second, where a push succeeds in every round but the third.
pub(crate) fn wind(actions: &[Action]) -> Replay {
    let seed = (0..).map(Seed::from_number).find(|seed| wind::rolls(seed) == [true, true, false, true, true]);
    let inputs = (1..).zip(actions).map(|(second, action)| action.at(1_000 * second)).collect();
    Replay::new(seed.unwrap(), Setup::from(WindSetup::new("starter")), inputs)
}
