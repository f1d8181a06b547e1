//! Changing the economy while serving. Shard 0 records a change first, and the others copy it from there.

use std::{
    collections::{BTreeMap, BTreeSet},
    sync::Arc,
    time::Duration,
};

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

/// For this process's shards that miss a change, because they or the gateway that made the change were down.
pub(crate) async fn keep_up(router: Arc<Router>) {
    let mut applied = 0;
    // How many changes each shard is known to have, so that one which lacks none is left in peace.
    let mut counts = BTreeMap::new();
    loop {
        tokio::time::sleep(CATCH_UP_EVERY).await;
        let serving = router.owned.iter().filter(|shard| shard.number != HOME_SHARD && shard.check().is_ok());
        let serving: Vec<u16> = serving.map(|shard| shard.number).collect();
        while !serving.is_empty()
            && router
                .ask(HOME_SHARD, GetApplied { count: applied })
                .await
                .is_ok_and(|found| found.next.is_some())
        {
            applied += 1;
        }
        for shard in serving {
            let count = counts.entry(shard).or_insert(0);
            if *count < applied && catch_up(&router, shard).await.is_ok() {
                *count = applied;
            }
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
