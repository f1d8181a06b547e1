use umpire_core::{Input, InputError, Play, Seed};
use umpire_games::wind::{MANIFEST, ROUNDS, Wind, WindEnd, push, rolls, steady};

use crate::actions::Action::{self, Push, Steady};

fn input(action: Action) -> Input {
    MANIFEST.resolve(&action.at(0)).unwrap()
}

fn played(rolls: [bool; ROUNDS], actions: &[Action]) -> Wind {
    let mut game = Wind::with_rolls(rolls);
    for action in actions {
        game.step(&input(*action)).unwrap();
    }
    game
}

fn result(mut game: Wind) -> (WindEnd, u32, u32) {
    let outcome = game.conclude();
    (outcome.end, outcome.score, outcome.rounds)
}

#[test]
fn a_session_opens_at_round_0_with_no_tension() {
    let game = Wind::new(&Seed::from_number(1));
    assert_eq!((game.round(), game.score(), game.end()), (0, 0, None));
}

#[test]
fn steady_wind_always_adds_one_tension_and_advances_the_round() {
    for rounds in 1..=5 {
        let game = played([false; ROUNDS], &[Steady; ROUNDS][..rounds as usize]);
        assert_eq!((game.score(), game.round()), (rounds, rounds));
    }
}

#[test]
fn push_adds_two_tension_on_success() {
    assert_eq!(result(played([true; ROUNDS], &[Push; ROUNDS])), (WindEnd::Complete, 10, 5));
}

#[test]
fn push_ends_the_session_on_a_slip_and_keeps_the_tension() {
    let rolls = [false, true, false, true, true];
    assert_eq!(result(played(rolls, &[Steady, Push, Push])), (WindEnd::Slipped, 3, 2));
}

#[test]
fn five_rounds_complete_the_session() {
    assert_eq!(result(played([false; ROUNDS], &[Steady; ROUNDS])), (WindEnd::Complete, 5, 5));
}

#[test]
fn a_log_that_stops_early_is_abandoned() {
    assert_eq!(result(played([true; ROUNDS], &[Push; 4])), (WindEnd::Abandoned, 8, 4));
}

#[test]
fn an_input_after_the_end_is_invalid() {
    for actions in [&[Push][..], &[Steady; ROUNDS]] {
        assert_eq!(
            played([false; ROUNDS], actions).step(&steady(1)),
            Err(InputError::new("the session has already ended"))
        );
    }
}

#[test]
fn a_client_plays_by_the_roll_that_is_revealed() {
    let mut game = Wind::with_rolls([true; ROUNDS]);
    game.reveal(false);
    assert_eq!(game.step(&push(0)), Ok(0));
}

#[test]
fn pushes_succeed_60_times_in_100_in_each_round_whatever_came_before() {
    let sessions: Vec<_> = (0..100_000).map(|seed| rolls(&Seed::from_number(seed))).collect();
    let count =
        |rounds: &[usize]| sessions.iter().filter(|rolls| rounds.iter().all(|&round| rolls[round])).count();
    for round in 0..ROUNDS {
        assert!(count(&[round]).abs_diff(60_000) <= 500, "round {round}: {}", count(&[round]));
        assert!(count(&[round, (round + 1) % ROUNDS]).abs_diff(36_000) <= 500);
    }
}
