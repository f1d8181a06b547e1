//! Finds players by part of their id, by whether they are frozen, and by what they hold.

use std::{cmp::Reverse, collections::BTreeMap, sync::Arc};

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use umpire_core::{Instant, PlayerId, binary};
use umpire_economy::Player;

use crate::{
    Erasures, Error, Ledger, Store,
    views::{PlayerView, keys, load},
};

/// The most players in a page, and so the longest list of top holders.
pub const MOST_PLAYERS_IN_PAGE: usize = 1_000;
/// A page ends after this many have been read, so that it comes well within a call's time.
const MOST_READ: usize = 50_000;

/// Which players to list. All that is given must hold.
#[derive(Debug, Clone, Default, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct PlayerSearch {
    /// Part of the id, in any case.
    #[serde(rename = "match")]
    pub part: Option<String>,
    #[serde(default)]
    pub frozen: bool,
    /// Only holders of this: coins, cash_cents, xp, a food or an asset. A page then has its richest.
    pub top: Option<String>,
    /// The last page's `next`.
    pub after: Option<PlayerId>,
}

/// A player in a list.
#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
pub struct PlayerRow {
    pub player: PlayerId,
    pub level: u32,
    pub coins: i64,
    pub cash_cents: i64,
    pub xp: i64,
    pub frozen: bool,
    pub frozen_until: Option<Instant>,
    /// How much they hold of what `top` names.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub amount: Option<i64>,
}

impl PlayerRow {
    /// Keeps the first few of a list: the richest if it is of top holders, and otherwise by id.
    pub fn keep_first(rows: &mut Vec<Self>, most: usize) {
        rows.sort_by(|a, b| (Reverse(a.amount), &a.player).cmp(&(Reverse(b.amount), &b.player)));
        rows.truncate(most);
    }
}

/// The players that a search found in one stretch of ids.
#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
pub struct PlayerPage {
    /// May be empty, and still have a `next`.
    pub items: Vec<PlayerRow>,
    /// The `after` for the rest. Null at the end.
    pub next: Option<PlayerId>,
}

/// A search that the writer has begun, and that any thread may finish.
pub struct PlayerScan {
    search: PlayerSearch,
    now: Instant,
    store: Arc<dyn Store>,
    erasures: Arc<Erasures>,
    /// The players of whom the store may have an older state or none, with the row of each that is found.
    unwritten: Vec<(PlayerId, Option<PlayerRow>)>,
}

impl Ledger {
    /// Begins one page of a search.
    pub fn scan_players(&self, mut search: PlayerSearch, now: Instant) -> PlayerScan {
        search.part = search.part.map(|part| part.to_lowercase());
        let unwritten = self.views.unwritten_players().filter(|(id, _)| Some(*id) > search.after.as_ref());
        let unwritten = unwritten.map(|(id, view)| (id.clone(), search.row(id, &view.state, now))).collect();
        PlayerScan {
            search,
            now,
            store: self.views.store.clone(),
            erasures: self.views.erasures.clone(),
            unwritten,
        }
    }
}

impl PlayerSearch {
    /// The player's row, if they are found, leaving their id aside.
    fn row(&self, id: &PlayerId, player: &Player, now: Instant) -> Option<PlayerRow> {
        let wallet = player.wallet();
        let amount = self.top.as_deref().map(|name| wallet.holding(name));
        let frozen = player.is_frozen(now);
        let is_found = (frozen || !self.frozen) && amount.is_none_or(|amount| amount > 0);
        is_found.then(|| PlayerRow {
            player: id.clone(),
            level: player.level(),
            coins: wallet.coins,
            cash_cents: wallet.cash_cents,
            xp: wallet.xp,
            frozen,
            frozen_until: player.ban_ends_at(now),
            amount,
        })
    }

    fn matches(&self, id: &PlayerId) -> bool {
        self.part.as_ref().is_none_or(|part| id.as_str().to_lowercase().contains(part))
    }
}

impl PlayerScan {
    /// Reads the page.
    pub fn finish(self) -> Result<PlayerPage, Error> {
        let Self { search, now, store, erasures, unwritten } = self;
        let kind = if search.frozen { keys::FROZEN } else { keys::PLAYER };
        let mut from = keys::named(kind, search.after.as_ref().map_or("", PlayerId::as_str));
        from.push(0);
        let mut found = BTreeMap::new();
        let mut next = None;
        for (read, pair) in (1..).zip(store.range(&from, &[kind + 1])) {
            let (key, value) = pair?;
            let id: PlayerId = String::from_utf8_lossy(&key[1..]).parse().map_err(Error::bad_projection)?;
            if search.matches(&id) {
                let view: PlayerView = match search.frozen {
                    true => load(&*store, &keys::player(&id))?.unwrap_or_default(),
                    false => binary::decode(&value).map_err(Error::bad_projection)?,
                };
                found.extend(search.row(&id, &view.state, now).map(|row| (id.clone(), row)));
            }
            if read == MOST_READ || search.top.is_none() && found.len() == MOST_PLAYERS_IN_PAGE {
                next = Some(id);
                break;
            }
        }
        for (id, row) in unwritten {
            if next.as_ref().is_none_or(|last| id <= *last) && search.matches(&id) {
                found.remove(&id);
                found.extend(row.map(|row| (id, row)));
            }
        }

        let mut items: Vec<_> = found.into_values().filter(|row| !erasures.names(&row.player)).collect();
        if search.top.is_none() && items.len() > MOST_PLAYERS_IN_PAGE {
            next = Some(items[MOST_PLAYERS_IN_PAGE - 1].player.clone());
        }
        PlayerRow::keep_first(&mut items, MOST_PLAYERS_IN_PAGE);
        Ok(PlayerPage { items, next })
    }
}
