//! The OpenAPI document gives clients that work when it is fed to a code generator.

use serde_json::{Value, json};
use umpire_api::Role;

use crate::harness::{Mode, Site};

fn document() -> Value {
    let folder = crate::harness::cli::Folder::new();
    folder.run(&["schemas", "made"]).exits(0);
    serde_json::from_str(&folder.read("made/openapi.json")).unwrap()
}

/// Every object in a document.
fn objects(value: &Value) -> Vec<&Value> {
    match value {
        Value::Object(fields) => fields.values().flat_map(objects).chain([value]).collect(),
        Value::Array(items) => items.iter().flat_map(objects).collect(),
        _ => Vec::new(),
    }
}

fn fits(document: &Value, schema: &Value, answer: &Value) -> bool {
    let whole = json!({"allOf": [schema], "components": document["components"]});
    jsonschema::validator_for(&whole).unwrap().is_valid(answer)
}

fn named(name: &str) -> Value {
    json!({"$ref": format!("#/components/schemas/{name}")})
}

fn answer_schema<'a>(document: &'a Value, path: &str, method: &str, status: &str) -> &'a Value {
    let content = document["paths"][path][method]["responses"][status]["content"].as_object().unwrap();
    &content.values().next().unwrap()["schema"]
}

#[test]
fn every_whole_number_has_a_format_that_holds_it() {
    let document = document();
    let is_whole = |schema: &&Value| schema["type"] == "integer" || schema["type"][0] == "integer";
    let numbers: Vec<_> = objects(&document).into_iter().filter(is_whole).collect();
    assert!(numbers.len() > 100);
    for number in numbers {
        assert!(number["format"] == "int64" || number["format"] == "int32", "{number}");
    }
    let schemas = &document["components"]["schemas"];
    assert_eq!(schemas["Record"]["properties"]["seq"]["format"], "int64");
    assert_eq!(schemas["Transfer"]["properties"]["coins"]["format"], "int64");
}

#[test]
fn each_kind_of_event_extends_the_record() {
    let document = document();
    for schema in objects(&document) {
        assert!(schema.get("$ref").is_none() || schema.get("properties").is_none(), "{schema}");
    }
    let site = Site::new(Mode::Alone).start();
    let mut player = site.veteran("ada");
    let submission = player.play_rhythm();
    player.settle(&submission);
    let events = site.staff(Role::Support).get("/v1/players/ada/events").ok();
    assert!(fits(&document, &named("RecordPage"), &events));
    let kinds = &document["components"]["schemas"]["Record"]["discriminator"]["mapping"];
    for mut event in events["items"].as_array().unwrap().clone() {
        let schema = json!({"$ref": kinds[event["kind"].as_str().unwrap()]});
        assert!(fits(&document, &schema, &event), "{event}");
        for field in ["seq", "session"] {
            let value = event[field].take();
            assert!(!fits(&document, &schema, &event), "{field}");
            event[field] = value;
        }
    }
}

#[test]
fn answers_may_hold_names_and_fields_of_a_later_release() {
    let document = document();
    let problem =
        json!({"type": "about:blank", "title": "New", "status": 418, "code": "new", "detail": "", "more": 1});
    assert!(fits(&document, &named("Problem"), &problem));
    assert!(fits(&document, &named("Record"), &json!({"seq": 1, "at": 1, "kind": "new"})));
    assert!(fits(&document, &named("Outcome"), &json!({"score": 1, "best_tile": 2})));
    for name in ["Reason", "GameKind", "SignalName"] {
        assert!(fits(&document, &named(name), &json!("new")), "{name}");
    }
}

#[test]
fn every_success_of_a_route_reads_as_one_type() {
    let document = document();
    let schema = answer_schema(&document, "/v1/replays", "post", "200");
    assert_eq!(schema, answer_schema(&document, "/v1/replays", "post", "202"));

    let mut site = Site::new(Mode::Split).start();
    let mut player = site.veteran("ada");
    let submission = player.play_rhythm();
    site.servers[2].stop();
    let queued = crate::harness::eventually(|| {
        match player.client.once("POST", "/v1/replays", &submission.to_compact())? {
            answer if answer.status == 202 => Ok(answer.json()),
            answer => Err(answer.text()),
        }
    });
    site.servers[2].restart();
    assert!(fits(&document, schema, &queued) && fits(&document, schema, &player.settle(&submission)));
    assert!(!fits(&document, schema, &json!({"status": "queued"})));
}

#[test]
fn the_log_is_described_as_bytes_with_no_next() {
    let document = document();
    let log = "/v1/shards/{shard}/log";
    assert_eq!(answer_schema(&document, log, "get", "200")["format"], "binary");
    assert!(!document["paths"][log].to_string().contains("`next`"));
}
