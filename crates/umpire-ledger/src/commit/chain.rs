//! The chain of hashes that runs through a shard's events.

use bincode::{Decode, Encode};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use umpire_core::binary;

use super::{Commit, Frame, Header};
use crate::{Error, Identity, Record};

/// The end of a shard's chain.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Encode, Decode, Serialize, Deserialize, JsonSchema)]
pub struct Head {
    pub commits: u64,
    pub events: u64,
    /// Where the next commit goes.
    pub end: u64,
    /// Commits to every event so far, and to the ledger and shard that they belong to.
    #[serde(with = "hex")]
    #[schemars(with = "String")]
    pub hash: [u8; 32],
}

impl Head {
    /// The chain of a shard with no events.
    pub fn genesis(identity: &Identity, shard: u16) -> Self {
        let hash = blake3::derive_key("umpire 1 chain", &binary::encode(&(identity, shard)));
        Self { commits: 0, events: 0, end: 0, hash }
    }

    /// The hash in hex.
    pub fn hash_text(&self) -> String {
        blake3::Hash::from_bytes(self.hash).to_string()
    }

    /// Checks that `commit` is the next in this chain, moves past it, and returns its records. A stub is taken at its
    /// word here: [`Vouchers`](crate::Vouchers) checks those.
    pub fn follow(&mut self, commit: &Commit) -> Result<Vec<Record>, Error> {
        Ok(self.follow_frames(commit)?.into_iter().map(|stored| stored.record).collect())
    }

    pub(crate) fn follow_frames(&mut self, commit: &Commit) -> Result<Vec<Frame>, Error> {
        let Header { number, start, first_seq, count, hash: last_hash, .. } = commit.header;
        let (mut seq, mut hash) = (self.events + 1, self.hash);
        if (number, start, first_seq) != (self.commits + 1, self.end, seq) {
            return Err(Error::damaged(
                seq,
                format!("its place is taken by commit {number}, which starts at event {first_seq}"),
            ));
        }
        let mut records = Vec::new();
        for frame in commit.frames() {
            let frame = frame.ok_or_else(|| Error::damaged(seq, "its length is wrong"))?;
            hash = frame.hash_after(&hash);
            let stored = Frame::decode(frame.position, frame.body);
            if let Some(other) =
                stored.as_ref().ok().map(|stored| stored.record.seq).filter(|&other| other != seq)
            {
                return Err(Error::damaged(
                    seq,
                    format!("event {other} is in its place, so events were removed or reordered"),
                ));
            }
            if !hash.starts_with(frame.check) {
                return Err(Error::damaged(seq, "it doesn't match its hash, so it was altered"));
            }
            // It matches its hash, so it is as it was written.
            records.push(stored.map_err(|problem| Error::newer_event(seq, &problem))?);
            seq += 1;
        }
        if records.len() != count as usize {
            return Err(Error::damaged(
                seq,
                format!("commit {number} had {count} events, and now has {}", records.len()),
            ));
        }
        if hash != last_hash {
            return Err(Error::damaged(
                first_seq,
                format!("commit {number} doesn't match its hash, so it was altered"),
            ));
        }
        *self = commit.head();
        Ok(records)
    }
}
