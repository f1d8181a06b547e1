//! A run of sealed commits, as one object.
//!
//! It is a zstd file, so `zstd -d` gives the commits end to end. Each block of commits is a frame of its own, so that one
//! event can be read without the rest, and the file begins with a skippable frame that lists the blocks.

use std::ops::Range;

use bincode::{Decode, Encode};
use umpire_protocol::{Instant, binary};

use crate::{
    Commit, Error, Head,
    checksum::{self, Checksum},
};

pub(crate) const SUFFIX: &str = ".commits.zst";
const SKIPPABLE_FRAME: u32 = 0x184d_2a50;
/// A block ends with the commit that takes it past this.
const BLOCK_BYTES: usize = 64 << 10;
const LEVEL: i32 = 3;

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

impl Segment {
    pub(crate) fn name(&self) -> String {
        format!("{:020}-{}-{}{SUFFIX}", self.first_commit, self.version.0, self.version.1)
    }

    /// Compresses some commits, of which there is at least one. Returns the segment and its object.
    pub(crate) fn build(
        commits: &[Commit],
        oldest_replay: Option<Instant>,
        version: (u64, u64),
    ) -> (Self, Vec<u8>) {
        let mut table = Vec::new();
        let mut blocks = Vec::new();
        let mut rest = commits;
        while let Some(first) = rest.first() {
            let mut plain = Vec::new();
            while let Some(commit) = (plain.len() < BLOCK_BYTES).then(|| rest.split_off_first()).flatten() {
                plain.extend(commit.bytes());
            }
            let frame = compress(&plain);
            let bytes = blocks.len() as u64..(blocks.len() + frame.len()) as u64;
            table.push(Block { start: first.start(), bytes, checksum: checksum::of(&frame) });
            blocks.extend(frame);
        }
        let table = binary::encode(&table);
        let table =
            [&SKIPPABLE_FRAME.to_le_bytes(), &(table.len() as u32).to_le_bytes(), &table[..]].concat();
        let segment = Self {
            first_commit: commits[0].number(),
            end: commits[commits.len() - 1].head(),
            oldest_replay,
            version,
            table_bytes: table.len() as u64,
            table_checksum: checksum::of(&table),
        };
        (segment, [table, blocks].concat())
    }

    /// The table, from the object's first bytes.
    pub(super) fn table(&self, object: &[u8]) -> Result<Vec<Block>, Error> {
        let table = object
            .get(..self.table_bytes as usize)
            .filter(|table| checksum::of(table) == self.table_checksum);
        table
            .and_then(|table| binary::decode(table.get(8..)?).ok())
            .ok_or_else(|| super::damaged(&self.name()))
    }

    /// A block's commits, from `bytes`, which begin at the offset `from`.
    pub(super) fn commits(&self, block: &Block, bytes: &[u8], from: u64) -> Result<Vec<Commit>, Error> {
        let frame = bytes.get((block.bytes.start - from) as usize..(block.bytes.end - from) as usize);
        let plain = frame.filter(|frame| checksum::of(frame) == block.checksum).and_then(decompress);
        Commit::parse_all(&plain.ok_or_else(|| super::damaged(&self.name()))?)
    }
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
    let mut frame = zstd::Decoder::with_buffer(bytes).ok()?.single_frame();
    std::io::Read::read_to_end(&mut frame, &mut plain).ok().map(|_| plain)
}
