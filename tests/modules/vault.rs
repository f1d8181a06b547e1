//! A game with a save, a booster, a paid continue and a secret, and a player for it.

use serde_json::{Value, json};
use umpire_api::Role;

use crate::harness::{Answer, Client, Mode, Site};

pub(super) const VAULT: &str = include_str!("vault.js");
pub(super) const CONFIG: &str = "
assets = { gems = {}, booster = {}, tickets = {}, sword = {} }
[games.vault]
cost = { tickets = 1 }
prices = { booster = { booster = 1 }, revive = { gems = 5 } }
rewards = [{ when.first_clear = 1, pay.coins = 100 }, { when.score = 1, pay.coins = 7 }]
";

/// A service with the game, and ada with these assets. `more` goes in the game's table.
pub(super) fn vault(mode: Mode, more: &str, assets: Value) -> (Site, Client) {
    let site = Site::new(mode).config(&format!("{CONFIG}{more}")).start();
    site.publish(VAULT).exits(0);
    site.transfer("grants", "ada", "welcome", json!({"assets": assets})).ok();
    let ada = site.client("ada", Role::Player);
    (site, ada)
}

/// A log from words such as `step revive 2`, in which a number opens that door.
pub(super) fn log(words: &str) -> Value {
    let input = |(index, word): (u32, &str)| match word.parse::<u32>() {
        Ok(door) => json!({"at": 10 * index, "do": "open", "door": door}),
        Err(_) => json!({"at": 10 * index, "do": word}),
    };
    (0..).zip(words.split_whitespace()).map(input).collect()
}

pub(super) fn id(start: &Value) -> &str {
    start["session"].as_str().unwrap()
}

impl Client {
    pub(super) fn enter(&self, request_id: &str, setup: Value) -> Answer {
        self.post("/v1/sessions", &json!({"request_id": request_id, "game": "vault", "setup": setup}))
    }

    pub(super) fn ask(&self, start: &Value, words: &str) -> Answer {
        self.post(&format!("/v1/sessions/{}/moves", id(start)), &json!({"inputs": log(words)}))
    }

    pub(super) fn clear(&self, request_id: &str, level: usize) -> Value {
        self.hand_in(&self.enter(request_id, json!({"level": level})).ok(), log(&"step ".repeat(level)))
    }

    /// Opens door 1 in new sessions until one goes as wanted, and gives that one. The others are settled.
    pub(super) fn open_until(&self, name: &str, wins: bool) -> Value {
        let try_once = |number| {
            let start = self.enter(&format!("{name}-{number}"), json!({})).ok();
            let is_wanted = self.ask(&start, "1").ok()["reply"]["won"] == wins;
            if !is_wanted {
                self.hand_in(&start, log("1"));
            }
            is_wanted.then_some(start)
        };
        (0..80).find_map(try_once).unwrap()
    }

    pub(super) fn me(&self) -> Value {
        self.get("/v1/me").ok()
    }

    pub(super) fn save(&self) -> Value {
        self.me()["games"]["vault"]["save"].take()
    }
}
