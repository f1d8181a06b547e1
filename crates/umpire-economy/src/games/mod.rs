//! What each game asks of a player, and what its outcomes count for and pay. Each has a file of its own.

mod bubble;
mod generic;
mod rhythm;
mod wind;

use umpire_core::{Code, Instant, Refusal};
use umpire_games::{GameId, Outcome, Seed, Setup};

use crate::{
    Amounts, Config, DecisionContext, Player,
    charge::Terms,
    event::{PayRule, Payout, Progress, Start, WindUp},
    reward_rules,
};

/// The built-in games. Any other gets [`generic::Generic`].
const BY_GAME: [(&str, &dyn GameEconomy); 3] =
    [("rhythm", &rhythm::Rhythm), ("bubble", &bubble::Bubble), ("wind", &wind::Wind)];

/// One game's part in the economy. It is only ever given that game's setups and outcomes.
pub(crate) trait GameEconomy: Sync {
    /// The setup as it will be played, if the player may play it now.
    fn allow(&self, context: DecisionContext<'_>, setup: Setup) -> Result<Setup, Refusal>;

    /// What a start costs, unless the player can't pay.
    fn charge(&self, context: DecisionContext<'_>, setup: &Setup) -> Result<Terms, Refusal>;

    /// Notes a start in the player's state, as a cooldown needs.
    fn note_start(&self, _player: &mut Player, _at: Instant, _start: &Start) {}

    /// What a play counts for, as practice does too.
    fn progress(&self, play: &Play<'_>) -> Progress;

    /// The game's own rules by which a rewarded play pays. Those in the config's `games` come on top.
    fn pay_rules(&self, _play: &Play<'_>, _player: &Player, _config: &Config) -> Vec<PayRule> {
        Vec::new()
    }

    /// The buff that comes with the pay.
    fn buff(&self, _play: &Play<'_>, _config: &Config) -> Option<WindUp> {
        None
    }
}

fn own_economy(game: &GameId) -> Option<&'static dyn GameEconomy> {
    BY_GAME.iter().find(|(name, _)| *name == game.name()).map(|&(_, economy)| economy)
}

pub(crate) fn economy_of(setup: &Setup) -> &'static dyn GameEconomy {
    own_economy(&setup.game_id()).unwrap_or(&generic::Generic)
}

/// Refuses a start before `ready_at`.
fn check_cooldown(what: &str, ready_at: Option<Instant>, now: Instant) -> Result<(), Refusal> {
    let Some(wait_ms) = ready_at.map(|ready| ready.abs_diff(now)) else { return Ok(()) };
    let detail = format!("the next {what} may start in {} s", wait_ms.div_ceil(1_000));
    Err(Refusal::new(Code::Cooldown, detail).retry_after(wait_ms))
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
        let mut rules = economy.pay_rules(self, player, config);
        rules.extend(reward_rules::met_by(self, player, config));
        if rules.is_empty() {
            return None;
        }
        let mut amounts = Amounts::default();
        rules.iter().for_each(|rule| rule.add_to(&mut amounts));
        let mut payout = Payout { amounts, rules, buff: economy.buff(self, config), day: None };
        payout.keep_to_maximums(player, config);
        payout.keep_to_daily_caps(player, config, self.arrived_at);
        Some(payout)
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
            Self::Configured { ref pay, .. } => {
                pay.iter().for_each(|(name, &amount)| amounts.add_named(name, amount))
            }
            Self::Limited { ref asset, withheld, .. } => amounts.add_named(asset, -withheld),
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
