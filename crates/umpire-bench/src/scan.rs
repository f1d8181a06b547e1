//! What a scheduled scan of the same number of new sessions costs, in a small ledger and in a large one.

use std::{
    net::SocketAddr,
    thread,
    time::{Duration, Instant},
};

use anyhow::{Context, ensure};

use crate::{
    figures::Figures,
    load::{self, Pace},
    process::Umpire,
    songs::{Client, Songs},
};

const NEW_SESSIONS: usize = 5_000;
const PATIENCE: Duration = Duration::from_secs(900);

pub(crate) fn measure(umpire: &Umpire, large: usize, figures: &mut Figures) -> anyhow::Result<()> {
    let scratch = umpire.scratch()?;
    // Each player has a performance of their own, or all would be found to be copies.
    let songs =
        Songs::with_pool(scratch.path(), Client::Npm, "scan.every_seconds = 1", large + 3 * NEW_SESSIONS)?;
    let config = scratch.path().join("umpire.toml");
    let (service, address) = umpire.serve(scratch.path(), &["--config", &config.to_string_lossy()])?;
    let mut played = 0;
    let mut seconds_after = |more: usize| {
        songs.sessions_per_second(address, played..played + more)?;
        played += more;
        await_scan(address, played)
    };
    for (name, before) in [("small", NEW_SESSIONS), ("large", large)] {
        let so_far = seconds_after(before)?;
        let seconds = seconds_after(NEW_SESSIONS)? - so_far;
        figures.add(&format!("{name}_scan_us_per_session"), 1e6 * seconds / NEW_SESSIONS as f64);
    }
    service.stop()
}

/// Waits until so many sessions have been scanned, and returns the processor time that all scans have taken.
fn await_scan(address: SocketAddr, sessions: usize) -> anyhow::Result<f64> {
    let began = Instant::now();
    loop {
        let request = load::request("GET /metrics", "", 0, b"");
        let metrics = String::from_utf8(load::send(address, vec![request], 1, Pace::Flat)?.bodies.remove(0))?;
        let value = |series: &str| {
            metrics.lines().find_map(|line| line.strip_prefix(series)?.trim().parse::<f64>().ok())
        };
        if value("umpire_scanned_total{what=\"sessions\"}") == Some(sessions as f64) {
            return value("umpire_scan_cpu_seconds_total").context("the service doesn't time its scans");
        }
        ensure!(began.elapsed() < PATIENCE, "the scan never caught up");
        thread::sleep(Duration::from_millis(200));
    }
}
