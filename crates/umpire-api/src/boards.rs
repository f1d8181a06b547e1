//! The bodies and queries of leaderboards' routes.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};
use umpire_core::{GameId, GameName, Instant, JsonText, PlayerId, Replay, SessionId, Signal, named_enum};
use umpire_economy::{
    Review,
    boards::{BoardPeriod, PeriodId},
    config::{BoardPrize, Keep, Price},
};

/// The most entries in a page.
pub const MOST_ENTRIES_IN_PAGE: usize = 100;

named_enum!(
    /// How far a period has come.
    PeriodState as "state" {
        Open = "open",
        /// It has ended, and replays may still be arriving or queued.
        Closing = "closing",
        Closed = "closed",
    }
);

/// One period of a board.
#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
pub struct PeriodAnswer {
    pub id: PeriodId,
    pub starts_at: Instant,
    /// Null if it never does.
    pub ends_at: Option<Instant>,
    pub state: PeriodState,
}

/// A board, in one of its periods.
#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
pub struct Board {
    pub name: String,
    #[schemars(with = "GameName")]
    pub game: GameId,
    /// A minus means that less is better.
    pub rank_by: Vec<String>,
    pub keep: Keep,
    pub split_by: Option<String>,
    pub period: PeriodAnswer,
    /// A player gets the first that fits their rank.
    pub prizes: Vec<BoardPrize>,
    /// Whether it counts only starts that name it.
    pub challenge: bool,
    /// If so, its replays are shown only once the period has closed.
    pub same_seed: bool,
    pub setup: Option<Map<String, Value>>,
    /// Of each start, on top of the game's.
    pub cost: Price,
    /// Null if there is no limit.
    pub attempts: Option<u32>,
}

impl Board {
    pub fn of(period: &BoardPeriod, state: PeriodState) -> Self {
        let BoardPeriod { key, starts_at, ends_at, ranked_by, terms, .. } = period;
        let challenge = ranked_by.is_challenge();
        Self {
            name: key.board.clone(),
            game: ranked_by.game.clone(),
            rank_by: ranked_by.rank_by.clone(),
            keep: ranked_by.keep,
            split_by: ranked_by.split_by.clone(),
            period: PeriodAnswer { id: key.period, starts_at: *starts_at, ends_at: *ends_at, state },
            prizes: terms.prizes.clone(),
            challenge,
            same_seed: ranked_by.same_seed,
            setup: ranked_by.setup.clone(),
            cost: if challenge { terms.cost.clone() } else { Price::new() },
            attempts: terms.attempts.filter(|_| challenge),
        }
    }
}

/// Every board, in its present period.
#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
pub struct Boards {
    pub items: Vec<ListedBoard>,
}

/// A board in the list.
#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
pub struct ListedBoard {
    #[serde(flatten)]
    pub board: Board,
    /// Null if there is no limit, and for staff.
    pub attempts_left: Option<u32>,
}

/// Which part of a board to show. By default, the top of its present period.
#[derive(Debug, Clone, Default, Serialize, Deserialize, JsonSchema)]
pub struct BoardQuery {
    /// `current`, `previous` or a period's id.
    pub period: Option<String>,
    /// A value of the board's `split_by`, if it has one.
    pub split: Option<i64>,
    /// `me` centres the page on the player's own entry. Staff may give any player's id.
    pub around: Option<String>,
    /// Only these players, with their ranks on the whole board. Given once, it is up to 200 ids with commas between.
    /// Given several times, each is one whole id.
    pub players: Option<String>,
    /// By default 20, or all of `players`.
    #[schemars(range(min = 1, max = MOST_ENTRIES_IN_PAGE))]
    pub limit: Option<u32>,
    /// A page's `next` or `previous`.
    pub cursor: Option<String>,
}

/// Part of a board.
#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
pub struct BoardPage {
    #[serde(flatten)]
    pub board: Board,
    /// How many players are ranked.
    pub total: u64,
    pub items: Vec<BoardEntry>,
    /// The entry of the token's player, or of the one that staff gave as `around`.
    pub me: Option<BoardEntry>,
    /// The `cursor` for the entries after these. Null at the end.
    pub next: Option<String>,
    /// The same for those before.
    pub previous: Option<String>,
}

/// A player's place on a board.
#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
pub struct BoardEntry {
    /// From 1. No two players share one.
    pub rank: u64,
    pub name: String,
    /// Each fact in `rank_by`, by its name.
    #[schemars(with = "std::collections::BTreeMap<String, i64>")]
    pub values: FactValues,
    /// Their best play, or the last that added to their sum.
    pub session: SessionId,
    pub arrived_at: Instant,
    /// Only staff get this and the rest.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub player: Option<PlayerId>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub signals: Option<Vec<Signal>>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub review: Option<Review>,
}

/// Facts with their values, in the order of `rank_by`. In JSON it is an object.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct FactValues(pub Vec<(String, i64)>);

impl Serialize for FactValues {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_map(self.0.iter().map(|(fact, value)| (fact, value)))
    }
}

impl<'de> Deserialize<'de> for FactValues {
    fn deserialize<D: serde::Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let fields = Map::<String, Value>::deserialize(deserializer)?.into_iter();
        let values = fields.map(|(fact, value)| Ok((fact, i64::deserialize(value)?)));
        values.collect::<serde_json::Result<_>>().map(Self).map_err(serde::de::Error::custom)
    }
}

/// In words: `score 120, moves 31`.
impl std::fmt::Display for FactValues {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        formatter
            .pad(&Vec::from_iter(self.0.iter().map(|(fact, value)| format!("{fact} {value}"))).join(", "))
    }
}

/// An entry's replay file.
#[derive(Debug, Clone, Serialize, JsonSchema)]
pub struct BoardReplay {
    #[serde(flatten)]
    pub replay: Replay,
    /// The dealer's, one for each online input, so that a page needn't run it.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub replies: Vec<JsonText>,
}

/// A request to close a board's periods that are due. It has no fields.
#[derive(Debug, Clone, Default, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct CloseRequest {}

/// What that came to.
#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
pub struct CloseAnswer {
    /// The periods that this request closed.
    pub closed: Vec<PeriodId>,
}

/// Sets the name that boards show for a player.
#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct NameRequest {
    /// With one, a repeat changes nothing, and so can't undo a later name.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub request_id: Option<String>,
    #[schemars(length(min = 1, max = 64))]
    pub name: String,
}
