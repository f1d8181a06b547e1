//! Nothing in a backup or a commit panics a reader, and what a reader accepts can be restored and looked up.

#![no_main]

use std::sync::Arc;

use umpire_core::binary;
use umpire_fuzz::stores::{Memory, Objects, in_memory};
use umpire_ledger::{
    Commit, Error, Head, Identity, Ledger, Record, Tuning,
    backup::{Reader, Writer},
};

const FORMAT: u8 = 1;
const COMMIT_HEADER: usize = 65;
const FRAME_HEADER: usize = 12;

/// The pieces of `bytes` that each follow a header, which starts with their length.
fn pieces(mut bytes: &[u8], header: usize) -> impl Iterator<Item = &[u8]> {
    std::iter::from_fn(move || {
        let length = u32::from_le_bytes(*bytes.split_off(..header)?.first_chunk()?) as usize;
        bytes.split_off(..length.min(bytes.len()))
    })
}

/// The frames of `commit` under the header and the hashes that they need to follow `head`. No fuzzer finds a
/// hash, so this is how a changed event gets past the chain.
fn resealed(commit: &[u8], head: Head) -> Option<Commit> {
    let (mut frames, mut hash, mut count) = (Vec::new(), head.hash, 0_u32);
    for body in pieces(commit.get(COMMIT_HEADER..)?, FRAME_HEADER) {
        hash = *blake3::keyed_hash(&hash, body).as_bytes();
        frames.extend([&(body.len() as u32).to_le_bytes(), &hash[..8], body].concat());
        count += 1;
    }
    let words = [head.commits + 1, head.end, head.events + 1].map(u64::to_le_bytes);
    let halves = [count, (COMMIT_HEADER + frames.len()) as u32].map(u32::to_le_bytes);
    Commit::parse([&[FORMAT], words.as_flattened(), halves.as_flattened(), &hash, &frames].concat()).ok()
}

fn read_all(backup: &[u8]) -> Result<Vec<Commit>, Error> {
    let (mut reader, mut commits) = (Reader::new(backup)?, Vec::new());
    while let Some((_, commit, records)) = reader.next_commit()? {
        assert_eq!(binary::encode(&commit.records().unwrap()), binary::encode(&records));
        commits.push(commit);
    }
    Ok(commits)
}

/// A forged chain may be refused at any point, but never with a panic or an endless walk.
fn restore(identity: &Identity, commits: &[Commit]) -> Result<(), Error> {
    let mut ledger = Ledger::open(in_memory(Objects::new()), identity, 0, Tuning::default())?;
    ledger.apply(commits)?;
    for Record { player, event, .. } in commits.iter().flat_map(|commit| commit.records().unwrap()) {
        if let Some(entry) = event.entry().map(|id| ledger.entry(id)).transpose()?.flatten() {
            drop((entry.receipt(), entry.replay(umpire_games::catalogue())));
        }
        if let Some(player) = player.filter(|_| event.entry().is_none())
            && let Some(cursor) = ledger.player_cursor(&player)?
        {
            ledger.reader().history(&cursor, None)?;
        }
    }
    ledger.reader().review_queue(None)?;
    let report = ledger.audit()?.run(Arc::new(Memory::default()), |_| true)?;
    assert!(report.faults.iter().all(|fault| fault.event.is_some()), "two folds differ: {report:?}");
    Ok(())
}

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    drop(read_all(bytes));

    let Ok(identity) = Reader::new(bytes).map(|reader| reader.identity()) else { return };
    let (mut head, mut commits, mut backup) = (Head::genesis(&identity, 0), Vec::new(), Vec::new());
    let mut writer = Writer::new(&mut backup, &identity).unwrap();
    for part in pieces(&bytes[5..], 4).skip(1) {
        let Ok((_, commit)) = binary::decode_start::<(u8, u16, u64)>(part) else { continue };
        Commit::parse_all(commit).iter().flatten().for_each(|commit| drop(commit.records()));
        if let Some(commit) = resealed(commit, head).filter(|commit| writer.add(0, commit).is_ok()) {
            head = commit.head();
            commits.push(commit);
        }
    }
    assert_eq!(writer.finish().unwrap(), head.events);
    assert_eq!(read_all(&backup).unwrap(), commits);
    drop(restore(&identity, &commits));
});
