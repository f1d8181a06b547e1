//! What can be asked of an event, whatever its kind.

use umpire_core::{Reason, SessionId};

use crate::{
    Amounts, Event,
    events::{
        Acceptance, Adjustment, Applied, Change, Freeze, Note, OnlineInput, Prize, Ranking, Reassessment,
        Refund, SaveChange, Settlement, Start, Transferred, Undo,
    },
};

/// An event's note, borrowed as the event is.
macro_rules! note_of {
    ($event:expr) => {
        match $event {
            Event::Granted(Transferred { note, .. })
            | Event::Spent(Transferred { note, .. })
            | Event::Transacted(Transferred { note, .. })
            | Event::Applied(Applied { note, .. })
            | Event::Reversed(Adjustment { note, .. })
            | Event::Reinstated(Adjustment { note, .. })
            | Event::Refunded(Refund { note, .. })
            | Event::Accepted(Acceptance { note, .. })
            | Event::Flagged { note, .. }
            | Event::Reviewed { note, .. }
            | Event::Frozen(Freeze { note, .. })
            | Event::UnlocksTaken(Reassessment { note, .. })
            | Event::UnlocksReturned(Reassessment { note, .. })
            | Event::Undone(Undo { note, .. })
            | Event::Noted { note }
            | Event::SaveSet { note, .. }
            | Event::Named { note, .. }
            | Event::Revoked { note, .. }
            | Event::Unfrozen { note }
            | Event::ClocksReset { note, .. }
            | Event::Published { note, .. }
            | Event::Erased { note, .. } => Some(note),
            _ => None,
        }
    };
}

impl Event {
    /// Every value of [`Self::kind`].
    pub const KINDS: [&str; 43] = [
        "configured",
        "took_over",
        "undecodable",
        "started",
        "moved",
        "settled",
        "paid",
        "held",
        "unlocked",
        "granted",
        "spent",
        "reversed",
        "reinstated",
        "refunded",
        "accepted",
        "flagged",
        "reviewed",
        "frozen",
        "unfrozen",
        "published",
        "erased",
        "redacted",
        "transacted",
        "applied",
        "clocks_reset",
        "noted",
        "unlocks_taken",
        "unlocks_returned",
        "undone",
        "revoked",
        "limit_used",
        "restored",
        "access_recorded",
        "committed",
        "save_set",
        "named",
        "challenge_opened",
        "period_closed",
        "ranked",
        "prize_paid",
        "prize_held",
        "prize_reversed",
        "table_awarded",
    ];

    /// The kind with this name, in any naming style.
    pub fn kind_named(given: &str) -> Result<&'static str, umpire_core::names::UnknownName> {
        let known = Self::KINDS.into_iter().find(|kind| umpire_core::names::same_name(given, kind));
        known.ok_or_else(|| umpire_core::names::UnknownName::new("kind", given, &Self::KINDS))
    }

    /// The value of `kind` in JSON.
    pub fn kind(&self) -> &'static str {
        match self {
            Self::Configured { .. } => "configured",
            Self::TookOver { .. } => "took_over",
            Self::Undecodable { .. } => "undecodable",
            Self::Started(_) => "started",
            Self::Moved { .. } => "moved",
            Self::Settled(_) => "settled",
            Self::Paid { .. } => "paid",
            Self::Held { .. } => "held",
            Self::Unlocked { .. } => "unlocked",
            Self::Granted(_) => "granted",
            Self::Spent(_) => "spent",
            Self::Reversed(_) => "reversed",
            Self::Reinstated(_) => "reinstated",
            Self::Refunded(_) => "refunded",
            Self::Accepted { .. } => "accepted",
            Self::Flagged { .. } => "flagged",
            Self::Reviewed { .. } => "reviewed",
            Self::Frozen(_) => "frozen",
            Self::Unfrozen { .. } => "unfrozen",
            Self::ClocksReset { .. } => "clocks_reset",
            Self::Published { .. } => "published",
            Self::Erased { .. } => "erased",
            Self::Redacted { .. } => "redacted",
            Self::Transacted(_) => "transacted",
            Self::Applied(_) => "applied",
            Self::Noted { .. } => "noted",
            Self::UnlocksTaken(_) => "unlocks_taken",
            Self::UnlocksReturned(_) => "unlocks_returned",
            Self::Undone(_) => "undone",
            Self::Revoked { .. } => "revoked",
            Self::LimitUsed { .. } => "limit_used",
            Self::Restored { .. } => "restored",
            Self::AccessRecorded(_) => "access_recorded",
            Self::Committed(_) => "committed",
            Self::SaveSet { .. } => "save_set",
            Self::Named { .. } => "named",
            Self::ChallengeOpened(_) => "challenge_opened",
            Self::PeriodClosed(_) => "period_closed",
            Self::Ranked(_) => "ranked",
            Self::PrizePaid(_) => "prize_paid",
            Self::PrizeHeld(_) => "prize_held",
            Self::PrizeReversed(_) => "prize_reversed",
            Self::TableAwarded(_) => "table_awarded",
        }
    }

    /// The session, grant or spend that this belongs to.
    pub fn entry(&self) -> Option<SessionId> {
        match self {
            Self::Started(Start { session, .. })
            | Self::Moved { session, .. }
            | Self::Committed(OnlineInput { session, .. })
            | Self::Settled(Settlement { session, .. })
            | Self::Paid { session, .. }
            | Self::Held { session, .. }
            | Self::Unlocked { session, .. }
            | Self::Granted(Transferred { session, .. })
            | Self::Spent(Transferred { session, .. })
            | Self::Transacted(Transferred { session, .. })
            | Self::Reversed(Adjustment { session, .. })
            | Self::Reinstated(Adjustment { session, .. })
            | Self::Refunded(Refund { session, .. })
            | Self::UnlocksTaken(Reassessment { session, .. })
            | Self::UnlocksReturned(Reassessment { session, .. })
            | Self::Undone(Undo { session, .. })
            | Self::Accepted(Acceptance { session, .. })
            | Self::Ranked(Ranking { session, .. })
            | Self::PrizePaid(Prize { session, .. })
            | Self::PrizeHeld(Prize { session, .. })
            | Self::PrizeReversed(Prize { session, .. })
            | Self::Flagged { session, .. }
            | Self::Reviewed { session, .. } => Some(*session),
            Self::Configured { .. }
            | Self::TookOver { .. }
            | Self::Undecodable { .. }
            | Self::Frozen(_)
            | Self::Unfrozen { .. }
            | Self::ClocksReset { .. }
            | Self::Published { .. }
            | Self::Erased { .. }
            | Self::Applied(_)
            | Self::Noted { .. }
            | Self::SaveSet { .. }
            | Self::Revoked { .. }
            | Self::LimitUsed { .. }
            | Self::Restored { .. }
            | Self::AccessRecorded(_)
            | Self::Named { .. }
            | Self::ChallengeOpened(_)
            | Self::PeriodClosed(_)
            | Self::TableAwarded(_)
            | Self::Redacted { .. } => None,
        }
    }

    /// The grant, spend or transaction that this is.
    pub fn transferred(&self) -> Option<&Transferred> {
        match self {
            Self::Granted(made) | Self::Spent(made) | Self::Transacted(made) => Some(made),
            _ => None,
        }
    }

    /// The prize that this pays, holds or takes back.
    pub fn prize(&self) -> Option<&Prize> {
        match self {
            Self::PrizePaid(prize) | Self::PrizeHeld(prize) | Self::PrizeReversed(prize) => Some(prize),
            _ => None,
        }
    }

    /// What this adds to the wallet. A wallet is the sum of these over its player's events.
    pub fn wallet_change(&self) -> Option<&Amounts> {
        match self {
            Self::Paid { payout, .. } => Some(&payout.amounts),
            Self::Started(Start { change, .. }) | Self::Committed(OnlineInput { change, .. }) => {
                Some(&change.amounts).filter(|change| !change.is_nothing())
            }
            _ => self.change().map(|change| &change.amounts),
        }
    }

    /// What this adds to energy, apart from what time does.
    pub fn energy_change(&self) -> i64 {
        match self {
            Self::Started(Start { charge: Some(charge), .. }) => -charge.energy_spent,
            _ => self.change().map_or(0, |change| change.energy),
        }
    }

    pub(crate) fn change(&self) -> Option<&Change> {
        match self {
            Self::Granted(Transferred { change, .. })
            | Self::Spent(Transferred { change, .. })
            | Self::Transacted(Transferred { change, .. })
            | Self::Reversed(Adjustment { change, .. })
            | Self::Reinstated(Adjustment { change, .. })
            | Self::Undone(Undo { change, .. })
            | Self::PrizePaid(Prize { change, .. })
            | Self::PrizeReversed(Prize { change, .. })
            | Self::Refunded(Refund { change, .. }) => Some(change),
            _ => None,
        }
    }

    /// What it did to a save, or found in one.
    pub fn save(&self) -> Option<&SaveChange> {
        match self {
            Self::Settled(Settlement { save, .. })
            | Self::Accepted(Acceptance { save, .. })
            | Self::UnlocksTaken(Reassessment { save, .. })
            | Self::UnlocksReturned(Reassessment { save, .. }) => save.as_deref(),
            Self::SaveSet { save, .. } => Some(save),
            _ => None,
        }
    }

    /// The place for a change to a save, if this kind of event may or may not have one.
    pub fn save_mut(&mut self) -> Option<&mut Option<Box<SaveChange>>> {
        match self {
            Self::Settled(Settlement { save, .. })
            | Self::Accepted(Acceptance { save, .. })
            | Self::UnlocksTaken(Reassessment { save, .. })
            | Self::UnlocksReturned(Reassessment { save, .. }) => Some(save),
            _ => None,
        }
    }

    /// Whether this is a part of a session from before its replay.
    pub fn is_before_replay(&self) -> bool {
        matches!(self, Self::Started(_) | Self::Moved { .. } | Self::Committed(_))
    }

    /// Who made it and why, if a person or the backend did.
    pub fn note(&self) -> Option<&Note> {
        note_of!(self)
    }

    /// The same, to be changed.
    pub fn note_mut(&mut self) -> Option<&mut Note> {
        note_of!(self)
    }

    /// Whether this puts its session in the review queue, takes it out, or (`None`) does neither.
    pub fn queues_review(&self) -> Option<bool> {
        match self {
            Self::Settled(Settlement { verdict, .. }) => {
                (!verdict.signals.is_empty() || verdict.reason == Some(Reason::RulesFault)).then_some(true)
            }
            Self::Held { .. } | Self::Flagged { .. } => Some(true),
            Self::Reviewed { .. } => Some(false),
            Self::Undone(undo) => Some(undo.waits_for_review),
            _ => None,
        }
    }
}
