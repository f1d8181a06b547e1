//! Grants, spends and imports.

use serde_json::json;
use umpire_core::{Code, MAX_AMOUNT};

use crate::story::*;

#[test]
fn a_spend_never_overdraws_and_is_refused_whole() {
    let mut ann = given(json!({"coins": 10, "cash_cents": 10, "food": {"apple": 1}}));
    for spend in [
        json!({"coins": 11}),
        json!({"coins": 1, "cash_cents": 11}),
        json!({"coins": 1, "energy": 51}),
        json!({"coins": 1, "food": {"apple": 2}}),
        json!({"coins": 1, "food": {"apple": 1, "Apple": 1}}),
    ] {
        refused(ann.spend(spend), Code::InsufficientFunds);
    }
    ann.spend(json!({"coins": 10, "cash_cents": 10, "energy": 50, "food": {"apple": 1}})).unwrap();
    ann.then(json!({"coins": 0, "cash_cents": 0, "energy": 0, "food": {}}));
}

#[test]
fn field_case_money_never_wraps() {
    let mut ann = given(json!({"coins": 2_147_483_647}));
    ann.grant(json!({"coins": 15})).unwrap();
    ann.then(json!({"coins": 2_147_483_662_i64}));

    for field in ["coins", "cash_cents", "xp", "energy", "completions"] {
        let mut ann = given(json!({field: MAX_AMOUNT - if field == "energy" { 50 } else { 0 }}));
        refused(ann.grant(json!({field: 15, "food": {"apple": 1}})), Code::Overflow);
        refused(ann.grant(json!({field: u64::MAX})), Code::Overflow);
        ann.then(json!({field: MAX_AMOUNT, "food": {}}));
    }
    let mut ann = given(json!({"food": {"apple": MAX_AMOUNT}}));
    refused(ann.grant(json!({"food": {"apple": 15}})), Code::Overflow);
}

#[test]
fn a_request_id_is_remembered_for_good() {
    let (mut ann, gift) = (given(json!({})), json!({"request_id": "gift", "coins": 5}));
    let first = ann.grant(gift.clone()).unwrap();
    ann.now += 4_000 * DAY;
    assert_eq!(ann.grant(json!({"request_id": "gift", "coins": 5, "xp": 0})), Ok(first));
    refused(ann.grant(json!({"request_id": "gift", "coins": 6})), Code::Conflict);
    refused(ann.spend(gift), Code::Conflict);
    ann.then(json!({"coins": 5}));
}

#[test]
fn an_import_is_cleared_and_unpaid() {
    let mut ann = given(json!({"stars": {"1": 2, "3": 1}, "completions": 10, "pets": ["luxe", "ember"]}));
    ann.then_events(&["granted", "unlocked", "unlocked"]);
    ann.then(json!({"coins": 0, "open_level": 4, "stars": {"1": 2, "3": 1},
        "pets": ["munchlet", "grib", "plompo", "ember", "luxe"]}));
    ann.play(&bubble(&[(1, "won", 1), (3, "won", 1)]));
    ann.then(json!({"coins": 10}));
    ann.play(&bubble(&[(2, "won", 1)]));
    ann.then(json!({"coins": 20}));
}

#[test]
fn a_bad_transfer_is_refused_with_its_cause() {
    let mut ann = given(json!({"xp": 5}));
    for (grant, cause) in [
        (json!({"coins": 0}), "no amount"),
        (json!({"coins": 1, "reason": ""}), "`reason` is empty"),
        (json!({"coins": 1, "request_id": "x".repeat(129)}), "`request_id` has 129 characters"),
        (json!({"food": {"gems": 1}}), "unknown food \"gems\""),
        (json!({"watches": ["sundial"]}), "unknown watch \"sundial\""),
        (json!({"stars": {"1": 4}}), "4 on level 1"),
        (json!({"stars": {"1001": 1}}), "level 1001"),
    ] {
        let refusal = refused(ann.grant(grant), Code::Malformed);
        assert!(refusal.detail.contains(cause), "{refusal}");
    }
    refused(ann.spend(json!({"xp": 1})), Code::Malformed);
}
