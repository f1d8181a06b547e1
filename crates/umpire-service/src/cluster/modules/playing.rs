//! The service's reasons to run a module: a start, an online input, a verdict, and the accepting of a rejected play.
//!
//! Most starts and verdicts take a moment, in a batch. Any other gets a thread and a runner to itself.

use std::{
    collections::VecDeque,
    sync::{Arc, Mutex},
    time::{Duration, Instant},
};

use tokio::sync::{OnceCell, OwnedSemaphorePermit};
use umpire_core::{
    Given, InputLog, Opening, Outcome, PlaySummary, Played, PlayerId, Refusal, Replay, Ruleset, Seed,
    SessionId, SessionRules, Setup, Verdict, binary, verdict_on,
};
use umpire_modules::{Module, on_thread};

use super::{MOST_REQUESTS_OF_PLAYER, Modules};
use crate::host::system::lock;

/// A client may have given up on a verdict that took this long, so it is kept for the retry.
const SLOW: Duration = Duration::from_secs(1);
const MOST_KEPT: usize = 256;

/// A player's turn, which lasts until it is dropped.
pub(crate) type Turn = OwnedSemaphorePermit;

/// What playing a replay came to.
#[derive(Clone)]
pub(crate) struct Judgement {
    pub(crate) verdict: Verdict,
    /// None if it was the committed log that was played.
    pub(crate) summary: Option<PlaySummary>,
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
    let committed = replay.session().map(|session| &session.committed);
    blake3::hash(&binary::encode(&(&replay.inputs, &replay.claim, committed)))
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
        let summary = Some(played.summary());
        Ok(Self { verdict: verdict_on(module, replay, played)?, summary, arrived_at: arrival(replay) })
    }
}

impl Modules {
    /// A module with the time that the config gives it. While shard 0 is down, that is the last that was heard of.
    pub(crate) async fn timed(&self, module: &Module) -> Module {
        let (games, _) = self.list().await;
        let listed = games.items.iter().find(|item| item.version.game == module.manifest().game);
        module.with_seconds(listed.and_then(|item| item.seconds))
    }

    /// What a start comes to, by a module's rules.
    pub(crate) async fn open(
        &self,
        module: &Module,
        player: &PlayerId,
        (seed, setup): (Seed, &Setup),
        read: Given,
    ) -> Result<Opening, Refusal> {
        let turn = self.turn_to_start(player).await?;
        if let Some(opening) = module.open_in_batch(&seed, setup, &read).await {
            return Ok(opening);
        }
        let setup = setup.clone();
        let open = move |module: Module| {
            // The turn lasts as long as the play, even if its client has gone.
            let _turn = &turn;
            module.open(&seed, &setup, &read)
        };
        self.timed(module).await.on_thread(&InputLog::default(), open).await
    }

    /// Waits for a player's turn to start, or to make an online input.
    pub(crate) async fn turn_to_start(&self, player: &PlayerId) -> Result<Turn, Refusal> {
        self.turns_to_start.take(player, MOST_REQUESTS_OF_PLAYER).await
    }

    /// Waits for a player's turn to be judged, unless `most_waiting` of their plays already are.
    pub(crate) async fn turn(&self, player: &PlayerId, most_waiting: usize) -> Result<Turn, Refusal> {
        self.turns.take(player, most_waiting).await
    }

    /// Judges a replay, without `settle`. A retry waits for its turn behind the first copy, and then has its result.
    pub(crate) async fn judge(
        &self,
        module: &Module,
        session: SessionId,
        replay: &Replay,
        _turn: &Turn,
    ) -> Result<Judgement, Refusal> {
        let began = Instant::now();
        if let Some(judgement) = self.slow_results.judgement_of(session, replay) {
            return Ok(judgement);
        }
        if module.departure(replay).is_none()
            && let Some(play) = module.play_in_batch(replay).await
        {
            let judgement = Judgement::of(module, replay, play.into_played(None));
            self.waiting_for_builds.note(module, session, &judgement);
            return judgement;
        }
        let copy = replay.clone();
        let judge = move |module: Module| match module.verdict_on_departure(&copy)? {
            Some(verdict) => Ok(Judgement { verdict, summary: None, arrived_at: arrival(&copy) }),
            None => Judgement::of(&module, &copy, copy.play_for_verdict(&module)?),
        };
        let judgement = self.timed(module).await.on_thread(&replay.inputs, judge).await;
        self.waiting_for_builds.note(module, session, &judgement);
        let judgement = judgement?;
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
