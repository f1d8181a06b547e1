//! Each game's reward rules, named by their keys in the config.

use umpire_economy::{Config, Event, event::PayRule};
use umpire_games::{GameId, Setup};

use super::Target;

const KIND: &str = "reward";

pub(super) fn targets(game: &GameId, config: &Config) -> Vec<Target> {
    let mut keys = Vec::new();
    match game.name() {
        "rhythm" => {
            for (tier, reward) in &config.rhythm {
                keys.push(format!("rhythm.{tier}"));
                keys.extend((reward.food_percent > 0).then(|| format!("rhythm.{tier}.food")));
            }
        }
        "bubble" => {
            keys.extend((0..config.bubble.coins.len()).map(|index| format!("bubble.coins[{index}]")));
            keys.extend(
                (0..config.bubble.first_clear.len()).map(|index| format!("bubble.first_clear[{index}]")),
            );
        }
        "wind" => keys.extend(config.wind.watches.keys().map(|watch| format!("wind.watches.{watch}"))),
        // Any other game pays only by the rules below.
        _ => {}
    }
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
    let game = setup.game_id();
    let tier = payout
        .rules
        .iter()
        .find_map(|rule| if let PayRule::Tier { tier, .. } = rule { Some(tier) } else { None });
    let target = |rule: &PayRule| {
        let key = match rule {
            PayRule::Tier { tier, .. } => format!("rhythm.{tier}"),
            PayRule::FoodDrop { .. } => format!("rhythm.{}.food", tier?),
            PayRule::LevelWon { stars, .. } => format!("bubble.coins[{}]", stars.checked_sub(1)?),
            PayRule::FirstClear { stars, .. } => format!("bubble.first_clear[{}]", stars.checked_sub(1)?),
            PayRule::Tension { .. } => {
                let Setup::Wind(setup) = setup else { return None };
                format!("wind.watches.{}", setup.watch)
            }
            PayRule::Configured { number, .. } => format!("games.{game}.rewards[{}]", number - 1),
            PayRule::Limited { asset, limit, .. } => {
                return Some(Target::shared(KIND, format!("assets.{asset}.{limit}")));
            }
        };
        Some(Target::new(&game, KIND, key))
    };
    payout.rules.iter().filter_map(target).collect()
}
