//! One server of three holds commits that were never acknowledged, as nats-server 2.9 can after a fault.

use std::fs;

use async_nats::jetstream::stream::Config;
use serde_json::json;
use umpire_economy::Event;
use umpire_ledger::{Commit, Folder, Identity, Ledger, Tuning};
use umpire_service::parts::Names;

use crate::harness::{Mode, NOON, Nats, Site, Streams, cli};

/// A takeover that would have been as good a successor to `commits` as the real one.
fn stray_after(identity: &Identity, commits: &[Vec<u8>]) -> Vec<u8> {
    let scratch = cli::Folder::new();
    let folder = Folder::new(scratch.path("data"));
    folder.adopt(identity, &[0]).unwrap();
    let shard = folder.lock_shard(0).unwrap();
    let mut ledger = Ledger::open(shard.open().unwrap(), identity, 0, Tuning::default()).unwrap();
    let commits: Vec<_> = commits.iter().map(|bytes| Commit::parse(bytes.clone()).unwrap()).collect();
    ledger.apply(&commits).unwrap();
    ledger.record(NOON, None, Event::TookOver { owner: "the loser".to_owned() }).unwrap();
    ledger.prepare().unwrap().bytes().to_vec()
}

/// Replaces one server's copy of a stream, with files that a lone server wrote for the same name.
fn replace_copy(server: &mut Nats, config: Config, messages: &[Vec<u8>]) {
    let (mut lone, files) = (Nats::start(), format!("store/jetstream/$G/streams/{}/msgs", config.name));
    let streams = Streams::of(&lone);
    streams.create(Config { num_replicas: 1, ..config.clone() });
    for message in messages {
        streams.publish(&config.subjects[0], message);
    }
    lone.stop();
    server.stop();
    let [from, to] = [&lone, &*server].map(|nats| nats.folder.path(&files));
    fs::remove_dir_all(&to).unwrap();
    fs::rename(from, to).unwrap();
    server.restart();
}

#[test]
fn a_shard_halts_by_name_at_a_stray_and_is_refilled_once_that_server_is_gone() {
    let (mut site, mut cluster) = (Site::new(Mode::Alone), Nats::cluster());
    site.servers = vec![site.server("data").with(&["--nats", &cluster[0].url(), "--replicas", "3"]).start()];
    for (request_id, coins) in [("a", 1), ("b", 10), ("c", 100), ("d", 1_000)] {
        site.transfer("grants", "ada", request_id, json!({"coins": coins})).ok();
    }
    site.stop();

    let identity = Folder::new(site.folder.path("data")).identity().unwrap().unwrap();
    let (streams, events) = (Streams::of(&cluster[1]), Names(identity.ledger).events(0).0);
    let acknowledged = streams.messages(&events);
    let mut diverged = acknowledged.clone();
    // The chain shows up the first. Nothing follows the last, so only the other servers can.
    for index in [acknowledged.len() - 3, acknowledged.len() - 1] {
        diverged[index] = stray_after(&identity, &acknowledged[..index]);
    }
    replace_copy(&mut cluster[0], streams.config(&events), &diverged);

    streams.hand_lead(&events, "nats-0");
    assert_eq!(streams.messages(&events), diverged);

    fs::remove_dir_all(site.folder.path("data/shard-0")).unwrap();
    site.servers[0].refuses_to_start("the NATS servers have different copies of commit");

    cluster[0].kill();
    site.servers[0].use_nats(&cluster[1].url());
    site.restart();
    assert_eq!(site.player("ada").standing()["coins"], 1_111);
    assert_eq!(site.transfer("grants", "ada", "e", json!({"coins": 10_000})).ok()["coins"], 11_111);
    site.audits_clean();
}
