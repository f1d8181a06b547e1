//! What only a sandbox allows.

use serde_json::json;
use umpire_games::bots::Skill;

use crate::harness::{Mode, NOON, Site, assert_has, cli::SEED};

#[test]
fn a_sandbox_takes_the_clock_and_the_seed_from_the_request() {
    let mut site = Site::new(Mode::Alone).start();
    let mut player = site.player("ada");
    let starts = [(); 2].map(|()| player.start(json!({"game": "bubble", "seed": SEED})));
    assert_eq!((starts[0].seed.unwrap().to_string(), starts[0].started_at), (SEED.to_owned(), NOON));
    assert_ne!(
        starts[0].commitment, starts[1].commitment,
        "choosing the seed must not choose the hidden one"
    );

    assert_eq!(player.standing()["energy"], 40);
    player.wait(30 * 60_000);
    assert_eq!(player.standing()["energy"], 41);
    let submission = player.play(&starts[0], Skill::Good);
    player.client.now = Some(starts[0].expires_at + 1);
    assert_eq!(player.settle(&submission)["reason"], "expired");

    player.client.now = None;
    for now in ["noon", "-1", "1.5", "99999999999999999999"] {
        assert_has(
            &player.client.with_header("umpire-now", now).get("/v1/me").refused(400, "malformed"),
            "Umpire-Now",
        );
    }
    site.stop();
    site.live().server("data").refuses_to_start("can only be served with --sandbox");
}

#[test]
fn a_live_ledger_takes_neither_and_never_becomes_a_sandbox() {
    let mut site = Site::new(Mode::Alone).live().start();
    let mut player = site.veteran("ada");
    let heads = site.heads();
    player
        .client
        .at(NOON)
        .post("/v1/sessions", &json!({"request_id": "a", "game": "bubble"}))
        .refused(403, "forbidden");
    player.try_start(json!({"game": "bubble", "seed": SEED})).refused(403, "forbidden");
    assert_eq!(site.heads(), heads);

    let before = umpire_service::now();
    let start = player.start_rhythm();
    assert!((before..=umpire_service::now()).contains(&start.started_at));
    let submission = player.play(&start, Skill::Good);
    assert_eq!(player.settle(&submission)["reason"], "too_early");
    site.stop();
    site.server("data").with(&["--sandbox"]).refuses_to_start("is not a sandbox");
}
