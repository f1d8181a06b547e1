//! A folder or a URL, running or not, and output that nobody reads.

use umpire_api::Role;

use super::scene::Scene;
use crate::harness::{Mode, Site, at_once};

fn readers(scene: &Scene) -> Vec<String> {
    let plain = [
        "player ana",
        "history ana",
        "sessions",
        "review list",
        "audit",
        "rebuild",
        "reverify",
        "scan",
        "stats",
        "export",
    ];
    let of_session = ["session", "replay", "report -o -"].map(|command| format!("{command} {}", scene.held));
    plain.map(String::from).into_iter().chain(of_session).chain(["backup -".to_owned()]).collect()
}

#[test]
fn every_reader_prints_the_same_by_url_and_by_folder_running_or_not() {
    let mut scene = Scene::new();
    let commands = readers(&scene);
    let all = |site: &Site, place: &str| -> Vec<_> {
        commands.iter().map(|command| site.ledger(&format!("{command} {place}")).exits(0).out).collect()
    };
    let remote = all(&scene.site, &scene.site.remote(Role::Admin));
    assert!(remote.iter().all(|output| !output.is_empty()));
    assert_eq!(all(&scene.site, "--data data"), remote);
    scene.site.kill();
    assert_eq!(all(&scene.site, ""), remote);
}

#[test]
fn a_closed_pipe_ends_a_reader_quietly() {
    let scene = Scene::new();
    for command in readers(&scene).into_iter().filter(|command| !command.starts_with("backup")) {
        let run = scene.site.ledger_into_closed_pipe(&command).exits(0);
        assert_eq!(run.err, "", "{command}");
    }
}

#[test]
fn commands_on_a_folder_with_no_service_take_turns() {
    let mut site = Site::new(Mode::Alone).shards(2).start();
    site.stop();
    at_once(4, |_| site.ledger("grant ana --coins 1 --reason turns").exits(0));
    assert_eq!(site.ledger("player ana --json").json()["coins"], 4);
}

#[test]
fn a_ledger_that_cant_be_reached_is_named() {
    let mut site = Site::new(Mode::Alone).live().start();
    let (url, token) = (site.url(), site.token("sam", Role::Admin));
    let audit = |site: &Site, place: &[&str]| site.run(&[&["ledger", "audit"], place].concat());
    audit(&site, &[]).exits(2).complains("say which ledger");
    audit(&site, &["--data", "typo"]).exits(2).complains("there is no ledger in typo");
    assert!(!site.folder.path("typo").exists());
    audit(&site, &["--data", "data", "--url", &url]).exits(2).complains("choose one");
    audit(&site, &["--url", &url]).exits(2).complains("needs --token");
    audit(&site, &["--url", &url, "--token", "stale"]).exits(1).complains("unauthorized");
    audit(&site, &["--url", &url, "--token", &token, "--by", "eve"]).exits(2).complains("the token's name");
    audit(&site, &["--data", "data", "--now", "today"]).exits(1).complains("only a sandbox");
    site.stop();
    audit(&site, &["--url", &url, "--token", &token]).exits(1).complains("can't reach");
}
