//! The members of staff whose tokens have been ended.

use std::{collections::HashMap, sync::Mutex, time::Duration};

use futures_util::future::join_all;
use umpire_api::Role;
use umpire_calls::GetRevocations;
use umpire_core::{Instant, Refusal};
use umpire_economy::Event;

use crate::{
    auth::tokens::{Caller, refuse},
    cluster::router::{HOME_SHARD, Router},
    host::system::lock,
};

const REFRESH_EVERY: Duration = Duration::from_secs(1);

/// None until some shard has answered.
#[derive(Default)]
pub(super) struct Revocations(Mutex<Option<Ended>>);

/// The instants up to which tokens are refused.
#[derive(Default)]
struct Ended {
    by_name: HashMap<String, Instant>,
    /// For support and admins. A backend's is left, so that a shop goes on selling.
    by_restore: Option<Instant>,
}

impl Ended {
    fn check(&self, caller: &Caller) -> Result<(), Refusal> {
        if self.by_name.get(caller.sub.as_str()) >= Some(&caller.issued_at) {
            return Err(refuse("the token has been revoked"));
        }
        if caller.role != Role::Backend && self.by_restore >= Some(caller.issued_at) {
            return Err(refuse(
                "the ledger has been restored since the token's `iat`, so a new token is needed",
            ));
        }
        Ok(())
    }
}

impl Revocations {
    pub(super) async fn check(&self, caller: &Caller, router: &Router) -> Result<(), Refusal> {
        if lock(&self.0).is_none() {
            self.refresh(router).await?;
        }
        lock(&self.0).as_ref().map_or(Ok(()), |ended| ended.check(caller))
    }

    pub(super) async fn keep_fresh(&self, router: &Router) {
        loop {
            // With no shard to ask, a token can do nothing anyway.
            let _ = self.refresh(router).await;
            tokio::time::sleep(REFRESH_EVERY).await;
        }
    }

    /// Shard 0 has every revocation. The others have copies, so that a gateway can do without it.
    pub(super) async fn refresh(&self, router: &Router) -> Result<(), Refusal> {
        let ask = |shard| router.ask(shard, GetRevocations {});
        let replies = match tokio::time::timeout(REFRESH_EVERY, ask(HOME_SHARD)).await {
            Ok(Ok(reply)) => vec![Ok(reply)],
            _ => join_all((0..router.identity.shards).map(ask)).await,
        };
        if let [Err(refusal), others @ ..] = replies.as_slice()
            && others.iter().all(Result::is_err)
        {
            return Err(refusal.clone());
        }
        let mut known = lock(&self.0);
        let known = known.get_or_insert_default();
        for record in replies.into_iter().flatten().flat_map(|reply| reply.records) {
            match record.event {
                Event::Revoked { name, issued_until, .. } => {
                    let until = known.by_name.entry(name).or_default();
                    *until = issued_until.max(*until);
                }
                Event::Restored { issued_until } => {
                    known.by_restore = known.by_restore.max(Some(issued_until))
                }
                _ => {}
            }
        }
        Ok(())
    }
}
