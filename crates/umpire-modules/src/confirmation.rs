//! Neither an engine nor what earlier plays left in a runner may decide against a player. So a play that doesn't
//! stand in a warm runner is played again in a new one, and stands if it does there.

use std::time::Duration;

use umpire_core::{Input, Played, Refusal};

use crate::{
    ModulePlay,
    fault::Fault,
    play::TIME_IN_ISOLATION,
    run::{Deal, Run},
    runner::Venue,
    time_limit::TimeLimit,
};

/// The embedded runner starts much sooner than Node, so it is the cheaper way to confirm a short play.
const TIME_TO_CONFIRM: Duration = Duration::from_millis(250);

/// Each instance has classes of its own, and V8 slows down for code that has met many. So a play that is expected to
/// take this long is quicker in a new runner.
const LONG: Duration = Duration::from_millis(400);

pub(crate) fn play(
    deal: &Deal,
    limit: TimeLimit,
    inputs: &[Input],
    claimed: Option<i64>,
) -> Result<Played, Refusal> {
    let ask = |venue, cap| Opinion::of(Run::new(deal.clone(), venue, TimeLimit { cap, ..limit }), inputs);
    let is_long = deal.rules.pool.expected_cost(deal.rules.moves_of(inputs)) > LONG;
    let first = ask(if is_long { Venue::Fresh } else { Venue::Warm }, None);
    // Running out of time decides nothing, as the play then waits for review.
    if first.stands(claimed) || matches!(first.fault, Some(Fault::OutOfTime(_) | Fault::Unavailable(_))) {
        return first.played;
    }
    if deal.rules.pool.has_one_engine() {
        return ask(Venue::Isolated, None).played;
    }
    // Release 1.1 allowed what only QuickJS has, so rules that weren't built to be portable get the time that they had there.
    let cap = if deal.rules.description.is_portable { TIME_TO_CONFIRM } else { TIME_IN_ISOLATION };
    let isolated = ask(Venue::Isolated, Some(cap));
    if isolated.stands(claimed)
        || isolated.agrees_with(&first)
        || matches!(isolated.fault, Some(Fault::Unavailable(_)))
    {
        return isolated.played;
    }
    drop((first, isolated));
    ask(Venue::Fresh, None).played
}

/// What one kind of runner made of a log.
struct Opinion {
    played: Result<Played, Refusal>,
    fault: Option<Fault>,
}

impl Opinion {
    fn of(run: Run, inputs: &[Input]) -> Self {
        match ModulePlay::whole(run, inputs) {
            Ok((play, invalid)) => Self {
                fault: play.failure(),
                played: play.check_available().map(|()| play.into_played(invalid)),
            },
            Err(refused) => Self { played: Err(refused.into()), fault: None },
        }
    }

    fn stands(&self, claimed: Option<i64>) -> bool {
        let is_true =
            |Played { outcome, .. }: &Played| claimed.is_none_or(|score| score == i64::from(outcome.score()));
        self.fault.is_none()
            && self.played.as_ref().is_ok_and(|played| played.invalid.is_none() && is_true(played))
    }

    fn agrees_with(&self, other: &Self) -> bool {
        let kind = |opinion: &Self| opinion.fault.as_ref().map(std::mem::discriminant);
        let is_same = match (&self.played, &other.played) {
            (Ok(one), Ok(other)) => (&one.outcome, &one.invalid) == (&other.outcome, &other.invalid),
            (one, other) => one.as_ref().err() == other.as_ref().err(),
        };
        is_same && kind(self) == kind(other)
    }
}
