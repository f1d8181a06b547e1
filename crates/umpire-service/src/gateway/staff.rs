//! The routes of staff, on which `umpire ledger` is built.

use axum::http::StatusCode;
use futures_util::future::try_join_all;
use umpire_economy::{BatchId, Correction, event::Note};
use umpire_ledger::NearMiss;
use umpire_protocol::{COMPACT_MEDIA_TYPE, Refusal};

use super::{
    reply::{Handled, bytes, json},
    request::Admitted,
};
use crate::{
    Right,
    calls::{
        Amend, Amendment, EntryEvents, FindPlayers, FindSessions, FindSimilar, GetOutline, GetShard, History,
        ReadLog, Records, ReverseWithUnlocks, Reviews,
    },
    staff::{
        CorrectionRequest, Cursor, DryRun, EraseRequest, Events, FlagRequest, FreezeRequest, JobKind,
        JobRequest, LogPosition, Page, Period, ResetClocksRequest, Search, SimilarPlayers,
    },
    team::{NoteRequest, Usage},
};

pub(super) async fn ledger(request: Admitted) -> Handled {
    json(&request.gateway.router.identity)
}

/// No page starts at 0, which is how Go and Unity write an unset cursor.
fn if_set(cursor: Option<u64>) -> Option<u64> {
    cursor.filter(|&cursor| cursor != 0)
}

pub(super) async fn history(request: Admitted) -> Handled {
    let player = request.player()?;
    let Cursor { cursor } = request.query()?;
    let Records { records, next } =
        request.ask(player.slot(), History { player, cursor: if_set(cursor) }).await?;
    json(&Page { items: records, next })
}

pub(super) async fn similar_players(request: Admitted) -> Handled {
    let player = request.player()?;
    let router = &request.gateway.router;
    let ask = |shard| router.ask(shard, FindSimilar { player: player.clone() });
    let replies = try_join_all((0..router.identity.shards).map(ask)).await?;
    let nearest = NearMiss::nearest(replies.into_iter().flat_map(|reply| reply.players).collect());
    json(&SimilarPlayers { players: nearest.into_iter().map(|near| near.player).collect() })
}

pub(super) async fn entry_events(request: Admitted) -> Handled {
    let entry = request.session()?;
    json(&Events { events: request.ask(entry.slot, EntryEvents { entry }).await?.records })
}

async fn amend(request: &Admitted, amendment: Amendment, reason: String) -> Handled {
    amend_in(None, request, amendment, reason).await
}

async fn amend_in(
    batch: Option<BatchId>,
    request: &Admitted,
    amendment: Amendment,
    reason: String,
) -> Handled {
    let (note, dry_run) = sign(request, reason, batch).await?;
    let reply = request.ask(amendment.slot(), Amend { now: request.now, amendment, note, dry_run }).await?;
    json(&Events { events: reply.records })
}

/// The note for a change, and whether it is a dry run. The change is counted towards its batch's size.
async fn sign(request: &Admitted, reason: String, batch: Option<BatchId>) -> Result<(Note, bool), Refusal> {
    let DryRun { dry_run } = request.query()?;
    request.use_limits(&Usage::default(), batch.map(|batch| (batch, 1)), dry_run).await?;
    Ok((Note { by: request.caller.sub.to_string(), reason, batch }, dry_run))
}

/// The right that a correction needs.
pub fn right_to(correction: Correction) -> Right {
    match correction {
        Correction::Reverse | Correction::Reinstate => Right::Reverse,
        Correction::Refund => Right::Refund,
        Correction::Accept => Right::Accept,
        Correction::Approve | Correction::Reject => Right::Review,
    }
}

pub(super) async fn correct(request: Admitted) -> Handled {
    let CorrectionRequest { correction, reason, with_unlocks, batch } = request.json()?;
    let is_reversal = correction == Correction::Reverse;
    if with_unlocks && !is_reversal {
        return Err(Refusal::malformed("`with_unlocks` is only for `reverse`"));
    }
    let may = request.needs(right_to(correction), correction.name());
    if may.is_err() && is_reversal && !with_unlocks && request.needs(Right::Spend, "it").is_ok() {
        return amend_in(batch, &request, Amendment::ReverseOwn { entry: request.session()? }, reason).await;
    }
    may?;
    let entry = request.session()?;
    if correction == Correction::Reinstate {
        request.hold_reinstatement_to_limits(entry).await?;
    }
    if !with_unlocks {
        return amend_in(batch, &request, Amendment::Correct { entry, correction }, reason).await;
    }
    let (note, dry_run) = sign(&request, reason, batch).await?;
    let reply =
        request.ask(entry.slot, ReverseWithUnlocks { now: request.now, entry, note, dry_run }).await?;
    json(&Events { events: reply.records })
}

pub(super) async fn flag(request: Admitted) -> Handled {
    let session = request.session()?;
    let FlagRequest { signal, batch, reason } = request.json()?;
    amend_in(batch, &request, Amendment::Flag { session, signal }, reason).await
}

pub(super) async fn freeze(request: Admitted) -> Handled {
    let player = request.player()?;
    let FreezeRequest { frozen, until, reason } = request.json()?;
    request.check_instant("until", until)?;
    amend(&request, Amendment::Freeze { player, frozen, until }, reason).await
}

pub(super) async fn note(request: Admitted) -> Handled {
    let player = request.player()?;
    let NoteRequest { text } = request.json()?;
    amend(&request, Amendment::Note { player }, text).await
}

pub(super) async fn players(request: Admitted) -> Handled {
    json(&request.ask_shard(FindPlayers { search: request.query()?, now: request.now }).await?)
}

pub(super) async fn reset_clocks(request: Admitted) -> Handled {
    let player = request.player()?;
    let ResetClocksRequest { reason } = request.json()?;
    amend(&request, Amendment::ResetClocks { player }, reason).await
}

pub(super) async fn erase(request: Admitted) -> Handled {
    let player = request.player()?;
    let EraseRequest { reason } = request.json()?;
    amend(&request, Amendment::Erase { player }, reason).await
}

pub(super) async fn outline(request: Admitted) -> Handled {
    let period: Period = request.query()?;
    request.check_instant("since", period.since)?;
    request.check_instant("until", period.until)?;
    json(&request.ask_shard(GetOutline { period }).await?)
}

pub(super) async fn search(request: Admitted) -> Handled {
    let mut search: Search = request.query()?;
    request.check_instant("since", search.since)?;
    request.check_instant("until", search.until)?;
    if let Some(game) = &mut search.game {
        // A misspelt game would find nothing, in silence.
        *game = request.gateway.modules.game(game.name()).await?;
    }
    search.cursor = if_set(search.cursor);
    json(&request.ask_shard(FindSessions { search, now: request.now }).await?)
}

pub(super) async fn reviews(request: Admitted) -> Handled {
    let Cursor { cursor } = request.query()?;
    json(&request.ask_shard(Reviews { cursor, now: request.now }).await?)
}

pub(super) async fn shard(request: Admitted) -> Handled {
    json(&request.ask_shard(GetShard { job: None }).await?)
}

pub(super) async fn start_job(request: Admitted) -> Handled {
    let JobRequest { kind } = request.json()?;
    request.needs(if kind == JobKind::Audit { Right::Audit } else { Right::Upkeep }, kind.name())?;
    json(&request.ask_shard(GetShard { job: Some(kind) }).await?)
}

pub(super) async fn log(request: Admitted) -> Handled {
    let LogPosition { cursor } = request.query()?;
    let commits = request.ask_shard(ReadLog { cursor: cursor.unwrap_or(0) }).await?;
    Ok(bytes(StatusCode::OK, COMPACT_MEDIA_TYPE, commits.bytes))
}
