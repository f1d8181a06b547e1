//! One shard's writer: decides commands, gathers their events into a commit, and makes it durable.

use std::collections::HashMap;

use umpire_core::{Instant, LedgerId, PlayerId, Refusal, SessionId, binary};
use umpire_economy::{
    Command, CommitCommand, DecisionContext, Event, TakeBack,
    boards::{BoardHistory, Recount},
    decide,
};

use crate::{
    Commit, Error, Head, Mark, Record,
    commit::{Draft, Frame},
    log::Log,
    opening::check_against,
    views::{Views, keys},
};

/// How much memory and catching up to trade for fewer writes.
#[derive(Debug, Clone, Copy)]
pub struct Tuning {
    /// The most players to keep in memory.
    pub cached_players: usize,
    /// Projections are written about once in this many events, and opening folds at most about twice as many.
    pub lag_events: u64,
}

impl Default for Tuning {
    fn default() -> Self {
        Self { cached_players: 250_000, lag_events: 500_000 }
    }
}

/// What a command came to.
#[derive(Debug, Clone)]
pub struct Executed {
    /// None, if it repeated a command that was already carried out.
    pub records: Vec<Record>,
    /// The session, grant or spend that it concerns.
    pub entry: Option<SessionId>,
}

/// One shard of a ledger.
///
/// Decisions and look-ups see events from the moment they are executed, so nothing that they return may be
/// told to anyone until the next [`Self::apply`] has succeeded. After any error that leaves
/// [`Self::is_broken`] true, drop the ledger and open it again.
pub struct Ledger {
    pub(crate) id: LedgerId,
    pub(crate) log: Log,
    pub(crate) views: Views,
    pub(crate) draft: Draft,
    pub(crate) tuning: Tuning,
    /// Of the players who have lately been corrected, each with the position of the last record that it has.
    pub(crate) board_histories: HashMap<PlayerId, (u64, BoardHistory)>,
    /// The chain after the commit that has been prepared and not yet applied.
    prepared: Option<Head>,
    broken: bool,
    caught_up: u64,
    /// What the head mark says. While the shard catches up from a replica, that may be ahead of the log.
    acknowledged: Option<Head>,
    /// The position before which the store has been told to let go.
    discarded: u64,
}

impl Ledger {
    pub(crate) fn new(
        id: LedgerId,
        log: Log,
        views: Views,
        tuning: Tuning,
        acknowledged: Option<Head>,
        caught_up: u64,
    ) -> Self {
        let draft = Draft::new(views.now.head);
        Self {
            id,
            log,
            views,
            draft,
            tuning,
            board_histories: HashMap::new(),
            prepared: None,
            broken: false,
            caught_up,
            acknowledged,
            discarded: 0,
        }
    }

    /// The end of the durable chain.
    pub fn head(&self) -> Head {
        self.views.now.head
    }

    /// How many events opening had to fold.
    pub fn caught_up(&self) -> u64 {
        self.caught_up
    }

    /// Whether a change failed halfway.
    pub fn is_broken(&self) -> bool {
        self.broken
    }

    /// Whether the next commit can take this many more bytes: see [`Command::weight`].
    pub fn has_room(&self, bytes: usize) -> bool {
        bytes <= self.draft.room()
    }

    /// Runs a change, and leaves the ledger broken if it fails.
    fn changing<T>(&mut self, change: impl FnOnce(&mut Self) -> Result<T, Error>) -> Result<T, Error> {
        if std::mem::replace(&mut self.broken, true) {
            return Err(Error::Unusable("the ledger must be opened again after a failed write".to_owned()));
        }
        let changed = change(self)?;
        self.broken = false;
        Ok(changed)
    }

    /// Decides a command, and adds its events to the next commit. `check` is a random number for a new id.
    pub fn execute(
        &mut self,
        player: &PlayerId,
        now: Instant,
        check: u32,
        command: Command,
    ) -> Result<Executed, Error> {
        if !self.has_room(command.weight()) {
            return Err(Refusal::unavailable("the commit is full").into());
        }
        let mut executed = self.dry_run(player, now, check, command)?;
        executed.records =
            executed.records.into_iter().map(|record| self.push(record)).collect::<Result<_, _>>()?;
        Ok(executed)
    }

    /// What [`Self::execute`] would record. This changes nothing.
    pub fn dry_run(
        &mut self,
        player: &PlayerId,
        now: Instant,
        check: u32,
        command: Command,
    ) -> Result<Executed, Error> {
        self.check_not_erased(player)?;
        self.views.configs.select(now);
        let (named, slot) = match &command {
            Command::Settle(settle) => {
                let open = self.views.player(player)?.0.state.open_session(settle.session).is_some();
                ((!open).then_some(settle.session), settle.session.slot)
            }
            Command::Start(start) if self.views.player(player)?.0.state.has_indexed_starts(now) => {
                (self.views.small_value(&keys::start(player, start.request))?, player.slot())
            }
            Command::Move { session, .. }
            | Command::Commit(CommitCommand { session, .. })
            | Command::Correct { session, .. }
            | Command::TakeBack(TakeBack { session, .. })
            | Command::Flag { session, .. } => (Some(*session), session.slot),
            Command::Transact { transaction, .. } => {
                (self.views.transfer(player, &transaction.request_id)?, player.slot())
            }
            _ => (None, player.slot()),
        };
        let entry =
            named.map(|id| self.entry(id)).transpose()?.flatten().filter(|entry| entry.player == *player);
        let next_id = SessionId { slot, ordinal: self.views.next_ordinal(slot), check };
        let (view, configs) = self.views.player(player)?;
        let mut decision = decide(
            DecisionContext { now, player: &view.state, entry: entry.as_ref(), configs, next_id },
            command,
        )?;
        if let Some(recount) = entry.and_then(|entry| Recount::of(&entry.state, &decision.events)) {
            decision.events.extend(self.rerank(player, recount)?);
        }
        let record = |(event, seq)| Record { seq, at: now, player: Some(player.clone()), event };
        let records = decision.events.into_iter().zip(self.draft.next_seq()..).map(record).collect();
        Ok(Executed { records, entry: decision.entry })
    }

    /// Adds an event that no decision made: one of the shard's own, or one that is being restored.
    pub fn record(&mut self, at: Instant, player: Option<PlayerId>, event: Event) -> Result<(), Error> {
        self.push(Record { seq: self.draft.next_seq(), at, player, event }).map(drop)
    }

    fn push(&mut self, record: Record) -> Result<Record, Error> {
        self.changing(|ledger| {
            let position = ledger.draft.next_position();
            let stored = Frame { position, links: ledger.views.fold(position, &record)?, record };
            if stored.links.player.max(stored.links.entry) >= position {
                return Err(Error::bad_projection("it has seen events that the log lacks"));
            }
            ledger.draft.push(&stored);
            if ledger.prepared.is_some() || !ledger.has_room(1) {
                return Err(Error::Unusable(
                    "an event was added to a commit that is full or already prepared".to_owned(),
                ));
            }
            Ok(stored.record)
        })
    }

    /// Seals the events executed so far into a commit, if there are any. It must be applied before anything else.
    pub fn prepare(&mut self) -> Option<Commit> {
        let commit = (!self.broken && !self.draft.is_empty()).then(|| self.draft.seal())?;
        self.prepared = Some(commit.head());
        Some(commit)
    }

    /// Makes commits durable: the one just prepared, or any that continue the chain, from a replica or a backup.
    pub fn apply(&mut self, commits: &[Commit]) -> Result<(), Error> {
        self.changing(|ledger| match (ledger.prepared.take(), commits) {
            (Some(head), [commit]) if commit.head() == head => {
                ledger.log.recent.append(commit)?;
                ledger.log.recent.0.sync()?;
                ledger.mark_head(head)?;
                ledger.views.committed(head)
            }
            (None, _) if ledger.draft.is_empty() => ledger.continue_chain(commits),
            _ => Err(Error::Unusable("another commit was applied in place of the prepared one".to_owned())),
        })
    }

    fn continue_chain(&mut self, commits: &[Commit]) -> Result<(), Error> {
        let mut head = self.head();
        let mut checked = Vec::with_capacity(commits.len());
        for commit in commits {
            checked.push((head.follow_frames(commit)?, head));
            check_against(self.acknowledged, head)?;
            self.log.recent.append(commit)?;
        }
        self.log.recent.0.sync()?;
        self.mark_head(head)?;
        self.draft = Draft::new(head);
        checked.into_iter().try_for_each(|(records, head)| self.views.fold_commit(&records, head))
    }

    /// Notes outside sled that the log is durable up to `head`, before anybody is told so.
    pub(crate) fn mark_head(&mut self, head: Head) -> Result<(), Error> {
        if self.acknowledged.map_or(0, |acknowledged| acknowledged.commits) < head.commits {
            self.log.sealed.marks.write(Mark::Head, &binary::encode(&head))?;
            self.acknowledged = Some(head);
        }
        Ok(())
    }

    /// Lets the store go of what is sealed, once the projections are past it. So opening doesn't need the archive.
    pub(crate) fn discard_sealed(&mut self) -> Result<(), Error> {
        let sealed = self.log.sealed.head().end;
        // A store that ends before the archive does would not join the next commit.
        let is_stale = || Ok::<_, Error>(self.discarded == 0 && self.log.recent.end()? < sealed);
        if self.discarded < sealed && (sealed <= self.views.marked.end || is_stale()?) {
            self.log.recent.discard_before(sealed)?;
            self.discarded = sealed;
        }
        Ok(())
    }

    /// Prepares and applies, for a caller with no replica.
    pub fn commit(&mut self) -> Result<(), Error> {
        self.prepare().map_or(Ok(()), |commit| self.apply(&[commit]))
    }

    /// Runs a write of projections, which must never get ahead of the durable log.
    fn between_commits(&mut self, write: impl FnOnce(&mut Views) -> Result<(), Error>) -> Result<(), Error> {
        if !self.draft.is_empty() || self.prepared.is_some() {
            return Err(Error::Unusable("projections can't be written while a commit is open".to_owned()));
        }
        self.changing(|ledger| write(&mut ledger.views).and_then(|()| ledger.discard_sealed()))
    }

    /// Writes this commit's share of the projections. Call it after each commit, once the replies are out.
    pub fn keep_up(&mut self) -> Result<(), Error> {
        self.between_commits(Views::write_behind)
    }

    /// Whether the stored projections are as new as the log.
    pub fn is_written(&self) -> bool {
        self.views.is_written()
    }

    /// Writes a few milliseconds' worth of projections, for when there is nothing else to do.
    pub fn write_some(&mut self) -> Result<(), Error> {
        self.between_commits(|views| views.write_some(512))
    }

    /// Writes all projections, so that the next opening has nothing to fold.
    pub fn checkpoint(&mut self) -> Result<(), Error> {
        self.between_commits(Views::write_all)
    }
}
