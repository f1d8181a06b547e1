//! Settles a replay whose rules know the player, keep a save or have online inputs.
//!
//! `settle` runs on the save as it is now. If another device changes that first, only `settle` runs again.

use umpire_calls::Judged;
use umpire_core::{Refusal, Replay, SessionId};
use umpire_economy::{Receipt, events::SaveChange};
use umpire_modules::{Ending, Module, after_settling};

use super::judge::{Arrived, settle_alone};
use crate::cluster::modules::{Judgement, Modules, Snapshot, Tries, Turn};

/// What a log came to, beside so many online inputs.
struct Played {
    online_inputs: u32,
    judgement: Judgement,
    ending: Option<Ending>,
}

impl Arrived {
    /// The replay that stands for a session which expired after an online input.
    pub(crate) fn of_abandoned(modules: &Modules, snapshot: &Snapshot) -> Self {
        let Snapshot { player, started_at, session, hidden_seed, .. } = snapshot;
        Self {
            ticket: session.start.ticket(modules.router.identity.ledger, player, *started_at),
            hidden_seed: *hidden_seed,
            inputs: session.committed(),
            claim: None,
            at: session.start.expires_at,
            needs_session: true,
        }
    }

    /// Judges and settles it. It is refused if `most_waiting` of its player's plays are waiting.
    pub(crate) async fn settle_in_session(
        self,
        modules: &Modules,
        most_waiting: usize,
    ) -> Result<Receipt, Refusal> {
        let module = &self.module(modules).await?;
        let (mut replay, mut session) = self.into_replay(module)?;
        // The turn is held until the save is stored, so one player's replays in one process never make each other stale.
        let turn = modules.turn(&session.player, most_waiting).await?;
        let mut earlier: Option<Played> = None;
        let mut tries = Tries::default();
        loop {
            let snapshot = modules.snapshot(session.id).await?;
            let online_inputs = snapshot.session.online.len() as u32;
            let known = snapshot.context();
            // Walking away would have settled this very log, so sending it late must not be worse.
            if online_inputs > 0
                && known.as_ref().and_then(|known| known.committed.as_ref()) == Some(&replay.inputs)
            {
                session.arrived_at = session.arrived_at.min(snapshot.session.start.expires_at);
            }
            let context = replay.context.get_or_insert_default();
            context.arrived_at = Some(session.arrived_at);
            context.session = known.map(Box::new);
            let module = module.for_replay(&replay);
            let played = match earlier.take().filter(|played| played.online_inputs == online_inputs) {
                Some(played) => played,
                None => play(modules, &module, (session.id, online_inputs), &replay, &turn).await?,
            };
            let Judgement { mut verdict, summary, arrived_at } = played.judgement.clone();
            let mut save = None;
            if let Some(ending) = &played.ending {
                let after;
                (verdict, after) =
                    after_settling(verdict, module.settle_soon(&replay.seed, &replay.setup, ending).await)?;
                save = Some(SaveChange::new(replay.setup.game(), snapshot.save, after));
            }
            session.arrived_at = arrived_at.unwrap_or(session.arrived_at);
            let judged =
                Judged { online_inputs, ..session.clone().judged(replay.clone(), verdict, summary, save) };
            let receipt = settle_alone(judged, &modules.router).await;
            if !tries.again(&receipt) {
                return receipt;
            }
            earlier = Some(played);
        }
    }
}

async fn play(
    modules: &Modules,
    module: &Module,
    (session, online_inputs): (SessionId, u32),
    replay: &Replay,
    turn: &Turn,
) -> Result<Played, Refusal> {
    let judgement = modules.judge(module, session, replay, turn).await?;
    // Only a rejected play's committed log has still to be played.
    let ending = if judgement.verdict.reason.is_some() && online_inputs > 0 {
        let (copy, verdict) = (replay.clone(), judgement.verdict.clone());
        modules
            .timed(module)
            .await
            .on_thread(&replay.inputs, move |module| module.ending(&copy, &verdict))
            .await?
    } else {
        module.ending(replay, &judgement.verdict)?
    };
    Ok(Played { online_inputs, judgement, ending })
}
