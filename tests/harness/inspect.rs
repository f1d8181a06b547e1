//! What tests ask of a running ledger, through the staff's routes.

use std::collections::BTreeSet;

use serde_json::{Value, json};
use umpire_api::Role;

use super::{Answer, Client, Site, eventually, player_path};

impl Site {
    fn shard_paths(&self) -> Vec<String> {
        let shards = self.staff(Role::Admin).get("/v1/ledger").ok()["shards"].as_u64().unwrap();
        (0..shards).map(|shard| format!("/v1/shards/{shard}")).collect()
    }

    /// The hash of each shard's chain, which any new event changes.
    #[track_caller]
    pub(crate) fn heads(&self) -> Vec<Value> {
        let admin = self.staff(Role::Admin);
        self.shard_paths().iter().map(|shard| admin.get(shard).ok()["hash"].take()).collect()
    }

    #[track_caller]
    pub(crate) fn audits_clean(&self) {
        let admin = self.staff(Role::Admin);
        for shard in self.shard_paths() {
            admin.post(&format!("{shard}/jobs"), &json!({"kind": "audit"})).ok();
            let job = eventually(|| match admin.get(&shard).ok()["job"].take() {
                job if job["report"].is_null() && job["error"].is_null() => Err(job.to_string()),
                job => Ok(job),
            });
            assert_eq!(job["report"]["faults"], json!([]), "{job}");
        }
    }

    /// A player's events of one kind, newest first.
    #[track_caller]
    pub(crate) fn events(&self, player: &str, kind: &str) -> Vec<Value> {
        let (admin, mut events, mut query) = (self.staff(Role::Admin), Vec::new(), String::new());
        loop {
            let page = admin.get(&format!("{}/events{query}", player_path(player))).ok();
            events.extend(
                page["items"].as_array().unwrap().iter().filter(|event| event["kind"] == kind).cloned(),
            );
            let Some(next) = page["next"].as_u64() else { return events };
            query = format!("?cursor={next}");
        }
    }

    /// A player's coins, as the backend sees them.
    #[track_caller]
    pub(crate) fn coins_of(&self, player: &str) -> Value {
        self.staff(Role::Backend).get(&player_path(player)).ok()["coins"].take()
    }

    /// Sends one of `grants` or `spends` as the studio's backend.
    #[track_caller]
    pub(crate) fn transfer(&self, kind: &str, player: &str, request_id: &str, mut amounts: Value) -> Answer {
        (amounts["request_id"], amounts["reason"]) = (request_id.into(), "a test".into());
        self.staff(Role::Backend).post(&format!("{}/{kind}", player_path(player)), &amounts)
    }
}

impl Client {
    /// Every route in the service's OpenAPI document, as `METHOD /path/{parameter}`.
    pub(crate) fn routes(&self) -> BTreeSet<String> {
        let document = self.get("/openapi.json").ok();
        let paths = document["paths"].as_object().unwrap().iter();
        paths
            .flat_map(|(path, item)| {
                item.as_object()
                    .unwrap()
                    .keys()
                    .map(move |method| format!("{} {path}", method.to_uppercase()))
            })
            .collect()
    }

    /// The value of a series, named as `/metrics` prints it.
    pub(crate) fn metric(&self, series: &str) -> Option<f64> {
        let text = self.get("/metrics").text();
        text.lines().find_map(|line| line.strip_prefix(series)?.strip_prefix(' ')?.parse().ok())
    }

    /// Waits until `/readyz` answers with this status.
    #[track_caller]
    pub(crate) fn readiness(&self, status: u16) -> Answer {
        eventually(|| match self.once("GET", "/readyz", &[])? {
            answer if answer.status == status => Ok(answer),
            answer => Err(answer.text()),
        })
    }
}
