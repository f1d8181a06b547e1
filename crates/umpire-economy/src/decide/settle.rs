//! Settling a session: once, by the first replay to get here.

use umpire_core::{Reason, Refusal, SessionId, Signal, Status};
use umpire_games::economy::{Finished, Progress};

use super::{DecisionContext, boards};
use crate::{
    Entry, Event, OpenSession, Replayed, Settle,
    boards::TableEntry,
    events::{Acceptance, HoldCause, Note, Payout, Settlement},
};

pub(super) fn settle(context: DecisionContext<'_>, command: Settle) -> Result<Vec<Event>, Refusal> {
    let Settle { session, setup, started_at, inputs, claim, hidden_seed, verdict, summary, save } = command;
    let terms = match context.player.open_session(session) {
        Some(terms) => terms,
        None => {
            let entry = context.entry(session)?;
            match &entry.state.settled {
                None if entry.state.void => {
                    return Err(Refusal::conflict("support refunded this session, which made it void"));
                }
                None => &entry.as_session()?.terms(),
                Some((at, first)) if !first.had(&inputs) => {
                    let was_abandoned = entry
                        .as_session()
                        .is_ok_and(|session| session.start.expires_at == *at && !session.online.is_empty());
                    return Err(Refusal::conflict(match was_abandoned {
                        true => {
                            "this session expired, and was settled on the log as far as its last online input"
                        }
                        false => "this session was already settled by a replay with other inputs",
                    }));
                }
                // A late retry overtook the copy that was queued in time.
                Some((_, first))
                    if first.verdict.reason == Some(Reason::Expired)
                        && verdict.status == Status::Verified
                        && !entry.state.accepted
                        && !entry.state.refunded =>
                {
                    let reason = "a copy of the same replay arrived before the ticket expired";
                    let replayed = Replayed { outcome: Some(verdict.outcome), save };
                    return accept(context, session, entry, Note::new("umpire", reason), replayed);
                }
                Some(_) => return Ok(Vec::new()),
            }
        }
    };
    let (progress, boards, mut events) = match verdict.status {
        Status::Verified => {
            let (setup, outcome, hidden_seed) = (&setup, &verdict.outcome, &hidden_seed);
            let play = Finished { setup, outcome, hidden_seed, started_at, arrived_at: context.now };
            reward(context, session, &play, terms, &verdict.signals)?
        }
        Status::Rejected => Default::default(),
    };
    events.insert(
        0,
        Event::Settled(Settlement {
            session,
            inputs,
            dropped_inputs: None,
            claim,
            hidden_seed,
            verdict,
            progress,
            summary,
            save,
            boards,
        }),
    );
    Ok(events)
}

/// Overturns a rejection: what counts is the simulated outcome, never the claim.
pub(super) fn accept(
    context: DecisionContext<'_>,
    id: SessionId,
    entry: &Entry,
    note: Note,
    Replayed { outcome: replayed, save }: Replayed,
) -> Result<Vec<Event>, Refusal> {
    let session = entry.as_session()?;
    let (arrived_at, settled) = match &entry.state.settled {
        None => {
            return Err(Refusal::conflict(format!(
                "no replay has arrived for {id}, so there is none to accept"
            )));
        }
        Some(_) if entry.state.accepted => {
            return Err(Refusal::conflict(format!("{id} has already been accepted")));
        }
        Some((_, settled)) if settled.verdict.status == Status::Verified => {
            return Err(Refusal::conflict(format!("{id} was verified, so there is nothing to accept")));
        }
        Some((at, settled)) => (*at, settled),
    };
    let replayed = replayed.filter(|outcome| *outcome != settled.verdict.outcome);
    let outcome = replayed.as_ref().unwrap_or(&settled.verdict.outcome);
    let (setup, hidden_seed) = (&session.start.setup, &settled.hidden_seed);
    let play = Finished { setup, outcome, hidden_seed, started_at: entry.at, arrived_at };
    let (progress, boards, mut events) =
        reward(context, id, &play, &session.terms(), &settled.verdict.signals)?;
    events.insert(
        0,
        Event::Accepted(Acceptance { session: id, note, progress, outcome: replayed, save, boards }),
    );
    Ok(events)
}

/// What a play counts for in its game and on boards, and the events that pay or hold its reward and unlock what it earned.
fn reward(
    context: DecisionContext<'_>,
    session: SessionId,
    play: &Finished<'_>,
    terms: &OpenSession,
    signals: &[Signal],
) -> Result<(Progress, Vec<TableEntry>, Vec<Event>), Refusal> {
    let config = context.configs.get(terms.config)?;
    let mut events = Vec::with_capacity(3);
    let mut xp = 0;
    if let Some(payout) = terms.rewarded.then(|| Payout::of(play, context.player, config)).flatten() {
        // Holding loses nothing, so a rule made since the start applies too.
        let hold = |signal: &Signal| {
            [config, context.configs.current()].iter().any(|config| config.review.holds(signal.name))
        };
        let causes = [
            (context.player.is_frozen(context.now), HoldCause::Frozen),
            (context.check_fits(&payout.amounts).is_err(), HoldCause::Overflow),
            (signals.iter().any(hold), HoldCause::Signal),
        ];
        events.push(match causes.into_iter().find(|&(applies, _)| applies) {
            Some((_, cause)) => Event::Held { session, payout, cause },
            None => {
                xp = payout.amounts.xp;
                Event::Paid { session, payout }
            }
        });
    }
    let mut progress = umpire_games::game(play.setup.game()).progress(play);
    if super::check_sum("completions", context.player.completions as i64, 1).is_err() {
        progress.completions = 0;
    }
    events.extend(context.unlocks(session, xp, progress.completions));
    Ok((progress, boards::entries(context, config, play, terms), events))
}
