//! `ledger whatif`, against a second service that is given the same play.

use serde_json::{Value, json};
use umpire_api::{Role, StartAnswer};
use umpire_core::{Seed, Stream};
use umpire_games::bots::Skill;

use super::darts::{darts, throws};
use crate::harness::{Mode, NOON, Site, cli::Run};

const PLAYERS: [&str; 5] = ["ana", "ben", "cho", "dev", "eli"];
const HOUR: i64 = 3_600_000;
const DEEDS: usize = 420;
/// The first deed under the other config.
const CHANGE_AT: usize = 100;

/// Two ledgers have different hidden seeds, so nothing here is left to chance.
const CONFIG: &str = r#"
built_in = ["rhythm", "bubble", "wind"]
limits.burst = 100000
food = { common = ["apple"], uncommon = ["candy"] }
rhythm = { silver.food_percent = 0, gold.food_percent = 100, rainbow.food_percent = 100 }
assets.tickets = {}
games.darts.rewards = [{ per = { score = 5 }, pay = { tickets = 2, xp = 4 } }]
"#;
const CHANGES: &str = r#"
energy.start_cost = 24
day.rewarded_plays = 2
tickets.life_seconds = 7200
unlocks.songs.dinner-dance = 9
bubble.first_clear = [1, 2, 3]
wind.cooldown_seconds = 20000
"#;

/// One request, which the second service is sent just as the first was.
#[derive(Clone)]
enum Deed {
    Start(Value),
    /// A replay for the session that the deed with this number started.
    Submit(usize, Value),
    Transfer(&'static str, Value),
    /// A `ledger` command on the session of the deed with this number.
    Correct(&'static [&'static str], usize),
    Freeze(&'static str),
}

struct World {
    site: Site,
    /// For each deed that started a session: its number, its player and its start.
    starts: Vec<(usize, &'static str, Value)>,
    refused_starts: usize,
}

fn time_of(number: usize) -> i64 {
    NOON + number as i64 * HOUR / 6
}

impl World {
    fn new() -> Self {
        let site = Site::new(Mode::Alone).shards(2).config(CONFIG).start();
        site.publish(darts(1)).exits(0);
        PLAYERS
            .iter()
            .for_each(|player| drop(site.transfer("grants", player, "start", json!({"xp": 300})).ok()));
        Self { site, starts: Vec::new(), refused_starts: 0 }
    }

    fn start_of(&self, deed: usize) -> Option<&Value> {
        self.starts.iter().find(|(number, ..)| *number == deed).map(|(.., start)| start)
    }

    fn staff(&self, number: usize, words: &[&str]) -> Run {
        self.site.as_sam(&[words, &["--reason", "a test", "--now", &time_of(number).to_string()]].concat())
    }

    /// Returns whether it was carried out.
    fn take(&mut self, number: usize, player: &'static str, deed: &Deed) -> bool {
        let client = self.site.client(player, Role::Player).at(time_of(number));
        match deed {
            Deed::Start(request) => {
                let answer = client.once("POST", "/v1/sessions", request.to_string().as_bytes()).unwrap();
                self.starts.extend((answer.status == 200).then(|| (number, player, answer.json())));
                self.refused_starts += usize::from(answer.status != 200);
                answer.status == 200
            }
            Deed::Submit(deed, replay) => self.start_of(*deed).is_some_and(|start| {
                let body =
                    json!({"ticket": start["ticket"], "inputs": replay["inputs"], "claim": replay["claim"]});
                client.post("/v1/replays", &body).status == 200
            }),
            Deed::Transfer(kind, body) => {
                let backend = self.site.staff(Role::Backend).at(time_of(number));
                backend.post(&format!("/v1/players/{player}/{kind}"), body).status == 200
            }
            Deed::Correct(words, deed) => self.start_of(*deed).is_some_and(|start| {
                self.staff(number, &[*words, &[start["session"].as_str().unwrap()]].concat()).succeeded()
            }),
            Deed::Freeze(command) => self.staff(number, &[command, player]).succeeded(),
        }
    }

    /// Picks what a player does next. `open` has the sessions that are yet to be played.
    fn invent(&self, number: usize, player: &str, open: &mut Vec<usize>, dice: &mut Stream) -> Deed {
        let own: Vec<_> = self.starts.iter().filter(|(_, owner, _)| *owner == player).collect();
        let request = json!({"request_id": number.to_string(), "reason": "a test"});
        let with = |mut base: Value, more: Value| {
            base.as_object_mut().unwrap().extend(more.as_object().unwrap().clone());
            base
        };
        // Eli is often frozen in the middle of a game, so that rewards are held.
        if player == "eli" && dice.chance(30) {
            return Deed::Freeze(if own.iter().any(|(deed, ..)| open.contains(deed)) {
                "freeze"
            } else {
                "unfreeze"
            });
        }
        if let Some((deed, _, start)) =
            own.iter().find(|(deed, ..)| open.contains(deed)).filter(|_| dice.chance(80))
        {
            open.retain(|other| other != deed);
            return Deed::Submit(*deed, play(start, dice));
        }
        match dice.below(20) {
            0 | 1 => Deed::Transfer("spends", with(request, json!({"coins": 10 + dice.below(150)}))),
            2 => Deed::Transfer("grants", with(request, json!({"xp": 90, "energy": 7, "pets": ["fizz"]}))),
            3 => Deed::Transfer(
                "transactions",
                with(request, json!({"take": {"coins": 60}, "give": {"watches": ["classic"]}})),
            ),
            4..=8 if !own.is_empty() => {
                let (deed, _, start) = dice.pick(&own[own.len().saturating_sub(3)..]);
                let receipt = self
                    .site
                    .staff(Role::Admin)
                    .get(&format!("/v1/sessions/{}", start["session"].as_str().unwrap()))
                    .ok();
                let fitting: &[&[&str]] = match receipt["payment"].as_str() {
                    Some("paid") => &[&["reverse"], &["reverse", "--with-unlocks"], &["refund"]],
                    Some("reversed") => &[&["reinstate"]],
                    Some("held") => &[&["review", "approve"], &["review", "reject"]],
                    _ => &[&["accept"], &["refund"]],
                };
                Deed::Correct(dice.pick::<&[&str]>(fitting), *deed)
            }
            _ => {
                open.push(number);
                let games = [
                    json!({"game": "rhythm", "setup": {"song": "morning-munch", "pet": "grib"}}),
                    json!({"game": "rhythm", "setup": {"song": "dinner-dance", "pet": "grib"}}),
                    json!({"game": "bubble"}),
                    json!({"game": "wind", "setup": {"watch": dice.pick(&["starter", "classic"])}}),
                    json!({"game": "darts"}),
                ];
                let seed =
                    json!({"request_id": number.to_string(), "seed": Seed::from_number(number as u64)});
                Deed::Start(with(dice.pick(&games).clone(), seed))
            }
        }
    }

    fn whatif(&self, options: &[&str]) -> Value {
        self.site.as_sam(&[&["whatif", "--json"], options].concat()).exits(0).json()
    }
}

fn play(start: &Value, dice: &mut Stream) -> Value {
    let mut replay = match start["game"].as_str().unwrap() {
        "darts" => json!({"inputs": throws(&[dice.below(13), 20, 4])}),
        "wind" => {
            json!({"inputs": Vec::from_iter((1..=5).map(|round| json!({"at": round, "do": "steady"})))})
        }
        _ => {
            let start: StartAnswer = serde_json::from_value(start.clone()).unwrap();
            json!(
                umpire_games::bots::play(
                    umpire_games::catalogue(),
                    &start.seed.unwrap(),
                    &start.setup,
                    *dice.pick(Skill::ALL),
                    0
                )
                .unwrap()
            )
        }
    };
    if dice.chance(12) {
        replay["claim"] = json!({"score": 1});
    }
    replay
}

#[test]
fn it_reproduces_a_lived_in_ledger_and_predicts_a_real_service_under_another_config() {
    let (mut real, mut other) = (World::new(), World::new());
    other.site.folder.write("other.toml", format!("{CONFIG}{CHANGES}"));
    let mut dice = Stream::new(&Seed::from_number(20), "deeds");
    let mut open = Vec::new();
    for number in 0..DEEDS {
        if number == CHANGE_AT {
            other.staff(number, &["config", "apply", "other.toml"]).exits(0);
        }
        let player = *dice.pick(&PLAYERS);
        let deed = real.invent(number, player, &mut open, &mut dice);
        // What was really refused left no record, so no prediction can know of it.
        if real.take(number, player, &deed) {
            other.take(number, player, &deed);
        }
    }
    let export = real.site.as_sam(&["export"]).exits(0).out;
    for kind in
        ["held", "reversed", "reinstated", "refunded", "accepted", "unlocks_taken", "spent", "transacted"]
    {
        assert!(export.contains(&format!(r#""kind":"{kind}""#)), "the ledger has no {kind}");
    }
    let heads = real.site.heads();

    let same = real.whatif(&["--config", "umpire.toml"]);
    assert_eq!((&same["payouts_changed"], &same["players_affected"]), (&json!(0), &json!(0)), "{same}");
    assert_eq!(
        (&same["refused_starts"]["count"], &same["refused_changes"]["count"]),
        (&json!(0), &json!(0)),
        "{same}"
    );
    let events = export.lines().map(|line| serde_json::from_str::<Value>(line).unwrap());
    let paid = events.filter(|event| event["kind"] == "paid");
    assert_eq!(
        same["predicted"]["coins"],
        paid.map(|event| event["payout"]["amounts"]["coins"].as_i64().unwrap()).sum::<i64>()
    );

    let since = time_of(CHANGE_AT).to_string();
    let config = other.site.folder.path("other.toml");
    let options = ["--config", config.to_str().unwrap(), "--since", &since];
    let (predicted, happened) = (real.whatif(&options), other.whatif(&["--since", &since]));
    assert_ne!(predicted["predicted"]["coins"], predicted["actual"]["coins"]);
    assert_eq!(predicted["predicted"], happened["actual"]);
    for group in ["by_game", "by_day"] {
        for (name, totals) in happened[group].as_object().unwrap() {
            assert_eq!(predicted[group][name]["predicted"], totals["actual"], "{name}");
        }
    }
    assert_eq!(predicted["refused_starts"]["count"], other.refused_starts);
    assert_eq!(
        Vec::from_iter(predicted["refused_starts"]["by_cause"].as_object().unwrap().keys()),
        ["cooldown", "locked", "no_energy"]
    );
    real.site
        .as_sam(&[&["whatif"], &options[..]].concat())
        .exits(0)
        .prints("MOST AFFECTED")
        .prints("Plays that were never made");
    assert_eq!(real.site.heads(), heads);
}

#[test]
fn a_scheduled_config_stands_and_plays_that_no_longer_fit_their_deal_are_pointed_out() {
    let mut world = World::new();
    world.site.folder.write("double.toml", format!("{CONFIG}bubble.coins = [10, 20, 40]"));
    world.staff(0, &["config", "apply", "double.toml", "--until", &time_of(1).to_string()]).exits(0);
    // Three games on one day, and one on the next.
    for number in [0, 2, 4, 200] {
        let request =
            json!({"request_id": number.to_string(), "game": "bubble", "seed": Seed::from_number(1)});
        assert!(world.take(number, "ana", &Deed::Start(request)));
        let start: StartAnswer = serde_json::from_value(world.start_of(number).unwrap().clone()).unwrap();
        let replay = umpire_games::bots::play(
            umpire_games::catalogue(),
            &start.seed.unwrap(),
            &start.setup,
            Skill::Perfect,
            0,
        )
        .unwrap();
        assert!(world.take(number + 1, "ana", &Deed::Submit(number, json!(replay))));
    }
    let same = world.whatif(&["--config", "umpire.toml"]);
    assert_eq!(same["payouts_changed"], 0);
    assert!(same["unknown"].to_string().contains("They stand, for 1 start."), "{same}");

    world.site.folder.write("dear.toml", format!("{CONFIG}energy.start_cost = 30"));
    let dear = world.whatif(&["--config", "dear.toml"]);
    assert_eq!((&dear["refused_starts"]["count"], &dear["misfits"]["count"]), (&json!(1), &json!(1)));
    world
        .site
        .as_sam(&["whatif", "--config", "dear.toml"])
        .exits(0)
        .prints("The prediction lacks 1 play worth");
}

#[test]
fn an_undone_batch_and_an_erased_player_are_reproduced_too() {
    let world = World::new();
    let mut sessions = Vec::new();
    for player in ["ana", "ben"] {
        let client = world.site.client(player, Role::Player);
        sessions.extend(
            ["one", "two"]
                .map(|id| client.play_darts(id, &[20, 20, 20])["session"].as_str().unwrap().to_owned()),
        );
    }
    let words: Vec<_> =
        ["reverse", "--with-unlocks"].into_iter().chain(sessions.iter().map(String::as_str)).collect();
    world.staff(1, &words).exits(0);
    let batch = world.site.events("ana", "reversed")[0]["note"]["batch"].take();
    world.staff(2, &["undo", batch.as_str().unwrap()]).exits(0);
    for player in ["ana", "ben"] {
        let spend = json!({"request_id": "prize", "reason": "a prize", "assets": {"tickets": 48}});
        world
            .site
            .staff(Role::Backend)
            .at(time_of(3))
            .post(&format!("/v1/players/{player}/spends"), &spend)
            .ok();
    }
    world.staff(4, &["erase", "ben"]).exits(0);

    let report = world.whatif(&["--config", "umpire.toml"]);
    assert_eq!(report["predicted"]["assets"], json!({"tickets": 96}));
    assert_eq!(report["refused_changes"]["items"], json!([]));
}

#[test]
fn a_new_module_shows_the_replays_that_it_would_score_differently_and_what_they_would_pay() {
    let world = World::new();
    let ana = world.site.client("ana", Role::Player);
    let changed = ana.play_darts("high", &[20, 20, 5])["session"].take();
    ana.play_darts("low", &[1, 2, 2]);
    let forged = json!({"ticket": ana.start_game("darts", "forged").ok()["ticket"], "inputs": throws(&[4]), "claim": {"score": 99}});
    ana.post("/v1/replays", &forged).ok();
    world.site.folder.write("next.js", darts(1).replace("value * POINTS", "Math.min(value, 10)"));

    let report = world.whatif(&["--module", "next.js"]);
    assert_eq!((&report["replays_tried"], &report["rescored"]["count"]), (&json!(3), &json!(1)));
    let rescored = &report["rescored"]["items"][0];
    assert_eq!(rescored["session"], changed);
    assert_eq!(
        [&rescored["actual"], &rescored["predicted"]].map(|verdict| &verdict["outcome"]["score"]),
        [45, 25]
    );
    assert_eq!(
        [&report["actual"], &report["predicted"]].map(|totals| &totals["assets"]["tickets"]),
        [20, 12]
    );
}
