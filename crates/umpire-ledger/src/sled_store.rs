//! A [`Store`] on sled 0.34.7, with the syncing that sled leaves out.

use std::{
    collections::BTreeSet,
    fs::{self, File},
    io,
    path::{Path, PathBuf},
    sync::{Mutex, PoisonError},
    thread,
    time::{Duration, Instant},
};

use crate::{Error, Pair, Store};

/// sled's file lock outlives `drop` until its threads let go.
const LOCK_WAIT: Duration = Duration::from_secs(10);

pub(crate) struct SledStore {
    db: sled::Db,
    path: PathBuf,
    /// Our own handle on the database file. sled's `flush` only calls `sync_file_range`, which leaves the data
    /// in the disk's cache and the file's length unrecorded.
    file: File,
    /// sled puts large pages in files of their own, and never syncs them.
    synced_blobs: Mutex<BTreeSet<PathBuf>>,
}

impl SledStore {
    /// Opens or creates the database. The caller holds the shard's lock.
    pub(crate) fn open(path: &Path, cache_bytes: u64) -> Result<Self, Error> {
        fs::create_dir_all(path).map_err(Error::on("create", path))?;
        // A crash while opening leaves one of these, and sled would then report corruption.
        for file in files(path)?.iter().filter(|file| file.extension().is_some_and(|end| end == "generating"))
        {
            fs::remove_file(file).map_err(Error::on("remove", file))?;
        }
        let began = Instant::now();
        let db = loop {
            match sled::Config::new().path(path).cache_capacity(cache_bytes).open() {
                Err(error)
                    if error.to_string().contains("could not acquire lock")
                        && began.elapsed() < LOCK_WAIT =>
                {
                    thread::sleep(Duration::from_millis(20));
                }
                opened => break opened.map_err(|error| failure("open", path, error))?,
            }
        };
        let file = File::options().write(true).open(path.join("db")).map_err(Error::on("open", path))?;
        let store = Self { db, path: path.to_owned(), file, synced_blobs: Mutex::default() };
        store.sync()?;
        files(path)?
            .iter()
            .map(PathBuf::as_path)
            .chain([path])
            .chain(path.parent())
            .try_for_each(sync_path)?;
        Ok(store)
    }

    fn sync_blobs(&self) -> Result<(), Error> {
        let folder = self.path.join("blobs");
        let blobs = files(&folder)?;
        let mut synced = self.synced_blobs.lock().unwrap_or_else(PoisonError::into_inner);
        if !blobs.is_subset(&synced) {
            blobs.difference(&synced).chain([&folder]).try_for_each(|path| sync_path(path))?;
        }
        *synced = blobs;
        Ok(())
    }
}

impl Store for SledStore {
    fn read(&self, key: &[u8], read: &mut dyn FnMut(&[u8])) -> Result<(), Error> {
        if let Some(value) = self.db.get(key).map_err(|error| failure("read", &self.path, error))? {
            read(&value);
        }
        Ok(())
    }

    fn write(&self, key: &[u8], value: Option<&[u8]>) -> Result<(), Error> {
        let written = match value {
            Some(value) => self.db.insert(key, value),
            None => self.db.remove(key),
        };
        written.map(drop).map_err(|error| failure("write to", &self.path, error))
    }

    fn range(&self, from: &[u8], to: &[u8]) -> Box<dyn DoubleEndedIterator<Item = Result<Pair, Error>> + '_> {
        Box::new(self.db.range(from..to).map(|pair| match pair {
            Ok((key, value)) => Ok((key.to_vec(), value.to_vec())),
            Err(error) => Err(failure("read", &self.path, error)),
        }))
    }

    fn sync(&self) -> Result<(), Error> {
        self.db.flush().map_err(|error| failure("write to", &self.path, error))?;
        self.sync_blobs()?;
        self.file.sync_data().map_err(Error::on("sync", &self.path))
    }
}

fn failure(verb: &'static str, path: &Path, error: sled::Error) -> Error {
    match error {
        sled::Error::Io(cause) => Error::on(verb, path)(cause),
        other => Error::Unusable(format!("can't {verb} {}: {other}", path.display())),
    }
}

fn files(folder: &Path) -> Result<BTreeSet<PathBuf>, Error> {
    fs::read_dir(folder)
        .and_then(|entries| entries.map(|entry| Ok(entry?.path())).collect())
        .map_err(Error::on("list", folder))
}

/// Syncs a file or a folder. One that sled has just removed needs no syncing.
pub(crate) fn sync_path(path: &Path) -> Result<(), Error> {
    match File::open(path).and_then(|file| file.sync_all()) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(()),
        synced => synced.map_err(Error::on("sync", path)),
    }
}
