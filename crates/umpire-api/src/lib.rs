//! The bodies and queries of the HTTP routes.

mod play;
mod start;

pub use play::{
    MoveAnswer, MoveRequest, Problem, Queued, SessionAnswer, StartAnswer, SubmitAnswer, Unsettled,
    UnsettledSession,
};
pub use start::{StartRequest, WrittenStart};
