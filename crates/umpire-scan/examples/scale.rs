//! Times a scan of many Rhythm sessions, one in ten of which share one sequence of errors.
//!
//! `cargo run --release -p umpire-scan --example scale SESSIONS`

use std::time::{Duration, Instant};

use anyhow::{Context as _, Result};
use umpire_core::{Context, Seed, SessionId, Setup, Stream};
use umpire_games::{
    bots::{Skill, play},
    rhythm::{Pet, RhythmSetup, Song, from_timing},
};
use umpire_scan::{Play, Scanner};

const BATCH: u64 = 1_000;
const PLAYERS: u64 = 10_000;

fn main() -> Result<()> {
    let sessions: u64 =
        std::env::args().nth(1).and_then(|text| text.parse().ok()).context("give a number of sessions")?;
    let (mut scanner, mut spent) = (Scanner::new()?, Duration::ZERO);
    for first in (0..sessions).step_by(BATCH as usize) {
        let batch = (first..sessions.min(first + BATCH)).map(session).collect::<Result<Vec<_>>>()?;
        let start = Instant::now();
        scanner.add(umpire_games::catalogue(), &batch)?;
        spent += start.elapsed();
    }
    let start = Instant::now();
    let findings = scanner.finish()?.len();
    spent += start.elapsed();
    println!("{sessions} sessions, {findings} findings, {:.1} s", spent.as_secs_f64());
    // Only Linux has this file.
    let status = std::fs::read_to_string("/proc/self/status").unwrap_or_default();
    let peak = status.lines().find_map(|line| line.strip_prefix("VmHWM:"));
    println!("peak memory: {}", peak.map_or("unknown", str::trim));
    Ok(())
}

fn session(ordinal: u64) -> Result<Play> {
    let seed = Seed::from_number(ordinal);
    let setup = RhythmSetup::new(Song::ALL[ordinal as usize % Song::ALL.len()], Pet::Grib);
    let mut replay = if ordinal.is_multiple_of(10) {
        let mut shared = Stream::new(&Seed::from_number(0), "shared");
        from_timing(&seed, setup, |_, _| Some(((shared.below(40) + shared.below(40)) as i32 - 39, 80)))
    } else {
        play(umpire_games::catalogue(), &seed, &Setup::from(setup), Skill::Good, 0)?
    };
    let started_at = 1_000 * ordinal as i64;
    replay.context = Some(Context::timed(started_at, started_at + 86_400_000, started_at + 61_000));
    let player = format!("player-{}", ordinal % PLAYERS).parse()?;
    Ok(Play {
        session: SessionId { slot: 0, ordinal, check: 0 },
        player,
        replay,
        summary: None,
        shares_seed: false,
    })
}
