//! The names that the backend has set. No row holds one, so none is ever out of date.

use umpire_core::binary;

use super::PlayerKey;
use crate::{
    Error, Store,
    views::{all, keys},
};

/// In order of player.
type Page = Vec<(PlayerKey, Box<str>)>;

#[derive(Default)]
pub(super) struct Names(foldhash::HashMap<u16, Page>);

impl Names {
    pub(super) fn load(store: &dyn Store) -> Result<Self, Error> {
        let pages = all::<Page>(store, keys::NAMES, &[keys::NAMES + 1])?;
        Ok(Self(pages.into_iter().filter_map(|page| Some((page.first()?.0.page(), page))).collect()))
    }

    pub(super) fn get(&self, player: PlayerKey) -> Option<&str> {
        let page = self.0.get(&player.page())?;
        // A page is short and seldom in the cache. Reading it in order lets the processor fetch ahead, as a search wouldn't.
        page.iter().find(|&&(key, _)| key == player).map(|(_, name)| &**name)
    }

    /// Sets a name, or removes it if it is empty. Returns the page to store, unless that is now empty.
    pub(super) fn set(&mut self, player: PlayerKey, name: &str) -> Option<Vec<u8>> {
        let page = self.0.entry(player.page()).or_default();
        page.retain(|&(key, _)| key != player);
        if !name.is_empty() {
            page.reserve_exact(1);
            page.insert(page.partition_point(|&(key, _)| key < player), (player, name.into()));
        }
        (!page.is_empty()).then(|| binary::encode(page))
    }
}
