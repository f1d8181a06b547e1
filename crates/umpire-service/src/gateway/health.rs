//! The routes outside the API: `/healthz`, `/readyz`, `/metrics` and `/openapi.json`.

use std::{
    sync::{Arc, LazyLock},
    time::Duration,
};

use axum::http::{HeaderMap, StatusCode};
use futures_util::future::join_all;
use umpire_api::{Health, Right};
use umpire_calls::Ping;
use umpire_core::Refusal;

use super::{
    access::Access,
    reply::{Handled, JSON, bytes, json},
    state::Gateway,
};
use crate::{Duty, host::metrics::set, shard::Standing};

pub(super) const METRICS_MEDIA_TYPE: &str = "application/openmetrics-text; version=1.0.0; charset=utf-8";

pub(super) async fn healthz(_: Arc<Gateway>, _: HeaderMap) -> Handled {
    json(&Health { status: "ok".to_owned(), problems: Vec::new() })
}

/// Ready means that NATS is connected and has the same time, that every shard here serves or stands by, that a worker
/// can pull replays, and for a gateway, that some shard answers.
/// One shard's outage mustn't take every gateway out of the load balancer, so that is only `degraded`.
pub(super) async fn readyz(gateway: Arc<Gateway>, _: HeaderMap) -> Handled {
    let router = &gateway.router;
    router.nats.iter().try_for_each(|nats| nats.check())?;
    router.clock().check()?;
    router.owned.iter().try_for_each(|shard| shard.check_health())?;
    gateway.stalls.check()?;
    if gateway.recorded_access.conflict().is_some() {
        gateway.recorded_access.get().await?;
    }
    let shards = if gateway.duties.contains(&Duty::Gateway) { router.identity.shards } else { 0 };
    let pings = join_all((0..shards).map(|shard| router.ask(shard, Ping {}))).await;
    let problems: Vec<String> = pings.into_iter().filter_map(|ping| Some(ping.err()?.detail)).collect();
    match problems.len() {
        0 => json(&Health { status: "ok".to_owned(), problems }),
        some if some < usize::from(shards) => json(&Health { status: "degraded".to_owned(), problems }),
        _ => Err(Refusal::unavailable(problems.join("; "))),
    }
}

/// The metrics show what is paid and what is caught, so only this machine gets them with no token.
pub(super) async fn guarded_metrics(gateway: Arc<Gateway>, headers: HeaderMap) -> Handled {
    let is_proxys =
        |name: &str| matches!(name, "forwarded" | "via" | "x-real-ip") || name.starts_with("x-forwarded-");
    let is_proxied = headers.keys().any(|name| is_proxys(name.as_str()));
    if is_proxied || !gateway.is_on_loopback {
        gateway.caller(&headers, Access::Needs(Right::Reports)).await?;
    }
    metrics(gateway).await
}

pub(super) async fn metrics(gateway: Arc<Gateway>) -> Handled {
    let (router, metrics) = (&gateway.router, &gateway.metrics);
    metrics.note_runners(&gateway.modules.runners);
    metrics.waiting_for_build.set(gateway.modules.waiting_for_builds.count() as i64);
    for shard in &router.owned {
        let label = [("shard", shard.number)];
        let standing = shard.controls.holding().standing;
        let is_others = router.is_automatic && standing != Standing::Leading;
        set(&metrics.shard_up, &label, (!is_others).then(|| shard.check().is_ok().into()));
        let follows = is_others && standing != Standing::Released;
        set(&metrics.shard_following, &label, follows.then(|| (standing == Standing::Ready).into()));
    }
    let backlog = |shard| async move {
        let backlog = match &router.nats {
            Some(nats) => promptly(nats.backlog(shard)).await,
            None => Some((0, 0)),
        };
        set(&metrics.queue_depth, &[("shard", shard)], backlog.map(|(depth, _)| depth as i64));
        set(&metrics.queue_age, &[("shard", shard)], backlog.map(|(_, age)| age));
    };
    let fills = async {
        let Some(nats) = &router.nats else { return };
        metrics.clock_skew.set(nats.clock.skew() as f64 / 1e3);
        let events =
            router.owned.iter().filter(|shard| shard.controls.holding().standing == Standing::Leading);
        let events = join_all(events.map(|shard| promptly(nats.events_fill(shard.number))));
        let (store, events) = tokio::join!(promptly(nats.store_fill()), events);
        set(&metrics.nats_fill, &[("of", "account")], store.flatten());
        set(&metrics.nats_fill, &[("of", "events")], events.into_iter().flatten().flatten().reduce(f64::max));
    };
    tokio::join!(join_all((0..router.identity.shards).map(backlog)), fills);
    Ok(bytes(StatusCode::OK, METRICS_MEDIA_TYPE, metrics.text()))
}

/// A scrape must not wait for NATS.
async fn promptly<T>(figure: impl Future<Output = Result<T, String>>) -> Option<T> {
    tokio::time::timeout(Duration::from_secs(1), figure).await.ok()?.ok()
}

pub(super) async fn openapi(_: Arc<Gateway>, _: HeaderMap) -> Handled {
    static DOCUMENT: LazyLock<String> = LazyLock::new(|| super::openapi().to_string());
    Ok(bytes(StatusCode::OK, JSON, DOCUMENT.as_str()))
}
