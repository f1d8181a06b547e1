//! `ledger config`: the economy, changed while serving.

use std::{fs, path::PathBuf};

use anyhow::Context;
use serde_json::Value;
use umpire_api::{ApplyRequest, ConfigAnswer, ConfigChange, ConfigHistory, ConfigQuery, Difference};
use umpire_service::Settings;

use super::{connection::Invocation, correct::Intent};
use crate::{
    exit::Exit,
    terminal::{self, safe},
};

#[derive(clap::Subcommand)]
pub(super) enum Command {
    /// Check a config file, show how it differs, and put its economy in force on every shard
    Apply(Apply),
    /// Print the economy that is in force, as a file to edit and apply
    Show {
        /// Leave aside the changes that have an end. Start from this to schedule another
        #[arg(long)]
        usual: bool,
    },
    /// List every config that the ledger has had, with who applied it and why
    History,
}

#[derive(clap::Args)]
pub(super) struct Apply {
    /// The whole economy: a key that it leaves out has its default. With times, only what differs from the usual config counts
    file: PathBuf,
    /// When it comes into force [default: at once]
    #[arg(long, value_name = "TIME")]
    from: Option<String>,
    /// When it ends, and what was in force before it is again
    #[arg(long, value_name = "TIME")]
    until: Option<String>,
    #[command(flatten)]
    intent: Intent,
}

pub(super) fn run(call: &Invocation, command: Command) -> anyhow::Result<Exit> {
    match command {
        Command::Apply(arguments) => apply(call, arguments),
        Command::Show { usual } => show(call, usual),
        Command::History => history(call),
    }?;
    Ok(Exit::Fine)
}

fn apply(call: &Invocation, Apply { file, from, until, intent }: Apply) -> anyhow::Result<()> {
    // Here, a mistake is named with its file.
    Settings::load(&file)?;
    let bytes = fs::read(&file).with_context(|| file.display().to_string())?;
    let toml = umpire_core::text::decode(&bytes)?.into_owned();
    let time =
        |option, text: Option<String>| text.map(|text| call.times.read_ahead(option, &text)).transpose();
    let request = ApplyRequest {
        toml,
        reason: intent.reason.clone(),
        from: time("--from", from)?,
        until: time("--until", until)?,
    };
    let answer = call.connect()?.client.apply_config(&intent.query(), &request)?;
    answer.warnings.iter().for_each(|warning| terminal::warn(format!("warning: {warning}")));
    if call.json {
        return terminal::print_json(&answer);
    }
    let shown = |value: &Value| if value.is_null() { "(not set)".to_owned() } else { value.to_string() };
    for Difference { key, before, after } in &answer.differences {
        terminal::print(safe(format!("{key}: {} -> {}", shown(before), shown(after))))?;
    }
    let period = period(call, request.from, request.until);
    terminal::print(match (intent.dry_run, answer.recorded) {
        (true, _) => "Dry run, so nothing was recorded.".to_owned(),
        (false, false) => "That config is already in force then, so nothing was recorded.".to_owned(),
        (false, true) => format!("Applied config {}{period}.", answer.id),
    })?;
    let waiting = |shard| terminal::print(format!("Shard {shard} is down, and takes it up when it is back."));
    answer.waiting_shards.iter().try_for_each(waiting)
}

fn period(call: &Invocation, from: Option<i64>, until: Option<i64>) -> String {
    let times = [(" from ", from), (" until ", until)].into_iter();
    times.filter_map(|(word, at)| Some(word.to_owned() + &call.times.clock.show(at?))).collect()
}

fn show(call: &Invocation, usual: bool) -> anyhow::Result<()> {
    let answer = call.connect()?.client.config(&ConfigQuery { usual, with_changes: true })?;
    if answer.until.is_some() {
        terminal::warn(
            "This includes a change that has an end. To schedule another, start from `config show --usual`.",
        );
    }
    if call.json {
        return terminal::print_json(&ConfigAnswer {
            id: answer.id,
            until: answer.until,
            config: answer.config.shown(true),
        });
    }
    terminal::print(format!("# Config {}{}\n", answer.id, period(call, None, answer.until)))?;
    Settings::economy_to_toml(&answer.config).lines().map(safe).try_for_each(terminal::print)
}

fn history(call: &Invocation) -> anyhow::Result<()> {
    let ConfigHistory { items } = call.connect()?.client.config_history()?;
    for change in &items {
        if call.json {
            terminal::print_json(change)?;
            continue;
        }
        let ConfigChange { id, at, note, from, until } = change;
        let origin = note
            .as_ref()
            .map_or("from the service's file".to_owned(), |note| format!("by {}: {}", note.by, note.reason));
        terminal::print(safe(format!(
            "{}  {id}{}  {origin}",
            call.times.clock.show(*at),
            period(call, *from, *until)
        )))?;
    }
    Ok(())
}
