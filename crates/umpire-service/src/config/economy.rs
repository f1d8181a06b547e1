//! Reads and compares the economy's configs.

use std::collections::BTreeSet;

use serde_json::{Value, json};
use umpire_api::Difference;
use umpire_core::Refusal;
use umpire_economy::Config;

use super::Settings;

/// Reads a config as the ledger stores it.
pub(crate) fn read_config(text: &str) -> Result<Config, Refusal> {
    serde_json::from_str(text).map_err(|error| {
        Refusal::unavailable(format!("this process can't read the config, and may need upgrading: {error}"))
    })
}

/// Each key whose value differs.
pub(crate) fn differences(before: &Config, after: &Config) -> Vec<Difference> {
    let mut found = Vec::new();
    compare("", &json!(before), &json!(after), &mut found);
    found
}

fn compare(key: &str, before: &Value, after: &Value, found: &mut Vec<Difference>) {
    match (before, after) {
        _ if before == after => {}
        (Value::Object(old), Value::Object(new)) => {
            for name in old.keys().chain(new.keys()).collect::<BTreeSet<_>>() {
                compare(format!("{key}.{name}").trim_start_matches('.'), &before[name], &after[name], found);
            }
        }
        _ => found.push(Difference { key: key.to_owned(), before: before.clone(), after: after.clone() }),
    }
}

impl Settings {
    /// The file's economy, as the successor of `before`. A ledger from before `built_in` offers every built-in game
    /// beside its own, and its players may depend on them. So only that key turns them off there.
    pub fn economy_after(&self, before: &Config) -> Config {
        let mut economy = self.economy.clone();
        if !self.sets_built_in && before.has_own_games() && before.built_in == Config::default().built_in {
            economy.built_in.clone_from(&before.built_in);
        }
        economy
    }
}
