//! Where a reader of the feed has got to, and what follows.

use umpire_protocol::binary::Format;

use crate::{Commit, Error, Head, Reader};

const FORMAT: Format = Format { magic: *b"UMPF", version: 1, name: "cursor" };

/// A point in each shard's chain. Readers store it, so this is a stored format.
pub struct FeedCursor(pub Vec<Head>);

impl FeedCursor {
    pub fn to_bytes(&self) -> Vec<u8> {
        FORMAT.encode(&self.0)
    }

    /// None if the bytes are not a cursor.
    pub fn read(bytes: &[u8]) -> Option<Self> {
        let (_, body) = FORMAT.body(bytes).ok()?;
        FORMAT.decode(body).ok().map(Self)
    }
}

impl Reader {
    /// A page of the commits that follow a point. None if the point is not in this shard's chain.
    pub fn commits_after(&self, point: Head) -> Result<Option<Vec<Commit>>, Error> {
        if point.end >= self.head.end {
            return Ok((point == self.head).then(Vec::new));
        }
        match self.commits(point.end) {
            Ok(page) => {
                let Some(next) = page.items.first() else { return Ok(None) };
                Ok(self.log.leads_to(point, next)?.then_some(page.items))
            }
            Err(Error::Refused(_)) => Ok(None),
            Err(other) => Err(other),
        }
    }
}
