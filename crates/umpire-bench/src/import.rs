//! Bringing a studio's players in from a CSV, searching them, and undoing it.

use std::{fmt::Write, fs, time::Instant};

use anyhow::{Context, ensure};
use serde_json::Value;

use crate::{
    figures::Figures,
    process::{self, Umpire},
    workload::PLAYERS,
};

pub(crate) fn measure(umpire: &Umpire, figures: &mut Figures) -> anyhow::Result<()> {
    let scratch = umpire.scratch()?;
    let data = scratch.path().join("data");
    let file = scratch.path().join("players.csv");
    let mut rows = "player,coins,xp,completions,cookie,pets,stars\n".to_owned();
    for number in 0..PLAYERS {
        let stars: Vec<_> = (1..=number % 40).map(|level| format!("{level}={}", 1 + level % 3)).collect();
        let id = 76_561_198_000_000_001 + 7 * number;
        writeln!(
            rows,
            "{id},{},{},{},2,luxe,{}",
            number % 5_000,
            number % 9_000,
            number % 70,
            stars.join(" ")
        )?;
    }
    fs::write(&file, rows)?;

    let (service, _) = umpire.serve(&data, &["--shards", "2"])?;
    let mut time = |name: &str, arguments: &[&str]| {
        let began = Instant::now();
        let output =
            process::output(umpire.command(&["ledger", "--json", "--data"]).arg(&data).args(arguments))?;
        figures.add(name, began.elapsed().as_secs_f64());
        anyhow::Ok(output)
    };
    let import = ["grant", "--from", &file.to_string_lossy(), "--reason", "an import", "--new-players"];
    let summary: Value = serde_json::from_str(&time("import_seconds", &import)?)?;
    ensure!(summary["new_players"] == PLAYERS, "the import came to {summary}");
    let richest = time("top_players_seconds", &["players", "--top", "coins"])?;
    ensure!(richest.contains(r#""coins":4999"#), "the richest were not found");
    let undone = time("undo_seconds", &["undo", summary["batch"].as_str().context("it has no batch")?])?;
    ensure!(undone.matches(r#""status":"done""#).count() == PLAYERS, "some grants were not undone");
    service.stop()?;
    umpire.audit(&data)
}
