//! `ledger session` and `report`.

use std::{io::Write, path::Path};

use serde_json::json;
use umpire_explain::Story;
use umpire_support::LedgerReader;

use super::{connection::Invocation, destination::Destination, ids};
use crate::{
    exit::Exit,
    terminal::{self, safe},
};

pub(super) fn show(call: &Invocation, id: &str) -> anyhow::Result<Exit> {
    let id = ids::parse(id)?;
    let story = Story::new(id, call.connect()?.entry_records(id)?)?;
    let clock = &call.times.clock;
    if call.json {
        terminal::print_json(&story.json(clock.now())?)?;
        return Ok(Exit::Fine);
    }
    let mut lines = vec![story.title()];
    lines.extend(story.facts(clock).iter().map(|(name, text)| format!("  {name:<10} {text}")));
    let signals = story.signals().iter();
    lines.extend(signals.map(|signal| format!("  {:<10} {}: {}", "Signal", signal.name, signal.explanation)));
    lines.extend([String::new(), "Events".to_owned()]);
    lines.extend(story.timeline(clock).map(|(time, text)| format!("  {time}  {text}")));
    lines.iter().try_for_each(|line| terminal::print_wrapped(&safe(line), 13))?;
    Ok(Exit::Fine)
}

pub(super) fn report(call: &Invocation, id: &str, file: &Path) -> anyhow::Result<Exit> {
    let id = ids::parse(id)?;
    let ledger = call.connect()?;
    let story = Story::new(id, ledger.entry_records(id)?)?;
    let catalogue = ledger.catalogue_for(&story)?;
    drop(ledger);
    let page = story.report(&catalogue, &call.times.clock)?;
    let mut destination = Destination::open(file)?;
    let written = destination.write_all(page.as_bytes());
    destination.check(written)?;
    destination.finish(call, json!({"session": id}), &format!("the report on {id}"))
}
