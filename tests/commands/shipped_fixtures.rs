//! The repository's own `fixtures/`.

use std::{fs, iter::Peekable, str::Chars};

use serde_json::{Value, json};
use umpire_economy::Config;
use umpire_service::Settings;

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
    let count = all().len() + fs::read_dir(shipped("economy")).unwrap().count();
    assert!(count >= 60, "{count}");
    let run = Folder::new().run(&["fixtures", "check", shipped("").to_str().unwrap()]).exits(0);
    assert_eq!((run.out, run.err), (format!("{count} passed, 0 failed, 0 unreadable\n"), String::new()));
}

#[test]
fn coverage_finds_nothing_missing_and_names_what_is_then_removed() {
    let folder = Folder::new();
    folder.command("cp", &["-r", shipped("").to_str().unwrap(), "copy"]).status().unwrap();
    assert_eq!(folder.run(&["fixtures", "coverage", "copy"]).exits(0).out, "64 of 64 reached, 0 missing\n");

    let is_removed = |file: &Value| {
        let expect = &file["expect"];
        file["setup"]["song"] == "dinner-dance"
            || file["setup"]["pet"] == "luxe"
            || expect["reason"] == "too_early"
            || file["game"] == "bubble" && trace(file).iter().any(|step| step["bubble"] == "bomb")
    };
    let removed = all().into_iter().filter(|(_, file)| is_removed(file)).map(|(name, _)| name);
    for name in removed.chain(["economy/wind-cash".to_owned()]) {
        fs::remove_file(folder.path(&format!("copy/{name}.json"))).unwrap();
    }
    let missing = [
        "any game, rejection: too_early",
        "rhythm, pet: ember, luxe",
        "rhythm, song: dinner-dance",
        "bubble, special: bomb",
        "wind, reward: wind.watches.chronograph, wind.watches.classic, wind.watches.tourbillon",
        "56 of 64 reached, 8 missing\n",
    ];
    assert_eq!(folder.run(&["fixtures", "coverage", "copy"]).exits(1).out, missing.join("\n"));
}

/// The path and the value of each number in a config. A list's is its key's, with its index.
fn numbers(value: &Value, path: String) -> Vec<(String, i64)> {
    match value {
        Value::Object(keys) => {
            keys.iter().flat_map(|(key, value)| numbers(value, format!("{path}/{key}"))).collect()
        }
        Value::Array(items) => items
            .iter()
            .enumerate()
            .flat_map(|(index, item)| numbers(item, format!("{path}/{index}")))
            .collect(),
        _ => Vec::from_iter(value.as_i64().map(|number| (path, number))),
    }
}

#[test]
fn changing_any_number_of_the_default_economy_by_one_fails_a_scenario() {
    let defaults = json!(Config::default());
    let numbers = numbers(&defaults, String::new());
    assert!(numbers.len() >= 50, "{numbers:?}");
    let folder = Folder::new();
    let scenarios = shipped("economy");
    for (path, number) in numbers {
        // Level 0 would mean the same as level 1, and only the day's offset can be negative.
        let is_least =
            number == 0 && !path.ends_with("minutes") || number == 1 && path.starts_with("/unlocks");
        for changed in [number + 1, number - 1].into_iter().take(if is_least { 1 } else { 2 }) {
            let mut config = defaults.clone();
            *config.pointer_mut(&path).unwrap() = changed.into();
            folder.write("umpire.toml", Settings::economy_to_toml(&serde_json::from_value(config).unwrap()));
            let run =
                folder.run(&["fixtures", "check", scenarios.to_str().unwrap(), "--config", "umpire.toml"]);
            assert!(run.out.contains("FAILED"), "no scenario fails with {path} at {changed}: {}", run.err);
            run.exits(1);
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
