//! Project chores, run as `cargo xtask`. Each installs what it needs.

mod bench;
mod chaos;
mod debian;
mod deploy;
mod dist;
mod image;
mod install;
mod lint;
mod nats;
mod sdk_tools;
mod sdks;
mod shell;
mod test;
mod wasm_toolchain;
mod web;

use anyhow::bail;

use crate::test::Length;

const USAGE: &str = "\
Usage: cargo xtask COMMAND

  test     Install what is missing, then run the tests. --long adds the long ones and the linters
  lint     Run every language's formatter, linter and type checker
  bench    Measure Umpire beside its baselines. --only picks parts, and --json prints one object
  chaos    Break a real cluster under load, and check its ledger. --seed N picks the faults, and --help lists the rest
  deploy   Check the files in deploy/ and the CI workflow, and pay for a play in the container image. It needs root
  dist     Build the release archive in target/dist, and run the demo from it
  engines  Play each example module 10,000 times, and compare four JavaScript engines
  sdks     Test the C# and Godot packages against the real binary, or the one that UMPIRE names
  web      Build the npm package and the arcade. --serve runs the arcade, and --test runs their tests";

fn main() -> anyhow::Result<()> {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    let arguments: Vec<&str> = arguments.iter().map(String::as_str).collect();
    match arguments.as_slice() {
        ["test"] => test::run(Length::Sampled),
        ["test", "--long"] => test::run(Length::Whole),
        ["lint"] => lint::run(),
        ["bench", options @ ..] => bench::run(options),
        ["chaos", options @ ..] => chaos::run(options),
        ["deploy"] => deploy::all(),
        ["dist"] => dist::run(),
        ["engines"] => web::engines(),
        ["sdks"] => sdks::run(),
        ["web"] => web::build(),
        ["web", "--serve"] => web::serve(),
        ["web", "--test"] => web::test(),
        [] | ["help" | "--help" | "-h"] => {
            println!("{USAGE}");
            Ok(())
        }
        other => bail!("unknown command `{}`\n\n{USAGE}", other.join(" ")),
    }
}
