//! One play in one kind of runner: what it has taken so far, and how it gets there again after a refusal or a fault.

use std::{sync::Arc, time::Duration};

use umpire_core::{Input, JsonText, MISSING_BUILD, Seed, Setup};

use crate::{
    call::Call,
    fault::{Fault, KILLED, NEEDS_LATER_STAGE, excerpt},
    module::Rules,
    plan::{MOST_TICKS, Plan, Position, Progress},
    protocol::{Answer, Request, Step},
    runner::{Lease, Venue},
    time_limit::TimeLimit,
};

/// `create` and `init`.
const STEPS_OF_DEAL: usize = 2;

/// What decides a game before its first input.
#[derive(Clone)]
pub(crate) struct Deal {
    pub(crate) rules: Arc<Rules>,
    pub(crate) key: [u32; 8],
    pub(crate) setup: Setup,
    /// The player and the day, as JSON.
    pub(crate) given: Option<String>,
    pub(crate) hidden_seed: Seed,
    /// The dealer's first replies, if they are known.
    pub(crate) replies: Vec<JsonText>,
}

/// What to play next, in this order.
#[derive(Default, Clone, Copy)]
pub(crate) struct Next<'a> {
    pub(crate) inputs: &'a [Input],
    /// Whether `check` is asked first about the only input. It may be a bot's guess, and that saves playing the log again.
    pub(crate) asks_check: bool,
    /// Whether that is all, and the input is not applied.
    pub(crate) only_checks: bool,
    pub(crate) until_tick: u64,
    /// Steps that ask for a text.
    pub(crate) looks: &'a [Step<'static>],
}

/// What came of that, if the rules didn't fail.
pub(crate) struct Done {
    /// How many of the inputs were taken.
    pub(crate) taken: usize,
    /// Of the setup, if the game is not dealt, and otherwise of the next input.
    pub(crate) refusal: Option<String>,
    pub(crate) texts: Vec<String>,
}

pub(crate) struct Run {
    pub(crate) deal: Deal,
    pub(crate) venue: Venue,
    pub(crate) limit: TimeLimit,
    /// The inputs that were taken.
    pub(crate) log: Vec<Input>,
    /// How many of them the dealer answered.
    pub(crate) answered: usize,
    /// The replies to those, and perhaps to the next.
    pub(crate) replies: Vec<JsonText>,
    pub(crate) position: Position,
    /// Whether the rules have taken the setup.
    pub(crate) is_dealt: bool,
    pub(crate) playing_took: Duration,
    /// Looking at the game has an allowance of its own, so that a trace runs out of time no sooner than a verdict.
    looking_took: Duration,
    lease: Option<Lease>,
    /// Whether the runner's instance is at `position`. A refusal or a fault may have left it half changed.
    is_current: bool,
}

impl Run {
    pub(crate) fn new(deal: Deal, venue: Venue, limit: TimeLimit) -> Self {
        Self {
            replies: deal.replies.clone(),
            answered: 0,
            deal,
            venue,
            limit,
            log: Vec::new(),
            position: Position::default(),
            is_dealt: false,
            playing_took: Duration::ZERO,
            looking_took: Duration::ZERO,
            lease: None,
            is_current: false,
        }
    }

    /// Plays on. After a fault, the log and the position are as far as the runner is known to have come.
    pub(crate) fn play(&mut self, next: &Next<'_>) -> Result<Done, Fault> {
        if !self.has_replies_to(next.inputs) {
            // As in a page, the dealer never hears of an input that `check` refuses.
            if next.asks_check {
                let checked = self.send(&Next { only_checks: true, ..*next })?;
                if checked.refusal.is_some() || self.position.over {
                    return Ok(checked);
                }
            }
            self.ask_dealer(next.inputs)?;
        }
        let done = self.send(next);
        // The next input may be another than one that was refused.
        self.replies.truncate(self.answered.max(self.deal.replies.len()));
        done
    }

    /// Whether these inputs can be played next without asking the dealer.
    pub(crate) fn has_replies_to(&self, inputs: &[Input]) -> bool {
        self.answered + self.count_dealt(inputs) <= self.replies.len()
    }

    fn count_dealt(&self, inputs: &[Input]) -> usize {
        inputs.iter().filter(|input| self.deal.rules.description.is_dealt(input)).count()
    }

    fn ask_dealer(&mut self, inputs: &[Input]) -> Result<(), Fault> {
        let Deal { rules, setup, hidden_seed, .. } = &self.deal;
        let from = self.replies.len();
        let count = self.answered + self.count_dealt(inputs) - from;
        let call = Call::deal(&rules.description, hidden_seed, setup, self.log.iter().chain(inputs), from);
        let answer = self.call(&call)?;
        self.replies.extend(crate::call::read_replies(&answer, count).map_err(Fault::Rules)?);
        Ok(())
    }

    /// The answer to a call, which has an allowance of its own.
    pub(crate) fn call(&mut self, call: &Call) -> Result<String, Fault> {
        let allowed = self.limit.until(0, Duration::ZERO);
        let rules = self.deal.rules.clone();
        let request = call.request(&rules);
        let (answer, _) = self.again_if_killed(|run| run.ask_in_stage(&request, allowed, Duration::ZERO))?;
        rules.text_of(answer)
    }

    /// One killed runner costs only the time to start another.
    fn again_if_killed<T>(&mut self, attempt: impl Fn(&mut Self) -> Result<T, Fault>) -> Result<T, Fault> {
        match attempt(self) {
            Err(Fault::Unavailable(words) | Fault::Runner(words)) if words.starts_with(KILLED) => {
                attempt(self)
            }
            result => result,
        }
    }

    fn send(&mut self, next: &Next<'_>) -> Result<Done, Fault> {
        self.again_if_killed(|run| run.send_once(next))
    }

    fn send_once(&mut self, next: &Next<'_>) -> Result<Done, Fault> {
        let rules = self.deal.rules.clone();
        let plan = self.plan(&rules, next);
        let only_looks = plan.request.steps == next.looks.len();
        if only_looks && next.looks.is_empty() {
            // There is nothing to ask the runner, though there may be a `quit` for the host to take.
            let Position { ticks, over } = self.position;
            return self.take(&plan, next.inputs, Answer { ticks, over, ..Answer::default() });
        }
        let last_input_at = next.inputs.last().or(self.log.last()).map_or(0, |input| input.at);
        let game_ms = last_input_at.max(rules.description.time_of(plan.goal.ticks));
        let took = if only_looks { self.looking_took } else { self.playing_took };
        let allowed = self.limit.until(game_ms, took);
        // Playing the log again takes as long as it did, and that is not counted twice.
        let earlier = if self.is_current { took } else { Duration::ZERO };
        let (answer, took) = self.ask_in_stage(&plan.request, allowed, earlier)?;
        *if only_looks { &mut self.looking_took } else { &mut self.playing_took } = earlier + took;
        self.take(&plan, next.inputs, answer)
    }

    fn ask_in_stage(
        &mut self,
        request: &Request,
        allowed: Duration,
        earlier: Duration,
    ) -> Result<(Answer, Duration), Fault> {
        // These can last for ever, as when a machine has less memory than a play takes.
        let may_last = |words: &str| words.starts_with(MISSING_BUILD) || words.starts_with(KILLED);
        let in_stage = self.limit.stage.map_or(allowed, |stage| stage.min(allowed));
        self.ask(request, in_stage.saturating_sub(earlier), earlier).map_err(|fault| {
            self.is_current = false;
            match fault {
                Fault::OutOfTime(_) if in_stage < allowed => Fault::Unavailable(NEEDS_LATER_STAGE.to_owned()),
                Fault::OutOfTime(_) => Fault::OutOfTime(allowed),
                Fault::Unavailable(words) if self.limit.is_overdue && may_last(&words) => {
                    Fault::Runner(excerpt(&words))
                }
                other => other,
            }
        })
    }

    /// The steps for what is next, after those that bring a fresh instance this far if one is needed.
    pub(crate) fn plan<'a>(&self, rules: &'a Rules, next: &Next<'_>) -> Plan<'a> {
        let mut plan =
            Plan::new(&rules.description, if self.is_current { self.position } else { Position::default() });
        if !self.is_current {
            plan.request.push(&Step::Create(rules.code.name.as_str().into(), self.deal.key));
            plan.request
                .push(&Step::Init(self.deal.setup.json().into(), self.deal.given.as_deref().map(Into::into)));
            plan.add(&self.log, &self.replies);
            plan.tick_until(self.position.ticks);
        }
        next.inputs.iter().filter(|_| next.asks_check).for_each(|input| plan.check(input));
        if !next.only_checks {
            plan.add(next.inputs, &self.replies[self.answered..]);
        }
        plan.tick_until(next.until_tick);
        next.looks.iter().for_each(|look| plan.request.push(look));
        plan
    }

    /// A runner that fails is not kept.
    fn ask(
        &mut self,
        request: &Request,
        allowed: Duration,
        earlier: Duration,
    ) -> Result<(Answer, Duration), Fault> {
        let rules = &self.deal.rules;
        let mut lease = self.lease.take().map_or_else(|| rules.pool.lease(self.venue), Ok)?;
        lease.load(&rules.code)?;
        lease.send(&request.line(), 1)?;
        let answered = lease.receive(allowed, Some(earlier))?;
        self.lease = Some(lease);
        Ok(answered)
    }

    /// Takes in the answer to a plan for these inputs.
    pub(crate) fn take(&mut self, plan: &Plan<'_>, inputs: &[Input], answer: Answer) -> Result<Done, Fault> {
        if answer.ticks > MOST_TICKS {
            self.is_current = false;
            return Err(Fault::Runner(format!("the runner says that it played {} ticks", answer.ticks)));
        }
        let Progress { position, taken, was_checked } = plan.progress(&answer);
        let Answer { steps, texts, refusal, fault, stack, .. } = answer;
        let repeated = if self.is_current { 0 } else { self.log.len() };
        let new = taken.checked_sub(repeated).filter(|_| self.is_current || steps >= STEPS_OF_DEAL);
        if let Some(new) = new {
            self.is_dealt = true;
            self.log.extend(&inputs[..new]);
            self.answered += self.count_dealt(&inputs[..new]);
            self.position = position;
        }
        let is_sound = fault.is_none() && (refusal.is_none() || was_checked);
        self.is_current = is_sound && new.is_some() && self.lease.is_some();
        if let Some(words) = fault {
            return Err(Fault::Rules(self.deal.rules.with_place(&words, stack.as_deref())));
        }
        if self.is_dealt && new.is_none() {
            return Err(Fault::Rules("the rules took the same play once, and refused it once".to_owned()));
        }
        Ok(Done { taken: new.unwrap_or(0), refusal: refusal.as_deref().map(excerpt), texts })
    }
}
