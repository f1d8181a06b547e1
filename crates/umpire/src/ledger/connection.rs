//! Reaching a ledger: by URL, through the service on its folder, or by opening the folder.

use std::{
    env,
    path::{Path, PathBuf},
    process::Command,
    thread,
    time::{Duration, Instant},
};

use anyhow::{Context, bail, ensure};
use umpire_api::{Client, Role};
use umpire_core::PlayerId;
use umpire_service::{KeyFile, Mode, Options, Running, Settings};

use super::times::Times;
use crate::{embedded::Embedded, terminal};

/// How long to wait for a folder that another command has.
const WAIT_FOR_FOLDER: Duration = Duration::from_secs(60);
/// Longer than any job.
const TOKEN_LIFE: Duration = Duration::from_secs(7 * 86_400);

/// The options that every command shares.
#[derive(clap::Args)]
#[command(next_help_heading = "Which ledger")]
pub(super) struct Place {
    /// The ledger's folder, served or not [env: UMPIRE_DATA]
    #[arg(long, global = true, value_name = "DIR")]
    data: Option<PathBuf>,
    /// A running service [env: UMPIRE_URL]
    #[arg(long, global = true)]
    url: Option<String>,
    /// For --url: a staff token, whose name goes on corrections
    #[arg(long, global = true, env = "UMPIRE_TOKEN", hide_env_values = true)]
    token: Option<String>,
    /// For --data: the name that goes on corrections [default: your user name]
    #[arg(long, global = true, value_name = "NAME")]
    by: Option<PlayerId>,
    /// The time zone to read and show times in: a name such as Europe/Paris, an offset, or `local` [default: UTC]
    #[arg(long, global = true, value_name = "ZONE", env = "UMPIRE_TZ", allow_hyphen_values = true)]
    tz: Option<String>,
    /// In a sandbox, the time to act at
    #[arg(long, global = true, value_name = "TIME", allow_hyphen_values = true)]
    now: Option<String>,
}

/// One run of a command, before it has connected.
pub(super) struct Invocation {
    pub(super) json: bool,
    pub(super) times: Times,
    place: Place,
}

/// A connection to a ledger. If it opened the folder itself, dropping it lets the folder go.
pub(crate) struct Connection {
    pub(crate) client: Client,
    embedded: Option<Embedded>,
    pub(super) folder: Option<PathBuf>,
}

impl Place {
    pub(super) fn into_call(mut self, json: bool) -> anyhow::Result<Invocation> {
        // Not left to clap, because either option must override both variables.
        if self.data.is_none() && self.url.is_none() {
            self.data = env::var_os("UMPIRE_DATA").filter(|data| !data.is_empty()).map(PathBuf::from);
            self.url = env::var("UMPIRE_URL").ok().filter(|url| !url.is_empty());
        }
        Ok(Invocation { json, times: Times::new(self.tz.as_deref(), self.now.as_deref())?, place: self })
    }
}

impl Invocation {
    /// The ledger's folder, if that is how it was named.
    pub(super) fn folder(&self) -> Option<&Path> {
        self.place.data.as_deref()
    }

    /// Every command takes these options, so that a wrapper can always pass them. Some do nothing with them.
    pub(super) fn warn_of_unused_options(&self, records_a_name: bool) {
        let Place { data, token, by, .. } = &self.place;
        if by.is_some() && !records_a_name {
            terminal::warn(
                "warning: --by is the name that goes on a correction. This command makes none, and --by filters nothing: `export --author` does.",
            );
        }
        if data.is_some() && token.is_some() && *token != env::var("UMPIRE_TOKEN").ok() {
            terminal::warn(
                "warning: --token is for --url. With --data it is not used, and you act as admin.",
            );
        }
    }

    pub(super) fn connect(&self) -> anyhow::Result<Connection> {
        self.connect_with(&Settings::default())
    }

    /// `settings` count only if the folder has no service, so that the command starts one of its own.
    pub(super) fn connect_with(&self, settings: &Settings) -> anyhow::Result<Connection> {
        let Place { data, url, token, by, .. } = &self.place;
        let mut ledger = match (data, url) {
            (Some(data), None) => {
                Connection::on_folder(data, &by.clone().map_or_else(user_name, Ok)?, settings)?
            }
            (None, Some(url)) => {
                ensure!(by.is_none(), "--by is for --data: with --url, the token's name is recorded");
                ensure!(
                    url.starts_with("http://") || url.starts_with("https://"),
                    "--url starts with http:// or https://"
                );
                let token =
                    token.as_ref().context("--url needs --token, which `umpire token --staff` prints")?;
                Connection::to(url, token)
            }
            (None, None) => bail!("say which ledger: --data DIR, or --url URL and --token TOKEN"),
            (Some(_), Some(_)) => {
                bail!(
                    "both a folder (--data, UMPIRE_DATA) and a URL (--url, UMPIRE_URL) are given: choose one"
                )
            }
        };
        ledger.folder.clone_from(data);
        ledger.client.now = self.times.set;
        Ok(ledger)
    }
}

/// Containers and cron often set no variable, and a container's user may have no name at all.
fn user_name() -> anyhow::Result<PlayerId> {
    let set = ["USER", "LOGNAME", "USERNAME"].iter().find_map(|name| env::var(name).ok()?.parse().ok());
    let ask = || str::from_utf8(&Command::new("whoami").output().ok()?.stdout).ok()?.trim().parse().ok();
    Ok(set.or_else(ask).map_or_else(|| "local".parse(), Ok)?)
}

impl Connection {
    pub(crate) fn to(url: &str, token: &str) -> Self {
        Self { client: Client::new(url, token), embedded: None, folder: None }
    }

    fn on_folder(data: &Path, name: &PlayerId, settings: &Settings) -> anyhow::Result<Self> {
        use umpire_ledger::Error::InUse;
        let (began, mut told) = (Instant::now(), false);
        loop {
            if let Some(running) = Running::find(data) {
                let token = KeyFile::load(&KeyFile::path_for(data)?)?.token(name, Role::Admin, TOKEN_LIFE);
                return Ok(Self::to(&running.url, &token));
            }
            let mut options = Options::new(data, Mode::Offline);
            options.settings = settings.clone();
            match Embedded::start(options) {
                Ok(own) => {
                    return Ok(Self {
                        client: own.client(name, Role::Admin),
                        embedded: Some(own),
                        folder: None,
                    });
                }
                Err(error)
                    if matches!(error.downcast_ref(), Some(umpire_service::Error::Ledger(InUse(_))))
                        && began.elapsed() < WAIT_FOR_FOLDER => {}
                Err(error) => return Err(error),
            }
            if !told && began.elapsed() > Duration::from_secs(2) {
                terminal::warn(format!("Waiting for another process to finish with {}.", data.display()));
                told = true;
            }
            thread::sleep(Duration::from_millis(50));
        }
    }

    /// Whether other commands have to wait for this one.
    pub(super) fn holds_folder(&self) -> bool {
        self.embedded.is_some()
    }
}
