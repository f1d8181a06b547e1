//! The REPLAYS streams, and what clients are told in an outage.

use serde_json::{Value, json};
use umpire_api::Role;
use umpire_core::{Claim, MAX_FIRST_RELEASE_INPUTS, TrailPoint};
use umpire_games::bots::Skill;
use umpire_service::parts::Names;

use crate::harness::{
    Answer, Client, Mode, Nats, Site, Streams, assert_has, at_once, eventually, wait_until,
};

const DEPTH: &str = r#"umpire_queue_depth{shard="0"}"#;

fn me(client: &Client) -> Answer {
    client.once("GET", "/v1/me", &[]).unwrap()
}

#[test]
fn while_the_ledger_is_dead_or_frozen_a_replay_gets_202_and_the_rest_503() {
    let mut site = Site::new(Mode::Split).start();
    let mut player = site.veteran("ada");
    for frozen in [false, true] {
        let start = player.start_rhythm();
        let submission = player.play(&start, Skill::Good);
        if frozen {
            site.servers[2].signal("STOP")
        } else {
            site.servers[2].kill()
        }
        assert_has(&player.client.readiness(503).unavailable(), "shard 0");
        me(&player.client).unavailable();
        player.queue(&submission);
        wait_until("the queue's depth is not shown", || player.client.metric(DEPTH) >= Some(1.0));

        if frozen {
            site.servers[2].signal("CONT")
        } else {
            site.servers[2].restart()
        }
        assert_eq!(player.receipt(&start)["payment"], "paid");
        wait_until("the queue isn't empty", || player.client.metric(DEPTH) == Some(0.0));
        player.client.readiness(200);
    }
    assert_eq!(site.events("ada", "paid").len(), 2);
}

#[test]
fn while_nats_is_dead_or_frozen_everything_gets_503_and_then_recovers() {
    let mut site = Site::new(Mode::Nats).start();
    let mut player = site.veteran("ada");
    for frozen in [false, true] {
        let (submission, nats) = (player.play_rhythm(), site.nats.as_mut().unwrap());
        if frozen {
            nats.signal("STOP")
        } else {
            nats.kill()
        }
        player.client.readiness(503).unavailable();
        player.client.once("POST", "/v1/replays", &submission.to_compact()).unwrap().unavailable();
        me(&player.client).unavailable();
        player.client.get("/healthz").ok();

        if frozen {
            nats.signal("CONT")
        } else {
            nats.restart()
        }
        assert_eq!(player.settle(&submission)["payment"], "paid");
        player.client.readiness(200);
    }
    assert_eq!(site.events("ada", "paid").len(), 2);
    site.audits_clean();
}

#[test]
fn with_one_shard_down_the_others_players_are_paid() {
    let mut site = Site::new(Mode::Nats).shards(2);
    site.servers.push(site.server("data").with(&["--own", "0"]).start());
    let on_shard = |shard| {
        let ids = (0..).map(|number| format!("player-{number}"));
        ids.into_iter().find(|id| id.parse::<umpire_core::PlayerId>().unwrap().slot() % 2 == shard).unwrap()
    };
    let (mut served, stranded) = (site.veteran(&on_shard(0)), site.player(&on_shard(1)));
    assert_has(&me(&stranded.client).unavailable(), "shard 1");
    assert_eq!(served.client.readiness(200).json()["status"], "degraded");
    let submission = served.play_rhythm();
    assert_eq!(served.settle(&submission)["payment"], "paid");

    let _other = site.server("other").with(&["--roles", "ledger", "--own", "1"]).start();
    stranded.start_wind();
}

#[test]
fn a_full_queue_refuses_new_replays_and_drops_none() {
    let mut site = Site::new(Mode::Split).config("[limits]\nqueue_mib = 1").start();
    let plays = at_once(24, |number| {
        let mut player = site.veteran(&format!("player-{number}"));
        let start = player.start_rhythm();
        let mut submission = player.play(&start, Skill::Good);
        // A trail decides nothing, and makes the message large.
        let mut claim: Claim = submission.claim.take().unwrap();
        claim.trail =
            Some((0..MAX_FIRST_RELEASE_INPUTS as u32).map(|at| TrailPoint::new(at, 70_000, None)).collect());
        submission.claim = Some(claim);
        (player, start, submission)
    });
    site.servers[1].stop();
    let answers = at_once(plays.len(), |number| {
        let (player, _, submission) = &plays[number];
        eventually(|| match player.client.once("POST", "/v1/replays", &submission.to_compact())? {
            answer if answer.status == 202 || answer.unavailable().contains("maximum bytes") => {
                Ok(answer.status)
            }
            answer => Err(answer.text()),
        })
    });
    assert!(answers.contains(&202) && answers.contains(&503), "{answers:?}");

    site.servers[1].restart();
    for ((player, start, submission), status) in plays.iter().zip(answers) {
        let receipt = if status == 202 { player.receipt(start) } else { player.settle(submission) };
        assert_eq!(receipt["payment"], "paid");
    }
}

#[test]
fn an_undecodable_message_is_recorded_before_it_is_removed() {
    let mut site = Site::new(Mode::Split).start();
    let (streams, (queue, subject)) =
        (Streams::of(site.nats.as_ref().unwrap()), Names(site.keys().ledger()).replays(0));
    site.servers[2].stop();
    streams.publish(&subject, b"not a replay");
    site.servers[1].waits_to_log("can't be settled");
    assert_eq!(streams.count(&queue), 1);

    site.servers[2].restart();
    wait_until("the queue isn't empty", || streams.count(&queue) == 0);
    assert_has(&site.staff(Role::Admin).get("/v1/shards/0/log").text(), &hex::encode("not a replay"));
    assert!(site.servers[2].client().metric("umpire_undecodable_total") >= Some(1.0));
    site.audits_clean();
}

#[test]
fn a_replay_with_an_unknown_key_waits_for_a_newer_worker() {
    let mut site = Site::new(Mode::Split).start();
    site.folder.write("old-keys.json", site.folder.read("data/keys.json"));
    let keys = site.servers[1].arguments.iter_mut().find(|word| word.ends_with("keys.json")).unwrap();
    *keys = "old-keys.json".to_owned();
    site.run(&["keys", "rotate", "--data", "data"]).exits(0);
    site.restart();
    let mut player = site.veteran("ada");
    let start = player.start_rhythm();
    let submission = player.play(&start, Skill::Good);
    player.queue(&submission);
    site.servers[1].waits_to_log("waits for a newer worker");
    assert_eq!(
        (&player.session(&start)["status"], &player.session(&start)["payment"]),
        (&json!("open"), &Value::Null)
    );

    let _newer = site.server("newer").with(&["--roles", "worker"]).start();
    site.servers[1].stop();
    assert_eq!(player.receipt(&start)["payment"], "paid");
    assert_eq!(site.servers[2].client().metric("umpire_undecodable_total"), Some(0.0));
}

#[test]
fn a_replay_that_a_worker_held_is_paid_after_every_server_forgets_the_consumers_place() {
    let (mut site, mut cluster) = (Site::new(Mode::Alone), Nats::cluster());
    let replicated = ["--nats", &cluster[0].url(), "--replicas", "3"];
    site.servers = [("front", "gateway,worker"), ("data", "ledger")]
        .map(|(data, roles)| site.server(data).with(&replicated).with(&["--roles", roles]))
        .into();
    site.restart();
    let mut player = site.veteran("ada");
    let settled = player.play_rhythm();
    player.settle(&settled);
    let start = player.start_rhythm();
    let submission = player.play(&start, Skill::Good);
    let (streams, queue) = (Streams::of(&cluster[0]), Names(site.keys().ledger()).replays(0).0);
    assert!(streams.consumer(&queue).config.memory_storage);

    site.servers[1].stop();
    player.queue(&submission);
    wait_until("no worker has the replay", || streams.consumer(&queue).delivered.stream_sequence >= 2);
    site.kill();
    cluster.iter_mut().for_each(Nats::stop);
    cluster.iter_mut().for_each(Nats::restart);
    assert!(streams.consumer(&queue).delivered.stream_sequence < 2, "the consumer kept its place");

    site.restart();
    assert_eq!(player.receipt(&start)["payment"], "paid");
    assert_eq!(site.events("ada", "paid").len(), 2);
}
