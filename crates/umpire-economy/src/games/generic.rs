//! Any game with no file of its own. It is free to start, and pays by the reward rules in the config.

use umpire_games::Setup;
use umpire_protocol::Refusal;

use super::{GameEconomy, Play};
use crate::{
    Config, DecisionContext, Player,
    config::{Pay, RewardRule},
    event::{PayRule, Progress, ScoreTable},
};

pub(super) struct Generic;

impl GameEconomy for Generic {
    fn allow(&self, _: DecisionContext<'_>, setup: Setup) -> Result<Setup, Refusal> {
        Ok(setup)
    }

    fn is_charged(&self) -> bool {
        false
    }

    fn progress(&self, play: &Play<'_>) -> Progress {
        let score = (ScoreTable::Game(play.setup.game_id()), play.outcome.score());
        Progress { score: Some(score), ..Progress::default() }
    }

    fn pay_rules(&self, play: &Play<'_>, _: &Player, config: &Config) -> Vec<PayRule> {
        let (Some(game), Some(facts)) = (config.games.get(&play.setup.game_id()), play.outcome.as_facts())
        else {
            return Vec::new();
        };
        let is_met =
            |rule: &RewardRule| rule.when.iter().all(|(name, &least)| facts.get(name) >= Some(least));
        let met = (1..).zip(&game.rewards).filter(|(_, rule)| is_met(rule));
        met.map(|(number, rule)| {
            let Pay { coins, xp, cash_cents } = rule.pay;
            PayRule::Configured { number, coins, xp, cash_cents }
        })
        .collect()
    }
}
