//! Small modules that are written against docs/modules.md by hand, and a player for them.

use serde_json::{Value, json};

use crate::harness::{Answer, Client, NOON, Site, cli::Run};

/// Three throws, each of which scores its spot times `POINTS`. `crash` fails in the way that `how` picks.
const DARTS: &str = r#"// umpire-rules 1
const POINTS = 1;
const deeper = (depth) => deeper(depth + 1) + 1;
const crashes = [
  (state) => state.missing.field,
  () => { for (;;) { try { for (;;); } catch {} } },
  () => { for (const hoard = []; ; ) hoard.push(new Uint8Array(1 << 24).fill(1)); },
  () => deeper(0),
  (state) => { state.score = 0.5; },
  () => Math.random() + Date.now(),
];
export default function () {
  const state = { score: 0, darts: 3, bestThrow: 0 };
  return {
    manifest: () => JSON.stringify({ interface: 1, name: "darts", inputs: { throw: { spot: [0, 20] }, crash: { how: [0, 5] } } }),
    init(text) {
      const setup = JSON.parse(text);
      if (setup.board) return "there is only one board";
      return setup.broken ? setup.a.b : false;
    },
    apply(at, verb, [value]) {
      if (verb === 1) return crashes[value](state) === "never";
      state.score += value * POINTS;
      if (value === 13) return "13 is unlucky";
      state.bestThrow = Math.max(state.bestThrow, value);
      return --state.darts === 0;
    },
    tick: () => false,
    outcome: () => JSON.stringify({ score: state.score, completed: state.darts === 0, bestThrow: state.bestThrow }),
    state: () => JSON.stringify(state),
  };
}
"#;

pub(super) fn darts(points: u32) -> String {
    DARTS.replace("POINTS = 1", &format!("POINTS = {points}"))
}

/// A game whose one verb, `go`, runs this code. It has `value` and `setup`, and changes `score`.
pub(super) fn scripted(name: &str, on_init: &str, on_go: &str) -> String {
    format!(
        r#"// umpire-rules 1
export default function () {{
  let score = 0, setup;
  return {{
    manifest: () => JSON.stringify({{ interface: 1, name: "{name}", inputs: {{ go: {{ value: [0, 1e9] }} }} }}),
    init(text) {{ setup = JSON.parse(text); {on_init}; return false; }},
    apply(at, verb, [value]) {{ {on_go}; return false; }},
    tick: () => false,
    outcome: () => JSON.stringify({{ score }}),
    state: () => String(score),
  }};
}}
"#
    )
}

pub(super) fn goes(values: &[u32]) -> Value {
    values.iter().map(|value| json!({"at": 0, "do": "go", "value": value})).collect()
}

/// The game `wasm`, whose outcome is always 7. Its four verbs loop, grow, recurse and trap.
pub(super) fn wasm(extra: &str) -> Vec<u8> {
    let text = |json: &str| format!(r"\{:02x}\00\00\00{}", json.len(), json.replace('"', r"\22"));
    let manifest =
        text(r#"{"interface":1,"name":"wasm","inputs":{"loop":{},"grow":{},"recurse":{},"trap":{}}}"#);
    let outcome = text(r#"{"score":7}"#);
    wat::parse_str(format!(
        r#"(module {extra}
        (memory (export "memory") 1)
        (data (i32.const 16) "{manifest}")
        (data (i32.const 512) "{outcome}")
        (func $deeper (call $deeper))
        (func (export "umpire_manifest") (result i32) (i32.const 16))
        (func (export "umpire_buffer") (param i32) (result i32) (i32.const 1024))
        (func (export "umpire_init") (param i32) (result i32) (i32.const 0))
        (func (export "umpire_apply") (param i32) (param $verb i32) (result i32)
          (if (i32.eq (local.get $verb) (i32.const 0)) (then (loop (memory.fill (i32.const 2048) (i32.const 0) (i32.const 256)) (br 0))))
          (if (i32.eq (local.get $verb) (i32.const 1)) (then (loop (memory.fill (i32.shl (memory.grow (i32.const 256)) (i32.const 16)) (i32.const 1) (i32.const 0x1000000)) (br 0))))
          (if (i32.eq (local.get $verb) (i32.const 2)) (then (call $deeper)))
          (unreachable))
        (func (export "umpire_tick") (result i32) (i32.const 0))
        (func (export "umpire_outcome") (export "umpire_state") (result i32) (i32.const 512))
        (func (export "umpire_message") (result i32) (i32.const 0)))"#
    ))
    .unwrap()
}

pub(super) fn throws(spots: &[u32]) -> Value {
    (1..).zip(spots).map(|(number, spot)| json!({"at": 500 * number, "do": "throw", "spot": spot})).collect()
}

impl Site {
    pub(super) fn publish(&self, module: impl AsRef<[u8]>) -> Run {
        self.folder.write("module", module);
        self.as_sam(&["publish", "module", "--reason", "a test"])
    }
}

impl Client {
    pub(super) fn start_game(&self, game: &str, request_id: &str) -> Answer {
        self.post("/v1/sessions", &json!({"request_id": request_id, "game": game}))
    }

    pub(super) fn hand_in(&self, start: &Value, inputs: Value) -> Value {
        self.at(self.now.unwrap_or(NOON) + 5_000)
            .post("/v1/replays", &json!({"ticket": start["ticket"], "inputs": inputs}))
            .ok()
    }

    pub(super) fn play_darts(&self, request_id: &str, spots: &[u32]) -> Value {
        self.hand_in(&self.start_game("darts", request_id).ok(), throws(spots))
    }
}
