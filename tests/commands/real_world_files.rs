//! Files as editors, shells and other languages write them.

use serde_json::{Map, Value, json};

use crate::harness::cli::{Folder, GAMES, bot, fixture, piped};

/// Applies `change` to every value, innermost first.
fn everywhere(value: &Value, change: &dyn Fn(Value) -> Value) -> Value {
    change(match value {
        Value::Array(items) => items.iter().map(|item| everywhere(item, change)).collect(),
        Value::Object(fields) => fields.iter().map(|(key, field)| (key, everywhere(field, change))).collect(),
        scalar => scalar.clone(),
    })
}

fn camel(name: &str) -> String {
    let mut words = name.split(['_', '-']).filter(|word| !word.is_empty());
    let first = words.next().unwrap_or_default().to_owned();
    words.fold(first, |name, word| name + &word[..1].to_uppercase() + &word[1..])
}

fn variants(file: &Value) -> Vec<(&'static str, Vec<u8>)> {
    let text = format!("{file:#}\n");
    let windows = format!("\u{feff}{}", text.replace('\n', "\r\n"));
    let edited = |change: &dyn Fn(Value) -> Value| everywhere(file, change).to_string().into_bytes();
    // An expected outcome takes no extra fields, as there they would be typing mistakes.
    let with_fields = |extra: Value| {
        edited(&|value| match value {
            Value::Object(own)
                if ["rules", "at", "song", "watch", "open_level", "trail"]
                    .iter()
                    .any(|key| own.contains_key(*key)) =>
            {
                extra.as_object().unwrap().clone().into_iter().chain(own).collect::<Map<_, _>>().into()
            }
            other => other,
        })
    };
    vec![
        ("bom", format!("\u{feff}{text}").into_bytes()),
        ("crlf", text.replace('\n', "\r\n").into_bytes()),
        ("utf-16-le", windows.encode_utf16().flat_map(u16::to_le_bytes).collect()),
        ("utf-16-be", windows.encode_utf16().flat_map(u16::to_be_bytes).collect()),
        ("upper-case", text.to_uppercase().replace("NULL", "null").into_bytes()),
        (
            "camel-case",
            edited(&|value| match value {
                Value::Object(fields) => {
                    fields.into_iter().map(|(key, field)| (camel(&key), field)).collect()
                }
                Value::String(name) => camel(&name).into(),
                other => other,
            }),
        ),
        ("floats", edited(&|value| value.as_f64().map_or(value, Value::from))),
        (
            "keys-reversed",
            edited(&|value| match value {
                Value::Object(fields) => fields.into_iter().rev().collect(),
                other => other,
            }),
        ),
        (
            "nulls",
            with_fields(
                json!({"context": null, "health_bar": null, "lane": null, "angle": null, "hash": null}),
            ),
        ),
        ("extra-fields", with_fields(json!({"device": {"model": "Pixel", "scale": 2.5, "tags": [1, null]}}))),
    ]
}

#[test]
fn every_variant_of_a_replay_gets_the_same_verdict() {
    for table in GAMES {
        let file = bot(table, &["--skill", "good", "--trail"]);
        let verdict = piped(&["verify", "--json", "-"], &file.bytes).exits(0).out;
        for (name, bytes) in variants(&file.json()) {
            assert_eq!(piped(&["verify", "--json", "-"], bytes).out, verdict, "{table:?} {name}");
        }
    }
}

#[test]
fn every_variant_of_a_fixture_passes_and_is_left_alone_by_bless() {
    let folder = Folder::new();
    for (game, name) in
        [("rhythm", "rejected-score-mismatch-with-a-trail"), ("wind", "each-round-has-its-own-roll")]
    {
        for (variant, bytes) in variants(&fixture(&format!("{game}/{name}"))) {
            folder.write(&format!("{game}-{variant}.json"), bytes);
        }
    }
    folder.run(&["fixtures", "check", "."]).exits(0).prints("20 passed");
    folder.run(&["fixtures", "bless", "."]).exits(0).prints("0 blessed, 20 unchanged");
}

#[test]
fn ambiguous_input_names_the_file_the_place_and_the_cause() {
    let text =
        std::fs::read_to_string(crate::harness::cli::shipped("wind/end-complete-all-steady.json")).unwrap();
    let edit = |from, to| text.replacen(from, to, 1);
    let folder = Folder::new();
    for (spoilt, place, cause) in [
        (edit("2000,", "2000.5,"), "inputs[1].at", "found `2000.5`, expected a whole number"),
        (edit("2000,", "2000.5,"), "line 9 column", "(malformed)"),
        (edit("2000,", "-1,"), "inputs[1].at", "from 0 to"),
        (edit("2000,", "\"2000\","), "inputs[1].at", "found string"),
        (edit("\"at\": 2000,", "\"at\": 2000, \"at\": 2001,"), "line 9", "duplicate field `at`"),
        (edit("\"steady\"}", "\"stedy\"}"), "inputs[0].do", "unknown input \"stedy\""),
        (edit("\"steady\"}", "\"press\"}"), "inputs[0]", "has no `lane`"),
        (edit("\"seed\": \"0", "\"seed\": \""), "seed", "expected 64 hex digits, found 63"),
        (edit("\"watch\"", "\"wacth\""), "setup", "needs `watch`"),
        (text[..text.find("3000").unwrap()].to_owned(), "line 10", "is it truncated?"),
        (edit("\"rules\": 1", "\"rules\": 2"), "rules version 2", "(unsupported_rules)"),
        (edit("\"rules\": 1", "\"rules\": 2").replace("wind", "darts"), "rules version 2", "is newer"),
    ] {
        folder.write("play.json", spoilt);
        for command in [&["verify"][..], &["trace"], &["fixtures", "check"]] {
            let run = folder.run(&[command, &["play.json"]].concat());
            run.exits(2).complains("play.json: ").complains(place).complains(cause);
        }
    }
}

#[test]
fn a_context_in_another_naming_style_is_judged() {
    let mut replay = bot(GAMES[2], &[]).json();
    replay["context"] = json!({"startedAt": 0, "expiresAt": 10, "arrivedAt": 99_999});
    assert_eq!(piped(&["verify", "--json", "-"], replay.to_string()).exits(1).json()["reason"], "expired");
}
