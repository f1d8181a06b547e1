//! The form in which the ledger keeps a config.

use serde_json::Value;

use crate::Config;

/// The keys of the first release, by section. It wrote them all, so they always are written.
const FIRST_KEYS: [(&str, &[&str]); 10] = [
    ("energy", &["max", "start_cost", "regain_seconds"]),
    ("day", &["rewarded_plays", "free_plays", "utc_offset_minutes"]),
    ("tickets", &["life_seconds"]),
    ("levels", &["max", "xp_base", "xp_growth"]),
    ("unlocks", &["songs", "pets", "ember_completions", "bubble_level", "watches"]),
    ("rhythm", &["bronze", "silver", "gold", "rainbow"]),
    ("food", &["common", "uncommon"]),
    ("bubble", &["coins", "first_clear"]),
    (
        "wind",
        &[
            "watches",
            "min_base_cents",
            "base_seconds",
            "buff_seconds",
            "cooldown_seconds",
            "buff_base_percent",
            "buff_percent_per_tension",
            "buff_max_percent",
        ],
    ),
    ("review", &["hold"]),
];

impl Config {
    /// The config as JSON. A key that is newer than the first release is left out while it has its default.
    ///
    /// So an upgrade alone commits no new config, which the release before it could not read.
    pub fn to_text(&self) -> String {
        let as_json =
            |config: &Self| serde_json::to_value(config).expect("every map in the config has text keys");
        let mut config = as_json(self);
        leave_out_new_defaults(&mut config, &as_json(&Self::default()));
        config.to_string()
    }
}

fn leave_out_new_defaults(config: &mut Value, defaults: &Value) {
    let Value::Object(sections) = config else { return };
    sections.retain(|name, section| {
        let Some((_, first_keys)) = FIRST_KEYS.iter().find(|(first, _)| first == name) else {
            return *section != defaults[name];
        };
        if let Value::Object(keys) = section {
            keys.retain(|key, value| first_keys.contains(&key.as_str()) || *value != defaults[name][key]);
        }
        true
    });
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    #[test]
    fn a_new_key_is_written_only_once_it_is_changed() {
        let defaults = json!({"energy": {"max": 50, "new": 1}, "games": {}});
        let mut config = defaults.clone();
        super::leave_out_new_defaults(&mut config, &defaults);
        assert_eq!(config, json!({"energy": {"max": 50}}));

        let changed = json!({"energy": {"max": 50, "new": 2}, "games": {"dice": {}}});
        let mut config = changed.clone();
        super::leave_out_new_defaults(&mut config, &defaults);
        assert_eq!(config, changed);
    }
}
