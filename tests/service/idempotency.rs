//! Sending a `request_id` again charges nothing, and is answered as before.

use serde_json::json;
use umpire_games::bots::Skill;

use crate::harness::{Mode, Site, at_once};

#[test]
fn a_repeated_start_gets_the_first_answer_for_the_tickets_life() {
    let mut site = Site::new(Mode::Alone).start();
    let mut player = site.player("ada");
    let request = json!({"request_id": "a", "game": "bubble"});
    let starts = at_once(8, |_| player.start(request.clone()));
    assert!(starts.iter().all(|start| *start == starts[0]));
    let submission = player.play(&starts[0], Skill::Perfect);
    assert_eq!(player.settle(&submission)["status"], "verified");
    site.kill();
    site.restart();

    player.client.now = Some(starts[0].expires_at);
    assert_eq!(player.start(request.clone()), starts[0]);
    player
        .try_start(json!({"request_id": "a", "game": "wind", "setup": {"watch": "starter"}}))
        .refused(409, "conflict");
    assert_eq!(site.events("ada", "started").len(), 1);
    assert_ne!(site.player("bob").start(request.clone()).session, starts[0].session);
    player.wait(1);
    assert_ne!(player.start(request).session, starts[0].session);
}

#[test]
fn a_repeated_grant_or_spend_gets_the_first_answer_for_good() {
    for mode in [Mode::Alone, Mode::Split] {
        let mut site = Site::new(mode).start();
        let transfers = [("grants", 100, 100), ("spends", 30, 70)];
        let firsts = transfers.map(|(kind, coins, balance)| {
            let answers = at_once(8, |_| site.transfer(kind, "ada", kind, json!({"coins": coins})));
            assert!(answers.iter().all(|answer| answer.ok() == answers[0].ok()));
            assert!(answers.iter().filter(|answer| answer.header("umpire-repeat").is_none()).count() <= 1);
            assert_eq!(answers[0].ok()["coins"], balance);
            answers[0].ok()
        });
        // A refusal isn't remembered, so its id can be used again.
        site.transfer("spends", "ada", "rest", json!({"coins": 71})).refused(409, "insufficient_funds");
        site.transfer("spends", "ada", "rest", json!({"coins": 70})).ok();
        site = site.config("[energy]\nmax = 80");
        site.restart();

        let heads = site.heads();
        let years_later = site.staff(umpire_api::Role::Admin).at(4_000_000_000_000);
        for ((kind, coins, _), first) in transfers.into_iter().zip(firsts) {
            let request = json!({"request_id": kind, "reason": "a test", "coins": coins});
            let again = years_later.post(&format!("/v1/players/ada/{kind}"), &request);
            assert_eq!((again.ok(), again.header("umpire-repeat")), (first, Some("true")));
            site.transfer(kind, "ada", kind, json!({"coins": 1})).refused(409, "conflict");
        }
        site.transfer("spends", "ada", "grants", json!({"coins": 100})).refused(409, "conflict");
        assert_eq!(site.heads(), heads);
    }
}

#[test]
fn the_first_replay_is_final() {
    let site = Site::new(Mode::Nats).start();
    let mut player = site.veteran("ada");
    let start = player.start_rhythm();
    let (mut first, better) = (player.play(&start, Skill::Poor), player.play(&start, Skill::Perfect));
    let receipt = player.settle(&first);
    player.submit(&better).refused(409, "conflict");
    first.claim = better.claim;
    assert_eq!((player.settle(&first), player.session(&start)), (receipt.clone(), receipt));
}
