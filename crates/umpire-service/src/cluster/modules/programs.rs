//! The games of the studio's own programs: what is recorded to publish one, and the replays that wait for their build.

use std::{
    collections::BTreeMap,
    sync::Mutex,
    time::{Duration, Instant},
};

use serde_json::{Map, Value};
use umpire_core::{MISSING_BUILD, Manifest, Refusal, Ruleset, Seed, SessionId, Setup, names::same_name};
use umpire_games::bots::{Skill, play_at_random};
use umpire_modules::{Module, Runners, on_thread};

use super::Modules;
use crate::host::system::lock;

const SAMPLES: u64 = 3;
/// A replay that waits is tried every few seconds. One that hasn't been for this long was settled by another process.
const COUNTED_FOR: Duration = Duration::from_secs(30);

/// The replays that this process has lately been unable to judge, for want of their build.
#[derive(Default)]
pub(crate) struct WaitingForBuilds(Mutex<foldhash::HashMap<SessionId, Instant>>);

impl WaitingForBuilds {
    /// Notes how an attempt to judge a replay ended. Only a program has a build, so no other game takes the lock.
    pub(crate) fn note<T>(&self, module: &Module, session: SessionId, result: &Result<T, Refusal>) {
        if module.build().is_none() {
            return;
        }
        let mut waiting = lock(&self.0);
        if waiting.len() == waiting.capacity() {
            waiting.retain(|_, tried_at| tried_at.elapsed() < COUNTED_FOR);
        }
        if result.as_ref().is_err_and(|refusal| refusal.detail.starts_with(MISSING_BUILD)) {
            waiting.insert(session, Instant::now());
        } else {
            waiting.remove(&session);
        }
    }

    pub(crate) fn count(&self) -> usize {
        lock(&self.0).values().filter(|tried_at| tried_at.elapsed() < COUNTED_FOR).count()
    }
}

impl Modules {
    /// The file that publishes a game as one of this process's programs has it now.
    pub(crate) async fn record_build(
        &self,
        game: String,
        setup: Map<String, Value>,
    ) -> Result<Vec<u8>, Refusal> {
        let mut published = Vec::new();
        for item in self.games().await?.items.iter().filter(|item| same_name(&game, item.version.game.name()))
        {
            let loaded = self.load(item.version.clone()).await?;
            published.extend(loaded.module.build().map(|build| (build.to_owned(), loaded.clone())));
        }
        let runners = self.runners.clone();
        on_thread(move || {
            let module = choose(builds_of(&runners, &game)?, &published)?;
            // With other samples, the same build would be taken for a new version. It is one if it now plays them differently.
            let setup = Setup::from_fields(module.manifest().game.clone(), setup)?;
            match published
                .last()
                .filter(|(build, last)| module.build() == Some(build) && last.module.try_out(&setup).is_ok())
            {
                Some((_, last)) => Ok(last.file.to_vec()),
                None => record(&module, &setup),
            }
        })
        .await
    }
}

/// A game, as each build of it that this process has. There is at least one.
fn builds_of(runners: &Runners, game: &str) -> Result<BTreeMap<String, Module>, Refusal> {
    let mut builds = BTreeMap::new();
    let mut others = Vec::new();
    for program in runners.programs() {
        // The program that fails may be the one that was meant.
        for module in Module::all_of(runners, &program, Manifest::ANY_VERSION).map_err(refused)? {
            if same_name(game, module.manifest().game.name()) {
                builds.insert(module.build().unwrap_or_default().to_owned(), module);
            } else {
                others.push(module.manifest().game.to_string());
            }
        }
    }
    if builds.is_empty() {
        let others = if others.is_empty() { "none".to_owned() } else { others.join(", ") };
        return Err(Refusal::not_found(format!(
            "no program in the service's [[runners]] has the game {game:.40}. They have: {others}"
        )));
    }
    Ok(builds)
}

/// Old builds stay listed for their open sessions. So of several, the one to publish is the one that is new.
fn choose<T>(mut builds: BTreeMap<String, Module>, published: &[(String, T)]) -> Result<Module, Refusal> {
    let mut new = builds.keys().filter(|build| published.iter().all(|(old, _)| old != *build));
    let chosen = match (new.next(), new.next()) {
        (Some(build), None) => Some(build.clone()),
        (None, _) => {
            published.iter().rev().map(|(build, _)| build).find(|build| builds.contains_key(*build)).cloned()
        }
        (Some(_), Some(_)) => None,
    };
    chosen.and_then(|build| builds.remove(&build)).ok_or_else(|| {
        Refusal::conflict("[[runners]] has several builds of that game which were never published: keep one")
    })
}

fn record(module: &Module, setup: &Setup) -> Result<Vec<u8>, Refusal> {
    let play = |number| play_at_random(module, &Seed::from_number(number), setup, Skill::Poor, 0);
    let plays = (1..=SAMPLES).map(play).collect::<Result<Vec<_>, _>>();
    let plays = plays
        .map_err(|why| refused(format!("its sample plays need a setup that a new player may play: {why}")))?;
    module.record(&plays).map_err(refused)
}

fn refused(problem: impl std::fmt::Display) -> Refusal {
    Refusal::malformed(format!("the runner is refused: {problem}"))
}
