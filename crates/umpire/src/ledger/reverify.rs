//! `ledger reverify`.

use serde_json::json;
use umpire_core::words::count;
use umpire_support::reverify;

use super::{connection::Invocation, progress, times::Period};
use crate::{
    exit::Exit,
    module_files::Builds,
    output::Output,
    terminal::{self, safe},
};

#[derive(clap::Args)]
pub(super) struct Arguments {
    #[command(flatten)]
    period: Period,
    #[command(flatten)]
    builds: Builds,
}

pub(super) fn run(call: &Invocation, Arguments { period, builds }: &Arguments) -> anyhow::Result<Exit> {
    builds.allow()?;
    let span = call.times.span(period)?;
    let ledger = call.connect()?;
    let (log, bar) = progress::log(&ledger, "reverify", span)?;
    // After the log's end is noted, so that it has every version that the log has.
    let catalogue = ledger.catalogue(|_| true)?;
    let mut output = Output::new();
    let mut different = 0_u64;
    let reverify::Checked { checked, without_build } = reverify::run(&log, &catalogue, span, |difference| {
        different += 1;
        let line = if call.json { terminal::json_line(&difference)? } else { safe(difference.in_words()) };
        bar.suspend(|| output.line(&line).and_then(|()| output.flush()))
    })?;
    bar.finish_and_clear();
    for (why, &replays) in without_build.iter().filter(|_| !call.json) {
        output.line(&safe(format!("{} could not be checked, as {why}.", count(replays, "replay"))))?;
    }
    output.line(&match call.json {
        true if !without_build.is_empty() => {
            json!({"checked": checked, "different": different, "without_build": without_build}).to_string()
        }
        true => json!({"checked": checked, "different": different}).to_string(),
        false => format!("Re-simulated {}: {}.", count(checked, "replay"), count(different, "difference")),
    })?;
    output.flush()?;
    Ok(if different == 0 && without_build.is_empty() { Exit::Fine } else { Exit::Failed })
}
