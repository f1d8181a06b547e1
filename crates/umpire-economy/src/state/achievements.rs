//! What a player has achieved, and what they would have without one session or grant.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use umpire_core::{Instant, SessionId};
use umpire_games::economy::{Collection, ScoreTable, Unlock};

use crate::{Config, Event, Player, decide::reward_rules::OnceOnly};

/// All that a player has which only ever grows, unless support takes it back.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Achievements {
    pub level: u32,
    #[serde(flatten)]
    pub collection: Collection,
    pub completions: u64,
    pub best_scores: Vec<(ScoreTable, u32)>,
    /// The reward rules that pay once, and have.
    pub paid_once: Vec<String>,
}

impl Achievements {
    /// The unlocks that this has, and `other` lacks.
    pub(crate) fn beyond(&self, other: &Self) -> Vec<Unlock> {
        let level = (self.level > other.level).then_some(Unlock::Level(self.level));
        level
            .into_iter()
            .chain(self.collection.unlocks().filter(|unlock| !other.collection.contains(unlock)))
            .collect()
    }
}

/// A player's history, folded as if one entry had never counted.
///
/// Whatever they had before it is kept as it was. From there on, levels and what they unlock are earned afresh, by the
/// most XP that the player would ever have held.
pub struct HistoryWithout {
    entry: SessionId,
    player: Player,
    most_xp: i64,
    has_diverged: bool,
    last_transfer: Option<SessionId>,
    /// The once-only rewards in each payout that has any.
    once_only: BTreeMap<SessionId, Vec<OnceOnly>>,
    /// The entry that each of those stands paid by. An entry that is reinstated after another earned it is not that one.
    paid_by: BTreeMap<OnceOnly, SessionId>,
}

impl HistoryWithout {
    /// Folds a whole history, oldest first.
    pub fn new(entry: SessionId, history: &[(Instant, Event)]) -> Self {
        let cancelled = cancelled_up_to(history);
        let mut folded = Self {
            entry,
            player: Player::default(),
            most_xp: 0,
            has_diverged: false,
            last_transfer: None,
            once_only: BTreeMap::new(),
            paid_by: BTreeMap::new(),
        };
        for (index, (at, event)) in history.iter().enumerate() {
            let end = event.entry().and_then(|id| cancelled.get(&id)?.last());
            folded.take(*at, event, end.is_some_and(|&end| index < end));
        }
        folded
    }

    /// Takes in what has happened since. False means that it changes which earlier events count, so all must be folded again.
    pub fn extend(&mut self, later: &[(Instant, Event)]) -> bool {
        if later.iter().any(|(_, event)| matches!(event, Event::UnlocksTaken(_) | Event::UnlocksReturned(_)))
        {
            return false;
        }
        later.iter().for_each(|(at, event)| self.take(*at, event, false));
        true
    }

    fn take(&mut self, at: Instant, event: &Event, is_cancelled: bool) {
        self.follow_once_only(event);
        if is_cancelled || event.entry() == Some(self.entry) {
            self.has_diverged = true;
            return;
        }
        self.last_transfer = event.transferred().map(|made| made.session).or(self.last_transfer);
        let player = &mut self.player;
        match event {
            Event::UnlocksTaken(_) | Event::UnlocksReturned(_) | Event::Held { .. } => {}
            // A start achieves nothing, and remembering it costs time.
            Event::Started(_) => {}
            // Only its XP counts here. Its once-only rewards are in `paid_by`.
            Event::Paid { payout, .. } => player.wallet.add(&payout.amounts),
            // It may have been a gift, and not earned.
            Event::Unlocked { session, unlock }
                if unlock.is_item() && self.last_transfer == Some(*session) =>
            {
                player.evolve(at, event);
            }
            Event::Unlocked { .. } if self.has_diverged => {}
            _ => player.evolve(at, event),
        }
        for gift in event.transferred().iter().flat_map(|made| &made.already_had) {
            if !player.has_recorded(gift) {
                player.unlock(gift);
            }
        }
        self.most_xp = self.most_xp.max(player.wallet.xp);
    }

    fn follow_once_only(&mut self, event: &Event) {
        let session = match event {
            Event::Paid { session, payout } | Event::Held { session, payout, .. } => {
                let rewards: Vec<_> = payout.once_only().into_iter().map(|(reward, _)| reward).collect();
                self.once_only.extend((!rewards.is_empty()).then_some((*session, rewards)));
                *session
            }
            Event::UnlocksReturned(returned) => returned.session,
            Event::UnlocksTaken(taken) => return self.paid_by.retain(|_, session| *session != taken.session),
            _ => return,
        };
        for reward in self.once_only.get(&session).into_iter().flatten() {
            self.paid_by.entry(reward.clone()).or_insert(session);
        }
    }

    /// What the player would have, with levels and unlocks earned under `config`.
    pub fn achievements(self, config: &Config) -> Achievements {
        let Self { entry, mut player, most_xp, paid_by, .. } = self;
        for (reward, _) in paid_by.into_iter().filter(|&(_, session)| session != entry) {
            player.take_once(reward);
        }
        for unlock in player.unlocks_after(most_xp - player.wallet.xp, 0, config) {
            player.unlock(&unlock);
        }
        player.achievements()
    }
}

/// For each entry, the places in `history` where its unlocks were taken, and not returned since.
fn cancelled_up_to(history: &[(Instant, Event)]) -> BTreeMap<SessionId, Vec<usize>> {
    let mut cancelled = BTreeMap::<_, Vec<_>>::new();
    for (index, (_, event)) in history.iter().enumerate() {
        match event {
            Event::UnlocksTaken(taken) => cancelled.entry(taken.session).or_default().push(index),
            Event::UnlocksReturned(returned) => drop(cancelled.entry(returned.session).or_default().pop()),
            _ => {}
        }
    }
    cancelled
}

impl Player {
    /// Whether an event has given them this, whatever the config would.
    pub(crate) fn has_recorded(&self, unlock: &Unlock) -> bool {
        match unlock {
            Unlock::Level(level) => *level <= self.level(),
            other => self.collection.contains(other),
        }
    }

    pub(crate) fn achievements(&self) -> Achievements {
        Achievements {
            level: self.level(),
            collection: self.collection.clone(),
            completions: self.completions,
            best_scores: self.best_scores.clone(),
            paid_once: self.taken_once.iter().cloned().collect(),
        }
    }

    pub(crate) fn set_achievements(&mut self, achievements: Achievements) {
        let Achievements { level, collection, completions, best_scores, paid_once } = achievements;
        self.levels_gained = level.saturating_sub(1);
        self.collection = collection;
        self.completions = completions;
        self.best_scores = best_scores;
        self.taken_once = paid_once.into_iter().collect();
    }
}
