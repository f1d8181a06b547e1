//! Each game's reward rules, named by their keys in the config.

use umpire_core::{GameId, Setup};
use umpire_economy::{Config, Event, events::PayRule};

use super::Target;

const KIND: &str = "reward";

pub(super) fn targets(game: &GameId, config: &Config) -> Vec<Target> {
    let mut keys = umpire_games::game(game).reward_keys(&config.settings);
    let rules = config.games.get(game).map_or(&[][..], |terms| &terms.rewards);
    keys.extend((0..rules.len()).map(|index| format!("games.{game}.rewards[{index}]")));
    let mut targets: Vec<_> = keys.into_iter().map(|key| Target::new(game, KIND, key)).collect();
    // A rule that pays only once can't run into its asset's limit by itself.
    let paid = rules.iter().filter(|rule| !rule.once).flat_map(|rule| rule.pay.keys());
    for (name, asset) in paid.filter_map(|name| config.assets.get_key_value(name)) {
        let limits = [("daily_cap", asset.daily_cap), ("max", asset.max)]
            .into_iter()
            .filter(|(_, most)| most.is_some());
        targets.extend(limits.map(|(limit, _)| Target::shared(KIND, format!("assets.{name}.{limit}"))));
    }
    targets
}

/// The rules by which an event pays or holds a reward.
pub(super) fn reached(setup: &Setup, event: &Event) -> Vec<Target> {
    let (Event::Paid { payout, .. } | Event::Held { payout, .. }) = event else { return Vec::new() };
    let game = setup.game();
    let mut built_in = Vec::new();
    let mut reached = Vec::new();
    for rule in &payout.rules {
        match rule {
            PayRule::BuiltIn(reward) => built_in.push(reward),
            PayRule::Configured { number, .. } => {
                reached.push(Target::new(game, KIND, format!("games.{game}.rewards[{}]", number - 1)))
            }
            PayRule::Limited { asset, limit, .. } => {
                reached.push(Target::shared(KIND, format!("assets.{asset}.{limit}")))
            }
        }
    }
    let keys = umpire_games::game(game).keys_paid_by(setup, &built_in);
    reached.extend(keys.into_iter().map(|key| Target::new(game, KIND, key)));
    reached
}
