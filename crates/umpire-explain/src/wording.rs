//! Setups, outcomes, verdicts and players, in words for people.

use umpire_core::{
    Verdict,
    api::{Payment, PlayerAnswer, Receipt, Reward},
};
use umpire_economy::Amounts;
use umpire_games::{Outcome, Setup};

use crate::{
    Clock,
    games::explainer_of,
    text::{count, listed, safe},
};

/// The game, and what was chosen for it.
pub fn setup(setup: &Setup) -> String {
    let game = setup.game_id();
    let generic = || match serde_json::json!(setup).to_string().as_str() {
        "{}" => game.to_string(),
        chosen => safe(format!("{game}: {chosen}")),
    };
    explainer_of(&game).setup(setup).unwrap_or_else(generic)
}

/// The score, and how the game ended.
pub fn outcome(outcome: &Outcome) -> String {
    let generic = || listed(facts(outcome).map(|(name, value)| format!("{name} {value}")), "no other facts");
    let how = explainer_of(&outcome.game().into()).outcome(outcome).unwrap_or_else(generic);
    format!("score {} ({how})", outcome.score())
}

/// The facts of a game that has no types of its own, apart from its score.
pub(crate) fn facts(outcome: &Outcome) -> impl Iterator<Item = (String, String)> {
    let others = outcome.as_facts().into_iter().flat_map(|facts| &facts.others);
    others.map(|(name, value)| (safe(name), value.to_string()))
}

/// The status, then a line for whatever else there is to say.
pub fn verdict(verdict: &Verdict) -> Vec<String> {
    let outcome = outcome(&verdict.outcome);
    let mut lines = match verdict.reason {
        None => vec![format!("{}, {outcome}", verdict.status)],
        Some(reason) => vec![
            format!("{}, {reason}: {}", verdict.status, safe(verdict.detail.as_deref().unwrap_or_default())),
            format!("simulated {outcome}"),
        ],
    };
    lines.extend(
        verdict.signals.iter().map(|signal| format!("signal {}: {}", signal.name, signal.explanation)),
    );
    lines
}

/// What a player is told of a session: why it was rejected, or else its outcome and its reward.
pub fn receipt(receipt: &Receipt) -> Vec<String> {
    if let (Some(reason), Some(detail)) = (receipt.reason, &receipt.detail) {
        return vec![format!("rejected, {reason}: {detail}")];
    }
    let Reward { coins, xp, cash_cents, food, assets, unlocks } = receipt.reward.clone();
    let amounts = Amounts { coins, cash_cents, xp, food: food.into_iter().collect(), assets };
    let mut reward = match receipt.payment {
        _ if !receipt.rewarded => "practice, which pays nothing".to_owned(),
        Payment::None => "no reward".to_owned(),
        payment => format!("{payment}: {amounts}"),
    };
    if !unlocks.is_empty() {
        reward += &format!("; unlocked {}", unlocks.join(", "));
    }
    vec![format!("verified: {}", outcome(&receipt.outcome)), reward]
}

/// A player's wallet, caps and unlocks: a labelled line each.
pub fn standing(player: &PlayerAnswer) -> [String; 3] {
    let PlayerAnswer { coins, cash_cents, xp, level, energy, rewarded_plays_left, open_level, .. } = player;
    let items: String =
        player.food.iter().chain(&player.assets).map(|(name, count)| format!(", {count} {name}")).collect();
    let free_play = if player.free_play { "unused" } else { "used" };
    let names = player.pets.iter().map(|pet| pet.name()).chain(player.songs.iter().map(|song| song.name()));
    [
        format!("wallet   {coins} coins, {cash_cents} cents, {xp} XP (level {level}){items}"),
        format!(
            "caps     {energy} energy, {rewarded_plays_left} rewarded plays left today, free play {free_play}"
        ),
        format!("unlocks  {}, Bubble up to level {open_level}", names.collect::<Vec<_>>().join(", ")),
    ]
}

/// The rest of what is known of a player: a labelled line each.
pub fn details(player: &PlayerAnswer, clock: &Clock) -> impl Iterator<Item = String> {
    let timers = [
        ("the next energy", player.next_energy_at),
        ("a new day", Some(player.day_resets_at)),
        ("the next Wind Session", player.wind_ready_at),
    ];
    let timers = timers.into_iter().filter_map(|(what, at)| Some(format!("{what} at {}", clock.show(at?))));
    let stars: u64 = player.stars.values().copied().map(u64::from).sum();
    let scores = player.best_scores.iter().map(|(table, score)| format!("{table} {score}"));
    let in_debt = player.coins < 0
        || player.cash_cents < 0
        || player.food.values().chain(player.assets.values()).any(|&count| count < 0);
    let games = player.games.iter().map(|(game, standing)| {
        let plays =
            standing.rewarded_plays_left.map(|left| format!(", {} left today", count(left, "rewarded play")));
        let ready = standing.ready_at.map(|at| format!(", ready at {}", clock.show(at)));
        format!(
            "{game} ({} energy{}{})",
            standing.energy,
            plays.unwrap_or_default(),
            ready.unwrap_or_default()
        )
    });
    let open = player.open_sessions.iter().map(ToString::to_string);
    let lines = [
        ("watches", Some(listed(player.watches.clone(), "none"))),
        (
            "progress",
            Some(format!("{}, {}", count(player.completions, "completion"), count(stars, "Bubble star"))),
        ),
        ("best", Some(listed(scores, "no scores yet"))),
        ("games", (!player.games.is_empty()).then(|| listed(games, "none"))),
        ("coming", Some(listed(timers, "nothing"))),
        ("buff", player.buff.map(|buff| format!("{}% until {}", buff.percent, clock.show(buff.until)))),
        ("open", (!player.open_sessions.is_empty()).then(|| listed(open, "none"))),
        ("debt", in_debt.then(|| "a reversal took back more than the wallet had".to_owned())),
        ("frozen", player.frozen.then(|| "can't start or spend, and rewards are held for review".to_owned())),
    ];
    lines.into_iter().filter_map(|(label, text)| Some(format!("{label:<8} {}", text?)))
}
