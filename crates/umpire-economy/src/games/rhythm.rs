//! Rhythm Tap: songs and pets are unlocked by level, and a finished song pays by its tier.

use umpire_core::{Code, Refusal};
use umpire_games::{
    Outcome, Setup, Stream,
    rhythm::{Pet, RhythmEnd, RhythmSetup},
};

use super::{GameEconomy, Play};
use crate::{
    Config, DecisionContext, Player,
    charge::Terms,
    event::{PayRule, Progress, ScoreTable},
};

pub(super) struct Rhythm;

impl GameEconomy for Rhythm {
    fn allow(&self, context: DecisionContext<'_>, setup: Setup) -> Result<Setup, Refusal> {
        let Setup::Rhythm(RhythmSetup { song, pet, .. }) = setup else { return Ok(setup) };
        let player = context.player;
        let config = context.configs.current();
        if !player.has_song(song, config) {
            return Err(player.lacks(song.name(), config.unlocks.songs.get(&song)));
        }
        if player.has_pet(pet, config) {
            return Ok(setup);
        }
        if pet == Pet::Ember {
            let needed = config.unlocks.ember_completions;
            let detail =
                format!("ember needs {needed} completions, and this player has {}", player.completions);
            return Err(Refusal::new(Code::Locked, detail));
        }
        Err(player.lacks(pet.name(), config.unlocks.pets.get(&pet)))
    }

    fn charge(&self, context: DecisionContext<'_>, _: &Setup) -> Result<Terms, Refusal> {
        Terms::with_free_plays(context)
    }

    fn progress(&self, play: &Play<'_>) -> Progress {
        let mut progress = Progress::default();
        if let (Setup::Rhythm(setup), Outcome::Rhythm(song)) = (play.setup, play.outcome)
            && song.end == RhythmEnd::Completed
        {
            progress.completions = 1;
            progress.score = Some((ScoreTable::Song(setup.song), song.score));
        }
        progress
    }

    fn pay_rules(&self, play: &Play<'_>, _: &Player, config: &Config) -> Vec<PayRule> {
        let Outcome::Rhythm(song) = play.outcome else { return Vec::new() };
        let Some((&tier, reward)) = song.tier.and_then(|tier| config.rhythm.get_key_value(&tier)) else {
            return Vec::new();
        };
        let mut rules = vec![PayRule::Tier { tier, coins: reward.coins, xp: reward.xp }];
        let mut stream = Stream::new(play.hidden_seed, "rhythm/food");
        if let Some(foods) = config.food.get(&reward.food).filter(|foods| !foods.is_empty())
            && stream.chance(reward.food_percent)
        {
            rules.push(PayRule::FoodDrop { food: stream.pick(foods).clone(), percent: reward.food_percent });
        }
        rules
    }
}
