//! Accepting a rejected play of a module's game. Rules that failed may only have lacked time, so they play it again with
//! more. And `settle` runs on what it came to.

use std::time::Duration;

use umpire_api::STILL_PLAYING;
use umpire_calls::{Amendment, EntryEvents};
use umpire_core::{Code, Outcome, Reason, Refusal, Replay, SessionId};
use umpire_economy::{
    Correction, Review,
    events::{Note, SaveChange},
};
use umpire_ledger::Record;
use umpire_modules::Ending;

use super::{
    reply::Handled,
    request::Admitted,
    staff::{count_towards_batch, send_amendment},
};
use crate::cluster::modules::Tries;

/// Then the caller is told to ask again, so no timeout of theirs or of a proxy's is reached.
const WAIT: Duration = Duration::from_secs(8);

pub(super) struct Rejected {
    session: SessionId,
    /// If its rules failed, and its inputs are still kept.
    faulted: Option<Replay>,
    /// Its verdict's. After a fault, that is the one from before.
    outcome: Outcome,
    needs_session: bool,
}

impl Rejected {
    /// The session, if this correction would accept it, and its rules have a part in that.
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
        let is_faulted = settled.verdict.reason == Some(Reason::RulesFault);
        let is_accepting =
            correction == Correction::Accept || is_faulted && entry.state.review == Some(Review::Waiting);
        let needs_session = entry.as_session()?.start.given.is_some();
        if settled.verdict.reason.is_none()
            || entry.state.accepted
            || !is_accepting
            || !(is_faulted || needs_session)
        {
            return Ok(None);
        }
        let faulted = entry.replay(&request.gateway.modules.built_in)?.filter(|_| is_faulted);
        Ok(Some(Self { session, faulted, outcome: settled.verdict.outcome.clone(), needs_session }))
    }

    /// The work goes on if the caller leaves, and a retry joins it.
    pub(super) async fn accept(self, request: Admitted, correction: Correction, note: Note) -> Handled {
        let unfinished = format!("{} {STILL_PLAYING}", self.session);
        let accepting = tokio::spawn(self.play_and_accept(request, correction, note));
        let accepted =
            tokio::time::timeout(WAIT, accepting).await.map_err(|_| Refusal::unavailable(unfinished))?;
        accepted.map_err(|_| Refusal::unavailable("the service is stopping"))?
    }

    async fn play_and_accept(mut self, request: Admitted, correction: Correction, note: Note) -> Handled {
        if let Some(replay) = self.faulted.take() {
            let outcome = request.gateway.modules.outcome_with_patience(self.session, replay).await?;
            self.outcome = std::cmp::max_by_key(self.outcome, outcome, Outcome::score);
        }
        let dry_run = count_towards_batch(&request, &note).await?;
        let mut tries = Tries::default();
        loop {
            let (outcome, save) = self.settled(&request).await?;
            let amendment =
                Amendment::Correct { entry: self.session, correction, outcome: Some(outcome), save };
            let accepted = send_amendment(&request, amendment, note.clone(), dry_run).await;
            if !tries.again(&accepted) {
                return accepted;
            }
        }
    }

    /// The outcome with the facts from `settle`, and what that does to the present save.
    async fn settled(&self, request: &Admitted) -> Result<(Outcome, Option<Box<SaveChange>>), Refusal> {
        let (modules, outcome) = (&request.gateway.modules, self.outcome.clone());
        if !self.needs_session {
            return Ok((outcome, None));
        }
        let snapshot = modules.snapshot(self.session).await?;
        let start = &snapshot.session.start;
        let module = &modules.version(start.setup.game(), Some(start.rules)).await?.module;
        let Some(context) = snapshot.context().filter(|_| module.settles()) else {
            return Ok((outcome, None));
        };
        let ending = Ending { outcome, rewarded: start.rewarded };
        let (outcome, after) =
            match module.for_session(context).settle_soon(&start.seed, &start.setup, &ending).await {
                Ok((outcome, save)) => (outcome, Some(save)),
                // It would fail for ever, so the play is paid for its own facts, and the save is left.
                Err(refusal) if refusal.code == Code::RulesFault => (ending.outcome, None),
                Err(refusal) => return Err(refusal),
            };
        Ok((outcome, Some(SaveChange::new(start.setup.game(), snapshot.save, after))))
    }
}
