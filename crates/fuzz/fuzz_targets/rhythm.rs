//! Any presses on any chart: each note is judged once, and the verifier agrees with the client.

#![no_main]

use arbitrary::Arbitrary;
use umpire_core::Seed;
use umpire_fuzz::{Client, Wild};
use umpire_games::rhythm::{Pet, Rhythm, RhythmEnd, RhythmOutcome, RhythmSetup, Song, chart, press, release};

#[derive(Debug, Arbitrary)]
enum Move {
    /// Presses the next notes. Chance alone would never build a combo.
    Run {
        notes: u8,
        error_ms: i8,
    },
    Press {
        after_ms: u8,
        lane: u8,
    },
    Release {
        after_ms: u8,
        lane: u8,
    },
    Wild(Wild),
}

libfuzzer_sys::fuzz_target!(|case: (u64, u8, u8, bool, Vec<Move>)| {
    let (seed, song, pet, health_bar, moves) = case;
    let song = Song::ALL[usize::from(song) % Song::ALL.len()];
    let pet = Pet::ALL[usize::from(pet) % Pet::ALL.len()];
    let setup = RhythmSetup::new(song, pet).with_health_bar(health_bar && song.is_hard());
    let mut client = Client::new(seed, setup, |seed| Rhythm::new(seed, setup));
    let mut ahead = chart(&Seed::from_number(seed), song).into_iter();
    for step in moves {
        let now = client.now();
        match step {
            Move::Run { notes, error_ms } => {
                for note in ahead.by_ref().take(usize::from(notes % 32)) {
                    let at = note.at.saturating_add_signed(2 * i32::from(error_ms));
                    note.lanes().for_each(|lane| client.play(press(at, lane.into())));
                }
            }
            Move::Press { after_ms, lane } => {
                client.play(press(now.saturating_add(after_ms.into()), (lane % 4).into()));
            }
            Move::Release { after_ms, lane } => {
                client.play(release(now.saturating_add(after_ms.into()), (lane % 4).into()));
            }
            Move::Wild(wild) => client.play_wild(&wild),
        }
    }
    let outcome: RhythmOutcome = client.finish().parse().unwrap();
    let judged = outcome.perfect + outcome.good + outcome.ok + outcome.miss;
    let completed = outcome.end == RhythmEnd::Completed;
    assert!(judged == song.note_count() || (!completed && judged < song.note_count()));
    assert!(outcome.max_combo <= outcome.perfect + outcome.good);
    assert_eq!(outcome.tier.is_some(), completed);
});
