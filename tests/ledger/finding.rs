//! Finding players, reading about one, and the reports on all of them.

use serde_json::{Value, json};
use umpire_api::Role;

use super::scene::{HOUR, PLAYERS, Scene};
use crate::harness::{Mode, NOON, Site, assert_has};

impl Site {
    fn found(&self, options: &str) -> Vec<Value> {
        let lines = self.ledger(&format!("players {options} --json")).exits(0).json_lines();
        lines.iter().map(|line| line["player"].clone()).collect()
    }
}

#[test]
fn players_are_found_by_part_of_an_id_by_a_ban_and_by_what_they_hold() {
    let mut site = Site::new(Mode::Alone).shards(3).config("[assets.gems]").start();
    for (player, coins, gems) in
        [("Élodie_7", 5, 9), ("melody", 70, 0), ("MELON", 9, 2), ("gone-lod", 99, 99)]
    {
        site.transfer("grants", player, "a", json!({"coins": coins, "assets": {"gems": gems}})).ok();
    }
    // What follows is then only in memory, over an older state in the store.
    site.stop();
    site.restart();
    site.transfer("spends", "melody", "b", json!({"coins": 69})).ok();
    site.transfer("grants", "new-lod", "a", json!({"coins": 7})).ok();
    site.ledger("erase gone-lod --reason asked").exits(0);
    site.ledger("freeze MELON --reason cheat").exits(0);

    assert_eq!(site.found("--match LOD"), ["melody", "new-lod", "Élodie_7"]);
    assert_eq!(site.found("--match élo"), ["Élodie_7"]);
    assert_eq!(site.found("--frozen"), ["MELON"]);
    assert_eq!(site.found("--top coins --limit 3"), ["MELON", "new-lod", "Élodie_7"]);
    assert_eq!(site.found("--top Gems"), ["Élodie_7", "MELON"]);
    site.ledger("players --top gems --limit 1").exits(0).prints("GEMS").complains("There are more");
    site.ledger("players --top gold").exits(1).complains("unknown currency \"gold\"");
    for command in ["player melon", "history melon", "note melon hello", "sessions --player melon"] {
        site.ledger(command).exits(1).complains("did you mean \"MELON\"?");
    }

    // After a restart, only the store's index knows who is frozen.
    site.stop();
    site.restart();
    assert_eq!(site.found("--frozen"), ["MELON"]);
    site.ledger("unfreeze MELON --reason appeal").exits(0);
    site.stop();
    site.restart();
    assert!(site.found("--frozen").is_empty());
}

#[test]
fn a_player_shows_held_rewards_notes_and_a_ban_that_ends_by_itself() {
    let Scene { site, held, .. } = &Scene::new();
    site.ledger("note fay 'uses a switch controller' --by kim").exits(0);
    site.ledger("freeze fay --until '2 days' --reason 'while we look' --by sam")
        .exits(0)
        .prints("2027-01-17 14:30:00");
    let shown = site.ledger("player fay").exits(0).prints(held).prints("by kim: uses a switch controller");
    assert_has(&shown.out, "until 2027-01-17 14:30:00 UTC, by sam: while we look");
    assert_eq!(site.ledger("player fay --json").exits(0).json()["held"][0]["session"], json!(held));
    assert!(!site.ledger("export --player fay --for-player").exits(0).out.contains("switch"));

    let mut fay = site.player("fay");
    fay.wait(50 * HOUR);
    assert_eq!(fay.standing()["frozen_until"], NOON + 101 * HOUR / 2);
    fay.try_start(json!({"game": "bubble"})).refused(403, "frozen");
    fay.wait(HOUR / 2);
    fay.start_wind();
    site.ledger("freeze fay --until '1 day' --reason less").exits(1).complains("frozen for longer");
    site.ledger("freeze fay --until yesterday --reason late").exits(2).complains("in the past");

    site.ledger(&format!("review reject {held} --reason automated")).exits(0);
    site.ledger("sessions --payment denied").exits(0).prints(held).prints("denied").complains("1 session.");
    assert!(site.ledger("player fay --json").exits(0).json()["held"].is_null());
}

#[test]
fn history_fits_a_terminal_and_can_be_cut_to_the_last_events_or_to_money() {
    let Scene { site, .. } = &Scene::new();
    let whole = site.ledger("history ana").exits(0).out;
    let fitted = site.shell("COLUMNS=60 umpire ledger history ana").exits(0).out;
    assert!(whole.lines().any(|line| line.len() > 120));
    assert_eq!(fitted.lines().find(|line| line.chars().count() > 60), None);
    assert!(whole.split_whitespace().all(|word| fitted.contains(word)));

    let last = site.ledger("history ana --last 2").exits(0).out;
    assert!(last.lines().count() == 3 && whole.ends_with(&last));
    let money = site.ledger("history ana --money --json").exits(0).json_lines();
    let kinds: Vec<_> = money.iter().map(|event| event["kind"].as_str().unwrap()).collect();
    assert_eq!(kinds, ["granted", "granted", "paid", "paid", "paid", "spent"]);
    site.ledger("history ana --money --last 1")
        .exits(0)
        .prints(&format!("-12 coins => {} coins", site.served("ana")["coins"]));
}

#[test]
fn balances_add_up_to_the_wallets_before_and_after() {
    let Scene { site, songs, .. } = &Scene::new();
    site.ledger(&format!("reverse {} --reason test", songs[0])).exits(0);
    let wallets = |currency: &str, at: i64| -> i64 {
        let wallet =
            |player| site.staff(Role::Support).get(&format!("/v1/players/{player}?at={}", at - 1)).ok();
        PLAYERS.iter().map(|player| wallet(player)[currency].as_i64().unwrap()).sum()
    };
    let sum =
        |side: &Value| side.as_object().unwrap().values().map(|amount| amount.as_i64().unwrap()).sum::<i64>();
    for (since, until) in [(NOON + HOUR / 60, NOON + 2 * HOUR), (NOON - HOUR, NOON + 9 * HOUR)] {
        let report = site.ledger(&format!("balances --since {since} --until {until} --json")).exits(0).json();
        for currency in ["coins", "xp", "cash_cents"] {
            let mut all = report["currencies"].as_array().unwrap().iter();
            let balance = all.find(|balance| balance["currency"] == currency).unwrap();
            let (opening, closing) = (wallets(currency, since), wallets(currency, until));
            assert_eq!((&balance["opening"], &balance["closing"]), (&json!(opening), &json!(closing)));
            assert_eq!(opening + sum(&balance["sources"]) - sum(&balance["sinks"]), closing);
        }
        assert_eq!(report["currencies"][0]["sinks"]["spent"], 12);
    }
    site.ledger("balances --format csv").exits(0).prints("\"coins\",\"sink\",\"spent\",-12");
}

#[test]
fn an_export_shows_one_persons_changes_with_what_they_paid() {
    let Scene { site, faulty, .. } = &Scene::new();
    site.ledger(&format!("accept {} --reason faulty --by kim", faulty[0])).exits(0);
    site.ledger("grant ana --coins 1 --reason test --by sam").exits(0);
    let events = site.ledger("export --author kim").exits(0).json_lines();
    assert_eq!((&events[0]["kind"], &events[1]["kind"]), (&json!("accepted"), &json!("paid")));
    assert!(events.iter().all(|event| event["session"] == json!(faulty[0])));
    let staff = site.ledger("staff list --json").exits(0).json_lines();
    assert_eq!(
        staff.iter().map(|member| member["name"].clone()).collect::<Vec<_>>(),
        ["backend", "kim", "sam"]
    );
}

#[test]
fn a_workbook_keeps_long_ids_accents_and_formulas_as_text() {
    use calamine::{Data, Reader};

    let site = Site::new(Mode::Alone).start();
    site.ledger("grant 76561198000000417 --coins 9007199254740991 --xp 5 --reason '=1+Zoë'").exits(0);
    site.ledger("export --kind granted -o events.XLSX").exits(0);
    let mut workbook: calamine::Xlsx<_> = calamine::open_workbook(site.folder.path("events.XLSX")).unwrap();
    let sheet = workbook.worksheet_range_at(0).unwrap().unwrap();
    let cell = |name: &str| sheet[1][sheet[0].iter().position(|heading| heading == name).unwrap()].clone();
    for (column, text) in
        [("player", "76561198000000417"), ("reason", "=1+Zoë"), ("coins", "9007199254740991")]
    {
        assert_eq!(cell(column), Data::String(text.to_owned()));
    }
    assert_eq!(cell("xp"), Data::Float(5.0));
}
