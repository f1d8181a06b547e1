//! The calls that change and read the economy's config.

use std::collections::BTreeMap;

use umpire_api::{ApplyAnswer, ConfigChange, ConfigHistory};
use umpire_calls::{
    AppliedCount, Apply, ConfigText, CopyApplied, Done, FileStatus, GetApplied, GetConfig, GetConfigHistory,
    GetFileStatus, NextApplied, RecordFile,
};
use umpire_core::{Code, GameVersion, Instant, Refusal};
use umpire_economy::{Config, Configs, Event, boards::BoardPeriod, events::Applied};
use umpire_ledger::Record;

use super::{
    commands::answered_by_writer,
    core::Failure,
    handle::{Answer, Shard, Writer},
};
use crate::config::{differences, read_config};

/// More than the rest of an event with a config takes.
const ROOM_BESIDE_CONFIG: usize = 16 << 10;
/// A config and its patch have to fit in one commit.
const MOST_CHANGE_BYTES: usize = 480 << 10;
/// Each change works out every config that is to come.
const MOST_SCHEDULED: usize = 100;

fn size_of(applied: &Applied) -> usize {
    applied.config.len() + applied.patch.as_ref().map_or(0, String::len)
}

/// Changes that are each sound may not fit together, as when one pays an asset that another removes.
fn check_upcoming(configs: &Configs, now: Instant) -> Result<(), Refusal> {
    if configs.scheduled(now) > MOST_SCHEDULED {
        return Err(Refusal::conflict(format!("at most {MOST_SCHEDULED} changes may be scheduled at once")));
    }
    for (begins, config) in configs.upcoming(now) {
        if let Err((key, problem)) = config.clone().checked() {
            let time = jiff::Timestamp::from_millisecond(begins).unwrap_or_default();
            return Err(Refusal::conflict(format!(
                "this doesn't fit the other changes that are in force at {time:.0}: {key}: {problem}"
            )));
        }
    }
    Ok(())
}

/// Refuses the edits of reward rules that would mispay, since a session keeps the config that it started under.
fn check_rewards(before: &Config, after: &Config, newest: &[GameVersion]) -> Result<(), Refusal> {
    if let Some(game) = before.edits_once_only_rule(after) {
        return Err(Refusal::conflict(format!(
            "games.{game}.rewards: this changes the `when` of a rule that pays once, or the names in its `pay`, so all \
             who have had it would be paid again. If that is meant, apply its removal first"
        )));
    }
    for GameVersion { game, facts, .. } in newest {
        let Some(facts) = facts else { continue };
        let known_faults: Vec<_> =
            before.unknown_facts(game, facts).into_iter().map(|(_, problem)| problem).collect();
        let mut faults = after.unknown_facts(game, facts).into_iter();
        if let Some((key, problem)) = faults.find(|(_, problem)| !known_faults.contains(problem)) {
            return Err(Refusal::conflict(format!(
                "{key}: {problem}. First publish a version that has it in every outcome"
            )));
        }
    }
    Ok(())
}

/// A change to a board's ranking waits for its next period. Returns a warning for each, and refuses one that has none.
fn check_boards(configs: &Configs, begins: Instant) -> Result<Vec<String>, Refusal> {
    let warn = |BoardPeriod { key, ends_at, .. }| match ends_at.map(jiff::Timestamp::from_millisecond) {
        Some(end) => Ok(format!(
            "boards.{}: its new ranking takes effect with its next period, at {:.0}",
            key.board,
            end.unwrap_or_default()
        )),
        None => Err(Refusal::conflict(format!(
            "boards.{}: its period is \"ever\", so a new ranking would never take effect. Give the board a new name",
            key.board
        ))),
    };
    configs.calendar().ranked_otherwise(configs.current(), begins).map(warn).collect()
}

impl Writer<'_> {
    fn apply(&mut self, Apply { now, mut applied, dry_run }: Apply) -> Result<ApplyAnswer, Failure> {
        let config = read_config(&applied.config)?;
        let ledger = self.ledger();
        let versions = ledger.published().filter_map(Record::game_version);
        let newest: BTreeMap<_, _> = versions.map(|version| (&version.game, version)).collect();
        let mut warnings: Vec<_> = newest.values().flat_map(|version| config.warnings_for(version)).collect();
        let newest: Vec<_> = newest.into_values().cloned().collect();
        applied.number = ledger.applied().count() as u64 + 1;

        let Applied { id, from, until, .. } = applied;
        let begins = from.unwrap_or(now);
        let before = ledger.configs_at(begins);
        let patch = before.patch_for(now, &config, from, until)?;
        // An edit of the service's file must outlast a scheduled change, even one that has the same value.
        let is_edit = applied.patch.is_some();
        applied.patch = patch.as_ref().map(|patch| applied.patch.take().unwrap_or_else(|| patch.to_text()));
        if size_of(&applied) > MOST_CHANGE_BYTES {
            return Err(Refusal::new(Code::TooLarge, "this changes too much to be applied for a time").into());
        }
        let mut after = before.clone();
        after.evolve(now, &Event::Applied(applied.clone()))?;
        after.select(begins);
        check_upcoming(&after, now)?;
        check_rewards(before.current(), after.current(), &newest)?;

        warnings.extend(check_boards(&after, begins)?);

        let differences = differences(before.current(), after.current());
        let changes_schedule = match &patch {
            Some(patch) => is_edit || from.or(until).is_some() && !before.has_patch(patch, from, until),
            // Applying what shard 0's file has is a change too, as other shards may have had other files.
            None => !before.is_applied(begins) || before.ends_at(begins).is_some(),
        };
        let recorded = !dry_run && (changes_schedule || !differences.is_empty());
        if recorded {
            self.take_applied(now, applied)?;
        }
        Ok(ApplyAnswer { id, differences, recorded, waiting_shards: Vec::new(), warnings })
    }

    fn file_status(&mut self, GetFileStatus { now, file }: GetFileStatus) -> Result<FileStatus, Failure> {
        let ledger = self.ledger();
        let has_had = ledger.has_had(file);
        let since_file = ledger.config_records().iter().rev().map_while(|record| match &record.event {
            Event::Applied(applied) => Some(applied),
            _ => None,
        });
        let is_last_file_replaced = { since_file }.any(|applied| applied.from.or(applied.until).is_none());
        let configs = ledger.configs_at(now);
        let last_file = configs.last_from_file().map(|id| configs.get(id)).transpose()?;
        Ok(FileStatus {
            last_file: last_file.unwrap_or(&Config::default()).to_text(),
            is_last_file_replaced,
            editable: configs.editable(now)?.to_text(),
            has_had,
        })
    }

    fn record_file(&mut self, RecordFile { now, config }: RecordFile) -> Result<Done, Failure> {
        self.check_writable()?;
        self.make_room(config.len() + ROOM_BESIDE_CONFIG)?;
        self.ledger().configure(now, &read_config(&config)?)?;
        Ok(Done {})
    }

    fn take_applied(&mut self, at: Instant, applied: Applied) -> Result<(), Failure> {
        self.check_writable()?;
        self.make_room(size_of(&applied) + ROOM_BESIDE_CONFIG)?;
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

    fn config(&mut self, GetConfig { now, usual }: GetConfig) -> Result<ConfigText, Failure> {
        let configs = self.ledger().configs_at(now);
        if usual {
            return Ok(ConfigText { config: configs.usual(now)?.to_text(), until: None });
        }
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
answered_by_writer!(GetFileStatus => file_status, RecordFile => record_file);
answered_by_writer!(GetConfig => config, GetConfigHistory => config_history);
