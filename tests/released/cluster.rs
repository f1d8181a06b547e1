//! A cluster that version 1 left in the middle of its work.

use serde_json::Value;

use super::{KEYS, compare, copy_of, files, lines};
use crate::harness::{Nats, Server, Streams, wait_until};

#[test]
fn its_ledger_catches_up_with_its_streams_and_its_queued_replays_are_paid() {
    upgrade(|_, _| ());
}

#[test]
fn they_are_paid_too_if_its_consumers_are_deleted_during_the_upgrade() {
    upgrade(Streams::delete_consumer);
}

/// `while_stopped` is done to each queue before this build starts.
fn upgrade(while_stopped: impl Fn(&Streams, &str)) {
    let folder = copy_of("v1-cluster");
    let mut nats = Nats::start();
    nats.stop();
    for (path, bytes) in files(&folder.path("store")) {
        nats.folder.write(&format!("store/{}", path.display()), bytes);
    }
    nats.restart();
    let streams = Streams::of(&nats);
    let queues: Vec<_> = streams.names().into_iter().filter(|name| name.contains("REPLAYS")).collect();
    let queued = || queues.iter().map(|name| streams.count(name)).sum::<u64>();
    assert_eq!(queued(), 3);
    queues.iter().for_each(|queue| while_stopped(&streams, queue));

    let arguments = ["--data", "ledger", "--keys", KEYS, "--sandbox", "--nats", &nats.url()];
    let mut server = Server::new(folder.path(""), &arguments).start();
    wait_until("replays are still queued", || queued() == 0);
    server.stop();

    let run = |command| folder.run(&["ledger", command, "--data", "ledger"]).exits(0);
    run("audit");
    run("reverify");
    let events = run("export").json_lines();
    for old in lines::<Value>(&folder, "events.jsonl") {
        let in_its_place = |event: &&Value| event["shard"] == old["shard"] && event["seq"] == old["seq"];
        compare(&old, events.iter().find(in_its_place).unwrap(), &[], "").unwrap();
    }
    for replay in lines::<Value>(&folder, "queued.jsonl") {
        let of_kind = |kind: &str| -> Vec<_> {
            events
                .iter()
                .filter(|event| event["session"] == replay["session"] && event["kind"] == kind)
                .collect()
        };
        let [settled] = of_kind("settled")[..] else { panic!("{replay} was not settled once") };
        assert_eq!(settled["verdict"]["status"], "verified", "{settled}");
        assert_eq!(settled["verdict"]["outcome"]["score"], replay["score"]);
        assert_eq!(of_kind("paid").len(), 1, "{replay}");
    }
}
