//! The largest things that may be asked fit in a commit, and commits stay out of sled's unsynced blob files.

use std::{collections::BTreeMap, fs};

use serde_json::json;
use umpire_core::{
    MAX_FIRST_RELEASE_INPUTS, MAX_TRAIL_POINTS, NamedInput, SessionId, Signal, SignalName, StateHash,
    TrailPoint,
};
use umpire_economy::{Command, Config, Correction, events::Note};
use umpire_games::rhythm::{Pet, Rarity};
use umpire_ledger::{MAX_COMMIT_BYTES, Tuning};

use crate::{
    commands::{GameKind, grant, start, win},
    shard::{NOON, Shard, assert_fails, player},
};

fn wide(characters: usize) -> String {
    "🎲".repeat(characters)
}

/// 64 bytes, most of which JSON escapes.
fn long_name(number: usize) -> String {
    format!("{number:\"<64}")
}

fn largest_settlement(session: SessionId) -> Command {
    let mut settle = win(session, GameKind::Bubble, NOON);
    let input =
        |index: u32| NamedInput::new((!index).wrapping_mul(1 << 31), "shoot", [("angle", i32::MIN.into())]);
    settle.inputs = (0..MAX_FIRST_RELEASE_INPUTS as u32).map(input).collect();
    let point = TrailPoint::new(u32::MAX, i64::MIN, Some(StateHash([0xff; 8])));
    settle.claim.as_mut().unwrap().trail = Some(vec![point; MAX_TRAIL_POINTS]);
    Command::Settle(settle)
}

/// Commits a command alone, for the player with the longest id, and checks its weight.
#[track_caller]
fn check(shard: &mut Shard, command: Command) -> SessionId {
    let weight = command.weight();
    let entry = shard.execute(wide(32), command).unwrap();
    let commit = shard.ledger.prepare().unwrap();
    assert!(commit.bytes().len() <= weight, "{} bytes weighed {weight}", commit.bytes().len());
    shard.ledger.apply(&[commit]).unwrap();
    entry
}

#[test]
fn the_largest_config_and_commands_fit_their_weight() {
    let mut shard = Shard::new(Tuning::default());
    let (mut config, names) = (Config::default(), (0..500).map(long_name).collect::<Vec<_>>());
    config.settings.food = [(Rarity::Common, names.clone()), (Rarity::Uncommon, names.clone())].into();
    config.settings.wind.watches = names.iter().map(|name| (name.clone(), u32::MAX)).collect();
    config.settings.unlocks.watches = vec![long_name(499); 500];
    config.review.hold = vec![SignalName::SteadyKeyDown; 500];
    shard.ledger.configure(NOON, &config.checked().unwrap()).unwrap();
    shard.commit();

    let most = 1_u64 << 52;
    let food: BTreeMap<_, _> = names[..64].iter().map(|name| (name, most)).collect();
    let stars: BTreeMap<_, _> = (1..=1_000).map(|level| (level, 3)).collect();
    let fields = json!({"reason": wide(1_000), "coins": most, "cash_cents": most, "xp": most, "energy": most,
        "completions": most, "food": food, "stars": stars, "watches": names[..64], "pets": Pet::ALL});
    let granted = check(&mut shard, grant(&wide(128), fields));
    let note = Note::new(wide(256), wide(1_000));
    check(
        &mut shard,
        Command::Correct {
            session: granted,
            correction: Correction::Reverse,
            note: note.clone(),
            replayed: Default::default(),
        },
    );

    let session = check(&mut shard, start("start", GameKind::Bubble));
    check(&mut shard, largest_settlement(session));
    let figures: Vec<_> = names[..32].iter().map(|name| (name.as_str(), 0.1)).collect();
    let signal = Signal::new(SignalName::SolverAim, wide(1_000), &figures);
    check(&mut shard, Command::Flag { session, signal, note });
    assert_eq!(shard.audit().faults, []);
}

#[test]
fn a_full_commit_refuses_more_and_loses_nothing() {
    let mut shard = Shard::new(Tuning::default());
    let [first, second] = ["a", "b"].map(|id| shard.execute("ann", start(id, GameKind::Bubble)).unwrap());
    shard.execute("ann", largest_settlement(first));
    assert_fails(shard.ledger.execute(&player("ann"), NOON, 0, largest_settlement(second)), "commit is full");
    shard.commit();
    shard.execute("ann", largest_settlement(second));
    assert!(shard.ledger.prepare().unwrap().bytes().len() <= MAX_COMMIT_BYTES);
    assert_eq!(shard.coins("ann"), 30);
}

#[test]
fn the_log_makes_no_blob_files() {
    let mut shard = Shard::new(Tuning::default());
    for who in 0..30 {
        let session = shard.execute(who, start("start", GameKind::Bubble)).unwrap();
        shard.execute(who, largest_settlement(session));
        shard.commit();
    }
    let blobs = || fs::read_dir(shard.dir.path().join("shard-0/log/blobs")).unwrap().count();
    assert_eq!(blobs(), 0);

    // The same bytes as one value do make one, so this is the place to look.
    shard.stores.log.write(b"one value", Some(&vec![1; MAX_COMMIT_BYTES])).unwrap();
    shard.stores.log.sync().unwrap();
    assert!(blobs() > 0);
}
