//! Copies all that is sound in a damaged ledger to a new one. It changes none of the damaged files.

mod raw;

use std::collections::BTreeMap;

use memchr::memmem;
use serde::Serialize;
use umpire_core::{Instant, LedgerId, SLOTS};

use crate::{
    Commit, Error, Folder, Head, Identity, Ledger, Record, ShardFolder, Vouchers,
    archive::{Index, segment},
    log::{Found, Recent, read_head},
    new_ledger::{BATCH_BYTES, fill_new_ledger},
};

const ZSTD_MAGIC: [u8; 4] = [0x28, 0xb5, 0x2f, 0xfd];

/// What came of one shard.
#[derive(Debug, Default, Serialize)]
pub struct Salvaged {
    pub shard: u16,
    pub saved_events: u64,
    /// The first and last number of each run of events that is lost.
    pub lost: Vec<(u64, u64)>,
    /// Whether the shard's head was found. Without it, a loss at the very end can't be seen.
    pub is_end_known: bool,
    /// Whether the events have new numbers and hashes, as they must if any but the last are lost.
    pub is_new_chain: bool,
}

/// Makes a ledger in `to` from these shards, which are all of the ledger's, in order.
pub fn run(
    identity: &Identity,
    shards: &[ShardFolder],
    to: &Folder,
    now: Instant,
) -> Result<Vec<Salvaged>, Error> {
    let mut reports = Vec::new();
    fill_new_ledger(to, identity, now, |ledgers| {
        for ((shard, folder), ledger) in (0..).zip(shards).zip(ledgers) {
            let remains = Remains::gather(folder, Head::genesis(identity, shard))?;
            reports.push(Salvaged { shard, ..remains.copy_to(ledger)? });
        }
        Ok(())
    })?;
    Ok(reports)
}

/// Works out what a ledger is from one of its shards, for when `ledger.json` is missing or wrong. A chain's first hash
/// is made from the identity, so only the true one fits.
pub fn identity_of(ledger: LedgerId, shard: u16, folder: &ShardFolder) -> Result<Option<Identity>, Error> {
    let sealed_genesis = Index::kept_in(&*folder.marks())?.map(|index| index.genesis);
    let first_commits = unsealed_commits(folder)?.remove(&1).unwrap_or_default();
    let fits = |identity: &Identity| {
        let genesis = Head::genesis(identity, shard);
        sealed_genesis == Some(genesis)
            || first_commits.iter().any(|commit| { genesis }.follow(commit).is_ok())
    };
    let with_shards = |shards| [false, true].map(|sandbox| Identity { ledger, shards, sandbox });
    Ok((1..=SLOTS as u16).flat_map(with_shards).find(fits))
}

/// The commits in a shard's stores, by number. After a crash, a number may have been given to a second one.
fn unsealed_commits(folder: &ShardFolder) -> Result<BTreeMap<u64, Vec<Commit>>, Error> {
    let mut unsealed = BTreeMap::<_, Vec<_>>::new();
    for generation in folder.all_generations()? {
        // What sled has is first, as the other way also finds commits that were cut off as torn.
        let by_sled = folder.with_copy_of([&generation], |log| Ok(readable_commits(log))).unwrap_or_default();
        for commit in by_sled.into_iter().chain(raw::labelled_commits(&generation)?) {
            let same_number = unsealed.entry(commit.number()).or_default();
            if !same_number.contains(&commit) {
                same_number.push(commit);
            }
        }
    }
    Ok(unsealed)
}

/// What is left of one shard.
struct Remains<'a> {
    folder: &'a ShardFolder,
    genesis: Head,
    /// The furthest point that the shard is known to have reached.
    acknowledged: Option<Head>,
    is_end_known: bool,
    unsealed: BTreeMap<u64, Vec<Commit>>,
    /// The names of the archive's segments, in order.
    segments: Vec<String>,
}

impl<'a> Remains<'a> {
    fn gather(folder: &'a ShardFolder, genesis: Head) -> Result<Self, Error> {
        let unsealed = unsealed_commits(folder)?;
        let mut segments = folder.archive.names()?;
        segments.retain(|name| name.ends_with(segment::SUFFIX));
        segments.sort();
        let marks = folder.marks();
        let head = read_head(&*marks)?;
        let sealed = Index::kept_in(&*marks)?.map(|index| index.head());
        let acknowledged = head.into_iter().chain(sealed).max_by_key(|head| head.commits);
        Ok(Self { folder, genesis, acknowledged, is_end_known: head.is_some(), unsealed, segments })
    }

    /// Gives `take` each sound commit in order, with the chain before it and its records. Returns the last one's end.
    fn walk(
        &self,
        mut take: impl FnMut(Head, &Commit, Vec<Record>) -> Result<(), Error>,
    ) -> Result<Head, Error> {
        let mut head = self.genesis;
        let mut offer = |head: &mut Head, commit: &Commit| {
            let before = *head;
            // After a gap there is no hash to follow, and a commit stands by the checksums that it was found with.
            let records = match commit.number().checked_sub(head.commits) {
                Some(1) => head.follow(commit),
                Some(2..) => commit.records().inspect(|_| *head = commit.head()),
                _ => return Ok(()),
            };
            match records {
                Ok(records) => take(before, commit, records),
                Err(newer @ Error::Newer(_)) => Err(newer),
                Err(_) => Ok(()),
            }
        };
        let mut unsealed = self.unsealed.values().flatten().peekable();
        for name in &self.segments {
            let object = self.folder.archive.read(name, None)?;
            let blocks =
                memmem::find_iter(&object, &ZSTD_MAGIC).filter_map(|at| segment::decompress(&object[at..]));
            for commit in blocks.flat_map(|block| Commit::parse_all(&block).unwrap_or_default()) {
                // A store may still have what a segment has lost.
                while let Some(earlier) = unsealed.next_if(|earlier| earlier.number() < commit.number()) {
                    offer(&mut head, earlier)?;
                }
                offer(&mut head, &commit)?;
            }
        }
        unsealed.try_for_each(|commit| offer(&mut head, commit))?;
        Ok(head)
    }

    fn copy_to(&self, ledger: &mut Ledger) -> Result<Salvaged, Error> {
        let mut report = Salvaged { is_end_known: self.is_end_known, ..Salvaged::default() };
        let mut vouchers = Vouchers::default();
        let end = self.walk(|before, commit, records| {
            if commit.first_seq() > before.events + 1 {
                report.lost.push((before.events + 1, commit.first_seq() - 1));
            }
            report.saved_events += records.len() as u64;
            vouchers.note(&before, commit, records.iter().map(|record| &record.event));
            Ok(())
        })?;
        report.is_new_chain = !report.lost.is_empty() || vouchers.check().is_err();
        report.lost.extend(
            self.acknowledged
                .filter(|acknowledged| acknowledged.events > end.events)
                .map(|acknowledged| (end.events + 1, acknowledged.events)),
        );
        if report.lost.is_empty() && self.is_end_known {
            // No voucher was lost, so a stub without one is a forgery, which a new chain would hide.
            vouchers.check()?;
        }

        let mut batch = Vec::new();
        let mut bytes = 0;
        self.walk(|_, commit, records| {
            if report.is_new_chain {
                return records.into_iter().try_for_each(|record| ledger.record_again(record));
            }
            bytes += commit.bytes().len();
            batch.push(commit.clone());
            if bytes > BATCH_BYTES || commit.number() == end.commits {
                ledger.apply(&std::mem::take(&mut batch))?;
                ledger.keep_up()?;
                bytes = 0;
            }
            Ok(())
        })?;
        Ok(report)
    }
}

/// The commits that sled gives up, which are all that can be had of the first release's, as they have no labels.
fn readable_commits(log: &Recent) -> Vec<Commit> {
    let keys = log.0.range(&[], &[0xff; 9]).map_while(Result::ok).map(|(key, _)| key);
    let positions =
        keys.filter_map(|key| u64::from_be_bytes(*key.first_chunk()?).checked_mul(crate::commit::CHUNK));
    let commit_at = |position| match log.find(position, 0) {
        Ok(Found::Commit(commit)) if commit.start() == position => Some(commit),
        _ => None,
    };
    positions.filter_map(commit_at).collect()
}
