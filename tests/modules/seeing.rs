//! What staff and testers see of a studio's game, and the plays that no hand could make.

use serde_json::{Value, json};
use umpire_api::Role;

use super::darts::scripted;
use crate::harness::{Mode, Site, assert_has, cli::Folder};

const DRAWING: &str = "`<svg xmlns='http://www.w3.org/2000/svg'><script>alert(${score})</script></svg>`";

fn module(describe: &str, draw: &str) -> String {
    scripted("sums", "", "score += value")
        .replace("    tick:", &format!("    describe: () => {describe},\n    draw: () => {draw},\n    tick:"))
}

/// Values that are too far apart to be a drag's.
fn moves(count: u32, gap_ms: u32) -> Value {
    (0..count)
        .map(|index| json!({"at": gap_ms * index, "do": "go", "value": index % 3 * 300_000_000}))
        .collect()
}

fn folder_with(describe: &str, draw: &str) -> Folder {
    let folder = Folder::new();
    folder.write("sums.js", module(describe, draw));
    let inputs = json!([
        {"at": 400, "do": "go", "value": 1},
        {"at": 1_000, "do": "go", "value": 2},
        {"at": 1_500, "do": "go", "value": 3},
        {"at": 1_600, "do": "quit"},
    ]);
    let claim = json!({"score": 9, "trail": [{"at": 400, "score": 1}, {"at": 1_000, "score": 6}]});
    let replay = json!({"rules": 1, "game": "sums", "seed": "0".repeat(64), "setup": {}, "inputs": inputs, "claim": claim});
    folder.write("play.json", replay.to_string());
    folder.run(&["trace", "play.json", "--module", "sums.js", "--html", "play.html"]).exits(0);
    folder
}

#[test]
fn a_report_has_the_rules_words_and_pictures_and_the_place_where_the_client_differed() {
    let folder = folder_with("`<b>made ${score}`", DRAWING);
    let trace = folder.run(&["trace", "play.json", "--module", "sums.js"]).exits(0);
    trace.prints("<b>made 3 (go value 2: +2)").prints("       6  quit\n");
    let page = folder.read("play.html");
    assert_eq!(page.matches("src=\"data:image/svg+xml;base64,").count(), 5);
    assert!(!page.contains("<script") && !page.contains("<b>made"));
    assert_has(&page, "href=\"#step-2\">Where it went wrong");
    assert_has(&page, "at 1000 ms, after 600 ms");
}

#[test]
fn a_failure_to_describe_or_draw_spoils_nothing_else() {
    let fails = |otherwise| format!("score === 3 ? (score = 50, setup.no.field) : {otherwise}");
    let folder = folder_with(&fails("'fine'"), &fails(DRAWING));
    let trace = folder.run(&["trace", "play.json", "--module", "sums.js"]).exits(0);
    trace.prints("fine (go value 1").prints("`describe` failed").prints("       6  go value 3: +3\n");
    let page = folder.read("play.html");
    assert_eq!(page.matches("<img").count(), 2);
    assert_has(&page, "`draw` failed, so pictures are missing");
    assert_has(&page, "claimed 9, simulated 6");
}

#[test]
fn a_play_that_is_quicker_than_any_hand_is_held_unless_the_config_says_otherwise() {
    for (review, gap_ms, payment) in
        [("", 0, "held"), ("", 3, "held"), ("", 60, "paid"), ("review.hold_quick = false", 0, "paid")]
    {
        let site = Site::new(Mode::Alone)
            .config(&format!("{review}\ngames.sums.rewards = [{{ pay.coins = 5 }}]"))
            .start();
        site.publish(scripted("sums", "", "score += 1")).exits(0);
        let ada = site.client("ada", Role::Player);
        let receipt = ada.hand_in(&ada.start_game("sums", "a").ok(), moves(100, gap_ms));
        assert_eq!([&receipt["status"], &receipt["payment"]], ["verified", payment], "{review} {gap_ms}");
        let queue = site.as_sam(&["review", "list"]).exits(0);
        assert_eq!(queue.out.contains("quick_inputs"), gap_ms < 60);
    }
}

#[test]
fn the_check_says_when_the_rules_own_timing_would_hold_honest_players() {
    let folder = Folder::new();
    let timing =
        "    timing: () => JSON.stringify({ window_ms: 100, errors_ms: Array(score).fill(0) }),\n    tick:";
    folder.write("sums.js", scripted("sums", "", "score += 1").replace("    tick:", timing));
    folder.write("umpire.toml", "review.hold = ['steady_timing']");
    let check = folder.run(&["game", "check", "sums.js", "--plays", "1", "--config", "umpire.toml"]);
    check.prints("raises steady_timing by the rules' own `timing`, so honest players' rewards would be held");
}
