//! Finds the players whose ids are like a mistyped one, without reading every id.

use std::{iter, sync::Arc};

use serde::{Deserialize, Serialize};
use umpire_core::PlayerId;

use crate::{Erasures, Error, Ledger, Store, views::keys};

const MOST_FOUND: usize = 5;
/// A search gives what it has found after reading this many ids.
const MOST_READ: usize = 50_000;
/// Shorter ids are nearly all one typo from each other.
const SHORTEST_WITH_TYPO: usize = 3;

/// A player whose id is like a given one. The nearer sorts first.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct NearMiss {
    /// 0 if only case and punctuation differ, and otherwise 1.
    typos: u8,
    pub player: PlayerId,
}

impl NearMiss {
    /// The nearest few, in order.
    pub fn nearest(mut found: Vec<Self>) -> Vec<Self> {
        found.sort();
        found.dedup();
        found.truncate(MOST_FOUND);
        found
    }
}

/// The ids of a shard's players, which any thread may search.
pub struct PlayerIds {
    store: Arc<dyn Store>,
    unwritten: Vec<PlayerId>,
    erasures: Arc<Erasures>,
}

impl Ledger {
    /// The ids of the players who have events.
    pub fn player_ids(&self) -> PlayerIds {
        PlayerIds {
            store: self.views.store.clone(),
            unwritten: self.views.unwritten_players().map(|(player, _)| player.clone()).collect(),
            erasures: self.views.erasures.clone(),
        }
    }
}

impl PlayerIds {
    /// The other ids that differ from `given` only in case, punctuation and at most one typo.
    pub fn similar_to(&self, given: &PlayerId) -> Result<Vec<NearMiss>, Error> {
        let wanted: Vec<char> = letters(given.as_str()).map(|(_, letter)| letter).collect();
        let mut found = Vec::new();
        let mut consider = |player: &PlayerId| {
            let likeness = compare(&wanted, player.as_str());
            if let Likeness::Near { typos } = likeness
                && player != given
                && !self.erasures.names(player)
            {
                found.push(NearMiss { typos, player: player.clone() });
            }
            likeness
        };
        for player in &self.unwritten {
            consider(player);
        }

        let mut from = vec![keys::PLAYER];
        for _ in 0..MOST_READ {
            let Some((key, _)) = self.store.range(&from, &[keys::PLAYER + 1]).next().transpose()? else {
                break;
            };
            let player = String::from_utf8_lossy(&key[1..]).parse().map_err(Error::bad_projection)?;
            from = match consider(&player) {
                // UTF-8 has no byte 0xff, so this skips every id with the same start.
                Likeness::FarWithin { bytes } => key.into_iter().take(1 + bytes).chain([0xff]).collect(),
                Likeness::Near { .. } | Likeness::Far => key.into_iter().chain([0]).collect(),
            };
        }
        Ok(NearMiss::nearest(found))
    }
}

#[derive(Clone, Copy)]
enum Likeness {
    Near {
        typos: u8,
    },
    /// A longer id with the same start may still be near.
    Far,
    /// No id that starts with the same so many bytes is near.
    FarWithin {
        bytes: usize,
    },
}

/// An id's letters and digits in lower case, each with the offset at which it ends.
fn letters(id: &str) -> impl Iterator<Item = (usize, char)> {
    let kept = id.char_indices().filter(|(_, letter)| letter.is_alphanumeric());
    kept.map(|(start, letter)| (start + letter.len_utf8(), letter.to_lowercase().next().unwrap_or(letter)))
}

fn compare(wanted: &[char], id: &str) -> Likeness {
    let (ends, id): (Vec<usize>, Vec<char>) = letters(id).unzip();
    if id == wanted {
        return Likeness::Near { typos: 0 };
    }
    let common = |a: &[char], b: &[char]| iter::zip(a, b).take_while(|(a, b)| a == b).count();
    let same = common(wanted, &id);

    // A typo is a letter changed, missing or added, or two swapped. Each covers so many letters of each id.
    let mut typos = Vec::new();
    if wanted.len() >= SHORTEST_WITH_TYPO {
        typos.extend([(1, 1), (1, 0), (0, 1)]);
        if let ([a, b, ..], [c, d, ..]) = (&wanted[same..], &id[same..])
            && (a, b) == (d, c)
        {
            typos.push((2, 2));
        }
    }
    let mut matched = same;
    for (in_wanted, in_id) in typos {
        let (Some(wanted), Some(rest)) = (wanted.get(same + in_wanted..), id.get(same + in_id..)) else {
            continue;
        };
        if wanted == rest {
            return Likeness::Near { typos: 1 };
        }
        matched = matched.max(same + in_id + common(wanted, rest));
    }
    ends.get(matched).map_or(Likeness::Far, |&bytes| Likeness::FarWithin { bytes })
}
