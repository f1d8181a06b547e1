//! Look-ups, and their cursors.

use serde_json::json;
use umpire_core::{Code, SessionId};
use umpire_economy::{Config, Correction, Event, Payment};
use umpire_ledger::{Error, Page, Span, Tuning};

use crate::{
    commands::{correct, flag, grant},
    shard::{DAY, NOON, Shard, TINY, chunk_key, player, records},
};

/// Every item of a list, and how many pages that took.
fn walk<T>(mut page: impl FnMut(Option<u64>) -> Result<Page<T>, Error>) -> (Vec<T>, usize) {
    let (mut items, mut cursor) = (Vec::new(), None);
    for pages in 1.. {
        let page = page(cursor).unwrap();
        items.extend(page.items);
        cursor = page.next;
        if cursor.is_none() {
            return (items, pages);
        }
    }
    unreachable!()
}

/// Ann and Bob each play once a day, and Ann's plays are flagged.
fn busy_shard(days: i64) -> (Shard, Vec<SessionId>) {
    let (mut shard, mut flagged) = (Shard::new(Tuning::default()), Vec::new());
    for day in 0..days {
        shard.now = NOON + day * DAY;
        let session = shard.play("ann");
        shard.play("bob");
        shard.execute("ann", flag(session));
        flagged.push(session);
        if day % 10 == 0 {
            shard.commit();
        }
    }
    shard.commit();
    (shard, flagged)
}

#[test]
fn the_pages_of_each_list_hold_everything_once() {
    let (mut shard, mut flagged) = busy_shard(300);
    let (all, ann) = (records(&shard.ledger), player("ann"));

    let newest = shard.ledger.player_cursor(&ann).unwrap().unwrap();
    let (history, pages) = walk(|cursor| shard.ledger.reader().history(&newest, cursor));
    assert!(history.iter().eq(all.iter().rev().filter(|record| record.player.as_ref() == Some(&ann))));
    assert_eq!(pages, 5);

    let span = Span { since: Some(NOON + 20 * DAY), until: Some(NOON + 220 * DAY) };
    let (plays, pages) = walk(|cursor| shard.ledger.reader().plays(span, cursor));
    assert_eq!((plays.len(), plays[0].at, plays[799].at), (800, NOON + 20 * DAY, NOON + 219 * DAY));
    assert!(pages > 1 && plays.is_sorted_by(|a, b| a.seq < b.seq));

    shard.execute("ann", correct(flagged.remove(5), Correction::Approve));
    shard.commit();
    assert_eq!(walk(|cursor| shard.ledger.reader().review_queue(cursor)), (flagged, 2));
}

#[test]
fn a_cursor_that_was_not_given_out_is_refused() {
    let (mut shard, _) = busy_shard(70);
    let [ann, bob] = ["ann", "bob"].map(|name| shard.ledger.player_cursor(&player(name)).unwrap().unwrap());
    let anns = shard.ledger.reader().history(&ann, None).unwrap().next.unwrap();
    let refused = |error| matches!(error, Some(Error::Refused(refusal)) if refusal.code == Code::Malformed);
    for cursor in [1, anns, anns + 1, u64::MAX] {
        assert!(refused(shard.ledger.reader().history(&bob, Some(cursor)).err()), "{cursor}");
    }
    for cursor in [1, anns, 4_095] {
        assert!(refused(shard.ledger.commits(cursor).err()), "{cursor}");
    }
    assert!(shard.ledger.commits(u64::MAX).unwrap().items.is_empty());
    assert!(shard.ledger.reader().review_queue(Some(u64::MAX)).unwrap().items.is_empty());
}

#[test]
fn an_entry_is_found_before_and_after_its_commit_but_only_by_its_whole_id() {
    let mut shard = Shard::new(TINY);
    let session = shard.play("ann");
    for _ in 0..2 {
        let receipt = shard.ledger.entry(session).unwrap().unwrap().receipt().unwrap();
        assert_eq!((receipt.payment, receipt.reward.coins), (Payment::Paid, 20));
        shard.commit();
        shard.restart().unwrap();
    }
    for wrong in [SessionId { check: 8, ..session }, SessionId { ordinal: 1, ..session }] {
        assert!(shard.ledger.entry(wrong).unwrap().is_none());
    }
    let by_another = shard.ledger.execute(&player("bob"), NOON, 0, correct(session, Correction::Reverse));
    assert!(matches!(by_another, Err(Error::Refused(refusal)) if refusal.code == Code::NotFound));
}

#[test]
fn the_time_index_skips_old_commits_and_misses_no_late_arrival() {
    let mut shard = Shard::new(Tuning::default());
    // The index has an entry for each 4 MiB of log.
    let pad = |shard: &mut Shard| {
        for _ in 0..12 {
            let hex = "0".repeat(400_000);
            shard
                .ledger
                .record(NOON, None, Event::Undecodable { detail: String::new(), size: 0, hex })
                .unwrap();
            shard.commit();
        }
    };
    for (day, who) in [(1, "ann"), (5, "bob"), (2, "cat"), (6, "dan")] {
        shard.now = NOON + day * DAY;
        shard.play(who);
        pad(&mut shard);
    }
    let players_since = |shard: &Shard, day| {
        let span = Span { since: Some(NOON + day * DAY), until: None };
        let (plays, _) = walk(|cursor| shard.ledger.reader().plays(span, cursor));
        plays.iter().step_by(2).map(|record| record.player.clone().unwrap().to_string()).collect::<Vec<_>>()
    };
    assert_eq!(players_since(&shard, 1), ["ann", "bob", "cat", "dan"]);
    assert_eq!(shard.audit().faults, []);

    // With the first commit gone, only a search that skips it can succeed.
    shard.stores.log.write(&chunk_key(0), None).unwrap();
    assert_eq!(players_since(&shard, 2), ["bob", "cat", "dan"]);
    assert_eq!(players_since(&shard, 5), ["bob", "dan"]);
    assert_eq!(players_since(&shard, 6), ["dan"]);
}

#[test]
fn a_player_is_shown_as_they_were_under_the_config_of_the_time() {
    let (mut shard, ann) = (Shard::new(TINY), player("ann"));
    let first = shard.execute("ann", grant("first", json!({"coins": 5, "xp": 156}))).unwrap();
    let answer = shard.ledger.answer(&ann, NOON).unwrap();
    let mut config = Config::default();
    config.energy.max = 70;
    shard.now += DAY;
    shard.ledger.configure(shard.now, &config).unwrap();
    shard.execute("ann", correct(first, Correction::Reverse));
    shard.commit();
    shard.restart().unwrap();

    let mut at =
        |at| shard.ledger.player_at(&ann, at).unwrap().fold().map(|it| (it.coins, it.energy)).unwrap();
    assert_eq!(
        [NOON - 1, NOON, NOON + DAY - 1, NOON + DAY].map(&mut at),
        [(0, 50), (5, 50), (5, 50), (0, 70)]
    );
    assert_eq!(shard.execute("ann", grant("first", json!({"coins": 5, "xp": 156}))), Some(first));
    assert_eq!(shard.ledger.player_after(&ann, first).unwrap().fold().unwrap(), answer);
    assert_eq!(shard.coins("ann"), 0);
}
