//! A play of a module's game: its end, its outcome, and what follows a fault.

use std::{cell::RefCell, sync::atomic::Ordering::Relaxed, time::Duration};

use umpire_core::{
    Input, InputError, InputLog, InvalidInput, JsonText, Outcome, Play, Played, Refusal, SetupError,
    StateHash, Timing,
};

use crate::{
    fault::{Fault, excerpt},
    outcome,
    plan::MOST_TICKS,
    protocol::Step,
    run::{Deal, Done, Next, Run},
    runner::Venue,
    time_limit::TimeLimit,
};

/// A game that plays on after its last input does so this much at a time, so its allowance grows with its game time.
const STRETCH_MS: u32 = 10_000;
/// For rules that fail in a warm runner, and are tried in an isolated one. Release 1.1 gave every play this long there.
pub(crate) const TIME_IN_ISOLATION: Duration = Duration::from_secs(30);

const MOST_DRAWING_BYTES: usize = 256 << 10;

/// A play of a module's game. It has a runner to itself until it is dropped.
pub struct ModulePlay(RefCell<State>);

struct State {
    run: Run,
    /// Whether rules that throw are tried again in an isolated runner, where the play then stays.
    may_isolate: bool,
    fault: Option<Fault>,
    /// After a fault the game is played again only once, to get the outcome from before it.
    is_given_up: bool,
    /// These are kept until the game moves on.
    outcome: Option<Outcome>,
    timing: Option<String>,
    why_not_described: Option<String>,
    why_not_drawn: Option<String>,
}

impl State {
    /// None means that the rules failed.
    fn play(&mut self, next: &Next<'_>) -> Option<Done> {
        if self.is_given_up {
            return None;
        }
        let (taken, answered, position) = (self.run.log.len(), self.run.answered, self.run.position);
        let mut result = self.run.play(next);
        let is_patient = self.run.limit.is_patient;
        let may_go_better = match result {
            Err(Fault::Rules(_)) => true,
            Err(Fault::Runner(_)) => !is_patient,
            _ => false,
        };
        if self.may_isolate && self.fault.is_none() && may_go_better {
            let limit = TimeLimit { cap: (!is_patient).then_some(TIME_IN_ISOLATION), ..self.run.limit };
            let mut isolated = Run::new(self.run.deal.clone(), Venue::Isolated, limit);
            isolated.log = self.run.log[..taken].to_vec();
            isolated.answered = answered;
            isolated.replies = self.run.replies[..answered].to_vec();
            isolated.position = position;
            match isolated.play(next) {
                Ok(done) => {
                    self.run = isolated;
                    self.may_isolate = false;
                    result = Ok(done);
                }
                Err(fault @ Fault::Unavailable(_)) => result = Err(fault),
                Err(_) => {}
            }
        }
        if (taken, position.ticks) != (self.run.log.len(), self.run.position.ticks) {
            (self.outcome, self.timing) = (None, None);
        }
        result.map_err(|fault| self.note(fault)).ok()
    }

    fn apply(&mut self, next: &Next<'_>) -> Result<(), InvalidInput> {
        if self.fault.is_some() || next.inputs.is_empty() {
            return Ok(());
        }
        let done = self.play(next);
        self.conclude(done, next.inputs.len()).ok().flatten().map_or(Ok(()), Err)
    }

    fn note(&mut self, fault: Fault) {
        let is_unavailable = matches!(fault, Fault::Unavailable(_));
        self.is_given_up = self.fault.is_some() || !self.run.is_dealt || is_unavailable;
        if self.fault.is_none() || is_unavailable {
            self.fault = Some(fault);
        }
    }

    /// Keeps the texts of `outcome` and `timing`, as far as they were asked for.
    fn keep(&mut self, texts: Vec<String>) {
        let mut texts = texts.into_iter();
        match texts.next().map(|text| outcome::read(&text)).transpose() {
            Ok(outcome) => (self.outcome, self.timing) = (outcome, texts.next()),
            Err(problem) => self.note(Fault::Rules(problem)),
        }
    }

    /// Finds out how many of the inputs were taken, or that the setup was refused.
    fn conclude(
        &mut self,
        done: Option<Done>,
        input_count: usize,
    ) -> Result<Option<InvalidInput>, SetupError> {
        let Some(Done { taken, refusal, texts }) = done else { return Ok(None) };
        if !self.run.is_dealt {
            return Err(SetupError(refusal.unwrap_or_default()));
        }
        self.keep(texts);
        let reason = || refusal.map_or_else(|| InputError::new("the game is over"), InputError);
        Ok((taken < input_count).then(|| InvalidInput { index: taken, reason: reason() }))
    }

    fn played_ms(&self) -> u32 {
        let Run { deal, log, position, .. } = &self.run;
        let last_input_at = log.last().map_or(0, |input| input.at);
        let has_ended_in_tick =
            position.over && position.ticks > deal.rules.description.ticks_by(last_input_at);
        if has_ended_in_tick { deal.rules.description.time_of(position.ticks) } else { last_input_at }
    }
}

impl ModulePlay {
    fn new(run: Run, may_isolate: bool) -> Self {
        Self(RefCell::new(State {
            run,
            may_isolate,
            fault: None,
            is_given_up: false,
            outcome: None,
            timing: None,
            why_not_described: None,
            why_not_drawn: None,
        }))
    }

    /// Deals a game that is then played step by step.
    pub(crate) fn begin(deal: Deal, limit: TimeLimit) -> Result<Self, SetupError> {
        let mut play = Self::new(Run::new(deal, Venue::Warm, limit), true);
        let state = play.0.get_mut();
        let done = state.play(&Next::default());
        state.conclude(done, 0)?;
        Ok(play)
    }

    /// Plays a log to its end, in as few requests as can be.
    pub(crate) fn whole(run: Run, inputs: &[Input]) -> Result<(Self, Option<InvalidInput>), SetupError> {
        let looks: &[_] = if run.deal.rules.description.plays_on { &[] } else { &[Step::Outcome] };
        let mut play = Self::new(run, false);
        let state = play.0.get_mut();
        let done = state.play(&Next { inputs, looks, ..Next::default() });
        let invalid = state.conclude(done, inputs.len())?;
        play.finish();
        let is_sound = play.fault().is_none();
        let Run { deal, venue, position, playing_took, .. } = &play.0.get_mut().run;
        if *venue != Venue::Isolated && invalid.is_none() && is_sound {
            deal.rules.last_ticks.store(position.ticks, Relaxed);
            deal.rules.pool.note_cost(inputs.len() as u64 + position.ticks, *playing_took);
        }
        Ok((play, invalid))
    }

    /// Plays a log in a batch with others. None unless that is quick, and all goes well.
    pub(crate) async fn in_batch(deal: Deal, limit: TimeLimit, log: &InputLog) -> Option<Self> {
        let rules = deal.rules.clone();
        let description = &rules.description;
        let mut run = Run::new(deal, Venue::Warm, limit);
        let mut inputs = Vec::new();
        let write = || {
            let unfit;
            (inputs, unfit) = log.resolve(&description.manifest);
            if unfit.is_some() || !run.has_replies_to(&inputs) {
                return None;
            }
            let until_tick = if description.plays_on { MOST_TICKS } else { 0 };
            let next = Next {
                inputs: &inputs,
                until_tick,
                looks: &[Step::Outcome, Step::Timing],
                ..Next::default()
            };
            Some((run.plan(&rules, &next), rules.moves_of(&inputs)))
        };
        let (plan, answer) = rules.pool.ask_in_batch(&rules.code, write).await?;
        let is_whole = answer.steps == plan.request.steps;
        let done =
            run.take(&plan, &inputs, answer).ok().filter(|done| is_whole && done.taken == inputs.len())?;
        if description.plays_on && !run.position.over {
            return None;
        }
        rules.last_ticks.store(run.position.ticks, Relaxed);
        let mut play = Self::new(run, false);
        play.0.get_mut().keep(done.texts);
        play.fault().is_none().then_some(play)
    }

    /// The outcome so far. After a fault it is the one from before, or failing that, a score of 0.
    pub fn outcome(&self) -> Outcome {
        let state = &mut *self.0.borrow_mut();
        if state.outcome.is_none()
            && let Some(done) = state.play(&Next { looks: &[Step::Outcome], ..Next::default() })
        {
            state.keep(done.texts);
        }
        state.outcome.clone().unwrap_or_default()
    }

    /// What `init` charged for and looked at, as the rules write it.
    pub(crate) fn started(&self) -> Option<String> {
        self.0.borrow_mut().play(&Next { looks: &[Step::Started], ..Next::default() })?.texts.pop()
    }

    /// About how much processor time it has taken, and how much it may take.
    pub fn time_taken_and_allowed(&self) -> (Duration, Duration) {
        let State { run, .. } = &*self.0.borrow();
        (run.playing_took, run.limit.until(self.played_ms(), Duration::ZERO))
    }

    pub(crate) fn failure(&self) -> Option<Fault> {
        self.0.borrow().fault.clone()
    }

    /// Fails if the play could not be made for want of a runner.
    pub(crate) fn check_available(&self) -> Result<(), Refusal> {
        match self.failure() {
            Some(Fault::Unavailable(problem)) => Err(Refusal::unavailable(problem)),
            _ => Ok(()),
        }
    }

    /// What the dealer replied and how many ticks there were, unless the rules failed.
    pub(crate) fn into_replies_and_ticks(self) -> Result<(Vec<JsonText>, u64), Fault> {
        let State { run, fault, .. } = self.0.into_inner();
        fault.map_or(Ok((run.replies, run.position.ticks)), Err)
    }

    /// A text that is only for staff. It is asked for only until it fails, as each failure costs the whole log.
    fn look(
        &self,
        step: Step<'static>,
        failure: impl Fn(&mut State) -> &mut Option<String>,
    ) -> Result<Option<String>, String> {
        let state = &mut *self.0.borrow_mut();
        if state.fault.is_some() {
            return Ok(None);
        }
        failure(state).clone().map_or(Ok(()), Err)?;
        let asked =
            state.run.play(&Next { looks: &[step], ..Next::default() }).map_err(|fault| fault.to_string());
        let text = asked.and_then(|mut done| match done.texts.pop() {
            Some(text) if text.len() > MOST_DRAWING_BYTES => Err("it gave over 256 KiB".to_owned()),
            text => Ok(text.filter(|text| !text.is_empty())),
        });
        *failure(state) = text.clone().err();
        text
    }

    /// It must have been played to its end.
    pub fn into_played(self, invalid: Option<InvalidInput>) -> Played {
        Played { outcome: self.outcome(), invalid, play: Box::new(self) }
    }

    fn tick_until(&mut self, until_tick: u64) {
        if !self.is_over() {
            self.0.get_mut().play(&Next { until_tick, ..Next::default() });
        }
    }
}

impl Play for ModulePlay {
    fn advance(&mut self, to: u32) {
        let count = self.0.get_mut().run.deal.rules.description.ticks_by(to);
        self.tick_until(count);
    }

    fn apply(&mut self, input: &Input) -> Result<(), InputError> {
        let next = Next { inputs: std::slice::from_ref(input), asks_check: true, ..Next::default() };
        self.0.get_mut().apply(&next).map_err(|invalid| invalid.reason)
    }

    fn apply_each(&mut self, inputs: &[Input]) -> Result<(), InvalidInput> {
        self.0.get_mut().apply(&Next { inputs, ..Next::default() })
    }

    fn finish(&mut self) -> Outcome {
        let rules = self.0.get_mut().run.deal.rules.clone();
        let stretch = rules.description.ticks_by(STRETCH_MS).max(1);
        while rules.description.plays_on && !self.is_over() {
            let ticks = self.0.get_mut().run.position.ticks;
            self.tick_until(MOST_TICKS.min(ticks + stretch));
            if !self.is_over() && self.0.get_mut().run.position.ticks <= ticks {
                let words = "the runner was told to tick, and its answer counts no more `ticks`";
                self.0.get_mut().note(Fault::Runner(words.to_owned()));
            }
        }
        self.outcome()
    }

    fn score(&self) -> u32 {
        self.outcome().score()
    }

    fn played_ms(&self) -> u32 {
        self.0.borrow().played_ms()
    }

    fn state_hash(&self) -> StateHash {
        StateHash::of(self.state_text().unwrap_or_default().as_bytes())
    }

    fn is_over(&self) -> bool {
        let state = self.0.borrow();
        state.fault.is_some() || state.run.position.over
    }

    fn fault(&self) -> Option<String> {
        self.0.borrow().fault.as_ref().map(Fault::to_string)
    }

    fn state_text(&self) -> Option<String> {
        self.0.borrow_mut().play(&Next { looks: &[Step::State], ..Next::default() })?.texts.pop()
    }

    fn description(&self) -> Result<Option<String>, String> {
        let is_own = {
            let Run { deal, log, .. } = &self.0.borrow().run;
            log.last().is_none_or(|input| deal.rules.description.is_own(input))
        };
        // The rules never hear of a `quit` that they don't list, and would describe the input before it.
        if !is_own {
            return Ok(None);
        }
        Ok(self.look(Step::Describe, |state| &mut state.why_not_described)?.as_deref().map(excerpt))
    }

    fn drawing(&self) -> Result<Option<String>, String> {
        self.look(Step::Draw, |state| &mut state.why_not_drawn)
    }

    /// A failure here is no fault of the play, because a signal must never cost a player their reward.
    fn timing(&self) -> Result<Option<Timing>, String> {
        let state = &mut *self.0.borrow_mut();
        if state.timing.is_none() && !state.is_given_up {
            // If it fails, it is not asked again.
            state.timing = Some("null".to_owned());
            let asked = state.run.play(&Next { looks: &[Step::Timing], ..Next::default() });
            state.timing = asked.map_err(|fault| fault.to_string())?.texts.pop();
        }
        state.timing.as_deref().map_or(Ok(None), outcome::read_timing)
    }
}
