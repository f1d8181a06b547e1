//! Levels, songs, pets and Bubble's open level.

use serde_json::json;
use umpire_core::{Code, MAX_AMOUNT, Reason, Setup};
use umpire_games::bubble::BubbleSetup;

use crate::story::*;

fn xp_for(level: i64) -> i64 {
    (2..=level).map(|level| (205 + 14 * level * level) / 10).sum()
}

/// Checks that a setup is locked one XP short of a level, and open at it.
#[track_caller]
fn assert_opens_at(level: i64, song: &str, pet: &str) {
    let setup = Setup::of(umpire_games::rhythm::ID, &json!({"song": song, "pet": pet}));
    let mut ann = given(json!({"xp": xp_for(level) - 1}));
    let refusal = refused(ann.start_as("a", &setup), Code::Locked);
    assert!(refusal.detail.contains(&format!("needs level {level}")), "{refusal}");
    ann.grant(json!({"xp": 1})).unwrap();
    ann.start_as("a", &setup).unwrap();
}

#[test]
fn a_new_player_has_three_pets_a_watch_and_bubble() {
    let mut ann = given(json!({}));
    ann.then(json!({"level": 1, "coins": 0, "cash_cents": 0, "xp": 0, "food": {}, "energy": 50, "songs": [],
        "pets": ["munchlet", "grib", "plompo"], "watches": ["starter"], "open_level": 1}));
    ann.start(&bubble(&[])).unwrap();
}

#[test]
fn each_level_has_its_threshold_up_to_fifty() {
    assert_eq!([5, 7, 10].map(xp_for), [156, 315, 718]);
    for level in 2..=50 {
        given(json!({"xp": xp_for(level) - 1})).then(json!({"level": level - 1}));
        given(json!({"xp": xp_for(level)})).then(json!({"level": level}));
    }
    given(json!({"xp": MAX_AMOUNT})).then(json!({"level": 50}));
}

#[test]
fn songs_and_pets_come_at_their_levels() {
    for (level, song) in [(5, "morning-munch"), (5, "snack-time"), (7, "dinner-dance"), (10, "feast-frenzy")]
    {
        assert_opens_at(level, song, "grib");
    }
    for (level, pet) in [(10, "fizz"), (20, "chomper"), (25, "whisp"), (30, "luxe")] {
        assert_opens_at(level, "snack-time", pet);
    }
}

#[test]
fn an_unlock_is_an_event_of_its_own_and_is_on_the_receipt() {
    let mut ann = given(json!({"xp": 717}));
    let session = ann.play(&song("bronze"));
    ann.then_events(&["settled", "paid", "unlocked", "unlocked", "unlocked"]);
    assert_eq!(ann.entry(session).receipt().unwrap().reward.unlocks, ["feast-frenzy", "fizz"]);
    ann.play(&song("bronze"));
    ann.then_events(&["settled", "paid"]);
}

#[test]
fn an_unlock_outlasts_a_stricter_config() {
    let mut ann = given_a_musician();
    ann.configure(json!({"levels": {"xp_base": 9_999}, "unlocks": {"songs": {"snack-time": 40}}}));
    ann.play(&song("gold"));
    ann.then(json!({"level": 5, "songs": ["morning-munch", "snack-time"]}));
}

#[test]
fn ember_comes_with_the_tenth_completion() {
    for (play, completes) in [
        (song("bronze"), true),
        (song("quit"), false),
        (song("failed"), false),
        (song("gold").rejected(Reason::TooEarly), false),
        (bubble(&[(1, "won", 1), (2, "won", 1)]), true),
        (bubble(&[(1, "failed", 0)]), true),
        (bubble(&[(1, "quit", 0)]), false),
        (bubble(&[]), false),
        (wind("starter", "complete", 5), false),
    ] {
        let mut ann = given(json!({"xp": 156, "completions": 9}));
        ann.play(&play);
        let pets = &["munchlet", "grib", "plompo", "ember"][..3 + usize::from(completes)];
        ann.then(json!({"completions": 9 + u8::from(completes), "pets": pets}));
    }
}

#[test]
fn the_ledger_fills_in_the_open_level_which_stops_at_a_thousand() {
    for (cleared, open) in [("1", 2), ("999", 1_000), ("1000", 1_000)] {
        let mut ann = given(json!({"stars": {cleared: 1}}));
        let session = ann.start_as("a", &Setup::from(BubbleSetup::new(500))).unwrap();
        assert_eq!(ann.entry(session).as_session().unwrap().start.setup, Setup::from(BubbleSetup::new(open)));
    }
}
