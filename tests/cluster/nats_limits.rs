//! NATS as it is really run: with limits on servers and accounts, and at the end of a slow link.

use std::{
    fs,
    io::{BufRead, BufReader, Write},
    net::TcpListener,
    thread,
};

use serde_json::json;
use umpire_core::{MAX_FIRST_RELEASE_INPUTS, StateHash, TrailPoint};
use umpire_service::parts::Names;

use crate::harness::{Flow, Mode, Nats, Site, Streams, assert_has};

fn with_account(limits: &str, server_limits: &str) -> Site {
    let mut site = Site::new(Mode::Nats);
    site.nats = Some(Nats::with_config(&format!(
        "jetstream {{ store_dir: store, limits {{ {server_limits} }} }}
        accounts {{ GAME {{ jetstream {{ {limits} }}, users: [{{ user: game }}] }} }}
        no_auth_user: game"
    )));
    site
}

#[test]
fn a_worker_fits_the_limits_of_its_server_and_its_account() {
    for (account, server) in
        [("max_ack_pending: 20", "max_request_batch: 5"), ("max_streams: 9", "max_ack_pending: 7")]
    {
        let site = with_account(account, server).start();
        let mut player = site.veteran("ada");
        let replay = player.play_rhythm();
        assert_eq!(player.settle(&replay)["payment"], "paid");
    }
}

#[test]
fn a_worker_that_may_not_consume_says_so_and_is_not_ready() {
    let mut site = Site::new(Mode::Split);
    site.nats = Some(Nats::with_config(
        r#"authorization { users: [{ user: game, permissions { publish { deny: "$JS.API.CONSUMER.>" } } }] }
        no_auth_user: game"#,
    ));
    let site = site.start();
    assert_has(&site.servers[1].client().readiness(503).unavailable(), "can't pull shard 0's replays");
    site.servers[1].waits_to_log("the worker can't pull replays");
}

#[test]
fn an_account_that_requires_a_size_on_every_stream_works_through_a_trim() {
    let site = with_account("max_bytes_required: true, max_file: 1GB", "");
    let archive = site.folder.path("archive");
    let mut site = site
        .config(&format!("limits.events_mib = 7\narchive.url = \"file://{}\"", archive.display()))
        .start();
    let mut player = site.veteran("ada");
    let replay = player.play_rhythm();
    assert_eq!(player.settle(&replay)["payment"], "paid");
    for of in ["account", "events"] {
        assert!(
            site.servers[0].client().metric(&format!("umpire_nats_fill_ratio{{of=\"{of}\"}}")).unwrap() > 0.0
        );
    }

    site.as_sam(&["compact"]).exits(0);
    let (streams, events) =
        (Streams::of(site.nats.as_ref().unwrap()), Names(site.keys().ledger()).events(0).0);
    assert_eq!((streams.count(&events), streams.config(&events).max_bytes), (0, 7 << 20));
    site.restart();
    site.transfer("grants", "ada", "after", json!({"coins": 1})).ok();
}

#[test]
fn a_lost_disk_is_filled_with_large_commits_over_a_slow_link() {
    let mut site = Site::new(Mode::Nats).config("energy.max = 1000").start();
    let mut player = site.veteran("ada");
    // Together these take over twice NATS's timeout to cross the link.
    for _ in 0..100 {
        let mut replay = player.play_rhythm();
        let trail = (0..MAX_FIRST_RELEASE_INPUTS as u32)
            .map(|at| TrailPoint::new(at, i64::MAX, Some(StateHash([7; 8]))));
        replay.claim.as_mut().unwrap().trail = Some(trail.collect());
        player.settle(&replay);
    }
    let standing = player.standing();
    site.kill();
    fs::remove_dir_all(site.folder.path("data/shard-0")).unwrap();
    let link = site.nats.as_ref().unwrap().link();
    link.set(Flow::Slow, Flow::Slow);
    site.servers[0].use_nats(&format!("nats://127.0.0.1:{}", link.port));
    site.restart();
    assert_eq!(player.standing(), standing);
}

/// Only a server's greeting says which release it is, so this stands in for one of 2.10.
#[test]
fn replicas_are_refused_on_a_release_that_loses_messages() {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let url = format!("nats://{}", listener.local_addr().unwrap());
    thread::spawn(move || {
        let (mut stream, _) = listener.accept().unwrap();
        let info = json!({"version": "2.10.27", "cluster": "old", "max_payload": 1 << 20, "headers": true});
        write!(stream, "INFO {info}\r\n").unwrap();
        for line in BufReader::new(stream.try_clone().unwrap()).lines().map_while(Result::ok) {
            if line == "PING" {
                let _ = stream.write_all(b"PONG\r\n");
            }
        }
    });
    let site = Site::new(Mode::Alone);
    let mut server = site.server("data").with(&["--nats", &url]);
    server.refuses_to_start("this NATS server is 2.10.27, whose replicas can lose a queued replay");
}
