//! `cargo xtask deploy`: checks the files in deploy/ with the programs that read them, and runs the image.

use std::{
    collections::BTreeSet,
    fs,
    io::{BufRead, BufReader, Read, Write},
    net::TcpStream,
    path::PathBuf,
    process::{Command, Stdio},
};

use anyhow::{Context, ensure};

use crate::{
    image, install, nats,
    shell::{self, command, root, target_dir},
};

const ALERTS: &str = "deploy/prometheus/alerts.yaml";
const PASSWORDS: [(&str, &str); 3] =
    [("NATS_PASSWORD", "first"), ("NATS_ADMIN_PASSWORD", "second"), ("NATS_ROUTE_PASSWORD", "third")];
const VALIDATOR: &str = "kubernetes-validate==1.37.0";

/// The checks that need only Debian's or Ubuntu's packages, and so are part of `cargo xtask test`.
pub(crate) fn quick() -> anyhow::Result<()> {
    shell::build_for_tests()?;
    shell::run(command(umpire(), &["config", "deploy/umpire.toml"]).stdout(Stdio::null()))?;

    check_nats()?;

    // Newer releases have moved promtool to a package of its own.
    let promtool = install::unpacked("promtool", &["promtool", "prometheus"])?;
    shell::run(&mut command(&promtool, &["check", "rules", ALERTS]))?;
    shell::run(&mut command(&promtool, &["test", "rules", "deploy/prometheus/alerts.test.yaml"]))?;
    let (alerts, metrics) = (fs::read_to_string(root().join(ALERTS))?, scrape()?);
    let mut unknown = unknown_metrics(&alerts, &metrics);
    // These have no series without a module that fails, a follower or a limit in NATS. The system tests see each.
    unknown.retain(|name| {
        !["umpire_rules_faults_total", "umpire_shard_following", "umpire_nats_fill_ratio"].contains(name)
    });
    ensure!(unknown.is_empty(), "{ALERTS} uses metrics that /metrics lacks: {unknown:?}");
    Ok(())
}

/// Every check, including those whose programs come from conda-forge and PyPI.
pub(crate) fn all() -> anyhow::Result<()> {
    quick()?;
    check_compose()?;
    check_unit()?;
    check_kubernetes()?;
    shell::run(&mut command(install::from_conda("actionlint", "actionlint")?, &[]))?;
    image::check()
}

fn umpire() -> PathBuf {
    target_dir().join("debug/umpire")
}

fn scratch() -> anyhow::Result<PathBuf> {
    shell::empty_folder(target_dir().join("deploy"))
}

fn check_nats() -> anyhow::Result<()> {
    nats::install()?;
    let place = [
        ("NATS_NAME", "nats-0"),
        ("NATS_HOST", "127.0.0.1"),
        ("NATS_STORE", "/data"),
        ("NATS_ROUTES", r#"["nats://route:third@127.0.0.1:6222"]"#),
    ];
    let check = ["-t", "--config", "deploy/nats/production.conf"];
    shell::run(command("nats-server", &check).envs(PASSWORDS).envs(place))
}

fn check_compose() -> anyhow::Result<()> {
    let mut compose = command("docker", &["compose"]);
    if !command("docker", &["compose", "version"]).output().is_ok_and(|output| output.status.success()) {
        install::programs(&[("docker-compose", "docker-compose")])?;
        compose = command("docker-compose", &[]);
    }
    shell::run(compose.args(["--file", "deploy/compose.yaml", "config", "--quiet"]).envs(PASSWORDS))
}

fn check_unit() -> anyhow::Result<()> {
    install::programs(&[("systemd-analyze", "systemd")])?;
    // It wants the program to exist.
    let unit = fs::read_to_string(root().join("deploy/systemd/umpire.service"))?;
    let copy = scratch()?.join("umpire.service");
    fs::write(&copy, unit.replace("/usr/local/bin/umpire", &format!("{:?}", umpire())))?;
    // Without this option, a misspelt key is only a warning.
    shell::run(command("systemd-analyze", &["verify", "--recursive-errors=no"]).arg(copy))
}

fn check_kubernetes() -> anyhow::Result<()> {
    let kubectl = install::from_conda("kubectl", "kubernetes-client")?;
    let validator = install::from_pypi("kubernetes-validate", VALIDATOR)?;
    let built = scratch()?.join("kubernetes.yaml");
    shell::run(command(kubectl, &["kustomize", "deploy", "--output"]).arg(&built))?;
    shell::run(command(validator, &["--strict", "--quiet"]).arg(built))
}

/// The `/metrics` of a new service, after one refusal so that refusals have a series.
fn scrape() -> anyhow::Result<String> {
    let mut serve = Command::new(umpire());
    serve.args(["serve", "--listen", "127.0.0.1:0", "--log-level", "error", "--data"]).arg(scratch()?);
    let mut service = serve.env_clear().stdout(Stdio::piped()).spawn()?;
    let mut ask = || {
        let url = BufReader::new(service.stdout.take().context("it has no output")?).lines().next();
        let url = url.context("`umpire serve` didn't start")??;
        get(&url, "/v1/me").and_then(|_| get(&url, "/metrics"))
    };
    let metrics = ask();
    service.kill()?;
    service.wait()?;
    metrics
}

fn get(url: &str, path: &str) -> anyhow::Result<String> {
    let (mut stream, mut answer) = (TcpStream::connect(url.trim_start_matches("http://"))?, String::new());
    write!(stream, "GET {path} HTTP/1.0\r\n\r\n")?;
    stream.read_to_string(&mut answer)?;
    Ok(answer)
}

/// The names in `rules` that look like Umpire's metrics, but have no sample in `metrics`.
fn unknown_metrics<'a>(rules: &'a str, metrics: &str) -> BTreeSet<&'a str> {
    let sampled: BTreeSet<_> = metrics.lines().filter_map(|line| line.split(['{', ' ']).next()).collect();
    let words = rules.split(|letter: char| !letter.is_ascii_alphanumeric() && letter != '_');
    words.filter(|word| word.starts_with("umpire_") && !sampled.contains(word)).collect()
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_counter_named_without_its_suffix_is_unknown() {
        let metrics = "# TYPE umpire_paid counter\numpire_paid_total 0\numpire_up{shard=\"0\"} 1\n";
        let rules = "rate(umpire_paid[5m]) or rate(umpire_paid_total[5m]) or umpire_up{job=\"umpire\"}";
        assert_eq!(super::unknown_metrics(rules, metrics), ["umpire_paid"].into());
    }
}
