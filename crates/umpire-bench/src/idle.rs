//! What 256 shards cost while nobody plays, in one process and over NATS.

use std::{fs, thread, time::Duration};

use anyhow::Context;

use crate::{
    figures::Figures,
    process::{self, Umpire},
};

const SETTLE: Duration = Duration::from_secs(5);
const WATCH: Duration = Duration::from_secs(10);
/// Linux counts a process's time in hundredths of a second.
const TICKS_PER_SECOND: f64 = 100.0;

pub(crate) fn measure(umpire: &Umpire, figures: &mut Figures) -> anyhow::Result<()> {
    let scratch = umpire.scratch()?;
    let (_server, url) = process::nats_server(&scratch.path().join("nats"))?;
    // NATS reserves disk for every queue, and the default size would take 64 GiB.
    let config = scratch.path().join("umpire.toml");
    fs::write(&config, "limits.queue_mib = 8")?;
    let over_nats = ["--nats", &url, "--own", "auto", "--config", &config.to_string_lossy()];
    for (name, options) in [("idle", &[][..]), ("idle_nats", &over_nats)] {
        let (service, _) =
            umpire.serve(&scratch.path().join(name), &[options, &["--shards", "256"]].concat())?;
        thread::sleep(SETTLE);
        let id = service.0.id();
        let before = busy_seconds(id)?;
        thread::sleep(WATCH);
        figures.add(&format!("{name}_cores"), (busy_seconds(id)? - before) / WATCH.as_secs_f64());
        figures.add(&format!("{name}_mib"), process::peak_mib(id)?);
        figures.add(&format!("{name}_threads"), fs::read_dir(format!("/proc/{id}/task"))?.count() as f64);
        service.stop()?;
    }
    Ok(())
}

/// The processor time that a process has had, in user and kernel mode.
fn busy_seconds(id: u32) -> anyhow::Result<f64> {
    let stat = fs::read_to_string(format!("/proc/{id}/stat"))?;
    let (_, after_name) = stat.rsplit_once(") ").context("the kernel gives no times")?;
    let ticks = after_name.split(' ').skip(11).take(2).map(str::parse::<f64>).sum::<Result<f64, _>>()?;
    Ok(ticks / TICKS_PER_SECOND)
}
