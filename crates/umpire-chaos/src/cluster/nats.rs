//! Three clustered NATS servers.

use std::{
    collections::{BTreeMap, BTreeSet},
    net::{Ipv4Addr, TcpListener},
    path::{Path, PathBuf},
    process::Command,
};

use anyhow::ensure;
use serde_json::Value;

use super::{Flow, Link, Process, SHARDS};
use crate::{http::Http, limit::Limit};

pub(crate) const SERVERS: usize = 3;
/// For each shard two streams and a consumer, and the streams of the ledger's name and of its leases.
const RAFT_GROUPS: usize = 3 * SHARDS + 2;

struct Ports {
    client: u16,
    route: u16,
    monitor: u16,
}

pub(crate) struct Nats {
    program: PathBuf,
    folder: PathBuf,
    ports: Vec<Ports>,
    /// Each server's way to each other one, by the two servers' numbers.
    routes: BTreeMap<(usize, usize), Link>,
    /// The address that the servers give each other. It is always cut, so that they use only their own routes.
    dead_end: Link,
}

impl Nats {
    /// A server must come back on its old ports. These are below the range that the system hands out, so that no
    /// other socket is given one meanwhile.
    pub(super) fn new(program: &Path, folder: &Path) -> anyhow::Result<Self> {
        let free: Vec<u16> = (fastrand::u16(12_000..30_000)..32_000)
            .filter(|&port| TcpListener::bind((Ipv4Addr::LOCALHOST, port)).is_ok())
            .take(3 * SERVERS)
            .collect();
        ensure!(free.len() == 3 * SERVERS, "there are too few free ports");
        let ports = free.chunks(3).map(|free| Ports { client: free[0], route: free[1], monitor: free[2] });
        let ports: Vec<_> = ports.collect();
        let mut routes = BTreeMap::new();
        for from in 0..SERVERS {
            for to in (0..SERVERS).filter(|&to| to != from) {
                routes.insert((from, to), Link::to(ports[to].route)?);
            }
        }
        let dead_end = Link::to(ports[0].monitor)?;
        dead_end.set(Flow::Cut, Flow::Cut);
        Ok(Self { program: program.to_owned(), folder: folder.to_owned(), ports, routes, dead_end })
    }

    /// A client's own way to each server.
    pub(super) fn client_links(&self) -> std::io::Result<Vec<Link>> {
        self.ports.iter().map(|ports| Link::to(ports.client)).collect()
    }

    /// Sets how what a server sends to the others fares, and what they send to it. Its clients still reach it.
    pub(crate) fn set_routes(&self, server: usize, outward: Flow, inward: Flow) {
        for (&(from, to), link) in &self.routes {
            if from == server {
                link.set(outward, inward);
            } else if to == server {
                link.set(inward, outward);
            }
        }
    }

    pub(crate) fn start(&self, server: usize) -> anyhow::Result<Process> {
        let (name, Ports { client, route, monitor }) = (format!("nats-{server}"), &self.ports[server]);
        let routes = self.routes.range((server, 0)..(server, SERVERS));
        let mut command = Command::new(&self.program);
        command
            .args(["--jetstream", "--addr", "127.0.0.1", "--name", &name, "--cluster_name", "chaos"])
            .args(["--port", &client.to_string(), "--http_port", &monitor.to_string()])
            .args(["--cluster", &format!("nats://127.0.0.1:{route}")])
            .args(["--routes", &urls(routes.map(|(_, link)| link))])
            .args(["--no_advertise", "--cluster_advertise", &format!("127.0.0.1:{}", self.dead_end.port)])
            .arg("--store_dir")
            .arg(self.folder.join(&name));
        Process::spawn(&mut command, &self.folder, &name)
    }

    /// Starts a new cluster.
    pub(super) fn form(&self, limit: &Limit) -> anyhow::Result<Vec<Process>> {
        let servers = (0..SERVERS).map(|server| self.start(server)).collect::<Result<_, _>>()?;
        self.await_healthy(limit)?;
        Ok(servers)
    }

    fn monitor(&self, server: usize, path: &str) -> Option<Value> {
        let answer = Http::new().get(&format!("http://127.0.0.1:{}{path}", self.ports[server].monitor))?;
        (answer.status == 200).then_some(answer.body)
    }

    fn await_healthy(&self, limit: &Limit) -> anyhow::Result<()> {
        (0..SERVERS).try_for_each(|server| {
            limit.until(&format!("nats-{server} to be healthy"), || {
                Ok(self.monitor(server, "/healthz").map(drop))
            })
        })
    }

    /// Waits until the leader of every stream and consumer has said that both its followers are up to date.
    pub(crate) fn await_rejoined(&self, limit: &Limit) -> anyhow::Result<()> {
        self.await_healthy(limit)?;
        let mut level = BTreeSet::new();
        limit.until("every replica in NATS to catch up", || {
            for server in 0..SERVERS {
                let report = self.monitor(server, "/jsz?consumers=true&config=true").unwrap_or_default();
                for stream in list(&report["account_details"][0]["stream_detail"]) {
                    for group in list(&stream["consumer_detail"]).iter().chain([stream]) {
                        let followers = list(&group["cluster"]["replicas"]);
                        if group["cluster"]["leader"] == format!("nats-{server}")
                            && followers.iter().filter(|follower| follower["current"] == true).count() == 2
                        {
                            level.insert(format!("{} {}", stream["name"], group["name"]));
                        }
                    }
                }
            }
            Ok((level.len() == RAFT_GROUPS).then_some(()))
        })
    }

    /// Waits until every server has each shard's last commit. NATS calls a replica up to date even if it has refused them.
    pub(crate) fn await_last_commits(&self, limit: &Limit) -> anyhow::Result<()> {
        let last_commits = |server| {
            let report = self.monitor(server, "/jsz?streams=true")?;
            let streams = list(&report["account_details"][0]["stream_detail"]).iter();
            let events = streams.filter(|stream| stream["name"].to_string().contains("_EVENTS_"));
            let ends = events.map(|stream| format!("{} {}", stream["name"], stream["state"]["last_seq"]));
            Some(ends.collect::<BTreeSet<_>>()).filter(|ends| !ends.is_empty())
        };
        limit.until("every NATS server to have each shard's last commit", || {
            let first = last_commits(0);
            Ok((first.is_some() && (1..SERVERS).all(|server| last_commits(server) == first)).then_some(()))
        })
    }
}

fn list(value: &Value) -> &[Value] {
    value.as_array().map_or(&[], Vec::as_slice)
}

pub(super) fn urls<'a>(links: impl IntoIterator<Item = &'a Link>) -> String {
    links.into_iter().map(|link| format!("nats://127.0.0.1:{}", link.port)).collect::<Vec<_>>().join(",")
}
