//! A seeded simulation of the commit path. docs/contributing.md says what it does and doesn't show.
//!
//! A script of client requests and mishaps is run once to count its steps: every read, write and sync of a store,
//! and every exchange with the replica and the archive. It is then run again with each step failing in each way, and with seeded
//! faults after that one, so that recovery is interrupted too.

mod archive;
mod clients;
mod disk;
mod faults;
mod process;
mod stream;
mod upkeep;
mod world;

use faults::{Flaw, Plan, Trouble};
use world::{Mishap, Script, World};

/// Each seed's script is run with every one of these: whether there is a replica, and what happens midway.
const SETTINGS: [(bool, Mishap); 7] = [
    (false, Mishap::PowerCut),
    (false, Mishap::Kill),
    (true, Mishap::PowerCut),
    (true, Mishap::DiskLost),
    (true, Mishap::DiskLostUnderfoot),
    (true, Mishap::ReplicaLost),
    (true, Mishap::SecondOwner),
];

/// Returns how many schedules were run, or the first broken invariant and the schedule that broke it.
fn explore(
    seed: u64,
    (replicated, mishap): (bool, Mishap),
    compacts: bool,
    flaw: Option<Flaw>,
    stride: usize,
) -> Result<usize, String> {
    let script = Script { seed, replicated, mishap, compacts };
    let run = |first| {
        World::run(script, Plan::new(seed, first, flaw))
            .map_err(|problem| format!("{problem}, in {script:?} with {first:?}"))
    };
    let steps = run(None)?;
    let faults: Vec<_> =
        (0..steps).flat_map(|step| Trouble::ALL.map(|trouble| (step, trouble))).step_by(stride).collect();
    faults.iter().try_for_each(|&fault| run(Some(fault)).map(drop))?;
    Ok(1 + faults.len())
}

#[test]
fn nothing_is_lost_or_paid_twice_whichever_step_fails() {
    explore_all(false);
}

#[test]
fn sealing_trimming_and_erasing_lose_nothing_and_leave_nothing_whichever_step_fails() {
    explore_all(true);
}

/// Tries a sample of one seed's faults. With `UMPIRE_SCHEDULES`, it tries every fault of enough seeds to run that many.
fn explore_all(compacts: bool) {
    // The sample's stride shares no factor with the number of troubles, so it meets each of them.
    let (wanted, stride) =
        std::env::var("UMPIRE_SCHEDULES").map_or((1, 7), |count| (count.parse().unwrap(), 1));
    let (mut seed, mut schedules) = (0, 0);
    while schedules < wanted {
        schedules += std::thread::scope(|scope| {
            let runs = SETTINGS
                .map(|setting| scope.spawn(move || explore(seed, setting, compacts, None, stride).unwrap()));
            runs.into_iter().map(|run| run.join().unwrap()).sum::<usize>()
        });
        seed += 1;
    }
    println!("{schedules} schedules from {seed} seeds");
}

#[test]
fn each_deliberate_break_is_caught() {
    for (flaw, setting, symptom) in [
        (Flaw::LogNeverSyncs, (false, Mishap::PowerCut), "there is no session"),
        (Flaw::ViewsLosePages, (false, Mishap::Kill), "there is no session"),
        (Flaw::NoFence, (true, Mishap::SecondOwner), "a deposed owner gave an answer"),
        (Flaw::StaleLast, (true, Mishap::SecondOwner), "a deposed owner gave an answer"),
        (Flaw::AnswersEarly, (false, Mishap::Kill), "was lost"),
        (Flaw::ArchiveKeepsAll, (false, Mishap::Kill), "the archive still holds the erased player"),
        // The disk is kept, as without it the shard might not open again, and the check would never be reached.
        (Flaw::TrimsTooFar, (true, Mishap::PowerCut), "trimmed of what the archive lacks"),
    ] {
        let compacts = matches!(flaw, Flaw::ArchiveKeepsAll | Flaw::TrimsTooFar);
        let problem = (0..3).find_map(|seed| explore(seed, setting, compacts, Some(flaw), 1).err());
        let problem = problem.unwrap_or_else(|| panic!("{flaw:?} went unnoticed"));
        assert!(problem.contains(symptom), "{flaw:?} failed for another reason: {problem}");
    }
}
