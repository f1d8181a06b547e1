//! `ledger publish` and `ledger games`, and the published games for the commands that play or filter by them.

use std::{path::PathBuf, sync::Arc};

use anyhow::anyhow;
use umpire_api::{Bytes, PublishQuery, PublishedGame};
use umpire_core::{Catalogue, GameId, GameVersion};
use umpire_explain::Story;

use super::{
    connection::{Connection, Invocation},
    correct,
};
use crate::{
    exit::Exit,
    module_files,
    terminal::{self, safe},
};

#[derive(clap::Args)]
pub(super) struct Publish {
    /// The module's file, from `umpire-rules build` or a WebAssembly compiler
    #[arg(required_unless_present = "runner", conflicts_with = "runner")]
    module: Option<PathBuf>,
    /// In place of a file: publish this game as a program in the service's `[[runners]]` has it
    #[arg(long, value_name = "GAME")]
    runner: Option<String>,
    /// Why. It is recorded for good, with your name and the time
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true, value_parser = correct::reason)]
    reason: String,
    /// The setup with which to try the module first [default: {}]
    #[arg(long, value_name = "JSON")]
    setup: Option<String>,
}

pub(super) fn publish(
    call: &Invocation,
    Publish { module, runner, reason, setup }: Publish,
) -> anyhow::Result<Exit> {
    let file = module.as_deref().map(module_files::read).transpose()?.unwrap_or_default();
    let published = call.connect()?.client.publish(&PublishQuery { reason, setup, runner }, &Bytes(file))?;
    warn_of(&published.warnings);
    let GameVersion { game, rules, .. } = &published.version;
    if call.json {
        terminal::print_json(&published)?;
    } else if published.repeat {
        let what = if module.is_some() { "module" } else { "build" };
        terminal::print(format!(
            "This {what} already is version {rules} of {game}, so nothing was changed."
        ))?;
    } else {
        terminal::print(format!("Published version {rules} of {game}. Open sessions keep their own."))?;
    }
    if let Some(newest) = published.still_startable.last().filter(|_| !call.json) {
        let versions = match published.still_startable[0] {
            oldest if oldest == *newest => format!("version {newest}"),
            oldest => format!("versions {oldest} to {newest}"),
        };
        terminal::print(format!(
            "Clients can still start {versions}. To retire what is older than this one, set `min_rules = {rules}` under \
             [games.{game}] in the config, and run `ledger config apply`."
        ))?;
    }
    Ok(Exit::Fine)
}

pub(super) fn list(call: &Invocation) -> anyhow::Result<Exit> {
    let games = call.connect()?.client.games()?;
    for item in &games.items {
        if call.json {
            let mut line = serde_json::json!(item);
            line["engine"] = serde_json::json!(games.engine);
            terminal::print_json(&line)?;
            continue;
        }
        let PublishedGame { version: GameVersion { game, rules, module, runtime, .. }, note, .. } = item;
        let time = call.times.clock.show(item.published_at);
        let note = note.as_ref().map(|note| format!("by {}: {}", note.by, note.reason)).unwrap_or_default();
        terminal::print(safe(format!(
            "{game:<12}  {rules:>3}  {runtime:<11}  {module:.12}  {time}  {note}"
        )))?;
    }
    if games.items.is_empty() {
        terminal::warn("No game is published. `ledger publish` adds one.");
    } else if let Some(engine) = games.engine.as_ref().filter(|_| !call.json) {
        terminal::print(safe(format!("The engine that plays them is `{engine}`.")))?;
    }
    warn_of(&games.warnings);
    Ok(Exit::Fine)
}

fn warn_of(warnings: &[String]) {
    warnings.iter().for_each(|warning| terminal::warn(format!("warning: {}", safe(warning))));
}

impl Connection {
    /// The built-in games, and the published versions that are wanted.
    pub(super) fn catalogue(&self, is_wanted: impl Fn(&GameVersion) -> bool) -> anyhow::Result<Catalogue> {
        let mut catalogue = umpire_games::catalogue().clone();
        for item in self.client.games()?.items.iter().filter(|item| is_wanted(&item.version)) {
            let module = super::fetch_module(&self.client, self.folder.as_deref(), &item.version)?;
            catalogue = catalogue.with(Arc::new(module.with_seconds(item.seconds)));
        }
        Ok(catalogue)
    }

    /// The games that a session's story needs to be played again.
    pub(crate) fn catalogue_for(&self, story: &Story) -> anyhow::Result<Catalogue> {
        match story.rules().filter(|(setup, _)| !umpire_games::catalogue().has(setup.game())) {
            Some((setup, rules)) => {
                self.catalogue(|version| version.game == *setup.game() && version.rules == rules)
            }
            None => Ok(umpire_games::catalogue().clone()),
        }
    }

    /// The game that `--game` names. A misspelt one is refused, as it would find nothing in silence.
    pub(super) fn game(&self, name: &str) -> anyhow::Result<GameId> {
        let built_in = umpire_games::catalogue();
        let found = match built_in.game(name, []) {
            Err(_) => built_in.game(name, self.client.games()?.items.iter().map(|item| &item.version.game)),
            found => found,
        };
        found.map_err(|unknown| anyhow!("--game: {unknown}"))
    }
}
