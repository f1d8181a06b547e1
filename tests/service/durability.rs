//! Nothing acknowledged is lost, and nothing is paid twice.

use std::{
    sync::{
        Mutex,
        atomic::{AtomicBool, Ordering},
    },
    thread,
};

use serde_json::{Value, json};
use umpire_api::Role;

use crate::harness::{Mode, Player, Site, at_once, wait_until};

#[test]
fn a_receipt_outlives_a_kill_and_a_shutdown_in_every_mode() {
    for mode in Mode::ALL {
        let mut site = Site::new(mode).start();
        let mut player = site.veteran("ada");
        let submission = player.play_rhythm();
        let receipt = player.settle(&submission);
        assert_eq!(receipt["payment"], "paid");
        let wallet = player.standing();

        site.kill();
        site.restart();
        assert_eq!((player.settle(&submission), player.standing()), (receipt.clone(), wallet.clone()));
        site.stop();
        site.restart();
        assert_eq!((player.settle(&submission), player.standing()), (receipt, wallet));
    }
}

#[test]
fn a_replay_sent_many_times_at_once_in_both_encodings_is_paid_once() {
    for mode in Mode::ALL {
        let site = Site::new(mode).start();
        let mut player = site.veteran("ada");
        let submission = player.play_rhythm();
        let bodies = [submission.to_compact(), serde_json::to_vec(&submission).unwrap()];
        let receipts = at_once(24, |copy| player.client.send("POST", "/v1/replays", &bodies[copy % 2]).ok());

        assert!(receipts.iter().all(|receipt| *receipt == receipts[0]), "{mode:?}");
        assert!(receipts[0]["reward"]["coins"].as_u64() > Some(0));
        assert_eq!(player.standing()["coins"], receipts[0]["reward"]["coins"]);
        assert_eq!((site.events("ada", "settled").len(), site.events("ada", "paid").len()), (1, 1));
    }
}

/// Stops the players even if the test fails, which would otherwise wait for them.
struct StopOnDrop<'a>(&'a AtomicBool);

impl Drop for StopOnDrop<'_> {
    fn drop(&mut self) {
        self.0.store(true, Ordering::Relaxed);
    }
}

#[test]
fn every_receipted_reward_survives_kills_under_load() {
    for mode in Mode::ALL {
        let config = "[energy]\nstart_cost = 0\n[day]\nrewarded_plays = 100000";
        let mut site = Site::new(mode).shards(2).config(config).start();
        let players: Vec<_> = (0..6).map(|number| site.veteran(&format!("player-{number}"))).collect();
        let (receipts, stop) = (Mutex::new(Vec::<(String, Value)>::new()), AtomicBool::new(false));
        let play = |mut player: Player| {
            while !stop.load(Ordering::Relaxed) {
                let submission = player.play_rhythm();
                let receipt = player.settle(&submission);
                receipts.lock().unwrap().push((player.id.clone(), receipt));
            }
        };
        thread::scope(|scope| {
            let _stop = StopOnDrop(&stop);
            for player in &players {
                scope.spawn(|| play(player.clone()));
            }
            for _ in 0..3 {
                let enough = receipts.lock().unwrap().len() + 30;
                wait_until("too few receipts", || receipts.lock().unwrap().len() >= enough);
                site.kill();
                site.restart();
            }
        });
        site.kill();
        site.restart();

        let (receipts, support) = (receipts.into_inner().unwrap(), site.staff(Role::Support));
        for player in &players {
            let own: Vec<_> =
                receipts.iter().filter(|(id, _)| *id == player.id).map(|(_, own)| own).collect();
            for receipt in &own {
                let path = format!("/v1/sessions/{}", receipt["session"].as_str().unwrap());
                assert_eq!((&support.get(&path).ok(), &receipt["payment"]), (*receipt, &json!("paid")));
            }
            let coins: i64 = own.iter().map(|receipt| receipt["reward"]["coins"].as_i64().unwrap()).sum();
            assert_eq!(player.standing()["coins"], coins, "{mode:?}");
            assert_eq!(site.events(&player.id, "started").len(), own.len(), "a retried start was made twice");
        }
        site.audits_clean();
    }
}
