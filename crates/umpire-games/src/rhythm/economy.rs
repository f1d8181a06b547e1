//! Songs and pets are unlocked by level, and a finished song pays by its tier.

use serde_json::{Map, Value, json};
use umpire_core::{Code, Refusal, Setup, Stream, named_enum, section};

use super::{Game, Pet, RhythmEnd, RhythmSetup, Song, Tier};
use crate::economy::{
    BuiltInReward, Collection, Cost, Fault, Finished, GameEconomy, Limits, Progress, ScoreTable, Settings,
    Standing, Unlock, check_length, check_name, check_within,
};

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
    pub(crate) fn new(coins: u32, xp: u32, food_percent: u32, food: Rarity) -> Self {
        Self { coins, xp, food_percent, food }
    }
}

impl GameEconomy for Game {
    fn keys(&self) -> &'static [&'static str] {
        &["rhythm", "food", "unlocks.songs", "unlocks.pets", "unlocks.ember_completions"]
    }

    fn check(&self, settings: &mut Settings) -> Result<(), Fault> {
        for (rarity, foods) in &mut settings.food {
            let key = format!("food.{rarity}");
            check_length(&key, foods.len())?;
            for name in foods {
                *name = name.trim().to_lowercase();
                check_name(&key, name)?;
            }
        }
        for (tier, reward) in &settings.rhythm {
            check_within(&format!("rhythm.{tier}.food_percent"), reward.food_percent, 0, 100)?;
            if reward.food_percent > 0 && settings.food.get(&reward.food).is_none_or(Vec::is_empty) {
                return Err((
                    format!("food.{}", reward.food),
                    format!("it is empty, but {tier} draws from it"),
                ));
            }
        }
        Ok(())
    }

    fn warnings(&self, settings: &Settings, limits: &Limits) -> Vec<Fault> {
        let songs =
            settings.unlocks.songs.iter().map(|(song, &level)| (format!("unlocks.songs.{song}"), level));
        let pets = settings.unlocks.pets.iter().map(|(pet, &level)| (format!("unlocks.pets.{pet}"), level));
        let mut warnings =
            Vec::from_iter(songs.chain(pets).filter_map(|(key, level)| limits.unreachable(key, level)));
        let life = limits.ticket_life_seconds;
        let longest = Song::ALL.iter().map(|song| song.length_ms() / 1_000).max().unwrap_or(0);
        if life <= longest {
            let problem = format!(
                "a ticket lasts {life} s, but a song takes up to {longest} s, so honest plays expire"
            );
            warnings.push(("tickets.life_seconds".to_owned(), problem));
        }
        warnings
    }

    fn cost(&self) -> Cost {
        Cost::SharedPlays
    }

    fn allow(&self, player: &Standing<'_>, setup: Setup) -> Result<Setup, Refusal> {
        let RhythmSetup { song, pet, .. } = setup.parse()?;
        let unlocks = &player.settings.unlocks;
        if !has_song(player, song) {
            return Err(player.lacks(song.name(), unlocks.songs.get(&song)));
        }
        if has_pet(player, pet) {
            return Ok(setup);
        }
        if pet == Pet::Ember {
            let needed = unlocks.ember_completions;
            let detail =
                format!("ember needs {needed} completions, and this player has {}", player.completions);
            return Err(Refusal::new(Code::Locked, detail));
        }
        Err(player.lacks(pet.name(), unlocks.pets.get(&pet)))
    }

    fn progress(&self, play: &Finished<'_>) -> Progress {
        let mut progress = Progress::default();
        if let (Ok(RhythmSetup { song, .. }), Some(RhythmEnd::Completed)) =
            (play.setup.parse(), play.outcome.word("end"))
        {
            progress.completions = 1;
            progress.score = Some((ScoreTable::Song(song), play.outcome.score()));
        }
        progress
    }

    fn rewards(&self, play: &Finished<'_>, _: &Collection, settings: &Settings) -> Vec<BuiltInReward> {
        let Some((&tier, reward)) =
            play.outcome.word::<Tier>("tier").and_then(|tier| settings.rhythm.get_key_value(&tier))
        else {
            return Vec::new();
        };
        let mut rewards = vec![BuiltInReward::Tier { tier, coins: reward.coins, xp: reward.xp }];
        let mut stream = Stream::new(play.hidden_seed, "rhythm/food");
        if let Some(foods) = settings.food.get(&reward.food).filter(|foods| !foods.is_empty())
            && stream.chance(reward.food_percent)
        {
            rewards.push(BuiltInReward::FoodDrop {
                food: stream.pick(foods).clone(),
                percent: reward.food_percent,
            });
        }
        rewards
    }

    fn newly_earned(&self, player: &Standing<'_>) -> Vec<Unlock> {
        let newcomer = Standing { level: 1, completions: 0, ..*player };
        let songs =
            Song::ALL.iter().copied().filter(|&song| has_song(player, song) && !has_song(&newcomer, song));
        let pets = Pet::ALL.iter().copied().filter(|&pet| has_pet(player, pet) && !has_pet(&newcomer, pet));
        songs.map(Unlock::Song).chain(pets.map(Unlock::Pet)).collect()
    }

    fn owns(&self, player: &Standing<'_>, item: &Unlock) -> bool {
        matches!(*item, Unlock::Pet(pet) if has_pet(player, pet))
    }

    fn has_anything(&self, player: &Standing<'_>) -> bool {
        let Collection { pets, songs, .. } = player.collection;
        let has_played = player.best_scores.iter().any(|(table, _)| matches!(table, ScoreTable::Song(_)));
        has_played || !pets.is_empty() || !songs.is_empty() || !player.food.is_empty()
    }

    fn fields(&self, player: &Standing<'_>) -> Vec<(&'static str, Value)> {
        let food: Map<_, _> = player.food.iter().map(|(name, count)| (name.clone(), json!(count))).collect();
        let pets = Pet::ALL.iter().filter(|&&pet| has_pet(player, pet)).map(|pet| pet.name());
        let songs = Song::ALL.iter().filter(|&&song| has_song(player, song)).map(|song| song.name());
        vec![("food", food.into()), ("pets", pets.collect()), ("songs", songs.collect())]
    }

    fn reward_keys(&self, settings: &Settings) -> Vec<String> {
        let mut keys = Vec::new();
        for (tier, reward) in &settings.rhythm {
            keys.push(format!("rhythm.{tier}"));
            keys.extend((reward.food_percent > 0).then(|| format!("rhythm.{tier}.food")));
        }
        keys
    }

    fn keys_paid_by(&self, _: &Setup, rewards: &[&BuiltInReward]) -> Vec<String> {
        match rewards {
            [BuiltInReward::Tier { tier, .. }] => vec![format!("rhythm.{tier}")],
            [BuiltInReward::Tier { tier, .. }, _food] => {
                vec![format!("rhythm.{tier}"), format!("rhythm.{tier}.food")]
            }
            _ => Vec::new(),
        }
    }
}

fn has_song(player: &Standing<'_>, song: Song) -> bool {
    player.collection.songs.contains(&song)
        || player.settings.unlocks.songs.get(&song).is_some_and(|&needed| player.level >= needed)
}

fn has_pet(player: &Standing<'_>, pet: Pet) -> bool {
    let unlocks = &player.settings.unlocks;
    player.collection.pets.contains(&pet)
        || unlocks.pets.get(&pet).is_some_and(|&needed| player.level >= needed)
        || pet == Pet::Ember && player.completions >= unlocks.ember_completions.into()
}
