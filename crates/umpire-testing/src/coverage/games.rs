//! The songs, pets, specials, goals and endings of each game, and where a play shows them.

use std::collections::BTreeSet;

use serde_json::Value;
use umpire_core::GameId;

use super::Target;

/// A module's endings, by its fact `completed`.
const ENDINGS: [&str; 2] = ["not completed", "completed"];

pub(super) fn targets(game: &GameId, reached: &BTreeSet<Target>) -> Vec<Target> {
    // A module doesn't list its facts, so only a play shows that it has this one.
    if ENDINGS
        .iter()
        .any(|name| !umpire_games::is_built_in(game) && reached.contains(&Target::new(game, "ending", name)))
    {
        return ENDINGS.map(|name| Target::new(game, "ending", name)).into();
    }
    let features = umpire_games::game(game).features().iter();
    features.flat_map(|(kind, names, _)| names.iter().map(|name| Target::new(game, kind, name))).collect()
}

/// `play` has a replay's `setup`, `outcome` and `steps`.
pub(super) fn reached(game: &GameId, play: &Value) -> Vec<Target> {
    if let Some(completed) = play["outcome"].get("completed").filter(|_| !umpire_games::is_built_in(game)) {
        let is_completed = *completed == true || completed.as_i64() > Some(0);
        return vec![Target::new(game, "ending", ENDINGS[usize::from(is_completed)])];
    }
    let mut reached = Vec::new();
    for (kind, _, path) in umpire_games::game(game).features().iter() {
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
