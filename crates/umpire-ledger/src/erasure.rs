//! Erasing a player. One event hides them at once, and a compaction then takes them out of what is stored.

use std::collections::{BTreeMap, BTreeSet};

use bincode::{Decode, Encode};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use umpire_core::{Instant, PlayerId, Refusal, binary};
use umpire_economy::{Event, events::Note};

use crate::{Commit, Error, Head, Ledger, Reader, Record, Span, views::times::steps_within};

/// What the projections keep of an erased player.
#[derive(Encode, Decode)]
pub(crate) struct Erasure {
    pub(crate) fingerprint: [u8; 16],
    pub(crate) pseudonym: PlayerId,
    /// Until a compaction has taken it out of the log.
    pub(crate) id: Option<PlayerId>,
}

/// A shard's erased players.
#[derive(Debug, Clone, Default, Serialize, Deserialize, JsonSchema)]
pub struct Erasures {
    /// The pseudonym of each whose id the log still holds.
    pending: BTreeMap<PlayerId, PlayerId>,
    #[serde(skip)]
    fingerprints: BTreeSet<[u8; 16]>,
    #[serde(skip)]
    pseudonyms: BTreeSet<PlayerId>,
}

impl FromIterator<Erasure> for Erasures {
    fn from_iter<I: IntoIterator<Item = Erasure>>(all: I) -> Self {
        let mut erasures = Self::default();
        all.into_iter().for_each(|erasure| erasures.add(erasure));
        erasures
    }
}

impl Erasures {
    pub(crate) fn add(&mut self, Erasure { fingerprint, pseudonym, id }: Erasure) {
        self.fingerprints.insert(fingerprint);
        self.pending.extend(id.map(|id| (id, pseudonym.clone())));
        self.pseudonyms.insert(pseudonym);
    }

    /// Whether a record with this name for its player is an erased player's.
    pub fn names(&self, player: &PlayerId) -> bool {
        self.pending.contains_key(player) || self.pseudonyms.contains(player)
    }

    /// How many players a compaction has yet to take out.
    pub fn pending(&self) -> usize {
        self.pending.len()
    }

    /// Only what [`Self::apply`] needs.
    #[must_use]
    pub fn only_pending(&self) -> Self {
        Self { pending: self.pending.clone(), ..Self::default() }
    }

    /// Makes a record what it will be once the log is compacted.
    pub fn apply(&self, record: &mut Record) {
        if let Some(pseudonym) = record.player.as_ref().and_then(|player| self.pending.get(player)) {
            record.player = Some(pseudonym.clone());
            record.event.erase_text();
        }
        // A queued message begins with its ticket, which holds its player's id.
        if let Event::Undecodable { detail, hex, .. } = &record.event
            && self
                .pending
                .keys()
                .any(|id| hex.contains(&hex::encode(id.as_str())) || detail.contains(id.as_str()))
        {
            record.event.erase_text();
        }
    }
}

impl Reader {
    /// A page of commits as they will be once the erasures are finished. Nothing vouches for their new stubs until then.
    pub fn commits_without_erased(&self, start: u64) -> Result<Vec<Commit>, Error> {
        let mut commits = self.commits(start)?.items;
        if self.erasures.pending() == 0 || commits.is_empty() {
            return Ok(commits);
        }
        let mut head = self.head_at(start)?;
        for commit in &mut commits {
            let before = head;
            head.follow(commit)?;
            if let Some((redacted, _)) = commit.redacted(&before, |record| self.erasures.apply(record))? {
                *commit = redacted;
            }
        }
        Ok(commits)
    }

    /// The chain up to the commit that starts at `position`. The index of times has a point within a mebibyte of it.
    fn head_at(&self, position: u64) -> Result<Head, Error> {
        let step = steps_within(&*self.views, Span::default(), position, self.head).next().transpose()?;
        let mut head = step.ok_or_else(|| Error::bad_projection("the index of times"))?.from;
        while head.end < position {
            head = self.log.commit_after(&head)?.head();
        }
        Ok(head)
    }
}

impl Ledger {
    /// How many times players have been taken out of what is sealed. A copy with a lower count still holds some.
    pub fn erasure_count(&self) -> u64 {
        self.log.sealed.index().erasures
    }

    fn fingerprint(&self, player: &PlayerId) -> [u8; 16] {
        let hash = blake3::derive_key("umpire 1 erased player", &binary::encode(&(self.id, player)));
        *hash.first_chunk().expect("a hash is longer")
    }

    /// Whether this is the id or the pseudonym of an erased player.
    pub fn is_erased(&self, player: &PlayerId) -> bool {
        let erasures = &self.views.erasures;
        !erasures.fingerprints.is_empty()
            && (erasures.pseudonyms.contains(player)
                || erasures.fingerprints.contains(&self.fingerprint(player)))
    }

    /// Refuses whatever could bring an erased player back, such as a queued replay or a retried grant.
    pub fn check_not_erased(&self, player: &PlayerId) -> Result<(), Refusal> {
        if self.is_erased(player) {
            return Err(Refusal::conflict("this player has been erased, and their id can't be used again"));
        }
        Ok(())
    }

    /// The event that erases a player, or None if they already are. This changes nothing.
    pub fn erasure_of(
        &mut self,
        at: Instant,
        player: &PlayerId,
        note: Note,
    ) -> Result<Option<Record>, Error> {
        let note = note.checked()?;
        if self.is_erased(player) {
            return Ok(None);
        }
        self.known_player(player)?;
        let seq = self.draft.next_seq();
        // It is drawn from the chain, so nothing leads from it to the id. It has the player's slot, so that their
        // events stay with their sessions' ids in a restore to other shards.
        let draw = |attempt: u32| {
            let hash = blake3::keyed_hash(&self.head().hash, &binary::encode(&(seq, attempt)));
            format!("erased-{:.24}", hash.to_hex()).parse::<PlayerId>().expect("it is plain text")
        };
        let pseudonym =
            (0..).map(draw).find(|name| name.slot() == player.slot()).expect("the attempts don't end");
        let event = Event::Erased { pseudonym, fingerprint: self.fingerprint(player), note };
        Ok(Some(Record { seq, at, player: Some(player.clone()), event }))
    }
}
