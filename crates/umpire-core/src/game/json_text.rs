//! JSON that is a studio's own, such as a save. Umpire only keeps it and hands it on.

use std::{fmt, sync::Arc};

use bincode::{Decode, Encode};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;

/// Readers of JSON give up at some depth, and these values go inside others.
const MOST_LEVELS: usize = 32;
const MOST_SAVE_BYTES: usize = 16 << 10;

/// A JSON value, as compact text. Writing it and reading it again gives the same text.
#[derive(Debug, Clone, PartialEq, Eq, Encode, Decode, JsonSchema)]
#[schemars(with = "Value", inline, description = "")]
pub struct JsonText(Arc<str>);

impl JsonText {
    /// The text of a value, unless it is too long or too deep. `what` is its name in a message.
    pub fn within(what: &str, value: &Value, most_bytes: usize) -> Result<Self, String> {
        if levels(value) > MOST_LEVELS {
            return Err(format!("{what} is nested more than {MOST_LEVELS} deep"));
        }
        let text = Self::from(value);
        match text.0.len() {
            bytes if bytes > most_bytes => {
                Err(format!("{what} has {bytes} bytes of JSON, and {} KiB is the most", most_bytes >> 10))
            }
            _ => Ok(text),
        }
    }

    /// The text of a value, if that can be a save.
    pub fn save(value: &Value) -> Result<Self, String> {
        if !value.is_object() {
            return Err("the save is not an object".to_owned());
        }
        Self::within("the save", value, MOST_SAVE_BYTES)
    }

    pub fn null() -> Self {
        Self("null".into())
    }

    pub fn as_str(&self) -> &str {
        &self.0
    }

    pub fn to_value(&self) -> Value {
        serde_json::from_str(&self.0).unwrap_or_default()
    }
}

fn levels(value: &Value) -> usize {
    match value {
        Value::Array(items) => 1 + items.iter().map(levels).max().unwrap_or(0),
        Value::Object(fields) => 1 + fields.values().map(levels).max().unwrap_or(0),
        _ => 0,
    }
}

/// An empty object, which is what is stored for a player who has no save.
impl Default for JsonText {
    fn default() -> Self {
        Self("{}".into())
    }
}

impl From<&Value> for JsonText {
    fn from(value: &Value) -> Self {
        Self(value.to_string().into())
    }
}

impl fmt::Display for JsonText {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(formatter)
    }
}

impl Serialize for JsonText {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        self.to_value().serialize(serializer)
    }
}

impl<'de> Deserialize<'de> for JsonText {
    fn deserialize<D: serde::Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        Value::deserialize(deserializer).map(|value| Self::from(&value))
    }
}
