//! What Rhythm and Bubble pay, and when a reward is held.

use std::collections::BTreeMap;

use serde_json::json;
use umpire_core::{Code, MAX_AMOUNT, Seed, Signal, SignalName};
use umpire_economy::{Command, Correction, Event, Payment, events::HoldCause};

use crate::story::*;

fn suspicious(mut play: Play) -> Play {
    play.verdict.signals.push(Signal::new(SignalName::SteadyTiming, "too steady".to_owned(), &[]));
    play
}

#[track_caller]
fn assert_held(story: &Story, why: HoldCause) {
    assert!(matches!(story.events[1], Event::Held { cause, .. } if cause == why), "{:?}", story.events);
}

#[test]
fn rhythm_pays_its_tiers_coins_and_xp() {
    for (result, coins, xp) in [
        ("bronze", 3, 3),
        ("silver", 6, 5),
        ("gold", 10, 7),
        ("rainbow", 15, 10),
        ("quit", 0, 0),
        ("failed", 0, 0),
    ] {
        let mut ann = given_a_musician();
        ann.play(&song(result));
        ann.then(json!({"coins": coins, "xp": 156 + xp, "cash_cents": 0}));
    }
}

#[test]
fn food_drops_at_its_tiers_rate_and_evenly_from_its_list() {
    const SEEDS: u64 = 100_000;
    let (common, uncommon) =
        (&["apple", "banana", "carrot", "lollipop"][..], &["candy", "cookie", "grapes"][..]);
    for (tier, percent, list) in
        [("bronze", 0, &[][..]), ("silver", 30, common), ("gold", 50, common), ("rainbow", 70, uncommon)]
    {
        let mut ann = given_a_musician();
        let session = ann.start(&song(tier)).unwrap();
        let (mut replay, mut drops) = (ann.replay(session, &song(tier)), BTreeMap::<String, i64>::new());
        for seed in 0..SEEDS {
            replay.hidden_seed = Seed::from_number(seed);
            let events = ann.decide(Command::Settle(replay.clone())).unwrap().events;
            for (food, count) in &events[1].wallet_change().unwrap().food {
                *drops.entry(food.clone()).or_default() += count;
            }
        }
        let near = |count: i64, expected: i64| count.abs_diff(expected) <= SEEDS / 200;
        let expected = percent * SEEDS as i64 / 100;
        assert_eq!(drops.keys().collect::<Vec<_>>(), list);
        assert!(near(drops.values().sum(), expected), "{tier}: {drops:?}");
        assert!(drops.values().all(|&count| near(count, expected / list.len() as i64)), "{tier}: {drops:?}");
    }
}

#[test]
fn bubble_pays_each_win_and_the_first_clear_once() {
    for (stars, coins, bonus) in [(1, 5, 5), (2, 10, 10), (3, 20, 15)] {
        let mut ann = given(json!({}));
        ann.play(&bubble(&[(1, "failed", 0), (1, "won", stars), (1, "won", 1), (2, "quit", 0)]));
        ann.then(json!({"coins": coins + bonus + 5, "xp": 0, "open_level": 2, "stars": {"1": stars}}));
        ann.now += 400 * DAY;
        ann.play(&bubble(&[(1, "won", 3)]));
        ann.then(json!({"coins": coins + bonus + 25, "stars": {"1": 3}}));
    }
}

#[test]
fn of_two_open_sessions_the_first_to_settle_takes_the_first_clear() {
    let (mut ann, win) = (given(json!({})), bubble(&[(1, "won", 1)]));
    let [earlier, later] = [(); 2].map(|()| ann.start(&win).unwrap());
    for (session, coins) in [(later, 10), (earlier, 15)] {
        ann.settle(session, &win).unwrap();
        ann.then(json!({"coins": coins}));
    }
}

#[test]
fn practice_pays_nothing_but_counts_and_leaves_the_first_clear() {
    let mut ann = given_a_musician();
    (0..3).for_each(|_| _ = ann.play(&song("quit")));
    ann.play(&song("rainbow"));
    ann.play(&bubble(&[(1, "won", 3), (2, "won", 2)]));
    ann.then(json!({"coins": 0, "xp": 156, "food": {}, "open_level": 3, "stars": {"1": 3, "2": 2},
        "best_scores": {"snack-time": 900, "bubble": 100}, "completions": 2}));
    ann.now += DAY;
    ann.play(&bubble(&[(1, "won", 1)]));
    ann.then(
        json!({"coins": 10, "stars": {"1": 3, "2": 2}, "best_scores": {"snack-time": 900, "bubble": 100}}),
    );
}

#[test]
fn field_case_a_session_is_paid_by_the_config_at_its_start() {
    let mut ann = given_a_musician();
    let before = ann.start(&song("gold")).unwrap();
    ann.configure(json!({"rhythm": {"gold": {"coins": 1_000}}}));
    let after = ann.start(&song("gold")).unwrap();
    ann.settle(before, &song("gold")).unwrap();
    ann.then(json!({"coins": 10}));
    ann.configure(json!({}));
    ann.settle(after, &song("gold")).unwrap();
    ann.then(json!({"coins": 1_010}));
}

#[test]
fn a_frozen_players_reward_is_held_until_it_is_approved() {
    let mut ann = given_a_musician();
    let session = ann.start(&song("gold")).unwrap();
    ann.freeze(true);
    ann.settle(session, &song("gold")).unwrap();
    assert_held(&ann, HoldCause::Frozen);
    assert_eq!(
        ann.entry(session).receipt().map(|it| (it.payment, it.reward.coins)),
        Some((Payment::Held, 10))
    );
    ann.freeze(false);
    ann.then(json!({"coins": 0, "completions": 1}));
    ann.correct(session, Correction::Approve).unwrap();
    refused(ann.correct(session, Correction::Approve), Code::Conflict);
    ann.then(json!({"coins": 10, "xp": 163}));
}

#[test]
fn a_reward_that_would_overflow_is_held_until_there_is_room() {
    let mut ann = given(json!({"xp": 156, "coins": MAX_AMOUNT - 14}));
    let session = ann.play(&song("rainbow"));
    assert_held(&ann, HoldCause::Overflow);
    refused(ann.correct(session, Correction::Approve), Code::Overflow);
    ann.spend(json!({"coins": 1})).unwrap();
    ann.correct(session, Correction::Approve).unwrap();
    ann.then(json!({"coins": MAX_AMOUNT}));
}

#[test]
fn a_signal_never_rejects_and_holds_only_if_the_config_says_so() {
    let mut ann = given_a_musician();
    for hold in [json!([]), json!(["solver_aim"])] {
        ann.configure(json!({"review": {"hold": hold}}));
        ann.play(&suspicious(song("gold")));
        ann.then_events(&["settled", "paid"]);
    }
    ann.configure(json!({"review": {"hold": ["steady_timing"]}}));
    ann.play(&suspicious(song("gold")));
    assert_held(&ann, HoldCause::Signal);
    ann.then(json!({"coins": 20, "completions": 3}));
}

#[test]
fn rejecting_in_review_denies_or_takes_back_and_reinstating_pays() {
    for hold in [json!([]), json!(["steady_timing"])] {
        let mut ann = given(json!({}));
        ann.configure(json!({"review": {"hold": hold}}));
        let session = ann.play(&suspicious(bubble(&[(1, "won", 1)])));
        ann.correct(session, Correction::Reject).unwrap();
        ann.then(json!({"coins": 0}));
        ann.play(&bubble(&[(1, "won", 1)]));
        ann.correct(session, Correction::Reinstate).unwrap();
        ann.then(json!({"coins": 15}));
    }
}

#[test]
fn a_settled_session_is_flagged_once_for_each_signal() {
    let mut ann = given_a_musician();
    let session = ann.start(&song("gold")).unwrap();
    let signal = Signal::new(SignalName::ReusedTiming, "seen before".to_owned(), &[]);
    let flag = || Command::Flag { session, signal: signal.clone(), note: note() };
    refused(ann.when(flag()), Code::Conflict);
    ann.settle(session, &song("gold")).unwrap();
    refused(ann.correct(session, Correction::Approve), Code::Conflict);
    ann.when(flag()).unwrap();
    ann.correct(session, Correction::Approve).unwrap();
    ann.when(flag()).unwrap();
    ann.then_events(&[]);
    ann.then(json!({"coins": 10}));
}
