//! From a replay and its ticket to a verdict. Most need the keys and the catalogue, and no other state.

use umpire_calls::{Judged, SettleAll};
use umpire_core::{
    Catalogue, Claim, Context, InputLog, Instant, PlaySummary, PlayerId, Refusal, Replay, Ruleset, Seed,
    SessionId, Ticket, Verdict,
};
use umpire_economy::{Receipt, Settle, events::SaveChange};
use umpire_modules::Module;

use crate::{
    cluster::{
        modules::{Judgement, Modules},
        router::Router,
    },
    host::system::now,
};

/// After this a replay whose build is missing, or whose runners are all killed, goes to review.
const LONGEST_WAIT_FOR_RUNNER_MS: i64 = 86_400_000;

/// A replay whose ticket has been opened.
pub struct Arrived {
    pub ticket: Ticket,
    pub hidden_seed: Seed,
    pub inputs: InputLog,
    pub claim: Option<Claim>,
    pub at: Instant,
    /// Whether it must be settled by `settle_in_session`, as its ticket says.
    pub needs_session: bool,
}

impl Arrived {
    /// Judges it, on this thread.
    pub fn judge(self, catalogue: &Catalogue) -> Result<Judged, Refusal> {
        let ruleset = catalogue.get(self.ticket.setup.game(), self.ticket.rules)?;
        let (replay, session) = self.into_replay(ruleset)?;
        let verdict = umpire_core::verify(catalogue, &replay)?;
        Ok(session.judged(replay, verdict, None, None))
    }

    /// The same for a built-in game. The runners are told, because slow plays leave a core free while quick ones arrive.
    pub(crate) fn judge_built_in(self, modules: &Modules) -> Result<Judged, Refusal> {
        modules.runners.note_quick_play();
        self.judge(&modules.built_in)
    }

    /// Judges it, in a runner if its game is a module's. It is refused if `most_waiting` of its player's plays are.
    pub(crate) async fn judge_with(self, modules: &Modules, most_waiting: usize) -> Result<Judged, Refusal> {
        if modules.built_in.has(self.ticket.setup.game()) {
            return self.judge_built_in(modules);
        }
        let module = &self.module(modules).await?;
        let (replay, mut session) = self.into_replay(module)?;
        let turn = modules.turn(&session.player, most_waiting).await?;
        let Judgement { verdict, summary, arrived_at } =
            modules.judge(module, session.id, &replay, &turn).await?;
        session.arrived_at = arrived_at.unwrap_or(session.arrived_at);
        Ok(session.judged(replay, verdict, summary, None))
    }

    /// The published rules that judge it.
    pub(super) async fn module(&self, modules: &Modules) -> Result<Module, Refusal> {
        let module = &modules.version(self.ticket.setup.game(), Some(self.ticket.rules)).await?.module;
        // Without a queue it is the client that tries again, and a copy that comes too late has nothing to wait for.
        let is_overdue = self.at > self.ticket.expires_at || now() - self.at > LONGEST_WAIT_FOR_RUNNER_MS;
        Ok(if is_overdue { module.without_waiting() } else { module.clone() })
    }

    pub(super) fn into_replay(self, ruleset: &dyn Ruleset) -> Result<(Replay, Session), Refusal> {
        let Self { ticket, hidden_seed, inputs, claim, at: arrived_at, .. } = self;
        let Ticket { rules, session: id, player, setup, seed, started_at, expires_at, .. } = ticket;
        let manifest = ruleset.manifest();
        let seed = if manifest.secrecy.hides_seed { hidden_seed } else { seed };
        let context = Some(Context::timed(started_at, expires_at, arrived_at));
        let replay = Replay { rules, seed, setup, inputs: inputs.in_names_of(manifest)?, claim, context };
        Ok((replay, Session { id, player, hidden_seed, started_at, expires_at, arrived_at }))
    }
}

/// What settling needs beside the replay and its verdict.
#[derive(Clone)]
pub(super) struct Session {
    pub(super) id: SessionId,
    pub(super) player: PlayerId,
    hidden_seed: Seed,
    started_at: Instant,
    expires_at: Instant,
    pub(super) arrived_at: Instant,
}

impl Session {
    pub(super) fn judged(
        self,
        replay: Replay,
        verdict: Verdict,
        summary: Option<PlaySummary>,
        save: Option<Box<SaveChange>>,
    ) -> Judged {
        let Self { id: session, player, hidden_seed, started_at, expires_at, arrived_at } = self;
        let Replay { rules, setup, inputs, claim, .. } = replay;
        let summary = summary.map(Box::new);
        let mut settle =
            Settle { session, setup, started_at, inputs, claim, hidden_seed, verdict, summary, save };
        settle.trim();
        Judged {
            player,
            rules,
            arrived_at,
            expires_at,
            summary: settle.summary.take(),
            save: settle.save.take(),
            online_inputs: 0,
            settle,
        }
    }
}

/// Settles one replay by itself.
pub(crate) async fn settle_alone(judged: Judged, router: &Router) -> Result<Receipt, Refusal> {
    let slot = judged.settle.session.slot;
    let receipt = router.ask_slot(slot, SettleAll { replays: vec![judged] }).await?.receipts.pop();
    receipt.ok_or_else(|| Refusal::unavailable("the shard gave no receipt"))?.0
}
