//! Other games' latency, with and without a module that loops for ever being fed replays.

use std::{
    net::SocketAddr,
    path::Path,
    sync::atomic::{AtomicBool, Ordering},
    thread,
};

use anyhow::{Context, ensure};
use serde_json::{Value, json};

use crate::{
    figures::{Figures, median},
    http::{CONNECTIONS, submit},
    load::{self, Pace, Run},
    node::Game,
    process::{Umpire, output},
    studio::{ARRIVAL, ON_NODE, Studio},
    workload::{PLAYERS, Workload},
};

const MODULE: &str = r#"// umpire-rules 1
export default () => ({
  manifest: () => '{"interface": 1, "name": "runaway", "inputs": {"spin": {}}}',
  init: () => false,
  apply() { for (;;); },
  tick: () => false,
  outcome: () => '{"score": 0}',
  state: () => "",
});
"#;
/// Each is a player with one replay under way. That is more than there are cores.
const FEEDERS: usize = 4;
/// Quiet and fed stretches take turns, and each side gives its median.
const STRETCHES: usize = 5;
const PLAYS_IN_STRETCH: usize = PLAYERS / 2;
const TILES_IN_STRETCH: usize = 3_000;

pub(crate) fn measure(umpire: &Umpire, modules: &Path, figures: &mut Figures) -> anyhow::Result<()> {
    rlimit::increase_nofile_limit(2 * CONNECTIONS as u64)?;
    let scratch = umpire.scratch()?;
    let mut workload = Workload::create(scratch.path())?;
    let plays = workload.start(&mut workload.open()?, 1 + STRETCHES)?;
    let (flat_out, paced) = plays.split_at(PLAYERS);
    publish(umpire, scratch.path())?;
    let (service, address) = umpire.serve(scratch.path(), &[])?;
    let top = flat_out.len() as f64 / submit(&workload, address, flat_out, Pace::Flat)?.seconds;
    let tokens = Vec::from_iter((0..FEEDERS).map(|player| workload.token(player)));
    let stretches = paced.chunks(PLAYS_IN_STRETCH);
    let runs = stretches
        .map(|plays| (plays[0].arrived_at, || submit(&workload, address, plays, Pace::PerSecond(top / 2.0))));
    compare("", address, &tokens, runs, figures)?;
    service.stop()?;
    umpire.audit(scratch.path())?;

    let tiles = Game::played(modules, "tiles", (2 + 2 * STRETCHES) * TILES_IN_STRETCH)?;
    let studio = Studio::serve(umpire, &[&tiles], ON_NODE, &[])?;
    publish(umpire, studio.data.path())?;
    let (sessions, _) = studio.start(&tiles, tiles.plays.len())?;
    let (flat_out, paced) = sessions.split_at(2 * TILES_IN_STRETCH);
    let top = flat_out.len() as f64 / studio.submit(flat_out, Pace::Flat)?.seconds;
    let tokens = (0..FEEDERS)
        .map(|player| studio.token(&format!("feeder-{player}")))
        .collect::<anyhow::Result<Vec<_>>>()?;
    let runs = paced
        .chunks(TILES_IN_STRETCH)
        .map(|sessions| (ARRIVAL, || studio.submit(sessions, Pace::PerSecond(top / 2.0))));
    compare("tiles_", studio.address, &tokens, runs, figures)?;
    studio.service.stop()
}

fn publish(umpire: &Umpire, data: &Path) -> anyhow::Result<()> {
    let module = data.join("runaway.js");
    std::fs::write(&module, MODULE)?;
    output(umpire.command(&["ledger", "publish", "--reason", "bench", "--data"]).args([data, &module]))
        .map(drop)
}

/// Makes each run, at its time. Runaways are fed beside every second one.
fn compare(
    label: &str,
    address: SocketAddr,
    tokens: &[String],
    runs: impl Iterator<Item = (i64, impl FnOnce() -> anyhow::Result<Run>)>,
    figures: &mut Figures,
) -> anyhow::Result<()> {
    let mut times = [Vec::new(), Vec::new()];
    let mut faults = 0;
    for (index, (now, run)) in runs.enumerate() {
        let stop = &AtomicBool::new(false);
        let feeding = if index % 2 == 0 { &[] } else { tokens };
        thread::scope(|scope| {
            let feeders = Vec::from_iter(
                feeding.iter().map(|token| scope.spawn(move || feed(address, token, now, stop))),
            );
            let measured = run();
            stop.store(true, Ordering::Relaxed);
            times[index % 2].push(measured?.percentile_ms(99));
            for feeder in feeders {
                faults += feeder.join().ok().context("a feeder panicked")??;
            }
            anyhow::Ok(())
        })?;
    }
    for (name, times) in ["quiet", "runaway"].into_iter().zip(times) {
        figures.add(&format!("{label}{name}_p99_ms"), median(times));
    }
    figures.add(&format!("{label}runaway_replays"), faults.into());
    Ok(())
}

/// Plays the runaway game until told to stop. Returns how many times.
fn feed(address: SocketAddr, token: &str, now: i64, stop: &AtomicBool) -> anyhow::Result<u32> {
    let post = |path: &str, body: Value| {
        let request = load::request(&format!("POST {path}"), token, now, body.to_string().as_bytes());
        anyhow::Ok(serde_json::from_slice::<Value>(
            &load::send(address, vec![request], 1, Pace::Flat)?.bodies[0],
        )?)
    };
    let mut plays = 0;
    while !stop.load(Ordering::Relaxed) {
        let request_id = format!("runaway-{}", umpire_service::now());
        let start = post("/v1/sessions", json!({"request_id": request_id, "game": "runaway"}))?;
        let receipt =
            post("/v1/replays", json!({"ticket": start["ticket"], "inputs": [{"at": 0, "do": "spin"}]}))?;
        ensure!(receipt["reason"] == "rules_fault", "the runaway got {receipt}");
        plays += 1;
    }
    Ok(plays)
}
