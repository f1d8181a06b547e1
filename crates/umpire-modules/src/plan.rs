//! Turns part of a play into steps for a runner, and reads how far the runner got.
//!
//! The npm client's `module_play.ts` drives a module in a page, and the two must agree.

use umpire_core::Input;

use crate::{
    manifest::{Description, QUIT},
    protocol::{Answer, Request, Step},
};

/// Two hours, at 50 ticks a second. A game is over after this many, so no input's time can ask for endless work.
pub(crate) const MOST_TICKS: u64 = 360_000;

/// How far a play has come without a fault.
#[derive(Clone, Copy, Default)]
pub(crate) struct Position {
    pub(crate) ticks: u64,
    pub(crate) over: bool,
}

impl Description {
    /// How many ticks are due by a time.
    pub(crate) fn ticks_by(&self, at: u32) -> u64 {
        self.manifest.tick_us.map_or(0, |tick_us| MOST_TICKS.min(1_000 * u64::from(at) / u64::from(tick_us)))
    }

    /// The time at which a tick is due, in whole milliseconds.
    pub(crate) fn time_of(&self, tick: u64) -> u32 {
        (tick * self.manifest.tick_us.map_or(0, u64::from)).div_ceil(1_000).try_into().unwrap_or(u32::MAX)
    }

    fn is_quit(&self, input: &Input) -> bool {
        self.manifest.verbs()[input.verb as usize].name == QUIT
    }

    fn is_own(&self, input: &Input) -> bool {
        (input.verb as usize) < self.own_verbs
    }
}

/// A request, and what its steps stand for.
pub(crate) struct Plan<'a> {
    description: &'a Description,
    pub(crate) request: Request,
    /// Where the play will be if every step is carried out, as far as the host can tell.
    pub(crate) goal: Position,
    /// Each input, with the number of steps after which it has been taken.
    inputs: Vec<(Input, usize)>,
    /// The place of the last `check`.
    check: Option<usize>,
}

/// What came of a plan.
pub(crate) struct Progress {
    pub(crate) position: Position,
    pub(crate) taken: Vec<Input>,
    /// Whether a refusal came from `check`, which leaves the instance as it was.
    pub(crate) was_checked: bool,
}

impl<'a> Plan<'a> {
    pub(crate) fn new(description: &'a Description, from: Position) -> Self {
        Self { description, request: Request::new(), goal: from, inputs: Vec::new(), check: None }
    }

    pub(crate) fn tick_until(&mut self, count: u64) {
        if !self.goal.over && count > self.goal.ticks {
            self.request.push(&Step::Tick(count));
            self.goal = Position { ticks: count, over: count == MOST_TICKS };
        }
    }

    /// Adds inputs with the ticks before them, up to the first that comes after the game must have ended.
    pub(crate) fn add(&mut self, inputs: &[Input]) {
        // A lone input may be a bot's guess, and a refusal by `check` saves playing the log again.
        let asks_check = inputs.len() == 1;
        for input in inputs {
            self.tick_until(self.description.ticks_by(input.at));
            if self.goal.over {
                return;
            }
            if self.description.is_own(input) {
                let count = self.description.manifest.verbs()[input.verb as usize].arguments.len();
                let values = &input.values[..count];
                if asks_check {
                    self.check = Some(self.request.steps);
                    self.request.push(&Step::Check(input.at, input.verb, values.into()));
                }
                self.request.push(&Step::Apply(input.at, input.verb, values.into()));
            }
            self.goal.over = self.description.is_quit(input);
            self.inputs.push((*input, self.request.steps));
        }
    }

    pub(crate) fn progress(self, answer: &Answer) -> Progress {
        let reached = self.inputs.into_iter().take_while(|&(_, steps)| steps <= answer.steps);
        let mut taken: Vec<Input> = reached.map(|(input, _)| input).collect();
        // A `quit` that the module isn't given has no step at which the runner could stop.
        taken.pop_if(|last| answer.over && !self.description.is_own(last));
        let has_quit = taken.last().is_some_and(|last| self.description.is_quit(last));
        let position =
            Position { ticks: answer.ticks, over: answer.over || has_quit || answer.ticks == MOST_TICKS };
        Progress { position, taken, was_checked: self.check == Some(answer.steps) }
    }
}

impl AsRef<Request> for Plan<'_> {
    fn as_ref(&self) -> &Request {
        &self.request
    }
}
