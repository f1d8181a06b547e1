//! No edit of a segment or the index panics a reader, and a ledger that opens and audits clean has the true history.

#![no_main]

use std::sync::{Arc, LazyLock};

use umpire_fuzz::stores::{Memory, Objects, open_pinned, pinned_archive};
use umpire_ledger::{Error, Head};

const CHECKSUM: usize = 16;

static ORIGINAL: LazyLock<Objects> = LazyLock::new(pinned_archive);

/// An object, an offset in it, and the bytes to write there.
type Edit = (u8, u16, Vec<u8>);

fn checksum(bytes: &[u8]) -> [u8; CHECKSUM] {
    *blake3::hash(bytes).as_bytes().first_chunk().unwrap()
}

/// Finds the checksum of `old` in `holder`, and puts that of `new` in its place.
fn mend(holder: &mut [u8], old: &[u8], new: &[u8]) {
    let old = checksum(old);
    if let Some(at) = holder.windows(CHECKSUM).position(|window| window == old) {
        holder[at..at + CHECKSUM].copy_from_slice(&checksum(new));
    }
}

/// The edited archive, with its checksums made good. No fuzzer finds a checksum, so this is how an edit gets past them.
fn edited(edits: &[Edit]) -> Objects {
    let mut objects: Vec<_> = ORIGINAL.values().cloned().collect();
    for (object, offset, bytes) in edits {
        let object = &mut objects[usize::from(*object) % ORIGINAL.len()];
        let offset = usize::from(*offset) % object.len();
        object[offset..].iter_mut().zip(bytes).for_each(|(old, new)| *old = *new);
    }
    let (index, segments) = objects.split_last_mut().unwrap();
    for (segment, original) in segments.iter_mut().zip(ORIGINAL.values()) {
        let table_bytes = 8 + u32::from_le_bytes(*original[4..].first_chunk().unwrap()) as usize;
        // Each of these segments has one block.
        let (table, block) = segment.split_at_mut(table_bytes);
        mend(table, &original[table_bytes..], block);
        mend(index, &original[..table_bytes], table);
    }
    let (listing, last) = index.split_last_chunk_mut().unwrap();
    *last = checksum(listing);
    ORIGINAL.keys().cloned().zip(objects).collect()
}

/// The end of the chain, if the audit is clean.
fn audited(archive: Objects) -> Result<Option<Head>, Error> {
    let mut ledger = open_pinned(archive)?;
    (0..4).for_each(|part| drop(ledger.reader().check_part(part)));
    let report = ledger.audit()?.run(Arc::new(Memory::default()), |_| true)?;
    Ok(report.faults.is_empty().then_some(ledger.head()))
}

libfuzzer_sys::fuzz_target!(|edits: Vec<Edit>| {
    static TRUE_READER: LazyLock<umpire_ledger::Reader> =
        LazyLock::new(|| open_pinned(ORIGINAL.clone()).unwrap().reader());
    let mut true_heads = TRUE_READER.commits(0).unwrap().items.into_iter().map(|commit| commit.head());
    if let Ok(Some(head)) = audited(edited(&edits)) {
        // An index that lists fewer segments is an older one, and the replica then supplies the rest.
        assert!(head.commits == 0 || true_heads.any(|true_head| true_head == head));
    }
});
