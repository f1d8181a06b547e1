//! The label after each chunk in sled. It says which part of which commit the chunk is, so that a salvage can find it in
//! files that sled can't read. The first release's chunks have none.

use crate::{Head, checksum, commit::CHUNK};

pub(crate) const MAGIC: &[u8] = b"UMPC";
/// The magic, the start of the commit's hash, the chunk's index, its length, and the start of a checksum of all that.
const LENGTH: usize = 4 + 8 + 1 + 2 + CHECK_LENGTH;
const CHECK_LENGTH: usize = 8;

/// Which chunk of which commit.
pub(crate) type Name = ([u8; 8], u8);

pub(crate) fn name(head: &Head, index: u8) -> Name {
    (*head.hash.first_chunk().expect("a hash is longer"), index)
}

/// A chunk, followed by its label.
pub(super) fn added(chunk: &[u8], head: &Head, index: u8) -> Vec<u8> {
    let (hash, index) = name(head, index);
    let mut bytes = [chunk, MAGIC, &hash, &[index], &(chunk.len() as u16).to_le_bytes()].concat();
    bytes.extend(&checksum::of(&bytes)[..CHECK_LENGTH]);
    bytes
}

/// The chunk in a stored value.
pub(super) fn removed(value: &[u8]) -> &[u8] {
    // Only a short value could be either, and a replay could be made to end like a label, but not with its checksum.
    match value.len().checked_sub(LENGTH) {
        _ if value.len() == CHUNK as usize + LENGTH => &value[..CHUNK as usize],
        Some(label_at) => read(value, label_at).map_or(value, |(_, chunk)| chunk),
        None => value,
    }
}

/// The chunk that ends at `label_at`, if a label is there and both are sound.
pub(crate) fn read(bytes: &[u8], label_at: usize) -> Option<(Name, &[u8])> {
    let label = bytes.get(label_at..label_at + LENGTH)?.strip_prefix(MAGIC)?;
    let (hash, &[index, low, high, ref check @ ..]) = label.split_first_chunk()? else { return None };
    let start = label_at.checked_sub(u16::from_le_bytes([low, high]).into())?;
    let is_sound = checksum::of(&bytes[start..label_at + LENGTH - CHECK_LENGTH]).starts_with(check);
    is_sound.then(|| ((*hash, index), &bytes[start..label_at]))
}
