//! Windows, combo, holds, doubles, tiers and endings. Grib changes no score, so it stands for no pet.

use umpire_core::{InputError, Play, Seed, SetupError};
use umpire_games::rhythm::{
    NoteKind,
    Pet::Grib,
    Rating::{self, Good, Miss, Perfect},
    Rhythm, RhythmEffect, RhythmEnd, RhythmSetup, Song, Tier, quit,
};

use super::{SONG, Stage, before_long_hold, lanes, press, release, single_points};

#[test]
fn tc_502_only_the_notes_own_lane_hits_it() {
    let mut stage = Stage::new(Grib);
    let (note, own) = (stage.notes[0], lanes(stage.notes[0])[0]);
    for other in (0..4).filter(|&lane| lane != own) {
        assert_eq!(stage.game.step(&press(other, note.at)), Ok(RhythmEffect::Stray));
    }
    assert_eq!(stage.rating(0), None);
    assert_eq!(stage.game.step(&press(own, note.at)), Ok(RhythmEffect::Hit(0)));
    assert_eq!(stage.game.step(&press(own, note.at + 1)), Ok(RhythmEffect::Stray));
    let tally = stage.game.tally();
    assert_eq!((tally.score, tally.combo, tally.stray), (100, 1, 4));
}

#[test]
fn tc_503_windows_include_their_edges_early_and_late() {
    let rows = [
        (0, Perfect, 100),
        (50, Perfect, 100),
        (51, Good, 50),
        (100, Good, 50),
        (101, Rating::Ok, 25),
        (150, Rating::Ok, 25),
        (151, Miss, 0),
    ];
    for (distance_ms, rating, points) in rows {
        for error_ms in [-distance_ms, distance_ms] {
            let mut stage = Stage::new(Grib);
            stage.hit([0], error_ms);
            let outcome = stage.conclude();
            let expected = (Some(rating), points, u32::from(rating == Miss));
            assert_eq!((stage.rating(0), outcome.score, outcome.stray), expected, "{error_ms} ms");
        }
    }
}

#[test]
fn a_miss_comes_one_millisecond_after_the_window() {
    let mut stage = Stage::new(Grib);
    stage.game.advance(stage.notes[0].at + 150);
    assert_eq!(stage.rating(0), None);
    stage.game.advance(stage.notes[0].at + 151);
    assert_eq!(stage.rating(0), Some(Miss));
}

#[test]
fn tc_504_combo_builds_on_perfect_and_good_and_is_kept_on_ok() {
    let mut stage = Stage::new(Grib);
    for (index, (error_ms, combo)) in [(0, 1), (80, 2), (120, 2), (0, 3)].into_iter().enumerate() {
        stage.hit([index], error_ms);
        assert_eq!(stage.game.tally().combo, combo);
    }
}

#[test]
fn tc_505_combo_resets_on_a_miss() {
    let mut stage = Stage::new(Grib);
    stage.hit(0..12, 0);
    stage.pass(12);
    assert_eq!((stage.game.tally().combo, stage.game.tally().max_combo), (0, 12));
}

#[test]
fn the_multiplier_comes_from_the_combo_before_the_hit() {
    let combos = [9, 10, 24, 25, 49, 50, 99, 100];
    assert_eq!(combos.map(|combo| single_points(Grib, combo)), [100, 125, 125, 150, 150, 300, 300, 375]);
}

#[test]
fn tc_506_fever_starts_at_50_and_ends_with_the_combo() {
    let (mut stage, _) = Stage::before_kind(Grib, 49, NoteKind::Single);
    assert!(!stage.game.tally().fever());
    stage.hit([49], 0);
    assert!(stage.game.tally().fever());
    stage.pass(50);
    assert!(!stage.game.tally().fever());
    assert_eq!(single_points(Grib, 50), 100 * 2 * 3 / 2);
}

#[test]
fn tc_507_a_hold_pays_each_beat_at_its_own_time_whatever_the_head() {
    let (mut stage, _, beats) = before_long_hold(Grib);
    stage.hit([2], 120);
    for (paid, at) in (0..).zip(beats) {
        stage.game.advance(at - 1);
        assert_eq!(stage.game.score(), 225 + 10 * paid);
        stage.game.advance(at);
        assert_eq!(stage.game.score(), 235 + 10 * paid);
    }
}

#[test]
fn a_beat_pays_if_the_lane_was_released_at_most_100_ms_before() {
    for (early_ms, score) in [(100, 320), (101, 310)] {
        let (mut stage, hold, beats) = before_long_hold(Grib);
        stage.hit([2], 0);
        stage.apply([release(lanes(hold)[0], beats[1] - early_ms)]);
        assert_eq!(stage.conclude().score, score);
    }
}

#[test]
fn pressing_a_lane_that_is_down_lets_its_hold_go_for_good() {
    let (mut stage, hold, beats) = before_long_hold(Grib);
    stage.hit([2], 0);
    stage.apply([press(lanes(hold)[0], beats[0] + 1)]);
    let outcome = stage.conclude();
    assert_eq!((outcome.score, outcome.stray), (310, 1));
}

#[test]
fn a_hold_whose_head_was_missed_pays_nothing() {
    let (mut stage, ..) = before_long_hold(Grib);
    stage.hit([2], -151);
    assert_eq!(stage.conclude().score, 200);
}

#[test]
fn tc_508_a_double_needs_both_lanes_and_takes_the_worse_rating() {
    let rows: [(&[(usize, i32)], _, _); 5] = [
        (&[(0, 0), (1, 10)], Perfect, 150),
        (&[(1, -70), (0, 0)], Good, 75),
        (&[(0, 0), (1, 150)], Rating::Ok, 37),
        (&[(0, 0)], Miss, 0),
        (&[(1, 0), (1, 5)], Miss, 0),
    ];
    for (presses, rating, points) in rows {
        let (mut stage, double) = Stage::before_kind(Grib, 2, NoteKind::Double);
        let lanes = lanes(double);
        stage.apply(presses.iter().map(|&(side, ms)| press(lanes[side], double.at.strict_add_signed(ms))));
        stage.pass(2);
        assert_eq!((stage.rating(2), stage.points(2)), (Some(rating), points), "{presses:?}");
    }
}

#[test]
fn press_release_and_press_in_one_millisecond_hit_a_double() {
    let (mut stage, double) = Stage::before_kind(Grib, 2, NoteKind::Double);
    let (lanes, at) = (lanes(double), double.at);
    stage.apply([press(lanes[0], at), release(lanes[0], at), press(lanes[1], at)]);
    assert_eq!(stage.rating(2), Some(Perfect));
}

#[test]
fn a_400_ms_stall_that_gives_four_presses_one_time_is_scored_as_logged() {
    let mut stage = Stage::new(Grib);
    let (first, second) = (stage.notes[0], stage.notes[1]);
    stage.apply((0..4).map(|lane| press(lane, first.at + 400)));
    assert_eq!(second.at - first.at, 428);
    assert_eq!((stage.rating(0), stage.rating(1)), (Some(Miss), Some(Perfect)));
    assert_eq!((stage.game.score(), stage.game.tally().stray), (100, 3));
}

#[test]
fn tc_509_a_song_completes_though_its_log_stops_early() {
    let mut stage = Stage::new(Grib);
    stage.hit(0..2, 0);
    stage.game.advance(59_999);
    assert_eq!(stage.game.end(), None);
    let outcome = stage.conclude();
    assert_eq!((outcome.end, outcome.tier), (RhythmEnd::Completed, Some(Tier::Bronze)));
    assert_eq!((outcome.perfect, outcome.miss, stage.game.played_ms()), (2, 118, 60_000));
}

#[test]
fn tc_510_accuracy_is_perfect_and_good_over_all_notes() {
    use Tier::{Bronze, Gold, Rainbow, Silver};
    let rows = [(71, Bronze), (72, Silver), (95, Silver), (96, Gold), (113, Gold), (114, Rainbow)];
    for (accurate, tier) in rows {
        let mut stage = Stage::new(Grib);
        stage.hit(0..30, 0);
        stage.hit(30..accurate, 80);
        stage.hit(accurate..120, 120);
        assert_eq!(stage.conclude().tier, Some(tier), "{accurate} of 120");
    }
}

#[test]
fn more_strays_than_notes_is_bronze() {
    for (strays, tier) in [(120, Tier::Rainbow), (121, Tier::Bronze)] {
        let mut stage = Stage::new(Grib);
        stage.apply((0..strays).map(|at| press(0, at)));
        stage.hit(0..120, 0);
        assert_eq!(stage.conclude().tier, Some(tier));
    }
}

#[test]
fn quitting_ends_the_song_with_no_tier_and_later_inputs_are_ignored() {
    let mut stage = Stage::new(Grib);
    stage.hit([0], 0);
    stage.apply([quit(1_000)]);
    stage.hit(1..120, 0);
    assert_eq!(stage.game.step(&press(4, 70_000)), Err(InputError::new("lane 4 is not within 0 to 3")));
    let outcome = stage.conclude();
    assert_eq!((outcome.end, outcome.tier, outcome.score, outcome.miss), (RhythmEnd::Quit, None, 100, 0));
    assert_eq!(stage.game.played_ms(), 1_000);
}

#[test]
fn releasing_a_lane_that_is_up_does_nothing() {
    let mut stage = Stage::new(Grib);
    let before = stage.game.state_hash();
    assert_eq!(stage.game.step(&release(1, 5)), Ok(RhythmEffect::Ignored));
    assert_eq!(stage.game.state_hash(), before);
}

#[test]
fn taps_record_error_and_key_down_length() {
    let mut stage = Stage::new(Grib);
    stage.hit([0], -30);
    stage.apply([release(lanes(stage.notes[0])[0], stage.notes[0].at + 55)]);
    stage.hit([1], 12);
    let taps: Vec<_> = stage.game.taps().iter().map(|tap| (tap.note, tap.error_ms, tap.down_ms)).collect();
    assert_eq!(taps, [(0, -30, Some(85)), (1, 12, None)]);
}

#[test]
fn the_health_bar_fails_the_song_at_the_tenth_miss() {
    let mut stage = Stage::with_health_bar(Grib);
    stage.hit(10..120, 0);
    let outcome = stage.conclude();
    assert_eq!((outcome.end, outcome.tier, outcome.miss, outcome.score), (RhythmEnd::Failed, None, 10, 0));
    assert_eq!(stage.game.played_ms(), stage.notes[9].at + 151);
}

#[test]
fn health_comes_back_by_two_and_one_up_to_100() {
    let mut stage = Stage::with_health_bar(Grib);
    for (index, error_ms, health) in [(0, 0, 100), (2, 0, 92), (3, 80, 93), (4, 120, 93)] {
        stage.hit([index], error_ms);
        assert_eq!(stage.game.tally().health, health);
    }
}

#[test]
fn the_health_bar_is_for_hard_songs_only() {
    for &song in Song::ALL {
        let dealt = Rhythm::new(&Seed::from_number(0), RhythmSetup::new(song, Grib).with_health_bar(true));
        assert_eq!(
            dealt.err(),
            (song != SONG).then_some(SetupError(format!(
                "the health bar is only for hard songs, and {song} is not one"
            )))
        );
    }
}
