//! What clients ask, what they were told, and the invariants that relate that to the log.

use std::collections::{BTreeMap, VecDeque};

use serde_json::{from_value, json};
use umpire_api::Transfer;
use umpire_core::{
    InputLog, Instant, JsonText, NamedInput, Outcome, PlayerId, Refusal, Seed, SessionId, Setup, Stream,
    Verdict,
};
use umpire_economy::{
    Command, CommitCommand, Event, RequestKey, Settle, StartCommand, TransferKind,
    events::{Note, SaveChange},
    is_stale,
};
use umpire_games::bubble::BubbleSetup;
use umpire_ledger::{Executed, Ledger, Record};

use crate::shard::core::{Core, Failure, Host};

pub(super) const NOW: Instant = 1_800_000_000_000;
const SETUP: BubbleSetup = BubbleSetup::new(1);
const PLAYERS: [&str; 2] = ["ann", "bob"];
/// In a script that compacts, this player is given a grant and then erased.
pub(super) const ERASED: &str = "cyd-erased";
const GRANT_COINS: u64 = 1_000;

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Ask {
    Start(u8),
    /// An online input, which bob makes before his replay.
    Commit(SessionId),
    Settle(SessionId),
    Grant(u8),
    Erase,
}

/// A player's name, and what they ask.
pub(super) type Request = (&'static str, Ask);

/// What a request was answered with.
#[derive(Debug, Clone, PartialEq)]
pub(super) struct Told {
    entry: Option<SessionId>,
    /// Its records, unless it was taken for a repeat.
    records: Vec<Record>,
}

impl From<Executed> for Told {
    fn from(executed: Executed) -> Self {
        Self { entry: executed.entry, records: executed.records }
    }
}

fn save_of(name: &str) -> serde_json::Value {
    json!({"name": name})
}

pub(super) fn erase<H: Host>(core: &mut Core<'_, H>, player: &PlayerId) -> Result<Told, Failure> {
    let note = Note::new("sam", format!("{player} asked"));
    let records = Vec::from_iter(core.ledger().erasure_of(NOW, player, note)?);
    for erasure in records.clone() {
        core.commit_erasure(erasure)?;
    }
    Ok(Told { entry: None, records })
}

pub(super) struct Clients {
    /// A request stays here until it is answered.
    waiting: VecDeque<Request>,
    told: Vec<(Request, Told)>,
    /// How many times each request has been sent.
    sent: BTreeMap<Request, u32>,
    won: Outcome,
    chance: Stream,
}

impl Clients {
    /// Ann starts one session more than a day rewards.
    pub(super) fn new(seed: u64, erases: bool) -> Self {
        let mut chance = Stream::new(&Seed::from_number(seed), "clients");
        let mut waiting = VecDeque::new();
        let anns = (0..4).map(|id| ("ann", Ask::Start(id)));
        for request in anns.chain([("ann", Ask::Grant(0)), ("bob", Ask::Start(0)), ("bob", Ask::Grant(0))]) {
            waiting.insert(chance.below(waiting.len() as u32 + 1) as usize, request);
        }
        if erases {
            waiting.push_front((ERASED, Ask::Grant(0)));
        }
        let attempt = json!({"level": 1, "end": "won", "score": 9, "shots": 4, "stars": 1});
        let won = from_value(json!({"score": 9, "attempts": [attempt]})).unwrap();
        Self { waiting, told: Vec::new(), sent: BTreeMap::new(), won, chance }
    }

    pub(super) fn answered(&self) -> usize {
        self.told.len()
    }

    pub(super) fn are_done(&self) -> bool {
        self.waiting.is_empty()
    }

    /// The next few requests, and at times a copy of one, as from a client that missed its answer.
    pub(super) fn next_batch(&mut self) -> Vec<Request> {
        let mut batch: Vec<_> =
            self.waiting.iter().copied().take(1 + self.chance.below(4) as usize).collect();
        let copies: Vec<_> = batch.iter().copied().chain(self.repeat()).collect();
        batch.extend(self.chance.chance(50).then(|| *self.chance.pick(&copies)));
        batch
    }

    /// A request that was answered before, which needs no write.
    pub(super) fn repeat(&mut self) -> Option<Request> {
        (!self.told.is_empty()).then(|| self.chance.pick(&self.told).0)
    }

    /// The command for a request, and a random number for any new id.
    pub(super) fn command(&mut self, (name, ask): Request) -> (Command, u32) {
        *self.sent.entry((name, ask)).or_default() += 1;
        let game = Setup::from(SETUP).game().clone();
        let command = match ask {
            Ask::Start(id) => {
                let (request, seed) = (RequestKey::new(&id.to_string(), &()).unwrap(), Seed([id; 32]));
                Command::Start(StartCommand {
                    challenge: None,
                    opening: Default::default(),
                    request,
                    rules: 1,
                    setup: SETUP.into(),
                    seed,
                    ticket_key: 1,
                    client: None,
                })
            }
            Ask::Commit(session) => Command::Commit(CommitCommand {
                session,
                earlier: 0,
                inputs: InputLog::from_iter([NamedInput::new(5, "draw", [])]),
                verb: "draw".to_owned(),
                reply: Some(JsonText::from(&json!({"card": 7}))),
            }),
            Ask::Settle(session) => Command::Settle(Settle {
                summary: None,
                save: Some(SaveChange::new(&game, JsonText::default(), Some(JsonText::from(&save_of(name))))),
                session,
                setup: SETUP.into(),
                started_at: NOW,
                inputs: InputLog::default(),
                claim: None,
                hidden_seed: Seed([0; 32]),
                verdict: Verdict::verified(self.won.clone()),
            }),
            Ask::Erase => unreachable!("it is no command of the economy's"),
            Ask::Grant(id) => {
                // Ann's is long enough to spread its commit over two chunks, so that it can be torn.
                let (request_id, reason) =
                    (id.to_string(), if name == "ann" { "🎲" } else { "x" }.repeat(1_000));
                let transfer =
                    Transfer { request_id, reason, coins: Some(GRANT_COINS), ..Transfer::default() };
                Transfer::into_command(transfer, TransferKind::Grant, "backend".to_owned())
            }
        };
        (command, self.chance.word())
    }

    pub(super) fn hear(&mut self, request: Request, told: Told) -> Result<(), String> {
        self.waiting.retain(|&waiting| waiting != request);
        match (self.told.iter().find(|(earlier, _)| *earlier == request), request) {
            (Some((_, first)), _) if first.entry != told.entry || !told.records.is_empty() => {
                return Err(format!("{request:?} was carried out twice"));
            }
            (None, ("bob", Ask::Start(_))) => {
                self.waiting.push_back(("bob", Ask::Commit(told.entry.unwrap())))
            }
            (None, (name, Ask::Start(_) | Ask::Commit(_))) => {
                self.waiting.push_back((name, Ask::Settle(told.entry.unwrap())))
            }
            (None, (ERASED, Ask::Grant(_))) => {
                self.waiting.insert(self.waiting.len() / 2, (ERASED, Ask::Erase))
            }
            _ => {}
        }
        self.told.push((request, told));
        Ok(())
    }

    /// Only a repeat may be refused: the erased player's, or one whose first answer is in an archive that is down.
    pub(super) fn hear_refusal(&mut self, request: Request, refusal: &Refusal) -> Result<(), String> {
        // A gateway would read the session again, and tell the reply that it found there.
        if let (Ask::Commit(session), true) = (request.1, is_stale(refusal)) {
            return self.hear(request, Told { entry: Some(session), records: Vec::new() });
        }
        // An online input needs its session's start, which may have been sealed. It is sent again.
        if matches!(request.1, Ask::Commit(_)) && refusal.detail.contains("outage") {
            return Ok(());
        }
        let is_erased = request.0 == ERASED && refusal.detail.contains("has been erased");
        let is_fair = self.sent.get(&request) > Some(&1) && (is_erased || refusal.detail.contains("outage"));
        if is_fair { Ok(()) } else { Err(format!("{request:?} was refused: {refusal}")) }
    }

    /// Compares the final ledger and its `log` with what clients asked for and were told.
    pub(super) fn check(&self, ledger: &mut Ledger, log: &[Record]) -> Result<(), String> {
        for (request, told) in &self.told {
            let without_replay = |mut record: Record| {
                record.event.drop_replay();
                record
            };
            let kept = |record: &Record| match log.get(record.seq as usize - 1).cloned() {
                Some(found) if request.0 == ERASED => found.event.kind() == record.event.kind(),
                found => found.map(without_replay) == Some(without_replay(record.clone())),
            };
            if !told.records.iter().all(kept) || log.iter().all(|it| it.event.entry() != told.entry) {
                return Err(format!("the answered {request:?} was lost"));
            }
        }
        let mut replies = Vec::new();
        let mut counts = BTreeMap::<_, usize>::new();
        for Record { player, event, .. } in log {
            if let Event::Committed(input) = event {
                replies.push(input.reply_or_null().to_value());
            }
            if let (
                Some(player),
                Event::Started(_) | Event::Settled(_) | Event::Paid { .. } | Event::Granted(_),
            ) = (player, event)
            {
                *counts.entry((player.as_str(), event.kind())).or_default() += 1;
            }
        }
        if replies != [json!({"card": 7})] {
            return Err(format!("bob was told one reply, and the log has {replies:?}"));
        }
        // A win pays 5 coins, the first clear 5 more, and a day rewards three plays. The first start is free.
        let due = [([4, 4, 3, 1], 20, 20), ([1, 1, 1, 1], 10, 50)];
        for (name, (events, won, energy)) in PLAYERS.into_iter().zip(due) {
            let found = ["started", "settled", "paid", "granted"]
                .map(|kind| counts.remove(&(name, kind)).unwrap_or(0));
            let player: PlayerId = name.parse().unwrap();
            let answer = ledger.answer(&player, NOW).map_err(|error| error.to_string())?;
            let saves = Vec::from_iter(
                answer.games.values().filter_map(|game| game.save.as_ref()).map(JsonText::to_value),
            );
            if saves != [save_of(name)] {
                return Err(format!("{name}'s saves are {saves:?}"));
            }
            let (found, due) =
                ((found, answer.coins, answer.energy), (events, GRANT_COINS as i64 + won, energy));
            if found != due {
                return Err(format!("{name}'s events, coins and energy are {found:?}, not {due:?}"));
            }
        }
        Ok(())
    }
}
