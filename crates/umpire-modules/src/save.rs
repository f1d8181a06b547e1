//! A save, beside the one that a module's manifest gives a new player.

use std::mem::discriminant;

use serde_json::Value;
use umpire_core::{JsonText, Outcome, Refusal, Ruleset, names::same_name};

use crate::{Ending, Module, call::read_settled, session::fault};

/// Lays a stored save over a new player's, so that newer rules find their new keys.
fn lay_over(whole: &mut Value, stored: Value) {
    match (whole, stored) {
        (Value::Object(whole), Value::Object(stored)) => {
            stored
                .into_iter()
                .for_each(|(key, value)| lay_over(whole.entry(key).or_insert(Value::Null), value));
        }
        (whole, stored) => *whole = stored,
    }
}

/// The path of a key that a new player's save has, and this one lacks.
fn first_missing(new: &Value, save: &Value) -> Option<String> {
    let save = save.as_object()?;
    new.as_object()?.iter().find_map(|(key, new)| {
        let rest = save.get(key).map_or(Some(String::new()), |value| first_missing(new, value))?;
        Some(format!(".{key}{rest}"))
    })
}

impl Module {
    /// A stored save as these rules see it. None if they keep no save.
    pub fn whole_save(&self, stored: &JsonText) -> Option<JsonText> {
        let mut whole = self.rules.description.save.as_ref()?.to_value();
        lay_over(&mut whole, stored.to_value());
        Some(JsonText::from(&whole))
    }

    /// Reads what `settle` came to.
    pub(crate) fn read_settled(&self, answer: &str, ending: &Ending) -> Result<(Outcome, JsonText), Refusal> {
        let (outcome, save) = read_settled(answer, &ending.outcome).map_err(fault)?;
        let missing = self
            .rules
            .description
            .save
            .as_ref()
            .and_then(|new| first_missing(&new.to_value(), &save.to_value()));
        match missing {
            Some(key) => Err(fault(format!(
                "save{key} was deleted, and would come back as a new player's: set it to null or 0"
            ))),
            None => Ok((outcome, save)),
        }
    }

    /// Refuses a save from staff that the rules would misread: one with a key that is misspelt, or of another type.
    pub fn check_save(&self, save: &JsonText) -> Result<(), Refusal> {
        let game = &self.manifest().game;
        let new = self
            .rules
            .description
            .save
            .as_ref()
            .ok_or_else(|| Refusal::conflict(format!("{game} keeps no save")))?;
        let (new, save) = (new.to_value(), save.to_value());
        for (key, usual) in new.as_object().into_iter().flatten() {
            let written = save
                .as_object()
                .into_iter()
                .flatten()
                .find(|(other, _)| same_name(other, key) && new.get(other).is_none());
            if let Some((other, _)) = written {
                return Err(Refusal::malformed(format!("save: {game} spells `{other}` as `{key}`")));
            }
            let is_unlike = |value: &Value| !value.is_null() && discriminant(value) != discriminant(usual);
            if !usual.is_null() && save.get(key).is_some_and(is_unlike) {
                return Err(Refusal::malformed(format!(
                    "save: `{key}` is of another type than a new player's, which is {usual}"
                )));
            }
        }
        Ok(())
    }
}
