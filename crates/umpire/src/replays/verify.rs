//! `umpire verify`.

use std::path::PathBuf;

use serde::Serialize;
use umpire_protocol::{Refusal, Status, Verdict};

use super::{
    batch,
    files::{self, Source},
};
use crate::{
    exit::Exit,
    output::{Output, Problem},
    terminal, wording,
};

#[derive(clap::Args)]
pub(crate) struct Arguments {
    /// Replay files (JSON or compact), folders of them, or - for standard input
    #[arg(required = true, value_name = "PATH")]
    paths: Vec<PathBuf>,
}

#[derive(Serialize)]
struct Line<'a> {
    file: &'a str,
    #[serde(flatten)]
    verdict: Option<&'a Verdict>,
    #[serde(skip_serializing_if = "Option::is_none")]
    error: Option<Problem<'a>>,
}

/// One file's result, already in words, so that the thread that prints has little to do.
struct Judged {
    file: String,
    status: Result<Status, Refusal>,
    line: Option<String>,
}

pub(super) fn run(arguments: &Arguments, json: bool) -> anyhow::Result<Exit> {
    let mut output = Output::new();
    let (mut verified, mut rejected, mut unreadable) = (0_u64, 0_u64, 0_u64);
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
        |source| judge(&source, json),
        |judged| {
            let Judged { file, status, line } = judged?;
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
        output.line(&format!("\n{verified} verified, {rejected} rejected, {unreadable} unreadable"))?;
    }
    output.flush()?;
    Ok(if unreadable > 0 || !empty_folders.is_empty() {
        Exit::Unreadable
    } else if rejected > 0 {
        Exit::Failed
    } else {
        Exit::Fine
    })
}

fn judge(source: &Source, json: bool) -> anyhow::Result<Judged> {
    let file = source.name();
    let verdict = source.replay().and_then(|replay| umpire_verify::verify(&replay));
    let line = if json {
        let (verdict, error) = (verdict.as_ref().ok(), verdict.as_ref().err().map(Problem::from));
        Some(terminal::json_line(&Line { file: &file, verdict, error })?)
    } else {
        let words = verdict.as_ref().ok().map(|verdict| wording::verdict(verdict).join("\n    "));
        words.map(|words| format!("{}: {words}", terminal::safe(&file)))
    };
    Ok(Judged { file, status: verdict.map(|verdict| verdict.status), line })
}
