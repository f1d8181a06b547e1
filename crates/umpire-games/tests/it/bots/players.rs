use umpire_core::{Outcome, Play, Replay, Seed, Setup, Status, verify};
use umpire_games::{
    bots::{Skill, play, with_trail},
    bubble::{AttemptEnd, BubbleOutcome, BubbleSetup},
    rhythm::{MANIFEST, Pet, Rhythm, RhythmOutcome, RhythmSetup, Song, Tier, from_timing},
    wind::WindSetup,
};

const SNACK: RhythmSetup = RhythmSetup::new(Song::SnackTime, Pet::Grib);

fn one_of_each() -> [Setup; 3] {
    [Setup::from(SNACK), Setup::from(BubbleSetup::new(45)), Setup::from(WindSetup::new("starter"))]
}

fn played(seed: u64, setup: &Setup, skill: Skill) -> Replay {
    play(umpire_games::catalogue(), &Seed::from_number(seed), setup, skill, 0).unwrap()
}

fn finished_song(replay: &Replay) -> Rhythm {
    let mut game = Rhythm::new(&replay.seed, replay.setup.parse().unwrap()).unwrap();
    game.apply_all(&MANIFEST, &replay.inputs).unwrap();
    game.finish();
    game
}

/// Plays, and checks that the replay stands with no signal.
fn outcome(seed: u64, setup: &Setup, skill: Skill) -> Outcome {
    let replay = played(seed, setup, skill);
    let verdict = verify(umpire_games::catalogue(), &replay).unwrap();
    assert!(
        replay.claim.is_some() && verdict.status == Status::Verified && verdict.signals.is_empty(),
        "{verdict:?}"
    );
    replay.play(umpire_games::catalogue()).unwrap().outcome
}

#[test]
fn a_play_depends_on_its_arguments_alone() {
    for setup in one_of_each() {
        let variation = |variation| {
            play(umpire_games::catalogue(), &Seed::from_number(1), &setup, Skill::Good, variation).unwrap()
        };
        assert_eq!(variation(0), variation(0));
        assert_ne!(variation(0).inputs, variation(1).inputs);
    }
}

#[test]
fn a_setup_that_the_rules_refuse_is_not_played() {
    let refused = play(
        umpire_games::catalogue(),
        &Seed::from_number(1),
        &Setup::from(SNACK.with_health_bar(true)),
        Skill::Good,
        0,
    );
    assert_eq!(
        refused.unwrap_err().detail,
        "setup: the health bar is only for hard songs, and snack-time is not one"
    );
}

#[test]
fn each_skill_earns_its_tier_on_every_song_with_every_pet() {
    let tiers: [&[Tier]; 3] = [&[Tier::Rainbow], &[Tier::Gold], &[Tier::Bronze, Tier::Silver]];
    for (seed, &song) in (0..400).zip(Song::ALL.iter().cycle()) {
        let pet = Pet::ALL[seed as usize / 4 % 8];
        for (&skill, tiers) in Skill::ALL.iter().zip(tiers) {
            let setup = Setup::from(RhythmSetup::new(song, pet));
            let outcome: RhythmOutcome = outcome(seed, &setup, skill).parse().unwrap();
            let helped = matches!(pet, Pet::Ember | Pet::Whisp) && skill != Skill::Perfect;
            assert!(helped || tiers.contains(&outcome.tier.unwrap()), "{skill} {setup:?} {outcome:?}");
        }
    }
}

#[test]
fn perfect_takes_every_note_and_beat() {
    for (seed, &pet) in (0..80).zip(Pet::ALL.iter().cycle()) {
        let replay = played(seed, &Setup::from(RhythmSetup::new(Song::FeastFrenzy, pet)), Skill::Perfect);
        let game = finished_song(&replay);
        assert_eq!((game.tally().perfect, game.tally().stray), (120, 0));
        for (note, state) in game.notes() {
            assert_eq!(usize::from(state.beats_paid), note.beat_times(Song::FeastFrenzy).count());
        }
    }
}

#[test]
fn given_timing_is_what_the_engine_sees() {
    let replay = from_timing(&Seed::from_number(1), SNACK, |note, _| {
        [Some((-7, 60)), Some((9, 75))].get(note).copied()?
    });
    let game = finished_song(&replay);
    let taps: Vec<_> = game.taps().iter().map(|tap| (tap.error_ms, tap.down_ms)).collect();
    assert_eq!(taps, [(-7, Some(60)), (9, Some(75))]);
}

#[test]
fn any_timing_makes_a_valid_log() {
    for timing in [(i32::MIN, u32::MAX), (i32::MAX, u32::MAX), (0, 0), (0, 10_000)] {
        let replay = from_timing(&Seed::from_number(1), SNACK, |_, _| Some(timing));
        assert_eq!(verify(umpire_games::catalogue(), &replay).unwrap().status, Status::Verified);
    }
}

#[test]
fn bubble_moves_on_after_a_win_and_better_aim_wins_more() {
    let wins = |skill| -> usize {
        let session = |seed| {
            let outcome: BubbleOutcome = outcome(seed, &one_of_each()[1], skill).parse().unwrap();
            assert_eq!(outcome.attempts.len(), 5);
            outcome.attempts.iter().fold(0, |wins, attempt| {
                assert_eq!(usize::from(attempt.level), 45 + wins);
                wins + usize::from(attempt.end == AttemptEnd::Won)
            })
        };
        (0..20).map(session).sum()
    };
    let [perfect, good, poor] = [Skill::Perfect, Skill::Good, Skill::Poor].map(wins);
    assert!(perfect > good && good > poor && poor > 0, "{perfect} {good} {poor}");
}

#[test]
fn wind_does_not_peek_and_its_best_plan_averages_5_2() {
    let wind = &one_of_each()[2];
    let mut tension = 0;
    for seed in 0..2_000 {
        let verbs = played(seed, wind, Skill::Perfect).inputs.named().into_iter().map(|input| input.verb);
        assert_eq!(Vec::from_iter(verbs), ["steady", "steady", "steady", "steady", "push"]);
        tension += outcome(seed, wind, Skill::Perfect).score();
        assert!(outcome(seed, wind, Skill::Poor).score().is_multiple_of(2));
    }
    assert!(tension.abs_diff(10_400) < 150, "{tension}");
}

#[test]
fn a_trail_is_true_and_shows_where_an_edited_log_parts_from_it() {
    for setup in one_of_each() {
        let mut replay = with_trail(umpire_games::catalogue(), played(1, &setup, Skill::Perfect));
        assert_eq!(verify(umpire_games::catalogue(), &replay).unwrap().status, Status::Verified);
        replay.claim.as_mut().unwrap().score += 1;
        assert!(
            verify(umpire_games::catalogue(), &replay).unwrap().mismatch.unwrap().first_difference.is_none()
        );
        let first = std::mem::take(&mut replay.inputs).named().remove(0);
        let difference =
            verify(umpire_games::catalogue(), &replay).unwrap().mismatch.unwrap().first_difference.unwrap();
        assert_eq!(difference.claimed.at, first.at);
    }
}
