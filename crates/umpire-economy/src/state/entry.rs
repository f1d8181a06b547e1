//! What the events of one session, grant or spend add up to.

use umpire_core::{
    Catalogue, Choice, Context, GameId, InputLog, Instant, JsonText, Outcome, PlayerId, Refusal, Replay,
    Seed, SessionContext, Signal,
};
use umpire_games::economy::{Progress, Unlock};

use crate::{
    Amounts, BatchId, Event, OpenSession, Receipt, TransferKind,
    boards::TableEntry,
    events::{
        Acceptance, Change, Note, OnlineInput, PayRule, Payout, Refund, SaveChange, Settlement, Start,
        Transferred,
    },
};

/// A session, a grant or a spend, as it stands.
#[derive(Debug, Clone)]
pub struct Entry {
    pub player: PlayerId,
    /// When it was started or made.
    pub at: Instant,
    pub session: Option<Session>,
    pub transfer: Option<(TransferKind, Transferred)>,
    pub state: EntryState,
}

/// A session's start and moves.
#[derive(Debug, Clone)]
pub struct Session {
    pub start: Start,
    /// The choices of the last move, as asked.
    pub asked: Vec<Choice>,
    /// Those of them that were played.
    pub choices: Vec<Choice>,
    pub online: Vec<OnlineInput>,
}

/// Where an entry's amounts are.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum Money {
    #[default]
    None,
    Held,
    Paid,
    Reversed,
    /// Held, and then turned down.
    Denied,
}

umpire_core::named_enum!(
    /// Where a session stands with the review queue.
    Review as "review" {
        Waiting = "waiting",
        Approved = "approved",
        Rejected = "rejected",
    }
);

/// All that has happened to an entry since its start.
#[derive(Debug, Clone, Default)]
pub struct EntryState {
    /// The replay's arrival, and the settlement.
    pub settled: Option<(Instant, Settlement)>,
    pub accepted: bool,
    /// What it was accepted by, if that is not its verdict's outcome.
    pub(super) accepted_outcome: Option<Outcome>,
    accepted_save: Option<Box<SaveChange>>,
    accepted_boards: Vec<TableEntry>,
    pub payout: Payout,
    pub money: Money,
    /// The last change that it made to the wallet. A reversal or reinstatement is its exact opposite.
    pub(crate) last_change: Change,
    pub unlocks: Vec<Unlock>,
    pub refunded: bool,
    pub void: bool,
    pub review: Option<Review>,
    /// The verdict's signals, and any added later.
    pub signals: Vec<Signal>,
    /// What it counts for, if a grant brought that in or support accepted it. Otherwise the settlement has it.
    given_progress: Option<Progress>,
    pub(crate) already_had: Vec<Unlock>,
    /// Whether its unlocks and progress have been taken back.
    pub unlocks_taken: bool,
    /// Whether it is a grant whose batch has been undone, and that has not been reinstated since.
    pub undone: bool,
    pub(crate) refund: Option<Box<Refund>>,
    /// Staff's changes that stand, oldest first.
    pub(crate) changes: Vec<StaffChange>,
}

/// One batch's change to an entry, or a run of changes that were made singly.
#[derive(Debug, Clone)]
pub(crate) struct StaffChange {
    pub(crate) batch: Option<BatchId>,
    pub(crate) by: String,
    /// The kind of its first event.
    pub(crate) kind: &'static str,
    pub(crate) before: Before,
}

/// What undoing a change puts back.
#[derive(Debug, Clone, Copy, Default)]
pub(crate) struct Before {
    pub(crate) money: Money,
    pub(crate) accepted: bool,
    pub(crate) refunded: bool,
    pub(crate) review: Option<Review>,
    pub(crate) unlocks_taken: bool,
    signals: usize,
}

impl Entry {
    /// The entry that `event` opens, if it opens one.
    pub fn open(player: PlayerId, at: Instant, event: Event) -> Option<Self> {
        let mut entry = Self { player, at, session: None, transfer: None, state: EntryState::default() };
        if let Some(change) = event.change() {
            (entry.state.money, entry.state.last_change) = (Money::Paid, change.clone());
        }
        if let Some(made) = event.transferred() {
            let before = Before { money: Money::Reversed, unlocks_taken: true, ..Before::default() };
            entry.state.changes.push(StaffChange {
                batch: made.note.batch,
                by: made.note.by.clone(),
                kind: event.kind(),
                before,
            });
            entry.state.already_had.clone_from(&made.already_had);
            entry.state.given_progress = Some(made.progress.clone());
        }
        match event {
            Event::Started(start) => {
                entry.session =
                    Some(Session { start, asked: Vec::new(), choices: Vec::new(), online: Vec::new() })
            }
            Event::Granted(grant) => entry.transfer = Some((TransferKind::Grant, grant)),
            Event::Spent(spend) => entry.transfer = Some((TransferKind::Spend, spend)),
            Event::Transacted(made) => entry.transfer = Some((TransferKind::Transaction, made)),
            _ => return None,
        }
        Some(entry)
    }

    /// Takes in one of this entry's later events.
    pub fn evolve(&mut self, at: Instant, event: Event) {
        match (event, &mut self.session) {
            (Event::Moved { choices, played, .. }, Some(session)) => {
                session.choices = choices.iter().copied().take(played.into()).collect();
                session.asked = choices;
            }
            (Event::Committed(input), Some(session)) => session.online.push(input),
            (event, _) => self.state.evolve(at, event),
        }
    }

    /// The session, or a refusal if this is a grant or a spend.
    pub fn as_session(&self) -> Result<&Session, Refusal> {
        self.session
            .as_ref()
            .ok_or_else(|| Refusal::not_found("that id is of a grant or a spend, not of a session"))
    }

    /// The receipt, if this is a settled session.
    pub fn receipt(&self) -> Option<Receipt> {
        let start = &self.session.as_ref()?.start;
        self.state.clone().into_receipt(start.setup.game().clone(), start.rewarded)
    }

    /// The replay as it was judged, if this is a settled session whose inputs are still kept.
    pub fn replay(&self, catalogue: &Catalogue) -> Result<Option<Replay>, Refusal> {
        let (Some(session @ Session { start, choices, .. }), Some((arrived_at, settled))) =
            (&self.session, &self.state.settled)
        else {
            return Ok(None);
        };
        if settled.dropped_inputs.is_some() {
            return Ok(None);
        }
        let secrecy = catalogue.secrecy(start.setup.game(), start.rules)?;
        let mut context = Context::timed(self.at, start.expires_at, *arrived_at);
        context.choices = secrecy.commits_moves.then(|| choices.clone());
        let save = settled.save.as_ref().map(|save| save.before.clone());
        context.session =
            session.context(settled.hidden_seed).map(|known| Box::new(SessionContext { save, ..known }));
        let seed = if secrecy.hides_seed { settled.hidden_seed } else { start.seed };
        let (setup, inputs, claim) = (start.setup.clone(), settled.inputs.clone(), settled.claim.clone());
        Ok(Some(Replay { rules: start.rules, seed, setup, inputs, claim, context: Some(context) }))
    }
}

impl Session {
    /// What settling it needs.
    pub fn terms(&self) -> OpenSession {
        OpenSession {
            choices: self.choices.clone(),
            online_inputs: self.online.len() as u32,
            ..OpenSession::of(&self.start)
        }
    }

    /// All that its start and its online inputs took from the wallet.
    pub fn cost(&self) -> Amounts {
        let mut change = self.start.change.amounts.clone();
        self.online.iter().for_each(|input| change.add(&input.change.amounts));
        change.negated()
    }

    /// The log as far as its last online input.
    pub fn committed(&self) -> InputLog {
        self.online.iter().flat_map(|input| input.inputs.named()).collect()
    }

    /// What its rules need beyond the ticket, if they need anything. The save that `settle` finds is not among that.
    pub fn context(&self, hidden_seed: Seed) -> Option<SessionContext> {
        Some(SessionContext {
            hidden_seed: Some(hidden_seed),
            committed: Some(self.committed()),
            rewarded: Some(self.start.rewarded),
            ..self.start.given.as_deref()?.clone().into()
        })
    }
}

impl EntryState {
    /// Takes in an event.
    pub fn evolve(&mut self, at: Instant, event: Event) {
        self.note_change(&event);
        if event.queues_review() == Some(true) {
            self.review = Some(Review::Waiting);
        }
        match event {
            Event::Settled(settlement) => {
                self.signals.clone_from(&settlement.verdict.signals);
                self.settled = Some((at, settlement));
            }
            Event::Accepted(Acceptance { progress, outcome, save, boards, .. }) => {
                self.accepted_boards = boards;
                self.accepted_save = save;
                self.accepted_outcome = outcome;
                self.accepted = true;
                self.unlocks_taken = false;
                self.given_progress = Some(progress);
            }
            Event::UnlocksTaken(_) => self.unlocks_taken = true,
            Event::UnlocksReturned(_) => self.unlocks_taken = false,
            Event::Undone(undo) => self.undo(undo.batch),
            Event::Paid { payout, .. } => {
                self.last_change = Change { amounts: payout.amounts.clone(), ..Change::default() };
                (self.money, self.payout) = (Money::Paid, payout);
            }
            Event::Held { payout, .. } => {
                self.last_change = Change { amounts: payout.amounts.negated(), ..Change::default() };
                (self.money, self.payout) = (Money::Held, payout);
            }
            Event::Unlocked { unlock, .. } => self.unlocks.push(unlock),
            Event::Reversed(reversal) => (self.money, self.last_change) = (Money::Reversed, reversal.change),
            Event::Reinstated(again) => {
                let was_unpaid = self.settled.is_some() && self.payout.rules.is_empty();
                self.money = if was_unpaid { Money::None } else { Money::Paid };
                self.last_change = again.change;
                self.undone = false;
            }
            Event::Refunded(refund) => {
                self.refunded = true;
                self.void = refund.voided;
                self.refund = Some(Box::new(refund));
            }
            Event::Flagged { signal, .. } => self.signals.push(signal),
            Event::Reviewed { approved, .. } => {
                self.review = Some(if approved { Review::Approved } else { Review::Rejected });
                if self.money == Money::Held && !approved {
                    self.money = Money::Denied;
                }
            }
            _ => {}
        }
    }

    fn note_change(&mut self, event: &Event) {
        let Some(&Note { batch, ref by, .. }) = event.note() else { return };
        if self.changes.last().is_none_or(|last| last.batch != batch) {
            let Self { money, accepted, refunded, review, unlocks_taken, .. } = *self;
            let signals = self.signals.len();
            let before = Before { money, accepted, refunded, review, unlocks_taken, signals };
            self.changes.push(StaffChange { batch, by: by.clone(), kind: event.kind(), before });
        }
    }

    fn undo(&mut self, batch: BatchId) {
        // An erased player's changes have lost their batches.
        let Some(index) = self.changes.iter().rposition(|change| change.batch == Some(batch)) else { return };
        let before = self.changes[index].before;
        self.changes.truncate(index);
        if self.accepted && !before.accepted {
            self.payout = Payout::default();
            self.last_change = Change::default();
            self.given_progress = None;
            self.accepted_outcome = None;
            self.accepted_save = None;
            self.unlocks.clear();
            self.unlocks_taken = false;
        }
        self.money = before.money;
        self.accepted = before.accepted;
        self.refunded = before.refunded;
        self.void &= before.refunded;
        self.review = before.review;
        self.signals.truncate(before.signals);
        self.undone = index == 0 && self.settled.is_none() && before.money == Money::Reversed;
    }

    pub(crate) fn progress(&self) -> Option<&Progress> {
        self.given_progress.as_ref().or(self.settled.as_ref().map(|(_, settled)| &settled.progress))
    }

    /// The game whose save it changed, and that save before and after.
    pub(crate) fn changed_save(&self) -> Option<(&GameId, &JsonText, &JsonText)> {
        let settled = self.settled.as_ref().and_then(|(_, settled)| settled.save.as_deref());
        let SaveChange { game, before, after } = self.accepted_save.as_deref().or(settled)?;
        Some((game, before, after.as_ref()?))
    }

    /// Whether it may have added to its player's levels, unlocks, save or progress, and that has not been taken back.
    pub fn has_achievements(&self) -> bool {
        let pays_once = |rule: &PayRule| matches!(rule, PayRule::Configured { once: Some(_), .. });
        let has_any = self.last_change.amounts.xp != 0
            || !self.unlocks.is_empty()
            || self.changed_save().is_some()
            || !self.already_had.is_empty()
            || self.progress().is_some_and(|progress| *progress != Progress::default())
            || self.payout.rules.iter().any(pays_once);
        has_any && !self.unlocks_taken
    }

    /// Whether it is a session that was verified, or has been accepted.
    pub fn is_verified(&self) -> bool {
        self.accepted || self.settled.as_ref().is_some_and(|(_, settled)| settled.verdict.reason.is_none())
    }

    /// What it now counts for on boards.
    pub fn board_entries(&self) -> &[TableEntry] {
        match (&self.settled, self.money) {
            (None, _) | (_, Money::Reversed | Money::Denied) => &[],
            _ if self.accepted => &self.accepted_boards,
            (Some((_, settled)), _) => &settled.boards,
        }
    }

    /// The true outcome, if settled.
    pub fn outcome(&self) -> Option<&Outcome> {
        self.accepted_outcome.as_ref().or(self.settled.as_ref().map(|(_, settled)| &settled.verdict.outcome))
    }
}
