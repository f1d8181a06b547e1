//! From a replay and its ticket to a verdict. It needs the keys and the catalogue, and no other state.

use umpire_core::{Catalogue, Choice, Claim, Context, InputLog, Instant, Refusal, Replay, Seed, Ticket};
use umpire_economy::Settle;

use crate::{calls::Judged, cluster::modules::Modules};

/// A replay whose ticket has been opened.
pub struct Arrived {
    pub ticket: Ticket,
    pub hidden_seed: Seed,
    pub inputs: InputLog,
    pub claim: Option<Claim>,
    pub at: Instant,
}

impl Arrived {
    /// Judges it, on this thread.
    pub fn judge(self, catalogue: &Catalogue) -> Result<Judged, Refusal> {
        let Self { ticket, hidden_seed, inputs, claim, at: arrived_at } = self;
        let Ticket { rules, session, player, setup, seed, started_at, expires_at, .. } = ticket;
        let seed = if catalogue.secrecy(setup.game(), rules)?.hides_seed { hidden_seed } else { seed };
        let inputs = inputs.in_names_of(catalogue.get(setup.game(), rules)?.manifest())?;
        let context = Some(Context::timed(started_at, expires_at, arrived_at));
        let replay = Replay { rules, seed, setup, inputs, claim, context };
        let verdict = umpire_core::verify(catalogue, &replay)?;
        let Replay { setup, inputs, claim, .. } = replay;
        let settle = Settle { session, setup, started_at, inputs, claim, hidden_seed, verdict };
        Ok(Judged { player, rules, arrived_at, expires_at, settle })
    }

    /// Judges it, on the modules' threads if its game is a module's.
    pub(crate) async fn judge_with(self, modules: &Modules) -> Result<Judged, Refusal> {
        if modules.built_in.has(self.ticket.setup.game()) {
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
        let Settle { setup, inputs, claim, hidden_seed: seed, .. } = settle.clone();
        let replay = Replay { rules: self.rules, seed, setup, inputs, claim, context: Some(context) };
        settle.verdict = umpire_core::verify(catalogue, &replay)?;
        Ok(())
    }
}
