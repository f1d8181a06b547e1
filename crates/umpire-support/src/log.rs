//! Reading the parts of every shard's log that cover a period, with the chain checked on the way.

use std::{
    sync::mpsc::{SyncSender, sync_channel},
    thread,
};

use anyhow::Context;
use umpire_api::Outline;
use umpire_ledger::{Commit, Identity, Record, Span, Stretch};

use crate::LedgerReader;

/// Reading begins this long before a period, because passing a start costs far less than asking for it later.
const LEAD_IN_MS: i64 = 3_600_000;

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
    outlines: Vec<Outline>,
    progress: Box<dyn Fn(u64) + Sync + 'a>,
}

/// Some of a shard's commits, and their events. In those, erased players are already hidden.
pub struct Batch {
    pub shard: u16,
    /// Whether the commits just before these were skipped.
    pub follows_gap: bool,
    pub commits: Vec<Commit>,
    pub records: Vec<Record>,
}

impl<'a> Log<'a> {
    /// Notes which parts of each log may have events within `span`, as they stand now.
    pub fn open(ledger: &'a dyn LedgerReader, span: Span) -> anyhow::Result<Self> {
        let identity = ledger.identity()?;
        let span = Span { since: span.since.map(|since| since.saturating_sub(LEAD_IN_MS).max(0)), ..span };
        // Shard 0 holds the modules. Its end is noted last, so that it has the module of every session in the others.
        let outlines = (0..identity.shards).rev().map(|shard| ledger.outline(shard, span));
        let mut outlines = outlines.collect::<anyhow::Result<Vec<_>>>()?;
        outlines.reverse();
        Ok(Self { ledger, identity, outlines, progress: Box::new(drop) })
    }

    /// How many events there are to read.
    pub fn events(&self) -> u64 {
        let stretches = self.outlines.iter().flat_map(|outline| &outline.stretches);
        stretches.map(|stretch| stretch.to.events - stretch.from.events).sum()
    }

    /// What the parts of the logs that are left out, for being too early, added to all wallets. A currency may come twice.
    pub(crate) fn earlier_sums(&self) -> anyhow::Result<Vec<(&str, i128)>> {
        let mut sums = Vec::new();
        for outline in &self.outlines {
            let earlier =
                outline.earlier.as_ref().context("the service gave no opening balances: either it is older than this command, or the role lacks `download`")?;
            for (currency, sum) in earlier {
                sums.push((currency.as_str(), sum.parse()?));
            }
        }
        Ok(sums)
    }

    /// Tells `progress` how many more events have been read, as they are.
    #[must_use]
    pub fn with_progress(self, progress: impl Fn(u64) + Sync + 'a) -> Self {
        Self { progress: Box::new(progress), ..self }
    }

    /// Gives `take` each batch in order, shard by shard, while the next is fetched.
    pub fn read(&self, mut take: impl FnMut(Batch) -> anyhow::Result<()>) -> anyhow::Result<()> {
        thread::scope(|scope| {
            let (sender, batches) = sync_channel(2);
            scope.spawn(move || {
                let fetched = (0..).zip(&self.outlines).try_for_each(|(shard, outline)| {
                    outline.stretches.iter().try_for_each(|&stretch| self.fetch(shard, stretch, &sender))
                });
                if let Err(error) = fetched {
                    // If this fails, the reader has stopped with an error of its own.
                    let _ = sender.send(Err(error));
                }
            });
            batches.into_iter().try_for_each(|batch| {
                let batch = batch?;
                (self.progress)(batch.records.len() as u64);
                take(batch)
            })
        })
    }

    fn fetch(
        &self,
        shard: u16,
        Stretch { from, to }: Stretch,
        sender: &SyncSender<anyhow::Result<Batch>>,
    ) -> anyhow::Result<()> {
        let damaged = |problem| Damaged { shard, problem };
        // What a newer release wrote is not damage, and says so itself.
        let unreadable = |error| match error {
            umpire_ledger::Error::Newer(_) => anyhow::Error::new(error),
            other => damaged(other.to_string()).into(),
        };
        let mut head = from;
        while head.end < to.end {
            let follows_gap = head == from;
            let mut commits =
                Commit::parse_all(&self.ledger.commits(shard, head.end)?).map_err(unreadable)?;
            commits.retain(|commit| commit.start() < to.end);
            if commits.is_empty() {
                break;
            }
            let mut records = Vec::new();
            for commit in &commits {
                records.extend(head.follow(commit).map_err(unreadable)?);
            }
            sender.send(Ok(Batch { shard, follows_gap, commits, records }))?;
        }
        if head != to {
            return Err(
                damaged(format!("after event {}, the log is not what was committed", head.events)).into()
            );
        }
        Ok(())
    }
}
