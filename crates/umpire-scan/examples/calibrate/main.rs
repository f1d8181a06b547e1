//! Prints how often each kind of bot is caught, and each kind of person is flagged.
//!
//! `cargo run --release -p umpire-scan --example calibrate [TAPS.csv]`. The file has real people's taps in the
//! order played, under the header `player,play,error_ms,down_ms`. `down_ms` may be empty.

mod cast;
mod forgeries;
mod own_game;
mod paces;
mod trials;

use std::{collections::BTreeMap, path::Path};

use anyhow::{Context, Result, ensure};
use cast::{Dice, Doubles, Ledger, Timing, on_frames, perform, signals};
use rayon::prelude::*;
use umpire_games::rhythm::{Pet, RhythmSetup, Song};

/// Each player's and play's taps.
type People = BTreeMap<(String, String), Vec<Timing>>;

/// The two songs, with the presses that each takes.
const SONGS: [(Song, usize); 2] = [(Song::MorningMunch, 53), (Song::FeastFrenzy, 134)];
/// Real plays are cut into overlapping stretches that start this many taps apart.
const STRIDE: usize = 5;

fn main() -> Result<()> {
    let path = std::env::args_os().nth(1);
    let people = path
        .map(|path| read(path.as_ref()).with_context(|| format!("can't read taps from {}", path.display())))
        .transpose()?;
    println!("| Where | Who | Flagged | Of | Rate |\n|---|---|--:|--:|--:|");
    for (place, trials) in [
        ("rules", forgeries::BY_RULES),
        ("verdict", trials::IN_VERDICTS),
        ("verdict", own_game::IN_ANY_VERDICT),
        ("scan", trials::IN_SCANS),
        ("scan", paces::BY_PACE),
        ("scan", own_game::IN_ANY_GAME),
    ] {
        let counts: Vec<_> =
            trials.par_iter().map(|trial| (trial.run)(&mut Dice::new(trial.name), trial.size)).collect();
        for (trial, flagged) in trials.iter().zip(counts) {
            let percent = row(place, trial.name, flagged, trial.size);
            if !(trial.percent.0..=trial.percent.1).contains(&percent) {
                eprintln!(
                    "{}: outside its target of {} to {}%",
                    trial.name, trial.percent.0, trial.percent.1
                );
            }
        }
    }
    if let Some(people) = people {
        real_verdicts(&people);
        real_scans(&people);
    }
    Ok(())
}

fn row(place: &str, who: &str, flagged: usize, of: usize) -> f64 {
    let percent = 100.0 * flagged as f64 / of.max(1) as f64;
    println!("| {place} | {who} | {flagged} | {of} | {percent:.2}% |");
    percent
}

fn read(path: &Path) -> Result<People> {
    #[derive(serde::Deserialize)]
    struct Tap {
        player: String,
        play: String,
        error_ms: i16,
        down_ms: Option<u32>,
    }

    let mut people = People::new();
    for tap in csv::Reader::from_path(path)?.deserialize() {
        let Tap { player, play, error_ms, down_ms } = tap?;
        people.entry((player, play)).or_default().push((error_ms.into(), down_ms));
    }
    ensure!(!people.is_empty(), "it has none");
    Ok(people)
}

fn real_verdicts(people: &People) {
    let mut dice = Dice::new("real verdicts");
    let clients = [
        ("", 1.0),
        (", read every 8 ms", 8.0),
        (", read every 16 ms", 16.0),
        (", read at 60 Hz", 1e3 / 60.0),
    ];
    for (client, frame_ms) in clients {
        for (song, presses) in SONGS {
            // A play too short for the song is played as far as it goes.
            let stretches =
                people.values().flat_map(|taps| taps.windows(presses.min(taps.len())).step_by(STRIDE));
            let (mut flagged, mut plays) = (0, 0);
            for stretch in stretches {
                let setup = RhythmSetup::new(song, dice.pick(Pet::ALL));
                let doubles = dice.pick(&[Doubles::OneError, Doubles::TwoErrors]);
                let replay = perform(&dice.seed(), setup, stretch, doubles);
                let phase_ms = dice.between(0.0, frame_ms).floor();
                flagged += usize::from(!signals(&on_frames(replay, frame_ms, phase_ms)).is_empty());
                plays += 1;
            }
            row("verdict", &format!("real people, {} notes{client}", song.note_count()), flagged, plays);
        }
    }
}

fn real_scans(people: &People) {
    let mut dice = Dice::new("real scans");
    let players = people.keys().map(|(player, _)| player).collect::<std::collections::BTreeSet<_>>().len();
    for (how, step, frame_ms) in [
        ("as recorded", 1, 1.0),
        ("every second tap", 2, 1.0),
        ("at 60 Hz", 1, 1e3 / 60.0),
        ("every second tap at 60 Hz", 2, 1e3 / 60.0),
        ("every third tap", 3, 1.0),
    ] {
        for (song, presses) in [SONGS[0], (Song::SnackTime, 74), SONGS[1]] {
            let mut ledger = Ledger::default();
            for ((player, _), taps) in people {
                // Thinning leaves too few taps for a finding, so those that were passed over are played afterwards.
                let taps: Vec<_> =
                    (0..step).flat_map(|first| taps.iter().skip(first).step_by(step)).copied().collect();
                for stretch in taps.chunks(presses) {
                    let phase_ms = dice.between(0.0, frame_ms).floor();
                    ledger.add(player, on_frames(dice.song(song, stretch), frame_ms, phase_ms));
                }
            }
            row(
                "scan",
                &format!("real people, {} notes, {how}", song.note_count()),
                ledger.flagged(None),
                players,
            );
        }
    }
    let sources: Vec<_> = people.values().flat_map(|taps| taps.chunks_exact(SONGS[0].1)).collect();
    row(
        "scan",
        "real timing, reused once",
        trials::reused(&mut dice, sources.iter().copied()),
        sources.len(),
    );
}
