//! The routes about staff themselves.

use std::collections::BTreeMap;

use futures_util::future::{join_all, try_join_all};
use umpire_api::{Events, LimitsRequest, RevokeRequest, StaffList, StaffMember, StaffToken};
use umpire_calls::{GetAuthors, GetRevocations, Revoke};
use umpire_core::{PlayerId, Refusal};
use umpire_economy::{Event, events::Note};

use super::{
    reply::{Handled, json},
    request::Admitted,
};
use crate::{cluster::router::HOME_SHARD, host::system};

pub(super) async fn token(request: Admitted) -> Handled {
    let name = request.caller.sub.to_string();
    json(&StaffToken { name, role: request.caller.role, policy: request.policy()?.clone() })
}

pub(super) async fn check_limits(request: Admitted) -> Handled {
    let LimitsRequest { batch, size, gives } = request.json()?;
    request.use_limits(&gives, Some((batch, size)), true).await?;
    token(request).await
}

pub(super) async fn list(request: Admitted) -> Handled {
    let router = &request.gateway.router;
    let replies =
        try_join_all((0..router.identity.shards).map(|shard| router.ask(shard, GetAuthors {}))).await?;
    let mut members = BTreeMap::<String, StaffMember>::new();
    for author in replies.into_iter().flat_map(|reply| reply.authors) {
        let member = members.entry(author.name).or_default();
        if member.last_change_at < Some(author.at) {
            member.last_change_at = Some(author.at);
            member.last_change = Some(author.kind);
        }
    }
    for record in router.ask(HOME_SHARD, GetRevocations {}).await?.records {
        let Event::Revoked { name, issued_until, note } = record.event else { continue };
        let member = members.entry(name).or_default();
        if member.revoked_at < Some(issued_until) {
            member.revoked_at = Some(issued_until);
            member.revocation = Some(note);
        }
    }
    json(&StaffList {
        items: members.into_iter().map(|(name, member)| StaffMember { name, ..member }).collect(),
    })
}

pub(super) async fn revoke(request: Admitted) -> Handled {
    let name: PlayerId = request.parameter()?.parse()?;
    let RevokeRequest { reason } = request.json()?;
    let note = Note::new(request.caller.sub.as_str(), reason).checked()?;
    // Tokens are issued by the real clock, in a sandbox too.
    let issued_until = system::now();
    let router = &request.gateway.router;
    let record = |shard| {
        router
            .ask(shard, Revoke { now: request.now, name: name.to_string(), issued_until, note: note.clone() })
    };
    let home = join_all((0..router.identity.shards).map(record)).await.swap_remove(HOME_SHARD.into());
    let events = home.map_err(|refusal| {
        Refusal::unavailable(format!("shard 0 must record a revocation, so send it again: {refusal}"))
    })?;
    // It is recorded, so a failure here only means that this gateway learns of it when the others do.
    let _ = request.gateway.revocations.refresh(router).await;
    json(&Events { events: events.records })
}
