//! Prints what native code makes of replays, for `tests/parity.test.ts` to compare with WebAssembly.
//!
//! `parity bots COUNT` plays seeded games, and `parity files FILE...` reads them. Each replay is one line of JSON.

use std::io::{BufWriter, Write, stdout};

use anyhow::{Context, bail};
use serde::Serialize;
use umpire_core::{Replay, Seed, Setup, StateHash, Stream, Verdict};
use umpire_games::{
    bots::Skill,
    bubble::{BubbleSetup, LEVELS},
    rhythm::{Pet, RhythmSetup, Song},
    wind::WindSetup,
};

/// JSON is slow to write in a build for testing, so most replays go in the compact form alone.
const JSON_EVERY: u64 = 31;

#[derive(Serialize)]
struct Line<'a> {
    compact: String,
    json: Option<&'a Replay>,
    verdict: Verdict,
    hash: StateHash,
}

fn main() -> anyhow::Result<()> {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    let mut out = BufWriter::new(stdout().lock());
    match arguments.as_slice() {
        [what, count] if what == "bots" => {
            for number in 0..count.parse()? {
                print(&mut out, &play(number)?, number % JSON_EVERY == 0)?;
            }
        }
        [what, files @ ..] if what == "files" => {
            for file in files {
                let replay = Replay::read(umpire_games::catalogue(), &std::fs::read(file)?)
                    .with_context(|| file.clone())?;
                print(&mut out, &replay, false)?;
            }
        }
        _ => bail!("usage: parity bots COUNT, or parity files FILE..."),
    }
    Ok(out.flush()?)
}

fn play(number: u64) -> anyhow::Result<Replay> {
    let seed = Seed::from_number(number);
    let mut chance = Stream::new(&seed, "parity");
    let setup = match number % 10 {
        0..6 => {
            let song = *chance.pick(Song::ALL);
            let health_bar = song.is_hard() && chance.chance(50);
            Setup::from(RhythmSetup::new(song, *chance.pick(Pet::ALL)).with_health_bar(health_bar))
        }
        // Every level in turn, because WebAssembly holds them in a form of its own.
        6..9 => Setup::from(BubbleSetup::new(1 + (number / 10 % u64::from(LEVELS)) as u16)),
        _ => Setup::from(WindSetup::new("starter")),
    };
    Ok(umpire_games::bots::play(umpire_games::catalogue(), &seed, &setup, *chance.pick(Skill::ALL), number)?)
}

fn print(out: &mut impl Write, replay: &Replay, with_json: bool) -> anyhow::Result<()> {
    let line = Line {
        compact: hex::encode(replay.to_compact()),
        json: with_json.then_some(replay),
        verdict: umpire_core::verify(umpire_games::catalogue(), replay)?,
        hash: replay.play(umpire_games::catalogue())?.play.state_hash(),
    };
    Ok(writeln!(out, "{}", serde_json::to_string(&line)?)?)
}
