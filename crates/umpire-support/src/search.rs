//! Finds sessions. A shard tests its own against a [`Search`], and the shards' lists are then merged by time.

use std::iter;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use umpire_core::{GameId, Instant, PlayerId, Reason, SessionId, Status, named_enum};
use umpire_economy::{Event, Payment};
use umpire_explain::{SessionRow, SessionStatus};
use umpire_ledger::{Page, Record, Span};

use crate::LedgerReader;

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
            && self.game.as_ref().is_none_or(|game| *game == row.setup.game().clone())
            && self
                .status
                .is_none_or(|status| if wants_accepted { row.accepted } else { status == row.status })
            && (self.cause.is_none() || wants_accepted || self.cause == row.reason)
            && (self.client.is_none() || self.client == row.client)
            && self.payment.is_none_or(|payment| payment.finds(row))
    }
}

/// Sessions, oldest first, fetched as they are needed.
pub type Rows<'a> = Box<dyn Iterator<Item = anyhow::Result<SessionRow>> + 'a>;

/// The sessions that a search finds in the whole ledger.
pub fn sessions<'a>(ledger: &'a dyn LedgerReader, search: &'a Search) -> anyhow::Result<Rows<'a>> {
    let page = move |shard, cursor| ledger.sessions(shard, &Search { cursor, ..search.clone() });
    let Some(player) = &search.player else { return every_shard(ledger, page) };
    // One player's sessions come newest first.
    let shard = ledger.identity()?.shard_of(player.slot());
    let rows: Vec<_> = all_pages(|cursor| page(shard, cursor)).collect::<anyhow::Result<_>>()?;
    Ok(Box::new(rows.into_iter().rev().map(Ok)))
}

/// The sessions that wait for review.
pub fn reviews(ledger: &dyn LedgerReader) -> anyhow::Result<Rows<'_>> {
    every_shard(ledger, move |shard, cursor| ledger.reviews(shard, cursor))
}

/// Merges the shards' lists by time, holding one page of each.
fn every_shard<'a>(
    ledger: &dyn LedgerReader,
    page: impl Fn(u16, Option<u64>) -> anyhow::Result<Page<SessionRow>> + Copy + 'a,
) -> anyhow::Result<Rows<'a>> {
    let shards = 0..ledger.identity()?.shards;
    let mut lists: Vec<_> =
        shards.map(|shard| all_pages(move |cursor| page(shard, cursor)).peekable()).collect();
    Ok(Box::new(iter::from_fn(move || {
        // An error has no time, so it comes first.
        let fronts = lists.iter_mut().enumerate();
        let fronts = fronts
            .filter_map(|(index, list)| Some((list.peek()?.as_ref().ok().map(SessionRow::time), index)));
        let (_, earliest) = fronts.min()?;
        lists[earliest].next()
    })))
}

/// The items of a paged list. `page` is given the last page's `next`.
pub fn all_pages<T>(
    page: impl Fn(Option<u64>) -> anyhow::Result<Page<T>>,
) -> impl Iterator<Item = anyhow::Result<T>> {
    let mut items = Vec::new().into_iter();
    let mut next = Some(None);
    iter::from_fn(move || {
        loop {
            if let Some(item) = items.next() {
                return Some(Ok(item));
            }
            match page(next.take()?) {
                Ok(page) => {
                    items = page.items.into_iter();
                    next = page.next.map(Some);
                }
                Err(error) => return Some(Err(error)),
            }
        }
    })
}
