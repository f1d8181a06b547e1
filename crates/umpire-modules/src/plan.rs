//! Turns part of a play into steps for a runner, and reads how far the runner got.
//!
//! The npm client's `module_play.ts` drives a module in a page, and the two must agree.

use umpire_core::{Input, JsonText};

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

    pub(crate) fn is_quit(&self, input: &Input) -> bool {
        self.manifest.verbs()[input.verb as usize].name == QUIT
    }

    fn arguments_of<'a>(&self, input: &'a Input) -> &'a [i64] {
        &input.values[..self.manifest.verbs()[input.verb as usize].arguments.len()]
    }

    pub(crate) fn is_own(&self, input: &Input) -> bool {
        (input.verb as usize) < self.own_verbs
    }
}

/// A request, and what its steps stand for.
pub(crate) struct Plan<'a> {
    description: &'a Description,
    pub(crate) request: Request,
    /// Where the play will be if every step is carried out, as far as the host can tell.
    pub(crate) goal: Position,
    /// A runner doesn't know that a `quit` has ended the game.
    was_over: bool,
    /// How many inputs the module is given.
    given: usize,
    /// If they end with a `quit`: whether the module is given it, and how many steps come before it has been taken.
    quit: Option<(bool, usize)>,
    /// The place of the last `check`.
    check: Option<usize>,
}

/// What came of a plan.
pub(crate) struct Progress {
    pub(crate) position: Position,
    /// How many inputs were taken.
    pub(crate) taken: usize,
    /// Whether a refusal came from `check`, which leaves the instance as it was.
    pub(crate) was_checked: bool,
}

impl<'a> Plan<'a> {
    pub(crate) fn new(description: &'a Description, from: Position) -> Self {
        Self {
            description,
            request: Request::new(),
            goal: from,
            was_over: from.over,
            given: 0,
            quit: None,
            check: None,
        }
    }

    pub(crate) fn tick_until(&mut self, count: u64) {
        if self.reach(count) {
            self.request.push(&Step::Tick(count));
        }
    }

    /// Moves the goal on to a tick. Returns whether there are any ticks to play.
    fn reach(&mut self, count: u64) -> bool {
        let is_ahead = !self.goal.over && count > self.goal.ticks;
        if is_ahead {
            self.goal = Position { ticks: count, over: count == MOST_TICKS };
        }
        is_ahead
    }

    pub(crate) fn check(&mut self, input: &Input) {
        let description = self.description;
        self.tick_until(description.ticks_by(input.at));
        if !self.goal.over && description.is_own(input) && !description.is_quit(input) {
            self.check = Some(self.request.steps);
            self.request.push(&Step::Check(input.at, input.verb, description.arguments_of(input).into()));
        }
    }

    /// Adds inputs with the ticks before them, up to the first that comes after the game must have ended. `replies`
    /// begins with the one to the first of them that the dealer answers.
    pub(crate) fn add(&mut self, inputs: &[Input], replies: &[JsonText]) {
        let mut replies = replies.iter();
        let description = self.description;
        let mut numbers = Vec::with_capacity(6 * inputs.len());
        let mut rest = inputs.iter().peekable();
        let is_playable =
            |input: &&Input| description.is_own(input) && description.ticks_by(input.at) < MOST_TICKS;
        while !self.goal.over
            && let Some(input) = rest.next_if(is_playable)
        {
            if description.is_dealt(input)
                && let Some(reply) = replies.next()
            {
                self.request.push(&Step::Play(std::mem::take(&mut numbers).into()));
                self.request.push(&Step::Reply(reply.as_str().into()));
            }
            let arguments = description.arguments_of(input);
            self.reach(description.ticks_by(input.at));
            numbers.extend([
                self.goal.ticks as i64,
                input.at.into(),
                input.verb.into(),
                arguments.len() as i64,
            ]);
            numbers.extend(arguments);
            self.given += 1;
            if description.is_quit(input) {
                self.end_with_quit(true, self.request.steps + 1);
            }
        }
        if !numbers.is_empty() {
            self.request.push(&Step::Play(numbers.into()));
        }
        // The next is a `quit` that the module doesn't list, or comes too late.
        if let Some(input) = rest.next() {
            self.tick_until(description.ticks_by(input.at));
            if !self.goal.over {
                self.end_with_quit(false, self.request.steps);
            }
        }
    }

    fn end_with_quit(&mut self, is_given: bool, steps: usize) {
        self.quit = Some((is_given, steps));
        self.goal.over = true;
    }

    pub(crate) fn progress(&self, answer: &Answer) -> Progress {
        let reached_quit = self.quit.filter(|&(_, steps)| steps <= answer.steps);
        let host_takes_quit = reached_quit.is_some_and(|(is_given, _)| !is_given && !answer.over);
        let over = self.was_over || answer.over || reached_quit.is_some() || answer.ticks == MOST_TICKS;
        Progress {
            position: Position { ticks: answer.ticks, over },
            taken: answer.inputs.min(self.given) + usize::from(host_takes_quit),
            was_checked: self.check == Some(answer.steps),
        }
    }
}

impl AsRef<Request> for Plan<'_> {
    fn as_ref(&self) -> &Request {
        &self.request
    }
}
