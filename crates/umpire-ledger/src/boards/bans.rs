//! Who is hidden from boards, and when: a frozen player while frozen, and an erased one for good.

use std::collections::BTreeSet;

use bincode::{Decode, Encode};
use umpire_core::Instant;
use umpire_economy::Event;

use super::PlayerKey;
use crate::Record;

/// The start, the end or a change of a player's ban.
#[derive(Clone, Copy, Encode, Decode)]
pub(super) struct Ban {
    pub(super) player: PlayerKey,
    at: Instant,
    until: Instant,
}

impl Ban {
    /// While a compaction is under way, an erased player has rows under both of their names.
    pub(super) fn all_in(Record { at, player, event, .. }: &Record) -> Vec<Self> {
        let (until, pseudonym) = match event {
            Event::Frozen(freeze) => (freeze.until.unwrap_or(Instant::MAX), None),
            Event::Unfrozen { .. } => (Instant::MIN, None),
            Event::Erased { pseudonym, .. } => (Instant::MAX, Some(pseudonym)),
            _ => return Vec::new(),
        };
        player
            .iter()
            .chain(pseudonym)
            .map(|name| Self { player: PlayerKey::of(name), at: *at, until })
            .collect()
    }
}

#[derive(Default)]
pub(super) struct Bans {
    /// Oldest first.
    by_player: foldhash::HashMap<PlayerKey, Vec<Ban>>,
    /// Whose each was, in order. A table notes how many it has seen.
    players: Vec<PlayerKey>,
    /// When bans end by themselves.
    ends: BTreeSet<(Instant, PlayerKey)>,
    pub(super) last_at: Option<Instant>,
}

impl Bans {
    pub(super) fn add(&mut self, ban: Ban) {
        self.by_player.entry(ban.player).or_default().push(ban);
        self.players.push(ban.player);
        self.ends.insert((ban.until, ban.player));
        self.last_at = self.last_at.max(Some(ban.at));
    }

    pub(super) fn count(&self) -> usize {
        self.players.len()
    }

    pub(super) fn hides(&self, player: PlayerKey, now: Instant) -> bool {
        self.by_player.get(&player).and_then(|bans| bans.last()).is_some_and(|ban| now < ban.until)
    }

    /// The same, by only what had been recorded at the time.
    pub(super) fn hid_at(&self, player: PlayerKey, then: Instant) -> bool {
        let last = self.by_player.get(&player).and_then(|bans| bans.iter().rfind(|ban| ban.at <= then));
        last.is_some_and(|ban| then < ban.until)
    }

    /// The players who may be hidden at one of these times and not at the other, or by the bans after the first `seen`.
    pub(super) fn changes(
        &self,
        seen: usize,
        then: Instant,
        now: Instant,
    ) -> impl Iterator<Item = PlayerKey> {
        let between = (then.min(now), PlayerKey([0; 16]))..=(then.max(now), PlayerKey([0xff; 16]));
        self.players[seen..].iter().copied().chain(self.ends.range(between).map(|&(_, player)| player))
    }
}
