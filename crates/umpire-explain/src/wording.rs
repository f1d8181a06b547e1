//! Setups, outcomes, verdicts and players, in words for people.

use std::collections::BTreeSet;

use serde_json::Value;
use umpire_core::{
    Outcome, Setup, Verdict,
    words::{count, listed, safe},
};
use umpire_economy::{Amounts, GameStanding, Payment, PlayerAnswer, Receipt, Reward, events::SaveChange};

use crate::Clock;

const STANDING: [&str; 3] = ["wallet", "caps", "unlocks"];

/// The game, and what was chosen for it.
pub fn setup(setup: &Setup) -> String {
    let game = setup.game();
    let generic = || match setup.json() {
        "{}" => game.to_string(),
        chosen => safe(format!("{game}: {chosen}")),
    };
    umpire_games::game(game).setup(setup).unwrap_or_else(generic)
}

/// The score, and how the game ended.
pub fn outcome(outcome: &Outcome) -> String {
    let generic = || listed(facts(outcome).map(|(name, value)| format!("{name} {value}")), "no other facts");
    let how =
        umpire_games::BUILT_IN.iter().find_map(|(_, game)| game.outcome(outcome)).unwrap_or_else(generic);
    format!("score {} ({how})", outcome.score())
}

/// An outcome's facts, apart from its score.
pub(crate) fn facts(outcome: &Outcome) -> impl Iterator<Item = (String, String)> {
    outcome.others().map(|(name, value)| (safe(name), value.to_string()))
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

/// A player's wallet, caps and unlocks, as labels and their values.
pub fn standing(answer: &PlayerAnswer) -> Vec<(&'static str, String)> {
    // None of the three has a time in it, so any clock will do.
    let all = player(answer, &Clock(jiff::Zoned::default()));
    all.into_iter().filter(|(label, _)| STANDING.contains(label)).collect()
}

/// All that is known of a player, as labels and their values.
pub fn player(player: &PlayerAnswer, clock: &Clock) -> Vec<(&'static str, String)> {
    let PlayerAnswer { coins, cash_cents, xp, level, energy, rewarded_plays_left, built_in, .. } = player;
    let mut parts = vec![
        ("wallet", format!("{coins} coins, {cash_cents} cents, {xp} XP (level {level})")),
        ("caps", format!("{energy} energy, {rewarded_plays_left} rewarded plays left today")),
    ];
    parts.extend(player.items().map(|(name, count)| ("wallet", format!("{count} {name}"))));
    let mut built_in = built_in.clone();
    built_in.extend(player.stars.as_ref().map(|stars| ("stars".to_owned(), serde_json::json!(stars))));
    let free_play = built_in.get("free_play").map(|is_left| if is_left == true { "unused" } else { "used" });
    parts.extend(free_play.map(|state| ("caps", format!("free play {state}"))));
    let completions = built_in.get("completions").and_then(|completions| completions.as_u64());
    parts.extend(completions.map(|completions| ("progress", count(completions, "completion"))));
    parts
        .extend(player.next_energy_at.map(|at| ("coming", format!("the next energy at {}", clock.show(at)))));
    parts.push(("coming", format!("a new day at {}", clock.show(player.day_resets_at))));
    let games =
        umpire_games::BUILT_IN.iter().filter_map(|(_, game)| game.player(&built_in, &|at| clock.show(at)));
    parts.extend(games.flatten());
    let scores = player.best_scores.iter().map(|(table, score)| format!("{table} {score}"));
    parts.push(("best", listed(scores, "no scores yet")));
    parts.extend(player.games.iter().map(|(game, standing)| ("games", game_standing(game, standing, clock))));
    let saves = player
        .games
        .iter()
        .filter_map(|(game, standing)| Some(format!("{game} {}", standing.save.as_ref()?)));
    parts.extend(saves.map(|save| ("saves", save)));
    parts.extend(player.open_sessions.iter().map(|session| ("open", session.to_string())));
    let in_debt = player.coins < 0 || player.cash_cents < 0 || player.items().any(|(_, count)| count < 0);
    parts.extend(in_debt.then(|| ("debt", "a reversal took back more than the wallet had".to_owned())));
    parts.extend(
        player.frozen.then(|| ("frozen", "can't start or spend, and rewards are held for review".to_owned())),
    );

    let rest = ["watches", "progress", "best", "games", "saves", "coming", "buff", "open", "debt", "frozen"];
    let joined = |label| {
        let texts = parts.iter().filter(|(other, text)| *other == label && !text.is_empty());
        Some((label, listed(texts.map(|(_, text)| text.clone()), ""))).filter(|(_, text)| !text.is_empty())
    };
    STANDING.into_iter().chain(rest).filter_map(joined).collect()
}

/// A label and its value, as a line for a terminal.
pub fn labelled((label, text): (&str, String)) -> String {
    format!("{label:<8} {text}")
}

/// What became of a save: each key that changed, with its two values.
pub fn save_change(SaveChange { game, before, after }: &SaveChange) -> String {
    let Some(after) = after else { return format!("the save in {game} is unchanged") };
    let (before, after) = (before.to_value(), after.to_value());
    let keys = BTreeSet::from_iter(
        [&before, &after].into_iter().flat_map(Value::as_object).flat_map(|save| save.keys()),
    );
    let show = |value: Option<&Value>| value.map_or("unset".to_owned(), Value::to_string);
    let changed = keys.into_iter().filter(|key| before.get(key) != after.get(key));
    let changes =
        changed.map(|key| format!("{key} from {} to {}", show(before.get(key)), show(after.get(key))));
    format!("the save in {game} changed: {}", listed(changes, "only in the order of its keys"))
}

fn game_standing(game: &str, standing: &GameStanding, clock: &Clock) -> String {
    let plays =
        standing.rewarded_plays_left.map(|left| format!(", {} left today", count(left, "rewarded play")));
    let ready = standing.ready_at.map(|at| format!(", ready at {}", clock.show(at)));
    format!("{game} ({} energy{}{})", standing.energy, plays.unwrap_or_default(), ready.unwrap_or_default())
}
