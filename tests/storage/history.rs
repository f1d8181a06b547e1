//! Old replays that are dropped, and reports on one stretch of time.

use serde_json::json;
use umpire_api::Role;

use crate::harness::{Mode, NOON, Site, player_path};

const HOUR: i64 = 3_600_000;

#[test]
fn old_inputs_are_dropped_and_their_receipts_stay() {
    let site = Site::new(Mode::Alone).config("[retention]\nreplay_days = 30").start();
    let [(old, submission, receipt), (_, _, recent)] = [("old", 40), ("recent", 20)].map(|(id, days)| {
        site.veteran(id);
        let mut player = site.player(id);
        player.wait(umpire_service::now() - NOON - days * 24 * HOUR);
        let submission = player.play_rhythm();
        let receipt = player.settle(&submission);
        (player, submission, receipt)
    });
    let session = receipt["session"].as_str().unwrap();
    site.as_sam(&["compact"]).exits(0).prints("dropped 1 old replay");
    site.as_sam(&["compact"]).exits(0).prints("dropped 0 old replays");

    assert_eq!(old.settle(&submission), receipt);
    site.as_sam(&["session", session]).exits(0).prints("verified");
    site.as_sam(&["report", session, "-o", "-"]).exits(1).complains("no longer kept");
    site.as_sam(&["report", recent["session"].as_str().unwrap(), "-o", "-"]).exits(0);
    site.as_sam(&["reverify"]).exits(0);
    site.audits_clean();
}

#[test]
fn an_hours_report_reads_that_hour_even_after_an_event_from_the_future() {
    let mut site = Site::new(Mode::Alone).start();
    let backend = site.staff(Role::Backend);
    let grant = |number: i64, at: i64| {
        let body = json!({"request_id": number.to_string(), "reason": "a test", "coins": 1});
        backend
            .at(at)
            .post(&format!("{}/grants", player_path(&format!("player-{}", number % 7))), &body)
            .ok();
    };
    grant(-1, NOON + 10_000 * HOUR);
    (0..1_100).for_each(|number| grant(number, NOON + number * HOUR / 10));
    site.as_sam(&["compact"]).exits(0);

    let [since, until] = [105, 106].map(|hour| (NOON + hour * HOUR).to_string());
    let exported = site.as_sam(&["export", "--since", &since, "--until", &until]).exits(0).json_lines();
    assert_eq!(exported.len(), 10);
    let outline =
        site.staff(Role::Admin).get(&format!("/v1/shards/0/outline?since={since}&until={until}")).ok();
    let events = |head: &serde_json::Value| head["events"].as_u64().unwrap();
    let stretches = outline["stretches"].as_array().unwrap().iter();
    let read: u64 = stretches.map(|stretch| events(&stretch["to"]) - events(&stretch["from"])).sum();
    assert!((10..400).contains(&read), "{outline}");

    // The opening balance comes from the index, which a crash makes the shard fold again.
    let coins = |site: &Site| {
        let report =
            site.as_sam(&["balances", "--json", "--since", &since, "--until", &until]).exits(0).json();
        ["opening", "closing"].map(|side| report["currencies"][0][side].as_u64().unwrap())
    };
    assert_eq!(coins(&site), [1_050, 1_060]);
    grant(1_100, NOON);
    site.restart();
    assert_eq!(coins(&site), [1_051, 1_061]);
    site.audits_clean();
}
