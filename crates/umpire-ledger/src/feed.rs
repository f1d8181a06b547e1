//! Where a reader of the feed has got to, and what follows.

use std::collections::BTreeMap;

use bincode::{Decode, Encode};
use umpire_core::binary::Format;

use crate::{Commit, Error, Head, Reader, reader::PAGE_BYTES};

const WHOLE_COMMITS: Format = Format { magic: *b"UMPF", version: 1, name: "cursor" };
/// It adds the commits that a reader has only the start of.
const WITH_PARTS: Format = Format { version: 2, ..WHOLE_COMMITS };

/// How far each shard's chain has been read. Readers store it, so this is a stored format.
#[derive(Default)]
pub struct FeedCursor {
    /// The end of the last whole commit of each shard.
    pub points: Vec<Head>,
    /// By shard, the start of its next commit.
    pub parts: BTreeMap<u16, CommitPart>,
}

/// The first events of a commit.
#[derive(Clone, Copy, Encode, Decode)]
pub struct CommitPart {
    pub events: u32,
    /// The start of the commit's hash. After a restore, another commit may follow the same point.
    pub check: [u8; 8],
}

impl FeedCursor {
    pub fn to_bytes(&self) -> Vec<u8> {
        match self.parts.is_empty() {
            true => WHOLE_COMMITS.encode(&self.points),
            false => WITH_PARTS.encode(&(&self.points, &self.parts)),
        }
    }

    /// None if the bytes are not a cursor.
    pub fn read(bytes: &[u8]) -> Option<Self> {
        let (points, parts) = match WITH_PARTS.body(bytes).ok()? {
            (1, body) => (WHOLE_COMMITS.decode(body).ok()?, BTreeMap::new()),
            (_, body) => WITH_PARTS.decode(body).ok()?,
        };
        Some(Self { points, parts })
    }
}

impl Reader {
    /// A page of the commits that follow a point. None if the point is not in this shard's chain.
    pub fn commits_after(
        &self,
        point: Head,
        most_bytes: Option<usize>,
    ) -> Result<Option<Vec<Commit>>, Error> {
        if point.end >= self.head.end {
            return Ok((point == self.head).then(Vec::new));
        }
        match self.commits_within(point.end, most_bytes.unwrap_or(PAGE_BYTES)) {
            Ok(page) => {
                let Some(next) = page.items.first() else { return Ok(None) };
                Ok(self.log.leads_to(point, next)?.then_some(page.items))
            }
            Err(Error::Refused(_)) => Ok(None),
            Err(other) => Err(other),
        }
    }
}
