//! The economy's numbers, and their defaults.

use std::collections::BTreeMap;

use umpire_core::SignalName;
use umpire_games::{
    GameId, named_enum,
    rhythm::{Pet, Song, Tier},
};

pub use crate::client_builds::Clients;
pub use crate::config_games::{Asset, GameRules, RewardRule, RewardedPlays};
use crate::config_section::section;

/// A config is recorded as one event, which has to fit in a commit.
const MOST_IN_LIST: usize = 500;
const MOST_TEXT_BYTES: usize = 384 << 10;

section!(
    /// What starts cost and what sessions pay.
    #[schemars(rename = "Economy")]
    Config {
        energy: Energy = Energy::default(),
        day: DayRules = DayRules::default(),
        tickets: Tickets = Tickets::default(),
        levels: Levels = Levels::default(),
        unlocks: Unlocks = Unlocks::default(),
        rhythm: BTreeMap<Tier, TierReward> = [
            (Tier::Bronze, TierReward::new(3, 3, 0, Rarity::Common)),
            (Tier::Silver, TierReward::new(6, 5, 30, Rarity::Common)),
            (Tier::Gold, TierReward::new(10, 7, 50, Rarity::Common)),
            (Tier::Rainbow, TierReward::new(15, 10, 70, Rarity::Uncommon)),
        ].into(),
        food: BTreeMap<Rarity, Vec<String>> = [
            (Rarity::Common, names(&["apple", "banana", "carrot", "lollipop"])),
            (Rarity::Uncommon, names(&["grapes", "cookie", "candy"])),
        ].into(),
        bubble: BubbleRewards = BubbleRewards::default(),
        wind: WindRewards = WindRewards::default(),
        review: ReviewRules = ReviewRules::default(),
        /// The studio's own currencies, items and unlocks.
        assets: BTreeMap<String, Asset> = BTreeMap::new(),
        /// The studio's own games. A built-in game may be here too, with only `rewards`.
        games: BTreeMap<GameId, GameRules> = BTreeMap::new(),
        clients: Clients = Clients::default(),
    }
);

section!(
    /// Shared by Rhythm and Bubble.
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
    /// What each day allows in Rhythm and Bubble together.
    DayRules {
        rewarded_plays: u32 = 3,
        free_plays: u32 = 1,
        /// The day starts at midnight in the zone this far ahead of UTC.
        utc_offset_minutes: i32 = 0,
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
    /// What opens when.
    Unlocks {
        /// The player level at which each song opens.
        songs: BTreeMap<Song, u32> =
            [(Song::MorningMunch, 5), (Song::SnackTime, 5), (Song::DinnerDance, 7), (Song::FeastFrenzy, 10)].into(),
        /// The player level at which each pet comes.
        pets: BTreeMap<Pet, u32> = [
            (Pet::Munchlet, 1), (Pet::Grib, 1), (Pet::Plompo, 1),
            (Pet::Fizz, 10), (Pet::Chomper, 20), (Pet::Whisp, 25), (Pet::Luxe, 30),
        ].into(),
        /// The completions that bring Ember.
        ember_completions: u32 = 10,
        /// The player level at which Bubble opens.
        bubble_level: u32 = 1,
        /// The watches that every player has.
        watches: Vec<String> = names(&["starter"]),
    }
);

named_enum!(
    /// Which list a food is drawn from.
    Rarity as "rarity" {
        Common = "common",
        Uncommon = "uncommon",
    }
);

section!(
    /// What a Rhythm tier pays.
    TierReward {
        coins: u32 = 0,
        xp: u32 = 0,
        /// The chance of one food.
        food_percent: u32 = 0,
        food: Rarity = Rarity::Common,
    }
);

impl TierReward {
    fn new(coins: u32, xp: u32, food_percent: u32, food: Rarity) -> Self {
        Self { coins, xp, food_percent, food }
    }
}

section!(
    /// Coins for one, two and three stars.
    BubbleRewards {
        /// For each won attempt.
        coins: [u32; 3] = [5, 10, 20],
        /// Once a level, for life.
        first_clear: [u32; 3] = [5, 10, 15],
    }
);

section!(
    /// Wind pays `max(min_base_cents, rate * base_seconds) * (10 + tension) / 10`, to the nearest cent.
    WindRewards {
        /// Each watch's rate, in cents a second.
        watches: BTreeMap<String, u32> =
            [("starter", 6), ("classic", 36), ("chronograph", 185), ("tourbillon", 980)]
                .map(|(name, rate)| (name.to_owned(), rate)).into(),
        min_base_cents: u32 = 1_000,
        base_seconds: u32 = 10,
        buff_seconds: u32 = 60,
        /// Starts are this plus `buff_seconds` apart.
        cooldown_seconds: u32 = 120,
        buff_base_percent: u32 = 105,
        buff_percent_per_tension: u32 = 2,
        buff_max_percent: u32 = 125,
    }
);

section!(
    /// What waits for a person.
    ReviewRules {
        /// A verdict with one of these signals has its reward held until it is reviewed.
        hold: Vec<SignalName> = Vec::new(),
    }
);

fn names(names: &[&str]) -> Vec<String> {
    names.iter().map(|&name| name.to_owned()).collect()
}

impl WindRewards {
    pub(crate) fn start_gap_ms(&self) -> i64 {
        1_000 * (i64::from(self.buff_seconds) + i64::from(self.cooldown_seconds))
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
    pub fn checked(mut self) -> Result<Self, (String, String)> {
        if self.clients.min.as_deref().is_some_and(|min| crate::client_builds::version_of(min).is_none()) {
            return Err(("clients.min".to_owned(), "expected a version such as \"1.4.0\"".to_owned()));
        }
        for name in self.food.values_mut().flatten().chain(&mut self.unlocks.watches) {
            *name = name.trim().to_lowercase();
        }
        self.wind.watches =
            self.wind.watches.into_iter().map(|(name, rate)| (name.trim().to_lowercase(), rate)).collect();
        let lists = self.food.iter().map(|(rarity, list)| (format!("food.{rarity}"), list.len()));
        let lists = lists.chain([
            ("wind.watches".to_owned(), self.wind.watches.len()),
            ("unlocks.watches".to_owned(), self.unlocks.watches.len()),
            ("review.hold".to_owned(), self.review.hold.len()),
        ]);
        let mut lists = lists.chain([("assets".to_owned(), self.assets.len())]);
        if let Some((key, length)) = lists.find(|&(_, length)| length > MOST_IN_LIST) {
            return Err((key, format!("it has {length} entries, and {MOST_IN_LIST} is the most")));
        }
        let within = |key: &str, value: i64, low: i64, high: i64| match (low..=high).contains(&value) {
            true => Ok(()),
            false => Err((key.to_owned(), format!("{value} is not within {low} to {high}"))),
        };
        let year = 366 * 86_400;
        within("energy.regain_seconds", self.energy.regain_seconds.into(), 1, year)?;
        within("day.utc_offset_minutes", self.day.utc_offset_minutes.into(), -1_439, 1_439)?;
        within("tickets.life_seconds", self.tickets.life_seconds.into(), 1, year)?;
        within("levels.max", self.levels.max.into(), 1, 1_000)?;
        within("wind.base_seconds", self.wind.base_seconds.into(), 0, 86_400)?;
        for (tier, reward) in &self.rhythm {
            within(&format!("rhythm.{tier}.food_percent"), reward.food_percent.into(), 0, 100)?;
            if reward.food_percent > 0 && self.food.get(&reward.food).is_none_or(Vec::is_empty) {
                return Err((
                    format!("food.{}", reward.food),
                    format!("it is empty, but {tier} draws from it"),
                ));
            }
        }
        let foods = self
            .food
            .iter()
            .flat_map(|(rarity, list)| list.iter().map(move |name| (format!("food.{rarity}"), name)));
        for (key, name) in
            foods.chain(self.wind.watches.keys().map(|name| (format!("wind.watches.{name}"), name)))
        {
            if !(1..=64).contains(&name.len()) || name.contains(char::is_control) {
                return Err((
                    key,
                    format!("{name:?} is not a name of 1 to 64 bytes without control characters"),
                ));
            }
            if matches!(name.as_str(), "gem" | "gems") {
                return Err((key, "no game pays gems".to_owned()));
            }
        }
        if self.to_text().len() > MOST_TEXT_BYTES {
            return Err((
                "games".to_owned(),
                "the config is too long to record: it has over 384 KiB".to_owned(),
            ));
        }
        self.check_assets_and_games()?;
        match self.unlocks.watches.iter().find(|watch| !self.wind.watches.contains_key(*watch)) {
            Some(watch) => Err(("unlocks.watches".to_owned(), format!("{watch:?} is not in wind.watches"))),
            None => Ok(self),
        }
    }
}
