//! The EVENTS streams: they restore a lost disk, and fence a second owner.

use std::{fs, time::Duration};

use serde_json::json;
use umpire_service::parts::Names;

use crate::harness::{Mode, Server, Site, Streams, assert_has};

fn coins(site: &Site, request_id: &str, coins: u32) -> serde_json::Value {
    site.transfer("grants", "ada", request_id, json!({"coins": coins})).ok()["coins"].take()
}

/// A process on the site's folder that isn't told of NATS.
fn alone(site: &Site) -> Server {
    Server::new(site.folder.path(""), &["--data", "data", "--sandbox"])
}

#[test]
fn the_stream_and_the_folder_each_restore_the_other() {
    let mut site = Site::new(Mode::Nats).start();
    let mut player = site.veteran("ada");
    let (paid, open) = (player.play_rhythm(), player.play_rhythm());
    let told = (player.settle(&paid), player.standing());
    let lose_folder = |site: &mut Site| {
        site.kill();
        fs::remove_dir_all(site.folder.path("data/shard-0")).unwrap();
        site.restart();
    };
    lose_folder(&mut site);
    assert_eq!((player.settle(&paid), player.standing()), told);

    site.nats.as_mut().unwrap().lose_store();
    let told = (player.settle(&open), player.standing());
    assert_eq!(told.0["payment"], "paid");

    // Now only the refilled stream has it all.
    lose_folder(&mut site);
    assert_eq!((player.settle(&open), player.standing()), told);
    site.audits_clean();
}

#[test]
fn a_second_owner_fences_the_first_even_if_that_is_frozen() {
    let mut site = Site::new(Mode::Split).start();
    assert_eq!(coins(&site, "first", 1), 1);
    let mut second = site.server("second").with(&["--roles", "ledger"]).start();
    assert_has(&site.servers[2].client().readiness(503).unavailable(), "shard 0 has stopped");
    site.servers[2].waits_to_log("another process has taken this shard over");
    assert_eq!(coins(&site, "second", 10), 11);

    second.signal("STOP");
    let _third = site.server("third").with(&["--roles", "ledger"]).start();
    assert_eq!(coins(&site, "third", 100), 111);
    second.signal("CONT");
    assert_eq!(coins(&site, "fourth", 1_000), 1_111);
    second.waits_to_log("another process has taken this shard over");

    // The shard moves back by being started again.
    site.servers[2].restart();
    assert_eq!((coins(&site, "third", 100), coins(&site, "fifth", 10_000)), (json!(111), json!(11_111)));
}

#[test]
fn forked_chains_stop_the_shard_and_neither_is_overwritten() {
    let mut site = Site::new(Mode::Nats).start();
    coins(&site, "shared", 1);
    site.kill();
    alone(&site).refuses_to_start("may be ahead");
    site.restart();
    site.stop();
    site.ledger("detach").exits(0);

    let over_nats = std::mem::take(&mut site.servers);
    site.servers = vec![alone(&site).start()];
    assert_eq!(coins(&site, "on disk", 10), 11);
    site.stop();
    site.servers = vec![site.server("second").start()];
    assert_eq!(coins(&site, "in the stream", 100), 101);
    site.stop();

    let (streams, events) =
        (Streams::of(site.nats.as_ref().unwrap()), Names(site.keys().ledger()).events(0).0);
    let commits = streams.count(&events);
    site.servers = over_nats;
    site.servers[0].refuses_to_start("the chains on disk and in the EVENTS stream differ");
    assert_eq!(streams.count(&events), commits);

    // What the message says to do.
    fs::rename(site.folder.path("data/shard-0"), site.folder.path("forked")).unwrap();
    site.restart();
    assert_eq!(site.player("ada").standing()["coins"], 101);
}

#[test]
fn a_process_that_disagrees_refuses_to_start() {
    let site = Site::new(Mode::Nats).shards(2).start();
    let (nats, heads) = (site.nats.as_ref().unwrap().url(), site.heads());
    let joining = |arguments: &[&str]| {
        Server::new(site.folder.path(""), &["--nats", &nats, "--keys", "data/keys.json", "--data", "new"])
            .with(arguments)
    };
    joining(&["--sandbox", "--shards", "3"]).refuses_to_start("has 2 shards, not 3");
    joining(&[]).refuses_to_start("is a sandbox");
    joining(&["--sandbox", "--own", "2"]).refuses_to_start("shards are 0 to 1");
    site.run(&["keys", "list", "--keys", "other-keys.json"]).exits(0);
    alone(&site).with(&["--keys", "other-keys.json"]).refuses_to_start("but the keys are for ledger");
    site.server("data").refuses_to_start("in use by another process");
    let keyless = ["--nats", &nats, "--data", "keyless", "--roles", "gateway"];
    Server::new(site.folder.path(""), &keyless).refuses_to_start("there is no keys file");
    assert_eq!(site.heads(), heads);

    let (streams, names) = (Streams::of(site.nats.as_ref().unwrap()), Names(site.keys().ledger()));
    streams.reconfigure(&names.replays(1).0, |config| config.max_age = Duration::from_secs(600));
    joining(&["--sandbox"]).refuses_to_start("has a limit that would drop");
}
