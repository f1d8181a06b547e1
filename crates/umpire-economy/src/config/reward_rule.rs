//! One of a game's reward rules, as the config has it.

use std::{collections::BTreeMap, fmt};

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use umpire_core::section;

section!(
    /// Pays for an outcome.
    RewardRule {
        /// The least that each of these facts must be, or its `min` and `max`. True counts as 1.
        when: BTreeMap<String, Condition> = BTreeMap::new(),
        /// One fact, and a step. The rule pays once for each whole step.
        per: BTreeMap<String, u32> = BTreeMap::new(),
        /// Assets, coins, xp or cash_cents.
        pay: BTreeMap<String, u32> = BTreeMap::new(),
        /// Whether it pays each player only once, for life.
        once: bool = false,
        chance_percent: Percent = Percent::whole(100),
        /// In place of `pay`: one of these is drawn.
        #[serde(skip_serializing_if = "Vec::is_empty")]
        one_of: Vec<Prize> = Vec::new(),
    }
);

section!(
    /// What a draw may come to.
    Prize {
        /// Its chance is this, over the sum of all the weights.
        weight: u32 = 1,
        /// It may be empty, for a blank.
        pay: BTreeMap<String, u32> = BTreeMap::new(),
    }
);

impl RewardRule {
    pub(crate) fn facts(&self) -> impl Iterator<Item = &String> {
        self.when.keys().chain(self.per.keys())
    }

    /// The names of all that it can pay.
    pub fn paid_names(&self) -> impl Iterator<Item = &String> {
        self.pay.keys().chain(self.one_of.iter().flat_map(|prize| prize.pay.keys()))
    }
}

/// The values of a fact that meet a rule.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(from = "WrittenCondition", into = "WrittenCondition")]
pub struct Condition {
    pub min: Option<i64>,
    pub max: Option<i64>,
}

#[derive(Serialize, Deserialize, JsonSchema)]
#[serde(
    untagged,
    deny_unknown_fields,
    expecting = "expected a whole number, true, false, or a range such as { min = 1, max = 9 }"
)]
enum WrittenCondition {
    AtLeast(i64),
    Is(bool),
    Within {
        #[serde(default, skip_serializing_if = "Option::is_none")]
        min: Option<i64>,
        #[serde(default, skip_serializing_if = "Option::is_none")]
        max: Option<i64>,
    },
}

impl From<WrittenCondition> for Condition {
    fn from(written: WrittenCondition) -> Self {
        match written {
            WrittenCondition::AtLeast(least) => Self::at_least(least),
            WrittenCondition::Is(true) => Self::at_least(1),
            WrittenCondition::Is(false) => Self { min: Some(0), max: Some(0) },
            WrittenCondition::Within { min, max } => Self { min, max },
        }
    }
}

impl From<Condition> for WrittenCondition {
    fn from(condition: Condition) -> Self {
        condition.only_least().map_or(Self::Within { min: condition.min, max: condition.max }, Self::AtLeast)
    }
}

impl Condition {
    pub fn at_least(least: i64) -> Self {
        Self { min: Some(least), max: None }
    }

    /// Its `min`, if it has no `max`.
    pub fn only_least(self) -> Option<i64> {
        self.min.filter(|_| self.max.is_none())
    }

    pub(crate) fn is_met_by(self, value: i64) -> bool {
        self.min.is_none_or(|min| min <= value) && self.max.is_none_or(|max| value <= max)
    }
}

impl fmt::Display for Condition {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match (self.min, self.max) {
            (Some(min), Some(max)) if min == max => write!(formatter, "exactly {min}"),
            (Some(min), Some(max)) => write!(formatter, "from {min} to {max}"),
            (Some(min), None) => write!(formatter, "at least {min}"),
            (None, Some(max)) => write!(formatter, "at most {max}"),
            (None, None) => "of any value".fmt(formatter),
        }
    }
}

/// A chance in percent, with up to four decimal places.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Deserialize, JsonSchema)]
#[serde(try_from = "f64")]
#[schemars(with = "f64", inline)]
pub struct Percent {
    pub millionths: u32,
}

const MILLIONTHS_IN_PERCENT: u32 = 10_000;

impl Percent {
    pub const fn whole(percent: u32) -> Self {
        Self { millionths: percent.saturating_mul(MILLIONTHS_IN_PERCENT) }
    }

    /// The number, unless it has a fraction.
    pub fn as_whole(self) -> Option<u32> {
        self.millionths
            .is_multiple_of(MILLIONTHS_IN_PERCENT)
            .then_some(self.millionths / MILLIONTHS_IN_PERCENT)
    }

    fn as_f64(self) -> f64 {
        f64::from(self.millionths) / f64::from(MILLIONTHS_IN_PERCENT)
    }
}

impl TryFrom<f64> for Percent {
    type Error = String;

    fn try_from(number: f64) -> Result<Self, String> {
        if !(0.0..=100.0).contains(&number) {
            return Err(format!("{number} is not within 0 to 100"));
        }
        let percent = Self { millionths: (number * f64::from(MILLIONTHS_IN_PERCENT)).round() as u32 };
        if percent.as_f64() != number {
            return Err(format!("{number} has more than four decimal places"));
        }
        Ok(percent)
    }
}

/// A whole number is written without a point, because a config is known by the hash of its text.
impl Serialize for Percent {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match self.as_whole() {
            Some(whole) => serializer.serialize_u32(whole),
            None => serializer.serialize_f64(self.as_f64()),
        }
    }
}

impl fmt::Display for Percent {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.as_f64().fmt(formatter)
    }
}
