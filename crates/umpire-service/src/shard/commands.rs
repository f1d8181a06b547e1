//! The requests that change a shard.

use umpire_economy::{Command, Entry, Event, Fate, Money, StartCommand, event::Start};
use umpire_games::{
    Game, GameKind, Seed,
    wind::{Choice, Wind, WindEnd},
};
use umpire_ledger::{Executed, Record};
use umpire_protocol::{
    Code, Instant, PlayerId, Refusal, SessionId, Ticket,
    api::{MoveAnswer, Receipt, StartAnswer},
};

use super::writer::{Failure, Reply, Writer};
use crate::{
    message::{Judged, Subject, TransferReply},
    metrics::Count,
    staff::Events,
    system::random,
};

impl Writer<'_> {
    fn make_room(&mut self, bytes: usize) -> Result<(), Failure> {
        if let Some(reason) = self.read_only {
            return Err(Refusal::conflict(reason).into());
        }
        if self.owner.ledger.has_room(bytes) { Ok(()) } else { self.commit().map_err(Failure::Halt) }
    }

    fn execute(
        &mut self,
        player: &PlayerId,
        now: Instant,
        command: Command,
        dry_run: bool,
    ) -> Result<Executed, Failure> {
        let opens_entry = matches!(command, Command::Start(_) | Command::Transfer { .. });
        let check = if opens_entry { u32::from_le_bytes(random()) } else { 0 };
        if dry_run {
            return Ok(self.owner.ledger.rehearse(player, now, check, command)?);
        }
        self.make_room(command.weight())?;
        let executed = self.owner.ledger.execute(player, now, check, command)?;
        executed.records.iter().for_each(|record| Count::of(&record.event, &mut self.counts));
        Ok(executed)
    }

    pub(super) fn entry(&mut self, id: Option<SessionId>) -> Result<Entry, Failure> {
        let entry = id.map(|id| self.owner.ledger.entry(id)).transpose()?.flatten();
        Ok(entry.ok_or_else(|| no_session(id))?)
    }

    /// A start's answer and its hidden seed, from its ticket, which is made again each time and never stored.
    pub(super) fn issue(
        &self,
        player: &PlayerId,
        started_at: Instant,
        start: &Start,
    ) -> Result<(StartAnswer, Seed), Refusal> {
        let &Start { session, rules, ref setup, seed, ticket_key, expires_at, .. } = start;
        let keys = self.keyring.with_generation(ticket_key);
        let key = keys.ticket_key(ticket_key).ok_or_else(|| {
            Refusal::new(
                Code::BadTicket,
                format!(
                    "the ticket of {session} was signed by key {ticket_key}, which this service no longer has"
                ),
            )
        })?;
        let (ledger, player, setup) = (self.identity.ledger, player.clone(), setup.clone());
        let sealed =
            key.seal(&Ticket { ledger, rules, session, player, setup, seed, started_at, expires_at });
        let hidden_seed = key.hidden_seed(&sealed);
        let (ticket, commitment) = (sealed.to_text(), hidden_seed.commitment());
        Ok((StartAnswer { ticket, commitment, ..without_ticket(started_at, start) }, hidden_seed))
    }

    pub(super) fn start(
        &mut self,
        player: &PlayerId,
        now: Instant,
        mut command: StartCommand,
    ) -> Result<Reply, Failure> {
        command.ticket_key = self.keyring.get().active;
        let Executed { records, entry, .. } = self.execute(player, now, Command::Start(command), false)?;
        let entry = Record::fold_entry(records).map_or_else(|| self.entry(entry), Ok)?;
        Ok(Reply::of(&self.issue(player, entry.at, &entry.as_session()?.start)?.0))
    }

    pub(super) fn commit_move(
        &mut self,
        player: &PlayerId,
        now: Instant,
        session: SessionId,
        choices: Vec<Choice>,
    ) -> Result<Reply, Failure> {
        let entry = self.entry(Some(session))?;
        if entry.player != *player {
            return Err(Refusal::new(Code::Forbidden, "that session belongs to another player").into());
        }
        let mut game = Wind::new(&self.issue(player, entry.at, &entry.as_session()?.start)?.1);
        let played =
            choices.iter().take_while(|choice| game.apply(choice.action().at(0)).is_ok()).count() as u8;
        self.execute(player, now, Command::Move { session, choices, played }, false)?;
        Ok(Reply::of(&MoveAnswer {
            slipped: game.end() == Some(WindEnd::Slipped),
            tension: game.score(),
            round: game.round(),
        }))
    }

    pub(super) fn settle_all(&mut self, batch: Vec<Judged>) -> Result<Reply, Failure> {
        let mut receipts = Vec::with_capacity(batch.len());
        for judged in batch {
            receipts.push(match self.settle(judged) {
                Ok(receipt) => Ok(receipt),
                Err(Failure::Refused(refusal)) => Err(refusal),
                Err(halt) => return Err(halt),
            });
        }
        Ok(Reply::of(&receipts))
    }

    fn settle(&mut self, mut judged: Judged) -> Result<Receipt, Failure> {
        let (session, game) = (judged.settle.session, judged.settle.setup.game());
        let open = self
            .owner
            .ledger
            .player(&judged.player)?
            .and_then(|player| player.open_session(session))
            .cloned();
        let terms = match &open {
            Some(terms) => terms,
            None => &self.entry(Some(session))?.as_session()?.terms(),
        };
        if game == GameKind::Wind {
            judged.hold_to(terms.choices.clone())?;
        }
        let records =
            self.execute(&judged.player, judged.arrived_at, Command::Settle(judged.settle), false)?.records;
        let mut fate = Fate::default();
        records.into_iter().for_each(|record| fate.evolve(record.at, record.event));
        if let Some(receipt) = fate.receipt(game, terms.rewarded) {
            self.counts.push(Count::Verdict(game, receipt.status, receipt.reason));
            return Ok(receipt);
        }
        Ok(self.entry(Some(session))?.receipt().ok_or_else(|| no_session(Some(session)))?)
    }

    pub(super) fn transfer(
        &mut self,
        player: &PlayerId,
        now: Instant,
        command: Command,
        dry_run: bool,
    ) -> Result<Reply, Failure> {
        let Executed { records, entry, .. } = self.execute(player, now, command, dry_run)?;
        let ledger = &mut self.owner.ledger;
        if let Some(first) = entry.filter(|_| records.is_empty()) {
            let reversed = ledger.entry(first)?.is_some_and(|entry| entry.fate.money == Money::Reversed);
            let past = ledger.player_after(player, first)?;
            return Ok(Reply::later(move || {
                Ok(TransferReply { player: past.fold()?, repeat: true, reversed })
            }));
        }
        let player = if dry_run {
            let mut state = ledger.player(player)?.cloned().unwrap_or_default();
            records.iter().for_each(|record| state.evolve(record.at, &record.event));
            state.answer(player, now, ledger.config())
        } else {
            ledger.answer(player, now)?
        };
        Ok(Reply::of(&TransferReply { player, repeat: false, reversed: false }))
    }

    pub(super) fn amend(
        &mut self,
        subject: Subject,
        now: Instant,
        command: Command,
        dry_run: bool,
    ) -> Result<Reply, Failure> {
        let player = match subject {
            Subject::Player(player) => player,
            Subject::Entry(id) => self.entry(Some(id))?.player,
        };
        Ok(Reply::of(&Events { events: self.execute(&player, now, command, dry_run)?.records }))
    }

    pub(super) fn undecodable(
        &mut self,
        now: Instant,
        detail: String,
        size: u64,
        start: &[u8],
    ) -> Result<Reply, Failure> {
        self.make_room(2 * start.len() + detail.len() + 128)?;
        self.owner.ledger.record(now, None, Event::Undecodable { detail, size, hex: hex::encode(start) })?;
        self.counts.push(Count::Undecodable);
        Ok(Reply::of(&()))
    }
}

/// What can be said of a start without its key: the ticket is empty, and the commitment is zeros.
pub(super) fn without_ticket(started_at: Instant, start: &Start) -> StartAnswer {
    let game = start.setup.game();
    StartAnswer {
        session: start.session,
        ticket: String::new(),
        rules: start.rules,
        game,
        setup: start.setup.clone(),
        seed: (game != GameKind::Wind).then_some(start.seed),
        commitment: Seed([0; 32]),
        rewarded: start.rewarded,
        energy_spent: start.charge.as_ref().map_or(0, |charge| charge.energy_spent),
        started_at,
        expires_at: start.expires_at,
    }
}

pub(super) fn no_session(id: Option<SessionId>) -> Refusal {
    Refusal::not_found(
        id.map_or("there is no such session".to_owned(), |id| format!("there is no session {id}")),
    )
}
