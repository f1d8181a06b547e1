//! Each win pays by its stars, and a level's first clear pays once for life.

use serde_json::{Map, Value};
use umpire_core::{Outcome, Refusal, Setup, section};

use super::{AttemptEnd, BubbleSetup, Game, LEVELS, ruleset::is_completed};
use crate::economy::{
    BuiltInReward, Collection, Cost, Fault, Finished, GameEconomy, Limits, Progress, ScoreTable, Settings,
    Standing,
};

section!(
    /// Coins for one, two and three stars.
    BubbleRewards {
        /// For each won attempt.
        coins: [u32; 3] = [5, 10, 20],
        /// Once a level, for life.
        first_clear: [u32; 3] = [5, 10, 15],
    }
);

impl GameEconomy for Game {
    fn keys(&self) -> &'static [&'static str] {
        &["bubble", "unlocks.bubble_level"]
    }

    fn warnings(&self, settings: &Settings, limits: &Limits) -> Vec<Fault> {
        Vec::from_iter(limits.unreachable("unlocks.bubble_level".to_owned(), settings.unlocks.bubble_level))
    }

    fn cost(&self) -> Cost {
        Cost::SharedPlays
    }

    fn allow(&self, player: &Standing<'_>, _: Setup) -> Result<Setup, Refusal> {
        let needed = &player.settings.unlocks.bubble_level;
        if player.level < *needed {
            return Err(player.lacks("bubble", Some(needed)));
        }
        Ok(BubbleSetup::new(open_level(player.collection)).into())
    }

    fn progress(&self, play: &Finished<'_>) -> Progress {
        if !is_completed(play.outcome) {
            return Progress::default();
        }
        let score = Some((ScoreTable::Bubble, play.outcome.score()));
        Progress { completions: 1, score, stars: wins(play.outcome).collect() }
    }

    fn rewards(
        &self,
        play: &Finished<'_>,
        collection: &Collection,
        settings: &Settings,
    ) -> Vec<BuiltInReward> {
        let mut rewards = Vec::new();
        for (index, (level, stars)) in wins(play.outcome).enumerate() {
            let column = usize::from(stars.clamp(1, 3) - 1);
            rewards.push(BuiltInReward::LevelWon { level, stars, coins: settings.bubble.coins[column] });
            let is_first = wins(play.outcome).take(index).all(|(earlier, _)| earlier != level);
            if is_first && !collection.has_taken_first_clear(level) {
                rewards.push(BuiltInReward::FirstClear {
                    level,
                    stars,
                    coins: settings.bubble.first_clear[column],
                });
            }
        }
        rewards
    }

    fn has_anything(&self, player: &Standing<'_>) -> bool {
        !player.collection.cleared.is_empty()
            || player.best_scores.iter().any(|(table, _)| *table == ScoreTable::Bubble)
    }

    fn fields(&self, player: &Standing<'_>) -> Vec<(&'static str, Value)> {
        let cleared = (1_u16..).zip(&player.collection.cleared).filter(|(_, (stars, _))| *stars > 0);
        let stars: Map<_, _> =
            cleared.map(|(level, &(stars, _))| (level.to_string(), stars.into())).collect();
        vec![("open_level", open_level(player.collection).into()), ("stars", stars.into())]
    }

    fn reward_keys(&self, _: &Settings) -> Vec<String> {
        ["coins", "first_clear"].into_iter().flat_map(|list| (1..=3).map(|stars| key(list, stars))).collect()
    }

    fn keys_paid_by(&self, _: &Setup, rewards: &[&BuiltInReward]) -> Vec<String> {
        let key = |reward: &&BuiltInReward| match **reward {
            BuiltInReward::LevelWon { stars, .. } => Some(key("coins", stars)),
            BuiltInReward::FirstClear { stars, .. } => Some(key("first_clear", stars)),
            _ => None,
        };
        rewards.iter().filter_map(key).collect()
    }
}

fn key(list: &str, stars: u8) -> String {
    format!("bubble.{list}[{}]", stars.saturating_sub(1))
}

fn open_level(collection: &Collection) -> u16 {
    LEVELS.min(collection.cleared.len() as u16 + 1)
}

/// The level and the stars of each attempt that was won.
fn wins(outcome: &Outcome) -> impl Iterator<Item = (u16, u8)> {
    let won = outcome.parts("attempts").iter().filter(|attempt| attempt.word("end") == Some(AttemptEnd::Won));
    won.filter_map(|attempt| {
        Some((attempt.fact("level")?.try_into().ok()?, attempt.fact("stars")?.try_into().ok()?))
    })
}
