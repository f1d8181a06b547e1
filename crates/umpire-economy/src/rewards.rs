//! What each game's outcome counts for, and what it pays. A new game's reward rule goes here.

use umpire_games::{
    Outcome, Seed, Setup, Stream,
    bubble::{AttemptEnd, AttemptOutcome, BubbleOutcome},
    rhythm::{RhythmEnd, Tier},
    wind::WindEnd,
};
use umpire_protocol::Instant;

use crate::{
    Config, Player,
    event::{PayRule, Payout, Progress, ScoreTable, WindUp},
};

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
        let score = self.outcome.score();
        match (self.setup, self.outcome) {
            (Setup::Rhythm(setup), Outcome::Rhythm(song)) if song.end == RhythmEnd::Completed => Progress {
                completions: 1,
                score: Some((ScoreTable::Song(setup.song), score)),
                stars: Vec::new(),
            },
            (_, Outcome::Bubble(session))
                if session.attempts.iter().any(|attempt| attempt.end != AttemptEnd::Quit) =>
            {
                let stars = wins(session).map(|attempt| (attempt.level, attempt.stars)).collect();
                Progress { completions: 1, score: Some((ScoreTable::Bubble, score)), stars }
            }
            (_, Outcome::Wind(wind)) if wind.end != WindEnd::Abandoned => {
                Progress { score: Some((ScoreTable::Wind, score)), ..Progress::default() }
            }
            _ => Progress::default(),
        }
    }

    /// What it pays, if it is rewarded.
    pub(crate) fn payout(&self, player: &Player, config: &Config) -> Payout {
        let mut payout = Payout::default();
        match (self.setup, self.outcome) {
            (_, Outcome::Rhythm(song)) => {
                payout.rules = song.tier.map_or(Vec::new(), |tier| self.rhythm(tier, config))
            }
            (_, Outcome::Bubble(session)) => payout.rules = bubble(session, player, config),
            (Setup::Wind(setup), Outcome::Wind(wind)) if wind.end != WindEnd::Abandoned => {
                payout.rules = vec![wind_cash(&setup.watch, wind.score, config)];
                payout.buff = Some(self.wind_up(wind.score, config));
            }
            _ => {}
        }
        for rule in &payout.rules {
            let amounts = &mut payout.amounts;
            match *rule {
                PayRule::Tier { coins, xp, .. } => (amounts.coins, amounts.xp) = (coins.into(), xp.into()),
                PayRule::FoodDrop { ref food, .. } => amounts.add_food(food, 1),
                PayRule::LevelWon { coins, .. } | PayRule::FirstClear { coins, .. } => {
                    amounts.coins += i64::from(coins)
                }
                PayRule::Tension { cash_cents, .. } => amounts.cash_cents = cash_cents,
            }
        }
        payout
    }

    fn rhythm(&self, tier: Tier, config: &Config) -> Vec<PayRule> {
        let Some(reward) = config.rhythm.get(&tier) else { return Vec::new() };
        let mut rules = vec![PayRule::Tier { tier, coins: reward.coins, xp: reward.xp }];
        let mut stream = Stream::new(self.hidden_seed, "rhythm/food");
        if let Some(foods) = config.food.get(&reward.food).filter(|foods| !foods.is_empty())
            && stream.chance(reward.food_percent)
        {
            rules.push(PayRule::FoodDrop { food: stream.pick(foods).clone(), percent: reward.food_percent });
        }
        rules
    }

    /// It ends no later than the next start could be, so saving sessions up buys no longer buff.
    fn wind_up(&self, tension: u32, config: &Config) -> WindUp {
        let wind = &config.wind;
        let percent =
            wind.buff_base_percent.saturating_add(wind.buff_percent_per_tension.saturating_mul(tension));
        let until = (self.arrived_at + 1_000 * i64::from(wind.buff_seconds))
            .min(self.started_at + wind.start_gap_ms());
        WindUp { percent: percent.min(wind.buff_max_percent), until, started_at: self.started_at }
    }
}

fn wins(session: &BubbleOutcome) -> impl Iterator<Item = &AttemptOutcome> {
    session.attempts.iter().filter(|attempt| attempt.end == AttemptEnd::Won)
}

fn bubble(session: &BubbleOutcome, player: &Player, config: &Config) -> Vec<PayRule> {
    let mut rules = Vec::new();
    for (index, &AttemptOutcome { level, stars, .. }) in wins(session).enumerate() {
        let column = usize::from(stars.clamp(1, 3) - 1);
        rules.push(PayRule::LevelWon { level, stars, coins: config.bubble.coins[column] });
        let taken =
            player.cleared.get(usize::from(level).wrapping_sub(1)).is_some_and(|cleared| cleared.bonus_taken);
        if !taken && wins(session).take(index).all(|earlier| earlier.level != level) {
            rules.push(PayRule::FirstClear { level, stars, coins: config.bubble.first_clear[column] });
        }
    }
    rules
}

fn wind_cash(watch: &str, tension: u32, config: &Config) -> PayRule {
    let rate = i64::from(config.wind.watches.get(watch).copied().unwrap_or(0));
    let base_cents = (rate * i64::from(config.wind.base_seconds)).max(config.wind.min_base_cents.into());
    PayRule::Tension { tension, base_cents, cash_cents: (base_cents * (10 + i64::from(tension)) + 5) / 10 }
}
