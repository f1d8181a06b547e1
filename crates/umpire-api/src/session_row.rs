//! A session as one line of a list.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use umpire_core::{
    Instant, Outcome, PlayerId, Reason, SessionId, Setup, Signal, Status, named_enum, named_setup,
};
use umpire_economy::{Amounts, Entry, Money, Payment, Review};

named_enum!(
    /// Where a session stands.
    SessionStatus as "status" {
        Open = "open",
        Expired = "expired",
        Void = "void",
        Verified = "verified",
        Rejected = "rejected",
        /// For searches only: verified by support's say, after a rejection.
        Accepted = "accepted",
    }
);

/// A session in a list.
#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
pub struct SessionRow {
    pub session: SessionId,
    pub player: PlayerId,
    #[serde(flatten, with = "named_setup")]
    #[schemars(with = "named_setup::Schema")]
    pub setup: Setup,
    pub client: Option<String>,
    pub started_at: Instant,
    pub arrived_at: Option<Instant>,
    pub status: SessionStatus,
    /// Null unless the status is `rejected`.
    pub reason: Option<Reason>,
    /// Whether support accepted it after a rejection.
    pub accepted: bool,
    pub refunded: bool,
    pub score: Option<u32>,
    /// False for practice.
    pub rewarded: bool,
    pub payment: Payment,
    /// Whether its reward was held, and then turned down. The `payment` is then `none`.
    #[serde(default)]
    pub denied: bool,
    /// The reward, whatever became of it.
    pub amounts: Amounts,
    pub review: Option<Review>,
    pub signals: Vec<Signal>,
}

impl SessionRow {
    /// Its replay's arrival, or its start if none has arrived.
    pub fn time(&self) -> Instant {
        self.arrived_at.unwrap_or(self.started_at)
    }

    /// Its status, with the cause of a rejection.
    pub fn status_in_words(&self) -> String {
        match self.reason {
            Some(reason) => format!("rejected, {reason}"),
            None if self.accepted => "accepted".to_owned(),
            None => self.status.to_string(),
        }
    }

    /// What became of its reward, and anything else of note.
    pub fn remarks(&self) -> String {
        let mut remarks = vec![match self.payment {
            Payment::None if self.denied => format!("denied {}", self.amounts),
            Payment::None if self.rewarded => "-".to_owned(),
            Payment::None => "practice".to_owned(),
            payment => format!("{payment} {}", self.amounts),
        }];
        remarks.extend(self.refunded.then(|| "refunded".to_owned()));
        remarks.extend(self.review.map(|review| format!("review {review}")));
        remarks.extend(self.signals.iter().map(|signal| format!("signal {}", signal.name)));
        remarks.join("; ")
    }

    /// The row for an entry at `now`, if it is a session.
    pub fn of(entry: &Entry, now: Instant) -> Option<Self> {
        let start = &entry.session.as_ref()?.start;
        let state = &entry.state;
        let verdict = state.settled.as_ref().map(|(_, settled)| &settled.verdict);
        let status = match verdict {
            Some(verdict) if verdict.status == Status::Verified || state.accepted => SessionStatus::Verified,
            Some(_) => SessionStatus::Rejected,
            None if state.void => SessionStatus::Void,
            None if now > start.expires_at => SessionStatus::Expired,
            None => SessionStatus::Open,
        };
        Some(Self {
            session: start.session,
            player: entry.player.clone(),
            setup: start.setup.clone(),
            client: start.client.clone(),
            started_at: entry.at,
            arrived_at: state.settled.as_ref().map(|&(at, _)| at),
            status,
            reason: verdict.and_then(|verdict| verdict.reason).filter(|_| !state.accepted),
            accepted: state.accepted,
            refunded: state.refunded,
            score: state.outcome().map(Outcome::score),
            rewarded: start.rewarded,
            payment: state.payment(),
            denied: state.money == Money::Denied,
            amounts: state.payout.amounts.clone(),
            review: state.review,
            signals: state.signals.clone(),
        })
    }
}
