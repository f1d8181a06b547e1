//! A process never invents what is missing.

use std::{
    fs,
    path::{Path, PathBuf},
};

use serde_json::{Value, json};
use umpire_api::Role;

use super::files::{self, Files};
use crate::harness::{Mode, NOON, Server, Site, assert_has};

const CONFIG: &str = "[energy]\nmax = 80\n[roles.support]\nmay = [\"read\"]";

fn players() -> impl Iterator<Item = String> {
    (0..12).map(|number| format!("player-{number}"))
}

/// Each player has 3 coins, of which 1 is in a sealed event.
fn stopped_ledger(mode: Mode, shards: u16) -> Site {
    let mut site = Site::new(mode).shards(shards).config(CONFIG).start();
    players().for_each(|player| drop(site.transfer("grants", &player, "old", json!({"coins": 1})).ok()));
    site.as_sam(&["compact"]).exits(0);
    players().for_each(|player| drop(site.transfer("grants", &player, "new", json!({"coins": 2})).ok()));
    site.stop();
    site
}

/// A start that gives nothing which the folder can remember.
fn plain_server(site: &Site, data: &str) -> Server {
    site.server(data).without("--config").without("--keys").without("--shards")
}

#[track_caller]
fn assert_serves_everything(site: &Site, server: &Server, data: &str) {
    let client = |role: &str| {
        let token = site.run(&["token", "--data", data, "--staff", "sam", "--role", role]).exits(0).out;
        server.client().bearing(token.trim()).at(NOON)
    };
    let backend = client("backend");
    let coins: Vec<Value> =
        players().map(|player| backend.get(&format!("/v1/players/{player}")).ok()["coins"].take()).collect();
    assert_eq!(coins, [3; 12]);
    assert_eq!(backend.get("/v1/config").ok()["energy"]["max"], 80);
    assert_eq!(client("support").get("/v1/token").ok()["policy"]["may"], json!(["read"]));
}

/// sled rewrites its own files whenever a sound shard is opened, and the projections can be folded again.
fn lasting_files(data: &Path) -> Files {
    let is_rewritten = |name: &str| name.starts_with("log") || matches!(name, "views" | "lock" | "scan");
    let mut all = files::read_all(data);
    all.retain(|path, _| !path.iter().any(|name| is_rewritten(name.to_str().unwrap())));
    all
}

/// Serves the folder `data`, doing what each refusal says. False means that a salvage found something lost.
fn follow_advice(site: &Site) -> bool {
    let mut data = "data";
    let mut server = plain_server(site, data);
    for _ in 0..3 {
        let before = lasting_files(&site.folder.path(data));
        server.spawn();
        if server.ready().is_ok() {
            assert_serves_everything(site, &server, data);
            server.stop();
            return true;
        }
        let advice = server.log().lines().last().unwrap().to_owned();
        // Over NATS, a shard that opens takes over before the ledger can be asked about the config.
        if site.nats.is_none() {
            assert_eq!(lasting_files(&site.folder.path(data)), before, "{advice}");
        }
        if advice.contains("give --config") {
            server = server.with(&["--config", "umpire.toml"]);
        } else if advice.contains("umpire keys replace") {
            site.run(&["keys", "replace", "--data", data]).exits(0);
        } else {
            assert_has(&advice, "umpire ledger salvage");
            let salvage = site.run(&["ledger", "salvage", "--data", data, "--to", "saved"]);
            if !salvage.succeeded() {
                assert!(
                    salvage.out.contains("lost")
                        || salvage.out.contains("LOST")
                        || salvage.err.contains("has no shard")
                );
                return false;
            }
            data = "saved";
            server = plain_server(site, data);
        }
    }
    panic!("the advice led nowhere: {}", server.log());
}

/// Returns the files and folders without which some coins were not served.
fn remove_each_in_turn(mode: Mode) -> Vec<PathBuf> {
    let site = stopped_ledger(mode, 2);
    let data = site.folder.path("data");
    let whole = files::read_all(&data);
    let paths = whole.keys().flat_map(|file| file.ancestors()).filter(|path| !path.as_os_str().is_empty());
    // The shards' files are alike, and shard 0 also has the configs.
    let paths: std::collections::BTreeSet<_> =
        paths.filter(|path| !path.parent().unwrap().starts_with("shard-1")).collect();
    assert!(paths.len() > 20, "{paths:?}");
    let is_needed = |path: &&Path| {
        println!("without {}", path.display());
        files::write_all(&data, &whole);
        files::remove(&site.folder.path("saved"));
        if whole.contains_key(*path) {
            fs::remove_file(data.join(path))
        } else {
            fs::remove_dir_all(data.join(path))
        }
        .unwrap();
        !follow_advice(&site)
    };
    paths.into_iter().filter(is_needed).map(Path::to_owned).collect()
}

#[test]
fn without_any_one_file_or_folder_only_the_loss_of_the_log_itself_loses_coins() {
    let needed = remove_each_in_turn(Mode::Alone);
    let holds_recent_log = |path: &PathBuf| {
        let names: Vec<_> = path.iter().map(|name| name.to_str().unwrap()).collect();
        matches!(names[..], ["shard-0" | "shard-1"])
            || matches!(names[..], ["shard-0", log] | ["shard-0", log, "db"] if log.starts_with("log"))
    };
    assert!(!needed.is_empty() && needed.iter().all(holds_recent_log), "{needed:?}");
}

#[test]
fn in_a_cluster_no_one_file_or_folder_is_needed_for_every_coin() {
    assert_eq!(remove_each_in_turn(Mode::Nats), [] as [PathBuf; 0]);
}

#[test]
fn a_missing_keys_file_is_refused_until_new_keys_are_asked_for() {
    let mut site = Site::new(Mode::Alone).start();
    let mut ada = site.veteran("ada");
    let submission = ada.play_rhythm();
    site.stop();
    fs::create_dir(site.folder.path("mount")).unwrap();
    fs::rename(site.folder.path("data/keys.json"), site.folder.path("mount/keys.json")).unwrap();
    site.server("data").without("--keys").with(&["--keys", "mount/keys.json"]).start().stop();

    fs::rename(site.folder.path("mount"), site.folder.path("unmounted")).unwrap();
    let before = files::read_all(&site.folder.path("data"));
    let mut server = plain_server(&site, "data");
    server.refuses_to_start("mount/keys.json, is missing");
    site.run(&["token", "--data", "data", "--player", "ada"]).exits(2).complains("is missing");
    site.run(&["keys", "list", "--data", "data"]).exits(2).complains("is missing");
    assert_eq!(files::read_all(&site.folder.path("data")), before);

    fs::rename(site.folder.path("unmounted"), site.folder.path("mount")).unwrap();
    site.run(&["keys", "replace", "--data", "data"]).exits(2).complains("it is not lost");
    server.restart();
    ada.client.url = server.url();
    assert_eq!(ada.settle(&submission)["payment"], "paid");
}

#[test]
fn a_missing_or_wrong_ledger_json_is_refused_and_a_salvage_finds_every_shard() {
    let site = stopped_ledger(Mode::Alone, 4);
    let manifest = site.folder.read("data/ledger.json");
    fs::remove_file(site.folder.path("data/ledger.json")).unwrap();
    let before = files::read_all(&site.folder.path("data"));
    plain_server(&site, "data").refuses_to_start("ledger.json is missing");
    assert_eq!(files::read_all(&site.folder.path("data")), before);

    // This is what version 1.1 wrote in its place.
    site.folder.write("data/ledger.json", manifest.replace(r#""shards":4"#, r#""shards":1"#));
    assert!(follow_advice(&site));
}

#[test]
fn a_shard_whose_folder_was_emptied_does_not_begin_again() {
    let mut site = Site::new(Mode::Alone).start();
    site.transfer("grants", "ada", "order", json!({"coins": 1})).ok();
    site.stop();
    files::write_all(&site.folder.path("data/shard-0"), &Files::new());
    site.servers[0].refuses_to_start("shard-0 has lost its log");
}

#[test]
fn an_empty_folder_is_refused_with_the_keys_of_a_ledger_that_has_been_served() {
    let mut site = Site::new(Mode::Alone).start();
    site.stop();
    site.server("failed-mount").refuses_to_start("which is not in failed-mount");
    assert!(!site.folder.path("failed-mount").exists());
}

#[test]
fn a_process_whose_keys_are_a_generation_behind_has_the_client_keep_its_game() {
    let site = Site::new(Mode::Nats).start();
    site.folder.write("behind.json", site.folder.read("data/keys.json"));
    let gateway = site
        .server("gateway")
        .without("--keys")
        .with(&["--keys", "behind.json", "--roles", "gateway"])
        .start();
    let mut ada = site.veteran("ada");
    site.run(&["keys", "rotate", "--data", "data"]).exits(0);
    // A token of the new generation makes the first process read the file at once.
    site.staff(Role::Admin).get("/v1/ledger").ok();
    let submission = ada.play_rhythm();
    ada.client.url = gateway.url();
    assert_has(
        &ada.client.once("POST", "/v1/replays", &submission.to_compact()).unwrap().unavailable(),
        "key 2",
    );
    site.folder.write("behind.json", site.folder.read("data/keys.json"));
    assert_eq!(ada.settle(&submission)["payment"], "paid");
}

#[test]
fn after_a_leak_one_command_ends_every_generation_and_a_retire_that_ends_none_fails() {
    let site = Site::new(Mode::Alone).start();
    let thief = site.staff(Role::Admin);
    site.run(&["keys", "stage", "--data", "data"]).exits(0);
    site.run(&["keys", "retire", "--data", "data", "--older-than", "0"])
        .exits(1)
        .complains("nothing was ended");
    let keys = site.run(&["keys", "rotate", "--data", "data", "--leaked", "--json"]).exits(0).json();
    assert_eq!(keys["generations"], json!([{"id": 3, "state": "active", "replaced_at": null}]));
    site.staff(Role::Admin).get("/v1/ledger").ok();
    thief.get("/v1/ledger").refused(401, "unauthorized");

    fs::remove_file(site.folder.path("data/keys.json")).unwrap();
    site.servers[0].waits_to_log("the old keys stay");
}
