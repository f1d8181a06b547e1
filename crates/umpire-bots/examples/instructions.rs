//! Decodes and verifies compact replays, for counting instructions with callgrind.
//!
//! `instructions rhythm|bubble REPEATS` prints how many units it verified: Feast Frenzy replays, or shots at
//! level 45. The replays are made first, whatever the count, so the cost of a unit is the difference between
//! two runs' instructions over the difference between their units.

use std::{error::Error, hint::black_box};

use umpire_bots::{Move, Skill, play, solve};
use umpire_core::{Claim, Replay, Status};
use umpire_games::{
    Action, Game, Seed, Setup,
    bubble::{ATTEMPTS, Bubble, BubbleSetup},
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
        let verdict = umpire_verify::verify(&Replay::read(black_box(compact))?)?;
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
    Ok((play(seed, &Setup::Rhythm(RhythmSetup::new(Song::FeastFrenzy, pet)), Skill::Perfect, 0)?, 1))
}

/// Five attempts at the one level, where [`play`] would move on after a win.
fn bubble(seed: &Seed, _: Pet) -> Sample {
    let setup = BubbleSetup::new(LEVEL);
    let (mut game, mut inputs, mut shots) = (Bubble::new(seed, setup)?, Vec::new(), 0);
    let mut act = |game: &mut Bubble, action: Action| {
        let input = action.at(game.played_ms() + 2_500);
        inputs.push(input);
        game.apply(input)
    };
    for _ in 0..ATTEMPTS {
        act(&mut game, Action::Start { level: LEVEL.into() })?;
        while let Some(Move { swap, angle }) =
            game.attempt().filter(|attempt| attempt.end().is_none()).map(solve)
        {
            if swap {
                act(&mut game, Action::Swap)?;
            }
            act(&mut game, Action::Shoot { angle: angle.tenths() })?;
            shots += 1;
        }
    }
    let mut replay = Replay::new(*seed, Setup::Bubble(setup), inputs);
    replay.claim = Some(Claim::new(game.score()));
    Ok((replay, shots))
}
