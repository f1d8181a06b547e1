//! The HTTP API: its routes, their bodies and queries, and a typed client.

mod backend;
mod boards;
mod client;
mod content;
mod play;
mod roles;
pub mod routes;
mod search;
mod session_row;
mod staff;
mod start;
mod team;
mod transfer;
mod usage;

pub use backend::{
    ApplyAnswer, ApplyRequest, ConfigAnswer, ConfigChange, ConfigHistory, ConfigQuery, Difference, FeedPage,
    FeedQuery, Health, ShardEvent, TransactionAnswer,
};
pub use boards::{
    Board, BoardEntry, BoardPage, BoardQuery, BoardReplay, Boards, CloseAnswer, CloseRequest, FactValues,
    ListedBoard, MOST_ENTRIES_IN_PAGE, NameRequest, PeriodAnswer, PeriodState,
};
pub use client::{CallError, Client, STILL_PLAYING, install_tls, new_request_id};
pub use content::{
    Bytes, Content, METRICS_MEDIA_TYPE, Metrics, REPEAT_HEADER, REVERSED_HEADER, RawObject, TransferAnswer,
};
pub use play::{
    AnyMove, AnyMoveAnswer, MoveAnswer, MoveRequest, OnlineAnswer, OnlineRequest, Problem, Queued,
    SessionAnswer, StartAnswer, SubmitAnswer, Unsettled, UnsettledSession,
};
pub use roles::{Policy, Right, Role, right_to};
pub use search::{Candidate, PaymentFilter, Search};
pub use session_row::{SessionRow, SessionStatus};
pub use staff::{
    CompactReport, CorrectionRequest, Cursor, DryRun, EraseRequest, Events, FlagRequest, FreezeRequest,
    Games, Job, JobKind, JobRequest, LogPosition, Outline, Period, PlayerQuery, PublishQuery, Published,
    PublishedGame, Remarks, ResetClocksRequest, ShardAnswer, SimilarPlayers,
};
pub use start::{StartRequest, WrittenStart};
pub use team::{
    GrantRow, GrantsAnswer, GrantsRequest, LimitsRequest, MOST_ROWS, NoteRequest, ReportQuery, RevokeRequest,
    RowAnswer, RowError, RowStatus, SaveRequest, StaffList, StaffMember, StaffToken, UndoRequest, Undone,
};
pub use transfer::Transfer;
pub use usage::{LIMITED_AMOUNTS, Usage};
