//! Gathers plays, and then judges one player at a time.

use std::io;

use bincode::{Decode, Encode};
use rayon::prelude::*;
use umpire_core::{Catalogue, PlayerId, SessionId};

use crate::{
    digest::{Digest, Measures},
    echo::{self, Echo, Sighting},
    history::History,
    play::{Finding, Key, Play},
    sorter::{Sorter, scratch_file},
};

/// How many records of each kind wait in memory before they go to disk.
const RECORDS_HELD: usize = 1 << 17;

#[derive(PartialEq, Eq, PartialOrd, Ord, Encode, Decode)]
enum Evidence {
    Measures(Box<Measures>),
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
    pub fn add(&mut self, catalogue: &Catalogue, batch: &[Play]) -> io::Result<()> {
        let digests: Vec<_> = batch.par_iter().map(|play| Digest::of(catalogue, play)).collect();
        for (play, digest) in batch.iter().zip(digests) {
            let Digest { key, measures, fingerprints } =
                digest.map_err(|refusal| play.unplayable(refusal))?;
            for fingerprint in fingerprints {
                self.sightings.push(Sighting::new(fingerprint, &key))?;
            }
            self.evidence.push((key, Evidence::Measures(Box::new(measures))))?;
        }
        Ok(())
    }

    /// The findings, by player and then in the order of `SignalName`: at most one of each name for a player.
    pub fn finish(self) -> io::Result<Vec<Finding>> {
        let Self { sightings, mut evidence } = self;
        echo::pair_up(sightings.sorted()?, |key, echo| evidence.push((key, Evidence::Echo(echo))))?;

        let mut findings = Vec::new();
        let mut open: Option<PlayerEvidence> = None;
        for record in evidence.sorted()? {
            let (key, evidence) = record?;
            if let Some(done) = open.take_if(|open| open.player != key.player) {
                findings.extend(done.findings());
            }
            open.get_or_insert_with(|| PlayerEvidence::new(key.player)).add(key.session, evidence);
        }
        findings.extend(open.iter().flat_map(PlayerEvidence::findings));
        Ok(findings)
    }
}

/// One player's sessions, in the order they were started.
struct PlayerEvidence {
    player: PlayerId,
    sessions: Vec<(SessionId, Measures)>,
    /// A session's first echo of each name, and how many it has.
    echoes: Vec<(SessionId, Echo, u32)>,
}

impl PlayerEvidence {
    fn new(player: PlayerId) -> Self {
        Self { player, sessions: Vec::new(), echoes: Vec::new() }
    }

    fn add(&mut self, session: SessionId, evidence: Evidence) {
        match (evidence, self.echoes.last_mut()) {
            // A session given twice is still one session.
            (Evidence::Measures(_), _) if self.sessions.last().is_some_and(|(last, _)| *last == session) => {}
            (Evidence::Measures(measures), _) => self.sessions.push((session, *measures)),
            (Evidence::Echo(echo), Some((last, first, count)))
                if *last == session && first.name == echo.name =>
            {
                *count += 1
            }
            (Evidence::Echo(echo), _) => self.echoes.push((session, echo, 1)),
        }
    }

    fn findings(&self) -> Vec<Finding> {
        let history = History {
            sessions: self.sessions.iter().map(|(session, measures)| (*session, measures)).collect(),
        };
        let cases =
            history.cases().chain(echo::NAMES.into_iter().filter_map(|name| echo::judge(name, &self.echoes)));
        let mut findings: Vec<_> = cases
            .map(|(sessions, signal)| Finding { player: self.player.clone(), sessions, signal })
            .collect();
        findings.sort_by_key(|finding| finding.signal.name);
        findings
    }
}
