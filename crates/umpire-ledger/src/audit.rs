//! Checks the chain from its start, and compares the stored projections with a fresh fold, while the shard serves.

use std::{cmp::Ordering, collections::BTreeSet, sync::Arc};

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::{
    Error, Head, Ledger, Store, Tuning, Vouchers, lock,
    log::{Found, Log},
    views::{Views, keys},
};

const MOST_FAULTS: usize = 20;

/// Something that an audit found wrong.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Fault {
    /// The first bad event's number. Null if the log is sound and a projection is wrong.
    pub event: Option<u64>,
    pub detail: String,
}

/// What an audit found.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct AuditReport {
    /// The events that were found sound.
    pub events: u64,
    /// The chain's hash after them. Noted elsewhere, it proves later that history was not rewritten.
    pub hash: String,
    /// The first twenty. None means that all is well.
    pub faults: Vec<Fault>,
    /// The events that were stored with wrong links to earlier ones. The projections hold the right ones.
    #[serde(default)]
    pub wrong_links: u64,
}

/// A fresh fold of a shard's log, up to where it stood when this was made.
pub struct Audit {
    log: Log,
    live: Arc<dyn Store>,
    genesis: Head,
    goal: Head,
    tuning: Tuning,
    is_erasing: bool,
}

impl Ledger {
    /// Writes the projections out, and returns an audit to run on another thread.
    pub fn audit(&mut self) -> Result<Audit, Error> {
        self.checkpoint()?;
        let (log, live) = (self.log.clone(), self.views.store.clone());
        let genesis = log.sealed.index().genesis;
        let is_erasing = self.views.erasures.pending() > 0;
        Ok(Audit { log, live, genesis, goal: self.head(), tuning: self.tuning, is_erasing })
    }
}

impl Audit {
    /// The events to check.
    pub fn events(&self) -> u64 {
        self.goal.events
    }

    /// Checks the chain and folds it into `scratch`, which is then fit to replace the projections if there is no
    /// fault. `progress` is told the events done, and returns false to give up.
    pub fn rebuild(
        &self,
        scratch: Arc<dyn Store>,
        progress: impl Fn(u64) -> bool,
    ) -> Result<AuditReport, Error> {
        let mut views = Views::open(scratch, self.genesis, self.tuning)?;
        let faults = match self.fold(&mut views, progress) {
            Ok(()) => Vec::new(),
            Err(error @ Error::Damaged { seq, .. }) => {
                vec![Fault { event: Some(seq), detail: error.to_string() }]
            }
            Err(error @ Error::Archive(_)) => {
                vec![Fault { event: Some(views.now.head.events + 1), detail: error.to_string() }]
            }
            Err(other) => return Err(other),
        };
        let wrong_links = lock(&views.true_links).len() as u64;
        Ok(AuditReport {
            events: views.now.head.events,
            hash: views.now.head.hash_text(),
            faults,
            wrong_links,
        })
    }

    /// As [`Self::rebuild`], and then compares the result with the live projections.
    pub fn run(&self, scratch: Arc<dyn Store>, progress: impl Fn(u64) -> bool) -> Result<AuditReport, Error> {
        let mut report = self.rebuild(scratch.clone(), progress)?;
        if report.faults.is_empty() {
            let fault = |key: &Vec<u8>| Fault {
                event: None,
                detail: format!("{} differs from a fresh fold of the log", keys::describe(key)),
            };
            report.faults = self.wrong_keys(&*scratch)?.iter().take(MOST_FAULTS).map(fault).collect();
        }
        Ok(report)
    }

    fn fold(&self, views: &mut Views, progress: impl Fn(u64) -> bool) -> Result<(), Error> {
        let mut head = self.genesis;
        let mut vouchers = Vouchers::default();
        while head.end < self.goal.end {
            let before = head;
            let commit = self.log.commit_after(&head)?;
            let frames = head.follow_frames(&commit)?;
            vouchers.note(&before, &commit, frames.iter().map(|frame| &frame.record.event));
            views.fold_commit(&frames, head)?;
            views.write_behind()?;
            if !progress(head.events) {
                return Err(Error::Unusable("the shard closed before the job was done".to_owned()));
            }
        }
        if head != self.goal {
            return Err(Error::damaged(
                1,
                "the chain is whole, but not the one that was committed: it was rewritten",
            ));
        }
        vouchers.check()?;
        views.write_all()
    }

    /// The keys whose live values differ from the fresh ones, other than by events since the audit began.
    fn wrong_keys(&self, fresh: &dyn Store) -> Result<BTreeSet<Vec<u8>>, Error> {
        let mut wrong = BTreeSet::new();
        let (mut fresh, mut live) = (fresh.range(&[], &keys::END), self.live.range(&[], &keys::END));
        let (mut ours, mut theirs) = (fresh.next().transpose()?, live.next().transpose()?);
        loop {
            let (order, key, same) = match (&ours, &theirs) {
                (None, None) => break,
                (Some(a), Some(b)) => (a.0.cmp(&b.0), Ord::min(&a.0, &b.0), a == b),
                (Some((key, _)), None) => (Ordering::Less, key, false),
                (None, Some((key, _))) => (Ordering::Greater, key, false),
            };
            if !same {
                wrong.insert(key.clone());
            }
            if order.is_le() {
                ours = fresh.next().transpose()?;
            }
            if order.is_ge() {
                theirs = live.next().transpose()?;
            }
        }

        // A projection is written only after its event is in the log, so every honest difference is explained here.
        let (mut head, end) = (self.goal, self.log.end()?);
        while let Some(Found::Commit(commit)) =
            (head.end < end).then(|| self.log.find(head.end, head.events + 1)).transpose()?
        {
            for key in head.follow(&commit)?.iter().flat_map(keys::touched_by) {
                wrong.remove(&key);
            }
        }
        if head != self.goal {
            wrong.retain(|key| !matches!(key.first(), Some(&(keys::TIME | keys::WATERMARK))));
            wrong.retain(|key| {
                key.first() != Some(&keys::CHECKPOINT)
                    || *key < keys::numbered(keys::CHECKPOINT, self.goal.end)
            });
        }
        // Until an erasure is finished, these depend on how much of it had been done when they were folded.
        if self.is_erasing {
            wrong.retain(|key| {
                !matches!(
                    key.first(),
                    Some(
                        &(keys::REQUEST
                            | keys::BATCH
                            | keys::CHECKPOINT
                            | keys::LINKS
                            | keys::ERASED
                            | keys::REMARK
                            | keys::FROZEN
                            | keys::BAN
                            | keys::NAMES
                            | keys::ROWS
                            | keys::PRIZE
                            | keys::HELD_PRIZE)
                    )
                )
            });
        }
        Ok(wrong)
    }
}
