//! What is left of an event once personal data or a replay is taken out. Its amounts and its verdict always stay.

use umpire_core::{InputLog, JsonText};

use crate::{
    Event, RequestKey,
    config::id::short_hash,
    events::{HoldCause, Note, SaveChange, Settlement, Transferred},
};

impl Settlement {
    /// Whether this is the settlement of a replay with these inputs, even if they have been dropped.
    pub(crate) fn had(&self, inputs: &InputLog) -> bool {
        self.dropped_inputs.as_ref().map_or(self.inputs == *inputs, |hash| *hash == hash_of(inputs))
    }

    fn drop_inputs(&mut self, leaving: String) {
        self.dropped_inputs = Some(leaving);
        self.inputs = InputLog::default();
        self.summary = None;
        self.claim.iter_mut().for_each(|claim| claim.trail = None);
    }
}

fn hash_of(inputs: &InputLog) -> String {
    format!("{:016x}", u64::from_be_bytes(short_hash(&umpire_core::binary::encode(inputs))))
}

impl Event {
    /// Whether it holds a replay's inputs.
    pub fn has_replay(&self) -> bool {
        matches!(self, Self::Settled(settled) if settled.dropped_inputs.is_none())
    }

    /// Removes a replay's inputs and trail.
    pub fn drop_replay(&mut self) {
        if let Self::Settled(settled) = self
            && settled.dropped_inputs.is_none()
        {
            settled.drop_inputs(hash_of(&settled.inputs));
        }
    }

    /// Removes the replay, the save, and all the text that a player, a backend or staff could have put a name in.
    pub fn erase_text(&mut self) {
        const NO_REQUEST: RequestKey = RequestKey { id: [0; 8], content: [0; 8] };
        if let Some(note) = self.note_mut() {
            note.reason.clear();
            // The id of a file's batch is a hash of its rows.
            note.batch = None;
            note.request = None;
        }
        self.save_mut().map(Option::take);
        match self {
            Self::SaveSet { save, .. } => *save = SaveChange::new(&save.game, JsonText::default(), None),
            Self::Committed(input) => (input.inputs, input.reply) = Default::default(),
            Self::Started(start) => {
                start.given.iter_mut().for_each(|given| given.player = None);
                start.request = NO_REQUEST;
                start.client = None;
                start.setup = start.setup.without_free_text();
            }
            Self::Settled(settled) => {
                settled.drop_inputs(String::new());
                settled.verdict.detail = None;
            }
            Self::Granted(Transferred { request_id, request, .. })
            | Self::Transacted(Transferred { request_id, request, .. })
            | Self::Spent(Transferred { request_id, request, .. }) => {
                request_id.clear();
                *request = NO_REQUEST;
            }
            Self::Flagged { signal, .. } => {
                signal.explanation.clear();
                signal.figures.clear();
            }
            Self::Named { name, .. } => name.clear(),
            Self::Undone(undo) => undo.batch = crate::BatchId { number: 0 },
            Self::Undecodable { detail, hex, .. } => {
                detail.clear();
                hex.clear();
            }
            Self::Configured { .. }
            | Self::Applied(_)
            | Self::TookOver { .. }
            | Self::Published { .. }
            | Self::Redacted { .. }
            | Self::Moved { .. }
            | Self::Paid { .. }
            | Self::Held { .. }
            | Self::Unlocked { .. }
            | Self::Reversed(_)
            | Self::Reinstated(_)
            | Self::Refunded(_)
            | Self::Accepted { .. }
            | Self::Reviewed { .. }
            | Self::Frozen(_)
            | Self::Noted { .. }
            | Self::UnlocksTaken(_)
            | Self::UnlocksReturned(_)
            | Self::Revoked { .. }
            | Self::LimitUsed { .. }
            | Self::Restored { .. }
            | Self::AccessRecorded(_)
            | Self::ChallengeOpened(_)
            | Self::PeriodClosed(_)
            | Self::Ranked(_)
            | Self::PrizePaid(_)
            | Self::PrizeHeld(_)
            | Self::PrizeReversed(_)
            | Self::TableAwarded(_)
            | Self::Unfrozen { .. }
            | Self::ClocksReset { .. }
            | Self::Erased { .. } => {}
        }
    }

    /// The event as its player may see it: without signals, or staff's names and notes. None, if it is only about those.
    pub fn for_player(mut self) -> Option<Self> {
        // The reason for a grant or a purchase is the player's business. That for a correction may say what gave them away.
        let keeps_reason = self.transferred().is_some();
        if let Some(note) = self.note_mut() {
            *note = Note::new("", if keeps_reason { note.reason.as_str() } else { "" });
        }
        match &mut self {
            Self::Flagged { .. }
            | Self::Reviewed { .. }
            | Self::Held { cause: HoldCause::Signal, .. }
            | Self::PrizeHeld(_)
            | Self::Noted { .. } => {
                return None;
            }
            Self::Undone(undo) if undo.undid == "flagged" => return None,
            Self::Settled(settled) => settled.verdict.signals.clear(),
            _ => {}
        }
        Some(self)
    }
}
