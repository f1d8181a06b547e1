//! The config's sections for a studio's own assets and games, and their checks.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use umpire_core::{GameId, GameVersion, named_enum, names::same_name, section};
use umpire_games::economy::{Cost, Fault};

use crate::{
    Config,
    config::{Condition, RewardRule},
};

/// What a reward rule may pay, and a game may need, beside the assets.
const CURRENCIES: [&str; 3] = ["coins", "xp", "cash_cents"];
pub(crate) const LEVEL: &str = "level";
/// A payout lists every rule that it met, and has to fit in a commit beside its replay.
const MOST_NAMES_IN_RULES: usize = 256;
const MOST_NAME_BYTES: usize = 32;
/// Every answer about a player lists their open sessions.
pub(crate) const MOST_OPEN: u32 = 1_000;

section!(
    /// A currency, an item or an unlock.
    Asset {
        /// The most that games pay one player in a day.
        #[serde(skip_serializing_if = "Option::is_none")]
        daily_cap: Option<u64> = None,
        /// The most that a player can hold. With 1, it is an unlock.
        #[serde(skip_serializing_if = "Option::is_none")]
        max: Option<u64> = None,
    }
);

section!(
    /// What a game costs, who may start it, and what it pays.
    GameRules {
        /// The oldest version that a new session may ask for. Raise it to retire a version that can be exploited.
        #[serde(skip_serializing_if = "Option::is_none")]
        min_rules: Option<u32> = None,
        /// The processor time that one replay may take. By default 5 and half the game's time, up to 120.
        #[serde(skip_serializing_if = "Option::is_none")]
        seconds: Option<u32> = None,
        /// What a start costs.
        energy: u32 = 0,
        /// What a start costs in assets, coins or cash_cents.
        #[serde(skip_serializing_if = "BTreeMap::is_empty")]
        cost: Price = Price::new(),
        /// By the name that the rules give to `charge`, or by an online verb.
        #[serde(skip_serializing_if = "BTreeMap::is_empty")]
        prices: BTreeMap<String, Price> = BTreeMap::new(),
        /// How many sessions of it a player may have open at once. By default 1,000.
        #[serde(skip_serializing_if = "Option::is_none")]
        max_open: Option<u32> = None,
        /// The game's own daily cap, or "shared" for the one in `day`. Starts past it are practice.
        #[serde(skip_serializing_if = "Option::is_none")]
        rewarded_plays: Option<RewardedPlays> = None,
        /// The least time from one start to the next.
        cooldown_seconds: u32 = 0,
        /// The least `level`, and the least of each asset, that a player must have. A start doesn't take them.
        needs: BTreeMap<String, u64> = BTreeMap::new(),
        /// Every rule that is met pays.
        rewards: Vec<RewardRule> = Vec::new(),
    }
);

/// How much something costs of each asset, of coins and of cash_cents.
pub type Price = BTreeMap<String, u32>;

/// How many of a day's plays are rewarded.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(untagged, expecting = "expected a whole number from 0 up, or \"shared\"")]
pub enum RewardedPlays {
    Own(u32),
    Shared(Shared),
}

named_enum!(
    /// The cap in `day.rewarded_plays`.
    Shared as "cap" {
        Shared = "shared",
    }
);

pub(super) fn ensure(holds: bool, key: &str, problem: impl Into<String>) -> Result<(), Fault> {
    if holds { Ok(()) } else { Err((key.to_owned(), problem.into())) }
}

/// Checks the name of an asset or a board.
pub(super) fn check_name(key: &str, whose: &str, name: &str) -> Result<(), Fault> {
    let is_plain = name.starts_with(|first: char| first.is_ascii_lowercase())
        && name.bytes().all(|byte| matches!(byte, b'a'..=b'z' | b'0'..=b'9' | b'-' | b'_'));
    let naming = format!("{whose} name has 1 to 32 lower-case letters, digits, - and _, from a letter");
    ensure(is_plain && name.len() <= MOST_NAME_BYTES, key, naming)
}

pub(super) fn check_conditions(key: &str, when: &BTreeMap<String, Condition>) -> Result<(), Fault> {
    when.iter().try_for_each(|(fact, Condition { min, max })| {
        let is_range = min.zip(*max).map_or(min.or(*max).is_some(), |(min, max)| min <= max);
        ensure(
            is_range,
            &format!("{key}.when.{fact}"),
            "it needs a `min`, a `max`, or both with the lower as `min`",
        )
    })
}

impl Config {
    pub(crate) fn check_assets_and_games(&self) -> Result<(), Fault> {
        for name in self.assets.keys() {
            let key = format!("assets.{name}");
            check_name(&key, "an asset's", name)?;
            let is_taken = CURRENCIES.iter().chain(&[LEVEL, "energy", "food"]).any(|taken| taken == name);
            ensure(!is_taken, &key, format!("{name} is built in, so an asset needs another name"))?;
        }
        self.games.iter().try_for_each(|(game, rules)| self.check_game(game, rules))
    }

    fn check_game(&self, game: &GameId, rules: &GameRules) -> Result<(), Fault> {
        let key = format!("games.{game}");
        for name in rules.needs.keys().filter(|name| *name != LEVEL) {
            self.check_payable(&format!("{key}.needs.{name}"), name)?;
        }
        let is_in_range = rules.seconds.is_none_or(|seconds| (1..=3_600).contains(&seconds));
        ensure(is_in_range, &format!("{key}.seconds"), "it is not within 1 to 3600")?;
        let is_in_range = rules.max_open.is_none_or(|most| (1..=MOST_OPEN).contains(&most));
        ensure(is_in_range, &format!("{key}.max_open"), format!("it is not within 1 to {MOST_OPEN}"))?;
        self.check_price(&format!("{key}.cost"), &rules.cost)?;
        for (name, price) in &rules.prices {
            self.check_price(&format!("{key}.prices.{name}"), price)?;
        }
        let names: usize =
            rules.rewards.iter().map(|rule| rule.facts().count() + rule.paid_names().count()).sum();
        let too_many = format!("a game's rules name at most {MOST_NAMES_IN_RULES} facts and amounts in all");
        ensure(names <= MOST_NAMES_IN_RULES, &format!("{key}.rewards"), too_many)?;
        for (index, rule) in rules.rewards.iter().enumerate() {
            self.check_rule(&format!("{key}.rewards[{index}]"), rule)?;
        }

        let Some(built_in) = umpire_games::catalogue().newest(game.name()) else { return Ok(()) };
        let only_rewards = GameRules { rewards: rules.rewards.clone(), ..GameRules::default() };
        let is_allowed = *rules == only_rewards || umpire_games::game(game).cost() == Cost::Configured;
        ensure(is_allowed, &key, "a built-in game takes only `rewards` here: its costs are its own")?;
        for (index, rule) in rules.rewards.iter().enumerate() {
            let pays_gems = rule.paid_names().any(|name| matches!(name.as_str(), "gem" | "gems"));
            ensure(!pays_gems, &format!("{key}.rewards[{index}].pay"), "no built-in game pays gems")?;
        }
        self.unknown_facts(game, &built_in.facts).into_iter().next().map_or(Ok(()), Err)
    }

    pub(super) fn check_price(&self, key: &str, price: &Price) -> Result<(), Fault> {
        ensure(!price.contains_key("xp"), &format!("{key}.xp"), "XP can't be spent")?;
        price.keys().try_for_each(|name| self.check_payable(&format!("{key}.{name}"), name))
    }

    fn check_rule(&self, key: &str, rule: &RewardRule) -> Result<(), Fault> {
        ensure(rule.paid_names().next().is_some(), key, "it has no `pay`")?;
        ensure(rule.pay.is_empty() || rule.one_of.is_empty(), key, "it takes `pay` or `one_of`, not both")?;
        let weights: u64 = rule.one_of.iter().map(|prize| u64::from(prize.weight)).sum();
        let can_be_drawn = rule.one_of.is_empty() || (1..=1_000_000).contains(&weights);
        ensure(can_be_drawn, &format!("{key}.one_of"), "its weights must add up to between 1 and 1000000")?;
        for (index, prize) in rule.one_of.iter().enumerate() {
            for name in prize.pay.keys() {
                self.check_payable(&format!("{key}.one_of[{index}].pay.{name}"), name)?;
            }
        }
        check_conditions(key, &rule.when)?;
        for name in rule.pay.keys() {
            self.check_payable(&format!("{key}.pay.{name}"), name)?;
        }
        let is_long = rule.facts().any(|fact| fact.len() > MOST_NAME_BYTES);
        ensure(!is_long, key, "a fact's name has at most 32 characters")?;
        let per = format!("{key}.per");
        ensure(rule.per.len() <= 1, &per, "it takes one fact: write a rule for each")?;
        ensure(rule.per.values().all(|&step| step > 0), &per, "the step is 0")
    }

    pub(super) fn check_payable(&self, key: &str, name: &str) -> Result<(), Fault> {
        if CURRENCIES.contains(&name) || self.assets.contains_key(name) {
            return Ok(());
        }
        let known: Vec<&str> = CURRENCIES.into_iter().chain(self.assets.keys().map(String::as_str)).collect();
        Err((
            key.to_owned(),
            format!("unknown asset: add [assets.{name}], or use one of {}", known.join(", ")),
        ))
    }

    /// What is likely a mistake in the config of a published version, in words.
    pub fn warnings_for(&self, version: &GameVersion) -> Vec<String> {
        let game = &version.game;
        let pays_nothing = self.games.get(game).is_none_or(|rules| rules.rewards.is_empty())
            && !self.boards.values().any(|board| board.game == *game);
        if pays_nothing {
            return vec![format!("the config has no [[games.{game}.rewards]], so {game} pays nothing")];
        }
        let unknown = version.facts.iter().flat_map(|facts| self.unknown_facts(game, facts));
        unknown.map(|(key, problem)| format!("{key}: {problem}")).collect()
    }

    /// Each of a game's reward rules and boards that names a fact other than `score` and these, and so is never met.
    pub fn unknown_facts(&self, game: &GameId, facts: &[String]) -> Vec<Fault> {
        let known: Vec<&str> = ["score"].into_iter().chain(facts.iter().map(String::as_str)).collect();
        let mut faults = Vec::new();
        let mut check = |key: String, fact: &str| {
            if !known.iter().any(|known| same_name(fact, known)) {
                faults.push((key, format!("{game} gives no fact `{fact}`, only {}", known.join(", "))));
            }
        };
        for (index, rule) in self.games.get(game).iter().flat_map(|game| game.rewards.iter().enumerate()) {
            rule.facts().for_each(|fact| check(format!("games.{game}.rewards[{index}]"), fact));
        }
        for (name, board) in self.boards.iter().filter(|(_, board)| board.game == *game) {
            board.facts().for_each(|(part, fact)| check(format!("boards.{name}.{part}"), fact));
        }
        faults
    }

    /// Each game that it has a section or a board for, with that key.
    pub fn named_games(&self) -> impl Iterator<Item = (String, &GameId)> {
        let boards = self.boards.iter().map(|(name, board)| (format!("boards.{name}"), &board.game));
        self.games.keys().map(|game| (format!("games.{game}"), game)).chain(boards)
    }
}
