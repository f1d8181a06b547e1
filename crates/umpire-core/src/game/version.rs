//! A published version of a studio's game.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::{GameId, named_enum};

named_enum!(
    /// What a module is written in.
    Runtime as "runtime" {
        JavaScript = "javascript",
        WebAssembly = "webassembly",
        /// The studio's own program, which `[[runners]]` names.
        Program = "program",
    }
);

/// One published version of one of the studio's own games.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct GameVersion {
    pub game: GameId,
    pub rules: u32,
    /// The BLAKE3 hash of the module's file, in hex.
    pub module: String,
    pub runtime: Runtime,
    /// The size of that file.
    pub bytes: u32,
    /// The facts that a newly dealt game has, apart from `score`. Null if the rules refused the setup that was tried.
    pub facts: Option<Vec<String>>,
}
