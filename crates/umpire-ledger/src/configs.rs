//! A shard's configs: those that its process brought, and those that staff applied.

use umpire_core::Instant;
use umpire_economy::{Config, ConfigId, Configs, Event, events::Applied};

use crate::{Error, Ledger, Record};

impl Ledger {
    /// The shard's configs, with the one that is in force at `now` as the current one.
    pub fn configs_at(&mut self, now: Instant) -> &Configs {
        self.views.configs.select(now);
        &self.views.configs
    }

    /// Records a file's config, unless it is the same as the last file's. Whatever has been applied outranks it.
    pub fn configure(&mut self, at: Instant, config: &Config) -> Result<(), Error> {
        let config = config.to_text();
        let id = ConfigId::of(&config);
        if self.views.configs.last_from_file() == Some(id) {
            return Ok(());
        }
        self.record(at, None, Event::Configured { id, config })
    }

    /// Whether an event has brought this config to the shard.
    pub fn has_had(&self, id: ConfigId) -> bool {
        self.config_records().iter().any(|record| match &record.event {
            Event::Configured { id: brought, .. } | Event::Applied(Applied { id: brought, .. }) => {
                *brought == id
            }
            _ => false,
        })
    }

    /// Every event that brought a config, oldest first.
    pub fn config_records(&self) -> &[Record] {
        &self.views.config_records
    }

    /// The configs that staff have applied, in order, each with its time.
    pub fn applied(&self) -> impl Iterator<Item = (Instant, &Applied)> {
        self.config_records().iter().filter_map(|record| match &record.event {
            Event::Applied(applied) => Some((record.at, applied)),
            _ => None,
        })
    }

    /// Records an applied config, if it is the next that this shard lacks.
    pub fn take_applied(&mut self, at: Instant, applied: Applied) -> Result<(), Error> {
        if applied.number != self.applied().count() as u64 + 1 {
            return Ok(());
        }
        self.record(at, None, Event::Applied(applied))
    }
}
