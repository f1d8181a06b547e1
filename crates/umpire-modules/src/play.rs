//! Drives a module through a play: its ticks, its end, and what follows a refusal or a fault.
//!
//! The npm client's `module_play.ts` does the same in a page, and the two must agree.

use std::{
    cell::{Cell, RefCell},
    sync::Arc,
};

use umpire_core::{Input, InputError, Outcome, Play, Seed, SetupError, StateHash, Stream, Timing};

use crate::{
    instance::{Fault, Instance, Program, Status},
    manifest::{Description, QUIT},
    outcome,
};

const STREAM: &str = "rules/random";
/// Two hours, at 50 ticks a second. A game is over after this many, so no input's time can ask for endless work.
const MOST_TICKS: u64 = 360_000;

/// What all of a module's plays share.
pub(crate) struct Rules {
    pub(crate) program: Box<dyn Program>,
    pub(crate) description: Description,
}

/// One instance, and how far it has come.
struct Run {
    instance: Box<dyn Instance>,
    ticks: u64,
    over: bool,
    played_ms: u32,
    /// Looking at the game has an allowance of its own, so that a trace runs out of work no sooner than a verdict.
    work_for_looking: u64,
}

impl Run {
    fn take(&mut self, status: Status) -> Option<String> {
        match status {
            Status::GoesOn => {}
            Status::Over => self.over = true,
            Status::Refused(reason) => return Some(reason),
        }
        None
    }

    fn advance(&mut self, rules: &Rules, to_us: u64) -> Result<(), Fault> {
        let Some(tick_us) = rules.description.manifest.tick_us.map(u64::from) else { return Ok(()) };
        while !self.over && self.ticks < to_us / tick_us {
            let status = self.instance.tick()?;
            if let Some(reason) = self.take(status) {
                return Err(Fault(format!("the rules refused a tick: {reason}")));
            }
            self.ticks += 1;
            self.over |= self.ticks == MOST_TICKS;
            if self.over {
                self.played_ms = (self.ticks * tick_us).div_ceil(1_000).try_into().unwrap_or(u32::MAX);
            }
        }
        Ok(())
    }

    /// Returns the reason, if the module refuses the input. The ticks that are due have been played.
    fn apply(&mut self, rules: &Rules, input: &Input) -> Result<Option<String>, Fault> {
        let verb = &rules.description.manifest.verbs()[input.verb as usize];
        if (input.verb as usize) < rules.description.own_verbs {
            let status = self.instance.apply(input.at, input.verb, &input.values[..verb.arguments.len()])?;
            if let Some(reason) = self.take(status) {
                return Ok(Some(reason));
            }
        }
        self.over |= verb.name == QUIT;
        self.played_ms = input.at;
        Ok(None)
    }

    fn look<T>(&mut self, ask: fn(&mut dyn Instance) -> Result<T, Fault>) -> Result<T, Fault> {
        let work_for_playing = self.instance.work_left();
        self.instance.set_work_left(self.work_for_looking);
        let answer = ask(&mut *self.instance);
        self.work_for_looking = self.instance.work_left();
        self.instance.set_work_left(work_for_playing);
        answer
    }
}

/// A play of a module's game.
pub struct ModulePlay {
    rules: Arc<Rules>,
    key: [u8; 32],
    setup: String,
    /// The inputs that were taken.
    log: Vec<Input>,
    /// How far time has been played without a fault.
    reached_us: u64,
    /// None after a refusal or a fault, either of which may have left the state half changed. It is played again from
    /// the log when it is next needed.
    run: RefCell<Option<Run>>,
    fault: RefCell<Option<Fault>>,
    /// After a fault the game is played again only once, to get the outcome from before it.
    is_given_up: Cell<bool>,
}

impl ModulePlay {
    pub(crate) fn begin(rules: Arc<Rules>, seed: &Seed, setup: &str) -> Result<Self, SetupError> {
        let play = Self {
            rules,
            key: Stream::key(seed, STREAM),
            setup: setup.to_owned(),
            log: Vec::new(),
            reached_us: 0,
            run: RefCell::default(),
            fault: RefCell::default(),
            is_given_up: Cell::new(false),
        };
        match play.deal() {
            Ok((_, Some(reason))) => return Err(SetupError(reason)),
            Ok((run, None)) => *play.run.borrow_mut() = Some(run),
            Err(fault) => {
                play.note(fault);
                play.is_given_up.set(true);
            }
        }
        Ok(play)
    }

    /// A fresh instance, with the reason if it refuses the setup.
    fn deal(&self) -> Result<(Run, Option<String>), Fault> {
        let mut instance = self.rules.program.instantiate(&self.key)?;
        let status = instance.init(&self.setup)?;
        let work_for_looking = self.rules.program.work_limit();
        let mut run = Run { instance, ticks: 0, over: false, played_ms: 0, work_for_looking };
        let refusal = run.take(status);
        Ok((run, refusal))
    }

    fn play_again(&self) -> Result<Run, Fault> {
        let (mut run, _) = self.deal()?;
        for input in &self.log {
            run.advance(&self.rules, 1_000 * u64::from(input.at))?;
            run.apply(&self.rules, input)?;
        }
        run.advance(&self.rules, self.reached_us)?;
        Ok(run)
    }

    fn note(&self, fault: Fault) {
        self.is_given_up.set(self.has_failed());
        self.fault.borrow_mut().get_or_insert(fault);
    }

    /// Does something to the game. None means that the rules failed.
    fn on_run<T>(&self, act: impl FnOnce(&mut Run) -> Result<T, Fault>) -> Option<T> {
        if self.is_given_up.get() {
            return None;
        }
        let result = self.run.take().map_or_else(|| self.play_again(), Ok).and_then(|mut run| {
            let value = act(&mut run)?;
            self.run.replace(Some(run));
            Ok(value)
        });
        result.map_err(|fault| self.note(fault)).ok()
    }

    fn has_failed(&self) -> bool {
        self.fault.borrow().is_some()
    }

    fn advance_us(&mut self, to_us: u64) {
        if self.has_failed() {
            return;
        }
        let tick_us = self.rules.description.manifest.tick_us.map_or(0, u64::from);
        let mut reached_us = 0;
        self.on_run(|run| {
            let result = run.advance(&self.rules, to_us);
            // The ticks before one that fails still count towards what was won.
            reached_us = run.ticks * tick_us;
            result
        });
        self.reached_us = self.reached_us.max(reached_us);
    }

    /// The outcome so far. After a fault it is the one from before, or failing that, a score of 0.
    pub fn outcome(&self) -> Outcome {
        let read = |run: &mut Run| outcome::read(&run.look(|instance| instance.outcome())?).map_err(Fault);
        self.on_run(read).unwrap_or_default()
    }

    /// How much of a replay's limit on work has been used, from 0 to 1.
    pub fn work_used(&self) -> f64 {
        let left = self.on_run(|run| Ok(run.instance.work_left())).unwrap_or(0);
        1.0 - left as f64 / self.rules.program.work_limit() as f64
    }
}

impl Play for ModulePlay {
    fn advance(&mut self, to: u32) {
        self.advance_us(1_000 * u64::from(to));
    }

    fn apply(&mut self, input: &Input) -> Result<(), InputError> {
        self.advance(input.at);
        if self.has_failed() {
            return Ok(());
        }
        if self.is_over() {
            return Err(InputError::new("the game is over"));
        }
        match self.on_run(|run| run.apply(&self.rules, input)) {
            Some(Some(reason)) => {
                self.run.take();
                return Err(InputError(reason));
            }
            Some(None) => self.log.push(*input),
            None => {}
        }
        Ok(())
    }

    fn finish(&mut self) -> Outcome {
        if self.rules.description.plays_on {
            self.advance_us(u64::MAX);
        }
        self.outcome()
    }

    fn score(&self) -> u32 {
        self.outcome().score()
    }

    fn played_ms(&self) -> u32 {
        self.on_run(|run| Ok(run.played_ms)).unwrap_or(0)
    }

    fn state_hash(&self) -> StateHash {
        StateHash::of(self.state_text().unwrap_or_default().as_bytes())
    }

    fn is_over(&self) -> bool {
        self.has_failed() || self.on_run(|run| Ok(run.over)).unwrap_or(true)
    }

    fn fault(&self) -> Option<String> {
        self.fault.borrow().clone().map(|Fault(cause)| cause)
    }

    fn state_text(&self) -> Option<String> {
        self.on_run(|run| run.look(|instance| instance.state()))
    }

    /// A failure here is no fault of the play, because a signal must never cost a player their reward.
    fn timing(&self) -> Result<Option<Timing>, String> {
        let asked = self.on_run(|run| Ok(run.look(|instance| instance.timing()))).unwrap_or(Ok(None));
        asked.map_err(|Fault(cause)| cause)?.map_or(Ok(None), |text| outcome::read_timing(&text))
    }
}
