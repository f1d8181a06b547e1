//! The repository's own `fixtures/`.

use std::{collections::BTreeSet, fs, iter::Peekable, str::Chars};

use serde_json::{Value, json};
use umpire_games::{
    bubble::{AttemptEnd, Goal, Special},
    rhythm::{Pet, RhythmEnd, Song, Tier},
    wind::WindEnd,
};
use umpire_protocol::Reason;

use crate::harness::cli::{Folder, fixture, piped, shipped};

fn all() -> Vec<(String, Value)> {
    let in_folder = |game| {
        fs::read_dir(shipped(game)).unwrap().map(move |entry| {
            let name = format!("{game}/{}", entry.unwrap().path().file_stem().unwrap().display());
            (name.clone(), fixture(&name))
        })
    };
    ["rhythm", "bubble", "wind"].into_iter().flat_map(in_folder).collect()
}

fn trace(file: &Value) -> Vec<Value> {
    let mut trace = piped(&["trace", "--json", "-"], file.to_string()).exits(0).json();
    serde_json::from_value(trace["steps"].take()).unwrap()
}

#[test]
fn all_pass() {
    let count = all().len();
    assert!(count >= 60, "{count}");
    let run = Folder::new().run(&["fixtures", "check", shipped("").to_str().unwrap()]).exits(0);
    assert_eq!((run.out, run.err), (format!("{count} passed, 0 failed, 0 unreadable\n"), String::new()));
}

#[test]
fn they_show_every_song_pet_special_goal_ending_and_rejection() {
    let mut shown = BTreeSet::new();
    let mut show =
        |what: &str, value: &Value| shown.extend(value.as_str().map(|name| format!("{what} {name}")));
    for (_, file) in all() {
        let (game, outcome) = (file["game"].as_str().unwrap(), &file["expect"]["outcome"]);
        show("song", &file["setup"]["song"]);
        show("pet", &file["setup"]["pet"]);
        show("reason", &file["expect"]["reason"]);
        show("tier", &outcome["tier"]);
        show(game, &outcome["end"]);
        if let Some(attempts) = outcome["attempts"].as_array() {
            attempts.iter().for_each(|attempt| show(game, &attempt["end"]));
            let mut goal = Value::Null;
            for step in trace(&file) {
                show("shot", &step["bubble"]);
                goal = step.get("goal").cloned().unwrap_or(goal);
                if step["end"] == "won" {
                    show("won", &goal);
                }
            }
        }
    }
    // Only a module's rules can fail.
    let reasons: Vec<_> = Reason::NAMES.iter().copied().filter(|&name| name != "rules_fault").collect();
    for (what, names) in [
        ("song", Song::NAMES),
        ("pet", Pet::NAMES),
        ("reason", &reasons),
        ("tier", Tier::NAMES),
        ("rhythm", RhythmEnd::NAMES),
        ("bubble", AttemptEnd::NAMES),
        ("wind", WindEnd::NAMES),
        ("shot", Special::NAMES),
        ("won", Goal::NAMES),
    ] {
        for name in names {
            assert!(shown.contains(&format!("{what} {name}")), "no fixture shows {what} {name}");
        }
    }
}

/// Whole numbers, `+`, `*`, `/` rounding down, and brackets.
fn sum(text: &mut Peekable<Chars<'_>>) -> u64 {
    let factor = |text: &mut Peekable<Chars<'_>>| match text.next_if_eq(&'(') {
        Some(_) => sum(text),
        None => {
            std::iter::from_fn(|| text.next_if(char::is_ascii_digit)).collect::<String>().parse().unwrap()
        }
    };
    let (mut total, mut term) = (0, factor(text));
    loop {
        match text.next() {
            Some('*') => term *= factor(text),
            Some('/') => term /= factor(text),
            Some('+') => (total, term) = (total + term, factor(text)),
            Some(')') | None => return total + term,
            Some(other) => panic!("{other:?} in a sum"),
        }
    }
}

/// Blessing can't change a score that was worked out from the rules without this noticing.
#[test]
fn each_sum_in_a_note_comes_to_the_expected_score() {
    let mut worked = 0;
    for (name, file) in all() {
        let Some((_, working)) = file["note"].as_str().unwrap().split_once("Score: ") else { continue };
        let (terms, result) = working.trim_end_matches('.').split_once(" = ").unwrap();
        let total = sum(&mut terms.replace(' ', "").chars().peekable());
        assert_eq!(
            (total.to_string().as_str(), &json!(total)),
            (result, &file["expect"]["outcome"]["score"]),
            "{name}"
        );
        worked += 1;
    }
    assert!(worked >= 20, "{worked}");
}

#[test]
fn the_steps_of_each_add_up_to_its_score() {
    for (name, file) in all().into_iter().filter(|(_, file)| file["expect"]["reason"] != "move_mismatch") {
        let steps = trace(&file);
        let points =
            steps.iter().flat_map(|step| [&step["points"], &step["bonus"]]).filter_map(Value::as_u64);
        let outcome = &file["expect"]["outcome"];
        assert_eq!(outcome["score"], points.sum::<u64>(), "{name}");
        assert_eq!(outcome["score"], steps.last().unwrap()["score"], "{name}");
        let misses = steps.iter().filter(|step| step["do"] == "miss").count();
        assert_eq!(outcome["miss"].as_u64().unwrap_or(0), misses as u64, "{name}");
    }
}
