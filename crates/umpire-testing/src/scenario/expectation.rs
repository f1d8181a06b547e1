//! A step's `expect`: how the step's results differ from it, and what blessing makes of it.

use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Map, Value, json};
use umpire_core::{Code, names::same_name};

use super::{Scenario, Seen, time};
use crate::drift::{self, Drift, field};

/// These list all that there is of something, so one that an expectation leaves out is expected to be none.
const WHOLE_MAPS: [&str; 5] = ["food", "assets", "stars", "best_scores", "prize"];

/// What blessing records where a scenario leaves that open.
const USUAL: [(&str, &[&str]); 4] = [
    ("start", &["rewarded", "energy_spent"]),
    ("receipt", &["status", "reason", "payment", "reward"]),
    ("player", &["coins", "cash_cents", "xp", "level", "energy", "food", "assets", "rewarded_plays_left"]),
    ("board", &["rank", "prize"]),
];

/// What a step should come to. Only the fields that are given are compared.
#[derive(Default, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, expecting = "an expectation, such as {\"player\": {\"coins\": 5}}")]
pub struct Expect {
    /// The code of the step's refusal. Without this, it must not be refused.
    refused: Option<Code>,
    /// Any of `rewarded`, `energy_spent`, `setup` and `expires_at`.
    start: Option<Map<String, Value>>,
    /// Any fields of the receipt of the session that was played or corrected.
    receipt: Option<Map<String, Value>>,
    /// Any fields of the player after the step, as `GET /v1/me` has them.
    player: Option<Map<String, Value>>,
    /// Any of `rank`, `values` and `prize`, on the board that was last closed.
    board: Option<Map<String, Value>>,
}

impl Expect {
    fn parts(&self) -> impl Iterator<Item = (&'static str, &Map<String, Value>)> {
        let parts = USUAL.iter().zip([&self.start, &self.receipt, &self.player, &self.board]);
        parts.filter_map(|(&(name, _), part)| Some((name, part.as_ref()?)))
    }

    fn is_blank(&self) -> bool {
        self.refused.is_none() && self.parts().next().is_none()
    }

    fn drift(&self, seen: &Seen) -> Vec<Drift> {
        let mut expected = json!({"refused": self.refused});
        let mut actual = Value::Object(seen.results.clone());
        actual["refused"] = match &seen.refusal {
            None => Value::Null,
            Some((refusal, false)) if Some(refusal.code) == self.refused => json!(refusal.code),
            Some((refusal, false)) => format!("{}: {refusal}", refusal.code).into(),
            Some((refusal, true)) => format!("{} before its last time: {refusal}", refusal.code).into(),
        };
        self.parts().for_each(|(name, part)| expected[name] = part.clone().into());
        time::spell_out(&mut expected);
        count_absent_as_none(&mut expected, &mut actual);
        drift::between(&expected, &actual)
    }

    /// The same fields, with the values that were seen. A part that is left empty gets the usual ones.
    fn blessed(&self, seen: &Seen) -> Map<String, Value> {
        let mut blessed = Map::new();
        blessed.extend(seen.refusal.iter().map(|(refusal, _)| ("refused".to_owned(), json!(refusal.code))));
        for (name, usual) in USUAL {
            let given = self.parts().find(|&(part, _)| part == name).map(|(_, part)| part);
            let Some(Value::Object(actual)) = seen.results.get(name) else { continue };
            let part = match given {
                Some(given) if !given.is_empty() => refreshed(given, actual),
                None if !self.is_blank() => continue,
                _ => usual.iter().map(|&field| (field.to_owned(), actual[field].clone())).collect(),
            };
            blessed.insert(name.to_owned(), part.into());
        }
        // As when all that it expected was a refusal that no longer comes.
        if blessed.is_empty() { Self::default().blessed(seen) } else { blessed }
    }
}

fn is_whole_map(name: &str) -> bool {
    WHOLE_MAPS.iter().any(|map| same_name(name, map))
}

fn count_absent_as_none(expected: &mut Value, actual: &mut Value) {
    let (Value::Object(expected), Value::Object(actual)) = (expected, actual) else { return };
    for (name, expected) in expected {
        let Some((_, actual)) = actual.iter_mut().find(|(other, _)| same_name(name, other)) else { continue };
        match (expected, actual) {
            (Value::Object(expected), Value::Object(actual)) if is_whole_map(name) => {
                add_zeros(expected, actual);
                add_zeros(actual, expected);
            }
            // An object with no fields would be compared with nothing.
            (expected, actual) if *expected == json!({}) && actual.is_object() && expected != actual => {
                *expected = "some fields, which `umpire fixtures bless` can record".into();
            }
            (expected, actual) => count_absent_as_none(expected, actual),
        }
    }
}

fn add_zeros(to: &mut Map<String, Value>, from: &Map<String, Value>) {
    for name in from.keys() {
        if field(to, name).is_none() {
            to.insert(name.clone(), 0.into());
        }
    }
}

/// A misspelt field is kept as it is, so that the scenario goes on failing until somebody mends it.
fn refreshed(given: &Map<String, Value>, actual: &Map<String, Value>) -> Map<String, Value> {
    let refresh = |(name, given): (&String, &Value)| {
        let value = match (given, field(actual, name)) {
            (Value::Object(given), Some(Value::Object(actual)))
                if !given.is_empty() && !is_whole_map(name) =>
            {
                refreshed(given, actual).into()
            }
            (_, found) => found.unwrap_or(given).clone(),
        };
        (name.clone(), value)
    };
    given.iter().map(refresh).collect()
}

impl Scenario {
    /// Whether nothing could fail it but a refusal, or a step's `expect` is waiting to be blessed.
    pub fn is_unblessed(&self) -> bool {
        let mut expectations = self.steps.iter().filter_map(|step| step.expect.as_ref()).peekable();
        expectations.peek().is_none() || expectations.any(Expect::is_blank)
    }

    /// Every field that is not as expected, in the order of the steps.
    pub fn drift(&self, seen: &[Seen]) -> Vec<Drift> {
        let mut found = Vec::new();
        for (index, (step, seen)) in self.steps.iter().zip(seen).enumerate() {
            for mut drift in step.expect.as_ref().unwrap_or(&Expect::default()).drift(seen) {
                drift.field = format!("steps[{index}].{}", drift.field);
                found.push(drift);
            }
        }
        found
    }

    /// The new `expect` of each step that needs one, by its index.
    pub fn blessings(&self, seen: &[Seen]) -> Vec<(usize, Map<String, Value>)> {
        let is_new = self.steps.iter().all(|step| step.expect.is_none());
        let bless = |(index, (step, seen)): (usize, (&super::Step, &Seen))| {
            let blessed = match &step.expect {
                Some(expect) if expect.is_blank() || !expect.drift(seen).is_empty() => expect.blessed(seen),
                None if is_new || seen.refusal.is_some() => Expect::default().blessed(seen),
                _ => return None,
            };
            Some((index, blessed))
        };
        self.steps.iter().zip(seen).enumerate().filter_map(bless).collect()
    }
}
