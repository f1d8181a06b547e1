//! The difference between two configs, in a form that can be laid over a third.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value, json};

use crate::Config;

/// The keys that one change sets or removes, with their values before and after it.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct ConfigPatch {
    before: Value,
    after: Value,
}

impl ConfigPatch {
    /// What turns `before` into `after`.
    pub fn between(before: &Config, after: &Config) -> Self {
        let mut patch = Self { before: json!(before), after: json!(after) };
        drop_unchanged(&mut patch.before, &mut patch.after);
        patch
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.before == self.after
    }

    /// The part of it that declares new assets, if it declares any.
    pub(crate) fn new_assets(&self) -> Option<Self> {
        let mut assets = self.after["assets"].as_object()?.clone();
        assets.retain(|name, _| self.before["assets"].get(name).is_none());
        (!assets.is_empty()).then(|| Self { before: json!({"assets": {}}), after: json!({"assets": assets}) })
    }

    /// The JSON that the ledger stores.
    pub fn to_text(&self) -> String {
        json!(self).to_string()
    }

    /// `config` with this change made, and every other key as it was. The result has not been checked.
    pub fn over(&self, config: &Config) -> Result<Config, serde_json::Error> {
        let mut merged = json!(config);
        merge(&self.before, &self.after, &mut merged);
        serde_json::from_value(merged)
    }
}

fn drop_unchanged(before: &mut Value, after: &mut Value) {
    let (Value::Object(before), Value::Object(after)) = (before, after) else { return };
    before.retain(|key, old| {
        let Some(new) = after.get_mut(key) else { return true };
        if old == new {
            after.swap_remove(key);
            return false;
        }
        drop_unchanged(old, new);
        true
    });
}

/// A three-way merge. Where both sides have changed the same value, `after` wins.
fn merge(before: &Value, after: &Value, current: &mut Value) {
    match (before, after, &mut *current) {
        _ if before == after => {}
        (Value::Object(before), Value::Object(after), Value::Object(current)) => {
            merge_tables(before, after, current);
        }
        (Value::Array(before), Value::Array(after), Value::Array(current)) => {
            merge_lists(before, after, current)
        }
        _ => *current = after.clone(),
    }
}

fn merge_tables(before: &Map<String, Value>, after: &Map<String, Value>, current: &mut Map<String, Value>) {
    current.retain(|key, _| after.contains_key(key) || !before.contains_key(key));
    for (key, new) in after {
        let old = before.get(key).unwrap_or(&Value::Null);
        match current.get_mut(key) {
            Some(value) => merge(old, new, value),
            // The table has been removed since, and a few of its keys can't bring it back.
            None if old.is_object() || old == new => {}
            None => drop(current.insert(key.clone(), new.clone())),
        }
    }
}

/// A game's rewards are one list, and changing one rule must leave the others free to change, move, come and go.
fn merge_lists(before: &[Value], after: &[Value], current: &mut Vec<Value>) {
    if before == current.as_slice() {
        *current = after.to_vec();
        return;
    }
    // A number is known only by its place, as are the coins for one, two and three stars.
    if before.iter().any(Value::is_number) {
        return before.iter().zip(after).zip(current).for_each(|((old, new), value)| merge(old, new, value));
    }
    let (before, after) = (by_identity(before), by_identity(after));
    let mut merged = by_identity(current);
    let mut added = after.iter().filter(|(identity, _)| !before.contains_key(*identity));
    for (identity, old) in &before {
        // A rule that has gone while another came was edited into that one. A name is only there or not.
        let new = after
            .get(identity)
            .or_else(|| old.is_object().then(|| added.next()).flatten().map(|(_, new)| new));
        match (merged.get_mut(identity), new) {
            (Some(value), Some(new)) => merge(old, new, value),
            (Some(_), None) => drop(merged.shift_remove(identity)),
            (None, _) => {}
        }
    }
    merged.extend(added.map(|(identity, new)| (identity.clone(), new.clone())));
    *current = merged.into_values().collect();
}

/// A list's items in order, each under what it is known by. A reward rule is known by all but its amounts and its chance.
fn by_identity(items: &[Value]) -> Map<String, Value> {
    let mut seen = BTreeMap::<String, u32>::new();
    let identify = |item: &Value| {
        let identity = match item["pay"].as_object() {
            Some(pay) => {
                json!([item["when"], item["per"], item["once"], Vec::from_iter(pay.keys())]).to_string()
            }
            None => item.to_string(),
        };
        let count = seen.entry(identity.clone()).or_default();
        *count += 1;
        (format!("{identity} {count}"), item.clone())
    };
    items.iter().map(identify).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_change_leaves_what_it_did_not_touch() {
        let rule = |fact: &str, coins: u32| json!({"when": fact, "pay": {"coins": coins}});
        let usual = json!([rule("won", 5), rule("fast", 1)]);
        let doubled = json!([rule("won", 5), rule("fast", 2)]);
        for (before, after, current, expected) in [
            (
                json!({"a": 1, "b": 1}),
                json!({"a": 2, "b": 1}),
                json!({"a": 1, "b": 7}),
                json!({"a": 2, "b": 7}),
            ),
            (json!({"a": 1}), json!({}), json!({"a": 3, "b": 7}), json!({"b": 7})),
            (json!({"game": {"a": 1}}), json!({"game": {"a": 2}}), json!({}), json!({})),
            (json!([5, 10, 20]), json!([5, 10, 40]), json!([7, 10, 20]), json!([7, 10, 40])),
            (
                usual.clone(),
                doubled.clone(),
                json!([rule("new", 3), rule("won", 7), rule("fast", 1)]),
                json!([rule("new", 3), rule("won", 7), rule("fast", 2)]),
            ),
            (
                usual.clone(),
                doubled.clone(),
                json!([rule("fast", 3), rule("new", 3), rule("won", 7)]),
                json!([rule("fast", 2), rule("new", 3), rule("won", 7)]),
            ),
            (usual.clone(), doubled.clone(), json!([rule("won", 5)]), json!([rule("won", 5)])),
            (
                usual.clone(),
                json!([rule("won", 5), rule("faster", 1), rule("bonus", 4)]),
                json!([rule("won", 7), rule("fast", 3)]),
                json!([rule("won", 7), rule("faster", 3), rule("bonus", 4)]),
            ),
            // Both changed the same rule, which must not then pay twice.
            (
                usual,
                doubled,
                json!([rule("won", 7), rule("fast", 9)]),
                json!([rule("won", 7), rule("fast", 2)]),
            ),
        ] {
            let (mut before, mut after, mut current) = (before, after, current);
            drop_unchanged(&mut before, &mut after);
            merge(&before, &after, &mut current);
            assert_eq!(current, expected);
        }
    }
}
