//! `GET /v1/events`, and `export --follow`.

use std::{
    io::{BufRead, BufReader},
    process::Stdio,
    thread,
};

use serde_json::{Value, json};
use umpire_api::Role;

use crate::harness::{Answer, Mode, Site, assert_has, cli::UMPIRE, eventually};

fn page(site: &Site, query: &str) -> Answer {
    site.staff(Role::Backend).once("GET", &format!("/v1/events?{query}"), &[]).unwrap()
}

/// Reads until there is no more, and moves the cursor.
fn drain(site: &Site, cursor: &mut String, kind: &str) -> Vec<Value> {
    let mut events = Vec::new();
    loop {
        let page = site.staff(Role::Backend).get(&format!("/v1/events?kind={kind}&cursor={cursor}")).ok();
        *cursor = page["next"].as_str().unwrap().to_owned();
        match page["items"].as_array().unwrap() {
            items if items.is_empty() => return events,
            items => events.extend(items.clone()),
        }
    }
}

fn grant_to_all(site: &Site, request_id: &str) {
    for player in 0..12 {
        site.transfer("grants", &format!("player-{player}"), request_id, json!({"coins": 1})).ok();
    }
}

#[test]
fn one_cursor_gives_what_export_prints_through_restarts_and_archiving() {
    for mode in [Mode::Alone, Mode::Split] {
        let mut site = Site::new(mode).shards(3).start();
        let mut cursor = String::new();
        grant_to_all(&site, "first");
        let mut events = drain(&site, &mut cursor, "");
        grant_to_all(&site, "second");
        site.as_sam(&["compact"]).exits(0);
        site.restart();
        grant_to_all(&site, "third");
        events.extend(drain(&site, &mut cursor, ""));
        events.sort_by_key(|event| event["shard"].as_u64());
        assert_eq!(events, site.as_sam(&["export"]).exits(0).json_lines());

        assert_eq!(drain(&site, &mut String::new(), "granted,Paid").len(), 36);
        assert_eq!(drain(&site, &mut "now".to_owned(), ""), [] as [Value; 0]);
        assert_has(&page(&site, "kind=payed").refused(400, "malformed"), "paid");
        page(&site, "cursor=17").refused(400, "malformed");
    }
}

#[test]
fn a_reader_waits_for_the_next_event_of_its_kind() {
    let site = Site::new(Mode::Split).shards(2).start();
    let now = page(&site, "cursor=now").ok()["next"].as_str().unwrap().to_owned();
    let waited = thread::scope(|scope| {
        let reader = scope.spawn(|| page(&site, &format!("wait=30&kind=spent&cursor={now}")).ok());
        site.transfer("grants", "ada", "in", json!({"coins": 2})).ok();
        site.transfer("spends", "ada", "out", json!({"coins": 1})).ok();
        reader.join().unwrap()
    });
    assert_eq!(waited["items"][0]["request_id"], "out");
    assert_eq!(page(&site, "wait=1&cursor=now").ok()["items"], json!([]));
}

#[test]
fn a_shard_that_is_down_is_waited_for_and_never_skipped() {
    let mut site = Site::new(Mode::Nats).shards(2);
    site.servers =
        ["0", "1"].map(|shard| site.server(&format!("data-{shard}")).with(&["--own", shard]).start()).into();
    grant_to_all(&site, "first");
    site.servers[1].kill();
    let partial =
        eventually(|| Some(page(&site, "kind=granted")).filter(|it| it.status == 200).ok_or(String::new()))
            .ok();
    let (early, mut cursor) =
        (partial["items"].as_array().unwrap(), partial["next"].as_str().unwrap().to_owned());
    assert!(early.iter().all(|event| event["shard"] == 0));
    page(&site, &format!("kind=granted&cursor={cursor}")).unavailable();
    page(&site, "cursor=now").unavailable();

    // Another process takes it over, with an empty disk.
    site.servers[1] = site.server("data-2").with(&["--own", "1"]).start();
    assert_eq!(early.len() + drain(&site, &mut cursor, "granted").len(), 12);
}

#[test]
fn a_cursor_from_another_history_is_refused_by_name() {
    let mut site = Site::new(Mode::Alone).shards(2).start();
    site.as_sam(&["backup", "early.backup"]).exits(0);
    grant_to_all(&site, "first");
    site.as_sam(&["backup", "late.backup"]).exits(0);
    let mut cursor = String::new();
    drain(&site, &mut cursor, "");
    for (backup, shards, is_honoured) in [("late", 2, true), ("early", 2, false), ("late", 3, false)] {
        let data = format!("{backup}-{shards}");
        site.run(&[
            "ledger",
            "restore",
            &format!("{backup}.backup"),
            "--data",
            &data,
            "--shards",
            &shards.to_string(),
        ])
        .exits(0);
        site = site.shards(shards);
        site.servers = vec![site.server(&data).start()];
        // Once the new history is longer than the old, only the hashes can tell them apart.
        for request_id in ["second", "third"] {
            let answer = page(&site, &format!("cursor={cursor}"));
            if is_honoured {
                drop(answer.ok())
            } else {
                drop(answer.refused(410, "stale_cursor"))
            }
            grant_to_all(&site, request_id);
            grant_to_all(&site, &request_id.repeat(2));
        }
    }
}

#[test]
fn export_follows_the_feed_through_a_restart() {
    let mut site = Site::new(Mode::Alone).start();
    site.transfer("grants", "ada", "before", json!({"coins": 1})).ok();
    let (url, token) = (site.url(), site.token("shop", Role::Backend));
    let arguments = [
        "120", UMPIRE, "ledger", "--url", &url, "--token", &token, "export", "--follow", "--kind", "granted",
    ];
    let mut follower = site
        .folder
        .command("timeout", &arguments)
        .stdout(Stdio::piped())
        .stderr(Stdio::null())
        .spawn()
        .unwrap();
    let mut lines = BufReader::new(follower.stdout.take().unwrap()).lines();
    assert_has(&lines.next().unwrap().unwrap(), "before");
    site.restart();
    site.transfer("grants", "ada", "after", json!({"coins": 1})).ok();
    assert_has(&lines.next().unwrap().unwrap(), "after");
    // It ends at the first event that it can't print.
    drop(lines);
    site.transfer("grants", "ada", "last", json!({"coins": 1})).ok();
    assert_eq!(follower.wait().unwrap().code(), Some(0), "124 means that it had to be stopped");
}

#[test]
fn a_page_is_small_however_large_a_commit_is_and_its_cursor_misses_nothing() {
    let site = Site::new(Mode::Alone).shards(2).start();
    let rows: String = (0..3_000).map(|number| format!("player-{number},1\n")).collect();
    site.folder.write("grants.csv", format!("player,coins\n{rows}"));
    site.as_sam(&["grant", "--from", "grants.csv", "--new-players", "--reason", &"long ".repeat(50)])
        .exits(0);
    let mut players = Vec::new();
    let mut cursor = String::new();
    loop {
        let answer = page(&site, &format!("kind=granted&cursor={cursor}"));
        assert!(answer.bytes.len() < 300 << 10, "a page of {} bytes", answer.bytes.len());
        let page = answer.ok();
        let Some(items) = page["items"].as_array().filter(|items| !items.is_empty()) else { break };
        players.extend(items.iter().map(|item| item["player"].to_string()));
        cursor = page["next"].as_str().unwrap().to_owned();
    }
    assert_eq!(players.len(), 3_000);
    assert_eq!(std::collections::BTreeSet::from_iter(players).len(), 3_000);
}
