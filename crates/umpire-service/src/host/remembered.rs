//! What a data folder remembers of how it was last served, so that a later start can't leave it out by accident.

use std::{
    fs, io,
    path::{self, Path, PathBuf},
};

use umpire_ledger::Folder;

use crate::Error;

/// One such fact. Each has a file of its own.
#[derive(Clone, Copy)]
pub enum Remembered {
    KeysPath,
    ConfigPath,
    ArchiveUrl,
    /// The economy that the config file had.
    Economy,
}

impl Remembered {
    fn file(self, folder: &Folder) -> PathBuf {
        folder.path().join(match self {
            Self::KeysPath => "keys.path",
            Self::ConfigPath => "config.path",
            Self::ArchiveUrl => "archive.url",
            Self::Economy => "config.economy",
        })
    }

    pub(crate) fn read(self, folder: &Folder) -> Result<Option<String>, Error> {
        let file = self.file(folder);
        match fs::read_to_string(&file) {
            Ok(text) => Ok(Some(text).filter(|text| !text.is_empty())),
            Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(None),
            Err(error) => Err(Error::Setup(format!("can't read {}: {error}", file.display()))),
        }
    }

    pub(crate) fn write(self, folder: &Folder, text: &str) -> Result<(), Error> {
        if self.read(folder)?.unwrap_or_default() == text {
            return Ok(());
        }
        Ok(umpire_ledger::replace(&self.file(folder), text.as_bytes())?)
    }

    /// The path that is remembered, whether or not its file is still there.
    pub fn read_path(self, folder: &Folder) -> Result<Option<PathBuf>, Error> {
        Ok(self.read(folder)?.map(|path| folder.path().join(path)))
    }

    /// Remembers a path. One inside the folder is kept relative to it, so that the folder can be moved.
    pub fn write_path(self, folder: &Folder, path: &Path) -> Result<(), Error> {
        let unusable =
            |problem: &dyn std::fmt::Display| Error::Setup(format!("{}: {problem}", path.display()));
        let absolute = |path| path::absolute(path).map_err(|error| unusable(&error));
        let path = absolute(path)?;
        let shortest = path.strip_prefix(absolute(folder.path())?).unwrap_or(&path);
        self.write(folder, shortest.to_str().ok_or_else(|| unusable(&"its name is not UTF-8"))?)
    }
}
