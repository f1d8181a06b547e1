//! `ledger export`.

use std::{
    io::{self, Write},
    path::{Path, PathBuf},
    thread,
    time::Duration,
};

use anyhow::ensure;
use serde_json::json;
use umpire_api::{CallError, FeedPage, FeedQuery};
use umpire_core::{Code, PlayerId, words::count};
use umpire_economy::{BatchId, Event};
use umpire_support::export::{self, Filter};

use super::{
    connection::Invocation,
    destination::{self, Destination},
    progress,
    times::Period,
};
use crate::{exit::Exit, terminal};

#[derive(clap::Args)]
pub(super) struct Arguments {
    /// [default: csv or xlsx if the file's name ends so, and otherwise jsonl]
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
    /// Answer the player's own request for their data: leave out signals, and staff's names and notes
    #[arg(long, requires = "player")]
    for_player: bool,
    /// Only the events of sessions of this game
    #[arg(long)]
    game: Option<String>,
    /// Only the events of sessions from this client build
    #[arg(long, value_name = "BUILD", allow_hyphen_values = true)]
    client: Option<String>,
    /// Only the changes that were made under this name, with what they paid and unlocked
    #[arg(long, value_name = "NAME", allow_hyphen_values = true)]
    author: Option<String>,
    /// Only the changes of this batch
    #[arg(long, value_name = "ID")]
    batch: Option<BatchId>,
    /// Only these kinds of event, with commas between
    #[arg(long, value_delimiter = ',', value_parser = Event::kind_named, long_help = kinds_help())]
    kind: Vec<&'static str>,
    /// Print the feed as JSON Lines, and go on printing events as they are committed
    #[arg(long, conflicts_with_all = ["format", "output", "since", "until", "player", "game", "client", "author", "batch"])]
    follow: bool,
}

fn kinds_help() -> String {
    format!("Only these kinds of event, with commas between: {}", Event::KINDS.join(", "))
}

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
enum Format {
    /// Each event whole, as schemas/event.schema.json has it, with its shard
    Jsonl,
    /// A row for each event, without replays. The amounts add up to the wallets
    Csv,
    /// The same rows as an Excel workbook, in which long ids and accents stay as they are
    Xlsx,
}

pub(super) fn run(call: &Invocation, arguments: Arguments) -> anyhow::Result<Exit> {
    let Arguments { format, output, period, player, for_player, game, client, author, batch, kind, follow } =
        arguments;
    if follow {
        return follow_feed(call, &kind);
    }
    let format = match format.or_else(|| destination::format_by_name(&output)) {
        Some(Format::Csv) => export::Format::Csv,
        Some(Format::Xlsx) => export::Format::Xlsx,
        Some(Format::Jsonl) | None => export::Format::JsonLines,
    };
    if format == export::Format::Xlsx {
        destination::check_takes_workbook(&output)?;
    }
    let span = call.times.span(&period)?;
    let mut destination = Destination::open(&output)?;
    let ledger = call.connect()?;
    let game = game.map(|name| ledger.game(&name)).transpose()?;
    let filter = Filter { span, player, game, client, kinds: kind, author, batch, for_player };
    let (log, bar) = progress::log(&ledger, "export", span)?;
    if output == Path::new(destination::STANDARD) && io::IsTerminal::is_terminal(&io::stdout()) {
        bar.set_draw_target(indicatif::ProgressDrawTarget::hidden());
    }
    let events = destination.fill(|output| export::run(&log, &filter, format, &call.times.clock, output))?;
    bar.finish_and_clear();
    destination.finish(call, json!({"events": events}), &count(events, "event"))
}

/// Runs until it is interrupted or its reader has gone, and sits out the service's outages.
fn follow_feed(call: &Invocation, kinds: &[&str]) -> anyhow::Result<Exit> {
    let ledger = call.connect()?;
    ensure!(!ledger.holds_folder(), "--follow needs a running service, as nothing else commits events");
    let mut cursor = None;
    let mut output = io::BufWriter::new(io::stdout().lock());
    loop {
        let is_outage = |error: &anyhow::Error| {
            let refusal = error.downcast_ref::<CallError>();
            cursor.is_some() && refusal.is_none_or(|refusal| refusal.code == Code::Unavailable)
        };
        match ledger.client.feed(&FeedQuery {
            cursor: cursor.clone(),
            wait: Some(20),
            kind: Some(kinds.join(",")),
        }) {
            Ok(FeedPage { items, next }) => {
                for item in &items {
                    writeln!(output, "{}", terminal::json_line(item)?).map_err(terminal::output_error)?;
                }
                output.flush().map_err(terminal::output_error)?;
                cursor = Some(next);
            }
            Err(error) if is_outage(&error) => {
                terminal::warn(format!("Waiting for the service: {error:#}"));
                thread::sleep(Duration::from_secs(1));
            }
            Err(error) => return Err(error),
        }
    }
}
