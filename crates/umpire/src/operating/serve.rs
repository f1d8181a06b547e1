//! `umpire serve`.

use std::{
    io::{self, IsTerminal},
    net::{SocketAddr, ToSocketAddrs},
    path::PathBuf,
};

use anyhow::{Context, ensure};
use clap::ValueEnum;
use tracing::level_filters::LevelFilter;
use tracing_subscriber::{filter::Targets, fmt, prelude::*};
use umpire_service::{Duty, Mode, NatsOptions, Options, Own, Service};

use crate::{console::Console, embedded, process, terminal};

const DEFAULT_PORT: u16 = 7420;

#[derive(clap::Args)]
pub(crate) struct Arguments {
    /// The folder for the ledger and its keys. In one that has never held a ledger, a new one is made
    #[arg(long, value_name = "DIR", env = "UMPIRE_DATA")]
    data: PathBuf,
    /// Where to listen; port 0 takes a free one [default: 127.0.0.1:7420, or without the gateway role, a free port]
    #[arg(long, value_name = "ADDR", env = "UMPIRE_LISTEN", value_parser = address)]
    listen: Option<SocketAddr>,
    /// Also serve the support console, here. Put TLS in front of it, and keep it from players
    #[arg(long, value_name = "ADDR", env = "UMPIRE_CONSOLE", value_parser = address)]
    console: Option<SocketAddr>,
    /// Also serve /metrics here, with no token. On --listen it needs one, unless that is a loopback address
    #[arg(long, value_name = "ADDR", env = "UMPIRE_METRICS_LISTEN", value_parser = address)]
    metrics_listen: Option<SocketAddr>,
    /// A TOML file that changes the defaults, which `umpire config` prints [default: as last time]
    #[arg(long, value_name = "FILE", env = "UMPIRE_CONFIG")]
    config: Option<PathBuf>,
    /// The shared archive, in place of the config's `archive.url`
    #[arg(long, value_name = "URL", env = "UMPIRE_ARCHIVE")]
    archive: Option<String>,
    /// Let requests set the clock and choose seeds. This is fixed when the ledger is created
    #[arg(long)]
    sandbox: bool,
    /// How many shards a new ledger has [default: as the ledger has, or 1]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u16).range(1..=256))]
    shards: Option<u16>,
    /// The keys file, the same for all of a ledger's processes, made for a new ledger [default: as last time, or DIR/keys.json]
    #[arg(long, value_name = "FILE", env = "UMPIRE_KEYS")]
    keys: Option<PathBuf>,
    /// How to write logs on standard error [default: text, or with --json, json]
    #[arg(long, value_name = "FORMAT", env = "UMPIRE_LOG_FORMAT")]
    log_format: Option<LogFormat>,
    /// The least that is logged: error, warn, info or debug
    #[arg(long, value_name = "LEVEL", env = "UMPIRE_LOG_LEVEL", default_value = "info")]
    log_level: LevelFilter,
    #[command(flatten)]
    cluster: Cluster,
}

#[derive(clap::Args)]
#[command(next_help_heading = "Over NATS")]
struct Cluster {
    /// NATS servers with JetStream, with commas between. The first may hold user:password@ or token@
    #[arg(long, value_name = "URL", env = "UMPIRE_NATS", hide_env_values = true)]
    nats: Option<String>,
    /// Which of gateway, worker and ledger to run [default: all]
    #[arg(long, value_delimiter = ',', requires = "nats")]
    roles: Option<Vec<Duty>>,
    /// The shards that this process's ledger role owns, from 0, or `auto` to share them with other such processes [default: all]
    #[arg(long, value_name = "SHARDS", value_delimiter = ',', requires = "nats", value_parser = own)]
    own: Option<Vec<OwnArgument>>,
    /// How many servers keep each stream, when it is created [default: 3 in a NATS cluster, and otherwise 1]
    #[arg(long, value_name = "N", requires = "nats", value_parser = clap::value_parser!(u8).range(1..=5))]
    replicas: Option<u8>,
    /// A NATS credentials file
    #[arg(long, value_name = "FILE", env = "UMPIRE_NATS_CREDS", requires = "nats")]
    nats_creds: Option<PathBuf>,
    /// Require TLS, and trust this certificate
    #[arg(long, value_name = "FILE", env = "UMPIRE_NATS_CA", requires = "nats")]
    nats_ca: Option<PathBuf>,
    /// A client certificate for TLS
    #[arg(long, value_name = "FILE", env = "UMPIRE_NATS_CERT", requires_all = ["nats", "nats_key"])]
    nats_cert: Option<PathBuf>,
    /// That certificate's key
    #[arg(long, value_name = "FILE", env = "UMPIRE_NATS_KEY", requires = "nats_cert")]
    nats_key: Option<PathBuf>,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum LogFormat {
    Text,
    Json,
}

#[derive(Clone, Copy, PartialEq)]
enum OwnArgument {
    Auto,
    Shard(u16),
}

fn own(text: &str) -> Result<OwnArgument, &'static str> {
    if text.eq_ignore_ascii_case("auto") {
        return Ok(OwnArgument::Auto);
    }
    text.parse()
        .map(OwnArgument::Shard)
        .map_err(|_| "expected `auto`, or shards' numbers with commas between")
}

pub(crate) fn address(text: &str) -> Result<SocketAddr, String> {
    let found = text.to_socket_addrs().map_err(|error| format!("{error}: expected HOST:PORT"))?;
    found.min_by_key(SocketAddr::is_ipv6).ok_or_else(|| "the host has no address".to_owned())
}

impl Cluster {
    fn mode(self) -> anyhow::Result<Mode> {
        let Some(urls) = self.nats else { return Ok(Mode::Alone) };
        let duties = self.roles.unwrap_or_else(|| Duty::ALL.to_vec());
        ensure!(self.own.is_none() || duties.contains(&Duty::Ledger), "--own needs the ledger role");
        let mut options = NatsOptions::new(&urls);
        (options.credentials, options.ca) = (self.nats_creds, self.nats_ca);
        options.certificate = self.nats_cert.zip(self.nats_key);
        options.replicas = self.replicas.map(usize::from);
        let number = |own| match own {
            OwnArgument::Shard(number) => Some(number),
            OwnArgument::Auto => None,
        };
        let own = match self.own {
            None => Own::All,
            Some(own) if own == [OwnArgument::Auto] => Own::Auto,
            Some(own) => Own::Only(
                own.into_iter()
                    .map(number)
                    .collect::<Option<_>>()
                    .context("--own takes `auto` or shards' numbers, and not both")?,
            ),
        };
        Ok(Mode::Nats { options, duties, own })
    }
}

pub(super) fn run(arguments: Arguments, json: bool) -> anyhow::Result<()> {
    let Arguments {
        data,
        listen,
        console,
        metrics_listen,
        config,
        archive,
        sandbox,
        shards,
        keys,
        log_format,
        log_level,
        cluster,
    } = arguments;
    process::keep_files_private();
    let mut options = Options::new(data, cluster.mode()?);
    if !matches!(&options.mode, Mode::Nats { duties, .. } if !duties.contains(&Duty::Gateway)) {
        options.listen.set_port(DEFAULT_PORT);
    }
    let is_only_worker =
        matches!(&options.mode, Mode::Nats { duties, .. } if duties.iter().all(|&duty| duty == Duty::Worker));
    ensure!(console.is_none() || !is_only_worker, "--console needs the gateway role or the ledger role");
    options.listen = listen.unwrap_or(options.listen);
    let warnings = options.load_config(config)?;
    options.metrics_listen = metrics_listen;
    options.settings.archive.url = archive.or(options.settings.archive.url);
    options.sandbox = sandbox;
    options.shards = shards;
    options.keys = keys;
    start_logging(log_format.map_or(json, |format| format == LogFormat::Json), log_level);
    warnings.iter().for_each(|warning| tracing::warn!("{}", terminal::safe(warning)));

    embedded::runtime()?.block_on(async {
        let mut stop = std::pin::pin!(stop_signal()?);
        // Before any shard is taken over, as this may fail.
        let console = console.map(|address| Console::bind(address, &options.settings)).transpose()?;
        let mut service = tokio::select! {
            started = Service::start(options) => started?,
            // Opening is as safe to interrupt as anything else.
            () = &mut stop => std::process::exit(0),
        };
        let console = console.map(|console| console.open(&mut service));
        let url = service.url();
        tracing::info!(url, console, version = env!("CARGO_PKG_VERSION"), "ready");
        let mut urls = serde_json::json!({"url": url});
        if let Some(console) = console {
            urls["console"] = console.into();
        }
        // Nobody need be reading: the service runs all the same.
        let _ = if json { terminal::print_json(&urls) } else { terminal::print(url) };
        stop.await;
        tracing::info!("shutting down");
        service.shut_down().await;
        Ok(())
    })
}

/// Libraries log only errors: below that, they may print what they send, tokens and passwords among it.
fn start_logging(json: bool, level: LevelFilter) {
    let filter = Targets::new().with_target("umpire", level).with_default(level.min(LevelFilter::ERROR));
    let format = fmt::layer().with_writer(io::stderr).with_target(false).log_internal_errors(false);
    let format = match json {
        true => format.json().flatten_event(true).boxed(),
        false => format.with_ansi(io::stderr().is_terminal()).boxed(),
    };
    tracing_subscriber::registry().with(format).with(filter).init();
}

#[cfg(unix)]
pub(crate) fn stop_signal() -> io::Result<impl Future<Output = ()>> {
    use tokio::signal::unix::{SignalKind, signal};
    let mut interrupt = signal(SignalKind::interrupt())?;
    let mut terminate = signal(SignalKind::terminate())?;
    // A closed terminal, a log rotation and `kill -HUP` all send this, and none of them means stop.
    let mut hangup = signal(SignalKind::hangup())?;
    tokio::spawn(async move {
        while hangup.recv().await.is_some() {
            tracing::info!("SIGHUP changes nothing: to read the config again, restart");
        }
    });
    Ok(async move {
        tokio::select! {
            _ = interrupt.recv() => {}
            _ = terminate.recv() => {}
        }
    })
}

#[cfg(not(unix))]
pub(crate) fn stop_signal() -> io::Result<impl Future<Output = ()>> {
    Ok(async { drop(tokio::signal::ctrl_c().await) })
}
