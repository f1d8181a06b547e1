//! Writes the JavaScript that loads a WebAssembly module: `bindgen MODULE FOLDER`.
//!
//! This does the work of `wasm-bindgen --target web`. Built from our own lock file, it always matches the
//! `wasm-bindgen` in the module, and needs far fewer crates than that program does.

use anyhow::Context;
use wasm_bindgen_cli_support::Bindgen;

fn main() -> anyhow::Result<()> {
    let mut arguments = std::env::args_os().skip(1);
    let (module, folder) = arguments.next().zip(arguments.next()).context("usage: bindgen MODULE FOLDER")?;
    Bindgen::new()
        .input_path(module)
        .out_name("engine")
        .web(true)?
        .typescript(true)
        .omit_default_module_path(true)
        .remove_name_section(true)
        .remove_producers_section(true)
        .generate(folder)
}
