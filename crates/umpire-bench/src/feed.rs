//! One reader of the feed, beside the HTTP load: whether it keeps up, and how soon it hears of a reward.

use std::{
    collections::HashMap,
    net::SocketAddr,
    thread,
    time::{Duration, Instant},
};

use anyhow::{Context, ensure};
use serde::Deserialize;
use umpire_core::SessionId;

use crate::{
    figures::Figures,
    http,
    load::{self, Pace},
    process::Umpire,
    workload::{PLAYERS, Play, Workload},
};

const PATIENCE: Duration = Duration::from_secs(120);

#[derive(Deserialize)]
struct Page {
    items: Vec<Paid>,
    next: String,
}

#[derive(Deserialize)]
struct Paid {
    session: SessionId,
}

pub(crate) fn measure(umpire: &Umpire, figures: &mut Figures) -> anyhow::Result<()> {
    rlimit::increase_nofile_limit(2 * http::CONNECTIONS as u64)?;
    let scratch = umpire.scratch()?;
    let mut workload = Workload::create(scratch.path())?;
    let plays = workload.start(&mut workload.open()?, 3)?;
    let (flat_out, paced) = plays.split_at(2 * PLAYERS);
    let (service, address) = umpire.serve(scratch.path(), &[])?;

    let (run, heard) = with_reader(&workload, address, flat_out, Pace::Flat)?;
    let top = flat_out.len() as f64 / run.seconds;
    figures.add("feed_http_per_second", top);
    let last = heard.values().max().context("nothing was heard")?;
    figures.add("feed_behind_at_end_seconds", ((*last - run.began).as_secs_f64() - run.seconds).max(0.0));

    let rate = top / 2.0;
    let (run, heard) = with_reader(&workload, address, paced, Pace::PerSecond(rate))?;
    let delay = |(index, play): (usize, &Play)| {
        (heard[&play.session] - run.began).as_secs_f64() - index as f64 / rate
    };
    let mut seconds: Vec<_> = paced.iter().enumerate().map(delay).collect();
    seconds.sort_by(f64::total_cmp);
    figures.add("feed_p99_ms", 1e3 * seconds[seconds.len() * 99 / 100]);
    service.stop()
}

/// Submits the plays, and says when the reader heard of each one's reward.
fn with_reader(
    workload: &Workload,
    address: SocketAddr,
    plays: &[Play],
    pace: Pace,
) -> anyhow::Result<(load::Run, HashMap<SessionId, Instant>)> {
    let token = workload.backend_token()?;
    let read = |query: &str| {
        let request = load::request(&format!("GET /v1/events?kind=paid&{query}"), &token, 0, &[]);
        anyhow::Ok(serde_json::from_slice::<Page>(
            &load::send(address, vec![request], 1, Pace::Flat)?.bodies[0],
        )?)
    };
    let mut cursor = read("cursor=now")?.next;
    thread::scope(|scope| {
        let reader = scope.spawn(|| {
            let (mut heard, began) = (HashMap::new(), Instant::now());
            while heard.len() < plays.len() {
                ensure!(began.elapsed() < PATIENCE, "the feed gave only {} rewards", heard.len());
                let page = read(&format!("wait=5&cursor={cursor}"))?;
                let now = Instant::now();
                heard.extend(page.items.iter().map(|paid| (paid.session, now)));
                cursor = page.next;
            }
            Ok(heard)
        });
        Ok((http::submit(workload, address, plays, pace)?, reader.join().expect("the reader panicked")?))
    })
}
