//! Corrections. None edits history: each is an event that says who made it and why.

use umpire_core::{Instant, LAST_INSTANT, Reason, Refusal, SessionId, Signal};
use umpire_games::economy::Unlock;

use super::{DecisionContext, settle, take_back};
use crate::{
    Correction, Entry, Event, Money, Replayed, Review, TransferKind,
    events::{Adjustment, Freeze, Note, Payout, PlayCap, Refund},
};

pub(super) fn correct(
    context: DecisionContext<'_>,
    id: SessionId,
    correction: Correction,
    note: Note,
    replayed: Replayed,
) -> Result<Vec<Event>, Refusal> {
    let entry = context.entry(id)?;
    let conflict = |state: &str| Err(Refusal::conflict(format!("{id} {state}")));
    let reverse = |note: Note| {
        // While it waited for review, the prize of its player's next best would stay held.
        let ends_review =
            entry.state.review == Some(Review::Waiting) && !entry.state.board_entries().is_empty();
        let reviewed =
            ends_review.then(|| Event::Reviewed { session: id, note: note.clone(), approved: false });
        Ok(reviewed.into_iter().chain([Event::Reversed(opposite(context, id, entry, note)?)]).collect())
    };
    match (correction, entry.state.money) {
        (Correction::Reverse, Money::Paid) => reverse(note),
        (Correction::Reverse, Money::Reversed) => conflict("has already been reversed"),
        (Correction::Reverse, Money::Held) => review(context, id, entry, note, false),
        (Correction::Reverse, Money::Denied) => conflict("has already been denied in review"),
        (Correction::Reverse, Money::None) if entry.state.is_verified() => reverse(note),
        (Correction::Reverse, Money::None) => {
            conflict("was not verified and paid nothing, so there is nothing to reverse")
        }
        (Correction::Reinstate, _) => take_back::reinstate(context, id, entry, note),
        (Correction::Refund, _) if entry.state.refunded => conflict("has already been refunded"),
        (Correction::Refund, _) => Ok(vec![Event::Refunded(refund(context, id, entry, note)?)]),
        // Nothing is held for a play whose rules failed, so to approve it and to accept it are one decision.
        (Correction::Accept | Correction::Approve, _) if awaits_review_of_fault(entry) => {
            let reviewed = Event::Reviewed { session: id, note: note.clone(), approved: true };
            Ok([reviewed].into_iter().chain(settle::accept(context, id, entry, note, replayed)?).collect())
        }
        (Correction::Accept, _) => settle::accept(context, id, entry, note, replayed),
        (Correction::Approve | Correction::Reject, _) => match entry.state.review {
            Some(Review::Waiting) => review(context, id, entry, note, correction == Correction::Approve),
            Some(done) => conflict(&format!("has already been {done} in review")),
            None => conflict("is not waiting for review"),
        },
    }
}

fn awaits_review_of_fault(Entry { state, .. }: &Entry) -> bool {
    let reason = state.settled.as_ref().and_then(|(_, settled)| settled.verdict.reason);
    reason == Some(Reason::RulesFault) && !state.accepted && state.review == Some(Review::Waiting)
}

/// Undoes the entry's last change. Coins, cash, food and assets may go into debt, but energy stops at zero.
pub(super) fn opposite(
    context: DecisionContext<'_>,
    session: SessionId,
    entry: &Entry,
    note: Note,
) -> Result<Adjustment, Refusal> {
    let last = &entry.state.last_change;
    let change = context.change(last.amounts.negated(), (-last.energy).max(-context.energy().amount))?;
    let is_transaction = matches!(entry.transfer, Some((TransferKind::Transaction, _)));
    let is_item = |unlock: &&Unlock| is_transaction && unlock.is_item();
    let items = entry.state.unlocks.iter().filter(is_item).cloned().collect();
    Ok(Adjustment { session, note, change, buff: entry.state.payout.buff, items })
}

fn refund(
    context: DecisionContext<'_>,
    session: SessionId,
    entry: &Entry,
    note: Note,
) -> Result<Refund, Refusal> {
    let start = &entry.as_session()?.start;
    let cost = entry.as_session()?.cost();
    let voided = entry.state.settled.is_none();
    if start.charge.is_none()
        && start.capped_day().is_none()
        && cost.is_nothing()
        && start.attempt.is_none()
        && !voided
    {
        return Err(Refusal::conflict(format!("{session} cost nothing, and it is settled")));
    }
    let config = context.configs.current();
    let mut day = context.day();
    let was_free = start.charge.as_ref().is_some_and(|charge| charge.free_play);
    let free_play = was_free && day.free_plays > 0;
    day.free_plays -= u32::from(free_play);
    // With today's free play still unused there is none to restore, so what it was worth is returned.
    let energy = match &start.charge {
        Some(_) if was_free && !free_play => config.energy.start_cost.into(),
        Some(charge) => charge.energy_spent,
        None => 0,
    };

    let game = start.setup.game().clone();
    let has_own_cap = matches!(start.cap, Some(PlayCap::Game { .. }));
    let mut game_day = context.player.game_day(&game, context.now, config);
    let capped = if has_own_cap { &mut game_day } else { &mut day };
    let is_same_day = start.capped_day().is_some_and(|then| then.number == capped.number);
    let rewarded_play = start.rewarded && is_same_day && capped.rewarded_plays > 0;
    capped.rewarded_plays -= u32::from(rewarded_play);
    Ok(Refund {
        session,
        note,
        change: context.change(cost, energy)?,
        free_play,
        rewarded_play,
        day_after: (free_play || rewarded_play && !has_own_cap).then_some(day),
        game_day_after: (rewarded_play && has_own_cap).then_some((game, game_day)),
        voided,
        attempt: start.attempt.clone(),
    })
}

/// Approving pays what was held. Rejecting denies it, or takes back what was paid and the places on boards.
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
            let mut payout = Payout { day: None, ..entry.state.payout.clone() };
            // The player may have come by the same unlock while this one was held.
            payout.keep_to_maximums(context.player, context.configs.current());
            context.check_fits(&payout.amounts)?;
            let unlocks = context.unlocks(session, payout.amounts.xp, 0);
            events.push(Event::Paid { session, payout });
            events.extend(unlocks);
        }
        (false, Money::Paid) => events.push(Event::Reversed(opposite(context, session, entry, note)?)),
        (false, Money::None) if !entry.state.board_entries().is_empty() => {
            events.push(Event::Reversed(opposite(context, session, entry, note)?));
        }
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
    crate::decide::command::check_text("explanation", &signal.explanation, 1_000)?;
    if signal.figures.len() > 32 || signal.figures.keys().any(|name| name.len() > 64) {
        return Err(Refusal::malformed("a signal has at most 32 figures, with names of at most 64 bytes"));
    }
    let seen = state.signals.iter().any(|earlier| earlier.name == signal.name);
    Ok((!seen).then_some(Event::Flagged { session, note, signal }).into_iter().collect())
}

/// Freezes or unfreezes, unless the player already is so. A freeze with a later end replaces the one in force.
pub(super) fn freeze(
    DecisionContext { player, now, .. }: DecisionContext<'_>,
    frozen: bool,
    until: Option<Instant>,
    note: Note,
) -> Result<Vec<Event>, Refusal> {
    if until.is_some_and(|until| !frozen || until <= now || until > LAST_INSTANT) {
        return Err(Refusal::malformed("`until` is the end of a freeze, and must be in the future"));
    }
    if until.is_some() && until < player.frozen_until {
        return Err(Refusal::conflict(
            "this player is already frozen for longer: to shorten that, unfreeze them first",
        ));
    }
    let changes = frozen != player.is_frozen(now) || until != player.ban_ends_at(now);
    let event = if frozen { Event::Frozen(Freeze { note, until }) } else { Event::Unfrozen { note } };
    Ok(Vec::from_iter(changes.then_some(event)))
}

/// Requests reach a shard a little out of order, so only what is dated further ahead than this is in the future.
const NEAR_FUTURE_MS: i64 = 10_000;

pub(super) fn reset_clocks(context: DecisionContext<'_>, note: Note) -> Vec<Event> {
    let day_at = |now| crate::Day::at(None, now, &context.configs.current().day);
    let soon = context.now + NEAR_FUTURE_MS;
    let mut reset = context.player.clone();
    reset.reset_clocks(soon, day_at(soon));
    Vec::from_iter(
        (reset != *context.player).then(|| Event::ClocksReset { note, today: day_at(context.now) }),
    )
}
