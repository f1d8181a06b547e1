//! What a set of fixtures leaves untried.
//!
//! Replay fixtures count for the rules of a game, and scenarios for its rewards.

mod games;
mod rewards;

use std::collections::BTreeSet;

use serde::Serialize;
use serde_json::json;
use umpire_core::{Catalogue, GameId, Manifest, Reason, Refusal, Replay};
use umpire_economy::Config;

use crate::scenario::Seen;

/// Something that a fixture can reach.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Serialize)]
pub struct Target {
    /// Null for what every game shares.
    pub game: Option<GameId>,
    /// Such as `song`, `verb` or `reward`.
    pub kind: &'static str,
    pub name: String,
}

impl Target {
    fn new(game: &GameId, kind: &'static str, name: impl ToString) -> Self {
        Self { game: Some(game.clone()), kind, name: name.to_string() }
    }

    fn shared(kind: &'static str, name: impl ToString) -> Self {
        Self { game: None, kind, name: name.to_string() }
    }
}

/// What one replay fixture reaches.
pub fn reached_by_replay(catalogue: &Catalogue, replay: &Replay) -> Result<Vec<Target>, Refusal> {
    let game = replay.setup.game();
    let verdict = umpire_core::verify(catalogue, replay)?;
    let steps = umpire_games::explain::steps::of(catalogue, replay)?;
    let play = json!({"setup": replay.setup, "outcome": verdict.outcome, "steps": steps});
    let mut reached = games::reached(game, &play);
    let played = steps.iter().zip(play["steps"].as_array().into_iter().flatten());
    let played = played.filter(|(step, fields)| step.input.is_some() && fields.get("invalid").is_none());
    reached.extend(played.map(|(step, _)| Target::new(game, "verb", &step.verb)));
    reached.extend(verdict.reason.map(|reason| Target::shared("rejection", reason)));
    Ok(reached)
}

/// What one run of a scenario reaches.
pub fn reached_by_scenario(seen: &[Seen]) -> Vec<Target> {
    let events = seen.iter().flat_map(|step| &step.events);
    events.filter_map(|(setup, event)| Some(rewards::reached(setup.as_ref()?, event))).flatten().collect()
}

/// All that fixtures could reach. With a module, a built-in game counts only if some fixture has played it.
pub fn targets(catalogue: &Catalogue, config: &Config, reached: &BTreeSet<Target>) -> BTreeSet<Target> {
    let is_own = |manifest: &Manifest| !umpire_games::is_built_in(&manifest.game);
    let is_played =
        |manifest: &Manifest| reached.iter().any(|target| target.game.as_ref() == Some(&manifest.game));
    let has_modules = catalogue.manifests().any(is_own);
    let mut all = BTreeSet::new();
    for manifest in
        catalogue.manifests().filter(|manifest| !has_modules || is_own(manifest) || is_played(manifest))
    {
        let game = &manifest.game;
        all.extend(games::targets(game, reached));
        all.extend(manifest.verbs().iter().map(|verb| Target::new(game, "verb", &verb.name)));
        all.extend(rewards::targets(game, config));
        // No replay should be able to make the rules fail.
        let can_happen = |&&reason: &&Reason| {
            reason != Reason::RulesFault && (reason != Reason::MoveMismatch || manifest.secrecy.commits_moves)
        };
        all.extend(Reason::ALL.iter().filter(can_happen).map(|reason| Target::shared("rejection", reason)));
    }
    all
}
