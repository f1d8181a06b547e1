//! Players' and staff's text stays text.

use umpire_games::bots::Skill;

use super::scene::play;
use crate::harness::{Mode, Site};

const PLAYER: &str = "=cmd|<img src=x>\u{202e}";
const CLIENT: &str = "@\u{1b}[2J</td><script>\ns00000000000000000000";
const REASON: &str = "-1+2\",\u{1b}]0;title\u{7}\r\n<script>\u{9b}";

#[test]
fn hostile_text_is_inert_in_the_terminal_in_pages_and_in_spreadsheets() {
    let site = Site::new(Mode::Alone).start();
    let session = play(&mut site.veteran(PLAYER), CLIENT, Skill::Good, 1);
    let ledger = |words: &[&str]| site.run(&[&["ledger", "--data", "data"], words].concat()).exits(0);
    let mut shown = vec![ledger(&["accept", &session, "--reason", REASON, "--by", "+sam"])];
    for words in [
        &["player", PLAYER][..],
        &["history", PLAYER],
        &["session", &session],
        &["sessions"],
        &["stats"],
        &["export"],
        &["export", "--format", "csv"],
        &["report", &session, "-o", "-"],
        &["freeze", PLAYER, "--reason", REASON],
        &["grant", PLAYER, "--coins", "1", "--reason", REASON, "--request-id", "\u{1b}[2J"],
    ] {
        shown.extend([ledger(words), ledger(&[words, &["--json"]].concat())]);
    }
    for text in shown.into_iter().map(|run| run.out + &run.err) {
        assert!(!text.contains(|c: char| c != '\n' && (c.is_control() || c == '\u{202e}')), "{text:?}");
    }
    assert_eq!(ledger(&["sessions"]).out.lines().count(), 1);
    assert_eq!(ledger(&["sessions", "--json", "--client", CLIENT]).json()["client"], CLIENT);
    assert_eq!(ledger(&["export", "--kind", "accepted"]).json()["note"]["reason"], REASON);

    let page =
        ledger(&["report", &session, "-o", "-"]).prints("&lt;img src=x&gt;").prints("&lt;script&gt;").out;
    assert!(!page.contains("<script") && !page.contains("<img"));

    let sheet = ledger(&["export", "--format", "csv", "--kind", "accepted"]).bytes;
    let row: std::collections::BTreeMap<String, String> =
        csv::Reader::from_reader(&sheet[..]).deserialize().next().unwrap().unwrap();
    for (column, start) in [("player", "'=cmd"), ("client", "'@"), ("by", "'+sam"), ("reason", "'-1+2\",")] {
        assert!(row[column].starts_with(start), "{row:?}");
    }
}

#[test]
fn any_player_id_can_be_named() {
    let site = Site::new(Mode::Alone).shards(2).start();
    let ledger =
        |words: &[&str]| site.run(&[&["ledger", "--data", "data", "--json"], words].concat()).exits(0);
    for player in ["-7", "--odd", "..", "a/b?c=d&e#f", "100% +1", " ana ", "Ана 🎮", &"é".repeat(64)] {
        ledger(&["grant", player, "--coins", "3", "--reason", "odd"]);
        let session = site.player(player).start_wind().session.to_string();
        let shown = ledger(&["player", player]).json();
        assert_eq!((&shown["player"], &shown["coins"]), (&player.into(), &3.into()));
        assert_eq!(ledger(&["history", player]).json_lines().len(), 2);
        assert_eq!(ledger(&["sessions", "--player", player]).json()["session"], session);
    }
    ledger(&["grant", "--coins", "3", "--reason", "odd", "--", "--json"]).prints(r#""player":"--json""#);
}
