//! The two parts of the rules that draw from the hidden seed and are no part of a play: the dealer, and `settle`.

use serde::Deserialize;
use serde_json::{Map, Value, json};
use umpire_core::{Input, JsonText, Outcome, Seed, Setup, Stream};

use crate::{
    fault::excerpt,
    manifest::Description,
    module::Rules,
    outcome,
    protocol::{Function, Request, Step},
};

const MOST_REPLY_BYTES: usize = 4 << 10;

/// A request to one of them. Neither keeps anything from one call to the next.
pub(crate) struct Call {
    function: Function,
    key: [u32; 8],
    text: String,
}

/// The key of one of a seed's streams, as a module is given it.
pub(crate) fn key_of(seed: &Seed, purpose: &str) -> [u32; 8] {
    let bytes = Stream::key(seed, purpose);
    std::array::from_fn(|word| u32::from_le_bytes(bytes.as_chunks().0[word]))
}

impl Call {
    /// Asks for the dealer's replies to a log, but for the first `from`.
    pub(crate) fn deal<'a>(
        description: &Description,
        hidden_seed: &Seed,
        setup: &Setup,
        log: impl Iterator<Item = &'a Input>,
        from: usize,
    ) -> Self {
        let dealt = log.filter(|input| description.is_dealt(input));
        let inputs = Vec::from_iter(dealt.map(|input| description.manifest.name(input)));
        let text = format!(r#"{{"setup":{},"inputs":{},"from":{from}}}"#, setup.json(), json!(inputs));
        Self { function: Function::Deal, key: key_of(hidden_seed, "rules/dealer"), text }
    }

    pub(crate) fn settle(
        hidden_seed: &Seed,
        setup: &Setup,
        save: &JsonText,
        outcome: &Outcome,
        day: i64,
        rewarded: bool,
    ) -> Self {
        let (outcome, setup) = (json!(outcome), setup.json());
        let text = format!(
            r#"{{"save":{save},"outcome":{outcome},"setup":{setup},"day":{day},"rewarded":{rewarded}}}"#
        );
        Self { function: Function::Settle, key: key_of(hidden_seed, "rules/settle"), text }
    }

    pub(crate) fn request(&self, rules: &Rules) -> Request {
        let mut request = Request::new();
        request.push(&Step::Call(
            rules.code.name.as_str().into(),
            self.key,
            self.function,
            self.text.as_str().into(),
        ));
        request
    }
}

/// Reads the dealer's answer, which must have `count` replies.
pub(crate) fn read_replies(answer: &str, count: usize) -> Result<Vec<JsonText>, String> {
    let replies = serde_json::from_str::<Vec<Value>>(answer).ok().filter(|replies| replies.len() == count);
    let replies =
        replies.ok_or_else(|| format!("the dealer didn't reply to each input: {}", excerpt(answer)))?;
    replies.iter().map(|reply| JsonText::within("the dealer's reply", reply, MOST_REPLY_BYTES)).collect()
}

/// Reads the answer of `settle`: the outcome with its further facts, and the new save.
pub(crate) fn read_settled(answer: &str, played: &Outcome) -> Result<(Outcome, JsonText), String> {
    #[derive(Deserialize)]
    struct Settled {
        save: Value,
        facts: Map<String, Value>,
    }

    let Settled { save, facts } = serde_json::from_str(answer)
        .map_err(|error| format!("`settle` didn't give a save and facts: {}", excerpt(&error.to_string())))?;
    Ok((outcome::with_facts(played, facts)?, JsonText::save(&save)?))
}
