//! Builds deploy/Dockerfile with podman, and has the tutorial's game published and paid for in a container.
//!
//! Nothing is pulled from a registry. A Debian made by debootstrap stands in for the base image, and a binary built on
//! this machine stands in for the first stage.

use std::{
    env,
    ffi::OsString,
    fs,
    path::{Path, PathBuf},
    process::Command,
    thread,
    time::Duration,
};

use anyhow::{Context, ensure};

use crate::{
    debian, install,
    shell::{self, cargo, command, root, target_dir},
};

const SUITE: &str = "trixie";
const BASE: &str = "localhost/base";
/// The name of the image, its container and its volume.
const NAME: &str = "umpire";
const DATA: &str = "/var/lib/umpire";
/// Podman's defaults are above the hard limits of some machines, where no container would start.
const LIMITS: [&str; 2] = ["--ulimit=nofile=8192:8192", "--ulimit=nproc=4096:4096"];
/// Podman needs to be told which images to trust. These are the ones that are made here.
const POLICY: &str = r#"{"default": [{"type": "reject"}], "transports": {
    "tarball": {"": [{"type": "insecureAcceptAnything"}]},
    "containers-storage": {"": [{"type": "insecureAcceptAnything"}]}}}"#;
/// The npm package's tests check that this is what the tutorial builds.
const MODULE: &str = "examples/tiles/tiles.module.js";
/// The bot's score varies, so this pays the same for any play.
const CONFIG: &str = "[assets.tickets]\n[[games.tiles.rewards]]\npay = { tickets = 7 }\n";
const REWARD: &str = "7 tickets";

pub(crate) fn check() -> anyhow::Result<()> {
    let user = shell::read(&mut command("id", &["-u"]))?;
    ensure!(user.trim() == "0", "only root can make the image's base, so run this again as root");
    shell::run(&mut cargo(&["build", "--locked", "--release", "--package", "umpire"]))?;
    let podman = Podman::install()?;
    check_context(&podman)?;
    import_base(&podman)?;
    build(&podman)?;

    // A run that was interrupted may have left its container.
    clean(&podman)?;
    let played = play(&podman);
    if played.is_err() {
        // There is no log if the container was never made, and the first error is the one to report.
        let _ = podman.run(&["logs", NAME]);
    }
    let cleaned = clean(&podman);
    played.and(cleaned)
}

/// The first stage isn't run, so this checks that .dockerignore lets in all that it would read.
fn check_context(podman: &Podman) -> anyhow::Result<()> {
    let context = shell::empty_folder(folder().join("context"))?;
    let file = folder().join("context.Dockerfile");
    fs::write(&file, "FROM scratch\nCOPY . .\n")?;
    let mut copy = podman.command(&["build", &podman.policy, "--quiet", "--file"]);
    shell::run(copy.arg(file).arg("--output").arg(&context).arg("."))?;

    // With `--locked`, this fails if a member of the workspace is missing.
    shell::read(cargo(&["tree", "--locked", "--package", "umpire"]).current_dir(&context))?;

    // Cargo lists every file that went into the binary, including those that macros and build scripts read.
    let listed = fs::read_to_string(target_dir().join("release/umpire.d"))?;
    let listed = listed.replace("\\ ", " ");
    let prefix = format!(" {}/", root().display());
    let inputs: Vec<_> = listed.trim_end().split(&prefix).skip(1).collect();
    ensure!(!inputs.is_empty(), "cargo lists no source of umpire");
    let missing: Vec<_> = inputs.iter().filter(|input| !context.join(input).exists()).collect();
    ensure!(missing.is_empty(), ".dockerignore leaves out files that the build reads: {missing:?}");
    Ok(())
}

/// Makes the base once, and keeps it in podman's storage.
fn import_base(podman: &Podman) -> anyhow::Result<()> {
    if podman.command(&["image", "exists", BASE]).status()?.success() {
        return Ok(());
    }
    install::programs(&[("debootstrap", "debootstrap")])?;
    let system = shell::empty_folder(folder().join(SUITE))?;
    let archive = folder().join("base.tar");
    shell::run(command("debootstrap", &["--variant=minbase", SUITE]).arg(&system).arg(debian::mirror()?))?;
    shell::run(command("tar", &["-cf"]).arg(&archive).arg("-C").arg(&system).arg("."))?;
    shell::run(podman.command(&["import", &podman.policy, "--quiet"]).arg(&archive).arg(BASE))?;
    fs::remove_file(archive)?;
    Ok(fs::remove_dir_all(system)?)
}

fn build(podman: &Podman) -> anyhow::Result<()> {
    let stage = folder().join("stage");
    let release = shell::empty_folder(stage.join("source/target/release"))?;
    fs::copy(target_dir().join("release/umpire"), release.join("umpire"))?;

    let mut build = podman.command(&["build", &podman.policy, "--file=deploy/Dockerfile", "--tag", NAME]);
    build.arg(format!("--build-context=build={}", stage.display()));
    build.arg(format!("--build-context=debian:{SUITE}-slim=container-image://{BASE}"));
    // Podman's own format has no health check.
    build.arg("--format=docker");
    // Apt then reaches the mirror as this machine does.
    build.arg("--network=host");
    shell::run(build.args(LIMITS).args(["--pull=never", "."]))
}

fn play(podman: &Podman) -> anyhow::Result<()> {
    let game = shell::empty_folder(folder().join("game"))?;
    fs::copy(root().join(MODULE), game.join("tiles.module.js"))?;
    fs::write(game.join("umpire.toml"), CONFIG)?;

    start(podman, &game)?;
    podman.exec(&["umpire", "ledger", "publish", "/game/tiles.module.js", "--reason", "a check"])?;
    let receipt = podman.exec(&["umpire", "game", "play", "tiles", "--data", DATA, "--player", "ada"])?;
    ensure!(receipt.contains(&format!("paid: {REWARD}")), "the play wasn't paid:\n{receipt}");
    check_processes(podman)?;
    stop(podman)?;

    podman.run(&["rm", NAME])?;
    start(podman, &game)?;
    let player = podman.exec(&["umpire", "ledger", "player", "ada"])?;
    ensure!(player.contains(REWARD), "a new container lost the wallet:\n{player}");
    stop(podman)
}

/// Starts the image's own command, and waits for its own health check to pass.
fn start(podman: &Podman, game: &Path) -> anyhow::Result<()> {
    let mut run = podman.command(&["run", "--detach", "--pull=never", "--name", NAME]);
    // The image listens on every address, and this leaves it none but its own loopback.
    run.arg("--network=none");
    // compose.yaml restricts its containers in the same ways.
    run.args(["--read-only", "--read-only-tmpfs=false", "--tmpfs=/tmp"]);
    run.args(["--cap-drop=ALL", "--security-opt=no-new-privileges"]);
    run.arg(format!("--volume={NAME}:{DATA}"));
    run.arg(format!("--volume={}:/game:ro", game.display()));
    run.arg("--env=UMPIRE_CONFIG=/game/umpire.toml");
    // On the main port, `/metrics` would need a token.
    run.arg("--env=UMPIRE_METRICS_LISTEN=127.0.0.1:7421");
    shell::run(run.args(LIMITS).arg(NAME))?;

    let healthy = (0..30).find(|_| {
        thread::sleep(Duration::from_secs(1));
        podman.run(&["healthcheck", "run", NAME]).is_ok()
    });
    healthy.map(drop).context("the image's health check never passed")
}

/// Without a Node that works, the service would still pay, but with its slower engine.
fn check_processes(podman: &Podman) -> anyhow::Result<()> {
    let user = podman.exec(&["stat", "--format=%u:%g", "/proc/1"])?;
    ensure!(user.trim() == "10001:10001", "the service runs as {user}");

    let metrics =
        podman.exec(&["curl", "--fail", "--silent", "--show-error", "http://127.0.0.1:7421/metrics"])?;
    ensure!(metrics.contains(r#"umpire_rules_engine{engine="node"} 1"#), "the engine isn't Node:\n{metrics}");

    // The option was `--experimental-permission` before Node 22.13.
    let processes = shell::read(&mut podman.command(&["top", NAME, "args"]))?;
    let confined = processes.lines().any(|line| line.contains("/node ") && line.contains("-permission "));
    ensure!(confined, "no runner is a Node with its permission model:\n{processes}");
    Ok(())
}

/// Podman sends SIGTERM. If it then has to kill the service, the code is 137.
fn stop(podman: &Podman) -> anyhow::Result<()> {
    podman.run(&["stop", NAME])?;
    let code = shell::read(&mut podman.command(&["wait", NAME]))?;
    ensure!(code.trim() == "0", "after SIGTERM, the service exited with {code}");
    Ok(())
}

/// Removes the container and its volume, and the layers that held earlier binaries.
fn clean(podman: &Podman) -> anyhow::Result<()> {
    podman.run(&["rm", "--force", "--ignore", NAME])?;
    podman.run(&["volume", "rm", "--force", NAME])?;
    podman.run(&["image", "prune", "--force"])
}

fn folder() -> PathBuf {
    target_dir().join("image")
}

/// A podman that keeps its images and containers under `target`, apart from this machine's own.
struct Podman {
    program: PathBuf,
    path: OsString,
    /// The option that names our policy.
    policy: String,
}

impl Podman {
    fn install() -> anyhow::Result<Self> {
        let program = install::from_conda("podman", "podman")?;
        // It looks on the PATH for conmon and runc, which are installed beside it.
        let mut path = program.parent().context("podman is in no folder")?.as_os_str().to_owned();
        path.push(":");
        path.push(env::var_os("PATH").unwrap_or_default());
        let file = folder().join("policy.json");
        fs::create_dir_all(folder())?;
        fs::write(&file, POLICY)?;
        let policy = format!("--signature-policy={}", file.display());
        Ok(Self { program, path, policy })
    }

    fn command(&self, arguments: &[&str]) -> Command {
        let mut podman = command(&self.program, &[]);
        for option in ["root", "runroot", "tmpdir"] {
            podman.arg(format!("--{option}")).arg(folder().join(option));
        }
        podman.env("PATH", &self.path);
        podman.env("PODMAN_IGNORE_CGROUPSV1_WARNING", "1");
        podman.args(arguments);
        podman
    }

    fn run(&self, arguments: &[&str]) -> anyhow::Result<()> {
        shell::run(&mut self.command(arguments))
    }

    /// Runs a command in the container, and returns what it printed.
    fn exec(&self, words: &[&str]) -> anyhow::Result<String> {
        eprintln!("$ podman exec {NAME} {}", words.join(" "));
        shell::read(self.command(&["exec", NAME]).args(words))
    }
}
