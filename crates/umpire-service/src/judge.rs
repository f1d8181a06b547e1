//! From a replay and its ticket to a verdict. It needs the keys and the catalogue, and no other state.

use umpire_core::{Claim, Context, Instant, PackedLog, Refusal, Replay, Ticket};
use umpire_economy::Settle;
use umpire_games::{Input, Seed, catalogue::Catalogue, wind::Choice};

use crate::{calls::Judged, modules::Modules};

/// A replay's inputs, in whichever form is at hand.
pub enum Inputs {
    BuiltIn(Vec<Input>),
    Packed(PackedLog),
}

impl Inputs {
    pub(crate) fn packed(self) -> PackedLog {
        match self {
            Self::BuiltIn(inputs) => PackedLog::pack(&inputs),
            Self::Packed(log) => log,
        }
    }
}

/// A replay whose ticket has been opened.
pub struct Arrived {
    pub ticket: Ticket,
    pub hidden_seed: Seed,
    pub inputs: Inputs,
    pub claim: Option<Claim>,
    pub at: Instant,
}

impl Arrived {
    /// Judges it, on this thread.
    pub fn judge(self, catalogue: &Catalogue) -> Result<Judged, Refusal> {
        let Self { ticket, hidden_seed, inputs, claim, at: arrived_at } = self;
        let Ticket { rules, session, player, setup, seed, started_at, expires_at, .. } = ticket;
        let seed = if catalogue.secrecy(&setup, rules)?.hides_seed { hidden_seed } else { seed };
        let mut replay = match inputs {
            Inputs::BuiltIn(inputs) => Replay::new(seed, setup, inputs),
            Inputs::Packed(log) => Replay::unpacked(rules, seed, setup, &log)?,
        };
        replay.rules = rules;
        replay.claim = claim;
        replay.context = Some(Context::timed(started_at, expires_at, arrived_at));
        let verdict = umpire_verify::verify_with(catalogue, &replay)?;
        // Packed afresh, so that the same inputs are the same bytes however they were sent.
        let inputs = PackedLog::of(replay.log());
        let Replay { setup, claim, .. } = replay;
        let settle = Settle { session, setup, started_at, inputs, claim, hidden_seed, verdict };
        Ok(Judged { player, rules, arrived_at, expires_at, settle })
    }

    /// Judges it, on the modules' threads if its game is a module's.
    pub(crate) async fn judge_with(self, modules: &Modules) -> Result<Judged, Refusal> {
        if !modules.built_in.needs_module(&self.ticket.setup) {
            return self.judge(&modules.built_in);
        }
        let Ticket { player, setup, rules, .. } = self.ticket.clone();
        modules.with_rules(&player, &setup, rules, |catalogue| self.judge(catalogue)).await
    }
}

impl Judged {
    /// Judges the replay again, against the committed choices, which only the shard knows.
    pub(crate) fn check_against_moves(
        &mut self,
        catalogue: &Catalogue,
        choices: Vec<Choice>,
    ) -> Result<(), Refusal> {
        let settle = &mut self.settle;
        let mut context = Context::timed(settle.started_at, self.expires_at, self.arrived_at);
        context.choices = Some(choices);
        // Moves are committed only where the player can't see what they lead to, so the seed is the hidden one.
        let mut replay =
            Replay::unpacked(self.rules, settle.hidden_seed, settle.setup.clone(), &settle.inputs)?;
        replay.claim = settle.claim.clone();
        replay.context = Some(context);
        settle.verdict = umpire_verify::verify_with(catalogue, &replay)?;
        Ok(())
    }
}
