//! The calls that change a shard. All their work is done on the writer.

use std::time::Duration;

use umpire_api::{MoveAnswer, StartAnswer};
use umpire_calls::{
    Amend, Amendment, DeadLetter, Done, Judged, Move, Pause, Receipts, Records, SettleAll, Start,
    StartChallenge, wire::Fallible,
};
use umpire_core::{
    Catalogue, Choice, Code, Context, InputLog, Instant, Opening, Played, PlayerId, Refusal, Replay,
};
use umpire_economy::{
    Command, Correction, EntryState, Event, Receipt, Replayed, Settle, StartCommand, TransferKind,
    check_is_current, events::Note,
};
use umpire_ledger::{Executed, Record};

use super::{
    core::{Failure, Host},
    handle::{Answer, Shard, Writer},
    sessions::no_session,
};
use crate::host::{metrics::Count, system::random};

/// Long enough for another process to read the last commits and publish its own.
const PAUSE: Duration = Duration::from_millis(500);
pub(super) const ROOM_FOR_NOTE: usize = 8 << 10;

impl Writer<'_> {
    pub(super) fn check_writable(&self) -> Result<(), Refusal> {
        self.host.read_only.as_deref().map_or(Ok(()), |reason| Err(Refusal::conflict(reason)))
    }

    /// Executes a command, or in a dry run only says what it would record.
    pub(super) fn carry_out(
        &mut self,
        player: &PlayerId,
        now: Instant,
        command: Command,
        dry_run: bool,
    ) -> Result<Executed, Failure> {
        let opens_entry = matches!(command, Command::Start(_) | Command::Transact { .. });
        let check = if opens_entry { u32::from_le_bytes(random()) } else { 0 };
        if dry_run {
            return Ok(self.ledger().dry_run(player, now, check, command)?);
        }
        self.check_writable()?;
        let executed = self.execute(player, now, check, command)?;
        executed.records.iter().for_each(|record| Count::of(&record.event, &mut self.host.counts));
        Ok(executed)
    }

    fn start(&mut self, call: Start) -> Result<StartAnswer, Failure> {
        self.start_with(call, Opening::default())
    }

    fn start_challenge(&mut self, StartChallenge { start }: StartChallenge) -> Result<StartAnswer, Failure> {
        self.start(start)
    }

    fn start_command(&self, call: &Start, opening: Opening) -> Command {
        let &Start { request, rules, ref setup, seed, ref client, .. } = call;
        let (setup, client, ticket_key) = (setup.clone(), client.clone(), self.host.keyring.get().active);
        let challenge = call.challenge.clone();
        Command::Start(StartCommand { request, rules, setup, seed, ticket_key, client, opening, challenge })
    }

    /// Whether a start has been answered before.
    pub(super) fn is_repeat(&mut self, call: &Start) -> Result<bool, Failure> {
        match self.carry_out(&call.player, call.now, self.start_command(call, Opening::default()), true) {
            Err(Failure::Refused(_)) => Ok(false),
            executed => Ok(executed?.records.is_empty()),
        }
    }

    pub(super) fn start_with(&mut self, call: Start, opening: Opening) -> Result<StartAnswer, Failure> {
        // A gateway may be newer than this process. Nothing is charged for a game that couldn't be settled here.
        self.secrecy(&call.setup, call.rules)?;
        let command = self.start_command(&call, opening);
        let Start { player, now, .. } = call;
        let Executed { records, entry, .. } = self.carry_out(&player, now, command, false)?;
        let entry = Record::fold_entry(records).map_or_else(|| self.entry(entry), Ok)?;
        Ok(self.issue(&player, entry.at, &entry.as_session()?.start)?)
    }

    fn commit_move(&mut self, Move { player, now, session, choices }: Move) -> Result<MoveAnswer, Failure> {
        let entry = self.entry(Some(session))?;
        if entry.player != player {
            return Err(Refusal::new(Code::Forbidden, "that session belongs to another player").into());
        }
        let start = &entry.as_session()?.start;
        let game = start.setup.game();
        if !self.secrecy(&start.setup, start.rules)?.commits_moves {
            return Err(Refusal::conflict(format!("{game} has no moves to commit")).into());
        }
        let ruleset = self.host.catalogue.get(game, start.rules).map_err(Refusal::from)?;
        let (_, hidden_seed) = self.seal(&player, entry.at, start)?;
        let Played { outcome, invalid, .. } =
            Played::new(ruleset, &hidden_seed, &start.setup, &InputLog::of_choices(&choices))?;
        let played = invalid.map_or(choices.len(), |invalid| invalid.index) as u8;
        let fact = |name| ruleset.fact(&outcome, name).unwrap_or(0);
        let answer = MoveAnswer {
            slipped: fact("slipped") == 1,
            tension: outcome.score(),
            round: fact("rounds") as u32,
        };

        self.carry_out(&player, now, Command::Move { session, choices, played }, false)?;
        Ok(answer)
    }

    fn settle_all(&mut self, SettleAll { replays }: SettleAll) -> Result<Receipts, Failure> {
        let mut receipts = Vec::with_capacity(replays.len());
        for judged in replays {
            receipts.push(Fallible(match self.settle(judged) {
                Ok(receipt) => Ok(receipt),
                Err(Failure::Refused(refusal)) => Err(refusal),
                Err(halt) => return Err(halt),
            }));
        }
        Ok(Receipts { receipts })
    }

    fn settle(&mut self, mut judged: Judged) -> Result<Receipt, Failure> {
        self.ledger().check_not_erased(&judged.player)?;
        judged.settle.summary = judged.summary.take();
        let session = judged.settle.session;
        let game = judged.settle.setup.game().clone();
        let open =
            self.ledger().player(&judged.player)?.and_then(|player| player.open_session(session)).cloned();
        let terms = match open {
            Some(terms) => terms,
            None => self.entry(Some(session))?.as_session()?.terms(),
        };
        check_is_current(terms.online_inputs == judged.online_inputs)?;
        self.check_save(&judged.player, judged.save.as_deref())?;
        judged.settle.save = judged.save.take();
        if self.secrecy(&judged.settle.setup, judged.rules)?.commits_moves {
            check_against_moves(&mut judged, &self.host.catalogue, terms.choices)?;
        }
        let executed =
            self.carry_out(&judged.player, judged.arrived_at, Command::Settle(judged.settle), false)?;
        let mut state = EntryState::default();
        executed.records.into_iter().for_each(|record| state.evolve(record.at, record.event));
        if let Some(receipt) = state.into_receipt(game.clone(), terms.rewarded) {
            self.host.counts.push(Count::Verdict(game, receipt.status, receipt.reason));
            return Ok(receipt);
        }
        Ok(self.entry(Some(session))?.receipt().ok_or_else(|| no_session(Some(session)))?)
    }

    fn amend(&mut self, Amend { now, amendment, note, request, dry_run }: Amend) -> Result<Records, Failure> {
        let is_ban = matches!(amendment, Amendment::Freeze { .. } | Amendment::Erase { .. });
        let now = if is_ban { self.ledger().time_of_ban(now) } else { now };
        let note = Note { request, ..note };
        let asked = note.clone();
        let (player, command) = match amendment {
            Amendment::Correct { entry: session, correction, outcome, save } => {
                let player = self.entry(Some(session))?.player;
                self.check_save(&player, save.as_deref())?;
                (player, Command::Correct { session, correction, note, replayed: Replayed { outcome, save } })
            }
            Amendment::SetSave { player, game, save } => {
                self.ledger().known_player(&player)?;
                (player, Command::SetSave { game, save, note })
            }
            Amendment::SetName { player, name } => (player, Command::SetName { name, note }),
            Amendment::ReverseOwn { entry: session } => {
                let entry = self.entry(Some(session))?;
                if !matches!(&entry.transfer, Some((TransferKind::Transaction, made)) if made.note.by == note.by)
                {
                    return Err(Refusal::new(
                        Code::Forbidden,
                        "a backend may reverse only its own transactions",
                    )
                    .into());
                }
                (
                    entry.player,
                    Command::Correct {
                        session,
                        correction: Correction::Reverse,
                        note,
                        replayed: Replayed::default(),
                    },
                )
            }
            Amendment::Flag { session, signal } => {
                (self.entry(Some(session))?.player, Command::Flag { session, signal, note })
            }
            Amendment::Freeze { player, frozen, until } => (player, Command::Freeze { frozen, until, note }),
            Amendment::Note { player } => {
                self.ledger().known_player(&player)?;
                (player, Command::Note { note })
            }
            Amendment::ResetClocks { player } => (player, Command::ResetClocks { note }),
            Amendment::Erase { player } => return self.erase(&player, now, note, dry_run),
        };
        let records = match self.ledger().first_answer(&player, &asked)? {
            Some(records) => records,
            None => self.carry_out(&player, now, command, dry_run)?.records,
        };
        Ok(Records { records, next: None })
    }

    fn erase(
        &mut self,
        player: &PlayerId,
        now: Instant,
        note: Note,
        dry_run: bool,
    ) -> Result<Records, Failure> {
        self.make_room(ROOM_FOR_NOTE)?;
        let erasure = self.ledger().erasure_of(now, player, note)?;
        if let Some(erasure) = erasure.clone().filter(|_| !dry_run) {
            self.check_writable()?;
            self.commit_erasure(erasure)?;
        }
        Ok(Records { records: erasure.into_iter().collect(), next: None })
    }

    fn dead_letter(&mut self, DeadLetter { now, detail, size, start }: DeadLetter) -> Result<Done, Failure> {
        self.check_writable()?;
        self.make_room(2 * start.len() + detail.len() + 128)?;
        self.ledger().record(now, None, Event::Undecodable { detail, size, hex: hex::encode(start) })?;
        self.host.counts.push(Count::Undecodable);
        Ok(Done {})
    }

    fn pause(&mut self, _: Pause) -> Result<Done, Failure> {
        self.commit()?;
        self.host.sleep(PAUSE);
        Ok(Done {})
    }
}

macro_rules! answered_by_writer {
    ($($call:ident => $method:ident),+) => {$(
        impl Answer for $call {
            async fn answer(self, shard: &Shard) -> Result<Self::Reply, Refusal> {
                shard.on_writer(|writer| writer.$method(self)).await
            }
        }
    )+};
}

pub(super) use answered_by_writer;

answered_by_writer!(Start => start, Move => commit_move, SettleAll => settle_all);
answered_by_writer!(StartChallenge => start_challenge, DeadLetter => dead_letter, Pause => pause);

impl Answer for Amend {
    async fn answer(self, shard: &Shard) -> Result<Records, Refusal> {
        if let Amendment::Correct { entry, .. } = self.amendment {
            shard.read_board_histories(vec![entry]).await?;
        }
        shard.on_writer(|writer| writer.amend(self)).await
    }
}

/// Judges a replay again, against the committed choices, which only the shard knows.
fn check_against_moves(
    judged: &mut Judged,
    catalogue: &Catalogue,
    choices: Vec<Choice>,
) -> Result<(), Refusal> {
    let settle = &mut judged.settle;
    let mut context = Context::timed(settle.started_at, judged.expires_at, judged.arrived_at);
    context.choices = Some(choices);
    // Moves are committed only where the player can't see what they lead to, so the seed is the hidden one.
    let Settle { setup, inputs, claim, hidden_seed: seed, .. } = settle.clone();
    let replay = Replay { rules: judged.rules, seed, setup, inputs, claim, context: Some(context) };
    settle.verdict = umpire_core::verify(catalogue, &replay)?;
    Ok(())
}
