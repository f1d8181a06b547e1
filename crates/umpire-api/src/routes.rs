//! Every route: its path, and what it takes and gives. The client's methods, the gateway's router and the OpenAPI
//! document are all made from this list, so they can't disagree.

use schemars::{JsonSchema, Schema, SchemaGenerator};
use umpire_core::{PlayerId, SessionId, Submission};
use umpire_economy::{BatchId, PlayerAnswer, Transaction};
use umpire_ledger::{Identity, Page, PlayerPage, PlayerSearch, Record};

use crate::{
    content::{Answer, Body, Bytes, Content, Metrics, TransferAnswer, Unread},
    *,
};

/// Gives a type's schema.
pub type Describe = fn(&mut SchemaGenerator) -> Schema;

/// One route, apart from who may use it and how it is answered.
#[derive(Clone, Copy)]
pub struct Route {
    /// The OpenAPI `operationId`.
    pub name: &'static str,
    pub summary: &'static str,
    pub path: &'static str,
    /// The parameters in its path.
    pub ids: &'static [Describe],
    pub query: Option<Describe>,
    /// A route that takes a body is a POST.
    pub takes: Option<Content>,
    pub gives: Content,
}

/// Makes a function that describes each route, and a method of [`Client`] that calls it.
macro_rules! routes {
    ($(#[doc = $summary:literal] $name:ident($(path $id_name:ident: $id:ty;)* $(query: $query:ty;)? $(body: $body:ty;)?) -> $answer:ty = $path:literal;)+) => {
        $(#[doc = $summary]
        pub fn $name() -> Route {
            Route {
                name: stringify!($name).trim_start_matches("r#"),
                summary: $summary.trim().trim_end_matches('.'),
                path: $path,
                ids: &[$(SchemaGenerator::subschema_for::<$id>),*],
                query: None$(.or(Some(<$query>::json_schema as Describe)))?,
                takes: None$(.or(Some(<$body as Body>::content())))?,
                gives: <$answer as Answer>::content(),
            }
        })+

        impl Client {$(
            #[doc = $summary]
            pub fn $name(&self, $($id_name: &$id,)* $(query: &$query,)? $(body: &$body)?) -> anyhow::Result<$answer> {
                let ids = vec![$($id_name.to_string()),*];
                let query = None$(.or(Some(serde_urlencoded::to_string::<&$query>(query)?)))?;
                self.call($path, ids, query, None$(.or(Some(<$body as Body>::encode(body)?)))?)
            }
        )+}
    };
}

routes! {
    /// Start a session, and pay for it.
    start(body: StartRequest;) -> StartAnswer = "/v1/sessions";
    /// Commit an online input or Wind's choices, and learn what they lead to.
    r#move(path id: SessionId; body: AnyMove;) -> AnyMoveAnswer = "/v1/sessions/{id}/moves";
    /// Submit a finished game, as JSON or in the compact form.
    submit(body: Submission;) -> SubmitAnswer = "/v1/replays";
    /// A session's receipt, or what is needed to resume it.
    session(path id: SessionId;) -> SessionAnswer = "/v1/sessions/{id}";
    /// The token's own player, even one whose id a URL can't hold.
    me() -> PlayerAnswer = "/v1/me";
    /// A player's wallet, caps and unlocks.
    player(path id: PlayerId; query: PlayerQuery;) -> PlayerAnswer = "/v1/players/{id}";
    /// Give to a player. A repeat gets the first answer.
    grant(path id: PlayerId; query: DryRun; body: Transfer;) -> TransferAnswer = "/v1/players/{id}/grants";
    /// Take from a player. A repeat gets the first answer.
    spend(path id: PlayerId; query: DryRun; body: Transfer;) -> TransferAnswer = "/v1/players/{id}/spends";
    /// Take and give at once. A repeat gets the first answer.
    transact(path id: PlayerId; query: DryRun; body: Transaction;) -> TransactionAnswer = "/v1/players/{id}/transactions";
    /// The leaderboards, with their periods, their prizes and the player's attempts left.
    boards() -> Boards = "/v1/boards";
    /// A board's top, the entries around the player, or those of their friends.
    board(path id: String; query: BoardQuery;) -> BoardPage = "/v1/boards/{name}";
    /// The replay file of a play on a board.
    board_replay(path id: String; path session: SessionId;) -> Unread<BoardReplay> = "/v1/boards/{name}/replays/{session}";
    /// Close a board's periods that are due, and pay their prizes, as the service does by itself.
    close_board(path id: String; body: CloseRequest;) -> CloseAnswer = "/v1/boards/{name}/close";
    /// Set the name that boards show for a player.
    set_name(path id: PlayerId; body: NameRequest;) -> Events = "/v1/players/{id}/name";
    /// Every shard's events after a cursor, waiting for some if asked to.
    feed(query: FeedQuery;) -> FeedPage = "/v1/events";
    /// The costs, caps, rewards and unlocks that are in force.
    config(query: ConfigQuery;) -> ConfigAnswer = "/v1/config";
    /// Change the economy, at once or between two times.
    apply_config(query: DryRun; body: ApplyRequest;) -> ApplyAnswer = "/v1/config/changes";
    /// Every config that the ledger has had.
    config_history() -> ConfigHistory = "/v1/config/history";
    /// Every published version of the studio's own games.
    games() -> Games = "/v1/games";
    /// A published module's file.
    module(path id: String;) -> Bytes = "/v1/modules/{hash}";
    /// Publish a module's file as its game's next version.
    publish(query: PublishQuery; body: Bytes;) -> Published = "/v1/modules";
    /// A player's events, newest first.
    history(path id: PlayerId; query: Cursor;) -> Page<Record> = "/v1/players/{id}/events";
    /// A player's latest notes, their ban, and their sessions that wait for review.
    remarks(path id: PlayerId;) -> Remarks = "/v1/players/{id}/remarks";
    /// Players whose ids differ from this only in case, punctuation or one typo.
    similar_players(path id: PlayerId;) -> SimilarPlayers = "/v1/players/{id}/similar";
    /// Freeze or unfreeze a player.
    freeze(path id: PlayerId; query: DryRun; body: FreezeRequest;) -> Events = "/v1/players/{id}/freeze";
    /// Bring a player's day, energy timer and cooldowns back from the future.
    reset_clocks(path id: PlayerId; query: DryRun; body: ResetClocksRequest;) -> Events = "/v1/players/{id}/reset-clocks";
    /// Erase a player, for good.
    erase(path id: PlayerId; query: DryRun; body: EraseRequest;) -> Events = "/v1/players/{id}/erase";
    /// The events of a session, a grant or a spend.
    session_events(path id: SessionId;) -> Events = "/v1/sessions/{id}/events";
    /// Make a correction, if the role has the right to it. A backend may reverse its own transactions.
    correct(path id: SessionId; query: DryRun; body: CorrectionRequest;) -> Events = "/v1/sessions/{id}/corrections";
    /// Put a settled session in the review queue.
    flag(path id: SessionId; query: DryRun; body: FlagRequest;) -> Events = "/v1/sessions/{id}/flags";
    /// The ledger's id and its number of shards.
    ledger() -> Identity = "/v1/ledger";
    /// The end of a shard's log, and its last job.
    shard(path id: u16;) -> ShardAnswer = "/v1/shards/{shard}";
    /// Search a shard's sessions.
    search(path id: u16; query: Search;) -> Page<SessionRow> = "/v1/shards/{shard}/sessions";
    /// A shard's review queue.
    reviews(path id: u16; query: Cursor;) -> Page<SessionRow> = "/v1/shards/{shard}/reviews";
    /// Commits from a position in a shard's log, end to end.
    log(path id: u16; query: LogPosition;) -> Bytes = "/v1/shards/{shard}/log";
    /// The parts of a shard's log that cover a period.
    outline(path id: u16; query: Period;) -> Outline = "/v1/shards/{shard}/outline";
    /// Start an audit, a rebuild or a compaction, if the role has the right to it.
    start_job(path id: u16; body: JobRequest;) -> ShardAnswer = "/v1/shards/{shard}/jobs";
    /// Search a shard's players.
    find_players(path id: u16; query: PlayerSearch;) -> PlayerPage = "/v1/shards/{shard}/players";
    /// Write something down about a player.
    note(path id: PlayerId; query: DryRun; body: NoteRequest;) -> Events = "/v1/players/{id}/notes";
    /// Set a player's save in one game.
    set_save(path id: PlayerId; query: DryRun; body: SaveRequest;) -> Events = "/v1/players/{id}/saves";
    /// Give to many players, as part of a batch.
    grant_many(query: DryRun; body: GrantsRequest;) -> GrantsAnswer = "/v1/grants";
    /// Undo the next part of a batch.
    undo(path id: BatchId; query: DryRun; body: UndoRequest;) -> Page<Undone> = "/v1/batches/{id}/undo";
    /// Payouts and rejections, as `umpire ledger stats --json` prints them.
    stats(query: ReportQuery;) -> RawObject = "/v1/reports/stats";
    /// How many `sessions` were scanned, and the `findings` that `umpire ledger scan --json` prints.
    scan(query: ReportQuery;) -> RawObject = "/v1/reports/scan";
    /// Whose this staff token is, and what it allows.
    token() -> StaffToken = "/v1/token";
    /// Refused if a batch would pass the role's limits. It counts nothing.
    check_limits(body: LimitsRequest;) -> StaffToken = "/v1/token/limits";
    /// Everybody who has changed the ledger or been revoked.
    staff() -> StaffList = "/v1/staff";
    /// End every token that a member of staff has been given so far.
    revoke(path id: PlayerId; body: RevokeRequest;) -> Events = "/v1/staff/{id}/revoke";
    /// Whether the process is up.
    healthz() -> Health = "/healthz";
    /// Whether the process can do its work.
    readyz() -> Health = "/readyz";
    /// Metrics, for Prometheus. Off loopback they need a token with the right `reports`.
    metrics() -> Metrics = "/metrics";
    /// This document.
    openapi() -> RawObject = "/openapi.json";
}
