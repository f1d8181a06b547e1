//! Inputs that go to the service first: paid continues and hidden cards, and the ways in which a player might cheat them.

use serde_json::{Value, json};
use umpire_api::Role;
use umpire_core::{InputLog, Seed, Stream, Submission};

use super::vault::{CONFIG, VAULT, id, log, vault};
use crate::harness::{Mode, NOON, assert_has, at_once};

const DAY_MS: i64 = 86_400_000;

#[test]
fn a_continue_is_charged_once_and_another_device_can_go_on_from_it() {
    for mode in Mode::ALL {
        let (site, ada) = vault(mode, "", json!({"tickets": 1, "gems": 9}));
        let start = ada.enter("one", json!({})).ok();
        let answers = at_once(4, |_| ada.ask(&start, "step revive").ok());
        assert_eq!(answers, vec![json!({"reply": null}); 4]);
        assert_has(&ada.ask(&start, "step revive revive").refused(409, "insufficient_funds"), "costs 5 gems");

        let inputs: InputLog = serde_json::from_value(log("step revive step 2")).unwrap();
        let compact = Submission { ticket: String::new(), inputs, claim: None }.to_compact();
        let reply =
            ada.send("POST", &format!("/v1/sessions/{}/moves", id(&start)), &compact).ok()["reply"].take();
        assert_eq!(ada.ask(&start, "step revive").ok()["reply"], Value::Null);
        let mut open = ada.get(&format!("/v1/sessions/{}", id(&start))).ok();
        assert_eq!([&open["inputs"], &open["replies"]], [&log("step revive step 2"), &json!([null, reply])]);
        let receipt = ada.hand_in(&open, log("step revive step 2"));
        assert_eq!(
            (&receipt["status"], receipt["outcome"]["score"] == 1),
            (&json!("verified"), reply["won"] == true)
        );
        assert_eq!(ada.me()["assets"], json!({"gems": 4}));
        assert_eq!(ada.ask(&start, "step revive step 2").ok()["reply"], open["replies"][1].take());

        site.as_sam(&["refund", id(&start), "--reason", "a crash"]).exits(0);
        assert_eq!(ada.me()["assets"], json!({"gems": 9, "tickets": 1}));
        site.audits_clean();
        site.as_sam(&["reverify"]).exits(0);
    }
}

#[test]
fn an_input_that_is_refused_is_neither_stored_nor_answered() {
    let (site, ada) = vault(Mode::Alone, "", json!({"tickets": 2, "gems": 50}));
    let start = ada.enter("one", json!({})).ok();
    for (words, cause) in [
        ("", "must end in"),
        ("step", "must end in"),
        ("revive 1", "send each in turn"),
        ("hint", "has no price"),
        ("4", "not within"),
    ] {
        assert_has(&ada.ask(&start, words).refused(400, "malformed"), cause);
    }
    assert!(!ada.ask(&start, "0").refused(422, "rules_fault").contains("prize"));
    site.client("bob", Role::Player).ask(&start, "1").refused(403, "forbidden");
    assert_has(&ada.at(NOON + 2 * DAY_MS).ask(&start, "1").refused(409, "conflict"), "expired");
    assert_eq!(site.events("ada", "committed"), [] as [Value; 0]);

    // Only one of several doors that are tried at once is opened.
    let statuses = at_once(3, |door| ada.ask(&start, &(door + 1).to_string()).status);
    assert_eq!(statuses.iter().filter(|&&status| status == 200).count(), 1, "{statuses:?}");
    let settled = ada.enter("two", json!({})).ok();
    ada.hand_in(&settled, log(""));
    assert_has(&ada.ask(&settled, "revive").refused(409, "conflict"), "is over");
    assert_eq!((site.events("ada", "committed").len(), ada.me()["assets"].take()), (1, json!({"gems": 50})));
}

#[test]
fn a_replay_that_departs_from_the_committed_log_is_never_paid_for_what_it_added() {
    let (site, ada) = vault(Mode::Nats, "", json!({"tickets": 9, "gems": 50}));
    site.as_sam(&["save", "ada", "vault", "--set", r#"{"cleared":3}"#, "--reason", "a test"]).exits(0);
    let whole = "step step step revive step";
    for (committed, sent) in [
        ("", whole),
        ("revive", whole),
        ("step step step revive", "step step step"),
        ("revive", "revive revive"),
    ] {
        let start = ada.enter(&format!("{committed}/{sent}"), json!({"level": 4})).ok();
        if !committed.is_empty() {
            ada.ask(&start, committed).ok();
        }
        assert_eq!(ada.hand_in(&start, log(sent))["reason"], "move_mismatch");
        site.as_sam(&["accept", id(&start), "--reason", "she insists"]).exits(0);
    }
    assert_eq!([&ada.me()["coins"], &ada.save()["cleared"]], [0, 3]);
    site.as_sam(&["reverify"]).exits(0);
}

#[test]
fn accepting_an_honest_play_with_a_wrong_claim_pays_its_first_clear() {
    let (site, ada) = vault(Mode::Split, "", json!({"tickets": 1}));
    let start = ada.enter("one", json!({})).ok();
    let replay = json!({"ticket": start["ticket"], "inputs": log("step"), "claim": {"score": 9}});
    assert_eq!(ada.post("/v1/replays", &replay).ok()["reason"], "score_mismatch");
    assert_eq!(ada.save()["stats"]["plays"], 0);
    site.as_sam(&["accept", id(&start), "--reason", "our client's bug"]).exits(0).prints("cleared from");
    assert_eq!([&ada.me()["coins"], &ada.save()["cleared"]], [100, 1]);
}

#[test]
fn a_bad_card_counts_whether_the_player_walks_away_lies_or_is_late() {
    for mode in [Mode::Alone, Mode::Nats] {
        let (site, mut ada) = vault(mode, "", json!({"tickets": 400}));
        for (day, way) in
            (1..).zip(["walks away", "opens another door", "leaves it out", "is late", "crashes the rules"])
        {
            let start = ada.open_until(way, false);
            site.as_sam(&["save", "ada", "vault", "--set", r#"{"wins":5}"#, "--reason", "a streak"]).exits(0);
            let later = ada.at(NOON + 2 * day * DAY_MS);
            match way {
                "walks away" => assert_eq!(later.enter("next", json!({})).ok()["player"]["save"]["wins"], 0),
                "is late" => assert_eq!(later.hand_in(&start, log("1 step"))["reason"], "expired"),
                "crashes the rules" => {
                    assert_eq!(ada.hand_in(&start, log("1 step step step"))["reason"], "rules_fault")
                }
                "leaves it out" => assert_eq!(ada.hand_in(&start, log("step"))["reason"], "move_mismatch"),
                _ => assert_eq!(ada.hand_in(&start, log("2"))["reason"], "move_mismatch"),
            }
            assert_eq!(ada.save()["wins"], 0, "she {way}");
            ada = later;
        }
        // A good card is not lost by walking away, either.
        let start = ada.open_until("lucky", true);
        ada.at(NOON + 20 * DAY_MS).enter("last", json!({})).ok();
        assert_eq!(ada.get(&format!("/v1/sessions/{}", id(&start))).ok()["reward"]["coins"], 7);
        assert_has(
            &ada.post("/v1/replays", &json!({"ticket": start["ticket"], "inputs": log("1 step")}))
                .refused(409, "conflict"),
            "expired",
        );
        // Nor by sending it late.
        let start = ada.open_until("late", true);
        assert_eq!(ada.at(NOON + 20 * DAY_MS).hand_in(&start, log("1"))["reward"]["coins"], 7);
        site.audits_clean();
        site.as_sam(&["reverify"]).exits(0);
    }
}

#[test]
fn accepting_a_play_that_was_settled_on_its_committed_log_counts_it_once() {
    let (site, ada) = vault(Mode::Alone, "", json!({"tickets": 1, "gems": 5}));
    let start = ada.enter("one", json!({})).ok();
    ada.ask(&start, "revive").ok();
    assert_eq!(ada.at(NOON + 2 * DAY_MS).hand_in(&start, log("revive step"))["reason"], "expired");
    assert_eq!(ada.save(), json!({"cleared": 0, "wins": 0, "stats": {"plays": 1}}));
    site.as_sam(&["accept", id(&start), "--reason", "she was offline"]).exits(0);
    assert_eq!(ada.save(), json!({"cleared": 1, "wins": 0, "stats": {"plays": 1}}));
}

#[test]
fn accepting_a_rejected_play_never_undoes_a_later_loss() {
    let (site, ada) = vault(Mode::Alone, "", json!({"tickets": 2, "gems": 5}));
    // Here any play that doesn't clear its level ends the streak, and the save has no count of plays. So a loss leaves
    // the save just as the rejection did.
    site.publish(VAULT.replace("save.stats.plays += 1;", "if (!outcome.completed) save.wins = 0;")).exits(0);
    site.as_sam(&["save", "ada", "vault", "--set", r#"{"wins":5}"#, "--reason", "a streak"]).exits(0);
    let [rejected, later] = ["first", "second"].map(|name| ada.enter(name, json!({})).ok());
    ada.ask(&rejected, "revive").ok();
    let replay = json!({"ticket": rejected["ticket"], "inputs": log("revive step"), "claim": {"score": 9}});
    assert_eq!(ada.post("/v1/replays", &replay).ok()["reason"], "score_mismatch");
    ada.hand_in(&later, log(""));
    site.as_sam(&["accept", id(&rejected), "--reason", "our client's bug"]).exits(0);
    assert_eq!([&ada.save()["wins"], &ada.save()["cleared"]], [0, 1]);
}

#[test]
fn an_open_session_keeps_the_prices_of_its_start() {
    let (site, ada) = vault(Mode::Alone, "", json!({"tickets": 1, "gems": 50}));
    let start = ada.enter("one", json!({})).ok();
    let dearer = CONFIG.replace("revive = { gems = 5 }", "revive.gems = 20, open.gems = 20, hint.gems = 1");
    site.staff(Role::Admin).post("/v1/config/changes", &json!({"toml": dearer, "reason": "a test"})).ok();
    for words in ["revive", "revive 1", "revive 1 hint"] {
        ada.ask(&start, words).ok();
    }
    assert_eq!(ada.me()["assets"]["gems"], 44);
}

#[test]
fn the_seed_tells_nothing_of_the_secret_and_the_replay_file_is_judged_alone() {
    let (site, ada) = vault(Mode::Alone, "", json!({"tickets": 60}));
    let door_by =
        |seed: &Seed| 1 + u32::from_le_bytes(Stream::key(seed, "rules/dealer").as_chunks().0[0]) % 3;
    let mut wins = Vec::new();
    for number in 0..60 {
        let start = ada.enter(&number.to_string(), json!({})).ok();
        let [seed, commitment]: [Seed; 2] =
            ["seed", "commitment"].map(|name| start[name].as_str().unwrap().parse().unwrap());
        let door = door_by(&[seed, seed.commitment(), commitment][number % 3]).to_string();
        let won = ada.ask(&start, &door).ok()["reply"]["won"] == true;
        let receipt = ada.hand_in(&start, log(&door));
        let hidden: Seed = receipt["hidden_seed"].as_str().unwrap().parse().unwrap();
        assert_eq!((hidden.commitment(), door_by(&hidden).to_string() == door), (commitment, won));
        wins.extend(won.then_some((number % 3, receipt)));
    }
    // By chance, one way of guessing would be right every time in one run of a billion.
    assert!((0..3).all(|way| wins.iter().filter(|(other, _)| *other == way).count() < 20));

    let receipt = &wins.last().unwrap().1;
    site.folder.write("vault.js", VAULT);
    site.folder.write("play.json", site.as_sam(&["replay", id(receipt)]).exits(0).json().to_string());
    let verdict = site.run(&["verify", "--json", "--module", "vault.js", "play.json"]).exits(0).json();
    assert_eq!(verdict["outcome"], receipt["outcome"]);
    site.run(&["trace", "--module", "vault.js", "play.json"]).exits(0).prints("open");
}

/// Two devices each do a seeded run of things at once. Every answer is noted, and the wallet and the save must be what
/// those answers add up to: no order of them could have overdrawn the wallet, or paid one level twice.
#[test]
fn racing_devices_leave_the_wallet_and_the_save_of_some_serial_order() {
    let (mut site, _) = vault(Mode::Nats, "", json!({"tickets": 1}));
    let mut second = site.server("second").with(&["--roles", "gateway,worker"]);
    second.spawn();
    second.ready().unwrap();
    site.servers.push(second);
    for seed in 0..6 {
        let name = format!("racer-{seed}");
        let assets = json!({"tickets": 14, "gems": 32, "booster": 3});
        site.transfer("grants", &name, "welcome", json!({"assets": assets})).ok();
        let token = site.token(&name, Role::Player);
        let told = at_once(2, |device| {
            let client = site.servers[device].client().bearing(&token).at(NOON);
            let mut chance = Stream::new(&Seed::from_number(seed), &device.to_string());
            let mut told = Told::default();
            for turn in 0..10 {
                let request_id = format!("{device}-{turn}");
                if chance.chance(25) {
                    let spent = site.transfer("spends", &name, &request_id, json!({"assets": {"gems": 3}}));
                    told.gems += 3 * i64::from(spent.status == 200);
                }
                let (level, booster) = (1 + chance.below(3), chance.chance(30));
                let started = client.enter(&request_id, json!({"level": level, "booster": booster}));
                if started.status != 200 {
                    assert!(matches!(started.status, 400 | 409), "{}", started.text());
                    continue;
                }
                let start = started.ok();
                let revived = chance.chance(50) && client.ask(&start, "revive").status == 200;
                let words = if revived { "revive " } else { "" }.to_owned() + &"step ".repeat(level as usize);
                let receipt = client.hand_in(&start, log(&words));
                assert_eq!(receipt["status"], "verified");
                told.plays += 1;
                told.boosters += i64::from(booster);
                told.gems += 5 * i64::from(revived);
                told.first_clears.extend((receipt["outcome"]["first_clear"] == true).then_some(level));
            }
            told
        });
        let sum = |field: fn(&Told) -> i64| told.iter().map(field).sum::<i64>();
        let mut cleared: Vec<_> = told.iter().flat_map(|told| told.first_clears.clone()).collect();
        cleared.sort_unstable();
        assert_eq!(cleared, Vec::from_iter(1..=cleared.len() as u32));
        let me = site.client(&name, Role::Player).me();
        let left = [14 - sum(|told| told.plays), 32 - sum(|told| told.gems), 3 - sum(|told| told.boosters)];
        assert_eq!(
            ["tickets", "gems", "booster"].map(|asset| me["assets"][asset].as_i64().unwrap_or(0)),
            left
        );
        assert!(left.iter().all(|&amount| amount >= 0) && left[0] < 14);
        let save = json!({"cleared": cleared.len(), "wins": 0, "stats": {"plays": sum(|told| told.plays)}});
        assert_eq!((&me["games"]["vault"]["save"], &me["coins"]), (&save, &json!(100 * cleared.len())));
    }
    site.audits_clean();
}

/// What one device was told that it had done.
#[derive(Default)]
struct Told {
    plays: i64,
    boosters: i64,
    gems: i64,
    first_clears: Vec<u32>,
}

#[test]
fn the_testers_tools_play_a_game_with_a_save_and_a_dealer() {
    let (site, _) = vault(Mode::Alone, "", json!({"tickets": 1}));
    site.folder
        .write("vault.js", VAULT.replace("door: [0, 3]", "door: [1, 3]").replace("left < -1", "left < -1e6"));
    let check = |more: &[&str]| site.run(&[&["game", "check", "vault.js", "--plays", "5"], more].concat());
    check(&["--setup", r#"{"level":3}"#, "--save", r#"{"cleared":2}"#]).exits(0).prints("first_clear");
    check(&["--setup", r#"{"broken":1}"#]).exits(1).prints("settle is broken");
    check(&["--config", "umpire.toml"]).exits(1).prints("`hint` is online and has no price");
    site.run(&["game", "play", "vault", "--data", "data", "--player", "ada"]).exits(0);
    let replay = json!({"rules": 1, "game": "vault", "seed": Seed::from_number(1), "setup": {}, "inputs": log("revive step")});
    site.folder.write("play.json", replay.to_string());
    let steps = json!([
        {"grant": {"assets": {"tickets": 2, "gems": 5}}},
        {"start": {"game": "vault", "setup": {"level": 2}}, "expect": {"refused": "malformed"}},
        {"play": {"replay": "play.json"}, "expect": {"player": {"coins": 100, "games": {"vault": {"save": {"cleared": 1}}}}}},
        {"start": {"game": "vault", "setup": {"level": 2}}, "expect": {"start": {"cost": {"tickets": 1}}}},
        {"play": {"replay": "play.json"}, "expect": {"refused": "insufficient_funds"}},
    ]);
    site.folder.write(
        "levels/levels.scenario.json",
        json!({"steps": steps}).to_string().replace("play.json", "../play.json"),
    );
    site.run(&["fixtures", "check", "levels", "--module", "vault.js", "--config", "umpire.toml"]).exits(0);
}
