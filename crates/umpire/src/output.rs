//! Standard output for a check, whose exit status must not depend on who is still reading.

use std::io::{self, BufWriter, Stdout, Write};

use serde::Serialize;
use umpire_core::{Code, Refusal};

use crate::terminal;

/// Buffers lines. Once the pipe is closed it drops them, and the check goes on to its true result.
pub(crate) struct Output(Option<BufWriter<Stdout>>);

impl Output {
    pub(crate) fn new() -> Self {
        Self(Some(BufWriter::new(io::stdout())))
    }

    pub(crate) fn line(&mut self, text: &str) -> anyhow::Result<()> {
        self.write(|stdout| writeln!(stdout, "{text}"))
    }

    pub(crate) fn flush(&mut self) -> anyhow::Result<()> {
        self.write(Write::flush)
    }

    /// Says on standard error what is wrong with a file, after the lines so far.
    pub(crate) fn complain(&mut self, file: &str, problem: &Refusal) -> anyhow::Result<()> {
        self.flush()?;
        terminal::warn(format!("umpire: {}", complaint(file, problem)));
        Ok(())
    }

    fn write(&mut self, write: impl FnOnce(&mut BufWriter<Stdout>) -> io::Result<()>) -> anyhow::Result<()> {
        match self.0.as_mut().map_or(Ok(()), write) {
            Err(error) if error.kind() == io::ErrorKind::BrokenPipe => {
                self.0 = None;
                Ok(())
            }
            written => written.map_err(terminal::output_error),
        }
    }
}

/// The file, the cause and its code, on one line.
pub(crate) fn complaint(file: &str, problem: &Refusal) -> String {
    terminal::safe(format!("{file}: {problem} ({})", problem.code))
}

/// Why a file couldn't be read, in JSON.
#[derive(Serialize)]
pub(crate) struct Problem<'a> {
    code: Code,
    detail: &'a str,
}

impl<'a> From<&'a Refusal> for Problem<'a> {
    fn from(refusal: &'a Refusal) -> Self {
        Self { code: refusal.code, detail: &refusal.detail }
    }
}
