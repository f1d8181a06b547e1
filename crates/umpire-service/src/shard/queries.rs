//! The requests that only read a shard.

use umpire_economy::Event;
use umpire_ledger::{Record, Span};
use umpire_protocol::{
    Instant, PlayerId, Refusal, SessionId, Status,
    api::{SessionAnswer, Unsettled, UnsettledSession},
};

use super::{
    commands::{no_session, without_ticket},
    writer::{Failure, Reply, Writer},
};
use crate::staff::{Events, JobKind, Page, PlayerQuery, Search, SessionRow, SessionStatus, ShardAnswer};

impl Writer<'_> {
    pub(super) fn session(&mut self, id: SessionId, now: Instant) -> Result<Reply, Failure> {
        let entry = self.entry(Some(id))?;
        let session = entry.as_session()?;
        if let Some(receipt) = entry.receipt() {
            return Ok(Reply::of(&(&entry.player, SessionAnswer::Settled(receipt))));
        }
        // Once its key is gone, no replay can arrive for it.
        let issued = self.issue(&entry.player, entry.at, &session.start).ok();
        let status = match issued.is_none() || now > session.start.expires_at {
            _ if entry.fate.void => Unsettled::Void,
            true => Unsettled::Expired,
            false => Unsettled::Open,
        };
        let start = issued.map_or_else(|| without_ticket(entry.at, &session.start), |(start, _)| start);
        let answer =
            SessionAnswer::Unsettled(UnsettledSession { status, start, choices: session.choices.clone() });
        Ok(Reply::of(&(&entry.player, answer)))
    }

    fn check_known(&mut self, player: &PlayerId) -> Result<(), Failure> {
        match self.owner.ledger.player(player)? {
            Some(_) => Ok(()),
            None => {
                Err(Refusal::not_found(format!("there is no player {:?} in this ledger", player.as_str()))
                    .into())
            }
        }
    }

    pub(super) fn player(
        &mut self,
        player: &PlayerId,
        now: Instant,
        query: PlayerQuery,
    ) -> Result<Reply, Failure> {
        if query.known {
            self.check_known(player)?;
        }
        Ok(match query.at {
            Some(at) => {
                let past = self.owner.ledger.player_at(player, at)?;
                Reply::later(|| past.fold())
            }
            None => Reply::of(&self.owner.ledger.answer(player, now)?),
        })
    }

    pub(super) fn entry_events(&mut self, id: SessionId) -> Result<Reply, Failure> {
        let events = self.owner.ledger.entry_records(id)?;
        if events.is_empty() { Err(no_session(Some(id)).into()) } else { Ok(Reply::of(&Events { events })) }
    }

    pub(super) fn history(&mut self, player: &PlayerId, cursor: Option<u64>) -> Result<Reply, Failure> {
        self.check_known(player)?;
        Ok(Reply::of(&Page::from(self.owner.ledger.history(player, cursor)?)))
    }

    fn row(&mut self, id: SessionId, now: Instant) -> Result<Option<SessionRow>, Failure> {
        Ok(self.owner.ledger.entry(id)?.and_then(|entry| SessionRow::of(&entry, now)))
    }

    pub(super) fn search(&mut self, search: &Search, now: Instant) -> Result<Reply, Failure> {
        let span = Span { since: search.since, until: search.until };
        let page = match &search.player {
            Some(player) => {
                self.check_known(player)?;
                self.owner.ledger.history(player, search.cursor)?
            }
            None => self.owner.ledger.plays(span, search.cursor)?,
        };
        let mut items = Vec::new();
        for record in page.items.iter().filter(|record| span.holds(record.at) && might_match(search, record))
        {
            let row = record.event.entry().map(|id| self.row(id, now)).transpose()?.flatten();
            // A settled session is listed at its settlement, and any other at its start.
            let here =
                |row: &SessionRow| row.arrived_at.is_some() == matches!(record.event, Event::Settled(_));
            items.extend(row.filter(|row| here(row) && matches(search, row)));
        }
        Ok(Reply::of(&Page { items, next: page.next }))
    }

    pub(super) fn reviews(&mut self, cursor: Option<u64>, now: Instant) -> Result<Reply, Failure> {
        let page = self.owner.ledger.review_queue(cursor)?;
        let rows = page.items.into_iter().filter_map(|id| self.row(id, now).transpose());
        Ok(Reply::of(&Page { items: rows.collect::<Result<_, _>>()?, next: page.next }))
    }

    pub(super) fn log(&mut self, cursor: u64) -> Result<Reply, Failure> {
        let commits = self.owner.ledger.commits(cursor)?.items;
        Ok(Reply::of(&commits.iter().map(|commit| commit.bytes()).collect::<Vec<_>>().concat()))
    }

    pub(super) fn shard(&mut self, job: Option<JobKind>) -> Result<Reply, Failure> {
        if let Some(kind) = job
            && !self.jobs.is_running(kind)?
        {
            self.commit().map_err(Failure::Halt)?;
            self.jobs.start(kind, self.owner.ledger.audit()?, self.folder)?;
        }
        let head = self.owner.ledger.head();
        Ok(Reply::of(&ShardAnswer {
            events: head.events,
            end: head.end,
            hash: head.hash_text(),
            job: self.jobs.latest(),
        }))
    }
}

/// Rules out what it can from one record, before the whole session is read.
fn might_match(search: &Search, record: &Record) -> bool {
    use SessionStatus::{Accepted, Expired, Open, Rejected, Void};
    let unsettled = matches!(search.status, Some(Open | Expired | Void));
    match &record.event {
        Event::Started(_) => search.cause.is_none() && (unsettled || search.status.is_none()),
        Event::Settled(settled) => {
            !unsettled
                && search.cause.is_none_or(|cause| settled.verdict.reason == Some(cause))
                && (settled.verdict.status == Status::Rejected
                    || !matches!(search.status, Some(Rejected | Accepted)))
        }
        _ => false,
    }
}

fn matches(search: &Search, row: &SessionRow) -> bool {
    let wants_accepted = search.status == Some(SessionStatus::Accepted);
    search.game.is_none_or(|game| game == row.game)
        && search.status.is_none_or(|status| if wants_accepted { row.accepted } else { status == row.status })
        && (search.cause.is_none() || wants_accepted || search.cause == row.reason)
        && (search.client.is_none() || search.client == row.client)
        && search.payment.is_none_or(|payment| payment == row.payment)
}
