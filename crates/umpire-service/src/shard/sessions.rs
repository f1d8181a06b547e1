//! What the writer knows of one session: its entry, its rules and its ticket.

use umpire_api::{SessionAnswer, StartAnswer, Unsettled, UnsettledSession};
use umpire_calls::OwnedSession;
use umpire_core::{Code, Instant, PlayerId, Refusal, SealedTicket, Secrecy, Seed, SessionId, Setup};
use umpire_economy::{
    Entry,
    events::{OnlineInput, Start},
};

use super::{core::Failure, handle::Writer};

impl Writer<'_> {
    pub(super) fn entry(&mut self, id: Option<SessionId>) -> Result<Entry, Failure> {
        let entry = id.map(|id| self.ledger().entry(id)).transpose()?.flatten();
        Ok(entry.ok_or_else(|| no_session(id))?)
    }

    /// Lacking the rules is this process's fault, so the caller should try again, and no replay is given up for it.
    pub(super) fn secrecy(&self, setup: &Setup, rules: u32) -> Result<Secrecy, Refusal> {
        let found = self.host.catalogue.secrecy(setup.game(), rules);
        found.map_err(|missing| Refusal::unavailable(format!("the shard's owner needs upgrading: {missing}")))
    }

    /// A start's ticket, which is made again each time and never stored, and its hidden seed.
    pub(super) fn seal(
        &self,
        player: &PlayerId,
        started_at: Instant,
        start: &Start,
    ) -> Result<(SealedTicket, Seed), Refusal> {
        let ticket_key = start.ticket_key;
        let keys = self.host.keyring.with_generation(ticket_key);
        let key = keys.ticket_key(ticket_key).ok_or_else(|| keys.lacks(ticket_key))?;
        let sealed =
            key.seal_as(start.ticket_format(), &start.ticket(self.host.identity.ledger, player, started_at));
        let hidden_seed = key.hidden_seed(&sealed);
        Ok((sealed, hidden_seed))
    }

    /// A start's answer.
    pub(super) fn issue(
        &self,
        player: &PlayerId,
        started_at: Instant,
        start: &Start,
    ) -> Result<StartAnswer, Refusal> {
        let (sealed, hidden_seed) = self.seal(player, started_at, start)?;
        let mut answer = self.without_ticket(started_at, start)?;
        answer.ticket = sealed.to_text();
        answer.commitment = hidden_seed.commitment();
        Ok(answer)
    }

    /// What can be said of a start without its key. As the released route has it, the ticket is empty and the
    /// commitment is zeros.
    fn without_ticket(&self, started_at: Instant, start: &Start) -> Result<StartAnswer, Refusal> {
        let hides_seed = self.secrecy(&start.setup, start.rules)?.hides_seed;
        let given = start.given.as_deref().filter(|given| given.player.is_some());
        Ok(StartAnswer {
            session: start.session,
            ticket: String::new(),
            rules: start.rules,
            setup: start.setup.clone(),
            seed: (!hides_seed).then_some(start.seed),
            key: (!umpire_games::is_built_in(start.setup.game()))
                .then(|| umpire_modules::stream_key(&start.seed)),
            board: start.attempt.as_ref().map(|attempt| attempt.of.board.clone()),
            commitment: Seed([0; 32]),
            rewarded: start.rewarded,
            energy_spent: start.charge.as_ref().map_or(0, |charge| charge.energy_spent),
            cost: start.change.amounts.entries().map(|(name, change)| (name.to_owned(), -change)).collect(),
            player: given.and_then(|given| given.player.clone()),
            day: given.map(|given| given.day),
            started_at,
            expires_at: start.expires_at,
        })
    }

    /// A session's receipt, or what is needed to resume it.
    pub(super) fn session(&self, entry: Entry, now: Instant) -> Result<OwnedSession, Failure> {
        let session = entry.as_session()?;
        let owner = entry.player.clone();
        if let Some(receipt) = entry.receipt() {
            return Ok(OwnedSession { owner, session: SessionAnswer::Settled(receipt) });
        }
        let issued = match self.issue(&owner, entry.at, &session.start) {
            Err(behind) if behind.code == Code::Unavailable && self.host.keyring.is_the_ledgers() => {
                return Err(behind.into());
            }
            // Once its key is gone, no replay can arrive for it.
            issued => issued.ok(),
        };
        let status = if entry.state.void {
            Unsettled::Void
        } else if issued.is_none() || now > session.start.expires_at {
            Unsettled::Expired
        } else {
            Unsettled::Open
        };
        let start = match issued {
            Some(start) => start,
            None => self.without_ticket(entry.at, &session.start)?,
        };
        let inputs = (!session.online.is_empty()).then(|| session.committed());
        let replies = session.online.iter().map(OnlineInput::reply_or_null).collect();
        let unsettled = UnsettledSession { status, start, choices: session.choices.clone(), inputs, replies };
        Ok(OwnedSession { owner, session: SessionAnswer::Unsettled(unsettled) })
    }
}

pub(super) fn no_session(id: Option<SessionId>) -> Refusal {
    Refusal::not_found(
        id.map_or("there is no such session".to_owned(), |id| format!("there is no session {id}")),
    )
}
