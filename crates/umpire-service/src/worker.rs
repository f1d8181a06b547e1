//! A worker's one job: from a replay and its ticket to a verdict. It needs the keys and no other state.

use umpire_economy::Settle;
use umpire_games::{GameKind, Input, Seed, wind::Choice};
use umpire_protocol::{Claim, Context, Instant, PackedLog, Refusal, Replay, Ticket};

use crate::message::Judged;

/// Judges the replay of an opened ticket.
pub fn judge(
    ticket: Ticket,
    hidden_seed: Seed,
    inputs: Vec<Input>,
    claim: Option<Claim>,
    arrived_at: Instant,
) -> Result<Judged, Refusal> {
    let Ticket { rules, session, player, setup, seed, started_at, expires_at, .. } = ticket;
    let seed = if setup.game() == GameKind::Wind { hidden_seed } else { seed };
    let mut replay = Replay::new(seed, setup, inputs);
    (replay.rules, replay.claim, replay.context) =
        (rules, claim, Some(Context::timed(started_at, expires_at, arrived_at)));
    let verdict = umpire_verify::verify(&replay)?;
    // Packed afresh, so that the same inputs are the same bytes however they were sent.
    let inputs = PackedLog::pack(&replay.inputs);
    let settle = Settle {
        session,
        setup: replay.setup,
        started_at,
        inputs,
        claim: replay.claim,
        hidden_seed,
        verdict,
    };
    Ok(Judged { player, rules, arrived_at, expires_at, settle })
}

impl Judged {
    /// Judges a Wind replay again, against the committed choices, which only the shard knows.
    pub(crate) fn hold_to(&mut self, choices: Vec<Choice>) -> Result<(), Refusal> {
        let settle = &mut self.settle;
        let mut context = Context::timed(settle.started_at, self.expires_at, self.arrived_at);
        context.choices = Some(choices);
        let mut replay = Replay::new(settle.hidden_seed, settle.setup.clone(), settle.inputs.unpack()?);
        (replay.rules, replay.claim, replay.context) = (self.rules, settle.claim.clone(), Some(context));
        settle.verdict = umpire_verify::verify(&replay)?;
        Ok(())
    }
}
