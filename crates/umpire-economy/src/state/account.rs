//! One player's part of a ledger, kept in memory. Scenarios and predictions decide commands on it, with no service.

use std::collections::BTreeMap;

use umpire_core::{Instant, PlayerId, Refusal, SessionId};

use crate::{
    Command, Configs, DecisionContext, Entry, Event, HistoryWithout, Player, TakeBack,
    boards::{BoardHistory, Recount},
    decide,
};

/// A player, and their sessions, grants and spends.
#[derive(Debug, Clone)]
pub struct Account {
    pub id: PlayerId,
    pub player: Player,
    /// One that no later command will name may be removed.
    pub entries: BTreeMap<SessionId, Entry>,
    /// All their events, if they are kept. Only corrections need them.
    history: Option<Vec<(Instant, Event)>>,
}

impl Account {
    /// A new player's.
    pub fn new(id: PlayerId, keeps_history: bool) -> Self {
        Self {
            id,
            player: Player::default(),
            entries: BTreeMap::new(),
            history: keeps_history.then(Vec::new),
        }
    }

    /// Decides a command, and takes in its events. `id` is the entry that it names or opens.
    pub fn execute(
        &mut self,
        configs: &Configs,
        now: Instant,
        id: SessionId,
        mut command: Command,
    ) -> Result<Vec<Event>, Refusal> {
        if let (Command::TakeBack(TakeBack { without, .. }), Some(history)) = (&mut command, &self.history) {
            *without = Some(Box::new(HistoryWithout::new(id, history).achievements(configs.current())));
        }
        let entry = self.entries.get(&id);
        let context = DecisionContext { now, player: &self.player, entry, configs, next_id: id };
        let mut events = decide(context, command)?.events;
        if let Some(recount) = entry.and_then(|entry| Recount::of(&entry.state, &events)) {
            events.extend(self.board_history().rerank(recount));
        }
        events.iter().for_each(|event| self.evolve(now, event));
        Ok(events)
    }

    /// Their plays and prizes on boards. It is empty unless their history is kept.
    pub fn board_history(&self) -> BoardHistory {
        self.history.iter().flatten().collect()
    }

    /// Takes in an event that has already been decided.
    pub fn evolve(&mut self, at: Instant, event: &Event) {
        self.player.evolve(at, event);
        if let Some(history) = &mut self.history {
            history.push((at, event.clone()));
        }
        let Some(id) = event.entry() else { return };
        match self.entries.get_mut(&id) {
            Some(entry) => entry.evolve(at, event.clone()),
            None => {
                self.entries.extend(Entry::open(self.id.clone(), at, event.clone()).map(|entry| (id, entry)))
            }
        }
    }
}
