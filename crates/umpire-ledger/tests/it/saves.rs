//! The stored form of saves, costs, online inputs and draws, pinned.

use serde_json::{Value, from_value, json};
use umpire_core::{
    InputLog, JsonText, MAX_INPUTS, MAX_TRAIL_POINTS, NamedInput, SessionId, Setup, TrailPoint, Verdict,
};
use umpire_economy::{Command, CommitCommand, Correction, Settle, StartCommand, events::SaveChange};
use umpire_ledger::Tuning;

use crate::{
    commands::{GameKind, correct, grant, note, start, win},
    format::assert_writes_and_reads,
    shard::{NOON, Shard},
};

const PINNED: &str = include_str!("../format-2/saves.txt");

fn setup() -> Setup {
    Setup::of("saga".parse().unwrap(), &json!({"level": 2}))
}

fn started(shard: &mut Shard, opening: Value) -> SessionId {
    let Command::Start(start) = start("one", GameKind::Wind) else { unreachable!() };
    let command = StartCommand { setup: setup(), opening: from_value(opening).unwrap(), ..start };
    shard.execute("ann", Command::Start(command)).unwrap()
}

fn settlement(session: SessionId, before: &Value, after: &Value) -> Settle {
    let save = Some(SaveChange::new(setup().game(), before.into(), Some(after.into())));
    let verdict = Verdict::verified(from_value(json!({"score": 4})).unwrap());
    Settle { setup: setup(), verdict, save, ..win(session, GameKind::Wind, NOON) }
}

/// A short life with all that rules which know the player add to the format.
pub(crate) fn life() -> Shard {
    let mut shard = Shard::new(Tuning::default());
    let rules = json!([
        {"when": {"score": {"max": 9}}, "chance_percent": 99.9999, "pay": {"coins": 1}},
        {"one_of": [{"weight": 0, "pay": {"coins": 1}}, {"pay": {"gems": 1}}]},
    ]);
    let saga = json!({"cost": {"coins": 1}, "prices": {"booster": {"gems": 1}, "open": {"gems": 2}}, "rewards": rules});
    let config = json!({"assets": {"gems": {}}, "games": {"saga": saga}});
    shard.ledger.configure(NOON, &from_value(config).unwrap()).unwrap();
    shard.execute("ann", grant("gift", json!({"coins": 5, "assets": {"gems": 5}})));
    let player = json!({"save": {"cleared": 1}, "level": 1, "assets": {"gems": 5}});
    let session =
        started(&mut shard, json!({"given": {"player": player, "day": 20_800}, "charges": ["booster"]}));
    let inputs = InputLog::from_iter([NamedInput::new(5, "open", [("door", 2)])]);
    let reply = Some(JsonText::from(&json!({"won": true})));
    for command in [
        Command::Commit(CommitCommand { session, earlier: 0, inputs, verb: "open".to_owned(), reply }),
        Command::Settle(settlement(session, &json!({}), &json!({"cleared": 2}))),
        correct(session, Correction::Refund),
        Command::SetSave { game: setup().game().clone(), save: JsonText::default(), note: note() },
    ] {
        shard.execute("ann", command);
    }
    shard.commit();
    shard
}

#[test]
fn this_build_writes_and_reads_the_pinned_bytes_for_saves() {
    assert_writes_and_reads(life(), PINNED);
}

#[test]
fn the_longest_log_fits_in_a_commit_beside_the_largest_saves() {
    let mut shard = Shard::new(Tuning::default());
    shard.ledger.configure(NOON, &from_value(json!({"games": {"saga": {}}})).unwrap()).unwrap();
    shard.commit();
    let session = started(&mut shard, json!({"given": null, "charges": []}));
    shard.commit();
    let [before, after] = ["a", "b"].map(|letter| json!({"text": letter.repeat((16 << 10) - 11)}));
    let mut settle = settlement(session, &before, &after);
    let input = |index: u32| NamedInput::new(200 * index, "aim", [("x", i64::from(index % 2) << 33)]);
    settle.inputs = (0..MAX_INPUTS as u32).map(input).collect();
    assert!((390 << 10..=400 << 10).contains(&settle.inputs.size()), "{}", settle.inputs.size());
    settle.claim.as_mut().unwrap().trail =
        Some(vec![TrailPoint::new(u32::MAX, i64::MIN, None); MAX_TRAIL_POINTS]);
    settle.trim();
    let command = Command::Settle(settle);
    let weight = command.weight();
    shard.execute("ann", command);
    let bytes = shard.ledger.prepare().unwrap().bytes().len();
    assert!(bytes <= weight && weight <= umpire_ledger::MAX_COMMIT_BYTES, "{bytes} bytes weighed {weight}");
}
