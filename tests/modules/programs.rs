//! A studio's own program as its rules: publishing a build, and what follows when it is missing or fails.

use serde_json::{Value, json};
use umpire_api::Role;

use super::runaways::receipt_of;
use crate::harness::{
    Client, Mode, NOON, Site, assert_has,
    cli::{Folder, SEED},
    eventually, wait_until,
};

const PROGRAM: &str = include_str!("program.js");
const DAY_MS: i64 = 86_400_000;

/// Each runner is a build, and its environment.
fn config(runners: &[(&str, &str)]) -> String {
    let runner = |(build, env): &(&str, &str)| {
        format!("[[runners]]\ncommand = ['node', 'program.js', '{build}']\nenv = {{ {env} }}\n")
    };
    let runners: String = runners.iter().map(runner).collect();
    format!("games.sums.rewards = [{{ per.score = 1, pay.coins = 1 }}]\n{runners}")
}

fn published(mode: Mode) -> Site {
    let site = Site::new(mode).config(&config(&[("one", "")]));
    site.folder.write("program.js", PROGRAM);
    let site = site.start();
    site.publish_sums().exits(0).prints("version 1 of sums");
    site
}

impl Site {
    fn publish_sums(&self) -> crate::harness::cli::Run {
        self.as_sam(&["publish", "--runner", "sums", "--reason", "a test"])
    }

    fn restart_with(&mut self, runners: &[(&str, &str)]) {
        self.folder.write("umpire.toml", config(runners));
        self.restart();
    }

    fn waiting_for_build(&self) -> f64 {
        self.servers[0].client().metric("umpire_replays_waiting_for_build").unwrap()
    }
}

fn input(verb: &str, value: u32) -> Value {
    json!([{"at": 100, "do": verb, if verb == "add" { "value" } else { "how" }: value}])
}

fn replay(start: &Value, value: u32, claimed: u32) -> Value {
    json!({"ticket": start["ticket"], "inputs": input("add", value), "claim": {"score": claimed}})
}

fn settled(player: &Client, start: &Value) -> Value {
    let path = format!("/v1/sessions/{}", start["session"].as_str().unwrap());
    eventually(|| Some(player.get(&path).ok()).filter(|it| it["reward"].is_object()).ok_or(String::new()))
}

#[test]
fn each_session_is_judged_by_the_build_that_it_started_with() {
    let mut site = published(Mode::Alone);
    site.publish_sums().exits(0).prints("already is version 1");
    let old = ["honest", "forged"].map(|id| site.client("ada", Role::Player).start_game("sums", id).ok());

    // The new build is listed first, and the order doesn't matter.
    site.restart_with(&[("two", "POINTS = '10'"), ("one", "")]);
    site.publish_sums().exits(0).prints("version 2 of sums");
    site.publish_sums().exits(0).prints("already is version 2");
    let ada = site.client("ada", Role::Player);
    let new = ada.start_game("sums", "new").ok();
    assert_eq!(ada.post("/v1/replays", &replay(&old[0], 7, 7)).ok()["reward"]["coins"], 7);
    assert_eq!(ada.post("/v1/replays", &replay(&old[1], 7, 70)).ok()["reason"], "score_mismatch");
    assert_eq!(ada.post("/v1/replays", &replay(&new, 7, 70)).ok()["reward"]["coins"], 70);

    site.run(&["ledger", "--data", "data", "reverify"]).exits(0).prints("3 replays: 0 differences");
    let without = site.as_sam(&["reverify", "--runner", "node program.js one"]).exits(1);
    without
        .prints("1 replay could not be checked, as no runner here has build two of sums")
        .prints("2 replays: 0");

    // The same build on a runtime that plays it differently is a new version.
    site.restart_with(&[("two", "POINTS = '11'")]);
    site.publish_sums().exits(0).prints("Published version 3");

    site.restart_with(&[("three", ""), ("four", "")]);
    assert!(!site.publish_sums().complains("several builds").succeeded());
    site.as_sam(&["publish", "--runner", "darts", "--reason", "x"]).complains("They have: sums");
}

#[test]
fn a_queued_replay_waits_for_its_build_and_no_other_judges_it() {
    let mut site = published(Mode::Nats);
    let now = jiff::Timestamp::now().as_millisecond();
    let start = site.client("ada", Role::Player).at(now).start_game("sums", "a").ok();
    // This one claims to be the build, and plays differently.
    site.restart_with(&[("two", ""), ("one", "POINTS = '10'")]);
    let ada = site.client("ada", Role::Player).at(now + 1_000);
    assert_eq!(
        ada.once("POST", "/v1/replays", replay(&start, 7, 7).to_string().as_bytes()).unwrap().status,
        202
    );
    wait_until("it is counted", || site.waiting_for_build() == 1.0);
    assert_has(&site.servers[0].log(), "it is build two");
    assert_has(&site.servers[0].log(), "plays sample 1 unlike when it was published");

    site.restart_with(&[("one", "")]);
    assert_eq!(settled(&site.client("ada", Role::Player).at(now), &start)["reward"]["coins"], 7);
    assert_eq!(site.waiting_for_build(), 0.0);
}

#[test]
fn after_a_day_it_goes_to_review_and_is_paid_once_the_build_is_back() {
    for mode in [Mode::Nats, Mode::Alone] {
        let mut site = published(mode);
        let now = jiff::Timestamp::now().as_millisecond();
        let then = if mode == Mode::Nats { now - DAY_MS - 60_000 } else { now };
        let start = site.client("ada", Role::Player).at(then).start_game("sums", "a").ok();
        site.restart_with(&[]);
        let mut ada = site.client("ada", Role::Player).at(then + 1_000);
        if mode == Mode::Alone {
            let body = replay(&start, 7, 7).to_string();
            let answer = ada.once("POST", "/v1/replays", body.as_bytes()).unwrap();
            assert_has(&answer.unavailable(), "no runner here has build one of sums");
            assert_eq!(site.waiting_for_build(), 1.0);
            ada = ada.at(then + DAY_MS + 1);
        }
        ada.post("/v1/replays", &replay(&start, 7, 7));
        assert_eq!(settled(&ada, &start)["reason"], "rules_fault");
        let session = start["session"].as_str().unwrap();
        site.as_sam(&["review", "list"]).exits(0).prints(session);
        site.as_sam(&["accept", session, "--reason", "x"]).complains("no runner here has build one");

        site.restart_with(&[("one", "")]);
        site.as_sam(&["accept", session, "--reason", "the build is back"]).exits(0);
        assert_eq!(site.client("ada", Role::Player).at(now + 2 * DAY_MS).get("/v1/me").ok()["coins"], 7);
    }
}

#[test]
fn a_replay_whose_runners_are_all_killed_waits_and_is_paid_unless_it_is_overdue() {
    for (mode, status) in [(Mode::Alone, 503), (Mode::Nats, 202)] {
        let site = published(mode);
        let now = jiff::Timestamp::now().as_millisecond();
        let inputs = json!([{"at": 50, "do": "fail", "how": 4}, {"at": 100, "do": "add", "value": 7}]);
        let replay = |start: &Value| json!({"ticket": start["ticket"], "inputs": inputs});

        // One dies in the batch, and one when the play is tried by itself.
        site.folder.write("kills", "2");
        let eve = site.client("eve", Role::Player).at(now);
        let start = eve.start_game("sums", "twice").ok();
        let eve = eve.at(now + 1_000);
        assert_ne!(
            eve.once("POST", "/v1/replays", replay(&start).to_string().as_bytes()).unwrap().status,
            503
        );
        assert_eq!(settled(&eve, &start)["reward"]["coins"], 7);

        site.folder.write("kills", "all");
        let then = now - DAY_MS - 60_000;
        let bob = site.client("bob", Role::Player).at(then);
        let start = bob.start_game("sums", "overdue").ok();
        let bob = bob.at(then + 1_000);
        bob.post("/v1/replays", &replay(&start));
        assert_eq!(settled(&bob, &start)["reason"], "rules_fault");

        let ada = site.client("ada", Role::Player).at(now);
        let start = ada.start_game("sums", "timely").ok();
        let ada = ada.at(now + 1_000);
        let body = replay(&start).to_string();
        assert_eq!(ada.once("POST", "/v1/replays", body.as_bytes()).unwrap().status, status);
        if mode == Mode::Nats {
            site.servers[0].waits_to_log("the runner was killed from outside");
        }
        site.folder.write("kills", "0");
        if mode == Mode::Alone {
            ada.post("/v1/replays", &replay(&start)).ok();
        }
        assert_eq!(settled(&ada, &start)["reward"]["coins"], 7);
    }
}

#[test]
fn a_runner_that_prints_hangs_or_dies_is_named_and_its_replay_waits_for_review() {
    let site = published(Mode::Alone);
    let causes = [
        r#"the runner printed "debugging""#,
        "the runner hung",
        "(exit status: 3) the level's file is missing",
    ];
    for (how, cause) in (1..).zip(causes) {
        let receipt = receipt_of(&site.client(&format!("p{how}"), Role::Player), "sums", &input("fail", how));
        assert_eq!(receipt["reason"], "rules_fault");
        let session = receipt["session"].as_str().unwrap();
        assert_has(
            site.as_sam(&["session", session, "--json"]).exits(0).json()["detail"].as_str().unwrap(),
            cause,
        );
        site.as_sam(&["review", "list"]).exits(0).prints(session);
    }
    assert_eq!(
        receipt_of(&site.client("ada", Role::Player).at(NOON), "sums", &input("add", 4))["reward"]["coins"],
        4
    );
}

#[test]
fn the_testers_tools_take_a_runner_and_its_check_finds_what_is_not_deterministic() {
    let folder = Folder::new();
    folder.write("program.js", PROGRAM);
    let runner = ["--runner", "node 'program.js' one"];
    let played = folder.run(&[&["bot", "sums", "--seed", SEED], &runner[..]].concat()).exits(0);
    folder.write("play.json", played.out);
    folder.run(&[&["verify", "play.json"], &runner[..]].concat()).exits(0);
    folder.run(&[&["trace", "play.json"], &runner[..]].concat()).exits(0).prints("added 3 (add value 3: +3)");

    let check = |fickle: &str| {
        folder.run(&[
            "game",
            "check",
            "--plays",
            "2",
            "--runner",
            &format!("env FICKLE={fickle} {} program.js one", node()),
        ])
    };
    check("no").exits(0).prints("200 inputs made in no time would be held");
    check("plays").exits(1).prints("differently when it is played twice");
    check("process").exits(1).prints("differently in another process, from inputs[");
    folder
        .run(&["game", "check", "--runner", "no-such-program"])
        .exits(2)
        .complains("no `no-such-program` on the PATH");
}

/// A runner has no PATH, so `env` needs the whole name.
fn node() -> String {
    let output = std::process::Command::new("node").args(["--print", "process.execPath"]).output().unwrap();
    String::from_utf8(output.stdout).unwrap().trim().to_owned()
}

#[test]
fn a_build_that_differs_between_processes_is_not_published() {
    let site = Site::new(Mode::Alone).config(&config(&[("one", "FICKLE = 'process'")]));
    site.folder.write("program.js", PROGRAM);
    let site = site.start();
    assert!(!site.publish_sums().complains("comes out differently in another process").succeeded());
}

#[test]
fn a_program_that_never_counts_its_ticks_is_not_waited_on_for_ever() {
    let site = Site::new(Mode::Alone).config(&config(&[("one", "PLAYS_ON = '1'")]));
    site.folder.write("program.js", PROGRAM);
    let site = site.start();
    site.publish_sums().exits(0);
    let receipt = receipt_of(&site.client("ada", Role::Player), "sums", &input("add", 4));
    assert_eq!(receipt["reason"], "rules_fault");
    let session = site.as_sam(&["session", receipt["session"].as_str().unwrap(), "--json"]).exits(0).json();
    assert_has(session["detail"].as_str().unwrap(), "counts no more `ticks`");
}
