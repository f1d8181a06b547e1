//! The configs that a ledger has run under, and their ids.

use std::{collections::BTreeMap, fmt, str::FromStr, sync::Arc};

use bincode::{Decode, Encode};
use umpire_games::text_in_json;
use umpire_protocol::Refusal;

use crate::Config;

/// Names a config: the start of the BLAKE3 hash of its text.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Encode, Decode)]
pub struct ConfigId {
    pub hash: [u8; 8],
}

impl ConfigId {
    /// The id of a config's text.
    pub fn of(text: &str) -> Self {
        Self { hash: short_hash(text.as_bytes()) }
    }
}

pub(crate) fn short_hash(bytes: &[u8]) -> [u8; 8] {
    let hash = blake3::hash(bytes);
    std::array::from_fn(|index| hash.as_bytes()[index])
}

impl fmt::Display for ConfigId {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{:016x}", u64::from_be_bytes(self.hash))
    }
}

impl FromStr for ConfigId {
    type Err = std::num::ParseIntError;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        u64::from_str_radix(text, 16).map(|number| Self { hash: number.to_be_bytes() })
    }
}

text_in_json!(ConfigId, "config id", "pattern": "^[0-9a-f]{16}$");

/// Every config that has been in force, for a session is paid by the one that it started under.
#[derive(Debug, Clone)]
pub struct Configs {
    known: BTreeMap<ConfigId, Arc<Config>>,
    current: (ConfigId, Arc<Config>),
}

impl Default for Configs {
    fn default() -> Self {
        let config = Arc::new(Config::default());
        let current = (ConfigId::of(&config.to_text()), config);
        Self { known: [current.clone()].into(), current }
    }
}

impl Configs {
    /// Puts a config in force.
    pub fn adopt(&mut self, text: &str) -> Result<(), Refusal> {
        let config = serde_json::from_str(text).map_err(|error| {
            Refusal::malformed(format!(
                "the ledger holds a config that only a newer Umpire can read ({error}): upgrade Umpire"
            ))
        })?;
        self.current = (ConfigId::of(text), Arc::new(config));
        self.known.insert(self.current.0, self.current.1.clone());
        Ok(())
    }

    /// The config in force.
    pub fn current(&self) -> &Config {
        &self.current.1
    }

    /// The id of the config in force.
    pub fn current_id(&self) -> ConfigId {
        self.current.0
    }

    /// A config that has been in force.
    pub fn get(&self, id: ConfigId) -> Result<&Config, Refusal> {
        let config = self.known.get(&id).map(Arc::as_ref);
        config.ok_or_else(|| {
            Refusal::unavailable(format!("config {id} is missing from the projections: rebuild them"))
        })
    }
}
