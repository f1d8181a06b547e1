//! The ledger, as the service's own reports and scans read it.

use std::sync::Arc;

use tokio::runtime::Handle;
use umpire_api::{Outline, Period, Search, SessionRow};
use umpire_calls::{EntryEvents, FindPlayers, FindSessions, GetOutline, History, ReadLog, Reviews};
use umpire_core::{Code, GameId, Instant, PlayerId, Refusal, Ruleset, SessionId};
use umpire_ledger::{Identity, Page, PlayerPage, PlayerSearch, Record, Span};
use umpire_support::LedgerReader;

use crate::{
    cluster::{modules::Modules, router::Router},
    shard::Answer,
};

/// Its methods block, so they are for a thread outside the runtime.
pub(crate) struct Shards {
    pub(crate) router: Arc<Router>,
    pub(crate) modules: Arc<Modules>,
    runtime: Handle,
    pub(crate) now: Instant,
}

impl Shards {
    pub(crate) fn new(router: Arc<Router>, modules: Arc<Modules>, now: Instant) -> Self {
        Self { router, modules, runtime: Handle::current(), now }
    }

    pub(crate) fn ask<C: Answer>(&self, shard: u16, call: C) -> Result<C::Reply, Refusal> {
        self.runtime.block_on(self.router.ask(shard, call))
    }
}

impl LedgerReader for Shards {
    fn identity(&self) -> anyhow::Result<Identity> {
        Ok(self.router.identity)
    }

    fn outline(&self, shard: u16, Span { since, until }: Span) -> anyhow::Result<Outline> {
        Ok(self.ask(shard, GetOutline { period: Period { since, until } })?)
    }

    fn history(&self, player: &PlayerId, cursor: Option<u64>) -> anyhow::Result<Page<Record>> {
        let shard = self.router.identity.shard_of(player.slot());
        let page = self.ask(shard, History { player: player.clone(), cursor })?;
        Ok(Page { items: page.records, next: page.next })
    }

    fn commits(&self, shard: u16, cursor: u64) -> anyhow::Result<Vec<u8>> {
        Ok(self.ask(shard, ReadLog { cursor })?.bytes)
    }

    fn entry_records(&self, entry: SessionId) -> anyhow::Result<Vec<Record>> {
        Ok(self.ask(self.router.identity.shard_of(entry.slot), EntryEvents { entry })?.records)
    }

    fn rules(&self, game: &GameId, version: u32) -> anyhow::Result<Option<Arc<dyn Ruleset>>> {
        match self.runtime.block_on(self.modules.version(game, Some(version))) {
            Err(refusal) if refusal.code == Code::UnsupportedRules => Ok(None),
            loaded => Ok(Some(Arc::new(loaded?.module.clone()))),
        }
    }

    fn sessions(&self, shard: u16, search: &Search) -> anyhow::Result<Page<SessionRow>> {
        Ok(self.ask(shard, FindSessions { search: search.clone(), now: self.now })?)
    }

    fn players(&self, shard: u16, search: &PlayerSearch) -> anyhow::Result<PlayerPage> {
        Ok(self.ask(shard, FindPlayers { search: search.clone(), now: self.now })?)
    }

    fn reviews(&self, shard: u16, cursor: Option<u64>) -> anyhow::Result<Page<SessionRow>> {
        Ok(self.ask(shard, Reviews { cursor, now: self.now })?)
    }
}
