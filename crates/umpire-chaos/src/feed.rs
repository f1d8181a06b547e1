//! A reader that follows the feed through the whole run.

use std::{collections::BTreeMap, io::BufRead, sync::atomic::Ordering};

use anyhow::{Context, ensure};
use serde_json::Value;

use crate::load::{Line, Load, Request};

#[derive(Default)]
pub(crate) struct Feed {
    cursor: String,
    /// A hash of each event, by shard, in the order that they came.
    events: BTreeMap<u64, Vec<u64>>,
}

fn note(events: &mut BTreeMap<u64, Vec<u64>>, event: &Value) -> anyhow::Result<()> {
    use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};
    let shard = event["shard"].as_u64().context("an event has no shard")?;
    events.entry(shard).or_default().push(BuildHasherDefault::<DefaultHasher>::default().hash_one(event));
    Ok(())
}

impl Feed {
    /// Reads until the clients are finishing, and there is no more.
    pub(crate) fn follow(&mut self, load: &Load, token: &str) -> anyhow::Result<()> {
        let line = Line::new(load, 0);
        loop {
            let path = format!("/v1/events?wait=1&cursor={}", self.cursor);
            let page = line.ask(&Request { token, now: None, path: &path, body: None }, &[200])?.body;
            let items = page["items"].as_array().context("a page has no items")?;
            items.iter().try_for_each(|event| note(&mut self.events, event))?;
            page["next"].as_str().context("a page has no cursor")?.clone_into(&mut self.cursor);
            if items.is_empty() && load.finishing.load(Ordering::Relaxed) {
                return Ok(());
            }
        }
    }

    /// Checks that it gave exactly the events of an export, each shard's in order.
    pub(crate) fn check(&self, export: impl BufRead) -> anyhow::Result<()> {
        let mut exported = BTreeMap::new();
        for line in export.lines() {
            note(&mut exported, &serde_json::from_str(&line?)?)?;
        }
        ensure!(self.events == exported, "the feed skipped, repeated or changed an event");
        Ok(())
    }
}
