//! The runners of one process. Each game has its own, so that no game's runaways take another's warm ones.

mod batches;
mod launch;
mod pool;
mod process;
mod programs;
mod sharing;

use std::{
    collections::BTreeMap,
    env, io,
    num::NonZero,
    path::PathBuf,
    process::Command,
    sync::{
        Arc, LazyLock, Mutex, MutexGuard, OnceLock, PoisonError, Weak,
        atomic::{AtomicU64, Ordering::Relaxed},
        mpsc::{self, RecvTimeoutError},
    },
    thread,
    time::Duration,
};

use launch::Node;
pub use launch::{RUNNER_COMMAND, become_runner};
pub use pool::on_thread;
pub(crate) use pool::{Code, Lease, Pool, STAGES, Venue};
use process::Process;
pub use programs::Program;
pub(crate) use programs::{Build, Listed, Sample};
use sharing::Sharing;
use umpire_core::named_enum;

const TIDY_EVERY: Duration = Duration::from_secs(10);

named_enum!(
    /// What plays a studio's modules.
    Engine as "engine" {
        /// The fast one.
        Node = "node",
        /// QuickJS and wasmi, which are part of `umpire`.
        Embedded = "embedded",
    }
);

/// Starts runners when they are needed, and ends those that have long been idle. It is cheap to clone.
#[derive(Clone)]
pub struct Runners {
    supervisor: Arc<Supervisor>,
    pools: Arc<Pools>,
}

/// By game, or for a program by the hash of its record.
type Pools = Mutex<BTreeMap<String, Arc<Pool>>>;
type Spawn = (Command, mpsc::Sender<io::Result<Process>>);

/// What all games' pools share.
struct Supervisor {
    umpire: PathBuf,
    wanted: Option<Engine>,
    /// It is looked for only when it is needed, as most commands play no module.
    node: OnceLock<Result<Node, String>>,
    /// Why a Node that was found, and not asked for, has been given up.
    node_failure: OnceLock<String>,
    programs: Mutex<Vec<Arc<Listed>>>,
    spawns: mpsc::Sender<Spawn>,
    sharing: Sharing,
    started: AtomicU64,
    lost: AtomicU64,
}

impl Runners {
    /// For `umpire` itself. `UMPIRE_ENGINE` overrides the config's engine, and with neither, it is Node if that is there.
    pub fn new(configured: Option<Engine>) -> io::Result<Self> {
        let named = env::var("UMPIRE_ENGINE").ok().filter(|name| !name.is_empty()).map(|name| name.parse());
        let named =
            named.transpose().map_err(|unknown| io::Error::other(format!("UMPIRE_ENGINE: {unknown}")))?;
        let engine = named.or(configured);
        // On Linux this path still works after an upgrade has replaced the file.
        let umpire = if cfg!(target_os = "linux") { "/proc/self/exe".into() } else { env::current_exe()? };
        Self::with_program(umpire, engine)
    }

    /// For another program, which has to say where `umpire` is.
    pub fn with_program(umpire: PathBuf, wanted: Option<Engine>) -> io::Result<Self> {
        let pools = Arc::default();
        let (spawns, asked) = mpsc::channel();
        let to_tidy = Arc::downgrade(&pools);
        thread::Builder::new().name("runners".to_owned()).spawn(move || supervise(&asked, &to_tidy))?;
        let supervisor = Supervisor {
            umpire,
            wanted,
            node: OnceLock::new(),
            node_failure: OnceLock::new(),
            programs: Mutex::default(),
            spawns,
            sharing: Sharing::default(),
            started: AtomicU64::new(0),
            lost: AtomicU64::new(0),
        };
        Ok(Self { supervisor: Arc::new(supervisor), pools })
    }

    /// The engine in use, and a few words on it. It fails if Node was asked for, and can't be had.
    pub fn engine(&self) -> Result<(Engine, String), String> {
        let Supervisor { node, node_failure, .. } = &*self.supervisor;
        Ok(match (self.supervisor.node()?, node_failure.get().or_else(|| node.get()?.as_ref().err())) {
            (Some(node), _) => (Engine::Node, format!("Node {}", node.version)),
            (None, Some(problem)) => (Engine::Embedded, format!("QuickJS and wasmi, as {problem}")),
            (None, None) => (Engine::Embedded, "QuickJS and wasmi".to_owned()),
        })
    }

    /// How many runners have been started, and how many of them died or were killed during a play.
    pub fn started_and_lost(&self) -> (u64, u64) {
        (self.supervisor.started.load(Relaxed), self.supervisor.lost.load(Relaxed))
    }

    /// Says that a replay which needs no runner is being judged, so that long plays leave a core for such work.
    pub fn note_quick_play(&self) {
        self.supervisor.sharing.note_quick_plays(1);
    }

    /// Gives up the plays that are under way, and any later one that isn't quick.
    pub fn stop(&self) {
        self.supervisor.sharing.stop();
    }

    /// Lets these programs be started, for the versions whose builds they have.
    pub fn allow(&self, programs: &[Program]) {
        programs.iter().for_each(|program| drop(self.add_program(program)));
    }

    /// The programs that may be started.
    pub fn programs(&self) -> Vec<Program> {
        self.supervisor.programs().iter().map(|listed| listed.program.clone()).collect()
    }

    pub(crate) fn add_program(&self, program: &Program) -> Arc<Listed> {
        let mut programs = lock(&self.supervisor.programs);
        programs.iter().find(|listed| listed.program == *program).cloned().unwrap_or_else(|| {
            let listed = Arc::new(Listed::new(program.clone()));
            programs.push(listed.clone());
            listed
        })
    }

    pub(crate) fn pool_of(&self, name: &str, build: Option<&Build>) -> Arc<Pool> {
        let new = || Arc::new(Pool::new(self.supervisor.clone(), build.cloned()));
        lock(&self.pools).entry(name.to_owned()).or_insert_with(new).clone()
    }

    pub(crate) fn new_pool(&self) -> Arc<Pool> {
        Arc::new(Pool::new(self.supervisor.clone(), None))
    }
}

impl Supervisor {
    fn programs(&self) -> Vec<Arc<Listed>> {
        lock(&self.programs).clone()
    }

    /// None if the engine is the embedded one.
    fn node(&self) -> Result<Option<&Node>, String> {
        let found = || self.node.get_or_init(Node::find).as_ref();
        match self.wanted {
            Some(Engine::Embedded) => Ok(None),
            Some(Engine::Node) => {
                found().map(Some).map_err(|problem| format!("the engine is `node`, but {problem}"))
            }
            None => Ok(found().ok().filter(|_| self.node_failure.get().is_none())),
        }
    }

    /// Goes over to the embedded engine, if Node wasn't asked for and can't work here. Returns whether it did.
    fn give_up_on(&self, node: &Node, problem: &str) -> bool {
        let gives_up = self.wanted.is_none() && !node.works();
        if gives_up && self.node_failure.set(format!("Node can't start: {problem}")).is_ok() {
            tracing::warn!(engine = %Engine::Embedded, problem, "Node can't start, so modules are played in QuickJS and wasmi");
        }
        gives_up
    }

    fn spawn(&self, command: Command) -> io::Result<Process> {
        let (reply, spawned) = mpsc::channel();
        self.spawns.send((command, reply)).map_err(io::Error::other)?;
        self.started.fetch_add(1, Relaxed);
        spawned.recv().map_err(io::Error::other)?
    }
}

/// One thread starts every runner, because a runner is killed when the thread that started it ends, and it inherits
/// that thread's priority.
fn supervise(asked: &mpsc::Receiver<Spawn>, pools: &Weak<Pools>) {
    loop {
        match asked.recv_timeout(TIDY_EVERY) {
            Ok((command, reply)) => drop(reply.send(Process::spawn(command))),
            Err(RecvTimeoutError::Timeout) => {}
            Err(RecvTimeoutError::Disconnected) => return,
        }
        let all: Vec<_> =
            pools.upgrade().iter().flat_map(|pools| lock(pools).clone().into_values()).collect();
        all.iter().for_each(|pool| pool.end_idle_runners());
    }
}

fn cores() -> usize {
    static CORES: LazyLock<usize> = LazyLock::new(|| thread::available_parallelism().map_or(1, NonZero::get));
    *CORES
}

/// No change to what these guard is left half made by a panic.
fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
