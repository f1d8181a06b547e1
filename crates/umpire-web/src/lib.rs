//! The games and the verifier as WebAssembly. This crate knows nothing of the ledger, or of the network.
//!
//! Values cross to JavaScript as JSON text, and `clients/web/client` gives them their types. An error is thrown as the text
//! `CODE: DETAIL`.

mod bubble;
mod engine;
mod rhythm;

pub use engine::Engine;
use serde::Serialize;
use umpire_core::{Refusal, Replay, Seed, Submission};
use umpire_games::RULES_VERSION;
use wasm_bindgen::prelude::wasm_bindgen;

/// The verdict on a replay file, in either encoding.
#[wasm_bindgen]
pub fn verify(file: &[u8]) -> Result<String, String> {
    Ok(json(&umpire_core::verify(umpire_games::catalogue(), &read(file)?).map_err(thrown)?))
}

/// The hash of the state in which a replay file ends.
#[wasm_bindgen]
pub fn final_hash(file: &[u8]) -> Result<String, String> {
    Ok(read(file)?.play(umpire_games::catalogue()).map_err(thrown)?.play.state_hash().to_string())
}

/// The compact form of a submission.
#[wasm_bindgen]
pub fn compact_submission(submission: &[u8]) -> Result<Vec<u8>, String> {
    // The built-in games all read a log alike.
    Ok(Submission::read(&umpire_games::wind::MANIFEST, submission).map_err(thrown)?.to_compact())
}

/// The commitment to a hidden seed.
#[wasm_bindgen]
pub fn commitment(hidden_seed: &str) -> Result<String, String> {
    let seed = hidden_seed.parse::<Seed>().map_err(|error| format!("malformed: the seed: {error}"))?;
    Ok(seed.commitment().to_string())
}

/// The newest rules version that this build plays.
#[wasm_bindgen]
pub fn rules_version() -> u32 {
    RULES_VERSION
}

fn read(file: &[u8]) -> Result<Replay, String> {
    Replay::read(umpire_games::catalogue(), file).map_err(thrown)
}

fn thrown(refusal: Refusal) -> String {
    format!("{}: {}", refusal.code, refusal.detail)
}

fn json(value: &impl Serialize) -> String {
    serde_json::to_string(value).expect("every key is a string")
}

/// The key of a seed's stream for one purpose.
#[wasm_bindgen]
pub fn stream_key(seed: &str, purpose: &str) -> Result<Vec<u8>, String> {
    let seed: Seed = seed.parse().map_err(|error| format!("malformed: {error}"))?;
    Ok(umpire_core::Stream::key(&seed, purpose).into())
}

/// The state hash of a module's game, from the text of its state.
#[wasm_bindgen]
pub fn state_hash(state: &str) -> String {
    umpire_core::StateHash::of(state.as_bytes()).to_string()
}
