//! The built-in games' latency, with and without a module that loops for ever being fed replays.

use std::{
    net::SocketAddr,
    sync::atomic::{AtomicBool, Ordering},
    thread,
};

use anyhow::{Context, ensure};
use serde_json::{Value, json};

use crate::{
    figures::Figures,
    http::{CONNECTIONS, submit},
    load::{self, Pace},
    process::{Umpire, output},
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
/// Each is a player with one replay under way. That is more than the module gets threads for on two cores.
const FEEDERS: usize = 8;
/// Quiet and fed stretches take turns, and each side gives its median.
const STRETCHES: usize = 5;
const PLAYS_IN_STRETCH: usize = PLAYERS / 2;

pub(crate) fn measure(umpire: &Umpire, figures: &mut Figures) -> anyhow::Result<()> {
    rlimit::increase_nofile_limit(2 * CONNECTIONS as u64)?;
    let scratch = umpire.scratch()?;
    let mut workload = Workload::create(scratch.path())?;
    let plays = workload.start(&mut workload.open()?, 1 + STRETCHES)?;
    let (flat_out, paced) = plays.split_at(PLAYERS);
    let module = scratch.path().join("runaway.js");
    std::fs::write(&module, MODULE)?;
    output(
        umpire.command(&["ledger", "publish", "--reason", "bench", "--data"]).args([scratch.path(), &module]),
    )?;

    let (service, address) = umpire.serve(scratch.path(), &[])?;
    let top = flat_out.len() as f64 / submit(&workload, address, flat_out, Pace::Flat)?.seconds;
    let p99 =
        |plays| anyhow::Ok(submit(&workload, address, plays, Pace::PerSecond(top / 2.0))?.percentile_ms(99));
    let mut quiet = Vec::new();
    let mut fed = Vec::new();
    let mut faults = 0;
    for pair in paced.chunks(2 * PLAYS_IN_STRETCH) {
        let (first, second) = pair.split_at(PLAYS_IN_STRETCH);
        quiet.push(p99(first)?);
        let stop = AtomicBool::new(false);
        thread::scope(|scope| {
            let feeder = |player| {
                let (token, stop) = (workload.token(player), &stop);
                scope.spawn(move || feed(address, &token, first[0].arrived_at, stop))
            };
            let feeders: Vec<_> = (0..FEEDERS).map(feeder).collect();
            let measured = p99(second);
            stop.store(true, Ordering::Relaxed);
            fed.push(measured?);
            for feeder in feeders {
                faults += feeder.join().ok().context("a feeder panicked")??;
            }
            anyhow::Ok(())
        })?;
    }
    for (name, mut times) in [("quiet_p99_ms", quiet), ("runaway_p99_ms", fed)] {
        times.sort_by(f64::total_cmp);
        figures.add(name, times[STRETCHES / 2]);
    }
    figures.add("runaway_replays", faults.into());
    service.stop()?;
    umpire.audit(scratch.path())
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
