//! What a renderer sees of Rhythm Tap.

use serde::Serialize;
use umpire_games::rhythm::{LANES, NoteKind, Rating, Rhythm, RhythmEffect, RhythmEnd};

#[derive(Serialize)]
pub(crate) struct Chart {
    bpm: u32,
    length: u32,
    fall_speed: u32,
    notes: Vec<Note>,
}

#[derive(Serialize)]
struct Note {
    at: u32,
    kind: NoteKind,
    lanes: Vec<u8>,
    beats: Vec<u32>,
}

impl Chart {
    pub(crate) fn of(game: &Rhythm) -> Self {
        let (song, pet) = (game.setup().song, game.setup().pet);
        let notes = game.notes().iter().map(|(note, _)| Note {
            at: note.at,
            kind: note.kind(),
            lanes: note.lanes().collect(),
            beats: note.beat_times(song).collect(),
        });
        Self {
            bpm: song.bpm(),
            length: song.length_ms(),
            fall_speed: pet.fall_speed(),
            notes: notes.collect(),
        }
    }
}

#[derive(Serialize)]
pub(crate) struct State {
    end: Option<RhythmEnd>,
    score: u32,
    combo: u32,
    fever: bool,
    health: Option<u32>,
    lanes_down: [bool; LANES],
    holding: [Option<u8>; LANES],
    notes: Vec<NoteState>,
}

#[derive(Serialize)]
struct NoteState {
    judgement: Option<Judgement>,
    auto: bool,
    beats_paid: u8,
    half: Option<u8>,
}

#[derive(Serialize)]
struct Judgement {
    note: usize,
    at: u32,
    rating: Rating,
    points: u16,
}

impl State {
    pub(crate) fn of(game: &Rhythm) -> Self {
        let tally = game.tally();
        let notes = game.notes().iter().enumerate().map(|(note, (_, state))| NoteState {
            judgement: state.judgement.map(|made| Judgement {
                note,
                at: made.at,
                rating: made.rating,
                points: made.points,
            }),
            auto: state.auto,
            beats_paid: state.beats_paid,
            half: state.half.map(|(lane, _)| lane),
        });
        Self {
            end: game.end(),
            score: tally.score,
            combo: tally.combo,
            fever: tally.fever(),
            health: game.setup().health_bar.then_some(tally.health),
            lanes_down: game.lanes_down(),
            holding: game.holding(),
            notes: notes.collect(),
        }
    }
}

pub(crate) fn effect_name(effect: RhythmEffect) -> &'static str {
    match effect {
        RhythmEffect::Hit(_) => "hit",
        RhythmEffect::Half(_) => "half",
        RhythmEffect::Stray => "stray",
        _ => "ignored",
    }
}
