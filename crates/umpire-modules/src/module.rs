//! A module's file, as a ruleset.

use std::sync::Arc;

use umpire_core::{Manifest, Play, Ruleset, Runtime, Seed, Setup, SetupError, text};

use crate::{
    MAX_MODULE_BYTES, ModulePlay,
    instance::{Fault, Program},
    javascript::Script,
    manifest::Description,
    play::Rules,
    webassembly::Compiled,
};

const WASM_MAGIC: &[u8] = b"\0asm";
const SCRIPT_MARK: &str = "// umpire-rules ";

/// Why a file can't be used as a module.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub struct BadModule(String);

impl From<Fault> for BadModule {
    fn from(Fault(cause): Fault) -> Self {
        Self(cause)
    }
}

/// One version of a studio's game. It is cheap to clone.
#[derive(Clone)]
pub struct Module {
    rules: Arc<Rules>,
    runtime: Runtime,
}

impl Module {
    /// Reads a module, and runs it as far as its manifest. `rules` is the version that it is to be.
    pub fn load(file: &[u8], rules: u32) -> Result<Self, BadModule> {
        if file.len() > MAX_MODULE_BYTES {
            return Err(BadModule("a module has at most 1 MiB, and this has more".to_owned()));
        }
        let (runtime, program): (_, Box<dyn Program>) = if file.starts_with(WASM_MAGIC) {
            (Runtime::WebAssembly, Box::new(Compiled::new(file)?))
        } else {
            let script = text::decode(file).ok().filter(|text| text.starts_with(SCRIPT_MARK));
            let advice = "it is not a module: make one of a .ts or .js file with `npx umpire-rules build`";
            (Runtime::JavaScript, Box::new(Script::new(&script.ok_or(BadModule(advice.to_owned()))?)))
        };
        let manifest = program.instantiate(&[0; 32])?.manifest()?;
        let description = Description::read(&manifest, rules)
            .map_err(|problem| BadModule(format!("its manifest: {problem}")))?;
        Ok(Self { rules: Arc::new(Rules { program, description }), runtime })
    }

    /// The name that a module's file is kept under: its BLAKE3 hash, in hex.
    pub fn hash_of(file: &[u8]) -> String {
        blake3::hash(file).to_hex().to_string()
    }

    pub fn runtime(&self) -> Runtime {
        self.runtime
    }

    /// Begins a play, unless the rules refuse the setup. If they fail instead, the play has the fault.
    pub fn begin(&self, seed: &Seed, setup: &Setup) -> Result<ModulePlay, SetupError> {
        ModulePlay::begin(self.rules.clone(), seed, setup.json())
    }

    /// Checks that a game can be dealt and has an outcome. Returns the names of its facts, apart from `score`, or None
    /// if the rules refuse this setup.
    pub fn try_out(&self, setup: &Setup) -> Result<Option<Vec<String>>, BadModule> {
        let Ok(play) = self.begin(&Seed::from_number(0), setup) else { return Ok(None) };
        let outcome = play.outcome();
        match play.fault() {
            Some(fault) => Err(BadModule(format!("with the setup {}, {fault}", serde_json::json!(setup)))),
            None => Ok(Some(outcome.others().map(|(name, _)| name.to_owned()).collect())),
        }
    }
}

impl Ruleset for Module {
    fn manifest(&self) -> &Manifest {
        &self.rules.description.manifest
    }

    fn deal(&self, seed: &Seed, setup: &Setup) -> Result<Box<dyn Play>, SetupError> {
        Ok(Box::new(self.begin(seed, setup)?))
    }
}
