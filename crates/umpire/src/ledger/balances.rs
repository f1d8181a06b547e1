//! `ledger balances`.

use std::{io::Write, path::PathBuf};

use serde::Serialize;
use serde_json::json;
use umpire_support::{
    balances::{self, Balance},
    sheet::{Cell, Sheet},
};

use super::{
    connection::Invocation,
    destination::{self, Destination},
    progress,
    stats::table,
    times::Period,
};
use crate::{
    exit::Exit,
    terminal::{self, safe},
};

const COLUMNS: [&str; 4] = ["currency", "part", "cause", "amount"];

#[derive(clap::Args)]
pub(super) struct Arguments {
    #[command(flatten)]
    period: Period,
    /// [default: csv or xlsx if the file's name ends so, and otherwise text]
    #[arg(long, ignore_case = true)]
    format: Option<Format>,
    /// The file to write, or - for standard output
    #[arg(short, long, value_name = "FILE", default_value = destination::STANDARD)]
    output: PathBuf,
}

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
enum Format {
    Csv,
    Xlsx,
}

#[derive(Serialize)]
struct Report<'a> {
    since: Option<i64>,
    until: Option<i64>,
    currencies: &'a [Balance],
}

pub(super) fn run(
    call: &Invocation,
    Arguments { period, format, output }: Arguments,
) -> anyhow::Result<Exit> {
    let span = call.times.span(&period)?;
    let format = format.or_else(|| destination::format_by_name(&output));
    if format == Some(Format::Xlsx) {
        destination::check_takes_workbook(&output)?;
    }
    let mut destination = Destination::open(&output)?;
    let balances = {
        let ledger = call.connect()?;
        let (log, _bar) = progress::log(&ledger, "balances", span)?;
        balances::gather(&log, span)?
    };
    let report = Report { since: span.since, until: span.until, currencies: &balances };
    destination.fill(|output| match format {
        Some(Format::Csv) => fill(Sheet::csv(&COLUMNS, output)?, &balances),
        Some(Format::Xlsx) => fill(Sheet::xlsx(&COLUMNS, output)?, &balances),
        None if call.json => Ok(writeln!(output, "{}", terminal::json_line(&report)?)?),
        None => Ok(writeln!(output, "{}", balances.iter().map(in_words).collect::<Vec<_>>().join("\n\n"))?),
    })?;
    destination.finish(call, json!({"currencies": balances.len()}), "the balances")
}

fn fill(mut sheet: Sheet<&mut Destination>, balances: &[Balance]) -> anyhow::Result<()> {
    for balance in balances {
        for (part, cause, amount) in balance.lines() {
            let labels = [balance.currency.as_str(), part, cause].map(|label| Cell::Text(label.to_owned()));
            sheet.add(labels.into_iter().chain([Cell::Number(amount)]))?;
        }
    }
    sheet.finish()
}

fn in_words(balance: &Balance) -> String {
    let row = |(part, cause, amount): (&str, &str, i128)| match cause {
        "" => vec![format!("{part} balance"), amount.to_string()],
        cause => vec![format!("  {cause}"), format!("{amount:+}")],
    };
    table(&[&safe(balance.currency.to_uppercase()), "AMOUNT"], balance.lines().map(row))
}
