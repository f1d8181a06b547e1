//! Ways in which other games' reward systems are known to have failed.

use std::{io::Write, net::TcpStream, time::Duration};

use serde_json::json;
use umpire_api::{Role, StartAnswer};
use umpire_core::MAX_AMOUNT;
use umpire_games::bots::Skill;
use umpire_service::parts::Names;

use crate::harness::{Mode, Player, Site, Streams, at_once, wait_until};

const HOUR: i64 = 3_600_000;

/// Earns the 15 coins of a Rainbow, if they can be paid.
fn rainbow(player: &mut Player) -> serde_json::Value {
    let start = player.start_rhythm();
    let submission = player.play(&start, Skill::Perfect);
    player.settle(&submission)
}

#[test]
fn a_scoring_change_does_not_alter_old_scores() {
    let mut site = Site::new(Mode::Alone).start();
    let mut player = site.veteran("ada");
    let start = player.start_rhythm();
    site.stop();
    site = site.config("[rhythm.rainbow]\ncoins = 999");
    site.restart();

    let submission = player.play(&start, Skill::Perfect);
    assert_eq!(player.settle(&submission)["reward"]["coins"], 15);
    assert_eq!(rainbow(&mut player)["reward"]["coins"], 999);
}

#[test]
fn one_play_is_not_credited_twice_by_two_workers_or_after_the_duplicate_window() {
    let mut site = Site::new(Mode::Split).start();
    let (streams, (queue, subject)) =
        (Streams::of(site.nats.as_ref().unwrap()), Names(site.keys().ledger()).replays(0));
    streams.reconfigure(&queue, |config| config.duplicate_window = Duration::from_millis(100));
    let mut player = site.veteran("ada");
    let start = player.start_rhythm();
    let submission = player.play(&start, Skill::Perfect);
    site.servers[1].stop();
    player.queue(&submission);
    let message = streams.first(&queue);

    site.servers.push(site.server("second").with(&["--roles", "worker"]).start());
    site.servers[1].restart();
    // More than one worker's pull holds.
    at_once(8, |_| (0..150).for_each(|_| streams.publish(&subject, &message)));
    let receipt = player.receipt(&start);
    wait_until("the queue isn't empty", || streams.count(&queue) == 0);

    std::thread::sleep(Duration::from_millis(300));
    streams.publish(&subject, &message);
    player.wait(48 * HOUR);
    assert_eq!(player.settle(&submission), receipt);
    wait_until("the queue isn't empty", || streams.count(&queue) == 0);
    assert_eq!((site.events("ada", "paid").len(), &player.standing()["coins"]), (1, &json!(15)));
}

#[test]
fn a_retry_after_a_lost_reply_gets_the_first_receipt() {
    for mode in [Mode::Alone, Mode::Nats] {
        let site = Site::new(mode).start();
        let mut player = site.veteran("ada");
        let start = player.start_rhythm();
        let submission = player.play(&start, Skill::Perfect);
        let (body, token, now) =
            (submission.to_compact(), site.token("ada", Role::Player), player.client.now.unwrap());
        let head = format!(
            "POST /v1/replays HTTP/1.1\r\nhost: umpire\r\nauthorization: Bearer {token}\r\n\
             umpire-now: {now}\r\ncontent-length: {}\r\n\r\n",
            body.len()
        );
        let mut unread = TcpStream::connect(site.servers[0].address()).unwrap();
        unread.write_all(&[head.as_bytes(), &body].concat()).unwrap();
        let first = player.receipt(&start);
        drop(unread);

        assert_eq!(player.settle(&submission), first);
        assert_eq!(player.standing()["coins"], 15);
    }
}

#[test]
fn a_late_upload_is_paid_when_the_workers_return_after_its_expiry() {
    let mut site = Site::new(Mode::Split).start();
    let mut player = site.veteran("ada");
    // In 2020, so that the ticket has also expired by the worker's own clock.
    player.client.now = Some(1_600_000_000_000);
    let start = player.start_rhythm();
    let submission = player.play(&start, Skill::Perfect);
    site.servers[1].kill();
    player.client.now = Some(start.expires_at - HOUR);
    player.queue(&submission);

    player.wait(24 * HOUR);
    assert_eq!(player.session(&start)["status"], "expired");
    site.servers[1].restart();
    assert_eq!(player.receipt(&start)["payment"], "paid");
    assert_eq!(player.standing()["coins"], 15);
}

#[test]
fn the_daily_reset_does_not_run_twice_at_a_change_of_clock_or_zone() {
    let terms = |start: StartAnswer| (start.rewarded, start.energy_spent);
    let mut site = Site::new(Mode::Alone).start();
    let mut player = site.veteran("ada");
    site.transfer("grants", "ada", "energy", json!({"energy": 100})).ok();
    assert_eq!([(); 3].map(|()| terms(player.start_rhythm())), [(true, 0), (true, 10), (true, 10)]);

    for step in [-13 * HOUR, 13 * HOUR] {
        player.wait(step);
        assert_eq!(terms(player.start_rhythm()), (false, 10));
    }
    // Noon in UTC is tomorrow in the first zone, and the first moment of today in the second.
    for offset in [14 * 60, -12 * 60, 0] {
        site = site.config(&format!("[day]\nutc_offset_minutes = {offset}"));
        site.restart();
        assert_eq!(terms(player.start_rhythm()), (false, 10), "{offset}");
    }
    player.wait(24 * HOUR);
    assert_eq!(terms(player.start_rhythm()), (true, 0));
}

#[test]
fn two_devices_do_not_spend_the_same_energy() {
    let site = Site::new(Mode::Nats).start();
    let other_gateway = site.server("second").with(&["--roles", "gateway"]).start();
    let mut devices = [site.player("ada"), site.player("ada")];
    devices[1].client.url = other_gateway.url();
    devices[0].start(json!({"game": "bubble"}));
    assert_eq!(site.transfer("spends", "ada", "down", json!({"energy": 40})).ok()["energy"], 10);

    let mut answers = at_once(2, |device| devices[device].try_start(json!({"game": "bubble"})));
    answers.sort_by_key(|answer| answer.status);
    assert_eq!(answers[0].ok()["energy_spent"], 10);
    answers[1].refused(409, "no_energy");
    assert_eq!((site.events("ada", "started").len(), &devices[1].standing()["energy"]), (2, &json!(0)));
}

#[test]
fn money_does_not_wrap_negative() {
    let site = Site::new(Mode::Alone).start();
    let mut player = site.veteran("ada");
    let grant = |id, coins: i64| site.transfer("grants", "ada", id, json!({"coins": coins}));
    grant("i32", i32::MAX.into()).ok();
    rainbow(&mut player);
    assert_eq!(player.standing()["coins"], 2_147_483_662_i64);

    assert_eq!(grant("most", MAX_AMOUNT - 2_147_483_662).ok()["coins"], MAX_AMOUNT);
    let heads = site.heads();
    grant("more", 15).refused(409, "overflow");
    assert_eq!(site.heads(), heads);
    assert_eq!(rainbow(&mut player)["payment"], "held");
    assert_eq!(player.standing()["coins"], MAX_AMOUNT);
}

#[test]
fn undo_goes_into_debt_so_redo_mints_nothing() {
    let site = Site::new(Mode::Alone).start();
    let mut player = site.veteran("ada");
    let path = format!("/v1/sessions/{}/corrections", rainbow(&mut player)["session"].as_str().unwrap());
    let correct =
        |name| site.staff(Role::Admin).post(&path, &json!({"correction": name, "reason": "a test"}));
    site.transfer("spends", "ada", "all", json!({"coins": 15})).ok();

    correct("reverse").ok();
    correct("reverse").refused(409, "conflict");
    assert_eq!(player.standing()["coins"], -15);
    correct("reinstate").ok();
    assert_eq!(player.standing()["coins"], 0);
}
