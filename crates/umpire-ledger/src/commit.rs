//! The bytes of a commit, and the chain that runs through its events. docs/storage.md has the layout.

use bincode::{Decode, Encode};
use umpire_protocol::binary;

use crate::{Error, Identity, Record};

/// The newest version of a commit's header and frames, which is the one that this build writes.
const FORMAT: u8 = 1;
/// No commit is larger, so each fits in one NATS message.
pub const MAX_COMMIT_BYTES: usize = 512 * 1024 - 1;
/// A position in the log counts bytes, with each commit starting at a multiple of this.
pub(crate) const CHUNK: u64 = 4_096;
pub(crate) const HEADER: usize = 65;
pub(crate) const FRAME_HEADER: usize = 12;

/// The positions of the player's previous record and of the entry's, or 0 for none. They make a history a
/// walk through the log, so that no index has to be written for it.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub(crate) struct Links {
    pub(crate) player: u64,
    pub(crate) entry: u64,
}

/// A record and its place in the log.
#[derive(Debug)]
pub(crate) struct Frame {
    pub(crate) position: u64,
    pub(crate) links: Links,
    pub(crate) record: Record,
}

impl Frame {
    /// Decodes a frame's body. Links are kept as distances back, which are short, and can't make a loop.
    pub(crate) fn decode(position: u64, body: &[u8]) -> Result<Self, String> {
        let (player, entry, record): (u64, u64, Record) =
            binary::decode(body).map_err(|error| error.detail)?;
        let link = |back| {
            if back == 0 { Ok(0) } else { position.checked_sub(back).ok_or("a link points before the log") }
        };
        Ok(Self { position, links: Links { player: link(player)?, entry: link(entry)? }, record })
    }
}

/// The end of a shard's chain.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Encode, Decode)]
#[non_exhaustive]
pub struct Head {
    pub commits: u64,
    pub events: u64,
    /// Where the next commit goes.
    pub end: u64,
    /// Commits to every event so far, and to the ledger and shard that they belong to.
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

    /// Checks that `commit` is the next in this chain, moves past it, and returns its records.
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
        let mut rest = &commit.bytes[HEADER..];
        while !rest.is_empty() {
            let position = start + (commit.bytes.len() - rest.len()) as u64;
            let (check, body, after) =
                split_frame(rest).ok_or_else(|| Error::damaged(seq, "its length is wrong"))?;
            hash = *blake3::keyed_hash(&hash, body).as_bytes();
            let stored = Frame::decode(position, body);
            if let Some(other) =
                stored.as_ref().ok().map(|stored| stored.record.seq).filter(|&other| other != seq)
            {
                return Err(Error::damaged(
                    seq,
                    format!("event {other} is in its place, so events were removed or reordered"),
                ));
            }
            if !hash.starts_with(check) {
                return Err(Error::damaged(seq, "it doesn't match its hash, so it was altered"));
            }
            // It matches its hash, so it is as it was written.
            records.push(stored.map_err(|problem| Error::newer_event(seq, &problem))?);
            rest = after;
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

/// A frame's check, its body, and what follows it.
pub(crate) fn split_frame(bytes: &[u8]) -> Option<(&[u8], &[u8], &[u8])> {
    let (header, rest) = bytes.split_at_checked(FRAME_HEADER)?;
    let (body, after) = rest.split_at_checked(body_length(header)?)?;
    Some((&header[4..], body, after))
}

pub(crate) fn body_length(frame: &[u8]) -> Option<usize> {
    frame
        .first_chunk()
        .map(|&length| u32::from_le_bytes(length) as usize)
        .filter(|&length| length < MAX_COMMIT_BYTES)
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) struct Header {
    number: u64,
    start: u64,
    first_seq: u64,
    count: u32,
    /// Of the whole commit.
    pub(crate) length: u32,
    hash: [u8; 32],
}

impl Header {
    /// Reads the header at the start of `bytes`. An error blames event `seq`.
    pub(crate) fn read(bytes: &[u8], seq: u64) -> Result<Self, Error> {
        fn take<const N: usize>(rest: &mut &[u8]) -> Option<[u8; N]> {
            rest.split_off(..N)?.try_into().ok()
        }
        let fields = |mut rest: &[u8]| {
            let [number, start, first_seq] =
                [take(&mut rest)?, take(&mut rest)?, take(&mut rest)?].map(u64::from_le_bytes);
            let [count, length] = [take(&mut rest)?, take(&mut rest)?].map(u32::from_le_bytes);
            let sane = count > 0
                && (HEADER..=MAX_COMMIT_BYTES).contains(&(length as usize))
                && number.max(start).max(first_seq) < 1 << 62;
            Some(Self { number, start, first_seq, count, length, hash: take(&mut rest)? })
                .filter(|_| sane && first_seq > 0)
        };
        match bytes {
            [version, ..] if *version > FORMAT => {
                Err(Error::newer_format(&format!("the commit at event {seq}"), (*version).into(), FORMAT))
            }
            [1, rest @ ..] => {
                fields(rest).ok_or_else(|| Error::damaged(seq, "its commit's header is damaged"))
            }
            _ => Err(Error::damaged(seq, "its commit has no header")),
        }
    }

    fn write(&self, bytes: &mut [u8]) {
        let words = [self.number, self.start, self.first_seq].map(u64::to_le_bytes);
        let halves = [self.count, self.length].map(u32::to_le_bytes);
        bytes[..HEADER]
            .copy_from_slice(&[&[FORMAT], words.as_flattened(), halves.as_flattened(), &self.hash].concat());
    }
}

/// Events that are stored together or not at all. The same bytes go to sled, to EVENTS and to backups.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Commit {
    header: Header,
    bytes: Vec<u8>,
}

impl Commit {
    /// Reads one commit's bytes. Only [`Head::follow`] checks its events.
    pub fn parse(bytes: Vec<u8>) -> Result<Self, Error> {
        let header = Header::read(&bytes, 0)?;
        if header.length as usize != bytes.len() {
            return Err(Error::damaged(
                header.first_seq,
                "its commit is not the length that its header says",
            ));
        }
        Ok(Self { header, bytes })
    }

    /// Reads commits that are laid end to end.
    pub fn parse_all(mut bytes: &[u8]) -> Result<Vec<Self>, Error> {
        let mut commits = Vec::new();
        while !bytes.is_empty() {
            let (commit, rest) = bytes.split_at(bytes.len().min(Header::read(bytes, 0)?.length as usize));
            commits.push(Self::parse(commit.to_vec())?);
            bytes = rest;
        }
        Ok(commits)
    }

    /// Its records, without checking the chain.
    pub fn records(&self) -> Result<Vec<Record>, Error> {
        let (mut rest, mut records) = (&self.bytes[HEADER..], Vec::new());
        for seq in (self.header.first_seq..).take(self.header.count as usize) {
            let (_, body, after) =
                split_frame(rest).ok_or_else(|| Error::damaged(seq, "its length is wrong"))?;
            let unreadable =
                |problem| Error::damaged(seq, format!("{problem}, unless a newer Umpire wrote it"));
            records.push(Frame::decode(u64::MAX, body).map_err(unreadable)?.record);
            rest = after;
        }
        Ok(records)
    }

    /// Its bytes.
    pub fn bytes(&self) -> &[u8] {
        &self.bytes
    }

    /// Its number in its shard, from 1, which is also its sequence in the EVENTS stream.
    pub fn number(&self) -> u64 {
        self.header.number
    }

    /// Its position in the log.
    pub fn start(&self) -> u64 {
        self.header.start
    }

    /// The chain as it stands after this commit.
    pub fn head(&self) -> Head {
        let Header { number, start, first_seq, count, length, hash } = self.header;
        let end = start + u64::from(length).next_multiple_of(CHUNK);
        Head { commits: number, events: first_seq + u64::from(count) - 1, end, hash }
    }
}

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
    pub(crate) fn push(&mut self, Frame { position, links, record }: &Frame) {
        let frame = self.bytes.len();
        let back = |link| if link == 0 { 0 } else { position - link };
        self.bytes.extend([0; FRAME_HEADER]);
        binary::append(&mut self.bytes, &(back(links.player), back(links.entry), record));
        let (header, body) = self.bytes[frame..].split_at_mut(FRAME_HEADER);
        self.hash = *blake3::keyed_hash(&self.hash, body).as_bytes();
        header[..4].copy_from_slice(&(body.len() as u32).to_le_bytes());
        header[4..].copy_from_slice(&self.hash[..FRAME_HEADER - 4]);
        self.count += 1;
    }

    /// The body of the frame at `position`, if that is in this draft.
    pub(crate) fn body_at(&self, position: u64) -> Option<&[u8]> {
        let from = usize::try_from(position.checked_sub(self.after.end)?).ok()?;
        split_frame(self.bytes.get(from..)?).map(|(_, body, _)| body)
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
            hash,
        };
        header.write(&mut self.bytes);
        let commit = Commit { header, bytes: self.bytes.clone() };
        self.bytes.truncate(HEADER);
        (self.after, self.count) = (commit.head(), 0);
        commit
    }
}
