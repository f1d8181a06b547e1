//! The processes under test, and how each is started.

pub(crate) mod nats;
mod process;
mod tokens;

use std::{
    fs,
    path::{Path, PathBuf},
    process::Command,
    sync::{
        RwLock,
        atomic::{AtomicU64, Ordering},
    },
    time::Duration,
};

use anyhow::ensure;
use nats::Nats;
pub(crate) use process::Process;
pub(crate) use tokens::Tokens;

use crate::{Options, limit::Limit};

pub(crate) const SHARDS: usize = 4;
pub(crate) const GATEWAYS: usize = 2;
pub(crate) const WORKERS: usize = 2;
/// The shards of each ledger process.
pub(crate) const LEDGERS: [&[usize]; 3] = [&[0, 1], &[2], &[3]];

/// A start's request id is remembered for its ticket's life. Sandbox days pass in moments, so with the usual life
/// a request that sat in a paused process would rightly count as new. And projections are written often, so
/// that faults strike while they are.
const CONFIG: &str = "tickets.life_seconds = 604800\nstorage.lag_events = 2000\n";

/// Which `umpire serve` a process is.
#[derive(Clone, Copy)]
pub(crate) enum Role {
    Gateway(usize),
    Worker(usize),
    /// Each has two folders, and a second owner starts on the one that is not in use.
    Ledger {
        number: usize,
        spare: bool,
    },
}

impl Role {
    pub(crate) fn name(self) -> String {
        match self {
            Self::Gateway(number) => format!("gateway-{number}"),
            Self::Worker(number) => format!("worker-{number}"),
            Self::Ledger { number, spare } => format!("ledger-{number}{}", if spare { "b" } else { "a" }),
        }
    }
}

/// A running `umpire serve`.
pub(crate) struct Node {
    pub(crate) role: Role,
    pub(crate) process: Process,
    pub(crate) url: String,
}

/// All that is running.
pub(crate) struct Members {
    pub(crate) gateways: Vec<Node>,
    pub(crate) workers: Vec<Node>,
    pub(crate) ledgers: Vec<Node>,
    pub(crate) servers: Vec<Process>,
}

impl Members {
    pub(crate) fn check_alive(&mut self) -> anyhow::Result<()> {
        let nodes = self.gateways.iter_mut().chain(&mut self.workers).chain(&mut self.ledgers);
        nodes.map(|node| &mut node.process).chain(&mut self.servers).try_for_each(Process::check_alive)
    }
}

/// What stays the same while processes come and go.
pub(crate) struct Cluster<'a> {
    pub(crate) limit: &'a Limit,
    pub(crate) nats: Nats,
    /// How often `umpire serve` gave up before it was ready, and was started again as a supervisor would.
    pub(crate) failed_starts: AtomicU64,
    umpire: &'a Path,
    folder: &'a Path,
    /// `None` while one is dead, when its port may become anyone's.
    gateways: [RwLock<Option<String>>; GATEWAYS],
}

impl<'a> Cluster<'a> {
    pub(crate) fn new(options: &'a Options, folder: &'a Path, limit: &'a Limit) -> anyhow::Result<Self> {
        fs::write(folder.join("config.toml"), CONFIG)?;
        let cluster = Self {
            limit,
            nats: Nats::new(&options.nats_server, folder)?,
            failed_starts: AtomicU64::new(0),
            umpire: &options.umpire,
            folder,
            gateways: Default::default(),
        };
        cluster.run("keys", &["keys", "list", "--keys", &cluster.keys().to_string_lossy()])?;
        Ok(cluster)
    }

    pub(crate) fn keys(&self) -> PathBuf {
        self.folder.join("keys.json")
    }

    pub(crate) fn data(&self, role: Role) -> PathBuf {
        self.folder.join(role.name())
    }

    pub(crate) fn gateway(&self, number: usize) -> Option<String> {
        self.gateways[number].read().expect("no holder panics").clone()
    }

    fn announce(&self, role: Role, url: Option<&str>) {
        if let Role::Gateway(number) = role {
            *self.gateways[number].write().expect("no holder panics") = url.map(str::to_owned);
        }
    }

    pub(crate) fn start_all(&self) -> anyhow::Result<Members> {
        let servers = self.nats.form(self.limit)?;
        let start = |count, role: fn(usize) -> Role| {
            (0..count).map(|number| self.start(role(number))).collect::<anyhow::Result<_>>()
        };
        let ledgers = start(LEDGERS.len(), |number| Role::Ledger { number, spare: false })?;
        let (workers, gateways) = (start(WORKERS, Role::Worker)?, start(GATEWAYS, Role::Gateway)?);
        self.nats.await_rejoined(self.limit)?;
        Ok(Members { gateways, workers, ledgers, servers })
    }

    /// Returns once it is ready.
    pub(crate) fn start(&self, role: Role) -> anyhow::Result<Node> {
        let (name, mut command) = (role.name(), Command::new(self.umpire));
        command
            .args(["serve", "--sandbox", "--listen", "127.0.0.1:0", "--nats", &self.nats.client_urls()])
            .args(["--replicas", &nats::SERVERS.to_string(), "--shards", &SHARDS.to_string()])
            .args(["--keys".into(), self.keys(), "--data".into(), self.data(role)])
            .args(["--config".into(), self.folder.join("config.toml")]);
        match role {
            Role::Gateway(_) => command.args(["--roles", "gateway"]),
            Role::Worker(_) => command.args(["--roles", "worker"]),
            Role::Ledger { number, .. } => command
                .args(["--roles", "ledger"])
                .args(LEDGERS[number].iter().map(|shard| format!("--own={shard}"))),
        };
        let mut process = Process::spawn(&mut command, self.folder, &name)?;
        let url = self.limit.until(&format!("{name} to be ready"), || {
            if let Some(status) = process.ended()? {
                ensure!(
                    status.code() == Some(1),
                    "{name} can't start ({status}): see {}",
                    process.log.display()
                );
                self.failed_starts.fetch_add(1, Ordering::Relaxed);
                process = Process::spawn(&mut command, self.folder, &name)?;
            }
            process.first_line()
        })?;
        self.announce(role, Some(&url));
        Ok(Node { role, process, url })
    }

    pub(crate) fn kill(&self, node: &mut Node) -> anyhow::Result<()> {
        self.announce(node.role, None);
        node.process.kill()
    }

    /// Runs an `umpire` command that must succeed, and returns the file that holds its output.
    pub(crate) fn run(&self, name: &str, arguments: &[&str]) -> anyhow::Result<PathBuf> {
        let mut process = Process::spawn(Command::new(self.umpire).args(arguments), self.folder, name)?;
        // An export takes as long as the ledger is large, so only the run's limit bounds it.
        let status = loop {
            match process.ended()? {
                Some(status) => break status,
                None => self.limit.sleep(Duration::from_millis(50))?,
            }
        };
        ensure!(
            status.success(),
            "{name} failed ({status}): see {} and {}",
            process.output.display(),
            process.log.display()
        );
        Ok(process.output.clone())
    }
}
