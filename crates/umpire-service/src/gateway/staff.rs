//! The routes of staff, on which `umpire ledger` is built.

use axum::http::StatusCode;
use futures_util::future::try_join_all;
use umpire_economy::{Correction, event::Note};
use umpire_ledger::NearMiss;
use umpire_protocol::COMPACT_MEDIA_TYPE;

use super::{
    reply::{Handled, bytes, json},
    request::{Admitted, check_role},
};
use crate::{
    Role,
    auth::{ADMIN, SUPPORT},
    calls::{
        Amend, Amendment, EntryEvents, FindSessions, FindSimilar, GetOutline, GetShard, History, ReadLog,
        Records, Reviews,
    },
    staff::{
        CorrectionRequest, Cursor, DryRun, EraseRequest, Events, FlagRequest, FreezeRequest, JobKind,
        JobRequest, LogPosition, Page, Period, ResetClocksRequest, Search, SimilarPlayers,
    },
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
    let DryRun { dry_run } = request.query()?;
    let note = Note { by: request.caller.sub.to_string(), reason };
    let reply = request.ask(amendment.slot(), Amend { now: request.now, amendment, note, dry_run }).await?;
    json(&Events { events: reply.records })
}

pub(super) async fn correct(request: Admitted) -> Handled {
    let CorrectionRequest { correction, reason } = request.json()?;
    if (request.caller.role, correction) == (Role::Backend, Correction::Reverse) {
        return amend(&request, Amendment::ReverseOwn { entry: request.session()? }, reason).await;
    }
    check_role(&request.caller, SUPPORT, correction.name())?;
    if matches!(correction, Correction::Reverse | Correction::Reinstate) {
        check_role(&request.caller, ADMIN, correction.name())?;
    }
    amend(&request, Amendment::Correct { entry: request.session()?, correction }, reason).await
}

pub(super) async fn flag(request: Admitted) -> Handled {
    let session = request.session()?;
    let FlagRequest { signal, reason } = request.json()?;
    amend(&request, Amendment::Flag { session, signal }, reason).await
}

pub(super) async fn freeze(request: Admitted) -> Handled {
    let player = request.player()?;
    let FreezeRequest { frozen, reason } = request.json()?;
    amend(&request, Amendment::Freeze { player, frozen }, reason).await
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
    if kind != JobKind::Audit {
        check_role(&request.caller, ADMIN, kind.name())?;
    }
    json(&request.ask_shard(GetShard { job: Some(kind) }).await?)
}

pub(super) async fn log(request: Admitted) -> Handled {
    let LogPosition { cursor } = request.query()?;
    let commits = request.ask_shard(ReadLog { cursor: cursor.unwrap_or(0) }).await?;
    Ok(bytes(StatusCode::OK, COMPACT_MEDIA_TYPE, commits.bytes))
}
