//! A game that no crate of Umpire's knows, added through the catalogue.

use std::{sync::Arc, time::Duration};

use serde_json::{Value, json};
use tokio::runtime::Runtime;
use umpire_api::Role;
use umpire_core::{
    Catalogue, Fact, Input, InputError, Manifest, Outcome, Play, Ruleset, Seed, Setup, SetupError, StateHash,
};
use umpire_explain::{Clock, Story};
use umpire_games::explain::steps;
use umpire_ledger::{Commit, Record};
use umpire_service::{Duty, Mode, NatsOptions, Options, Own, Service, Settings};

use crate::harness::{Client, NOON, Nats, assert_has, cli::Folder};

const REWARDS: &str = "
[[games.darts.rewards]]
pay = { coins = 2 }
[[games.darts.rewards]]
when = { bullseye = 1, score = 50 }
pay = { coins = 10, xp = 3 }
";

/// Three throws. The seed chooses which of the ten spots is the bullseye.
struct DartsRules(Manifest);

struct Darts {
    bullseye: i64,
    spots: Vec<i64>,
    now: u32,
}

impl Ruleset for DartsRules {
    fn manifest(&self) -> &Manifest {
        &self.0
    }

    fn deal(&self, seed: &Seed, _: &Setup) -> Result<Box<dyn Play>, SetupError> {
        Ok(Box::new(Darts { bullseye: bullseye(seed), spots: Vec::new(), now: 0 }))
    }
}

fn bullseye(seed: &Seed) -> i64 {
    i64::from(seed.0[0] % 10)
}

impl Play for Darts {
    fn advance(&mut self, to: u32) {
        self.now = self.now.max(to);
    }

    fn apply(&mut self, input: &Input) -> Result<(), InputError> {
        if self.spots.len() == 3 {
            return Err(InputError::new("no dart is left"));
        }
        self.advance(input.at);
        self.spots.push(input.values[0]);
        Ok(())
    }

    fn finish(&mut self) -> Outcome {
        let has_hit = self.spots.contains(&self.bullseye);
        Outcome::new([("score", Fact::number(self.score())), ("bullseye", Fact::Flag(has_hit))])
    }

    fn score(&self) -> u32 {
        self.spots.iter().map(|&spot| if spot == self.bullseye { 50 } else { 1 }).sum()
    }

    fn played_ms(&self) -> u32 {
        self.now
    }

    fn state_hash(&self) -> StateHash {
        StateHash(u64::from(self.score()).to_le_bytes())
    }
}

/// The library's service, because the binary has only the built-in games.
struct Studio {
    service: Service,
    catalogue: Catalogue,
    runtime: Runtime,
    _folder: Folder,
}

impl Studio {
    fn start(mode: Mode) -> Self {
        let manifest = Manifest::new("darts".parse().unwrap(), 1).verb("throw", &[("spot", 0..=9)]);
        let catalogue = umpire_games::catalogue().with(Arc::new(DartsRules(manifest)));
        let folder = Folder::new();
        folder.write("umpire.toml", REWARDS);
        let mut options = Options::new(folder.path("data"), mode);
        options.settings = Settings::load(&folder.path("umpire.toml")).unwrap().0;
        options.catalogue = catalogue.clone();
        options.sandbox = true;
        let runtime = Runtime::new().unwrap();
        let service = runtime.block_on(Service::start(options)).unwrap();
        Self { service, catalogue, runtime, _folder: folder }
    }

    fn client(&self, sub: &str, role: Role) -> Client {
        let token = self.service.token(&sub.parse().unwrap(), role, Duration::from_secs(600));
        Client::new(self.service.url()).bearing(&token).at(NOON)
    }

    /// Plays a session in which the throws are at these distances from the bullseye, and returns its receipt.
    fn play(&self, request_id: &str, distances: &[i64], claimed: u32) -> Value {
        let ada = self.client("ada", Role::Player);
        // A built-in game has a field of this name too.
        let setup = json!({"watch": "pub"});
        let start = json!({"request_id": request_id, "game": "darts", "setup": setup});
        let start = ada.post("/v1/sessions", &start).ok();
        assert_eq!((&start["game"], &start["setup"]), (&json!("darts"), &setup));
        let bullseye = bullseye(&start["seed"].as_str().unwrap().parse().unwrap());
        let throw = |(number, distance)| json!({"at": 900 * number, "do": "throw", "spot": (bullseye + distance) % 10});
        let inputs: Vec<_> = (1..).zip(distances).map(throw).collect();
        let replay = json!({"ticket": start["ticket"], "inputs": inputs, "claim": {"score": claimed}});
        ada.at(NOON + 10_000).post("/v1/replays", &replay).ok()
    }

    fn story(&self, session: &Value) -> Story {
        let id = session.as_str().unwrap();
        let log = self.client("sam", Role::Admin).get("/v1/shards/0/log");
        let commits = Commit::parse_all(&log.bytes).unwrap();
        let records = commits.iter().flat_map(|commit| commit.records().unwrap());
        let is_its = |record: &Record| record.event.entry() == id.parse().ok();
        Story::new(id.parse().unwrap(), records.filter(is_its).collect()).unwrap()
    }
}

impl Drop for Studio {
    fn drop(&mut self) {
        self.runtime.block_on(self.service.shut_down());
    }
}

#[test]
fn a_fourth_game_is_started_paid_traced_and_reported() {
    let nats = Nats::start();
    let over_nats =
        Mode::Nats { options: NatsOptions::new(&nats.url()), duties: Duty::ALL.into(), own: Own::All };
    for mode in [Mode::Alone, over_nats] {
        let studio = Studio::start(mode);
        let hit = studio.play("hit", &[3, 0], 51);
        assert_eq!(hit["outcome"], json!({"score": 51, "bullseye": true}));
        assert_eq!(studio.play("miss", &[3], 1)["status"], "verified");
        let ada = studio.client("ada", Role::Player).get("/v1/me").ok();
        assert_eq!([&ada["coins"], &ada["xp"]], [2 + 10 + 2, 3]);

        let story = studio.story(&hit["session"]);
        let (replay, _) = story.play(&studio.catalogue).unwrap();
        let steps = steps::of(&studio.catalogue, &replay).unwrap();
        let trace: Vec<_> = steps.iter().map(|step| (step.at, step.verb.as_str(), step.score)).collect();
        assert_eq!(trace, [(900, "throw", 1), (1_800, "throw", 51)]);

        let report = story.report(&studio.catalogue, &Clock(jiff::Zoned::now())).unwrap();
        for part in ["darts", "bullseye", "throw spot", "12 coins"] {
            assert_has(&report, part);
        }
    }
}

#[test]
fn a_fourth_games_forged_score_or_invalid_input_is_not_paid() {
    let studio = Studio::start(Mode::Alone);
    assert_eq!(studio.play("forged", &[1], 50)["reason"], "score_mismatch");
    let extra_dart = studio.play("extra", &[0, 0, 0, 0], 200);
    assert_eq!(extra_dart["reason"], "invalid_input");
    assert_has(extra_dart["detail"].as_str().unwrap(), "no dart is left");
    assert_eq!(studio.client("ada", Role::Player).get("/v1/me").ok()["coins"], 0);
}
