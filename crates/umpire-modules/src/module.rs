//! A module's file, as a ruleset.

use std::{
    sync::{
        Arc,
        atomic::{AtomicBool, AtomicU64, Ordering::Relaxed},
    },
    time::Duration,
};

use base64::{Engine, prelude::BASE64_STANDARD};
use umpire_core::{
    Input, InputLog, Manifest, Outcome, Play, Played, Refusal, Replay, Ruleset, Runtime, Seed,
    SessionContext, SessionRules, Setup, SetupError, text,
};

use crate::{
    Ending, MAX_MODULE_BYTES, ModulePlay, Runners,
    call::key_of,
    confirmation,
    fault::{Fault, NEEDS_LATER_STAGE, excerpt},
    manifest::Description,
    program::Record,
    protocol::{Answer, Form, Request, Step},
    run::Deal,
    runner::{Code, Lease, Pool, STAGES, Venue},
    source::Source,
    time_limit::TimeLimit,
};

const WASM_MAGIC: &[u8] = b"\0asm";
const SCRIPT_MARK: &str = "// umpire-rules ";
const STREAM: &str = "rules/random";

/// The key of the stream that a game draws from.
pub fn stream_key(seed: &Seed) -> Seed {
    Seed(umpire_core::Stream::key(seed, STREAM))
}

/// Why a file can't be used as a module.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub struct BadModule(pub(crate) String);

/// What all of a module's plays share.
pub(crate) struct Rules {
    pub(crate) description: Description,
    pub(crate) code: Arc<Code>,
    source: Option<Source>,
    /// Of a program's game.
    pub(crate) record: Option<Record>,
    pub(crate) pool: Arc<Pool>,
    /// How many ticks the last play had in all.
    pub(crate) last_ticks: AtomicU64,
    /// Whether an `init` has looked at the player or the day.
    pub(crate) has_read_player: AtomicBool,
}

impl Rules {
    /// How many inputs and ticks a log is likely to take. A play's cost goes by that.
    pub(crate) fn moves_of(&self, inputs: &[Input]) -> u64 {
        let known = inputs.last().map_or(0, |last| self.description.ticks_by(last.at));
        let plays_on =
            self.description.plays_on && !inputs.last().is_some_and(|last| self.description.is_quit(last));
        inputs.len() as u64 + if plays_on { known.max(self.last_ticks.load(Relaxed)).max(1) } else { known }
    }

    pub(crate) fn with_place(&self, words: &str, stack: Option<&str>) -> String {
        with_place(self.source.as_ref(), words, stack)
    }

    /// The text in the answer to a request for one.
    pub(crate) fn text_of(&self, answer: Answer) -> Result<String, Fault> {
        text_of(self.source.as_ref(), answer)
    }
}

fn text_of(source: Option<&Source>, Answer { mut texts, fault, stack, .. }: Answer) -> Result<String, Fault> {
    texts.pop().ok_or_else(|| Fault::Rules(with_place(source, &fault.unwrap_or_default(), stack.as_deref())))
}

/// A runner's words for a fault, with the studio's own line if it has one.
fn with_place(source: Option<&Source>, words: &str, stack: Option<&str>) -> String {
    match source.zip(stack).and_then(|(source, stack)| source.place(stack)) {
        Some(place) => format!("{}, at {place}", excerpt(words)),
        None => excerpt(words),
    }
}

/// One version of a studio's game. It is cheap to clone.
#[derive(Clone)]
pub struct Module {
    pub(crate) rules: Arc<Rules>,
    pub(crate) limit: TimeLimit,
    /// Without one, its plays are a new player's.
    pub(crate) session: Option<Arc<SessionContext>>,
}

impl Module {
    /// Reads a module, and runs it as far as its manifest. `rules` is the version that it is to be.
    pub fn load(runners: &Runners, file: &[u8], rules: u32) -> Result<Self, BadModule> {
        if file.len() > MAX_MODULE_BYTES {
            return Err(BadModule("a module has at most 1 MiB, and this has more".to_owned()));
        }
        let record = Record::read(file).transpose()?;
        let source = if record.is_some() || file.starts_with(WASM_MAGIC) {
            None
        } else {
            let script = text::decode(file).ok().filter(|text| text.starts_with(SCRIPT_MARK));
            let advice = "it is not a module: make one of a .ts or .js file with `npx umpire-rules build`";
            Some(Source::new(&script.ok_or(BadModule(advice.to_owned()))?))
        };
        let hash = Self::hash_of(file);
        let code = Arc::new(match (&record, &source) {
            (Some(record), _) => Code { name: record.build.game.clone(), shared: None, isolated: None },
            (None, Some(source)) => Code {
                name: hash[..16].to_owned(),
                shared: Some((Form::Script, source.script())),
                isolated: Some(source.code().to_owned()),
            },
            (None, None) => Code {
                name: hash[..16].to_owned(),
                shared: Some((Form::WebAssembly, BASE64_STANDARD.encode(file))),
                isolated: None,
            },
        });
        let manifest = match &record {
            Some(record) => record.manifest.clone(),
            None => {
                manifest_of(runners, &code, source.as_ref()).map_err(|fault| BadModule(fault.to_string()))?
            }
        };
        let description = Description::read(&manifest, rules)
            .map_err(|problem| BadModule(format!("its manifest: {problem}")))?;
        let pool = match &record {
            Some(record) => runners.pool_of(&hash, Some(&record.build)),
            None => runners.pool_of(description.manifest.game.name(), None),
        };
        Ok(Self {
            rules: Arc::new(Rules {
                record,
                description,
                code,
                source,
                pool,
                last_ticks: 0.into(),
                has_read_player: false.into(),
            }),
            session: None,
            limit: TimeLimit::default(),
        })
    }

    /// The name that a module's file is kept under: its BLAKE3 hash, in hex.
    pub fn hash_of(file: &[u8]) -> String {
        blake3::hash(file).to_hex().to_string()
    }

    pub fn runtime(&self) -> Runtime {
        match (&self.rules.record, &self.rules.source) {
            (Some(_), _) => Runtime::Program,
            (None, Some(_)) => Runtime::JavaScript,
            (None, None) => Runtime::WebAssembly,
        }
    }

    /// The same module, with this much processor time for each play, or else the default.
    #[must_use]
    pub fn with_seconds(&self, seconds: Option<u32>) -> Self {
        Self { limit: TimeLimit { seconds, ..self.limit }, ..self.clone() }
    }

    /// The same rules, for a replay that can wait no longer. A missing build or a killed runner is then a fault of the rules.
    #[must_use]
    pub fn without_waiting(&self) -> Self {
        Self { limit: TimeLimit { is_overdue: true, ..self.limit }, ..self.clone() }
    }

    pub(crate) fn deal_of(&self, seed: &Seed, setup: &Setup) -> Deal {
        Deal {
            rules: self.rules.clone(),
            key: key_of(seed, STREAM),
            setup: setup.clone(),
            given: self.given_text(),
            hidden_seed: self.hidden_seed(seed),
            replies: self.session.as_ref().map(|session| session.replies.clone()).unwrap_or_default(),
        }
    }

    /// Begins a play, unless the rules refuse the setup. If they fail instead, the play has the fault.
    pub fn begin(&self, seed: &Seed, setup: &Setup) -> Result<ModulePlay, SetupError> {
        ModulePlay::begin(self.deal_of(seed, setup), self.limit)
    }

    /// Checks that a game can be dealt and has an outcome. Returns the names of its facts, apart from `score`, or None
    /// if the rules refuse this setup.
    pub fn try_out(&self, setup: &Setup) -> Result<Option<Vec<String>>, BadModule> {
        let seed = Seed::from_number(0);
        let Ok(play) = self.begin(&seed, setup) else { return Ok(None) };
        let bad = |fault| BadModule(format!("with the setup {}, {fault}", serde_json::json!(setup)));
        let mut outcome = play.outcome();
        if let Some(fault) = play.fault() {
            return Err(bad(fault));
        }
        if self.settles() {
            let settled = self.settle_now(&seed, setup, &Ending { outcome, rewarded: true });
            (outcome, _) = settled.map_err(|fault| bad(format!("in `settle`, {fault}")))?;
        }
        Ok(Some(outcome.others().map(|(name, _)| name.to_owned()).collect()))
    }

    /// The finished play, if a batch shows that a replay is valid and its claim true. If not, [`Ruleset::play`] decides.
    pub async fn play_in_batch(&self, replay: &Replay) -> Option<ModulePlay> {
        let deal = self.deal_of(&replay.seed, &replay.setup);
        let play = ModulePlay::in_batch(deal, self.limit, &replay.inputs).await?;
        replay.claim.as_ref().is_none_or(|claim| claim.score == i64::from(play.score())).then_some(play)
    }

    /// Runs a job that plays this module, on a thread that may wait as long as that takes. `log` is what it will play.
    ///
    /// A game has only so many such jobs at once. So that runaways can't keep honest plays from starting, those places
    /// are in stages, and a job that outlasts its stage is begun again in the next.
    pub async fn on_thread<T: Send + 'static>(
        &self,
        log: &InputLog,
        job: impl Fn(Self) -> Result<T, Refusal> + Send + Sync + 'static,
    ) -> Result<T, Refusal> {
        let Rules { pool, description, .. } = &*self.rules;
        let expected = pool.expected_cost(self.rules.moves_of(&log.resolved(&description.manifest)));
        let job = Arc::new(job);
        let mut number = STAGES.partition_point(|&stage| stage < 2 * expected);
        loop {
            let limit = TimeLimit { stage: STAGES.get(number).copied(), ..self.limit };
            let (module, job) = (Self { limit, ..self.clone() }, job.clone());
            match pool.in_place(number, move || job(module)).await {
                Err(refusal) if refusal.detail == NEEDS_LATER_STAGE && limit.stage.is_some() => number += 1,
                done => return done,
            }
        }
    }

    /// The outcome of all that can be played of a replay, however slow it is. Each input is sent by itself, so if one
    /// never ends, this is the outcome from before that one.
    pub fn outcome_with_patience(&self, replay: &Replay) -> Result<Outcome, Refusal> {
        let limit = TimeLimit { is_patient: true, ..self.limit };
        let play = || {
            let mut play =
                ModulePlay::begin(self.for_replay(replay).deal_of(&replay.seed, &replay.setup), limit)?;
            // An invalid input ends the log, as it does in a verdict.
            let _ = play.apply_all(self.manifest(), &replay.inputs);
            let outcome = play.finish();
            play.check_available().map(|()| (outcome, play.failure()))
        };
        match play()? {
            // Earlier plays may have left the runner short of memory, and the player must not be paid less for that.
            (_, Some(Fault::Runner(_))) => Ok(play()?.0),
            (outcome, _) => Ok(outcome),
        }
    }
}

fn manifest_of(runners: &Runners, code: &Code, source: Option<&Source>) -> Result<String, Fault> {
    let mut lease = runners.new_pool().lease(Venue::Isolated)?;
    lease.load(code)?;
    manifest_in(&mut lease, &code.name, source)
}

/// The manifest of some code that a runner has.
pub(crate) fn manifest_in(lease: &mut Lease, name: &str, source: Option<&Source>) -> Result<String, Fault> {
    let mut request = Request::new();
    request.push(&Step::Create(name.into(), [0; 8]));
    request.push(&Step::Manifest);
    lease.send(&request.line(), 1)?;
    text_of(source, lease.receive(TimeLimit::default().until(0, Duration::ZERO), None)?.0)
}

impl Ruleset for Module {
    fn manifest(&self) -> &Manifest {
        &self.rules.description.manifest
    }

    fn session_rules(&self) -> Option<&dyn SessionRules> {
        Some(self)
    }

    fn deal(&self, seed: &Seed, setup: &Setup) -> Result<Box<dyn Play>, SetupError> {
        // A play that is taken step by step can't be begun again in a later stage.
        Ok(Box::new(ModulePlay::begin(self.deal_of(seed, setup), TimeLimit { stage: None, ..self.limit })?))
    }

    fn play(
        &self,
        seed: &Seed,
        setup: &Setup,
        log: &InputLog,
        claimed: Option<i64>,
    ) -> Result<Played, Refusal> {
        let (inputs, unfit) = log.resolve(self.manifest());
        let played = confirmation::play(&self.deal_of(seed, setup), self.limit, &inputs, claimed)?;
        Ok(Played { invalid: played.invalid.or(unfit), ..played })
    }
}
