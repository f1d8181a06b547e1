//! `ledger sessions` and `ledger review list`.

use std::io::{self, BufWriter, IsTerminal, Seek, Write};

use anyhow::{Context, ensure};
use umpire_api::{PaymentFilter, Search, SessionRow, SessionStatus};
use umpire_core::{PlayerId, Reason, words::count};
use umpire_explain::Clock;
use umpire_support::search::{self, Rows};

use super::{
    connection::{Connection, Invocation},
    id_list,
    times::Period,
};
use crate::{
    exit::Exit,
    terminal::{self, safe},
};

#[derive(clap::Args)]
pub(super) struct Arguments {
    #[command(flatten)]
    period: Period,
    /// Only this player's
    #[arg(long, value_name = "ID", allow_hyphen_values = true)]
    player: Option<PlayerId>,
    /// rhythm, bubble, wind, or one of your own
    #[arg(long)]
    game: Option<String>,
    /// open, expired, void, verified, rejected, or accepted (verified after a rejection)
    #[arg(long)]
    status: Option<SessionStatus>,
    /// Why it is rejected: score_mismatch, invalid_input, move_mismatch, expired, too_early or rules_fault
    #[arg(long)]
    cause: Option<Reason>,
    /// The client's build, exactly
    #[arg(long, value_name = "BUILD", allow_hyphen_values = true)]
    client: Option<String>,
    /// paid, held, denied (in review), reversed or none
    #[arg(long)]
    payment: Option<PaymentFilter>,
    #[command(flatten)]
    limit: Limit,
}

#[derive(clap::Args, Clone, Copy)]
pub(super) struct Limit {
    /// List only the first so many
    #[arg(long, value_name = "N")]
    limit: Option<u64>,
}

pub(super) fn sessions(call: &Invocation, arguments: Arguments) -> anyhow::Result<Exit> {
    let Arguments { period, player, game, status, cause, client, payment, limit } = arguments;
    let umpire_ledger::Span { since, until } = call.times.span(&period)?;
    // A query can't tell it from no filter, and the list may be on its way to a correction.
    ensure!(client.as_deref() != Some(""), "--client is empty: name a build, or leave it out");
    let ledger = call.connect()?;
    let game = game.map(|name| ledger.game(&name)).transpose()?;
    let search = Search { since, until, player, game, status, cause, client, payment, cursor: None };
    list(call, ledger, limit, Some(&search))
}

pub(super) fn reviews(call: &Invocation, limit: Limit) -> anyhow::Result<Exit> {
    list(call, call.connect()?, limit, None)
}

/// Lists what a search finds, or with none, the review queue.
fn list(
    call: &Invocation,
    ledger: Connection,
    limit: Limit,
    search: Option<&Search>,
) -> anyhow::Result<Exit> {
    let rows = match search {
        Some(search) => search::sessions(&ledger, search)?,
        None => search::reviews(&ledger)?,
    };
    let mut stdout = BufWriter::new(io::stdout());
    let summary = if ledger.holds_folder() {
        // Whoever reads the list may run a command for each line, and so need the folder before reading on.
        let mut spool = tempfile::spooled_tempfile(8 << 20);
        let unwritable = |error| anyhow::Error::new(error).context("can't write a temporary file");
        let summary = write(call, rows, limit, |line| writeln!(spool, "{line}").map_err(unwritable))?;
        drop(ledger);
        spool.rewind().context("can't read a temporary file")?;
        io::copy(&mut spool, &mut stdout).map_err(terminal::output_error)?;
        summary
    } else {
        write(call, rows, limit, |line| writeln!(stdout, "{line}").map_err(terminal::output_error))?
    };
    stdout.flush().map_err(terminal::output_error)?;
    terminal::warn(summary);
    Ok(Exit::Fine)
}

/// Writes the rows, and returns a summary.
fn write(
    call: &Invocation,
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
            let time = format!("{:1$}", "TIME", call.times.clock.show(row.time()).len());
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
        line(&if call.json { terminal::json_line(&row)? } else { in_words(&row, &call.times.clock) })?;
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
    columns([
        &row.session.to_string(),
        &clock.show(row.time()),
        row.setup.game().name(),
        &row.status_in_words(),
        &row.score.map_or("-".to_owned(), |score| score.to_string()),
        &safe(&row.player),
        &safe(row.client.as_deref().unwrap_or("-")),
        &safe(row.remarks()),
    ])
}
