//! The tickets of docs/support.md, run as they are written.

use super::scene::Scene;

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
    assert_eq!(tickets.len(), 10);
    for (number, ticket) in (1..).zip(tickets) {
        let session = match number {
            2 => &scene.songs[3],
            3 => &scene.cheat,
            9 => &scene.held,
            _ => "",
        };
        let block = ticket.split_once("```console").unwrap().1.split_once("```").unwrap().0;
        for step in block.split("\n$ ").skip(1) {
            let mut lines = step.lines();
            let command = lines.next().unwrap();
            let script = format!("{environment}\nSESSION={session} SPEND={}\n{command}", scene.spend);
            let run = scene.site.shell(&script).exits(0);
            let shown = run.out + &run.err;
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
fn the_tickets_work_on_a_cluster_by_url() {
    let scene = Scene::in_mode(crate::harness::Mode::Split);
    let (url, token) = (scene.site.url(), scene.site.token("sam", umpire_service::Role::Admin));
    work_through(&scene, &format!("unset UMPIRE_DATA; export UMPIRE_URL={url} UMPIRE_TOKEN={token}"));
    assert_eq!(scene.site.events("ben", "accepted")[0]["note"]["by"], "sam");
}

#[test]
fn output_that_differs_from_the_manual_is_noticed() {
    assert!(fits("paid 3 coins; for ben", "paid …; for ben"));
    assert!(!fits("paid 3 coins; for benny", "paid …; for ben"));
    assert!(!fits("unpaid 3 coins; for ben", "paid …; for ben"));
}
