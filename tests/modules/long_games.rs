//! The longest log that a studio's game can have, from the wire to the tools.

use serde_json::json;
use umpire_api::Role;
use umpire_core::{Claim, NamedInput, StateHash, Submission, TrailPoint};

use super::darts::scripted;
use crate::harness::{Mode, NOON, Site};

#[test]
fn fifty_thousand_inputs_with_a_full_trail_are_paid_and_can_be_looked_into() {
    let site =
        Site::new(Mode::Split).config("games.long.rewards = [{ per.score = 1, pay.coins = 1 }]").start();
    site.publish(scripted("long", "", "score += 1")).exits(0);
    let ada = site.client("ada", Role::Player);
    let start = ada.start_game("long", "one").ok();
    // With values this far apart, the log nearly reaches its limit in bytes too.
    let input =
        |number: u32| NamedInput::new(130 * number, "go", [("value", i64::from(number % 2) * 1_000_000_000)]);
    let point = |number: u32| {
        TrailPoint::new(130 * number, number + 1, Some(StateHash::of((number + 1).to_string().as_bytes())))
    };
    let submission = Submission {
        ticket: start["ticket"].as_str().unwrap().to_owned(),
        inputs: (0..50_000).map(input).collect(),
        claim: Some(Claim { score: 50_000, trail: Some((0..50_000).step_by(5).map(point).collect()) }),
    };
    let receipt = ada.at(NOON + 130 * 50_000).send("POST", "/v1/replays", &submission.to_compact()).ok();
    assert_eq!((&receipt["status"], &receipt["reward"]["coins"]), (&json!("verified"), &json!(50_000)));

    site.audits_clean();
    site.as_sam(&["history", "ada"]).exits(0).prints("50");
    site.as_sam(&["reverify"]).exits(0);
    site.folder
        .write("play.json", site.as_sam(&["replay", receipt["session"].as_str().unwrap()]).exits(0).bytes);
    site.run(&["verify", "play.json", "--strict-trail", "--module", "module"]).exits(0);
}
