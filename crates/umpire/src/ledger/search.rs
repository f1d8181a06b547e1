//! `ledger sessions` and `ledger review list`.

use std::io::{self, BufWriter, IsTerminal, Seek, Write};

use anyhow::{Context, ensure};
use umpire_games::GameKind;
use umpire_protocol::{Instant, PlayerId, Reason, api::Payment};
use umpire_service::staff::{Search, SessionRow, SessionStatus};

use super::{
    desk::{Call, Desk},
    id_list,
    times::{Clock, Period},
};
use crate::{
    exit::Exit,
    terminal::{self, safe},
    wording::count,
};

#[derive(clap::Args)]
pub(super) struct Arguments {
    #[command(flatten)]
    period: Period,
    /// Only this player's
    #[arg(long, value_name = "ID", allow_hyphen_values = true)]
    player: Option<PlayerId>,
    /// rhythm, bubble or wind
    #[arg(long)]
    game: Option<GameKind>,
    /// open, expired, void, verified, rejected, or accepted (verified after a rejection)
    #[arg(long)]
    status: Option<SessionStatus>,
    /// Why it is rejected: score_mismatch, invalid_input, move_mismatch, expired or too_early
    #[arg(long)]
    cause: Option<Reason>,
    /// The client's build, exactly
    #[arg(long, value_name = "BUILD", allow_hyphen_values = true)]
    client: Option<String>,
    /// paid, held, reversed or none
    #[arg(long)]
    payment: Option<Payment>,
    #[command(flatten)]
    limit: Limit,
}

#[derive(clap::Args, Clone, Copy)]
pub(super) struct Limit {
    /// List only the first so many
    #[arg(long, value_name = "N")]
    limit: Option<u64>,
}

type Rows<'a> = Box<dyn Iterator<Item = anyhow::Result<SessionRow>> + 'a>;

pub(super) fn sessions(call: &Call, arguments: Arguments) -> anyhow::Result<Exit> {
    let Arguments { period, player, game, status, cause, client, payment, limit } = arguments;
    let umpire_ledger::Span { since, until } = call.clock.span(&period)?;
    // A query can't tell it from no filter, and the list may be on its way to a correction.
    ensure!(client.as_deref() != Some(""), "--client is empty: name a build, or leave it out");
    let search = Search { since, until, player, game, status, cause, client, payment, cursor: None };
    let route = format!("sessions?{}", serde_urlencoded::to_string(&search)?);
    list(call, limit, |desk| {
        let Some(player) = &search.player else { return every_shard(desk, &route) };
        // One player's sessions come newest first.
        let shard = desk.identity()?.shard_of(player.slot());
        let rows: Vec<_> = desk.list(format!("/v1/shards/{shard}/{route}")).collect::<anyhow::Result<_>>()?;
        Ok(Box::new(rows.into_iter().rev().map(Ok)))
    })
}

pub(super) fn reviews(call: &Call, limit: Limit) -> anyhow::Result<Exit> {
    list(call, limit, |desk| every_shard(desk, "reviews?"))
}

fn time(row: &SessionRow) -> Instant {
    row.arrived_at.unwrap_or(row.started_at)
}

/// Merges the shards' lists by time, holding one page of each.
fn every_shard<'a>(desk: &'a Desk, route: &str) -> anyhow::Result<Rows<'a>> {
    let shards = 0..desk.identity()?.shards;
    let mut lists: Vec<_> =
        shards.map(|shard| desk.list(format!("/v1/shards/{shard}/{route}")).peekable()).collect();
    Ok(Box::new(std::iter::from_fn(move || {
        // An error has no time, so it comes first.
        let fronts = lists
            .iter_mut()
            .enumerate()
            .filter_map(|(index, list)| Some((list.peek()?.as_ref().ok().map(time), index)));
        let (_, earliest) = fronts.min()?;
        lists[earliest].next()
    })))
}

fn list(
    call: &Call,
    limit: Limit,
    rows: impl for<'a> FnOnce(&'a Desk) -> anyhow::Result<Rows<'a>>,
) -> anyhow::Result<Exit> {
    let desk = call.connect()?;
    let mut stdout = BufWriter::new(io::stdout());
    let summary = if desk.holds_folder() {
        // Whoever reads the list may run a command for each line, and so need the folder before reading on.
        let mut spool = tempfile::spooled_tempfile(8 << 20);
        let unwritable = |error| anyhow::Error::new(error).context("can't write a temporary file");
        let summary = write(call, rows(&desk)?, limit, |line| writeln!(spool, "{line}").map_err(unwritable))?;
        drop(desk);
        spool.rewind().context("can't read a temporary file")?;
        io::copy(&mut spool, &mut stdout).map_err(terminal::output_error)?;
        summary
    } else {
        write(call, rows(&desk)?, limit, |line| writeln!(stdout, "{line}").map_err(terminal::output_error))?
    };
    stdout.flush().map_err(terminal::output_error)?;
    terminal::warn(summary);
    Ok(Exit::Fine)
}

/// Writes the rows, and returns a summary.
fn write(
    call: &Call,
    rows: Rows,
    Limit { limit }: Limit,
    mut line: impl FnMut(&str) -> anyhow::Result<()>,
) -> anyhow::Result<String> {
    let mut written = 0;
    for row in rows {
        let row = row?;
        if limit == Some(written) {
            return Ok(format!("The first {}. There are more.", count(written, "session")));
        }
        // A pipe gets only rows, so that `wc`, `cut` and `xargs` need skip nothing.
        if written == 0 && !call.json && io::stdout().is_terminal() {
            let time = format!("{:1$}", "TIME", call.clock.show(time(&row)).len());
            line(&columns([
                id_list::HEADING,
                &time,
                "GAME",
                "STATUS",
                "SCORE",
                "PLAYER",
                "CLIENT",
                "REWARD",
            ]))?;
        }
        line(&if call.json { terminal::json_line(&row)? } else { in_words(&row, &call.clock) })?;
        written += 1;
    }
    Ok(format!("{}.", count(written, "session")))
}

fn columns([session, time, game, status, score, player, client, reward]: [&str; 8]) -> String {
    format!(
        "{session:<21}  {time}  {game:<6}  {status:<24}  {score:>6}  {player:<12}  {client:<10}  {reward}"
    )
}

fn in_words(row: &SessionRow, clock: &Clock) -> String {
    let status = match row.reason {
        Some(reason) => format!("rejected, {reason}"),
        None if row.accepted => "accepted".to_owned(),
        None => row.status.to_string(),
    };
    let mut remarks = vec![match row.payment {
        Payment::None if row.rewarded => "-".to_owned(),
        Payment::None => "practice".to_owned(),
        payment => format!("{payment} {}", row.amounts),
    }];
    remarks.extend(row.refunded.then(|| "refunded".to_owned()));
    remarks.extend(row.review.map(|review| format!("review {review}")));
    remarks.extend(row.signals.iter().map(|signal| format!("signal {}", signal.name)));
    columns([
        &row.session.to_string(),
        &clock.show(time(row)),
        row.game.name(),
        &status,
        &row.score.map_or("-".to_owned(), |score| score.to_string()),
        &safe(&row.player),
        &safe(row.client.as_deref().unwrap_or("-")),
        &safe(remarks.join("; ")),
    ])
}
