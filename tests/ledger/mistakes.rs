//! Commands that could seem to have done a job that they didn't.

use serde_json::json;
use umpire_api::Role;

use super::scene::id;
use crate::harness::{Mode, NOON, Site, cli::UMPIRE};

const DAY: i64 = 86_400_000;

#[test]
fn this_month_begins_on_the_first() {
    let site = Site::new(Mode::Alone).start();
    for days_ago in [20, 13, 2] {
        let grant = json!({"request_id": days_ago.to_string(), "reason": "a test", "coins": 1});
        site.staff(Role::Backend).at(NOON - days_ago * DAY).post("/v1/players/ana/grants", &grant).ok();
    }
    let grants = |period| site.ledger(&format!("export --kind Granted {period}")).exits(0).json_lines().len();
    assert_eq!(grants("--since 'this month'"), 2);
    assert_eq!(grants("--since 'last month' --until 'this month'"), 1);
    site.ledger("export --since 'this quarter'").exits(2).complains("not a time");
}

#[test]
fn a_dash_is_a_player_only_after_two_dashes() {
    let site = Site::new(Mode::Alone).start();
    let heads = site.heads();
    for command in ["grant - --coins 100", "freeze -", "unfreeze -"] {
        site.shell(&format!("umpire ledger {command} --reason why <<< ana"))
            .exits(2)
            .complains("standard input");
    }
    assert_eq!(site.heads(), heads);
    site.ledger("grant --coins 100 --reason why -- -").exits(0);
    assert_eq!(site.served("-")["coins"], 100);
}

#[test]
fn a_script_is_told_of_the_near_miss_on_whatever_shard() {
    let mut site = Site::new(Mode::Split).shards(4).start();
    for player in ["bot_farm_02", "bot_farm_77", "émile", "somebody"] {
        site.veteran(player);
    }
    let remote = site.remote(Role::Admin);
    let freeze = |site: &Site, typed, place: &str| {
        site.ledger(&format!("freeze {typed} --reason bot --dry-run {place}")).exits(0)
    };
    freeze(&site, "Bot_Farm_02", &remote).complains("did you mean \"bot_farm_02\"?");
    site.stop();
    for (typed, meant) in [("bot-farm-20", "bot_farm_02"), ("ÉMILE", "émile"), ("smebody", "somebody")] {
        freeze(&site, typed, "").complains(&format!("did you mean \"{meant}\"?"));
    }
    freeze(&site, "nobody", "").complains("Is the id spelt right?");
}

#[test]
#[cfg(target_os = "linux")]
fn a_person_is_asked_about_a_near_miss() {
    let site = Site::new(Mode::Alone).start();
    site.veteran("bot_farm_02");
    // `script` runs the command on a terminal.
    let answer = |typed| {
        let command = format!("{UMPIRE} ledger freeze Bot_Farm_02 --reason bot");
        site.shell(&format!("echo {typed} | script --quiet --return --command '{command}' /dev/null"))
    };
    let heads = site.heads();
    answer("n").exits(1).prints("did you mean \"bot_farm_02\"?").prints("nothing was changed");
    assert_eq!(site.heads(), heads);
    answer("y").exits(0);
    assert_eq!(site.served("bot_farm_02")["frozen"], true);
    site.ledger("player Bot_Farm_02").exits(1);
    answer("new").exits(0);
    assert_eq!(site.served("Bot_Farm_02")["frozen"], true);
}

#[test]
fn an_option_that_does_nothing_gets_a_warning() {
    let site = Site::new(Mode::Alone).start();
    for command in ["export", "sessions", "stats", "review list"] {
        site.ledger(&format!("{command} --by sam"))
            .exits(0)
            .complains("--by is the name that goes on a correction");
    }
    assert!(!site.ledger("freeze ana --reason why --by sam").exits(0).err.contains("--by"));
    site.ledger("stats --token abc").exits(0).complains("--token is for --url");
}

#[test]
fn a_reversal_says_what_the_player_still_has() {
    let site = Site::new(Mode::Alone).start();
    let grant = |gifts: &str| {
        site.ledger(&format!("grant ana {gifts} --reason why --request-id='{gifts} '")).exits(0);
        id(&site.events("ana", "granted")[0])
    };
    let reverse =
        |grant: &str, options| site.ledger(&format!("reverse {grant} --reason mistake {options}")).exits(0);
    reverse(&grant("--watch classic"), "").prints("for ana, who still has the classic watch");
    let xp = grant("--xp 999999");
    assert_eq!(reverse(&xp, "--dry-run --json").json()["kept"][0], "level 50");
    reverse(&xp, "").prints("who still has level 50, the song morning-munch");
    assert!(reverse(&grant("--coins 5"), "").out.trim_end().ends_with("for ana"));
    site.ledger("grant ana --coins 5 --reason why --request-id='--coins 5 '")
        .prints("has since been reversed");

    let energy = grant("--energy 30");
    site.transfer("spends", "ana", "all", json!({"energy": 70})).ok();
    reverse(&energy, "").prints("20 energy, which is already used");
}
