//! Changing some keys of a config, and leaving the rest.

use std::collections::BTreeMap;

use serde::de::DeserializeOwned;
use serde_json::{Map, Value, json};
use umpire_core::{json, names::folded};
use umpire_games::economy::{Fault, Settings};

use crate::Config;

impl Config {
    /// This config, with the `given` keys changed.
    pub fn changed_by(&self, given: Map<String, Value>) -> Result<Self, Fault> {
        let Ok(Value::Object(mut all)) = serde_json::to_value(self) else {
            unreachable!("the config is a table")
        };
        let known: Vec<String> = all.keys().cloned().collect();
        merge(&mut all, given);
        if let Some(unknown) = all.keys().find(|key| !known.contains(key)) {
            return Err((
                unknown.clone(),
                format!("unknown key `{unknown}`, expected one of {}", known.join(", ")),
            ));
        }
        // serde can't say where a fault is among flattened keys, so those are read by themselves first.
        let mut settings = json!(self.settings);
        settings.as_object_mut().into_iter().flatten().for_each(|(key, value)| value.clone_from(&all[key]));
        typed::<Settings>("", settings)?;
        typed::<Self>("", all.into())?.checked()
    }
}

/// Lays `given` over `all`, table by table, so that one key can be changed without repeating its neighbours.
pub fn merge(all: &mut Map<String, Value>, given: Map<String, Value>) {
    let spelling = |key: &String| (folded(key).collect::<Vec<_>>(), key.clone());
    let known: BTreeMap<_, _> = all.keys().map(spelling).collect();
    for (key, value) in given {
        let key = known.get(&folded(&key).collect::<Vec<_>>()).cloned().unwrap_or(key);
        match (all.entry(key).or_insert(Value::Null), value) {
            (Value::Object(all), Value::Object(given)) => merge(all, given),
            (slot, value) => *slot = value,
        }
    }
}

/// Reads a part of a config. An error's key begins with `prefix`.
pub fn typed<T: DeserializeOwned>(prefix: &str, value: Value) -> Result<T, Fault> {
    serde_path_to_error::deserialize(value).map_err(|error| {
        let key = format!("{prefix}{}", error.path());
        (
            key.trim_end_matches('.').to_owned(),
            json::plain_words(&error.inner().to_string()).replace("unknown field", "unknown key"),
        )
    })
}
