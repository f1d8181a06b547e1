//! Setups, boards, outcomes, verdicts and players, in words for people.

use umpire_games::{
    Outcome, Setup,
    bubble::{AttemptEnd, AttemptOutcome, Cell, Level},
    rhythm::RhythmOutcome,
};
use umpire_protocol::{Verdict, api::PlayerAnswer};

use crate::terminal;

/// `1 shot`, `2 shots`.
pub(crate) fn count(number: impl Into<u64>, noun: &str) -> String {
    let number = number.into();
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}

pub(crate) fn setup(setup: &Setup) -> String {
    match setup {
        Setup::Rhythm(setup) => {
            let health_bar = if setup.health_bar { " and the health bar" } else { "" };
            format!("Rhythm Tap: {}, with {}{health_bar}", setup.song, setup.pet)
        }
        Setup::Bubble(setup) => format!("Bubble Pop Kitchen: open up to level {}", setup.open_level),
        Setup::Wind(setup) => format!("Wind Session: the {} watch", terminal::safe(&setup.watch)),
        other => other.game().to_string(),
    }
}

pub(crate) fn level(level: &Level) -> String {
    let target = level.target.map(|target| format!(" of {target}")).unwrap_or_default();
    format!("level {}: {}{target}, in {}", level.number, level.goal, count(level.shots, "shot"))
}

/// A board's rows, numbered, with odd rows set in by half a cell. The cell at `mark` is in brackets.
pub(crate) fn board(rows: &[String], mark: Option<Cell>) -> Vec<String> {
    let rows_shown = mark.map_or(0, |cell| usize::from(cell.row()) + 1).max(rows.len());
    let draw = |row: usize| {
        let empty = ".".repeat(Cell::row_width(row as u8).into());
        let cells = rows.get(row).unwrap_or(&empty).chars().enumerate().map(|(col, letter)| {
            let marked = mark.is_some() && mark == Cell::new(row as u8, col as u8);
            if marked { format!("[{letter}] ") } else { format!(" {letter}  ") }
        });
        let line = format!("{row:>2} {}{}", "  ".repeat(row % 2), cells.collect::<String>());
        line.trim_end().to_owned()
    };
    (0..rows_shown).map(draw).collect()
}

pub(crate) fn attempt(attempt: &AttemptOutcome) -> String {
    let AttemptOutcome { level, end, score, shots, stars, .. } = *attempt;
    let stars = if end == AttemptEnd::Won { format!(", {}", count(stars, "star")) } else { String::new() };
    format!("level {level} {end} after {}, {score} points{stars}", count(shots, "shot"))
}

pub(crate) fn outcome(outcome: &Outcome) -> String {
    let how = match outcome {
        Outcome::Rhythm(RhythmOutcome { end, max_combo, perfect, good, ok, miss, stray, tier, .. }) => {
            let tier = tier.map(|tier| format!(", {tier}")).unwrap_or_default();
            format!(
                "{end}{tier}; {perfect} perfect, {good} good, {ok} ok, {miss} miss, {stray} stray; max combo {max_combo}"
            )
        }
        Outcome::Bubble(session) if session.attempts.is_empty() => "no attempts".to_owned(),
        Outcome::Bubble(session) => session.attempts.iter().map(attempt).collect::<Vec<_>>().join("; "),
        Outcome::Wind(session) => format!("{} after {}", session.end, count(session.rounds, "round")),
        _ => return format!("score {}", outcome.score()),
    };
    format!("score {} ({how})", outcome.score())
}

/// The status, then a line for whatever else there is to say.
pub(crate) fn verdict(verdict: &Verdict) -> Vec<String> {
    let outcome = outcome(&verdict.outcome);
    let mut lines = match verdict.reason {
        None => vec![format!("{}, {outcome}", verdict.status)],
        Some(reason) => vec![
            format!("{}, {reason}: {}", verdict.status, verdict.detail.as_deref().unwrap_or_default()),
            format!("simulated {outcome}"),
        ],
    };
    lines.extend(
        verdict.signals.iter().map(|signal| format!("signal {}: {}", signal.name, signal.explanation)),
    );
    lines
}

/// A player's wallet, caps and unlocks: a labelled line each.
pub(crate) fn standing(player: &PlayerAnswer) -> [String; 3] {
    let PlayerAnswer { coins, cash_cents, xp, level, energy, rewarded_plays_left, open_level, .. } = player;
    let food: String = player.food.iter().map(|(name, count)| format!(", {count} {name}")).collect();
    let free_play = if player.free_play { "unused" } else { "used" };
    let names = player.pets.iter().map(|pet| pet.name()).chain(player.songs.iter().map(|song| song.name()));
    [
        format!("wallet   {coins} coins, {cash_cents} cents, {xp} XP (level {level}){food}"),
        format!(
            "caps     {energy} energy, {rewarded_plays_left} rewarded plays left today, free play {free_play}"
        ),
        format!("unlocks  {}, Bubble up to level {open_level}", names.collect::<Vec<_>>().join(", ")),
    ]
}
