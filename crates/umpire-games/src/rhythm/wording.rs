//! Rhythm Tap, in words and pictures.

use maud::Markup;
use serde_json::{Map, Value, json};
use umpire_core::{Instant, Outcome, Play, Replay, Ruleset, Seed, Setup, SetupError};

use super::{Game, LANES, MANIFEST, Pet, Rhythm, RhythmEnd, RhythmOutcome, RhythmSetup, Song, Tier, drawing};
use crate::explain::{
    Deal, Explainer, Feature, Labelled, names_in,
    steps::{Narrator, Step},
};

impl Explainer for Game {
    fn setup(&self, setup: &Setup) -> Option<String> {
        let setup: RhythmSetup = setup.parse().ok()?;
        let health_bar = if setup.health_bar { " and the health bar" } else { "" };
        Some(format!("Rhythm Tap: {}, with {}{health_bar}", setup.song, setup.pet))
    }

    fn outcome(&self, outcome: &Outcome) -> Option<String> {
        let song: RhythmOutcome = outcome.parse()?;
        let RhythmOutcome { end, max_combo, perfect, good, ok, miss, stray, tier, .. } = song;
        let tier = tier.map(|tier| format!(", {tier}")).unwrap_or_default();
        let notes = format!("{perfect} perfect, {good} good, {ok} ok, {miss} miss, {stray} stray");
        Some(format!("{end}{tier}; {notes}; max combo {max_combo}"))
    }

    fn figures(&self, outcome: &Outcome) -> Option<Labelled> {
        let song: RhythmOutcome = outcome.parse()?;
        let mut figures = vec![("Ending", song.end.to_string())];
        figures.extend(song.tier.map(|tier| ("Tier", tier.to_string())));
        figures.push(("Max combo", song.max_combo.to_string()));
        Some(figures)
    }

    fn deal(&self, seed: &Seed, setup: &Setup) -> Option<Deal> {
        let setup: RhythmSetup = setup.parse().ok()?;
        Some(chart(seed, setup))
    }

    fn why_unpaid(&self) -> &'static str {
        "only a finished song pays"
    }

    fn player(&self, fields: &Map<String, Value>, _: &dyn Fn(Instant) -> String) -> Option<Labelled> {
        Some(vec![
            ("unlocks", names_in(fields.get("pets")?)?),
            ("unlocks", names_in(fields.get("songs")?).filter(|songs| songs != "none").unwrap_or_default()),
        ])
    }

    fn draw(&self, replay: &Replay, steps: &[Step]) -> Option<Markup> {
        let mut game = Rhythm::new(&replay.seed, replay.setup.parse().ok()?).ok()?;
        // The steps tell of any invalid input.
        let _ = game.apply_all(&MANIFEST, &replay.inputs);
        game.conclude();
        Some(drawing::draw(&game, steps))
    }

    fn narrator(&self, _: &dyn Ruleset, seed: &Seed, setup: &Setup) -> Result<Box<dyn Narrator>, SetupError> {
        Ok(Box::new(Rhythm::new(seed, setup.parse()?)?))
    }

    fn features(&self) -> &'static [Feature] {
        &[
            ("song", Song::NAMES, &["setup", "song"]),
            ("pet", Pet::NAMES, &["setup", "pet"]),
            ("tier", Tier::NAMES, &["outcome", "tier"]),
            ("ending", RhythmEnd::NAMES, &["outcome", "end"]),
        ]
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
    for (index, note) in super::chart(seed, song).iter().enumerate() {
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
