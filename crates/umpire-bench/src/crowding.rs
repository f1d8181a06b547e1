//! What one busy player, and readers of the feed who stall, cost everybody else.

use std::{
    io::Write,
    net::{SocketAddr, TcpStream},
    path::Path,
    time::Duration,
};

use serde_json::{Value, json};
use umpire_api::Role;
use umpire_service::{KEYS_FILE, KeyFile};

use crate::{
    figures::Figures,
    growth::disk_bytes,
    http,
    load::{self, Pace},
    process::{self, Umpire},
    workload::{FIRST_DAY, Workload},
};

const FREE_PLAY: &str =
    "[energy]\nstart_cost = 0\n[limits]\nrequests_per_second = 1_000_000\nburst = 1_000_000";
const SESSIONS_PER_SPEND: usize = 20;
const STALLED_READERS: usize = 200;
const GRANTS_PER_SECOND: f64 = 500.0;
/// Shorter than the time after which the service closes a connection that has stalled.
const GRANTING_SECONDS: usize = 10;

pub(crate) fn measure(umpire: &Umpire, figures: &mut Figures) -> anyhow::Result<()> {
    for (name, sessions) in [("small", 3_000), ("large", 30_000)] {
        figures.add(&format!("{name}_busy_player_mib"), busy_player_mib(umpire, sessions)?);
    }
    stalled_readers(umpire, figures)
}

fn token(data: &Path, name: &str, role: Role) -> anyhow::Result<String> {
    Ok(KeyFile::load(&data.join(KEYS_FILE))?.token(&name.parse()?, role, Duration::from_secs(3_600)))
}

fn post(path: &str, token: &str, body: &Value) -> Vec<u8> {
    load::request(&format!("POST {path}"), token, FIRST_DAY, body.to_string().as_bytes())
}

/// The size of a ledger in which one player has played this many free sessions in a day, and often spent.
fn busy_player_mib(umpire: &Umpire, sessions: usize) -> anyhow::Result<f64> {
    let scratch = umpire.scratch()?;
    let data = scratch.path().join("data");
    let config = scratch.path().join("umpire.toml");
    std::fs::write(&config, FREE_PLAY)?;
    let (service, address) = umpire.serve(&data, &["--config", &config.to_string_lossy()])?;
    let player = token(&data, "busy", Role::Player)?;
    let backend = token(&data, "shop", Role::Backend)?;
    let grant = json!({"request_id": "funds", "reason": "benchmark", "coins": sessions});
    load::send(address, vec![post("/v1/players/busy/grants", &backend, &grant)], 1, Pace::Flat)?;
    load::run(address, sessions, 8, Pace::Flat, async |line, number| {
        let start = json!({"request_id": number.to_string(), "game": "bubble"});
        let start: Value =
            serde_json::from_slice(&line.ask_until_final(&post("/v1/sessions", &player, &start)).await?)?;
        let replay = json!({"ticket": start["ticket"], "inputs": []});
        let receipt = line.ask_until_final(&post("/v1/replays", &player, &replay)).await?;
        if number % SESSIONS_PER_SPEND == 0 {
            let spend = json!({"request_id": number.to_string(), "reason": "benchmark", "coins": 1});
            line.ask_until_final(&post("/v1/players/busy/spends", &backend, &spend)).await?;
        }
        Ok(receipt)
    })?;
    service.stop()?;
    Ok(disk_bytes(&data)? / f64::from(1 << 20))
}

fn stalled_readers(umpire: &Umpire, figures: &mut Figures) -> anyhow::Result<()> {
    rlimit::increase_nofile_limit(2 * http::CONNECTIONS as u64)?;
    let scratch = umpire.scratch()?;
    let narrow = scratch.path().join("narrow");
    let mut workload = Workload::create(&narrow)?;
    let plays = workload.start(&mut workload.open()?, 1)?;
    let (service, address) = umpire.serve(&narrow, &[])?;
    http::submit(&workload, address, &plays, Pace::Flat)?;
    service.stop()?;
    let data = scratch.path().join("data");
    let backup = scratch.path().join("backup");
    process::output(umpire.command(&["ledger", "backup", "--data"]).arg(&narrow).arg(&backup))?;
    let mut restore = umpire.command(&["ledger", "restore", "--shards", "8", "--keys"]);
    process::output(restore.arg(narrow.join(KEYS_FILE)).arg("--data").arg(&data).arg(&backup))?;

    let (service, address) = umpire.serve(&data, &[])?;
    let backend = workload.backend_token()?;
    let p99_of_grants = |round: &str| {
        let grant = |player| {
            let body = json!({"request_id": round, "reason": "benchmark", "coins": 1});
            post(&format!("/v1/players/{player}/grants"), &backend, &body)
        };
        let requests =
            workload.players.iter().take(GRANTING_SECONDS * GRANTS_PER_SECOND as usize).map(grant).collect();
        anyhow::Ok(load::send(address, requests, 50, Pace::PerSecond(GRANTS_PER_SECOND))?.percentile_ms(99))
    };
    p99_of_grants("warm-up")?;
    figures.add("unread_feed_p99_ms", p99_of_grants("quiet")?);
    // This brings the peak down to what is resident now.
    std::fs::write(format!("/proc/{}/clear_refs", service.0.id()), "5")?;
    let before = process::peak_mib(service.0.id())?;
    let stall = |number| stalled_reader(address, &token(&data, &format!("reader-{number}"), Role::Backend)?);
    let readers = (0..STALLED_READERS).map(stall).collect::<anyhow::Result<Vec<_>>>()?;
    figures.add("stalled_feed_p99_ms", p99_of_grants("crowded")?);
    figures.add("stalled_feed_added_mib", process::peak_mib(service.0.id())? - before);
    drop(readers);
    service.stop()
}

/// Asks for the feed from its beginning, and never reads the answer.
fn stalled_reader(address: SocketAddr, token: &str) -> anyhow::Result<TcpStream> {
    let mut stream = TcpStream::connect(address)?;
    stream.write_all(&load::request("GET /v1/events", token, FIRST_DAY, &[]))?;
    Ok(stream)
}
