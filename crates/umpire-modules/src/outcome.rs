//! Reads and checks a module's outcome, and its report of timing.

use serde_json::{Map, Value};
use umpire_core::{Fact, MAX_AMOUNT, MAX_INPUTS, Outcome, Timing};

use crate::{fault::excerpt, manifest::check_name};

const MOST_FACTS: usize = 32;
/// Far more than that many facts take, and little enough to parse without a thought for memory.
const MOST_BYTES: usize = 16 << 10;

fn too_many() -> String {
    format!("the outcome has over {MOST_FACTS} facts")
}

pub(crate) fn read(text: &str) -> Result<Outcome, String> {
    if text.len() > MOST_BYTES {
        return Err(too_many());
    }
    let mut fields: Map<String, Value> =
        serde_json::from_str(text).map_err(|_| format!("the outcome is not an object: {}", excerpt(text)))?;
    let score = fields.remove("score").ok_or("the outcome has no `score`")?;
    let score: u32 = score.as_u64().and_then(|score| score.try_into().ok()).ok_or_else(|| {
        format!("the score is {}, and not a whole number from 0 to {}", excerpt(&score.to_string()), u32::MAX)
    })?;
    with_facts(&Outcome::new([("score", Fact::number(score))]), fields)
}

/// An outcome with some more facts.
pub(crate) fn with_facts(outcome: &Outcome, mut fields: Map<String, Value>) -> Result<Outcome, String> {
    let mut facts = vec![("score".to_owned(), Fact::number(outcome.score()))];
    facts.extend(outcome.others().map(|(name, fact)| (name.to_owned(), fact.clone())));
    if facts.len() + fields.len() > MOST_FACTS {
        return Err(too_many());
    }
    fields.sort_keys();
    for (name, value) in fields {
        if outcome.get(&name).is_some() {
            return Err(format!("`settle` gives the fact {name}, which the outcome already has"));
        }
        check_name("fact", &name)?;
        let number = value.as_i64().filter(|number| (-MAX_AMOUNT..=MAX_AMOUNT).contains(number));
        let fact = number.map(Fact::Number).or(value.as_bool().map(Fact::Flag)).ok_or_else(|| {
            format!("the fact {name} is {}, and not a whole number or a boolean", excerpt(&value.to_string()))
        })?;
        facts.push((name, fact));
    }
    Ok(Outcome::new(facts))
}

pub(crate) fn read_timing(text: &str) -> Result<Option<Timing>, String> {
    // An error takes at most seven characters with its comma.
    if text.len() > 8 * MAX_INPUTS {
        return Err(format!(
            "the timing has more errors than a replay can have inputs, which is {MAX_INPUTS}"
        ));
    }
    serde_json::from_str(text).map_err(|error| {
        format!(
            "the timing is not `window_ms` and `errors_ms` in whole milliseconds: {}",
            excerpt(&error.to_string())
        )
    })
}
