//! Reading a ledger over HTTP, for the commands and for the console.

use std::sync::Arc;

use serde::{Serialize, de::DeserializeOwned};
use umpire_core::{Code, GameId, PlayerId, Ruleset, SessionId};
use umpire_economy::{Config, PlayerAnswer};
use umpire_explain::{Clock, SessionRow, profile::Moment};
use umpire_ledger::{Identity, Page, PlayerPage, PlayerSearch, Record, Span, Stretch};
use umpire_service::{
    backend::ConfigAnswer,
    staff::{self, Cursor, Events, Outline, Period, Remarks, Search, ShardAnswer, SimilarPlayers},
    team::ReportQuery,
};
use umpire_support::{LedgerReader, search::all_pages};

use super::connection::Connection;
use crate::client::{Refusal, player_path};

impl Connection {
    /// The economy that is in force.
    pub(crate) fn economy(&self) -> anyhow::Result<Config> {
        Ok(self.client.get::<ConfigAnswer>("/v1/config")?.config)
    }

    /// A player who has events, now or at a past instant.
    pub(crate) fn player(&self, player: &PlayerId, at: Option<i64>) -> anyhow::Result<PlayerAnswer> {
        self.get_player(player, at).map_err(|error| self.with_suggestions(player, error))
    }

    fn get_player(&self, player: &PlayerId, at: Option<i64>) -> anyhow::Result<PlayerAnswer> {
        let at = at.map(|at| format!("&at={at}")).unwrap_or_default();
        self.client.get(&format!("{}?known=true{at}", player_path(player)))
    }

    pub(super) fn knows(&self, player: &PlayerId) -> anyhow::Result<bool> {
        match self.get_player(player, None) {
            Err(error) if Refusal::is(&error, Code::NotFound) => Ok(false),
            found => found.map(|_| true),
        }
    }

    /// The players whose ids are like this one, the nearest first.
    pub(crate) fn similar_players(&self, player: &PlayerId) -> anyhow::Result<Vec<PlayerId>> {
        Ok(self.client.get::<SimilarPlayers>(&format!("{}/similar", player_path(player)))?.players)
    }

    /// Adds the nearest ids to an error that says there is no such player.
    pub(super) fn with_suggestions(&self, player: &PlayerId, mut error: anyhow::Error) -> anyhow::Error {
        if let Some(Refusal { code: Code::NotFound, detail }) = error.downcast_mut() {
            // The first error matters more than any in looking further.
            let near = self.similar_players(player).unwrap_or_default();
            let names: Vec<_> = near.iter().map(|other| format!("\"{other}\"")).collect();
            if !names.is_empty() {
                *detail += &format!(": did you mean {}?", names.join(" or "));
            }
        }
        error
    }

    /// What support should know of a player.
    pub(crate) fn remarks(&self, player: &PlayerId) -> anyhow::Result<Remarks> {
        self.client
            .get(&format!("{}/remarks", player_path(player)))
            .map_err(|error| self.with_suggestions(player, error))
    }

    /// A player's events from when `remarks` was read, newest first, each fetched only when it is needed.
    pub(crate) fn timeline(
        &self,
        player: &PlayerId,
        remarks: &Remarks,
    ) -> impl Iterator<Item = anyhow::Result<Moment>> {
        let records = all_pages(move |cursor| self.history(player, cursor.or(Some(remarks.cursor))));
        let mut wallet = remarks.wallet.clone();
        records.map(move |record| Ok(Moment::stepping_back(record?, &mut wallet)))
    }

    /// The end of a shard's log, and the state of its upkeep.
    pub(super) fn shard(&self, shard: u16) -> anyhow::Result<ShardAnswer> {
        self.client.get(&format!("/v1/shards/{shard}"))
    }

    /// A player's events, newest first.
    pub(super) fn events_of(&self, player: &PlayerId) -> impl Iterator<Item = anyhow::Result<Record>> {
        all_pages(move |cursor| self.history(player, cursor))
    }

    /// The JSON of a report that the service makes.
    pub(crate) fn report(
        &self,
        name: &str,
        Span { since, until }: Span,
        clock: &Clock,
    ) -> anyhow::Result<Vec<u8>> {
        let tz = jiff::fmt::temporal::DateTimePrinter::new().time_zone_to_string(clock.0.time_zone())?;
        let query = serde_urlencoded::to_string(ReportQuery { since, until, tz: Some(tz) })?;
        Ok(self.client.send(&format!("/v1/reports/{name}?{query}"), None)?.into_body())
    }

    fn get_with<T: DeserializeOwned>(&self, path: &str, query: &impl Serialize) -> anyhow::Result<T> {
        self.client.get(&format!("{path}?{}", serde_urlencoded::to_string(query)?))
    }

    fn page<T: DeserializeOwned>(&self, path: &str, query: &impl Serialize) -> anyhow::Result<Page<T>> {
        Ok(self.get_with::<staff::Page<T>>(path, query)?.into())
    }
}

impl LedgerReader for Connection {
    fn identity(&self) -> anyhow::Result<Identity> {
        self.client.get("/v1/ledger")
    }

    fn outline(&self, shard: u16, Span { since, until }: Span) -> anyhow::Result<Vec<Stretch>> {
        Ok(self
            .get_with::<Outline>(&format!("/v1/shards/{shard}/outline"), &Period { since, until })?
            .stretches)
    }

    fn history(&self, player: &PlayerId, cursor: Option<u64>) -> anyhow::Result<Page<Record>> {
        self.page(&format!("{}/events", player_path(player)), &Cursor { cursor })
            .map_err(|error| self.with_suggestions(player, error))
    }

    fn commits(&self, shard: u16, position: u64) -> anyhow::Result<Vec<u8>> {
        Ok(self.client.send(&format!("/v1/shards/{shard}/log?cursor={position}"), None)?.into_body())
    }

    fn entry_records(&self, id: SessionId) -> anyhow::Result<Vec<Record>> {
        Ok(self.client.get::<Events>(&format!("/v1/sessions/{id}/events"))?.events)
    }

    fn rules(&self, game: &GameId, version: u32) -> anyhow::Result<Option<Arc<dyn Ruleset>>> {
        let mut published = self.client.games()?.items.into_iter().map(|item| item.version);
        let found = published.find(|published| published.game == *game && published.rules == version);
        found.map(|version| Ok(Arc::new(self.client.module(&version)?) as _)).transpose()
    }

    fn sessions(&self, shard: u16, search: &Search) -> anyhow::Result<Page<SessionRow>> {
        self.page(&format!("/v1/shards/{shard}/sessions"), search).map_err(|error| match &search.player {
            Some(player) => self.with_suggestions(player, error),
            None => error,
        })
    }

    fn players(&self, shard: u16, search: &PlayerSearch) -> anyhow::Result<PlayerPage> {
        self.get_with(&format!("/v1/shards/{shard}/players"), search)
    }

    fn reviews(&self, shard: u16, cursor: Option<u64>) -> anyhow::Result<Page<SessionRow>> {
        self.page(&format!("/v1/shards/{shard}/reviews"), &Cursor { cursor })
    }
}
