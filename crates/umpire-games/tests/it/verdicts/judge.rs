//! Every rejection, its edges, and which is named when several apply.

use umpire_core::{
    Choice, Claim, Code, Context, InputLog, NamedInput,
    Reason::{self, Expired, InvalidInput, MoveMismatch, ScoreMismatch, TooEarly},
    Replay, Seed, Setup, Status, Verdict, verify,
};
use umpire_games::bubble::{Angle, Attempt, BubbleSetup, Level};

use super::plays::{song, wind};
use crate::actions::Action::{self, Push, Quit, Shoot, Start, Steady, Swap};

const START: i64 = 1_790_000_000_000;
const DAY_MS: i64 = 86_400_000;

#[track_caller]
fn check(replay: &Replay, rejection: Option<(Reason, &str)>) -> Verdict {
    let verdict = verify(umpire_games::catalogue(), replay).unwrap();
    assert_eq!(verdict.reason, rejection.map(|(reason, _)| reason), "{verdict:?}");
    assert_eq!(verdict.status == Status::Rejected, rejection.is_some());
    assert_eq!(verdict.mismatch.is_some(), verdict.reason == Some(ScoreMismatch));
    match (rejection, &verdict.detail) {
        (Some((_, cause)), Some(detail)) => assert!(detail.contains(cause), "{detail}"),
        (rejection, detail) => assert!(rejection.is_none() && detail.is_none(), "{verdict:?}"),
    }
    verdict
}

fn arriving(mut replay: Replay, after_ms: i64) -> Replay {
    replay.context = Some(Context::timed(START, START + DAY_MS, START + after_ms));
    replay
}

fn committing(mut replay: Replay, choices: &[Choice]) -> Replay {
    replay.context.get_or_insert_default().choices = Some(choices.to_vec());
    replay
}

fn claiming(mut replay: Replay, score: i64) -> Replay {
    replay.claim = Some(Claim::new(score));
    replay
}

fn then(mut replay: Replay, inputs: &[NamedInput]) -> Replay {
    replay.inputs = [&replay.inputs.named(), inputs].concat().into_iter().collect();
    replay
}

fn bubble(inputs: &[NamedInput]) -> Replay {
    Replay::new(Seed::from_number(1), Setup::from(BubbleSetup::new(2)), inputs.iter().cloned().collect())
}

#[test]
fn a_true_claim_or_none_is_verified() {
    assert_eq!(check(&song(), None), check(&claiming(song(), 200), None));
}

#[test]
fn any_other_claim_is_a_mismatch_that_carries_the_true_outcome() {
    for claimed in [199, 201, 0, -200, 200 + (1 << 32), i64::MAX] {
        let verdict = check(
            &claiming(song(), claimed),
            Some((ScoreMismatch, &format!("claimed {claimed}, simulated 200"))),
        );
        assert_eq!(verdict.outcome, check(&song(), None).outcome);
    }
}

#[test]
fn an_invalid_input_is_named_and_the_outcome_is_that_of_the_inputs_before_it() {
    let later = Quit.at(9_000);
    for (input, cause) in [
        (Action::Press { lane: 4 }.at(3_000), "inputs[2], `press` at 3000 ms, is invalid: lane 4"),
        (Action::Release { lane: -1 }.at(3_000), "lane -1"),
        (Quit.at(2_249), "before 2250 ms"),
        (Push.at(3_000), "`push` at 3000 ms, is invalid: it is not an input of rhythm"),
        (Action::Press { lane: 4 }.at(60_000), "lane 4"),
    ] {
        let verdict = check(&then(song(), &[input, later.clone()]), Some((InvalidInput, cause)));
        assert_eq!(verdict.outcome, check(&song(), None).outcome);
    }
    check(&then(song(), &[Quit.at(2_250), Action::Press { lane: 3 }.at(u32::MAX)]), None);
}

#[test]
fn bubble_refuses_what_no_client_would_log() {
    let start = || Start { level: 2 }.at(0);
    let ready = Attempt::new(&Seed::from_number(1), 1, Level::get(2).unwrap())
        .aim(Angle::new(800).unwrap())
        .duration_ms;
    let (first, second) = (|| Shoot { angle: 800 }.at(0), Shoot { angle: -800 });
    let five = vec![[start(), Quit.at(0)]; 5].concat();
    for honest in [&[start(), first(), second.at(ready)][..], &five, &[Swap.at(0), Quit.at(0)]] {
        check(&bubble(honest), None);
    }
    for (inputs, cause) in [
        (&[start(), first(), second.at(ready - 1)][..], "in flight"),
        (&[start(), Shoot { angle: 801 }.at(0)], "angle 801"),
        (&[first()], "no attempt"),
        (&[start(), start()], "already under way"),
        (&[Start { level: 3 }.at(0)], "level 3 is not open"),
        (&[Start { level: 0 }.at(0)], "level 0 is not within 1 to 1000"),
        (&[&five[..], &[start()]].concat(), "five attempts"),
    ] {
        check(&bubble(inputs), Some((InvalidInput, cause)));
    }
}

#[test]
fn wind_refuses_an_input_after_its_end() {
    check(&wind(&[Steady; 6]), Some((InvalidInput, "inputs[5]")));
    check(&wind(&[Push, Push, Push, Steady]), Some((InvalidInput, "inputs[3]")));
}

#[test]
fn a_wind_log_begins_with_the_committed_choices_and_holds_no_other_push() {
    let with = |actions| committing(wind(actions), &[Choice::Steady, Choice::Push]);
    check(&with(&[Steady, Push]), None);
    assert_eq!(check(&with(&[Steady, Push, Steady, Steady, Steady]), None).outcome.score(), 6);
    for (actions, cause) in [
        (&[Steady, Steady][..], "inputs[1] is `steady`, but `push` was committed"),
        (&[Push, Push], "inputs[0] is `push`, but `steady` was committed"),
        (&[Steady], "2 choices were committed"),
        (&[Steady, Push, Steady, Push], "inputs[3] is a push that was never committed"),
    ] {
        // The outcome is that of the committed choices, so an uncommitted push gains nothing.
        assert_eq!(check(&with(actions), Some((MoveMismatch, cause))).outcome.score(), 3);
    }
    check(&committing(wind(&[Steady; 5]), &[]), None);
    check(&committing(wind(&[Push]), &[]), Some((MoveMismatch, "never committed")));
}

#[test]
fn a_ticket_lasts_through_its_last_millisecond() {
    check(&arriving(song(), DAY_MS), None);
    check(&arriving(song(), DAY_MS + 1), Some((Expired, "0.001 s after")));
}

#[test]
fn a_replay_may_arrive_five_seconds_sooner_than_its_game_took() {
    for (replay, played_ms) in [
        (song(), 45_000),
        (then(song(), &[Quit.at(9_000), Quit.at(30_000)]), 9_000),
        (then(song(), &[Quit.at(90_000)]), 45_000),
        (bubble(&[Start { level: 1 }.at(0), Quit.at(20_000), Swap.at(30_000)]), 20_000),
        (then(wind(&[]), &[Steady.at(8_000)]), 8_000),
    ] {
        check(&arriving(replay.clone(), played_ms - 5_000), None);
        check(
            &arriving(replay, played_ms - 5_001),
            Some((TooEarly, &format!("takes {} s", played_ms / 1_000))),
        );
    }
}

#[test]
fn a_check_whose_facts_are_missing_is_not_made() {
    let without = |after_ms, forget: fn(&mut Context)| {
        let mut replay = arriving(song(), after_ms);
        forget(replay.context.as_mut().unwrap());
        replay
    };
    check(&without(0, |context| context.started_at = None), None);
    check(&without(2 * DAY_MS, |context| context.expires_at = None), None);
    check(&without(0, |context| context.arrived_at = None), None);
    check(&without(0, |context| context.expires_at = None), Some((TooEarly, "0 s after")));
}

#[test]
fn extreme_times_do_not_overflow() {
    let mut replay = song();
    replay.context = Some(Context::timed(i64::MIN, i64::MIN, i64::MAX));
    check(&replay, Some((Expired, "after")));
    replay.context = Some(Context::timed(i64::MAX, i64::MAX, i64::MIN));
    check(&replay, Some((TooEarly, "after")));
}

#[test]
fn of_several_faults_the_first_in_order_is_named() {
    let mut replay = claiming(then(wind(&[]), &[Push.at(9_000), Swap.at(9_000)]), 10);
    replay.context = Some(Context::timed(START, START, START + 1));
    check(&committing(replay.clone(), &[]), Some((MoveMismatch, "")));
    replay = committing(replay, &[Choice::Push]);
    check(&replay, Some((InvalidInput, "")));
    replay.inputs = InputLog::from_iter([Push.at(9_000)]);
    check(&replay, Some((ScoreMismatch, "")));
    replay = claiming(replay, 2);
    check(&replay, Some((Expired, "")));
    check(&arriving(replay.clone(), 1), Some((TooEarly, "")));
    check(&arriving(replay, 9_000), None);
}

#[test]
fn what_cannot_be_played_is_refused_and_not_rejected() {
    for rules in [0, 2] {
        let mut replay = song();
        replay.rules = rules;
        assert_eq!(verify(umpire_games::catalogue(), &replay).unwrap_err().code, Code::UnsupportedRules);
    }
    let mut replay = bubble(&[]);
    replay.setup = Setup::from(BubbleSetup::new(0));
    assert_eq!(verify(umpire_games::catalogue(), &replay).unwrap_err().code, Code::Malformed);
}
