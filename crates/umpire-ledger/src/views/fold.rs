//! What each event does to the projections.

use std::sync::Arc;

use umpire_core::binary;
use umpire_economy::Event;

use super::{PlayerView, Views, keys, remarks, staff};
use crate::{
    Error, Head, Record,
    commit::{Frame, Links},
    erasure::Erasure,
    lock,
};

/// A repeated grant or spend gets its first answer. So a player's state is kept as of one, if they have had this many records
/// since it was last kept, and no answer takes more than that to fold. A larger state is kept less often.
const RECORDS_PER_CHECKPOINT: u64 = 64;

impl Views {
    /// Takes in the record at `position`. Returns the links that it should have, if it is new to the projections.
    pub(crate) fn fold(&mut self, position: u64, record: &Record) -> Result<Links, Error> {
        let mut links = Links::default();
        self.times.note(record);
        if let Some(player) = &record.player {
            let view = self.players.get_mut(&*self.store, player)?;
            links.player = view.last;
            if view.last < position {
                view.last = position;
                view.state.evolve(record.at, &record.event);
                view.records += 1;
                if let Event::Started(start) = &record.event
                    && view.state.is_last_start_indexed()
                {
                    self.small
                        .insert(keys::start(player, start.request), Some(binary::encode(&start.session)));
                }
                let interval = RECORDS_PER_CHECKPOINT.max(2 * view.state.remembered_starts() as u64);
                if view.records >= interval && record.event.transferred().is_some() {
                    view.records = 0;
                    self.small.insert(
                        keys::numbered(keys::CHECKPOINT, position),
                        Some(binary::encode(&view.state)),
                    );
                }
            }
        }
        if let Some((player, request)) =
            record.player.as_ref().zip(record.event.note().and_then(|note| note.request))
        {
            self.small.insert(keys::change(player, request), Some(binary::encode(&position)));
        }
        if let Some((key, is_set)) = remarks::key_of(record) {
            self.small.insert(key, is_set.then(|| binary::encode(&position)));
        }
        if let Some((key, is_set)) = keys::frozen_in(record) {
            self.small.insert(key, is_set.then(Vec::new));
        }
        if let Some(id) = record.event.entry() {
            let count = &mut self.now.entries[usize::from(id.slot)];
            *count = (*count).max(id.ordinal.saturating_add(1));
            let page = &mut self.pages.get_mut(&*self.store, &keys::page_of(id))?.0;
            let index = (id.ordinal % keys::PAGE) as usize;
            page.resize(page.len().max(index + 1), 0);
            links.entry = page[index];
            page[index] = position.max(links.entry);
            if let Some(queued) = record.event.queues_review() {
                self.small.insert(keys::queue(id), queued.then(|| binary::encode(&id)));
            }
        }
        self.small.extend(staff::values_of(record).into_iter().map(|(key, value)| (key, Some(value))));
        self.boards.fold(position, record, &mut self.small);
        self.fold_by_kind(position, record)?;
        Ok(links)
    }

    fn fold_by_kind(&mut self, position: u64, record: &Record) -> Result<(), Error> {
        let (key, value) = match (&record.event, &record.player) {
            // An erased player's requests have no id.
            (Event::Granted(made) | Event::Spent(made) | Event::Transacted(made), Some(player))
                if !made.request_id.is_empty() =>
            {
                (keys::request(player, &made.request_id), binary::encode(&made.session))
            }
            (Event::Configured { .. } | Event::Applied(_), _) => {
                self.adopt(record.clone())?;
                (keys::numbered(keys::CONFIG, record.seq), binary::encode(record))
            }
            (Event::Published { version, note, .. }, _) => {
                let event =
                    Event::Published { version: version.clone(), note: note.clone(), file: Vec::new() };
                let game = (position, Record { seq: record.seq, at: record.at, player: None, event });
                let value = binary::encode(&game);
                self.games.push(game);
                (keys::numbered(keys::GAME, record.seq), value)
            }
            (Event::Erased { pseudonym, fingerprint, .. }, Some(player)) => {
                // While a compaction is under way, some of their events have the one name and some the other.
                for name in [player, pseudonym] {
                    *self.players.get_mut(&*self.store, name)? = PlayerView::default();
                }
                let id = (player != pseudonym).then(|| player.clone());
                let erasure = Erasure { fingerprint: *fingerprint, pseudonym: pseudonym.clone(), id };
                let value = binary::encode(&erasure);
                Arc::make_mut(&mut self.erasures).add(erasure);
                (keys::erased(fingerprint), value)
            }
            _ => return Ok(()),
        };
        self.small.insert(key, Some(value));
        Ok(())
    }

    /// Takes in the records of a durable commit, which brings the chain to `head`.
    pub(crate) fn fold_commit(&mut self, frames: &[Frame], head: Head) -> Result<(), Error> {
        for Frame { position, links: stored, record } in frames {
            let links = self.fold(*position, record)?;
            let is_new = links.player.max(links.entry) < *position;
            let is_erased = || record.player.as_ref().is_some_and(|player| self.erasures.names(player));
            if is_new && links != *stored && !is_erased() {
                self.small
                    .insert(keys::numbered(keys::LINKS, *position), Some(binary::encode(&(position, links))));
                lock(&self.true_links).insert(*position, links);
            }
        }
        self.committed(head)
    }
}
