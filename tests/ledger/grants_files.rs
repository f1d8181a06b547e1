//! Files of grants that could pay the wrong players, or take without end.

use serde_json::json;

use crate::harness::{Mode, Site};

fn with_players(players: &[&str]) -> Site {
    let site = Site::new(Mode::Alone).shards(3).start();
    players.iter().for_each(|player| drop(site.transfer("grants", player, "first", json!({"xp": 1})).ok()));
    site
}

#[test]
fn an_unclosed_quote_or_a_row_that_does_not_fit_the_headings_is_refused_at_its_line() {
    let site = with_players(&["ana", "ben"]);
    let heads = site.heads();
    for (rows, cause) in [
        ("ana,100.00,\"lost her streak\nben,200.00,ok\n", "line 2 has a quote that is not closed"),
        ("ana,100.00,\"lost her streak\nben,200.00,\"ok\"\n", "line 2 has a quote that is not closed"),
        ("ana,1,\"two\nlines\"\n\nben,2,\"open", "line 5 has a quote that is not closed"),
        ("ana,1,500,\n", "line 2: it has 4 cells, under 3 headings"),
        ("ana,1,\nben,2\n", "line 3: it has 2 cells, under 3 headings"),
    ] {
        site.grant_file(format!("player,coins,notes\n{rows}"), "").exits(2).complains(cause);
    }
    assert_eq!(site.heads(), heads);

    site.grant_file("player;coins;notes\r\nana;100;\"she said \"\"no\"\"\r\nagain; 3; times\"\r\n;;\r\n\r\nben;200;a 6\" nail\r\n", "").exits(0);
    assert_eq!(["ana", "ben"].map(|player| site.coins_of(player)), [100, 200]);
}

#[test]
fn an_id_that_has_lost_its_leading_zeros_is_named_and_pays_no_phantom() {
    let site = with_players(&["004217", "9", "+4915112345"]);
    for options in ["", "--new-players"] {
        let run = site
            .grant_file("player,coins\n9,5\n4217,5", options)
            .exits(1)
            .complains(r#"line 3: the ledger has "004217""#);
        assert!(!run.err.contains("--new-players"));
    }
    site.grant_file("player,coins\n4915112345,5", "--new-players").exits(1).complains("+4915112345");
    site.grant_file("player,coins\n=\"004217\",5\n=\"4217\",7", "--new-players").exits(0);
    assert_eq!(["004217", "4217"].map(|player| site.coins_of(player)), [5, 7]);
    site.grant_file("player,coins\n4217,1", "--request-id again").exits(1).complains("004217");
}

#[test]
fn a_file_past_a_limit_is_refused_in_a_short_message() {
    let site = with_players(&["ana"]);
    let many_rows: String = (0..1_100_000).map(|number| format!("p{number},1\n")).collect();
    for (text, cause) in [
        (format!("player,coins\n{many_rows}"), "at most 1,000,000 rows"),
        (",".repeat(20 << 20), "line 1 has over 16,384 cells"),
        (format!("player,{}\nana,1", "x".repeat(20 << 20)), "line 1 has over 256 KiB"),
        (format!("player,{}\nana,1", "x".repeat(200_000)), "is not coins"),
        (format!("player,coins\nana,{}", "x".repeat(200_000)), "line 2: coins"),
    ] {
        let run = site.grant_file(text, "").exits(2).complains(cause);
        assert!(run.err.len() < 1_000, "{cause}");
    }
}
