//! Wind Session: free but for a cooldown, it pays cash by the watch and the tension, and gives a buff.

use umpire_core::{Instant, Refusal};
use umpire_games::{
    Outcome, Setup,
    wind::{WindEnd, WindSetup},
};

use super::{GameEconomy, Play, check_cooldown};
use crate::{
    Config, DecisionContext, Player,
    charge::Terms,
    config_names::{as_listed, check_listed},
    event::{PayRule, Progress, ScoreTable, Start, WindUp},
};

pub(super) struct Wind;

impl GameEconomy for Wind {
    fn allow(&self, context: DecisionContext<'_>, setup: Setup) -> Result<Setup, Refusal> {
        let Setup::Wind(asked) = &setup else { return Ok(setup) };
        let DecisionContext { now, player, .. } = context;
        let config = context.configs.current();
        let watch = as_listed(&asked.watch, config.wind.watches.keys());
        check_listed("watch", watch, config.wind.watches.keys())?;
        if !player.has_watch(watch, config) {
            return Err(player.lacks(&format!("the {watch} watch"), None));
        }
        check_cooldown("Wind Session", player.wind_ready_at(now, config), now)?;
        Ok(Setup::Wind(WindSetup::new(watch)))
    }

    fn charge(&self, _: DecisionContext<'_>, _: &Setup) -> Result<Terms, Refusal> {
        Ok(Terms::FREE)
    }

    fn note_start(&self, player: &mut Player, at: Instant, _: &Start) {
        player.last_wind_at = Some(at);
    }

    fn progress(&self, play: &Play<'_>) -> Progress {
        Progress { score: tension(play).map(|tension| (ScoreTable::Wind, tension)), ..Progress::default() }
    }

    fn pay_rules(&self, play: &Play<'_>, _: &Player, config: &Config) -> Vec<PayRule> {
        let (Setup::Wind(setup), Some(tension)) = (play.setup, tension(play)) else { return Vec::new() };
        let rate = i64::from(config.wind.watches.get(&setup.watch).copied().unwrap_or(0));
        let base_cents = (rate * i64::from(config.wind.base_seconds)).max(config.wind.min_base_cents.into());
        let cash_cents = (base_cents * (10 + i64::from(tension)) + 5) / 10;
        vec![PayRule::Tension { tension, base_cents, cash_cents }]
    }

    /// It ends no later than the next start could be, so saving sessions up buys no longer buff.
    fn buff(&self, play: &Play<'_>, config: &Config) -> Option<WindUp> {
        let wind = &config.wind;
        let bonus = wind.buff_percent_per_tension.saturating_mul(tension(play)?);
        let percent = wind.buff_base_percent.saturating_add(bonus).min(wind.buff_max_percent);
        let until = (play.arrived_at + 1_000 * i64::from(wind.buff_seconds))
            .min(play.started_at + wind.start_gap_ms());
        Some(WindUp { percent, until, started_at: play.started_at })
    }
}

/// The final tension, unless the session was abandoned.
fn tension(play: &Play<'_>) -> Option<u32> {
    let Outcome::Wind(session) = play.outcome else { return None };
    (session.end != WindEnd::Abandoned).then_some(session.score)
}
