//! Reading every shard's log from its start, with the chain checked on the way.

use std::{
    sync::mpsc::{SyncSender, sync_channel},
    thread,
};

use umpire_ledger::{Commit, Head, Identity, Record};

use crate::{LedgerReader, LogEnd};

/// A log that is not the chain that was committed.
#[derive(Debug, thiserror::Error)]
#[error("shard {shard}: {problem}: run `umpire ledger audit`")]
pub struct Damaged {
    shard: u16,
    problem: String,
}

/// The logs as they stood at one moment. What is committed later is left out.
pub struct Log<'a> {
    pub(crate) ledger: &'a dyn LedgerReader,
    pub identity: Identity,
    ends: Vec<LogEnd>,
    progress: Box<dyn Fn(u64) + Sync + 'a>,
}

/// Some of a shard's commits, and their events.
pub struct Stretch {
    pub shard: u16,
    pub commits: Vec<Commit>,
    pub records: Vec<Record>,
}

impl<'a> Log<'a> {
    /// Notes where each log ends now.
    pub fn open(ledger: &'a dyn LedgerReader) -> anyhow::Result<Self> {
        let identity = ledger.identity()?;
        // Shard 0 holds the modules. Its end is noted last, so that it has the module of every session in the others.
        let ends = (0..identity.shards).rev().map(|shard| ledger.log_end(shard));
        let mut ends = ends.collect::<anyhow::Result<Vec<_>>>()?;
        ends.reverse();
        Ok(Self { ledger, identity, ends, progress: Box::new(drop) })
    }

    /// How many events there are to read.
    pub fn events(&self) -> u64 {
        self.ends.iter().map(|end| end.events).sum()
    }

    /// Tells `progress` how many more events have been read, as they are.
    #[must_use]
    pub fn with_progress(self, progress: impl Fn(u64) + Sync + 'a) -> Self {
        Self { progress: Box::new(progress), ..self }
    }

    /// Gives `take` each stretch in order, shard by shard, while the next is fetched.
    pub fn read(&self, mut take: impl FnMut(Stretch) -> anyhow::Result<()>) -> anyhow::Result<()> {
        thread::scope(|scope| {
            let (sender, stretches) = sync_channel(2);
            scope.spawn(move || {
                if let Err(error) = (0..self.identity.shards).try_for_each(|shard| self.fetch(shard, &sender))
                {
                    // If this fails, the reader has stopped with an error of its own.
                    let _ = sender.send(Err(error));
                }
            });
            stretches.into_iter().try_for_each(|stretch| {
                let stretch = stretch?;
                (self.progress)(stretch.records.len() as u64);
                take(stretch)
            })
        })
    }

    fn fetch(&self, shard: u16, sender: &SyncSender<anyhow::Result<Stretch>>) -> anyhow::Result<()> {
        let damaged = |problem| Damaged { shard, problem };
        // What a newer release wrote is not damage, and says so itself.
        let unreadable = |error| match error {
            umpire_ledger::Error::Newer(_) => anyhow::Error::new(error),
            other => damaged(other.to_string()).into(),
        };
        let goal = &self.ends[usize::from(shard)];
        let mut head = Head::genesis(&self.identity, shard);
        while head.end < goal.position {
            let mut commits =
                Commit::parse_all(&self.ledger.commits(shard, head.end)?).map_err(unreadable)?;
            commits.retain(|commit| commit.start() < goal.position);
            if commits.is_empty() {
                break;
            }
            let mut records = Vec::new();
            for commit in &commits {
                records.extend(head.follow(commit).map_err(unreadable)?);
            }
            sender.send(Ok(Stretch { shard, commits, records }))?;
        }
        if head.hash_text() != goal.hash {
            return Err(
                damaged(format!("after event {}, the log is not what was committed", head.events)).into()
            );
        }
        Ok(())
    }
}
