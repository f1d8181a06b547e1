//! The stored form of leaderboards' events, pinned, and their projections after a crash.

use serde_json::{from_value, json};
use umpire_core::{Seed, SessionId, Setup, Verdict};
use umpire_economy::{
    Command, Correction, Event, Settle, StartCommand,
    boards::Table,
    events::{Challenge, Closing},
};
use umpire_ledger::{
    Tuning,
    boards::{Lookup, Window, Winner},
};

use crate::{
    commands::{GameKind, correct, flag, note, start, win},
    format::assert_writes_and_reads,
    shard::{NOON, Shard},
};

const PINNED: &str = include_str!("../format-2/boards.txt");

fn configured(tuning: Tuning) -> Shard {
    let mut shard = Shard::new(tuning);
    let prizes = json!([{"top": 1, "pay": {"gems": 9, "coins": 2}}]);
    let config = json!({"assets": {"gems": {}}, "boards": {
        "daily": {"game": "race", "rank_by": ["score", "-moves"], "period": "day", "attempts": 3, "prizes": prizes},
        "total": {"game": "race", "rank_by": ["score"], "period": "ever", "keep": "sum", "split_by": "moves"},
    }});
    shard.ledger.configure(NOON, &from_value(config).unwrap()).unwrap();
    shard
}

fn play(shard: &mut Shard, player: &str, request_id: &str, challenge: Option<&str>, score: u32) -> SessionId {
    let Command::Start(start) = start(request_id, GameKind::Wind) else { unreachable!() };
    let setup = Setup::of("race".parse().unwrap(), &json!({}));
    let start = StartCommand { setup: setup.clone(), challenge: challenge.map(str::to_owned), ..start };
    let session = shard.execute(player, Command::Start(start)).unwrap();
    let verdict = Verdict::verified(from_value(json!({"score": score, "moves": 7})).unwrap());
    shard.execute(player, Command::Settle(Settle { setup, verdict, ..win(session, GameKind::Wind, NOON) }));
    session
}

fn table(shard: &mut Shard, board: &str, split: Option<i64>) -> Table {
    shard.ledger.configs_at(NOON).calendar().latest(board, NOON).unwrap().table(split)
}

/// A short life with all that boards add to the format.
pub(crate) fn life() -> Shard {
    let mut shard = configured(Tuning::default());
    let table = table(&mut shard, "daily", None);
    let challenge = Challenge { of: table.of.clone(), rules: 1, seed: Some(Seed::from_number(5)) };
    shard.ledger.record(NOON, None, Event::ChallengeOpened(challenge)).unwrap();
    shard.execute("ann", Command::SetName { name: "Ann".to_owned(), note: note() });
    play(&mut shard, "ann", "plain", None, 4);
    play(&mut shard, "ann", "first", Some("daily"), 5);
    let session = play(&mut shard, "ann", "second", Some("daily"), 6);
    let prizes = shard.ledger.configs_at(NOON).current().boards["daily"].prizes.clone();
    let closing = Closing { of: table.of.clone(), prizes: prizes.clone() };
    shard.ledger.record(NOON, None, Event::PeriodClosed(closing)).unwrap();
    for command in [flag(session), correct(session, Correction::Approve)] {
        shard.execute("ann", command);
        shard.commit();
        let award = shard.ledger.award(&"ann".parse().unwrap(), &table, Winner { session, rank: 1 }, &prizes);
        shard.execute("ann", award.unwrap());
    }
    shard.ledger.record(NOON, None, Event::TableAwarded(table)).unwrap();
    shard.execute("ann", correct(session, Correction::Reverse));
    shard.execute("ann", correct(session, Correction::Refund));
    shard.commit();
    shard
}

#[test]
fn this_build_writes_and_reads_the_pinned_bytes_for_boards() {
    assert_writes_and_reads(life(), PINNED);
}

#[test]
fn a_sum_counts_each_play_once_however_much_of_it_was_written_before_a_crash() {
    for lag_events in [1, 7, 40, 1_000] {
        let mut shard = configured(Tuning { lag_events, ..Tuning::default() });
        for round in 0..60 {
            play(&mut shard, &format!("player-{}", round % 4), &round.to_string(), None, 1 + round % 4);
            shard.commit();
            if round % 13 == 12 {
                shard.restart().unwrap();
            }
        }
        let lookup = Lookup { window: Window { after: 9, ..Window::default() }, ..Lookup::default() };
        let table = table(&mut shard, "total", Some(7));
        let rows = shard.ledger.reader().look_up(&table, NOON, &lookup).unwrap().window;
        assert_eq!(Vec::from_iter(rows.iter().map(|row| row.score.values[0])), [60, 45, 30, 15]);
        assert_eq!(shard.audit().faults, []);
    }
}
