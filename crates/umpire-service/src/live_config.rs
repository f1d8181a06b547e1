//! Changing the economy while serving. Shard 0 records a change first, and the others copy it from there.

use std::{collections::BTreeSet, sync::Arc, time::Duration};

use serde_json::{Value, json};
use umpire_economy::Config;
use umpire_protocol::Refusal;

use crate::{
    backend::Difference,
    calls::{CopyApplied, GetApplied},
    modules::HOME_SHARD,
    router::Router,
};

const CATCH_UP_EVERY: Duration = Duration::from_secs(1);

/// Gives a shard each applied config that it lacks.
pub(crate) async fn catch_up(router: &Router, shard: u16) -> Result<(), Refusal> {
    let mut copy = None;
    loop {
        let count = router.ask(shard, CopyApplied { copy }).await?.count;
        copy = router.ask(HOME_SHARD, GetApplied { count }).await?.next;
        if copy.is_none() {
            return Ok(());
        }
    }
}

/// For a shard that misses a change, because it or the gateway that made the change was down.
pub(crate) async fn keep_up(router: Arc<Router>, shard: u16) {
    loop {
        tokio::time::sleep(CATCH_UP_EVERY).await;
        if let Err(refusal) = catch_up(&router, shard).await {
            tracing::debug!(shard, %refusal, "the shard can't look for changes to the config");
        }
    }
}

pub(crate) fn differences(before: &Config, after: &Config) -> Vec<Difference> {
    let mut found = Vec::new();
    compare("", &json!(before), &json!(after), &mut found);
    found
}

fn compare(key: &str, before: &Value, after: &Value, found: &mut Vec<Difference>) {
    match (before, after) {
        _ if before == after => {}
        (Value::Object(old), Value::Object(new)) => {
            for name in old.keys().chain(new.keys()).collect::<BTreeSet<_>>() {
                compare(format!("{key}.{name}").trim_start_matches('.'), &before[name], &after[name], found);
            }
        }
        _ => found.push(Difference { key: key.to_owned(), before: before.clone(), after: after.clone() }),
    }
}
