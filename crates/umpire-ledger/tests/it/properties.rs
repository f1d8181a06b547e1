//! What holds after any sequence of commands, commits and restarts.

use std::collections::BTreeMap;

use proptest::{
    prelude::*,
    sample::{Index, select},
    test_runner::{Config, RngSeed},
};
use serde_json::json;
use umpire_core::{Choice, Reason, SessionId};
use umpire_economy::{Amounts, Command, Correction, Event, TransferKind};
use umpire_ledger::{Error, Record, Tuning};

use crate::{
    commands::{GameKind, correct, flag, grant, note, start, transfer, win},
    shard::{DAY, Shard, TINY, player, records},
};

const PLAYERS: u8 = 4;

#[derive(Debug, Clone)]
enum Step {
    Start(u8, GameKind, u8),
    Move(Index),
    Settle(Index, bool),
    Transfer(u8, TransferKind, u8, [u8; 3]),
    Correct(Index, Correction),
    Flag(Index),
    Freeze(u8, bool),
    Wait(i64),
    Commit,
    WriteSome,
    Restart,
}

fn step() -> impl Strategy<Value = Step> {
    let (who, which) = (|| 0..PLAYERS, any::<Index>);
    prop_oneof![
        12 => (who(), select(GameKind::ALL), 0..40_u8).prop_map(|(who, game, id)| Step::Start(who, game, id)),
        1 => which().prop_map(Step::Move),
        12 => (which(), prop::bool::weighted(0.8)).prop_map(|(which, honest)| Step::Settle(which, honest)),
        4 => (who(), select(TransferKind::ALL), 0..20_u8, [0..30_u8, 0..40, 0..2])
            .prop_map(|(who, kind, id, amounts)| Step::Transfer(who, kind, id, amounts)),
        8 => (which(), select(Correction::ALL)).prop_map(|(which, how)| Step::Correct(which, how)),
        1 => which().prop_map(Step::Flag),
        1 => (who(), prop::bool::weighted(0.3)).prop_map(|(who, frozen)| Step::Freeze(who, frozen)),
        1 => (-DAY / 4..DAY / 2).prop_map(Step::Wait),
        6 => Just(Step::Commit),
        1 => Just(Step::WriteSome),
        1 => Just(Step::Restart),
    ]
}

/// Each entry made so far, with its player and game.
type Entries = Vec<(u8, SessionId, GameKind)>;

fn take(shard: &mut Shard, entries: &mut Entries, step: Step) {
    let recent = &entries[entries.len().saturating_sub(8)..];
    let on = |which: Index, command: &dyn Fn(SessionId, GameKind) -> Command| {
        let &(who, session, game) = which.get(recent);
        (who, game, command(session, game))
    };
    let (who, game, command) = match step {
        Step::Start(who, game, id) => (who, game, start(&id.to_string(), game)),
        Step::Move(which) => {
            on(which, &|session, _| Command::Move { session, choices: vec![Choice::Push], played: 1 })
        }
        Step::Settle(which, honest) => on(which, &|session, game| {
            let mut settle = win(session, game, shard.now);
            if !honest {
                settle.verdict = settle.verdict.rejected(Reason::ScoreMismatch, String::new());
            }
            Command::Settle(settle)
        }),
        Step::Transfer(who, kind, id, [coins, energy, apples]) => {
            let amounts = json!({"coins": coins, "energy": energy, "food": {"apple": apples}});
            (who, GameKind::Wind, transfer(kind, &id.to_string(), amounts))
        }
        Step::Correct(which, how) => on(which, &|session, _| correct(session, how)),
        Step::Flag(which) => on(which, &|session, _| flag(session)),
        Step::Freeze(who, frozen) => {
            (who, GameKind::Wind, Command::Freeze { frozen, until: None, note: note() })
        }
        Step::Wait(ms) => return shard.now += ms,
        Step::Commit => return shard.commit(),
        Step::WriteSome => {
            shard.commit();
            return shard.ledger.write_some().unwrap();
        }
        Step::Restart => return shard.restart().unwrap(),
    };
    match shard.ledger.execute(&player(who), shard.now, entries.len() as u32, command) {
        Ok(done) => entries.extend(done.entry.map(|id| (who, id, game)).filter(|new| !entries.contains(new))),
        Err(error) => assert!(matches!(error, Error::Refused(_)), "{error}"),
    }
    assert!(shard.ledger.answer(&player(who), shard.now).unwrap().energy >= 0);
}

/// A refund gives a rewarded play back, so a refunded session no longer counts against its day.
fn check_payments(records: &[&Record]) {
    let (mut days, mut paid) = (BTreeMap::new(), Vec::new());
    for record in records {
        match &record.event {
            Event::Started(start) => {
                days.extend(start.charge.as_ref().map(|charge| (start.session, charge.day_after.number)))
            }
            Event::Refunded(refund) if refund.rewarded_play => drop(days.remove(&refund.session)),
            Event::Paid { session, .. } => {
                assert!(!paid.contains(session), "{session} was paid twice");
                paid.push(*session);
            }
            _ => {}
        }
    }
    for day in days.values() {
        assert!(paid.iter().filter(|session| days.get(session) == Some(day)).count() <= 3);
    }
}

proptest! {
    #![proptest_config(Config {
        cases: 48,
        rng_seed: RngSeed::Fixed(2),
        failure_persistence: None,
        max_shrink_iters: 200,
        ..Config::default()
    })]

    #[test]
    fn wallets_caps_energy_and_projections_hold(
        steps in prop::collection::vec(step(), 50..400),
        tuning in select(&[TINY, Tuning { cached_players: 64, lag_events: 20 }, Tuning { cached_players: 64, lag_events: 9_999 }][..]),
    ) {
        let (mut shard, mut entries) = (Shard::new(tuning), Entries::new());
        for who in 0..PLAYERS {
            let id = shard.execute(who, grant("levels", json!({"xp": 156}))).unwrap();
            entries.push((who, id, GameKind::Wind));
        }
        shard.commit();
        steps.into_iter().for_each(|step| take(&mut shard, &mut entries, step));
        shard.commit();

        let all = records(&shard.ledger);
        for who in (0..PLAYERS).map(player) {
            let theirs: Vec<_> = all.iter().filter(|record| record.player.as_ref() == Some(&who)).collect();
            let mut sum = Amounts::default();
            theirs.iter().filter_map(|record| record.event.wallet_change()).for_each(|change| sum.add(change));
            prop_assert_eq!(shard.ledger.player(&who).unwrap().unwrap().wallet(), &sum);
            check_payments(&theirs);
        }
        let report = shard.audit();
        prop_assert_eq!((report.events, report.faults), (all.len() as u64, vec![]));
    }
}
