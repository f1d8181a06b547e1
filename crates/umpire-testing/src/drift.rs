//! How a result differs from what a fixture expects of it.

use std::fmt;

use serde::Serialize;
use serde_json::{Map, Value, json};
use umpire_core::names::same_name;

/// One field that is not as expected.
#[derive(Serialize)]
pub struct Drift {
    pub field: String,
    expected: Value,
    /// Absent if there is no such field.
    #[serde(skip_serializing_if = "Option::is_none")]
    actual: Option<Value>,
}

impl fmt::Display for Drift {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { field, expected, actual } = self;
        match actual {
            Some(actual) => write!(formatter, "{field}: expected {expected}, found {actual}"),
            None => write!(formatter, "{field}: expected {expected}, but there is no such field"),
        }
    }
}

/// Compares the fields that `expected` gives, and no others.
pub fn between(expected: &Value, actual: &Value) -> Vec<Drift> {
    let mut found = Vec::new();
    compare(String::new(), expected, Some(actual), &mut found);
    found
}

/// An object's field, in any naming style.
pub fn field<'a>(object: &'a Map<String, Value>, name: &str) -> Option<&'a Value> {
    object.iter().find(|(key, _)| same_name(key, name)).map(|(_, value)| value)
}

fn compare(path: String, expected: &Value, actual: Option<&Value>, found: &mut Vec<Drift>) {
    match (expected, actual) {
        (Value::Object(expected), Some(Value::Object(actual))) => {
            for (key, value) in expected {
                let dot = if path.is_empty() { "" } else { "." };
                compare(format!("{path}{dot}{key}"), value, field(actual, key), found);
            }
        }
        (Value::Array(expected), Some(Value::Array(actual))) => {
            compare(format!("{path}.length"), &expected.len().into(), Some(&actual.len().into()), found);
            for (index, (expected, actual)) in expected.iter().zip(actual).enumerate() {
                compare(format!("{path}[{index}]"), expected, Some(actual), found);
            }
        }
        (Value::String(expected), Some(Value::String(actual))) if same_name(expected, actual) => {}
        _ if actual.is_some_and(|actual| is_other_spelling(expected, actual)) => {}
        _ if actual == Some(expected) => {}
        _ => found.push(Drift { field: path, expected: expected.clone(), actual: actual.cloned() }),
    }
}

/// Whether `expected` is how Unity writes a null, or Go and Lua an empty list.
fn is_other_spelling(expected: &Value, actual: &Value) -> bool {
    match actual {
        Value::Null => expected == "",
        Value::Array(items) => items.is_empty() && (expected.is_null() || *expected == json!({})),
        _ => false,
    }
}
