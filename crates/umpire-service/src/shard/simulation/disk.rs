//! A machine's stores and marks, in memory.

use std::{collections::BTreeMap, io, sync::Arc};

use umpire_ledger::{Archive, Error, Mark, Marks, Pair, Store, Stores};

use super::faults::{Effect, Flaw, Plan, Shared};

#[derive(Default)]
struct Contents {
    pairs: BTreeMap<Vec<u8>, Vec<u8>>,
    /// The keys written since the last sync, each with the value that it had, oldest first.
    unsynced: Vec<(Vec<u8>, Option<Vec<u8>>)>,
}

impl Contents {
    fn set(&mut self, key: Vec<u8>, value: Option<Vec<u8>>) -> Option<Vec<u8>> {
        match value {
            Some(value) => self.pairs.insert(key, value),
            None => self.pairs.remove(&key),
        }
    }
}

pub(super) struct MemoryStore {
    machine: usize,
    plan: Shared<Plan>,
    contents: Shared<Contents>,
    /// The plan's flaw, if it is one of this store's.
    flaw: Option<Flaw>,
}

impl MemoryStore {
    pub(super) fn new(machine: usize, plan: &Shared<Plan>, prone_to: Option<Flaw>) -> Arc<Self> {
        let flaw = plan.get().flaw.filter(|&flaw| Some(flaw) == prone_to);
        Arc::new(Self { machine, plan: plan.clone(), contents: Shared::default(), flaw })
    }

    fn step(&self) -> Result<(), Effect> {
        self.plan.get().step(self.machine)
    }

    /// Keeps some first part of what is unsynced. Only a power cut makes what is left durable.
    fn lose_some(&self, power_cut: bool) {
        let mut contents = self.contents.get();
        let kept = self.plan.get().up_to(contents.unsynced.len());
        for (key, before) in contents.unsynced.split_off(kept).into_iter().rev() {
            contents.set(key, before);
        }
        if power_cut {
            contents.unsynced.clear();
        }
    }
}

pub(super) fn failure(_: Effect) -> Error {
    Error::Storage { doing: "a simulated step".to_owned(), cause: io::ErrorKind::Other.into() }
}

impl Store for MemoryStore {
    fn read(&self, key: &[u8], read: &mut dyn FnMut(&[u8])) -> Result<(), Error> {
        self.step().map_err(failure)?;
        self.contents.get().pairs.get(key).into_iter().for_each(|value| read(value));
        Ok(())
    }

    fn write(&self, key: &[u8], value: Option<&[u8]>) -> Result<(), Error> {
        let step = self.step();
        let lost = self.flaw == Some(Flaw::ViewsLosePages) && key.starts_with(b"e");
        if step != Err(Effect::None) && !lost {
            let mut contents = self.contents.get();
            let before = contents.set(key.to_vec(), value.map(<[u8]>::to_vec));
            contents.unsynced.push((key.to_vec(), before));
        }
        if step == Err(Effect::Late) {
            self.lose_some(false);
        }
        step.map_err(failure)
    }

    fn range(&self, from: &[u8], to: &[u8]) -> Box<dyn DoubleEndedIterator<Item = Result<Pair, Error>> + '_> {
        if let Err(effect) = self.step() {
            return Box::new([Err(failure(effect))].into_iter());
        }
        let pairs = &self.contents.get().pairs;
        let found =
            pairs.range(from.to_vec()..to.to_vec()).map(|(key, value)| Ok((key.clone(), value.clone())));
        Box::new(found.collect::<Vec<_>>().into_iter())
    }

    fn sync(&self) -> Result<(), Error> {
        let step = self.step();
        match step {
            _ if self.flaw == Some(Flaw::LogNeverSyncs) => {}
            Ok(()) | Err(Effect::Done) => self.contents.get().unsynced.clear(),
            Err(Effect::Late) => self.lose_some(true),
            Err(Effect::None) => {}
        }
        step.map_err(failure)
    }

    fn discard_before(&self, key: Option<&[u8]>) -> Result<(), Error> {
        let step = self.step();
        if step != Err(Effect::None) {
            let is_kept = |other: &Vec<u8>| key.is_some_and(|key| &other[..] >= key);
            let mut contents = self.contents.get();
            contents.pairs.retain(|other, _| is_kept(other));
            contents.unsynced.retain(|(other, _)| is_kept(other));
        }
        step.map_err(failure)
    }
}

/// The head is never synced, and the list of what is sealed always is.
struct MemoryMarks {
    head: Arc<MemoryStore>,
    sealed: Arc<MemoryStore>,
}

impl Marks for MemoryMarks {
    fn read(&self, mark: Mark) -> Result<Option<Vec<u8>>, Error> {
        let store = if mark == Mark::Head { &self.head } else { &self.sealed };
        let mut found = None;
        store.read(&[], &mut |value| found = Some(value.to_vec()))?;
        Ok(found)
    }

    fn write(&self, mark: Mark, value: &[u8]) -> Result<(), Error> {
        match mark {
            Mark::Head => self.head.write(&[], Some(value)),
            Mark::Sealed => self.sealed.write(&[], Some(value)).and_then(|()| self.sealed.sync()),
        }
    }
}

pub(super) struct Disk {
    log: Arc<MemoryStore>,
    pub(super) views: Arc<MemoryStore>,
    marks: Arc<MemoryMarks>,
}

impl Disk {
    pub(super) fn new(machine: usize, plan: &Shared<Plan>) -> Self {
        let [log, views, head, sealed] = [Some(Flaw::LogNeverSyncs), Some(Flaw::ViewsLosePages), None, None]
            .map(|flaw| MemoryStore::new(machine, plan, flaw));
        Self { log, views, marks: Arc::new(MemoryMarks { head, sealed }) }
    }

    pub(super) fn stores(&self, archive: Arc<dyn Archive>) -> Stores {
        Stores { log: self.log.clone(), views: self.views.clone(), marks: self.marks.clone(), archive }
    }

    /// Each store loses unsynced writes by itself. After a mere kill, those that it keeps can still be lost later.
    pub(super) fn crash(&self, power_cut: bool) {
        for store in [&self.log, &self.views, &self.marks.head, &self.marks.sealed] {
            store.lose_some(power_cut);
        }
    }

    /// Every key and value of the log and the projections.
    pub(super) fn bytes(&self) -> Vec<u8> {
        let pairs = [&self.log, &self.views].map(|store| store.contents.get().pairs.clone());
        pairs.into_iter().flatten().flat_map(|(key, value)| [key, value]).flatten().collect()
    }
}
