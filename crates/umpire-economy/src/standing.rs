//! What a player's state allows under a config, at a moment.

use umpire_core::{
    Code, Instant, PlayerId, Refusal,
    api::{Buff, GameStanding, PlayerAnswer},
};
use umpire_games::{
    GameId,
    rhythm::{Pet, Song},
};

use crate::{
    Config, Day, Meter, Player,
    config::{GameRules, RewardedPlays},
    event::{ScoreTable, Unlock},
};

impl Player {
    pub(crate) fn has_pet(&self, pet: Pet, config: &Config) -> bool {
        self.pets.contains(&pet) || earns_pet(pet, self.level(), self.completions, config)
    }

    pub(crate) fn has_song(&self, song: Song, config: &Config) -> bool {
        self.songs.contains(&song) || earns_song(song, self.level(), config)
    }

    pub(crate) fn has_watch(&self, watch: &str, config: &Config) -> bool {
        self.watches.iter().chain(&config.unlocks.watches).any(|owned| owned == watch)
    }

    /// The refusal for something that the player hasn't unlocked, with the level that it needs if it has one.
    pub(crate) fn lacks(&self, what: &str, level: Option<&u32>) -> Refusal {
        let detail = match level {
            Some(level) => format!("{what} needs level {level}, and this player is level {}", self.level()),
            None => format!("this player doesn't have {what}"),
        };
        Refusal::new(Code::Locked, detail)
    }

    /// When Wind may next be started, if not at `now`.
    pub(crate) fn wind_ready_at(&self, now: Instant, config: &Config) -> Option<Instant> {
        self.last_wind_at.map(|last| last + config.wind.start_gap_ms()).filter(|&ready| now < ready)
    }

    /// When one of the studio's games may next be started, if not at `now`.
    pub(crate) fn ready_at(&self, game: &GameId, rules: &GameRules, now: Instant) -> Option<Instant> {
        let ready = self.games.get(game)?.last_started_at + 1_000 * i64::from(rules.cooldown_seconds);
        (rules.cooldown_seconds > 0 && now < ready).then_some(ready)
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
        let songs = Song::ALL.iter().copied().filter(|song| !self.songs.contains(song));
        let pets = Pet::ALL.iter().copied().filter(|pet| !self.pets.contains(pet));
        (level > self.level())
            .then_some(Unlock::Level(level))
            .into_iter()
            .chain(
                songs
                    .filter(|&song| earns_song(song, level, config) && !earns_song(song, 1, config))
                    .map(Unlock::Song),
            )
            .chain(
                pets.filter(|&pet| {
                    earns_pet(pet, level, completions, config) && !earns_pet(pet, 1, 0, config)
                })
                .map(Unlock::Pet),
            )
            .collect()
    }

    /// The wallet, caps and unlocks at `now`.
    pub fn answer(&self, player: &PlayerId, now: Instant, config: &Config) -> PlayerAnswer {
        let energy = Meter::at(self.energy, now, &config.energy);
        let day = Day::at(self.day, now, &config.day);
        let mut watches = config.unlocks.watches.clone();
        watches.extend(self.watches.iter().filter(|watch| !config.unlocks.watches.contains(watch)).cloned());
        let table_name = |table: &ScoreTable| match table {
            ScoreTable::Song(song) => song.name().to_owned(),
            ScoreTable::Bubble => "bubble".to_owned(),
            ScoreTable::Wind => "wind".to_owned(),
            ScoreTable::Game(game) => game.to_string(),
        };
        let rewarded_plays_left = config.day.rewarded_plays.saturating_sub(day.rewarded_plays);
        let standing = |game, rules: &GameRules| GameStanding {
            energy: rules.energy,
            rewarded_plays_left: rules.rewarded_plays.map(|cap| match cap {
                RewardedPlays::Shared(_) => rewarded_plays_left,
                RewardedPlays::Own(most) => {
                    most.saturating_sub(self.game_day(game, now, config).rewarded_plays)
                }
            }),
            ready_at: self.ready_at(game, rules, now),
        };
        let own_games = config.games.iter().filter(|(game, _)| game.kind().is_none());
        PlayerAnswer {
            player: player.clone(),
            coins: self.wallet.coins,
            cash_cents: self.wallet.cash_cents,
            xp: self.wallet.xp,
            level: self.level(),
            energy: energy.amount,
            food: self.wallet.food.iter().cloned().collect(),
            assets: self.wallet.assets.clone(),
            rewarded_plays_left,
            free_play: day.free_plays < config.day.free_plays,
            pets: Pet::ALL.iter().copied().filter(|&pet| self.has_pet(pet, config)).collect(),
            songs: Song::ALL.iter().copied().filter(|&song| self.has_song(song, config)).collect(),
            watches,
            open_level: self.open_level(),
            stars: (1..)
                .zip(self.cleared.iter().map(|cleared| cleared.stars))
                .filter(|&(_, stars)| stars > 0)
                .collect(),
            best_scores: self.best_scores.iter().map(|(table, score)| (table_name(table), *score)).collect(),
            completions: self.completions,
            buff: self
                .buff
                .filter(|buff| now < buff.until)
                .map(|buff| Buff { percent: buff.percent, until: buff.until }),
            open_sessions: self.open_sessions(now).collect(),
            next_energy_at: energy.reaches(energy.amount + 1, &config.energy),
            day_resets_at: day.ends_at,
            wind_ready_at: self.wind_ready_at(now, config),
            frozen: self.is_frozen(now),
            frozen_until: self.ban_ends_at(now),
            games: own_games.map(|(game, rules)| (game.to_string(), standing(game, rules))).collect(),
        }
    }
}

fn earns_pet(pet: Pet, level: u32, completions: u64, config: &Config) -> bool {
    config.unlocks.pets.get(&pet).is_some_and(|&needed| level >= needed)
        || (pet == Pet::Ember && completions >= config.unlocks.ember_completions.into())
}

fn earns_song(song: Song, level: u32, config: &Config) -> bool {
    config.unlocks.songs.get(&song).is_some_and(|&needed| level >= needed)
}
