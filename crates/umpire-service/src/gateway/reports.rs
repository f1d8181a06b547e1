//! Statistics and scans that the gateway makes, for those who may not download the log and make their own.

use jiff::{Timestamp, fmt::temporal::DateTimeParser, tz::TimeZone};
use tokio::sync::oneshot;
use umpire_api::ReportQuery;
use umpire_core::{Code, Refusal};
use umpire_explain::Clock;
use umpire_ledger::Span;
use umpire_support::{Log, scan, stats};

use super::{
    reply::{Handled, json},
    request::Admitted,
};
use crate::cluster::ledger_reader::Shards;

/// A gateway's first duty is to players.
pub(super) const MOST_AT_ONCE: usize = 2;
const MOST_EVENTS: u64 = 5_000_000;

pub(super) async fn stats(request: Admitted) -> Handled {
    report(request, |log, span, clock| Ok(json(&stats::gather(log, span, clock)?.json())?)).await
}

pub(super) async fn scan(request: Admitted) -> Handled {
    report(request, |log, span, _| Ok(json(&scan::run(log, umpire_games::catalogue(), span)?)?)).await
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
    let ledger = Shards::new(request.gateway.router.clone(), request.gateway.modules.clone(), request.now);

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
