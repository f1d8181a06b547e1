//! How a command's result becomes an exit status.

use std::{
    io::{self, Write},
    process::ExitCode,
};

use crate::terminal;

pub(crate) const HELP: &str = "Exits with 0 on success, 1 on a failed check or a refusal, and 2 on wrong arguments or unreadable input.";

/// How a command that ran to its end should exit. Of several, the greatest stands.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Exit {
    Fine = 0,
    /// A check failed or a request was refused, and the command has said so.
    Failed = 1,
    /// Some input couldn't be read, and the command has said so.
    Unreadable = 2,
}

/// An error that is a refusal or a failed check, and not the caller's bad usage: it exits with 1, not 2.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub(crate) struct Refused(pub(crate) String);

/// Reports an error, if there was one, and gives the exit status.
pub(crate) fn status(result: anyhow::Result<Exit>) -> ExitCode {
    let exit = result.unwrap_or_else(|error| {
        if error.is::<terminal::PipeClosed>() {
            return Exit::Fine;
        }
        // With standard error closed too, there is nobody left to tell.
        let _ = writeln!(io::stderr(), "umpire: {}", terminal::lines(&format!("{error:#}")));
        if is_refusal(&error) { Exit::Failed } else { Exit::Unreadable }
    });
    ExitCode::from(exit as u8)
}

fn is_refusal(error: &anyhow::Error) -> bool {
    use umpire_service::Error::{Ledger, Unavailable};
    error.is::<Refused>()
        || error.is::<umpire_api::CallError>()
        || error.is::<umpire_support::Damaged>()
        || error.is::<umpire_explain::NoReplay>()
        || matches!(error.downcast_ref(), Some(Unavailable(_) | Ledger(umpire_ledger::Error::InUse(_))))
}
