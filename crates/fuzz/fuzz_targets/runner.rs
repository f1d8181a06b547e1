//! Nothing that a studio's program answers can panic its host, in publishing a game or in judging a play.
//!
//! This binary is also that program. An input has lines such as `outcome={"score": 1}`, which replace its text for a step.
//! The line `answer=` replaces fields of its answers to plays.

#![no_main]

use std::{
    collections::HashMap,
    env, fs,
    io::{self, BufRead},
    path::{Path, PathBuf},
    process,
    sync::{Arc, LazyLock},
};

use serde_json::{Map, Value, json};
use umpire_core::{Claim, Given, NamedInput, Replay, Ruleset, Seed, Setup};
use umpire_modules::{Engine, Module, Program, Runners};

/// Names the file from which the program reads the present input.
const VARIABLE: &str = "UMPIRE_FUZZ_INPUT";
const USUAL_TEXTS: &str = r#"announce={"games": ["toy"], "build": "1"}
manifest={"interface": 2, "name": "toy", "inputs": {"tap": {"side": [0, 1]}}, "tick_us": 50000, "save": {}, "settles": true}
started={"charges": [], "knows": true}
outcome={"score": 1}
timing={"window_ms": 150, "errors_ms": [-12, 7]}
call={"save": {"best": 1}, "facts": {"first": true}}
state=1
describe=tapped
draw=<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 1 1"/>"#;

static FILE: LazyLock<PathBuf> =
    LazyLock::new(|| env::temp_dir().join(format!("umpire-fuzz-{}", process::id())));
/// Most inputs use it, as starting a program is slow.
static USUAL_GAME: LazyLock<Module> = LazyLock::new(|| {
    fs::write(&*FILE, "").unwrap();
    load().unwrap()
});

libfuzzer_sys::fuzz_target!(init: become_program_if_asked(), |input: &str| check(input));

fn check(input: &str) {
    let usual = USUAL_GAME.clone();
    fs::write(&*FILE, input).unwrap();
    let changes_game = input.contains("announce=") || input.contains("manifest=");
    let Some(module) = (if changes_game { load() } else { Some(usual) }) else { return };

    let seed = Seed::from_number(0);
    let setup = Setup::from_fields(module.manifest().game.clone(), Map::new()).unwrap();
    let inputs = (0..3).map(|turn| NamedInput::new(400 * turn, "tap", [("side", 1)]));
    let mut replay = Replay::new(seed, setup.clone(), inputs.collect());
    replay.claim = Some(Claim::new(1));
    let _ = module.session_rules().map(|rules| rules.open(&seed, &setup, &Given::default()));
    if let Ok(played) = replay.play_for_verdict(&module) {
        drop((played.summary(), played.play.state_hash(), played.play.description(), played.play.drawing()));
    }
    let _ = umpire_core::verify(&umpire_games::catalogue().with(Arc::new(module)), &replay);
}

/// `cargo build` in the repository's root makes the binary that starts programs.
fn load() -> Option<Module> {
    let umpire = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../target/debug/umpire");
    let runners =
        Runners::with_program(umpire.canonicalize().expect("umpire is built"), Some(Engine::Embedded));
    let program = Program {
        command: vec![env::current_exe().unwrap().display().to_string()],
        env: [(VARIABLE.to_owned(), FILE.display().to_string())].into(),
        ..Program::default()
    };
    Module::all_of(&runners.unwrap(), &program, 1).ok()?.pop()
}

fn become_program_if_asked() {
    let Some(file) = env::var_os(VARIABLE) else { return };
    for request in io::stdin().lock().lines() {
        let input = fs::read_to_string(&file).unwrap();
        let texts =
            USUAL_TEXTS.lines().chain(input.lines()).filter_map(|line| line.split_once('=')).collect();
        println!("{}", answer(serde_json::from_str(&request.unwrap()).unwrap(), &texts));
    }
    process::exit(0);
}

fn answer(steps: Vec<Value>, texts: &HashMap<&str, &str>) -> Value {
    let name = |step: &Value| {
        step.as_str().map_or_else(|| step.as_object()?.keys().next().cloned(), |name| Some(name.to_owned()))
    };
    let said = Vec::from_iter(steps.iter().filter_map(|step| texts.get(name(step)?.as_str())));
    // An input of the usual game is five numbers.
    let inputs: usize = steps.iter().filter_map(|step| Some(step["play"].as_array()?.len() / 5)).sum();
    let mut answer =
        json!({"steps": steps.len(), "inputs": inputs, "ticks": 0, "over": false, "texts": said});
    if let Some(changes) = texts.get("answer").filter(|_| inputs > 0) {
        let fields: Map<_, _> = serde_json::from_str(changes).unwrap_or_default();
        fields.into_iter().for_each(|(field, value)| answer[field] = value);
    }
    answer
}
