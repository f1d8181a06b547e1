//! Scenario fixtures.

use serde_json::{Value, json};

use crate::harness::{
    assert_has,
    cli::{Folder, Run, fixture},
};

fn song() -> Value {
    json!({"game": "rhythm", "setup": {"song": "snack-time", "pet": "grib"}})
}

fn folder_with(steps: Value) -> Folder {
    let folder = Folder::new();
    folder.write("in/story.json", json!({"steps": steps}).to_string());
    folder
}

fn check(steps: Value) -> Run {
    folder_with(steps).run(&["fixtures", "check", "in"])
}

#[test]
fn a_wrong_expectation_is_named_by_step_in_text_json_and_junit() {
    let folder = folder_with(json!([
        {"grant": {"xp": 200}},
        {"start": song(), "play": {"bot": "perfect"}, "expect": {"receipt": {"reward": {"coins": 20}}}},
    ]));
    let difference = "steps[1].receipt.reward.coins: expected 20, found 15";
    folder.run(&["fixtures", "check", "in", "--junit", "out.xml"]).exits(1).prints(difference);
    assert_has(&folder.read("out.xml"), difference);
    let report = folder.run(&["fixtures", "check", "in", "--json"]).exits(1).json();
    assert_eq!(report["fixtures"][0]["differences"][0]["actual"], 15);

    folder.write("double.toml", "rhythm.rainbow.coins = 20");
    folder.run(&["fixtures", "check", "in", "--config", "double.toml"]).exits(0);
}

#[test]
fn the_manuals_example_passes() {
    let manual = include_str!("../../docs/scenarios.md");
    let folder = Folder::new();
    folder.write("example.json", manual.split("```json").nth(1).unwrap().split("```").next().unwrap());
    folder.run(&["fixtures", "check", "example.json"]).exits(0);
}

#[test]
fn nothing_passes_that_was_not_checked() {
    let grant = json!({"coins": 5, "food": {"apple": 1}});
    for (step, complaint) in [
        (json!({"grant": grant}), "no step has one"),
        (json!({"grant": grant, "expect": {}}), "is empty"),
        (json!({"grant": grant, "expect": {"player": {}}}), "some fields"),
        (json!({"grant": grant, "expect": {"player": {"coinz": 5}}}), "no such field"),
        (json!({"grant": grant, "expect": {"player": {"food": {}}}}), "food.apple: expected 0, found 1"),
        (json!({"grant": grant, "expect": {"receipt": {"payment": "paid"}}}), "no such field"),
        (json!({"grant": grant, "expect": {"refused": "frozen"}}), "expected \"frozen\", found null"),
        (
            json!({"spend": {"coins": 5}, "expect": {"player": {"coins": 0}}}),
            "insufficient_funds: the spend takes 5",
        ),
        (
            json!({"start": {"game": "bubble"}, "times": 9, "expect": {"refused": "no_energy"}}),
            "before its last time",
        ),
    ] {
        check(json!([step])).exits(1).prints(complaint);
    }
}

#[test]
fn a_mistake_in_a_scenario_is_named_with_its_step() {
    for (step, cause) in [
        (json!({"grnt": {"coins": 1}}), "unknown field `grnt`"),
        (json!({"grant": {"coins": 1}, "wait": "1h"}), "steps[0]: a step has one action"),
        (json!({"grant": {"food": {"stone": 1}}}), "stone"),
        (json!({"wait": "soon"}), "a length of time such as"),
        (json!({"wait": "2020-01-01T00:00:00Z"}), "it is already 2027-01-15T12:00:00Z"),
        (json!({"wait": "2027-02-01 09:00"}), "is not a moment"),
        (json!({"play": {"bot": "good"}}), "nothing has been started"),
        (json!({"play": {"replay": "gone.json"}}), "gone.json: there is no such file"),
        (json!({"correct": "reverse", "of": "typo"}), "with the name \"typo\""),
        (json!({"start": {"game": "tiles"}}), "add --module"),
        (json!({"config": {"games": {"tiels": {"energy": 5}}}}), "unknown game \"tiels\""),
        (json!({"config": {"energy": {"maximum": 3}}}), "config.energy.maximum: unknown key"),
        (json!({"wait": "1s", "times": 4_000_000_000_u32}), "1 to 10000 steps"),
    ] {
        check(json!([step])).exits(2).complains(cause);
    }
}

#[test]
fn bless_fills_in_a_new_scenario_and_later_mends_only_the_fields_that_it_has() {
    let folder = folder_with(json!([
        {"start": song()},
        {"grant": {"xp": 200}},
        {"note": "kept", "start": song(), "play": {"bot": "good", "claim": 1}},
    ]));
    let before = folder.read("in/story.json");
    let dry =
        folder.run(&["fixtures", "bless", "in", "--dry-run"]).exits(0).prints("would bless in/story.json");
    dry.prints("steps[0] is refused as locked").prints("steps[2] is rejected as score_mismatch");
    assert_eq!(folder.read("in/story.json"), before);

    folder.run(&["fixtures", "bless", "in"]).exits(0).prints("1 blessed");
    folder.run(&["fixtures", "check", "in"]).exits(0);
    folder.run(&["fixtures", "bless", "in"]).exits(0).prints("0 blessed, 1 unchanged");
    let blessed: Value = serde_json::from_str(&folder.read("in/story.json")).unwrap();
    assert_eq!(blessed["steps"][0]["expect"]["refused"], "locked");
    assert_eq!(blessed["steps"][2]["note"], "kept");

    let folder =
        folder_with(json!([{"grant": {"coins": 5}, "expect": {"player": {"coins": 4}}}, {"wait": "1h"}]));
    folder.run(&["fixtures", "bless", "in"]).exits(0).prints("expected 4, found 5");
    let blessed: Value = serde_json::from_str(&folder.read("in/story.json")).unwrap();
    assert_eq!(
        blessed["steps"],
        json!([{"grant": {"coins": 5}, "expect": {"player": {"coins": 5}}}, {"wait": "1h"}])
    );

    let folder = folder_with(json!([{"grant": {"coins": 5}, "expect": {"player": {"coinz": 5}}}]));
    folder.run(&["fixtures", "bless", "in"]).exits(2).complains("can't mend steps[0].player.coinz");
}

#[test]
fn bless_points_out_a_rejected_replay() {
    let folder = Folder::new();
    let mut replay = fixture("wind/rejected-score-mismatch");
    replay["expect"].take();
    folder.write("forged.json", replay.to_string());
    let report = folder.run(&["fixtures", "bless", ".", "--dry-run", "--json"]).exits(0).json();
    assert_eq!(report["rejected"], json!(["./forged.json"]));
    folder.run(&["fixtures", "bless", "."]).exits(0).prints("this play is rejected as score_mismatch");
}

#[test]
fn verify_passes_over_the_scenarios_in_a_folder_but_not_over_a_folder_of_nothing_else() {
    let folder = folder_with(json!([{"wait": "1h"}]));
    folder.run(&["verify", "in"]).exits(2).complains("only scenarios");
    folder.write("in/play.json", fixture("wind/end-complete-all-steady").to_string());
    folder.run(&["verify", "in"]).exits(0).complains("skipped in/story.json");
}
