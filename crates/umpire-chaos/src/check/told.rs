//! What clients sent, and what they were told.

use super::Amounts;

#[derive(Default)]
pub(crate) struct Told {
    pub(crate) starts: Vec<ToldStart>,
    pub(crate) moves: Vec<ToldMove>,
    pub(crate) replays: Vec<ToldReplay>,
    pub(crate) transfers: Vec<ToldTransfer>,
    pub(crate) periods: Vec<ToldPeriod>,
    /// Each player's wallet at the end, from the player route.
    pub(crate) wallets: Vec<(String, Amounts)>,
}

#[derive(Clone)]
pub(crate) struct ToldStart {
    pub(crate) player: String,
    pub(crate) request_id: String,
    pub(crate) session: String,
    pub(crate) rewarded: bool,
    pub(crate) energy_spent: i64,
}

pub(crate) struct ToldMove {
    pub(crate) session: String,
    /// Wind's choices, or the replies to the online inputs so far.
    pub(crate) choices: Vec<String>,
}

#[derive(Clone)]
pub(crate) struct ToldReplay {
    pub(crate) session: String,
    /// Their digest.
    pub(crate) inputs: u64,
    /// The true one.
    pub(crate) score: u32,
    /// Whether it claimed more.
    pub(crate) forged: bool,
    pub(crate) heard: Heard,
}

#[derive(Clone, PartialEq)]
pub(crate) enum Heard {
    /// As JSON.
    Receipt(String),
    Queued,
    Conflict,
}

pub(crate) struct ToldTransfer {
    pub(crate) player: String,
    pub(crate) request_id: String,
    /// `None` if it was refused.
    pub(crate) change: Option<Amounts>,
}

/// A day of the challenge, which was closed.
pub(crate) struct ToldPeriod {
    pub(crate) id: String,
    /// In the order of their arrival.
    pub(crate) sessions: Vec<String>,
    /// The leader's, if it was reversed after the close.
    pub(crate) reversed: Option<String>,
}
