//! The calls that publish and fetch the studio's games. Only shard 0 gets them.

use std::collections::BTreeMap;

use umpire_api::{Games, Published, PublishedGame};
use umpire_calls::{DeflatedModule, GetGames, GetModule, Publish};
use umpire_core::{GameVersion, Instant, Refusal};
use umpire_ledger::Record;

use super::{
    core::Failure,
    handle::{Answer, Shard, Writer},
};

/// More than the rest of a `published` event takes.
const ROOM_BESIDE_FILE: usize = 16 << 10;

impl Writer<'_> {
    fn publish(&mut self, Publish { now, version, note, file }: Publish) -> Result<Published, Failure> {
        self.check_writable()?;
        self.check_keeps_paid_facts(now, &version)?;
        self.make_room(file.len() + ROOM_BESIDE_FILE)?;
        let (version, is_new) = self.ledger().publish(now, version, note, file)?;
        let config = self.ledger().configs_at(now).current();
        let warnings = config.warnings_for(&version);
        let oldest = config.games.get(&version.game).and_then(|game| game.min_rules).unwrap_or(1).max(1);
        Ok(Published {
            still_startable: (oldest..version.rules).collect(),
            version,
            repeat: !is_new,
            warnings,
        })
    }

    /// A rule that names a fact would stop paying, in silence, if the next version lacked that fact.
    fn check_keeps_paid_facts(&mut self, now: Instant, next: &GameVersion) -> Result<(), Refusal> {
        let versions = self.ledger().published().filter_map(Record::game_version);
        let last_facts = versions
            .filter(|version| version.game == next.game)
            .max_by_key(|version| version.rules)
            .and_then(|last| last.facts.clone());
        let Some(next_facts) = &next.facts else { return Ok(()) };
        let config = self.ledger().configs_at(now).current();
        let keys =
            |facts| Vec::from_iter(config.unknown_facts(&next.game, facts).into_iter().map(|(key, _)| key));
        // A game's first version may lack what a reward rule names, and is warned of that. A board would stay empty.
        let unpaid_before = last_facts.as_deref().map_or_else(
            || keys(next_facts).into_iter().filter(|key| key.starts_with("games.")).collect(),
            keys,
        );
        match config
            .unknown_facts(&next.game, next_facts)
            .into_iter()
            .find(|(key, _)| !unpaid_before.contains(key))
        {
            Some((key, problem)) => Err(Refusal::conflict(format!(
                "{key} would stop paying or ranking, as in this version {problem}. Keep the fact until the config doesn't name it"
            ))),
            None => Ok(()),
        }
    }

    fn games(&mut self) -> Games {
        let ledger = self.ledger();
        let item = |record: &Record| {
            let version = record.game_version()?.clone();
            Some(PublishedGame {
                version,
                seconds: None,
                published_at: record.at,
                note: record.event.note().cloned(),
            })
        };
        let mut items: Vec<_> = ledger.published().filter_map(item).collect();
        let config = ledger.configs_at(crate::host::system::now()).current();
        for item in &mut items {
            item.seconds = config.games.get(&item.version.game).and_then(|game| game.seconds);
        }
        let newest: BTreeMap<_, _> = items.iter().map(|item| (&item.version.game, &item.version)).collect();
        let unpublished = config
            .named_games()
            .filter(|(_, game)| !umpire_games::is_built_in(game) && !newest.contains_key(game));
        let warnings = unpublished
            .map(|(key, game)| format!("the config has {key}, but no game of that name is published: {game}"))
            .chain(newest.values().flat_map(|version| config.warnings_for(version)))
            .collect();
        Games { items, warnings, engine: None }
    }
}

impl Answer for Publish {
    async fn answer(self, shard: &Shard) -> Result<Published, Refusal> {
        shard.on_writer(|writer| writer.publish(self)).await
    }
}

impl Answer for GetGames {
    async fn answer(self, shard: &Shard) -> Result<Games, Refusal> {
        shard.on_writer(|writer| Ok(writer.games())).await
    }
}

impl Answer for GetModule {
    async fn answer(self, shard: &Shard) -> Result<DeflatedModule, Refusal> {
        shard
            .on_writer(move |writer| Ok(DeflatedModule { file: writer.ledger().module_file(&self.hash)? }))
            .await
    }
}
