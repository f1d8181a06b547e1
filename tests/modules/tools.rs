//! The testers' commands, on a module's game.

use serde_json::{Value, json};

use super::darts::{darts, scripted, throws};
use crate::harness::cli::{Folder, Run, SEED, UMPIRE};

const TILES: &str = include_str!("../../examples/tiles/tiles.module.js");

/// It scores a point a tick, and is over after `ticks`, or never if that is 0.
const CLOCK: &str = r#"// umpire-rules 1
export default function () {
  let score = 0, end = 0;
  return {
    manifest: () => JSON.stringify({ interface: 1, name: "clock", inputs: { tap: {} }, tick_us: 16666, plays_on: true }),
    init(setup) { end = JSON.parse(setup).ticks; return false; },
    apply: () => false,
    tick: () => ++score === end,
    outcome: () => JSON.stringify({ score }),
    state: () => String(score),
  };
}
"#;

fn folder_with(module: &str) -> Folder {
    let folder = Folder::new();
    folder.write("module.js", module);
    folder
}

#[test]
fn every_tool_works_on_a_modules_game() {
    let folder = folder_with(TILES);
    let run = |arguments: &[&str]| folder.run(&[arguments, &["--module", "module.js"]].concat());
    run(&["deal", "tiles", "--seed", SEED, "--setup", r#"{"size": 3}"#]).exits(0).prints("cells");
    run(&["deal", "--seed", SEED, "--setup", r#"{"size": 9}"#]).exits(2).complains("the size must be 3 or 4");

    let mut replay = run(&["bot", "--seed", SEED, "--skill", "poor", "--trail"]).exits(0).json();
    replay["rules"] = 7.into();
    folder.write("fixtures/play.json", replay.to_string());
    folder.write("play.umpr", run(&["bot", "--seed", SEED, "--skill", "poor", "--compact"]).exits(0).bytes);
    let verdicts =
        run(&["verify", "fixtures", "play.umpr", "--strict-trail", "--json"]).exits(0).json_lines();
    assert_eq!(verdicts[0]["outcome"], verdicts[1]["outcome"]);
    assert!(verdicts[0]["outcome"]["moves"].as_u64() > Some(20));
    run(&["trace", "fixtures/play.json"]).exits(0).prints("slide direction");
    run(&["trace", "fixtures/play.json", "--html", "play.html"]).exits(0);
    assert!(folder.read("play.html").contains("best_tile"));
    folder.run(&["verify", "fixtures"]).exits(2).complains("add --module");

    run(&["fixtures", "bless", "fixtures"]).exits(0).prints("1 blessed");
    run(&["fixtures", "check", "fixtures"]).exits(0).prints("1 passed");
    folder.write("module.js", TILES.replace("state.moves += 1", "state.moves += 2"));
    run(&["fixtures", "check", "fixtures"]).exits(1).prints("outcome.moves");
}

#[test]
fn scenarios_coverage_and_shrink_work_on_a_modules_game() {
    let folder = folder_with(&darts(1));
    let rules = "[{ pay = { tickets = 3 } }, { when = { score = 61 }, pay = { coins = 1 } }]";
    folder.write(
        "umpire.toml",
        format!("assets.tickets.daily_cap = 5\n[games.darts]\nenergy = 4\nrewards = {rules}"),
    );
    let run = |arguments: &[&str]| folder.run(&[arguments, &["--module", "module.js"]].concat());
    let replay =
        json!({"rules": 1, "game": "darts", "seed": SEED, "setup": {}, "inputs": throws(&[5, 20, 7])});
    folder.write("in/play.json", replay.to_string());
    let expect =
        json!({"receipt": {"outcome": {"score": 32}}, "player": {"energy": 42, "assets": {"tickets": 5}}});
    let steps = json!([{"play": {"replay": "play.json"}, "times": 2, "expect": expect}]);
    folder.write("in/cap.json", json!({"steps": steps}).to_string());
    run(&["fixtures", "check", "in/cap.json", "--config", "umpire.toml"]).exits(0);

    run(&["fixtures", "coverage", "in"]).exits(1).prints("throw").complains("in/play.json is not blessed");
    run(&["fixtures", "bless", "in/play.json"]).exits(0);
    let coverage = run(&["fixtures", "coverage", "in", "--config", "umpire.toml"]).exits(1).out;
    let own: Vec<_> = coverage.lines().filter(|line| !line.contains("rejection")).collect();
    let missing =
        ["darts, ending: not completed", "darts, reward: games.darts.rewards[1]", "darts, verb: crash, quit"];
    assert_eq!(own, [&missing[..], &["4 of 12 reached, 8 missing"]].concat());

    let smallest = run(&["shrink", "in/play.json", "--check", "! grep -q 'spot.: 20'"]).exits(0).json();
    assert_eq!(
        (&smallest["inputs"], &smallest["claim"]["score"]),
        (&json!([replay["inputs"][1]]), &json!(20))
    );
}

#[test]
fn a_fault_in_a_built_module_names_the_studios_own_line() {
    let source = include_str!("../../examples/tiles/tiles.ts");
    let line = 1 + source.lines().position(|line| line.contains("state.moves += 1")).unwrap();
    let folder = folder_with(&TILES.replace("state.moves += 1", "state.moves.a.b += 1"));
    let check = folder.run(&["game", "check", "module.js"]).exits(1);
    check.prints(&format!("at tiles.ts:{line}: state.moves.a.b += 1;"));
    let replay = folder.run(&["bot", "--seed", SEED, "--module", "module.js"]).exits(0);
    folder.write("play.json", replay.out);
    folder
        .run(&["trace", "play.json", "--module", "module.js"])
        .exits(0)
        .prints("FAULT")
        .prints("rules_fault");
}

#[test]
fn game_check_passes_a_sound_module_and_finds_an_outcome_that_changes_the_state() {
    let check =
        |module: &str| folder_with(module).run(&["game", "check", "module.js", "--plays", "5", "--json"]);
    let report = check(TILES).exits(0).json();
    assert_eq!(report["facts"], json!(["best_tile", "completed", "moves"]));
    assert!(report["most_work_percent"].as_f64() > Some(0.0));

    let impure = darts(1)
        .replace(", crash: { how: [0, 5] }", "")
        .replace("score: state.score", "score: ++state.score");
    assert_eq!(check(&impure).exits(1).json()["problems"][0]["kind"], "nondeterminism");
}

#[test]
fn ticks_come_before_inputs_and_play_on_until_the_end_or_a_quit() {
    let folder = folder_with(CLOCK);
    let verdict = |ticks: u32, inputs: Value| {
        let context = json!({"started_at": 0, "arrived_at": 10_000});
        let replay = json!({"rules": 1, "game": "clock", "seed": SEED, "setup": {"ticks": ticks}, "inputs": inputs, "context": context});
        folder.write("play.json", replay.to_string());
        let verdict = folder.run(&["verify", "play.json", "--module", "module.js", "--json"]).json();
        json!([verdict["outcome"]["score"], verdict["reason"]])
    };
    let input = |at: u32, verb: &str| json!({"at": at, "do": verb});
    assert_eq!(verdict(120, json!([input(1_999, "tap")])), json!([120, null]));
    assert_eq!(verdict(120, json!([input(2_000, "tap")])), json!([120, "invalid_input"]));
    assert_eq!(verdict(120, json!([input(1_000, "quit")])), json!([60, null]));
    assert_eq!(
        verdict(120, json!([input(1_000, "quit"), input(1_000, "tap")])),
        json!([60, "invalid_input"])
    );
    assert_eq!(verdict(1_200, json!([])), json!([1_200, "too_early"]));
    assert_eq!(verdict(0, json!([input(u32::MAX, "tap")])), json!([360_000, "invalid_input"]));
}

#[test]
fn game_check_ends_on_time_tells_its_progress_and_gives_the_cost_of_a_minute() {
    let endless =
        scripted("heavy", "", "for (let turn = 0; turn < 2e6; turn++) score = (score * 31 + turn) % 9973");
    let folder = folder_with(&endless);
    let check = folder.run(&["game", "check", "module.js", "--plays", "1000000", "--seconds", "12"]).exits(0);
    check.complains("At play ").prints("ms for a minute of play").prints("for lack of time");
}

#[test]
fn a_refusal_by_check_makes_no_fresh_instance() {
    // The realm's own `Math` counts the instances, and the score shows the count.
    let counting = scripted("picky", "Math.random = (Math.random ?? 0) + 1; score = Math.random", "")
        .replace("tick:", r#"check: (at, verb, [value]) => value % 4 ? "no" : undefined, tick:"#);
    let folder = folder_with(&counting);
    for engine in ["node", "embedded"] {
        let mut bot =
            folder.command(UMPIRE, &["bot", "--seed", SEED, "--skill", "poor", "--module", "module.js"]);
        let replay = Run::from(bot.env("UMPIRE_ENGINE", engine).output().unwrap()).exits(0).json();
        assert_eq!((replay["inputs"].as_array().unwrap().len(), &replay["claim"]["score"]), (200, &json!(1)));
    }
}

#[test]
fn looking_at_a_game_after_a_quit_leaves_it_over() {
    let folder = folder_with(CLOCK);
    let claim = json!({"score": 60, "trail": [{"at": 1_000, "score": 60}, {"at": 1_500, "score": 60}]});
    let replay = json!({"rules": 1, "game": "clock", "seed": SEED, "setup": {"ticks": 120}, "inputs": [{"at": 1_000, "do": "quit"}], "claim": claim});
    folder.write("play.json", replay.to_string());
    folder.run(&["verify", "play.json", "--strict-trail", "--module", "module.js"]).exits(0);
    assert!(!folder.run(&["trace", "play.json", "--module", "module.js"]).exits(0).out.contains("plays on"));
}
