//! The store of a shard's projections, on sled, with a digest that shows when sled has lost a write.
//!
//! After a bad checksum sled may skip some writes and keep later ones, and say nothing. So every value ends with the
//! number of its write, and with the sum of the hashes of all the pairs as of that write. Whatever first part of the
//! writes a crash keeps, the newest value's sum must be that of the whole store.

use std::{
    fs, io,
    path::{Path, PathBuf},
    sync::{Arc, Mutex},
};

use super::{files, sled_store::SledStore};
use crate::{Error, Pair, Store, lock, views::FORMAT};

const CACHE_BYTES: u64 = 64 << 20;
/// A removal leaves no value to carry the sum, so this key is written first. It sorts after every projection.
const REMOVAL: [u8; 1] = [0xff];

pub(super) struct ViewStore {
    path: PathBuf,
    /// None only if starting afresh has failed.
    sled: Mutex<Option<Arc<SledStore>>>,
    newest: Mutex<Trailer>,
}

#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
struct Trailer {
    writes: u64,
    sum: u64,
}

impl Trailer {
    fn split(stored: &[u8]) -> Result<(&[u8], Self), Error> {
        let (value, trailer) =
            stored.split_last_chunk::<16>().ok_or(Error::bad_projection("a value is too short"))?;
        let number = u128::from_le_bytes(*trailer);
        Ok((value, Self { writes: (number >> 64) as u64, sum: number as u64 }))
    }

    fn after(self, value: &[u8]) -> Vec<u8> {
        [value, &(u128::from(self.writes) << 64 | u128::from(self.sum)).to_le_bytes()].concat()
    }
}

fn hash(key: &[u8], value: &[u8]) -> u64 {
    let hash = blake3::Hasher::new().update(&key.len().to_le_bytes()).update(key).update(value).finalize();
    u64::from_le_bytes(*hash.as_bytes().first_chunk().expect("a hash is longer"))
}

/// What sled can't read is damage to the projections, which costs only a fold.
fn of_projections(error: Error) -> Error {
    if let Error::Unusable(problem) = error { Error::Projection(problem) } else { error }
}

/// The version of the projections in a folder.
pub(super) fn format_in(path: &Path) -> Result<String, Error> {
    let mark = path.join("format");
    match fs::read(&mark) {
        // The first release left no mark.
        Err(error) if error.kind() == io::ErrorKind::NotFound => Ok("1".to_owned()),
        found => Ok(String::from_utf8_lossy(&found.map_err(Error::on("read", &mark))?).into_owned()),
    }
}

impl ViewStore {
    /// Opens and checks the projections. If they are damaged or of another version, it starts afresh.
    pub(super) fn open(path: PathBuf) -> Result<Self, Error> {
        let store = Self { path, sled: Mutex::default(), newest: Mutex::default() };
        match store.load().map_err(of_projections) {
            Err(Error::Projection(problem)) => {
                tracing::warn!(
                    problem,
                    "the projections can't be used, so they will be folded again from the log"
                );
                store.discard_before(None)?;
            }
            loaded => loaded?,
        }
        Ok(store)
    }

    fn load(&self) -> Result<(), Error> {
        if !self.path.exists() {
            files::create_once(&self.path.join("format"), FORMAT.to_string().as_bytes())?;
        }
        let found = format_in(&self.path)?;
        if found != FORMAT.to_string() {
            return Err(Error::Projection(format!(
                "they have format {found:.20}, and this build uses {FORMAT}"
            )));
        }
        let sled = Arc::new(SledStore::open(&self.path, CACHE_BYTES)?);
        *lock(&self.newest) = check(&sled)?;
        *lock(&self.sled) = Some(sled);
        Ok(())
    }

    fn sled(&self) -> Result<Arc<SledStore>, Error> {
        lock(&self.sled).clone().ok_or_else(|| Error::bad_projection("they are being replaced"))
    }

    fn write_with_sum(&self, key: &[u8], value: Option<&[u8]>) -> Result<(), Error> {
        let sled = self.sled()?;
        let mut newest = lock(&self.newest);
        let old_hash = match sled.get(key)? {
            Some(old) => hash(key, Trailer::split(&old)?.0),
            None if value.is_none() => return Ok(()),
            None => 0,
        };
        let sum_before = newest.sum;
        newest.writes += 1;
        newest.sum =
            sum_before.wrapping_sub(old_hash).wrapping_add(value.map_or(0, |value| hash(key, value)));
        match value {
            Some(value) => sled.write(key, Some(&newest.after(value))),
            None => {
                sled.write(&REMOVAL, Some(&newest.after(&sum_before.to_le_bytes())))?;
                sled.write(key, None)
            }
        }
    }
}

/// Reads every pair, and returns the trailer to go on from.
fn check(sled: &Arc<SledStore>) -> Result<Trailer, Error> {
    let mut newest = Trailer::default();
    let mut sum = 0_u64;
    let mut unfinished_removal = None;
    for pair in sled.range(&[], &[0xff; 2]) {
        let (key, stored) = pair?;
        let (value, trailer) = Trailer::split(&stored)?;
        newest = newest.max(trailer);
        if key != REMOVAL {
            sum = sum.wrapping_add(hash(&key, value));
        } else if trailer == newest {
            unfinished_removal = value.try_into().ok().map(u64::from_le_bytes);
        }
    }
    if sum != newest.sum && Some(sum) != unfinished_removal {
        return Err(Error::bad_projection("some writes were lost, and later ones kept"));
    }
    Ok(Trailer { sum, ..newest })
}

impl Store for ViewStore {
    fn read(&self, key: &[u8], read: &mut dyn FnMut(&[u8])) -> Result<(), Error> {
        if let Some(stored) = self.sled()?.get(key).map_err(of_projections)? {
            read(Trailer::split(&stored)?.0);
        }
        Ok(())
    }

    fn write(&self, key: &[u8], value: Option<&[u8]>) -> Result<(), Error> {
        self.write_with_sum(key, value).map_err(of_projections)
    }

    fn range(&self, from: &[u8], to: &[u8]) -> Box<dyn DoubleEndedIterator<Item = Result<Pair, Error>> + '_> {
        let without_trailer = |pair: Result<Pair, Error>| {
            let (key, mut value) = pair.map_err(of_projections)?;
            value.truncate(Trailer::split(&value)?.0.len());
            Ok((key, value))
        };
        match self.sled() {
            Ok(sled) => Box::new(sled.range(from, to).map(without_trailer)),
            Err(error) => Box::new([Err(error)].into_iter()),
        }
    }

    fn sync(&self) -> Result<(), Error> {
        self.sled()?.sync().map_err(of_projections)
    }

    /// All the projections share one database.
    fn discard_before(&self, key: Option<&[u8]>) -> Result<(), Error> {
        if key.is_some() {
            return Ok(());
        }
        *lock(&self.sled) = None;
        files::remove_folder(&self.path)?;
        self.load()
    }
}
