mod charts;
mod judging;
mod model;
mod pets;

use umpire_core::{Input, Play, Seed};
use umpire_games::rhythm::{Note, NoteKind, Pet, Rating, Rhythm, RhythmOutcome, RhythmSetup, Song};

fn press(lane: u8, at: u32) -> Input {
    umpire_games::rhythm::press(at, lane.into())
}

fn release(lane: u8, at: u32) -> Input {
    umpire_games::rhythm::release(at, lane.into())
}

fn lanes(note: Note) -> Vec<u8> {
    note.lanes().collect()
}

/// A Feast Frenzy, which has enough notes to reach every multiplier.
struct Stage {
    game: Rhythm,
    notes: Vec<Note>,
}

const SONG: Song = Song::FeastFrenzy;

impl Stage {
    fn new(pet: Pet) -> Self {
        Self::deal(0, RhythmSetup::new(SONG, pet))
    }

    fn with_health_bar(pet: Pet) -> Self {
        Self::deal(0, RhythmSetup::new(SONG, pet).with_health_bar(true))
    }

    fn deal(seed: u64, setup: RhythmSetup) -> Self {
        let game = Rhythm::new(&Seed::from_number(seed), setup).unwrap();
        Self { notes: game.notes().iter().map(|&(note, _)| note).collect(), game }
    }

    /// The first deal whose note `index` is `wanted`, played perfectly up to that note.
    fn before(pet: Pet, index: usize, wanted: impl Fn(Note) -> bool) -> (Self, Note) {
        let deals = (0..1_000).map(|seed| Self::deal(seed, RhythmSetup::new(SONG, pet)));
        let mut stage = deals.into_iter().find(|stage| wanted(stage.notes[index])).expect("no such deal");
        stage.hit(0..index, 0);
        let note = stage.notes[index];
        (stage, note)
    }

    fn before_kind(pet: Pet, index: usize, kind: NoteKind) -> (Self, Note) {
        Self::before(pet, index, |note| note.kind() == kind)
    }

    fn apply(&mut self, inputs: impl IntoIterator<Item = Input>) {
        for input in inputs {
            self.game.step(&input).unwrap();
        }
    }

    /// Presses each note `error_ms` from its time, and leaves the lanes down.
    fn hit(&mut self, indices: impl IntoIterator<Item = usize>, error_ms: i32) {
        for index in indices {
            let note = self.notes[index];
            self.apply(note.lanes().map(|lane| press(lane, note.at.strict_add_signed(error_ms))));
        }
    }

    /// Lets time run until note `index` is missed, whatever the pet.
    fn pass(&mut self, index: usize) {
        self.game.advance(self.notes[index].at + 201);
    }

    fn rating(&self, index: usize) -> Option<Rating> {
        self.game.notes()[index].1.judgement.map(|judgement| judgement.rating)
    }

    fn points(&self, index: usize) -> u16 {
        self.game.notes()[index].1.judgement.unwrap().points
    }

    fn conclude(&mut self) -> RhythmOutcome {
        self.game.conclude()
    }
}

/// The points for a Perfect on a single, with `combo` before it.
fn single_points(pet: Pet, combo: usize) -> u16 {
    let (mut stage, _) = Stage::before_kind(pet, combo, NoteKind::Single);
    stage.hit([combo], 0);
    stage.points(combo)
}

/// Stands before the third note, a hold of four beats, with 200 points. Gives the hold and its beats' times.
fn before_long_hold(pet: Pet) -> (Stage, Note, Vec<u32>) {
    let (stage, hold) = Stage::before(pet, 2, |note| note.beat_times(SONG).count() == 4);
    (stage, hold, hold.beat_times(SONG).collect())
}
