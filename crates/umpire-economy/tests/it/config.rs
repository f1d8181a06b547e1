//! What a config may and may not say.

use serde_json::{Value, from_value, json, to_value};
use umpire_economy::{Config, Goods};

use crate::story::*;

fn faulty_key(config: Value) -> String {
    from_value::<Config>(config).unwrap().checked().unwrap_err().0
}

/// The JSON pointer of every table in `value`.
fn tables(value: &Value, path: String) -> Vec<String> {
    let Some(table) = value.as_object() else { return Vec::new() };
    let inner = table.iter().flat_map(|(key, value)| tables(value, format!("{path}/{key}")));
    inner.chain([path.clone()]).collect()
}

#[test]
fn no_config_or_grant_can_pay_gems() {
    let defaults = to_value(Config::default()).unwrap();
    let tables = tables(&defaults, String::new());
    assert!(tables.contains(&"/rhythm/rainbow".to_owned()));
    for table in tables {
        let mut config = defaults.clone();
        config.pointer_mut(&table).unwrap()["gems"] = 1.into();
        assert!(
            from_value::<Config>(config).ok().and_then(|config| config.checked().ok()).is_none(),
            "{table}"
        );
    }
    assert_eq!(faulty_key(json!({"food": {"common": [" Gems"], "uncommon": ["candy"]}})), "food.common");
    assert!(from_value::<Goods>(json!({"gems": 1})).is_err());
}

#[test]
fn a_value_that_could_not_work_is_named() {
    let crowd: Vec<_> = (0..501).map(|number| number.to_string()).collect();
    for (config, key) in [
        (json!({"energy": {"regain_seconds": 0}}), "energy.regain_seconds"),
        (json!({"day": {"utc_offset_minutes": 1_440}}), "day.utc_offset_minutes"),
        (json!({"tickets": {"life_seconds": 0}}), "tickets.life_seconds"),
        (json!({"levels": {"max": 0}}), "levels.max"),
        (json!({"rhythm": {"gold": {"food_percent": 101}}}), "rhythm.gold.food_percent"),
        (json!({"food": {"common": ["apple"], "uncommon": []}}), "food.uncommon"),
        (json!({"food": {"common": crowd, "uncommon": ["candy"]}}), "food.common"),
        (json!({"unlocks": {"watches": ["sundial"]}}), "unlocks.watches"),
    ] {
        assert_eq!(faulty_key(config), key);
    }
}

#[test]
fn a_watch_named_in_capitals_can_be_played() {
    let mut ann = given(json!({}));
    ann.configure(json!({"wind": {"watches": {"Sundial": 500}}, "unlocks": {"watches": ["Sundial"]}}));
    ann.play(&wind("sundial", "complete", 10));
    ann.then(json!({"cash_cents": 10_000}));
}

#[test]
fn the_largest_numbers_overflow_nothing() {
    let most = u32::MAX;
    let mut ann = given(json!({}));
    ann.configure(json!({
        "energy": {"max": most, "start_cost": most, "regain_seconds": 366 * 86_400},
        "levels": {"max": 1_000, "xp_base": most, "xp_growth": most},
        "bubble": {"coins": [most, most, most], "first_clear": [most, most, most]},
        "wind": {"watches": {"starter": most}, "base_seconds": 86_400, "buff_seconds": most,
            "cooldown_seconds": most, "buff_percent_per_tension": most},
    }));
    ann.play(&bubble(&[(1, "won", 3)]));
    ann.play(&bubble(&[]));
    ann.play(&wind("starter", "complete", 10));
    ann.then(json!({"coins": 2 * i64::from(most), "cash_cents": 172_800 * i64::from(most), "energy": 0}));
}
