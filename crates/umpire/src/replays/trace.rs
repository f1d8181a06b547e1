//! `umpire trace`.

use std::{fs, path::PathBuf};

use anyhow::{Context, anyhow};
use serde_json::json;
use umpire_core::{Difference, Replay, TrailPoint, Verdict};
use umpire_explain::{report, wording};
use umpire_games::explain::steps::{self, Step};

use super::files::Source;
use crate::{exit::Exit, module_files::ModuleFiles, output::complaint, terminal};

#[derive(clap::Args)]
pub(crate) struct Arguments {
    /// A replay file (JSON or compact), or - for standard input
    file: PathBuf,
    /// Draw the play on one self-contained web page, in place of printing it
    #[arg(long, value_name = "OUT")]
    html: Option<PathBuf>,
    #[command(flatten)]
    modules: ModuleFiles,
}

pub(super) fn run(arguments: &Arguments, json: bool) -> anyhow::Result<Exit> {
    let catalogue = &arguments.modules.catalogue()?;
    let source = Source::new(&arguments.file);
    let (verdict, replay) = source
        .replay(catalogue)
        .and_then(|replay| Ok((umpire_core::verify(catalogue, &replay)?, replay)))
        .map_err(|problem| anyhow!(complaint(&source.name(), &problem)))?;
    if let Some(out) = &arguments.html {
        let title = arguments.file.file_name().unwrap_or_default().to_string_lossy();
        let page = report::page(
            catalogue,
            &replay,
            (&verdict, None),
            if title == "-" { "Replay" } else { &title },
            &[],
        )?;
        fs::write(out, page).with_context(|| format!("can't write {}", out.display()))?;
        terminal::warn(format!("wrote {}", terminal::safe(out.display())));
    }
    let difference = umpire_core::trail_difference(catalogue, &replay)?;
    if json {
        let steps = steps::of(catalogue, &replay)?;
        terminal::print_json(&json!({"steps": steps, "verdict": verdict, "trail_difference": difference}))?;
    } else if arguments.html.is_none() {
        terminal::print(timeline(&replay, &steps::of(catalogue, &replay)?, &verdict, difference).join("\n"))?;
    }
    Ok(Exit::Fine)
}

fn timeline(
    replay: &Replay,
    steps: &[Step],
    verdict: &Verdict,
    mut difference: Option<Difference>,
) -> Vec<String> {
    let mut lines = vec![
        wording::setup(&replay.setup),
        format!("rules {}, seed {}\n", replay.rules, replay.seed),
        "      ms   score".to_owned(),
    ];
    for step in steps {
        lines.extend(difference.take_if(|difference| difference.claimed.at < step.at).map(parting));
        lines.push(format!("{:>8}  {:>6}  {}", step.at, step.score, step.text));
        if !step.picture.is_empty() {
            lines.extend(step.picture.iter().map(|row| format!("{:18}{row}", "")));
            lines.push(String::new());
        }
    }
    lines.extend(difference.map(parting));
    if lines.last().is_some_and(|line| !line.is_empty()) {
        lines.push(String::new());
    }
    lines.extend(wording::verdict(verdict));
    lines
}

fn parting(Difference { claimed, simulated, .. }: Difference) -> String {
    let state = |point: TrailPoint| match point.hash {
        Some(hash) => format!("{} (state {hash})", point.score),
        None => point.score.to_string(),
    };
    let (at, claimed, simulated) = (claimed.at, state(claimed), state(simulated));
    format!("{at:>8}  >>>>>>  the trail first differs here: claimed {claimed}, simulated {simulated}")
}
