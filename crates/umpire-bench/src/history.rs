//! What a long history costs: the same players at about 1 and 10 million events, over NATS with a shared archive.

use std::{fs, net::SocketAddr, path::PathBuf, time::Instant};

use anyhow::ensure;
use tempfile::TempDir;

use crate::{
    figures::{Figures, median},
    growth,
    load::{self, Pace},
    process::{self, Running, Umpire},
    workload::{FIRST_DAY, Open, PLAYERS, SHARDS, Workload},
};

/// A round is about 330,000 events, and bringing the players in takes 700,000.
const SHORT_ROUNDS: usize = 1;
/// This player has 100 events at first, and never another.
const LAPSED: &str = "lapsed";
/// The grants that are made after the last sealing, and before the kill.
const TAIL: usize = 20_000;
const HOUR_MS: i64 = 3_600_000;
/// A figure is the median of this many tries.
const TRIES: usize = 5;

/// One ledger, with a NATS server of its own.
struct Cluster<'a> {
    umpire: &'a Umpire,
    workload: Workload,
    data: PathBuf,
    config: PathBuf,
    nats_url: String,
    _nats: Running,
    _scratch: TempDir,
}

/// Both ledgers are made before either is timed, because making the long one leaves the machine slower for a while.
pub(crate) fn measure(umpire: &Umpire, long_rounds: usize, figures: &mut Figures) -> anyhow::Result<()> {
    let mut clusters = Vec::new();
    for (size, rounds) in [("short", SHORT_ROUNDS), ("long", long_rounds)] {
        clusters.push((
            size,
            Cluster::build(umpire, rounds, |name, value| figures.add(&format!("{size}_{name}"), value))?,
        ));
    }
    for (size, cluster) in &clusters {
        cluster.measure(|name, value| figures.add(&format!("{size}_{name}"), value))?;
    }
    clusters.iter().try_for_each(|(_, cluster)| {
        let (service, _) = cluster.serve()?;
        cluster.run(&["audit"])?;
        service.stop()
    })
}

impl<'a> Cluster<'a> {
    fn build(umpire: &'a Umpire, rounds: usize, mut add: impl FnMut(&str, f64)) -> anyhow::Result<Self> {
        let scratch = umpire.scratch()?;
        let [data, archive, store, config] =
            ["data", "archive", "nats", "umpire.toml"].map(|name| scratch.path().join(name));
        fs::write(&config, format!("archive.url = \"file://{}\"", std::path::absolute(&archive)?.display()))?;
        let (nats, nats_url) = process::nats_server(&store)?;
        let workload = Workload::create(&data)?;
        let mut cluster = Self { umpire, workload, data, config, nats_url, _nats: nats, _scratch: scratch };
        let (service, _) = cluster.serve()?;
        for _ in 0..100 {
            cluster.run(&["grant", LAPSED, "--coins", "1", "--reason", "a gift"])?;
        }
        service.stop()?;

        let mut open = cluster.workload.open()?;
        for _ in 0..rounds {
            let plays = cluster.workload.start(&mut open, 1)?;
            growth::settle(&cluster.workload, &mut open, &plays)?;
        }
        open.iter_mut().try_for_each(Open::seal)?;
        add("events", open.iter().map(|shard| shard.ledger.head().events as f64).sum());
        drop(open);

        let (service, _) = cluster.serve()?;
        cluster.run(&["compact"])?;
        add("archive_bytes_per_session", growth::disk_bytes(&archive)? / (rounds * PLAYERS) as f64);
        service.stop()?;
        Ok(cluster)
    }

    fn serve(&self) -> anyhow::Result<(Running, SocketAddr)> {
        self.umpire.serve(&self.data, &["--nats", &self.nats_url, "--config", &self.config.to_string_lossy()])
    }

    fn run(&self, arguments: &[&str]) -> anyhow::Result<String> {
        process::output(self.umpire.command(&["ledger", "--data"]).arg(&self.data).args(arguments))
    }

    fn measure(&self, mut add: impl FnMut(&str, f64)) -> anyhow::Result<()> {
        let workload = &self.workload;
        let (service, address) = self.serve()?;
        let token = workload.backend_token()?;
        let body = r#"{"request_id": "tail", "reason": "a gift", "coins": 1}"#;
        let grant = |player: usize| {
            load::request(
                &format!("POST /v1/players/{}/grants", workload.players[player]),
                &token,
                0,
                body.as_bytes(),
            )
        };
        load::send(address, Workload::shuffled(0).take(TAIL).map(grant).collect(), 100, Pace::Flat)?;

        let [since, until] = [0, 1].map(|hours| (FIRST_DAY + (3 + 2 * hours) * HOUR_MS / 2).to_string());
        add(
            "hour_report_seconds",
            median_seconds(|| self.run(&["stats", "--since", &since, "--until", &until]))?,
        );
        let mut players = workload.players.iter().step_by(PLAYERS / TRIES);
        let export =
            || self.run(&["export", "--player", players.next().map_or("", |player| player.as_str())]);
        add("daily_player_report_seconds", median_seconds(export)?);
        add("player_report_seconds", median_seconds(|| self.run(&["export", "--player", LAPSED]))?);
        add("memory_mib", process::peak_mib(service.0.id())?);
        let wallet =
            || self.run(&["player", workload.players[0].as_str(), "--json", "--at", "4000000000000"]);
        let before = wallet()?;

        drop(service);
        let began = Instant::now();
        let (service, _) = self.serve()?;
        add("start_after_kill_seconds", began.elapsed().as_secs_f64());

        drop(service);
        (0..SHARDS).try_for_each(|shard| fs::remove_dir_all(self.data.join(format!("shard-{shard}"))))?;
        let began = Instant::now();
        let (service, _) = self.serve()?;
        add("lost_disk_seconds", began.elapsed().as_secs_f64());
        ensure!(wallet()? == before, "the restored shard has another wallet");
        service.stop()
    }
}

fn median_seconds(mut job: impl FnMut() -> anyhow::Result<String>) -> anyhow::Result<f64> {
    let mut seconds = Vec::new();
    for _ in 0..TRIES {
        let began = Instant::now();
        ensure!(job()?.lines().count() > 3, "the report is empty");
        seconds.push(began.elapsed().as_secs_f64());
    }
    Ok(median(seconds))
}
