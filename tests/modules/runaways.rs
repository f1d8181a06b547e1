//! Modules that throw, loop, or eat memory or stack.

use serde_json::{Value, json};
use umpire_api::Role;

use super::darts::{darts, wasm};
use crate::harness::{Client, Mode, Site, assert_has, at_once, eventually};

const CONFIG: &str = "games.darts.seconds = 1\ngames.wasm.seconds = 1\n[[games.darts.rewards]]\nper = { score = 1 }\npay = { coins = 1 }";

pub(super) fn crash(how: u32) -> Value {
    json!([{"at": 100, "do": "throw", "spot": 6}, {"at": 200, "do": "crash", "how": how}])
}

/// Sends a replay only once, as every copy would run away again, and waits for its receipt.
pub(super) fn receipt_of(player: &Client, game: &str, inputs: &Value) -> Value {
    let start = player.start_game(game, "one").ok();
    let submission = json!({"ticket": start["ticket"], "inputs": inputs}).to_string();
    player.once("POST", "/v1/replays", submission.as_bytes()).unwrap();
    let path = format!("/v1/sessions/{}", start["session"].as_str().unwrap());
    eventually(|| Some(player.get(&path).ok()).filter(|it| it["status"] != "open").ok_or(String::new()))
}

#[test]
fn each_kind_of_runaway_is_a_rules_fault_for_review_and_other_plays_are_paid() {
    let cases = [
        ("darts", crash(0), "of undefined, at module.js:5: (state) => state.missing.field,"),
        ("darts", crash(1), "ran out of time: this play may take 1.0 s"),
        ("hoard", crash(2), "over 512 MiB of memory"),
        ("darts", crash(3), "ran out of stack, at module.js:3:"),
        ("darts", crash(4), "the score is 0.5"),
        ("darts", crash(5), "not a function, at module.js:10:"),
        ("wasm", json!([{"at": 1, "do": "loop"}]), "ran out of time"),
        ("heap", json!([{"at": 1, "do": "grow"}]), "over 512 MiB of memory"),
        ("wasm", json!([{"at": 1, "do": "recurse"}]), "ran out of stack"),
        ("wasm", json!([{"at": 1, "do": "trap"}]), "trapped"),
    ];
    for (mode, engine) in [(Mode::Alone, "embedded"), (Mode::Nats, "node")] {
        // On a busy machine, filling the memory can take over a second. So those two cases have games with more time.
        let patient = "games.hoard.seconds = 60\ngames.heap.seconds = 60";
        let site = Site::new(mode).config(&format!("rules.engine = '{engine}'\n{patient}\n{CONFIG}")).start();
        site.publish(darts(1).replace("\"darts\"", "\"hoard\"")).exits(0);
        let mut heap = wasm("");
        let name = heap.windows(6).position(|bytes| bytes == b"\"wasm\"").unwrap();
        heap[name + 1..name + 5].copy_from_slice(b"heap");
        site.publish(heap).exits(0);
        site.publish(darts(1)).exits(0);
        site.publish(wasm("")).exits(0);
        at_once(cases.len(), |index| {
            let (game, inputs, cause) = &cases[index];
            let player = site.client(&format!("player-{index}"), Role::Player);
            let receipt = receipt_of(&player, game, inputs);
            assert_eq!([&receipt["reason"], &receipt["payment"]], ["rules_fault", "none"], "{cause}");
            assert!(!receipt["detail"].as_str().unwrap().contains(cause), "only staff see the error");
            site.as_sam(&["session", receipt["session"].as_str().unwrap()]).exits(0).prints(cause);
            assert_eq!(player.play_darts("two", &[3])["reward"]["coins"], 3);
        });
        let queue = site.as_sam(&["review", "list", "--json"]).exits(0).json_lines();
        assert_eq!(queue.len(), cases.len());
        let faults =
            |game| site.staff(Role::Admin).metric(&format!("umpire_rules_faults_total{{game=\"{game}\"}}"));
        assert_eq!(["darts", "hoard", "wasm", "heap"].map(faults), [5.0, 1.0, 3.0, 1.0].map(Some));
    }
}

#[test]
fn support_can_pay_what_was_won_before_the_fault() {
    let site = Site::new(Mode::Alone).config(CONFIG).start();
    site.publish(darts(1)).exits(0);
    let ada = site.client("ada", Role::Player);
    let receipt = receipt_of(&ada, "darts", &crash(0));
    let session = receipt["session"].as_str().unwrap();
    assert_has(
        &site.as_sam(&["session", session, "--json"]).exits(0).json()["detail"].to_string(),
        "module.js:5",
    );
    site.as_sam(&["report", session, "-o", "-"]).exits(0).prints("state.missing.field");
    site.as_sam(&["reverify"]).exits(0);
    site.as_sam(&["accept", session, "--reason", "our bug"]).exits(0);
    assert_eq!(ada.get("/v1/me").ok()["coins"], 6);

    let ben = site.client("ben", Role::Player);
    let receipt = receipt_of(&ben, "darts", &crash(0));
    site.as_sam(&["review", "approve", receipt["session"].as_str().unwrap(), "--reason", "our bug"]).exits(0);
    assert_eq!(ben.get("/v1/me").ok()["coins"], 6);
    assert_eq!(site.as_sam(&["review", "list", "--json"]).exits(0).json_lines().len(), 0);
}

#[test]
fn the_ticks_before_one_that_fails_are_paid_too() {
    let ticking =
        darts(1).replace(r#"name: "darts","#, r#"name: "darts", tick_us: 1000000, plays_on: true,"#).replace(
            "tick: () => false",
            "tick: () => ++state.score > 40 && state.darts < 3 && state.missing.field",
        );
    let site = Site::new(Mode::Alone).config(CONFIG).start();
    site.publish(ticking).exits(0);
    let ada = site.client("ada", Role::Player);
    let receipt = receipt_of(&ada, "darts", &json!([{"at": 100, "do": "throw", "spot": 6}]));
    site.as_sam(&["accept", receipt["session"].as_str().unwrap(), "--reason", "our bug"]).exits(0);
    assert_eq!(ada.get("/v1/me").ok()["coins"], 40);
}

#[test]
fn staff_are_told_if_a_play_whose_rules_failed_also_came_too_early() {
    let site = Site::new(Mode::Alone).config(CONFIG).start();
    site.publish(darts(1)).exits(0);
    let receipt = receipt_of(
        &site.client("ada", Role::Player),
        "darts",
        &json!([{"at": 600_000, "do": "crash", "how": 0}]),
    );
    site.as_sam(&["session", receipt["session"].as_str().unwrap(), "--json"])
        .exits(0)
        .prints("the game takes 600 s to play");
}
