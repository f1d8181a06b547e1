//! Accepting a play whose rules failed. They may only have lacked time, so it is played again with more.

use std::time::Duration;

use umpire_api::STILL_PLAYING;
use umpire_core::{Reason, Refusal, Replay, SessionId};
use umpire_economy::{Correction, Review, events::Note};
use umpire_ledger::Record;

use super::{reply::Handled, request::Admitted, staff::amend};
use crate::calls::{Amendment, EntryEvents};

/// Then the caller is told to ask again, so no timeout of theirs or of a proxy's is reached.
const WAIT: Duration = Duration::from_secs(8);

pub(super) struct Faulted {
    session: SessionId,
    replay: Replay,
    /// Of the outcome from before the fault.
    score: u32,
}

impl Faulted {
    /// The session, if this correction would accept it, its rules failed, and its inputs are still kept.
    pub(super) async fn of(
        request: &Admitted,
        session: SessionId,
        correction: Correction,
    ) -> Result<Option<Self>, Refusal> {
        if !matches!(correction, Correction::Accept | Correction::Approve) {
            return Ok(None);
        }
        let records = request.ask(session.slot, EntryEvents { entry: session }).await?.records;
        let Some(entry) = Record::fold_entry(records) else { return Ok(None) };
        let Some((_, settled)) = &entry.state.settled else { return Ok(None) };
        let is_accepting = correction == Correction::Accept || entry.state.review == Some(Review::Waiting);
        if settled.verdict.reason != Some(Reason::RulesFault) || entry.state.accepted || !is_accepting {
            return Ok(None);
        }
        let score = settled.verdict.outcome.score();
        Ok(entry.replay(&request.gateway.modules.built_in)?.map(|replay| Self { session, replay, score }))
    }

    /// The work goes on if the caller leaves, and a retry joins it.
    pub(super) async fn accept(self, request: Admitted, correction: Correction, note: Note) -> Handled {
        let Self { session, replay, score } = self;
        let accepting = tokio::spawn(async move {
            let outcome = request.gateway.modules.outcome_with_patience(session, replay).await?;
            let outcome = Some(outcome).filter(|outcome| outcome.score() >= score);
            amend(&request, Amendment::Correct { entry: session, correction, outcome }, note).await
        });
        let unfinished = format!("{session} {STILL_PLAYING}");
        let accepted =
            tokio::time::timeout(WAIT, accepting).await.map_err(|_| Refusal::unavailable(unfinished))?;
        accepted.map_err(|_| Refusal::unavailable("the service is stopping"))?
    }
}
