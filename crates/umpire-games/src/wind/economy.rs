//! A session is free but for a cooldown. It pays cash by the watch and the tension, and gives a buff.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use umpire_core::{
    Instant, Refusal, Setup,
    names::{as_listed, check_listed},
    section,
};

use super::{Game, WindEnd, WindSetup};
use crate::economy::{
    BuiltInReward, Collection, Cost, Fault, Finished, GameEconomy, Limits, Progress, ScoreTable, Settings,
    Standing, Unlock, WindUp, check_length, check_name, check_within,
};

section!(
    /// Wind pays `max(min_base_cents, rate * base_seconds) * (10 + tension) / 10`, to the nearest cent.
    WindRewards {
        /// Each watch's rate, in cents a second.
        watches: BTreeMap<String, u32> =
            [("starter", 6), ("classic", 36), ("chronograph", 185), ("tourbillon", 980)]
                .map(|(name, rate)| (name.to_owned(), rate)).into(),
        min_base_cents: u32 = 1_000,
        base_seconds: u32 = 10,
        buff_seconds: u32 = 60,
        /// Starts are this plus `buff_seconds` apart.
        cooldown_seconds: u32 = 120,
        buff_base_percent: u32 = 105,
        buff_percent_per_tension: u32 = 2,
        buff_max_percent: u32 = 125,
    }
);

impl WindRewards {
    fn start_gap_ms(&self) -> i64 {
        1_000 * (i64::from(self.buff_seconds) + i64::from(self.cooldown_seconds))
    }

    /// A watch's name as the config spells it.
    fn watch_named(&self, given: &str) -> Result<String, Refusal> {
        let watch = as_listed(given, self.watches.keys());
        check_listed("watch", watch, self.watches.keys()).map(|()| watch.to_owned())
    }
}

/// The wind-up buff.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Buff {
    pub percent: u32,
    pub until: Instant,
}

impl GameEconomy for Game {
    fn keys(&self) -> &'static [&'static str] {
        &["wind", "unlocks.watches"]
    }

    fn check(&self, Settings { wind, unlocks, .. }: &mut Settings) -> Result<(), Fault> {
        wind.watches = wind.watches.iter().map(|(name, &rate)| (name.trim().to_lowercase(), rate)).collect();
        unlocks.watches.iter_mut().for_each(|name| *name = name.trim().to_lowercase());
        check_length("wind.watches", wind.watches.len())?;
        check_length("unlocks.watches", unlocks.watches.len())?;
        check_within("wind.base_seconds", wind.base_seconds, 0, 86_400)?;
        wind.watches.keys().try_for_each(|name| check_name(&format!("wind.watches.{name}"), name))?;
        match unlocks.watches.iter().find(|watch| !wind.watches.contains_key(*watch)) {
            Some(watch) => Err(("unlocks.watches".to_owned(), format!("{watch:?} is not in wind.watches"))),
            None => Ok(()),
        }
    }

    fn warnings(&self, settings: &Settings, _: &Limits) -> Vec<Fault> {
        let (base, most) = (settings.wind.buff_base_percent, settings.wind.buff_max_percent);
        let problem = format!("{most} is below buff_base_percent, which is {base}, so every buff is {most}%");
        Vec::from_iter((most < base).then(|| ("wind.buff_max_percent".to_owned(), problem)))
    }

    fn cost(&self) -> Cost {
        Cost::Free
    }

    fn cooldown_ms(&self, settings: &Settings) -> Option<i64> {
        Some(settings.wind.start_gap_ms())
    }

    fn allow(&self, player: &Standing<'_>, setup: Setup) -> Result<Setup, Refusal> {
        let watch = player.settings.wind.watch_named(&setup.parse::<WindSetup>()?.watch)?;
        if !watches(player).contains(&&watch) {
            return Err(player.lacks(&format!("the {watch} watch"), None));
        }
        Ok(WindSetup::new(&watch).into())
    }

    fn progress(&self, play: &Finished<'_>) -> Progress {
        Progress { score: tension(play).map(|tension| (ScoreTable::Wind, tension)), ..Progress::default() }
    }

    fn rewards(
        &self,
        play: &Finished<'_>,
        _: &Collection,
        Settings { wind, .. }: &Settings,
    ) -> Vec<BuiltInReward> {
        let (Ok(WindSetup { watch }), Some(tension)) = (play.setup.parse(), tension(play)) else {
            return Vec::new();
        };
        let rate = i64::from(wind.watches.get(&watch).copied().unwrap_or(0));
        let base_cents = (rate * i64::from(wind.base_seconds)).max(wind.min_base_cents.into());
        let cash_cents = (base_cents * (10 + i64::from(tension)) + 5) / 10;
        vec![BuiltInReward::Tension { tension, base_cents, cash_cents }]
    }

    /// It ends no later than the next start could be, so saving sessions up buys no longer buff.
    fn buff(&self, play: &Finished<'_>, Settings { wind, .. }: &Settings) -> Option<WindUp> {
        let bonus = wind.buff_percent_per_tension.saturating_mul(tension(play)?);
        let percent = wind.buff_base_percent.saturating_add(bonus).min(wind.buff_max_percent);
        let until = (play.arrived_at + 1_000 * i64::from(wind.buff_seconds))
            .min(play.started_at + wind.start_gap_ms());
        Some(WindUp { percent, until, started_at: play.started_at })
    }

    fn owns(&self, player: &Standing<'_>, item: &Unlock) -> bool {
        matches!(item, Unlock::Watch(watch) if watches(player).contains(&watch))
    }

    fn check_item(&self, item: &mut Unlock, settings: &Settings) -> Result<(), Refusal> {
        if let Unlock::Watch(watch) = item {
            *watch = settings.wind.watch_named(watch)?;
        }
        Ok(())
    }

    fn has_anything(&self, player: &Standing<'_>) -> bool {
        !player.collection.watches.is_empty()
            || player.best_scores.iter().any(|(table, _)| *table == ScoreTable::Wind)
    }

    fn fields(&self, player: &Standing<'_>) -> Vec<(&'static str, Value)> {
        let buff = player.buff.map(|WindUp { percent, until, .. }| Buff { percent, until });
        vec![
            ("watches", json!(watches(player))),
            ("buff", json!(buff)),
            ("wind_ready_at", json!(player.ready_at)),
        ]
    }

    fn reward_keys(&self, settings: &Settings) -> Vec<String> {
        settings.wind.watches.keys().map(|watch| format!("wind.watches.{watch}")).collect()
    }

    fn keys_paid_by(&self, setup: &Setup, rewards: &[&BuiltInReward]) -> Vec<String> {
        let paid = setup.parse::<WindSetup>().ok().filter(|_| !rewards.is_empty());
        Vec::from_iter(paid.map(|setup| format!("wind.watches.{}", setup.watch)))
    }
}

/// Those that every player has, and then the player's own.
fn watches<'a>(player: &Standing<'a>) -> Vec<&'a String> {
    let everybodys = &player.settings.unlocks.watches;
    everybodys
        .iter()
        .chain(player.collection.watches.iter().filter(|watch| !everybodys.contains(watch)))
        .collect()
}

/// The final tension, unless the session was abandoned.
fn tension(play: &Finished<'_>) -> Option<u32> {
    (play.outcome.word::<WindEnd>("end")? != WindEnd::Abandoned).then(|| play.outcome.score())
}
