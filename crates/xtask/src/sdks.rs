//! `cargo xtask sdks`: builds and tests the C# package, the Godot addon and their examples. Their linters are here too.

use std::{
    env, io,
    path::{self, Path, PathBuf},
    process::{self, Command},
};

use crate::{
    install, sdk_tools,
    shell::{self, command, root, target_dir},
    web,
};

const SOLUTION: &str = "clients/conformance/Conformance.slnx";
const GDSCRIPT: [&str; 4] =
    ["clients/godot", "clients/conformance/godot", "examples/flood/rules", "examples/flood/main.gd"];

/// A program that hosts one game's rules.
pub(crate) struct Runner {
    pub(crate) game: &'static str,
    /// It has only absolute paths, and needs no environment.
    pub(crate) command: Vec<String>,
}

/// Installs .NET and Godot, and builds the runner of each example.
pub(crate) fn example_runners() -> anyhow::Result<[Runner; 2]> {
    build_csharp()?;
    stage_godot()?;
    let runner = |game, program: PathBuf, options: &[&str], file: PathBuf| {
        let (program, file) = (program.display().to_string(), file.display().to_string());
        let words = [&[program.as_str()], options, &[file.as_str()]].concat();
        Runner { game, command: words.into_iter().map(str::to_owned).collect() }
    };
    let flood = pack("flood", &["res://rules/flood.gd"])?;
    Ok([
        runner("gems", sdk_tools::dotnet()?, &[], built().join("dotnet/bin/Gems/release/Gems.dll")),
        runner("flood", sdk_tools::godot()?, &["--headless", "--main-pack"], flood),
    ])
}

/// Tests the binary that `UMPIRE` names, with the npm package as it was last built, or else builds both.
pub(crate) fn run() -> anyhow::Result<()> {
    let given = env::var_os("UMPIRE").map(path::absolute).transpose()?;
    if given.is_none() {
        shell::build_for_tests()?;
    }
    if given.is_none() || !web::modules().exists() {
        web::build()?;
    }
    // An error would be printed after the count, which must be the last line.
    let passed = test(&given.unwrap_or_else(|| web::program("umpire")))?;
    process::exit(i32::from(!passed))
}

/// Gives whether every test passed. The npm package must have been built.
pub(crate) fn test(umpire: &Path) -> anyhow::Result<bool> {
    let mut tests = command("node", &["clients/conformance/build/harness/main.js"]);
    for Runner { game, command } in example_runners()? {
        tests.env(format!("RUNNER_{}", game.to_uppercase()), command.join("\n"));
    }
    let games = ["trial", "fickle", "careless"].map(|game| format!("res://conformance/rules/{game}.gd"));
    pack("conformance", &games.each_ref().map(String::as_str))?;
    sdk_tools::mono()?;
    build_typescript()?;
    tests.env("UMPIRE", umpire).env("TOOLS", sdk_tools::folder()).env("BUILT", built());
    Ok(tests.status()?.success())
}

/// Runs each language's formatter, linter and type checker. The npm package must have been built.
pub(crate) fn lint() -> anyhow::Result<()> {
    build_csharp()?;
    // Without its last slash, a folder matches no file, and the check passes.
    let folders = ["clients/csharp/", "clients/conformance/", "examples/gems/"];
    let format = ["format", "whitespace", "--folder", "--verify-no-changes", "--include"];
    shell::run(command(sdk_tools::dotnet()?, &format).args(folders))?;

    let gdlint = install::from_pypi("gdlint", "gdtoolkit==4.5.0")?;
    shell::run(&mut command(&gdlint, &GDSCRIPT))?;
    shell::run(command(gdlint.with_file_name("gdformat"), &["--check"]).args(GDSCRIPT))?;
    stage_godot()?;
    shell::run(godot()?.args(["--script", "conformance/check_scripts.gd"]))?;

    build_typescript()?;
    shell::run(&mut npm(&["run", "--silent", "lint"]))
}

fn built() -> PathBuf {
    target_dir().join("sdks")
}

/// The compiler's warnings and its analysers' are errors.
fn build_csharp() -> anyhow::Result<()> {
    let strict = ["-warnaserror", "-p:EnableNETAnalyzers=true", "-p:AnalysisLevel=10-recommended"];
    let mut build = command(sdk_tools::dotnet()?, &["build", SOLUTION, "-c", "Release", "-v", "quiet"]);
    // Standard output is left for whatever the caller prints, such as a benchmark's JSON.
    shell::run(build.args(strict).arg("--artifacts-path").arg(built().join("dotnet")).stdout(io::stderr()))
}

/// Copies the example and the conformance scripts into one project, so that Godot writes nothing among the sources.
fn stage_godot() -> anyhow::Result<()> {
    let project = shell::empty_folder(built().join("godot"))?;
    for (from, to) in [
        ("examples/flood/.", ""),
        ("clients/conformance/godot", "conformance"),
        ("clients/conformance/godot/strict.cfg", "override.cfg"),
    ] {
        shell::run(command("cp", &["-RL", from]).arg(project.join(to)))?;
    }
    shell::run(godot()?.args(["--quiet", "--import"]))
}

fn pack(name: &str, rules: &[&str]) -> anyhow::Result<PathBuf> {
    let pack = built().join(format!("{name}.pck"));
    shell::run(godot()?.args(["--script", "addons/umpire/runner/pack.gd", "--"]).arg(&pack).args(rules))?;
    Ok(pack)
}

fn godot() -> anyhow::Result<Command> {
    let mut godot = command(sdk_tools::godot()?, &["--headless", "--no-header", "--path"]);
    godot.arg(built().join("godot"));
    Ok(godot)
}

fn build_typescript() -> anyhow::Result<()> {
    // This only links the npm package.
    shell::run(&mut npm(&["install", "--silent", "--offline", "--no-package-lock", "--ignore-scripts"]))?;
    shell::run(&mut npm(&["run", "--silent", "build"]))
}

fn npm(arguments: &[&str]) -> Command {
    let mut npm = command("npm", arguments);
    npm.current_dir(root().join("clients/conformance"));
    npm
}
