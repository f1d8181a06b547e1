//! A shard's marks, each in a file that ends with a checksum.

use std::{
    fs::{self, File},
    io::{Seek, Write},
    path::PathBuf,
    sync::Mutex,
};

use super::files::{self, absent_is_fine};
use crate::{Error, Mark, Marks, checksum};

pub(super) struct MarkFiles {
    folder: PathBuf,
    /// It is written after every commit, so it is kept open.
    head: Mutex<Option<File>>,
}

impl MarkFiles {
    pub(super) fn new(folder: PathBuf) -> Self {
        Self { folder, head: Mutex::default() }
    }

    pub(super) fn remove(&self, mark: Mark) -> Result<(), Error> {
        let path = self.path(mark);
        absent_is_fine(fs::remove_file(&path)).map_err(Error::on("remove", &path))
    }

    fn path(&self, mark: Mark) -> PathBuf {
        self.folder.join(match mark {
            Mark::Head => "head",
            Mark::Sealed => "sealed",
        })
    }
}

impl Marks for MarkFiles {
    fn read(&self, mark: Mark) -> Result<Option<Vec<u8>>, Error> {
        let path = self.path(mark);
        let bytes = absent_is_fine(fs::read(&path)).map_err(Error::on("read", &path))?;
        let value = checksum::strip(&bytes);
        if value.is_none() && !bytes.is_empty() {
            tracing::warn!(path = %path.display(), "a file is damaged, and is ignored until it is written again");
        }
        Ok(value.map(<[u8]>::to_vec))
    }

    fn write(&self, mark: Mark, value: &[u8]) -> Result<(), Error> {
        let path = self.path(mark);
        let bytes = checksum::append(value.to_vec());
        let mut head = crate::lock(&self.head);
        match (mark, head.as_mut()) {
            // A later head is never shorter, and it fits in one sector, so it can't be torn.
            (Mark::Head, Some(file)) => {
                file.rewind().and_then(|()| file.write_all(&bytes)).map_err(Error::on("write", &path))
            }
            (Mark::Head, None) => {
                files::replace(&path, &bytes)?;
                *head = Some(File::options().write(true).open(&path).map_err(Error::on("open", &path))?);
                Ok(())
            }
            (Mark::Sealed, _) => {
                drop(head);
                files::replace(&path, &bytes)
            }
        }
    }
}
