//! All of one player's plays on boards. A correction needs them, to find the player's next best.

use std::collections::BTreeMap;

use umpire_core::{Instant, SessionId};

use super::{Score, Table, TableEntry};
use crate::{
    Amounts, EntryState, Event,
    events::{Prize, Ranking, TableScore},
};

/// What a player's events add up to on boards.
#[derive(Debug, Clone, Default)]
pub struct BoardHistory {
    plays: BTreeMap<SessionId, Play>,
    /// The last word on each table's prize.
    prizes: BTreeMap<Table, Event>,
}

#[derive(Debug, Clone)]
struct Play {
    arrived_at: Instant,
    entries: Vec<TableEntry>,
    counts: bool,
}

/// A correction that puts a session on its boards, or takes it off them.
pub struct Recount {
    session: SessionId,
    play: Play,
}

impl Recount {
    /// What some new events of a session do to its entries, if anything.
    pub fn of(before: &EntryState, events: &[Event]) -> Option<Self> {
        let (arrived_at, settled) = before.settled.as_ref().filter(|_| !events.is_empty())?;
        let mut after = before.clone();
        events.iter().for_each(|event| after.evolve(*arrived_at, event.clone()));
        let (entries, counts) = match (before.board_entries(), after.board_entries()) {
            ([], entries @ [_, ..]) => (entries.to_vec(), true),
            (entries @ [_, ..], []) => (entries.to_vec(), false),
            _ => return None,
        };
        Some(Self { session: settled.session, play: Play { arrived_at: *arrived_at, entries, counts } })
    }
}

impl Play {
    fn score_on(&self, table: &Table, session: SessionId) -> Option<Score> {
        let entry = self.entries.iter().find(|entry| self.counts && entry.table == *table)?;
        Some(Score::new(&entry.values, self.arrived_at, session))
    }
}

impl BoardHistory {
    /// Takes in one of the player's events.
    pub fn evolve(&mut self, at: Instant, event: &Event) {
        match event {
            // A rejected play has no entries until it is accepted.
            Event::Settled(settled) if !settled.boards.is_empty() || settled.verdict.reason.is_some() => {
                self.plays.insert(
                    settled.session,
                    Play { arrived_at: at, entries: settled.boards.clone(), counts: true },
                );
            }
            Event::Accepted(accepted) => {
                if let Some(play) = self.plays.get_mut(&accepted.session) {
                    play.entries.clone_from(&accepted.boards);
                }
            }
            Event::Ranked(ranking) => {
                if let Some(play) = self.plays.get_mut(&ranking.session) {
                    play.counts = ranking.counts;
                }
            }
            _ => self.prizes.extend(event.prize().map(|prize| (prize.table.clone(), event.clone()))),
        }
    }

    /// The table of each entry, so one may come many times.
    pub fn tables(&self) -> impl Iterator<Item = &Table> {
        self.plays.values().flat_map(|play| &play.entries).map(|entry| &entry.table)
    }

    /// Each session that counts on a table, with its own score.
    pub fn plays_on(&self, table: &Table) -> impl Iterator<Item = Score> {
        self.plays.iter().filter_map(move |(&session, play)| play.score_on(table, session))
    }

    /// The player's score on a table.
    pub fn score(&self, table: &Table) -> Option<Score> {
        combined(table, self.plays_on(table))
    }

    /// The last event about their prize on a table.
    pub fn prize(&self, table: &Table) -> Option<&Event> {
        self.prizes.get(table)
    }

    /// The events that follow a correction: the player's new scores, and the loss of any prize that rested on the session.
    ///
    /// What their next best wins is paid afterwards, like any other prize, as only all shards together know its rank.
    pub fn rerank(&self, Recount { session, play }: Recount) -> Vec<Event> {
        let mut scores = Vec::new();
        let mut losses = Vec::new();
        for TableEntry { table, .. } in &play.entries {
            let others = self.plays_on(table).filter(|score| score.session != session);
            let score = combined(table, others.chain(play.score_on(table, session)));
            let won = self.prize(table).and_then(Event::prize).filter(|won| !won.prize.is_nothing());
            if let Some(won) = won.filter(|_| !play.counts && score != self.score(table)) {
                losses.push(Event::PrizeReversed(Prize {
                    session,
                    prize: Amounts::default(),
                    paid: Amounts::default(),
                    change: won.paid.negated().into(),
                    ..won.clone()
                }));
            }
            scores.push(TableScore { table: table.clone(), score });
        }
        [Event::Ranked(Ranking { session, counts: play.counts, scores })].into_iter().chain(losses).collect()
    }
}

fn combined(table: &Table, plays: impl Iterator<Item = Score>) -> Option<Score> {
    plays.reduce(|so_far, play| so_far.with(play, table.sums))
}

impl<'a> FromIterator<&'a (Instant, Event)> for BoardHistory {
    fn from_iter<I: IntoIterator<Item = &'a (Instant, Event)>>(events: I) -> Self {
        let mut history = Self::default();
        events.into_iter().for_each(|(at, event)| history.evolve(*at, event));
        history
    }
}
