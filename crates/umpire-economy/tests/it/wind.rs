//! Wind's starts, moves, cash and buff.

use serde_json::json;
use umpire_core::{
    Choice::{self, Push, Steady},
    Code,
};
use umpire_economy::{Command, Correction};

use crate::story::*;

fn steady() -> Play {
    wind("starter", "complete", 5)
}

fn after(play: &Play) -> Story {
    let mut ann = given(json!({"watches": ["classic", "chronograph", "tourbillon"]}));
    ann.play(play);
    ann
}

#[test]
fn acceptance_cash_payout_applied_according_to_formula() {
    for (watch, tension, cents) in [
        ("starter", 0, 1_000),
        ("starter", 5, 1_500),
        ("classic", 10, 2_000),
        ("chronograph", 7, 3_145),
        ("tourbillon", 10, 19_600),
    ] {
        after(&wind(watch, "complete", tension)).then(json!({"cash_cents": cents, "coins": 0, "xp": 0}));
    }
}

#[test]
fn acceptance_wind_up_buff_activated_with_multiplier_based_on_tension() {
    for (tension, percent) in [(0, 105), (1, 107), (5, 115), (9, 123), (10, 125)] {
        let buff = json!({"percent": percent, "until": NOON + MINUTE});
        after(&wind("starter", "complete", tension)).then(json!({"buff": buff}));
    }
}

#[test]
fn acceptance_success_path_raises_cash_and_activates_wind_up() {
    after(&steady()).then(json!({"cash_cents": 1_500, "buff": {"percent": 115, "until": NOON + MINUTE}}));
}

#[test]
fn acceptance_slip_path_pays_less_than_full_completion() {
    let slipped = after(&wind("starter", "slipped", 2));
    slipped.then(json!({"cash_cents": 1_200, "buff": {"percent": 109, "until": NOON + MINUTE}}));
}

#[test]
fn cash_rounds_to_the_nearest_cent_and_the_buff_has_a_ceiling() {
    let mut ann = given(json!({}));
    ann.configure(json!({"wind": {"min_base_cents": 1_001, "buff_percent_per_tension": 10}}));
    ann.play(&steady());
    ann.then(json!({"cash_cents": 1_502, "buff": {"percent": 125, "until": NOON + MINUTE}}));
}

#[test]
fn there_is_no_cashing_out() {
    after(&wind("starter", "abandoned", 8)).then(json!({"cash_cents": 0, "buff": null, "best_scores": {}}));
}

#[test]
fn wind_uses_no_energy_and_no_cap_and_its_starts_are_three_minutes_apart() {
    let mut ann = given(json!({}));
    for _ in 0..5 {
        ann.play(&steady());
        ann.then(json!({"wind_ready_at": ann.now + 180 * SECOND}));
        ann.now += 180 * SECOND - 1;
        assert_eq!(refused(ann.start(&steady()), Code::Cooldown).retry_after_ms, Some(1));
        ann.now += 1;
    }
    ann.then(json!({"cash_cents": 7_500, "energy": 50, "free_play": true, "rewarded_plays_left": 3,
        "completions": 0, "wind_ready_at": null}));
}

#[test]
fn wind_needs_the_watch() {
    let mut ann = given(json!({}));
    refused(ann.start(&wind("classic", "complete", 5)), Code::Locked);
    refused(ann.start(&wind("sundial", "complete", 5)), Code::Malformed);
}

#[test]
fn the_buff_runs_a_minute_from_arrival_and_at_most_three_from_the_start() {
    for (arrival, until) in [(15, Some(75)), (120, Some(180)), (179, Some(180)), (180, None)] {
        let mut ann = given(json!({}));
        let session = ann.start(&steady()).unwrap();
        ann.now += arrival * SECOND;
        ann.settle(session, &steady()).unwrap();
        let buff = until.map(|until| json!({"percent": 115, "until": NOON + until * SECOND}));
        ann.then(json!({"cash_cents": 1_500, "buff": buff}));
    }
}

#[test]
fn a_buff_never_replaces_a_later_sessions_and_goes_with_its_own_reversal() {
    let (mut ann, best) = (given(json!({})), wind("starter", "complete", 10));
    let saved = ann.start(&best).unwrap();
    ann.now += 180 * SECOND;
    let later = ann.play(&steady());
    let buff = json!({"buff": {"percent": 115, "until": ann.now + MINUTE}});
    ann.settle(saved, &best).unwrap();
    ann.then(buff.clone());
    ann.correct(saved, Correction::Reverse).unwrap();
    ann.then(buff.clone());
    ann.correct(later, Correction::Reverse).unwrap();
    ann.then(json!({"buff": null, "cash_cents": 0}));
    ann.correct(later, Correction::Reinstate).unwrap();
    ann.then(buff);
}

#[test]
fn moves_may_only_repeat_or_extend_an_unfinished_session() {
    let mut ann = given(json!({}));
    let session = ann.start(&steady()).unwrap();
    let moves = |choices: &[Choice], played| Command::Move { session, choices: choices.to_vec(), played };
    ann.when(moves(&[Steady, Push], 2)).unwrap();
    ann.then_events(&["moved"]);
    for repeat in [&[Steady, Push][..], &[Steady]] {
        ann.when(moves(repeat, repeat.len() as u8)).unwrap();
        ann.then_events(&[]);
    }
    refused(ann.when(moves(&[Push, Push, Push], 3)), Code::Conflict);
    refused(ann.when(moves(&[Steady, Push, Push, Push, Push, Push], 5)), Code::Conflict);
    let after_a_slip = moves(&[Steady, Push, Push], 2);
    refused(ann.when(after_a_slip), Code::Conflict);

    let (mut expired, onward) = (ann.clone(), moves(&[Steady, Push, Push], 3));
    expired.now += DAY + 1;
    refused(expired.when(onward.clone()), Code::Conflict);
    ann.clone().when(onward.clone()).unwrap();
    ann.settle(session, &steady()).unwrap();
    refused(ann.when(onward), Code::Conflict);
}
