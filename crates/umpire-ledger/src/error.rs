use std::{io, path::Path};

use umpire_core::Refusal;

/// Why the ledger couldn't do what was asked.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// The request was refused, and nothing changed.
    #[error(transparent)]
    Refused(#[from] Refusal),
    /// Storage failed. After a failed write, the ledger must be opened again.
    #[error("{doing}: {cause}")]
    Storage { doing: String, cause: io::Error },
    /// The log is not what was written.
    #[error("the log is damaged at event {seq}: {problem}")]
    Damaged { seq: u64, problem: String },
    /// The archive can't be reached, or what it holds is damaged. Only what needs the archive is held up.
    #[error("the archive: {0}")]
    Archive(String),
    /// The projections are damaged. Opening the ledger again folds them afresh.
    #[error("a projection is damaged ({0}): it is folded again when the shard next opens")]
    Projection(String),
    /// What is stored can't be used by this build, or with these settings.
    #[error("{0}")]
    Unusable(String),
    /// A later release wrote it. Nothing is wrong with it, and nothing has been changed.
    #[error("{0}")]
    Newer(String),
    /// Another process has the shard.
    #[error("shard {0} is in use by another process")]
    InUse(u16),
}

impl Error {
    /// For `map_err`: says what was being done to which file.
    pub(crate) fn on(verb: &'static str, path: &Path) -> impl FnOnce(io::Error) -> Self {
        move |cause| Self::Storage { doing: format!("can't {verb} {}", path.display()), cause }
    }

    pub(crate) fn damaged(seq: u64, problem: impl Into<String>) -> Self {
        Self::Damaged { seq, problem: problem.into() }
    }

    /// An archive was reached, and an object of it is `state`, such as missing.
    pub fn bad_object(name: &str, state: &str) -> Self {
        Self::Archive(format!(
            "{name} is {state}: put a copy of it back, restore a backup, or run `umpire ledger salvage`"
        ))
    }

    pub(crate) fn bad_projection(problem: impl std::fmt::Display) -> Self {
        Self::Projection(problem.to_string())
    }

    pub(crate) fn newer_format(what: &str, found: u64, ours: u8) -> Self {
        Self::Newer(format!(
            "{what} has format version {found}, and this build of Umpire reads version {ours}: upgrade Umpire"
        ))
    }

    pub(crate) fn newer_event(seq: u64, problem: &str) -> Self {
        Self::Newer(format!(
            "event {seq} is sound, but was written by a newer Umpire ({problem}): upgrade Umpire"
        ))
    }
}
