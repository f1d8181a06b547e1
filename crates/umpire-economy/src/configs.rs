//! The configs that a ledger has run under, and their ids.

use std::{collections::BTreeMap, fmt, str::FromStr, sync::Arc};

use bincode::{Decode, Encode};
use umpire_games::text_in_json;
use umpire_protocol::{Instant, Refusal};

use crate::{Config, Event};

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

/// When a config is in force.
#[derive(Debug, Clone, Copy)]
struct Term {
    id: ConfigId,
    recorded_at: Instant,
    from: Option<Instant>,
    until: Option<Instant>,
    /// Whether a process brought it as it started, and not staff.
    is_from_file: bool,
}

impl Term {
    fn begins(&self) -> Instant {
        self.from.unwrap_or(self.recorded_at)
    }

    fn covers(&self, now: Instant) -> bool {
        self.from.is_none_or(|from| from <= now) && self.until.is_none_or(|until| now < until)
    }

    /// Whether this stays in force over one that comes later in the log. What staff applied is the same in every shard, so
    /// it outranks any one process's file.
    fn outranks(&self, later: &Self) -> bool {
        !self.is_from_file && (later.is_from_file || self.from.is_some_and(|from| from > later.begins()))
    }
}

/// Every config that a shard has had, for a session is paid by the one that it started under.
#[derive(Debug, Clone)]
pub struct Configs {
    known: BTreeMap<ConfigId, Arc<Config>>,
    /// In the log's order.
    terms: Vec<Term>,
    current: (ConfigId, Arc<Config>),
}

impl Default for Configs {
    fn default() -> Self {
        let config = Arc::new(Config::default());
        let current = (ConfigId::of(&config.to_text()), config);
        Self { known: [current.clone()].into(), terms: Vec::new(), current }
    }
}

impl Configs {
    /// Takes in an event, if it brings a config.
    pub fn evolve(&mut self, at: Instant, event: &Event) -> Result<(), Refusal> {
        let (text, from, until) = match event {
            Event::Configured { config, .. } => (config, None, None),
            Event::Applied(applied) => (&applied.config, applied.from, applied.until),
            _ => return Ok(()),
        };
        let config = serde_json::from_str(text).map_err(|error| {
            Refusal::malformed(format!(
                "the ledger holds a config that only a newer Umpire can read ({error}): upgrade Umpire"
            ))
        })?;
        let id = ConfigId::of(text);
        self.known.insert(id, Arc::new(config));
        // A shard's first config is where it starts from, even for a look at an earlier moment.
        let recorded_at = if self.terms.is_empty() { Instant::MIN } else { at };
        self.terms.push(Term {
            id,
            recorded_at,
            from,
            until,
            is_from_file: matches!(event, Event::Configured { .. }),
        });
        self.select(at);
        Ok(())
    }

    /// Takes in a config that no event has brought, for [`Self::force`].
    pub fn add(&mut self, config: Arc<Config>) -> ConfigId {
        let id = ConfigId::of(&config.to_text());
        self.known.insert(id, config);
        id
    }

    /// Makes a known config the current one, until the next [`Self::select`].
    pub fn force(&mut self, id: ConfigId) {
        self.current = (id, self.known[&id].clone());
    }

    fn in_force(&self, now: Instant, recorded_by: Instant) -> Option<&Term> {
        let terms = self.terms.iter().filter(|term| term.covers(now) && term.recorded_at <= recorded_by);
        terms.reduce(|best, later| if best.outranks(later) { best } else { later })
    }

    /// Makes the config that is in force at `now` the current one.
    pub fn select(&mut self, now: Instant) {
        if let Some(&Term { id, .. }) =
            self.in_force(now, Instant::MAX).filter(|term| term.id != self.current.0)
        {
            self.current = (id, self.known[&id].clone());
        }
    }

    /// When the config that is in force at `now` is due to end, if it is.
    pub fn ends_at(&self, now: Instant) -> Option<Instant> {
        self.in_force(now, Instant::MAX)?.until
    }

    /// Whether the config that is in force at `now` was applied, and so is every shard's.
    pub fn is_applied(&self, now: Instant) -> bool {
        self.in_force(now, Instant::MAX).is_some_and(|term| !term.is_from_file)
    }

    /// The config that was in force at a past moment.
    pub fn id_as_of(&self, then: Instant) -> ConfigId {
        self.in_force(then, then).map_or(self.current.0, |term| term.id)
    }

    /// The config that the shard's process last brought.
    pub fn last_from_file(&self) -> Option<ConfigId> {
        self.terms.iter().rfind(|term| term.is_from_file).map(|term| term.id)
    }

    /// The config in force, as of the last [`Self::select`].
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
