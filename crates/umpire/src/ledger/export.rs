//! `ledger export`.

use std::{
    io::{self, Write},
    path::{Path, PathBuf},
};

use serde_json::json;
use umpire_economy::Event;
use umpire_explain::text::count;
use umpire_games::{UnknownName, macro_support::same_name};
use umpire_protocol::PlayerId;
use umpire_support::export::{self, Filter};

use super::{
    connection::Invocation,
    destination::{self, Destination},
    progress,
    times::Period,
};
use crate::exit::Exit;

#[derive(clap::Args)]
pub(super) struct Arguments {
    /// [default: csv if the file's name ends so, and otherwise jsonl]
    #[arg(long, ignore_case = true)]
    format: Option<Format>,
    /// The file to write, or - for standard output
    #[arg(short, long, value_name = "FILE", default_value = destination::STANDARD)]
    output: PathBuf,
    #[command(flatten)]
    period: Period,
    /// Only this player's events
    #[arg(long, value_name = "ID", allow_hyphen_values = true)]
    player: Option<PlayerId>,
    /// Answer the player's own request for their data: leave out signals and staff's names
    #[arg(long, requires = "player")]
    for_player: bool,
    /// Only the events of sessions of this game
    #[arg(long)]
    game: Option<String>,
    /// Only the events of sessions from this client build
    #[arg(long, value_name = "BUILD", allow_hyphen_values = true)]
    client: Option<String>,
    /// Only these kinds of event, with commas between
    #[arg(long, value_delimiter = ',', value_parser = kind, long_help = kinds_help())]
    kind: Vec<&'static str>,
}

fn kinds_help() -> String {
    format!("Only these kinds of event, with commas between: {}", Event::KINDS.join(", "))
}

fn kind(given: &str) -> Result<&'static str, UnknownName> {
    let known = Event::KINDS.into_iter().find(|kind| same_name(given, kind));
    known.ok_or_else(|| UnknownName::new("kind", given, &Event::KINDS))
}

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
enum Format {
    /// Each event whole, as schemas/event.schema.json has it, with its shard
    #[value(alias = "json", alias = "ndjson")]
    Jsonl,
    /// A row for each event, without replays. The amounts add up to the wallets
    Csv,
}

pub(super) fn run(call: &Invocation, arguments: Arguments) -> anyhow::Result<Exit> {
    let Arguments { format, output, period, player, for_player, game, client, kind } = arguments;
    let named_csv = output.extension().is_some_and(|end| end.eq_ignore_ascii_case("csv"));
    let is_csv = format.map_or(named_csv, |format| format == Format::Csv);
    let format = if is_csv { export::Format::Csv } else { export::Format::JsonLines };
    let span = call.times.span(&period)?;
    let mut destination = Destination::open(&output)?;
    let ledger = call.connect()?;
    let game = game.map(|name| ledger.game(&name)).transpose()?;
    let filter = Filter { span, player, game, client, kinds: kind, for_player };
    let (log, bar) = progress::log(&ledger, "export", span)?;
    if output == Path::new(destination::STANDARD) && io::IsTerminal::is_terminal(&io::stdout()) {
        bar.set_draw_target(indicatif::ProgressDrawTarget::hidden());
    }
    let events = export::run(&log, &filter, format, &call.times.clock, |bytes| {
        let written = destination.write_all(bytes);
        destination.check(written)
    })?;
    bar.finish_and_clear();
    destination.finish(call, json!({"events": events}), &count(events, "event"))
}
