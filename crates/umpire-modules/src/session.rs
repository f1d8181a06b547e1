//! A module's part in a session, around the play itself: the start, the dealer's replies, and `settle`.
//!
//! The tools wait for each of these. The service asks in a batch first, as that is nearly always enough.

use std::sync::{Arc, atomic::Ordering::Relaxed};

use serde::Deserialize;
use serde_json::json;
use umpire_core::{
    Code, Given, Input, InputLog, JsonText, KnownPlayer, Opening, Outcome, Played, Reason, Refusal, Replay,
    Ruleset, Seed, SessionContext, SessionRules, Setup, Verdict, verdict_on,
};

use crate::{
    Module,
    call::{Call, read_replies},
    fault::{Fault, excerpt},
    protocol::Step,
    run::{Next, Run},
    runner::Venue,
};

const MOST_CHARGES: usize = 64;

/// What `init` did, beside making the state.
#[derive(Default, Deserialize)]
struct Started {
    charges: Vec<String>,
    /// Whether it looked at the player or the day.
    knows: bool,
}

/// What `settle` is to be told of a play.
pub struct Ending {
    pub outcome: Outcome,
    /// False for practice, and for a rejected play.
    pub rewarded: bool,
}

pub(crate) fn fault(words: String) -> Refusal {
    Fault::Rules(words).into()
}

impl Module {
    /// The same rules, for the plays of one session.
    #[must_use]
    pub fn for_session(&self, session: SessionContext) -> Self {
        Self { session: Some(Arc::new(session)), ..self.clone() }
    }

    /// The same rules, for the plays of a replay's session.
    #[must_use]
    pub fn for_replay(&self, replay: &Replay) -> Self {
        Self { session: replay.session().cloned().map(Arc::new), ..self.clone() }
    }

    /// A player as these rules see them.
    fn known(&self, player: &KnownPlayer) -> KnownPlayer {
        let holding = |name: &String| (name.clone(), player.assets.get(name).copied().unwrap_or(0));
        KnownPlayer {
            save: self.whole_save(&player.save).unwrap_or_default(),
            level: player.level,
            assets: self.manifest().reads.iter().map(holding).collect(),
        }
    }

    /// What `init` is given in this session.
    pub(crate) fn given_text(&self) -> Option<String> {
        let SessionContext { player, day, .. } = self.session.as_deref()?;
        let KnownPlayer { save, level, assets } = self.known(&player.clone().unwrap_or_default());
        let (assets, day) = (json!(assets), day.unwrap_or(0));
        Some(format!(r#"{{"player":{{"save":{save},"level":{level},"assets":{assets}}},"day":{day}}}"#))
    }

    pub(crate) fn hidden_seed(&self, seed: &Seed) -> Seed {
        self.session.as_ref().and_then(|session| session.hidden_seed).unwrap_or_else(|| seed.commitment())
    }

    /// Whether a start is likely to need its player. It is known for sure only once `init` has run.
    pub fn reads_player(&self) -> bool {
        self.rules.description.needs_session() || self.rules.has_read_player.load(Relaxed)
    }

    pub fn settles(&self) -> bool {
        self.rules.description.settles
    }

    fn opening(&self, started: &str, read: &Given) -> Result<Opening, Refusal> {
        let started: Option<Started> = serde_json::from_str(started)
            .map_err(|_| fault(format!("the module didn't say what it charges for: {}", excerpt(started))))?;
        let Started { charges, knows } = started.unwrap_or_default();
        if charges.len() > MOST_CHARGES || charges.iter().any(|name| name.len() > 32) {
            return Err(fault(format!(
                "`init` charges at most {MOST_CHARGES} times, for names of at most 32 bytes"
            )));
        }
        if knows {
            self.rules.has_read_player.store(true, Relaxed);
        }
        let player = knows.then(|| self.known(&read.player.clone().unwrap_or_default()));
        let needs_session = knows || self.rules.description.needs_session();
        Ok(Opening { given: needs_session.then_some(Given { player, day: read.day }), charges })
    }

    /// What a start comes to, if a batch shows that the rules take it. If not, [`SessionRules::open`] decides.
    pub async fn open_in_batch(&self, seed: &Seed, setup: &Setup, read: &Given) -> Option<Opening> {
        let run =
            Run::new(self.for_session(read.clone().into()).deal_of(seed, setup), Venue::Warm, self.limit);
        let write = || Some((run.plan(&self.rules, &Next { looks: &[Step::Started], ..Next::default() }), 0));
        let (_, answer) = self.rules.pool.ask_in_batch(&self.rules.code, write).await?;
        self.opening(answer.texts.first()?, read).ok()
    }

    /// The verdict on a log that departs from the committed one, if it does. Its outcome is the committed log's.
    pub fn verdict_on_departure(&self, replay: &Replay) -> Result<Option<Verdict>, Refusal> {
        let Some(detail) = self.departure(replay) else { return Ok(None) };
        Ok(Some(Verdict::verified(self.committed_outcome(replay)?.0).rejected(Reason::MoveMismatch, detail)))
    }

    /// How a log departs from the committed one, if it does.
    pub fn departure(&self, replay: &Replay) -> Option<String> {
        let manifest = self.manifest();
        let has_online_verbs = manifest.verbs().iter().any(|verb| verb.online.is_some());
        let committed = replay.session()?.committed.as_ref().filter(|_| has_online_verbs)?.resolved(manifest);
        let log = replay.inputs.resolved(manifest);
        let verb = |input: &Input| &manifest.verbs()[input.verb as usize].name;
        if let Some((index, input)) =
            committed.iter().enumerate().find(|&(index, input)| log.get(index) != Some(input))
        {
            return Some(format!(
                "inputs[{index}] is not the `{}` at {} ms that was committed",
                verb(input),
                input.at
            ));
        }
        let (index, input) = log
            .iter()
            .enumerate()
            .skip(committed.len())
            .find(|(_, input)| manifest.online(input).is_some())?;
        Some(format!("inputs[{index}] is a `{}` that was never committed", verb(input)))
    }

    /// What the committed log comes to, and whether the rules played it without a fault.
    fn committed_outcome(&self, replay: &Replay) -> Result<(Outcome, bool), Refusal> {
        let committed = replay.session().and_then(|session| session.committed.clone()).unwrap_or_default();
        let Played { outcome, play, .. } = Played::new(self, &replay.seed, &replay.setup, &committed)?;
        Ok((outcome, play.fault().is_none()))
    }

    /// What `settle` is to be told of a play, if it is to run.
    ///
    /// A rejection must be no way out of a bad card. So it runs on the committed log of a rejected play, too.
    pub fn ending(&self, replay: &Replay, verdict: &Verdict) -> Result<Option<Ending>, Refusal> {
        let session = replay.session();
        let has_committed =
            session.and_then(|session| session.committed.as_ref()).is_some_and(|log| log.size() > 0);
        match verdict.reason {
            _ if !self.settles() => Ok(None),
            None => {
                let rewarded = session.and_then(|session| session.rewarded).unwrap_or(true);
                Ok(Some(Ending { outcome: verdict.outcome.clone(), rewarded }))
            }
            Some(_) if has_committed => {
                let (outcome, is_sound) = self.committed_outcome(replay)?;
                Ok(is_sound.then_some(Ending { outcome, rewarded: false }))
            }
            Some(_) => Ok(None),
        }
    }

    fn settle_call(&self, seed: &Seed, setup: &Setup, ending: &Ending) -> Call {
        let session = self.session.as_deref();
        let found = session
            .and_then(|session| session.save.as_ref().or_else(|| Some(&session.player.as_ref()?.save)));
        let save = self.whole_save(&found.cloned().unwrap_or_default()).unwrap_or_default();
        let day = session.and_then(|session| session.day).unwrap_or(0);
        Call::settle(&self.hidden_seed(seed), setup, &save, &ending.outcome, day, ending.rewarded)
    }

    /// Runs `settle`, and waits for it. Returns the outcome with its further facts, and the new save.
    pub fn settle_now(
        &self,
        seed: &Seed,
        setup: &Setup,
        ending: &Ending,
    ) -> Result<(Outcome, JsonText), Refusal> {
        let answer = self.call_now(seed, setup, &self.settle_call(seed, setup, ending))?;
        self.read_settled(&answer, ending)
    }

    /// The same, for the service.
    pub async fn settle_soon(
        &self,
        seed: &Seed,
        setup: &Setup,
        ending: &Ending,
    ) -> Result<(Outcome, JsonText), Refusal> {
        let answer = self.call_soon(seed, setup, self.settle_call(seed, setup, ending)).await?;
        self.read_settled(&answer, ending)
    }

    /// The dealer's reply to the last input of a log, which must be of one of its verbs.
    pub async fn reply_to(&self, seed: &Seed, setup: &Setup, log: &[Input]) -> Result<JsonText, Refusal> {
        let description = &self.rules.description;
        let from = log.iter().filter(|input| description.is_dealt(input)).count().saturating_sub(1);
        let call = Call::deal(description, &self.hidden_seed(seed), setup, log.iter(), from);
        let answer = self.call_soon(seed, setup, call).await?;
        Ok(read_replies(&answer, 1).map_err(fault)?.swap_remove(0))
    }

    /// As with a play, a fault in a warm runner is confirmed in an isolated one.
    fn call_now(&self, seed: &Seed, setup: &Setup, call: &Call) -> Result<String, Refusal> {
        let ask = |venue| Run::new(self.deal_of(seed, setup), venue, self.limit).call(call);
        Ok(ask(Venue::Warm).or_else(|first| match first {
            Fault::Rules(_) | Fault::Runner(_) => ask(Venue::Isolated),
            _ => Err(first),
        })?)
    }

    async fn call_soon(&self, seed: &Seed, setup: &Setup, call: Call) -> Result<String, Refusal> {
        let answered =
            self.rules.pool.ask_in_batch(&self.rules.code, || Some((call.request(&self.rules), 0))).await;
        if let Some(text) = answered.and_then(|(_, mut answer)| answer.texts.pop()) {
            return Ok(text);
        }
        let (seed, setup) = (*seed, setup.clone());
        self.on_thread(&InputLog::default(), move |module| module.call_now(&seed, &setup, &call)).await
    }
}

/// Takes what `settle` came to into a verdict. Returns the new save, unless `settle` failed.
pub fn after_settling(
    verdict: Verdict,
    settled: Result<(Outcome, JsonText), Refusal>,
) -> Result<(Verdict, Option<JsonText>), Refusal> {
    match (settled, verdict.reason) {
        (Ok((outcome, save)), None) => Ok((Verdict { outcome, ..verdict }, Some(save))),
        (Ok((_, save)), Some(_)) => Ok((verdict, Some(save))),
        (Err(refusal), _) if refusal.code != Code::RulesFault => Err(refusal),
        (Err(fault), None) => {
            Ok((verdict.rejected(Reason::RulesFault, format!("in `settle`, {fault}")), None))
        }
        (Err(_), Some(_)) => Ok((verdict, None)),
    }
}

impl SessionRules for Module {
    fn in_session(&self, session: SessionContext) -> Arc<dyn Ruleset> {
        Arc::new(self.for_session(session))
    }

    fn open(&self, seed: &Seed, setup: &Setup, read: &Given) -> Result<Opening, Refusal> {
        let play = self.for_session(read.clone().into()).begin(seed, setup)?;
        let started = play.failure().is_none().then(|| play.started()).flatten();
        play.failure()
            .map_or_else(|| self.opening(&started.unwrap_or_default(), read), |fault| Err(fault.into()))
    }

    fn judge(&self, replay: &Replay) -> Result<(Verdict, Option<JsonText>), Refusal> {
        let module = self.for_replay(replay);
        let verdict = match module.verdict_on_departure(replay)? {
            Some(verdict) => verdict,
            None => verdict_on(&module, replay, replay.play_for_verdict(&module)?)?,
        };
        match module.ending(replay, &verdict)? {
            Some(ending) => after_settling(verdict, module.settle_now(&replay.seed, &replay.setup, &ending)),
            None => Ok((verdict, None)),
        }
    }

    fn settle(&self, replay: &Replay, outcome: &Outcome) -> Result<Option<(Outcome, JsonText)>, Refusal> {
        let module = self.for_replay(replay);
        let ending = module.ending(replay, &Verdict::verified(outcome.clone()))?;
        ending.map(|ending| module.settle_now(&replay.seed, &replay.setup, &ending)).transpose()
    }
}
