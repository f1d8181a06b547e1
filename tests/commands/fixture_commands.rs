//! `fixtures check` and `fixtures bless`, on fixtures spoilt for the purpose.

use serde_json::{Value, json};

use crate::harness::cli::{Folder, fixture};

const QUIT: &str = "rhythm/end-quit-ignores-later-inputs";

fn holding(name: &str, expect: Value) -> Folder {
    let (folder, mut file) = (Folder::new(), fixture(name));
    file["expect"] = expect;
    folder.write("a.json", file.to_string());
    folder
}

#[test]
fn a_changed_expected_score_fails_the_check() {
    let folder = Folder::new();
    let mut file = fixture(QUIT);
    folder.write("in/same.json", file.to_string());
    file["expect"]["outcome"]["score"] = json!(151);
    file["expect"]["outcome"]["tier"] = json!("gold");
    folder.write("in/<a&b>/changed.json", file.to_string());

    let diff = "changed.json\n    outcome.score: expected 151, found 150\n    outcome.tier: expected \"gold\", found null\n";
    let run = folder.run(&["fixtures", "check", "in", "--junit", "out/junit.xml"]);
    run.exits(1).prints(diff).prints("1 passed, 1 failed");
    let junit = folder.read("out/junit.xml");
    for part in [r#"tests="2""#, r#"failures="1""#, "&lt;a&amp;b&gt;/changed.json", "expected 151, found 150"]
    {
        assert!(junit.contains(part), "no {part} in {junit}");
    }
    let report = folder.run(&["fixtures", "check", "--json", "in"]).exits(1).json();
    assert_eq!((&report["passed"], &report["failed"]), (&json!(1), &json!(1)));
    assert_eq!(
        report["fixtures"][0]["differences"][0],
        json!({"field": "outcome.score", "expected": 151, "actual": 150})
    );
}

#[test]
fn only_what_is_given_is_compared() {
    for expect in [
        json!({"status": "verified"}),
        json!({"status": "verified", "reason": null, "outcome": null}),
        json!({"outcome": {"score": 150, "tier": null}}),
        json!({"status": "verified", "detail": "stale", "signals": [{"name": "steady_timing"}]}),
    ] {
        holding(QUIT, expect).run(&["fixtures", "check", "."]).exits(0);
    }
}

#[test]
fn an_expectation_that_is_wrong_or_could_never_fail_fails() {
    let expired = "rhythm/rejected-expired";
    for (name, expect, words) in [
        (QUIT, Value::Null, "it has no `expect`"),
        (QUIT, json!({}), "says nothing"),
        (QUIT, json!({"reason": null, "outcome": {}}), "says nothing"),
        (QUIT, json!({"status": "rejected"}), r#"status: expected "rejected", found "verified""#),
        (QUIT, json!({"outcome": {"scroe": null}}), "outcome.scroe: expected null, but there is no such"),
        (QUIT, json!({"status": "verified", "score": 150}), "score: expected 150, but there is no such"),
        (expired, json!({"status": "rejected"}), r#"reason: expected null, found "expired""#),
        (expired, json!({"reason": "too_early"}), r#"reason: expected "too_early", found "expired""#),
    ] {
        holding(name, expect).run(&["fixtures", "check", "."]).exits(1).prints(words);
    }
}

#[test]
fn an_empty_folder_fails_and_a_missing_one_is_unreadable() {
    let folder = Folder::new();
    folder.run(&["fixtures", "bless", "."]).exits(1).complains("holds no fixtures");
    folder.run(&["fixtures", "check", ".", "--junit", "junit.xml"]).exits(1).complains("holds no fixtures");
    assert!(folder.read("junit.xml").contains(r#"failures="1""#));
    folder.run(&["fixtures", "check", "gone"]).exits(2).complains("gone: there is no such");
}

#[test]
fn an_unreadable_fixture_is_an_error_and_stops_no_other() {
    let folder = holding(QUIT, json!({"status": "passed"}));
    folder.write("b.json", fixture(QUIT).to_string());
    let run = folder.run(&["fixtures", "check", ".", "--junit", ".junit.xml"]).exits(2);
    run.complains("a.json: expect.status: unknown status").prints("1 passed, 0 failed, 1 unreadable");
    assert!(folder.read(".junit.xml").contains(r#"errors="1""#));
}

#[test]
fn bless_records_the_verdict_and_keeps_everything_else() {
    let mut whole = fixture(QUIT);
    whole["bugTracker"] = json!({"Ticket": "QA-7", "weight": 1.0});
    for stale in [Value::Null, json!({"status": "verified"}), json!({"outcome": {"score": 1}}), json!("soon")]
    {
        let (folder, mut file) = (Folder::new(), whole.clone());
        file["expect"] = stale;
        folder.write("a.json", file.to_string());
        folder.run(&["fixtures", "bless", "."]).exits(0).prints("1 blessed");
        assert_eq!(
            serde_json::from_str::<Value>(&folder.read("a.json")).unwrap().to_string(),
            whole.to_string()
        );
        assert_eq!(std::fs::read_dir(folder.path("")).unwrap().count(), 1);
        folder.run(&["fixtures", "check", "."]).exits(0);
    }
}

#[test]
fn bless_says_what_changed_and_touches_no_other_file() {
    let folder = holding(QUIT, json!({"outcome": {"score": 1}}));
    let (same, broken) = (fixture(QUIT).to_string(), "{\"rules\": 1,");
    folder.write("0-broken.json", broken);
    folder.write("same.json", &same);
    let run = folder.run(&["fixtures", "bless", "."]).exits(2).complains("0-broken.json");
    run.prints("outcome.score: expected 1, found 150").prints("1 blessed, 1 unchanged, 1 with errors");
    assert_eq!((folder.read("same.json"), folder.read("0-broken.json")), (same, broken.to_owned()));
    assert_eq!(folder.run(&["fixtures", "bless", "--json", "a.json"]).exits(0).json()["unchanged"], 1);
}

#[cfg(unix)]
#[test]
fn bless_keeps_links_and_permissions() {
    use std::{
        fs,
        os::unix::fs::{PermissionsExt, symlink},
    };

    let folder = holding(QUIT, Value::Null);
    fs::set_permissions(folder.path("a.json"), fs::Permissions::from_mode(0o664)).unwrap();
    symlink("a.json", folder.path("link.json")).unwrap();
    folder.run(&["fixtures", "bless", "link.json"]).exits(0);
    folder.run(&["fixtures", "check", "a.json"]).exits(0);
    assert!(folder.path("link.json").is_symlink());
    assert_eq!(fs::metadata(folder.path("a.json")).unwrap().permissions().mode() & 0o777, 0o664);
}

#[test]
fn attempts_are_compared_one_by_one() {
    let check = |attempts| {
        let folder = holding("bubble/end-quit-keeps-the-score", json!({"outcome": {"attempts": attempts}}));
        folder.run(&["fixtures", "check", "."])
    };
    check(json!([{"end": "quit"}])).exits(0);
    check(json!([{"stars": 3}])).exits(1).prints("outcome.attempts[0].stars: expected 3, found 0");
    check(json!([])).exits(1).prints("outcome.attempts.length: expected 0, found 1");
}

#[test]
fn an_expectation_that_nothing_could_check_does_not_pass_in_silence() {
    let folder = Folder::new();
    let mut file = fixture("wind/end-complete-all-steady");
    file["expect"]["signals"] = json!([{"name": "steady_timing"}]);
    folder.write("a.json", file.to_string());
    folder
        .run(&["fixtures", "check", "."])
        .exits(0)
        .complains("`expect.signals` differs, but is never compared");
    file["expect"]["coins"] = 99_999.into();
    folder.write("a.json", file.to_string());
    folder
        .run(&["fixtures", "check", "."])
        .exits(1)
        .prints("coins: expected 99999, but there is no such field");
}
