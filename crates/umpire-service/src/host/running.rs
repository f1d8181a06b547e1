//! How the command line finds the service that is running on a folder.

use std::{
    fs::{self, File},
    io::Write,
    path::{Path, PathBuf},
};

use serde::{Deserialize, Serialize};

use crate::{Error, host::system::random};

const FOLDER: &str = "running";

/// A service that is running on a data folder.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Running {
    pub url: String,
}

/// A service's notice in its data folder. The lock on it, which ends with the process, shows that it is true.
pub(crate) struct Notice {
    _locked: tempfile::NamedTempFile,
}

fn notices(data: &Path) -> impl Iterator<Item = (PathBuf, bool)> {
    let paths = fs::read_dir(data.join(FOLDER)).into_iter().flatten().flatten().map(|entry| entry.path());
    paths.filter(|path| path.extension().is_some_and(|end| end == "json")).filter_map(|path| {
        let live = matches!(File::open(&path).ok()?.try_lock_shared(), Err(fs::TryLockError::WouldBlock));
        Some((path, live))
    })
}

impl Running {
    /// A service that is running on `data`, if one is.
    pub fn find(data: &Path) -> Option<Self> {
        notices(data)
            .filter(|&(_, live)| live)
            .find_map(|(path, _)| serde_json::from_slice(&fs::read(path).ok()?).ok())
    }

    pub(crate) fn announce(&self, data: &Path) -> Result<Notice, Error> {
        let folder = data.join(FOLDER);
        let announce = || {
            fs::create_dir_all(&folder)?;
            // Another process may be clearing the same ones.
            notices(data).filter(|&(_, live)| !live).for_each(|(stale, _)| drop(fs::remove_file(stale)));
            let mut draft = tempfile::NamedTempFile::new_in(&folder)?;
            draft.write_all(&serde_json::to_vec(self)?)?;
            draft.as_file().lock()?;
            let path = folder.join(format!("{}.json", hex::encode(random::<8>())));
            let file = draft.persist(&path)?;
            Ok(Notice {
                _locked: tempfile::NamedTempFile::from_parts(file, tempfile::TempPath::try_from_path(path)?),
            })
        };
        announce().map_err(|error: std::io::Error| {
            Error::Unavailable(format!("can't write in {}: {error}", folder.display()))
        })
    }
}
