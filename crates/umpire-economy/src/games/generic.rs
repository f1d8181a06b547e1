//! Any game with no file of its own. Its needs, costs, cap and cooldown are in the config's `games`.

use umpire_core::{Code, Instant, Refusal};
use umpire_games::Setup;

use super::{GameEconomy, Play, check_cooldown};
use crate::{
    DecisionContext, Player,
    charge::Terms,
    config_games::LEVEL,
    event::{PlayCap, Progress, ScoreTable, Start},
};

pub(super) struct Generic;

impl GameEconomy for Generic {
    fn allow(&self, context: DecisionContext<'_>, setup: Setup) -> Result<Setup, Refusal> {
        let DecisionContext { now, player, configs, .. } = context;
        let game = setup.game_id();
        let Some(rules) = configs.current().games.get(&game) else { return Ok(setup) };
        for (name, &least) in &rules.needs {
            let (has, needed) = match name.as_str() {
                LEVEL => (player.level().into(), format!("level {least}")),
                asset => (player.wallet.named(asset), format!("{least} {asset}")),
            };
            if i128::from(has) < least.into() {
                return Err(Refusal::new(
                    Code::Locked,
                    format!("{game} needs {needed}, and this player has {has}"),
                ));
            }
        }
        check_cooldown(&format!("game of {game}"), player.ready_at(&game, rules, now), now)?;
        Ok(setup)
    }

    fn charge(&self, context: DecisionContext<'_>, setup: &Setup) -> Result<Terms, Refusal> {
        let game = setup.game_id();
        match context.configs.current().games.get(&game) {
            Some(rules) => Terms::configured(context, &game, rules),
            None => Ok(Terms::FREE),
        }
    }

    fn note_start(&self, player: &mut Player, at: Instant, start: &Start) {
        let game = player.games.entry(start.setup.game_id()).or_default();
        game.last_started_at = at;
        if let Some(PlayCap::Game { day_after }) = start.cap {
            game.day = Some(day_after);
        }
    }

    fn progress(&self, play: &Play<'_>) -> Progress {
        let score = (ScoreTable::Game(play.setup.game_id()), play.outcome.score());
        Progress { score: Some(score), ..Progress::default() }
    }
}
