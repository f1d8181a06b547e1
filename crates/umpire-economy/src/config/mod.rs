//! The economy's numbers, and their defaults.

mod boards;
mod client_builds;
mod day;
pub(crate) mod games;
pub(crate) mod id;
mod names;
mod offered;
pub mod overlay;
mod patch;
mod reward_rule;
mod schedule;
mod text;
mod warnings;

use std::collections::BTreeMap;

pub use boards::{BoardPrize, BoardRules, Keep, PeriodLength};
pub use client_builds::Clients;
pub use day::DayRules;
pub use games::{Asset, GameRules, Price, RewardedPlays};
pub use id::ConfigId;
pub use patch::ConfigPatch;
pub use reward_rule::{Condition, Percent, Prize, RewardRule};
pub use schedule::Configs;
use umpire_core::{GameId, SignalName, section};
use umpire_games::{
    BUILT_IN,
    economy::{Fault, Settings, check_length, check_within},
};

/// A config is recorded as one event, which has to fit in a commit.
const MOST_TEXT_BYTES: usize = 384 << 10;

section!(
    /// What starts cost and what sessions pay.
    #[schemars(rename = "Economy")]
    Config {
        /// The built-in games that may be started. A file that names a game of its own offers only those that it sets a key of.
        built_in: Vec<GameId> = Config::first_games(),
        energy: Energy = Energy::default(),
        day: DayRules = DayRules::default(),
        tickets: Tickets = Tickets::default(),
        levels: Levels = Levels::default(),
        #[serde(flatten)]
        settings: Settings = Settings::default(),
        review: ReviewRules = ReviewRules::default(),
        /// The studio's own currencies, items and unlocks.
        assets: BTreeMap<String, Asset> = BTreeMap::new(),
        /// The studio's own games. A built-in game may be here too, with only `rewards`.
        games: BTreeMap<GameId, GameRules> = BTreeMap::new(),
        clients: Clients = Clients::default(),
        /// Leaderboards and challenges.
        boards: BTreeMap<String, BoardRules> = BTreeMap::new(),
    }
);

section!(
    /// What starts are paid with.
    Energy {
        /// What a new player has, and where regaining stops.
        max: u32 = 50,
        /// What a start costs, after the day's free one.
        start_cost: u32 = 10,
        /// How long one point takes to come back.
        regain_seconds: u32 = 1_800,
    }
);

section!(
    /// How long a session stays open.
    Tickets {
        life_seconds: u32 = 86_400,
    }
);

section!(
    /// The step up to level L costs `(xp_base + xp_growth * L * L) / 10` XP.
    Levels {
        max: u32 = 50,
        xp_base: u32 = 205,
        xp_growth: u32 = 14,
    }
);

section!(
    /// What waits for a person.
    ReviewRules {
        /// A verdict with one of these signals has its reward held until it is reviewed.
        hold: Vec<SignalName> = Vec::new(),
        /// The same for `quick_inputs`, which no person raises.
        hold_quick: bool = true,
    }
);

impl ReviewRules {
    /// Whether a verdict with this signal has its reward held.
    pub fn holds(&self, signal: SignalName) -> bool {
        self.hold.contains(&signal) || self.hold_quick && signal == SignalName::QuickInputs
    }
}

impl Levels {
    /// The level that `xp` in all reaches.
    pub(crate) fn reached_with(&self, xp: i64) -> u32 {
        let step =
            |level: u32| (i64::from(self.xp_base) + i64::from(self.xp_growth) * i64::from(level).pow(2)) / 10;
        let mut left = xp;
        let paid_for = (2..=self.max).take_while(|&level| {
            left -= step(level);
            left >= 0
        });
        paid_for.last().unwrap_or(1)
    }
}

impl Config {
    /// Puts names in lower case, and checks what the types can't. An error is a dotted key and its fault.
    pub fn checked(mut self) -> Result<Self, Fault> {
        if self.clients.min.as_deref().is_some_and(|min| client_builds::version_of(min).is_none()) {
            return Err(("clients.min".to_owned(), "expected a version such as \"1.4.0\"".to_owned()));
        }
        check_length("review.hold", self.review.hold.len())?;
        check_length("assets", self.assets.len())?;
        let year = 366 * 86_400;
        check_within("energy.regain_seconds", self.energy.regain_seconds, 1, year)?;
        self.day.check()?;
        check_within("tickets.life_seconds", self.tickets.life_seconds, 1, year)?;
        check_within("levels.max", self.levels.max, 1, 1_000)?;
        self.check_built_in()?;
        BUILT_IN.iter().try_for_each(|(_, game)| game.check(&mut self.settings))?;
        if self.to_text().len() > MOST_TEXT_BYTES {
            return Err((
                "games".to_owned(),
                "the config is too long to record: it has over 384 KiB".to_owned(),
            ));
        }
        self.check_assets_and_games()?;
        self.check_boards()?;
        Ok(self)
    }
}
