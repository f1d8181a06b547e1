//! Finds commits in the bytes of sled's files, whatever sled itself makes of them.

use std::{collections::HashMap, fs, path::Path};

use memchr::memmem;

use crate::{
    Commit, Error,
    commit::{CHUNK, Header},
    disk::list,
    log::label,
};

/// Every commit of which each chunk is found with a sound label, in any order and perhaps more than once.
pub(super) fn labelled_commits(generation: &Path) -> Result<Vec<Commit>, Error> {
    let mut chunks = HashMap::new();
    let paths = list(generation)?.into_iter().chain(list(&generation.join("blobs"))?);
    for path in paths.filter(|path| path.is_file()) {
        let bytes = fs::read(&path).map_err(Error::on("read", &path))?;
        let found = memmem::find_iter(&bytes, label::MAGIC).filter_map(|at| label::read(&bytes, at));
        chunks.extend(found.map(|(name, chunk)| (name, chunk.to_vec())));
    }
    let join = |first: &[u8]| {
        let header = Header::read(first, 0).ok()?;
        let indexes = 0..u64::from(header.length).div_ceil(CHUNK).try_into().ok()?;
        let parts = indexes.map(|index| chunks.get(&label::name(&header.head(), index)).map(Vec::as_slice));
        Commit::parse(parts.collect::<Option<Vec<_>>>()?.concat()).ok()
    };
    Ok(chunks.iter().filter(|((_, index), _)| *index == 0).filter_map(|(_, first)| join(first)).collect())
}
