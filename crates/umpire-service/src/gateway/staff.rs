//! The routes of staff, on which `umpire ledger` is built.

use std::time::Duration;

use axum::http::StatusCode;
use futures_util::future::try_join_all;
use serde::Serialize;
use umpire_api::{
    CorrectionRequest, Cursor, DryRun, EraseRequest, Events, FlagRequest, FreezeRequest, JobKind, JobRequest,
    LogPosition, NameRequest, NoteRequest, Period, Remarks, ResetClocksRequest, Right, SaveRequest, Search,
    SimilarPlayers, Usage, right_to,
};
use umpire_calls::{
    Amend, Amendment, EntryEvents, FindPlayers, FindSessions, FindSimilar, GetOutline, GetRemarks, GetShard,
    History, PlayerRemarks, ReadLog, Records, ReverseWithUnlocks, Reviews,
};
use umpire_core::{COMPACT_MEDIA_TYPE, JsonText, Refusal};
use umpire_economy::{Correction, Event, RequestKey, events::Note};
use umpire_ledger::{NearMiss, Page, Record};

use super::{
    accepting::Rejected,
    reply::{Handled, bytes, json},
    request::Admitted,
};

const AWAIT_PRIZES_FOR: Duration = Duration::from_secs(1);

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

pub(super) async fn remarks(request: Admitted) -> Handled {
    let player = request.player()?;
    let PlayerRemarks { wallet, cursor, records, has_more } =
        request.ask(player.slot(), GetRemarks { player }).await?;
    json(&Remarks { wallet, cursor, events: records, has_more })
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

/// The note for a change. `asked` is all of the request's body but its id.
fn note_for(
    request: &Admitted,
    reason: &str,
    request_id: Option<String>,
    asked: impl Serialize,
) -> Result<Note, Refusal> {
    let by = request.caller.sub.as_str();
    let content = serde_json::json!([request.path(), by, reason, asked]).to_string();
    let key = request_id.map(|id| RequestKey::new(&id, &content)).transpose()?;
    Ok(Note { request: key, ..Note::new(by, reason) })
}

async fn amend(request: &Admitted, amendment: Amendment, note: Note) -> Handled {
    let dry_run = count_towards_batch(request, &note).await?;
    send_amendment(request, amendment, note, dry_run).await
}

pub(super) async fn send_amendment(
    request: &Admitted,
    amendment: Amendment,
    note: Note,
    dry_run: bool,
) -> Handled {
    let reply = request
        .ask(amendment.slot(), Amend { now: request.now, amendment, request: note.request, note, dry_run })
        .await?;
    answer_correction(request, reply.records, dry_run).await
}

/// A single correction is answered once its prizes have moved, if that is quick. Otherwise they move within seconds.
async fn answer_correction(request: &Admitted, events: Vec<Record>, dry_run: bool) -> Handled {
    let is_in_batch =
        events.iter().any(|record| record.event.note().is_some_and(|note| note.batch.is_some()));
    let may_move_prizes = |record: &Record| {
        matches!(record.event, Event::Ranked(_) | Event::Reviewed { .. } | Event::Unfrozen { .. })
    };
    if !dry_run && !is_in_batch && events.iter().any(may_move_prizes) {
        let _ = tokio::time::timeout(AWAIT_PRIZES_FOR, request.gateway.boards.award(request.now)).await;
    }
    json(&Events { events })
}

/// Returns whether the change is a dry run.
pub(super) async fn count_towards_batch(request: &Admitted, note: &Note) -> Result<bool, Refusal> {
    let DryRun { dry_run } = request.query()?;
    request.use_limits(&Usage::default(), note.batch.map(|batch| (batch, 1)), dry_run).await?;
    Ok(dry_run)
}

pub(super) async fn correct(request: Admitted) -> Handled {
    let CorrectionRequest { request_id, correction, reason, with_unlocks, batch } = request.json()?;
    let note = Note { batch, ..note_for(&request, &reason, request_id, (correction, with_unlocks))? };
    let is_reversal = correction == Correction::Reverse;
    if with_unlocks && !is_reversal {
        return Err(Refusal::malformed("`with_unlocks` is only for `reverse`"));
    }
    let may = request.needs(right_to(correction), correction.name());
    if may.is_err() && is_reversal && !with_unlocks && request.needs(Right::Spend, "it").is_ok() {
        return amend(&request, Amendment::ReverseOwn { entry: request.session()? }, note).await;
    }
    may?;
    let entry = request.session()?;
    if correction == Correction::Reinstate {
        request.hold_reinstatement_to_limits(entry).await?;
    }
    if let Some(rejected) = Rejected::of(&request, entry, correction).await? {
        return rejected.accept(request, correction, note).await;
    }
    if !with_unlocks {
        return amend(&request, Amendment::Correct { entry, correction, outcome: None, save: None }, note)
            .await;
    }
    let dry_run = count_towards_batch(&request, &note).await?;
    let reply = request
        .ask(entry.slot, ReverseWithUnlocks { now: request.now, entry, request: note.request, note, dry_run })
        .await?;
    answer_correction(&request, reply.records, dry_run).await
}

pub(super) async fn flag(request: Admitted) -> Handled {
    let session = request.session()?;
    let FlagRequest { request_id, signal, batch, reason } = request.json()?;
    let note = Note { batch, ..note_for(&request, &reason, request_id, &signal)? };
    amend(&request, Amendment::Flag { session, signal }, note).await
}

pub(super) async fn freeze(request: Admitted) -> Handled {
    let player = request.player()?;
    let FreezeRequest { request_id, frozen, until, reason } = request.json()?;
    request.check_instant("until", until)?;
    amend(
        &request,
        Amendment::Freeze { player, frozen, until },
        note_for(&request, &reason, request_id, (frozen, until))?,
    )
    .await
}

pub(super) async fn note(request: Admitted) -> Handled {
    let player = request.player()?;
    let NoteRequest { request_id, text } = request.json()?;
    amend(&request, Amendment::Note { player }, note_for(&request, &text, request_id, ())?).await
}

pub(super) async fn set_save(request: Admitted) -> Handled {
    let player = request.player()?;
    let SaveRequest { request_id, game, save, reason } = request.json()?;
    let save = JsonText::save(&save.into()).map_err(Refusal::malformed)?;
    let modules = &request.gateway.modules;
    let game = modules.game(&game).await?;
    if modules.built_in.has(&game) {
        return Err(Refusal::conflict(format!("{game} keeps no save")));
    }
    modules.version(&game, None).await?.module.check_save(&save)?;
    let note = note_for(&request, &reason, request_id, (&game, &save))?;
    amend(&request, Amendment::SetSave { player, game, save }, note).await
}

pub(super) async fn set_name(request: Admitted) -> Handled {
    let player = request.player()?;
    let NameRequest { request_id, name } = request.json()?;
    let note = note_for(&request, "for boards", request_id, &name)?;
    send_amendment(&request, Amendment::SetName { player, name }, note, false).await
}

pub(super) async fn players(request: Admitted) -> Handled {
    json(&request.ask_shard(FindPlayers { search: request.query()?, now: request.now }).await?)
}

pub(super) async fn reset_clocks(request: Admitted) -> Handled {
    let player = request.player()?;
    let ResetClocksRequest { request_id, reason } = request.json()?;
    amend(&request, Amendment::ResetClocks { player }, note_for(&request, &reason, request_id, ())?).await
}

pub(super) async fn erase(request: Admitted) -> Handled {
    let player = request.player()?;
    let EraseRequest { reason } = request.json()?;
    amend(&request, Amendment::Erase { player }, Note::new(request.caller.sub.as_str(), reason)).await
}

pub(super) async fn outline(request: Admitted) -> Handled {
    let period: Period = request.query()?;
    request.check_instant("since", period.since)?;
    request.check_instant("until", period.until)?;
    let mut outline = request.ask_shard(GetOutline { period }).await?;
    outline.earlier.take_if(|_| request.needs(Right::Download, "the sums").is_err());
    json(&outline)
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
    let may = request.needs(if kind == JobKind::Audit { Right::Audit } else { Right::Upkeep }, kind.name());
    if may.is_err() {
        // A backup has to wait for an erasure to be finished, so whoever may take one may also ask for that.
        let is_for_backup = kind == JobKind::Compact
            && request.needs(Right::Download, "it").is_ok()
            && request.ask_shard(GetShard { job: None }).await?.unfinished_erasures > 0;
        if is_for_backup { Ok(()) } else { may }?;
    }
    json(&request.ask_shard(GetShard { job: Some(kind) }).await?)
}

pub(super) async fn log(request: Admitted) -> Handled {
    let LogPosition { cursor } = request.query()?;
    let commits = request.ask_shard(ReadLog { cursor: cursor.unwrap_or(0) }).await?;
    Ok(bytes(StatusCode::OK, COMPACT_MEDIA_TYPE, commits.bytes))
}
