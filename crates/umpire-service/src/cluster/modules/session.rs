//! A session of a module's game, as its shard had it a moment ago.

use umpire_calls::{ReadSession, SessionState};
use umpire_core::{Instant, JsonText, PlayerId, Refusal, Seed, SessionContext, SessionId};
use umpire_economy::{Session, is_stale};
use umpire_ledger::Record;

use super::Modules;

/// A player would need as many devices as this, all changing them at once, for their request to be told to wait.
const MOST_TRIES: usize = 16;

/// Counts the tries at a change that is worked out from what was read.
#[derive(Default)]
pub(crate) struct Tries(usize);

impl Tries {
    /// Whether to read again and make another, after this result.
    pub(crate) fn again<T>(&mut self, result: &Result<T, Refusal>) -> bool {
        self.0 += 1;
        self.0 < MOST_TRIES && result.as_ref().is_err_and(is_stale)
    }
}

pub(crate) struct Snapshot {
    pub(crate) player: PlayerId,
    pub(crate) started_at: Instant,
    pub(crate) session: Session,
    pub(crate) hidden_seed: Seed,
    /// The player's present save in the game, as it is stored.
    pub(crate) save: JsonText,
    save_before_rejection: Option<JsonText>,
}

impl Snapshot {
    /// What the rules need, to judge and settle the session now.
    pub(crate) fn context(&self) -> Option<SessionContext> {
        let replies = self.session.online.iter().filter_map(|input| input.reply.clone()).collect();
        Some(SessionContext {
            save: Some(self.save_before_rejection.as_ref().unwrap_or(&self.save).clone()),
            replies,
            ..self.session.context(self.hidden_seed)?
        })
    }
}

impl Modules {
    pub(crate) async fn snapshot(&self, session: SessionId) -> Result<Snapshot, Refusal> {
        let SessionState { records, hidden_seed, save, save_before_rejection } =
            self.router.ask_slot(session.slot, ReadSession { session }).await?;
        let unreadable = || Refusal::unavailable("the shard didn't give the session's start");
        let entry = Record::fold_entry(records).ok_or_else(unreadable)?;
        let session = entry.session.ok_or_else(unreadable)?;
        Ok(Snapshot {
            player: entry.player,
            started_at: entry.at,
            session,
            hidden_seed,
            save,
            save_before_rejection,
        })
    }
}
