//! `ledger reverify`.

use serde_json::json;
use umpire_core::words::count;
use umpire_support::reverify;

use super::{connection::Invocation, progress, times::Period};
use crate::{
    exit::Exit,
    output::Output,
    terminal::{self, safe},
};

pub(super) fn run(call: &Invocation, period: &Period) -> anyhow::Result<Exit> {
    let span = call.times.span(period)?;
    let ledger = call.connect()?;
    let (log, bar) = progress::log(&ledger, "reverify", span)?;
    // After the log's end is noted, so that it has every version that the log has.
    let catalogue = ledger.catalogue(|_| true)?;
    let mut output = Output::new();
    let mut different = 0_u64;
    let checked = reverify::run(&log, &catalogue, span, |difference| {
        different += 1;
        let line = if call.json { terminal::json_line(&difference)? } else { safe(difference.in_words()) };
        bar.suspend(|| output.line(&line).and_then(|()| output.flush()))
    })?;
    bar.finish_and_clear();
    output.line(&match call.json {
        true => json!({"checked": checked, "different": different}).to_string(),
        false => format!("Re-simulated {}: {}.", count(checked, "replay"), count(different, "difference")),
    })?;
    output.flush()?;
    Ok(if different == 0 { Exit::Fine } else { Exit::Failed })
}
