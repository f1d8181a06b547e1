//! A gateway of this release, in a cluster whose shards have been upgraded.

use futures_util::StreamExt;
use serde_json::{Value, json};

use crate::harness::{Mode, Site, eventually};

/// `UMPM`, the version, and "not deflated".
const ENVELOPE: &[u8] = b"UMPM\x02\x00";

#[test]
fn a_gateway_reads_a_reply_that_has_gained_fields() {
    let mut site = Site::new(Mode::Split).start();
    let ada = site.veteran("ada");
    let today = ada.client.get("/v1/me").ok();
    let ledger: Value = serde_json::from_str(&site.folder.read("data/ledger.json")).unwrap();
    site.servers[2].stop();

    let mut later = today.clone();
    later["coins"] = 77.into();
    later["gems"] = json!({"red": [1, 2]});
    let expected = later.clone();
    let runtime = tokio::runtime::Runtime::new().unwrap();
    let nats = runtime.block_on(async_nats::connect(site.nats.as_ref().unwrap().url())).unwrap();
    let subject = format!("umpire.{}.shard.0", ledger["ledger"].as_str().unwrap());
    runtime.spawn(async move {
        let mut calls = nats.subscribe(subject).await.unwrap();
        while let Some(call) = calls.next().await {
            let (name, _): (String, serde::de::IgnoredAny) =
                rmp_serde::from_slice(call.payload.strip_prefix(ENVELOPE).unwrap()).unwrap();
            let reply = if name == "GetPlayer" { later.clone() } else { json!({"load": 0.5}) };
            let reply = [ENVELOPE, &rmp_serde::to_vec_named(&json!({"Ok": reply})).unwrap()].concat();
            nats.publish(call.reply.unwrap(), reply.into()).await.unwrap();
        }
    });

    let read = eventually(|| match ada.client.once("GET", "/v1/me", &[])? {
        answer if answer.status == 503 => Err(answer.text()),
        answer => Ok(answer.ok()),
    });
    assert_eq!(read, expected);
}
