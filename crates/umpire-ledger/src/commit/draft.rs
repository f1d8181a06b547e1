//! A commit that is being filled.

use super::{Commit, FRAME_HEADER, Frame, HEADER, Head, Header, MAX_COMMIT_BYTES, body_length};

/// The next commit, as it fills.
pub(crate) struct Draft {
    after: Head,
    bytes: Vec<u8>,
    count: u32,
    hash: [u8; 32],
}

impl Draft {
    pub(crate) fn new(after: Head) -> Self {
        Self { after, bytes: vec![0; HEADER], count: 0, hash: after.hash }
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.count == 0
    }

    pub(crate) fn room(&self) -> usize {
        MAX_COMMIT_BYTES.saturating_sub(self.bytes.len())
    }

    pub(crate) fn next_seq(&self) -> u64 {
        self.after.events + u64::from(self.count) + 1
    }

    pub(crate) fn next_position(&self) -> u64 {
        self.after.end + self.bytes.len() as u64
    }

    /// Adds a record, whose position must be [`Self::next_position`].
    pub(crate) fn push(&mut self, stored: &Frame) {
        let frame = self.bytes.len();
        self.bytes.extend([0; FRAME_HEADER]);
        stored.encode(&mut self.bytes);
        let (header, body) = self.bytes[frame..].split_at_mut(FRAME_HEADER);
        self.hash = *blake3::keyed_hash(&self.hash, body).as_bytes();
        header[..4].copy_from_slice(&(body.len() as u32).to_le_bytes());
        header[4..].copy_from_slice(&self.hash[..FRAME_HEADER - 4]);
        self.count += 1;
    }

    /// The body of the frame at `position`, if that is in this draft.
    pub(crate) fn body_at(&self, position: u64) -> Option<&[u8]> {
        let from = usize::try_from(position.checked_sub(self.after.end)?).ok()?;
        let frame = self.bytes.get(from..)?;
        frame.get(FRAME_HEADER..FRAME_HEADER + body_length(frame)?)
    }

    /// Finishes the commit, and starts on the next.
    pub(crate) fn seal(&mut self) -> Commit {
        let Self { after, count, hash, .. } = *self;
        let length = self.bytes.len() as u32;
        let header = Header {
            number: after.commits + 1,
            start: after.end,
            first_seq: after.events + 1,
            count,
            length,
            original_length: None,
            hash,
        };
        header.write(&mut self.bytes);
        let commit = Commit { header, bytes: self.bytes.clone() };
        self.bytes.truncate(HEADER);
        (self.after, self.count) = (commit.head(), 0);
        commit
    }
}
