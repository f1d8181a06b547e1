//! The routes that need no token: `/healthz`, `/readyz`, `/metrics` and `/openapi.json`.

use std::{
    sync::{Arc, LazyLock},
    time::Duration,
};

use axum::http::StatusCode;
use futures_util::future::join_all;
use schemars::JsonSchema;
use serde::Serialize;
use umpire_protocol::Refusal;

use super::{
    reply::{Handled, JSON, bytes, json},
    state::Gateway,
};
use crate::{Duty, calls::Ping};

pub(super) const METRICS_MEDIA_TYPE: &str = "application/openmetrics-text; version=1.0.0; charset=utf-8";

/// A process that is up.
#[derive(Serialize, JsonSchema)]
pub(super) struct Health {
    /// `ok`, or `degraded` if some of the shards that this gateway routes to are down.
    status: &'static str,
    /// Why each of those is.
    problems: Vec<String>,
}

pub(super) async fn healthz(_: Arc<Gateway>) -> Handled {
    json(&Health { status: "ok", problems: Vec::new() })
}

/// Ready means that NATS is connected, that every owned shard serves, and for a gateway, that some shard answers.
/// One shard's outage mustn't take every gateway out of the load balancer, so that is only `degraded`.
pub(super) async fn readyz(gateway: Arc<Gateway>) -> Handled {
    let router = &gateway.router;
    router.nats.iter().try_for_each(|nats| nats.check())?;
    router.owned.iter().try_for_each(|shard| shard.check())?;
    let shards = if gateway.duties.contains(&Duty::Gateway) { router.identity.shards } else { 0 };
    let pings = join_all((0..shards).map(|shard| router.ask(shard, Ping {}))).await;
    let problems: Vec<String> = pings.into_iter().filter_map(|ping| Some(ping.err()?.detail)).collect();
    match problems.len() {
        0 => json(&Health { status: "ok", problems }),
        some if some < usize::from(shards) => json(&Health { status: "degraded", problems }),
        _ => Err(Refusal::unavailable(problems.join("; "))),
    }
}

pub(super) async fn metrics(gateway: Arc<Gateway>) -> Handled {
    let (router, metrics) = (&gateway.router, &gateway.metrics);
    for shard in &router.owned {
        metrics.shard_up.get_or_create(&[("shard", shard.number)]).set(shard.check().is_ok().into());
    }
    let backlog = |shard| async move {
        let backlog = match &router.nats {
            Some(nats) => tokio::time::timeout(Duration::from_secs(1), nats.backlog(shard))
                .await
                .ok()
                .and_then(Result::ok),
            None => Some((0, 0)),
        };
        let label = [("shard", shard)];
        match backlog {
            Some((depth, age)) => {
                metrics.queue_depth.get_or_create(&label).set(depth as i64);
                metrics.queue_age.get_or_create(&label).set(age);
            }
            // No figure is truer than a stale one.
            None => drop((metrics.queue_depth.remove(&label), metrics.queue_age.remove(&label))),
        }
    };
    join_all((0..router.identity.shards).map(backlog)).await;
    Ok(bytes(StatusCode::OK, METRICS_MEDIA_TYPE, metrics.text()))
}

pub(super) async fn openapi(_: Arc<Gateway>) -> Handled {
    static DOCUMENT: LazyLock<String> = LazyLock::new(|| super::openapi().to_string());
    Ok(bytes(StatusCode::OK, JSON, DOCUMENT.as_str()))
}
