//! The bytes of a commit. docs/storage.md has the layout.

mod chain;
mod draft;
mod stubs;

use bincode::{Decode, Encode};
pub use chain::Head;
pub(crate) use draft::Draft;
pub use stubs::Vouchers;
use umpire_core::binary;

use crate::{Error, Record};

/// The version of a commit as it is first written.
const WHOLE: u8 = 1;
/// The version of a commit in which some events have been replaced by stubs.
const WITH_STUBS: u8 = 2;
/// No commit is larger as it is first written, so each fits in one NATS message.
pub const MAX_COMMIT_BYTES: usize = 512 * 1024 - 1;
/// A stub can be longer than the event that it replaces.
pub(crate) const MAX_BYTES_WITH_STUBS: usize = 8 * MAX_COMMIT_BYTES;
/// A position in the log counts bytes, with each commit starting at a multiple of this.
pub(crate) const CHUNK: u64 = 4_096;
pub(crate) const HEADER: usize = 65;
pub(crate) const FRAME_HEADER: usize = 12;
/// Set in the length of a frame that is a stub.
const STUB_FLAG: u32 = 1 << 31;

/// The positions of the player's previous record and of the entry's, or 0 for none. They make a history a
/// walk through the log, so that no index has to be written for it.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Encode, Decode)]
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

    /// Appends the body that [`Self::decode`] reads.
    fn encode(&self, bytes: &mut Vec<u8>) {
        let back = |link| if link == 0 { 0 } else { self.position - link };
        binary::append(bytes, &(back(self.links.player), back(self.links.entry), &self.record));
    }
}

/// A frame, not yet decoded.
struct RawFrame<'a> {
    position: u64,
    check: &'a [u8],
    body: &'a [u8],
    /// The length of the body as it was first written, by which later positions are counted.
    original_length: u32,
    /// For a stub, the chain's hash after the event that it replaces.
    stub_hash: Option<&'a [u8; 32]>,
    /// The whole frame.
    bytes: &'a [u8],
}

impl<'a> RawFrame<'a> {
    /// The frame at the start of `bytes`.
    fn read(bytes: &'a [u8], position: u64, may_be_stub: bool) -> Option<Self> {
        let length = u32::from_le_bytes(*bytes.first_chunk()?);
        let is_stub = may_be_stub && length & STUB_FLAG != 0;
        let length = if is_stub { length - STUB_FLAG } else { length };
        let bytes = bytes.get(..FRAME_HEADER + length as usize)?;
        let (check, body) = bytes[4..].split_at(FRAME_HEADER - 4);
        if !is_stub {
            return Some(Self { position, check, body, original_length: length, stub_hash: None, bytes });
        }
        let (hash, rest) = body.split_first_chunk()?;
        let (original_length, body) = rest.split_first_chunk()?;
        let original_length = u32::from_le_bytes(*original_length);
        Some(Self { position, check, body, original_length, stub_hash: Some(hash), bytes })
    }

    fn hash_after(&self, hash_before: &[u8; 32]) -> [u8; 32] {
        self.stub_hash.copied().unwrap_or_else(|| blake3::keyed_hash(hash_before, self.body).into())
    }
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
    /// Present if it has stubs.
    original_length: Option<u32>,
    hash: [u8; 32],
}

impl Header {
    /// Reads the header at the start of `bytes`. An error blames event `seq`.
    pub(crate) fn read(bytes: &[u8], seq: u64) -> Result<Self, Error> {
        fn take<const N: usize>(rest: &mut &[u8]) -> Option<[u8; N]> {
            rest.split_off(..N)?.try_into().ok()
        }
        let fields = |mut rest: &[u8], has_stubs: bool| {
            let [number, start, first_seq] =
                [take(&mut rest)?, take(&mut rest)?, take(&mut rest)?].map(u64::from_le_bytes);
            let [count, length] = [take(&mut rest)?, take(&mut rest)?].map(u32::from_le_bytes);
            let hash = take(&mut rest)?;
            let original_length = if has_stubs { Some(u32::from_le_bytes(take(&mut rest)?)) } else { None };
            let header = Self { number, start, first_seq, count, length, original_length, hash };
            let is_sane = count > 0
                && (HEADER..=MAX_COMMIT_BYTES).contains(&(original_length.unwrap_or(length) as usize))
                && (header.size()..=MAX_BYTES_WITH_STUBS).contains(&(length as usize))
                && number.max(start).max(first_seq) < 1 << 62
                && first_seq > 0;
            is_sane.then_some(header)
        };
        match bytes {
            [version @ (WHOLE | WITH_STUBS), rest @ ..] => fields(rest, *version == WITH_STUBS)
                .ok_or_else(|| Error::damaged(seq, "its commit's header is damaged")),
            [0, ..] | [] => Err(Error::damaged(seq, "its commit has no header")),
            [newer, ..] => {
                Err(Error::newer_format(&format!("the commit at event {seq}"), (*newer).into(), WITH_STUBS))
            }
        }
    }

    fn size(&self) -> usize {
        HEADER + if self.original_length.is_some() { 4 } else { 0 }
    }

    fn write(&self, bytes: &mut [u8]) {
        let version = if self.original_length.is_some() { WITH_STUBS } else { WHOLE };
        let words = [self.number, self.start, self.first_seq].map(u64::to_le_bytes);
        let halves = [self.count, self.length].map(u32::to_le_bytes);
        let original_length = self.original_length.map(u32::to_le_bytes);
        let parts = [
            &[version],
            words.as_flattened(),
            halves.as_flattened(),
            &self.hash,
            original_length.as_slice().as_flattened(),
        ];
        bytes[..self.size()].copy_from_slice(&parts.concat());
    }

    /// The chain as it stands after this commit.
    pub(crate) fn head(&self) -> Head {
        let Self { number, start, first_seq, count, length, original_length, hash } = *self;
        let end = start + u64::from(original_length.unwrap_or(length)).next_multiple_of(CHUNK);
        Head { commits: number, events: first_seq + u64::from(count) - 1, end, hash }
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

    /// Its frames, ending with None if one runs past the end.
    fn frames(&self) -> impl Iterator<Item = Option<RawFrame<'_>>> {
        let mut rest = &self.bytes[self.header.size()..];
        let mut position = self.header.start + HEADER as u64;
        std::iter::from_fn(move || {
            let frame = (!rest.is_empty()).then(|| RawFrame::read(rest, position, self.has_stubs()))?;
            rest = frame.as_ref().map_or(&[], |frame| &rest[frame.bytes.len()..]);
            position +=
                frame.as_ref().map_or(0, |frame| FRAME_HEADER as u64 + u64::from(frame.original_length));
            Some(frame)
        })
    }

    /// Its records, without checking the chain.
    pub fn records(&self) -> Result<Vec<Record>, Error> {
        let mut frames = self.frames();
        let read = |seq| {
            let frame = frames.next().flatten().ok_or_else(|| Error::damaged(seq, "its length is wrong"))?;
            let unreadable =
                |problem| Error::damaged(seq, format!("{problem}, unless a newer Umpire wrote it"));
            Ok(Frame::decode(u64::MAX, frame.body).map_err(unreadable)?.record)
        };
        (self.header.first_seq..).take(self.header.count as usize).map(read).collect()
    }

    /// The record at `position`.
    pub(crate) fn frame_at(&self, position: u64) -> Result<Frame, String> {
        let frame = self.frames().flatten().find(|frame| frame.position == position);
        Frame::decode(position, frame.ok_or("no event starts there")?.body)
    }

    /// Whether some of its events have been replaced by stubs.
    pub fn has_stubs(&self) -> bool {
        self.header.original_length.is_some()
    }

    /// Its first event's number.
    pub fn first_seq(&self) -> u64 {
        self.header.first_seq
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
        self.header.head()
    }
}
