//! What a player's state allows under a config, at a moment.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};
use umpire_core::{GameId, Instant, JsonText, PlayerId, SessionId};
use umpire_games::{
    BUILT_IN,
    economy::{Cost, Standing, Unlock},
};

use crate::{
    Config, Day, Meter, Player,
    config::{GameRules, Price, RewardedPlays},
};

/// A player's wallet, caps and unlocks at one moment.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct PlayerAnswer {
    pub player: PlayerId,
    /// Negative for a debt.
    pub coins: i64,
    pub cash_cents: i64,
    pub xp: i64,
    pub level: u32,
    pub energy: i64,
    /// How much of each of the studio's own assets.
    #[serde(default)]
    pub assets: BTreeMap<String, i64>,
    pub rewarded_plays_left: u32,
    /// By song, and for every other game by its name.
    pub best_scores: BTreeMap<String, u32>,
    pub open_sessions: Vec<SessionId>,
    /// Null while energy is full.
    pub next_energy_at: Option<Instant>,
    pub day_resets_at: Instant,
    pub frozen: bool,
    /// Present while they are frozen, if that ends by itself.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub frozen_until: Option<Instant>,
    /// For each of the studio's own games that the config has, or that they have a save in.
    #[serde(default)]
    pub games: BTreeMap<String, GameStanding>,
    /// It is apart from the rest, because between processes its keys are numbers, which a JSON value can't hold.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[schemars(skip)]
    pub stars: Option<BTreeMap<u16, u8>>,
    #[serde(flatten)]
    #[schemars(with = "umpire_games::schemas::PlayerFields")]
    pub built_in: Map<String, Value>,
}

/// Where a player stands with one of the studio's own games.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct GameStanding {
    /// What a start costs.
    pub energy: u32,
    /// Null if there is no daily cap.
    pub rewarded_plays_left: Option<u32>,
    /// When its cooldown ends. Null if it has.
    pub ready_at: Option<Instant>,
    /// What a start costs beside energy.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub cost: Price,
    /// What the rules may charge for.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub prices: BTreeMap<String, Price>,
    /// If the game keeps one.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub save: Option<JsonText>,
}

impl PlayerAnswer {
    /// How many they have of each food, and then of each asset.
    pub fn items(&self) -> impl Iterator<Item = (&String, i64)> {
        let food = self.built_in.get("food").and_then(Value::as_object).into_iter().flatten();
        let food = food.filter_map(|(name, count)| Some((name, count.as_i64()?)));
        food.chain(self.assets.iter().map(|(name, &amount)| (name, amount)))
    }
}

impl Player {
    /// What a game sees of them, apart from what depends on the time.
    pub(crate) fn standing<'a>(&'a self, config: &'a Config) -> Standing<'a> {
        Standing {
            level: self.level(),
            completions: self.completions,
            collection: &self.collection,
            food: &self.wallet.food,
            best_scores: &self.best_scores,
            buff: None,
            ready_at: None,
            settings: &config.settings,
        }
    }

    /// When a game may next be started, if not at `now`.
    pub(crate) fn ready_at(&self, game: &GameId, now: Instant, config: &Config) -> Option<Instant> {
        let configured = || config.games.get(game).map(|rules| 1_000 * i64::from(rules.cooldown_seconds));
        let cooldown_ms = umpire_games::game(game).cooldown_ms(&config.settings).or_else(configured)?;
        let ready = self.games.get(game)?.last_started_at + cooldown_ms;
        (cooldown_ms > 0 && now < ready).then_some(ready)
    }

    /// The day at `now`, with the plays that count against a game's own cap.
    pub(crate) fn game_day(&self, game: &GameId, now: Instant, config: &Config) -> Day {
        Day::at(self.games.get(game).and_then(|game| game.day), now, &config.day)
    }

    /// What is not yet recorded as unlocked, but will be earned with this much more XP and completions.
    /// What every new player has needs no event.
    pub(crate) fn unlocks_after(&self, xp: i64, completions: u64, config: &Config) -> Vec<Unlock> {
        let level = self.level().max(config.levels.reached_with(self.wallet.xp.saturating_add(xp)));
        let completions = self.completions + completions;
        let after = Standing { level, completions, ..self.standing(config) };
        let mut unlocks = Vec::from_iter((level > self.level()).then_some(Unlock::Level(level)));
        config.offered().for_each(|game| unlocks.extend(game.newly_earned(&after)));
        unlocks
    }

    /// The wallet, caps and unlocks at `now`.
    pub fn answer(&self, player: &PlayerId, now: Instant, config: &Config) -> PlayerAnswer {
        let energy = Meter::at(self.energy, now, &config.energy);
        let day = Day::at(self.day, now, &config.day);
        let rewarded_plays_left = config.day.rewarded_plays.saturating_sub(day.rewarded_plays);
        let standing = |game, rules: &GameRules| GameStanding {
            energy: rules.energy,
            rewarded_plays_left: rules.rewarded_plays.map(|cap| match cap {
                RewardedPlays::Shared(_) => rewarded_plays_left,
                RewardedPlays::Own(most) => {
                    most.saturating_sub(self.game_day(game, now, config).rewarded_plays)
                }
            }),
            ready_at: self.ready_at(game, now, config),
            cost: rules.cost.clone(),
            prices: rules.prices.clone(),
            save: self.games.get(game).and_then(|game| game.save.clone()),
        };
        let free = GameRules::default();
        let saved = self.games.iter().filter(|(_, game)| game.save.is_some());
        let unlisted =
            saved.filter(|(game, _)| !config.games.contains_key(game)).map(|(game, _)| (game, &free));
        let own_games = config
            .games
            .iter()
            .filter(|(game, _)| umpire_games::game(game).cost() == Cost::Configured && config.offers(game));
        let mut built_in = self.built_in_fields(now, day, config);
        PlayerAnswer {
            player: player.clone(),
            coins: self.wallet.coins,
            cash_cents: self.wallet.cash_cents,
            xp: self.wallet.xp,
            level: self.level(),
            energy: energy.amount,
            assets: self.wallet.assets.clone(),
            rewarded_plays_left,
            best_scores: self.best_scores.iter().map(|(table, score)| (table.to_string(), *score)).collect(),
            open_sessions: self.open_sessions(now).collect(),
            next_energy_at: energy.reaches(energy.amount + 1, &config.energy),
            day_resets_at: day.ends_at,
            frozen: self.is_frozen(now),
            frozen_until: self.ban_ends_at(now),
            games: own_games
                .chain(unlisted)
                .map(|(game, rules)| (game.to_string(), standing(game, rules)))
                .collect(),
            stars: built_in.shift_remove("stars").and_then(|stars| serde_json::from_value(stars).ok()),
            built_in,
        }
    }

    /// The fields of each built-in game that is offered, or that the player has anything of.
    fn built_in_fields(&self, now: Instant, day: Day, config: &Config) -> Map<String, Value> {
        let mut fields = Vec::new();
        let mut shares_plays = false;
        for (name, game) in BUILT_IN {
            let buff = self.buff.filter(|buff| now < buff.until);
            let standing =
                Standing { buff, ready_at: self.ready_at(name, now, config), ..self.standing(config) };
            if config.offers(name) || game.has_anything(&standing) {
                fields.extend(game.fields(&standing));
                shares_plays |= game.cost() == Cost::SharedPlays;
            }
        }
        if shares_plays || self.completions > 0 {
            fields.push(("free_play", (day.free_plays < config.day.free_plays).into()));
            fields.push(("completions", self.completions.into()));
        }
        fields.into_iter().map(|(name, value)| (name.to_owned(), value)).collect()
    }
}
