//! The events of one session's play: its start, its online inputs, its settlement, and what it did to a save.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use umpire_core::{
    Claim, GameId, Given, InputLog, Instant, JsonText, LedgerId, Outcome, PlaySummary, PlayerId, Seed,
    SessionId, Setup, Ticket, TicketFormat, Verdict, named_setup,
};
use umpire_games::economy::Progress;

use super::{Attempt, Change, Note};
use crate::{ConfigId, Day, Meter, RequestKey, boards::TableEntry};

/// An input that went to the service before it was applied.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct OnlineInput {
    pub session: SessionId,
    /// Those since the session's last online input, ending in this one.
    pub inputs: InputLog,
    /// The dealer's, if the verb is one of its own.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub reply: Option<JsonText>,
    /// What it took from the wallet, as a change. So each amount is negative.
    #[serde(default, skip_serializing_if = "Change::is_nothing")]
    pub change: Change,
}

impl OnlineInput {
    /// The reply, as a client is told it.
    pub fn reply_or_null(&self) -> JsonText {
        self.reply.clone().unwrap_or_else(JsonText::null)
    }
}

/// What became of a player's save in one game.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct SaveChange {
    pub game: GameId,
    /// As it was stored. It is empty if there was none.
    pub before: JsonText,
    /// Null if it was left as it was.
    pub after: Option<JsonText>,
}

impl SaveChange {
    /// `after` is None if whatever was to change the save failed, or was not allowed to.
    pub fn new(game: &GameId, before: JsonText, after: Option<JsonText>) -> Box<Self> {
        Box::new(Self { game: game.clone(), after: after.filter(|after| *after != before), before })
    }
}

/// A session's start, and what it cost.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Start {
    pub session: SessionId,
    pub request: RequestKey,
    pub rules: u32,
    #[serde(flatten, with = "named_setup")]
    #[schemars(with = "named_setup::Schema")]
    pub setup: Setup,
    pub seed: Seed,
    /// The id of the key that signed the ticket.
    pub ticket_key: u32,
    pub client: Option<String>,
    /// The config that pays this session.
    pub config: ConfigId,
    pub expires_at: Instant,
    /// False for practice.
    pub rewarded: bool,
    /// Null for a game that uses neither energy nor the day's plays.
    pub charge: Option<Charge>,
    /// For a studio's own game. A built-in game is under the shared cap if it is charged.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub cap: Option<PlayCap>,
    /// For rules that know the player, keep a save or have online inputs.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub given: Option<Box<Given>>,
    /// The names of the prices that the rules charged.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub charges: Vec<String>,
    /// What those and the game's `cost` took from the wallet, as a change. So each amount is negative. Energy is in `charge`.
    #[serde(default, skip_serializing_if = "Change::is_nothing")]
    pub change: Change,
    /// If it named a challenge.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub attempt: Option<Box<Attempt>>,
}

/// The daily cap that a start was counted against.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(tag = "of", rename_all = "snake_case")]
pub enum PlayCap {
    Nothing,
    /// The one in `day`, which the start's charge counts.
    Shared,
    Game {
        day_after: Day,
    },
}

impl Start {
    /// What its ticket says.
    pub fn ticket(&self, ledger: LedgerId, player: &PlayerId, started_at: Instant) -> Ticket {
        let &Self { session, rules, seed, expires_at, .. } = self;
        let (player, setup) = (player.clone(), self.setup.clone());
        Ticket { ledger, rules, session, player, setup, seed, started_at, expires_at }
    }

    /// The format of its ticket.
    pub fn ticket_format(&self) -> TicketFormat {
        if self.given.is_some() { TicketFormat::V2 } else { TicketFormat::V1 }
    }

    /// The day of the cap that it was counted against, as it left it.
    pub fn capped_day(&self) -> Option<Day> {
        match self.cap {
            None | Some(PlayCap::Shared) => self.charge.as_ref().map(|charge| charge.day_after),
            Some(PlayCap::Game { day_after }) => Some(day_after),
            Some(PlayCap::Nothing) => None,
        }
    }
}

/// What a start took, and what it left.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Charge {
    pub free_play: bool,
    pub energy_spent: i64,
    pub energy_after: Meter,
    pub day_after: Day,
}

/// A replay and its verdict. The event's time is the replay's arrival.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Settlement {
    pub session: SessionId,
    pub inputs: InputLog,
    /// Present once the inputs and the trail have been removed: a hash of the inputs, or for an erased player, empty.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub dropped_inputs: Option<String>,
    pub claim: Option<Claim>,
    pub hidden_seed: Seed,
    pub verdict: Verdict,
    /// Nothing, if rejected.
    pub progress: Progress,
    /// For the scan, if the game is a module's. It goes when the inputs do.
    #[serde(skip)]
    pub summary: Option<Box<PlaySummary>>,
    /// If the rules' `settle` ran.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub save: Option<Box<SaveChange>>,
    /// What it counts for on boards. Nothing, if rejected.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub boards: Vec<TableEntry>,
}

/// A rejection that was overturned.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Acceptance {
    pub session: SessionId,
    pub note: Note,
    pub progress: Progress,
    /// The outcome that is paid for, if the rules got further with more time, or `settle` added facts.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub outcome: Option<Outcome>,
    /// If the rules' `settle` ran.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub save: Option<Box<SaveChange>>,
    /// What it counts for on boards.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub boards: Vec<TableEntry>,
}
