//! The routes of staff, on which `umpire ledger` is built.

use axum::http::StatusCode;
use bincode::Decode;
use futures_util::future::try_join_all;
use serde::Serialize;
use umpire_economy::{Command, Correction, event::Note};
use umpire_ledger::{NearMiss, Record};
use umpire_protocol::COMPACT_MEDIA_TYPE;

use super::{
    call::{Call, check_role},
    reply::{Handled, bytes, json},
    routes::ADMIN,
};
use crate::{
    message::{Request, Subject},
    staff::{
        CorrectionRequest, Cursor, DryRun, Events, FlagRequest, FreezeRequest, JobKind, JobRequest,
        LogPosition, Page, Search, SessionRow, ShardAnswer, SimilarPlayers,
    },
};

pub(super) async fn ledger(call: Call) -> Handled {
    json(&call.gateway.router.identity)
}

pub(super) async fn history(call: Call) -> Handled {
    let (player, Cursor { cursor }) = (call.player()?, call.query()?);
    // No page starts at 0, which is how Go and Unity write an unset cursor.
    let cursor = cursor.filter(|&cursor| cursor != 0);
    json(&call.ask::<Page<Record>>(player.slot(), Request::History { player, cursor }).await?)
}

pub(super) async fn similar_players(call: Call) -> Handled {
    let player = call.player()?;
    let router = &call.gateway.router;
    let ask = |shard| router.ask::<Vec<NearMiss>>(shard, Request::SimilarPlayers(player.clone()));
    let found = try_join_all((0..router.identity.shards).map(ask)).await?;
    let players = NearMiss::nearest(found.concat()).into_iter().map(|near| near.player).collect();
    json(&SimilarPlayers { players })
}

pub(super) async fn entry_events(call: Call) -> Handled {
    let session = call.session()?;
    json(&call.ask::<Events>(session.slot, Request::EntryEvents(session)).await?)
}

async fn amend(
    call: &Call,
    subject: Subject,
    reason: String,
    command: impl FnOnce(Note) -> Command,
) -> Handled {
    let (DryRun { dry_run }, command) =
        (call.query()?, command(Note { by: call.caller.sub.to_string(), reason }));
    let slot = match &subject {
        Subject::Player(player) => player.slot(),
        Subject::Entry(id) => id.slot,
    };
    json(&call.ask::<Events>(slot, Request::Amend { subject, now: call.now, command, dry_run }).await?)
}

pub(super) async fn correct(call: Call) -> Handled {
    let CorrectionRequest { correction, reason } = call.json()?;
    if matches!(correction, Correction::Reverse | Correction::Reinstate) {
        check_role(&call.caller, ADMIN, correction.name())?;
    }
    let session = call.session()?;
    amend(&call, Subject::Entry(session), reason, |note| Command::Correct { session, correction, note }).await
}

pub(super) async fn flag(call: Call) -> Handled {
    let (session, FlagRequest { signal, reason }) = (call.session()?, call.json()?);
    amend(&call, Subject::Entry(session), reason, |note| Command::Flag { session, signal, note }).await
}

pub(super) async fn freeze(call: Call) -> Handled {
    let (player, FreezeRequest { frozen, reason }) = (call.player()?, call.json()?);
    amend(&call, Subject::Player(player), reason, |note| Command::Freeze { frozen, note }).await
}

async fn ask_shard<T: Decode<()> + Serialize>(call: &Call, request: Request) -> Handled {
    json(&call.gateway.router.ask::<T>(call.shard()?, request).await?)
}

pub(super) async fn search(call: Call) -> Handled {
    let mut search: Search = call.query()?;
    call.check_instant("since", search.since)?;
    call.check_instant("until", search.until)?;
    search.cursor = search.cursor.filter(|&cursor| cursor != 0);
    ask_shard::<Page<SessionRow>>(&call, Request::Search { search, now: call.now }).await
}

pub(super) async fn reviews(call: Call) -> Handled {
    let Cursor { cursor } = call.query()?;
    ask_shard::<Page<SessionRow>>(&call, Request::Reviews { cursor, now: call.now }).await
}

pub(super) async fn shard(call: Call) -> Handled {
    ask_shard::<ShardAnswer>(&call, Request::Shard(None)).await
}

pub(super) async fn start_job(call: Call) -> Handled {
    let JobRequest { kind } = call.json()?;
    if kind == JobKind::Rebuild {
        check_role(&call.caller, ADMIN, kind.name())?;
    }
    ask_shard::<ShardAnswer>(&call, Request::Shard(Some(kind))).await
}

pub(super) async fn log(call: Call) -> Handled {
    let LogPosition { cursor } = call.query()?;
    let commits: Vec<u8> =
        call.gateway.router.ask(call.shard()?, Request::Log { cursor: cursor.unwrap_or(0) }).await?;
    Ok(bytes(StatusCode::OK, COMPACT_MEDIA_TYPE, commits))
}
