//! Metrics and logs.

use serde_json::Value;
use umpire_api::Role;
use umpire_core::Claim;
use umpire_games::bots::Skill;

use crate::harness::{Mode, Site, wait_until};

#[test]
fn metrics_count_what_was_committed_once() {
    let site = Site::new(Mode::Alone).start();
    let mut player = site.veteran("ada");
    let (honest, mut raised) = (player.play_rhythm(), player.play_rhythm());
    raised.claim = Some(Claim::new(9_999_999));
    let receipts = [&honest, &honest, &raised].map(|submission| player.settle(submission));
    player.client.get("/v1/players/bob").refused(403, "forbidden");

    let expected = [
        (r#"umpire_verdicts_total{game="rhythm",status="verified",reason="none"}"#, 1.0),
        (r#"umpire_verdicts_total{game="rhythm",status="rejected",reason="score_mismatch"}"#, 1.0),
        (r#"umpire_rewards_total{currency="coins"}"#, receipts[0]["reward"]["coins"].as_f64().unwrap()),
        (r#"umpire_refusals_total{code="forbidden"}"#, 1.0),
        (r#"umpire_request_seconds_count{route="submit"}"#, 3.0),
        ("umpire_commit_seconds_count", 5.0),
        (r#"umpire_shard_up{shard="0"}"#, 1.0),
        (r#"umpire_queue_depth{shard="0"}"#, 0.0),
    ];
    for (series, value) in expected {
        assert_eq!(player.client.metric(series), Some(value), "{series}");
    }
}

#[test]
fn metrics_show_a_backlog_growing_old() {
    let mut site = Site::new(Mode::Split).start();
    let mut player = site.veteran("ada");
    let submission = player.play_rhythm();
    site.servers[1].stop();
    player.queue(&submission);
    let age = r#"umpire_queue_age_seconds{shard="0"}"#;
    wait_until("the backlog has no age", || {
        player.client.metric(age).is_some_and(|age| (1.0..600.0).contains(&age))
    });
    site.servers[1].restart();
    wait_until("the backlog stays", || player.client.metric(age) == Some(0.0));
}

#[test]
fn json_logs_at_debug_level_hold_no_token_key_or_hidden_seed() {
    let mut site = Site::new(Mode::Nats);
    site.servers.push(site.server("data").with(&["--log-format", "json", "--log-level", "debug"]).start());
    let (mut player, token) = (site.veteran("ada"), site.token("ada", Role::Player));
    player.client = player.client.bearing(&token);
    let start = player.start_rhythm();
    let submission = player.play(&start, Skill::Good);
    let receipt = player.settle(&submission);
    player
        .client
        .bearing(&format!("{token}x"))
        .get(&format!("/v1/me?token={token}"))
        .refused(401, "unauthorized");
    player.client.get(&format!("/v1/sessions/{token}")).refused(404, "not_found");
    site.run(&["keys", "rotate", "--data", "data"]).exits(0);
    site.servers[0].waits_to_log("read the keys file again");
    let keys = site.folder.read("data/keys.json");
    site.folder.write("data/keys.json", keys.replace("secret\":", "secret\""));
    site.servers[0].waits_to_log("the old keys stay");
    site.stop();

    let log = site.servers[0].log();
    let lines: Vec<Value> = log.lines().map(|line| serde_json::from_str(line).expect(line)).collect();
    assert!(lines.iter().any(|line| line["level"] == "DEBUG" && line["route"] == "submit"));
    let mut secrets: Vec<_> = keys.split('"').filter(|word| word.len() == 64).collect();
    assert_eq!(secrets.len(), 4);
    secrets.extend([
        token.rsplit('.').next().unwrap(),
        &start.ticket,
        receipt["hidden_seed"].as_str().unwrap(),
    ]);
    for secret in secrets {
        assert!(!log.contains(&secret[..16]), "{secret} is in:\n{log}");
    }
}
