//! `stats`, `export`, `scan` and `reverify`.

use std::collections::BTreeMap;

use serde_json::{Value, json};
use umpire_core::Verdict;
use umpire_economy::Event;
use umpire_ledger::{Folder, Ledger, Tuning};

use super::scene::{PLAYERS, Scene, id};
use crate::harness::NOON;

fn sum<'a>(rows: impl IntoIterator<Item = &'a Value>, name: &str) -> i64 {
    rows.into_iter().map(|row| row[name].as_i64().unwrap()).sum()
}

#[test]
fn stats_and_exports_add_up_to_the_wallets_after_every_kind_of_correction() {
    let Scene { site, songs, spend, faulty, held, bubble, .. } = Scene::new();
    for correction in [
        format!("accept {}", faulty[0]),
        format!("reverse {} {} {spend} {bubble}", songs[0], songs[1]),
        format!("reinstate {}", songs[1]),
        format!("refund {}", songs[2]),
        format!("review approve {held}"),
    ] {
        site.ledger(&format!("{correction} --reason why")).exits(0);
    }
    let wallets = PLAYERS.map(|player| site.served(player));
    let stats = site.ledger("stats --json").exits(0).json();
    site.ledger("export -o events.csv").exits(0).prints("Wrote events.csv");
    let sheet: Vec<BTreeMap<String, String>> = csv::Reader::from_path(site.folder.path("events.csv"))
        .unwrap()
        .deserialize()
        .map(Result::unwrap)
        .collect();
    for amount in ["coins", "cash_cents", "xp"] {
        let held = sum(&wallets, amount);
        assert!(held > 0);
        assert_eq!(stats["total"][amount], held);
        for grouping in ["by_day", "by_game", "by_kind"] {
            assert_eq!(sum(stats[grouping].as_array().unwrap(), amount), held, "{grouping}");
        }
        assert_eq!(sheet.iter().map(|row| row[amount].parse::<i64>().unwrap()).sum::<i64>(), held);
    }

    let build = stats["by_client"].as_array().unwrap().iter().find(|row| row["client"] == "1.4.2").unwrap();
    assert_eq!([&build["started"], &build["rejected"], &build["accepted"]], [3, 3, 1]);
    assert_eq!((&build["causes"], &build["coins"]), (&json!({"score_mismatch": 3}), &wallets[1]["coins"]));
    let night = site.ledger("stats --json --since 'last night' --until today").json();
    assert_eq!((&night["by_day"][0]["day"], &night["total"]["rejected"]), (&"2027-01-14".into(), &3.into()));

    let export = |filters: &str| site.ledger(&format!("export {filters}")).exits(0).json_lines();
    assert_eq!(
        [export("").len(), sheet.len()].map(Value::from),
        [(); 2].map(|()| site.ledger("audit --json").json()["events"].take())
    );
    assert_eq!(export("--player ana").len(), site.ledger("history ana --json").json_lines().len());
    assert_eq!(export("--game bubble --kind reversed,refunded").iter().map(id).collect::<Vec<_>>(), [bubble]);
    assert_eq!(
        export("--client 1.4.2 --kind settled --since 'last night'").iter().map(id).collect::<Vec<_>>(),
        faulty
    );
    site.ledger("export --kind payed").exits(2).complains("paid");
}

#[test]
fn a_scan_finds_songs_played_at_once_and_queues_them_only_when_asked_and_only_once() {
    let Scene { site, .. } = Scene::new();
    let waiting =
        || site.ledger("review list --json").json_lines().iter().filter(|row| row["player"] == "gus").count();
    let findings = site.ledger("scan --json").exits(0).complains("Scanned 14 sessions").json_lines();
    assert!(
        findings.iter().any(|found| found["player"] == "gus" && found["signal"]["name"] == "impossible_time")
    );
    assert!(findings.iter().all(|found| found["player"] != "ana"));
    site.ledger("scan --until today").exits(0).prints("Scanned 4 sessions: 0 findings.");
    assert_eq!(waiting(), 0);
    site.ledger("scan --queue").exits(0);
    assert_eq!(waiting(), 3);
    site.ledger("scan --queue").exits(0).prints("Put 0 sessions in");
}

#[test]
fn reverify_lists_a_verdict_that_this_build_would_not_give() {
    let Scene { mut site, cheat, open, .. } = Scene::new();
    site.ledger("reverify").exits(0).prints("Re-simulated 14 replays: 0 differences.");
    let stored = site.ledger(&format!("session {cheat} --json")).json()["events"][1].take();
    site.stop();

    // As a faulty build would have done, settle Eli's session as verified, with inputs for another chart.
    let Event::Settled(mut settled) = serde_json::from_value(stored).unwrap() else {
        panic!("no settlement")
    };
    (settled.session, settled.verdict) = (open.session, Verdict::verified(settled.verdict.outcome));
    let folder = Folder::new(site.folder.path("data"));
    let identity = folder.identity().unwrap().unwrap();
    let shard = identity.shard_of(open.session.slot);
    let locked = folder.lock_shard(shard).unwrap();
    let mut ledger = Ledger::open(locked.open().unwrap(), &identity, shard, Tuning::default()).unwrap();
    ledger.record(NOON + 60_000, Some("eli".parse().unwrap()), Event::Settled(settled)).unwrap();
    ledger.commit().unwrap();
    drop((ledger, locked));

    site.ledger("reverify")
        .exits(1)
        .prints(&format!("{}  of eli  was: verified", open.session))
        .prints("now: rejected");
    let lines = site.ledger("reverify --json").exits(1).json_lines();
    assert_eq!(
        (id(&lines[0]), &lines[1]),
        (open.session.to_string(), &json!({"checked": 15, "different": 1}))
    );
}
