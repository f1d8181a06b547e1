//! The fields that events have gained since format 1. Each is stored only while it is in use. Only append variants.

use std::collections::BTreeMap;

use bincode::{Decode, Encode};
use umpire_core::{
    GameId, Outcome,
    stored::{
        Stored,
        v1::{Given, PlaySummary},
    },
};
use umpire_economy::{
    Event,
    events::{Acceptance, Adjustment, OnlineInput, Refund, Settlement, Start, Transferred, Undo},
};
use umpire_games::stored::Unlock;

use super::{
    boards::{Attempt, TableEntry},
    v1::{BatchId, Change, Day, PlayCap, RequestKey, SaveChange},
};

#[derive(Encode, Decode)]
pub(super) enum Addition {
    /// Of a payout's or a change's amounts.
    Assets(BTreeMap<String, i64>),
    PayoutDay(Day),
    PlayCap(PlayCap),
    RefundedGameDay(GameId, Day),
    DroppedInputs(String),
    Items(Vec<Unlock>),
    /// Of a note.
    Batch(BatchId),
    FrozenUntil(i64),
    AlreadyHad(Vec<Unlock>),
    ConfigPatch(String),
    /// Of a note.
    Request(RequestKey),
    Summary(Box<PlaySummary>),
    AcceptedOutcome(Outcome),
    Given(Box<Given>),
    /// The names that a start was charged for, and the change to the wallet but for its assets.
    Cost(Vec<String>, Change),
    Save(Box<SaveChange>),
    Attempt(Box<Attempt>),
    Boards(Vec<TableEntry>),
}

/// What an event has that its stored type in format 1 lacks.
pub(super) fn of(event: &Event) -> Vec<Addition> {
    let save = event.save().filter(|_| !matches!(event, Event::SaveSet { .. }));
    let mut more = Vec::from_iter(save.map(|save| Addition::Save(Box::new(Stored::freeze(save)))));
    match event {
        Event::Started(Start { attempt: Some(attempt), .. })
        | Event::Refunded(Refund { attempt: Some(attempt), .. }) => {
            more.push(Addition::Attempt(Stored::freeze(attempt)));
        }
        Event::Settled(Settlement { boards, .. }) | Event::Accepted(Acceptance { boards, .. })
            if !boards.is_empty() =>
        {
            more.push(Addition::Boards(Stored::freeze(boards)));
        }
        _ => {}
    }
    let (amounts, other) = match event {
        Event::PrizePaid(_) | Event::PrizeReversed(_) => (None, None),
        Event::Started(start) => {
            more.extend(start.given.as_ref().map(|given| Addition::Given(Stored::freeze(given))));
            if !start.charges.is_empty() || !start.change.is_nothing() {
                more.push(Addition::Cost(start.charges.clone(), Stored::freeze(&start.change)));
            }
            (event.wallet_change(), start.cap.map(|cap| Addition::PlayCap(Stored::freeze(&cap))))
        }
        Event::Paid { payout, .. } | Event::Held { payout, .. } => {
            (Some(&payout.amounts), payout.day.map(|day| Addition::PayoutDay(Stored::freeze(&day))))
        }
        Event::Settled(settled) => {
            let summary =
                || settled.summary.as_ref().map(|summary| Addition::Summary(Stored::freeze(summary)));
            (None, settled.dropped_inputs.clone().map(Addition::DroppedInputs).or_else(summary))
        }
        Event::Accepted(accepted) => (None, accepted.outcome.clone().map(Addition::AcceptedOutcome)),
        Event::Refunded(refund) => {
            let addition =
                |(game, day): &(GameId, _)| Addition::RefundedGameDay(game.clone(), Stored::freeze(day));
            (event.wallet_change(), refund.game_day_after.as_ref().map(addition))
        }
        Event::Reversed(Adjustment { items, .. }) | Event::Reinstated(Adjustment { items, .. }) => {
            (event.wallet_change(), (!items.is_empty()).then(|| Addition::Items(Stored::freeze(items))))
        }
        Event::Granted(made) | Event::Transacted(made) if !made.already_had.is_empty() => {
            (event.wallet_change(), Some(Addition::AlreadyHad(Stored::freeze(&made.already_had))))
        }
        Event::Frozen(freeze) => (None, freeze.until.map(Addition::FrozenUntil)),
        Event::Applied(applied) => (None, applied.patch.clone().map(Addition::ConfigPatch)),
        _ => (event.wallet_change(), None),
    };
    let assets = amounts.map(|amounts| &amounts.assets).filter(|assets| !assets.is_empty());
    let batch = event.note().and_then(|note| note.batch).map(|batch| Addition::Batch(Stored::freeze(&batch)));
    let request =
        event.note().and_then(|note| note.request).map(|key| Addition::Request(Stored::freeze(&key)));
    more.extend(assets.cloned().map(Addition::Assets));
    more.extend(other);
    more.extend(batch);
    more.extend(request);
    more
}

impl Addition {
    /// Puts the field back. None means that this kind of event has no such field in this build.
    pub(super) fn add_to(self, event: &mut Event) -> Option<()> {
        match (self, event) {
            (Self::Assets(assets), Event::Paid { payout, .. } | Event::Held { payout, .. }) => {
                payout.amounts.assets = assets;
            }
            (
                Self::Assets(assets),
                Event::Granted(Transferred { change, .. })
                | Event::Spent(Transferred { change, .. })
                | Event::Transacted(Transferred { change, .. })
                | Event::Reversed(Adjustment { change, .. })
                | Event::Reinstated(Adjustment { change, .. })
                | Event::Started(Start { change, .. })
                | Event::Committed(OnlineInput { change, .. })
                | Event::Undone(Undo { change, .. })
                | Event::Refunded(Refund { change, .. }),
            ) => change.amounts.assets = assets,
            (Self::Given(given), Event::Started(start)) => start.given = Some(given.thaw()),
            (Self::Cost(names, change), Event::Started(start)) => {
                (start.charges, start.change) = (names, change.thaw())
            }
            (
                Self::Attempt(stored),
                Event::Started(Start { attempt, .. }) | Event::Refunded(Refund { attempt, .. }),
            ) => {
                *attempt = Some(stored.thaw());
            }
            (
                Self::Boards(stored),
                Event::Settled(Settlement { boards, .. }) | Event::Accepted(Acceptance { boards, .. }),
            ) => {
                *boards = stored.thaw();
            }
            (Self::Save(save), event) => *event.save_mut()? = Some(save.thaw()),
            (Self::PayoutDay(day), Event::Paid { payout, .. } | Event::Held { payout, .. }) => {
                payout.day = Some(day.thaw());
            }
            (Self::PlayCap(cap), Event::Started(start)) => start.cap = Some(cap.thaw()),
            (Self::RefundedGameDay(game, day), Event::Refunded(refund)) => {
                refund.game_day_after = Some((game, day.thaw()));
            }
            (Self::DroppedInputs(hash), Event::Settled(settled)) => settled.dropped_inputs = Some(hash),
            (Self::Summary(summary), Event::Settled(settled)) => settled.summary = Some(summary.thaw()),
            (Self::AcceptedOutcome(outcome), Event::Accepted(accepted)) => accepted.outcome = Some(outcome),
            (Self::Items(items), Event::Reversed(made) | Event::Reinstated(made)) => {
                made.items = items.thaw()
            }
            (Self::AlreadyHad(gifts), Event::Granted(made) | Event::Transacted(made)) => {
                made.already_had = gifts.thaw()
            }
            (Self::Batch(batch), event) => event.note_mut()?.batch = Some(batch.thaw()),
            (Self::Request(key), event) => event.note_mut()?.request = Some(key.thaw()),
            (Self::FrozenUntil(until), Event::Frozen(freeze)) => freeze.until = Some(until),
            (Self::ConfigPatch(patch), Event::Applied(applied)) => applied.patch = Some(patch),
            _ => return None,
        }
        Some(())
    }
}
