use umpire_games::rhythm::{Pet, Rating, RhythmEffect, Tier};

use super::{SONG, Stage, before_long_hold, lanes, press, release, single_points};

#[test]
fn munchlet_widens_only_the_ok_window() {
    for (distance_ms, rating) in
        [(100, Rating::Good), (101, Rating::Ok), (200, Rating::Ok), (201, Rating::Miss)]
    {
        for error_ms in [-distance_ms, distance_ms] {
            let mut stage = Stage::new(Pet::Munchlet);
            stage.hit([0], error_ms);
            stage.conclude();
            assert_eq!(stage.rating(0), Some(rating), "{error_ms} ms");
        }
    }
}

#[test]
fn tc_511_grib_slows_the_fall_and_changes_no_time_or_score() {
    for &pet in Pet::ALL {
        assert_eq!(pet.fall_speed(), if pet == Pet::Grib { 85 } else { 100 });
    }
    let [grib, chomper] = [Pet::Grib, Pet::Chomper].map(|pet| {
        let mut stage = Stage::new(pet);
        stage.hit(0..120, 60);
        (stage.conclude(), stage.notes)
    });
    assert_eq!(grib, chomper);
}

#[test]
fn plompo_doubles_a_holds_head_and_beats() {
    let (mut stage, ..) = before_long_hold(Pet::Plompo);
    stage.hit([2], 0);
    assert_eq!(stage.conclude().score, 200 + 200 + 4 * 20);
}

#[test]
fn fizz_adds_a_quarter_during_fever() {
    assert_eq!([49, 50, 100].map(|combo| single_points(Pet::Fizz, combo)), [150, 375, 468]);
}

#[test]
fn luxe_raises_the_top_multiplier() {
    assert_eq!([99, 100].map(|combo| single_points(Pet::Luxe, combo)), [300, 450]);
}

#[test]
fn tc_512_ember_hits_two_seconds_of_notes_from_a_combo_of_15() {
    let mut stage = Stage::new(Pet::Ember);
    stage.hit(0..15, 0);
    stage.conclude();
    let until = stage.notes[14].at + 2_000;
    assert!(stage.notes[16].at <= until);
    for (note, state) in &stage.game.notes()[15..] {
        let judgement = state.judgement.unwrap();
        if note.at <= until {
            assert_eq!((judgement.rating, judgement.at), (Rating::Perfect, note.at));
            assert_eq!(usize::from(state.beats_paid), note.beat_times(SONG).count());
        } else {
            assert_eq!(judgement.rating, Rating::Miss);
        }
    }
}

#[test]
fn ember_ignores_presses_on_its_notes_and_keeps_their_holds() {
    let (mut stage, hold) = Stage::before(Pet::Ember, 15, |note| note.beat_times(SONG).count() == 2);
    let (lane, taps) = (lanes(hold)[0], stage.game.taps().len());
    for at in [hold.at - 150, hold.at + 150] {
        assert_eq!(stage.game.step(&press(lane, at)), Ok(RhythmEffect::Ignored));
    }
    stage.apply([release(lane, hold.at + 151)]);
    assert_eq!((stage.conclude().stray, stage.game.taps().len()), (0, taps));
    assert_eq!(stage.game.notes()[15].1.beats_paid, 2);
}

#[test]
fn ember_needs_15_and_lights_again_after_a_broken_combo() {
    let claimed = |stage: &Stage| stage.game.notes().iter().filter(|(_, state)| state.auto).count();
    let mut stage = Stage::new(Pet::Ember);
    stage.hit(0..14, 0);
    stage.hit([14], 120);
    assert_eq!(claimed(&stage), 0);
    stage.hit(15..40, 0);
    let first = claimed(&stage);
    stage.hit(41..56, 0);
    assert!(0 < first && first < claimed(&stage));
}

#[test]
fn chomper_keeps_the_combo_once_and_still_loses_health() {
    let mut stage = Stage::with_health_bar(Pet::Chomper);
    stage.hit(0..5, 0);
    stage.pass(5);
    assert_eq!((stage.game.tally().combo, stage.game.tally().health), (5, 90));
    stage.pass(6);
    assert_eq!(stage.game.tally().combo, 0);
}

#[test]
fn whisp_forgives_three_misses() {
    let mut stage = Stage::with_health_bar(Pet::Whisp);
    stage.hit(0..5, 0);
    stage.pass(7);
    let tally = *stage.game.tally();
    assert_eq!((tally.combo, tally.health, tally.miss), (5, 100, 3));
    stage.pass(8);
    assert_eq!((stage.game.tally().combo, stage.game.tally().health), (0, 90));
}

#[test]
fn only_whisp_takes_its_misses_out_of_the_tier() {
    let rows =
        [(Pet::Whisp, 112, Tier::Rainbow), (Pet::Whisp, 111, Tier::Gold), (Pet::Chomper, 113, Tier::Gold)];
    for (pet, hits, tier) in rows {
        let mut stage = Stage::new(pet);
        stage.hit(0..hits, 0);
        assert_eq!(stage.conclude().tier, Some(tier), "{pet} with {hits}");
    }
}
