//! One player's story: `given` some standing, when things are done, `then` this is so.

use serde_json::{Value, from_value, json, to_value};
use umpire_core::{
    Code, GameId, InputLog, Instant, PlayerId, Reason, Refusal, Seed, SessionId, Setup, Verdict,
};
use umpire_economy::{
    Command, Config, Configs, Correction, Decision, DecisionContext, Entry, Event, Player, RequestKey,
    Settle, StartCommand, Transaction, TransferKind, decide, events::Note,
};

pub(crate) const SECOND: i64 = 1_000;
pub(crate) const MINUTE: i64 = 60 * SECOND;
pub(crate) const HOUR: i64 = 60 * MINUTE;
pub(crate) const DAY: i64 = 24 * HOUR;
/// Every story begins at noon UTC.
pub(crate) const NOON: Instant = 20_000 * DAY + 12 * HOUR;
pub(crate) const MIDNIGHT: Instant = NOON + 12 * HOUR;

#[derive(Clone)]
pub(crate) struct Story {
    pub(crate) now: Instant,
    id: PlayerId,
    player: Player,
    configs: Configs,
    entries: Vec<Entry>,
    /// The events of the last command.
    pub(crate) events: Vec<Event>,
}

/// A new player who has been granted `standing`, which may be `{}`.
pub(crate) fn given(standing: Value) -> Story {
    let (id, player, configs) = ("ann".parse().unwrap(), Player::default(), Configs::default());
    let mut story = Story { now: NOON, id, player, configs, entries: Vec::new(), events: Vec::new() };
    if standing != json!({}) {
        story.grant(standing).unwrap();
    }
    story
}

/// A player of level 5, who may play the easy songs.
pub(crate) fn given_a_musician() -> Story {
    given(json!({"xp": 156}))
}

/// A setup, and the verdict on playing it.
#[derive(Clone)]
pub(crate) struct Play {
    pub(crate) setup: Setup,
    pub(crate) verdict: Verdict,
}

fn play(game: GameId, setup: Value, outcome: Value) -> Play {
    Play { setup: Setup::of(game, &setup), verdict: Verdict::verified(from_value(outcome).unwrap()) }
}

/// A song that earned a tier, or ended as `quit` or `failed`.
pub(crate) fn song(result: &str) -> Play {
    let (end, tier) =
        if matches!(result, "quit" | "failed") { (result, None) } else { ("completed", Some(result)) };
    let outcome = json!({"end": end, "tier": tier, "score": 900, "max_combo": 0, "perfect": 0, "good": 0,
        "ok": 0, "miss": 0, "stray": 0});
    play(umpire_games::rhythm::ID, json!({"song": "snack-time", "pet": "grib"}), outcome)
}

/// Attempts, each a level, its end and its stars.
pub(crate) fn bubble(attempts: &[(u16, &str, u8)]) -> Play {
    let attempt =
        |&(level, end, stars)| json!({"level": level, "end": end, "score": 50, "shots": 9, "stars": stars});
    let outcome =
        json!({"score": 50 * attempts.len(), "attempts": attempts.iter().map(attempt).collect::<Value>()});
    play(umpire_games::bubble::ID, json!({"open_level": 1}), outcome)
}

pub(crate) fn wind(watch: &str, end: &str, tension: u32) -> Play {
    play(umpire_games::wind::ID, json!({"watch": watch}), json!({"end": end, "score": tension, "rounds": 5}))
}

/// A play of a studio's own game, with these facts.
pub(crate) fn own(game: &str, facts: Value) -> Play {
    let setup = Setup::from_fields(game.parse().unwrap(), Default::default()).unwrap();
    Play { setup, verdict: Verdict::verified(from_value(facts).unwrap()) }
}

impl Play {
    pub(crate) fn rejected(self, reason: Reason) -> Self {
        Self { verdict: self.verdict.rejected(reason, "a test".to_owned()), ..self }
    }
}

pub(crate) fn note() -> Note {
    Note::new("sam", "ticket 7")
}

impl Story {
    /// Puts in force the defaults, with the sections that `changes` gives.
    pub(crate) fn configure(&mut self, changes: Value) {
        let config = from_value::<Config>(changes).unwrap().checked().unwrap().to_text();
        let id = umpire_economy::ConfigId::of(&config);
        self.configs.evolve(self.now, &Event::Configured { id, config }).unwrap();
    }

    pub(crate) fn entry(&self, id: SessionId) -> &Entry {
        &self.entries[id.ordinal as usize]
    }

    fn next_id(&self) -> SessionId {
        SessionId { slot: 0, ordinal: self.entries.len() as u64, check: 0 }
    }

    /// Loads what a command needs, as a ledger does, and decides it.
    pub(crate) fn decide(&self, command: Command) -> Result<Decision, Refusal> {
        let entry = match &command {
            Command::Settle(Settle { session, .. })
            | Command::Move { session, .. }
            | Command::Correct { session, .. }
            | Command::Flag { session, .. } => self.entries.get(session.ordinal as usize),
            Command::Transact { transaction, .. } => self.entries.iter().find(|entry| {
                entry.transfer.as_ref().is_some_and(|(_, made)| made.request_id == transaction.request_id)
            }),
            _ => None,
        };
        let (now, next_id) = (self.now, self.next_id());
        decide(DecisionContext { now, player: &self.player, entry, configs: &self.configs, next_id }, command)
    }

    /// Decides a command and folds its events. Returns the entry that it concerns.
    pub(crate) fn when(&mut self, command: Command) -> Result<SessionId, Refusal> {
        let decision = self.decide(command)?;
        for event in &decision.events {
            self.player.evolve(self.now, event);
            match event.entry().and_then(|id| self.entries.get_mut(id.ordinal as usize)) {
                Some(entry) => entry.evolve(self.now, event.clone()),
                None => self.entries.extend(Entry::open(self.id.clone(), self.now, event.clone())),
            }
        }
        self.events = decision.events;
        Ok(decision.entry.unwrap_or(self.next_id()))
    }

    pub(crate) fn start_as(&mut self, request_id: &str, setup: &Setup) -> Result<SessionId, Refusal> {
        let (request, setup, seed) = (RequestKey::new(request_id, setup)?, setup.clone(), Seed([0; 32]));
        self.when(Command::Start(StartCommand {
            challenge: None,
            opening: Default::default(),
            request,
            rules: 1,
            setup,
            seed,
            ticket_key: 1,
            client: None,
        }))
    }

    pub(crate) fn start(&mut self, play: &Play) -> Result<SessionId, Refusal> {
        self.start_as(&self.entries.len().to_string(), &play.setup)
    }

    /// The command that settles a session by `play`.
    pub(crate) fn replay(&self, session: SessionId, play: &Play) -> Settle {
        let (Play { setup, verdict }, started_at) = (play.clone(), self.entry(session).at);
        let (inputs, hidden_seed) = (InputLog::default(), Seed::from_number(session.ordinal));
        Settle {
            session,
            setup,
            started_at,
            inputs,
            claim: None,
            hidden_seed,
            verdict,
            summary: None,
            save: None,
        }
    }

    pub(crate) fn settle(&mut self, session: SessionId, play: &Play) -> Result<SessionId, Refusal> {
        self.when(Command::Settle(self.replay(session, play)))
    }

    /// Starts and settles.
    #[track_caller]
    pub(crate) fn play(&mut self, play: &Play) -> SessionId {
        let session = self.start(play).unwrap();
        self.settle(session, play).unwrap()
    }

    fn transfer(&mut self, kind: TransferKind, mut fields: Value) -> Result<SessionId, Refusal> {
        let all = fields.as_object_mut().unwrap();
        let request_id =
            all.remove("request_id").map_or(self.entries.len().to_string(), |id| from_value(id).unwrap());
        let reason = all.remove("reason").map_or("a test".to_owned(), |reason| from_value(reason).unwrap());
        let transaction =
            Box::new(Transaction::one_way(kind, request_id, reason, from_value(fields).unwrap()));
        self.when(Command::Transact { kind, transaction, by: "backend".to_owned(), batch: None })
    }

    pub(crate) fn grant(&mut self, fields: Value) -> Result<SessionId, Refusal> {
        self.transfer(TransferKind::Grant, fields)
    }

    pub(crate) fn spend(&mut self, fields: Value) -> Result<SessionId, Refusal> {
        self.transfer(TransferKind::Spend, fields)
    }

    pub(crate) fn correct(
        &mut self,
        session: SessionId,
        correction: Correction,
    ) -> Result<SessionId, Refusal> {
        self.when(Command::Correct { session, correction, note: note(), replayed: Default::default() })
    }

    pub(crate) fn freeze(&mut self, frozen: bool) {
        self.when(Command::Freeze { frozen, until: None, note: note() }).unwrap();
    }

    /// Checks these fields of the player, as the service would give them now.
    #[track_caller]
    pub(crate) fn then(&self, expected: Value) {
        let answer = to_value(self.player.answer(&self.id, self.now, self.configs.current())).unwrap();
        for (field, value) in expected.as_object().unwrap() {
            assert_eq!(answer.get(field), Some(value), "{field}");
        }
    }

    /// Checks the kinds of the last command's events.
    #[track_caller]
    pub(crate) fn then_events(&self, kinds: &[&str]) {
        assert_eq!(self.events.iter().map(Event::kind).collect::<Vec<_>>(), kinds);
    }
}

#[track_caller]
pub(crate) fn refused(result: Result<SessionId, Refusal>, code: Code) -> Refusal {
    let refusal = result.expect_err("it should have been refused");
    assert_eq!(refusal.code, code, "{refusal}");
    refusal
}
