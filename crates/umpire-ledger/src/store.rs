//! What the ledger asks of storage, so that a simulation can stand in for sled and fail at any step.

use std::sync::Arc;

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
}

/// A shard's two stores. They are apart so that a commit never waits for a projection's writes.
#[derive(Clone)]
pub struct Stores {
    pub log: Arc<dyn Store>,
    pub views: Arc<dyn Store>,
}
