//! An archive in a folder.

use std::{
    fs::{self, File},
    io::{self, Read, Seek, SeekFrom},
    ops::Range,
    path::PathBuf,
};

use super::files::{self, absent_is_fine};
use crate::{Archive, Error};

/// One shard's archive, as a file for each object.
pub struct FolderArchive {
    pub path: PathBuf,
    pub is_shared: bool,
}

/// Whatever goes wrong here must not be taken for a failure of the shard's own disk.
fn of_archive(error: Error) -> Error {
    Error::Archive(error.to_string())
}

impl Archive for FolderArchive {
    fn read(&self, name: &str, range: Option<Range<u64>>) -> Result<Vec<u8>, Error> {
        let path = self.path.join(name);
        let Range { start, end } = range.unwrap_or(0..u64::MAX);
        let read = || {
            let mut file = File::open(&path)?;
            let mut bytes = Vec::new();
            file.seek(SeekFrom::Start(start))?;
            file.take(end - start).read_to_end(&mut bytes)?;
            io::Result::Ok(bytes)
        };
        read().map_err(|error| match error.kind() {
            io::ErrorKind::NotFound => Error::bad_object(&path.display().to_string(), "missing"),
            _ => of_archive(Error::on("read", &path)(error)),
        })
    }

    fn write(&self, name: &str, bytes: Vec<u8>) -> Result<(), Error> {
        let is_new = !self.path.exists();
        let written = files::replace(&self.path.join(name), &bytes);
        // The folders above it may be new too.
        let mut above = self.path.ancestors().skip(2).take(if is_new { 2 } else { 0 });
        written.and_then(|()| above.try_for_each(files::sync_path)).map_err(of_archive)
    }

    fn remove(&self, name: &str) -> Result<(), Error> {
        let path = self.path.join(name);
        absent_is_fine(fs::remove_file(&path)).map_err(Error::on("remove", &path)).map_err(of_archive)
    }

    fn names(&self) -> Result<Vec<String>, Error> {
        let paths = files::list(&self.path).map_err(of_archive)?;
        Ok(paths.iter().filter_map(|path| Some(path.file_name()?.to_str()?.to_owned())).collect())
    }

    fn is_shared(&self) -> bool {
        self.is_shared
    }
}
