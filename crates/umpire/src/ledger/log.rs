//! Reading every shard's log from its start, with the chain checked on the way.

use std::{
    sync::mpsc::{SyncSender, sync_channel},
    thread,
};

use indicatif::ProgressBar;
use umpire_ledger::{Commit, Head, Identity, Record};
use umpire_service::staff::ShardAnswer;

use super::{desk::Desk, progress};
use crate::{client::Client, exit::Refused};

/// The logs as they stood at one moment. What is committed later is left out.
pub(super) struct Log<'a> {
    client: &'a Client,
    pub(super) identity: Identity,
    ends: Vec<ShardAnswer>,
    pub(super) progress: ProgressBar,
}

/// Some of a shard's commits, and their events.
pub(super) struct Stretch {
    pub(super) shard: u16,
    pub(super) commits: Vec<Commit>,
    pub(super) records: Vec<Record>,
}

impl<'a> Log<'a> {
    pub(super) fn open(desk: &'a Desk, job: &'static str) -> anyhow::Result<Self> {
        let identity = desk.identity()?;
        let ends = (0..identity.shards).map(|shard| desk.client.get(&format!("/v1/shards/{shard}")));
        let ends: Vec<ShardAnswer> = ends.collect::<anyhow::Result<_>>()?;
        let progress = progress::events(job, ends.iter().map(|end| end.events).sum());
        Ok(Self { client: &desk.client, identity, ends, progress })
    }

    /// Gives `take` each stretch in order, shard by shard, while the next is fetched.
    pub(super) fn read(&self, mut take: impl FnMut(Stretch) -> anyhow::Result<()>) -> anyhow::Result<()> {
        let read = thread::scope(|scope| {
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
                self.progress.inc(stretch.records.len() as u64);
                take(stretch)
            })
        });
        self.progress.finish_and_clear();
        read
    }

    fn fetch(&self, shard: u16, sender: &SyncSender<anyhow::Result<Stretch>>) -> anyhow::Result<()> {
        let damaged =
            |problem: String| Refused(format!("shard {shard}: {problem}: run `umpire ledger audit`"));
        let (goal, mut head) = (&self.ends[usize::from(shard)], Head::genesis(&self.identity, shard));
        while head.end < goal.end {
            let page = self.client.send(&format!("/v1/shards/{shard}/log?cursor={}", head.end), None)?;
            let mut commits = Commit::parse_all(page.body()).map_err(|error| damaged(error.to_string()))?;
            commits.retain(|commit| commit.start() < goal.end);
            if commits.is_empty() {
                break;
            }
            let mut records = Vec::new();
            for commit in &commits {
                records.extend(head.follow(commit).map_err(|error| damaged(error.to_string()))?);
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
