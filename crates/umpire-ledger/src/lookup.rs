//! Look-ups on the writer's own thread, which see events before they are durable. Each is quick.

use umpire_core::{GameId, Given, Instant, PlayerId, Refusal, SessionId};
use umpire_economy::{Config, ConfigId, Entry, Event, Player, PlayerAnswer, events::Note};

use crate::{
    Commit, EntryCursor, Error, Ledger, Page, PlayerCursor, Reader, Record,
    commit::Frame,
    reader::{entry_records, events_after},
    views::{keys, load},
};

/// The detail of `not_found` for a player who was erased.
pub const ERASED: &str = "this player has been erased";

impl Ledger {
    pub(crate) fn stored(&self, position: u64) -> Result<Frame, Error> {
        match self.draft.body_at(position) {
            Some(body) => Frame::decode(position, body).map_err(Error::Unusable),
            None => self.log.record(position),
        }
    }

    /// A player's state, or nothing if the ledger has no event of theirs.
    pub fn player(&mut self, player: &PlayerId) -> Result<Option<&Player>, Error> {
        let (view, _) = self.views.player(player)?;
        Ok((view.last != 0).then_some(&view.state))
    }

    /// A player's wallet, caps and unlocks at `now`. Someone with no events is a new player.
    pub fn answer(&mut self, player: &PlayerId, now: Instant) -> Result<PlayerAnswer, Error> {
        self.check_visible(player)?;
        self.views.configs.select(now);
        let (view, configs) = self.views.player(player)?;
        Ok(view.state.answer(player, now, configs.current()))
    }

    /// What a game's rules may be given of a player, for a start at `now`.
    pub fn given(
        &mut self,
        player: &PlayerId,
        game: &GameId,
        reads: &[String],
        now: Instant,
    ) -> Result<Given, Error> {
        self.views.configs.select(now);
        let (view, configs) = self.views.player(player)?;
        Ok(view.state.given(game, reads, now, configs.current()))
    }

    fn check_visible(&self, player: &PlayerId) -> Result<(), Refusal> {
        if self.is_erased(player) { Err(Refusal::not_found(ERASED)) } else { Ok(()) }
    }

    /// Where the records of a player who has any begin, for a [`Reader`].
    pub fn known_player(&mut self, player: &PlayerId) -> Result<PlayerCursor, Error> {
        self.check_visible(player)?;
        let unknown =
            || Refusal::not_found(format!("there is no player {:?} in this ledger", player.as_str()));
        Ok(self.player_cursor(player)?.ok_or_else(unknown)?)
    }

    /// Whether reading these records would begin in the archive, which may be slow.
    pub fn is_sealed(&self, cursor: EntryCursor) -> bool {
        cursor.newest != 0 && self.log.sealed.holds(cursor.newest)
    }

    /// The records of a session, grant or spend, oldest first. None, if there is no such id.
    pub fn entry_records(&mut self, id: SessionId) -> Result<Vec<Record>, Error> {
        let cursor = self.entry_cursor(id)?;
        entry_records(cursor, &self.views.erasures, |position| self.stored(position))
    }

    /// Where the records of a session, grant or spend begin, for a [`Reader`].
    pub fn entry_cursor(&mut self, id: SessionId) -> Result<EntryCursor, Error> {
        Ok(EntryCursor { id, newest: self.views.entry_position(id)? })
    }

    /// Where a player's records begin, for a [`Reader`]. None, if the ledger has no event of theirs.
    pub fn player_cursor(&mut self, player: &PlayerId) -> Result<Option<PlayerCursor>, Error> {
        let newest = self.views.player(player)?.0.last;
        Ok((newest != 0).then(|| PlayerCursor { player: player.clone(), newest }))
    }

    /// The events that a player has had since a cursor was given out, oldest first.
    pub fn events_since(&mut self, cursor: &PlayerCursor) -> Result<Vec<(Instant, Event)>, Error> {
        let newest = self.views.player(&cursor.player)?.0.last;
        events_after(cursor.newest, newest, |position| self.stored(position))
    }

    /// The records that a change made the first time, if its request id has been used for this player.
    pub fn first_answer(&mut self, player: &PlayerId, note: &Note) -> Result<Option<Vec<Record>>, Error> {
        let Some(request) = note.request else { return Ok(None) };
        self.check_not_erased(player)?;
        let Some(position) = self.views.small_value(&keys::change(player, request))? else { return Ok(None) };
        let record = self.stored(position)?.record;
        let request_of = |record: &Record| record.event.note().map(|note| note.request);
        request_of(&record).flatten().map_or(Ok(()), |first| request.repeats(first))?;
        let Some(entry) = record.event.entry() else { return Ok(Some(vec![record])) };
        // What a correction pays or unlocks follows it at the same instant, and has no note.
        let is_part = |later: &Record| {
            later.at == record.at && request_of(later).is_none_or(|its| its == Some(request))
        };
        let from_first = self
            .entry_records(entry)?
            .into_iter()
            .skip_while(|earlier| request_of(earlier) != Some(Some(request)));
        Ok(Some(from_first.take_while(is_part).collect()))
    }

    /// A reader of all that is durable now. A cursor may be given to it only after the next commit.
    pub fn reader(&self) -> Reader {
        Reader {
            log: self.log.clone(),
            views: self.views.store.clone(),
            erasures: self.views.erasures.clone(),
            boards: self.boards().clone(),
            head: self.head(),
        }
    }

    /// Durable commits from the position `start`, oldest first.
    pub fn commits(&self, start: u64) -> Result<Page<Commit>, Error> {
        self.reader().commits(start)
    }

    /// A session, grant or spend.
    pub fn entry(&mut self, id: SessionId) -> Result<Option<Entry>, Error> {
        self.entry_records(id).map(Record::fold_entry)
    }

    /// The grant, spend or transaction that a player has under a request id.
    pub fn requested(&mut self, player: &PlayerId, request_id: &str) -> Result<Option<Entry>, Error> {
        self.views.transfer(player, request_id)?.map_or(Ok(None), |id| self.entry(id))
    }

    /// A player as they were at `at`, by the events dated up to then.
    pub fn player_at(&mut self, player: &PlayerId, at: Instant) -> Result<PastPlayer, Error> {
        self.check_visible(player)?;
        let config = self.views.configs.id_as_of(at);
        let last = self.views.player(player)?.0.last;
        self.past(player, last, at, at, config)
    }

    /// A player as they were just after a grant or a spend, which is what its first answer said.
    pub fn player_after(&mut self, player: &PlayerId, id: SessionId) -> Result<PastPlayer, Error> {
        let (mut position, mut last) = (self.views.entry_position(id)?, 0);
        loop {
            let Frame { links, record, .. } = self.stored(position)?;
            match record.event {
                Event::Granted(made) | Event::Spent(made) | Event::Transacted(made) => {
                    return self.past(player, last.max(position), Instant::MAX, record.at, made.config);
                }
                // The unlocks that follow it directly were part of it.
                Event::Unlocked { .. } => last = last.max(position),
                _ => last = 0,
            }
            position = links.entry;
        }
    }

    fn past(
        &self,
        player: &PlayerId,
        last: u64,
        up_to: Instant,
        now: Instant,
        config: ConfigId,
    ) -> Result<PastPlayer, Error> {
        let config = self.views.configs.get(config)?.clone();
        Ok(PastPlayer { reader: self.reader(), player: player.clone(), last, up_to, now, config })
    }
}

/// A look-up that reads part of a player's history, or for a past moment, all of it. Run it on another thread, after the next commit.
pub struct PastPlayer {
    reader: Reader,
    player: PlayerId,
    last: u64,
    up_to: Instant,
    now: Instant,
    config: Config,
}

impl PastPlayer {
    /// Folds the history.
    pub fn fold(self) -> Result<PlayerAnswer, Error> {
        let Reader { log, views, .. } = &self.reader;
        let mut position = self.last;
        let mut later_records = Vec::new();
        let mut state = Player::default();
        while position != 0 {
            // A checkpoint holds every earlier record, whatever its date.
            if self.up_to == Instant::MAX
                && let Some(checkpoint) = load(&**views, &keys::numbered(keys::CHECKPOINT, position))?
            {
                state = checkpoint;
                break;
            }
            let Frame { links, mut record, .. } = log.record(position)?;
            record.event.drop_replay();
            later_records.extend((record.at <= self.up_to).then_some(record));
            position = links.player;
        }
        later_records.iter().rev().for_each(|record| state.evolve(record.at, &record.event));
        Ok(state.answer(&self.player, self.now, &self.config))
    }
}
