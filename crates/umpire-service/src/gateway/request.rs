//! What every route under `/v1` does first: token, role, rate, body, clock.

use std::sync::Arc;

use axum::{
    extract::Request,
    http::{HeaderMap, HeaderName, Method, Uri, header},
};
use governor::clock::Clock;
use percent_encoding::percent_decode_str;
use serde::de::DeserializeOwned;
use umpire_api::{Right, Role};
use umpire_core::{
    Code, Instant, LAST_INSTANT, LEAST_LIKELY_INSTANT, PlayerId, Refusal, SessionId, json, query,
};

use super::{access::Access, body, body_budget::Share, state::Gateway};
use crate::{Duty, auth::tokens::Caller, host::system, shard::Answer};

pub(super) const NOW_HEADER: HeaderName = HeaderName::from_static("umpire-now");

/// A request that has passed those checks.
pub(super) struct Admitted {
    pub(super) gateway: Arc<Gateway>,
    pub(super) caller: Caller,
    /// The one place where time enters the service.
    pub(super) now: Instant,
    pub(super) body: Vec<u8>,
    uri: Uri,
    _room: Share,
}

impl Admitted {
    pub(super) async fn admit(
        gateway: Arc<Gateway>,
        access: Access,
        request: Request,
    ) -> Result<Self, Refusal> {
        let (head, mut body) = request.into_parts();
        let checked = async {
            // First, as a wrong clock would call good tokens expired.
            gateway.router.clock().check()?;
            let caller = gateway.caller(&head.headers, access).await?;
            let mut room = gateway.body_budget.share(&caller.sub);
            let read = tokio::time::timeout(gateway.timeout, body::read(&mut body, &mut room)).await;
            let late = || {
                Refusal::new(
                    Code::Timeout,
                    format!("the body took over {} s to arrive", gateway.timeout.as_secs()),
                )
            };
            let body = body::decompress(read.map_err(|_| late())??, &head.headers, &mut room)?;
            let now = gateway.now(&head.headers)?;
            if head.method == Method::POST && head.headers.contains_key(NOW_HEADER) {
                gateway.boards.note_clock_was_set();
            }
            Ok::<_, Refusal>((caller, now, body, room))
        };
        match checked.await {
            Ok((caller, now, body, _room)) => Ok(Self { gateway, caller, now, body, uri: head.uri, _room }),
            Err(refusal) => {
                if !head.headers.contains_key(header::EXPECT) {
                    body::discard(body);
                }
                Err(refusal)
            }
        }
    }

    /// Checks that the caller's role has a right. `deed` is what a refusal calls it.
    pub(super) fn needs(&self, right: Right, deed: &str) -> Result<(), Refusal> {
        Access::Needs(right).check(self.caller.role, &self.gateway.roles, deed)
    }

    /// The first parameter of the path, which is always its third segment.
    pub(super) fn parameter(&self) -> Result<String, Refusal> {
        self.segment(3)
    }

    pub(super) fn segment(&self, number: usize) -> Result<String, Refusal> {
        let decoded =
            percent_decode_str(self.uri.path().split('/').nth(number).unwrap_or_default()).decode_utf8();
        decoded
            .map(Into::into)
            .map_err(|_| Refusal::malformed("the id in the path is not percent-encoded UTF-8"))
    }

    pub(super) fn path(&self) -> &str {
        self.uri.path()
    }

    /// The player in the path, if the caller may reach them.
    pub(super) fn player(&self) -> Result<PlayerId, Refusal> {
        let player = self.parameter()?.parse()?;
        self.caller.may_reach(&player).and(Ok(player))
    }

    pub(super) fn session(&self) -> Result<SessionId, Refusal> {
        self.parameter()?.parse()
    }

    fn shard(&self) -> Result<u16, Refusal> {
        let shards = self.gateway.router.identity.shards;
        let shard = self.parameter()?.parse().ok().filter(|&shard| shard < shards);
        shard.ok_or_else(|| {
            Refusal::not_found(format!("there is no such shard: this ledger has 0 to {}", shards - 1))
        })
    }

    pub(super) fn query<T: DeserializeOwned>(&self) -> Result<T, Refusal> {
        query::read(self.query_pairs())
    }

    pub(super) fn query_pairs(&self) -> form_urlencoded::Parse<'_> {
        form_urlencoded::parse(self.uri.query().unwrap_or_default().as_bytes())
    }

    /// Refuses an instant in a query that is likely seconds, unless a sandbox's clock is that early too.
    pub(super) fn check_instant(&self, name: &str, instant: Option<Instant>) -> Result<(), Refusal> {
        let is_early = |instant| instant < LEAST_LIKELY_INSTANT;
        if instant.is_some_and(|instant| instant > 0 && is_early(instant)) && !is_early(self.now) {
            let detail =
                format!("`{name}` is Unix milliseconds, and this is too small: if it is seconds, add 000");
            return Err(Refusal::malformed(detail));
        }
        Ok(())
    }

    pub(super) fn json<T: DeserializeOwned>(&self) -> Result<T, Refusal> {
        json::read(&self.body)
    }

    /// Asks the shard that owns a slot.
    pub(super) async fn ask<C: Answer>(&self, slot: u8, call: C) -> Result<C::Reply, Refusal> {
        self.gateway.router.ask_slot(slot, call).await
    }

    /// Asks the shard in the path.
    pub(super) async fn ask_shard<C: Answer>(&self, call: C) -> Result<C::Reply, Refusal> {
        self.gateway.router.ask(self.shard()?, call).await
    }
}

impl Gateway {
    pub(super) async fn caller(&self, headers: &HeaderMap, access: Access) -> Result<Caller, Refusal> {
        let header = headers.get(header::AUTHORIZATION).map(|value| value.as_bytes());
        let caller = Caller::from_header(
            header,
            &self.known_tokens,
            &self.keyring,
            &self.logins,
            &*self.recorded_access,
        )
        .await?;
        if caller.role == Role::Player {
            if !self.duties.contains(&Duty::Gateway) {
                return Err(Refusal::new(
                    Code::Forbidden,
                    "this process is not a gateway, and answers only staff",
                ));
            }
            self.limiter.check_key(&caller.sub).map_err(|denied| {
                let wait = denied.wait_time_from(self.limiter.clock().now());
                Refusal::new(Code::RateLimited, "this player has sent too many requests")
                    .retry_after(wait.as_millis() as u64)
            })?;
        } else {
            self.revocations.check(&caller, &self.router).await?;
            self.recorded_access.get().await?;
        }
        access.check(caller.role, &self.roles, "this route").and(Ok(caller))
    }

    fn now(&self, headers: &HeaderMap) -> Result<Instant, Refusal> {
        let Some(given) = headers.get(NOW_HEADER) else { return Ok(system::now()) };
        if !self.router.identity.sandbox {
            return Err(Refusal::new(Code::Forbidden, "only a sandbox takes the Umpire-Now header"));
        }
        let instant = given.to_str().ok().and_then(|text| text.trim().parse().ok());
        instant.filter(|instant| (0..=LAST_INSTANT).contains(instant)).ok_or_else(|| {
            Refusal::malformed(format!("Umpire-Now is whole Unix milliseconds, from 0 to {LAST_INSTANT}"))
        })
    }
}
