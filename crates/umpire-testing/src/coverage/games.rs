//! The songs, pets, specials, goals and endings of each game, and where a play shows them.

use std::collections::BTreeSet;

use serde_json::Value;
use umpire_games::{
    GameId,
    bubble::{AttemptEnd, Goal, Special},
    rhythm::{Pet, RhythmEnd, Song, Tier},
    wind::WindEnd,
};

use super::Target;

/// A game, a kind of thing, all its names, and its path in a play. `*` stands for each item of a list.
const FEATURES: [(&str, &str, &[&str], &[&str]); 8] = [
    ("rhythm", "song", Song::NAMES, &["setup", "song"]),
    ("rhythm", "pet", Pet::NAMES, &["setup", "pet"]),
    ("rhythm", "tier", Tier::NAMES, &["outcome", "tier"]),
    ("rhythm", "ending", RhythmEnd::NAMES, &["outcome", "end"]),
    ("bubble", "special", Special::NAMES, &["steps", "*", "bubble"]),
    ("bubble", "goal", Goal::NAMES, &["steps", "*", "goal"]),
    ("bubble", "ending", AttemptEnd::NAMES, &["outcome", "attempts", "*", "end"]),
    ("wind", "ending", WindEnd::NAMES, &["outcome", "end"]),
];

/// A module's endings, by its fact `completed`.
const ENDINGS: [&str; 2] = ["not completed", "completed"];

pub(super) fn targets(game: &GameId, reached: &BTreeSet<Target>) -> Vec<Target> {
    // A module doesn't list its facts, so only a play shows that it has this one.
    if ENDINGS
        .iter()
        .any(|name| game.kind().is_none() && reached.contains(&Target::new(game, "ending", name)))
    {
        return ENDINGS.map(|name| Target::new(game, "ending", name)).into();
    }
    let features = FEATURES.iter().filter(|(name, ..)| *name == game.name());
    features.flat_map(|(_, kind, names, _)| names.iter().map(|name| Target::new(game, kind, name))).collect()
}

/// `play` has a replay's `setup`, `outcome` and `steps`.
pub(super) fn reached(game: &GameId, play: &Value) -> Vec<Target> {
    if let Some(completed) = play["outcome"].get("completed").filter(|_| game.kind().is_none()) {
        let is_completed = *completed == true || completed.as_i64() > Some(0);
        return vec![Target::new(game, "ending", ENDINGS[usize::from(is_completed)])];
    }
    let mut reached = Vec::new();
    for (_, kind, _, path) in FEATURES.iter().filter(|(name, ..)| *name == game.name()) {
        let names = at_path(play, path).into_iter().filter_map(Value::as_str);
        reached.extend(names.map(|name| Target::new(game, kind, name)));
    }
    reached
}

fn at_path<'a>(value: &'a Value, path: &[&str]) -> Vec<&'a Value> {
    match path {
        [] => vec![value],
        ["*", rest @ ..] => {
            value.as_array().into_iter().flatten().flat_map(|item| at_path(item, rest)).collect()
        }
        [name, rest @ ..] => at_path(&value[name], rest),
    }
}
