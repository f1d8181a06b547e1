//! The config's sections for leaderboards, and their checks.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};
use umpire_core::{GameId, Setup, binary, json::Part, named_enum, names::same_name};
use umpire_games::economy::Fault;

use super::{
    Condition, Price,
    games::{check_conditions, check_name, ensure},
    id::short_hash,
};
use crate::{Config, boards::MOST_RANKED_FACTS};

/// A play's entries, and the prizes that its reversal takes back, have to fit in a commit.
const MOST_BOARDS: usize = 64;
const MOST_NAMES_IN_PRIZE: usize = 8;
const MOST_PRIZES: usize = 32;
/// A shard's winners have to fit in a message.
const MOST_WINNERS: u32 = 10_000;
const MOST_GRACE_MINUTES: u32 = 7 * 24 * 60;

/// A leaderboard. With `setup`, `same_seed`, `attempts` or `cost` it is a challenge, which counts only starts that name it.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct BoardRules {
    pub game: GameId,
    /// Facts, the first of which counts most. A minus means that less is better. Then the earlier arrival wins.
    pub rank_by: Vec<String>,
    pub period: PeriodLength,
    #[serde(default = "best")]
    pub keep: Keep,
    /// How long after its period's end a replay may still arrive.
    #[serde(default = "ten")]
    pub grace_minutes: u32,
    /// A player gets the first that fits their rank.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub prizes: Vec<BoardPrize>,
    /// Only plays with these facts count.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub when: BTreeMap<String, Condition>,
    /// A fact. Each of its values has a ranking of its own.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub split_by: Option<String>,
    /// Every start gets this setup.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub setup: Option<Map<String, Value>>,
    /// Whether every start in a period gets the same seed.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub same_seed: bool,
    /// How many starts a player has in a period.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub attempts: Option<u32>,
    /// What each start costs, on top of the game's own cost.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub cost: Price,
}

fn best() -> Keep {
    Keep::Best
}

fn ten() -> u32 {
    10
}

named_enum!(
    /// How long a board runs before it begins afresh. Weeks begin on Monday.
    PeriodLength as "period" {
        Day = "day",
        Week = "week",
        Month = "month",
        Ever = "ever",
    }
);

named_enum!(
    /// Whether a player is ranked by their best play, or by the sum of their rewarded ones.
    Keep as "keep" {
        Best = "best",
        Sum = "sum",
    }
);

/// What the ranks up to `top` win.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct BoardPrize {
    pub top: u32,
    /// Assets, coins, xp or cash_cents.
    pub pay: BTreeMap<String, u32>,
}

impl BoardPrize {
    /// What a rank wins, if anything.
    pub fn for_rank(prizes: &[Self], rank: u64) -> Option<&BTreeMap<String, u32>> {
        prizes.iter().find(|prize| rank <= prize.top.into()).map(|prize| &prize.pay)
    }

    /// How many ranks win something.
    pub fn winners(prizes: &[Self]) -> usize {
        prizes.last().map_or(0, |last| last.top as usize)
    }
}

impl BoardRules {
    pub fn is_challenge(&self) -> bool {
        self.setup.is_some() || self.same_seed || self.attempts.is_some() || !self.cost.is_empty()
    }

    /// Each fact that it ranks by, with the sign that makes more of it better.
    pub fn signed_facts(&self) -> impl Iterator<Item = (&str, i64)> {
        self.rank_by.iter().map(|fact| fact.strip_prefix('-').map_or((fact.as_str(), 1), |fact| (fact, -1)))
    }

    /// A hash of all that decides which plays count, and how. Events hold it, so these bytes must never change.
    pub(crate) fn ranking(&self) -> u32 {
        let when = Vec::from_iter(self.when.iter().map(|(fact, range)| (fact, range.min, range.max)));
        let setup = self.setup.clone().and_then(|fields| Setup::from_fields(self.game.clone(), fields).ok());
        let challenge = (self.is_challenge(), setup.as_ref().map(Setup::json), self.same_seed);
        let order = (&self.rank_by, self.keep.name(), self.period.name());
        let hash = short_hash(&binary::encode(&(&self.game, order, when, &self.split_by, challenge)));
        u32::from_be_bytes(*hash.first_chunk().expect("a hash is longer"))
    }

    /// Each fact that it names, with the key that does.
    pub(super) fn facts(&self) -> impl Iterator<Item = (&'static str, &str)> {
        let ranked = self.signed_facts().map(|(fact, _)| ("rank_by", fact));
        let required = self.when.keys().map(|fact| ("when", fact.as_str()));
        ranked.chain(required).chain(self.split_by.as_deref().map(|fact| ("split_by", fact)))
    }
}

impl Config {
    pub(super) fn check_boards(&self) -> Result<(), Fault> {
        ensure(self.boards.len() <= MOST_BOARDS, "boards", format!("there are at most {MOST_BOARDS}"))?;
        for (name, board) in &self.boards {
            let key = format!("boards.{name}");
            check_name(&key, "a board's", name)?;
            check_ranking(&key, board)?;
            self.check_prizes(&format!("{key}.prizes"), board)?;
            self.check_challenge(&key, board)?;
            if let Some(built_in) = umpire_games::catalogue().newest(board.game.name()) {
                self.unknown_facts(&board.game, &built_in.facts).into_iter().next().map_or(Ok(()), Err)?;
            }
        }
        Ok(())
    }

    fn check_prizes(&self, key: &str, BoardRules { prizes, period, .. }: &BoardRules) -> Result<(), Fault> {
        let closes = prizes.is_empty() || *period != PeriodLength::Ever;
        ensure(closes, key, "a board whose period is \"ever\" never closes, so it would pay none")?;
        ensure(prizes.len() <= MOST_PRIZES, key, format!("there are at most {MOST_PRIZES}"))?;
        let mut last_top = 0;
        for (index, BoardPrize { top, pay }) in prizes.iter().enumerate() {
            let key = format!("{key}[{index}]");
            let order = format!(
                "`top` must be above {last_top}, or no player would get this, and at most {MOST_WINNERS}"
            );
            ensure((last_top + 1..=MOST_WINNERS).contains(top), &key, order)?;
            let naming = format!("`pay` names at most {MOST_NAMES_IN_PRIZE} amounts");
            ensure(pay.len() <= MOST_NAMES_IN_PRIZE, &key, naming)?;
            pay.keys().try_for_each(|name| self.check_payable(&format!("{key}.pay.{name}"), name))?;
            last_top = *top;
        }
        Ok(())
    }

    fn check_challenge(&self, key: &str, board: &BoardRules) -> Result<(), Fault> {
        ensure(board.attempts != Some(0), &format!("{key}.attempts"), "it must be at least 1")?;
        let can_be_watched = !board.same_seed || board.period != PeriodLength::Ever;
        let problem = "its plays are shown only after the period has closed, and \"ever\" never does";
        ensure(can_be_watched, &format!("{key}.same_seed"), problem)?;
        self.check_price(&format!("{key}.cost"), &board.cost)?;
        let Some(fields) = board.setup.clone() else { return Ok(()) };
        let in_setup = |problem: String| (format!("{key}.setup"), problem);
        let setup = Setup::from_fields(board.game.clone(), fields).map_err(|error| in_setup(error.0))?;
        let Ok(built_in) = umpire_games::catalogue().get(&board.game, 1) else { return Ok(()) };
        let read = built_in.read_asked_setup(Part::new(setup.json(), setup.json(), "setup"));
        read.map(drop).map_err(|refusal| in_setup(refusal.detail))
    }
}

fn check_ranking(key: &str, board: &BoardRules) -> Result<(), Fault> {
    let facts = Vec::from_iter(board.signed_facts().map(|(fact, _)| fact));
    let rank_by = format!("{key}.rank_by");
    let count = format!("it takes 1 to {MOST_RANKED_FACTS} facts");
    ensure((1..=MOST_RANKED_FACTS).contains(&facts.len()), &rank_by, count)?;
    for (index, fact) in facts.iter().enumerate() {
        let is_new = !facts[..index].iter().any(|earlier| same_name(earlier, fact));
        ensure(is_new, &rank_by, format!("it names `{fact}` twice"))?;
    }
    for (part, fact) in board.facts() {
        let is_plain = fact.starts_with(|first: char| first.is_ascii_alphabetic()) && fact.len() <= 32;
        let naming = format!("{fact:?} is no fact's name, which has 1 to 32 characters, from a letter");
        ensure(is_plain, &format!("{key}.{part}"), naming)?;
    }
    check_conditions(key, &board.when)?;
    let range = format!("it is not within 0 to {MOST_GRACE_MINUTES}");
    ensure(board.grace_minutes <= MOST_GRACE_MINUTES, &format!("{key}.grace_minutes"), range)
}
