//! The progress of a long job: a bar on standard error, drawn only on a terminal, and cleared when it is dropped.

use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};
use umpire_ledger::Span;
use umpire_support::Log;

use super::connection::Connection;

pub(super) fn events(job: &'static str, events: u64) -> ProgressBar {
    bar(job, events, "{msg} {wide_bar} {human_pos}/{human_len} events, {eta} left")
}

/// A ledger's log, whose reading moves the bar.
pub(super) fn log<'a>(
    ledger: &'a Connection,
    job: &'static str,
    span: Span,
) -> anyhow::Result<(Log<'a>, ProgressBar)> {
    let log = Log::open(ledger, span)?;
    let bar = events(job, log.events());
    let moving = bar.clone();
    Ok((log.with_progress(move |events| moving.inc(events)), bar))
}

pub(super) fn rows(job: &'static str, rows: u64) -> ProgressBar {
    bar(job, rows, "{msg} {wide_bar} {human_pos}/{human_len} rows, {eta} left")
}

pub(super) fn bytes(job: &'static str, bytes: u64) -> ProgressBar {
    bar(job, bytes, "{msg} {wide_bar} {bytes}/{total_bytes}, {eta} left")
}

fn bar(job: &'static str, length: u64, template: &str) -> ProgressBar {
    let style = ProgressStyle::with_template(template).unwrap_or_else(|_| ProgressStyle::default_bar());
    ProgressBar::new(length).with_style(style).with_message(job).with_finish(ProgressFinish::AndClear)
}
