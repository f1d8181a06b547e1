//! The list of what a shard has sealed. The archive holds it, and the shard keeps a copy so that it can open without.

use bincode::{Decode, Encode};
use umpire_core::{Instant, binary::Format};

use super::{segment::Segment, snapshot::Snapshot};
use crate::{Archive, Error, Head, Mark, Marks, checksum};

const FORMAT: Format = Format { magic: *b"UMPI", version: 1, name: "archive's index" };
const PREFIX: &str = "index-";
/// What decoding may allocate. It is room for about two million segments, which other documents' limit is not.
const MOST_BYTES: usize = 256 << 20;

/// This is a stored format, with all that it holds.
#[derive(Debug, Clone, Encode, Decode)]
pub(crate) struct Index {
    /// The log's last commit when the compaction that wrote this began, and then a count of changes. A new owner has
    /// a later commit, so whatever a deposed one still writes is older.
    pub(crate) version: (u64, u64),
    pub(crate) genesis: Head,
    pub(crate) segments: Vec<Segment>,
    pub(crate) snapshot: Option<Snapshot>,
    /// How many times players have been erased from the segments. Projections from before that still hold them.
    pub(crate) erasures: u64,
    /// Whether an erasure has begun, and has yet to reach the rest of the shard's files and its stream.
    pub(crate) is_erasing: bool,
    /// When the last whole compaction began.
    pub(crate) compacted_at: Option<Instant>,
}

impl Index {
    pub(crate) fn empty(genesis: Head) -> Self {
        Self {
            version: (0, 0),
            genesis,
            segments: Vec::new(),
            snapshot: None,
            erasures: 0,
            is_erasing: false,
            compacted_at: None,
        }
    }

    /// The end of what is sealed.
    pub(crate) fn head(&self) -> Head {
        self.segments.last().map_or(self.genesis, |segment| segment.end)
    }

    pub(crate) fn name(&self) -> String {
        format!("{PREFIX}{:020}-{:010}", self.version.0, self.version.1)
    }

    /// The names of its own object, and of all that it lists.
    pub(crate) fn names(&self) -> impl Iterator<Item = String> {
        let snapshot = self.snapshot.iter().flat_map(Snapshot::names);
        self.segments.iter().map(Segment::name).chain(snapshot).chain([self.name()])
    }

    pub(crate) fn to_bytes(&self) -> Vec<u8> {
        checksum::append(FORMAT.encode(self))
    }

    /// None if the bytes are damaged.
    pub(crate) fn read(bytes: &[u8]) -> Result<Option<Self>, Error> {
        let Some(bytes) = checksum::strip(bytes) else { return Ok(None) };
        // They match their checksum, so what can't be read was written by a release that knows more.
        let newer = |refusal| Error::Newer(format!("{refusal}: upgrade Umpire"));
        let (_, body) = FORMAT.body(bytes).map_err(newer)?;
        bincode::decode_from_slice(body, bincode::config::standard().with_limit::<MOST_BYTES>())
            .map(|(index, _)| Some(index))
            .map_err(|error| Error::Archive(format!("its index can't be read: {error}")))
    }

    /// The shard's own copy, unless it is missing or damaged.
    pub(crate) fn kept_in(marks: &dyn Marks) -> Result<Option<Self>, Error> {
        Ok(marks.read(Mark::Sealed)?.as_deref().map(Self::read).transpose()?.flatten())
    }

    /// Checks that the archive's object for this index is sound.
    pub(crate) fn check_copy_in(&self, archive: &dyn Archive) -> Result<(), Error> {
        let is_sound = self.version == (0, 0) || archive.read(&self.name(), None)? == self.to_bytes();
        let cure = "`umpire ledger compact` writes it again";
        if is_sound { Ok(()) } else { Err(Error::Archive(format!("{} is damaged: {cure}", self.name()))) }
    }

    /// The archive's newest index, unless it has none or that is this one.
    pub(crate) fn other_in(&self, archive: &dyn Archive) -> Result<Option<Self>, Error> {
        let newest = archive.names()?.into_iter().filter(|name| name.starts_with(PREFIX)).max();
        let Some(name) = newest.filter(|name| *name != self.name()) else { return Ok(None) };
        let index = Self::read(&archive.read(&name, None)?)?;
        index.map(Some).ok_or_else(|| super::damaged(&name))
    }
}
