//! What a start or an online input costs, and whether a start is rewarded.

use umpire_core::{Code, GameId, Instant, Refusal, names::same_name};
use umpire_games::economy::Cost;

use crate::{
    Amounts, Config, Day, DecisionContext,
    config::{GameRules, Price, RewardedPlays},
    events::{Change, Charge, PlayCap},
};

/// The parts of a start that its cost decides.
pub(crate) struct Terms {
    pub(crate) rewarded: bool,
    pub(crate) charge: Option<Charge>,
    pub(crate) cap: Option<PlayCap>,
}

impl Terms {
    /// What a start of a game costs, unless the player can't pay.
    pub(crate) fn of(context: DecisionContext<'_>, game: &GameId) -> Result<Self, Refusal> {
        match (umpire_games::game(game).cost(), context.configs.current().games.get(game)) {
            (Cost::SharedPlays, _) => Self::with_free_plays(context),
            (Cost::Configured, Some(rules)) => Self::configured(context, game, rules),
            _ => Ok(Self { rewarded: true, charge: None, cap: None }),
        }
    }

    /// The day's free plays and then energy, under the shared cap.
    fn with_free_plays(context: DecisionContext<'_>) -> Result<Self, Refusal> {
        let config = context.configs.current();
        let mut day = context.day();
        let free_play = day.free_plays < config.day.free_plays;
        let cost = if free_play { 0 } else { config.energy.start_cost };
        let next_free = (config.day.free_plays > 0).then_some(day.ends_at);
        day.free_plays += u32::from(free_play);
        let rewarded = day.count_play(config.day.rewarded_plays);
        let charge = Charge { free_play, ..take_energy(context, cost, day, next_free)? };
        Ok(Self { rewarded, charge: Some(charge), cap: None })
    }

    /// It never uses the day's free play.
    fn configured(context: DecisionContext<'_>, game: &GameId, rules: &GameRules) -> Result<Self, Refusal> {
        let config = context.configs.current();
        let mut shared_day = context.day();
        let (rewarded, cap) = match rules.rewarded_plays {
            None => (true, PlayCap::Nothing),
            Some(RewardedPlays::Shared(_)) => {
                (shared_day.count_play(config.day.rewarded_plays), PlayCap::Shared)
            }
            Some(RewardedPlays::Own(most)) => {
                let mut day = context.player.game_day(game, context.now, config);
                (day.count_play(most), PlayCap::Game { day_after: day })
            }
        };
        let is_charged = rules.energy > 0 || cap == PlayCap::Shared;
        let charge = is_charged.then(|| take_energy(context, rules.energy, shared_day, None)).transpose()?;
        Ok(Self { rewarded, charge, cap: Some(cap) })
    }
}

/// `next_free` is when a start will next cost nothing, if one ever will.
fn take_energy(
    context: DecisionContext<'_>,
    cost: u32,
    day_after: Day,
    next_free: Option<Instant>,
) -> Result<Charge, Refusal> {
    let energy = context.energy();
    let cost = i64::from(cost);
    if energy.amount < cost {
        let detail = format!("a start costs {cost} energy, and this player has {}", energy.amount);
        let mut refusal = Refusal::new(Code::NoEnergy, detail);
        let regained = energy.reaches(cost, &context.configs.current().energy);
        refusal.retry_after_ms =
            regained.into_iter().chain(next_free).min().map(|at| at.abs_diff(context.now));
        return Err(refusal);
    }
    Ok(Charge { free_play: false, energy_spent: cost, energy_after: energy.plus(-cost), day_after })
}

/// The price that a game's rules charge by this name.
pub(super) fn price_of<'a>(config: &'a Config, game: &GameId, name: &str) -> Result<&'a Price, Refusal> {
    let prices = config.games.get(game).map(|rules| &rules.prices);
    let restyled = || prices?.iter().find(|(listed, _)| same_name(name, listed)).map(|(_, price)| price);
    let missing =
        || Refusal::malformed(format!("{name:?} has no price: the config needs it in [games.{game}.prices]"));
    prices.and_then(|prices| prices.get(name)).or_else(restyled).ok_or_else(missing)
}

/// The change to the wallet that pays some prices, unless the player can't. `what` is what they are for.
pub(super) fn take<'a>(
    context: DecisionContext<'_>,
    what: &str,
    prices: impl IntoIterator<Item = &'a Price>,
) -> Result<Change, Refusal> {
    let mut change = Amounts::default();
    prices.into_iter().flatten().for_each(|(name, &amount)| change.add_named(name, -i64::from(amount)));
    if let Some((name, has, taken)) =
        context.player.wallet.beside(&change).find(|(_, has, taken)| has + taken < 0)
    {
        let detail = format!("{what} costs {} {name}, and this player has {has}", -taken);
        return Err(Refusal::new(Code::InsufficientFunds, detail));
    }
    Ok(change.into())
}
