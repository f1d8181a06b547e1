//! The keys file, and its rotation under a running service.

use std::{fs, os::unix::fs::PermissionsExt};

use serde_json::json;
use umpire_games::bots::Skill;

use crate::harness::{Mode, Site, wait_until};

#[test]
fn keys_are_for_their_owner_alone_whatever_the_umask() {
    let mut site = Site::new(Mode::Alone);
    let mut server = site.server("data");
    server.run_under(&["sh", "-c", r#"umask 0 && exec "$0" "$@""#]);
    site.servers.push(server.start());
    let mode = || fs::metadata(site.folder.path("data/keys.json")).unwrap().permissions().mode() & 0o777;
    assert_eq!(mode(), 0o600);
    site.run(&["keys", "rotate", "--data", "data"]).exits(0);
    assert_eq!(mode(), 0o600);
}

#[test]
fn keys_rotate_without_failing_open_sessions() {
    for mode in [Mode::Alone, Mode::Split] {
        let site = Site::new(mode).start();
        let keys = |command: &[&str]| site.run(&[&["keys"], command, &["--data", "data"]].concat()).exits(0);
        let mut old = site.veteran("ada");
        let (rhythm, wind, unsent) = (old.start_rhythm(), old.start_wind(), old.play_rhythm());
        let moved = old.commit(&wind, &["push"]).ok();

        // Twice, and with no pause for the service to notice.
        keys(&["rotate"]);
        keys(&["rotate"]);
        let mut new = site.veteran("bob");
        site.servers.last().unwrap().waits_to_log("active=3");
        let submission = new.play_rhythm();
        assert_eq!(site.events("bob", "started")[0]["ticket_key"], 3);
        assert_eq!(new.settle(&submission)["payment"], "paid");

        assert_eq!(
            (old.commit(&wind, &["push"]).ok(), &old.session(&wind)["ticket"]),
            (moved, &json!(wind.ticket))
        );
        let submission = old.play(&rhythm, Skill::Good);
        assert_eq!(old.settle(&submission)["payment"], "paid");

        keys(&["retire"]).prints("generation 1: accepted");
        keys(&["retire", "--older-than", "0"]);
        wait_until("the retired key still works", || old.client.get("/v1/me").status == 401);
        let renewed = site.player("ada");
        renewed.submit(&unsent).refused(400, "bad_ticket");
        assert_eq!(renewed.session(&rhythm)["payment"], "paid");
    }
}

#[test]
fn a_broken_keys_file_leaves_the_old_keys_in_force_and_is_never_replaced() {
    let mut site = Site::new(Mode::Alone).start();
    let (player, keys) = (site.player("ada"), site.folder.read("data/keys.json"));
    let broken = &keys[..keys.len() - 20];
    site.folder.write("data/keys.json", broken);
    site.servers[0].waits_to_log("the old keys stay");
    player.start_wind();
    site.stop();
    site.servers[0].refuses_to_start("keys.json: this is not a keys file");
    assert_eq!(site.folder.read("data/keys.json"), broken);
}
