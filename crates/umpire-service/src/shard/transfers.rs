//! Grants, spends and transactions, and the first answers to those that are repeated.

use umpire_api::{GrantRow, GrantsAnswer, RowAnswer, RowStatus, TransactionAnswer};
use umpire_calls::{GrantAll, Transact, Transfer, Transferred};
use umpire_core::{Instant, PlayerId, Refusal, SessionId};
use umpire_economy::{Command, Money, PlayerAnswer, Transaction, TransferKind, events::Note};
use umpire_ledger::{Executed, PastPlayer};

use super::{
    commands::answered_by_writer,
    core::Failure,
    handle::{Answer, Shard, Writer},
    sessions::no_session,
};

enum Outcome {
    Made(Box<PlayerAnswer>),
    /// The first answer has to be folded from the player's history.
    Repeat {
        then: Box<PastPlayer>,
        reversed: bool,
    },
}

impl Writer<'_> {
    fn transfer(
        &mut self,
        player: &PlayerId,
        now: Instant,
        command: Command,
        dry_run: bool,
    ) -> Result<(SessionId, Outcome), Failure> {
        let Executed { records, entry, .. } = self.carry_out(player, now, command, dry_run)?;
        let id = entry.ok_or_else(|| no_session(None))?;
        let ledger = self.ledger();
        if records.is_empty() {
            let reversed = ledger.entry(id)?.is_some_and(|entry| entry.state.money == Money::Reversed);
            return Ok((id, Outcome::Repeat { then: Box::new(ledger.player_after(player, id)?), reversed }));
        }
        if !dry_run {
            return Ok((id, Outcome::Made(Box::new(ledger.answer(player, now)?))));
        }
        let mut state = ledger.player(player)?.cloned().unwrap_or_default();
        records.iter().for_each(|record| state.evolve(record.at, &record.event));
        Ok((id, Outcome::Made(Box::new(state.answer(player, now, ledger.configs_at(now).current())))))
    }
}

impl Writer<'_> {
    fn grant_all(&mut self, mut call: GrantAll) -> Result<GrantsAnswer, Failure> {
        let mut rows = Vec::with_capacity(call.rows.len());
        for row in std::mem::take(&mut call.rows) {
            let new_player = self.ledger().player(&row.player)?.is_none();
            let mut answer =
                RowAnswer { status: RowStatus::Refused, new_player, reversed: false, undone: 0, error: None };
            match self.grant_row(&call, row, &mut answer) {
                Err(Failure::Refused(refusal)) if refusal.retry_after_ms.is_none() => {
                    answer.error = Some(refusal.into())
                }
                other => other?,
            }
            rows.push(answer);
        }
        Ok(GrantsAnswer { rows })
    }

    fn grant_row(
        &mut self,
        call: &GrantAll,
        GrantRow { player, give }: GrantRow,
        answer: &mut RowAnswer,
    ) -> Result<(), Failure> {
        if !call.new_players {
            self.ledger().known_player(&player)?;
        }
        // A grant that was undone may be made again, which takes a request id that is not yet used.
        let mut request_id = call.request_id.clone();
        let mut first = self.ledger().requested(&player, &request_id)?;
        while first.as_ref().is_some_and(|entry| entry.state.undone) {
            answer.undone += 1;
            request_id = format!("{} ({})", call.request_id, answer.undone + 1);
            first = self.ledger().requested(&player, &request_id)?;
        }
        let Note { by, reason, batch, .. } = call.note.clone();
        let kind = TransferKind::Grant;
        let transaction = Box::new(Transaction::one_way(kind, request_id, reason, give));
        let command = Command::Transact { kind, transaction, by, batch };
        self.carry_out(&player, call.now, command, call.dry_run)?;
        answer.status = if first.is_some() { RowStatus::Repeat } else { RowStatus::Done };
        answer.reversed = first.is_some_and(|first| first.state.money == Money::Reversed);
        Ok(())
    }
}

answered_by_writer!(GrantAll => grant_all);

impl Shard {
    async fn transfer(
        &self,
        player: PlayerId,
        now: Instant,
        command: Command,
        dry_run: bool,
    ) -> Result<TransactionAnswer, Refusal> {
        let (id, outcome) =
            self.on_writer(move |writer| writer.transfer(&player, now, command, dry_run)).await?;
        Ok(match outcome {
            Outcome::Made(player) => {
                TransactionAnswer { id, repeat: false, reversed: false, player: *player }
            }
            Outcome::Repeat { then, reversed } => {
                let player = self.repeat_readers.turn().await?.run(|| then.fold()).await?;
                TransactionAnswer { id, repeat: true, reversed, player }
            }
        })
    }
}

impl Answer for Transfer {
    async fn answer(self, shard: &Shard) -> Result<Transferred, Refusal> {
        let Self { player, now, kind, transfer, by, dry_run } = self;
        let made = shard.transfer(player, now, transfer.into_command(kind, by), dry_run).await?;
        Ok(Transferred { player: made.player, repeat: made.repeat, reversed: made.reversed })
    }
}

impl Answer for Transact {
    async fn answer(self, shard: &Shard) -> Result<TransactionAnswer, Refusal> {
        let Self { player, now, transaction, by, dry_run } = self;
        shard
            .transfer(
                player,
                now,
                Command::Transact {
                    kind: TransferKind::Transaction,
                    transaction: Box::new(transaction),
                    by,
                    batch: None,
                },
                dry_run,
            )
            .await
    }
}
