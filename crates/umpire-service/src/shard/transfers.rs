//! Grants, spends and transactions, and the first answers to those that are repeated.

use umpire_economy::{Command, Money};
use umpire_ledger::{Executed, PastPlayer};
use umpire_protocol::{Instant, PlayerId, Refusal, SessionId, api::PlayerAnswer};

use super::{
    core::Failure,
    handle::{Answer, Shard, Writer},
    sessions::no_session,
};
use crate::{
    backend::TransactionAnswer,
    calls::{Transact, Transfer, Transferred},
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
        let made = shard.transfer(player, now, Command::Transfer { kind, transfer, by }, dry_run).await?;
        Ok(Transferred { player: made.player, repeat: made.repeat, reversed: made.reversed })
    }
}

impl Answer for Transact {
    async fn answer(self, shard: &Shard) -> Result<TransactionAnswer, Refusal> {
        let Self { player, now, transaction, by, dry_run } = self;
        shard
            .transfer(player, now, Command::Transact { transaction: Box::new(transaction), by }, dry_run)
            .await
    }
}
