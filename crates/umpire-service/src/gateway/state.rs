//! What all of a gateway's requests share.

use std::{num::NonZeroU32, sync::Arc, time::Duration};

use foldhash::fast::RandomState;
use governor::{DefaultKeyedRateLimiter, Quota, middleware::NoOpMiddleware};
use tokio::sync::{Semaphore, watch};
use umpire_core::PlayerId;

use super::{body_budget::BodyBudget, feed, reports, revocations::Revocations};
use crate::{
    Duty, Options,
    auth::{keys::Keyring, known_tokens::KnownTokens, logins::Logins},
    cluster::{boards::Boards, modules::Modules, recorded_access::RecordedAccess, router::Router},
    config::Roles,
    host::metrics::Metrics,
    nats::Submitter,
    worker::Stalls,
};

pub(crate) struct Gateway {
    pub(super) router: Arc<Router>,
    pub(super) keyring: Arc<Keyring>,
    pub(super) known_tokens: KnownTokens,
    pub(super) metrics: Arc<Metrics>,
    /// Absent without NATS.
    pub(super) submitter: Option<Submitter>,
    pub(super) duties: Vec<Duty>,
    pub(super) limiter: DefaultKeyedRateLimiter<PlayerId, NoOpMiddleware<std::time::Instant>, RandomState>,
    pub(super) body_budget: BodyBudget,
    /// For answers to staff that have yet to be sent.
    pub(super) answer_budget: BodyBudget,
    pub(super) feed_turns: feed::FeedTurns,
    pub(crate) is_on_loopback: bool,
    pub(crate) recorded_access: Arc<RecordedAccess>,
    pub(super) timeout: Duration,
    pub(super) modules: Arc<Modules>,
    pub(crate) boards: Arc<Boards>,
    pub(super) roles: Roles,
    pub(super) revocations: Revocations,
    pub(super) report_turns: Arc<Semaphore>,
    pub(crate) logins: Logins,
    pub(crate) stalls: Stalls,
    /// True once the process is stopping, so that nobody waits on for the feed.
    pub(crate) stop: watch::Receiver<bool>,
}

impl Gateway {
    pub(crate) fn new(
        router: Arc<Router>,
        keyring: Arc<Keyring>,
        metrics: Arc<Metrics>,
        modules: Arc<Modules>,
        submitter: Option<Submitter>,
        options: &Options,
    ) -> Self {
        let settings = &options.settings;
        let positive = |limit| NonZeroU32::new(limit).unwrap_or(NonZeroU32::MIN);
        let quota = Quota::per_second(positive(settings.limits.requests_per_second))
            .allow_burst(positive(settings.limits.burst));
        Self {
            recorded_access: Arc::new(RecordedAccess::new(router.clone(), options)),
            boards: Arc::new(Boards::new(router.clone())),
            router,
            keyring,
            known_tokens: KnownTokens::default(),
            metrics,
            submitter,
            duties: Duty::ALL.iter().copied().filter(|&duty| options.has(duty)).collect(),
            limiter: DefaultKeyedRateLimiter::dashmap_with_hasher(quota, RandomState::default()),
            body_budget: BodyBudget::default(),
            answer_budget: BodyBudget::default(),
            feed_turns: feed::FeedTurns::default(),
            is_on_loopback: options.listen.ip().is_loopback(),
            timeout: Duration::from_secs(settings.http.timeout_seconds.into()),
            modules,
            roles: settings.roles.clone(),
            revocations: Revocations::default(),
            report_turns: Arc::new(Semaphore::new(reports::MOST_AT_ONCE)),
            logins: Logins::default(),
            stalls: Stalls::default(),
            stop: watch::Sender::new(false).subscribe(),
        }
    }

    /// Whether it answers more than the routes of health and metrics.
    pub(crate) fn has_api(&self) -> bool {
        self.duties.contains(&Duty::Gateway) || self.duties.contains(&Duty::Ledger)
    }

    pub(crate) async fn follow_revocations(self: Arc<Self>) {
        self.revocations.keep_fresh(&self.router).await;
    }

    /// Each second, takes up a rotation of the keys and forgets players who have gone quiet.
    pub(crate) async fn tidy(self: Arc<Self>) {
        loop {
            tokio::time::sleep(Duration::from_secs(1)).await;
            self.keyring.reload();
            self.limiter.retain_recent();
            self.submitter.iter().for_each(Submitter::forget_old);
        }
    }
}
