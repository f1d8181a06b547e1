//! No cursor panics a reader, and the feed goes on only from a point that is in the chain.

#![no_main]

use std::sync::LazyLock;

use umpire_fuzz::stores::{open_pinned, pinned_archive};
use umpire_ledger::{FeedCursor, Head, Reader};

static LEDGER: LazyLock<(Reader, Vec<Head>)> = LazyLock::new(|| {
    let reader = open_pinned(pinned_archive()).unwrap().reader();
    let heads = reader.commits(0).unwrap().items.iter().map(|commit| commit.head()).collect();
    (reader, heads)
});

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let (reader, heads) = &*LEDGER;
    // The bytes are tried as a cursor, and as changes to a true one, since no fuzzer finds a hash.
    let mut changed = FeedCursor { points: heads.clone(), parts: Default::default() }.to_bytes();
    changed.iter_mut().zip(bytes).for_each(|(byte, change)| *byte ^= change);
    for cursor in [bytes, &changed].into_iter().filter_map(FeedCursor::read) {
        assert_eq!(FeedCursor::read(&cursor.to_bytes()).unwrap().points, cursor.points);
        for point in cursor.points {
            let is_honoured = reader.commits_after(point, None).unwrap().is_some();
            assert_eq!(is_honoured, heads.contains(&point), "{point:?}");
        }
        if let Some(position) = bytes.first_chunk().copied().map(u16::from_le_bytes) {
            let starts_commit = position == 0 || heads.iter().any(|head| head.end == u64::from(position));
            let page = reader.commits(position.into());
            assert!(starts_commit || page.is_err() || page.is_ok_and(|page| page.items.is_empty()));
        }
    }
});
