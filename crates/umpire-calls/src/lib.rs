//! What gateways and workers ask of a shard, and what it replies.
//!
//! In one process these are passed as they are. Between processes they go as `wire` describes, and during an upgrade
//! the other side may be another release. So never rename or remove a call or a field, and give a new field a default.
//! A search or a transfer with an unknown field is refused, since ignoring it would give a wrong answer. So a new field
//! of those two must be left out while it is not in use.

pub mod boards;
pub mod wire;

use serde::{Deserialize, Serialize, de::IgnoredAny};
use umpire_api::{
    self, ApplyAnswer, ConfigHistory, Games, GrantRow, GrantsAnswer, JobKind, MoveAnswer, Outline, Period,
    PlayerQuery, Published, Search, SessionAnswer, SessionRow, ShardAnswer, StartAnswer, TransactionAnswer,
    Undone,
};
use umpire_core::{
    Choice, GameId, GameVersion, Given, InputLog, Instant, JsonText, Opening, PlayerId, Seed, SessionId,
    Setup, Signal, named_setup,
};
use umpire_economy::{
    Access, Amounts, BatchId, ConfigId, Correction, PlayerAnswer, Receipt, RequestKey, Settle, Transaction,
    TransferKind,
    boards::{PeriodKey, Table},
    config::BoardPrize,
    events::{Applied, Challenge, Note, SaveChange},
};
use umpire_ledger::{
    Author, Erasures, Head, NearMiss, Page, PlayerPage, PlayerSearch, Record,
    boards::{Lookup, PlayerKey, Winner},
};

use self::wire::Fallible;

/// A request to a shard.
///
/// Its methods are not generic, so that their code is built once, in this crate.
pub trait Call: Sized + Send + 'static {
    /// What it is called between processes.
    const NAME: &'static str;
    type Reply: Send + 'static;

    /// The call as a message: its name, and then its fields.
    fn encode(&self) -> Vec<u8>;
    /// Fails with what is wrong, in words.
    fn decode(message: &[u8]) -> Result<Self, String>;
    fn encode_reply(reply: Self::Reply) -> Vec<u8>;
    /// The reply in a message, or the shard's refusal.
    fn decode_reply(message: &[u8]) -> Result<Fallible<Self::Reply>, String>;
}

macro_rules! calls {
    ($($(#[$doc:meta])* $call:ident { $($(#[$meta:meta])* $field:ident: $type:ty),* $(,)? } -> $reply:ty;)+) => {
        /// Passes every call's name to another macro.
        #[macro_export]
        macro_rules! with_every_call {
            ($apply:ident) => { $apply!($($call),+) };
        }
    $(
        $(#[$doc])*
        #[derive(Debug, Serialize, Deserialize)]
        pub struct $call {
            $($(#[$meta])* pub $field: $type,)*
        }

        impl Call for $call {
            const NAME: &'static str = stringify!($call);
            type Reply = $reply;

            fn encode(&self) -> Vec<u8> {
                wire::encode(&(Self::NAME, self))
            }

            fn decode(message: &[u8]) -> Result<Self, String> {
                wire::decode(message).map(|(IgnoredAny, call)| call)
            }

            fn encode_reply(reply: $reply) -> Vec<u8> {
                wire::encode(&Fallible(Ok(reply)))
            }

            fn decode_reply(message: &[u8]) -> Result<Fallible<$reply>, String> {
                wire::decode(message)
            }
        }
    )+};
}

calls! {
    /// Whether the shard is serving. It doesn't wait for the writer.
    Ping {} -> Done;
    /// Another owner is taking over, and needs a gap between commits.
    Pause {} -> Done;

    #[derive(Clone)]
    Start {
        player: PlayerId,
        now: Instant,
        request: RequestKey,
        rules: u32,
        #[serde(flatten, with = "named_setup")]
        setup: Setup,
        seed: Seed,
        client: Option<String>,
        /// Release 1.1 would ignore this, so such a start is never sent as it is.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        challenge: Option<String>,
    } -> StartAnswer;
    StartChallenge { start: Start } -> StartAnswer;
    /// What a module's rules may be given of a player. `reads` are the assets that they may see.
    ReadPlayer { player: PlayerId, game: GameId, reads: Vec<String>, now: Instant } -> PlayerState;
    /// A start that a module's rules had a say in. It is stale unless the player is still as they were `read`.
    ///
    /// With no `opening` the rules refused it, and it is answered only if it repeats an earlier one.
    StartByRules { start: Start, read: Given, opening: Option<Opening> } -> Started;
    ReadSession { session: SessionId } -> SessionState;
    /// `earlier` is how many online inputs the session must have had.
    CommitInput {
        player: PlayerId,
        now: Instant,
        session: SessionId,
        earlier: u32,
        #[serde(with = "wire::stored")]
        inputs: InputLog,
        verb: String,
        #[serde(with = "wire::stored")]
        reply: Option<JsonText>,
    } -> Done;
    Move { player: PlayerId, now: Instant, session: SessionId, choices: Vec<Choice> } -> MoveAnswer;
    SettleAll { replays: Vec<Judged> } -> Receipts;
    /// Records a queued message that can never be settled.
    DeadLetter { now: Instant, detail: String, size: u64, #[serde(with = "serde_bytes")] start: Vec<u8> } -> Done;
    Transfer {
        player: PlayerId,
        now: Instant,
        kind: TransferKind,
        transfer: umpire_api::Transfer,
        by: String,
        dry_run: bool,
    } -> Transferred;
    Transact { player: PlayerId, now: Instant, transaction: Transaction, by: String, dry_run: bool } -> TransactionAnswer;
    /// A note's `request` is not a part of its JSON, so it travels beside it.
    Amend {
        now: Instant,
        amendment: Amendment,
        note: Note,
        #[serde(default)]
        request: Option<RequestKey>,
        dry_run: bool,
    } -> Records;
    ReverseWithUnlocks {
        now: Instant,
        entry: SessionId,
        note: Note,
        #[serde(default)]
        request: Option<RequestKey>,
        dry_run: bool,
    } -> Records;
    GrantAll {
        now: Instant,
        request_id: String,
        note: Note,
        new_players: bool,
        rows: Vec<GrantRow>,
        dry_run: bool,
    } -> GrantsAnswer;
    /// Undoes some of a batch's changes, from the event numbered `from` on.
    UndoBatch { now: Instant, batch: BatchId, from: u64, only_own: bool, note: Note, dry_run: bool } -> Page<Undone>;

    /// For shard 0. Each scope comes with what a refusal calls it. Either every claim is counted, or none.
    UseLimits { now: Instant, by: String, scopes: Vec<Scope>, dry_run: bool } -> Done;
    Revoke { now: Instant, name: String, issued_until: Instant, note: Note } -> Records;
    /// Refused if it would change or reuse an issuer's prefix. The reply is all that the shard has, with this.
    RecordAccess { now: Instant, access: Access, dry_run: bool } -> Access;
    GetRevocations {} -> Records;
    GetAuthors {} -> Authors;

    /// For shard 0. It numbers the version itself.
    Publish { now: Instant, version: GameVersion, note: Note, #[serde(with = "serde_bytes")] file: Vec<u8> } -> Published;

    /// For shard 0. It numbers the config itself.
    Apply { now: Instant, applied: Applied, dry_run: bool } -> ApplyAnswer;
    /// Gives a shard a copy of an applied config, if there is one, and asks how many it has.
    CopyApplied { copy: Option<(Instant, Applied)> } -> AppliedCount;
    /// For shard 0. The applied config that follows the first `count`.
    GetApplied { count: u64 } -> NextApplied;
    /// What the shard knows of the configs that processes have brought in their files.
    GetFileStatus { now: Instant, file: ConfigId } -> FileStatus;
    /// For shard 0. Records a process's file, which changes no config that is in force.
    RecordFile { now: Instant, config: String } -> Done;
    GetConfig { now: Instant, #[serde(default)] usual: bool } -> ConfigText;
    GetConfigHistory {} -> ConfigHistory;

    /// The boards of the config in force.
    ListBoards { player: Option<PlayerId>, now: Instant } -> umpire_api::Boards;
    /// Only shard 0 knows whether the period has closed.
    FindPeriod { board: String, which: boards::Which, now: Instant } -> boards::FoundPeriod;
    ReadTable { table: Table, now: Instant, #[serde(with = "wire::stored")] lookup: Lookup } -> boards::TablePart;
    GetNames { players: Vec<PlayerKey>, now: Instant } -> boards::Names;
    /// For the sessions whose players aren't erased.
    GetRows { sessions: Vec<SessionId>, now: Instant } -> Page<SessionRow>;
    /// For shard 0. It records this, unless the period already has a challenge. The reply is the one that stands.
    OpenChallenge { now: Instant, challenge: Challenge } -> Challenge;
    /// Some of the tables in a period that await their prizes. Without `within`, one for each period that has any.
    GetUnawarded { within: Option<PeriodKey> } -> boards::Unawarded;
    /// For shard 0. It closes those of these periods that are due at `due_at`, and the last of each board that is.
    ClosePeriods {
        board: Option<String>,
        periods: Vec<PeriodKey>,
        due_at: Instant,
        now: Instant,
        dry_run: bool,
    } -> boards::Closings;
    GetContenders { table: Table, closed_at: Instant, count: usize } -> boards::Contenders;
    /// It is stale if the table has changed since the shard's log ended at `end`. With `is_last`, the table is finished.
    AwardPrizes {
        now: Instant,
        table: Table,
        end: u64,
        prizes: Vec<BoardPrize>,
        winners: Vec<Winner>,
        is_last: bool,
    } -> Done;
    /// Pays the held prizes that need wait no longer.
    ReleasePrizes { now: Instant } -> Done;

    /// The commits after a point in the chain. With no point, only the chain's end.
    ReadFeed { after: Option<Head>, #[serde(default)] most_bytes: Option<usize> } -> FeedCommits;
    /// Answers once the log goes past this position, or after a second.
    AwaitCommit { end: u64 } -> Done;

    /// For shard 0.
    GetGames {} -> Games;
    /// For shard 0.
    GetModule { hash: String } -> DeflatedModule;
    GetSession { session: SessionId, now: Instant } -> OwnedSession;
    GetPlayer { player: PlayerId, now: Instant, query: PlayerQuery } -> PlayerAnswer;
    EntryEvents { entry: SessionId } -> Records;
    History { player: PlayerId, cursor: Option<u64> } -> Records;
    GetRemarks { player: PlayerId } -> PlayerRemarks;
    FindPlayers { search: PlayerSearch, now: Instant } -> PlayerPage;
    FindSimilar { player: PlayerId } -> NearMisses;
    FindSessions { search: Search, now: Instant } -> Page<SessionRow>;
    Reviews { cursor: Option<u64>, now: Instant } -> Page<SessionRow>;
    ReadLog { cursor: u64 } -> Commits;
    GetOutline { period: Period } -> Outline;
    /// Starts the job first, if one is given.
    GetShard { job: Option<JobKind> } -> ShardAnswer;
}

/// A change that staff make.
#[derive(Debug, Serialize, Deserialize)]
pub enum Amendment {
    Correct {
        entry: SessionId,
        correction: Correction,
        /// For accepting a module's play: what it came to when its rules were run again.
        #[serde(default)]
        outcome: Option<umpire_core::Outcome>,
        #[serde(default)]
        save: Option<Box<SaveChange>>,
    },
    SetSave {
        player: PlayerId,
        game: GameId,
        save: JsonText,
    },
    SetName {
        player: PlayerId,
        name: String,
    },
    Flag {
        session: SessionId,
        signal: Signal,
    },
    Freeze {
        player: PlayerId,
        frozen: bool,
        #[serde(default)]
        until: Option<Instant>,
    },
    Note {
        player: PlayerId,
    },
    Erase {
        player: PlayerId,
    },
    ResetClocks {
        player: PlayerId,
    },
    /// Refused unless the entry is a transaction that was made under the note's name.
    ReverseOwn {
        entry: SessionId,
    },
}

impl Amendment {
    /// The slot of the player whom it concerns.
    pub fn slot(&self) -> u8 {
        match self {
            Self::Correct { entry: id, .. }
            | Self::Flag { session: id, .. }
            | Self::ReverseOwn { entry: id } => id.slot,
            Self::Freeze { player, .. }
            | Self::Note { player }
            | Self::SetSave { player, .. }
            | Self::SetName { player, .. }
            | Self::Erase { player }
            | Self::ResetClocks { player } => player.slot(),
        }
    }
}

/// A day or a batch, with what is about to be used of its limits.
#[derive(Debug, Serialize, Deserialize)]
pub struct Scope {
    /// The date, or the batch's id.
    pub id: String,
    /// What a refusal calls it, such as "a day".
    pub period: String,
    pub claims: Vec<Claim>,
}

/// How much of something is about to be used, and the limit on it.
#[derive(Debug, Serialize, Deserialize)]
pub struct Claim {
    pub name: String,
    pub amount: u64,
    pub most: u64,
}

#[derive(Debug, Serialize, Deserialize)]
pub struct Authors {
    pub authors: Vec<Author>,
}

/// A replay with its verdict, on its way to the player's shard.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Judged {
    pub player: PlayerId,
    pub rules: u32,
    pub arrived_at: Instant,
    pub expires_at: Instant,
    #[serde(with = "wire::settle")]
    pub settle: Settle,
    /// It travels beside the settlement, whose form on the wire is fixed.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub summary: Option<Box<umpire_core::PlaySummary>>,
    /// So does this. The settlement is stale unless the save is still as this found it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub save: Option<Box<SaveChange>>,
    /// It is also stale unless the session has had just this many.
    #[serde(default)]
    pub online_inputs: u32,
}

#[derive(Debug, Serialize, Deserialize)]
pub struct PlayerState {
    /// With the save as it is stored.
    pub given: Given,
    /// The sessions that must be settled on their committed logs before another of this game starts.
    pub abandoned: Vec<SessionId>,
}

#[derive(Debug, Serialize, Deserialize)]
pub struct Started {
    pub answer: Option<StartAnswer>,
}

#[derive(Debug, Serialize, Deserialize)]
pub struct SessionState {
    /// Its start and its online inputs.
    #[serde(with = "wire::stored")]
    pub records: Vec<Record>,
    pub hidden_seed: Seed,
    /// Its player's present save in its game, as it is stored.
    pub save: JsonText,
    /// The save from before its rejection, if nothing has had a say in the save since. `settle` must not count twice.
    pub save_before_rejection: Option<JsonText>,
}

/// A reply with nothing to say. It is a struct so that it can gain fields.
#[derive(Debug, Serialize, Deserialize)]
pub struct Done {}

/// One for each replay, in order.
#[derive(Debug, Serialize, Deserialize)]
pub struct Receipts {
    pub receipts: Vec<Fallible<Receipt>>,
}

/// What a grant or a spend came to.
#[derive(Debug, Serialize, Deserialize)]
pub struct Transferred {
    /// As they were just after it was first made.
    pub player: PlayerAnswer,
    pub repeat: bool,
    /// Whether it has been reversed since.
    pub reversed: bool,
}

#[derive(Debug, Serialize, Deserialize)]
pub struct Records {
    #[serde(with = "wire::stored")]
    pub records: Vec<Record>,
    /// The cursor for the rest, if this is part of a list.
    pub next: Option<u64>,
}

/// As [`umpire_api::Remarks`] has it.
#[derive(Debug, Serialize, Deserialize)]
pub struct PlayerRemarks {
    pub wallet: Amounts,
    pub cursor: u64,
    #[serde(with = "wire::stored")]
    pub records: Vec<Record>,
    pub has_more: bool,
}

#[derive(Debug, Serialize, Deserialize)]
pub struct OwnedSession {
    pub owner: PlayerId,
    pub session: SessionAnswer,
}

#[derive(Debug, Serialize, Deserialize)]
pub struct NearMisses {
    pub players: Vec<NearMiss>,
}

#[derive(Debug, Serialize, Deserialize)]
pub struct Commits {
    /// End to end.
    #[serde(with = "serde_bytes")]
    pub bytes: Vec<u8>,
}

#[derive(Debug, Serialize, Deserialize)]
pub struct DeflatedModule {
    #[serde(with = "serde_bytes")]
    pub file: Vec<u8>,
}

#[derive(Debug, Serialize, Deserialize)]
pub struct AppliedCount {
    pub count: u64,
}

#[derive(Debug, Serialize, Deserialize)]
pub struct NextApplied {
    pub next: Option<(Instant, Applied)>,
}

#[derive(Debug, Serialize, Deserialize)]
pub struct ConfigText {
    /// As the ledger stores it.
    pub config: String,
    pub until: Option<Instant>,
}

/// Each config is as the ledger stores it.
#[derive(Debug, Serialize, Deserialize)]
pub struct FileStatus {
    pub last_file: String,
    /// Whether staff have applied a config with no end since that file.
    pub is_last_file_replaced: bool,
    /// The config that an edit of the file is laid over.
    pub editable: String,
    /// Whether the shard has ever had the file that was asked about.
    pub has_had: bool,
}

#[derive(Debug, Serialize, Deserialize)]
pub struct FeedCommits {
    /// End to end.
    #[serde(with = "serde_bytes")]
    pub bytes: Vec<u8>,
    pub erasures: Erasures,
    /// The end of the durable chain.
    pub head: Head,
}
