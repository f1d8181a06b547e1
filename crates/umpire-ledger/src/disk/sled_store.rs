//! A sled 0.34.7 database, with the syncing that sled leaves out, and with its panics turned into errors.

use std::{
    collections::BTreeSet,
    fs::{self, File},
    io,
    panic::{AssertUnwindSafe, catch_unwind},
    path::{Path, PathBuf},
    sync::{
        Arc, Mutex,
        atomic::{AtomicU64, Ordering},
    },
    thread,
    time::{Duration, Instant},
};

use super::files::{list, sync_path};
use crate::{Error, Pair};

/// sled's file lock outlives `drop` until its threads let go.
const LOCK_WAIT: Duration = Duration::from_secs(10);
/// More than two of sled's pages, so that a page has split for the last time before its values come.
const RESERVED_KEYS: u64 = 40;

pub(super) struct SledStore {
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
    pub(super) fn open(path: &Path, cache_bytes: u64) -> Result<Self, Error> {
        fs::create_dir_all(path).map_err(Error::on("create", path))?;
        // A crash while opening leaves one of these, and sled would then report corruption.
        for file in list(path)?.iter().filter(|file| file.extension().is_some_and(|end| end == "generating"))
        {
            fs::remove_file(file).map_err(Error::on("remove", file))?;
        }
        // We sync when it matters. sled's own timer would take a thread, and sync an idle store twice a second.
        let config = sled::Config::new().path(path).cache_capacity(cache_bytes).flush_every_ms(None);
        let began = Instant::now();
        let db = loop {
            match guarded(|| config.open()) {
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
        list(path)?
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
    pub(super) fn for_appending(self) -> Result<Self, Error> {
        let last = guarded(|| self.db.last()).map_err(|error| failure("read", &self.path, error))?;
        let unreserved =
            last.and_then(|(key, _)| number(key.get(..8)?)).map_or(0, |last| last.saturating_add(1));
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
        let blobs = list(&folder)?;
        let mut synced = crate::lock(&self.synced_blobs);
        if !blobs.is_subset(&synced) {
            blobs.difference(&synced).chain([&folder]).try_for_each(|path| sync_path(path))?;
        }
        *synced = blobs;
        Ok(())
    }
}

/// These mean what a [`Store`](crate::Store)'s do.
impl SledStore {
    pub(super) fn get(&self, key: &[u8]) -> Result<Option<sled::IVec>, Error> {
        let value = guarded(|| self.db.get(key)).map_err(|error| failure("read", &self.path, error))?;
        Ok(value.filter(|value| !self.is_placeholder(value)))
    }

    pub(super) fn write(&self, key: &[u8], value: Option<&[u8]>) -> Result<(), Error> {
        let written = guarded(|| match value {
            Some(value) => self.db.insert(key, value).and_then(|_| self.reserve_after(key)),
            None => self.db.remove(key).map(drop),
        });
        written.map_err(|error| failure("write to", &self.path, error))
    }

    pub(super) fn range(self: &Arc<Self>, from: &[u8], to: &[u8]) -> Pairs {
        Pairs { pairs: self.db.range(from..to), store: self.clone() }
    }

    pub(super) fn sync(&self) -> Result<(), Error> {
        guarded(|| self.db.flush()).map_err(|error| failure("write to", &self.path, error))?;
        self.sync_blobs()?;
        self.file.sync_data().map_err(Error::on("sync", &self.path))
    }
}

/// A range of a database's pairs, without its placeholders.
pub(super) struct Pairs {
    pairs: sled::Iter,
    store: Arc<SledStore>,
}

impl Pairs {
    fn take(
        &mut self,
        step: fn(&mut sled::Iter) -> Option<<sled::Iter as Iterator>::Item>,
    ) -> Option<Result<Pair, Error>> {
        loop {
            match guarded(|| step(&mut self.pairs).transpose()).transpose()? {
                Ok((_, value)) if self.store.is_placeholder(&value) => {}
                Ok((key, value)) => return Some(Ok((key.to_vec(), value.to_vec()))),
                Err(error) => return Some(Err(failure("read", &self.store.path, error))),
            }
        }
    }
}

impl Iterator for Pairs {
    type Item = Result<Pair, Error>;

    fn next(&mut self) -> Option<Self::Item> {
        self.take(sled::Iter::next)
    }
}

impl DoubleEndedIterator for Pairs {
    fn next_back(&mut self) -> Option<Self::Item> {
        self.take(sled::Iter::next_back)
    }
}

/// sled panics on some damaged files.
fn guarded<T>(call: impl FnOnce() -> sled::Result<T>) -> sled::Result<T> {
    let panicked = |_| Err(sled::Error::Unsupported("sled panicked on what it read".to_owned()));
    catch_unwind(AssertUnwindSafe(call)).unwrap_or_else(panicked)
}

fn number(key: &[u8]) -> Option<u64> {
    key.try_into().ok().map(u64::from_be_bytes)
}

fn failure(verb: &'static str, path: &Path, error: sled::Error) -> Error {
    match error {
        // A length that runs past the file's end is damage, and trying again won't cure it.
        sled::Error::Io(cause)
            if matches!(cause.kind(), io::ErrorKind::UnexpectedEof | io::ErrorKind::InvalidData) =>
        {
            Error::Unusable(format!("can't {verb} {}: {cause}", path.display()))
        }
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
