//! A file that appears whole or not at all, or standard output.

use std::{
    fs::{self, File},
    io::{self, BufWriter, IsTerminal, Write},
    path::{Path, PathBuf},
};

use anyhow::{Context, ensure};
use serde_json::Value;
use tempfile::{NamedTempFile, TempPath};

use super::connection::Invocation;
use crate::{exit::Exit, terminal};

pub(super) const STANDARD: &str = "-";

/// Where a command writes. A new file is its owner's alone, as it holds players' data.
pub(super) struct Destination {
    name: PathBuf,
    writer: BufWriter<Box<dyn Write>>,
    /// None for standard output, a pipe or a device, which can't be replaced.
    draft: Option<Draft>,
}

struct Draft {
    file: File,
    path: TempPath,
    goal: PathBuf,
}

fn folder_of(path: &Path) -> &Path {
    path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."))
}

/// The format that a file's name ends in.
pub(super) fn format_by_name<F: clap::ValueEnum>(name: &Path) -> Option<F> {
    F::from_str(name.extension()?.to_str()?, true).ok()
}

pub(super) fn check_takes_workbook(name: &Path) -> anyhow::Result<()> {
    ensure!(
        name != STANDARD || !io::stdout().is_terminal(),
        "a workbook isn't text: name a file for it with -o"
    );
    Ok(())
}

impl Destination {
    pub(super) fn open(name: &Path) -> anyhow::Result<Self> {
        let open = || -> io::Result<(Box<dyn Write>, _)> {
            if name == STANDARD {
                return Ok((Box::new(io::stdout()), None));
            }
            if fs::metadata(name).is_ok_and(|found| !found.is_file()) {
                return Ok((Box::new(File::create(name)?), None));
            }
            let goal = fs::canonicalize(name).unwrap_or_else(|_| name.to_owned());
            // The error would name the draft, which means nothing to the user.
            let draft = NamedTempFile::new_in(folder_of(&goal)).map_err(|error| error.kind())?;
            let (file, path) = draft.into_parts();
            Ok((Box::new(file.try_clone()?), Some(Draft { file, path, goal })))
        };
        let (writer, draft) = open().with_context(|| format!("can't write {}", name.display()))?;
        Ok(Self { name: name.to_owned(), writer: BufWriter::with_capacity(1 << 16, writer), draft })
    }

    /// Names this destination in the error of a write to it.
    pub(super) fn check<T>(&self, written: io::Result<T>) -> anyhow::Result<T> {
        if self.name == Path::new(STANDARD) {
            return written.map_err(terminal::output_error);
        }
        written.with_context(|| format!("can't write {}", self.name.display()))
    }

    /// Has `write` fill it, and names it in the error if writing is what fails.
    pub(super) fn fill<T>(
        &mut self,
        write: impl FnOnce(&mut Self) -> anyhow::Result<T>,
    ) -> anyhow::Result<T> {
        write(self).or_else(|error| self.check(Err(error.downcast()?)))
    }

    /// Puts the file in place, durably, and says that it holds `what`.
    pub(super) fn finish(
        mut self,
        call: &Invocation,
        mut summary: Value,
        what: &str,
    ) -> anyhow::Result<Exit> {
        let finished = self.writer.flush().and_then(|()| self.draft.take().map_or(Ok(()), Draft::keep));
        self.check(finished)?;
        if self.name == Path::new(STANDARD) {
            return Ok(Exit::Fine);
        }
        summary["file"] = self.name.to_string_lossy().into();
        if call.json {
            terminal::print_json(&summary)?;
        } else {
            terminal::print(terminal::safe(format!("Wrote {}: {what}.", self.name.display())))?;
        }
        Ok(Exit::Fine)
    }
}

impl Draft {
    fn keep(self) -> io::Result<()> {
        self.file.sync_all()?;
        self.path.persist(&self.goal)?;
        if cfg!(unix) { File::open(folder_of(&self.goal))?.sync_all() } else { Ok(()) }
    }
}

impl Write for Destination {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.writer.write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.writer.flush()
    }
}
