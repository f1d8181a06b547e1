//! Every route, with who may use it and what it takes and gives. The router and the OpenAPI document are both
//! made from this list, so they can't disagree.

use std::sync::Arc;

use axum::{
    extract::Request,
    http::{HeaderMap, Method},
};
use futures_util::future::BoxFuture;
use schemars::{JsonSchema, Schema, SchemaGenerator};
use umpire_api::{MoveAnswer, MoveRequest, SessionAnswer, StartAnswer, StartRequest, SubmitAnswer};
use umpire_core::Submission;
use umpire_economy::{PlayerAnswer, Transfer};
use umpire_ledger::{Identity, PlayerPage, PlayerSearch, Record};

use super::{
    access::Access::{self, AnyToken, Needs, Owner, Player, Staff},
    batches, config, feed, games, health, play,
    reply::Handled,
    reports,
    request::Admitted,
    staff,
    state::Gateway,
    team, transfers,
};
use crate::{
    Right, Role,
    backend::{
        ApplyAnswer, ApplyRequest, ConfigAnswer, ConfigHistory, ConfigQuery, FeedPage, FeedQuery,
        TransactionAnswer,
    },
    staff::{
        CorrectionRequest, Cursor, DryRun, EraseRequest, Events, FlagRequest, FreezeRequest, Games,
        JobRequest, LogPosition, Outline, Page, Period, PlayerQuery, PublishQuery, Published, Remarks,
        ResetClocksRequest, Search, SessionRow, ShardAnswer, SimilarPlayers,
    },
    team::{
        GrantsAnswer, GrantsRequest, LimitsRequest, NoteRequest, ReportQuery, RevokeRequest, StaffList,
        StaffToken, UndoRequest, Undone,
    },
};

pub(super) const REPLAYS: &str = "/v1/replays";
pub(super) const MODULES: &str = "/v1/modules";

type AnyObject = serde_json::Map<String, serde_json::Value>;
type Handler = Box<dyn Fn(Arc<Gateway>, Request) -> BoxFuture<'static, Handled> + Send + Sync>;
pub(super) type Describe = fn(&mut SchemaGenerator) -> Schema;

pub(super) enum Gives {
    Json(Describe),
    Bytes,
    /// With its media type.
    Text(&'static str),
}

pub(super) struct Route {
    pub(super) path: &'static str,
    /// The OpenAPI `operationId`.
    pub(super) name: &'static str,
    pub(super) summary: &'static str,
    pub(super) access: Access,
    pub(super) query: Option<Describe>,
    pub(super) takes: Option<Describe>,
    pub(super) gives: Gives,
    pub(super) handler: Handler,
}

impl Route {
    fn new(path: &'static str, name: &'static str, access: Access, handler: Handler) -> Self {
        Self { path, name, summary: "", access, query: None, takes: None, gives: Gives::Bytes, handler }
    }

    /// A route that takes a body is a POST.
    pub(super) fn method(&self) -> Method {
        if self.takes.is_some() { Method::POST } else { Method::GET }
    }

    fn query<T: JsonSchema>(self) -> Self {
        Self { query: Some(T::json_schema), ..self }
    }

    fn takes<T: JsonSchema>(self) -> Self {
        Self { takes: Some(SchemaGenerator::subschema_for::<T>), ..self }
    }

    fn gives<T: JsonSchema>(self, summary: &'static str) -> Self {
        Self { gives: Gives::Json(SchemaGenerator::subschema_for::<T>), summary, ..self }
    }

    fn gives_other(self, gives: Gives, summary: &'static str) -> Self {
        Self { gives, summary, ..self }
    }
}

fn route<F>(path: &'static str, name: &'static str, access: Access, handle: fn(Admitted) -> F) -> Route
where
    F: Future<Output = Handled> + Send + 'static,
{
    let admit_first = move |gateway, request: Request| -> BoxFuture<'static, Handled> {
        Box::pin(async move {
            let is_read = request.method() == Method::GET;
            let request = Admitted::admit(gateway, access, request).await?;
            // Only staff can ask for long answers.
            let is_counted = is_read && request.caller.role != Role::Player;
            let share = is_counted.then(|| request.gateway.answer_room.share(&request.caller.sub));
            let response = handle(request).await?;
            match share {
                Some(share) => share.hold_until_sent(response).await,
                None => Ok(response),
            }
        })
    };
    Route::new(path, name, access, Box::new(admit_first))
}

fn open<F>(path: &'static str, name: &'static str, handle: fn(Arc<Gateway>, HeaderMap) -> F) -> Route
where
    F: Future<Output = Handled> + Send + 'static,
{
    Route::new(
        path,
        name,
        Access::Open,
        Box::new(move |gateway, request| Box::pin(handle(gateway, request.into_parts().0.headers))),
    )
}

pub(super) fn all() -> Vec<Route> {
    vec![
        route("/v1/sessions", "start", Player, play::start)
            .takes::<StartRequest>()
            .gives::<StartAnswer>("Start a session, and pay for it"),
        route("/v1/sessions/{id}/moves", "move", Player, play::commit_move)
            .takes::<MoveRequest>()
            .gives::<MoveAnswer>("Commit Wind choices, and learn their rolls"),
        route(REPLAYS, "submit", Player, play::submit)
            .takes::<Submission>()
            .gives::<SubmitAnswer>("Submit a finished game, as JSON or in the compact form"),
        route("/v1/sessions/{id}", "session", Owner, play::session)
            .gives::<SessionAnswer>("A session's receipt, or what is needed to resume it"),
        route("/v1/me", "me", Player, play::me)
            .gives::<PlayerAnswer>("The token's own player, even one whose id a URL can't hold"),
        route("/v1/players/{id}", "player", Owner, play::player)
            .query::<PlayerQuery>()
            .gives::<PlayerAnswer>("A player's wallet, caps and unlocks"),
        route("/v1/players/{id}/grants", "grant", Needs(Right::Grant), transfers::grant)
            .query::<DryRun>()
            .takes::<Transfer>()
            .gives::<PlayerAnswer>("Give to a player. A repeat gets the first answer"),
        route("/v1/players/{id}/spends", "spend", Needs(Right::Spend), transfers::spend)
            .query::<DryRun>()
            .takes::<Transfer>()
            .gives::<PlayerAnswer>("Take from a player. A repeat gets the first answer"),
        route("/v1/players/{id}/transactions", "transact", Needs(Right::Spend), transfers::transact)
            .query::<DryRun>()
            .takes::<umpire_economy::Transaction>()
            .gives::<TransactionAnswer>("Take and give at once. A repeat gets the first answer"),
        route("/v1/events", "feed", Needs(Right::Feed), feed::read)
            .query::<FeedQuery>()
            .gives::<FeedPage>("Every shard's events after a cursor, waiting for some if asked to"),
        route("/v1/config", "config", AnyToken, config::show)
            .query::<ConfigQuery>()
            .gives::<ConfigAnswer>("The costs, caps, rewards and unlocks that are in force"),
        route("/v1/config/changes", "apply_config", Needs(Right::Config), config::apply)
            .query::<DryRun>()
            .takes::<ApplyRequest>()
            .gives::<ApplyAnswer>("Change the economy, at once or between two times"),
        route("/v1/config/history", "config_history", Needs(Right::Read), config::history)
            .gives::<ConfigHistory>("Every config that the ledger has had"),
        route("/v1/games", "games", AnyToken, games::list)
            .gives::<Games>("Every published version of the studio's own games"),
        route("/v1/modules/{hash}", "module", AnyToken, games::module)
            .gives_other(Gives::Bytes, "A published module's file"),
        route(MODULES, "publish", Needs(Right::Publish), games::publish)
            .query::<PublishQuery>()
            .takes::<String>()
            .gives::<Published>("Publish a module's file as its game's next version"),
        route("/v1/players/{id}/events", "history", Needs(Right::Read), staff::history)
            .query::<Cursor>()
            .gives::<Page<Record>>("A player's events, newest first"),
        route("/v1/players/{id}/remarks", "remarks", Needs(Right::Read), staff::remarks)
            .gives::<Remarks>("A player's latest notes, their ban, and their sessions that wait for review"),
        route("/v1/players/{id}/similar", "similar_players", Needs(Right::Read), staff::similar_players)
            .gives::<SimilarPlayers>(
                "Players whose ids differ from this only in case, punctuation or one typo",
            ),
        route("/v1/players/{id}/freeze", "freeze", Needs(Right::Freeze), staff::freeze)
            .query::<DryRun>()
            .takes::<FreezeRequest>()
            .gives::<Events>("Freeze or unfreeze a player"),
        route("/v1/players/{id}/reset-clocks", "reset_clocks", Needs(Right::ResetClocks), staff::reset_clocks)
            .query::<DryRun>()
            .takes::<ResetClocksRequest>()
            .gives::<Events>("Bring a player's day, energy timer and cooldowns back from the future"),
        route("/v1/players/{id}/erase", "erase", Needs(Right::Erase), staff::erase)
            .query::<DryRun>()
            .takes::<EraseRequest>()
            .gives::<Events>("Erase a player, for good"),
        route("/v1/sessions/{id}/events", "session_events", Needs(Right::Read), staff::entry_events)
            .gives::<Events>("The events of a session, a grant or a spend"),
        route("/v1/sessions/{id}/corrections", "correct", Staff, staff::correct)
            .query::<DryRun>()
            .takes::<CorrectionRequest>()
            .gives::<Events>("Make a correction, if the role has the right to it. A backend may reverse its own transactions"),
        route("/v1/sessions/{id}/flags", "flag", Needs(Right::Flag), staff::flag)
            .query::<DryRun>()
            .takes::<FlagRequest>()
            .gives::<Events>("Put a settled session in the review queue"),
        route("/v1/ledger", "ledger", Staff, staff::ledger)
            .gives::<Identity>("The ledger's id and its number of shards"),
        route("/v1/shards/{shard}", "shard", Staff, staff::shard)
            .gives::<ShardAnswer>("The end of a shard's log, and its last job"),
        route("/v1/shards/{shard}/sessions", "search", Needs(Right::Read), staff::search).query::<Search>().gives::<Page<
            SessionRow,
        >>(
            "Search a shard's sessions",
        ),
        route("/v1/shards/{shard}/reviews", "reviews", Needs(Right::Read), staff::reviews).query::<Cursor>().gives::<Page<
            SessionRow,
        >>(
            "A shard's review queue",
        ),
        route("/v1/shards/{shard}/log", "log", Needs(Right::Download), staff::log)
            .query::<LogPosition>()
            .gives_other(Gives::Bytes, "Commits from a position in a shard's log, end to end"),
        route("/v1/shards/{shard}/outline", "outline", Needs(Right::Read), staff::outline)
            .query::<Period>()
            .gives::<Outline>("The parts of a shard's log that cover a period"),
        route("/v1/shards/{shard}/jobs", "start_job", Staff, staff::start_job)
            .takes::<JobRequest>()
            .gives::<ShardAnswer>("Start an audit, a rebuild or a compaction, if the role has the right to it"),
        route("/v1/shards/{shard}/players", "find_players", Needs(Right::Read), staff::players)
            .query::<PlayerSearch>()
            .gives::<PlayerPage>("Search a shard's players"),
        route("/v1/players/{id}/notes", "note", Needs(Right::Note), staff::note)
            .query::<DryRun>()
            .takes::<NoteRequest>()
            .gives::<Events>("Write something down about a player"),
        route("/v1/grants", "grant_many", Needs(Right::Grant), batches::grant)
            .query::<DryRun>()
            .takes::<GrantsRequest>()
            .gives::<GrantsAnswer>("Give to many players, as part of a batch"),
        route("/v1/batches/{id}/undo", "undo", Needs(Right::Undo), batches::undo)
            .query::<DryRun>()
            .takes::<UndoRequest>()
            .gives::<Page<Undone>>("Undo the next part of a batch"),
        route("/v1/reports/stats", "stats", Needs(Right::Reports), reports::stats)
            .query::<ReportQuery>()
            .gives::<AnyObject>("Payouts and rejections, as `umpire ledger stats --json` prints them"),
        route("/v1/reports/scan", "scan", Needs(Right::Reports), reports::scan)
            .query::<ReportQuery>()
            .gives::<AnyObject>("How many `sessions` were scanned, and the `findings` that `umpire ledger scan --json` prints"),
        route("/v1/token", "token", Staff, team::token).gives::<StaffToken>("Whose this staff token is, and what it allows"),
        route("/v1/token/limits", "check_limits", Staff, team::check_limits)
            .takes::<LimitsRequest>()
            .gives::<StaffToken>("Refused if a batch would pass the role's limits. It counts nothing"),
        route("/v1/staff", "staff", Needs(Right::Read), team::list)
            .gives::<StaffList>("Everybody who has changed the ledger or been revoked"),
        route("/v1/staff/{id}/revoke", "revoke", Needs(Right::Revoke), team::revoke)
            .takes::<RevokeRequest>()
            .gives::<Events>("End every token that a member of staff has been given so far"),
        open("/healthz", "healthz", health::healthz).gives::<health::Health>("Whether the process is up"),
        open("/readyz", "readyz", health::readyz)
            .gives::<health::Health>("Whether the process can do its work"),
        open("/metrics", "metrics", health::guarded_metrics)
            .gives_other(Gives::Text(health::METRICS_MEDIA_TYPE), "Metrics, for Prometheus. Off loopback they need a token with the right `reports`"),
        open("/openapi.json", "openapi", health::openapi)
            .gives::<AnyObject>("This document"),
    ]
}
