//! Replays that arrive together share a message in the queue, and are still settled one by one.

use std::{thread, time::Duration};

use umpire_api::Role;
use umpire_core::binary::Format;
use umpire_games::bots::Skill;
use umpire_service::parts::Names;

use crate::harness::{Mode, Site, Streams, assert_has, at_once, wait_until};

const BUNDLE: Format = Format { magic: *b"UMPQ", version: 2, name: "bundle" };

#[test]
fn replays_that_arrive_together_share_messages_and_each_is_paid_once() {
    let mut site = Site::new(Mode::Split).start();
    let plays = at_once(16, |number| {
        let mut player = site.veteran(&format!("player-{number}"));
        let start = player.start_rhythm();
        let submission = player.play(&start, Skill::Good);
        (player, start, submission)
    });
    site.servers[1].stop();
    let nats = site.nats.as_mut().unwrap();
    // The first message is kept on its way, so that the others gather behind it.
    nats.signal("STOP");
    thread::scope(|scope| {
        for (player, _, submission) in &plays {
            scope.spawn(|| player.queue(submission));
        }
        thread::sleep(Duration::from_secs(1));
        nats.signal("CONT");
    });
    let (streams, queue) = (Streams::of(nats), Names(site.keys().ledger()).replays(0).0);
    assert!(streams.messages(&queue).iter().any(|message| message.starts_with(b"UMPQ\x02")));

    site.servers[1].restart();
    wait_until("the queue isn't empty", || streams.count(&queue) == 0);
    for (number, (player, start, _)) in plays.iter().enumerate() {
        assert_eq!(player.receipt(start)["payment"], "paid");
        assert_eq!(site.events(&format!("player-{number}"), "paid").len(), 1);
    }
}

#[test]
fn a_replay_that_must_wait_stays_queued_without_the_others_in_its_bundle() {
    let mut site = Site::new(Mode::Split).start();
    let mut player = site.veteran("ada");
    let start = player.start_rhythm();
    let submission = player.play(&start, Skill::Good);
    site.servers[1].stop();
    player.queue(&submission);
    let (streams, (queue, subject)) =
        (Streams::of(site.nats.as_ref().unwrap()), Names(site.keys().ledger()).replays(0));
    let honest = streams.first(&queue);
    streams.purge(&queue);
    let later = b"UMPQ\x63 from a later release";
    streams.publish(&subject, &BUNDLE.encode(&vec![&b"not a replay"[..], later, &honest]));

    site.servers[1].restart();
    assert_eq!(player.receipt(&start)["payment"], "paid");
    site.servers[1].waits_to_log("waits for a newer worker");
    wait_until("the bundle is still queued", || streams.count(&queue) == 1 && streams.first(&queue) == later);
    assert_has(&site.staff(Role::Admin).get("/v1/shards/0/log").text(), &hex::encode("not a replay"));
    assert_eq!(site.events("ada", "paid").len(), 1);
}
