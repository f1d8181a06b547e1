//! Changing the economy while serving. Shard 0 records a change first, and the others copy it from there.

use std::{collections::BTreeMap, sync::Arc, time::Duration};

use futures_util::future::join_all;
use umpire_api::ApplyAnswer;
use umpire_calls::{Apply, CopyApplied, FindPlayers, GetApplied, GetConfig};
use umpire_core::{Instant, PlayerId, Refusal};
use umpire_economy::{
    Config, ConfigId, ConfigPatch,
    events::{Applied, Note},
};
use umpire_ledger::PlayerSearch;

use crate::{
    cluster::router::{HOME_SHARD, Router},
    config::read_config,
};

const CATCH_UP_EVERY: Duration = Duration::from_secs(1);

/// A change to the economy that somebody has asked for.
pub(crate) struct Change {
    pub(crate) config: Config,
    pub(crate) note: Note,
    pub(crate) from: Option<Instant>,
    pub(crate) until: Option<Instant>,
    /// The keys that were edited, if more is known of those than `config` shows.
    pub(crate) edits: Option<ConfigPatch>,
}

/// Records a change in shard 0, and then in every other shard that is up.
pub(crate) async fn apply(
    router: &Router,
    now: Instant,
    Change { config, note, from, until, edits }: Change,
    dry_run: bool,
) -> Result<ApplyAnswer, Refusal> {
    let in_force = read_config(&router.ask(HOME_SHARD, GetConfig { now, usual: false }).await?.config)?;
    let is_dropped = |asset: &&String| from.or(until).is_none() && !config.assets.contains_key(*asset);
    for asset in in_force.assets.keys().filter(is_dropped) {
        if let Some(player) = holder_of(router, asset, now).await? {
            return Err(Refusal::conflict(format!(
                "this config drops the asset {asset}, which players such as {:?} hold: keep [assets.{asset}] in it",
                player.as_str()
            )));
        }
    }
    let config = config.to_text();
    let applied = Applied {
        number: 0,
        id: ConfigId::of(&config),
        config,
        note,
        from,
        until,
        patch: edits.as_ref().map(ConfigPatch::to_text),
    };
    let mut answer = router.ask(HOME_SHARD, Apply { now, applied, dry_run }).await?;
    if !dry_run {
        let copy = async |shard| catch_up(router, shard).await.err().map(|_| shard);
        answer.waiting_shards =
            join_all((1..router.identity.shards).map(copy)).await.into_iter().flatten().collect();
    }
    Ok(answer)
}

async fn holder_of(router: &Router, asset: &str, now: Instant) -> Result<Option<PlayerId>, Refusal> {
    for shard in 0..router.identity.shards {
        let mut search = PlayerSearch { top: Some(asset.to_owned()), ..PlayerSearch::default() };
        loop {
            let page = router.ask(shard, FindPlayers { search: search.clone(), now }).await?;
            if let Some(row) = page.items.into_iter().next() {
                return Ok(Some(row.player));
            }
            search.after = page.next;
            if search.after.is_none() {
                break;
            }
        }
    }
    Ok(None)
}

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
