//! An archive in memory, as one machine reaches it.

use std::{collections::BTreeMap, ops::Range};

use umpire_ledger::{Archive, Error};

use super::faults::{Effect, Flaw, Plan, Shared};

const ZSTD_MAGIC: [u8; 4] = [0x28, 0xb5, 0x2f, 0xfd];

pub(super) type Objects = Shared<BTreeMap<String, Vec<u8>>>;

pub(super) struct MemoryArchive {
    pub(super) machine: usize,
    pub(super) plan: Shared<Plan>,
    pub(super) objects: Objects,
    pub(super) is_shared: bool,
}

/// What all of the objects hold, decompressed.
pub(super) fn plain_bytes(objects: &Objects) -> Vec<u8> {
    let mut plain = Vec::new();
    for object in objects.get().values() {
        for start in (0..object.len()).filter(|&start| object[start..].starts_with(&ZSTD_MAGIC)) {
            let mut frame = zstd::Decoder::new(&object[start..]).unwrap().single_frame();
            std::io::copy(&mut frame, &mut plain).unwrap();
        }
    }
    plain
}

impl MemoryArchive {
    /// Takes a step, which may have its effect even though it fails.
    fn step<T>(&self, act: impl FnOnce(&mut BTreeMap<String, Vec<u8>>) -> T) -> Result<T, Error> {
        let step = self.plan.get().step(self.machine);
        let result = (step != Err(Effect::None)).then(|| act(&mut self.objects.get()));
        result.filter(|_| step.is_ok()).ok_or_else(|| Error::Archive("a simulated outage".to_owned()))
    }
}

impl Archive for MemoryArchive {
    fn read(&self, name: &str, range: Option<Range<u64>>) -> Result<Vec<u8>, Error> {
        let object = self.step(|objects| objects.get(name).cloned())?;
        let object = object.ok_or_else(|| Error::Archive(format!("it lacks {name}")))?;
        Ok(match range {
            Some(range) => object[range.start as usize..range.end as usize].to_vec(),
            None => object,
        })
    }

    fn write(&self, name: &str, bytes: Vec<u8>) -> Result<(), Error> {
        self.step(|objects| drop(objects.insert(name.to_owned(), bytes)))
    }

    fn remove(&self, name: &str) -> Result<(), Error> {
        let is_ignored = self.plan.get().flaw == Some(Flaw::ArchiveKeepsAll);
        self.step(|objects| objects.retain(|other, _| is_ignored || other != name))
    }

    fn names(&self) -> Result<Vec<String>, Error> {
        self.step(|objects| objects.keys().cloned().collect())
    }

    fn is_shared(&self) -> bool {
        self.is_shared
    }
}
