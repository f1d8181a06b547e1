//! Statistics and scans that the gateway makes, for those who may not download the log and make their own.

use std::sync::Arc;

use jiff::{Timestamp, fmt::temporal::DateTimeParser, tz::TimeZone};
use tokio::{runtime::Handle, sync::oneshot};
use umpire_explain::{Clock, SessionRow};
use umpire_games::catalogue::Catalogue;
use umpire_ledger::{Erasures, Identity, Page, PlayerPage, PlayerSearch, Record, Span, Stretch};
use umpire_protocol::{Code, PlayerId, Refusal, SessionId};
use umpire_support::{LedgerReader, Log, scan, search::Search, stats};

use super::{
    reply::{Handled, json},
    request::Admitted,
};
use crate::{
    calls::{EntryEvents, FindPlayers, FindSessions, GetOutline, History, ReadLog, Reviews},
    router::Router,
    shard::Answer,
    staff::Period,
    team::ReportQuery,
};

/// A gateway's first duty is to players.
pub(super) const MOST_AT_ONCE: usize = 2;
const MOST_EVENTS: u64 = 5_000_000;

pub(super) async fn stats(request: Admitted) -> Handled {
    report(request, |log, span, clock| Ok(json(&stats::gather(log, span, clock)?.json())?)).await
}

pub(super) async fn scan(request: Admitted) -> Handled {
    report(request, |log, span, _| Ok(json(&scan::run(log, Catalogue::built_in(), span)?)?)).await
}

type Make = fn(&Log<'_>, Span, &Clock) -> anyhow::Result<axum::response::Response>;

async fn report(request: Admitted, make: Make) -> Handled {
    let ReportQuery { since, until, tz } = request.query()?;
    for (name, instant) in [("since", since), ("until", until)] {
        request.check_instant(name, instant)?;
    }
    let zone = tz.map_or(Ok(TimeZone::UTC), |name| DateTimeParser::new().parse_time_zone(name));
    let zone = zone.map_err(|_| Refusal::malformed("`tz` is not a time zone that this gateway knows"))?;
    let clock = Clock(Timestamp::now().to_zoned(zone));
    let span = Span { since, until };
    let busy = |_| Refusal::unavailable("this gateway is busy with other reports");
    let turn = request.gateway.report_turns.clone().try_acquire_owned().map_err(busy)?;
    let ledger =
        Shards { router: request.gateway.router.clone(), runtime: Handle::current(), now: request.now };

    let (sender, made) = oneshot::channel();
    // Not tokio's pool, where the shards' own readers would have to wait behind it.
    let spawned = std::thread::Builder::new().name("report".to_owned()).spawn(move || {
        let _turn = turn;
        let made = Log::open(&ledger, span).and_then(|log| match log.events() {
            events @ MOST_EVENTS.. => {
                let detail =
                    format!("a gateway reports on {MOST_EVENTS} events, and this period has {events}");
                Err(Refusal::new(Code::TooLarge, detail + ": choose a shorter one").into())
            }
            _ => make(&log, span, &clock),
        });
        // Whoever asked may have gone.
        let _ = sender.send(made);
    });
    spawned.map_err(|error| Refusal::unavailable(format!("can't begin the report: {error}")))?;
    let made = made.await.map_err(|_| Refusal::unavailable("the report was interrupted"))?;
    made.map_err(|error| error.downcast().unwrap_or_else(|other| Refusal::unavailable(format!("{other:#}"))))
}

/// The ledger, as a thread of the gateway's own reads it.
struct Shards {
    router: Arc<Router>,
    runtime: Handle,
    now: umpire_protocol::Instant,
}

impl Shards {
    fn ask<C: Answer>(&self, shard: u16, call: C) -> Result<C::Reply, Refusal> {
        self.runtime.block_on(self.router.ask(shard, call))
    }
}

impl LedgerReader for Shards {
    fn identity(&self) -> anyhow::Result<Identity> {
        Ok(self.router.identity)
    }

    fn outline(&self, shard: u16, Span { since, until }: Span) -> anyhow::Result<(Vec<Stretch>, Erasures)> {
        let outline = self.ask(shard, GetOutline { period: Period { since, until } })?;
        Ok((outline.stretches, outline.erasures))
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

    fn sessions(&self, shard: u16, search: &Search) -> anyhow::Result<Page<SessionRow>> {
        Ok(self.ask(shard, FindSessions { search: search.clone(), now: self.now })?.into())
    }

    fn players(&self, shard: u16, search: &PlayerSearch) -> anyhow::Result<PlayerPage> {
        Ok(self.ask(shard, FindPlayers { search: search.clone(), now: self.now })?)
    }

    fn reviews(&self, shard: u16, cursor: Option<u64>) -> anyhow::Result<Page<SessionRow>> {
        Ok(self.ask(shard, Reviews { cursor, now: self.now })?.into())
    }
}
