//! No one player can fill a shard's queue while its owner is down.

use umpire_core::{MAX_FIRST_RELEASE_INPUTS, Submission, TrailPoint};
use umpire_service::parts::Names;

use crate::harness::{Answer, Mode, Player, Site, Streams, assert_has, eventually};

/// The same replay with a long trail, which decides nothing. Each `variant` has other bytes.
fn padded(replay: &Submission, variant: i64) -> Submission {
    let mut padded = replay.clone();
    let trail = (0..MAX_FIRST_RELEASE_INPUTS as u32).map(|at| TrailPoint::new(at, i64::MAX - variant, None));
    padded.claim.as_mut().unwrap().trail = Some(trail.collect());
    padded
}

fn send(player: &Player, replay: &Submission) -> Answer {
    eventually(|| match player.client.once("POST", "/v1/replays", &replay.to_compact())? {
        answer if answer.status == 503 => Err(answer.text()),
        answer => Ok(answer),
    })
}

#[test]
fn a_players_copies_and_bytes_are_limited_until_their_replays_are_settled() {
    let mut site = Site::new(Mode::Split).config("limits.queue_mib = 3\nenergy.max = 1000").start();
    let (mut greedy, mut modest) = (site.veteran("greedy"), site.veteran("modest"));
    let replays: Vec<_> = (0..30).map(|_| greedy.play_rhythm()).collect();
    let honest = modest.play_rhythm();
    site.servers[2].kill();
    let streams = Streams::of(site.nats.as_ref().unwrap());
    let queued = || streams.count(&Names(site.keys().ledger()).replays(0).0);

    assert!((0..20).all(|_| send(&greedy, &padded(&replays[0], 0)).status == 202));
    assert_eq!(queued(), 1);
    assert_eq!([1, 2].map(|variant| send(&greedy, &padded(&replays[0], variant)).status), [202, 202]);
    assert_has(
        &send(&greedy, &padded(&replays[0], 3)).refused(429, "rate_limited"),
        "this session has other replays",
    );

    let refused = replays[1..].iter().find(|replay| send(&greedy, &padded(replay, 0)).status != 202).unwrap();
    assert_has(&send(&greedy, &padded(refused, 0)).refused(429, "rate_limited"), "this player has too many");
    assert_eq!(send(&modest, &honest).status, 202);

    site.servers[2].restart();
    assert_eq!(modest.settle(&honest)["payment"], "paid");
    for replay in [&replays[0], refused] {
        eventually(|| {
            Some(send(&greedy, &padded(replay, 0)))
                .filter(|answer| answer.status == 200)
                .ok_or_else(|| "no receipt".to_owned())
        });
    }
}
