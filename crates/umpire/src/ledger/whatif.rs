//! `ledger whatif`.

use std::{path::PathBuf, sync::Arc};

use anyhow::ensure;
use umpire_core::words::count;
use umpire_explain::{Clock, wording};
use umpire_ledger::Span;
use umpire_support::whatif::{self, Comparison, Misfits, Refused, Report, Rescored, Sample, Trial};

use super::{connection::Invocation, progress, stats::table, times::Period};
use crate::{
    config_file,
    exit::Exit,
    module_files::ModuleFiles,
    terminal::{self, safe},
};

#[derive(clap::Args)]
pub(super) struct Arguments {
    /// The whole economy to try: a key that it leaves out has its default [default: the configs as they were]
    #[arg(long, value_name = "FILE")]
    config: Option<PathBuf>,
    #[command(flatten)]
    modules: ModuleFiles,
    #[command(flatten)]
    period: Period,
    /// The most players, refusals and replays to list
    #[arg(long, default_value_t = 20, value_name = "N")]
    limit: usize,
}

pub(super) fn run(
    call: &Invocation,
    Arguments { config, modules, period, limit }: &Arguments,
) -> anyhow::Result<Exit> {
    let span = call.times.span(period)?;
    let settings = config.as_deref().map(config_file::settings).transpose()?;
    let modules = &modules.catalogue()?;
    let has_modules = modules.manifests().any(|manifest| !umpire_games::is_built_in(&manifest.game));
    let ledger = call.connect()?;
    let before = ledger.economy()?;
    let config = settings.map(|settings| Arc::new(settings.economy_after(&before)));
    let (log, bar) = progress::log(&ledger, "whatif", Span { since: None, ..span })?;
    let published = &ledger.catalogue(|_| true)?;
    for game in modules.manifests().map(|manifest| &manifest.game) {
        ensure!(
            published.newest(game.name()).is_some(),
            "--module: no version of {game} is published, so it has no replays"
        );
    }
    let clock = &call.times.clock;
    let report = whatif::run(&log, &Trial { span, config, modules, published, clock, limit: *limit })?;
    bar.finish_and_clear();
    if call.json {
        terminal::print_json(&report)
    } else {
        terminal::print(in_words(&report, has_modules, clock))
    }?;
    Ok(Exit::Fine)
}

fn in_words(report: &Report, has_modules: bool, clock: &Clock) -> String {
    let Comparison { actual, predicted } = &report.totals;
    let counts = [
        ("starts", actual.starts, predicted.starts),
        ("rewarded starts", actual.rewarded_starts, predicted.rewarded_starts),
        ("energy spent", actual.energy_spent, predicted.energy_spent),
        ("rewards held", actual.held, predicted.held),
    ];
    let totals = report.totals.currencies().into_iter().chain(counts);
    let mut parts = vec![
        format!(
            "{} would change, and {} would be affected.",
            count(report.payouts_changed, "payout"),
            count(report.players_affected, "player")
        ),
        compared("IN ALL", totals.map(|(name, actual, predicted)| (name.to_owned(), actual, predicted))),
        by("GAME", report.by_game.iter().map(|(game, totals)| (game.name(), totals))),
        by("DAY", report.by_day.iter().map(|(day, totals)| (day.as_str(), totals))),
        by(
            "MOST AFFECTED",
            report.players.iter().map(|affected| (affected.player.as_str(), &affected.totals)),
        ),
    ];
    if report.misfits.count > 0 {
        let Misfits { count: plays, paid } = &report.misfits;
        parts.insert(
            1,
            safe(format!("The prediction lacks {} worth {paid}: see the end.", count(*plays, "play"))),
        );
    }
    let refusal = |Refused { session, player, at, kind, game, detail, .. }: &Refused| {
        let game = game.as_ref().map(|game| format!(" {game}")).unwrap_or_default();
        format!("{session}  {}  {player}  {kind}{game}: {detail}", clock.show(*at))
    };
    parts.push(listed("Starts that would have been refused", &report.refused_starts, refusal));
    if report.refused_changes.count > 0 {
        parts.push(listed(
            "Spends, grants and corrections that would have been refused",
            &report.refused_changes,
            refusal,
        ));
    }
    if has_modules {
        let heading =
            format!("Of {}, those that the module judges differently", count(report.replays_tried, "replay"));
        parts.push(listed(&heading, &report.rescored, |Rescored { session, player, actual, predicted }| {
            let [actual, predicted] = [actual, predicted].map(|verdict| wording::verdict(verdict).join("; "));
            format!("{session}  {player}  was: {actual}  now: {predicted}")
        }));
    }
    parts.push(format!("What this can't know:\n  {}", terminal::lines(&report.unknown.join("\n  "))));
    parts.retain(|part| !part.is_empty());
    parts.join("\n\n")
}

fn by<'a>(heading: &str, groups: impl Iterator<Item = (&'a str, &'a Comparison)>) -> String {
    let rows = groups.flat_map(|(group, totals)| {
        let currencies = totals.currencies().into_iter();
        currencies.map(move |(name, actual, predicted)| (format!("{group}  {name}"), actual, predicted))
    });
    compared(heading, rows)
}

/// A table, or nothing if there are no rows.
fn compared(heading: &str, rows: impl Iterator<Item = (String, i128, i128)>) -> String {
    let cells = |(name, actual, predicted): (String, i128, i128)| {
        let change = match (predicted - actual, actual) {
            (0, _) => String::new(),
            (change, 0) => format!("{change:+}"),
            (change, _) => format!("{change:+} ({:+.1}%)", 100.0 * change as f64 / actual as f64),
        };
        vec![safe(name), actual.to_string(), predicted.to_string(), change]
    };
    let mut rows = rows.map(cells).peekable();
    if rows.peek().is_none() {
        String::new()
    } else {
        table(&[heading, "ACTUAL", "PREDICTED", "CHANGE"], rows)
    }
}

fn listed<T>(heading: &str, sample: &Sample<T>, line: impl Fn(&T) -> String) -> String {
    let causes: Vec<_> = sample.by_cause.iter().map(|(cause, number)| format!("{number} {cause}")).collect();
    let mut lines =
        vec![format!("{heading}: {}", if causes.is_empty() { "none".to_owned() } else { causes.join(", ") })];
    lines.extend(sample.items.iter().map(|item| safe(line(item))));
    let more = sample.count - sample.items.len() as u64;
    lines.extend((more > 0).then(|| format!("and {more} more, which --limit shows")));
    lines.join("\n  ")
}
