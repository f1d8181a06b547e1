//! A shard's configs: those that its process brought, and those that staff applied.

use umpire_economy::{
    Config, ConfigId, Configs, Event,
    event::{Applied, Note},
};
use umpire_protocol::Instant;

use crate::{Error, Ledger, Record};

impl Ledger {
    /// The shard's configs, with the one that is in force at `now` as the current one.
    pub fn configs_at(&mut self, now: Instant) -> &Configs {
        self.views.configs.select(now);
        &self.views.configs
    }

    /// Puts a file's config in force, unless it is the same as the last file's. So a restart undoes nothing that was applied.
    pub fn configure(&mut self, at: Instant, config: &Config) -> Result<(), Error> {
        let config = config.to_text();
        let id = ConfigId::of(&config);
        if self.views.configs.last_from_file() == Some(id) {
            return Ok(());
        }
        self.record(at, None, Event::Configured { id, config })
    }

    /// For shard 0, before [`Self::configure`]. Once staff have applied a config, only another that is applied can replace
    /// it. So a file that has changed is applied too, and reaches the other shards from here.
    pub fn apply_if_changed(&mut self, at: Instant, config: &Config) -> Result<(), Error> {
        let count = self.applied().count() as u64;
        let config = config.to_text();
        let id = ConfigId::of(&config);
        if count == 0 || self.views.configs.last_from_file() == Some(id) {
            return Ok(());
        }
        let note = Note::new("umpire", "the service's file changed");
        self.take_applied(at, Applied { number: count + 1, id, config, note, from: None, until: None })
    }

    /// Whether this is the config of the last file that was put in force.
    pub fn is_configured_by(&self, config: &Config) -> bool {
        self.views.configs.last_from_file() == Some(ConfigId::of(&config.to_text()))
    }

    /// Whether the shard has ever had this config.
    pub fn has_had(&self, config: &Config) -> bool {
        self.views.configs.get(ConfigId::of(&config.to_text())).is_ok()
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
