//! What must happen once, and commands that must not claim a success.

use serde_json::{Value, json};
use umpire_api::Role;
use umpire_games::bots::Skill;

use crate::harness::{Mode, Player, Site};

const ONLY_FIRST_CLEARS: &str = "[bubble]\ncoins = [1, 1, 1]\nfirst_clear = [100, 100, 100]\n[day]\nrewarded_plays = 9\nfree_plays = 9\n\
    [[games.bubble.rewards]]\nonce = true\npay = { cash_cents = 7 }";

/// Plays the same first levels each time, and returns the receipt.
fn clear(player: &mut Player) -> Value {
    let start = player.start(json!({"game": "bubble", "seed": crate::harness::cli::SEED}));
    let submission = player.play(&start, Skill::Perfect);
    player.settle(&submission)
}

#[test]
fn a_once_only_reward_that_was_earned_again_is_not_paid_twice_by_a_reinstatement() {
    let site = Site::new(Mode::Alone).config(ONLY_FIRST_CLEARS).start();
    let mut ada = site.player("ada");
    let correct = |words: &[&str], receipt: &Value| {
        site.as_sam(&[words, &[receipt["session"].as_str().unwrap(), "--reason", "a test"]].concat())
            .exits(0);
        let wallet = site.player("ada").standing();
        [wallet["coins"].as_i64().unwrap(), wallet["cash_cents"].as_i64().unwrap()]
    };
    let first = clear(&mut ada);
    let levels = first["reward"]["coins"].as_i64().unwrap() / 101;
    assert!(levels > 0);
    correct(&["reverse", "--with-unlocks"], &first);
    let second = clear(&mut ada);
    assert_eq!(correct(&["reinstate"], &first), [102 * levels, 7]);

    // The second holds the once-only rewards, so taking it back frees them, and returning it pays them again.
    assert_eq!(correct(&["reverse", "--with-unlocks"], &second), [levels, 0]);
    assert_eq!(correct(&["reinstate"], &second), [102 * levels, 7]);
    site.audits_clean();
}

#[test]
fn a_change_that_is_sent_again_with_its_request_id_gets_the_first_answer() {
    for mode in [Mode::Alone, Mode::Split] {
        let mut site = Site::new(mode).start();
        let session = clear(&mut site.player("ada"))["session"].take();
        let corrections = format!("/v1/sessions/{}/corrections", session.as_str().unwrap());
        let changes = [
            ("/v1/players/ada/notes", json!({"request_id": "1", "text": "called us"})),
            ("/v1/players/ada/freeze", json!({"request_id": "2", "frozen": true, "reason": "a"})),
            ("/v1/players/ada/freeze", json!({"request_id": "3", "frozen": false, "reason": "a"})),
            (
                &corrections,
                json!({"request_id": "4", "correction": "reverse", "with_unlocks": true, "reason": "a"}),
            ),
            (&corrections, json!({"request_id": "5", "correction": "reinstate", "reason": "a"})),
        ];
        let admin = site.staff(Role::Admin);
        let first = changes.each_ref().map(|(path, body)| admin.post(path, body).ok());
        site.restart();
        let heads = site.heads();
        assert_eq!(changes.each_ref().map(|(path, body)| admin.post(path, body).ok()), first);
        admin
            .post("/v1/players/ada/notes", &json!({"request_id": "1", "text": "wrote"}))
            .refused(409, "conflict");
        assert_eq!(site.heads(), heads);
        site.audits_clean();
    }
}

#[test]
fn a_closed_pipe_does_not_turn_a_failure_into_a_success() {
    let mut site = Site::new(Mode::Alone).start();
    site.transfer("grants", "ada", "order", json!({"coins": 1})).ok();
    site.stop();
    std::fs::remove_file(site.folder.path("data/shard-0/head")).unwrap();
    for words in [&["salvage", "--to", "saved"][..], &["backup", "-"]] {
        let (reader, writer) = std::io::pipe().unwrap();
        drop(reader);
        let mut command = site
            .folder
            .command(crate::harness::cli::UMPIRE, &[&["ledger", "--data", "data"], words].concat());
        assert_eq!(command.stdout(writer).output().unwrap().status.code(), Some(1), "{words:?}");
    }
}

#[test]
fn revoking_a_name_in_the_wrong_case_fails() {
    let site = Site::new(Mode::Alone).start();
    site.transfer("grants", "ada", "order", json!({"coins": 1})).ok();
    for _ in 0..2 {
        site.as_sam(&["staff", "revoke", "Backend", "--reason", "leaked"]).exits(1).complains("still work");
    }
}
