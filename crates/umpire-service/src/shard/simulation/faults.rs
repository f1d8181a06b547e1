//! Which step fails, and how.

use std::sync::{Arc, Mutex, MutexGuard};

use umpire_core::{Seed, Stream};

/// After the first fault, one step in this many fails too, up to [`MOST_FAULTS`] in all.
const LATER_ODDS: u32 = 40;
const MOST_FAULTS: u32 = 3;

/// How a step fails. Whoever took it gets an error.
#[derive(Debug, Clone, Copy)]
pub(super) struct Trouble {
    pub(super) effect: Effect,
    /// Whether the process is gone: none of its later steps does anything.
    pub(super) fatal: bool,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Effect {
    None,
    Done,
    /// A publish reaches the replica some exchanges later. A store's write or sync is done in part.
    Late,
}

impl Trouble {
    pub(super) const ALL: [Self; 6] = [
        Self { effect: Effect::None, fatal: false },
        Self { effect: Effect::Done, fatal: false },
        Self { effect: Effect::Late, fatal: false },
        Self { effect: Effect::None, fatal: true },
        Self { effect: Effect::Done, fatal: true },
        Self { effect: Effect::Late, fatal: true },
    ];
}

/// A deliberate break, which the simulation must notice.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Flaw {
    LogNeverSyncs,
    /// Writes to the index of sessions are dropped.
    ViewsLosePages,
    /// The replica takes any commit, whatever its last is.
    NoFence,
    /// The replica tells each process only of its own commits.
    StaleLast,
    /// A task sends its reply itself, before the commit.
    AnswersEarly,
    /// The archive removes nothing.
    ArchiveKeepsAll,
    /// The replica trims one commit more than it is told to.
    TrimsTooFar,
}

/// One schedule's faults and chance.
pub(super) struct Plan {
    pub(super) steps: usize,
    pub(super) flaw: Option<Flaw>,
    /// Whether each machine's process has died.
    pub(super) dead: [bool; 2],
    /// While true, nothing fails and no step is counted.
    pub(super) calm: bool,
    first: Option<(usize, Trouble)>,
    faults: u32,
    chance: Stream,
}

impl Plan {
    pub(super) fn new(seed: u64, first: Option<(usize, Trouble)>, flaw: Option<Flaw>) -> Self {
        let chance = Stream::new(&Seed::from_number(seed), &format!("{first:?}"));
        Self { steps: 0, flaw, dead: [false; 2], calm: false, first, faults: 0, chance }
    }

    /// A number from 0 to `most`.
    pub(super) fn up_to(&mut self, most: usize) -> usize {
        self.chance.below(most as u32 + 1) as usize
    }

    /// Counts a step of a machine's process. An error says what effect it has all the same.
    pub(super) fn step(&mut self, machine: usize) -> Result<(), Effect> {
        if self.calm {
            return Ok(());
        } else if self.dead[machine] {
            return Err(Effect::None);
        }
        self.steps += 1;
        let trouble = match self.first {
            Some((step, trouble)) if step + 1 == self.steps => trouble,
            _ if (1..MOST_FAULTS).contains(&self.faults) && self.chance.below(LATER_ODDS) == 0 => {
                *self.chance.pick(&Trouble::ALL)
            }
            _ => return Ok(()),
        };
        self.faults += 1;
        self.dead[machine] = trouble.fatal;
        Err(trouble.effect)
    }
}

/// State that the world and its parts both hold. A store must be `Sync`, though only one thread runs.
#[derive(Default)]
pub(super) struct Shared<T>(Arc<Mutex<T>>);

impl<T> Shared<T> {
    pub(super) fn new(value: T) -> Self {
        Self(Arc::new(Mutex::new(value)))
    }

    pub(super) fn get(&self) -> MutexGuard<'_, T> {
        self.0.lock().unwrap()
    }
}

impl<T> Clone for Shared<T> {
    fn clone(&self) -> Self {
        Self(self.0.clone())
    }
}
