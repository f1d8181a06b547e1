//! What the config lets each role do and give, and ending one person's access.

use std::time::Duration;

use serde_json::json;
use umpire_api::Role;

use super::scene::{HOUR, SAMPLE_POLICY, Scene};
use crate::harness::{Mode, NOON, Site, at_once, wait_until};

const LIMITS: &str = r#"
[assets.gems]
[roles.support]
may = ["read", "grant", "refund"]
per_grant = { coins = 100, gems = 5 }
per_day = { coins = 250 }
per_batch = { coins = 150 }
batch_size = 2
[roles.backend]
per_grant = { coins = 10 }
"#;

#[test]
fn the_sample_policy_gives_support_reports_and_no_download() {
    let Scene { site, .. } = &Scene::with(Mode::Split, SAMPLE_POLICY);
    let support = site.remote(Role::Support);
    for command in ["export", "backup all.backup", "reverify", "balances"] {
        site.ledger(&format!("{command} {support}")).exits(1).complains("lacks `download`");
    }
    site.staff(Role::Support).get("/v1/events").refused(403, "forbidden");
    let sums = |role| site.staff(role).get("/v1/shards/0/outline?since=4000000000000").ok()["earlier"].take();
    assert!(sums(Role::Support).is_null() && sums(Role::Admin).is_object());
    for report in ["stats --tz +09:00", "stats --json", "scan --json", "export --player ana"] {
        assert_eq!(
            site.ledger(&format!("{report} {support}")).exits(0).out,
            site.ledger(report).exits(0).out
        );
    }
    site.transfer("grants", "ana", "big", json!({"coins": 9_000_000_000_000_u64})).refused(403, "forbidden");

    site.ledger("grant ana --coins 9000000000000 --reason typo").exits(0);
    let last_grant = "umpire ledger export --player ana --kind granted | tail -1 | umpire ledger";
    let reversal = site.shell(&format!("{last_grant} reverse - --reason typo --json")).exits(0).json();
    site.shell(&format!("{last_grant} reinstate - --reason mine {support}"))
        .exits(1)
        .complains("at most 1000 coins");
    site.ledger(&format!("undo {} {support}", reversal["batch"])).exits(1).complains("only its own");
}

#[test]
fn a_days_limit_holds_over_shards_gateways_and_restarts() {
    let mut site = Site::new(Mode::Split).shards(3).config(LIMITS).start();
    let second = site.server("second").with(&["--roles", "gateway"]).start();
    let sam = site.client("sam", Role::Support);
    let grant = |client: &crate::harness::Client, player: usize, mut body: serde_json::Value| {
        body["request_id"] = "a".into();
        body["reason"] = "amends".into();
        client.post(&format!("/v1/players/p{player}/grants"), &body)
    };
    assert!(grant(&sam, 0, json!({"coins": 101})).refused(403, "forbidden").contains("at most 100 coins"));
    assert!(grant(&sam, 0, json!({"xp": 1})).refused(403, "forbidden").contains("don't name xp"));
    grant(&sam, 0, json!({"assets": {"GEMS": 3, "gems": 3}})).refused(403, "forbidden");

    let statuses = at_once(12, |player| {
        let mut client = sam.clone();
        if player % 2 == 0 {
            client.url = second.url();
        }
        grant(&client, player, json!({"coins": 60})).status
    });
    assert_eq!(statuses.iter().filter(|&&status| status == 200).count(), 4, "{statuses:?}");
    site.restart();
    let paid = statuses.iter().position(|&status| status == 200).unwrap();
    assert!(grant(&sam, paid, json!({"coins": 60})).header("umpire-repeat").is_some());
    assert!(grant(&sam, 20, json!({"coins": 11})).refused(403, "forbidden").contains("has used 240"));
    grant(&sam, 20, json!({"coins": 10})).ok();
    grant(&site.client("kim", Role::Support), 21, json!({"coins": 100})).ok();
    grant(&sam.at(NOON + 12 * HOUR), 22, json!({"coins": 100})).ok();

    let give = json!({"request_id": "t", "reason": "a pack", "give": {"coins": 11}});
    site.staff(Role::Backend).post("/v1/players/p0/transactions", &give).refused(403, "forbidden");
    site.audits_clean();
}

#[test]
fn a_batch_past_a_limit_is_refused_before_any_of_it_is_made() {
    let site = Site::new(Mode::Alone).shards(2).config(LIMITS).start();
    for player in ["a", "b", "c"] {
        site.player(player).start_wind();
    }
    let support = site.remote(Role::Support);
    let before = site.heads();
    for (rows, complaint) in [
        ("a,101", "in one grant"),
        ("a,100\nb,51", "150 coins in one batch"),
        ("a,1\nb,1\nc,1", "2 grants or corrections"),
    ] {
        site.grant_file(format!("player,coins\n{rows}"), &support).exits(1).complains(complaint);
    }
    let refunds = format!("umpire ledger sessions | umpire ledger refund - --reason outage {support}");
    site.shell(&refunds).exits(1).complains("nothing was changed");
    assert_eq!(site.heads(), before);

    // The service counts too, for a program that doesn't ask first.
    let send = |player| {
        let rows = [json!({"player": player, "give": {"coins": 100}})];
        let body = json!({"batch": "b0000000000000001", "request_id": "r", "reason": "outage", "rows": rows});
        site.staff(Role::Support).post("/v1/grants", &body)
    };
    send("a").ok();
    assert_eq!(send("a").ok()["rows"][0]["status"], "repeat");
    send("b").refused(403, "forbidden");
}

#[test]
fn a_misspelt_right_stops_the_service_and_a_misspelt_limit_warns() {
    let site = Site::new(Mode::Alone).config("[roles.support]\nmay = [\"raed\"]");
    site.run(&["config", "umpire.toml"]).exits(2).complains("line 2: roles.support.may");
    let site = site.config("[roles.support]\nper_day = { coin = 5 }");
    site.run(&["config", "umpire.toml"]).exits(0).complains("roles.support.per_day.coin");
}

#[test]
fn a_revoked_persons_tokens_end_at_every_gateway_and_nobody_elses_do() {
    let mut site = Site::new(Mode::Nats).shards(2);
    site.servers =
        ["0", "1"].map(|own| site.server(&format!("data{own}")).with(&["--own", own]).start()).into();
    let at = |client: &crate::harness::Client, server: usize| {
        let mut client = client.clone();
        client.url = site.servers[server].url();
        client
    };
    let (kim, namesake) = (site.client("kim", Role::Support), site.player("kim"));
    let far = at(&kim, 1);
    far.get("/v1/ledger").ok();
    site.as_sam(&["staff", "revoke", "kim", "--reason", "left"]).exits(0).complains("Check the spelling");
    assert!(kim.get("/v1/ledger").refused(401, "unauthorized").contains("revoked"));
    wait_until("the other gateway still takes the token", || far.get("/v1/ledger").status == 401);
    namesake.start_wind();
    let staff = site.as_sam(&["staff", "list", "--json"]).exits(0).json_lines();
    assert_eq!((&staff[0]["revocation"]["by"], &staff[1]["last_change"]), (&json!("sam"), &json!("revoked")));

    let rehired =
        far.bearing(&site.keys().token(&"kim".parse().unwrap(), Role::Support, Duration::from_secs(600)));
    site.servers[0].kill();
    site.servers[1].restart();
    far.get("/v1/ledger").refused(401, "unauthorized");
    rehired.get("/v1/ledger").ok();
}

#[test]
fn a_revocation_survives_a_restore_to_other_shards() {
    let mut site = Site::new(Mode::Alone).shards(3).start();
    let token = site.token("kim", Role::Admin);
    site.ledger("staff revoke kim --reason left").exits(0);
    site.ledger("backup all.backup").exits(0);
    site.stop();
    site.run(&["ledger", "restore", "all.backup", "--data", "moved", "--shards", "2"]).exits(0);
    assert_eq!(site.ledger("export --kind revoked --data moved").exits(0).json_lines().len(), 2);
    let server = site.shards(2);
    let moved = server.server("moved").start();
    moved.client().bearing(&token).get("/v1/ledger").refused(401, "unauthorized");
}
