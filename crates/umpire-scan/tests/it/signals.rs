//! The signals in one verdict.

use umpire_core::{
    Play, Replay, Seed,
    SignalName::{SteadyKeyDown, SteadyTiming},
    Status,
};
use umpire_games::rhythm::{MANIFEST, Pet, Rhythm, RhythmSetup, Song};

use crate::cast::{Dice, Doubles, Timing, perform, signals};

fn play(pet: Pet, timing: &[Timing]) -> Replay {
    perform(&Seed::from_number(7), RhythmSetup::new(Song::MorningMunch, pet), timing, Doubles::TwoErrors)
}

#[test]
fn autoplay_is_verified_with_both_signals_and_their_figures() {
    let verdict =
        umpire_core::verify(umpire_games::catalogue(), &play(Pet::Grib, &[(12, Some(60)); 53])).unwrap();
    assert_eq!(verdict.status, Status::Verified);
    let [timing, key_down] = &verdict.signals[..] else { panic!("{:?}", verdict.signals) };
    assert_eq!((timing.name, key_down.name), (SteadyTiming, SteadyKeyDown));
    assert_eq!(
        timing.explanation,
        "The timing of 53 taps has a deviation of 0.00 ms, and people stay above 2.1 ms."
    );
    assert_eq!((timing.figures["mean_ms"], key_down.figures["mean_ms"]), (12.0, 60.0));
    assert_eq!(key_down.figures["taps"], 50.0, "the three holds are left out");
}

#[test]
fn too_few_taps_say_nothing() {
    assert_eq!(signals(&play(Pet::Grib, &[])), []);
    assert_eq!(signals(&play(Pet::Grib, &[(0, None); 29])), []);
    assert_eq!(signals(&play(Pet::Grib, &[(0, None); 30])), [SteadyTiming]);
}

#[test]
fn slips_hide_a_bot_only_if_there_are_many() {
    let slipping = |every: i32| -> Vec<Timing> {
        let error = |tap: i32| if tap % every == 0 { 80 - 160 * (tap / every % 2) } else { 0 };
        (1..=53).map(|tap| (error(tap), None)).collect()
    };
    let verdict = umpire_core::verify(umpire_games::catalogue(), &play(Pet::Grib, &slipping(10))).unwrap();
    assert_eq!(verdict.signals[0].figures["taps_left_out"], 5.0);
    assert_eq!(signals(&play(Pet::Grib, &slipping(4))), []);
}

#[test]
fn presses_on_embers_notes_are_no_evidence() {
    let seed = Seed::from_number(7);
    let replay = play(Pet::Ember, &[(0, None); 53]);
    let mut song = Rhythm::new(&replay.seed, replay.setup.parse().unwrap()).unwrap();
    song.apply_all(&MANIFEST, &replay.inputs).unwrap();
    song.finish();
    assert!(song.notes().iter().any(|(_, state)| state.auto));
    let wild_on_embers = umpire_games::rhythm::from_timing(&seed, song.setup(), |note, _| {
        Some((if song.notes()[note].1.auto { 30 } else { 0 }, 0))
    });
    let verdict = umpire_core::verify(umpire_games::catalogue(), &wild_on_embers).unwrap();
    assert_eq!(verdict.signals[0].figures["deviation_ms"], 0.0);
}

#[test]
fn releases_that_a_client_leaves_out_or_makes_up_at_once_are_innocent() {
    let person = Dice::new("person").timing(|dice| dice.normal(15.0));
    for (down_ms, expected) in
        [(None, &[][..]), (Some(0), &[]), (Some(17), &[]), (Some(80), &[SteadyKeyDown])]
    {
        let timing: Vec<Timing> = person.iter().map(|&(error_ms, _)| (error_ms, down_ms)).collect();
        assert_eq!(signals(&play(Pet::Grib, &timing)), expected, "{down_ms:?}");
    }
}
