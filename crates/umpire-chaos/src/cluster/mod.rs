//! The processes under test, and how each is started.

mod children;
mod link;
pub(crate) mod nats;
mod process;
mod skew;
mod tokens;

use std::{
    fs,
    path::{Path, PathBuf},
    process::{Command, ExitStatus},
    sync::{
        RwLock,
        atomic::{AtomicU64, Ordering},
    },
    time::Duration,
};

use anyhow::ensure;
pub(crate) use link::{Flow, Link};
use nats::Nats;
pub(crate) use process::Process;
pub(crate) use tokens::Tokens;

use crate::{Options, http::Http, limit::Limit};

pub(crate) const SHARDS: usize = 4;
pub(crate) const GATEWAYS: usize = 2;
pub(crate) const WORKERS: usize = 2;
pub(crate) const LEDGERS: usize = 3;

/// A start's request id is remembered for its ticket's life. Sandbox days pass in moments, so with the usual life
/// a request that sat in a paused process would rightly count as new. And projections are written and logs are
/// sealed often, so that faults strike while they are.
const CONFIG: &str = "tickets.life_seconds = 604800
storage.lag_events = 2000
storage.seal_mib = 1
scan.every_seconds = 0
built_in = ['rhythm', 'bubble', 'wind']
games.darts.rewards = [{ pay = { coins = 3 } }]
games.draws = { cost.coins = 1, prices.draw.coins = 1, rewards = [{ pay = { coins = 4 } }] }
boards.league = { game = 'darts', rank_by = ['score'], period = 'day', attempts = 1, prizes = [
  { top = 1, pay.coins = 1000 },
  { top = 3, pay.coins = 300 },
] }
";

/// Which `umpire serve` a process is.
#[derive(Clone, Copy)]
pub(crate) enum Role {
    Gateway(usize),
    Worker(usize),
    Ledger(usize),
    /// A ledger process that is told to own this shard.
    Usurper(usize),
}

impl Role {
    pub(crate) fn name(self) -> String {
        match self {
            Self::Gateway(number) => format!("gateway-{number}"),
            Self::Worker(number) => format!("worker-{number}"),
            Self::Ledger(number) => format!("ledger-{number}"),
            Self::Usurper(_) => "usurper".to_owned(),
        }
    }
}

/// A running `umpire serve`.
pub(crate) struct Node {
    pub(crate) role: Role,
    pub(crate) process: Process,
    pub(crate) url: String,
    /// Its ways to the NATS servers.
    links: Vec<Link>,
}

impl Node {
    pub(crate) fn set_links(&self, outward: Flow, inward: Flow) {
        self.links.iter().for_each(|link| link.set(outward, inward));
    }

    /// The shards that it serves, by its own account.
    pub(crate) fn shards(&self) -> Vec<usize> {
        let metrics =
            Http::new().get(&format!("{}/metrics", self.url)).map(|answer| answer.text).unwrap_or_default();
        (0..SHARDS)
            .filter(|shard| metrics.contains(&format!("umpire_shard_up{{shard=\"{shard}\"}} 1")))
            .collect()
    }

    /// Waits until its `/readyz` has this status, and these words.
    pub(crate) fn await_readiness(&self, limit: &Limit, status: u16, words: &str) -> anyhow::Result<()> {
        limit.until(&format!("the /readyz of {} to give {status} and {words:?}", self.role.name()), || {
            let answer = Http::new().get(&format!("{}/readyz", self.url));
            Ok(answer.filter(|answer| answer.status == status && answer.text.contains(words)).map(drop))
        })
    }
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
        let archive = format!("archive.url = \"file://{}\"", folder.join("archive").display());
        fs::write(folder.join("config.toml"), format!("{CONFIG}{archive}\n"))?;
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

    /// How many shards have something in the archive.
    pub(crate) fn sealed_shards(&self) -> usize {
        let inside =
            |folder: PathBuf| fs::read_dir(folder).into_iter().flatten().flatten().map(|entry| entry.path());
        inside(self.folder.join("archive")).flat_map(inside).count()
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
        let ledgers = start(LEDGERS, Role::Ledger)?;
        let (workers, gateways) = (start(WORKERS, Role::Worker)?, start(GATEWAYS, Role::Gateway)?);
        self.nats.await_rejoined(self.limit)?;
        Ok(Members { gateways, workers, ledgers, servers })
    }

    /// Returns once it is ready.
    pub(crate) fn start(&self, role: Role) -> anyhow::Result<Node> {
        self.start_skewed(role, 0)
    }

    /// The same, with its clock this many seconds ahead.
    pub(crate) fn start_skewed(&self, role: Role, seconds: i64) -> anyhow::Result<Node> {
        let (name, mut command) = (role.name(), Command::new(self.umpire));
        if seconds != 0 {
            command.envs(skew::variables(seconds)?);
        }
        let links = self.nats.client_links()?;
        command
            .args(["serve", "--sandbox", "--listen", "127.0.0.1:0", "--nats", &nats::urls(&links)])
            .args(["--replicas", &nats::SERVERS.to_string(), "--shards", &SHARDS.to_string()])
            .args(["--keys".into(), self.keys(), "--data".into(), self.data(role)])
            .args(["--config".into(), self.folder.join("config.toml")]);
        match role {
            Role::Gateway(_) => command.args(["--roles", "gateway"]),
            Role::Worker(_) => command.args(["--roles", "worker"]),
            Role::Ledger(_) => command.args(["--roles", "ledger", "--own", "auto"]),
            Role::Usurper(shard) => command.args(["--roles", "ledger", "--own", &shard.to_string()]),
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
        Ok(Node { role, process, url, links })
    }

    pub(crate) fn kill(&self, node: &mut Node) -> anyhow::Result<()> {
        self.announce(node.role, None);
        node.process.kill()
    }

    /// Sends SIGTERM, and expects a clean exit.
    pub(crate) fn stop(&self, node: &mut Node) -> anyhow::Result<()> {
        self.announce(node.role, None);
        let status = self.terminate(&mut node.process)?;
        ensure!(status.success(), "it didn't stop cleanly ({status}): see {}", node.process.log.display());
        Ok(())
    }

    pub(crate) fn terminate(&self, process: &mut Process) -> anyhow::Result<ExitStatus> {
        process.terminate()?;
        self.limit.until("a process to stop", || process.ended())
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
