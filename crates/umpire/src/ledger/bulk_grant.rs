//! `ledger grant --from`.

use std::{
    collections::{HashMap, HashSet},
    fs::File,
    io::{self, Read},
    path::{Path, PathBuf},
};

use anyhow::{Context, anyhow, ensure};
use serde_json::json;
use umpire_api::{
    CallError, DryRun, GrantRow, GrantsRequest, MOST_ROWS, RowAnswer, RowError, RowStatus, Usage,
};
use umpire_core::{
    Code, text,
    words::{count, listed},
};
use umpire_economy::BatchId;
use umpire_ledger::{PlayerRow, PlayerSearch};
use umpire_support::LedgerReader;

use super::{
    batch,
    connection::{Connection, Invocation},
    correct::Intent,
    destination::STANDARD,
    grants_file::{self, Row},
    progress,
};
use crate::{
    exit::{Exit, Refused},
    terminal::{self, safe},
};

const MOST_FILE_BYTES: u64 = 64 << 20;
/// The rows of one request take no more than this, which leaves room for the reason.
const BYTES_IN_REQUEST: usize = 256 << 10;
const PROBLEMS_SHOWN: usize = 20;
/// A problem may quote a whole cell.
const MOST_PROBLEM_CHARACTERS: usize = 400;

#[derive(clap::Args)]
#[group(id = "file")]
#[command(next_help_heading = "From a file")]
pub(super) struct Arguments {
    /// A CSV with a column `player` and one for each amount, or - for standard input. Every row is checked first, and
    /// running it again grants nothing twice
    #[arg(long, value_name = "FILE")]
    from: Option<PathBuf>,
    /// Allow players who are new to the ledger, as in an import
    #[arg(long, requires = "from")]
    new_players: bool,
    /// A column to pass over. It may be repeated
    #[arg(long, value_name = "COLUMN", requires = "from")]
    ignore: Vec<String>,
}

pub(super) fn run(
    call: &Invocation,
    arguments: Arguments,
    intent: &Intent,
    request_id: Option<String>,
) -> anyhow::Result<Exit> {
    let Arguments { from, new_players, ignore } = arguments;
    let path = from.context("name a player, or a file with --from")?;
    let in_file = || format!("{}: nothing was granted", path.display());
    // Before connecting, as the command that writes to a pipe may need the same folder.
    let text = read_text(&path).with_context(in_file)?;
    let ledger = call.connect()?;
    let config = ledger.economy()?;
    let file = grants_file::read(&text, &config, &ignore).with_context(in_file)?;
    if !file.problems.is_empty() {
        return Err(anyhow!(in_words(file.problems)).context(in_file()));
    }
    ensure!(!file.rows.is_empty(), "{}: no row has an amount", in_file());
    if !file.ignored.is_empty() {
        terminal::warn(safe(format!("Passing over these columns: {}.", file.ignored.join(", "))));
    }

    // A reason that is typed again with other spaces or capitals must not pay again.
    let words = intent.reason.to_lowercase().split_whitespace().collect::<Vec<_>>().join(" ");
    let request_id =
        request_id.unwrap_or_else(|| format!("file-{:.16}", blake3::hash(words.as_bytes()).to_hex()));
    // The true batch id depends on what the check finds.
    let mut request = GrantsRequest {
        batch: batch::new_id()?,
        request_id,
        reason: intent.reason.clone(),
        new_players,
        rows: Vec::new(),
    };
    let rows: Vec<_> = file.rows.iter().collect();
    let checked = send(&ledger, &request, &rows, true).with_context(in_file)?;
    let mut problems = ids_without_zeros(&ledger, &checked).with_context(in_file)?;
    let named: HashSet<_> = problems.iter().map(|&(line, _)| line).collect();
    problems.extend(self::problems(&ledger, &checked).into_iter().filter(|(line, _)| !named.contains(line)));
    if !problems.is_empty() {
        return Err(anyhow!(Refused(in_words(problems))).context(in_file()));
    }

    let batch = batch_id(&request.request_id, &checked)?;
    request.batch = batch;
    let mut summary = Summary::of(&checked);
    let fresh: Vec<_> =
        checked.iter().filter(|(_, answer)| answer.status == RowStatus::Done).map(|&(row, _)| row).collect();
    batch::check_limits(&ledger, batch, summary.granted, summary.usage.clone())?;
    let mut refused = Vec::new();
    if !intent.dry_run && !fresh.is_empty() {
        batch::announce(batch);
        let made =
            send(&ledger, &request, &fresh, false).context("it stopped partway, and is safe to run again")?;
        refused = self::problems(&ledger, &made);
        summary = Summary::of(
            &[checked.into_iter().filter(|(_, answer)| answer.status != RowStatus::Done).collect(), made]
                .concat(),
        );
    }
    drop(ledger);
    summary.print(call, batch, file.empty_rows, intent.dry_run)?;
    ensure!(
        refused.is_empty(),
        Refused(format!("the ledger changed after the check: {}", in_words(refused)))
    );
    Ok(Exit::Fine)
}

fn read_text(path: &Path) -> anyhow::Result<String> {
    let source: Box<dyn Read> =
        if path == STANDARD { Box::new(io::stdin()) } else { Box::new(File::open(path)?) };
    let mut bytes = Vec::new();
    source.take(MOST_FILE_BYTES + 1).read_to_end(&mut bytes)?;
    ensure!(bytes.len() as u64 <= MOST_FILE_BYTES, "a file of grants has at most 64 MiB: split it");
    ensure!(!bytes.starts_with(b"PK\x03\x04"), "it is a workbook: save it as \"CSV UTF-8\"");
    Ok(text::decode(&bytes)?.into_owned())
}

/// The same rows make the same batch in any order, so a run that was interrupted and its rerun are undone together.
/// Once they have been undone, they make another.
fn batch_id(request_id: &str, rows: &[(&Row, RowAnswer)]) -> anyhow::Result<BatchId> {
    let mut rows: Vec<_> = rows.iter().map(|(row, answer)| (&row.player, &row.give, answer.undone)).collect();
    rows.sort_by_key(|&(player, ..)| player);
    let hash = blake3::hash(&serde_json::to_vec(&(request_id, rows))?);
    Ok(BatchId { number: u64::from_be_bytes(*hash.as_bytes().first_chunk().expect("a hash is longer")) })
}

/// Sends the rows, as many at a time as a request holds.
fn send<'a>(
    ledger: &Connection,
    request: &GrantsRequest,
    rows: &[&'a Row],
    dry_run: bool,
) -> anyhow::Result<Vec<(&'a Row, RowAnswer)>> {
    let bar = progress::rows(if dry_run { "checking" } else { "granting" }, rows.len() as u64);
    let mut request = request.clone();
    let mut answers = Vec::new();
    let mut bytes = 0;
    for (number, row) in (1..).zip(rows) {
        let row = GrantRow { player: row.player.clone(), give: row.give.clone() };
        bytes += serde_json::to_vec(&row)?.len();
        request.rows.push(row);
        if number == rows.len() || request.rows.len() == MOST_ROWS || bytes > BYTES_IN_REQUEST {
            let answer = ledger.client.grant_many(&DryRun { dry_run }, &request)?;
            answers.extend(answer.rows);
            request.rows.clear();
            bytes = 0;
            bar.set_position(number as u64);
        }
    }
    Ok(rows.iter().copied().zip(answers).collect())
}

/// The rows whose id is a player's but for its leading zeros or plus sign, which a spreadsheet drops from a number.
fn ids_without_zeros(
    ledger: &Connection,
    answers: &[(&Row, RowAnswer)],
) -> anyhow::Result<Vec<(u64, String)>> {
    const DROPPED: [char; 2] = ['+', '0'];
    let numbers = || answers.iter().filter(|(row, _)| row.is_plain_number);
    // If any number has kept its zeros, then a known id means that player.
    let has_kept_zeros = numbers().any(|(row, _)| row.player.as_str().starts_with('0'));
    let doubtful = numbers().filter(|(_, answer)| answer.new_player || !has_kept_zeros);
    let rows: HashMap<_, _> =
        doubtful.map(|(row, _)| (row.player.as_str().trim_start_matches(DROPPED), row)).collect();
    let mut problems = Vec::new();
    if rows.is_empty() {
        return Ok(problems);
    }
    for shard in 0..ledger.identity()?.shards {
        // Pages come in order of id, so those that begin so are together.
        let mut search = PlayerSearch { after: Some("+".parse()?), ..PlayerSearch::default() };
        while search.after.as_ref().is_some_and(|after| after.as_str() < "1") {
            let page = ledger.players(shard, &search)?;
            for PlayerRow { player: known, .. } in
                page.items.iter().filter(|row| row.player.as_str().starts_with(DROPPED))
            {
                let Some(Row { line, player, .. }) = rows.get(known.as_str().trim_start_matches(DROPPED))
                else {
                    continue;
                };
                let problem = format!(
                    "the ledger has \"{known}\", and a spreadsheet drops a leading 0 or +. Write =\"{known}\", or if {player} is \
                     somebody else, =\"{player}\""
                );
                problems.extend((known != player).then_some((*line, problem)));
            }
            search.after = page.next;
        }
    }
    Ok(problems)
}

fn problems(ledger: &Connection, answers: &[(&Row, RowAnswer)]) -> Vec<(u64, String)> {
    let mut problems = Vec::new();
    for (row, answer) in answers {
        let problem = match (row.doubt.clone().filter(|_| answer.new_player), answer.error.clone()) {
            (Some(doubt), _) => doubt,
            (None, None) => continue,
            (None, Some(RowError { code: Code::NotFound, detail })) if problems.len() < PROBLEMS_SHOWN => {
                let error =
                    ledger.with_suggestions(&row.player, CallError { code: Code::NotFound, detail }.into());
                format!("{error}. To import new players, add --new-players")
            }
            (None, Some(RowError { code: Code::Conflict, .. })) if !answer.new_player => format!(
                "\"{}\" already has another grant from a file with this reason or request id. To give this as well, use \
                 another. To replace it, undo that batch first",
                row.player
            ),
            (None, Some(RowError { code, detail })) => format!("{detail} ({code})"),
        };
        problems.push((row.line, problem));
    }
    problems
}

fn in_words(mut problems: Vec<(u64, String)>) -> String {
    problems.sort();
    let shown = problems.iter().take(PROBLEMS_SHOWN).map(|(line, problem)| {
        format!("\n  line {line}: {}", safe(format!("{problem:.MOST_PROBLEM_CHARACTERS$}")))
    });
    let more = if problems.len() > PROBLEMS_SHOWN { "\n  and more" } else { "" };
    format!("{} can't be granted:{}{more}", count(problems.len() as u64, "row"), shown.collect::<String>())
}

#[derive(Default)]
struct Summary {
    granted: u64,
    new_players: u64,
    repeats: u64,
    /// Of the repeats.
    reversed: u64,
    usage: Usage,
}

impl Summary {
    fn of(answers: &[(&Row, RowAnswer)]) -> Self {
        let mut summary = Self::default();
        for (row, answer) in answers {
            summary.repeats += u64::from(answer.status == RowStatus::Repeat);
            summary.reversed += u64::from(answer.reversed);
            if answer.status == RowStatus::Done {
                summary.granted += 1;
                summary.new_players += u64::from(answer.new_player);
                summary.usage.add(&Usage::of(&row.give));
            }
        }
        summary
    }

    fn print(&self, call: &Invocation, batch: BatchId, empty_rows: u64, dry_run: bool) -> anyhow::Result<()> {
        let Self { granted, new_players, repeats, reversed, usage } = self;
        if call.json {
            return terminal::print_json(&json!({
                "batch": batch, "dry_run": dry_run, "granted": granted, "new_players": new_players, "repeats": repeats,
                "reversed": reversed, "empty_rows": empty_rows, "totals": usage,
            }));
        }
        let label = |name: &str| if name == "stars" { "Bubble levels".to_owned() } else { safe(name) };
        let totals =
            listed(usage.0.iter().map(|(name, total)| format!("{total} {}", label(name))), "nothing");
        let players = format!("{} ({new_players} new)", count(*granted, "player"));
        terminal::print(match (granted, dry_run) {
            (0, _) => "Nothing was changed.".to_owned(),
            (_, true) => {
                format!("Dry run, so nothing was recorded. It would grant to {players}, in all: {totals}.")
            }
            (_, false) => format!("Granted to {players} as batch {batch}, in all: {totals}."),
        })?;
        if *repeats > 0 {
            let since = if *reversed > 0 {
                format!(", and {reversed} of those reversed since")
            } else {
                String::new()
            };
            terminal::print(format!(
                "Passed over {} already granted for this reason{since}. To give again, use another --reason or --request-id.",
                count(*repeats, "row")
            ))?;
        }
        if empty_rows > 0 {
            terminal::print(format!("Passed over {} with no amount.", count(empty_rows, "row")))?;
        }
        Ok(())
    }
}
