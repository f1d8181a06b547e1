//! A search for sessions, which each shard tests its own against.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use umpire_core::{GameId, Instant, PlayerId, Reason, SessionId, Status, named_enum};
use umpire_economy::{Event, Payment};
use umpire_ledger::{Record, Span};

use crate::{SessionRow, SessionStatus};

/// Which sessions to list. A session's time is its replay's arrival, or its start if none has arrived.
#[derive(Debug, Clone, Default, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Search {
    /// At or after this instant.
    pub since: Option<Instant>,
    /// Before this instant.
    pub until: Option<Instant>,
    pub player: Option<PlayerId>,
    #[schemars(with = "Option<umpire_core::GameName>")]
    pub game: Option<GameId>,
    pub status: Option<SessionStatus>,
    /// The reason that it is rejected.
    pub cause: Option<Reason>,
    /// The client's build, exactly.
    pub client: Option<String>,
    pub payment: Option<PaymentFilter>,
    /// The last page's `next`.
    pub cursor: Option<u64>,
}

named_enum!(
    /// What became of a session's reward.
    PaymentFilter as "payment" {
        Paid = "paid",
        Held = "held",
        Reversed = "reversed",
        /// Nothing was paid. This finds the denied too.
        None = "none",
        /// Held, and then turned down.
        Denied = "denied",
    }
);

impl PaymentFilter {
    fn finds(self, row: &SessionRow) -> bool {
        match self {
            Self::Paid => row.payment == Payment::Paid,
            Self::Held => row.payment == Payment::Held,
            Self::Reversed => row.payment == Payment::Reversed,
            Self::None => row.payment == Payment::None,
            Self::Denied => row.denied,
        }
    }
}

/// A session that a search may find, by one of its records.
pub struct Candidate {
    pub session: SessionId,
    by_settlement: bool,
}

impl Search {
    /// The stretch of time to search.
    pub fn span(&self) -> Span {
        Span { since: self.since, until: self.until }
    }

    /// Rules out what it can from one record, before the whole session is read.
    pub fn candidate(&self, record: &Record) -> Option<Candidate> {
        use SessionStatus::{Accepted, Expired, Open, Rejected, Void};
        let wants_unsettled = matches!(self.status, Some(Open | Expired | Void));
        let wants_rejected = matches!(self.status, Some(Rejected | Accepted));
        let may_match = match &record.event {
            Event::Started(_) => self.cause.is_none() && (wants_unsettled || self.status.is_none()),
            Event::Settled(settled) => {
                !wants_unsettled
                    && self.cause.is_none_or(|cause| settled.verdict.reason == Some(cause))
                    && (settled.verdict.status == Status::Rejected || !wants_rejected)
            }
            _ => false,
        };
        let session = record.event.entry().filter(|_| may_match && self.span().holds(record.at))?;
        Some(Candidate { session, by_settlement: matches!(record.event, Event::Settled(_)) })
    }

    /// Whether a candidate, whose row this is, belongs in the list.
    pub fn finds(&self, candidate: &Candidate, row: &SessionRow) -> bool {
        let wants_accepted = self.status == Some(SessionStatus::Accepted);
        // A settled session is listed at its settlement, and any other at its start.
        candidate.by_settlement == row.arrived_at.is_some()
            && self.game.as_ref().is_none_or(|game| game == row.setup.game())
            && self
                .status
                .is_none_or(|status| if wants_accepted { row.accepted } else { status == row.status })
            && (self.cause.is_none() || wants_accepted || self.cause == row.reason)
            && (self.client.is_none() || self.client == row.client)
            && self.payment.is_none_or(|payment| payment.finds(row))
    }
}
