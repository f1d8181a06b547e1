//! Rules that know the player: the save, what a start costs, and what support can do about both.

use serde_json::{Value, json};
use umpire_api::Role;

use super::{
    darts::{goes, scripted},
    vault::{VAULT, id, log, vault},
};
use crate::harness::{Mode, NOON, Site, assert_has, at_once};

#[test]
fn a_level_is_locked_until_the_one_before_is_cleared_and_its_first_clear_pays_once() {
    for mode in Mode::ALL {
        let (site, ada) = vault(mode, "", json!({"tickets": 9}));
        assert_eq!(ada.save(), json!({"cleared": 0, "wins": 0, "stats": {"plays": 0}}));
        assert_has(&ada.enter("cheat", json!({"level": 500})).refused(400, "malformed"), "locked");
        let starts = ["a", "b", "c"].map(|name| ada.enter(name, json!({})).ok());
        assert_eq!(starts[0]["player"], json!({"save": ada.save(), "level": 1, "assets": {"sword": 0}}));
        assert_eq!(
            [&starts[0]["day"], &starts[0]["cost"]],
            [&json!(NOON / 86_400_000), &json!({"tickets": 1})]
        );
        let receipts = at_once(6, |number| ada.hand_in(&starts[number % 3], log("step")));
        assert_eq!(receipts[..3], receipts[3..]);
        assert_eq!(
            receipts[..3].iter().filter(|receipt| receipt["outcome"]["first_clear"] == true).count(),
            1
        );
        assert_eq!(ada.clear("d", 2)["reward"]["coins"], 100);
        let me = ada.me();
        assert_eq!([&me["coins"], &me["assets"]["tickets"], &ada.save()["stats"]["plays"]], [200, 5, 4]);
        site.audits_clean();
        site.as_sam(&["reverify"]).exits(0);
    }
}

#[test]
fn a_booster_and_a_ticket_buy_one_start_and_a_start_that_cant_be_paid_for_takes_nothing() {
    let (site, ada) = vault(Mode::Alone, "", json!({"tickets": 2, "booster": 1}));
    let answers = at_once(12, |number| ada.enter(&number.to_string(), json!({"booster": true})));
    let (started, refused): (Vec<_>, Vec<_>) = answers.iter().partition(|answer| answer.status == 200);
    assert_eq!(started.len(), 1);
    assert_has(&refused[0].refused(409, "insufficient_funds"), "costs 1 booster, and this player has 0");
    assert_has(&ada.enter("wish", json!({"wish": true})).refused(400, "malformed"), "[games.vault.prices]");
    assert_eq!(ada.me()["assets"], json!({"tickets": 1}));

    let start = started[0].ok();
    site.as_sam(&["refund", id(&start), "--reason", "a crash"]).exits(0);
    assert_eq!(ada.me()["assets"], json!({"tickets": 2, "booster": 1}));
    site.audits_clean();
}

#[test]
fn a_retry_gets_its_first_answer_even_once_the_rules_would_refuse_it() {
    let (site, ada) = vault(Mode::Split, "max_open = 1", json!({"tickets": 5, "sword": 2}));
    ada.clear("one", 1);
    ada.clear("more", 2);
    let first = ada.enter("two", json!({"level": 3})).ok();
    assert_has(&ada.enter("three", json!({})).refused(409, "conflict"), "1 open session at a time");
    site.as_sam(&["save", "ada", "vault", "--set", "{}", "--reason", "she asked"])
        .exits(0)
        .prints("cleared from 2");
    assert_eq!(ada.enter("two", json!({"level": 3})).ok(), first);
    // The play has the sword that she had at the start.
    site.transfer("spends", "ada", "sold", json!({"assets": {"sword": 2}})).ok();
    assert_eq!(ada.hand_in(&first, log(&"step ".repeat(4)))["status"], "verified");
}

#[test]
fn settle_gets_the_stored_save_even_if_init_never_looks_at_the_player() {
    let (site, ada) = vault(Mode::Alone, "", json!({"tickets": 2}));
    site.publish(VAULT.replace("knows: true", "knows: false")).exits(0);
    let start = ada.enter("one", json!({})).ok();
    assert_eq!([&start["player"], &start["day"]], [&Value::Null; 2]);
    let receipts = [ada.hand_in(&start, log("step")), ada.clear("two", 1)];
    assert_eq!(receipts.map(|receipt| receipt["reward"]["coins"].as_i64()), [Some(100), Some(0)]);
    site.as_sam(&["reverify"]).exits(0);
}

#[test]
fn a_game_with_no_save_can_still_know_the_day_and_the_level() {
    let site =
        Site::new(Mode::Nats).config("day = { zone = 'Pacific/Kiritimati', starts = '01:00' }").start();
    let daily = scripted("daily", "score = JSON.parse(arguments[1] ?? '{}').day ?? 0", "")
        .replace("tick:", "started: () => '{\"charges\":[],\"knows\":true}', tick:");
    site.publish(daily).exits(0);
    let ada = site.client("ada", Role::Player);
    // Noon in UTC is 02:00 tomorrow there.
    let receipt = ada.hand_in(&ada.start_game("daily", "one").ok(), goes(&[]));
    assert_eq!(receipt["outcome"]["score"], NOON / 86_400_000 + 1);
}

#[test]
fn a_save_that_is_too_large_or_a_settle_that_throws_is_a_fault_and_changes_nothing() {
    let (site, ada) = vault(Mode::Alone, "", json!({"tickets": 5}));
    let new = ada.save();
    for (setup, cause) in [
        (json!({"junk": 17_000}), "16 KiB is the most"),
        (json!({"broken": true}), "settle is broken"),
        (json!({"forgets": true}), "save.stats.plays was deleted"),
    ] {
        let receipt = ada.hand_in(&ada.enter(cause, setup).ok(), log("step"));
        assert_eq!([&receipt["reason"], &receipt["payment"]], ["rules_fault", "none"]);
        site.as_sam(&["session", id(&receipt)]).exits(0).prints(cause);
        site.as_sam(&["accept", id(&receipt), "--reason", "our bug"]).exits(0);
        assert_eq!((ada.save(), ada.me()["coins"].take()), (new.clone(), json!(0)));
    }
    assert_eq!(ada.hand_in(&ada.enter("fits", json!({"junk": 16_000})).ok(), log("step"))["payment"], "paid");
    site.as_sam(&["reverify"]).exits(0);
}

#[test]
fn newer_rules_get_the_old_save_with_defaults_for_their_new_keys() {
    let (site, ada) = vault(Mode::Alone, "", json!({"tickets": 5}));
    ada.clear("one", 1);
    site.publish(VAULT.replace("{ plays: 0 } }", "{ plays: 0, best: 5 }, hat: null }")).exits(0);
    let expected = json!({"cleared": 1, "wins": 0, "stats": {"plays": 1, "best": 5}, "hat": null});
    assert_eq!(
        [ada.save(), ada.enter("two", json!({})).ok()["player"]["save"].take()],
        [expected.clone(), expected]
    );
}

#[test]
fn a_reversal_with_unlocks_restores_the_save_or_says_why_not() {
    let (mut site, ada) = vault(Mode::Alone, "", json!({"tickets": 5}));
    let [first, second] = [1, 2].map(|level| ada.clear(&level.to_string(), level));
    let reverse = |receipt: &Value| {
        site.as_sam(&["reverse", id(receipt), "--with-unlocks", "--reason", "a bot"]).exits(0)
    };
    site.as_sam(&["session", id(&second)]).exits(0).prints("cleared from 1 to 2");
    reverse(&first).prints("left as it is, because it has changed since");
    assert_eq!(ada.save()["cleared"], 2);
    reverse(&second).prints("cleared from 2 to 1");
    assert_eq!([&ada.save()["cleared"], &ada.me()["coins"]], [1, 0]);
    site.as_sam(&["reinstate", id(&second), "--reason", "no bot"]).exits(0);
    let save = ada.save();
    assert_eq!(save["cleared"], 2);
    site.as_sam(&["whatif", "--config", "umpire.toml"]).exits(0);
    site.as_sam(&["rebuild"]).exits(0);
    site.restart();
    assert_eq!(site.as_sam(&["save", "ada", "vault"]).exits(0).json(), save);
    site.audits_clean();
}

#[test]
fn setting_a_save_needs_the_right_and_an_object_that_fits() {
    let (site, ada) = vault(Mode::Alone, "", json!({"tickets": 1}));
    let set = |role, game, save: Value| {
        site.staff(role)
            .post("/v1/players/ada/saves", &json!({"game": game, "save": save, "reason": "lost phone"}))
    };
    set(Role::Backend, "vault", json!({})).refused(403, "forbidden");
    set(Role::Support, "vault", json!({"junk": "x".repeat(17_000)})).refused(400, "malformed");
    assert_has(&set(Role::Support, "wind", json!({})).refused(409, "conflict"), "keeps no save");
    assert_has(
        &set(Role::Support, "vault", json!({"cleared": "9"})).refused(400, "malformed"),
        "another type",
    );
    assert_has(&set(Role::Support, "vault", json!({"Cleared": 9})).refused(400, "malformed"), "as `cleared`");
    let save = json!({"cleared": 41, "text": "007", "share": 0.1 + 0.2, "list": [null, "true"]});
    assert_eq!(set(Role::Support, "vault", save.clone()).ok()["events"][0]["save"]["after"], save);
    assert_eq!(ada.enter("one", json!({"level": 42})).ok()["player"]["save"]["share"], save["share"]);
}

#[test]
fn a_players_export_has_their_save_and_erasure_leaves_none_of_it() {
    let (mut site, ada) = vault(Mode::Alone, "", json!({"tickets": 5}));
    let secret = "Ada-lives-at-number-7";
    ada.hand_in(&ada.enter("one", json!({"note": secret})).ok(), log("step"));
    ada.ask(&ada.enter("two", json!({})).ok(), "1").ok();
    site.as_sam(&[
        "save",
        "ada",
        "vault",
        "--set",
        &json!({"was": secret}).to_string(),
        "--reason",
        "a test",
    ])
    .exits(0);
    site.as_sam(&["export", "--player", "ada"]).exits(0).prints(secret);
    site.as_sam(&["erase", "ada", "--reason", "she asked"]).exits(0);
    site.as_sam(&["compact"]).exits(0);
    site.audits_clean();
    site.stop();
    let found = site.folder.command("grep", &["-rl", secret, "data"]).output().unwrap();
    assert_eq!((found.status.code(), String::from_utf8_lossy(&found.stdout)), (Some(1), "".into()));
}
