//! The HTTP side: checks who is asking and what they sent, stamps the time, and passes it on.

mod body;
mod body_room;
mod call;
mod cors;
mod desk;
mod head_timer;
mod health;
mod openapi;
mod play;
mod reply;
mod routes;
mod server;

use std::{num::NonZeroU32, sync::Arc, time::Duration};

use body_room::BodyRoom;
use governor::{DefaultKeyedRateLimiter, Quota};
pub use openapi::openapi;
pub(crate) use server::{listen, serve};
use umpire_protocol::PlayerId;

use crate::{Duty, Settings, keys::Keyring, metrics::Metrics, nats::Submitter, router::Router};

pub(crate) struct Gateway {
    router: Arc<Router>,
    keyring: Arc<Keyring>,
    metrics: Arc<Metrics>,
    /// Absent without NATS.
    submitter: Option<Submitter>,
    duties: Vec<Duty>,
    limiter: DefaultKeyedRateLimiter<PlayerId>,
    body_room: BodyRoom,
    timeout: Duration,
}

impl Gateway {
    pub(crate) fn new(
        router: Arc<Router>,
        keyring: Arc<Keyring>,
        metrics: Arc<Metrics>,
        submitter: Option<Submitter>,
        duties: Vec<Duty>,
        settings: &Settings,
    ) -> Self {
        let positive = |limit| NonZeroU32::new(limit).unwrap_or(NonZeroU32::MIN);
        let quota = Quota::per_second(positive(settings.limits.requests_per_second))
            .allow_burst(positive(settings.limits.burst));
        let (limiter, body_room) = (DefaultKeyedRateLimiter::keyed(quota), BodyRoom::default());
        let timeout = Duration::from_secs(settings.http.timeout_seconds.into());
        Self { router, keyring, metrics, submitter, duties, limiter, body_room, timeout }
    }

    /// Each second, takes up a rotation of the keys and forgets players who have gone quiet.
    pub(crate) async fn tidy(self: Arc<Self>) {
        loop {
            tokio::time::sleep(Duration::from_secs(1)).await;
            self.keyring.reload();
            self.limiter.retain_recent();
        }
    }
}
