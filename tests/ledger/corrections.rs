//! Corrections, alone and at the end of a pipe.

use serde_json::json;
use umpire_api::Role;

use super::scene::{Scene, id};
use crate::harness::{Mode, Site};

#[test]
fn the_pipe_accepts_one_builds_rejections_once_after_a_dry_run_that_records_nothing() {
    for (running, form) in [(true, ""), (false, "--json")] {
        let Scene { mut site, faulty, .. } = Scene::new();
        if !running {
            site.stop();
        }
        let find =
            format!("umpire ledger sessions --since 'last night' --status rejected --client 1.4.2 {form}");
        let accept = |options: &str| {
            site.shell(&format!("{find} | umpire ledger accept - --reason bug --json {options}"))
        };
        let before = site.ledger("export").out;
        let rehearsed = accept("--dry-run").exits(0).json_lines();
        assert_eq!(site.ledger("export").out, before);

        let done = accept("--by sam").exits(0).json_lines();
        assert_eq!(done.iter().map(id).collect::<Vec<_>>(), faulty);
        assert_eq!(
            done[0]["events"][0]["note"],
            json!({"by": "sam", "reason": "bug", "batch": done[1]["batch"]})
        );
        assert_eq!(done[0]["events"][1]["payout"], rehearsed[0]["events"][1]["payout"]);
        let coins = |player: &str| site.ledger(&format!("player {player} --json")).json()["coins"].take();
        assert_eq!(coins("ben"), done[0]["events"][1]["payout"]["amounts"]["coins"].as_i64().unwrap());
        assert_eq!(coins("dev"), 0);

        let after = site.ledger("export").out;
        assert_eq!(accept("").exits(0).complains("0 corrections made").out, "");
        site.ledger(&format!("accept {} --reason bug", faulty[0]))
            .exits(1)
            .complains("has already been accepted (conflict). Nothing was changed.");
        assert_eq!(site.ledger("export").out, after);
    }
}

#[test]
fn standard_input_may_come_from_a_spreadsheet_but_a_stray_line_changes_nothing() {
    let Scene { site, faulty: [ben, cho], cheat, .. } = Scene::new();
    site.folder.write("ids", format!("{ben}\nand also {cho}\n"));
    let heads = site.heads();
    site.ledger("accept - --reason bug < ids").exits(2).complains("line 2 of standard input, \"and also");
    site.ledger(&format!("accept {ben} --reason --dry-run")).exits(2).complains("the reason is missing");
    site.ledger(&format!("accept {ben} --reason ' '")).exits(2).complains("empty");
    site.ledger(&format!("accept {ben}")).exits(2).complains("--reason");
    assert_eq!(site.heads(), heads);

    let upper = ben.to_uppercase();
    site.folder.write(
        "ids",
        format!("\u{feff}SESSION  TIME\r\n\"{ben}\"\r\n\r\n{cho}  2027-01-14  {cheat}\r\n{upper}"),
    );
    let done = site.ledger("accept - --reason bug --json < ids").exits(0).json_lines();
    assert_eq!(done.iter().map(id).collect::<Vec<_>>(), [ben, cho]);
}

#[test]
fn neither_a_refusal_nor_a_closed_pipe_stops_the_rest() {
    let Scene { site, songs: [first, second, third, practice], .. } = Scene::new();
    site.ledger(&format!("reverse {practice} --reason mistake")).exits(0);
    let lines = site
        .ledger(&format!("reverse {practice} s00000000000000000000 {first} --reason cheat --json"))
        .exits(1)
        .json_lines();
    let codes: Vec<_> = lines.iter().map(|line| line["error"]["code"].as_str()).collect();
    assert_eq!(codes, [Some("conflict"), Some("not_found"), None]);
    site.ledger_into_closed_pipe(&format!("reverse {second} {third} --reason cheat")).exits(0);
    assert_eq!(site.served("ana")["coins"], 20 - 12);
}

#[test]
fn a_grant_gives_each_kind_of_thing_once_and_warns_of_a_new_player() {
    let site = Site::new(Mode::Alone).start();
    let grant = "grant ana --coins 5 --cash-cents 6 --energy 7 --xp 8 --food apple --food cookie=2,apple --pet fizz \
        --watch classic --completions 9 --stars 1=3,2=1 --reason moved";
    site.ledger(&format!("{grant} --dry-run")).exits(0).prints("would leave ana with").prints("5 coins");
    site.ledger("player ana").exits(1);

    let first = site.ledger(&format!("{grant} --json")).exits(0).complains("new to this ledger").json();
    let again = format!("{grant} --request-id {}", first["request_id"]);
    let repeat = site.ledger(&format!("{again} --json")).exits(0).json();
    assert_eq!([&first["repeat"], &repeat["repeat"], &repeat["new_player"]], [false, true, false]);
    assert_eq!(repeat["grant"], id(&site.events("ana", "granted")[0]));
    let expected = json!({
        "coins": 5, "cash_cents": 6, "energy": 57, "xp": 8, "food": {"apple": 2, "cookie": 2},
        "watches": ["classic", "starter"], "completions": 9, "stars": {"1": 3, "2": 1},
    });
    let mut ana = site.served("ana");
    ana["watches"].as_array_mut().unwrap().sort_by_key(ToString::to_string);
    expected.as_object().unwrap().iter().for_each(|(name, value)| assert_eq!(&ana[name], value, "{name}"));
    assert!(ana["pets"].as_array().unwrap().contains(&"fizz".into()));

    site.ledger(&format!("{again} --food banana")).exits(1).complains("conflict");
    site.ledger("grant ana --coins -5 --reason oops").exits(2).complains("use `ledger reverse`");
    site.ledger("grant ana --reason nothing").exits(2).complains("--coins");
    site.ledger("grant ana --food brick --reason odd").exits(1).complains("unknown food");
}

#[test]
fn freezing_is_safe_to_repeat() {
    let site = Site::new(Mode::Alone).start();
    site.ledger("freeze ana --reason fraud --dry-run").exits(0).prints("dry run");
    site.ledger("freeze ana --reason fraud").exits(0).complains("new to this ledger");
    site.ledger("freeze ana --reason fraud").exits(0).prints("already frozen");
    site.ledger("player ana").prints("frozen   can't start");
    site.ledger("unfreeze ana --reason cleared").exits(0);
    assert_eq!((site.events("ana", "frozen").len(), &site.served("ana")["frozen"]), (1, &false.into()));
}

#[test]
fn a_token_does_only_what_its_role_may() {
    let Scene { site, songs: [song, ..], .. } = Scene::new();
    let heads = site.heads();
    for (role, command) in [
        (Role::Support, format!("reverse {song} --reason why")),
        (Role::Support, "grant ana --coins 1 --reason why".to_owned()),
        (Role::Support, "freeze ana --reason why".to_owned()),
        (Role::Support, "rebuild".to_owned()),
        (Role::Backend, format!("refund {song} --reason why")),
        (Role::Player, "export".to_owned()),
    ] {
        site.ledger(&format!("{command} {}", site.remote(role))).exits(1).complains("forbidden");
    }
    assert_eq!(site.heads(), heads);
    site.ledger(&format!("{} refund {song} --reason why", site.remote(Role::Support))).exits(0);
    assert_eq!(site.events("ana", "refunded")[0]["note"]["by"], "support");
}
