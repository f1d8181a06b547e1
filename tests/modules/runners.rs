//! The processes that play modules: which engine they are, what they can reach, and what follows when one fails.

use std::{fs, io::Write, net::TcpStream, os::unix::fs::PermissionsExt, process::Command, thread};

use serde_json::{Value, json};
use umpire_api::Role;

use super::{
    darts::{darts, goes, scripted},
    runaways::{crash, receipt_of},
};
use crate::harness::{
    Client, Mode, NOON, Site, assert_has,
    cli::{Folder, Run, SEED, UMPIRE},
    eventually, wait_until,
};

const ENGINES: [&str; 2] = ["node", "embedded"];
/// It takes at least a second for each billion, on any machine.
const SPIN: &str = "let mixed = 1; for (let turn = 0; turn < value; turn++) mixed = Math.imul(mixed, 31) ^ (mixed >>> 7) ^ turn; \
    setup.mixed = mixed; score += 10";

fn site_with(engine: &str, game: &str, more: &str) -> Site {
    let rewards = "rewards = [{ per.score = 1, pay.coins = 1 }]";
    Site::new(Mode::Alone)
        .config(&format!("rules.engine = '{engine}'\n[games.{game}]\n{rewards}\n{more}"))
        .start()
}

fn play(client: &Client, game: &str, request_id: &str, inputs: Value, score: u32) -> Value {
    let start = client.start_game(game, request_id).ok();
    client
        .post("/v1/replays", &json!({"ticket": start["ticket"], "inputs": inputs, "claim": {"score": score}}))
        .ok()
}

fn runners(site: &Site, what: &str) -> f64 {
    site.servers[0].client().metric(&format!("umpire_runners_total{{what=\"{what}\"}}")).unwrap()
}

/// A field of a process's `stat`, by its number. None once the process has ended.
fn stat(id: u32, number: usize) -> Option<String> {
    let stat = fs::read_to_string(format!("/proc/{id}/stat")).ok()?;
    let fields: Vec<_> = stat.rsplit_once(") ")?.1.split(' ').collect();
    (fields[0] != "Z").then(|| fields[number - 3].to_owned())
}

/// Waits for a runner that has had half a second of processor time.
fn busy_runner(site: &mut Site) -> u32 {
    let is_busy = |&id: &u32| stat(id, 14).is_some_and(|ticks| ticks.parse::<u32>().unwrap() > 50);
    eventually(|| site.servers[0].runners().into_iter().find(is_busy).ok_or("no runner is busy".to_owned()))
}

fn kill(runner: u32) {
    assert!(Command::new("sh").args(["-c", &format!("kill -KILL {runner}")]).status().unwrap().success());
}

#[test]
fn the_log_the_metrics_and_the_list_of_games_name_the_engine() {
    let mut site = Site::new(Mode::Alone).start();
    site.publish(darts(1)).exits(0);
    for (wrapper, engine, words) in [
        (&[][..], "node", "played in Node "),
        (&["env", "PATH=/nowhere"], "embedded", "no `node` on the PATH"),
    ] {
        site.servers[0].run_under(wrapper);
        site.restart();
        assert_eq!(site.client("ada", Role::Player).play_darts(engine, &[3])["status"], "verified");
        assert_has(&site.servers[0].log(), words);
        assert_eq!(
            site.servers[0].client().metric(&format!("umpire_rules_engine{{engine=\"{engine}\"}}")),
            Some(1.0)
        );
        site.as_sam(&["games"]).exits(0).prints(&format!("`{engine}`"));
    }
    site.folder.write("umpire.toml", "rules.engine = 'node'");
    site.servers[0].refuses_to_start("the engine is `node`, but there is no `node` on the PATH");
}

#[test]
fn a_node_that_cannot_run_is_given_up_unless_it_was_asked_for() {
    let mut site = Site::new(Mode::Alone).start();
    site.publish(darts(1)).exits(0);
    let start = site.client("ada", Role::Player).start_game("darts", "early").ok();
    site.folder.write(
        "bin/node",
        "#!/bin/sh\n[ \"$1\" = --version ] && echo v20.0.0 || { echo broken >&2; exit 3; }\n",
    );
    fs::set_permissions(site.folder.path("bin/node"), fs::Permissions::from_mode(0o755)).unwrap();
    site.servers[0].run_under(&["env", &format!("PATH={}", site.folder.path("bin").display())]);
    site.folder.write("umpire.toml", "rules.engine = 'node'");
    site.restart();
    let replay = json!({"ticket": start["ticket"], "inputs": []}).to_string();
    let ada = site.client("ada", Role::Player);
    assert_has(&ada.once("POST", "/v1/replays", replay.as_bytes()).unwrap().unavailable(), "broken");

    site.folder.write("umpire.toml", "");
    site.restart();
    assert_eq!(ada.send("POST", "/v1/replays", replay.as_bytes()).ok()["status"], "verified");
    site.servers[0].waits_to_log("Node can't start");
}

#[test]
fn a_node_that_is_killed_as_it_starts_is_not_given_up() {
    let mut site = Site::new(Mode::Alone).start();
    site.publish(darts(1)).exits(0);
    let start = site.client("ada", Role::Player).start_game("darts", "early").ok();
    site.folder.write("bin/node", "#!/bin/sh\n[ \"$1\" = --version ] && echo v20.0.0 || kill -KILL $$\n");
    fs::set_permissions(site.folder.path("bin/node"), fs::Permissions::from_mode(0o755)).unwrap();
    site.servers[0].run_under(&["env", &format!("PATH={}", site.folder.path("bin").display())]);
    site.restart();
    let replay = json!({"ticket": start["ticket"], "inputs": []}).to_string();
    let ada = site.client("ada", Role::Player);
    assert_has(&ada.once("POST", "/v1/replays", replay.as_bytes()).unwrap().unavailable(), "SIGKILL");
    assert_eq!(ada.metric(r#"umpire_rules_engine{engine="node"}"#), Some(1.0));
}

#[test]
fn a_runner_has_no_environment_and_normal_priority_and_dies_with_its_service() {
    for engine in ENGINES {
        let mut site = site_with(engine, "darts", "seconds = 600");
        site.publish(darts(1)).exits(0);
        let ada = site.client("ada", Role::Player);
        let replay =
            json!({"ticket": ada.start_game("darts", "one").ok()["ticket"], "inputs": crash(1)}).to_string();
        let sending = thread::spawn(move || ada.once("POST", "/v1/replays", replay.as_bytes()).is_err());
        let runner = busy_runner(&mut site);
        assert_eq!(fs::read(format!("/proc/{runner}/environ")).unwrap(), b"");
        let service = site.servers[0].id();
        for nice_or_policy in [19, 41] {
            assert_eq!(stat(runner, nice_or_policy), stat(service, nice_or_policy));
        }
        site.kill();
        wait_until("the runner outlives its service", || stat(runner, 3).is_none());
        assert!(sending.join().unwrap());
    }
}

#[test]
fn rules_reach_nothing_of_their_host_and_leave_nothing_for_the_next_play() {
    let probes = "score = [typeof process, typeof require, typeof Date, typeof WebAssembly, typeof globalThis.process, \
        typeof arguments[2].constructor.constructor('return this')().process].filter((kind) => kind !== 'undefined').length";
    let leaks = "const shared = [Array.prototype, Map.prototype, Object.prototype][value], key = value > 1 ? Symbol.for('plays') : 'plays'; \
        shared[key] = (shared[key] ?? 0) + 1; score = shared[key] + count++";
    for engine in ENGINES {
        let site = site_with(engine, "probe", "");
        site.publish(scripted("probe", "", probes)).exits(0);
        site.publish(
            scripted("leaky", "", leaks).replace("export default", "let count = 0;\nexport default"),
        )
        .exits(0);
        let ada = site.client("ada", Role::Player);
        assert_eq!(ada.hand_in(&ada.start_game("probe", "probe").ok(), goes(&[0]))["outcome"]["score"], 0);
        for number in 0..6 {
            let receipt =
                ada.hand_in(&ada.start_game("leaky", &number.to_string()).ok(), goes(&[number % 3]));
            assert_eq!((&receipt["status"], &receipt["outcome"]["score"]), (&json!("verified"), &json!(1)));
        }
    }
}

#[test]
fn what_an_earlier_play_changed_in_a_warm_runner_rejects_nobody() {
    // Nothing stops rules from overwriting what is already there.
    let overwrites = "score = Math.sign(1); Math.sign = () => 2";
    for engine in ENGINES {
        let site = site_with(engine, "leaky", "");
        site.publish(scripted("leaky", "", overwrites)).exits(0);
        let ada = site.client("ada", Role::Player);
        for request_id in ["one", "two", "three"] {
            assert_eq!(play(&ada, "leaky", request_id, goes(&[0]), 1)["reward"]["coins"], 1);
        }
        assert_eq!(play(&ada, "leaky", "false", goes(&[0]), 3)["reason"], "score_mismatch");
    }
}

#[test]
fn a_module_of_release_1_1_that_only_quickjs_can_run_keeps_its_outcome() {
    let grouping = scripted(
        "old",
        "",
        "score = Object.groupBy([1, 2, 3], (number) => number % 2)[1].length + new Set([1]).union(new Set([2])).size",
    );
    let site = site_with("node", "old", "");
    site.publish(grouping.replace("export default function", "export { make as default };\nfunction make"))
        .exits(0);
    assert_eq!(play(&site.client("ada", Role::Player), "old", "one", goes(&[0]), 4)["reward"]["coins"], 4);
    site.as_sam(&["reverify"]).exits(0);
    site.run(&["game", "check", "module", "--plays", "2"]).exits(0);
}

#[test]
fn a_deep_flood_fill_and_45_mb_of_live_cycles_are_verified() {
    let flood = "const seen = new Uint8Array(6400); const fill = (x, y) => { if (x < 0 || y < 0 || x > 79 || y > 79 || seen[80 * y + x]) return; \
        seen[80 * y + x] = 1; score++; fill(x + 1, y); fill(x - 1, y); fill(x, y + 1); fill(x, y - 1); }; fill(0, 0)";
    let cycles = "const live = []; for (let turn = 0; turn < 180; turn++) { const node = { bytes: new Uint8Array(1 << 20).fill(1) }; \
        node.self = node; live[turn % 45] = node; } score = live.length";
    for engine in ENGINES {
        let site = site_with(engine, "flood", "");
        let ada = site.client("ada", Role::Player);
        for (game, code, score) in [("flood", flood, 6_400), ("cycles", cycles, 45)] {
            site.publish(scripted(game, "", code)).exits(0);
            assert_eq!(play(&ada, game, game, goes(&[0]), score)["status"], "verified", "{game} in {engine}");
        }
    }
}

#[test]
fn while_some_players_rules_never_end_others_of_that_game_are_paid() {
    let mut site = site_with("node", "sized", "seconds = 600");
    site.publish(scripted(
        "sized",
        "while (setup.size > 9);",
        &format!("if (value > 9) {{ {SPIN} }} else score += value"),
    ))
    .exits(0);
    let start = json!({"request_id": "huge", "game": "sized", "setup": {"size": 4e9}}).to_string();
    let stuck = Vec::from_iter((0..6).map(|number| {
        let (player, start) = (site.client(&format!("stuck-{number}"), Role::Player), start.clone());
        thread::spawn(move || {
            player.once("POST", "/v1/sessions", start.as_bytes()).map(|answer| answer.status)
        })
    }));
    wait_until("not all have left their batches", || runners(&site, "lost") >= 6.0);
    let ada = site.client("ada", Role::Player);
    assert_eq!(play(&ada, "sized", "true", goes(&[7]), 7)["reward"]["coins"], 7);
    assert_eq!(play(&ada, "sized", "false", goes(&[7]), 8)["reason"], "score_mismatch");
    assert_eq!(play(&ada, "sized", "slow", goes(&[100_000_000]), 10)["reward"]["coins"], 10);
    assert!(stuck.iter().all(|start| !start.is_finished()));
    site.stop();
    assert!(stuck.into_iter().all(|start| start.join().unwrap() != Ok(200)));
}

#[test]
fn a_play_whose_runner_is_killed_is_paid_all_the_same() {
    let mut site = site_with("node", "slow", "seconds = 600");
    site.publish(scripted("slow", "", SPIN)).exits(0);
    let ada = site.client("ada", Role::Player);
    let playing = thread::spawn(move || play(&ada, "slow", "one", goes(&[1_000_000_000]), 10));
    kill(busy_runner(&mut site));
    assert_eq!(playing.join().unwrap()["reward"]["coins"], 10);
}

#[test]
fn a_slow_verification_outlives_its_client_and_a_retry_joins_it() {
    let mut site = site_with("node", "slow", "seconds = 600");
    site.publish(scripted("slow", "", &format!("{SPIN}; if (value > 1) new Uint8Array(3e8).fill(1)")))
        .exits(0);
    let ada = site.client("ada", Role::Player);
    let start = ada.start_game("slow", "one").ok();
    let replay = json!({"ticket": start["ticket"], "inputs": goes(&[1_000_000_000])});
    let (token, body) = (site.token("ada", Role::Player), replay.to_string());
    let mut impatient = TcpStream::connect(site.servers[0].address()).unwrap();
    let head = format!(
        "POST /v1/replays HTTP/1.1\r\nhost: x\r\nauthorization: Bearer {token}\r\numpire-now: {NOON}\r\n"
    );
    write!(impatient, "{head}content-length: {}\r\n\r\n{body}", body.len()).unwrap();
    // After its first second, the play begins again among the slow ones.
    let first = busy_runner(&mut site);
    wait_until("the first runner is ended", || stat(first, 3).is_none());
    busy_runner(&mut site);
    drop(impatient);
    // This play leaves its runner too large to be kept, so playing it again would start another.
    let started = runners(&site, "started");
    for _ in 0..2 {
        assert_eq!(ada.post("/v1/replays", &replay).ok()["reward"]["coins"], 10);
    }
    assert_eq!((runners(&site, "started"), ada.get("/v1/me").ok()["coins"].take()), (started, json!(10)));
}

#[test]
fn a_play_that_runs_out_of_time_waits_for_review_and_accepting_pays_for_all_of_it() {
    let mut site = site_with("node", "slow", "seconds = 1");
    site.publish(scripted("slow", "", SPIN)).exits(0);
    let ada = site.client("ada", Role::Player);
    let receipt = receipt_of(&ada, "slow", &goes(&[250_000_000; 8]));
    assert_eq!([&receipt["reason"], &receipt["payment"]], ["rules_fault", "none"]);
    let session = receipt["session"].as_str().unwrap();
    let admin = site.staff(Role::Admin);
    let path = format!("/v1/sessions/{session}/corrections");
    let accepting = thread::spawn(move || {
        admin
            .post(
                &path,
                &json!({"request_id": "one", "correction": "accept", "reason": "our machine is slow"}),
            )
            .ok()
    });
    // Not even the death of its runner costs the player anything.
    kill(busy_runner(&mut site));
    accepting.join().unwrap();
    site.as_sam(&["session", session]).exits(0).prints("played again with more time");
    let receipt = ada.get(&format!("/v1/sessions/{session}")).ok();
    assert_eq!([&receipt["outcome"]["score"], &receipt["reward"]["coins"]], [80, 80]);
    site.audits_clean();
    site.as_sam(&["reverify"]).exits(0);
    site.as_sam(&["whatif", "--config", "umpire.toml"]).exits(0);
}

#[test]
fn array_from_gives_the_same_in_the_node_runner_as_in_the_embedded_one() {
    let uses = r#"class Own extends Array {}
        const made = [{ length: 3, 1: "b" }, { length: 2.5 }, { length: -1 }, { length: "2" }, "ab", new Set([7]), [1, , 3], 5]
          .flatMap((source) => [
            Array.from(source),
            Array.from(source, function (item, index) { return [item, index, this, arguments.length]; }),
            Array.from(source, function () { return this; }, 4),
            Own.from(source, () => 1) instanceof Own,
          ]);
        try { Array.from(null, () => 1); } catch (error) { made.push(error.name); }
        setup.made = made"#;
    let folder = Folder::new();
    folder.write("module.js", scripted("lists", uses, "").replace("String(score)", "JSON.stringify(setup)"));
    let dealt = ENGINES.map(|engine| {
        let mut deal = folder.command(UMPIRE, &["deal", "--seed", SEED, "--module", "module.js"]);
        Run::from(deal.env("UMPIRE_ENGINE", engine).output().unwrap()).exits(0).prints("TypeError").out
    });
    assert_eq!(dealt[0], dealt[1]);
}
