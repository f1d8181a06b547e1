//! `trace`, as text, as JSON and as a page.

use serde_json::{Value, json};

use crate::harness::cli::{Folder, GAMES, Run, bot, fixture, piped};

fn trace(name: &str, options: &[&str]) -> Run {
    piped(&[&["trace", "-"], options].concat(), fixture(name).to_string()).exits(0)
}

fn page(name: &str, file: &Value) -> String {
    let folder = Folder::new();
    folder.write(name, file.to_string());
    folder.run(&["trace", name, "--html", "page.html"]).exits(0);
    folder.read("page.html")
}

#[test]
fn a_mismatch_is_marked_where_the_trail_first_differs() {
    let timeline = "    1500     100  press lane 3: perfect on note 0 (single at 1500), +0 ms, +100, combo 1
    1570     100  release lane 3
    2310     150  press lane 0: good on note 1 (single at 2250), +60 ms, +50, combo 2
    2310  >>>>>>  the trail first differs here: claimed 200, simulated 150
    2380     150  release lane 0
";
    trace("rhythm/rejected-score-mismatch-with-a-trail", &[]).prints(timeline).prints(
        "   45000     150  the song ends: completed\n\nrejected, score_mismatch: claimed 200, simulated 150",
    );
}

#[test]
fn what_time_alone_brings_is_shown() {
    trace("rhythm/pet-ember-hits-two-seconds-of-notes", &[])
        .prints("Ember hits note 15")
        .prints("Ember has the note");
    trace("rhythm/hold-released-100-ms-before-a-beat", &[]).prints("beat 2 of note 2");
    trace("rhythm/end-failed-by-the-health-bar", &[]).prints("health 0").prints("the song ends: failed");
    trace("wind/end-slipped-keeps-the-tension", &[])
        .prints("push: round 1, +2")
        .prints("push: round 3 slips");
}

#[test]
fn an_invalid_input_is_the_last_input_shown() {
    let steps = trace("rhythm/rejected-invalid-lane", &["--json"]).json()["steps"].take();
    let last = steps.as_array().unwrap().iter().rfind(|step| !step["input"].is_null()).unwrap();
    assert_eq!((&last["input"], &last["invalid"]), (&json!(4), &json!("lane 4 is not within 0 to 3")));
}

#[test]
fn each_inputs_hash_is_the_one_that_a_true_trail_holds() {
    for table in GAMES {
        let file = bot(table, &["--skill", "poor", "--trail"]);
        let steps = piped(&["trace", "--json", "-"], &file.bytes).json()["steps"].take();
        for point in file.json()["claim"]["trail"].as_array().unwrap() {
            let step = steps.as_array().unwrap().iter().rfind(|step| step["at"] == point["at"]).unwrap();
            assert_eq!((&step["score"], &step["hash"]), (&point["score"], &point["hash"]), "{table:?}");
        }
    }
}

#[test]
fn a_rhythm_page_draws_each_press_and_the_signals() {
    let drawn = page("a.json", &fixture("rhythm/pet-grib-window-edges-late"));
    for part in ["Note timing", ": +150 ms", "40 to 50 ms: 1", "50 to 60 ms: 1", "Mean +90.4 ms", "stray at"]
    {
        assert!(drawn.contains(part), "no {part}");
    }
    assert!(page("a.json", &fixture("rhythm/end-completed-with-no-inputs")).contains("No press took a note"));

    let mut steady = bot(("rhythm", r#"{"song": "snack-time", "pet": "grib"}"#), &[]).json();
    let inputs = steady["inputs"].as_array_mut().unwrap();
    inputs.retain(|input| input["do"] == "press");
    // At 100 BPM, notes fall on multiples of 300 ms.
    inputs
        .iter_mut()
        .for_each(|input| input["at"] = json!((input["at"].as_u64().unwrap() + 150) / 300 * 300));
    assert!(page("a.json", &steady).contains("steady_timing"));
}

#[test]
fn a_bubble_page_draws_a_path_for_each_shot() {
    let file = bot(GAMES[1], &["--skill", "good"]).json();
    let shots = file["inputs"].as_array().unwrap().iter().filter(|input| input["do"] == "shoot").count();
    assert!(shots > 0);
    assert_eq!(page("a.json", &file).matches("<polyline").count(), shots);
}

#[test]
fn a_wind_page_sets_the_log_beside_what_was_committed() {
    let drawn = page("a.json", &fixture("wind/rejected-move-mismatch-hides-a-slip"));
    for part in ["move_mismatch", "Round 5", "steady +1", "Committed: push", "a push slips"] {
        assert!(drawn.contains(part), "no {part}");
    }
}

#[test]
fn a_page_is_self_contained_and_keeps_text_as_text() {
    let mut hostile = fixture("wind/end-complete-all-steady");
    hostile["setup"]["watch"] = json!("<script>alert(1)</script>");
    let drawn = page("a&b.json", &hostile);
    assert!(drawn.contains("&lt;script&gt;") && drawn.contains("<title>a&amp;b.json</title>"));
    for drawn in GAMES.map(|table| page("a.json", &bot(table, &[]).json())).into_iter().chain([drawn]) {
        for forbidden in ["<script", "src=", "href=", "url(", "@import"] {
            assert!(!drawn.contains(forbidden), "{forbidden}");
        }
    }
}

#[test]
fn field_case_a_tie_between_landing_cells_goes_to_the_left() {
    let name = "bubble/tie-equidistant-cells-takes-the-smaller-column";
    let steps = trace(name, &["--json"]).json()["steps"].take();
    let expected = json!({"do": "shoot", "struck": [4, 4], "landed": [5, 3], "banked": false, "points": 160});
    for (field, value) in expected.as_object().unwrap() {
        assert_eq!(&steps[1][field], value, "{field}");
    }
    assert_eq!(steps[1]["bubble"], steps[0]["queue"][0]);
    let bubbles = |step: &Value| step["board"].to_string().matches(char::is_alphabetic).count();
    assert_eq!(bubbles(&steps[0]) + 1 - 15 - 4, bubbles(&steps[1]));
    trace(name, &[])
        .prints("lands at [5, 3]; pops 15, drops 4, +160")
        .prints(" 5    .   .   .  [.]  .   .   .   .\n");
}
