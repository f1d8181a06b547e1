//! Modules' replays in a shard's queue.

use serde_json::{Value, json};
use umpire_api::Role;
use umpire_core::{InputLog, SealedTicket};
use umpire_service::parts::{Names, QueuedReplay};

use super::{
    darts::{darts, goes, scripted, throws},
    runaways::crash,
};
use crate::harness::{Mode, NOON, Site, Streams, at_once, wait_until};

const CONFIG: &str = "limits.burst = 9999\n[games.darts]\nseconds = 600\nrewards = [{ pay.coins = 1 }]";

fn queued(start: &Value, inputs: Value) -> Vec<u8> {
    let ticket = SealedTicket::from_text(start["ticket"].as_str().unwrap()).unwrap();
    let inputs: InputLog = serde_json::from_value(inputs).unwrap();
    QueuedReplay { ticket, inputs, claim: None, arrived_at: NOON + 5_000, reply_to: None }.to_bytes()
}

#[test]
fn a_backlog_of_a_few_players_drains_and_one_that_is_stuck_holds_up_no_other_game() {
    const EACH: usize = 600;
    let mut site = Site::new(Mode::Split).config(CONFIG).start();
    site.publish(darts(1)).exits(0);
    site.publish(scripted("other", "", "score += value")).exits(0);
    site.servers[1].stop();
    let players = at_once(5, |number| {
        let player = site.client(&format!("player-{number}"), Role::Player);
        let starts = Vec::from_iter((0..EACH).map(|id| player.start_game("darts", &id.to_string()).ok()));
        (player, starts)
    });
    let (streams, (queue, subject)) =
        (Streams::of(site.nats.as_ref().unwrap()), Names(site.keys().ledger()).replays(0));
    // The first four players' replays all wait behind a runaway, and are enough to crowd the worker.
    for (number, (_, starts)) in players.iter().enumerate() {
        for start in starts {
            streams.publish(&subject, &queued(start, if number < 4 { crash(1) } else { throws(&[5]) }));
        }
    }
    let ada = site.client("ada", Role::Player);
    let last = ada.start_game("other", "one").ok();
    streams.publish(&subject, &queued(&last, goes(&[7])));

    site.servers[1].restart();
    let path = format!("/v1/sessions/{}", last["session"].as_str().unwrap());
    wait_until("the other game waits", || ada.get(&path).ok()["status"] == "verified");
    wait_until("the fifth player's backlog waits", || {
        players[4].0.get("/v1/me").ok()["coins"] == json!(EACH)
    });
    assert!(
        streams.count(&queue) < 4 * EACH as u64,
        "what the worker can't hold in small messages is bundled"
    );
}

#[test]
fn a_modules_replay_is_queued_while_the_shard_that_has_the_module_is_down() {
    let mut site = Site::new(Mode::Split).config(CONFIG).start();
    site.publish(darts(1)).exits(0);
    let ada = site.client("ada", Role::Player);
    let replay =
        json!({"ticket": ada.start_game("darts", "one").ok()["ticket"], "inputs": throws(&[5])}).to_string();
    site.servers[2].stop();
    assert_eq!(ada.once("POST", "/v1/replays", replay.as_bytes()).unwrap().status, 202);
    site.servers[2].restart();
    wait_until("it isn't paid", || ada.get("/v1/me").ok()["coins"] == 1);
}
