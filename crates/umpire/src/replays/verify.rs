//! `umpire verify`.

use std::path::PathBuf;

use anyhow::ensure;
use serde::Serialize;
use umpire_core::{Catalogue, Difference, Refusal, Status, Verdict, trail_difference, verify};
use umpire_explain::wording;
use umpire_testing::scenario::Scenario;

use super::{
    batch,
    files::{self, Source},
};
use crate::{
    exit::Exit,
    module_files::ModuleFiles,
    output::{Output, Problem},
    terminal,
};

#[derive(clap::Args)]
pub(crate) struct Arguments {
    /// Replay files (JSON or compact), folders of them, or - for standard input
    #[arg(required = true, value_name = "PATH")]
    paths: Vec<PathBuf>,
    /// Also exit with 1 if a trail differs anywhere, even though its final score is right
    #[arg(long)]
    strict_trail: bool,
    #[command(flatten)]
    modules: ModuleFiles,
}

#[derive(Serialize)]
struct Line<'a> {
    file: &'a str,
    #[serde(flatten)]
    verdict: Option<&'a Verdict>,
    #[serde(skip_serializing_if = "Option::is_none")]
    trail_difference: Option<Difference>,
    #[serde(skip_serializing_if = "Option::is_none")]
    error: Option<Problem<'a>>,
}

/// One file's result, already in words, so that the thread that prints has little to do.
struct Judged {
    file: String,
    status: Result<Status, Refusal>,
    trail_differs: bool,
    line: Option<String>,
}

pub(super) fn run(arguments: &Arguments, json: bool) -> anyhow::Result<Exit> {
    let catalogue = arguments.modules.catalogue()?;
    let mut output = Output::new();
    let (mut verified, mut rejected, mut unreadable) = (0_u64, 0_u64, 0_u64);
    let mut wrong_trails = 0_u64;
    let mut empty_folders = Vec::new();
    let sources = arguments.paths.iter().flat_map(|path| {
        let mut sources = files::under(path).peekable();
        if sources.peek().is_none() {
            empty_folders.push(path);
        }
        sources
    });
    batch::in_order(
        sources,
        |source| judge(&catalogue, &source, json),
        |judged| {
            let Some(Judged { file, status, trail_differs, line }) = judged? else { return Ok(()) };
            wrong_trails += u64::from(trail_differs);
            line.map_or(Ok(()), |line| output.line(&line))?;
            match status {
                Ok(Status::Verified) => verified += 1,
                Ok(Status::Rejected) => rejected += 1,
                Err(problem) => {
                    unreadable += 1;
                    output.complain(&file, &problem)?;
                }
            }
            Ok(())
        },
    )?;
    for folder in &empty_folders {
        output
            .complain(&folder.to_string_lossy(), &Refusal::not_found("this folder holds no replay files"))?;
    }
    if !json && verified + rejected + unreadable > 1 {
        let trails = match wrong_trails {
            0 => String::new(),
            some => format!("; {some} with a trail that differs"),
        };
        output
            .line(&format!("\n{verified} verified, {rejected} rejected, {unreadable} unreadable{trails}"))?;
    }
    output.flush()?;
    ensure!(
        verified + rejected + unreadable > 0 || !empty_folders.is_empty(),
        "there are only scenarios, and no replay files"
    );
    Ok(if unreadable > 0 || !empty_folders.is_empty() {
        Exit::Unreadable
    } else if rejected > 0 || arguments.strict_trail && wrong_trails > 0 {
        Exit::Failed
    } else {
        Exit::Fine
    })
}

/// None for a scenario that was come upon in a folder, and not named.
fn judge(catalogue: &Catalogue, source: &Source, json: bool) -> anyhow::Result<Option<Judged>> {
    let file = source.name();
    let replay = source.replay(catalogue);
    if replay.is_err() && source.is_in_folder && source.bytes().is_ok_and(|bytes| Scenario::is_in(&bytes)) {
        terminal::warn(format!(
            "skipped {}: a scenario, which `umpire fixtures check` runs",
            terminal::safe(&file)
        ));
        return Ok(None);
    }
    let judged =
        replay.and_then(|replay| Ok((verify(catalogue, &replay)?, trail_difference(catalogue, &replay)?)));
    let verdict = judged.as_ref().ok().map(|(verdict, _)| verdict);
    let trail_difference = judged.as_ref().ok().and_then(|&(_, difference)| difference);
    let line = if json {
        let error = judged.as_ref().err().map(Problem::from);
        Some(terminal::json_line(&Line { file: &file, verdict, trail_difference, error })?)
    } else {
        verdict.map(|verdict| {
            let mut lines = wording::verdict(verdict);
            // The detail of a wrong score already names it.
            lines.extend(
                trail_difference.filter(|_| verdict.mismatch.is_none()).map(|point| point.to_string()),
            );
            format!("{}: {}", terminal::safe(&file), lines.join("\n    "))
        })
    };
    let status = judged.map(|(verdict, _)| verdict.status);
    Ok(Some(Judged { file, status, trail_differs: trail_difference.is_some(), line }))
}
