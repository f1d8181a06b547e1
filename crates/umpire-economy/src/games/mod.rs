//! What each game asks of a player, and what its outcomes count for and pay. Each has a file of its own.

mod bubble;
mod generic;
mod rhythm;
mod wind;

use umpire_games::{GameId, Outcome, Seed, Setup};
use umpire_protocol::{Instant, Refusal};

use crate::{
    Amounts, Config, DecisionContext, Player,
    event::{PayRule, Payout, Progress, WindUp},
};

/// The built-in games. Any other gets [`generic::Generic`].
const BY_GAME: [(&str, &dyn GameEconomy); 3] =
    [("rhythm", &rhythm::Rhythm), ("bubble", &bubble::Bubble), ("wind", &wind::Wind)];

/// One game's part in the economy. It is only ever given that game's setups and outcomes.
pub(crate) trait GameEconomy: Sync {
    /// The setup as it will be played, if the player may play it now.
    fn allow(&self, context: DecisionContext<'_>, setup: Setup) -> Result<Setup, Refusal>;

    /// Whether a start costs energy, and counts towards the day's plays.
    fn is_charged(&self) -> bool;

    /// Notes a start in the player's state, as a cooldown needs.
    fn note_start(&self, _player: &mut Player, _at: Instant) {}

    /// What a play counts for, as practice does too.
    fn progress(&self, play: &Play<'_>) -> Progress;

    /// The rules by which a rewarded play pays.
    fn pay_rules(&self, play: &Play<'_>, player: &Player, config: &Config) -> Vec<PayRule>;

    /// The buff that comes with the pay.
    fn buff(&self, _play: &Play<'_>, _config: &Config) -> Option<WindUp> {
        None
    }
}

fn own_economy(game: &GameId) -> Option<&'static dyn GameEconomy> {
    BY_GAME.iter().find(|(name, _)| *name == game.name()).map(|&(_, economy)| economy)
}

pub(crate) fn has_own_economy(game: &GameId) -> bool {
    own_economy(game).is_some()
}

pub(crate) fn economy_of(setup: &Setup) -> &'static dyn GameEconomy {
    own_economy(&setup.game_id()).unwrap_or(&generic::Generic)
}

/// A play that stands.
pub(crate) struct Play<'a> {
    pub(crate) setup: &'a Setup,
    pub(crate) outcome: &'a Outcome,
    pub(crate) hidden_seed: &'a Seed,
    pub(crate) started_at: Instant,
    pub(crate) arrived_at: Instant,
}

impl Play<'_> {
    /// What it counts for, as practice does too.
    pub(crate) fn progress(&self) -> Progress {
        economy_of(self.setup).progress(self)
    }

    /// What it pays, if it is rewarded and pays anything.
    pub(crate) fn payout(&self, player: &Player, config: &Config) -> Option<Payout> {
        let economy = economy_of(self.setup);
        let rules = economy.pay_rules(self, player, config);
        if rules.is_empty() {
            return None;
        }
        let mut amounts = Amounts::default();
        rules.iter().for_each(|rule| rule.add_to(&mut amounts));
        Some(Payout { amounts, rules, buff: economy.buff(self, config) })
    }
}

impl PayRule {
    fn add_to(&self, amounts: &mut Amounts) {
        match *self {
            Self::Tier { coins, xp, .. } => {
                amounts.coins += i64::from(coins);
                amounts.xp += i64::from(xp);
            }
            Self::FoodDrop { ref food, .. } => amounts.add_food(food, 1),
            Self::LevelWon { coins, .. } | Self::FirstClear { coins, .. } => {
                amounts.coins += i64::from(coins)
            }
            Self::Tension { cash_cents, .. } => amounts.cash_cents += cash_cents,
            Self::Configured { coins, xp, cash_cents, .. } => {
                amounts.coins += i64::from(coins);
                amounts.xp += i64::from(xp);
                amounts.cash_cents += i64::from(cash_cents);
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use umpire_games::catalogue::Catalogue;

    #[test]
    fn every_built_in_game_has_its_economy() {
        for game in Catalogue::built_in().manifests().map(|manifest| &manifest.game) {
            assert!(super::own_economy(game).is_some(), "list {game} in BY_GAME, in {}", file!());
        }
    }
}
