//! `cargo xtask web`: builds the npm package and the arcade, and serves or tests them.

use std::{env::consts::EXE_SUFFIX, fs, path::PathBuf, process::Command};

use anyhow::{Context, ensure};

use crate::{
    install,
    shell::{self, cargo, command, root, target_dir},
    wasm_toolchain::{self, TARGET},
};

const OLDEST_NODE: u32 = 20;

/// Builds the package into `dist`, and the arcade and the example modules into `build`.
pub(crate) fn build() -> anyhow::Result<()> {
    install_packages()?;
    // Its own folder, because the compiler may not be the one that builds everything else.
    let built = target_dir().join("web/cargo");
    // One at a time, or each would get the other's features, and grow.
    for name in ["umpire-web", "dice", "safe"] {
        let arguments = ["build", "--locked", "--package", name, "--profile", "wasm", "--target", TARGET];
        shell::run(wasm_toolchain::cargo(&arguments)?.arg("--target-dir").arg(&built))?;
    }

    let (generated, shipped) = (package().join("client/wasm"), package().join("dist/wasm"));
    for stale in ["client/generated", "client/wasm", "dist", "build"].map(|folder| package().join(folder)) {
        if stale.exists() {
            fs::remove_dir_all(&stale).with_context(|| format!("can't remove {}", stale.display()))?;
        }
    }
    let bindgen =
        ["run", "--locked", "--package", "xtask", "--features", "bindgen", "--bin", "bindgen", "--"];
    shell::run(cargo(&bindgen).arg(built.join(TARGET).join("wasm/umpire_web.wasm")).arg(&generated))?;

    fs::create_dir_all(&shipped)?;
    for file in ["engine.js", "engine_bg.wasm"] {
        fs::copy(generated.join(file), shipped.join(file))?;
    }
    for licence in ["LICENSE-APACHE", "LICENSE-MIT"] {
        fs::copy(root().join(licence), package().join("dist").join(licence))?;
    }
    shell::run(&mut npm(&["run", "--silent", "build"]))?;
    // `umpire-rules new` hands this out, so that the game which studios start from is one that is tested.
    fs::copy(root().join("examples/tiles/tiles.ts"), package().join("dist/rules/tool/tiles.ts.txt"))?;
    for file in ["dice.wasm", "safe.wasm"] {
        fs::copy(built.join(TARGET).join("wasm").join(file), modules().join(file))?;
    }
    eprintln!("Built {}", package().join("dist/index.js").display());
    Ok(())
}

/// Runs the arcade and its service until they are interrupted.
pub(crate) fn serve() -> anyhow::Result<()> {
    build()?;
    install_emoji();
    shell::run(&mut cargo(&["build", "--locked", "--package", "umpire"]))?;
    let script = package().join("build/arcade/serve.js");
    shell::run(command("node", &[]).arg(script).arg(program("umpire")).arg(target_dir().join("web/arcade")))
}

/// Builds the TypeScript, which checks its types, and lints it. The tests' types are checked when they are run.
pub(crate) fn lint() -> anyhow::Result<()> {
    build()?;
    shell::run(&mut npm(&["run", "--silent", "lint"]))
}

/// Tests the package, the arcade and the console in Node, Chromium and Firefox.
pub(crate) fn test() -> anyhow::Result<()> {
    build()?;
    if std::env::var_os("CHROMIUM").is_none() {
        install::programs(&[("chromium", "chromium")])?;
    }
    // Other systems have no `firefox-esr` package, and the tests take their `firefox` instead.
    if std::env::var_os("FIREFOX").is_none() && shell::find("firefox").is_none() {
        install::programs(&[("firefox-esr", "firefox-esr")])?;
    }
    install_engines()?;
    shell::build_for_tests()?;
    shell::run(
        npm(&["test", "--silent"]).env("UMPIRE", program("umpire")).env("PARITY", program("examples/parity")),
    )
}

/// Repeats many more random plays on the other JavaScript engines than `test` has time for.
pub(crate) fn engines() -> anyhow::Result<()> {
    build()?;
    install_engines()?;
    shell::build_for_tests()?;
    let mut test = npm(&["run", "--silent", "test:engines"]);
    shell::run(test.env("UMPIRE", program("umpire")).env("PLAYS", "10000"))
}

/// The shells of Firefox's and Safari's JavaScript engines, unless their variables name others.
fn install_engines() -> anyhow::Result<()> {
    let has_spidermonkey = ["js140", "js128", "js115"].iter().any(|name| shell::find(name).is_some());
    if std::env::var_os("SPIDERMONKEY").is_none() && !has_spidermonkey {
        install::programs(&[("js102", "libmozjs-102-dev")])?;
    }
    if std::env::var_os("JAVASCRIPTCORE").is_none() {
        install::programs(&[("jsc", "libjavascriptcoregtk-4.0-bin")])?;
    }
    Ok(())
}

fn install_packages() -> anyhow::Result<()> {
    install::programs(&[("node", "nodejs"), ("npm", "npm")])?;
    let version = String::from_utf8(command("node", &["--version"]).output()?.stdout)?;
    let major = version.trim_start_matches('v').split('.').next().and_then(|major| major.parse::<u32>().ok());
    ensure!(
        major >= Some(OLDEST_NODE),
        "this is Node {}. Install Node {OLDEST_NODE} or later from nodejs.org, then run this again",
        version.trim()
    );

    let (lock, installed) = (package().join("package-lock.json"), package().join("node_modules/.installed"));
    if fs::read(&installed).ok() != Some(fs::read(&lock)?) {
        shell::run(&mut npm(&["ci", "--include=dev", "--ignore-scripts", "--no-audit", "--no-fund"]))?;
        fs::copy(lock, installed)?;
    }
    Ok(())
}

/// The arcade's pictures are emoji, which a bare Linux has no font for. It is playable without them.
fn install_emoji() {
    let lacking = command("fc-list", &[":charset=1f34e:color=true"])
        .output()
        .is_ok_and(|fonts| fonts.stdout.is_empty());
    if cfg!(target_os = "linux")
        && lacking
        && let Err(error) = install::packages(&["fonts-noto-color-emoji"])
    {
        eprintln!("The arcade has no emoji font: {error}");
    }
}

fn package() -> PathBuf {
    root().join("clients/web")
}

/// The folder of the built example modules.
pub(crate) fn modules() -> PathBuf {
    package().join("build/modules")
}

/// A program of the debug build.
pub(crate) fn program(name: &str) -> PathBuf {
    target_dir().join(format!("debug/{name}{EXE_SUFFIX}"))
}

fn npm(arguments: &[&str]) -> Command {
    let mut npm = command(if cfg!(windows) { "npm.cmd" } else { "npm" }, arguments);
    npm.current_dir(package());
    npm
}
