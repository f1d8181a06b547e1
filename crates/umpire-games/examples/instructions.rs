//! Decodes and verifies compact replays, for counting instructions with callgrind.
//!
//! `instructions rhythm|bubble REPEATS` prints how many units it verified: Feast Frenzy replays, or shots at
//! level 45. The replays are made first, whatever the count, so the cost of a unit is the difference between
//! two runs' instructions over the difference between their units.

use std::{error::Error, hint::black_box};

use umpire_core::{Claim, Input, Play, Replay, Seed, Setup, Status};
use umpire_games::{
    bots::{Skill, play},
    bubble::{ATTEMPTS, Bubble, BubbleSetup, MANIFEST, Move, SHOOT, START, SWAP, solve},
    rhythm::{Pet, RhythmSetup, Song},
};

const LEVEL: u16 = 45;

fn main() -> Result<(), Box<dyn Error>> {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    let (make, repeats): (fn(&Seed, Pet) -> Sample, usize) = match arguments.as_slice() {
        [game, repeats] if game == "rhythm" => (rhythm, repeats.parse()?),
        [game, repeats] if game == "bubble" => (bubble, repeats.parse()?),
        _ => return Err("usage: instructions rhythm|bubble REPEATS".into()),
    };
    let samples = (0..).zip(Pet::ALL).map(|(number, &pet)| {
        make(&Seed::from_number(number), pet).map(|(replay, units)| (replay.to_compact(), units))
    });
    let samples = samples.collect::<Result<Vec<_>, _>>()?;

    let mut verified = 0;
    for (compact, units) in samples.iter().cycle().take(repeats) {
        let verdict = umpire_core::verify(
            umpire_games::catalogue(),
            &Replay::read(umpire_games::catalogue(), black_box(compact))?,
        )?;
        if black_box(&verdict).status != Status::Verified {
            return Err(format!("an honest replay was rejected: {verdict:?}").into());
        }
        verified += units;
    }
    println!("{verified}");
    Ok(())
}

/// A replay, and how many units it counts for.
type Sample = Result<(Replay, usize), Box<dyn Error>>;

fn rhythm(seed: &Seed, pet: Pet) -> Sample {
    Ok((
        play(
            umpire_games::catalogue(),
            seed,
            &Setup::from(RhythmSetup::new(Song::FeastFrenzy, pet)),
            Skill::Perfect,
            0,
        )?,
        1,
    ))
}

/// Five attempts at the one level, where [`play`] would move on after a win.
fn bubble(seed: &Seed, _: Pet) -> Sample {
    let setup = BubbleSetup::new(LEVEL);
    let (mut game, mut inputs, mut shots) = (Bubble::new(seed, setup)?, Vec::new(), 0);
    let mut act = |game: &mut Bubble, verb: u32, value: i64| {
        let input = Input::new(game.played_ms() + 2_500, verb, value);
        inputs.push(input);
        game.apply(&input)
    };
    for _ in 0..ATTEMPTS {
        act(&mut game, START, LEVEL.into())?;
        while let Some(Move { swap, angle }) =
            game.attempt().filter(|attempt| attempt.end().is_none()).map(solve)
        {
            if swap {
                act(&mut game, SWAP, 0)?;
            }
            act(&mut game, SHOOT, angle.tenths().into())?;
            shots += 1;
        }
    }
    let mut replay = Replay::new(*seed, Setup::from(setup), MANIFEST.log(&inputs));
    replay.claim = Some(Claim::new(game.score()));
    Ok((replay, shots))
}
