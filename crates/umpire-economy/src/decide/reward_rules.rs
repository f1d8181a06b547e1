//! The reward rules in the config, and the limits on the assets that they pay.

use std::collections::{BTreeMap, BTreeSet};

use umpire_core::{GameId, Instant, MAX_AMOUNT, Seed, Stream, binary};
use umpire_games::economy::Finished;

use crate::{
    Amounts, Config, Day, Player,
    config::{RewardRule, id::short_hash},
    events::{AssetLimit, PayRule, Payout},
};

/// One of a play's facts. A built-in game may work some out. A module's are all in its outcome.
pub(super) fn fact_of(play: &Finished<'_>, name: &str) -> Option<i64> {
    let built_in = umpire_games::catalogue().get(play.setup.game(), 1);
    built_in.map_or_else(|_| play.outcome.fact(name), |ruleset| ruleset.fact(play.outcome, name))
}

/// The config's rules that a play meets.
pub(crate) fn met_by(play: &Finished<'_>, player: &Player, config: &Config) -> Vec<PayRule> {
    let game = play.setup.game();
    let Some(terms) = config.games.get(game) else { return Vec::new() };
    let fact = |name: &str| fact_of(play, name);
    let mut met = Vec::new();
    for (number, rule) in (1..).zip(&terms.rewards) {
        let times = times_met(rule, fact);
        let once = rule.once.then(|| identity(game, rule));
        let is_taken = once.as_ref().is_some_and(|once| player.taken_once.contains(once));
        if times > 0
            && !is_taken
            && let Some(drawn) = draw(rule, number, play.hidden_seed)
        {
            let pay = drawn.map_or(&rule.pay, |index| &rule.one_of[index].pay);
            let total = |amount: u32| times.saturating_mul(amount.into()).min(MAX_AMOUNT);
            met.push(PayRule::Configured {
                number,
                when: rule.when.clone(),
                per: rule.per.clone(),
                chance_percent: rule.chance_percent,
                once,
                prize: drawn.map(|index| index as u32 + 1),
                pay: pay.iter().map(|(name, &amount)| (name.clone(), total(amount))).collect(),
            });
        }
    }
    met
}

/// None if the rule's chance is missed, or its prize is a blank. Otherwise the place of the prize, if it has prizes.
///
/// The player doesn't know the hidden seed until the receipt, so can't tell which plays are worth sending.
fn draw(rule: &RewardRule, number: u32, hidden_seed: &Seed) -> Option<Option<usize>> {
    let mut stream = Stream::new(hidden_seed, &format!("rewards/{number}"));
    if stream.below(1_000_000) >= rule.chance_percent.millionths {
        return None;
    }
    let mut left = i64::from(stream.below(rule.one_of.iter().map(|prize| prize.weight).sum()));
    let drawn = rule.one_of.iter().position(|prize| {
        left -= i64::from(prize.weight);
        left < 0
    });
    drawn.is_none_or(|index| !rule.one_of[index].pay.is_empty()).then_some(drawn)
}

fn times_met(rule: &RewardRule, fact: impl Fn(&str) -> Option<i64>) -> i64 {
    if !rule.when.iter().all(|(name, condition)| fact(name).is_some_and(|value| condition.is_met_by(value))) {
        return 0;
    }
    rule.per.first_key_value().map_or(1, |(name, &step)| fact(name).unwrap_or(0) / i64::from(step))
}

/// A reward that each player gets once for life.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum OnceOnly {
    FirstClear {
        level: u16,
    },
    /// By its [`identity`].
    Rule(String),
}

/// A rule that pays once is known by its game, its conditions and the names of what it pays. So moving it in the list,
/// or changing its amounts or its chance, doesn't pay anybody again.
fn identity(game: &GameId, rule: &RewardRule) -> String {
    let names: BTreeSet<&String> = rule.paid_names().collect();
    let minimums =
        BTreeMap::from_iter(rule.when.iter().map(|(fact, range)| (fact, range.min.unwrap_or(i64::MIN))));
    let mut bytes = binary::encode(&(game, minimums, names));
    // Identities are stored, so a rule without a maximum keeps the bytes that it had in 1.1.
    for (fact, range) in &rule.when {
        range.max.iter().for_each(|max| binary::append(&mut bytes, &(fact, max)));
    }
    format!("{:016x}", u64::from_be_bytes(short_hash(&bytes)))
}

impl Payout {
    /// Cuts each asset down to what is left of its daily cap at `now`.
    pub(crate) fn keep_to_daily_caps(&mut self, player: &Player, config: &Config, now: Instant) {
        if self.amounts.assets.is_empty() {
            return;
        }
        let earlier = player.earned.as_ref();
        let day = Day::at(earlier.map(|earned| earned.day), now, &config.day);
        let today = earlier.filter(|earned| earned.day.number == day.number).map(|earned| &earned.assets);
        self.day = Some(day);
        self.keep_to(AssetLimit::DailyCap, today.unwrap_or(&BTreeMap::new()), config);
    }

    /// Cuts each asset down to what the player has room for.
    pub(crate) fn keep_to_maximums(&mut self, player: &Player, config: &Config) {
        self.keep_to(AssetLimit::Max, &player.wallet.assets, config);
    }

    fn keep_to(&mut self, limit: AssetLimit, so_far: &BTreeMap<String, i64>, config: &Config) {
        for (asset, amount) in self.amounts.assets.clone() {
            let Some(most) = config.limit_on(&asset, limit) else { continue };
            let room = most.saturating_sub(so_far.get(&asset).copied().unwrap_or(0)).max(0);
            if amount > room {
                self.amounts.add_named(&asset, room - amount);
                self.rules.push(PayRule::Limited { asset, withheld: amount - room, limit, most });
            }
        }
    }

    /// The rewards that are paid once and that this has used up, each with its part of the amounts. One that a limit cut
    /// to nothing can be earned again.
    pub(crate) fn once_only(&self) -> Vec<(OnceOnly, Amounts)> {
        let mut taken = Vec::new();
        for rule in &self.rules {
            if let PayRule::BuiltIn(reward) = rule
                && let Some(level) = reward.first_clear()
            {
                let mut part = Amounts::default();
                rule.add_to(&mut part);
                taken.push((OnceOnly::FirstClear { level }, part));
            }
        }
        if !self.rules.iter().any(|rule| matches!(rule, PayRule::Configured { once: Some(_), .. })) {
            return taken;
        }
        let mut configured: Vec<_> = self
            .rules
            .iter()
            .filter_map(|rule| match rule {
                PayRule::Configured { once, pay, .. } => Some((once, pay)),
                _ => None,
            })
            .collect();
        // A limit cuts the rules that pay once first, because only those can be met again another day.
        configured.sort_by_key(|(once, _)| once.is_some());
        let mut counted = Amounts::default();
        for (once, pay) in configured {
            let mut part = Amounts::default();
            for (name, &amount) in pay {
                part.add_named(name, amount.min(self.amounts.named(name) - counted.named(name)).max(0));
                counted.add_named(name, amount);
            }
            let identity = once.clone().filter(|_| !part.is_nothing());
            taken.extend(identity.map(|identity| (OnceOnly::Rule(identity), part)));
        }
        taken
    }
}

impl Config {
    /// A game in which `next` replaces a rule that pays once with another, which every past winner could then earn.
    pub fn edits_once_only_rule<'a>(&'a self, next: &Self) -> Option<&'a GameId> {
        let identities = |config: &Self, game| -> BTreeSet<_> {
            let rules = config.games.get(game).into_iter().flat_map(|game| &game.rewards);
            rules.filter(|rule| rule.once).map(|rule| identity(game, rule)).collect()
        };
        self.games.keys().find(|game| {
            let (before, after) = (identities(self, game), identities(next, game));
            !before.is_subset(&after) && !after.is_subset(&before)
        })
    }

    pub(crate) fn limit_on(&self, asset: &str, limit: AssetLimit) -> Option<i64> {
        let asset = self.assets.get(asset)?;
        let most = match limit {
            AssetLimit::DailyCap => asset.daily_cap,
            AssetLimit::Max => asset.max,
        };
        most.map(|most| most.try_into().unwrap_or(i64::MAX))
    }
}
