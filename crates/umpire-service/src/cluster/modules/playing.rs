//! The service's three reasons to play a module: a start, a verdict, and the accepting of a play whose rules failed.
//!
//! Most starts and verdicts take a moment, in a batch. Any other gets a thread and a runner to itself.

use std::{
    collections::VecDeque,
    sync::{Arc, Mutex},
    time::{Duration, Instant},
};

use tokio::sync::OnceCell;
use umpire_core::{
    InputLog, Outcome, PlaySummary, Played, PlayerId, Refusal, Replay, Ruleset, Seed, SessionId, Setup,
    Verdict, binary, verdict_on,
};
use umpire_modules::{Module, on_thread};

use super::{MOST_REQUESTS_OF_PLAYER, Modules};
use crate::host::system::lock;

/// A client may have given up on a verdict that took this long, so it is kept for the retry.
const SLOW: Duration = Duration::from_secs(1);
const MOST_KEPT: usize = 256;

/// What playing a replay came to.
#[derive(Clone)]
pub(crate) struct Judgement {
    pub(crate) verdict: Verdict,
    pub(crate) summary: PlaySummary,
    /// Of the copy that was played, which for a retry is an earlier one.
    pub(crate) arrived_at: Option<umpire_core::Instant>,
}

/// The latest results that took long to get, by session.
#[derive(Default)]
pub(super) struct SlowResults {
    judgements: Mutex<VecDeque<(SessionId, blake3::Hash, Judgement)>>,
    outcomes: Mutex<VecDeque<(SessionId, Arc<OnceCell<Outcome>>)>>,
}

fn keep<T>(recent: &mut VecDeque<T>, item: T) {
    recent.truncate(MOST_KEPT - 1);
    recent.push_front(item);
}

fn digest(replay: &Replay) -> blake3::Hash {
    blake3::hash(&binary::encode(&(&replay.inputs, &replay.claim)))
}

fn arrival(replay: &Replay) -> Option<umpire_core::Instant> {
    replay.context.as_ref()?.arrived_at
}

impl SlowResults {
    /// A copy that arrived sooner than the one that was played may have been in time, and so is judged for itself.
    fn judgement_of(&self, session: SessionId, replay: &Replay) -> Option<Judgement> {
        let judgements = lock(&self.judgements);
        let is_for_it = |(id, hash, judgement): &&(_, _, Judgement)| {
            *id == session && judgement.arrived_at <= arrival(replay) && *hash == digest(replay)
        };
        judgements.iter().find(is_for_it).map(|(.., judgement)| judgement.clone())
    }

    fn outcome_of(&self, session: SessionId) -> Arc<OnceCell<Outcome>> {
        let mut outcomes = lock(&self.outcomes);
        if let Some((_, cell)) = outcomes.iter().find(|(id, _)| *id == session) {
            return cell.clone();
        }
        let cell = Arc::<OnceCell<Outcome>>::default();
        keep(&mut outcomes, (session, cell.clone()));
        cell
    }
}

impl Judgement {
    fn of(module: &Module, replay: &Replay, played: Played) -> Result<Self, Refusal> {
        let summary = played.summary();
        Ok(Self { verdict: verdict_on(module, replay, played)?, summary, arrived_at: arrival(replay) })
    }
}

impl Modules {
    /// A module with the time that the config gives it. While shard 0 is down, that is the last that was heard of.
    async fn timed(&self, module: &Module) -> Module {
        let (games, _) = self.list().await;
        let listed = games.items.iter().find(|item| item.version.game == module.manifest().game);
        module.with_seconds(listed.and_then(|item| item.seconds))
    }

    /// The fault, if a game's rules fail on a setup. It is refused if they refuse it.
    pub(crate) async fn fault_of_deal(
        &self,
        player: &PlayerId,
        setup: &Setup,
        rules: u32,
        seed: Seed,
    ) -> Result<Option<String>, Refusal> {
        if self.built_in.has(setup.game()) {
            return Ok(self.built_in.get(setup.game(), rules)?.deal(&seed, setup)?.fault());
        }
        let module = &self.version(setup.game(), Some(rules)).await?.module;
        let turn = self.turns_to_start.take(player, MOST_REQUESTS_OF_PLAYER).await?;
        if module.deals_in_batch(&seed, setup).await {
            return Ok(None);
        }
        let setup = setup.clone();
        let deal = move |module: Module| {
            // The turn lasts as long as the play, even if its client has gone.
            let _turn = &turn;
            module.fault_of_deal(&seed, &setup)
        };
        self.timed(module).await.on_thread(&InputLog::default(), deal).await
    }

    /// Judges a replay in its player's turn. A retry waits for its turn behind the first copy, and then has its result.
    pub(crate) async fn judge(
        &self,
        module: &Module,
        (player, session): (&PlayerId, SessionId),
        replay: &Replay,
        most_waiting: usize,
    ) -> Result<Judgement, Refusal> {
        let began = Instant::now();
        let _turn = self.turns.take(player, most_waiting).await?;
        if let Some(judgement) = self.slow_results.judgement_of(session, replay) {
            return Ok(judgement);
        }
        if let Some(play) = module.play_in_batch(replay).await {
            return Judgement::of(module, replay, play.into_played(None));
        }
        let copy = replay.clone();
        let judge = move |module: Module| Judgement::of(&module, &copy, copy.play_for_verdict(&module)?);
        let judgement = self.timed(module).await.on_thread(&replay.inputs, judge).await?;
        if began.elapsed() > SLOW {
            keep(&mut lock(&self.slow_results.judgements), (session, digest(replay), judgement.clone()));
        }
        Ok(judgement)
    }

    /// The outcome of a session's replay when it is given all the time that it needs. It is played only once.
    pub(crate) async fn outcome_with_patience(
        &self,
        session: SessionId,
        replay: Replay,
    ) -> Result<Outcome, Refusal> {
        let play = async || {
            let module = &self.version(replay.setup.game(), Some(replay.rules)).await?.module;
            let module = self.timed(module).await;
            on_thread(move || module.outcome_with_patience(&replay)).await
        };
        self.slow_results.outcome_of(session).get_or_try_init(play).await.cloned()
    }
}
