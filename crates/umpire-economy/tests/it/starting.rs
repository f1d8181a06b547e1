//! What a start costs: energy, the free play and the day's cap.

use serde_json::json;
use umpire_core::{Code, InputLog, NamedInput, Reason};
use umpire_economy::{Command, Correction};

use crate::story::*;

fn given_a_capped_player() -> Story {
    let mut ann = given_a_musician();
    (0..3).for_each(|_| _ = ann.play(&song("bronze")));
    ann.then(json!({"coins": 9, "rewarded_plays_left": 0, "free_play": false}));
    ann
}

#[test]
fn tc_513_a_start_takes_ten_energy_after_the_free_one() {
    let mut ann = given_a_musician();
    ann.start(&song("gold")).unwrap();
    ann.then(json!({"energy": 50, "free_play": false}));
    ann.start(&song("gold")).unwrap();
    ann.then(json!({"energy": 40}));
}

#[test]
fn quitting_or_being_rejected_gives_nothing_back() {
    let mut ann = given_a_musician();
    ann.play(&song("quit"));
    ann.play(&song("gold").rejected(Reason::ScoreMismatch));
    ann.then(
        json!({"energy": 40, "free_play": false, "rewarded_plays_left": 1, "coins": 0, "completions": 0}),
    );
}

#[test]
fn rhythm_and_bubble_share_the_energy_the_free_play_and_the_cap_and_practice_costs_too() {
    let mut ann = given_a_musician();
    for (play, energy, left) in
        [(bubble(&[]), 50, 2), (song("gold"), 40, 1), (bubble(&[]), 30, 0), (song("gold"), 20, 0)]
    {
        ann.play(&play);
        ann.then(json!({"energy": energy, "rewarded_plays_left": left}));
    }
    ann.then(json!({"coins": 10}));
}

#[test]
fn the_start_decides_if_a_session_pays() {
    let mut ann = given_a_musician();
    let sessions = [(); 4].map(|()| ann.start(&song("gold")).unwrap());
    ann.then(json!({"open_sessions": sessions}));
    ann.now = MIDNIGHT;
    ann.settle(sessions[3], &song("gold")).unwrap();
    ann.then(json!({"coins": 0}));
    ann.settle(sessions[0], &song("gold")).unwrap();
    ann.then(json!({"coins": 10, "rewarded_plays_left": 3, "open_sessions": sessions[1..3]}));
}

#[test]
fn a_day_starts_at_midnight_utc() {
    let mut ann = given_a_capped_player();
    ann.now = MIDNIGHT - 1;
    ann.then(json!({"rewarded_plays_left": 0, "free_play": false, "day_resets_at": MIDNIGHT}));
    ann.now = MIDNIGHT;
    ann.then(json!({"rewarded_plays_left": 3, "free_play": true, "day_resets_at": MIDNIGHT + DAY}));
}

#[test]
fn the_days_offset_is_configurable() {
    for (minutes, reset) in [(330, MIDNIGHT - 330 * MINUTE), (-480, MIDNIGHT + 8 * HOUR)] {
        let mut ann = given(json!({}));
        ann.configure(json!({"day": {"utc_offset_minutes": minutes}}));
        ann.play(&bubble(&[]));
        ann.now = reset - 1;
        ann.then(json!({"free_play": false, "day_resets_at": reset}));
        ann.now = reset;
        ann.then(json!({"free_play": true}));
    }
}

#[test]
fn field_case_a_change_of_zone_does_not_reset_the_day_twice() {
    for minutes in [-1_439, -780, -60, 60, 780, 1_439] {
        let mut ann = given_a_capped_player();
        ann.configure(json!({"day": {"utc_offset_minutes": minutes}}));
        ann.play(&song("bronze"));
        ann.then(json!({"coins": 9, "energy": 20}));
        ann.configure(json!({}));
        ann.now = MIDNIGHT - 1;
        ann.then(json!({"rewarded_plays_left": 0, "free_play": false}));
    }
}

#[test]
fn field_case_a_clock_set_back_over_midnight_does_not_reset_the_day_twice() {
    let mut ann = given_a_capped_player();
    for (now, energy) in [(NOON - DAY, 20), (NOON, 10)] {
        ann.now = now;
        ann.play(&song("bronze"));
        ann.then(json!({"coins": 9, "energy": energy, "rewarded_plays_left": 0, "free_play": false}));
    }
}

#[test]
fn energy_regains_one_every_half_hour_up_to_fifty() {
    let mut ann = given(json!({}));
    ann.spend(json!({"energy": 3})).unwrap();
    for (after, energy, next) in [
        (30 * MINUTE - 1, 47, Some(NOON + 30 * MINUTE)),
        (30 * MINUTE, 48, Some(NOON + HOUR)),
        (90 * MINUTE, 50, None),
        (DAY, 50, None),
    ] {
        ann.now = NOON + after;
        ann.then(json!({"energy": energy, "next_energy_at": next}));
    }
}

#[test]
fn spending_keeps_a_part_earned_point() {
    let mut ann = given(json!({}));
    ann.spend(json!({"energy": 10})).unwrap();
    ann.now += 50 * MINUTE;
    ann.spend(json!({"energy": 10})).unwrap();
    ann.then(json!({"energy": 31, "next_energy_at": NOON + HOUR}));
}

#[test]
fn time_at_the_maximum_earns_nothing() {
    let mut ann = given(json!({}));
    ann.spend(json!({"energy": 1})).unwrap();
    ann.now += 59 * MINUTE;
    ann.spend(json!({"energy": 1})).unwrap();
    ann.then(json!({"energy": 49, "next_energy_at": ann.now + 30 * MINUTE}));
}

#[test]
fn grants_and_refunds_may_take_energy_above_the_maximum() {
    let mut ann = given(json!({"energy": 25}));
    let [_, paid_for] = [(); 2].map(|()| ann.play(&bubble(&[])));
    ann.now += DAY;
    ann.then(json!({"energy": 65, "next_energy_at": null}));
    ann.correct(paid_for, Correction::Refund).unwrap();
    ann.then(json!({"energy": 75}));
}

#[test]
fn field_case_two_starts_cannot_spend_the_same_energy() {
    let mut ann = given(json!({}));
    ann.play(&bubble(&[]));
    ann.spend(json!({"energy": 40})).unwrap();
    let only = ann.start(&bubble(&[])).unwrap();
    let refusal = refused(ann.start(&bubble(&[])), Code::NoEnergy);
    assert_eq!(refusal.retry_after_ms, Some(5 * HOUR as u64));
    ann.then(json!({"energy": 0, "open_sessions": [only]}));
}

#[test]
fn the_free_play_needs_no_energy() {
    let mut ann = given(json!({}));
    ann.now = MIDNIGHT - MINUTE;
    ann.spend(json!({"energy": 50})).unwrap();
    ann.start(&bubble(&[])).unwrap();
    assert_eq!(refused(ann.start(&bubble(&[])), Code::NoEnergy).retry_after_ms, Some(MINUTE as u64));
}

#[test]
fn a_request_id_is_remembered_for_the_tickets_life() {
    let (mut ann, setup) = (given_a_musician(), song("gold").setup);
    let first = ann.start_as("once", &setup).unwrap();
    ann.now += DAY;
    assert_eq!(ann.start_as("once", &setup), Ok(first));
    ann.then_events(&[]);
    refused(ann.start_as("once", &bubble(&[]).setup), Code::Conflict);
    ann.now += 1;
    assert_ne!(ann.start_as("once", &setup).unwrap(), first);
}

#[test]
fn a_ticket_lasts_a_day_and_a_replay_that_arrived_in_time_can_always_settle() {
    let mut ann = given_a_musician();
    let session = ann.start(&song("gold")).unwrap();
    assert_eq!(ann.entry(session).as_session().unwrap().start.expires_at, NOON + DAY);
    ann.now += 3 * DAY;
    ann.play(&song("quit"));
    ann.then(json!({"open_sessions": []}));
    assert!(ann.entry(session).receipt().is_none());

    ann.now = NOON + DAY - HOUR;
    ann.settle(session, &song("gold")).unwrap();
    ann.then(json!({"coins": 10}));
}

#[test]
fn a_late_retry_that_overtakes_the_timely_copy_costs_nothing() {
    let mut ann = given_a_musician();
    let session = ann.play(&song("gold").rejected(Reason::Expired));
    ann.settle(session, &song("gold")).unwrap();
    ann.then_events(&["accepted", "paid"]);
    ann.settle(session, &song("gold")).unwrap();
    ann.then(json!({"coins": 10}));
}

#[test]
fn the_first_replay_is_final() {
    for (first, coins) in [(song("gold"), 10), (song("gold").rejected(Reason::ScoreMismatch), 0)] {
        let mut ann = given_a_musician();
        let session = ann.play(&first);
        ann.settle(session, &song("rainbow")).unwrap();
        ann.then_events(&[]);
        let mut other = ann.replay(session, &song("rainbow"));
        other.inputs = InputLog::from_iter([NamedInput::new(1, "quit", [])]);
        refused(ann.when(Command::Settle(other)), Code::Conflict);
        ann.then(json!({"coins": coins}));
    }
}
