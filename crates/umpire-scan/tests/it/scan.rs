//! What the scan finds, and what it must not.

use umpire_core::{
    NamedInput, Replay, Seed, Setup,
    SignalName::{self, ImpossibleTime, ReusedTiming, SolverAim, UniformTiming},
};
use umpire_games::{
    bots::Skill,
    bubble::{self, BubbleSetup},
    rhythm::{Pet, RhythmSetup, Song, chart},
    wind::{self, WindSetup},
};
use umpire_scan::Scanner;

use crate::{
    cast::{Dice, Doubles, Ledger, Timing, on_frames, perform},
    own_game::catalogue,
};

const SHORT: Song = Song::MorningMunch;

/// Each finding's player, name and sessions by their place in the ledger.
fn check(ledger: &Ledger, expected: &[(&str, SignalName, Vec<u64>)]) {
    let findings = ledger.scan();
    let found = findings.iter().map(|finding| {
        let sessions = finding.sessions.iter().map(|session| session.ordinal).collect();
        (finding.player.as_str(), finding.signal.name, sessions)
    });
    assert_eq!(found.collect::<Vec<_>>(), expected);
}

fn honest(dice: &mut Dice) -> Replay {
    let timing = dice.human_timing(0.0, 20.0);
    dice.song(SHORT, &timing)
}

#[test]
fn an_empty_ledger_has_no_findings() {
    check(&Ledger::default(), &[]);
}

#[test]
fn an_honest_past_and_changing_widths_do_not_hide_uniform_jitter() {
    let (mut dice, mut ledger) = (Dice::new("turncoat"), Ledger::default());
    (0..100).for_each(|_| ledger.add("turncoat", honest(&mut dice)));
    for width in (5..55).step_by(5).map(f64::from) {
        let timing = dice.timing(|dice| dice.between(-width, width));
        ledger.add("turncoat", dice.song(SHORT, &timing));
    }
    let [finding] = &ledger.scan()[..] else { panic!("not one finding") };
    assert_eq!(finding.signal.name, UniformTiming);
    let ordinals: Vec<u64> = finding.sessions.iter().map(|session| session.ordinal).collect();
    assert!(ordinals[0] > 92 && ordinals.ends_with(&[107, 108, 109]), "{ordinals:?}");
}

#[test]
fn errors_flattened_by_the_judging_window_are_innocent() {
    let (mut dice, mut ledger) = (Dice::new("beginner"), Ledger::default());
    for _ in 0..30 {
        let timing = dice.human_timing(0.0, 150.0);
        ledger.add("beginner", dice.song(Song::FeastFrenzy, &timing));
    }
    check(&ledger, &[]);
}

#[test]
fn part_of_a_play_is_found_again_and_each_side_names_the_other() {
    let (mut dice, mut ledger) = (Dice::new("part"), Ledger::default());
    let timing = dice.timing(|dice| dice.normal(12.0));
    ledger.add("ann", dice.song(Song::FeastFrenzy, &timing));
    ledger.add("bob", honest(&mut dice));
    ledger.add("bob", dice.song(SHORT, &timing[60..]));
    check(&ledger, &[("ann", ReusedTiming, vec![0]), ("bob", ReusedTiming, vec![2])]);
    let json = serde_json::to_value(ledger.scan()).unwrap();
    let explains =
        |index: usize, words| json[index]["signal"]["explanation"].as_str().unwrap().contains(words);
    assert!(explains(0, "later session s00000000000200000000 of player bob"), "{json}");
    assert!(explains(1, "earlier session s00000000000000000000 of player ann"), "{json}");
}

#[test]
fn a_copy_that_keeps_one_error_of_each_double_is_found() {
    let (mut dice, mut ledger) = (Dice::new("doubles"), Ledger::default());
    let (seed, setup) = (dice.seed(), RhythmSetup::new(Song::FeastFrenzy, Pet::Grib));
    let timing = dice.timing(|dice| dice.normal(12.0));
    let mut presses = timing.iter().copied();
    let by_note: Vec<Timing> = chart(&seed, setup.song)
        .iter()
        .map(|note| presses.by_ref().take(note.lanes().count()).collect::<Vec<_>>()[0])
        .collect();
    ledger.add("ann", perform(&seed, setup, &timing, Doubles::TwoErrors));
    ledger.add("ann", perform(&dice.seed(), setup, &by_note, Doubles::OneError));
    check(&ledger, &[("ann", ReusedTiming, vec![0, 1])]);
}

#[test]
fn a_copy_of_timing_full_of_chords_is_found() {
    let (mut dice, mut ledger) = (Dice::new("chords"), Ledger::default());
    let chords: Vec<Timing> =
        dice.timing(|dice| dice.normal(12.0)).iter().flat_map(|&tap| [tap; 3]).collect();
    ledger.add("ann", dice.song(SHORT, &chords));
    ledger.add("ann", dice.song(SHORT, &chords));
    check(&ledger, &[("ann", ReusedTiming, vec![0, 1])]);
}

#[test]
fn a_farm_of_copies_is_found_whole() {
    let (mut dice, mut ledger) = (Dice::new("farm"), Ledger::default());
    let timing = dice.timing(|dice| dice.normal(12.0));
    (0..2_000).for_each(|account| ledger.add(account, dice.song(SHORT, &timing)));
    assert_eq!(ledger.flagged(Some(ReusedTiming)), 2_000);
}

#[test]
fn sequences_that_chance_could_repeat_are_not_reuse() {
    let (mut dice, mut ledger) = (Dice::new("plain"), Ledger::default());
    let (seed, setup) = (dice.seed(), RhythmSetup::new(SHORT, Pet::Grib));
    let three_values = dice.timing(|dice| dice.pick(&[-16.0, 0.0, 0.0, 16.0]));
    for player in ["ann", "bob"] {
        ledger.add(player, dice.song(SHORT, &[(0, None); 53]));
        ledger.add(player, dice.song(SHORT, &three_values));
        // Rounding makes these errors look varied, but they follow from the chart.
        ledger.add(player, on_frames(perform(&seed, setup, &[(0, None); 53], Doubles::OneError), 16.0, 0.0));
    }
    check(&ledger, &[]);
}

#[test]
fn only_the_perfect_bubble_bot_aims_like_a_solver() {
    let mut ledger = Ledger::default();
    for skill in [Skill::Perfect, Skill::Good, Skill::Poor] {
        let setup = Setup::from(BubbleSetup::new(1));
        ledger.add(
            skill,
            umpire_games::bots::play(umpire_games::catalogue(), &Seed::from_number(1), &setup, skill, 0)
                .unwrap(),
        );
    }
    check(&ledger, &[("perfect", SolverAim, vec![0])]);
}

#[test]
fn short_solver_sessions_add_up_only_in_a_row() {
    let (mut dice, mut ledger) = (Dice::new("short"), Ledger::default());
    for _ in 0..6 {
        let mut short = dice.bubble(|_, _, angle| angle);
        short.inputs = short.inputs.named().into_iter().take(8).collect();
        ledger.add("always", short.clone());
        ledger.add("lucky", short);
        ledger.add("lucky", dice.bubble(|dice, _, _| dice.between(-700.0, 700.0) as i32));
    }
    check(&ledger, &[("always", SolverAim, vec![0, 3, 6, 9, 12, 15])]);
}

/// Plays the 45 s song between each start and arrival, in seconds.
fn check_clock(sessions: &[(i64, i64)], crowded: &[u64]) {
    let (mut dice, mut ledger) = (Dice::new("clock"), Ledger::default());
    sessions
        .iter()
        .for_each(|&(start, arrival)| ledger.add_between("ann", honest(&mut dice), start, arrival));
    let expected = (!crowded.is_empty()).then(|| ("ann", ImpossibleTime, crowded.to_vec()));
    check(&ledger, expected.as_slice());
}

#[test]
fn time_is_impossible_only_if_no_order_of_play_fits() {
    check_clock(&[(0, 45), (0, 45)], &[0, 1]);
    check_clock(&[(0, 45), (45, 90), (90, 135)], &[]);
    check_clock(&[(0, 9_000), (1, 9_000), (2, 9_000)], &[]);
    // The first is paused for the second.
    check_clock(&[(0, 95), (20, 66)], &[]);
    // Neither a free day nor a session that stays open over it excuses a crowded minute, or is blamed for it.
    check_clock(
        &[(0, 50), (990, 80_000), (1_000, 1_046), (1_001, 1_047), (1_002, 1_048), (5_000, 5_050)],
        &[2, 3, 4],
    );
    // The verdict rejects these as too early.
    check_clock(&[(0, 1), (2, 3), (4, 5)], &[]);
}

#[test]
fn abandoned_songs_idle_boards_and_wind_take_no_time() {
    let (mut dice, mut ledger) = (Dice::new("idle"), Ledger::default());
    for start in 0..4 {
        let mut abandoned = honest(&mut dice);
        abandoned.inputs = abandoned.inputs.named().into_iter().take(2).collect();
        ledger.add_between("ann", abandoned, start, 60);
        let slow = wind::MANIFEST.log(&[15_000, 30_000, 45_000].map(wind::steady));
        ledger.add_between(
            "ann",
            Replay::new(dice.seed(), Setup::from(WindSetup::new("starter")), slow),
            0,
            60,
        );
    }
    let idle = bubble::MANIFEST.log(&[bubble::start(0, 1), bubble::quit(300_000)]);
    ledger.add_between("ann", Replay::new(dice.seed(), Setup::from(BubbleSetup::new(1)), idle), 0, 301);
    ledger.add_between("ann", honest(&mut dice), 100, 146);
    check(&ledger, &[]);
}

#[test]
fn findings_do_not_depend_on_order_or_on_a_session_given_twice() {
    let (mut dice, mut ledger) = (Dice::new("order"), Ledger::default());
    let timing = dice.timing(|dice| dice.normal(12.0));
    for player in ["cy", "ann", "bob", "ann"] {
        ledger.add_between(player, dice.song(SHORT, &timing), 0, 45);
    }
    ledger.add("dee", honest(&mut dice));
    let findings = ledger.scan();
    assert_eq!(findings.len(), 4);
    ledger.0.reverse();
    ledger.0.push(ledger.0[0].clone());
    assert_eq!(ledger.scan(), findings);
}

#[test]
fn invalid_inputs_and_missing_times_are_scanned_as_far_as_they_go() {
    let (mut dice, mut ledger) = (Dice::new("invalid"), Ledger::default());
    let mut replay = dice.bubble(|_, _, angle| angle);
    let invalid = NamedInput::new(u32::MAX, "shoot", [("angle", i32::MIN.into())]);
    replay.inputs = replay.inputs.named().into_iter().chain([invalid]).collect();
    ledger.add("ann", replay);
    ledger.0[0].replay.context = None;
    check(&ledger, &[("ann", SolverAim, vec![0])]);
}

#[test]
fn rules_that_this_build_lacks_stop_the_scan_and_name_the_session() {
    let mut ledger = Ledger::default();
    ledger.add("ann", honest(&mut Dice::new("rules")));
    ledger.0[0].replay.rules = 99;
    let error = Scanner::new().unwrap().add(&catalogue(), &ledger.0).unwrap_err().to_string();
    assert!(error.contains("session s00000000000000000000") && error.contains("rules version 99"), "{error}");
}
