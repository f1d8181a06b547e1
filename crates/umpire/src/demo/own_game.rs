//! A studio's own game for the demo: the sliding-tile puzzle of `examples/tiles`, and what it pays.

use serde_json::json;
use umpire_api::{Bytes, PublishQuery, Role};
use umpire_economy::Config;
use umpire_modules::Module;

use crate::embedded::Embedded;

pub(super) const BOARD: &str = "weekly";
const MODULE: &[u8] = include_bytes!("../../../../examples/tiles/tiles.module.js");

/// The default economy, with a ticket for each 50 points of the puzzle, and a weekly board of it.
pub(super) fn economy() -> anyhow::Result<Config> {
    let rule = json!({"per": {"score": 50}, "pay": {"tickets": 1}});
    let prizes = json!([{"top": 1, "pay": {"tickets": 100}}, {"top": 3, "pay": {"tickets": 20}}]);
    Ok(serde_json::from_value(json!({
        "assets": {"tickets": {}},
        "games": {"tiles": {"rewards": [rule]}},
        "boards": {BOARD: {"game": "tiles", "rank_by": ["score"], "period": "week", "prizes": prizes}},
    }))?)
}

/// Publishes the puzzle, and fetches it back as a game client would.
pub(super) fn publish(service: &Embedded) -> anyhow::Result<Module> {
    let admin = service.client(&"studio".parse()?, Role::Admin);
    let query = PublishQuery { reason: "demo".to_owned(), setup: None, runner: None };
    let published = admin.publish(&query, &Bytes(MODULE.to_vec()))?;
    crate::ledger::fetch_module(&admin, None, &published.version)
}
