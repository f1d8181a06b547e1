//! Session ids, from arguments and from the output of other commands.

use std::{
    collections::HashSet,
    io::{self, BufRead},
};

use anyhow::Context;
use umpire_protocol::SessionId;

use crate::client::Refusal;

/// The first word of the heading of a list of sessions.
pub(super) const HEADING: &str = "SESSION";

/// Text that is no id names no session, and is refused as an unknown id would be.
pub(super) fn parse(text: &str) -> Result<SessionId, Refusal> {
    text.parse().map_err(|umpire_protocol::Refusal { code, detail, .. }| Refusal { code, detail })
}

/// The arguments, with standard input in place of `-`, in order and each once.
///
/// Call it before connecting: the command that writes to the pipe may need the same folder.
pub(super) fn gather(arguments: Vec<String>) -> anyhow::Result<Vec<String>> {
    let mut ids = Vec::new();
    for argument in arguments {
        match argument.as_str() {
            "-" => ids.extend(read(io::stdin().lock())?.iter().map(SessionId::to_string)),
            _ => ids.push(parse(&argument).map_or(argument, |id| id.to_string())),
        }
    }
    let mut seen = HashSet::new();
    ids.retain(|id| seen.insert(id.clone()));
    Ok(ids)
}

fn read(input: impl BufRead) -> anyhow::Result<Vec<SessionId>> {
    let mut ids = Vec::new();
    for (number, line) in (1..).zip(input.lines()) {
        let line = line.with_context(|| format!("can't read line {number} of standard input"))?;
        let line = line.trim_start_matches('\u{feff}').trim();
        ids.extend(in_line(line).with_context(|| {
            let start: String = line.chars().take(60).collect();
            format!(
                "line {number} of standard input, {start:?}, is neither a session id nor a line of `ledger sessions`: \
                 nothing was changed"
            )
        })?);
    }
    Ok(ids)
}

fn in_line(line: &str) -> Option<Vec<SessionId>> {
    #[derive(serde::Deserialize)]
    struct Row {
        session: SessionId,
    }

    if line.starts_with('{') {
        return serde_json::from_str(line).ok().map(|Row { session }| vec![session]);
    }
    let mut words = line.split_whitespace().peekable();
    if words.peek().is_none_or(|&word| word == HEADING) {
        return Some(Vec::new());
    }
    // In a row the time follows the id, so a player whose name looks like an id is never taken for one.
    let ids: Vec<_> = words.map_while(|word| word.trim_matches('"').parse().ok()).collect();
    (!ids.is_empty()).then_some(ids)
}
