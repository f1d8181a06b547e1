//! A run of sealed commits, as one object.
//!
//! It is a zstd file, so `zstd -d` gives the commits end to end. Each block of commits is a frame of its own, so that one
//! event can be read without the rest, and the file begins with a skippable frame that lists the blocks.

use std::{io::Read, ops::Range};

use bincode::{Decode, Encode};
use umpire_core::{Instant, binary};

use crate::{
    Commit, Error, Head,
    checksum::{self, Checksum},
};

pub(crate) const SUFFIX: &str = ".commits.zst";
const SKIPPABLE_FRAME: u32 = 0x184d_2a50;
/// A block ends with the commit that takes it past this.
const BLOCK_BYTES: usize = 64 << 10;
const LEVEL: i32 = 3;
/// A small frame can expand to gigabytes. The largest that Umpire writes is a snapshot's part: 4 MiB and one more pair,
/// which has at most 8.
const MOST_PLAIN_BYTES: u64 = 16 << 20;

/// What the index knows of a segment.
#[derive(Debug, Clone, PartialEq, Encode, Decode)]
pub(crate) struct Segment {
    pub(crate) first_commit: u64,
    pub(crate) end: Head,
    /// The arrival of the oldest replay whose inputs it still holds.
    pub(crate) oldest_replay: Option<Instant>,
    /// The index's version when it was written. With that in its name, no two owners ever write the same object.
    pub(crate) version: (u64, u64),
    pub(super) table_bytes: u64,
    pub(super) table_checksum: Checksum,
}

#[derive(Debug, Clone, Encode, Decode)]
pub(super) struct Block {
    /// The position of its first commit in the log.
    pub(super) start: u64,
    /// Where it is in the object, counted from the end of the table.
    pub(super) bytes: Range<u64>,
    checksum: Checksum,
}

/// Compresses commits as they come, so that they are never all in memory. Fresh memory is slow, and holds up payments.
pub(crate) struct SegmentBuilder {
    first_commit: u64,
    end: Head,
    table: Vec<Block>,
    blocks: Vec<u8>,
    /// The block that is being filled, and the position of its first commit.
    plain: Vec<u8>,
    start: u64,
}

impl SegmentBuilder {
    /// For the commits that follow `head`.
    pub(crate) fn after(head: Head) -> Self {
        Self {
            first_commit: head.commits + 1,
            end: head,
            table: Vec::new(),
            blocks: Vec::new(),
            plain: Vec::new(),
            start: head.end,
        }
    }

    pub(crate) fn add(&mut self, commit: &Commit) {
        self.plain.extend(commit.bytes());
        self.end = commit.head();
        if self.plain.len() >= BLOCK_BYTES {
            self.end_block();
        }
    }

    fn end_block(&mut self) {
        let frame = compress(&self.plain);
        let bytes = self.blocks.len() as u64..(self.blocks.len() + frame.len()) as u64;
        self.table.push(Block { start: self.start, bytes, checksum: checksum::of(&frame) });
        self.blocks.extend(frame);
        self.plain.clear();
        self.start = self.end.end;
    }

    /// The segment and its object. It has at least one commit.
    pub(crate) fn finish(
        mut self,
        oldest_replay: Option<Instant>,
        version: (u64, u64),
    ) -> (Segment, Vec<u8>) {
        if !self.plain.is_empty() {
            self.end_block();
        }
        let table = binary::encode(&self.table);
        let table =
            [&SKIPPABLE_FRAME.to_le_bytes(), &(table.len() as u32).to_le_bytes(), &table[..]].concat();
        let segment = Segment {
            first_commit: self.first_commit,
            end: self.end,
            oldest_replay,
            version,
            table_bytes: table.len() as u64,
            table_checksum: checksum::of(&table),
        };
        self.blocks.splice(..0, table);
        (segment, self.blocks)
    }
}

impl Segment {
    pub(crate) fn name(&self) -> String {
        format!("{:020}-{}-{}{SUFFIX}", self.first_commit, self.version.0, self.version.1)
    }

    /// The table, from the object's first bytes.
    pub(super) fn table(&self, object: &[u8]) -> Result<Vec<Block>, Error> {
        let table = object
            .get(..self.table_bytes as usize)
            .filter(|table| checksum::of(table) == self.table_checksum);
        table
            .and_then(|table| binary::decode::<Vec<Block>>(table.get(8..)?).ok())
            .filter(|blocks| lie_end_to_end(blocks))
            .ok_or_else(|| super::damaged(&self.name()))
    }

    /// A block's commits, from `bytes`, which begin at the offset `from`.
    pub(super) fn commits(&self, block: &Block, bytes: &[u8], from: u64) -> Result<Vec<Commit>, Error> {
        let frame = bytes.get((block.bytes.start - from) as usize..(block.bytes.end - from) as usize);
        let plain = frame.filter(|frame| checksum::of(frame) == block.checksum).and_then(decompress);
        Commit::parse_all(&plain.ok_or_else(|| super::damaged(&self.name()))?)
    }
}

/// Readers rely on this, and a checksum doesn't prove it: whoever can write to the archive can make one.
fn lie_end_to_end(blocks: &[Block]) -> bool {
    let follow = |end, block: &Block| {
        let length = block.bytes.end.checked_sub(end)?;
        (block.bytes.start == end && u32::try_from(length).is_ok()).then_some(block.bytes.end)
    };
    blocks.iter().try_fold(0, follow).is_some_and(|end| end > 0)
}

/// One zstd frame, with zstd's own checksum, by which a salvage can judge it without the table.
pub(super) fn compress(plain: &[u8]) -> Vec<u8> {
    let frame = zstd::bulk::Compressor::new(LEVEL).and_then(|mut compressor| {
        compressor.include_checksum(true)?;
        compressor.compress(plain)
    });
    frame.expect("memory can't refuse it")
}

/// The first zstd frame of `bytes`, if it is sound.
pub(crate) fn decompress(bytes: &[u8]) -> Option<Vec<u8>> {
    let mut plain = Vec::new();
    let frame = zstd::Decoder::with_buffer(bytes).ok()?.single_frame();
    frame.take(MOST_PLAIN_BYTES + 1).read_to_end(&mut plain).ok()?;
    (plain.len() as u64 <= MOST_PLAIN_BYTES).then_some(plain)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_frame_that_expands_past_the_limit_is_not_sound() {
        let zeros = vec![0; MOST_PLAIN_BYTES as usize + 1];
        assert!(decompress(&compress(&zeros[1..])).is_some_and(|plain| plain == zeros[1..]));
        assert!(decompress(&compress(&zeros)).is_none());
    }
}
