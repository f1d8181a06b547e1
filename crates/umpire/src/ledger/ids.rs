//! Session ids, from arguments and from the output of other commands.

use std::{
    collections::HashSet,
    io::{self, Read},
};

use anyhow::{Context, bail, ensure};
use umpire_api::CallError;
use umpire_core::{Code, SessionId, text};

use super::id_list;

const MOST_INPUT_BYTES: u64 = 1 << 30;

/// Text that is no id names no session, and is refused as an unknown id would be.
pub(super) fn parse(text: &str) -> Result<SessionId, CallError> {
    text.parse().map_err(|umpire_core::Refusal { code, detail, .. }| CallError { code, detail })
}

/// The ids in the arguments, with standard input in place of `-`, in order and each once.
///
/// Call it before connecting: the command that writes to the pipe may need the same folder.
pub(super) fn gather(arguments: &[String]) -> anyhow::Result<Vec<SessionId>> {
    let mut ids = Vec::new();
    for argument in arguments {
        if argument == "-" {
            ids.extend(read_standard_input()?);
            continue;
        }
        match id_list::read(argument) {
            Ok(given) if !given.is_empty() => ids.extend(given),
            _ => {
                let detail = format!(
                    "there is no session {:?}, so nothing was changed: a session id is `s` and 20 hex digits",
                    start_of(argument)
                );
                return Err(CallError { code: Code::NotFound, detail }.into());
            }
        }
    }
    let mut seen = HashSet::new();
    ids.retain(|&id| seen.insert(id));
    Ok(ids)
}

fn read_standard_input() -> anyhow::Result<Vec<SessionId>> {
    let mut bytes = Vec::new();
    io::stdin().take(MOST_INPUT_BYTES + 1).read_to_end(&mut bytes).context("can't read standard input")?;
    ensure!(bytes.len() as u64 <= MOST_INPUT_BYTES, "a list of ids has at most 1 GiB: nothing was changed");
    // Ids are ASCII, so it doesn't matter how a spreadsheet saved the names beside them.
    let (text, _) = text::decode_lossy(&bytes);
    // Spreadsheets on a Mac may end lines with a bare CR.
    let text = text.replace("\r\n", "\n").replace('\r', "\n");
    id_list::read(&text).or_else(|id_list::Misread { offset, problem }| {
        let number = text[..offset].split('\n').count();
        let line = start_of(text.lines().nth(number - 1).unwrap_or_default());
        bail!("line {number} of standard input, {line:?}, {problem}: nothing was changed")
    })
}

fn start_of(text: &str) -> String {
    text.trim().chars().take(60).collect()
}
