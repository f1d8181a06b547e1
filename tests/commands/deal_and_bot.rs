use serde_json::{Value, json};

use crate::harness::cli::{GAMES, Run, SEED, bot, piped};

fn deal((game, setup): (&str, &str), options: &[&str]) -> Run {
    piped(&[&["deal", game, "--seed", SEED, "--setup", setup], options].concat(), "")
}

fn replay((game, setup): (&str, &str), inputs: Vec<Value>) -> String {
    let setup: Value = serde_json::from_str(setup).unwrap();
    json!({"rules": 1, "game": game, "seed": SEED, "setup": setup, "inputs": inputs}).to_string()
}

#[test]
fn a_rhythm_deal_is_enough_to_play_the_song_perfectly() {
    let table = ("rhythm", r#"{"song": "snack-time", "pet": "grib"}"#);
    let dealt = deal(table, &["--json"]).exits(0).json();
    assert_eq!((&dealt["length"], &dealt["fall_speed"]), (&json!(50_000), &json!(85)));
    let mut inputs = Vec::new();
    for note in dealt["notes"].as_array().unwrap() {
        let (lanes, beats) = (note["lanes"].as_array().unwrap(), note["beats"].as_array().unwrap());
        assert_eq!((note["kind"] == "double", note["kind"] == "hold"), (lanes.len() == 2, !beats.is_empty()));
        assert!(beats.first().is_none_or(|beat| *beat == note["at"].as_u64().unwrap() + 600));
        inputs.extend(lanes.iter().map(|lane| json!({"at": note["at"], "do": "press", "lane": lane})));
    }
    piped(&["verify", "-"], replay(table, inputs))
        .exits(0)
        .prints("70 perfect, 0 good, 0 ok, 0 miss, 0 stray");
    deal(table, &[]).exits(0).prints("70 notes in 50000 ms");
}

#[test]
fn a_bubble_deal_is_the_first_attempt_of_the_open_level() {
    let dealt = deal(GAMES[1], &["--json"]).exits(0).json();
    let started = replay(GAMES[1], vec![json!({"at": 0, "do": "start", "level": 45})]);
    let step = &piped(&["trace", "--json", "-"], started).json()["steps"][0];
    for field in ["goal", "target", "shots", "board", "queue"] {
        assert_eq!(dealt.get(field), Some(&step[field]), "{field}");
    }
    let rows = dealt["board"].as_array().unwrap();
    assert!(rows.iter().enumerate().all(|(row, letters)| letters.as_str().unwrap().len() == 9 - row % 2));
    assert!(rows.last().unwrap().as_str().unwrap().contains(|letter| letter != '.'));
    deal(GAMES[1], &[]).exits(0).prints("level 45").prints("queue: ");
}

#[test]
fn a_wind_deal_says_which_pushes_succeed() {
    let rolls = deal(GAMES[2], &["--json"]).exits(0).json()["rolls"].clone();
    for round in 0..5 {
        let mut inputs = vec![json!({"at": 0, "do": "steady"}); round];
        inputs.push(json!({"at": 0, "do": "push"}));
        let verdict = piped(&["verify", "--json", "-"], replay(GAMES[2], inputs)).json();
        assert_eq!(rolls[round], verdict["outcome"]["end"] != "slipped");
    }
}

#[test]
fn a_setup_is_read_as_leniently_as_a_file() {
    let lenient = deal(("BUBBLE", r#"{"OPEN_LEVEL": 45.0, "pet": null, "theme": "dark"}"#), &["--json"]);
    assert_eq!(lenient.exits(0).out, deal(GAMES[1], &["--json"]).out);
}

#[test]
fn bad_arguments_name_their_cause() {
    for (table, cause) in [
        (("chess", "{}"), "expected one of rhythm, bubble, wind"),
        (("rhythm", r#"{"song": "snack-time"}"#), "needs `pet`"),
        (("rhythm", r#"{"song": "snack-time", "pet": "cat"}"#), "--setup.pet: unknown pet"),
        (("rhythm", r#"{"song": "snack-time", "pet": "grib", "health_bar": true}"#), "only for hard songs"),
        (("bubble", r#"{"open_level": 1001}"#), "not within 1 to 1000"),
        (("wind", "starter"), "expected a JSON object"),
    ] {
        deal(table, &[]).exits(2).complains(cause);
    }
    piped(&["bot", "wind", "--seed", "abc", "--setup", "{}"], "")
        .exits(2)
        .complains("expected 64 hex digits");
}

#[test]
fn every_bot_gets_one_verdict_in_every_form() {
    for table in GAMES {
        for skill in ["perfect", "good", "poor"] {
            let verdict = |options: &[&str]| {
                let file = bot(table, &[&["--skill", skill], options].concat());
                piped(&["verify", "--json", "-"], file.bytes).exits(0).json()
            };
            assert_eq!(verdict(&[]), verdict(&["--compact", "--trail"]), "{table:?} {skill}");
        }
    }
}

#[test]
fn a_bot_prints_one_input_a_line_and_the_same_each_time() {
    let played = bot(GAMES[0], &["--skill", "good"]);
    let lines = played.out.lines().filter(|line| line.starts_with(r#"    {"at": "#) && line.contains('}'));
    assert_eq!(lines.count(), played.json()["inputs"].as_array().unwrap().len());
    assert_eq!(played.out, bot(GAMES[0], &["--skill", "good"]).out);
    assert_ne!(played.out, bot(GAMES[0], &["--skill", "good", "--variation", "1"]).out);
}
