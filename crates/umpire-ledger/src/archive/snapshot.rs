//! A copy of a shard's projections in a shared archive, from which a lost disk is restored without a whole fold.

use bincode::{Decode, Encode};
use umpire_core::binary;

use super::segment::{compress, decompress};
use crate::{
    Archive, Error, Head, Pair, Store,
    checksum::{self, Checksum},
    views::{self, keys},
};

const PART_BYTES: usize = 4 << 20;

/// What the index knows of a snapshot.
#[derive(Debug, Clone, Encode, Decode)]
pub(crate) struct Snapshot {
    /// The projections' format. A release with another ignores the snapshot.
    format: u32,
    /// The index's version when it was written.
    version: (u64, u64),
    /// The checksum of each part's object.
    parts: Vec<Checksum>,
    /// Before compression.
    pub(crate) bytes: u64,
    /// The position in the log from which the rest is folded.
    pub(crate) watermark: u64,
    /// Its values may be as new as this commit, so it is of use only with a log that reaches that far.
    pub(crate) last_commit: u64,
}

impl Snapshot {
    /// Whether this build's projections can be restored from it.
    pub(crate) fn is_usable(&self) -> bool {
        self.format == views::FORMAT
    }

    fn name(&self, part: usize) -> String {
        format!("snapshot-{}-{}-{part}.zst", self.version.0, self.version.1)
    }

    pub(crate) fn names(&self) -> impl Iterator<Item = String> {
        (0..self.parts.len()).map(|part| self.name(part))
    }

    /// Copies projections, which may be in use. Their values then differ in age, as they do after any crash. The caller
    /// sets `last_commit` afterwards.
    pub(crate) fn take(
        store: &dyn Store,
        archive: &dyn Archive,
        sealed: Head,
        version: (u64, u64),
        mut go_on: impl FnMut() -> Result<(), Error>,
    ) -> Result<Self, Error> {
        // The watermark is read first and restored last, so that no value is older than it.
        let (head, watermark) = views::watermark_up_to(store, sealed)?;
        let others = store
            .range(&[], &keys::END)
            .filter(|pair| !matches!(pair, Ok((key, _)) if *key == [keys::WATERMARK]));
        let mut pairs = others.chain([Ok((vec![keys::WATERMARK], watermark))]).peekable();
        let mut snapshot = Self {
            format: views::FORMAT,
            version,
            parts: Vec::new(),
            bytes: 0,
            watermark: head.end,
            last_commit: 0,
        };
        while pairs.peek().is_some() {
            go_on()?;
            let mut plain = Vec::new();
            while let Some(pair) = pairs.next_if(|_| plain.len() < PART_BYTES) {
                binary::append(&mut plain, &pair?);
            }
            let object = compress(&plain);
            snapshot.bytes += plain.len() as u64;
            snapshot.parts.push(checksum::of(&object));
            archive.write(&snapshot.name(snapshot.parts.len() - 1), object)?;
        }
        Ok(snapshot)
    }

    /// One part's pairs, end to end.
    pub(crate) fn part(&self, archive: &dyn Archive, part: usize) -> Result<Vec<u8>, Error> {
        let object = archive.read(&self.name(part), None)?;
        let plain = (checksum::of(&object) == self.parts[part]).then(|| decompress(&object)).flatten();
        plain.ok_or_else(|| {
            Error::Archive(format!("{} is damaged, so a lost disk would take a whole fold", self.name(part)))
        })
    }

    /// Fills an empty store. After an error it must be emptied again.
    pub(crate) fn restore(&self, archive: &dyn Archive, store: &dyn Store) -> Result<(), Error> {
        if !self.is_usable() {
            return Ok(());
        }
        for part in 0..self.parts.len() {
            let plain = self.part(archive, part)?;
            let mut rest = plain.as_slice();
            while !rest.is_empty() {
                let ((key, value), after): (Pair, _) = binary::decode_start(rest)?;
                store.write(&key, Some(&value))?;
                rest = after;
            }
        }
        store.sync()
    }
}
