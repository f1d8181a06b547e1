//! Reading a ledger over HTTP, for the commands and for the console.

use std::{path::Path, sync::Arc};

use anyhow::Context;
use umpire_api::{
    self, Bytes, CallError, Client, ConfigQuery, Cursor, LogPosition, Outline, Period, PlayerQuery, Remarks,
    ReportQuery, Search, SessionRow, ShardAnswer,
};
use umpire_core::{Code, GameId, GameVersion, PlayerId, Ruleset, Runtime, SessionId};
use umpire_economy::{Config, PlayerAnswer};
use umpire_explain::{Clock, profile::Moment};
use umpire_ledger::{Identity, Page, PlayerPage, PlayerSearch, Record, Span};
use umpire_modules::Module;
use umpire_support::{LedgerReader, search::all_pages, stats::Stats};

use super::connection::Connection;

impl Connection {
    /// The economy that is in force.
    pub(crate) fn economy(&self) -> anyhow::Result<Config> {
        Ok(self.client.config(&ConfigQuery::default())?.config)
    }

    /// A player who has events, now or at a past instant.
    pub(crate) fn player(&self, player: &PlayerId, at: Option<i64>) -> anyhow::Result<PlayerAnswer> {
        self.get_player(player, at).map_err(|error| self.with_suggestions(player, error))
    }

    fn get_player(&self, player: &PlayerId, at: Option<i64>) -> anyhow::Result<PlayerAnswer> {
        self.client.player(player, &PlayerQuery { at, known: true })
    }

    pub(super) fn knows(&self, player: &PlayerId) -> anyhow::Result<bool> {
        match self.get_player(player, None) {
            Err(error) if CallError::is(&error, Code::NotFound) => Ok(false),
            found => found.map(|_| true),
        }
    }

    /// An erased player's id is no typo, so nobody else is to be suggested for it.
    pub(crate) fn is_erased(&self, player: &PlayerId) -> bool {
        self.get_player(player, None).is_err_and(|error| says_erased(&error))
    }

    /// The players whose ids are like this one, the nearest first.
    pub(crate) fn similar_players(&self, player: &PlayerId) -> anyhow::Result<Vec<PlayerId>> {
        Ok(self.client.similar_players(player)?.players)
    }

    /// Adds the nearest ids to an error that says there is no such player.
    pub(super) fn with_suggestions(&self, player: &PlayerId, mut error: anyhow::Error) -> anyhow::Error {
        if !says_erased(&error)
            && let Some(CallError { code: Code::NotFound, detail }) = error.downcast_mut()
        {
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
        self.client.remarks(player).map_err(|error| self.with_suggestions(player, error))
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
        self.client.shard(&shard)
    }

    /// A player's events, newest first.
    pub(super) fn events_of(&self, player: &PlayerId) -> impl Iterator<Item = anyhow::Result<Record>> {
        all_pages(move |cursor| self.history(player, cursor))
    }

    /// Payouts and rejections, as the service counts them.
    pub(crate) fn stats(&self, span: Span, clock: &Clock) -> anyhow::Result<Stats> {
        Stats::from_json(&self.client.stats(&report_query(span, clock)?)?.0)
    }
}

fn says_erased(error: &anyhow::Error) -> bool {
    error.downcast_ref().is_some_and(|CallError { detail, .. }| detail.starts_with(umpire_ledger::ERASED))
}

/// Asks for a report of a period, with days as `clock` has them.
pub(super) fn report_query(Span { since, until }: Span, clock: &Clock) -> anyhow::Result<ReportQuery> {
    let tz = jiff::fmt::temporal::DateTimePrinter::new().time_zone_to_string(clock.0.time_zone())?;
    Ok(ReportQuery { since, until, tz: Some(tz) })
}

/// Fetches and loads a published version of a game. If it is a program's, the config of the ledger's `folder` may name that.
pub(crate) fn fetch_module(
    client: &Client,
    folder: Option<&Path>,
    version: &GameVersion,
) -> anyhow::Result<Module> {
    if let Some(data) = folder.filter(|_| version.runtime == Runtime::Program) {
        crate::module_files::use_programs_of(data)?;
    }
    let GameVersion { game, rules, module: hash, .. } = version;
    let Bytes(file) = client.module(&hash.to_string())?;
    Module::load(crate::module_files::runners(None)?, &file, *rules)
        .with_context(|| format!("version {rules} of {game}"))
}

impl LedgerReader for Connection {
    fn identity(&self) -> anyhow::Result<Identity> {
        self.client.ledger()
    }

    fn outline(&self, shard: u16, Span { since, until }: Span) -> anyhow::Result<Outline> {
        self.client.outline(&shard, &Period { since, until })
    }

    fn history(&self, player: &PlayerId, cursor: Option<u64>) -> anyhow::Result<Page<Record>> {
        self.client.history(player, &Cursor { cursor }).map_err(|error| self.with_suggestions(player, error))
    }

    fn commits(&self, shard: u16, position: u64) -> anyhow::Result<Vec<u8>> {
        Ok(self.client.log(&shard, &LogPosition { cursor: Some(position) })?.0)
    }

    fn entry_records(&self, id: SessionId) -> anyhow::Result<Vec<Record>> {
        Ok(self.client.session_events(&id)?.events)
    }

    fn rules(&self, game: &GameId, version: u32) -> anyhow::Result<Option<Arc<dyn Ruleset>>> {
        let mut published = self.client.games()?.items.into_iter().map(|item| item.version);
        let found = published.find(|published| published.game == *game && published.rules == version);
        found
            .map(|version| Ok(Arc::new(fetch_module(&self.client, self.folder.as_deref(), &version)?) as _))
            .transpose()
    }

    fn sessions(&self, shard: u16, search: &Search) -> anyhow::Result<Page<SessionRow>> {
        self.client.search(&shard, search).map_err(|error| match &search.player {
            Some(player) => self.with_suggestions(player, error),
            None => error,
        })
    }

    fn players(&self, shard: u16, search: &PlayerSearch) -> anyhow::Result<PlayerPage> {
        self.client.find_players(&shard, search)
    }

    fn reviews(&self, shard: u16, cursor: Option<u64>) -> anyhow::Result<Page<SessionRow>> {
        self.client.reviews(&shard, &Cursor { cursor })
    }
}
