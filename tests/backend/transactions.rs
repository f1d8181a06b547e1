//! Taking and giving in one event, and reversing it.

use serde_json::{Value, json};
use umpire_api::Role;

use crate::harness::{Answer, Mode, Site, assert_has, at_once};

fn shop(mode: Mode) -> Site {
    let site = Site::new(mode).config("[assets.gems]\n[assets.hat]\nmax = 1").start();
    site.transfer("grants", "ada", "welcome", json!({"coins": 100, "assets": {"gems": 10}})).ok();
    site
}

fn buy(site: &Site, request_id: &str, take: Value, give: Value) -> Answer {
    site.transfer("transactions", "ada", request_id, json!({"take": take, "give": give}))
}

#[test]
fn a_purchase_happens_whole_and_once_or_not_at_all() {
    for mode in [Mode::Alone, Mode::Split] {
        let site = shop(mode);
        let hat =
            || buy(&site, "order-1", json!({"coins": 60}), json!({"assets": {"hat": 1}, "coins": 5})).ok();
        let answers = at_once(4, |_| hat());
        assert_eq!(answers.iter().filter(|answer| answer["repeat"] == false).count(), 1);
        assert!(
            answers.iter().all(|answer| answer["id"] == answers[0]["id"] && answer["player"]["coins"] == 45)
        );

        let heads = site.heads();
        buy(&site, "order-1", json!({"coins": 59}), json!({"assets": {"hat": 1}})).refused(409, "conflict");
        buy(&site, "welcome", json!({"coins": 1}), Value::Null).refused(409, "conflict");
        buy(&site, "order-2", json!({"coins": 1}), json!({"assets": {"hat": 1}})).refused(409, "overflow");
        buy(&site, "order-2", json!({"coins": 46}), json!({"coins": 500})).refused(409, "insufficient_funds");
        buy(&site, "order-2", json!({"coins": 1}), json!({"pets": ["grib"]})).refused(409, "conflict");
        buy(&site, "order-2", json!({"xp": 1}), json!({"coins": 1})).refused(400, "malformed");
        assert_has(
            &buy(&site, "order-2", json!({"conis": 1}), json!({"coins": 1})).refused(400, "malformed"),
            "conis",
        );
        buy(&site, "order-2", json!({}), json!({})).refused(400, "malformed");
        assert_eq!(site.heads(), heads);

        assert_eq!(site.events("ada", "transacted").len(), 1);
        site.as_sam(&["history", "ada"]).exits(0).prints("transaction: -55 coins, 1 hat");
        site.as_sam(&["session", answers[0]["id"].as_str().unwrap()]).exits(0).prints("order-1");
        assert_eq!(site.as_sam(&["stats", "--json"]).exits(0).json()["total"]["coins"], 45);
        site.audits_clean();
    }
}

#[test]
fn a_backend_reverses_its_own_transaction_with_its_items_and_no_other() {
    let mut site = shop(Mode::Alone);
    let give = json!({"assets": {"hat": 1}, "pets": ["luxe"], "watches": ["classic"]});
    let bundle = |site: &Site| buy(site, "order-1", json!({"assets": {"gems": 4}}), give.clone()).ok();
    let before = site.player("ada").standing();
    let bought = bundle(&site);
    let owned = |player: &Value| json!([player["assets"], player["pets"], player["watches"]]);
    assert_ne!(bought["player"]["pets"], before["pets"]);

    let chargeback = json!({"correction": "reverse", "reason": "a chargeback"});
    let path = |id: &Value| format!("/v1/sessions/{}/corrections", id.as_str().unwrap());
    site.client("another-backend", Role::Backend)
        .post(&path(&bought["id"]), &chargeback)
        .refused(403, "forbidden");
    let backend = site.staff(Role::Backend);
    backend.post(&path(&site.events("ada", "granted")[0]["session"]), &chargeback).refused(403, "forbidden");
    backend.post(&path(&bought["id"]), &chargeback).ok();
    backend.post(&path(&bought["id"]), &chargeback).refused(409, "conflict");

    site.restart();
    assert_eq!(owned(&site.player("ada").standing()), owned(&before));
    let again = bundle(&site);
    assert_eq!([&again["repeat"], &again["reversed"]], [true, true]);
    site.as_sam(&["reinstate", bought["id"].as_str().unwrap(), "--reason", "the bank agreed"]).exits(0);
    assert_eq!(owned(&site.player("ada").standing()), owned(&bought["player"]));
    site.audits_clean();
}
