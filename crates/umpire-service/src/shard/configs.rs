//! The calls that change and read the economy's config.

use std::collections::BTreeMap;

use umpire_economy::{Config, Event, event::Applied};
use umpire_ledger::Record;
use umpire_protocol::Refusal;

use super::{
    commands::answered_by_writer,
    core::Failure,
    handle::{Answer, Shard, Writer},
    owner::ROOM_BESIDE_CONFIG,
};
use crate::{
    backend::{ApplyAnswer, ConfigChange, ConfigHistory},
    calls::{
        AppliedCount, Apply, ConfigText, CopyApplied, GetApplied, GetConfig, GetConfigHistory, NextApplied,
    },
    live_config::differences,
};

impl Writer<'_> {
    fn apply(&mut self, Apply { now, applied, dry_run }: Apply) -> Result<ApplyAnswer, Failure> {
        let config: Config = serde_json::from_str(&applied.config).map_err(|error| {
            Refusal::unavailable(format!("shard 0 can't read the config, and may need upgrading: {error}"))
        })?;
        let ledger = self.ledger();
        let versions = ledger.published().filter_map(Record::game_version);
        let newest: BTreeMap<_, _> = versions.map(|version| (&version.game, version)).collect();
        let warnings = newest.values().flat_map(|version| config.warnings_for(version)).collect();
        let number = ledger.applied().count() as u64 + 1;
        let begins = applied.from.unwrap_or(now);
        let configs = ledger.configs_at(begins);
        let differences = differences(configs.current(), &config);
        // The same config for another time is a change too. So is shard 0's file's, as other shards may have other files.
        let recorded = !dry_run
            && (!differences.is_empty()
                || !configs.is_applied(begins)
                || configs.ends_at(begins) != applied.until);
        let id = applied.id;
        if recorded {
            self.take_applied(now, Applied { number, ..applied })?;
        }
        Ok(ApplyAnswer { id, differences, recorded, waiting_shards: Vec::new(), warnings })
    }

    fn take_applied(&mut self, at: umpire_protocol::Instant, applied: Applied) -> Result<(), Failure> {
        self.check_writable()?;
        self.make_room(applied.config.len() + ROOM_BESIDE_CONFIG)?;
        Ok(self.ledger().take_applied(at, applied)?)
    }

    fn copy_applied(&mut self, CopyApplied { copy }: CopyApplied) -> Result<AppliedCount, Failure> {
        if let Some((at, applied)) = copy {
            self.take_applied(at, applied)?;
        }
        Ok(AppliedCount { count: self.ledger().applied().count() as u64 })
    }

    fn next_applied(&mut self, GetApplied { count }: GetApplied) -> Result<NextApplied, Failure> {
        let next = self.ledger().applied().nth(count as usize);
        Ok(NextApplied { next: next.map(|(at, applied)| (at, applied.clone())) })
    }

    fn config(&mut self, GetConfig { now }: GetConfig) -> Result<ConfigText, Failure> {
        let configs = self.ledger().configs_at(now);
        Ok(ConfigText { config: configs.current().to_text(), until: configs.ends_at(now) })
    }

    fn config_history(&mut self, _: GetConfigHistory) -> Result<ConfigHistory, Failure> {
        let change = |&Record { at, ref event, .. }| match *event {
            Event::Configured { id, .. } => {
                Some(ConfigChange { id, at, note: None, from: None, until: None })
            }
            Event::Applied(Applied { id, ref note, from, until, .. }) => {
                Some(ConfigChange { id, at, note: Some(note.clone()), from, until })
            }
            _ => None,
        };
        Ok(ConfigHistory { items: self.ledger().config_records().iter().filter_map(change).collect() })
    }
}

answered_by_writer!(Apply => apply, CopyApplied => copy_applied, GetApplied => next_applied);
answered_by_writer!(GetConfig => config, GetConfigHistory => config_history);
