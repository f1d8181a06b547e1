//! What a long history costs: the same players at about 1 and 10 million events, over NATS with a shared archive.

use std::{fs, net::SocketAddr, path::Path, time::Instant};

use anyhow::ensure;

use crate::{
    figures::Figures,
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

struct Cluster<'a> {
    umpire: &'a Umpire,
    data: &'a Path,
    options: [&'a str; 4],
}

pub(crate) fn measure(umpire: &Umpire, long_rounds: usize, figures: &mut Figures) -> anyhow::Result<()> {
    let scratch = umpire.scratch()?;
    let [data, archive, store, config] =
        ["data", "archive", "nats", "umpire.toml"].map(|name| scratch.path().join(name));
    fs::write(&config, format!("archive.url = \"file://{}\"", std::path::absolute(&archive)?.display()))?;
    let (_server, url) = process::nats_server(&store)?;
    let cluster =
        Cluster { umpire, data: &data, options: ["--nats", &url, "--config", &config.to_string_lossy()] };
    let mut workload = Workload::create(&data)?;
    let (service, _) = cluster.serve()?;
    for _ in 0..100 {
        cluster.run(&["grant", LAPSED, "--coins", "1", "--reason", "a gift"])?;
    }
    service.stop()?;

    for (size, rounds) in [("short", 0..SHORT_ROUNDS), ("long", SHORT_ROUNDS..long_rounds)] {
        let sessions = (rounds.end * PLAYERS) as f64;
        let mut open = workload.open()?;
        for _ in rounds {
            let plays = workload.start(&mut open, 1)?;
            growth::settle(&workload, &mut open, &plays)?;
        }
        open.iter_mut().try_for_each(Open::seal)?;
        let mut add = |name: &str, value| figures.add(&format!("{size}_{name}"), value);
        add("events", open.iter().map(|shard| shard.ledger.head().events as f64).sum());
        drop(open);

        let (service, _) = cluster.serve()?;
        cluster.run(&["compact"])?;
        add("archive_bytes_per_session", growth::disk_bytes(&archive)? / sessions);
        service.stop()?;
        cluster.measure(&workload, size, add)?;
    }
    let (service, _) = cluster.serve()?;
    cluster.run(&["audit"])?;
    service.stop()
}

impl Cluster<'_> {
    fn serve(&self) -> anyhow::Result<(Running, SocketAddr)> {
        self.umpire.serve(self.data, &self.options)
    }

    fn run(&self, arguments: &[&str]) -> anyhow::Result<String> {
        process::output(self.umpire.command(&["ledger", "--data"]).arg(self.data).args(arguments))
    }

    fn measure(&self, workload: &Workload, size: &str, mut add: impl FnMut(&str, f64)) -> anyhow::Result<()> {
        let (service, address) = self.serve()?;
        let token = workload.backend_token()?;
        let body = format!(r#"{{"request_id": "{size}", "reason": "a gift", "coins": 1}}"#);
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
    seconds.sort_by(f64::total_cmp);
    Ok(seconds[TRIES / 2])
}
