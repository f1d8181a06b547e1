//! Taking a ledger into a cluster and out again, and what a new process may create in NATS.

use serde_json::json;
use umpire_service::parts::Names;

use crate::harness::{Mode, Nats, Server, Site, Streams};

const PLAYERS: [&str; 6] = ["a", "b", "c", "d", "e", "f"];

/// A stopped ledger that has only ever run as one process, and an empty NATS for it.
fn ready_to_move() -> Site {
    let mut site = Site::new(Mode::Alone).shards(2).start();
    PLAYERS
        .iter()
        .for_each(|player| drop(site.transfer("grants", player, "order", json!({"coins": 5})).ok()));
    site.stop();
    site.nats = Some(Nats::start());
    site
}

fn sharing(site: &Site, data: &str) -> Server {
    site.server(data).with(&["--own", "auto"])
}

#[test]
fn an_empty_folder_that_starts_first_waits_for_the_real_one() {
    let mut site = ready_to_move();
    site.servers = vec![sharing(&site, "empty"), sharing(&site, "data")];
    site.servers[0].spawn();
    site.servers[0].waits_to_log("waiting for a process that has the ledger's folder");
    site.servers[1].restart();
    site.servers[0].ready().unwrap();
    assert_eq!(PLAYERS.map(|player| site.coins_of(player)), [5; 6]);
}

#[test]
fn streams_that_a_gateway_has_made_are_left_for_the_real_folder() {
    let mut site = ready_to_move();
    site.servers = vec![site.server("gateway").with(&["--roles", "gateway"]).start()];
    site.server("numbered").refuses_to_start("it is empty, though the ledger is not new");
    site.servers.push(sharing(&site, "empty").start());
    site.staff(umpire_api::Role::Backend).once("GET", "/v1/players/a", &[]).unwrap().unavailable();
    site.servers.push(sharing(&site, "data").start());
    assert_eq!(PLAYERS.map(|player| site.coins_of(player)), [5; 6]);
}

#[test]
fn with_no_keys_an_account_that_holds_a_ledger_gets_a_second_only_if_asked() {
    let site = Site::new(Mode::Nats).start();
    let streams = Streams::of(site.nats.as_ref().unwrap());
    let before = streams.names();
    let mut server = site.server("second").without("--keys");
    server.refuses_to_start(&format!("NATS holds ledger {}", site.keys().ledger()));
    assert!(!site.folder.path("second").exists());
    assert_eq!(streams.names(), before);
    site.run(&["keys", "list", "--keys", "second/keys.json"]).exits(0);
    server.restart();
    assert_eq!(streams.names().len(), 2 * before.len());
}

#[test]
fn a_stopped_clusters_folder_is_read_only_until_it_is_detached() {
    let mut site = Site::new(Mode::Nats).start();
    site.transfer("grants", "ada", "order", json!({"coins": 5})).ok();
    site.kill();
    site.ledger("backup stale.backup").exits(1).complains("may be behind");
    site.restart();
    site.stop();
    let grant = "grant ada --coins 1 --reason late";
    site.ledger(grant).exits(1).complains("umpire ledger detach");
    site.ledger("player ada").exits(0).prints("5 coins");
    site.servers = vec![site.server("data").without("--nats")];
    site.servers[0].refuses_to_start("umpire ledger detach");

    site.ledger("detach").exits(0);
    site.ledger(grant).exits(0);
    site.restart();
    assert_eq!(site.coins_of("ada"), 6);
}

#[test]
fn a_nats_cluster_keeps_three_replicas_by_default_and_fewer_than_asked_is_refused() {
    let [first, _second, _third] = Nats::cluster();
    let streams = Streams::of(&first);
    let mut site = Site::new(Mode::Alone);
    site.nats = Some(first);
    site.server("data").start().stop();
    assert_eq!(streams.config(&Names(site.keys().ledger()).events(0).0).num_replicas, 3);

    site.run(&["keys", "list", "--keys", "other.json"]).exits(0);
    let other = || site.server("other").without("--keys").with(&["--keys", "other.json"]);
    other().with(&["--replicas", "1"]).start().stop();
    other().refuses_to_start("is kept on 1 of the 3 servers");
}

#[test]
fn replicas_are_refused_on_a_server_that_is_not_in_a_cluster() {
    Site::new(Mode::Nats).server("data").with(&["--replicas", "3"]).refuses_to_start("not in a cluster");
}

#[test]
fn a_shard_that_has_lost_both_its_folder_and_its_stream_does_not_begin_again() {
    let mut site = Site::new(Mode::Nats).shards(2).start();
    site.stop();
    std::fs::remove_dir_all(site.folder.path("data/shard-1")).unwrap();
    Streams::of(site.nats.as_ref().unwrap()).delete(&Names(site.keys().ledger()).events(1).0);
    for _ in 0..2 {
        site.servers[0].refuses_to_start("it is empty, though the ledger is not new");
    }
}

#[test]
fn a_copy_of_new_keys_begins_no_ledger_once_it_is_a_week_old() {
    let site = Site::new(Mode::Alone);
    site.run(&["keys", "list", "--keys", "data/keys.json"]).exits(0);
    let mut server = site.server("empty");
    server.skew(8 * 86_400);
    server.refuses_to_start("A new ledger needs a new keys file");
}
