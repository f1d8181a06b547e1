//! The tickets of docs/support.md, run as they are written.

use umpire_api::Role;

use super::scene::{SAMPLE_POLICY, Scene};

const MANUAL: &str = include_str!("../../docs/support.md");

/// Whether `line` is `pattern`, in which `…` stands for any text.
fn fits(line: &str, pattern: &str) -> bool {
    match pattern.split_once('…') {
        None => line == pattern,
        Some((start, rest)) => line.strip_prefix(start).is_some_and(|line| {
            (0..=line.len()).filter_map(|skipped| line.get(skipped..)).any(|tail| fits(tail, rest))
        }),
    }
}

fn work_through(scene: &Scene, environment: &str) {
    let tickets: Vec<_> = MANUAL.split("\n### ").skip(1).collect();
    assert_eq!(tickets.len(), 15);
    scene.site.folder.write("outage.csv", "player,coins,energy\nana,100,\nben,100,20\nhal,250,\n");
    let mistake = scene.site.ledger("grant dev --xp 999999 --reason typo --json").exits(0).json();
    for (number, ticket) in (1..).zip(tickets) {
        let session = match number {
            2 => &scene.songs[3],
            3 => &scene.cheat,
            9 => &scene.held,
            14 => mistake["grant"].as_str().unwrap(),
            _ => "",
        };
        let block = ticket.split_once("```console").unwrap().1.split_once("```").unwrap().0;
        // The last that a command has printed.
        let mut batch = String::new();
        for step in block.split("\n$ ").skip(1) {
            let mut lines = step.lines();
            let command = lines.next().unwrap();
            let script =
                format!("{environment}\nSESSION={session} SPEND={} BATCH={batch}\n{command}", scene.spend);
            let run = scene.site.shell(&script).exits(0);
            let shown = run.out + &run.err;
            if let Some((_, rest)) = shown.split_once("umpire ledger undo ") {
                batch = rest.lines().next().unwrap().to_owned();
            }
            for pattern in lines {
                assert!(
                    shown.lines().any(|line| fits(line, pattern)),
                    "{command}\nno {pattern:?} in:\n{shown}"
                );
            }
        }
    }
    scene.site.ledger("audit").exits(0);
}

#[test]
fn the_tickets_work_on_a_folder_with_no_service() {
    let mut scene = Scene::new();
    scene.site.stop();
    work_through(&scene, "");
}

#[test]
fn the_tickets_work_on_a_folder_that_is_served() {
    work_through(&Scene::new(), "");
}

#[test]
fn the_tickets_work_on_a_cluster_with_a_support_token_under_the_sample_policy() {
    let scene = Scene::with(crate::harness::Mode::Split, SAMPLE_POLICY);
    let (url, token) = (scene.site.url(), scene.site.token("sam", Role::Support));
    work_through(&scene, &format!("unset UMPIRE_DATA; export UMPIRE_URL={url} UMPIRE_TOKEN={token}"));
    assert_eq!(scene.site.events("ben", "accepted")[0]["note"]["by"], "sam");
}

#[test]
fn output_that_differs_from_the_manual_is_noticed() {
    assert!(fits("paid 3 coins; for ben", "paid …; for ben"));
    assert!(!fits("paid 3 coins; for benny", "paid …; for ben"));
    assert!(!fits("unpaid 3 coins; for ben", "paid …; for ben"));
}
