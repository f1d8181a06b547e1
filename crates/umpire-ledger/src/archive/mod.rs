//! A shard's sealed commits, which are read from its archive a block at a time.

mod index;
pub(crate) mod segment;
mod snapshot;

use std::{
    collections::VecDeque,
    sync::{Arc, Mutex},
};

pub(crate) use index::Index;
use segment::Block;
pub(crate) use segment::{Segment, SegmentBuilder};
pub(crate) use snapshot::Snapshot;

use crate::{Archive, Commit, Error, Head, Mark, Marks, lock};

const CACHED_TABLES: usize = 256;
const CACHED_BYTES: usize = 8 << 20;
/// A reader that goes from one block to the next is given about this many compressed bytes at once.
const READ_AHEAD_BYTES: u64 = 1 << 20;

pub(crate) struct Sealed {
    pub(crate) archive: Arc<dyn Archive>,
    pub(crate) marks: Arc<dyn Marks>,
    index: Mutex<Arc<Index>>,
    cache: Mutex<Cache>,
}

/// What was read last is at the back.
#[derive(Default)]
struct Cache {
    tables: VecDeque<(Segment, Arc<Vec<Block>>)>,
    blocks: VecDeque<Arc<Vec<Commit>>>,
    bytes: usize,
}

pub(crate) fn damaged(name: &str) -> Error {
    Error::bad_object(name, "damaged")
}

fn holding(commits: &[Commit], position: u64) -> Option<&Commit> {
    let is_held = commits.first()?.start() <= position && position < commits.last()?.head().end;
    is_held.then(|| &commits[commits.partition_point(|commit| commit.start() <= position) - 1])
}

fn size(commits: &[Commit]) -> usize {
    commits.iter().map(|commit| commit.bytes().len()).sum()
}

impl Sealed {
    pub(crate) fn new(archive: Arc<dyn Archive>, marks: Arc<dyn Marks>, index: Index) -> Self {
        Self { archive, marks, index: Mutex::new(Arc::new(index)), cache: Mutex::default() }
    }

    pub(crate) fn index(&self) -> Arc<Index> {
        lock(&self.index).clone()
    }

    /// The end of what is sealed.
    pub(crate) fn head(&self) -> Head {
        lock(&self.index).head()
    }

    pub(crate) fn holds(&self, position: u64) -> bool {
        position < self.head().end
    }

    /// Keeps a copy of an index that the archive has, and reads by it from now on.
    pub(crate) fn adopt(&self, index: Index) -> Result<(), Error> {
        self.marks.write(Mark::Sealed, &index.to_bytes())?;
        let mut cache = lock(&self.cache);
        *cache = Cache::default();
        *lock(&self.index) = Arc::new(index);
        Ok(())
    }

    /// Calls `read` with the commit that holds `position`, which must be sealed.
    pub(crate) fn with_commit<T>(&self, position: u64, read: impl FnOnce(&Commit) -> T) -> Result<T, Error> {
        let block = loop {
            let index = self.index();
            match self.block(&index, position) {
                // A compaction has replaced the segment meanwhile.
                Err(_) if !Arc::ptr_eq(&index, &self.index()) => {}
                block => break block?,
            }
        };
        holding(&block, position)
            .map(read)
            .ok_or_else(|| Error::Archive(format!("it lacks position {position}")))
    }

    fn cached(&self, position: u64) -> Option<Arc<Vec<Commit>>> {
        lock(&self.cache).blocks.iter().rfind(|block| holding(block, position).is_some()).cloned()
    }

    fn block(&self, index: &Arc<Index>, position: u64) -> Result<Arc<Vec<Commit>>, Error> {
        if let Some(block) = self.cached(position) {
            return Ok(block);
        }
        let segment = &index.segments[index.segments.partition_point(|segment| segment.end.end <= position)];
        let table = self.table(segment)?;
        let rest = &table[table.partition_point(|block| block.start <= position).saturating_sub(1)..];
        let from = rest[0].bytes.start;
        let is_in_sequence = position == rest[0].start && self.cached(position.saturating_sub(1)).is_some();
        let count = if is_in_sequence {
            rest.partition_point(|block| block.bytes.start < from + READ_AHEAD_BYTES)
        } else {
            1
        };
        let range = segment.table_bytes + from..segment.table_bytes + rest[count - 1].bytes.end;
        let bytes = self.archive.read(&segment.name(), Some(range))?;

        let wanted = Arc::new(segment.commits(&rest[0], &bytes, from)?);
        let ahead = rest[1..count].iter().map_while(|block| segment.commits(block, &bytes, from).ok());
        let mut room = CACHED_BYTES / 2;
        let ahead =
            ahead.take_while(|block| room.checked_sub(size(block)).inspect(|&left| room = left).is_some());
        let blocks: Vec<_> = [wanted.clone()].into_iter().chain(ahead.map(Arc::new)).collect();
        let mut cache = lock(&self.cache);
        // What was read by an older index may hold data that has been erased since.
        if Arc::ptr_eq(index, &self.index()) {
            blocks.into_iter().for_each(|block| cache.add(block));
        }
        Ok(wanted)
    }

    fn table(&self, segment: &Segment) -> Result<Arc<Vec<Block>>, Error> {
        if let Some((_, table)) = lock(&self.cache).tables.iter().rfind(|(known, _)| known == segment) {
            return Ok(table.clone());
        }
        let table =
            Arc::new(segment.table(&self.archive.read(&segment.name(), Some(0..segment.table_bytes))?)?);
        let tables = &mut lock(&self.cache).tables;
        if tables.len() == CACHED_TABLES {
            tables.pop_front();
        }
        tables.push_back((segment.clone(), table.clone()));
        Ok(table)
    }

    /// All of a segment's commits, read afresh and checked against its checksums.
    pub(crate) fn commits(&self, segment: &Segment) -> Result<Vec<Commit>, Error> {
        let mut commits = Vec::new();
        self.read_blocks(segment, |block| commits.extend(block))?;
        Ok(commits)
    }

    /// Reads a whole segment and checks it, without keeping its commits.
    pub(crate) fn check(&self, segment: &Segment) -> Result<(), Error> {
        self.read_blocks(segment, drop)
    }

    fn read_blocks(&self, segment: &Segment, mut take: impl FnMut(Vec<Commit>)) -> Result<(), Error> {
        let object = self.archive.read(&segment.name(), None)?;
        for block in segment.table(&object)? {
            take(segment.commits(&block, &object[segment.table_bytes as usize..], 0)?);
        }
        Ok(())
    }
}

impl Cache {
    fn add(&mut self, block: Arc<Vec<Commit>>) {
        self.bytes += size(&block);
        self.blocks.push_back(block);
        while let Some(oldest) = (self.bytes > CACHED_BYTES).then(|| self.blocks.pop_front()).flatten() {
            self.bytes -= size(&oldest);
        }
    }
}
