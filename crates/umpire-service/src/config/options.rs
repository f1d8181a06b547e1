//! What a process is asked to run.

use std::{
    net::{Ipv4Addr, SocketAddr},
    path::PathBuf,
};

use umpire_core::Catalogue;
use umpire_ledger::Folder;

use crate::{Error, Remembered, Settings};

umpire_core::named_enum!(
    /// One of the three jobs that a process can have over NATS.
    Duty as "role" {
        Gateway = "gateway",
        Worker = "worker",
        Ledger = "ledger",
    }
);

/// How a process stands to others.
#[derive(Clone)]
pub enum Mode {
    /// Everything in this process.
    Alone,
    /// For a moment, for the command line, on a folder that no service has. It creates no ledger and no keys,
    /// and leaves the config in force as it is.
    Offline,
    /// These duties over NATS.
    Nats { options: NatsOptions, duties: Vec<Duty>, own: Own },
}

/// The shards that a process with the ledger's duty serves.
#[derive(Clone, PartialEq)]
pub enum Own {
    All,
    Only(Vec<u16>),
    /// A share, which it agrees with the other such processes.
    Auto,
}

/// What to run.
#[derive(Clone)]
pub struct Options {
    pub data: PathBuf,
    pub mode: Mode,
    pub listen: SocketAddr,
    /// Where `/metrics` is served with no token, beside `listen`.
    pub metrics_listen: Option<SocketAddr>,
    pub settings: Settings,
    /// The file that the settings were read from.
    pub config_file: Option<PathBuf>,
    pub sandbox: bool,
    /// For a new ledger: 1 if absent. An existing ledger must agree.
    pub shards: Option<u16>,
    /// By default, in the data folder.
    pub keys: Option<PathBuf>,
    /// The games to serve without a module: by default, the built-in ones. Every process of a ledger needs the same.
    pub catalogue: Catalogue,
    /// A program other than `umpire` must give these, to play modules. By default they follow the settings.
    pub runners: Option<umpire_modules::Runners>,
}

impl Options {
    /// The defaults, on a free loopback port.
    pub fn new(data: impl Into<PathBuf>, mode: Mode) -> Self {
        let listen = (Ipv4Addr::LOCALHOST, 0).into();
        Self {
            data: data.into(),
            mode,
            listen,
            metrics_listen: None,
            settings: Settings::default(),
            config_file: None,
            sandbox: false,
            shards: None,
            keys: None,
            catalogue: umpire_games::catalogue().clone(),
            runners: None,
        }
    }

    /// Takes the settings from this file, or else from the one that the folder was last served with. Returns any warnings.
    pub fn load_config(&mut self, given: Option<PathBuf>) -> Result<Vec<String>, Error> {
        let remembered = Remembered::ConfigPath.read_path(&Folder::new(&self.data))?;
        if let Some(missing) = remembered.as_ref().filter(|path| given.is_none() && !path.exists()) {
            return Err(Error::Setup(format!(
                "this ledger was last served with the config {}, which is missing: put it back, or give --config FILE",
                missing.display()
            )));
        }
        self.config_file = given.or(remembered);
        let Some(path) = &self.config_file else { return Ok(Vec::new()) };
        let (settings, warnings) = Settings::load(path)?;
        self.settings = settings;
        Ok(warnings)
    }

    pub(crate) fn is_automatic(&self) -> bool {
        matches!(self.mode, Mode::Nats { own: Own::Auto, .. }) && self.has(Duty::Ledger)
    }

    pub(crate) fn has(&self, duty: Duty) -> bool {
        !matches!(&self.mode, Mode::Nats { duties, .. } if !duties.contains(&duty))
    }
}

/// How to reach NATS.
#[derive(Clone, Default)]
pub struct NatsOptions {
    /// One or more URLs, with commas between. The first may hold `user:password@` or `token@`.
    pub urls: String,
    /// A `.creds` file, with a user's JWT and seed.
    pub credentials: Option<PathBuf>,
    /// The certificate to trust. Giving one requires TLS.
    pub ca: Option<PathBuf>,
    /// A client certificate and its key.
    pub certificate: Option<(PathBuf, PathBuf)>,
    /// How many servers keep each stream that this process creates. By default 3 in a cluster, and otherwise 1.
    pub replicas: Option<usize>,
}

impl NatsOptions {
    /// Options for these URLs, with no credentials.
    pub fn new(urls: &str) -> Self {
        Self { urls: urls.to_owned(), ..Self::default() }
    }
}
