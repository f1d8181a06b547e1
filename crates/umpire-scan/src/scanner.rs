//! Gathers plays, and then judges one player at a time.

use std::io;

use bincode::{Decode, Encode};
use rayon::prelude::*;
use serde::{Deserialize, Serialize};
use umpire_protocol::{PlayerId, SessionId, Signal};

use crate::{
    aim, clock,
    digest::{Digest, Measures},
    play::{Key, Play},
    reuse::{self, Echo, Sighting},
    shape,
    sorter::{Sorter, scratch_file},
};

/// How many records of each kind wait in memory before they go to disk.
const RECORDS_HELD: usize = 1 << 17;

/// One signal against one player.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Finding {
    pub player: PlayerId,
    /// The player's sessions that show it, in the order they were started.
    pub sessions: Vec<SessionId>,
    pub signal: Signal,
}

#[derive(PartialEq, Eq, PartialOrd, Ord, Encode, Decode)]
enum Evidence {
    Measures(Measures),
    Echo(Echo),
}

/// A scan in progress. It holds a fixed number of records in memory, and the rest in temporary files.
pub struct Scanner {
    sightings: Sorter<Sighting>,
    evidence: Sorter<(Key, Evidence)>,
}

impl Scanner {
    /// Starts a scan. Fails at once, and not an hour in, if the temporary folder can't be written.
    pub fn new() -> io::Result<Self> {
        scratch_file()?;
        Ok(Self { sightings: Sorter::new(RECORDS_HELD), evidence: Sorter::new(RECORDS_HELD) })
    }

    /// Measures some plays, on every core. Neither their order nor their batching changes the findings.
    ///
    /// Fails on a play whose rules or setup this build can't play, and names its session.
    pub fn add(&mut self, batch: &[Play]) -> io::Result<()> {
        let digests: Vec<_> = batch.par_iter().map(Digest::of).collect();
        for (play, digest) in batch.iter().zip(digests) {
            let digest = digest.map_err(|refusal| {
                let message = format!("session {} can't be scanned: {refusal}", play.session);
                io::Error::new(io::ErrorKind::InvalidData, message)
            })?;
            let Some(Digest { key, measures, fingerprints }) = digest else { continue };
            for fingerprint in fingerprints {
                self.sightings.push(Sighting::new(fingerprint, &key))?;
            }
            self.evidence.push((key, Evidence::Measures(measures)))?;
        }
        Ok(())
    }

    /// The findings, by player and then in the order of `SignalName`: at most one of each name for a player.
    pub fn finish(self) -> io::Result<Vec<Finding>> {
        let Self { sightings, mut evidence } = self;
        reuse::pair_up(sightings.sorted()?, |key, echo| evidence.push((key, Evidence::Echo(echo))))?;

        let mut findings = Vec::new();
        let mut open: Option<History> = None;
        for record in evidence.sorted()? {
            let (key, evidence) = record?;
            if let Some(done) = open.take_if(|history| history.player != key.player) {
                findings.extend(done.findings());
            }
            open.get_or_insert_with(|| History::new(key.player)).add(key.session, evidence);
        }
        findings.extend(open.iter().flat_map(History::findings));
        Ok(findings)
    }
}

/// One player's sessions, in the order they were started.
struct History {
    player: PlayerId,
    sessions: Vec<(SessionId, Measures)>,
    /// A session's first echo, and how many it has.
    echoes: Vec<(SessionId, Echo, u32)>,
}

impl History {
    fn new(player: PlayerId) -> Self {
        Self { player, sessions: Vec::new(), echoes: Vec::new() }
    }

    fn add(&mut self, session: SessionId, evidence: Evidence) {
        match (evidence, self.echoes.last_mut()) {
            // A session given twice is still one session.
            (Evidence::Measures(_), _) if self.sessions.last().is_some_and(|(last, _)| *last == session) => {}
            (Evidence::Measures(measures), _) => self.sessions.push((session, measures)),
            (Evidence::Echo(_), Some((last, _, count))) if *last == session => *count += 1,
            (Evidence::Echo(echo), _) => self.echoes.push((session, echo, 1)),
        }
    }

    fn having<T>(&self, measure: impl Fn(&Measures) -> Option<T>) -> Vec<(SessionId, T)> {
        self.sessions.iter().filter_map(|(session, measures)| Some((*session, measure(measures)?))).collect()
    }

    fn findings(&self) -> impl Iterator<Item = Finding> {
        let cases = [
            shape::judge(&self.having(|measures| measures.shape)),
            reuse::judge(&self.echoes),
            aim::judge(&self.having(|measures| measures.aim)),
            clock::judge(&self.having(|measures| measures.demand)),
        ];
        let cases = cases.into_iter().flatten();
        cases.map(|(sessions, signal)| Finding { player: self.player.clone(), sessions, signal })
    }
}
