//! Checksums, for the files and objects that are not in the chain.

pub(crate) type Checksum = [u8; 16];

pub(crate) fn of(bytes: &[u8]) -> Checksum {
    *blake3::hash(bytes).as_bytes().first_chunk().expect("a hash is longer")
}

/// The bytes, followed by their checksum.
pub(crate) fn append(mut bytes: Vec<u8>) -> Vec<u8> {
    bytes.extend(of(&bytes));
    bytes
}

/// The bytes before the checksum, if they match it.
pub(crate) fn strip(bytes: &[u8]) -> Option<&[u8]> {
    bytes.split_last_chunk().filter(|(value, checksum)| of(value) == **checksum).map(|(value, _)| value)
}
