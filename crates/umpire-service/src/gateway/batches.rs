//! The routes that grant to many players at once, and that undo a batch.

use std::collections::{BTreeMap, HashSet};

use futures_util::future::try_join_all;
use umpire_api::{DryRun, GrantsAnswer, GrantsRequest, MOST_ROWS, RowAnswer, RowStatus, UndoRequest, Usage};
use umpire_calls::{GrantAll, UndoBatch};
use umpire_core::{Code, Refusal};
use umpire_economy::{BatchId, events::Note};
use umpire_ledger::Page;

use super::{
    reply::{Handled, json},
    request::Admitted,
};

/// Less than a message between processes holds, with room to spare.
const MOST_BYTES: usize = 512 << 10;
/// An undo's cursor is a shard, and below this bit the number of an event in it.
const SHARD_BIT: u32 = 44;

pub(super) async fn grant(request: Admitted) -> Handled {
    let DryRun { dry_run } = request.query()?;
    let grants: GrantsRequest = request.json()?;
    if grants.rows.len() > MOST_ROWS || request.body.len() > MOST_BYTES {
        return Err(Refusal::new(Code::TooLarge, "one request has at most 1,000 rows and 512 KiB"));
    }
    let mut players = HashSet::new();
    if let Some(row) = grants.rows.iter().find(|row| !players.insert(&row.player)) {
        return Err(Refusal::malformed(format!("{:?} has more than one row", row.player.as_str())));
    }
    let mut answers = BTreeMap::new();
    let mut indexes: Vec<usize> = (0..grants.rows.len()).collect();
    let policy = request.policy()?;
    if policy.limits_amounts() || policy.batch_size.is_some() {
        // Only the rows that would be granted count against the limits, so a dry run finds those first.
        answers = ask_shards(&request, &grants, &indexes, true).await?;
        let mut total = Usage::default();
        indexes.clear();
        for (&index, answer) in answers.iter_mut().filter(|(_, answer)| answer.status == RowStatus::Done) {
            let gives = Usage::of(&grants.rows[index].give);
            match request.check_grant(&gives) {
                Ok(()) => {
                    total.add(&gives);
                    indexes.push(index);
                }
                Err(refusal) => {
                    answer.status = RowStatus::Refused;
                    answer.error = Some(refusal.into());
                }
            }
        }
        request.use_limits(&total, Some((grants.batch, indexes.len() as u64)), dry_run).await?;
    }
    answers.extend(ask_shards(&request, &grants, &indexes, dry_run).await?);
    json(&GrantsAnswer { rows: answers.into_values().collect() })
}

/// Sends the rows with these indexes to their shards.
async fn ask_shards(
    request: &Admitted,
    grants: &GrantsRequest,
    indexes: &[usize],
    dry_run: bool,
) -> Result<BTreeMap<usize, RowAnswer>, Refusal> {
    let router = &request.gateway.router;
    let GrantsRequest { batch, request_id, reason, new_players, rows } = grants;
    let note = Note { batch: Some(*batch), ..Note::new(request.caller.sub.as_str(), reason) }.checked()?;
    let mut by_shard = BTreeMap::<u16, Vec<usize>>::new();
    for &index in indexes {
        by_shard.entry(router.identity.shard_of(rows[index].player.slot())).or_default().push(index);
    }
    let calls = by_shard.iter().map(|(&shard, indexes)| {
        let call = GrantAll {
            now: request.now,
            request_id: request_id.clone(),
            note: note.clone(),
            new_players: *new_players,
            rows: indexes.iter().map(|&index| rows[index].clone()).collect(),
            dry_run,
        };
        router.ask(shard, call)
    });
    let answers = try_join_all(calls).await?.into_iter().flat_map(|answer| answer.rows);
    Ok(by_shard.into_values().flatten().zip(answers).collect())
}

pub(super) async fn undo(request: Admitted) -> Handled {
    let batch: BatchId = request.parameter()?.parse()?;
    let DryRun { dry_run } = request.query()?;
    let UndoRequest { reason, cursor } = request.json()?;
    let note = Note::new(request.caller.sub.as_str(), reason).checked()?;
    let router = &request.gateway.router;
    let shards = u64::from(router.identity.shards);
    let cursor = cursor.unwrap_or(0);
    let shard = cursor >> SHARD_BIT;
    if shard >= shards {
        return Err(Refusal::malformed("the cursor is not one that this route gave out"));
    }
    let start = shard << SHARD_BIT;
    // Undoing somebody else's reversals would pay past the limits.
    let only_own = request.policy()?.limits_amounts();
    let call = UndoBatch { now: request.now, batch, only_own, from: cursor - start, note, dry_run };
    let Page { items, next } = router.ask(shard as u16, call).await?;
    let next_shard = (shard + 1 < shards).then_some((shard + 1) << SHARD_BIT);
    json(&Page { items, next: next.map(|seq| start + seq).or(next_shard) })
}
