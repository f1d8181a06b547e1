//! Corrections. None edits history: each is an event that says who made it and why.

use umpire_protocol::{Refusal, SessionId, Signal};

use super::{DecisionContext, settle};
use crate::{
    Amounts, Correction, Day, Entry, Event, Money, Review,
    event::{Adjustment, Note, Refund},
};

pub(super) fn correct(
    context: DecisionContext<'_>,
    id: SessionId,
    correction: Correction,
    note: Note,
) -> Result<Vec<Event>, Refusal> {
    let entry = context.entry(id)?;
    let conflict = |state: &str| Err(Refusal::conflict(format!("{id} {state}")));
    match (correction, entry.state.money) {
        (Correction::Reverse, Money::Paid) => Ok(vec![Event::Reversed(opposite(context, id, entry, note)?)]),
        (Correction::Reverse, Money::Reversed) => conflict("has already been reversed"),
        (Correction::Reverse, Money::Held) => {
            conflict("is held, not paid: reject it in review to deny the reward")
        }
        (Correction::Reverse, _) => conflict("paid nothing, so there is nothing to reverse"),
        (Correction::Reinstate, Money::Reversed | Money::Denied) => {
            let adjustment = opposite(context, id, entry, note)?;
            let unlocks = context.unlocks(id, adjustment.change.amounts.xp, 0);
            Ok([Event::Reinstated(adjustment)].into_iter().chain(unlocks).collect())
        }
        (Correction::Reinstate, _) => conflict("is not reversed, so there is nothing to reinstate"),
        (Correction::Refund, _) if entry.state.refunded => conflict("has already been refunded"),
        (Correction::Refund, _) => Ok(vec![Event::Refunded(refund(context, id, entry, note)?)]),
        (Correction::Accept, _) => settle::accept(context, id, entry, note),
        (Correction::Approve | Correction::Reject, _) => match entry.state.review {
            Some(Review::Waiting) => review(context, id, entry, note, correction == Correction::Approve),
            Some(done) => conflict(&format!("has already been {done} in review")),
            None => conflict("is not waiting for review"),
        },
    }
}

/// Undoes the entry's last change. Coins, cash and food may go into debt, but energy stops at zero.
fn opposite(
    context: DecisionContext<'_>,
    session: SessionId,
    entry: &Entry,
    note: Note,
) -> Result<Adjustment, Refusal> {
    let last = &entry.state.last_change;
    let change = context.change(last.amounts.negated(), (-last.energy).max(-context.energy().amount))?;
    Ok(Adjustment { session, note, change, buff: entry.state.payout.buff })
}

fn refund(
    context: DecisionContext<'_>,
    session: SessionId,
    entry: &Entry,
    note: Note,
) -> Result<Refund, Refusal> {
    let start = &entry.as_session()?.start;
    let voided = entry.state.settled.is_none();
    let mut day = Day::at(context.player.day, context.now, &context.configs.current().day);
    let (energy, free_play, rewarded_play) = match &start.charge {
        Some(charge) => {
            let same_day = charge.day_after.number == day.number;
            (
                charge.energy_spent,
                charge.free_play && day.free_plays > 0,
                start.rewarded && same_day && day.rewarded_plays > 0,
            )
        }
        None if voided => (0, false, false),
        None => {
            return Err(Refusal::conflict(format!("{session} cost nothing, and it is settled")));
        }
    };
    // With today's free play still unused there is none to restore, so what it was worth is returned.
    let unrestored = start.charge.as_ref().is_some_and(|charge| charge.free_play) && !free_play;
    let energy = if unrestored { context.configs.current().energy.start_cost.into() } else { energy };
    day.free_plays -= u32::from(free_play);
    day.rewarded_plays -= u32::from(rewarded_play);
    let change = context.change(Amounts::default(), energy)?;
    let day_after = (free_play || rewarded_play).then_some(day);
    Ok(Refund { session, note, change, free_play, rewarded_play, day_after, voided })
}

/// Approving pays what was held. Rejecting denies it, or takes back what was paid.
fn review(
    context: DecisionContext<'_>,
    session: SessionId,
    entry: &Entry,
    note: Note,
    approved: bool,
) -> Result<Vec<Event>, Refusal> {
    let mut events = vec![Event::Reviewed { session, note: note.clone(), approved }];
    match (approved, entry.state.money) {
        (true, Money::Held) => {
            let payout = &entry.state.payout;
            context.check_fits(&payout.amounts)?;
            events.push(Event::Paid { session, payout: payout.clone() });
            events.extend(context.unlocks(session, payout.amounts.xp, 0));
        }
        (false, Money::Paid) => events.push(Event::Reversed(opposite(context, session, entry, note)?)),
        _ => {}
    }
    Ok(events)
}

/// Queues a settled session for review, unless it has had this signal before.
pub(super) fn flag(
    context: DecisionContext<'_>,
    session: SessionId,
    signal: Signal,
    note: Note,
) -> Result<Vec<Event>, Refusal> {
    let state = &context.entry(session)?.state;
    if state.settled.is_none() {
        return Err(Refusal::conflict(format!(
            "{session} is not a settled session, so there is no play to review"
        )));
    }
    crate::command::check_text("explanation", &signal.explanation, 1_000)?;
    if signal.figures.len() > 32 || signal.figures.keys().any(|name| name.len() > 64) {
        return Err(Refusal::malformed("a signal has at most 32 figures, with names of at most 64 bytes"));
    }
    let seen = state.signals.iter().any(|earlier| earlier.name == signal.name);
    Ok((!seen).then_some(Event::Flagged { session, note, signal }).into_iter().collect())
}
