//! Packs the Bubble levels when the target is WebAssembly. Other targets use the text as it is.

#[path = "src/bubble/packing.rs"]
mod packing;

use std::{env, error::Error, fs, path::Path};

const TABLE: &str = "src/bubble/levels.txt";

fn main() -> Result<(), Box<dyn Error>> {
    println!("cargo::rerun-if-changed={TABLE}");
    if env::var("CARGO_CFG_TARGET_FAMILY").is_ok_and(|family| family.contains("wasm")) {
        let text = fs::read(TABLE)?;
        let packed = packing::pack(&text);
        assert!(packing::unpack(&packed, text.len()) == text, "the packed levels don't unpack to {TABLE}");
        fs::write(Path::new(&env::var("OUT_DIR")?).join("levels.packed"), packed)?;
    }
    Ok(())
}
