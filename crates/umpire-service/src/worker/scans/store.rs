//! What the scheduled scan remembers, in sled. It can all be worked out again from the log.
//!
//! Each period has a database of its own, and only this period's and the last one's are read. So forgetting costs one
//! deleted folder, however much is in it.

use std::{
    cell::RefCell,
    collections::HashMap,
    fs, io,
    path::{Path, PathBuf},
};

/// Raise it when a measure or a fingerprint changes. Memory in any other format is dropped.
const FORMAT: u32 = 2;
const CACHE_BYTES: u64 = 16 << 20;

pub(super) struct Store {
    period: i64,
    current: sled::Db,
    previous: Option<sled::Db>,
    /// They are kept or lost together, with the position in the log that they lead to.
    writes: HashMap<Vec<u8>, Vec<u8>>,
    is_changed: bool,
    /// The first failure to read or write, after which the store can't be trusted.
    failure: RefCell<Option<sled::Error>>,
}

fn open(path: &Path) -> io::Result<sled::Db> {
    Ok(sled::Config::new().path(path).cache_capacity(CACHE_BYTES).flush_every_ms(None).open()?)
}

impl Store {
    /// The store that was `kept` from the last scan, or else the one in the folder.
    pub(super) fn for_period(kept: Option<Self>, folder: &Path, period: i64) -> io::Result<Self> {
        let path = |period: i64| -> PathBuf { folder.join(format!("{FORMAT}-{period}")) };
        let previous = match kept {
            Some(kept) if kept.period == period => return Ok(kept),
            Some(kept) if kept.period == period - 1 => Some(kept.current),
            _ => path(period - 1).exists().then(|| open(&path(period - 1))).transpose()?,
        };
        let current = open(&path(period))?;
        for entry in fs::read_dir(folder)? {
            let found = entry?.path();
            if ![path(period), path(period - 1)].contains(&found) {
                fs::remove_dir_all(found)?;
            }
        }
        Ok(Self {
            period,
            current,
            previous,
            writes: HashMap::new(),
            is_changed: false,
            failure: RefCell::default(),
        })
    }

    fn noting<T>(&self, result: sled::Result<T>) -> io::Result<T> {
        if let Err(error) = &result {
            self.failure.borrow_mut().get_or_insert_with(|| error.clone());
        }
        Ok(result?)
    }

    pub(super) fn get(&self, key: &[u8]) -> io::Result<Option<Vec<u8>>> {
        if let Some(value) = self.writes.get(key) {
            return Ok(Some(value.clone()));
        }
        for database in [&self.current].into_iter().chain(&self.previous) {
            if let Some(value) = self.noting(database.get(key))? {
                return Ok(Some(value.to_vec()));
            }
        }
        Ok(None)
    }

    pub(super) fn set(&mut self, key: Vec<u8>, value: Vec<u8>) {
        self.writes.insert(key, value);
    }

    pub(super) fn commit_writes(&mut self) -> io::Result<()> {
        let mut batch = sled::Batch::default();
        for (key, value) in std::mem::take(&mut self.writes) {
            // An idle shard's position is set again at every scan.
            if self.noting(self.current.get(&key))?.is_none_or(|old| old != value) {
                batch.insert(key, value);
                self.is_changed = true;
            }
        }
        self.noting(self.current.apply_batch(batch))
    }

    /// Drops the writes since the last commit. Fails if the store itself has failed.
    pub(super) fn abandon_writes(&mut self) -> io::Result<()> {
        self.writes.clear();
        self.failure.take().map_or(Ok(()), |error| Err(error.into()))
    }

    pub(super) fn sync(&mut self) -> io::Result<()> {
        if std::mem::take(&mut self.is_changed) {
            self.current.flush()?;
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn what_is_not_set_again_lasts_for_one_more_period_and_abandoned_writes_not_at_all() {
        let folder = tempfile::tempdir().unwrap();
        let mut store = Store::for_period(None, folder.path(), 7).unwrap();
        store.set(b"old".to_vec(), vec![1]);
        store.commit_writes().unwrap();
        store.set(b"abandoned".to_vec(), vec![2]);
        store.abandon_writes().unwrap();

        let mut store = Store::for_period(Some(store), folder.path(), 8).unwrap();
        assert_eq!([store.get(b"old").unwrap(), store.get(b"abandoned").unwrap()], [Some(vec![1]), None]);
        store.set(b"new".to_vec(), vec![3]);
        store.commit_writes().unwrap();

        let store = Store::for_period(Some(store), folder.path(), 9).unwrap();
        assert_eq!([store.get(b"old").unwrap(), store.get(b"new").unwrap()], [None, Some(vec![3])]);
        assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 2);
    }
}
