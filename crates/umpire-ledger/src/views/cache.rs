//! One kind of projection, kept in memory while in use and written to its store later.

use std::{collections::hash_map::Entry, hash::Hash};

use bincode::{Decode, Encode};
use umpire_core::binary;

use crate::{Error, Store};

/// A projection with one value to a key.
pub(crate) trait View: Default + Encode + Decode<()> {
    type Key: Clone + Ord + Hash;

    fn store_key(key: &Self::Key) -> Vec<u8>;

    /// Whether it has been emptied, so that its key is removed.
    fn is_empty(&self) -> bool {
        false
    }
}

struct Slot<V> {
    value: V,
    /// Whether the store's copy is older.
    dirty: bool,
    /// Whether it has been used since the last eviction.
    used: bool,
}

pub(crate) struct Cache<V: View> {
    slots: foldhash::HashMap<V::Key, Box<Slot<V>>>,
    /// Keys that became dirty since the last [`Self::start_draining`].
    fresh: Vec<V::Key>,
    /// Keys that were dirty then, and are not yet written.
    draining: Vec<V::Key>,
    capacity: usize,
}

/// Reads and decodes one value.
pub(crate) fn load<T: Decode<()>>(store: &dyn Store, key: &[u8]) -> Result<Option<T>, Error> {
    let mut value = None;
    store.read(key, &mut |bytes| value = Some(binary::decode(bytes)))?;
    value.transpose().map_err(Error::bad_projection)
}

impl<V: View> Cache<V> {
    pub(crate) fn new(capacity: usize) -> Self {
        Self { slots: foldhash::HashMap::default(), fresh: Vec::new(), draining: Vec::new(), capacity }
    }

    fn slot<'a>(
        slots: &'a mut foldhash::HashMap<V::Key, Box<Slot<V>>>,
        store: &dyn Store,
        key: &V::Key,
    ) -> Result<&'a mut Slot<V>, Error> {
        let slot = match slots.entry(key.clone()) {
            Entry::Occupied(slot) => slot.into_mut(),
            Entry::Vacant(vacancy) => {
                let value = load(store, &V::store_key(key))?.unwrap_or_default();
                vacancy.insert(Box::new(Slot { value, dirty: false, used: true }))
            }
        };
        slot.used = true;
        Ok(slot)
    }

    pub(crate) fn get(&mut self, store: &dyn Store, key: &V::Key) -> Result<&V, Error> {
        Self::slot(&mut self.slots, store, key).map(|slot| &slot.value)
    }

    pub(crate) fn get_mut(&mut self, store: &dyn Store, key: &V::Key) -> Result<&mut V, Error> {
        let slot = Self::slot(&mut self.slots, store, key)?;
        if !std::mem::replace(&mut slot.dirty, true) {
            self.fresh.push(key.clone());
        }
        Ok(&mut slot.value)
    }

    /// The values that the store may lack.
    pub(crate) fn unwritten(&self) -> impl Iterator<Item = (&V::Key, &V)> {
        self.fresh.iter().chain(&self.draining).filter_map(|key| Some((key, &self.slots.get(key)?.value)))
    }

    /// Whether so much is dirty that it should be written to make room.
    pub(crate) fn is_crowded(&self) -> bool {
        self.fresh.len() > self.capacity / 2
    }

    /// Marks all that is dirty now to be written by [`Self::drain`], in order of key, which sled finds cheapest.
    pub(crate) fn start_draining(&mut self) {
        self.draining.append(&mut self.fresh);
        self.draining.sort_unstable_by(|a, b| b.cmp(a));
    }

    pub(crate) fn left_to_drain(&self) -> usize {
        self.draining.len()
    }

    /// Writes up to `most` of the marked values, as they now stand.
    pub(crate) fn drain(&mut self, store: &dyn Store, most: usize) -> Result<(), Error> {
        let mut bytes = Vec::new();
        for key in self.draining.drain(self.draining.len().saturating_sub(most)..).rev() {
            if let Some(slot) = self.slots.get_mut(&key) {
                bytes.clear();
                binary::append(&mut bytes, &slot.value);
                store.write(&V::store_key(&key), (!slot.value.is_empty()).then_some(&bytes))?;
                slot.dirty = false;
            }
        }
        Ok(())
    }

    /// If over capacity, forgets clean values: first the unused, then any, until a quarter is free.
    pub(crate) fn evict(&mut self) {
        let dirty = self.fresh.len() + self.draining.len();
        if self.slots.len() <= self.capacity.max(dirty + self.capacity / 8) {
            return;
        }
        self.slots.retain(|_, slot| std::mem::take(&mut slot.used) || slot.dirty);
        let mut excess = self.slots.len().saturating_sub(self.capacity / 4 * 3);
        self.slots.retain(|_, slot| {
            let goes = excess > 0 && !slot.dirty;
            excess -= usize::from(goes);
            !goes
        });
    }
}
