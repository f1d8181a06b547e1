//! Whole sessions in the recommended cluster, beside one process.

use std::{
    fs,
    net::TcpListener,
    path::Path,
    process::{Command, Stdio},
};

use anyhow::Context;
use umpire_api::Role;
use umpire_service::KEYS_FILE;

use crate::{
    figures::Figures,
    process::{Running, Umpire, output},
    songs::{Client, Songs},
};

const FEW_SHARDS: &str = "2";
const MANY_SHARDS: &str = "64";
/// Untimed, so that the shards are shared out and every consumer has been made.
const WARM_UP: usize = 5_000;

pub(crate) fn measure(umpire: &Umpire, players: usize, figures: &mut Figures) -> anyhow::Result<()> {
    let scratch = umpire.scratch()?;
    let songs = Songs::new(scratch.path(), Client::Npm, "")?;
    let config = scratch.path().join("umpire.toml");
    let (service, address) =
        umpire.serve(scratch.path(), &["--shards", FEW_SHARDS, "--config", &config.to_string_lossy()])?;
    figures.add("alone_sessions_per_second", songs.sessions_per_second(address, 0..2 * players)?);
    service.stop()?;
    umpire.audit(scratch.path())?;

    figures.add("cluster_sessions_per_second", in_cluster(umpire, FEW_SHARDS, players)?);
    figures.add("wide_cluster_sessions_per_second", in_cluster(umpire, MANY_SHARDS, players / 2)?);
    Ok(())
}

fn in_cluster(umpire: &Umpire, shards: &str, players: usize) -> anyhow::Result<f64> {
    let scratch = umpire.scratch()?;
    let path = |name: &str| scratch.path().join(name).to_string_lossy().into_owned();
    let songs =
        Songs::new(scratch.path(), Client::Npm, &format!("archive.url = \"file://{}\"", path("archive")))?;
    let (_servers, urls) = three_servers(scratch.path())?;
    let (keys, config) = (path(KEYS_FILE), path("umpire.toml"));
    let shared =
        ["--nats", &urls, "--replicas", "3", "--shards", shards, "--keys", &keys, "--config", &config];
    let serve = |name: &str, own: &[&str]| umpire.serve(Path::new(&path(name)), &[&shared, own].concat());
    let _ledgers = ["a", "b"]
        .map(|name| serve(name, &["--roles", "ledger", "--own", "auto"]))
        .into_iter()
        .collect::<Result<Vec<_>, _>>()?;
    let _worker = serve("worker", &["--roles", "worker"])?;
    let (_gateway, address) = serve("gateway", &["--roles", "gateway"])?;

    songs.sessions_per_second(address, 0..WARM_UP)?;
    let rate = songs.sessions_per_second(address, WARM_UP..WARM_UP + players)?;
    let token = songs.token("bench", Role::Admin)?;
    output(&mut umpire.command(&[
        "ledger",
        "audit",
        "--url",
        &format!("http://{address}"),
        "--token",
        &token,
    ]))?;
    Ok(rate)
}

/// Clustered servers that sync every write, as deploy/nats/production.conf has them, and their URLs.
fn three_servers(folder: &Path) -> anyhow::Result<(Vec<Running>, String)> {
    let listeners = (0..6).map(|_| TcpListener::bind("127.0.0.1:0")).collect::<Result<Vec<_>, _>>()?;
    let addresses =
        listeners.into_iter().map(|listener| listener.local_addr()).collect::<Result<Vec<_>, _>>()?;
    let urls: Vec<_> = addresses.iter().map(|address| format!("nats://{address}")).collect();
    let mut servers = Vec::new();
    for number in 0..3 {
        let (listen, route, routes) = (addresses[number], addresses[3 + number], &urls[3..]);
        let config = format!(
            "server_name: nats-{number}\nlisten: \"{listen}\"\n\
             jetstream {{ store_dir: nats-{number}, sync_interval: always }}\n\
             cluster {{ name: bench, listen: \"{route}\", routes: {routes:?} }}\n"
        );
        let file = folder.join(format!("nats-{number}.conf"));
        fs::write(&file, config)?;
        let mut server = Command::new("nats-server");
        server.arg("-c").arg(file).current_dir(folder).stderr(Stdio::null());
        servers.push(Running(server.spawn().context("can't run nats-server")?));
    }
    Ok((servers, urls[..3].join(",")))
}
