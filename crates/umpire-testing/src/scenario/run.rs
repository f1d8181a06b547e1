//! Takes a scenario's steps, through the same `decide` and `evolve` as a shard.

use std::collections::BTreeMap;

use serde_json::{Map, Value, json};
use umpire_core::{
    Catalogue, Choice, Claim, Code, Context, InputLog, Instant, JsonText, MOST_CHOICES, Manifest, Online,
    Opening, Played, Refusal, Replay, Seed, SessionContext, SessionId, json::Part,
};
use umpire_economy::{
    Account, Command, CommitCommand, Config, Configs, Correction, Event, Replayed, RequestKey, Settle,
    StartCommand, TakeBack, Transaction, TransferKind,
    events::{Note, SaveChange},
};

use super::{Exchange, Play, Scenario, Start, Step, boards::ClosedTable, in_step, time};

const TESTER: &str = "tester";

/// What a scenario is run with.
#[derive(Clone, Copy)]
pub struct Surroundings<'a> {
    pub catalogue: &'a Catalogue,
    pub config: &'a Config,
    /// Reads the replay file that a step names.
    pub replay: &'a dyn Fn(&str) -> Result<Replay, Refusal>,
}

/// What one step came to.
#[derive(Default)]
pub struct Seen {
    /// Its refusal, start, receipt and player, under the names that an `expect` has for them.
    pub(super) results: Map<String, Value>,
    /// Why it was refused, and whether that was before its last time.
    pub(super) refusal: Option<(Refusal, bool)>,
    /// Its events, each with the game and setup of its session.
    pub(crate) events: Vec<(Option<umpire_core::Setup>, Event)>,
}

impl Seen {
    /// How the step was refused or its play rejected, if it was.
    pub fn setback(&self) -> Option<String> {
        let refusal =
            self.refusal.as_ref().map(|(refusal, _)| format!("refused as {}: {refusal}", refusal.code));
        refusal.or_else(|| {
            let receipt = self.results.get("receipt")?;
            Some(format!("rejected as {}: {}", receipt["reason"].as_str()?, receipt["detail"].as_str()?))
        })
    }
}

/// Why a step stopped.
enum Stop {
    /// As the service would have. A scenario may expect that.
    Refused(Refusal),
    /// The scenario itself is wrong.
    Mistake(Refusal),
}

impl From<Refusal> for Stop {
    fn from(refusal: Refusal) -> Self {
        Self::Mistake(refusal)
    }
}

struct Run<'a> {
    surroundings: Surroundings<'a>,
    account: Account,
    configs: Configs,
    now: Instant,
    names: BTreeMap<&'a str, SessionId>,
    hidden_seeds: BTreeMap<SessionId, Seed>,
    closed: Vec<ClosedTable>,
    seen: Seen,
}

impl Scenario {
    /// Takes every step. It fails only on a mistake in the scenario: a refusal is one of a step's results.
    pub fn run(&self, surroundings: Surroundings<'_>) -> Result<Vec<Seen>, Refusal> {
        let mut run = Run {
            surroundings,
            account: Account::new("player".parse()?, true),
            configs: Configs::default(),
            now: self.at.as_deref().map_or(Ok(time::BEGINNING), time::moment)?,
            names: BTreeMap::new(),
            hidden_seeds: BTreeMap::new(),
            closed: Vec::new(),
            seen: Seen::default(),
        };
        run.put_in_force(surroundings.config)?;
        self.config.iter().try_for_each(|keys| run.change_config(keys))?;
        // The scenario's own keys are part of its first config, so that they don't wait for a board's next period.
        let first = std::mem::take(&mut run.configs);
        run.put_in_force(first.current())?;
        let mut seen = Vec::new();
        for (index, step) in self.steps.iter().enumerate() {
            match run.repeat(step) {
                Ok(results) => seen.push(results),
                // It may only lack the session that an earlier step was refused, and then that is the failure to show.
                Err(_) if !self.drift(&seen).is_empty() => break,
                Err(mistake) => return Err(in_step(index, mistake)),
            }
        }
        Ok(seen)
    }
}

impl<'a> Run<'a> {
    fn repeat(&mut self, step: &'a Step) -> Result<Seen, Refusal> {
        for times_left in (0..step.times.unwrap_or(1)).rev() {
            self.seen.results.clear();
            match self.take(step) {
                Ok(()) => {}
                Err(Stop::Mistake(refusal)) => return Err(refusal),
                Err(Stop::Refused(refusal)) => {
                    self.seen.refusal = Some((refusal, times_left > 0));
                    break;
                }
            }
        }
        let player = self.account.player.answer(&self.account.id, self.now, self.configs.current());
        self.show("player", json!(player));
        if let Some(table) = self.closed.last() {
            self.show("board", table.shown(&self.account));
        }
        Ok(std::mem::take(&mut self.seen))
    }

    fn show(&mut self, name: &str, mut result: Value) {
        time::spell_out(&mut result);
        self.seen.results.insert(name.to_owned(), result);
    }

    fn take(&mut self, step: &'a Step) -> Result<(), Stop> {
        let file = step.play.as_ref().and_then(|play| play.replay.as_deref());
        let file = file.map(self.surroundings.replay).transpose()?;
        let id = self.next_id();
        if step.starts() {
            self.start(id, step.start.as_ref().unwrap_or(&Start::default()), file.as_ref())?;
        }
        if let Some(command) = transfer(step, id) {
            self.execute(id, command)?;
        }
        if let Some(name) = &step.name
            && self.names.insert(name, id).is_some()
        {
            return Err(Refusal::malformed(format!("the name \"{name:.40}\" is given twice")).into());
        }
        if let Some(play) = &step.play {
            self.play(self.named(step, true)?, play, file)?;
        }
        let note = Note::new(TESTER, "a scenario's step");
        if let Some(correction) = step.correct {
            let session = self.named(step, false)?;
            let replayed = self.replayed(session, correction)?;
            let command = match step.with_unlocks {
                Some(true) => {
                    Command::TakeBack(TakeBack { session, undo: None, only_own: false, note, without: None })
                }
                _ => Command::Correct { session, correction, note, replayed },
            };
            self.execute(session, command)?;
            self.show_receipt(session);
        } else if let Some(frozen) = step.freeze {
            self.execute(id, Command::Freeze { frozen, until: None, note })?;
        }
        if let Some(wait) = &step.wait {
            self.now = time::after(self.now, wait)?;
        }
        if let Some(close) = &step.close {
            self.closed.push(close.take(&self.account, &self.configs, &mut self.now)?);
        }
        for index in 0..self.closed.len() {
            let award = self.closed[index].award(&self.account);
            award.into_iter().try_for_each(|(session, award)| self.execute(session, award))?;
        }
        Ok(step.config.iter().try_for_each(|keys| self.change_config(keys))?)
    }

    fn next_id(&self) -> SessionId {
        SessionId { slot: 0, ordinal: self.account.entries.len() as u64, check: 0 }
    }

    /// What a step's `of` names, or else the last entry, or the last session.
    fn named(&self, step: &Step, is_session: bool) -> Result<SessionId, Refusal> {
        let Some(name) = &step.of else {
            let last = self.account.entries.iter().rfind(|(_, entry)| !is_session || entry.session.is_some());
            return last
                .map(|(&id, _)| id)
                .ok_or_else(|| Refusal::malformed("nothing has been started or made yet"));
        };
        let id = self.names.get(name.as_str()).copied();
        id.ok_or_else(|| {
            Refusal::malformed(format!("no earlier step made anything with the name \"{name:.40}\""))
        })
    }

    fn change_config(&mut self, keys: &Map<String, Value>) -> Result<(), Refusal> {
        let changed = self.configs.current().changed_by(keys.clone());
        let config =
            changed.map_err(|(key, problem)| Refusal::malformed(format!("config.{key}: {problem}")))?;
        // A misspelt game would only be left without its costs and rewards.
        for (_, game) in config
            .named_games()
            .filter(|named| !self.configs.current().named_games().any(|old| old == *named))
        {
            self.check_game(game.name())?;
        }
        self.put_in_force(&config)
    }

    fn put_in_force(&mut self, config: &Config) -> Result<(), Refusal> {
        self.configs.evolve(self.now, &configured(config))
    }

    fn check_game(&self, name: &str) -> Result<(), Refusal> {
        let found = self.surroundings.catalogue.game(name, []);
        found
            .map(drop)
            .map_err(|unknown| Refusal::malformed(unknown + ". For a game of your own, add --module"))
    }

    fn execute(&mut self, id: SessionId, command: Command) -> Result<(), Stop> {
        let events = self.account.execute(&self.configs, self.now, id, command).map_err(|refusal| {
            if refusal.code == Code::Malformed { Stop::Mistake(refusal) } else { Stop::Refused(refusal) }
        })?;
        let session = self.account.entries.get(&id).and_then(|entry| entry.session.as_ref());
        let setup = session.map(|session| &session.start.setup);
        self.seen.events.extend(events.into_iter().map(|event| (setup.cloned(), event)));
        Ok(())
    }

    fn start(&mut self, id: SessionId, start: &Start, file: Option<&Replay>) -> Result<(), Stop> {
        let calendar = self.configs.calendar();
        let board = start.board.as_deref().map(|board| calendar.named(board, self.now)).transpose()?;
        let period = board.and_then(|board| calendar.latest(board, self.now));
        let game = start.game.clone().or(file.map(|file| file.setup.game().to_string()));
        let game = game.or(period.as_ref().map(|period| period.ranked_by.game.to_string()));
        let period = period.filter(|period| period.ranked_by.is_challenge());
        let game = game.ok_or_else(|| Refusal::malformed("`start` needs a `game`"))?;
        let catalogue = self.surroundings.catalogue;
        self.check_game(&game)?;
        let ruleset =
            catalogue.named(&game, start.rules.filter(|&rules| rules > 0).or(file.map(|file| file.rules)))?;
        let of_board = period.as_ref().and_then(|period| period.ranked_by.setup.as_ref());
        let written = of_board.or(start.setup.as_ref()).map(|fields| json!(fields).to_string());
        let written = written.as_deref().or(file.map(|file| file.setup.json())).unwrap_or("{}");
        let setup = ruleset.read_asked_setup(Part::new(written, written, "setup"))?;
        let rules = start.rules.or(file.map(|file| file.rules)).unwrap_or(ruleset.manifest().rules);
        let client = start.client.clone();
        // A module that is not yet published has no number, and stands for the oldest version that may be started.
        let oldest = self.configs.current().games.get(setup.game()).and_then(|game| game.min_rules);
        let rules = if rules == 0 { oldest.unwrap_or(1) } else { rules };
        let by_number = Seed::from_number(self.hidden_seeds.len() as u64 + 1);
        let shared = period.as_ref().filter(|period| period.ranked_by.same_seed);
        let shared = shared.map(|period| Seed::from_number(period.key.period.day.unsigned_abs()));
        let seed = start.seed.or(file.map(|file| file.seed)).or(shared).unwrap_or(by_number);
        let challenge = period.map(|period| period.key.board);
        let opening = match ruleset.session_rules() {
            Some(rules) => {
                let reads = &ruleset.manifest().reads;
                let read = self.account.player.given(setup.game(), reads, self.now, self.configs.current());
                // A scenario may well be there to show that a level is locked.
                rules.open(&seed, &setup, &read).map_err(Stop::Refused)?
            }
            None => ruleset.deal(&seed, &setup).map(|_| Opening::default()).map_err(Refusal::from)?,
        };

        // Such a game's replay files are dealt from the hash of their seed, unless they say otherwise.
        let has_dealer = ruleset.manifest().verbs().iter().any(|verb| verb.online == Some(Online::Dealt));
        let request = RequestKey::new(&id.to_string(), &())?;
        self.execute(
            id,
            Command::Start(StartCommand {
                request,
                rules,
                setup,
                seed,
                ticket_key: 0,
                client,
                opening,
                challenge,
            }),
        )?;
        let of_file = file.and_then(|file| Some(file.session()?.hidden_seed.unwrap_or(seed.commitment())));
        let usual = if has_dealer { seed.commitment() } else { seed };
        self.hidden_seeds.insert(id, start.hidden_seed.or(of_file).unwrap_or(usual));
        let start = &self.account.entries[&id].as_session()?.start;
        let shown = json!({
            "rewarded": start.rewarded,
            "energy_spent": start.charge.as_ref().map_or(0, |charge| charge.energy_spent),
            "cost": BTreeMap::from_iter(start.change.amounts.negated().entries()),
            "setup": start.setup,
            "expires_at": start.expires_at,
        });
        self.show("start", shown);
        Ok(())
    }

    fn play(&mut self, id: SessionId, play: &Play, file: Option<Replay>) -> Result<(), Stop> {
        let catalogue = self.surroundings.catalogue;
        let entry = &self.account.entries[&id];
        let started_at = entry.at;
        let start = entry.as_session()?.start.clone();
        let ruleset = catalogue.get(start.setup.game(), start.rules).map_err(Refusal::from)?;
        let secrecy = ruleset.manifest().secrecy;
        let hidden_seed = self.hidden_seeds[&id];
        let seed = if secrecy.hides_seed { hidden_seed } else { start.seed };
        let session =
            entry.as_session()?.context(hidden_seed).map(|known| SessionContext { committed: None, ..known });
        let in_session =
            session.clone().zip(ruleset.session_rules()).map(|(session, rules)| rules.in_session(session));
        let for_bot = in_session.map_or_else(|| catalogue.clone(), |ruleset| Catalogue::new(vec![ruleset]));
        let mut replay = match (file, play.bot) {
            (Some(file), _) if file.setup.game() == start.setup.game() => file,
            (_, Some(skill)) => {
                umpire_games::bots::play(&for_bot, &seed, &start.setup, skill, play.variation.unwrap_or(0))?
            }
            _ => return Err(Refusal::malformed("the replay file is of another game than the session").into()),
        };
        replay.seed = seed;
        replay.setup = start.setup.clone();
        replay.claim = play.claim.map(Claim::new).or(replay.claim);
        let before = self.account.player.save(start.setup.game());
        let session = session.map(|known| Box::new(SessionContext { save: Some(before.clone()), ..known }));
        replay.context = Some(Context { session: session.clone(), ..Context::default() });
        self.commit_online_inputs(id, &replay, ruleset.manifest())?;

        // A play begins with its session, so an earlier wait counts towards its time.
        let played_ms = replay.play(catalogue)?.play.played_ms();
        let choices = secrecy.commits_moves.then(|| self.commit_moves(id, &replay)).transpose()?;
        self.now = self.now.max(started_at + i64::from(played_ms));
        let mut context = Context::timed(started_at, start.expires_at, self.now);
        context.choices = choices;
        context.session = session;
        replay.context = Some(context);
        let (verdict, after) = match ruleset.session_rules() {
            Some(rules) => rules.judge(&replay)?,
            None => (umpire_core::verify(catalogue, &replay)?, None),
        };
        let save = after.map(|after| SaveChange::new(start.setup.game(), before, Some(after)));
        let Replay { setup, inputs, claim, .. } = replay;
        self.execute(
            id,
            Command::Settle(Settle {
                session: id,
                setup,
                started_at,
                inputs,
                claim,
                hidden_seed,
                verdict,
                summary: None,
                save,
            }),
        )?;
        self.show_receipt(id);
        Ok(())
    }

    /// Pays for a log's online inputs as of the session's start, as a client does while it plays.
    fn commit_online_inputs(
        &mut self,
        id: SessionId,
        replay: &Replay,
        manifest: &Manifest,
    ) -> Result<(), Stop> {
        let log = replay.inputs.resolved(manifest);
        let started_at = self.account.entries[&id].at;
        for (earlier, part) in (0..).zip(log.split_inclusive(|input| manifest.online(input).is_some())) {
            let Some((last, why)) = part.last().and_then(|last| Some((last, manifest.online(last)?))) else {
                break;
            };
            // The dealer is asked when the replay is judged, so here a reply only marks its verb as one that may be free.
            let reply = (why == Online::Dealt).then(JsonText::null);
            let (inputs, verb) = (manifest.log(part), manifest.name(last).verb);
            let command = Command::Commit(CommitCommand { session: id, earlier, inputs, verb, reply });
            self.account.execute(&self.configs, started_at, id, command).map_err(Stop::Refused)?;
        }
        Ok(())
    }

    /// What `settle` makes of a rejected play that is being accepted.
    fn replayed(&self, id: SessionId, correction: Correction) -> Result<Replayed, Refusal> {
        let catalogue = self.surroundings.catalogue;
        let entry = &self.account.entries[&id];
        let replay = entry.replay(catalogue)?.filter(|_| correction == Correction::Accept);
        let Some((mut replay, outcome)) = replay.zip(entry.state.outcome()) else {
            return Ok(Replayed::default());
        };
        let game = replay.setup.game().clone();
        let before = self.account.player.save(&game);
        let session = replay.context.as_mut().and_then(|context| context.session.as_mut());
        session.into_iter().for_each(|session| session.save = Some(before.clone()));
        let rules = catalogue.get(&game, replay.rules)?.session_rules();
        let settled = rules.map(|rules| rules.settle(&replay, outcome)).transpose()?.flatten();
        Ok(settled.map_or_else(Replayed::default, |(outcome, after)| Replayed {
            outcome: Some(outcome),
            save: Some(SaveChange::new(&game, before, Some(after))),
        }))
    }

    /// Commits a log's choices as of the session's start, as a client does while it plays. Returns those that count.
    fn commit_moves(&mut self, id: SessionId, replay: &Replay) -> Result<Vec<Choice>, Stop> {
        let verbs = replay.inputs.named().into_iter().take(MOST_CHOICES);
        let mut choices: Vec<Choice> = verbs.map_while(|input| input.verb.parse().ok()).collect();
        let ruleset = &*replay.ruleset(self.surroundings.catalogue)?;
        let invalid =
            Played::new(ruleset, &replay.seed, &replay.setup, &InputLog::of_choices(&choices))?.invalid;
        choices.truncate(invalid.map_or(choices.len(), |invalid| invalid.index));
        let command = Command::Move { session: id, choices: choices.clone(), played: choices.len() as u8 };
        let started_at = self.account.entries[&id].at;
        self.account.execute(&self.configs, started_at, id, command).map_err(Stop::Refused)?;
        Ok(choices)
    }

    fn show_receipt(&mut self, id: SessionId) {
        if let Some(receipt) = self.account.entries[&id].receipt() {
            self.show("receipt", json!(receipt));
        }
    }
}

fn configured(config: &Config) -> Event {
    let config = config.to_text();
    Event::Configured { id: umpire_economy::ConfigId::of(&config), config }
}

/// The command of a step that grants, spends or transacts.
fn transfer(step: &Step, id: SessionId) -> Option<Command> {
    let (kind, take, give) = match (&step.grant, &step.spend, &step.transact) {
        (Some(goods), ..) => (TransferKind::Grant, None, Some(goods.clone())),
        (_, Some(goods), _) => (TransferKind::Spend, Some(goods.clone()), None),
        (.., exchange) => exchange
            .as_ref()
            .map(|Exchange { take, give }| (TransferKind::Transaction, take.clone(), give.clone()))?,
    };
    let transaction =
        Transaction { request_id: id.to_string(), reason: "a scenario's step".to_owned(), take, give };
    Some(Command::Transact { kind, transaction: Box::new(transaction), by: TESTER.to_owned(), batch: None })
}
