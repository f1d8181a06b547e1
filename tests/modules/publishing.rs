//! Publishing versions while serving, and keeping them.

use serde_json::json;
use umpire_api::Role;

use super::darts::{darts, throws, wasm};
use crate::harness::{Mode, NOON, Site, assert_has, eventually};

const CONFIG: &str = "[[games.darts.rewards]]\nper = { score = 1 }\npay = { coins = 1 }";

fn player_on(shard: u8) -> String {
    let mut ids = (0..).map(|number| format!("player-{number}"));
    ids.find(|id| id.parse::<umpire_core::PlayerId>().unwrap().slot() % 2 == shard).unwrap()
}

#[test]
fn version_2_is_published_while_sessions_of_version_1_are_open() {
    for mode in Mode::ALL {
        let site = Site::new(mode).config(CONFIG).shards(2).start();
        let ada = site.client(&player_on(1), Role::Player);
        assert_has(&ada.start_game("darts", "early").refused(400, "malformed"), "unknown game");
        site.publish(darts(1)).exits(0).prints("Published version 1 of darts");
        let old = ada.start_game("darts", "old").ok();

        site.publish(darts(10)).exits(0).prints("Published version 2 of darts");
        site.publish(darts(10)).exits(0).prints("already is version 2");
        let new = ada.start_game("Darts", "new").ok();
        assert_eq!([&old["rules"], &new["rules"]], [1, 2]);
        assert_eq!(ada.start_game("darts", "old").ok(), old, "a retry gets its first answer");
        let ask_for = |rules| json!({"request_id": format!("v{rules}"), "game": "darts", "rules": rules});
        assert_eq!(ada.post("/v1/sessions", &ask_for(1)).ok()["rules"], 1);
        assert_has(
            &ada.post("/v1/sessions", &ask_for(3)).refused(400, "unsupported_rules"),
            "newest it knows is 2",
        );

        assert_eq!(ada.hand_in(&old, throws(&[5, 2]))["reward"]["coins"], 7);
        assert_eq!(ada.hand_in(&new, throws(&[5, 2]))["reward"]["coins"], 70);
        let versions = site.as_sam(&["games", "--json"]).exits(0).json_lines();
        assert_eq!([&versions[1]["rules"], &versions[1]["note"]["by"]], [&json!(2), &json!("sam")]);
        let seen_by_player = ada.get("/v1/games").ok();
        assert_eq!(seen_by_player["items"][0].get("note"), None);
        let hash = seen_by_player["items"][0]["module"].as_str().unwrap();
        assert_eq!(ada.get(&format!("/v1/modules/{hash}")).text(), darts(1));
        site.audits_clean();
    }
}

#[test]
fn a_worker_that_lacks_the_module_waits_for_it() {
    let mut site = Site::new(Mode::Nats).config(CONFIG).shards(2);
    let ledger = |data, own| site.server(data).with(&["--roles", "ledger", "--own", own]);
    let (mut home, _other) = (ledger("data", "0").start(), ledger("other", "1").start());
    site.servers.push(site.server("gateway").with(&["--roles", "gateway"]).start());
    site.publish(darts(1)).exits(0);
    let ada = site.client(&player_on(1), Role::Player);
    let start = ada.start_game("darts", "one").ok();

    home.kill();
    assert_eq!(ada.start_game("darts", "two").ok()["rules"], 1, "a gateway goes on with what it has");
    let submission = json!({"ticket": start["ticket"], "inputs": throws(&[9])}).to_string();
    assert_eq!(ada.at(NOON + 5_000).once("POST", "/v1/replays", submission.as_bytes()).unwrap().status, 202);
    let worker = site.server("worker").with(&["--roles", "worker"]).start();
    worker.waits_to_log("a replay waits for its module");
    let path = format!("/v1/sessions/{}", start["session"].as_str().unwrap());
    assert_eq!(ada.get(&path).ok()["status"], "open");

    home.restart();
    let receipt =
        eventually(|| Some(ada.get(&path).ok()).filter(|it| it["status"] != "open").ok_or(String::new()));
    assert_eq!(receipt["reward"]["coins"], 9);
}

#[test]
fn modules_are_in_backups_and_reverify_uses_each_sessions_own() {
    let site = Site::new(Mode::Alone).config(CONFIG).shards(2).start();
    let ada = site.client(&player_on(1), Role::Player);
    for points in [1, 10] {
        site.publish(darts(points)).exits(0);
        ada.play_darts(&points.to_string(), &[4]);
    }
    site.as_sam(&["backup", "all.backup"]).exits(0);
    for shards in ["2", "3"] {
        let restored =
            |arguments: &[&str]| site.run(&[&["ledger", "--data", shards], arguments].concat()).exits(0);
        restored(&["restore", "all.backup", "--shards", shards]);
        restored(&["reverify"]).prints("2 replays: 0 differences");
        restored(&["rebuild"]);
        assert_eq!(restored(&["games", "--json"]).json_lines().len(), 2);
        restored(&["publish", "module", "--reason", "again"]).prints("already is version 2");
    }
}

#[test]
fn a_bad_module_is_refused_with_the_cause_and_changes_nothing() {
    let site = Site::new(Mode::Alone).start();
    site.publish(darts(1).replace("darts\"", "my-darts\"")).exits(0);
    let before = site.heads();
    let edited = |from, to| darts(1).replace(from, to).into_bytes();
    let mut noise = vec![0; 700 << 10];
    blake3::Hasher::new().finalize_xof().fill(&mut noise);
    let incompressible =
        format!("{}//{}", darts(1), base64::Engine::encode(&base64::prelude::BASE64_STANDARD, noise));
    for (module, cause) in [
        (b"export default defineGame({})".to_vec(), "umpire-rules build"),
        (Vec::new(), "it is not a module"),
        (edited("const deeper", "const const"), "SyntaxError"),
        (edited("const deeper", "for (;;); const deeper"), "ran out of time"),
        (edited("const deeper", "import 'fs'; const deeper"), "fs"),
        (edited("tick:", "tock:"), "interface"),
        (edited("interface: 1", "interface: 3"), "it has interface 3"),
        (edited("\"darts\"", "\"wind\""), "the name of a built-in game"),
        (edited("\"darts\"", "\"my_darts\""), "too like my-darts"),
        (edited("[0, 20]", "[20, 0]"), "throw: the range of spot"),
        (edited("spot:", "at:"), "`at` is a field of every input"),
        (edited("score: state.score", "points: 1"), "the outcome has no `score`"),
        (edited("setup.broken", "true"), "with the setup {}, the rules threw TypeError"),
        (incompressible.into_bytes(), "480 KiB compressed"),
        (wasm(r#"(import "env" "now" (func))"#), "it imports env.now"),
        (wasm("")[..40].to_vec(), "it is not WebAssembly"),
    ] {
        site.publish(module).exits(1).complains(cause);
    }
    site.publish(vec![b' '; 2 << 20]).exits(2).complains("at most 1 MiB");
    let as_support = site.staff(Role::Support).send("POST", "/v1/modules?reason=x", darts(1).as_bytes());
    as_support.refused(403, "forbidden");
    assert_eq!(site.heads(), before);
}

#[test]
fn a_setup_that_the_rules_refuse_or_fail_on_is_not_charged_for() {
    let site = Site::new(Mode::Alone).config("[games.darts]\nenergy = 5").start();
    site.publish(darts(1)).exits(0).complains("darts pays nothing");
    let ada = site.client("ada", Role::Player);
    for (setup, cause) in
        [(json!({"board": 2}), "only one board"), (json!({"broken": 1}), "rules of darts fail")]
    {
        let start = json!({"request_id": "one", "game": "darts", "setup": setup});
        assert_has(&ada.post("/v1/sessions", &start).refused(400, "malformed"), cause);
    }
    assert_eq!(ada.get("/v1/me").ok()["energy"], 50);
    assert_eq!(ada.metric(r#"umpire_rules_faults_total{game="darts"}"#), Some(1.0));
}

#[test]
fn a_forged_score_or_a_refused_input_is_not_paid() {
    let site = Site::new(Mode::Alone).config(CONFIG).start();
    site.publish(darts(1)).exits(0);
    let ada = site.client("ada", Role::Player);
    let forged = json!({"ticket": ada.start_game("darts", "forged").ok()["ticket"], "inputs": [], "claim": {"score": 60}});
    assert_eq!(ada.post("/v1/replays", &forged).ok()["reason"], "score_mismatch");
    for (spots, cause, score) in [
        ([5, 13, 1, 1], "13 is unlucky", 5),
        ([5, 21, 1, 1], "not within 0 to 20", 5),
        ([1; 4], "is over", 3),
    ] {
        let receipt = ada.play_darts(cause, &spots);
        assert_eq!(
            (&receipt["reason"], &receipt["outcome"]["score"]),
            (&json!("invalid_input"), &json!(score))
        );
        assert_has(receipt["detail"].as_str().unwrap(), cause);
    }
    assert_eq!(ada.get("/v1/me").ok()["coins"], 0);
}

#[test]
fn neither_a_config_nor_a_new_version_may_leave_a_rule_on_a_fact_that_is_not_given() {
    let rule =
        |fact: &str| format!("[[games.darts.rewards]]\nwhen = {{ {fact} = 1 }}\npay = {{ coins = 1 }}");
    let site = Site::new(Mode::Alone).config(&rule("best_throw")).start();
    site.publish(darts(1)).exits(0);
    site.folder.write("typo.toml", rule("complete"));
    site.as_sam(&["config", "apply", "typo.toml", "--reason", "a test"])
        .exits(1)
        .complains("gives no fact `complete`");
    site.publish(darts(1).replace("bestThrow: state", "topThrow: state"))
        .exits(1)
        .complains("would stop paying");
}

#[test]
fn publishing_a_fix_says_which_versions_can_still_be_started_and_how_to_retire_them() {
    let site = Site::new(Mode::Alone).config("games.darts.min_rules = 2").start();
    for points in [1, 2] {
        assert!(!site.publish(darts(points)).exits(0).out.contains("min_rules"));
    }
    site.publish(darts(3)).exits(0).prints("can still start version 2.").prints("`min_rules = 3`");
    site.publish(darts(4)).exits(0).prints("can still start versions 2 to 3.");
}
