//! Rhythm Tap, in words and pictures.

mod drawing;
mod steps;

use maud::Markup;
use serde_json::json;
use umpire_core::Replay;
use umpire_games::{
    AnyGame, Outcome, Seed, Setup,
    catalogue::Play,
    rhythm::{self, LANES, RhythmOutcome, RhythmSetup},
};
use umpire_verify::Played;

use super::{Deal, Explainer, generic::AnyPlay};
use crate::steps::{Narrator, Step};

pub(super) struct Explain;

impl Explainer for Explain {
    fn setup(&self, setup: &Setup) -> Option<String> {
        let Setup::Rhythm(setup) = setup else { return None };
        let health_bar = if setup.health_bar { " and the health bar" } else { "" };
        Some(format!("Rhythm Tap: {}, with {}{health_bar}", setup.song, setup.pet))
    }

    fn outcome(&self, outcome: &Outcome) -> Option<String> {
        let Outcome::Rhythm(song) = outcome else { return None };
        let RhythmOutcome { end, max_combo, perfect, good, ok, miss, stray, tier, .. } = song;
        let tier = tier.map(|tier| format!(", {tier}")).unwrap_or_default();
        let notes = format!("{perfect} perfect, {good} good, {ok} ok, {miss} miss, {stray} stray");
        Some(format!("{end}{tier}; {notes}; max combo {max_combo}"))
    }

    fn figures(&self, outcome: &Outcome) -> Option<Vec<(&'static str, String)>> {
        let Outcome::Rhythm(song) = outcome else { return None };
        let mut figures = vec![("Ending", song.end.to_string())];
        figures.extend(song.tier.map(|tier| ("Tier", tier.to_string())));
        figures.push(("Max combo", song.max_combo.to_string()));
        Some(figures)
    }

    fn deal(&self, seed: &Seed, setup: &Setup) -> Option<Deal> {
        let Setup::Rhythm(setup) = setup else { return None };
        Some(chart(seed, *setup))
    }

    fn draw(&self, _: &Replay, played: &Played, steps: &[Step]) -> Option<Markup> {
        let AnyGame::Rhythm(game) = played.play.built_in()? else { return None };
        Some(drawing::draw(game, steps))
    }

    fn narrator(&self, play: Box<dyn Play>) -> Box<dyn Narrator> {
        if let Some(AnyGame::Rhythm(game)) = play.built_in() {
            Box::new(game.clone())
        } else {
            Box::new(AnyPlay(play))
        }
    }
}

fn chart(seed: &Seed, RhythmSetup { song, pet, .. }: RhythmSetup) -> Deal {
    let length = song.length_ms();
    let fall_speed = pet.fall_speed();
    let mut lines = vec![
        format!(
            "{} notes in {length} ms at {} BPM, fall speed {fall_speed}\n",
            song.note_count(),
            song.bpm()
        ),
        "note      at  0 1 2 3".to_owned(),
    ];
    let mut notes = Vec::new();
    for (index, note) in rhythm::chart(seed, song).iter().enumerate() {
        let lanes: Vec<u8> = note.lanes().collect();
        let beats: Vec<u32> = note.beat_times(song).collect();
        let drawn: String =
            (0..LANES as u8).map(|lane| if lanes.contains(&lane) { "o " } else { ". " }).collect();
        let held = if beats.is_empty() { String::new() } else { format!(", beats at {beats:?}") };
        lines.push(format!("{index:>4}  {:>6}  {drawn} {}{held}", note.at, note.kind()));
        notes.push(json!({"at": note.at, "kind": note.kind(), "lanes": lanes, "beats": beats}));
    }
    Deal { json: json!({"length": length, "fall_speed": fall_speed, "notes": notes}), lines }
}
