//! A game whose player says what each fact is to be, and what the tests of boards do with it.

use std::sync::atomic::{AtomicU64, Ordering};

use serde_json::{Value, json};
use umpire_api::Role;

use crate::harness::{Answer, Client, Mode, Site, player_path};

pub(super) const DAY: i64 = 86_400_000;
/// Monday 2091-01-01. It is far ahead, so that the service's own clock closes nothing.
pub(super) const MONDAY: i64 = 44_195 * DAY;

pub(super) const RACE: &str = r#"// umpire-rules 1
export default function () {
  let facts = { score: 0, moves: 0, level: 0 };
  return {
    manifest: () => JSON.stringify({ interface: 1, name: "race", inputs: { go: { score: [0, 1e9], moves: [0, 99], level: [0, 9] } } }),
    init: () => false,
    apply(at, verb, [score, moves, level]) { facts = { score, moves, level }; return true; },
    tick: () => false,
    outcome: () => JSON.stringify(facts),
    state: () => JSON.stringify(facts),
  };
}
"#;

/// A daily board with three ranks of prizes.
pub(super) const DAILY: &str = r#"
limits.burst = 99999
assets = { gems = {}, medals = {} }
[boards.daily]
game = "race"
rank_by = ["score"]
period = "day"
prizes = [{ top = 1, pay = { gems = 100 } }, { top = 3, pay = { gems = 20, medals = 1 } }]
"#;

pub(super) fn site(mode: Mode, shards: u16, config: &str) -> Site {
    let site = Site::new(mode).shards(shards).config(config).start();
    site.publish_race(RACE);
    site
}

pub(super) fn submission(start: &Value, [score, moves, level]: [i64; 3]) -> Value {
    json!({"ticket": start["ticket"], "inputs": [{"at": 0, "do": "go", "score": score, "moves": moves, "level": level}]})
}

pub(super) fn session_of(receipt: &Value) -> String {
    receipt["session"].as_str().unwrap().to_owned()
}

impl Site {
    pub(super) fn publish_race(&self, module: &str) {
        self.staff(Role::Admin).send("POST", "/v1/modules?reason=test", module.as_bytes()).ok();
    }

    pub(super) fn racer(&self, id: &str, now: i64) -> Client {
        self.client(id, Role::Player).at(now)
    }

    pub(super) fn admin(&self, now: i64) -> Client {
        self.staff(Role::Admin).at(now)
    }

    /// Has each player score this much, in turn. Returns their sessions.
    pub(super) fn scores<const N: usize>(&self, now: i64, plays: [(&str, i64); N]) -> [String; N] {
        let mut now = now;
        plays.map(|(player, score)| {
            now += 1;
            self.racer(player, now).race([score, 0, 0])
        })
    }

    /// What each player has of an asset.
    pub(super) fn holdings<const N: usize>(&self, asset: &str, players: [&str; N]) -> [i64; N] {
        players.map(|id| self.admin(MONDAY).get(&player_path(id)).ok()["assets"][asset].as_i64().unwrap_or(0))
    }
}

impl Client {
    pub(super) fn start_race(&self, mut request: Value) -> Answer {
        static STARTS: AtomicU64 = AtomicU64::new(0);
        request["game"] = "race".into();
        if request["request_id"].is_null() {
            request["request_id"] = STARTS.fetch_add(1, Ordering::Relaxed).to_string().into();
        }
        self.post("/v1/sessions", &request)
    }

    pub(super) fn finish(&self, start: &Value, facts: [i64; 3]) -> String {
        session_of(&self.post("/v1/replays", &submission(start, facts)).ok())
    }

    pub(super) fn race(&self, facts: [i64; 3]) -> String {
        self.finish(&self.start_race(json!({})).ok(), facts)
    }

    /// A play whose claim is wrong.
    pub(super) fn misclaim(&self, facts: [i64; 3]) -> String {
        let mut replay = submission(&self.start_race(json!({})).ok(), facts);
        replay["claim"] = json!({"score": facts[0] + 1});
        session_of(&self.post("/v1/replays", &replay).ok())
    }

    pub(super) fn correct(&self, session: &str, correction: &str) -> Answer {
        self.post(
            &format!("/v1/sessions/{session}/corrections"),
            &json!({"correction": correction, "reason": "a test"}),
        )
    }

    pub(super) fn set_frozen(&self, player: &str, frozen: bool, until: Option<i64>) -> Answer {
        self.post(
            &format!("{}/freeze", player_path(player)),
            &json!({"frozen": frozen, "until": until, "reason": "a test"}),
        )
    }

    pub(super) fn erase_player(&self, player: &str) {
        self.post(&format!("{}/erase", player_path(player)), &json!({"reason": "a test"})).ok();
    }

    pub(super) fn close(&self, board: &str) -> Value {
        self.post(&format!("/v1/boards/{board}/close"), &json!({})).ok()["closed"].clone()
    }

    pub(super) fn board(&self, query: &str) -> Value {
        self.get(&format!("/v1/boards/{query}")).ok()
    }

    /// For staff: the players on a page, in order.
    pub(super) fn order(&self, query: &str) -> Vec<String> {
        let page = self.board(query);
        page["items"]
            .as_array()
            .unwrap()
            .iter()
            .map(|entry| entry["player"].as_str().unwrap().to_owned())
            .collect()
    }
}
