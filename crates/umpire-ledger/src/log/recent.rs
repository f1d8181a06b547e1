//! The commits that are not yet sealed: cut into chunks, under rising keys.
//!
//! Small chunks keep sled's pages under the size at which they become unsynced blob files, and let one event
//! be read without its whole commit.

use std::sync::Arc;

use super::label;
use crate::{
    Commit, Error, Head, Store,
    commit::{CHUNK, FRAME_HEADER, Frame, Header, MAX_COMMIT_BYTES, body_length},
};

const LAST_KEY: [u8; 9] = [0xff; 9];

#[derive(Clone)]
pub(crate) struct Recent(pub(crate) Arc<dyn Store>);

/// What is found where a commit should start.
pub(crate) enum Found {
    Commit(Commit),
    Nothing,
    /// The first bytes of a commit, which stop at this position.
    Part {
        stop: u64,
    },
}

impl Found {
    /// The commit, which must be there. It begins with event `seq`.
    pub(crate) fn whole(self, seq: u64) -> Result<Commit, Error> {
        match self {
            Self::Commit(commit) => Ok(commit),
            Self::Nothing => Err(Error::damaged(seq, "the commit that begins with it was removed")),
            Self::Part { .. } => {
                Err(Error::damaged(seq, "part of the commit that begins with it was removed"))
            }
        }
    }
}

fn key(position: u64) -> [u8; 8] {
    (position / CHUNK).to_be_bytes()
}

/// A commit with stubs, from a backup or a refilled stream, doesn't fit the positions that it had. It is kept in one
/// piece, under a longer key.
fn key_for_stubs(start: u64) -> Vec<u8> {
    [&key(start)[..], &[1]].concat()
}

impl Recent {
    /// Writes a commit, which is durable only after a sync.
    pub(crate) fn append(&self, commit: &Commit) -> Result<(), Error> {
        if commit.has_stubs() {
            return self.0.write(&key_for_stubs(commit.start()), Some(commit.bytes()));
        }
        for (index, chunk) in (0..).zip(commit.bytes().chunks(CHUNK as usize)) {
            let position = commit.start() + u64::from(index) * CHUNK;
            self.0.write(&key(position), Some(&label::added(chunk, &commit.head(), index)))?;
        }
        Ok(())
    }

    /// Extends `bytes`, which start at `position`, by whole chunks to `length` or more. False if a chunk is missing.
    fn fill(&self, position: u64, bytes: &mut Vec<u8>, length: usize) -> Result<bool, Error> {
        while bytes.len() < length {
            let had = bytes.len();
            let from = position + had as u64;
            self.0.read(&key(from), &mut |value| {
                let chunk = label::removed(value);
                bytes.extend_from_slice(chunk.get((from % CHUNK) as usize..).unwrap_or_default());
            })?;
            if bytes.len() == had {
                return Ok(false);
            }
        }
        Ok(true)
    }

    /// The commit with stubs that holds `position`, if one does.
    fn with_stubs(&self, position: u64) -> Result<Option<Commit>, Error> {
        let last = self.0.range(&[], &key(position.saturating_add(CHUNK))).next_back().transpose()?;
        let commit =
            last.filter(|(key, _)| key.len() > 8).map(|(_, bytes)| Commit::parse(bytes)).transpose()?;
        Ok(commit.filter(|commit| position < commit.head().end))
    }

    /// What is at `start`, where the commit that begins with event `seq` belongs.
    pub(crate) fn find(&self, start: u64, seq: u64) -> Result<Found, Error> {
        let mut bytes = Vec::new();
        if !self.fill(start, &mut bytes, 1)? {
            let commit = self.with_stubs(start)?.filter(|commit| commit.start() == start);
            return Ok(commit.map_or(Found::Nothing, Found::Commit));
        }
        let length = Header::read(&bytes, seq)?.length as usize;
        bytes.reserve(length);
        if self.fill(start, &mut bytes, length)? {
            return Commit::parse(bytes).map(Found::Commit);
        }
        Ok(Found::Part { stop: start + bytes.len() as u64 })
    }

    /// Nothing says where that commit starts, so each place that it could is tried.
    pub(crate) fn has_commit_ending_at(&self, point: Head) -> Result<bool, Error> {
        let lengths = (1..=(MAX_COMMIT_BYTES as u64).div_ceil(CHUNK)).map(|chunks| chunks * CHUNK);
        for start in lengths.map_while(|length| point.end.checked_sub(length)) {
            match self.find(start, 0) {
                Ok(Found::Commit(commit)) if commit.head() == point => return Ok(true),
                // The middle of a commit reads as a damaged header, or as one of a later format.
                Ok(_) | Err(Error::Damaged { .. } | Error::Newer(_)) => {}
                Err(error) => return Err(error),
            }
        }
        Ok(false)
    }

    pub(crate) fn has_anything_before(&self, position: u64) -> Result<bool, Error> {
        Ok(self.0.range(&[], &key(position)).next().transpose()?.is_some())
    }

    /// The record at `position`, or why it can't be decoded.
    pub(crate) fn record(&self, position: u64) -> Result<Result<Frame, String>, Error> {
        let mut bytes = Vec::new();
        if !self.fill(position, &mut bytes, FRAME_HEADER)?
            && let Some(commit) = self.with_stubs(position)?
        {
            return Ok(commit.frame_at(position));
        }
        let end = FRAME_HEADER + body_length(&bytes).unwrap_or(0);
        self.fill(position, &mut bytes, end)?;
        let body = bytes.get(FRAME_HEADER..end).ok_or_else(|| "it is cut short".to_owned());
        Ok(body.and_then(|body| Frame::decode(position, body)))
    }

    /// The position past the last chunk, or 0 if there is none.
    pub(crate) fn end(&self) -> Result<u64, Error> {
        let Some((key, value)) = self.0.range(&[], &LAST_KEY).next_back().transpose()? else { return Ok(0) };
        match key.try_into() {
            Ok(chunk) => Ok(u64::from_be_bytes(chunk).saturating_add(1).saturating_mul(CHUNK)),
            Err(_) => Ok(Header::read(&value, 0)?.head().end),
        }
    }

    /// Removes a torn commit, last chunk first, so that a crash meanwhile leaves a shorter torn one.
    pub(crate) fn cut(&self, start: u64, end: u64) -> Result<(), Error> {
        (start / CHUNK..end / CHUNK).rev().try_for_each(|chunk| self.0.write(&key(chunk * CHUNK), None))
    }

    /// Lets go of the commits before `position`.
    pub(crate) fn discard_before(&self, position: u64) -> Result<(), Error> {
        self.0.discard_before(Some(&key(position)))
    }

    /// Checks that every commit is there, from `start` to the end and at least to `acknowledged`. Only the last may be torn.
    /// If the first is missing, event `first_seq` is blamed.
    pub(crate) fn check_from(
        &self,
        start: u64,
        first_seq: u64,
        acknowledged: Option<Head>,
    ) -> Result<(), Error> {
        let end = self.end()?;
        let acknowledged_end = acknowledged.map_or(0, |acknowledged| acknowledged.end);
        let mut head: Option<Head> = None;
        let mut position = start;
        while position < end.max(acknowledged_end) {
            let seq = head.map_or(first_seq, |head| head.events + 1);
            let commit = match self.find(position, seq)? {
                Found::Part { stop } if stop == end && position >= acknowledged_end => break,
                found => found.whole(seq)?,
            };
            // Only the sealed commits can tell whether the first one follows them.
            head.as_mut().map(|head| head.follow_frames(&commit)).transpose()?;
            position = head.insert(commit.head()).end;
        }
        Ok(())
    }
}
