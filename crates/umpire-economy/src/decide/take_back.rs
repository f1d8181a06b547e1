//! Taking back more than money: a reversal with its unlocks, and the undoing of a batch.

use umpire_core::{Code, GameId, JsonText, Refusal, SessionId};

use super::{DecisionContext, correct::opposite};
use crate::{
    Achievements, Amounts, BatchId, Day, Entry, Event, Money, Player, Review, TakeBack,
    events::{Adjustment, Change, Note, Payout, Reassessment, SaveChange, Undo},
    state::entry::StaffChange,
};

pub(super) fn take_back(context: DecisionContext<'_>, command: TakeBack) -> Result<Vec<Event>, Refusal> {
    let TakeBack { session, undo, only_own, note, without } = command;
    let entry = context.entry(session)?;
    let mut plan = Plan { context, session, entry, note: note.checked()?, without, events: Vec::new() };
    match undo {
        Some(batch) => plan.undo(batch, only_own)?,
        None => plan.reverse()?,
    }
    Ok(plan.events)
}

/// Undoes a reversal, and returns any unlocks that were taken.
pub(super) fn reinstate(
    context: DecisionContext<'_>,
    session: SessionId,
    entry: &Entry,
    note: Note,
) -> Result<Vec<Event>, Refusal> {
    let mut plan = Plan { context, session, entry, note, without: None, events: Vec::new() };
    if matches!(entry.state.money, Money::Reversed | Money::Denied) {
        plan.set_paid(true)?;
    }
    plan.return_unlocks();
    if plan.events.is_empty() {
        return Err(plan.conflict("is not reversed, so there is nothing to reinstate"));
    }
    plan.unlock_what_is_earned();
    Ok(plan.events)
}

/// The events for one entry, as they are decided in turn.
struct Plan<'a> {
    context: DecisionContext<'a>,
    session: SessionId,
    entry: &'a Entry,
    note: Note,
    without: Option<Box<Achievements>>,
    events: Vec<Event>,
}

impl Plan<'_> {
    fn conflict(&self, state: &str) -> Refusal {
        Refusal::conflict(format!("{} {state}", self.session))
    }

    /// The player, after the events so far.
    fn player(&self) -> Player {
        let mut player = self.context.player.clone();
        self.events.iter().for_each(|event| player.evolve(self.context.now, event));
        player
    }

    fn reverse(&mut self) -> Result<(), Refusal> {
        let (session, note) = (self.session, self.note.clone());
        match self.entry.state.money {
            Money::Held => self.events.push(Event::Reviewed { session, note, approved: false }),
            Money::None if self.entry.state.is_verified() => {
                self.events.push(Event::Reversed(opposite(self.context, session, self.entry, note)?));
            }
            _ => self.set_paid(false)?,
        }
        self.take_unlocks()?;
        match (self.events.is_empty(), self.entry.state.money) {
            (false, _) => Ok(()),
            (true, Money::Reversed) => Err(self.conflict("has already been reversed")),
            (true, _) => Err(self.conflict("gave nothing that is left to take back")),
        }
    }

    fn undo(&mut self, batch: BatchId, only_own: bool) -> Result<(), Refusal> {
        let state = &self.entry.state;
        let is_of_batch = |change: &&StaffChange| change.batch == Some(batch);
        let Some(&StaffChange { kind, before, ref by, .. }) = state.changes.last().filter(is_of_batch) else {
            return match state.changes.iter().find(is_of_batch) {
                Some(_) => Err(self.conflict("has been corrected since that batch, so it is left as it is")),
                // It has been undone already.
                None => Ok(()),
            };
        };
        if only_own && *by != self.note.by {
            return Err(Refusal::new(
                Code::Forbidden,
                format!("the batch is {by}'s, and a role with limits undoes only its own"),
            ));
        }
        self.set_paid(before.money == Money::Paid)?;
        if before.unlocks_taken || state.accepted && !before.accepted {
            self.take_unlocks()?;
        } else {
            self.return_unlocks();
        }
        let mut undo = Undo {
            session: self.session,
            note: self.note.clone(),
            batch,
            undid: kind.to_owned(),
            waits_for_review: before.review == Some(Review::Waiting),
            change: Change::default(),
            day_after: None,
            game_day_after: None,
        };
        if !before.refunded && state.refunded {
            self.charge_again(&mut undo)?;
        }
        self.events.push(Event::Undone(undo));
        Ok(())
    }

    /// Puts the entry's amounts in the wallet, or takes them out, unless they already are.
    fn set_paid(&mut self, paid: bool) -> Result<(), Refusal> {
        if paid != (self.entry.state.money == Money::Paid) {
            let adjustment = match self.amounts_still_owed().filter(|_| paid) {
                Some(amounts) => Adjustment {
                    session: self.session,
                    note: self.note.clone(),
                    change: self.context.change(amounts, 0)?,
                    buff: self.entry.state.payout.buff,
                    items: Vec::new(),
                },
                None => opposite(self.context, self.session, self.entry, self.note.clone())?,
            };
            self.events.push(if paid { Event::Reinstated(adjustment) } else { Event::Reversed(adjustment) });
        }
        Ok(())
    }

    /// Taking a session's unlocks frees its once-only rewards. This is its payout, less any that have been earned again.
    fn amounts_still_owed(&self) -> Option<Amounts> {
        let state = &self.entry.state;
        let freed =
            Some(state.payout.once_only()).filter(|rewards| state.unlocks_taken && !rewards.is_empty())?;
        let mut amounts = state.payout.amounts.clone();
        for (_, part) in freed.iter().filter(|(reward, _)| self.context.player.has_taken(reward)) {
            amounts.add(&part.negated());
        }
        Some(amounts)
    }

    fn take_unlocks(&mut self) -> Result<(), Refusal> {
        if !self.entry.state.has_achievements() {
            return Ok(());
        }
        let after = self.without.take().ok_or_else(|| Refusal::unavailable("the entry has just changed"))?;
        let unlocks = self.player().achievements().beyond(&after);
        let note = self.note.clone();
        let save =
            self.entry.state.changed_save().map(|(game, before, after)| self.swap_save(game, after, before));
        self.events.push(Event::UnlocksTaken(Reassessment {
            session: self.session,
            note,
            unlocks,
            after,
            save,
        }));
        Ok(())
    }

    /// Only the rules know what a save means. So once anything else has changed it, it is left for staff to set.
    fn swap_save(&self, game: &GameId, from: &JsonText, to: &JsonText) -> Box<SaveChange> {
        let present = self.context.player.save(game);
        let after = (present == *from).then(|| to.clone());
        SaveChange::new(game, present, after)
    }

    fn return_unlocks(&mut self) {
        let state = &self.entry.state;
        if !state.unlocks_taken {
            return;
        }
        let mut player = self.player();
        let before = player.achievements();
        match state.progress() {
            Some(progress) if self.entry.transfer.is_some() => player.bring_in(progress),
            Some(progress) => player.advance(progress),
            None => {}
        }
        player.count_towards_limits(&Payout { day: None, ..state.payout.clone() });
        for unlock in state.unlocks.iter().chain(&state.already_had) {
            if !player.has_recorded(unlock) {
                player.unlock(unlock);
            }
        }
        for unlock in player.unlocks_after(0, 0, self.context.configs.current()) {
            player.unlock(&unlock);
        }
        let after = Box::new(player.achievements());
        let unlocks = after.beyond(&before);
        let note = self.note.clone();
        self.events.push(Event::UnlocksReturned(Reassessment {
            session: self.session,
            note,
            unlocks,
            after,
            save: state.changed_save().map(|(game, before, after)| self.swap_save(game, before, after)),
        }));
    }

    fn unlock_what_is_earned(&mut self) {
        let unlocks = self.player().unlocks_after(0, 0, self.context.configs.current());
        let session = self.session;
        self.events.extend(unlocks.into_iter().map(|unlock| Event::Unlocked { session, unlock }));
    }

    /// Takes again what a refund returned. The plays of a day that is over are left.
    fn charge_again(&self, undo: &mut Undo) -> Result<(), Refusal> {
        let Some(refund) = &self.entry.state.refund else { return Ok(()) };
        let context = self.context;
        // Energy can't be owed, so otherwise the session could be refunded again and again.
        if context.energy().amount < refund.change.energy {
            return Err(self.conflict("was refunded energy that has been used, so the refund stands"));
        }
        undo.change = context.change(refund.change.amounts.negated(), -refund.change.energy)?;
        let counted = |then: Day, mut today: Day, free_play: bool, rewarded_play: bool| {
            today.free_plays += u32::from(free_play);
            today.rewarded_plays += u32::from(rewarded_play);
            (today.number == then.number).then_some(today)
        };
        let is_shared_play = refund.rewarded_play && refund.game_day_after.is_none();
        undo.day_after =
            refund.day_after.and_then(|then| counted(then, context.day(), refund.free_play, is_shared_play));
        undo.game_day_after = refund.game_day_after.clone().and_then(|(game, then)| {
            let today = context.player.game_day(&game, context.now, context.configs.current());
            Some((game, counted(then, today, false, true)?))
        });
        Ok(())
    }
}
