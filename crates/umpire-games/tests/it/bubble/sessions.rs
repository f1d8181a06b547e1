//! Which inputs a session allows when.

use umpire_core::{Input, InputError, Play, Seed, SetupError, Stream};
use umpire_games::bubble::{AttemptEnd, Bubble, BubbleEffect, BubbleSetup, MANIFEST};

use crate::actions::{
    Action::{self, Quit, Shoot, Start, Swap},
    unchecked,
};

fn input(action: Action, at: u32) -> Input {
    unchecked(&MANIFEST, &action.at(at)).unwrap()
}

fn session(seed: u64, open_level: u16, actions: &[Action]) -> Bubble {
    let mut game = Bubble::new(&Seed::from_number(seed), BubbleSetup::new(open_level)).unwrap();
    for &action in actions {
        game.step(&input(action, 0)).unwrap();
    }
    game
}

/// The first session in which random shots end an attempt at `level` with `end`.
fn ended(open_level: u16, level: i32, end: AttemptEnd) -> Bubble {
    let mut sessions = (0..20_000).map(|seed| {
        let mut game = session(seed, open_level, &[Start { level }]);
        let mut stream = Stream::new(&Seed::from_number(seed), "test/aim");
        while game
            .step(&input(Shoot { angle: stream.below(801) as i32 - 400 }, game.ready_at() as u32))
            .is_ok()
        {}
        game
    });
    sessions.find(|game| game.attempt().unwrap().end() == Some(end)).unwrap()
}

#[test]
fn bct_bubble_shoot_001_a_shot_fires_the_current_bubble_and_delays_the_next() {
    let mut game = session(0, 1, &[Start { level: 1 }]);
    let current = game.attempt().unwrap().queue()[0];
    let Ok(BubbleEffect::Shot(shot)) = game.step(&input(Shoot { angle: 0 }, 100)) else { panic!("no shot") };
    assert_eq!((shot.bubble, game.score(), game.attempt().unwrap().shots()), (current, shot.points, 1));
    // Row 4 is at y = 160, so the shot flies 316 px.
    assert_eq!(
        game.step(&input(Shoot { angle: 0 }, 310)),
        Err(InputError::new("the last shot is in flight until 311 ms"))
    );
    assert_eq!(game.step(&input(Swap, 310)), Ok(BubbleEffect::Swapped));
    assert!(game.step(&input(Shoot { angle: 0 }, 311)).is_ok());
}

#[test]
fn bct_bubble_swap_001_a_swap_trades_the_two_bubbles_and_draws_nothing() {
    let (start, shoot) = (Start { level: 30 }, Shoot { angle: 0 });
    for seed in 0..20 {
        let queue = |actions: &[Action]| session(seed, 30, actions).attempt().unwrap().queue();
        let [current, next] = queue(&[start]);
        assert_eq!(queue(&[start, Swap]), [next, current]);
        let hash = |actions: &[Action]| session(seed, 30, actions).state_hash();
        assert_eq!(hash(&[start, Swap, Swap, shoot]), hash(&[start, shoot]));
    }
}

#[test]
fn invalid_inputs_are_refused_by_name() {
    let start = Start { level: 1 };
    let not_open = |level| {
        (
            vec![],
            Start { level },
            InputError(format!("level {level} is not open: the highest open level is 3")),
        )
    };
    let rows = [
        (vec![], Shoot { angle: 0 }, InputError::new("there is no attempt under way to shoot in")),
        (vec![start, Quit], Shoot { angle: 0 }, InputError::new("there is no attempt under way to shoot in")),
        (vec![start], Shoot { angle: 801 }, InputError::new("angle 801 is not within -800 to 800")),
        (vec![start], start, InputError::new("an attempt is already under way")),
        ([start, Quit].repeat(5), start, InputError::new("a session has at most five attempts")),
        not_open(4),
        not_open(0),
        not_open(-1),
        not_open(65_537),
    ];
    for (before, action, error) in rows {
        assert_eq!(session(0, 3, &before).step(&input(action, 0)), Err(error));
    }
}

#[test]
fn between_attempts_swapping_and_quitting_do_nothing() {
    let mut game = session(0, 1, &[]);
    assert_eq!(
        [Swap, Quit].map(|action| game.step(&input(action, 9))),
        [Ok(BubbleEffect::Ignored), Ok(BubbleEffect::Ignored)]
    );
    assert_eq!((game.conclude().attempts.len(), game.played_ms()), (0, 0));
}

#[test]
fn quit_and_the_end_of_the_log_end_an_attempt_and_a_new_one_may_shoot_at_once() {
    let shoot = Shoot { angle: 0 };
    let outcome = session(0, 2, &[Start { level: 2 }, shoot, Quit, Start { level: 1 }, shoot]).conclude();
    let attempts: Vec<_> =
        outcome.attempts.iter().map(|one| (one.level, one.end, one.shots, one.stars)).collect();
    assert_eq!(attempts, [(2, AttemptEnd::Quit, 1, 0), (1, AttemptEnd::Quit, 1, 0)]);
    assert_eq!(outcome.score, outcome.attempts[0].score + outcome.attempts[1].score);
}

#[test]
fn only_winning_the_highest_open_level_opens_the_next() {
    assert_eq!(ended(2, 2, AttemptEnd::Won).open_level(), 3);
    assert_eq!(ended(2, 1, AttemptEnd::Won).open_level(), 2);
    assert_eq!(ended(2, 2, AttemptEnd::Failed).open_level(), 2);
    assert_eq!(ended(1_000, 1_000, AttemptEnd::Won).open_level(), 1_000);
}

#[test]
fn each_attempt_has_its_own_queue() {
    let start = Start { level: 30 };
    let queues = |actions: &[Action]| -> Vec<_> {
        (0..10).map(|seed| session(seed, 30, actions).attempt().unwrap().queue()).collect()
    };
    assert_ne!(queues(&[start]), queues(&[start, Quit, start]));
    assert_eq!(queues(&[start, Quit, start]), queues(&[start, Shoot { angle: 0 }, Quit, start]));
}

#[test]
fn the_open_level_is_1_to_1000() {
    for level in [0, 1_001] {
        let refused = Bubble::new(&Seed::from_number(0), BubbleSetup::new(level));
        assert_eq!(refused.err(), Some(SetupError(format!("open_level {level} is not within 1 to 1000"))));
    }
}
