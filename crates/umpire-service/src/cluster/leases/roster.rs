//! The leases that a process has heard, and which of them have lapsed. No wall clock has a say in that.

use std::{
    collections::BTreeMap,
    time::{Duration, Instant},
};

use super::Lease;
use crate::shard::Standing;

/// A process that comes into touch listens for this long before it acts, so that it has heard every other.
pub(super) const LISTEN_FIRST: Duration = Duration::from_millis(1_500);
/// A lease lapses when it has not been renewed for this long.
const TERM: Duration = Duration::from_secs(5);
/// Within this long, a process that is in touch with NATS renews its lease at least once.
const RENEWED_WITHIN: Duration = Duration::from_millis(2_500);
/// A stored lease that is this old has lapsed, even if NATS has only just come back.
const OLD: Duration = Duration::from_secs(60);
/// In this long even an idle owner has looked at its stream, and knows whether it still leads.
const KEPT_FOR: Duration = Duration::from_secs(10);

struct Heard {
    lease: Lease,
    at: Instant,
    has_lapsed: bool,
}

#[derive(Default)]
pub(super) struct Roster {
    others: BTreeMap<String, Heard>,
    heard_self_at: Option<Instant>,
    /// The first and the last of a run of this process's renewals that JetStream has stored.
    stored: Option<(Instant, Instant)>,
}

fn is_recent(at: Instant) -> bool {
    at.elapsed() < RENEWED_WITHIN
}

impl Roster {
    pub(super) fn hear(&mut self, lease: Lease) {
        // One that can't hear can't take calls either.
        if !lease.is_deaf || lease.has_left {
            self.others
                .insert(lease.name.clone(), Heard { has_lapsed: lease.has_left, lease, at: Instant::now() });
        }
    }

    /// Takes in a lease that was stored this long ago, unless a later renewal has been heard.
    pub(super) fn recall(&mut self, lease: Lease, age: Duration) {
        if age < RENEWED_WITHIN && self.others.get(&lease.name).is_none_or(|heard| heard.at.elapsed() > age) {
            return self.hear(lease);
        }
        // If NATS has only just come back, its holder needs a moment to renew it.
        let at = Instant::now().checked_sub(RENEWED_WITHIN).unwrap_or_else(Instant::now);
        let heard = Heard { has_lapsed: age > OLD || lease.has_left, lease, at };
        self.others.entry(heard.lease.name.clone()).or_insert(heard);
    }

    /// False if a process has gone quiet without saying that it is leaving.
    pub(super) fn is_everyone_heard(&self) -> bool {
        self.others.values().all(|heard| heard.lease.has_left || (!heard.has_lapsed && is_recent(heard.at)))
    }

    pub(super) fn hear_self(&mut self) {
        self.heard_self_at = Some(Instant::now());
    }

    pub(super) fn is_deaf(&self) -> bool {
        self.heard_self_at.is_some_and(|at| !is_recent(at))
    }

    pub(super) fn note_stored(&mut self) {
        let run = self.stored.filter(|&(_, last)| is_recent(last) && !self.is_deaf());
        self.stored = Some((run.map_or_else(Instant::now, |(first, _)| first), Instant::now()));
    }

    /// For how long this process has both reached JetStream and heard from it.
    pub(super) fn in_touch_for(&self) -> Duration {
        let run =
            self.stored.filter(|&(_, last)| is_recent(last) && self.heard_self_at.is_some_and(is_recent));
        run.map_or(Duration::ZERO, |(first, last)| last - first)
    }

    /// Another's silence says nothing while this process may be the one that is cut off.
    pub(super) fn note_lapses(&mut self, me: &Lease) {
        if self.in_touch_for() < LISTEN_FIRST {
            return;
        }
        // A folder has one process at a time, so a silent one whose seat is taken has been restarted.
        let heard_lately = self.others.values().filter(|heard| is_recent(heard.at)).map(|heard| &heard.lease);
        let taken: Vec<_> = heard_lately
            .chain([me])
            .map(|lease| lease.seat.clone())
            .filter(|seat| !seat.is_empty())
            .collect();
        let is_due = |heard: &Heard| {
            heard.at.elapsed() > if taken.contains(&heard.lease.seat) { RENEWED_WITHIN } else { TERM }
        };
        for heard in self.others.values_mut().filter(|heard| !heard.has_lapsed && is_due(heard)) {
            tracing::warn!(process = heard.lease.name, "a ledger process's lease has lapsed");
            heard.has_lapsed = true;
        }
    }

    pub(super) fn live(&self) -> impl Iterator<Item = &Lease> {
        self.others.values().filter(|heard| !heard.has_lapsed).map(|heard| &heard.lease)
    }

    /// The most commits of a shard that any other process has had, whether or not it is still there.
    pub(super) fn known_commits(&self, shard: u16) -> u64 {
        self.others.values().map(|heard| heard.lease.holding(shard).commits).max().unwrap_or(0)
    }

    /// Forgets each lapsed lease whose shards have all gone on under a live leader, and returns their names.
    /// An owner by name counts whatever it has, as a person chose it.
    pub(super) fn clear_away(&mut self, me: &Lease) -> Vec<String> {
        if self.in_touch_for() < KEPT_FOR {
            return Vec::new();
        }
        let has_gone_on = |shard: u16, commits: u64| {
            self.live().chain([me]).any(|lease| {
                let holding = lease.holding(shard);
                holding.standing == Standing::Leading && (lease.owns_by_name || holding.commits >= commits)
            })
        };
        let is_spent = |heard: &&Heard| {
            heard.has_lapsed
                && heard.at.elapsed() > KEPT_FOR
                && heard
                    .lease
                    .holdings
                    .iter()
                    .all(|(&shard, holding)| holding.commits == 0 || has_gone_on(shard, holding.commits))
        };
        let spent: Vec<_> =
            self.others.values().filter(is_spent).map(|heard| heard.lease.name.clone()).collect();
        self.others.retain(|name, _| !spent.contains(name));
        spent
    }
}
