//! Every level can be won, and not by luck. None of these seeds was used in tuning.

use umpire_games::bubble::{Goal, LEVELS, Level, Shooter, Trial};

fn trial(number: u16, shooter: Shooter, seeds: std::ops::Range<u64>) -> Trial {
    Trial::run(Level::get(number).unwrap(), shooter, seeds)
}

#[test]
fn the_solver_wins_every_level_on_some_seed() {
    for number in 1..=LEVELS {
        let wins = |seed| trial(number, Shooter::Solver, seed..seed + 1).per_mille(1) > 0;
        assert!((0..20).any(wins), "level {number}");
    }
}

#[test]
fn the_solver_wins_half_of_100_seeds_and_three_stars_on_each_of_the_first_60_levels() {
    for number in 1..=60 {
        let trial = trial(number, Shooter::Solver, 0..100);
        assert!(trial.per_mille(1) >= 500 && trial.per_mille(3) > 0, "level {number}");
    }
}

#[test]
fn from_level_21_a_random_shooter_wins_under_a_tenth_at_every_goal() {
    for (levels, seeds) in [(21..=60, 100), (61..=LEVELS, 10)] {
        for &goal in Goal::ALL {
            let with_goal = levels.clone().filter(|&number| Level::get(number).unwrap().goal == goal);
            let pooled =
                Trial(with_goal.flat_map(|number| trial(number, Shooter::Random, 0..seeds).0).collect());
            assert!(!pooled.0.is_empty() && pooled.per_mille(1) < 100, "{goal} in {levels:?}");
        }
    }
}

#[test]
fn a_level_that_cannot_be_won_shows_no_win() {
    let level = Level::new(1, Goal::ClearAll, 1, 0, "A.......P".parse().unwrap());
    for &shooter in Shooter::ALL {
        let trial = Trial::run(level, shooter, 0..5);
        assert_eq!((trial.per_mille(1), trial.median(|won| won.shots)), (0, None));
    }
}
