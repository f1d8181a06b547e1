//! Every query, against a plain sort of all that has happened.

use std::collections::BTreeMap;

use serde_json::{Value, json};
use umpire_core::{Seed, Stream};

use super::race::{DAY, MONDAY, site};
use crate::harness::{Mode, Site};

const CONFIG: &str = r#"
limits.burst = 99999
games.race.rewarded_plays = 3
[boards]
best = { game = "race", rank_by = ["score", "-moves"], period = "week" }
sum = { game = "race", rank_by = ["score"], period = "day", keep = "sum" }
levels = { game = "race", rank_by = ["-moves"], period = "ever", split_by = "level", when = { score = 1 } }
"#;
const PLAYERS: u32 = 24;

struct Play {
    player: String,
    session: String,
    at: i64,
    facts: [i64; 3],
    rewarded: bool,
    is_rejected: bool,
    is_reversed: bool,
}

/// What a test sees of an entry: its rank, its session and its values.
type Entry = (u64, String, Vec<i64>);

struct Model {
    site: Site,
    chance: Stream,
    now: i64,
    plays: Vec<Play>,
    hidden_until: BTreeMap<String, i64>,
    erased: Vec<String>,
}

impl Model {
    fn player(&mut self) -> String {
        let players = std::iter::repeat_with(|| format!("player-{}", self.chance.below(PLAYERS)));
        { players }.find(|player| !self.erased.contains(player)).unwrap()
    }

    fn is_hidden(&self, player: &str) -> bool {
        self.hidden_until.get(player).is_some_and(|&until| self.now < until)
    }

    fn step(&mut self) {
        // Many plays arrive in the same millisecond, and a few steps cross into another day.
        self.now += i64::from(self.chance.below(2)) + if self.chance.chance(1) { DAY } else { 0 };
        let (player, admin) = (self.player(), self.site.admin(self.now));
        match self.chance.below(100) {
            0..65 if !self.is_hidden(&player) => {
                let facts = [4, 3, 2].map(|bound| i64::from(self.chance.below(bound)));
                let (client, is_rejected) = (self.site.racer(&player, self.now), self.chance.chance(15));
                let session = if is_rejected { client.misclaim(facts) } else { client.race(facts) };
                let rewarded = client.get(&format!("/v1/sessions/{session}")).ok()["rewarded"] == true;
                self.plays.push(Play {
                    player,
                    session,
                    at: self.now,
                    facts,
                    rewarded,
                    is_rejected,
                    is_reversed: false,
                });
            }
            65..90 if !self.plays.is_empty() => {
                let index = self.chance.below(self.plays.len() as u32) as usize;
                let play = &mut self.plays[index];
                let correction = if play.is_rejected {
                    "accept"
                } else if play.is_reversed {
                    "reinstate"
                } else {
                    "reverse"
                };
                admin.correct(&play.session, correction).ok();
                (play.is_rejected, play.is_reversed) = (false, correction == "reverse");
            }
            99 if self.plays.iter().any(|play| play.player == player) => {
                admin.erase_player(&player);
                self.plays.retain(|play| play.player != player);
                self.erased.push(player);
            }
            _ if self.is_hidden(&player) => {
                admin.set_frozen(&player, false, None).ok();
                self.hidden_until.remove(&player);
            }
            _ => {
                let until = self.chance.chance(70).then_some(self.now + 12);
                admin.set_frozen(&player, true, until).ok();
                self.hidden_until.insert(player, until.unwrap_or(i64::MAX));
            }
        }
    }

    /// Each visible player's entry, best first.
    fn sorted(&self, board: &str, split: i64, day: i64) -> Vec<(String, Entry)> {
        let mut by_player = BTreeMap::<&str, Vec<&Play>>::new();
        for play in self
            .plays
            .iter()
            .filter(|play| !play.is_rejected && !play.is_reversed && !self.is_hidden(&play.player))
        {
            let counts = match board {
                "best" => (play.at - MONDAY) / (7 * DAY) == (self.now - MONDAY) / (7 * DAY),
                "sum" => play.rewarded && play.at / DAY == day,
                _ => play.facts[2] == split && play.facts[0] >= 1,
            };
            by_player.entry(&play.player).or_default().extend(counts.then_some(play));
        }
        let row = |(player, plays): (&&str, &Vec<&Play>)| {
            let arrival = |play: &Play| (play.at, play.session.clone());
            let (key, play) = match board {
                "sum" => {
                    let last = plays.iter().filter(|play| play.facts[0] > 0).max_by_key(|play| arrival(play));
                    let sum: i64 = plays.iter().map(|play| play.facts[0]).sum();
                    (vec![-sum], last.or(plays.iter().min_by_key(|play| arrival(play)))?)
                }
                _ => {
                    let key = |play: &Play| {
                        if board == "best" {
                            vec![-play.facts[0], play.facts[1]]
                        } else {
                            vec![play.facts[1]]
                        }
                    };
                    let best = plays.iter().min_by_key(|play| (key(play), arrival(play)))?;
                    (key(best), best)
                }
            };
            Some((key, arrival(play), player.to_string()))
        };
        let mut rows = Vec::from_iter(by_player.iter().filter_map(row));
        rows.sort();
        let ranked = (1..).zip(rows);
        ranked
            .map(|(rank, (key, (_, session), player))| {
                (player, (rank, session, key.iter().map(|value| value.abs()).collect()))
            })
            .collect()
    }

    fn check(&mut self) {
        let split = i64::from(self.chance.below(2));
        let today = self.now / DAY;
        let levels = format!("levels?split={split}");
        for (query, day) in [
            ("best?", today),
            ("sum?period=current", today),
            ("sum?period=previous", today - 1),
            (&levels, today),
        ] {
            let sorted = self.sorted(query.split('?').next().unwrap(), split, day);
            let all = Vec::from_iter(sorted.iter().map(|(_, entry)| entry.clone()));
            let (viewer, limit) = (self.player(), 1 + self.chance.below(7) as usize);
            let client = self.site.racer(&viewer, self.now);
            let page = |more: &str| client.board(&format!("{query}&limit={limit}&{more}"));
            let follow =
                |from: &Value, way: &str| from[way].as_str().map(|cursor| page(&format!("cursor={cursor}")));

            let forwards = Vec::from_iter(std::iter::successors(Some(page("")), |last| follow(last, "next")));
            assert_eq!(Vec::from_iter(forwards.iter().flat_map(entries)), all, "{query}");
            let backwards = Vec::from_iter(std::iter::successors(forwards.last().cloned(), |last| {
                follow(last, "previous")
            }));
            assert_eq!(Vec::from_iter(backwards.iter().rev().flat_map(entries)), all, "{query}");

            let own = sorted.iter().position(|(player, _)| *player == viewer);
            let around = page("around=me");
            let first =
                own.map_or(0, |own| own.saturating_sub((limit - 1) / 2).min(all.len().saturating_sub(limit)));
            assert_eq!(entries(&around), all[first..all.len().min(first + limit)], "{query} around {viewer}");
            for page in forwards.iter().chain([&around]) {
                assert_eq!(page["total"], json!(all.len()));
                assert_eq!(
                    page["me"].is_object().then(|| entry(&page["me"])),
                    own.map(|own| all[own].clone())
                );
            }

            let friends = [(); 6].map(|()| self.player());
            let theirs =
                sorted.iter().filter(|(player, _)| friends.contains(player)).map(|(_, entry)| entry.clone());
            let found = client.board(&format!("{query}&players={},nobody", friends.join(",")));
            assert_eq!(entries(&found), Vec::from_iter(theirs), "{query} among {friends:?}");
        }
    }

    fn run(&mut self, steps: usize) {
        for step in 0..steps {
            self.step();
            if step % 8 == 0 {
                self.check();
            }
        }
    }
}

fn entry(entry: &Value) -> Entry {
    let values = entry["values"].as_object().unwrap().values().map(|value| value.as_i64().unwrap());
    (entry["rank"].as_u64().unwrap(), entry["session"].as_str().unwrap().to_owned(), values.collect())
}

fn entries(page: &Value) -> Vec<Entry> {
    page["items"].as_array().unwrap().iter().map(entry).collect()
}

fn follow_model(seed: u64, shards: u16, later_shards: u16) {
    let chance = Stream::new(&Seed::from_number(seed), "boards");
    let (site, now) = (site(Mode::Alone, shards, CONFIG), MONDAY + 5 * DAY);
    let mut model =
        Model { site, chance, now, plays: Vec::new(), hidden_until: BTreeMap::new(), erased: Vec::new() };
    model.run(120);
    model.site.restart();
    model.run(60);
    for job in ["audit", "rebuild", "compact", "audit"] {
        model.site.as_sam(&[job]).exits(0);
        model.run(12);
    }
    model.site.as_sam(&["backup", "backup"]).exits(0);
    model.site.stop();
    std::fs::rename(model.site.folder.path("data"), model.site.folder.path("old")).unwrap();
    model
        .site
        .run(&["ledger", "restore", "backup", "--data", "data", "--shards", &later_shards.to_string()])
        .exits(0);
    std::fs::copy(model.site.folder.path("old/keys.json"), model.site.folder.path("data/keys.json")).unwrap();
    model.site = model.site.shards(later_shards).start();
    model.check();
    // A restore ends the tokens that staff were given up to that second.
    std::thread::sleep(std::time::Duration::from_secs(1));
    model.run(60);
    model.site.as_sam(&["audit"]).exits(0);
}

#[test]
fn every_query_agrees_with_a_plain_sort_from_four_shards_to_three() {
    follow_model(1, 4, 3);
}

#[test]
fn every_query_agrees_with_a_plain_sort_from_one_shard_to_five() {
    follow_model(2, 1, 5);
}
