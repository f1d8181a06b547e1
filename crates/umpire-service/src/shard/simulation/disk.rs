//! A machine's two stores, in memory.

use std::{collections::BTreeMap, io, sync::Arc};

use umpire_ledger::{Error, Pair, Store, Stores};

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

fn failure(_: Effect) -> Error {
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
}

pub(super) struct Disk {
    log: Arc<MemoryStore>,
    views: Arc<MemoryStore>,
}

impl Disk {
    pub(super) fn new(machine: usize, plan: &Shared<Plan>) -> Self {
        let [log, views] = [Flaw::LogNeverSyncs, Flaw::ViewsLosePages]
            .map(|flaw| MemoryStore::new(machine, plan, Some(flaw)));
        Self { log, views }
    }

    pub(super) fn stores(&self) -> Stores {
        Stores { log: self.log.clone(), views: self.views.clone() }
    }

    /// Each store loses unsynced writes by itself. After a mere kill, those that it keeps can still be lost later.
    pub(super) fn crash(&self, power_cut: bool) {
        self.log.lose_some(power_cut);
        self.views.lose_some(power_cut);
    }
}
