//! The verdict that a real replay would have got. Most keep the one that they have.

use umpire_core::{Instant, Reason, Setup, Status, Verdict};
use umpire_economy::{
    Entry, Event,
    events::{Settlement, Start},
};

use super::{
    Trial,
    report::{Report, Rescored},
};

/// The parts of a real start that a verdict depends on, and that a config can change.
pub(super) struct Started {
    pub(super) setup: Setup,
    expires_at: Instant,
}

impl Started {
    pub(super) fn of(start: &Start) -> Self {
        Self { setup: start.setup.clone(), expires_at: start.expires_at }
    }
}

/// Whether this game is to be judged by a module that is being tried.
pub(super) fn is_tried(trial: &Trial<'_>, setup: &Setup) -> bool {
    !umpire_games::catalogue().has(setup.game()) && trial.modules.has(setup.game())
}

/// `entry` is the session as it would have been started, and `at` is its replay's arrival.
pub(super) fn verdict(
    trial: &Trial<'_>,
    entry: &Entry,
    actual: &Started,
    at: Instant,
    settled: &Settlement,
    report: &mut Report,
) -> Verdict {
    let stored = &settled.verdict;
    let Some(start) = entry.session.as_ref().map(|session| &session.start) else { return stored.clone() };
    // A session that was already open keeps its version.
    let is_tried = is_tried(trial, &start.setup) && trial.span.holds(entry.at);
    let is_dealt_otherwise = start.setup != actual.setup;
    if !is_tried && !is_dealt_otherwise && (at > start.expires_at) == (at > actual.expires_at) {
        return stored.clone();
    }
    let catalogue = if is_tried { trial.modules } else { trial.published };
    let mut entry = entry.clone();
    entry.evolve(at, Event::Settled(settled.clone()));
    let Ok(Some(mut replay)) = entry.replay(catalogue) else {
        report.not_judged_again += 1;
        return stored.clone();
    };
    // A client with the new rules would claim the new score.
    replay.claim.take_if(|_| is_tried);
    let fresh = match umpire_core::verify(catalogue, &replay) {
        // But one that claimed a false score would do so again.
        Ok(fresh)
            if is_tried
                && fresh.status == Status::Verified
                && stored.reason == Some(Reason::ScoreMismatch) =>
        {
            fresh.rejected(Reason::ScoreMismatch, stored.detail.clone().unwrap_or_default())
        }
        Ok(fresh) => fresh,
        Err(refusal) => {
            Verdict::verified(stored.outcome.clone()).rejected(Reason::RulesFault, refusal.detail)
        }
    };
    if is_tried {
        report.replays_tried += 1;
        if (fresh.reason, &fresh.outcome) != (stored.reason, &stored.outcome) {
            let game = start.setup.game();
            let (actual, predicted) = (stored.clone(), fresh.clone());
            report.rescored.add(
                game.name(),
                Rescored { session: settled.session, player: entry.player, actual, predicted },
            );
        }
    }
    fresh
}
