//! The store of a shard's recent commits: a sled database for each generation of them.
//!
//! sled gives no space back and wipes nothing when keys are removed. So once a generation is sealed, its whole
//! database is deleted.

use std::{
    collections::BTreeMap,
    path::{Path, PathBuf},
    sync::{
        Arc, Mutex,
        atomic::{AtomicBool, Ordering},
    },
};

use super::{files, sled_store::SledStore};
use crate::{Error, Pair, Store, lock};

const CACHE_BYTES: u64 = 16 << 20;

pub(super) struct LogStore {
    folder: PathBuf,
    /// By the number of the first chunk in each.
    generations: Mutex<BTreeMap<u64, Arc<SledStore>>>,
    is_newest_ended: AtomicBool,
}

/// The first generation is in `log`, as the first release had it. Any other's name has its first chunk's number.
fn name(first_chunk: u64) -> String {
    if first_chunk == 0 { "log".to_owned() } else { format!("log-{first_chunk}") }
}

fn chunk_of(key: &[u8]) -> u64 {
    key.first_chunk().map_or(0, |&bytes| u64::from_be_bytes(bytes))
}

/// The generations in a shard's folder, with the number of each one's first chunk.
pub(super) fn generations_in(folder: &Path) -> Result<BTreeMap<u64, PathBuf>, Error> {
    let first_chunk = |path: &Path| match path.file_name()?.to_str()? {
        "log" => Some(0),
        other => other.strip_prefix("log-")?.parse().ok(),
    };
    Ok(files::list(folder)?.into_iter().filter_map(|path| Some((first_chunk(&path)?, path))).collect())
}

fn open_generation(path: &Path) -> Result<Arc<SledStore>, Error> {
    Ok(Arc::new(SledStore::open(path, CACHE_BYTES)?.for_appending()?))
}

impl LogStore {
    pub(super) fn open(folder: &Path) -> Result<Self, Error> {
        let mut generations = BTreeMap::new();
        for (first_chunk, path) in generations_in(folder)? {
            generations.insert(first_chunk, open_generation(&path)?);
        }
        Ok(Self {
            folder: folder.to_owned(),
            generations: Mutex::new(generations),
            is_newest_ended: false.into(),
        })
    }

    fn holding(&self, key: &[u8]) -> Option<Arc<SledStore>> {
        lock(&self.generations).range(..=chunk_of(key)).next_back().map(|(_, store)| store.clone())
    }

    fn newest(&self) -> Option<Arc<SledStore>> {
        self.holding(&[0xff; 8])
    }
}

impl Store for LogStore {
    fn read(&self, key: &[u8], read: &mut dyn FnMut(&[u8])) -> Result<(), Error> {
        let value = self.holding(key).map(|store| store.get(key)).transpose()?.flatten();
        value.inspect(|value| read(value));
        Ok(())
    }

    fn write(&self, key: &[u8], value: Option<&[u8]>) -> Result<(), Error> {
        let is_ended = value.is_some() && self.is_newest_ended.swap(false, Ordering::Relaxed);
        let store = match self.holding(key) {
            Some(store) if !is_ended => store,
            _ => {
                let store = open_generation(&self.folder.join(name(chunk_of(key))))?;
                lock(&self.generations).insert(chunk_of(key), store.clone());
                store
            }
        };
        store.write(key, value)
    }

    fn range(&self, from: &[u8], to: &[u8]) -> Box<dyn DoubleEndedIterator<Item = Result<Pair, Error>> + '_> {
        let ranges: Vec<_> = lock(&self.generations).values().map(|store| store.range(from, to)).collect();
        Box::new(ranges.into_iter().flatten())
    }

    /// A generation is ended only between commits, so the older ones have been synced.
    fn sync(&self) -> Result<(), Error> {
        self.newest().map_or(Ok(()), |store| store.sync())
    }

    fn end_generation(&self) {
        // After a restart the newest may still be empty, and then the next one would have its name.
        let is_used = |store: Arc<SledStore>| store.range(&[], &[0xff; 9]).next().is_some();
        self.is_newest_ended.store(self.newest().is_some_and(is_used), Ordering::Relaxed);
    }

    fn discard_before(&self, key: Option<&[u8]>) -> Result<(), Error> {
        let generations = lock(&self.generations).clone();
        for (first_chunk, store) in generations {
            let has_later_keys =
                key.and_then(|key| store.range(key, &[0xff; 9]).next()).transpose()?.is_some();
            // One that starts at the key may be the writer's newest, and about to get its first value.
            if has_later_keys || key.is_some_and(|key| first_chunk >= chunk_of(key)) {
                break;
            }
            lock(&self.generations).remove(&first_chunk);
            files::remove_folder(&self.folder.join(name(first_chunk)))?;
            // The system frees a file's space when it is last closed, which would hold up the writer. If no thread can be
            // had, that happens here.
            let _ = std::thread::Builder::new().name("discard".to_owned()).spawn(|| drop(store));
        }
        Ok(())
    }
}
