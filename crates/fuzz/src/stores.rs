//! A shard's stores, in memory.

use std::{
    collections::BTreeMap,
    ops::Range,
    sync::{Arc, Mutex},
};

use umpire_ledger::{Archive, Error, Ledger, Mark, Marks, Pair, Store, Stores, Tuning, backup};

/// An archive's objects, by name.
pub type Objects = BTreeMap<String, Vec<u8>>;

const PINNED: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../umpire-ledger/tests/format-2");

/// Empty stores, beside an archive of these objects.
pub fn in_memory(objects: Objects) -> Stores {
    Stores {
        log: Arc::new(Memory::default()),
        views: Arc::new(Memory::default()),
        marks: Arc::new(NoMarks),
        archive: Arc::new(ReadOnly(objects)),
    }
}

/// The archive of a small ledger, all of which is sealed.
pub fn pinned_archive() -> Objects {
    let files = std::fs::read_dir(format!("{PINNED}/data/archive/7465737474657374-1/shard-0")).unwrap();
    let read = |file: std::fs::DirEntry| {
        (file.file_name().into_string().unwrap(), std::fs::read(file.path()).unwrap())
    };
    files.map(Result::unwrap).map(read).collect()
}

/// Opens that ledger from its archive alone, as a cluster's process does on a new disk.
pub fn open_pinned(archive: Objects) -> Result<Ledger, Error> {
    let backup = include_bytes!("../../umpire-ledger/tests/format-2/ledger.backup");
    let identity = backup::Reader::new(&backup[..])?.identity();
    Ledger::open_beside(in_memory(archive), &identity, 0, Tuning::default(), Some(u64::MAX))
}

struct ReadOnly(Objects);

impl Archive for ReadOnly {
    fn read(&self, name: &str, range: Option<Range<u64>>) -> Result<Vec<u8>, Error> {
        let bytes = self.0.get(name).and_then(|object| match range {
            Some(range) => object.get(range.start as usize..range.end as usize),
            None => Some(object),
        });
        bytes.map(Vec::from).ok_or_else(|| Error::Archive(format!("{name} is missing or short")))
    }

    fn write(&self, name: &str, _: Vec<u8>) -> Result<(), Error> {
        panic!("a reader wrote {name}");
    }

    fn remove(&self, name: &str) -> Result<(), Error> {
        panic!("a reader removed {name}");
    }

    fn names(&self) -> Result<Vec<String>, Error> {
        Ok(self.0.keys().cloned().collect())
    }

    fn is_shared(&self) -> bool {
        true
    }
}

#[derive(Default)]
pub struct Memory(Mutex<BTreeMap<Vec<u8>, Vec<u8>>>);

/// Each ledger here is opened once, so it needs no marks.
struct NoMarks;

impl Marks for NoMarks {
    fn read(&self, _: Mark) -> Result<Option<Vec<u8>>, Error> {
        Ok(None)
    }

    fn write(&self, _: Mark, _: &[u8]) -> Result<(), Error> {
        Ok(())
    }
}

impl Store for Memory {
    fn discard_before(&self, key: Option<&[u8]>) -> Result<(), Error> {
        self.0.lock().unwrap().retain(|other, _| key.is_some_and(|key| &other[..] >= key));
        Ok(())
    }

    fn read(&self, key: &[u8], read: &mut dyn FnMut(&[u8])) -> Result<(), Error> {
        self.0.lock().unwrap().get(key).into_iter().for_each(|value| read(value));
        Ok(())
    }

    fn write(&self, key: &[u8], value: Option<&[u8]>) -> Result<(), Error> {
        let mut map = self.0.lock().unwrap();
        match value {
            Some(value) => map.insert(key.to_vec(), value.to_vec()),
            None => map.remove(key),
        };
        Ok(())
    }

    fn range(&self, from: &[u8], to: &[u8]) -> Box<dyn DoubleEndedIterator<Item = Result<Pair, Error>> + '_> {
        let map = self.0.lock().unwrap();
        let pairs =
            map.range(from.to_vec()..to.to_vec()).map(|(key, value)| Ok((key.clone(), value.clone())));
        Box::new(pairs.collect::<Vec<_>>().into_iter())
    }

    fn sync(&self) -> Result<(), Error> {
        Ok(())
    }
}
