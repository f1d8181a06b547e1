//! An index of what support should know of a player at a glance, so that showing it never takes their whole history.

use umpire_core::{PlayerId, binary};
use umpire_economy::Event;

use super::{Views, keys};
use crate::{EntryCursor, Error, PlayerCursor, Reader, Record};

const NOTES: u8 = b'n';
const BANS: u8 = b'b';
const REVIEWS: u8 = b'r';
/// So many of the longest notes still fit in a message between processes.
const MOST_OF_A_SORT: usize = 100;

/// The key that a record sets to its own position, or with false, removes.
pub(super) fn key_of(record: &Record) -> Option<(Vec<u8>, bool)> {
    let player = record.player.as_ref()?;
    match &record.event {
        Event::Noted { .. } => Some((keys::remark(player, NOTES, record.seq), true)),
        Event::Frozen(_) | Event::Unfrozen { .. } => Some((keys::remark(player, BANS, 0), true)),
        event => {
            let waits = event.queues_review()?;
            Some((keys::remark(player, REVIEWS, event.entry()?.ordinal), waits))
        }
    }
}

impl Views {
    /// Whether any of a player's sessions does, as of the last commit.
    pub(crate) fn waits_for_review(&self, player: &PlayerId) -> Result<bool, Error> {
        let mut waiting =
            self.store.range(&keys::remark(player, REVIEWS, 0), &keys::remark(player, REVIEWS, u64::MAX));
        Ok(waiting.next().transpose()?.is_some())
    }
}

impl Reader {
    /// A player's latest notes, the last start or end of a ban, and the records of their latest sessions that wait for
    /// review, without replays. They are oldest first. Also returns whether earlier notes or sessions are left out.
    pub fn remarks(&self, PlayerCursor { player, .. }: &PlayerCursor) -> Result<(Vec<Record>, bool), Error> {
        let mut records = Vec::new();
        let mut has_more = false;
        for sort in [NOTES, BANS, REVIEWS] {
            let all = self.views.range(&keys::remark(player, sort, 0), &keys::remark(player, sort, u64::MAX));
            let mut newest_first = all.rev();
            for pair in newest_first.by_ref().take(MOST_OF_A_SORT) {
                let newest = binary::decode(&pair?.1).map_err(Error::bad_projection)?;
                let record = self.log.record(newest)?.record;
                match record.event.entry() {
                    Some(id) => records.extend(self.entry_records(EntryCursor { id, newest })?),
                    None => records.push(record),
                }
            }
            has_more |= newest_first.next().is_some();
        }
        records.iter_mut().for_each(|record| record.event.drop_replay());
        records.sort_by_key(|record| record.seq);
        Ok((records, has_more))
    }
}
