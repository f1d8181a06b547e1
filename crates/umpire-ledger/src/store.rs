//! What the ledger asks of storage, so that a simulation can stand in for it and fail at any step.

use std::{ops::Range, sync::Arc};

use crate::Error;

/// A key and its value.
pub type Pair = (Vec<u8>, Vec<u8>);

/// An ordered map of bytes. After a crash it holds every write up to the last [`Store::sync`], and then some
/// number of the later ones, in order.
pub trait Store: Send + Sync {
    /// Calls `read` with the key's value, if it has one.
    fn read(&self, key: &[u8], read: &mut dyn FnMut(&[u8])) -> Result<(), Error>;

    /// Sets a key's value, or removes it.
    fn write(&self, key: &[u8], value: Option<&[u8]>) -> Result<(), Error>;

    /// The pairs from `from` up to but not including `to`, in order.
    fn range(&self, from: &[u8], to: &[u8]) -> Box<dyn DoubleEndedIterator<Item = Result<Pair, Error>> + '_>;

    /// Returns once every write so far would survive a power cut.
    fn sync(&self) -> Result<(), Error>;

    /// Says that the keys so far will later be discarded together.
    fn end_generation(&self) {}

    /// Lets go of the keys before `key`, and of their space. It may keep those that share a file with later ones.
    /// With None it lets go of every key, and a crash leaves all of them or none.
    fn discard_before(&self, key: Option<&[u8]>) -> Result<(), Error>;
}

/// Two small values that are kept outside sled, so that they can tell when sled has lost something.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Mark {
    /// The last commit that was synced. It is not synced itself, so after a power cut it may be an older one.
    Head,
    /// The list of sealed segments. It is replaced whole and durably.
    Sealed,
}

/// Where a shard's marks are kept.
pub trait Marks: Send + Sync {
    /// None if it is missing or damaged.
    fn read(&self, mark: Mark) -> Result<Option<Vec<u8>>, Error>;

    fn write(&self, mark: Mark, value: &[u8]) -> Result<(), Error>;
}

/// Where a shard's old commits are kept: named objects that never change. It may be slow, or down.
pub trait Archive: Send + Sync {
    /// An object, or a range of its bytes.
    fn read(&self, name: &str, range: Option<Range<u64>>) -> Result<Vec<u8>, Error>;

    /// Adds an object, whole and durably.
    fn write(&self, name: &str, bytes: Vec<u8>) -> Result<(), Error>;

    fn remove(&self, name: &str) -> Result<(), Error>;

    fn names(&self) -> Result<Vec<String>, Error>;

    /// Whether every machine of a cluster reaches it, so that it can stand in for the EVENTS stream.
    fn is_shared(&self) -> bool;

    /// Whether this object would outlive its removal, as an old version in a bucket does.
    fn keeps_versions(&self, _name: &str) -> Result<bool, Error> {
        Ok(false)
    }
}

/// All of a shard's storage. The log and the projections are apart so that a commit never waits for a projection.
#[derive(Clone)]
pub struct Stores {
    pub log: Arc<dyn Store>,
    pub views: Arc<dyn Store>,
    pub marks: Arc<dyn Marks>,
    pub archive: Arc<dyn Archive>,
}
