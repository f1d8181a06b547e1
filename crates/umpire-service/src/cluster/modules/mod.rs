//! The studio's published games, as one process knows them. They are fetched from shard 0 when they are first needed.

mod file;
mod playing;
mod programs;
mod session;
mod turns;

use std::{
    collections::BTreeMap,
    sync::{Arc, Mutex},
    time::{Duration, Instant},
};

pub(crate) use playing::{Judgement, Turn};
pub(crate) use session::{Snapshot, Tries};
use tokio::sync::OnceCell;
pub(crate) use turns::MOST_REQUESTS_OF_PLAYER;
use umpire_api::{Games, Published};
use umpire_calls::{GetGames, GetModule, Publish};
use umpire_core::{
    Catalogue, Code, GameId, GameVersion, Manifest, NoRules, Refusal, Ruleset, Setup, names::same_name,
};
use umpire_economy::{PlayerAnswer, events::Note};
use umpire_modules::{Module, Runners, on_thread};

use crate::{
    cluster::router::{HOME_SHARD, Router},
    host::system::lock,
};

/// How long a process goes by the list that it has. Publishing in a cluster waits this long before it answers, so that
/// from then on every gateway starts the new version.
const LIST_IS_FRESH_FOR: Duration = Duration::from_millis(500);

type LoadedOnce = Arc<OnceCell<Arc<Loaded>>>;

pub(crate) struct Modules {
    pub(crate) router: Arc<Router>,
    /// The games that need no module.
    pub(crate) built_in: Catalogue,
    list: tokio::sync::Mutex<List>,
    /// A version never changes, so it is kept for as long as the process runs.
    loaded: Mutex<BTreeMap<(GameId, u32), LoadedOnce>>,
    pub(crate) runners: Runners,
    turns: turns::Turns,
    /// Starts have their own, so that a player's next game doesn't wait for the verdict on their last.
    turns_to_start: turns::Turns,
    slow_results: playing::SlowResults,
    pub(crate) waiting_for_builds: programs::WaitingForBuilds,
}

#[derive(Default)]
struct List {
    asked_at: Option<Instant>,
    games: Arc<Games>,
    /// Why the last attempt to fetch it failed, if it did.
    failure: Option<Refusal>,
}

/// A version that is ready to run.
pub(crate) struct Loaded {
    pub(crate) module: Module,
    file: bytes::Bytes,
}

impl Modules {
    pub(crate) fn new(router: Arc<Router>, built_in: Catalogue, runners: Runners) -> Self {
        Self {
            router,
            built_in,
            list: Default::default(),
            loaded: Mutex::default(),
            runners,
            turns: Default::default(),
            turns_to_start: Default::default(),
            slow_results: Default::default(),
            waiting_for_builds: Default::default(),
        }
    }

    /// The list, and if it may be out of date because its shard is down, the refusal.
    async fn list(&self) -> (Arc<Games>, Option<Refusal>) {
        let mut list = self.list.lock().await;
        if list.asked_at.is_none_or(|at| at.elapsed() >= LIST_IS_FRESH_FOR) {
            let asked_at = Instant::now();
            *list = match self.router.ask(HOME_SHARD, GetGames {}).await {
                Ok(games) => List { asked_at: Some(asked_at), games: Arc::new(games), failure: None },
                // Counted from now, so that those who waited for this attempt don't each make another.
                Err(failure) => {
                    List { asked_at: Some(Instant::now()), games: list.games.clone(), failure: Some(failure) }
                }
            };
        }
        (list.games.clone(), list.failure.clone())
    }

    /// Every published version. While its shard is down, those that this process had heard of.
    pub(crate) async fn games(&self) -> Result<Arc<Games>, Refusal> {
        match self.list().await {
            (games, Some(failure)) if games.items.is_empty() => Err(failure),
            (games, _) => Ok(games),
        }
    }

    /// The newest version that is as wanted. While the shard is down, that there is none is not known.
    async fn newest(&self, is_wanted: impl Fn(&GameVersion) -> bool) -> Result<Option<GameVersion>, Refusal> {
        let (games, failure) = self.list().await;
        let found = games.items.iter().map(|item| &item.version).rfind(|version| is_wanted(version));
        match (found, failure) {
            (None, Some(failure)) => Err(failure),
            (found, _) => Ok(found.cloned()),
        }
    }

    /// The built-in or published game with this name, in any naming style.
    pub(crate) async fn game(&self, name: &str) -> Result<GameId, Refusal> {
        if let Some(built_in) = self.built_in.newest(name) {
            return Ok(built_in.game.clone());
        }
        let (games, failure) = self.list().await;
        let found = self.built_in.game(name, games.items.iter().map(|item| &item.version.game));
        found.map_err(|unknown| failure.unwrap_or_else(|| Refusal::malformed(format!("game: {unknown}"))))
    }

    /// The rules that a start names, built in or published.
    pub(crate) async fn named(&self, name: &str, rules: Option<u32>) -> Result<Arc<dyn Ruleset>, Refusal> {
        match self.game(name).await {
            Ok(game) if !self.built_in.has(&game) => {
                Ok(Arc::new(self.version(&game, rules).await?.module.clone()))
            }
            Ok(_) => self.built_in.named(name, rules),
            // Newer rules may bring built-in games that this build lacks, and then the version is the real cause.
            Err(unknown) if unknown.code == Code::Malformed => {
                let newer = self
                    .built_in
                    .named(name, rules)
                    .err()
                    .filter(|refusal| refusal.code == Code::UnsupportedRules);
                Err(newer.unwrap_or(unknown))
            }
            Err(outage) => Err(outage),
        }
    }

    /// A version of a published game, or its newest.
    pub(crate) async fn version(&self, game: &GameId, rules: Option<u32>) -> Result<Arc<Loaded>, Refusal> {
        let key = rules.map(|rules| (game.clone(), rules));
        if let Some(loaded) = key.and_then(|key| lock(&self.loaded).get(&key)?.get().cloned()) {
            return Ok(loaded);
        }
        let is_wanted =
            |version: &GameVersion| version.game == *game && rules.is_none_or(|rules| rules == version.rules);
        if let Some(version) = self.newest(is_wanted).await? {
            return self.load(version).await;
        }
        Err(match (self.newest(|version| version.game == *game).await?, rules) {
            (Some(newest), Some(rules)) => NoRules::Version { rules, newest: newest.rules }.into(),
            _ => Refusal::new(Code::UnsupportedRules, format!("{game} is not published")),
        })
    }

    async fn load(
        &self,
        GameVersion { game, rules, module: hash, .. }: GameVersion,
    ) -> Result<Arc<Loaded>, Refusal> {
        let cell = lock(&self.loaded).entry((game, rules)).or_default().clone();
        let fetch = async || {
            let deflated = self.router.ask(HOME_SHARD, GetModule { hash: hash.clone() }).await?.file;
            let runners = self.runners.clone();
            on_thread(move || {
                let file = file::inflate(&deflated, &hash)?;
                let module = Module::load(&runners, &file, rules).map_err(|bad| {
                    Refusal::unavailable(format!(
                        "this process can't run module {hash}, and may need upgrading: {bad}"
                    ))
                })?;
                Ok(Arc::new(Loaded { module, file: file.into() }))
            })
            .await
        };
        cell.get_or_try_init(fetch).await.cloned()
    }

    /// Gives each save the keys that it lacks, as the game's newest rules would find it. While those can't be had, the
    /// save is shown as it is stored.
    pub(crate) async fn complete_saves(&self, player: &mut PlayerAnswer) {
        for (name, standing) in &mut player.games {
            let Ok(game) = name.parse() else { continue };
            let Ok(loaded) = self.version(&game, None).await else { continue };
            let whole = loaded.module.whole_save(&standing.save.clone().unwrap_or_default());
            standing.save = whole.or(standing.save.take());
        }
    }

    /// The file of the module with this hash.
    pub(crate) async fn file(&self, hash: &str) -> Result<bytes::Bytes, Refusal> {
        let version = self.newest(|version| version.module == hash).await?;
        let version = version.ok_or_else(|| Refusal::not_found("no module with that hash is published"))?;
        Ok(self.load(version).await?.file.clone())
    }

    /// Tries a module with a setup, and records it as its game's next version.
    pub(crate) async fn publish(
        &self,
        now: umpire_core::Instant,
        file: Vec<u8>,
        setup: serde_json::Map<String, serde_json::Value>,
        note: Note,
    ) -> Result<Published, Refusal> {
        let runners = self.runners.clone();
        let (version, file) =
            on_thread(move || Ok((examine(&runners, &file, setup)?, file::deflate(&file)?))).await?;
        if self.built_in.manifests().any(|manifest| same_name(version.game.name(), manifest.game.name())) {
            return Err(Refusal::conflict(format!("{} is the name of a built-in game", version.game)));
        }
        let published = self.router.ask(HOME_SHARD, Publish { now, version, note, file }).await?;
        self.list.lock().await.asked_at = None;
        if self.router.nats.is_some() {
            tokio::time::sleep(LIST_IS_FRESH_FOR).await;
        }
        Ok(published)
    }
}

/// What a file would be published as, but for its number.
fn examine(
    runners: &Runners,
    file: &[u8],
    setup: serde_json::Map<String, serde_json::Value>,
) -> Result<GameVersion, Refusal> {
    let refused = |bad| Refusal::malformed(format!("the module is refused: {bad}"));
    let module = Module::load(runners, file, Manifest::ANY_VERSION).map_err(refused)?;
    let game = module.manifest().game.clone();
    let facts = module.try_out(&Setup::from_fields(game.clone(), setup)?).map_err(refused)?;
    Ok(GameVersion {
        game,
        rules: Manifest::ANY_VERSION,
        module: Module::hash_of(file),
        runtime: module.runtime(),
        bytes: file.len() as u32,
        facts,
    })
}
