//! Reversing, reinstating, refunding, accepting and freezing.

use serde_json::json;
use umpire_core::{Code, MAX_AMOUNT, Reason, Status};
use umpire_economy::{
    Command,
    Correction::{Accept, Refund, Reinstate, Reverse},
    events::Note,
};

use crate::story::*;

#[test]
fn field_case_undo_leaves_a_debt_so_redo_mints_nothing() {
    let mut ann = given_a_musician();
    let session = ann.play(&song("rainbow"));
    ann.spend(json!({"coins": 15})).unwrap();
    ann.correct(session, Reverse).unwrap();
    refused(ann.correct(session, Reverse), Code::Conflict);
    ann.then(json!({"coins": -15, "xp": 156, "food": {}}));
    ann.correct(session, Reinstate).unwrap();
    refused(ann.correct(session, Reinstate), Code::Conflict);
    ann.then(json!({"coins": 0, "xp": 166}));
}

#[test]
fn each_correction_names_who_and_why() {
    let mut ann = given_a_musician();
    let session = ann.play(&song("gold").rejected(Reason::ScoreMismatch));
    for correction in [Accept, Reverse, Reinstate, Refund] {
        let blank = Note { reason: " ".to_owned(), ..note() };
        refused(
            ann.when(Command::Correct { session, correction, note: blank, replayed: Default::default() }),
            Code::Malformed,
        );
        ann.correct(session, correction).unwrap();
        assert_eq!(ann.events[0].note(), Some(&note()));
    }
}

#[test]
fn a_reversal_takes_what_was_recorded_whatever_the_config_is_now() {
    let mut ann = given_a_musician();
    let session = ann.play(&song("gold"));
    ann.configure(json!({"rhythm": {"gold": {"coins": 1_000}}}));
    ann.correct(session, Reverse).unwrap();
    ann.then(json!({"coins": 0}));
}

#[test]
fn grants_and_spends_can_be_reversed_and_reinstated() {
    let mut ann = given(json!({}));
    let grant = ann.grant(json!({"cash_cents": 9, "food": {"apple": 2}})).unwrap();
    let spend = ann.spend(json!({"cash_cents": 4, "food": {"apple": 1}, "energy": 5})).unwrap();
    ann.correct(grant, Reverse).unwrap();
    ann.then(json!({"cash_cents": -4, "food": {"apple": -1}, "energy": 45}));
    ann.correct(spend, Reverse).unwrap();
    ann.then(json!({"cash_cents": 0, "food": {}, "energy": 50}));
    [grant, spend].into_iter().for_each(|entry| _ = ann.correct(entry, Reinstate).unwrap());
    ann.then(json!({"cash_cents": 5, "food": {"apple": 1}, "energy": 45}));
}

#[test]
fn energy_stops_at_zero_and_a_reinstatement_returns_only_what_was_taken() {
    let mut ann = given(json!({}));
    let grant = ann.grant(json!({"energy": 30})).unwrap();
    ann.spend(json!({"energy": 70})).unwrap();
    ann.correct(grant, Reverse).unwrap();
    ann.then(json!({"energy": 0}));
    ann.correct(grant, Reinstate).unwrap();
    ann.then(json!({"energy": 10}));
}

#[test]
fn a_reversal_leaves_levels_unlocks_and_progress() {
    let mut ann = given(json!({}));
    let grant = ann.grant(json!({"xp": 156, "watches": ["classic"], "completions": 2})).unwrap();
    let session = ann.play(&bubble(&[(1, "won", 2)]));
    [grant, session].into_iter().for_each(|entry| _ = ann.correct(entry, Reverse).unwrap());
    ann.then(json!({"coins": 0, "xp": 0, "level": 5, "songs": ["morning-munch", "snack-time"],
        "watches": ["starter", "classic"], "completions": 3, "stars": {"1": 2}, "best_scores": {"bubble": 50}}));
    ann.play(&bubble(&[(1, "won", 2)]));
    ann.then(json!({"coins": 10, "level": 5}));
}

#[test]
fn a_verified_play_can_be_reversed_even_if_it_paid_nothing_but_an_open_one_can_not() {
    let mut ann = given_a_musician();
    let [open, unpaid] = [ann.start(&song("gold")).unwrap(), ann.play(&song("quit"))];
    refused(ann.correct(open, Reverse), Code::Conflict);
    for session in [open, unpaid] {
        refused(ann.correct(session, Reinstate), Code::Conflict);
    }
    ann.correct(unpaid, Reverse).unwrap();
    refused(ann.correct(unpaid, Reverse), Code::Conflict);
}

#[test]
fn a_correction_that_would_overflow_either_way_is_refused() {
    let (mut ann, most) = (given(json!({})), json!({"coins": MAX_AMOUNT}));
    let [(first, spend), (second, other_spend)] =
        [(); 2].map(|()| (ann.grant(most.clone()).unwrap(), ann.spend(most.clone()).unwrap()));
    let mut rich = ann.clone();
    rich.correct(spend, Reverse).unwrap();
    refused(rich.correct(other_spend, Reverse), Code::Overflow);
    ann.correct(first, Reverse).unwrap();
    refused(ann.correct(second, Reverse), Code::Overflow);
    ann.then(json!({"coins": -MAX_AMOUNT}));
}

#[test]
fn a_refund_returns_the_free_play_or_the_energy_and_the_rewarded_play_once() {
    let mut ann = given_a_musician();
    let [free, paid_for, _, practice] = [(); 4].map(|()| ann.play(&song("bronze")));
    ann.correct(practice, Refund).unwrap();
    ann.then(json!({"energy": 30, "free_play": false, "rewarded_plays_left": 0}));
    ann.correct(paid_for, Refund).unwrap();
    ann.then(json!({"energy": 40, "free_play": false, "rewarded_plays_left": 1}));
    ann.correct(free, Refund).unwrap();
    refused(ann.correct(free, Refund), Code::Conflict);
    ann.then(json!({"energy": 40, "free_play": true, "rewarded_plays_left": 2, "coins": 9}));
}

#[test]
fn a_refund_on_a_later_day_returns_no_rewarded_play() {
    let mut ann = given_a_musician();
    let [free, paid_for] = [(); 2].map(|()| ann.play(&song("bronze")));
    ann.now += DAY;
    ann.play(&song("bronze"));
    [free, paid_for].into_iter().for_each(|session| _ = ann.correct(session, Refund).unwrap());
    ann.then(json!({"energy": 60, "free_play": true, "rewarded_plays_left": 2}));
}

#[test]
fn a_free_play_that_cannot_be_restored_is_refunded_as_energy() {
    let mut ann = given_a_musician();
    let free = ann.play(&song("bronze"));
    ann.now += DAY;
    ann.correct(free, Refund).unwrap();
    ann.then(json!({"energy": 60, "free_play": true, "rewarded_plays_left": 3}));
}

#[test]
fn a_refund_voids_an_open_session() {
    for play in [song("gold"), wind("starter", "complete", 5)] {
        let mut ann = given_a_musician();
        let session = ann.start(&play).unwrap();
        ann.correct(session, Refund).unwrap();
        refused(ann.settle(session, &play), Code::Conflict);
        ann.then(json!({"coins": 0, "cash_cents": 0, "open_sessions": []}));
    }
}

#[test]
fn accepting_settles_a_rejected_session_by_its_true_outcome_once() {
    for &reason in Reason::ALL {
        let mut ann = given_a_musician();
        let session = ann.play(&song("gold").rejected(reason));
        ann.configure(json!({"rhythm": {"gold": {"coins": 1_000}}}));
        ann.correct(session, Accept).unwrap();
        refused(ann.correct(session, Accept), Code::Conflict);
        ann.then(json!({"coins": 10, "completions": 1, "best_scores": {"snack-time": 900}}));
        assert_eq!(ann.entry(session).receipt().unwrap().status, Status::Verified);
    }
}

#[test]
fn accepting_needs_a_rejection_and_does_not_pay_practice() {
    let mut ann = given_a_musician();
    for session in [ann.start(&song("gold")).unwrap(), ann.play(&song("quit")), ann.play(&song("quit"))] {
        refused(ann.correct(session, Accept), Code::Conflict);
    }
    let practice = ann.play(&song("gold").rejected(Reason::InvalidInput));
    ann.correct(practice, Accept).unwrap();
    ann.then(json!({"coins": 0, "completions": 1}));
}

#[test]
fn a_frozen_player_cannot_start_or_spend() {
    let mut ann = given(json!({}));
    ann.freeze(true);
    ann.freeze(true);
    ann.then_events(&[]);
    ann.grant(json!({"coins": 5})).unwrap();
    refused(ann.start(&bubble(&[])), Code::Frozen);
    refused(ann.start(&wind("starter", "complete", 5)), Code::Frozen);
    refused(ann.spend(json!({"coins": 1})), Code::Frozen);
    ann.freeze(false);
    ann.start(&bubble(&[])).unwrap();
    ann.spend(json!({"coins": 1})).unwrap();
}
