//! What players and staff see of a board, and what retention keeps of it.

use serde_json::json;
use umpire_api::Role;

use super::race::{DAILY, DAY, MONDAY, RACE, site};
use crate::harness::{Mode, Site, assert_has, player_path};

#[test]
fn players_see_names_and_replays_and_never_an_id() {
    let mut site = site(Mode::Alone, 3, DAILY);
    let [best, _] = site.scores(MONDAY, [("secret,one", 9), ("secret-two", 5)]);
    let bob = site.racer("bob", MONDAY + 9);
    let made_up = bob.board("daily")["items"][1]["name"].clone();
    let backend = site.staff(Role::Backend);
    let name = |body| backend.post(&format!("{}/name", player_path("secret,one")), &body);
    name(json!({"name": "First", "request_id": "1"})).ok();
    name(json!({"name": " <b>=Zoë\u{202e} "})).ok();
    name(json!({"name": "First", "request_id": "1"})).ok();
    for bad in ["", "a\nb", &"x".repeat(65)] {
        assert_has(&name(json!({"name": bad})).refused(400, "malformed"), "`name`");
    }
    site.restart();
    let page = bob.board("daily");
    assert_eq!((&page["items"][0]["name"], &page["items"][1]["name"]), (&json!("<b>=Zoë\u{202e}"), &made_up));
    assert!(
        !site
            .as_sam(&["--now", "2091-01-01 12:00", "board", "show", "daily"])
            .exits(0)
            .prints("secret,one")
            .out
            .contains('\u{202e}')
    );

    let friends = bob.board("daily?players=secret%2Cone&players=");
    assert_eq!(friends["items"].as_array().unwrap().len(), 1);
    let path = format!("/v1/boards/daily/replays/{best}");
    let replay = bob.get(&path).ok();
    for seen in [&page, &friends, &replay, &bob.get("/v1/boards").ok()] {
        assert!(!seen.to_string().contains("secret"), "{seen}");
    }
    site.folder.write("replay.json", replay.to_string());
    site.folder.write("race.js", RACE);
    site.run(&["verify", "replay.json", "--module", "race.js"]).exits(0).prints("score 9");

    let admin = site.admin(MONDAY + 9);
    admin.set_frozen("secret,one", true, None).ok();
    bob.get(&path).refused(404, "not_found");
    admin.erase_player("secret,one");
    site.as_sam(&["compact"]).exits(0);
    assert!(!site.as_sam(&["export"]).exits(0).out.contains("Zoë"));
    assert_eq!(bob.board("daily")["total"], 1);
}

#[test]
fn verify_plays_every_play_behind_an_entry_again() {
    let site = site(Mode::Alone, 2, &format!("{DAILY}keep = 'sum'"));
    site.scores(MONDAY, [("a", 1), ("a", 2), ("b", 2)]);
    let rejected = site.racer("b", MONDAY + 9).misclaim([4, 0, 0]);
    site.admin(MONDAY + 9).correct(&rejected, "accept").ok();
    let board = |more: &[&str]| site.as_sam(&[&["--now", "2091-01-01 12:00", "board"], more].concat());
    board(&["verify", "daily"]).exits(0).prints("2 players again: 0 differences");
    board(&["list"]).exits(0).prints("rank 1: 100 gems; ranks 2 to 3: 20 gems, 1 medals");
    let shown = board(&["show", "daily", "--json"]).exits(0).json_lines();
    assert_eq!(
        json!([shown[0]["player"], shown[0]["values"], shown[1]["values"]]),
        json!(["b", {"score": 6}, {"score": 3}])
    );
    board(&["show", "weekly"]).exits(1).complains("weekly");
}

#[test]
fn verify_finds_rules_that_no_longer_give_an_entrys_values() {
    let site = Site::new(Mode::Alone).config(&format!("rules.engine = 'node'\n{DAILY}")).start();
    // QuickJS words this error in another way than V8.
    site.publish_race(&RACE.replace(
        "facts = { score,",
        "try { null.x } catch (error) { score = error.message.length }; facts = { score,",
    ));
    site.scores(MONDAY, [("a", 1)]);
    let mut verify = site.folder.command(
        crate::harness::cli::UMPIRE,
        &["ledger", "--data", "data", "--now", "2091-01-01 12:00", "board", "verify", "daily"],
    );
    crate::harness::cli::Run::from(verify.env("UMPIRE_ENGINE", "embedded").output().unwrap())
        .exits(1)
        .prints("rank 1: it has score");
}

#[test]
fn retention_keeps_the_replays_of_winners_and_of_the_present_top() {
    let ever = "[boards.all]\ngame = 'race'\nrank_by = ['-moves']\nperiod = 'ever'\nwhen = { level = 1 }";
    let site = site(Mode::Alone, 1, &format!("retention.replay_days = 1\n{DAILY}{ever}"));
    let then = (umpire_service::now() / DAY - 9) * DAY;
    let [winner, _, _, loser, beaten] = site.scores(then, [("a", 9), ("b", 8), ("c", 7), ("d", 6), ("a", 5)]);
    let leader = site.racer("e", then + 9).race([0, 3, 1]);
    site.admin(then + 2 * DAY).close("daily");
    let is_kept = |session: &str| site.as_sam(&["replay", session]).succeeded();
    site.as_sam(&["compact"]).exits(0);
    assert_eq!(
        [&winner, &leader, &loser, &beaten].map(|session| is_kept(session)),
        [true, true, false, false]
    );

    site.racer("e", umpire_service::now()).race([0, 2, 1]);
    site.as_sam(&["compact"]).exits(0);
    assert_eq!([&winner, &leader].map(|session| is_kept(session)), [true, false]);
    site.as_sam(&["audit"]).exits(0);
}

#[test]
fn a_made_up_name_is_another_in_each_ledger_and_outlasts_its_keys() {
    let names = |site: &Site| {
        let page = site.racer("bob", MONDAY + 9).board("daily");
        [0, 1].map(|rank| page["items"][rank]["name"].as_str().unwrap().to_owned())
    };
    let [mut first, second] = [(); 2].map(|()| site(Mode::Alone, 1, DAILY));
    for site in [&first, &second] {
        site.scores(MONDAY, [("76561197960287930", 9), ("76561197960287931", 5)]);
    }
    let made_up = names(&first);
    assert_ne!(made_up, names(&second));

    first.stop();
    first.run(&["keys", "rotate", "--data", "data"]).exits(0);
    first.run(&["keys", "retire", "--data", "data", "--older-than", "0"]).exits(0);
    first
        .run(&["ledger", "--data", "data", "--now", "2091-01-01 12:00", "board", "show", "daily"])
        .exits(0)
        .prints(&made_up[0]);
    first.restart();
    assert_eq!(names(&first), made_up);
}
