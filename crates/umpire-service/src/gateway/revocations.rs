//! The members of staff whose tokens have been ended.

use std::{collections::HashMap, sync::Mutex, time::Duration};

use futures_util::future::join_all;
use umpire_economy::Event;
use umpire_protocol::{Instant, Refusal};

use crate::{
    auth::{Caller, refuse},
    calls::GetRevocations,
    modules::HOME_SHARD,
    router::Router,
    system::lock,
};

const REFRESH_EVERY: Duration = Duration::from_secs(1);

/// For each name, the instant up to which its tokens are refused. None until some shard has answered.
#[derive(Default)]
pub(super) struct Revocations(Mutex<Option<HashMap<String, Instant>>>);

impl Revocations {
    pub(super) async fn check(&self, caller: &Caller, router: &Router) -> Result<(), Refusal> {
        if lock(&self.0).is_none() {
            self.refresh(router).await?;
        }
        match lock(&self.0).as_ref().and_then(|known| known.get(caller.sub.as_str())) {
            Some(&until) if caller.issued_at <= until => Err(refuse("the token has been revoked")),
            _ => Ok(()),
        }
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
            if let Event::Revoked { name, issued_until, .. } = record.event {
                let until = known.entry(name).or_default();
                *until = issued_until.max(*until);
            }
        }
        Ok(())
    }
}
