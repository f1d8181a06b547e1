//! From recorded events back to the commands that led to them, so that they can be decided again under another config.

use umpire_core::{Opening, SessionId};
use umpire_games::economy::Unlock;

use crate::{
    Amounts, Command, CommitCommand, Config, Correction, Entry, Event, Goods, Player, Replayed, RequestKey,
    StartCommand, TakeBack, Transaction, TransferKind,
    events::{Acceptance, Note, OnlineInput, Start, Transferred},
};

/// Whether one decision made both events, which are next to each other in a log.
pub fn is_same_decision(first: &Event, next: &Event) -> bool {
    use Event::*;
    let has_same_note = || first.note() == next.note();
    first.entry() == next.entry()
        && match (first, next) {
            (_, Paid { .. } | Held { .. } | Unlocked { .. } | Ranked(_)) => true,
            (Reviewed { approved: false, .. }, Reversed(_) | UnlocksTaken(_))
            | (Reviewed { approved: true, .. }, Accepted { .. })
            | (Reversed(_) | Reinstated(_), UnlocksTaken(_) | UnlocksReturned(_) | Undone(_))
            | (UnlocksTaken(_) | UnlocksReturned(_), Undone(_)) => has_same_note(),
            _ => false,
        }
}

/// The request that a start answered.
pub fn start(start: &Start) -> StartCommand {
    // The real key may have been erased, and a longer ticket must not make a reused one look like a retry.
    let request = RequestKey { id: start.session.ordinal.to_be_bytes(), content: [0; 8] };
    let Start { rules, setup, seed, ticket_key, client, given, charges, .. } = start.clone();
    let opening = Opening { given: given.map(|given| *given), charges };
    let challenge = start.attempt.as_ref().map(|attempt| attempt.of.board.clone());
    StartCommand { request, rules, setup, seed, ticket_key, client, opening, challenge }
}

/// The request that an online input answered, for the `entry` as it stands. None if its player has been erased.
pub fn online_input(input: &OnlineInput, entry: &Entry) -> Option<Command> {
    let OnlineInput { session, inputs, reply, .. } = input.clone();
    let earlier = entry.session.as_ref()?.online.len() as u32;
    let verb = inputs.named().pop()?.verb;
    Some(Command::Commit(CommitCommand { session, earlier, inputs, verb, reply }))
}

/// The transfer or the correction that made one decision's `events`, for the `player` and under the `config` of then.
/// None for any other decision.
pub fn staff_command(events: &[&Event], player: &Player, config: &Config) -> Option<Command> {
    let first = *events.first()?;
    let session = first.entry()?;
    // An erased player's reasons are empty, which no command may have.
    let note = Note { reason: "as recorded".to_owned(), ..first.note()?.clone() };
    let replayed = events.iter().find_map(|event| match event {
        Event::Accepted(Acceptance { outcome, save, .. }) => {
            Some(Replayed { outcome: outcome.clone(), save: save.clone() })
        }
        _ => None,
    });
    let replayed = replayed.unwrap_or_default();
    let correct = |correction| Some(Command::Correct { session, correction, note: note.clone(), replayed });
    let take_back = |undo| {
        Some(Command::TakeBack(TakeBack {
            session,
            undo,
            only_own: false,
            note: note.clone(),
            without: None,
        }))
    };
    match (first, events.iter().rfind(|event| !matches!(event, Event::Ranked(_)))?) {
        // An erased player's changes have lost their batches.
        (_, Event::Undone(undo)) if undo.batch.number == 0 => None,
        (_, Event::Undone(undo)) => take_back(Some(undo.batch)),
        (_, Event::UnlocksTaken(_)) => take_back(None),
        (Event::Reversed(_), _) => correct(Correction::Reverse),
        (Event::Reinstated(_) | Event::UnlocksReturned(_), _) => correct(Correction::Reinstate),
        (Event::Refunded(_), _) => correct(Correction::Refund),
        (Event::Accepted { .. }, _) => correct(Correction::Accept),
        (Event::Reviewed { approved: true, .. }, _) => correct(Correction::Approve),
        (Event::Reviewed { approved: false, .. }, _) => correct(Correction::Reject),
        _ => {
            let made = first.transferred()?;
            let earned = player.unlocks_after(made.change.amounts.xp, made.progress.completions, config);
            let unlocks = events.iter().filter_map(|event| match event {
                Event::Unlocked { unlock, .. } if !earned.contains(unlock) => Some(unlock),
                _ => None,
            });
            transfer(first, session, made, unlocks.chain(&made.already_had).collect(), note)
        }
    }
}

/// A transaction is recorded as its net change, so what it both took and gave is left out of both sides.
fn transfer(
    event: &Event,
    id: SessionId,
    Transferred { change, progress, .. }: &Transferred,
    gifts: Vec<&Unlock>,
    Note { by, reason, batch, .. }: Note,
) -> Option<Command> {
    let pets = gifts.iter().filter_map(|gift| if let Unlock::Pet(pet) = gift { Some(*pet) } else { None });
    let watches = gifts
        .iter()
        .filter_map(|gift| if let Unlock::Watch(watch) = gift { Some(watch.clone()) } else { None });
    let take = gains(&change.amounts.negated(), -change.energy);
    let give = Goods {
        pets: Some(pets.collect()),
        watches: Some(watches.collect()),
        completions: Some(progress.completions),
        stars: Some(progress.stars.iter().copied().collect()),
        ..gains(&change.amounts, change.energy)
    };
    // It changed nothing, and a command with no amount is refused.
    if change.amounts.is_nothing()
        && change.energy == 0
        && gifts.is_empty()
        && *progress == Default::default()
    {
        return None;
    }
    let kind = match event {
        Event::Granted(_) => TransferKind::Grant,
        Event::Spent(_) => TransferKind::Spend,
        _ => TransferKind::Transaction,
    };
    let transaction = Transaction { request_id: id.to_string(), reason, take: Some(take), give: Some(give) };
    Some(Command::Transact { kind, transaction: Box::new(transaction), by, batch })
}

/// The parts of a change that are above zero.
fn gains(amounts: &Amounts, energy: i64) -> Goods {
    let gain = |amount: i64| u64::try_from(amount).ok().filter(|&amount| amount > 0);
    let named = |(name, amount): (&String, &i64)| Some((name.clone(), gain(*amount)?));
    Goods {
        coins: gain(amounts.coins),
        cash_cents: gain(amounts.cash_cents),
        xp: gain(amounts.xp),
        energy: gain(energy),
        food: Some(amounts.food.iter().filter_map(|(name, count)| named((name, count))).collect()),
        assets: Some(amounts.assets.iter().filter_map(named).collect()),
        ..Goods::default()
    }
}
