//! How many cores `verify` and `ledger reverify` keep busy.

use std::{fs, process::Command, time::Instant};

use anyhow::Context;

use crate::{
    figures::Figures,
    growth,
    process::{Umpire, output},
    workload::Workload,
};

const FILES: usize = 20_000;
/// The unit of times in /proc.
const TICKS_PER_SECOND: f64 = 100.0;

pub(crate) fn measure(umpire: &Umpire, figures: &mut Figures) -> anyhow::Result<()> {
    let (data, files) = (umpire.scratch()?, umpire.scratch()?);
    let mut workload = Workload::create(data.path())?;
    let mut open = workload.open()?;
    let plays = workload.start(&mut open, 2)?;
    growth::settle(&workload, &mut open, &plays)?;
    drop(open);
    for play in &plays[..FILES] {
        fs::write(files.path().join(format!("{}.json", play.session)), serde_json::to_vec(&*play.replay)?)?;
    }

    figures.add("cores", std::thread::available_parallelism()?.get() as f64);
    busy("verify", FILES, umpire.command(&["verify"]).arg(files.path()), figures)?;
    busy("reverify", plays.len(), umpire.command(&["ledger", "reverify", "--data"]).arg(data.path()), figures)
}

fn busy(name: &str, replays: usize, command: &mut Command, figures: &mut Figures) -> anyhow::Result<()> {
    let (before, began) = (children_seconds()?, Instant::now());
    output(command)?;
    let seconds = began.elapsed().as_secs_f64();
    figures.add(&format!("{name}_per_second"), replays as f64 / seconds);
    figures.add(&format!("{name}_cores_used"), (children_seconds()? - before) / seconds);
    Ok(())
}

/// The processor time of this process's finished children.
fn children_seconds() -> anyhow::Result<f64> {
    let stat = fs::read_to_string("/proc/self/stat")?;
    let after_name = stat.rsplit_once(") ").context("/proc/self/stat has no name")?.1;
    after_name.split(' ').skip(13).take(2).map(|ticks| Ok(ticks.parse::<f64>()? / TICKS_PER_SECOND)).sum()
}
