//! The calibration's trials at a smaller size, each held to its target.

use crate::{
    cast::Dice,
    forgeries::BY_RULES,
    own_game::{IN_ANY_GAME, IN_ANY_VERDICT},
    paces::BY_PACE,
    trials::{IN_SCANS, IN_VERDICTS, Trial},
};

fn check(trials: &[Trial], shrink: usize) {
    for trial in trials {
        let size = trial.size / shrink;
        let percent = 100.0 * (trial.run)(&mut Dice::new(trial.name), size) as f64 / size as f64;
        assert!((trial.percent.0..=trial.percent.1).contains(&percent), "{}: {percent}% flagged", trial.name);
    }
}

#[test]
fn verdicts_catch_steady_bots_and_spare_people() {
    check(IN_VERDICTS, 10);
}

#[test]
fn scans_catch_bots_and_spare_people() {
    check(IN_SCANS, 20);
}

#[test]
fn the_rules_stop_forgeries_and_spare_honest_plays() {
    check(BY_RULES, 20);
}

#[test]
fn scans_catch_a_slowed_game_and_spare_slow_people() {
    check(BY_PACE, 10);
}

#[test]
fn scans_catch_timers_and_copies_in_any_game_and_spare_hands() {
    check(IN_ANY_GAME, 20);
}

#[test]
fn a_verdict_holds_what_is_quicker_than_any_hand_and_spares_drags_and_held_keys() {
    check(IN_ANY_VERDICT, 20);
}
