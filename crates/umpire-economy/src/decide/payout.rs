//! What a play pays: by its game's own keys, by the config's reward rules, and within the assets' limits.

use umpire_games::economy::Finished;

use super::reward_rules;
use crate::{
    Amounts, Config, Player,
    events::{PayRule, Payout},
};

impl Payout {
    /// What a rewarded play pays, if anything.
    pub(super) fn of(play: &Finished<'_>, player: &Player, config: &Config) -> Option<Self> {
        let game = umpire_games::game(play.setup.game());
        let mut rules = Vec::from_iter(
            game.rewards(play, &player.collection, &config.settings).into_iter().map(PayRule::BuiltIn),
        );
        rules.extend(reward_rules::met_by(play, player, config));
        if rules.is_empty() {
            return None;
        }
        let mut amounts = Amounts::default();
        rules.iter().for_each(|rule| rule.add_to(&mut amounts));
        let mut payout = Self { amounts, rules, buff: game.buff(play, &config.settings), day: None };
        payout.keep_to_maximums(player, config);
        payout.keep_to_daily_caps(player, config, play.arrived_at);
        Some(payout)
    }
}

impl PayRule {
    pub(super) fn add_to(&self, amounts: &mut Amounts) {
        match self {
            Self::BuiltIn(reward) => {
                reward.currencies().into_iter().for_each(|(name, amount)| amounts.add_named(name, amount));
                reward.food().into_iter().for_each(|food| amounts.add_food(food, 1));
            }
            Self::Configured { pay, .. } => {
                pay.iter().for_each(|(name, &amount)| amounts.add_named(name, amount))
            }
            Self::Limited { asset, withheld, .. } => amounts.add_named(asset, -withheld),
        }
    }
}
