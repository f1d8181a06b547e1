//! `umpire shrink`.

use serde_json::Value;

use crate::harness::cli::{Folder, Run, UMPIRE, bot, piped};

const LONG_SONG: (&str, &str) = ("rhythm", r#"{"song": "feast-frenzy", "pet": "grib"}"#);

/// Stands in for a client that scores a Perfect wrongly once its combo is 5, and so disagrees with a true claim.
const FAULTY_CLIENT: &str = r#"
"$UMPIRE" verify "$1" > /dev/null || exit 3
! "$UMPIRE" trace "$1" | grep -q 'perfect on note .*, combo 5$'
"#;

fn shrink(replay: &str, check: &str) -> Run {
    let folder = Folder::new();
    folder.write("play.json", replay);
    folder.write("client.sh", FAULTY_CLIENT);
    let mut command = folder.command(UMPIRE, &["shrink", "play.json", "--check", check]);
    command.env("UMPIRE", UMPIRE).output().unwrap().into()
}

fn inputs(replay: &Value) -> usize {
    replay["inputs"].as_array().unwrap().len()
}

#[test]
fn a_long_song_with_a_planted_fault_comes_down_to_a_few_inputs_with_a_true_claim_and_trail() {
    let song = bot(LONG_SONG, &["--trail"]);
    assert!(inputs(&song.json()) >= 250);
    let smallest = shrink(&song.out, "sh client.sh").exits(0).complains("Cut 268 inputs to");
    assert!((5..=10).contains(&inputs(&smallest.json())), "{}", smallest.out);
    assert!(smallest.json()["claim"]["trail"].is_array());
    piped(&["verify", "--strict-trail", "-"], &smallest.out).exits(0);
    piped(&["trace", "-"], &smallest.out).prints("combo 5");
}

#[test]
fn no_candidate_is_invalid_and_another_failure_is_not_followed() {
    let game = bot(("bubble", r#"{"open_level": 3}"#), &[]).out;
    let shoots = r#""$UMPIRE" verify {} || touch invalid; [ ! -e invalid ] || exit 0; ! grep -q shoot '{}'"#;
    assert_eq!(inputs(&shrink(&game, shoots).exits(0).json()), 2);

    let few_are_unreadable = r#"[ "$(grep -c '"do"' "$1")" -ge 4 ] && exit 1 || exit 2"#;
    assert_eq!(inputs(&shrink(&game, few_are_unreadable).exits(0).json()), 4);
}

#[test]
fn a_command_that_passes_or_is_missing_or_always_fails_is_pointed_out() {
    let song = bot(LONG_SONG, &[]).out;
    assert_eq!(shrink(&song, "true").exits(1).complains("nothing to shrink").out, "");
    shrink(&song, "no-such-client").exits(2).complains("not found");
    shrink(&song, "false").exits(1).complains("may fail on any file");
}
