//! A module's file, as the ledger stores it.

use std::io::Read;

use flate2::{
    Compression,
    read::{DeflateDecoder, DeflateEncoder},
};
use umpire_core::{Code, Refusal};
use umpire_modules::{MAX_MODULE_BYTES, Module};

/// A module is one event, which has to fit in a commit.
const MOST_DEFLATED_BYTES: usize = 480 << 10;

pub(super) fn deflate(file: &[u8]) -> Result<Vec<u8>, Refusal> {
    let mut deflated = Vec::new();
    DeflateEncoder::new(file, Compression::best())
        .read_to_end(&mut deflated)
        .expect("memory can't refuse it");
    if deflated.len() > MOST_DEFLATED_BYTES {
        let detail =
            format!("a module has at most 480 KiB compressed, and this has {}", deflated.len() >> 10);
        return Err(Refusal::new(Code::TooLarge, detail));
    }
    Ok(deflated)
}

/// The file, if it is the one with this hash.
pub(super) fn inflate(deflated: &[u8], hash: &str) -> Result<Vec<u8>, Refusal> {
    let mut file = Vec::new();
    let inflated = DeflateDecoder::new(deflated).take(MAX_MODULE_BYTES as u64).read_to_end(&mut file);
    if inflated.is_err() || Module::hash_of(&file) != hash {
        return Err(Refusal::unavailable(format!("module {hash} is damaged: run `umpire ledger audit`")));
    }
    Ok(file)
}
