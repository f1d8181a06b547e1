//! One player who does a great deal.

use std::{
    sync::atomic::{AtomicBool, Ordering},
    thread,
};

use serde_json::{Value, json};
use umpire_api::Role;

use crate::harness::{Mode, Player, Site, at_once};

const FREE_PLAY: &str = "[energy]\nstart_cost = 0\n[limits]\nrequests_per_second = 100_000\nburst = 100_000";

fn start(player: &Player, number: usize) -> crate::harness::Answer {
    player.try_start(json!({"request_id": number.to_string(), "game": "bubble"}))
}

fn give_up(player: &Player, start: &Value) {
    player.client.post("/v1/replays", &json!({"ticket": start["ticket"], "inputs": []})).ok();
}

fn grant_many(site: &Site, player: &str, name: &str, count: usize) {
    let backend = site.staff(Role::Backend);
    at_once(20, |thread| {
        for number in 0..count / 20 {
            let grant =
                json!({"request_id": format!("{name}-{thread}-{number}"), "reason": "a test", "coins": 1});
            backend.post(&format!("/v1/players/{player}/grants"), &grant).ok();
        }
    });
}

#[test]
fn at_most_1_000_sessions_are_open_and_every_start_is_still_told_from_its_repeat() {
    let mut site = Site::new(Mode::Alone).config(FREE_PLAY).start();
    let mut ada = site.player("ada");
    let starts = at_once(20, |thread| {
        (0..50).map(|number| start(&ada, 50 * thread + number).ok()).collect::<Vec<_>>()
    })
    .concat();
    start(&ada, 1_000).refused(409, "conflict");
    at_once(20, |thread| starts[50 * thread..][..10].iter().for_each(|start| give_up(&ada, start)));
    start(&ada, 1_000).ok();

    site.restart();
    for number in (0..1_000).step_by(25) {
        assert_eq!(start(&ada, number).ok(), starts[number]);
        ada.try_start(
            json!({"request_id": number.to_string(), "game": "wind", "setup": {"watch": "starter"}}),
        )
        .refused(409, "conflict");
    }
    assert_eq!(ada.standing()["open_sessions"].as_array().unwrap().len(), 801);
    site.audits_clean();
    ada.wait(86_400_001);
    assert_ne!(start(&ada, 505).ok()["session"], starts[505]["session"]);
}

#[test]
fn a_batch_is_undone_while_one_of_its_players_keeps_having_events() {
    let site = Site::new(Mode::Alone).start();
    grant_many(&site, "busy", "before", 3_000);
    site.folder.write("grants.csv", "player,xp\nbusy,5000\nquiet,5000");
    let granted =
        site.as_sam(&["grant", "--from", "grants.csv", "--new-players", "--reason", "oops", "--json"]);
    let batch = granted.exits(0).json()["batch"].take();
    let is_over = AtomicBool::new(false);
    let undo = thread::scope(|scope| {
        scope.spawn(|| {
            for round in (0..1_000).take_while(|_| !is_over.load(Ordering::Relaxed)) {
                grant_many(&site, "busy", &round.to_string(), 100);
            }
        });
        let undo = site.as_sam(&["undo", batch.as_str().unwrap()]);
        is_over.store(true, Ordering::Relaxed);
        undo
    });
    undo.exits(0).prints("2 changes undone");
    assert_eq!(["busy", "quiet"].map(|id| site.player(id).standing()["level"].take()), [1, 1]);
    site.audits_clean();
}

#[test]
fn a_players_page_reads_only_the_end_of_their_history() {
    let mut site = Site::new(Mode::Alone).start();
    grant_many(&site, "ada", "old", 20);
    site.as_sam(&["compact"]).exits(0);
    site.as_sam(&["note", "ada", "asked twice"]).exits(0);
    grant_many(&site, "ada", "new", 300);
    site.stop();
    // Any read of the older events now fails.
    std::fs::remove_dir_all(site.folder.path("data/archive")).unwrap();
    site.restart();
    site.as_sam(&["player", "ada"]).exits(0).prints("asked twice");
    site.as_sam(&["history", "ada", "--last", "2"])
        .exits(0)
        .prints("wallet: 319 coins")
        .prints("now holds 320 coins");
}
