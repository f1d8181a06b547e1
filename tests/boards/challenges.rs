//! Challenges: one seed, one version, a fee and a number of attempts.

use serde_json::json;

use super::race::{DAILY, DAY, MONDAY, RACE, site};
use crate::harness::{Mode, Site, assert_has, at_once};

const CHALLENGE: &str = r#"
setup = { size = 4 }
same_seed = true
attempts = 2
cost = { gems = 3 }
[boards.plain]
game = "race"
rank_by = ["score"]
period = "week"
[games.race]
cost = { gems = 1 }
"#;

fn funded(mode: Mode) -> Site {
    let site = site(mode, 3, &format!("{DAILY}{CHALLENGE}"));
    for player in ["ada", "bob"] {
        let grant = json!({"request_id": "gems", "reason": "a test", "assets": {"gems": 50}});
        site.admin(MONDAY).post(&format!("/v1/players/{player}/grants"), &grant).ok();
    }
    site
}

#[test]
fn everybody_gets_the_periods_seed_setup_and_version_through_a_new_key_and_a_restart() {
    let mut site = funded(Mode::Split);
    let attempt = json!({"board": "daily", "setup": {"size": 9}, "seed": "11".repeat(32)});
    let first = site.racer("ada", MONDAY).start_race(attempt.clone()).ok();
    assert_eq!(
        (&first["setup"], &first["board"], &first["cost"]),
        (&json!({"size": 4}), &json!("daily"), &json!({"gems": 4}))
    );
    assert_ne!(first["seed"], attempt["seed"]);

    site.publish_race(&format!("{RACE}// The second version.\n"));
    site.run(&["keys", "rotate", "--data", "data"]).exits(0);
    site.restart();
    let bob = site.racer("bob", MONDAY + DAY - 1);
    let second = bob.start_race(json!({"board": "daily"})).ok();
    assert_eq!((&second["seed"], &second["rules"]), (&first["seed"], &json!(1)));
    assert_ne!(second["commitment"], first["commitment"]);
    assert_has(
        &bob.start_race(json!({"board": "daily", "rules": 2})).refused(400, "unsupported_rules"),
        "version 1",
    );

    let tomorrow = bob.at(MONDAY + DAY);
    tomorrow.start_race(json!({"board": "daily", "rules": 1})).refused(400, "unsupported_rules");
    let next = tomorrow.start_race(json!({"board": "daily"})).ok();
    assert_ne!(next["seed"], first["seed"]);
    assert_eq!(next["rules"], 2);
}

#[test]
fn attempts_are_counted_and_paid_for_once_and_count_on_no_other_board() {
    let site = funded(Mode::Alone);
    let ada = site.racer("ada", MONDAY + 1_000);
    let left = || ada.get("/v1/boards").ok()["items"][0]["attempts_left"].clone();
    assert_eq!(left(), 2);
    let retry = json!({"board": "daily", "request_id": "same"});
    let first = ada.start_race(retry.clone()).ok();
    assert_eq!(ada.at(MONDAY + DAY).start_race(retry).ok(), first);
    let racing = at_once(6, |_| ada.start_race(json!({"board": "daily"})));
    assert_eq!(racing.iter().filter(|answer| answer.status == 200).count(), 1);
    let refused = ada.start_race(json!({"board": "daily"}));
    assert_has(&refused.refused(409, "cooldown"), "2 attempts");
    assert_eq!((refused.header("retry-after"), left()), (Some("86399"), json!(0)));
    assert_eq!(site.holdings("gems", ["ada"]), [42]);

    let session = ada.finish(&first, [5, 0, 0]);
    site.racer("bob", MONDAY).race([9, 0, 0]);
    let admin = site.admin(MONDAY + 2_000);
    assert_eq!(
        (admin.order("daily"), admin.order("plain")),
        (vec!["ada".to_owned()], vec!["bob".to_owned()])
    );

    admin.correct(&session, "refund").ok();
    assert_eq!((left(), site.holdings("gems", ["ada"])), (json!(1), [46]));
    let poor = site.racer("poor", MONDAY);
    poor.start_race(json!({"board": "daily"})).refused(409, "insufficient_funds");
    assert_eq!(poor.get("/v1/boards").ok()["items"][0]["attempts_left"], 2);
    assert_has(&ada.start_race(json!({"board": "dayly"})).refused(404, "not_found"), "dayly");
}

#[test]
fn no_play_on_a_shared_seed_is_shown_until_its_period_has_closed() {
    let site = funded(Mode::Alone);
    let ada = site.racer("ada", MONDAY);
    let session = ada.finish(&ada.start_race(json!({"board": "daily"})).ok(), [5, 0, 0]);
    let bob = site.racer("bob", MONDAY + 2 * DAY);
    let watch = |board: &str| bob.get(&format!("/v1/boards/{board}/replays/{session}"));
    assert_has(&watch("daily").refused(403, "forbidden"), "once it has closed");
    watch("plain").refused(404, "not_found");
    site.admin(MONDAY + 2 * DAY).close("daily");
    assert_eq!(watch("daily").ok()["inputs"][0]["score"], 5);
}

#[test]
fn a_challenge_that_sums_takes_no_fee_for_practice() {
    let config = "games.race = { rewarded_plays = 1 }
        boards.sums = { game = 'race', rank_by = ['score'], period = 'day', keep = 'sum', attempts = 3 }";
    let site = super::race::site(Mode::Alone, 1, config);
    let ada = site.racer("ada", MONDAY);
    ada.start_race(json!({"board": "sums"})).ok();
    let refusal =
        ada.once("POST", "/v1/sessions", br#"{"request_id": "b", "game": "race", "board": "sums"}"#).unwrap();
    assert_eq!(refusal.json()["code"], "cooldown");
    assert!(refusal.text().contains("would be practice"));
}
