//! Closing, and who gains or loses what afterwards.

use serde_json::json;
use umpire_api::Role;

use super::race::{DAILY, DAY, MONDAY, site, submission};
use crate::harness::{Mode, Site, assert_has, at_once, wait_until};

const LATER: i64 = MONDAY + DAY + 600_000;
const FIVE: [&str; 5] = ["a", "b", "c", "d", "e"];

/// Five players in order, of whom the first also has a play that would be third.
fn five(site: &Site) -> [String; 6] {
    site.scores(MONDAY, [("a", 90), ("b", 80), ("c", 70), ("d", 60), ("e", 50), ("a", 65)])
}

#[test]
fn a_close_pays_once_and_a_reversal_costs_only_its_own_player() {
    for mode in [Mode::Alone, Mode::Split] {
        let site = site(mode, 3, DAILY);
        let [best, second, _, _, _, next_best] = five(&site);
        let admin = site.admin(LATER);
        assert_eq!(
            site.admin(LATER - 1)
                .close("daily")
                .as_array()
                .unwrap()
                .iter()
                .filter(|id| *id == "2091-01-01")
                .count(),
            0
        );
        assert_eq!(admin.board("daily?period=previous")["period"]["state"], "closing");
        let closed = at_once(4, |_| admin.close("daily"));
        assert_eq!(closed.iter().filter(|closed| **closed == json!(["2091-01-01"])).count(), 1);
        assert_eq!(admin.board("daily?period=previous")["period"]["state"], "closed");
        assert_eq!(site.holdings("gems", FIVE), [100, 20, 20, 0, 0]);

        admin.correct(&next_best, "reverse").ok();
        admin.correct(&next_best, "reinstate").ok();
        assert_eq!(site.holdings("gems", FIVE), [100, 20, 20, 0, 0]);

        admin.correct(&best, "reverse").ok();
        wait_until("the prizes haven't moved", || site.holdings("gems", FIVE) == [20, 100, 20, 0, 0]);
        // The new leader keeps the medal that only their old rank paid.
        assert_eq!(site.holdings("medals", FIVE), [1, 1, 1, 0, 0]);
        admin.correct(&second, "reverse").ok();
        wait_until("the prizes haven't moved again", || site.holdings("gems", FIVE) == [20, 0, 100, 20, 0]);
        admin.correct(&best, "reinstate").ok();
        wait_until("the reinstated player isn't paid", || {
            site.holdings("gems", FIVE) == [100, 0, 100, 20, 0]
        });
        assert_eq!(admin.order("daily?period=2091-01-01"), ["a", "c", "d", "e"]);

        site.as_sam(&["history", "b"])
            .exits(0)
            .prints("80 gems more")
            .prints("took back")
            .prints("rank 1 on the board daily of 2091-01-01");
        site.as_sam(&["balances"]).exits(0).prints("prize_paid: daily").prints("prize_reversed: daily");
        let feed = site.staff(Role::Backend).get("/v1/events?kind=prize_paid").text();
        assert_has(&feed, r#""kind":"prize_paid""#);
        site.as_sam(&["audit"]).exits(0);
    }
}

#[test]
fn a_late_acceptance_is_paid_and_a_ban_or_an_erasure_after_the_close_moves_no_prize() {
    let mut site = site(Mode::Alone, 4, DAILY);
    let [.., fifth, _] = five(&site);
    let rejected = site.racer("late", MONDAY + 99).misclaim([75, 0, 0]);
    site.scores(MONDAY, [("banned", 999), ("gone", 998)]);
    let admin = site.admin(LATER);
    admin.set_frozen("banned", true, None).ok();
    admin.erase_player("gone");
    admin.close("daily");
    assert_eq!(site.holdings("gems", ["banned", "a", "b", "c", "late"]), [0, 100, 20, 20, 0]);

    // Their clock is behind the close's.
    site.admin(MONDAY).erase_player("a");
    site.admin(MONDAY).set_frozen("b", true, None).ok();
    admin.set_frozen("banned", false, None).ok();
    admin.correct(&fifth, "reverse").ok();
    admin.correct(&rejected, "accept").ok();
    admin.close("daily");
    let others = ["banned", "b", "late", "c", "d"];
    assert_eq!(site.holdings("gems", others), [0, 20, 20, 20, 0]);
    assert_eq!(admin.order("daily?period=previous"), ["banned", "late", "c", "d"]);

    site.as_sam(&["compact"]).exits(0);
    site.as_sam(&["backup", "backup"]).exits(0);
    site.stop();
    std::fs::rename(site.folder.path("data"), site.folder.path("old")).unwrap();
    site.run(&["ledger", "restore", "backup", "--data", "data", "--shards", "3"]).exits(0);
    std::fs::copy(site.folder.path("old/keys.json"), site.folder.path("data/keys.json")).unwrap();
    site.run(&["ledger", "--data", "data", "--now", "2091-01-02 01:00", "board", "close", "daily"])
        .exits(0)
        .prints("No period");
    for (player, gems) in others.into_iter().zip([0, 20, 20, 20, 0]) {
        let player = site.run(&["ledger", "--data", "data", "--json", "player", player]).exits(0).json();
        assert_eq!(player["assets"]["gems"].as_i64().unwrap_or(0), gems);
    }
}

#[test]
fn a_winner_who_waits_for_review_has_the_prize_held() {
    let site = site(Mode::Alone, 2, DAILY);
    let [first, second, ..] = five(&site);
    let admin = site.admin(LATER);
    let flag =
        json!({"signal": {"name": "solver_aim", "explanation": "a test", "figures": {}}, "reason": "a test"});
    for session in [&first, &second] {
        admin.post(&format!("/v1/sessions/{session}/flags"), &flag).ok();
    }
    admin.close("daily");
    admin.close("daily");
    assert_eq!(site.holdings("gems", FIVE), [0, 0, 20, 0, 0]);
    assert_eq!(site.as_sam(&["history", "a"]).out.matches("held 100 gems").count(), 1);
    site.as_sam(&["board", "show", "daily", "--period", "2091-01-01"])
        .exits(0)
        .prints("signal solver_aim; review waiting");

    admin.correct(&first, "reject").ok();
    wait_until("the next best isn't paid", || site.holdings("gems", FIVE) == [20, 0, 20, 0, 0]);
    admin.correct(&second, "approve").ok();
    wait_until("the held prize isn't paid", || site.holdings("gems", FIVE) == [20, 100, 20, 0, 0]);
}

#[test]
fn undoing_a_batch_of_reversals_puts_the_plays_back() {
    let site = site(Mode::Alone, 2, DAILY);
    let [best, second, .., next_best] = five(&site);
    site.admin(LATER).close("daily");
    let made = site.as_sam(&["reverse", &best, &second, &next_best, "--reason", "a mistake"]).exits(0);
    wait_until("the prizes haven't moved", || site.holdings("gems", FIVE) == [0, 0, 100, 20, 20]);
    let printed = format!("{} {}", made.out, made.err);
    let batch = printed
        .split(|letter: char| !letter.is_alphanumeric())
        .find(|word| word.len() == 17 && word.starts_with('b'));
    site.as_sam(&["undo", batch.unwrap(), "--reason", "a mistake"]).exits(0);
    wait_until("the prizes haven't come back", || site.holdings("gems", FIVE) == [100, 20, 100, 20, 20]);
    assert_eq!(site.admin(LATER).order("daily?period=previous"), FIVE);
}

#[test]
fn periods_that_ended_while_the_service_was_down_close_by_themselves() {
    let mut site = site(Mode::Alone, 2, DAILY);
    let today = umpire_service::now() / DAY * DAY;
    for days_ago in [9, 3, 2] {
        site.scores(today - days_ago * DAY, [("a", days_ago), ("b", 5)]);
    }
    site.restart();
    wait_until("they haven't closed", || site.holdings("gems", ["a", "b"]) == [140, 220]);
    site.restart();
    site.admin(umpire_service::now()).close("daily");
    assert_eq!(site.holdings("gems", ["a", "b"]), [140, 220]);
}

#[test]
fn a_period_stays_open_while_a_replay_is_queued_or_a_shard_is_down() {
    let mut site = site(Mode::Split, 2, DAILY);
    site.scores(MONDAY, [("a", 1)]);
    let slow = site.racer("slow", MONDAY + DAY - 1);
    let replay = submission(&slow.start_race(json!({})).ok(), [99, 0, 0]).to_string();
    site.servers[1].stop();
    assert_eq!(slow.at(LATER - 1).once("POST", "/v1/replays", replay.as_bytes()).unwrap().status, 202);
    let admin = site.admin(LATER);
    assert_has(&admin.once("POST", "/v1/boards/daily/close", b"{}").unwrap().unavailable(), "still queued");
    assert_eq!(admin.board("daily?period=previous")["period"]["state"], "closing");

    site.servers[2].stop();
    site.servers[2].arguments.extend(["--own".to_owned(), "0".to_owned()]);
    site.servers[2].restart();
    for (method, path) in [("POST", "/v1/boards/daily/close"), ("GET", "/v1/boards/daily?period=previous")] {
        assert_has(&admin.once(method, path, b"{}").unwrap().unavailable(), "shard 1");
    }
    site.servers[2].stop();
    site.servers[2].arguments.retain(|argument| argument != "--own" && argument != "0");
    site.restart();
    admin.close("daily");
    assert_eq!(site.holdings("gems", ["slow", "a"]), [100, 20]);
}

#[test]
fn each_split_has_its_own_prizes_and_a_removed_board_still_pays_its_last() {
    let site = site(Mode::Alone, 2, &format!("{DAILY}split_by = 'level'"));
    for (player, facts) in [("a", [9, 0, 1]), ("b", [5, 0, 1]), ("b", [1, 0, 2])] {
        site.racer(player, MONDAY).race(facts);
    }
    let toml = "assets = { gems = {}, medals = {} }\n[games.race]";
    site.admin(MONDAY + 9).post("/v1/config/changes", &json!({"toml": toml, "reason": "a test"})).ok();
    site.racer("c", MONDAY + 10).race([99, 0, 1]);
    assert_eq!(site.racer("c", MONDAY + 10).get("/v1/boards").ok()["items"], json!([]));
    site.admin(LATER + 30 * DAY).close("daily");
    assert_eq!(site.holdings("gems", ["a", "b", "c"]), [100, 120, 0]);
}

#[test]
fn being_overtaken_after_the_close_wins_nothing() {
    let site = site(Mode::Alone, 2, &DAILY.replace("[\"score\"]", "[\"Score\"]"));
    site.scores(MONDAY, [("a", 50)]);
    let rejected = site.racer("late", MONDAY + 9).misclaim([75, 0, 0]);
    site.admin(LATER).close("daily");
    site.admin(LATER).correct(&rejected, "accept").ok();
    wait_until("the late winner isn't paid", || site.holdings("gems", ["a", "late"]) == [100, 100]);
    assert_eq!(site.holdings("medals", ["a", "late"]), [0, 0]);
}

#[test]
fn a_log_that_is_handed_in_weeks_later_enters_no_closed_period() {
    let site = Site::new(Mode::Alone).config(&DAILY.replace("\"day\"", "\"week\"")).start();
    site.publish_race(&super::race::RACE.replace("interface: 1,", "interface: 2, online: ['go'],"));
    let config = format!("{}[games.race]\nprices.go = {{ coins = 1 }}", site.folder.read("umpire.toml"));
    site.folder.write("next.toml", config);
    site.as_sam(&["config", "apply", "next.toml", "--reason", "a test"]).exits(0);
    site.as_sam(&["grant", "z", "--coins", "1", "--reason", "a test"]).exits(0);
    let start = site.racer("z", MONDAY).start_race(json!({})).ok();
    let replay = submission(&start, [99, 0, 0]);
    let moves = format!("/v1/sessions/{}/moves", start["session"].as_str().unwrap());
    site.racer("z", MONDAY).post(&moves, &json!({"inputs": replay["inputs"]})).ok();

    let later = MONDAY + 20 * DAY;
    assert_eq!(site.racer("z", later).post("/v1/replays", &replay).ok()["status"], "verified");
    assert_eq!(site.admin(later).board("daily?period=2091-01-01")["total"], 0);
}

#[test]
fn a_months_prizes_are_not_paid_for_the_last_day_of_a_daily_board() {
    let site = site(Mode::Alone, 1, DAILY);
    site.scores(MONDAY, [("a", 50)]);
    site.folder
        .write("next.toml", DAILY.replace("\"day\"", "\"month\"").replace("gems = 100", "gems = 3000"));
    site.as_sam(&["config", "apply", "next.toml", "--reason", "a test", "--now", "2091-01-01 12:00"])
        .exits(0);
    site.admin(LATER).close("daily");
    assert_eq!(site.holdings("gems", ["a"]), [100]);
}

#[test]
fn removing_a_flagged_entry_frees_the_prize_of_its_players_next_best() {
    let site = site(Mode::Alone, 1, DAILY);
    let [best, _] = site.scores(MONDAY, [("a", 90), ("a", 50)]);
    let admin = site.admin(LATER);
    let signal = json!({"name": "slow_play", "explanation": "a test", "figures": {}});
    admin.post(&format!("/v1/sessions/{best}/flags"), &json!({"signal": signal, "reason": "a test"})).ok();
    admin.close("daily");
    assert_eq!(site.holdings("gems", ["a"]), [0]);
    admin.correct(&best, "reverse").ok();
    wait_until("the prize is still held", || site.holdings("gems", ["a"]) == [100]);
}
