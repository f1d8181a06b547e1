//! `--own auto`.

use std::fs;

use serde_json::json;
use umpire_service::parts::Names;

use crate::harness::{Flow, Mode, Server, Site, Streams, assert_has, eventually, wait_until};

const PLAYERS: [&str; 12] = ["a", "b", "c", "d", "e", "f", "g", "h", "i", "j", "k", "l"];

/// A gateway and a worker, and no ledger process yet.
fn front(shards: u16) -> Site {
    let mut site = Site::new(Mode::Nats).shards(shards);
    site.servers = vec![site.server("data").with(&["--roles", "gateway,worker"]).start()];
    site
}

fn member(site: &Site, folder: &str) -> Server {
    site.server(folder).with(&["--roles", "ledger", "--own", "auto"])
}

fn shards_with(server: &Server, metric: &str) -> Vec<u16> {
    let metrics = server.client().get("/metrics").text();
    (0..8)
        .filter(|shard| metrics.contains(&format!("umpire_shard_{metric}{{shard=\"{shard}\"}} 1")))
        .collect()
}

#[track_caller]
fn leads(server: &Server, count: usize) {
    wait_until(&format!("it doesn't lead {count}"), || shards_with(server, "up").len() == count);
}

#[track_caller]
fn follows(server: &Server, count: usize) {
    wait_until(&format!("it doesn't follow {count}"), || shards_with(server, "following").len() == count);
}

/// Grants each player a coin, and checks that they then have `round`.
#[track_caller]
fn pay_all(site: &Site, round: u32) {
    for player in PLAYERS {
        assert_eq!(
            site.transfer("grants", player, &round.to_string(), json!({"coins": 1})).ok()["coins"],
            round
        );
    }
}

#[test]
fn shards_are_shared_evenly_and_move_when_a_process_joins_dies_or_stops() {
    let site = front(6);
    let mut a = member(&site, "a").start();
    assert_eq!(shards_with(&a, "up").len(), 6);
    pay_all(&site, 1);

    let (mut b, c) = (member(&site, "b").start(), member(&site, "c").start());
    [&a, &b, &c].iter().for_each(|server| leads(server, 2));
    wait_until("each shard hasn't just one follower", || {
        let mut followed = [&a, &b, &c].map(|server| shards_with(server, "following")).concat();
        followed.sort_unstable();
        followed == [0, 1, 2, 3, 4, 5]
    });
    pay_all(&site, 2);

    a.kill();
    pay_all(&site, 3);
    [&b, &c].iter().for_each(|server| leads(server, 3));

    b.stop();
    leads(&c, 6);
    assert_eq!(c.log().matches("lease has lapsed").count(), 1, "a process that stops is not waited for");
    pay_all(&site, 4);
    site.audits_clean();
    // What it left behind is only a follower's.
    site.run(&["ledger", "backup", "copy", "--data", "b"]).exits(1).complains("is not in this folder");
}

#[test]
fn an_owner_that_is_frozen_or_cut_off_is_replaced_and_then_given_its_share_back() {
    let site = front(2);
    let link = site.nats.as_ref().unwrap().link();
    let mut a = member(&site, "a");
    a.use_nats(&format!("nats://127.0.0.1:{}", link.port));
    let (mut a, b) = (a.start(), member(&site, "b").start());
    [&b, &a].iter().for_each(|server| leads(server, 1));
    pay_all(&site, 1);

    a.signal("STOP");
    pay_all(&site, 2);
    a.signal("CONT");
    [&b, &a].iter().for_each(|server| leads(server, 1));
    [&b, &a].iter().for_each(|server| follows(server, 1));

    link.set(Flow::Free, Flow::Cut);
    pay_all(&site, 3);
    link.set(Flow::Free, Flow::Free);
    [&b, &a].iter().for_each(|server| leads(server, 1));
    [&b, &a].iter().for_each(|server| follows(server, 1));
    pay_all(&site, 4);
    a.client().readiness(200);
    site.audits_clean();
}

/// The owner of a ledger of one shard, and its follower.
fn owner_and_follower(site: &Site) -> (Server, Server) {
    let pair = [member(site, "a").start(), member(site, "b").start()];
    // The first to start may be about to hand over, but not once the second has been ready for a whole renewal.
    pay_all(site, 1);
    let mut steady = 0;
    let owner = eventually(|| {
        std::thread::sleep(std::time::Duration::from_millis(250));
        let owner = (0..2).find(|&one| {
            shards_with(&pair[one], "up") == [0] && shards_with(&pair[1 - one], "following") == [0]
        });
        steady = if owner.is_some() { steady + 1 } else { 0 };
        owner.filter(|_| steady > 8).ok_or_else(|| "the two have not settled".to_owned())
    });
    let [a, b] = pair;
    if owner == 0 { (a, b) } else { (b, a) }
}

#[test]
fn a_stale_follower_never_refills_a_lost_stream() {
    let mut site = front(1);
    let (mut owner, mut follower) = owner_and_follower(&site);
    follower.signal("STOP");
    pay_all(&site, 2);
    owner.kill();
    site.nats.as_mut().unwrap().lose_store();
    follower.signal("CONT");

    let events = Names(site.keys().ledger()).events(0).0;
    let refuses = |server: &Server| {
        server.waits_to_log("a follower's copy may not refill it");
        assert_has(&server.client().readiness(503).unavailable(), "--own 0");
        assert_eq!(Streams::of(site.nats.as_ref().unwrap()).count(&events), 0);
    };
    refuses(&follower);
    follower.restart();
    refuses(&follower);
    // Nor does a new process begin the shard afresh.
    refuses(&member(&site, "new").start());

    *owner.arguments.last_mut().unwrap() = "0".to_owned();
    owner.restart();
    pay_all(&site, 3);
    follows(&follower, 1);
    owner.stop();
    pay_all(&site, 4);
}

#[test]
fn an_owner_that_lives_through_the_loss_of_nats_refills_its_stream() {
    let mut site = front(1);
    let (mut owner, follower) = owner_and_follower(&site);
    site.nats.as_mut().unwrap().lose_store();
    pay_all(&site, 2);
    wait_until("neither follows", || {
        [&owner, &follower].iter().any(|server| shards_with(server, "following") == [0])
    });
    owner.kill();
    pay_all(&site, 3);
}

#[test]
fn one_processs_ledger_joins_a_cluster_and_a_takeover_leaves_its_economy_alone() {
    let mut site = Site::new(Mode::Alone).shards(2).config("energy.max = 77").start();
    pay_all(&site, 1);
    site.stop();
    site.nats = Some(crate::harness::Nats::start());
    // They start together, as pods do.
    let [mut first, mut second] =
        ["data", "second"].map(|folder| site.server(folder).with(&["--own", "auto"]));
    first.spawn();
    second.restart();
    first.ready().unwrap();
    site.servers = vec![second];
    [&first, &site.servers[0]].iter().for_each(|server| leads(server, 1));
    first.stop();
    pay_all(&site, 2);
    assert!(PLAYERS.iter().all(|player| site.player(player).standing()["energy"] == 77));
}

#[test]
fn a_follower_drops_its_copy_of_an_erased_player() {
    let site = Site::new(Mode::Nats);
    let archive = format!("archive.url = \"file://{}\"", site.folder.path("archive").display());
    let mut site = site.config(&archive);
    site.servers = vec![site.server("data").with(&["--roles", "gateway"]).start()];
    let (mut owner, _follower) = owner_and_follower(&site);
    site.transfer("grants", "forget-me-please", "gift", json!({"coins": 5})).ok();
    pay_all(&site, 2);
    let holds_id = |folder| holds(&site.folder.path(folder), b"forget-me-please");
    wait_until("a copy lacks the player", || holds_id("a") && holds_id("b"));

    site.as_sam(&["erase", "forget-me-please", "--reason", "asked"]).exits(0);
    site.as_sam(&["compact"]).exits(0);
    wait_until("a copy still has the player", || !holds_id("a") && !holds_id("b"));
    owner.kill();
    pay_all(&site, 3);
    site.audits_clean();
}

/// Files may come and go meanwhile.
fn holds(path: &std::path::Path, text: &[u8]) -> bool {
    match fs::read_dir(path) {
        Ok(entries) => entries.flatten().any(|entry| holds(&entry.path(), text)),
        Err(_) => fs::read(path).unwrap_or_default().windows(text.len()).any(|window| window == text),
    }
}

#[test]
fn auto_is_not_mixed_with_numbers() {
    let site = Site::new(Mode::Nats);
    site.server("data").with(&["--own", "auto,0"]).refuses_to_start("and not both");
    site.server("data").with(&["--own", "all"]).refuses_to_start("expected `auto`");
}
