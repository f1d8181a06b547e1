//! How a game ended, as named values. It can be stored, exported and read back without the game's rules.

use std::{borrow::Cow, fmt};

use schemars::JsonSchema;
use serde::{Deserialize, Serialize, de::Error};
use serde_json::{Map, Value};

use crate::names::same_name;

pub(crate) const SCORE: &str = "score";

/// A score, and the facts beside it.
#[derive(Debug, Clone, Eq)]
pub struct Outcome {
    /// In the order that JSON has them. The score is among them.
    pub(crate) facts: Vec<(Cow<'static, str>, Fact)>,
}

/// One value of an outcome. A module gives only numbers and flags, and reward rules use only those.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(untagged)]
pub enum Fact {
    Number(i64),
    Flag(bool),
    Word(Cow<'static, str>),
    Nothing,
    /// The outcomes of a game's parts, such as its attempts.
    Parts(Vec<Outcome>),
}

impl Outcome {
    /// An outcome with these facts, one of which must be `score`.
    pub fn new<N: Into<Cow<'static, str>>>(facts: impl IntoIterator<Item = (N, Fact)>) -> Self {
        Self { facts: facts.into_iter().map(|(name, fact)| (name.into(), fact)).collect() }
    }

    /// The final score.
    pub fn score(&self) -> u32 {
        self.fact(SCORE).and_then(|score| score.try_into().ok()).unwrap_or(0)
    }

    /// The facts apart from the score.
    pub fn others(&self) -> impl Iterator<Item = (&str, &Fact)> {
        self.facts.iter().filter(|(name, _)| name != SCORE).map(|(name, fact)| (&**name, fact))
    }

    /// The fact with exactly this name.
    pub fn get(&self, name: &str) -> Option<&Fact> {
        self.facts.iter().find(|(other, _)| other == name).map(|(_, fact)| fact)
    }

    /// A fact as a number, in which true counts as 1. Its name may be in any style, as a config's keys are.
    pub fn fact(&self, name: &str) -> Option<i64> {
        let restyled = || self.facts.iter().find(|(other, _)| same_name(name, other)).map(|(_, fact)| fact);
        match *self.get(name).or_else(restyled)? {
            Fact::Number(number) => Some(number),
            Fact::Flag(flag) => Some(flag.into()),
            _ => None,
        }
    }

    /// A fact that is a word, as the type that it names.
    pub fn word<T: std::str::FromStr>(&self, name: &str) -> Option<T> {
        if let Fact::Word(word) = self.get(name)? { word.parse().ok() } else { None }
    }

    /// The parts that a fact lists.
    pub fn parts(&self, name: &str) -> &[Self] {
        if let Some(Fact::Parts(parts)) = self.get(name) { parts } else { &[] }
    }

    /// The whole outcome as a type of a game's own, if it is one.
    pub fn parse<T: serde::de::DeserializeOwned>(&self) -> Option<T> {
        serde_json::to_value(self).and_then(serde_json::from_value).ok()
    }
}

/// The outcome of rules that failed before they gave any.
impl Default for Outcome {
    fn default() -> Self {
        Self::new([(SCORE, Fact::Number(0))])
    }
}

/// The order of the facts doesn't count.
impl PartialEq for Outcome {
    fn eq(&self, other: &Self) -> bool {
        self.facts.len() == other.facts.len()
            && self.facts.iter().all(|(name, fact)| other.get(name) == Some(fact))
    }
}

impl Serialize for Outcome {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_map(self.facts.iter().map(|(name, fact)| (name, fact)))
    }
}

impl<'de> Deserialize<'de> for Outcome {
    fn deserialize<D: serde::Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let fields = Map::<String, Value>::deserialize(deserializer)?;
        if !fields.contains_key(SCORE) {
            return Err(Error::missing_field(SCORE));
        }
        let facts = fields.into_iter().map(|(name, value)| Ok((name.into(), serde_json::from_value(value)?)));
        facts.collect::<Result<_, serde_json::Error>>().map(|facts| Self { facts }).map_err(Error::custom)
    }
}

impl JsonSchema for Outcome {
    fn schema_name() -> Cow<'static, str> {
        "Outcome".into()
    }

    fn json_schema(_: &mut schemars::SchemaGenerator) -> schemars::Schema {
        schemars::json_schema!({
            "description": "The facts of a studio's own game.",
            "type": "object",
            "properties": {SCORE: {"type": "integer", "minimum": 0}},
            "required": [SCORE],
            "additionalProperties": {"type": ["integer", "boolean"]},
        })
    }
}

impl Fact {
    /// A count.
    pub fn number(count: impl Into<i64>) -> Self {
        Self::Number(count.into())
    }

    /// One of a game's own words.
    pub fn word(word: &'static str) -> Self {
        Self::Word(word.into())
    }
}

impl fmt::Display for Fact {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Word(word) => word.fmt(formatter),
            other => serde_json::json!(other).fmt(formatter),
        }
    }
}
