//! Scanning one play at a time.

use std::{collections::HashMap, io};

use umpire_core::{
    SessionId, Signal,
    SignalName::{self, CopiedLog, MemorylessTiming, ReusedTiming},
};
use umpire_games::rhythm::Song;
use umpire_scan::{Memory, Play, Recorded, watch};

use crate::{
    cast::{Dice, Ledger},
    own_game::catalogue,
};

struct Watcher<'a> {
    plays: &'a [Play],
    kept: HashMap<Vec<u8>, Vec<u8>>,
    flags: Vec<(Signal, u64)>,
}

impl Memory for Watcher<'_> {
    fn get(&self, key: &[u8]) -> io::Result<Option<Vec<u8>>> {
        Ok(self.kept.get(key).cloned())
    }

    fn set(&mut self, key: Vec<u8>, value: Vec<u8>) {
        self.kept.insert(key, value);
    }

    fn recorded(&self, session: SessionId) -> io::Result<Option<Recorded>> {
        let flagged = self
            .flags
            .iter()
            .filter(|(_, ordinal)| *ordinal == session.ordinal)
            .map(|(signal, _)| signal.clone());
        Ok(Some(Recorded {
            player: self.plays[session.ordinal as usize].player.clone(),
            flagged: flagged.collect(),
        }))
    }
}

impl<'a> Watcher<'a> {
    fn of(ledger: &'a Ledger) -> Self {
        Self { plays: &ledger.0, kept: HashMap::new(), flags: Vec::new() }
    }

    /// Each finding's name and sessions.
    fn take(&mut self, plays: std::ops::Range<usize>) -> Vec<(SignalName, Vec<u64>)> {
        let mut found = Vec::new();
        for play in &self.plays[plays] {
            for finding in watch(self, &catalogue(), play).unwrap() {
                let sessions: Vec<_> = finding.sessions.iter().map(|session| session.ordinal).collect();
                self.flags.extend(sessions.iter().map(|&session| (finding.signal.clone(), session)));
                found.push((finding.signal.name, sessions));
            }
        }
        found
    }
}

fn noisy_bot(plays: usize) -> Ledger {
    let (mut dice, mut ledger) = (Dice::new("watched"), Ledger::default());
    for _ in 0..plays {
        let timing = dice.timing(|dice| dice.normal(12.0));
        ledger.add("secret-name", dice.song(Song::FeastFrenzy, &timing));
    }
    ledger
}

#[test]
fn a_second_finding_takes_all_new_evidence_and_memory_stays_small_and_nameless() {
    let ledger = noisy_bot(200);
    let mut watcher = Watcher::of(&ledger);
    let expected = [(MemorylessTiming, Vec::from_iter(0..7)), (MemorylessTiming, Vec::from_iter(7..14))];
    assert_eq!(watcher.take(0..14), expected);
    watcher.take(14..200);
    assert!(watcher.kept.values().all(|value| value.len() < 4_000));
    let has_name = |bytes: &Vec<u8>| bytes.windows(6).any(|part| part == b"secret");
    assert!(!watcher.kept.iter().any(|(key, value)| has_name(key) || has_name(value)));
}

#[test]
fn reading_again_or_with_no_memory_raises_nothing_on_sessions_that_have_been_raised() {
    let ledger = noisy_bot(14);
    let mut watcher = Watcher::of(&ledger);
    assert_eq!(watcher.take(0..9).len(), 1);
    assert_eq!(watcher.take(0..9), []);
    watcher.kept.clear();
    assert_eq!(watcher.take(3..14), [(MemorylessTiming, Vec::from_iter(7..14))]);
}

#[test]
fn a_finding_that_was_only_partly_queued_is_finished() {
    let ledger = noisy_bot(7);
    let mut watcher = Watcher::of(&ledger);
    let whole = watcher.take(0..7);
    watcher.flags.truncate(3);
    watcher.kept.clear();
    assert_eq!(watcher.take(0..7), whole);
}

#[test]
fn each_copy_is_raised_and_its_source_only_once() {
    let (mut dice, mut ledger) = (Dice::new("copied"), Ledger::default());
    let timing = dice.human_timing(0.0, 12.0);
    let source = dice.song(Song::SnackTime, &timing);
    ledger.add("ann", source.clone());
    ledger.add("bob", source);
    ledger.add("cy", dice.song(Song::MorningMunch, &timing));
    let expected = [(ReusedTiming, 1), (ReusedTiming, 0), (CopiedLog, 1), (CopiedLog, 0), (ReusedTiming, 2)];
    assert_eq!(Watcher::of(&ledger).take(0..3), expected.map(|(name, session)| (name, vec![session])));
}
