//! What a game asks of a player, and what its plays count for and pay.
//!
//! The economy crate keeps the wallets, and asks each game through [`GameEconomy`].

mod collection;
mod rewards;
mod settings;

pub use collection::Collection;
pub use rewards::{BuiltInReward, Progress, ScoreTable, Unlock, WindUp};
use serde_json::Value;
pub(crate) use settings::check_name;
pub use settings::{Fault, Settings, Unlocks, check_length, check_within};
use umpire_core::{Code, Instant, Outcome, Refusal, Seed, Setup};

/// What a start costs.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Cost {
    /// Whatever the config's `games` says.
    Configured,
    /// The day's free plays and then energy, under the day's shared cap.
    SharedPlays,
    Free,
}

/// A player, as a game sees them at one moment.
#[derive(Clone, Copy)]
pub struct Standing<'a> {
    pub level: u32,
    pub completions: u64,
    pub collection: &'a Collection,
    pub food: &'a [(String, i64)],
    pub best_scores: &'a [(ScoreTable, u32)],
    /// The buff that is in force.
    pub buff: Option<WindUp>,
    /// When this game's cooldown ends, if it has not.
    pub ready_at: Option<Instant>,
    pub settings: &'a Settings,
}

impl Standing<'_> {
    /// The refusal for something that the player hasn't unlocked, with the level that it needs if it has one.
    pub(crate) fn lacks(&self, what: &str, level: Option<&u32>) -> Refusal {
        let detail = match level {
            Some(level) => format!("{what} needs level {level}, and this player is level {}", self.level),
            None => format!("this player doesn't have {what}"),
        };
        Refusal::new(Code::Locked, detail)
    }
}

/// A play that stands.
pub struct Finished<'a> {
    pub setup: &'a Setup,
    pub outcome: &'a Outcome,
    pub hidden_seed: &'a Seed,
    pub started_at: Instant,
    pub arrived_at: Instant,
}

/// The parts of the config that a game's settings may be at odds with.
pub struct Limits {
    pub max_level: u32,
    pub ticket_life_seconds: u32,
}

impl Limits {
    /// The warning for a key that needs a level which nobody can reach.
    pub(crate) fn unreachable(&self, key: String, level: u32) -> Option<Fault> {
        let most = self.max_level;
        (level > most)
            .then(|| (key, format!("it needs level {level}, but levels.max is {most}, so nobody earns it")))
    }
}

/// One game's part in the economy. With the defaults, its needs, costs and rewards are all in the config's `games`.
pub trait GameEconomy {
    /// Its own keys in the config, dotted.
    fn keys(&self) -> &'static [&'static str] {
        &[]
    }

    /// Puts its names in lower case, and checks what the types of its keys can't.
    fn check(&self, _settings: &mut Settings) -> Result<(), Fault> {
        Ok(())
    }

    /// Its settings that defeat each other or do nothing.
    fn warnings(&self, _settings: &Settings, _limits: &Limits) -> Vec<Fault> {
        Vec::new()
    }

    fn cost(&self) -> Cost {
        Cost::Configured
    }

    /// The least time from one start to the next, if its own keys set one. Its cost must then be [`Cost::Free`].
    fn cooldown_ms(&self, _settings: &Settings) -> Option<i64> {
        None
    }

    /// The setup as it will be played, if the player may play it.
    fn allow(&self, _player: &Standing<'_>, setup: Setup) -> Result<Setup, Refusal> {
        Ok(setup)
    }

    /// What a play counts for, as practice does too.
    fn progress(&self, play: &Finished<'_>) -> Progress {
        let score = (ScoreTable::Game(play.setup.game().clone()), play.outcome.score());
        Progress { score: Some(score), ..Progress::default() }
    }

    /// What a rewarded play pays by the game's own keys. The rules in the config's `games` come on top.
    fn rewards(
        &self,
        _play: &Finished<'_>,
        _collection: &Collection,
        _settings: &Settings,
    ) -> Vec<BuiltInReward> {
        Vec::new()
    }

    /// The buff that comes with the pay.
    fn buff(&self, _play: &Finished<'_>, _settings: &Settings) -> Option<WindUp> {
        None
    }

    /// What the player has earned by their level and completions, and no event has given them. What every new player has
    /// needs no event.
    fn newly_earned(&self, _player: &Standing<'_>) -> Vec<Unlock> {
        Vec::new()
    }

    /// Whether the player has one of this game's items, by an event or by the config.
    fn owns(&self, _player: &Standing<'_>, _item: &Unlock) -> bool {
        false
    }

    /// Gives one of this game's items the name that the config has for it, or refuses an unknown one.
    fn check_item(&self, _item: &mut Unlock, _settings: &Settings) -> Result<(), Refusal> {
        Ok(())
    }

    /// Whether the player has anything of this game.
    fn has_anything(&self, _player: &Standing<'_>) -> bool {
        false
    }

    /// Its fields in an answer about a player.
    fn fields(&self, _player: &Standing<'_>) -> Vec<(&'static str, Value)> {
        Vec::new()
    }

    /// Each key by which it can pay, for finding those that no scenario reaches.
    fn reward_keys(&self, _settings: &Settings) -> Vec<String> {
        Vec::new()
    }

    /// Those of them by which one play was paid.
    fn keys_paid_by(&self, _setup: &Setup, _rewards: &[&BuiltInReward]) -> Vec<String> {
        Vec::new()
    }
}

impl GameEconomy for crate::AnyGame {}
