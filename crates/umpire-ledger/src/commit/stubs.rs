//! Taking data out of a chain, and checking that only Umpire did.
//!
//! Each event's hash is keyed by the one before. A stub holds what is left of an event and the hash that came after it,
//! so the chain still checks on both sides. That alone would let anyone hide an edit, so a later event vouches for a
//! digest of each commit's stubs.

use std::collections::BTreeMap;

use umpire_economy::{Event, events::Voucher};

use super::{Commit, Frame, HEADER, Head, Header, STUB_FLAG};
use crate::{Error, Record};

type Digest = [u8; 16];

impl Commit {
    /// None if it has no stubs. It covers the hash before each, or the events before one could be rewritten.
    fn digest_of_stubs(&self, before: &Head) -> Option<Digest> {
        if !self.has_stubs() {
            return None;
        }
        let mut digest = blake3::Hasher::new_derive_key("umpire 1 stubs");
        digest.update(&self.bytes[..self.header.size()]);
        let mut hash = before.hash;
        for frame in self.frames().flatten() {
            if frame.stub_hash.is_some() {
                digest.update(&hash).update(frame.bytes);
            }
            hash = frame.hash_after(&hash);
        }
        digest.finalize().as_bytes().first_chunk().copied()
    }

    /// This commit with a stub for each record that `edit` changes, and the voucher for that. None, if it changes none.
    /// The commit must have been checked to follow `before`.
    pub fn redacted(
        &self,
        before: &Head,
        edit: impl Fn(&mut Record),
    ) -> Result<Option<(Self, Voucher)>, Error> {
        let mut bytes = vec![0; HEADER + 4];
        let mut hash = before.hash;
        let mut is_changed = false;
        for frame in self.frames().flatten() {
            hash = frame.hash_after(&hash);
            let mut stored = Frame::decode(frame.position, frame.body).map_err(Error::Unusable)?;
            let original = stored.record.clone();
            edit(&mut stored.record);
            if stored.record == original {
                bytes.extend(frame.bytes);
                continue;
            }
            is_changed = true;
            let mut stub = [&hash[..], &frame.original_length.to_le_bytes()].concat();
            stored.encode(&mut stub);
            bytes.extend([&(stub.len() as u32 | STUB_FLAG).to_le_bytes(), frame.check, &stub].concat());
        }
        if !is_changed {
            return Ok(None);
        }
        let original_length = self.header.original_length.or(Some(self.header.length));
        let header = Header { length: bytes.len() as u32, original_length, ..self.header };
        header.write(&mut bytes);
        let commit = Self::parse(bytes)?;
        let after = commit.digest_of_stubs(before).expect("it has stubs");
        let voucher = Voucher { commit: self.number(), before: self.digest_of_stubs(before), after };
        Ok(Some((commit, voucher)))
    }
}

/// Follows a chain from its start, and checks that a later event vouches for each commit's stubs.
#[derive(Debug, Default)]
pub struct Vouchers {
    waiting: BTreeMap<u64, Waiting>,
}

#[derive(Debug)]
struct Waiting {
    first_seq: u64,
    digest: Digest,
    /// The earlier forms of the commit that have been vouched for.
    vouched: Vec<Digest>,
}

impl Vouchers {
    /// Takes in a commit that follows `before`, with its events.
    pub fn note<'a>(&mut self, before: &Head, commit: &Commit, events: impl Iterator<Item = &'a Event>) {
        if let Some(digest) = commit.digest_of_stubs(before) {
            self.waiting.insert(
                commit.number(),
                Waiting { first_seq: commit.first_seq(), digest, vouched: Vec::new() },
            );
        }
        for event in events {
            if let Event::Redacted { vouchers } = event {
                vouchers.iter().for_each(|voucher| self.redeem(voucher));
            }
        }
    }

    fn redeem(&mut self, voucher: &Voucher) {
        let Some(waiting) = self.waiting.get_mut(&voucher.commit) else { return };
        // A voucher counts only if the form that it started from was sound. Otherwise the next erasure in a commit
        // would make good a forged stub beside it.
        if voucher.before.is_none_or(|before| waiting.vouched.contains(&before)) {
            waiting.vouched.push(voucher.after);
            if voucher.after == waiting.digest {
                self.waiting.remove(&voucher.commit);
            }
        }
    }

    /// Fails if a stub so far has not been vouched for.
    pub fn check(&self) -> Result<(), Error> {
        match self.waiting.first_key_value() {
            None => Ok(()),
            Some((number, waiting)) => Err(Error::damaged(
                waiting.first_seq,
                format!("commit {number} was edited to look erased, and no later event vouches for that"),
            )),
        }
    }
}
