//! Commands, from as little as a test cares to say.

use serde_json::{Value, from_value, json};
use umpire_core::{
    Claim, InputLog, Instant, NamedInput, Seed, SessionId, Setup, Signal, SignalName, Verdict,
};
use umpire_economy::{
    Command, Correction, RequestKey, Settle, StartCommand, Transaction, TransferKind, events::Note,
};
use umpire_games::{
    bubble::BubbleSetup,
    rhythm::{Pet, RhythmSetup, Song},
    wind::WindSetup,
};

/// One of the built-in games. Its number is part of the pinned request keys.
#[derive(Debug, Clone, Copy, PartialEq, bincode::Encode)]
pub(crate) enum GameKind {
    Rhythm,
    Bubble,
    Wind,
}

impl GameKind {
    pub(crate) const ALL: &[Self] = &[Self::Rhythm, Self::Bubble, Self::Wind];

    pub(crate) fn name(self) -> &'static str {
        ["rhythm", "bubble", "wind"][self as usize]
    }
}

fn setup(game: GameKind) -> Setup {
    match game {
        GameKind::Rhythm => Setup::from(RhythmSetup::new(Song::SnackTime, Pet::Grib)),
        GameKind::Bubble => Setup::from(BubbleSetup::new(1)),
        _ => Setup::from(WindSetup::new("starter")),
    }
}

pub(crate) fn start(request_id: &str, game: GameKind) -> Command {
    let (request, setup) = (RequestKey::new(request_id, &game).unwrap(), setup(game));
    Command::Start(StartCommand {
        challenge: None,
        opening: Default::default(),
        request,
        rules: 1,
        setup,
        seed: Seed([1; 32]),
        ticket_key: 1,
        client: None,
    })
}

/// A verified play that earns a reward.
pub(crate) fn win(session: SessionId, game: GameKind, started_at: Instant) -> Settle {
    let outcome = match game {
        GameKind::Rhythm => {
            json!({"end": "completed", "score": 900, "max_combo": 70, "perfect": 70, "good": 0,
            "ok": 0, "miss": 0, "stray": 0, "tier": "rainbow"})
        }
        GameKind::Bubble => {
            json!({"score": 900, "attempts": [{"level": 1, "end": "won", "score": 900, "shots": 4, "stars": 2}]})
        }
        _ => json!({"end": "complete", "score": 5, "rounds": 5}),
    };
    Settle {
        summary: None,
        save: None,
        session,
        setup: setup(game),
        started_at,
        inputs: InputLog::from_iter([
            NamedInput::new(1_203, "press", [("lane", 2)]),
            NamedInput::new(2_000, "shoot", [("angle", -45)]),
        ]),
        claim: Some(Claim::new(900)),
        hidden_seed: Seed::from_number(session.ordinal),
        verdict: Verdict::verified(from_value(outcome).unwrap()),
    }
}

pub(crate) fn transfer(kind: TransferKind, request_id: &str, mut fields: Value) -> Command {
    let reason = fields
        .as_object_mut()
        .unwrap()
        .remove("reason")
        .map_or("a test".to_owned(), |reason| from_value(reason).unwrap());
    let transaction =
        Box::new(Transaction::one_way(kind, request_id.to_owned(), reason, from_value(fields).unwrap()));
    Command::Transact { kind, transaction, by: "backend".to_owned(), batch: None }
}

pub(crate) fn grant(request_id: &str, fields: Value) -> Command {
    transfer(TransferKind::Grant, request_id, fields)
}

pub(crate) fn note() -> Note {
    Note::new("support", "a test")
}

pub(crate) fn correct(session: SessionId, correction: Correction) -> Command {
    Command::Correct { session, correction, note: note(), replayed: Default::default() }
}

pub(crate) fn flag(session: SessionId) -> Command {
    let signal = Signal::new(SignalName::SteadyTiming, "too steady".to_owned(), &[("spread_ms", 0.5)]);
    Command::Flag { session, signal, note: note() }
}
