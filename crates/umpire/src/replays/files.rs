//! Finds replay files, and reads no more of each than a replay may hold.

use std::{
    fs::File,
    io::{self, Read},
    path::{Path, PathBuf},
};

use umpire_core::{Catalogue, Heading, Refusal, Replay, json};
use walkdir::WalkDir;

use crate::terminal;

const EXTENSIONS: [&str; 4] = ["json", "umpr", "bin", "replay"];

/// A file to read, standard input, or a place that couldn't be looked into.
pub(super) struct Source {
    pub(super) path: PathBuf,
    /// Whether it was found under a folder, and not named.
    pub(super) is_in_folder: bool,
    problem: Option<Refusal>,
}

impl Source {
    pub(super) fn new(path: impl Into<PathBuf>) -> Self {
        Self { path: path.into(), is_in_folder: false, problem: None }
    }

    /// The path as the user gave it. It is not yet safe for a terminal.
    pub(super) fn name(&self) -> String {
        self.path.display().to_string()
    }

    /// The bytes, or just enough of them to show that there are too many.
    pub(super) fn bytes(&self) -> Result<Vec<u8>, Refusal> {
        if let Some(problem) = &self.problem {
            return Err(problem.clone());
        }
        let limit = Replay::MAX_FILE_BYTES + 1;
        let bytes = if self.path == Path::new("-") {
            read_start(io::stdin().lock(), limit)
        } else {
            File::open(&self.path).and_then(|file| read_start(file, limit))
        };
        bytes.map_err(|error| unreadable(&error))
    }

    pub(super) fn replay(&self, catalogue: &Catalogue) -> Result<Replay, Refusal> {
        read_replay(catalogue, &self.bytes()?)
    }
}

/// Reads a replay file. If its game is unknown, the refusal says how to supply it.
pub(super) fn read_replay(catalogue: &Catalogue, bytes: &[u8]) -> Result<Replay, Refusal> {
    Replay::read(catalogue, bytes).map_err(|mut refusal| {
        let game = json::read::<Heading>(bytes).ok().and_then(|heading| heading.game);
        if game.is_some_and(|game| catalogue.newest(&game).is_none()) {
            refusal.detail += ". For a game of your own, add --module";
        }
        refusal
    })
}

/// The file at `path`, or the replay files under it, depth first and in order of name.
pub(super) fn under(path: &Path) -> Box<dyn Iterator<Item = Source> + '_> {
    if path == Path::new("-") || !path.is_dir() {
        return Box::new(std::iter::once(Source::new(path)));
    }
    let entries = WalkDir::new(path)
        .follow_links(true)
        .sort_by(|a, b| a.path().as_os_str().cmp(b.path().as_os_str()))
        .into_iter()
        .filter_entry(|entry| entry.depth() == 0 || !is_hidden(entry.path()));
    Box::new(entries.filter_map(move |entry| match entry {
        Ok(entry) if entry.file_type().is_dir() => None,
        Ok(entry) if entry.file_type().is_file() && may_be_replay(entry.path()) => {
            Some(Source { is_in_folder: true, ..Source::new(entry.into_path()) })
        }
        Ok(entry) => {
            terminal::warn(format!("skipped {}: not a replay file", terminal::safe(entry.path().display())));
            None
        }
        // An editor's lock is a hidden link to nowhere.
        Err(error) if error.depth() > 0 && error.path().is_some_and(is_hidden) => None,
        Err(error) => {
            let looped = || Refusal::malformed("this link leads back to a folder that holds it");
            let problem = Some(error.io_error().map_or_else(looped, unreadable));
            Some(Source { problem, ..Source::new(error.path().unwrap_or(path)) })
        }
    }))
}

fn is_hidden(path: &Path) -> bool {
    path.file_name().is_some_and(|name| name.as_encoded_bytes().starts_with(b"."))
}

/// Goes by the extension, or else by how the file starts. One that can't be read is left to be reported.
fn may_be_replay(path: &Path) -> bool {
    let named =
        |extension| EXTENSIONS.iter().any(|known| std::ffi::OsStr::eq_ignore_ascii_case(extension, known));
    path.extension().is_some_and(named)
        || File::open(path).and_then(|file| read_start(file, 256)).map_or(true, |start| {
            // Past white space, and the bytes of a byte-order mark or of UTF-16.
            start.starts_with(b"UMPR") || start.iter().find(|byte| byte.is_ascii_graphic()) == Some(&b'{')
        })
}

fn read_start(reader: impl Read, limit: usize) -> io::Result<Vec<u8>> {
    // Room for most replays, so that one read takes all of it.
    let mut bytes = Vec::with_capacity(limit.min(32 << 10));
    reader.take(limit as u64).read_to_end(&mut bytes)?;
    Ok(bytes)
}

fn unreadable(error: &io::Error) -> Refusal {
    match error.kind() {
        io::ErrorKind::NotFound => Refusal::not_found("there is no such file or folder"),
        io::ErrorKind::IsADirectory => Refusal::malformed("this is a folder, not a replay file"),
        _ => Refusal::malformed(format!("it can't be read: {error}")),
    }
}
