//! A [`Store`] on sled 0.34.7, with the syncing that sled leaves out.

use std::{
    collections::BTreeSet,
    fs::{self, File},
    io,
    path::{Path, PathBuf},
    sync::{
        Mutex, PoisonError,
        atomic::{AtomicU64, Ordering},
    },
    thread,
    time::{Duration, Instant},
};

use crate::{Error, Pair, Store};

/// sled's file lock outlives `drop` until its threads let go.
const LOCK_WAIT: Duration = Duration::from_secs(10);
/// More than two of sled's pages, so that a page has split for the last time before its values come.
const RESERVED_KEYS: u64 = 40;

pub(crate) struct SledStore {
    db: sled::Db,
    path: PathBuf,
    /// Our own handle on the database file. sled's `flush` only calls `sync_file_range`, which leaves the data
    /// in the disk's cache and the file's length unrecorded.
    file: File,
    /// sled puts large pages in files of their own, and never syncs them.
    synced_blobs: Mutex<BTreeSet<PathBuf>>,
    /// For a store whose keys are consecutive numbers, the first that has neither a value nor a placeholder.
    unreserved: Option<AtomicU64>,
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
        let store =
            Self { db, path: path.to_owned(), file, synced_blobs: Mutex::default(), unreserved: None };
        store.sync()?;
        files(path)?
            .iter()
            .map(PathBuf::as_path)
            .chain([path])
            .chain(path.parent())
            .try_for_each(sync_path)?;
        Ok(store)
    }

    /// Makes this a store for large values under consecutive eight-byte keys.
    ///
    /// sled writes a page's values again each time it splits, which would write the log three times and leave it
    /// half dead space. So the keys ahead are given empty placeholders, and the pages split while they are tiny.
    pub(crate) fn for_appending(self) -> Result<Self, Error> {
        let last = self.db.last().map_err(|error| failure("read", &self.path, error))?;
        let unreserved = last.and_then(|(key, _)| number(&key)).map_or(0, |last| last.saturating_add(1));
        Ok(Self { unreserved: Some(unreserved.into()), ..self })
    }

    fn reserve_after(&self, key: &[u8]) -> sled::Result<()> {
        let Some((unreserved, written)) = self.unreserved.as_ref().zip(number(key)) else { return Ok(()) };
        let until = written.saturating_add(RESERVED_KEYS);
        let from = unreserved.fetch_max(until, Ordering::Relaxed).max(written.saturating_add(1));
        (from..until).try_for_each(|ahead| self.db.insert(ahead.to_be_bytes(), &[]).map(drop))
    }

    fn is_placeholder(&self, value: &[u8]) -> bool {
        value.is_empty() && self.unreserved.is_some()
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
        let value = self.db.get(key).map_err(|error| failure("read", &self.path, error))?;
        if let Some(value) = value.filter(|value| !self.is_placeholder(value)) {
            read(&value);
        }
        Ok(())
    }

    fn write(&self, key: &[u8], value: Option<&[u8]>) -> Result<(), Error> {
        let written = match value {
            Some(value) => self.db.insert(key, value).and_then(|_| self.reserve_after(key)),
            None => self.db.remove(key).map(drop),
        };
        written.map_err(|error| failure("write to", &self.path, error))
    }

    fn range(&self, from: &[u8], to: &[u8]) -> Box<dyn DoubleEndedIterator<Item = Result<Pair, Error>> + '_> {
        Box::new(self.db.range(from..to).filter_map(|pair| match pair {
            Ok((_, value)) if self.is_placeholder(&value) => None,
            Ok((key, value)) => Some(Ok((key.to_vec(), value.to_vec()))),
            Err(error) => Some(Err(failure("read", &self.path, error))),
        }))
    }

    fn sync(&self) -> Result<(), Error> {
        self.db.flush().map_err(|error| failure("write to", &self.path, error))?;
        self.sync_blobs()?;
        self.file.sync_data().map_err(Error::on("sync", &self.path))
    }
}

fn number(key: &[u8]) -> Option<u64> {
    key.try_into().ok().map(u64::from_be_bytes)
}

fn failure(verb: &'static str, path: &Path, error: sled::Error) -> Error {
    match error {
        // Once a write has failed, sled repeats the error as the `Debug` text of the first.
        sled::Error::Io(cause) => {
            let code = cause
                .to_string()
                .split_once("Os { code: ")
                .and_then(|(_, rest)| rest.split(',').next()?.parse().ok());
            Error::on(verb, path)(code.map_or(cause, io::Error::from_raw_os_error))
        }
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
