//! `ledger detach`.

use anyhow::{Context, ensure};
use serde_json::json;
use umpire_ledger::Folder;

use super::connection::Invocation;
use crate::{
    exit::{Exit, Refused},
    terminal::{self, safe},
};

pub(super) fn run(call: &Invocation) -> anyhow::Result<Exit> {
    let data =
        call.folder().context("detach changes the folder itself: give --data, and stop its service")?;
    let folder = Folder::new(data);
    let identity =
        folder.checked_identity()?.with_context(|| format!("there is no ledger in {}", data.display()))?;
    let mut shards = Vec::new();
    for number in 0..identity.shards {
        let shard = folder.has_shard(number).then(|| folder.lock_shard(number)).transpose()?;
        let is_here = shard.as_ref().map_or(Ok(false), |shard| shard.is_empty().map(|is_empty| !is_empty))?;
        ensure!(
            is_here,
            Refused(format!(
                "{} lacks shard {number}, so nothing was changed: first serve it once with --nats and no --own, or copy \
                 shard-{number} from its owner",
                data.display()
            ))
        );
        shards.extend(shard);
    }
    let mut may_be_behind = Vec::new();
    for (number, shard) in (0_u16..).zip(&shards) {
        may_be_behind.extend(shard.is_replicating().then_some(number));
        shard.set_following(false)?;
        shard.set_replicating(false)?;
        shard.set_clustered(false)?;
    }
    for shard in &may_be_behind {
        terminal::warn(format!(
            "warning: shard {shard} was not closed by its owner here, so it may lack its last commits"
        ));
    }
    if call.json {
        terminal::print_json(&json!({"ledger": identity.ledger, "may_be_behind": may_be_behind}))?;
    } else {
        terminal::print(safe(format!(
            "{} is out of the cluster. Serve it without --nats, and start none of the cluster's other folders again.",
            data.display()
        )))?;
    }
    Ok(Exit::Fine)
}
