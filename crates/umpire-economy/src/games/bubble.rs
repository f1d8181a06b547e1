//! Bubble Pop Kitchen: each win pays by its stars, and a level's first clear pays once for life.

use umpire_core::Refusal;
use umpire_games::{
    Outcome, Setup,
    bubble::{AttemptEnd, AttemptOutcome, BubbleOutcome, BubbleSetup},
};

use super::{GameEconomy, Play};
use crate::{
    Config, DecisionContext, Player,
    charge::Terms,
    event::{PayRule, Progress, ScoreTable},
    reward_rules::OnceOnly,
};

pub(super) struct Bubble;

impl GameEconomy for Bubble {
    fn allow(&self, context: DecisionContext<'_>, _: Setup) -> Result<Setup, Refusal> {
        let needed = &context.configs.current().unlocks.bubble_level;
        if context.player.level() < *needed {
            return Err(context.player.lacks("bubble", Some(needed)));
        }
        Ok(Setup::Bubble(BubbleSetup::new(context.player.open_level())))
    }

    fn charge(&self, context: DecisionContext<'_>, _: &Setup) -> Result<Terms, Refusal> {
        Terms::with_free_plays(context)
    }

    fn progress(&self, play: &Play<'_>) -> Progress {
        let mut progress = Progress::default();
        if let Outcome::Bubble(session) = play.outcome
            && session.attempts.iter().any(|attempt| attempt.end != AttemptEnd::Quit)
        {
            progress.completions = 1;
            progress.score = Some((ScoreTable::Bubble, session.score));
            progress.stars = wins(session).map(|attempt| (attempt.level, attempt.stars)).collect();
        }
        progress
    }

    fn pay_rules(&self, play: &Play<'_>, player: &Player, config: &Config) -> Vec<PayRule> {
        let Outcome::Bubble(session) = play.outcome else { return Vec::new() };
        let mut rules = Vec::new();
        for (index, &AttemptOutcome { level, stars, .. }) in wins(session).enumerate() {
            let column = usize::from(stars.clamp(1, 3) - 1);
            rules.push(PayRule::LevelWon { level, stars, coins: config.bubble.coins[column] });
            let taken = player.has_taken(&OnceOnly::FirstClear { level });
            if !taken && wins(session).take(index).all(|earlier| earlier.level != level) {
                rules.push(PayRule::FirstClear { level, stars, coins: config.bubble.first_clear[column] });
            }
        }
        rules
    }
}

fn wins(session: &BubbleOutcome) -> impl Iterator<Item = &AttemptOutcome> {
    session.attempts.iter().filter(|attempt| attempt.end == AttemptEnd::Won)
}
