//! The log in its store: commits cut into chunks, under rising keys.
//!
//! Small chunks keep sled's pages under the size at which they become unsynced blob files, and let one event
//! be read without its whole commit.

use std::sync::Arc;

use crate::{
    Commit, Error, Head, Store,
    commit::{CHUNK, FRAME_HEADER, Frame, Header, body_length},
};

const LAST_KEY: [u8; 8] = [0xff; 8];

/// A handle on a shard's log. What is committed never changes, so any thread may read it.
#[derive(Clone)]
pub(crate) struct Log(pub(crate) Arc<dyn Store>);

/// What is found where a commit should start.
pub(crate) enum Found {
    Commit(Commit),
    Nothing,
    /// The first bytes of a commit, which stop at this position.
    Part {
        stop: u64,
    },
}

fn key(position: u64) -> [u8; 8] {
    (position / CHUNK).to_be_bytes()
}

impl Log {
    /// Writes a commit, which is durable only after a sync.
    pub(crate) fn append(&self, commit: &Commit) -> Result<(), Error> {
        let positions = (commit.start()..).step_by(CHUNK as usize);
        positions
            .zip(commit.bytes().chunks(CHUNK as usize))
            .try_for_each(|(at, chunk)| self.0.write(&key(at), Some(chunk)))
    }

    /// Extends `bytes`, which start at `position`, by whole chunks to `length` or more. False if a chunk is missing.
    fn fill(&self, position: u64, bytes: &mut Vec<u8>, length: usize) -> Result<bool, Error> {
        while bytes.len() < length {
            let (had, from) = (bytes.len(), position + bytes.len() as u64);
            self.0.read(&key(from), &mut |chunk| {
                bytes.extend_from_slice(chunk.get((from % CHUNK) as usize..).unwrap_or_default())
            })?;
            if bytes.len() == had {
                return Ok(false);
            }
        }
        Ok(true)
    }

    /// What is at `start`, where the commit that begins with event `seq` belongs.
    pub(crate) fn find(&self, start: u64, seq: u64) -> Result<Found, Error> {
        let mut bytes = Vec::new();
        if !self.fill(start, &mut bytes, 1)? {
            return Ok(Found::Nothing);
        }
        let length = Header::read(&bytes, seq)?.length as usize;
        bytes.reserve(length);
        if self.fill(start, &mut bytes, length)? {
            return Commit::parse(bytes).map(Found::Commit);
        }
        Ok(Found::Part { stop: start + bytes.len() as u64 })
    }

    /// The commit at `start`, which must be there.
    pub(crate) fn commit(&self, start: u64, seq: u64) -> Result<Commit, Error> {
        match self.find(start, seq)? {
            Found::Commit(commit) => Ok(commit),
            Found::Nothing => Err(Error::damaged(seq, "the commit that begins with it was removed")),
            Found::Part { .. } => {
                Err(Error::damaged(seq, "part of the commit that begins with it was removed"))
            }
        }
    }

    /// Reads and checks the commit after `head`, and moves `head` past it.
    pub(crate) fn follow(&self, head: &mut Head) -> Result<Vec<Frame>, Error> {
        head.follow_frames(&self.commit(head.end, head.events + 1)?)
    }

    /// The record at `position`.
    pub(crate) fn record(&self, position: u64) -> Result<Frame, Error> {
        let mut bytes = Vec::new();
        self.fill(position, &mut bytes, FRAME_HEADER)?;
        let end = FRAME_HEADER + body_length(&bytes).unwrap_or(0);
        self.fill(position, &mut bytes, end)?;
        let body = bytes.get(FRAME_HEADER..end).ok_or_else(|| "it is cut short".to_owned());
        body.and_then(|body| Frame::decode(position, body)).map_err(|problem| {
            Error::Unusable(format!(
                "the event at position {position} can't be read ({problem}): run `umpire ledger audit`"
            ))
        })
    }

    /// The position past the last chunk.
    pub(crate) fn end(&self) -> Result<u64, Error> {
        let last = self.0.range(&[], &LAST_KEY).next_back().transpose()?;
        Ok(last
            .and_then(|(key, _)| key.try_into().ok())
            .map_or(0, |key| (u64::from_be_bytes(key) + 1).saturating_mul(CHUNK)))
    }

    /// Removes a torn commit, last chunk first, so that a crash meanwhile leaves a shorter torn one.
    pub(crate) fn cut(&self, start: u64, end: u64) -> Result<(), Error> {
        (start / CHUNK..end / CHUNK).rev().try_for_each(|chunk| self.0.write(&key(chunk * CHUNK), None))
    }
}
