//! Prints the table of Bubble levels, `crates/umpire-games/src/bubble/levels.txt`. The same every time.
//!
//! For each level it draws boards until one plays well: the solver sets the budget and the target, and then
//! three shooters must each fare as they should. Give a number to print only that many levels.

mod layout;

use std::{error::Error, ops::Range};

use layout::Brief;
use umpire_core::{Seed, Stream};
use umpire_games::bubble::{Board, Cells, Goal, LEVELS, Level, Shooter, Trial};

/// Far from the seeds that the tests and the table by band use, so that those are a fair check.
const FIRST_SEED: u64 = 1 << 40;
/// Most players never pass this level, so up to it the trials are longer and the plain shooter has a say.
const EARLY_LEVELS: u16 = 60;
const UNLIMITED_SHOTS: u32 = 100;
/// Some shapes can't meet some briefs, so after this many boards the next shape gets a turn.
const BOARDS_PER_SHAPE: u32 = 60;

fn main() -> Result<(), Box<dyn Error>> {
    let last = std::env::args().nth(1).map_or(Ok(LEVELS), |count| count.parse())?;
    for number in 1..=last {
        println!("{}", line(&tune(number).ok_or(format!("no board suits level {number}"))?));
    }
    Ok(())
}

fn tune(number: u16) -> Option<Level> {
    let mut stream = Stream::new(&Seed::from_number(number.into()), "tuner/level");
    let goal = goal(number);
    let brief = brief(&mut stream, number, goal);
    // Five is coprime to the number of shapes, so each comes round once in twelve levels.
    let first_shape = 5 * u32::from(number - 1);
    (0..BOARDS_PER_SHAPE * 4 * layout::SHAPE_COUNT).find_map(|draw| {
        let shape = (first_shape + draw / BOARDS_PER_SHAPE) % layout::SHAPE_COUNT;
        fit(number, goal, layout::draw(&mut stream, &brief, shape)?).filter(plays_well)
    })
}

/// Each ten opens with `clear-all`, and has its other goals in an order of its own.
fn goal(number: u16) -> Goal {
    let (ten, place) = ((number - 1) / 10, (number - 1) % 10);
    let mut stream = Stream::new(&Seed::from_number(ten.into()), "tuner/goals");
    let mut left = [Goal::ALL, Goal::ALL, &[Goal::ClearAll]].concat();
    (0..place).fold(Goal::ClearAll, |_, _| left.remove(stream.below(left.len() as u32) as usize))
}

/// Up to level 50, the second half of each ten has one more row, and one more colour while there are any.
fn brief(stream: &mut Stream, number: u16, goal: Goal) -> Brief {
    let rows = if number <= 50 { 5 + (number + 4) / 10 } else { 10 + stream.below(2) as u16 };
    Brief {
        rows: rows as u8,
        colours: usize::from(3 + (number + 4) / 10).min(6),
        items: if goal == Goal::Rescue { usize::from(2 + number / 20).min(4) } else { 0 },
    }
}

fn seeds(number: u16, round: u64) -> Range<u64> {
    let first = FIRST_SEED * round;
    first..first + if number <= EARLY_LEVELS { 200 } else { 20 }
}

/// Sets the target and the budget by how the solver does with all the shots it wants.
fn fit(number: u16, goal: Goal, board: Board) -> Option<Level> {
    let unlimited = |goal, target| {
        let first = seeds(number, 1);
        let level = Level::new(number, goal, UNLIMITED_SHOTS, target, board);
        Trial::run(level, Shooter::Solver, first.start..first.end.min(first.start + 41))
    };
    let target = match goal {
        Goal::ScoreTarget => unlimited(Goal::ClearAll, 0).median(|won| won.score)? * 3 / 4 / 50 * 50,
        _ => 0,
    };
    let median = unlimited(goal, target).median(|won| won.shots)?;
    // A board that falls in a few shots is no level.
    let fewest = u32::from(4 + number / 15).min(8);
    let for_three_stars = if goal == Goal::LimitedShots { median * 5 / 6 } else { median };
    (median >= fewest).then(|| Level::new(number, goal, (10 * for_three_stars).div_ceil(3), target, board))
}

fn plays_well(level: &Level) -> bool {
    let seeds = seeds(level.number, 2);
    let reaches = |shooter, wins, three_stars| {
        // A short trial first, which throws out most boards cheaply.
        [(seeds.start..seeds.start + 10, 100), (seeds.clone(), 0)].into_iter().all(|(seeds, slack)| {
            let trial = Trial::run(*level, shooter, seeds);
            trial.per_mille(1) + slack >= wins && trial.per_mille(3) + slack >= three_stars
        })
    };
    let by_luck = |count| Trial::run(*level, Shooter::Random, seeds.start..seeds.start + count).per_mille(1);
    if level.number > EARLY_LEVELS {
        return by_luck(100) <= 30 && reaches(Shooter::Solver, 850, 150);
    }
    (level.number <= 20 || by_luck(500) <= 30)
        && reaches(Shooter::Plain, 780, 100)
        && reaches(Shooter::Solver, 920, 250)
}

fn line(level: &Level) -> String {
    let rows: Vec<String> =
        (0..11).map(|row| Cells::row(row).map(|cell| level.board.letter(cell)).collect()).collect();
    let (goal, target) = (&level.goal.name()[..1], level.target.unwrap_or(0));
    format!("{:04} {goal} {:03} {target:05} {}", level.number, level.shots, rows.join(" "))
}
