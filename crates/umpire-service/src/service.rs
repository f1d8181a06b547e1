//! Starting a process's roles in the right order, and stopping them in the reverse.

use std::{
    net::{IpAddr, Ipv4Addr, Ipv6Addr, SocketAddr},
    path::Path,
    sync::Arc,
    time::Duration,
};

use futures_util::future::{BoxFuture, join_all};
use tokio::{net::TcpListener, sync::watch, task::JoinSet};
use umpire_ledger::{Folder, Identity, ShardFolder, Tuning};
use umpire_protocol::PlayerId;

use crate::{
    ArchivePlace, Duty, Error, KeyFile, Mode, Options, Role, Running,
    gateway::{self, Gateway},
    keys::Keyring,
    live_config,
    logins::Logins,
    metrics::Metrics,
    modules::{HOME_SHARD, Modules},
    nats::{EventsStream, Nats, Submitter},
    open_files::{self, Room},
    router::Router,
    rpc,
    running::Notice,
    shard::{
        Controls, Plan, Shard, Upkeep,
        owner::{Replica, ShardClaim},
    },
    system::random,
    worker::Worker,
};

/// How long to wait for a shard that a `ledger` command, or a process that is ending, still has.
const LOCK_WAIT: Duration = Duration::from_secs(5);
const WATCH_EVERY: Duration = Duration::from_millis(500);

/// A running service.
pub struct Service {
    url: String,
    keys: KeyFile,
    router: Arc<Router>,
    stop: watch::Sender<bool>,
    /// Tasks that finish what they have in hand when told to stop.
    front: JoinSet<()>,
    /// Tasks that are simply dropped.
    background: JoinSet<()>,
    notice: Option<Notice>,
}

impl Service {
    /// Starts, and returns once every role is ready.
    // An `async fn` is compiled in its caller's crate, and this one would take the whole HTTP server with it. The box
    // keeps that here, where it is optimised for speed.
    #[inline(never)]
    pub fn start(options: Options) -> BoxFuture<'static, Result<Self, Error>> {
        Box::pin(Self::assemble(options))
    }

    async fn assemble(options: Options) -> Result<Self, Error> {
        let (folder, offline) = (Folder::new(&options.data), matches!(options.mode, Mode::Offline));
        let stored = folder.identity()?;
        if offline && stored.is_none() {
            return Err(Error::Setup(format!(
                "there is no ledger in {}: `umpire serve` makes one",
                options.data.display()
            )));
        }
        let bound =
            gateway::listen(options.listen).and_then(|listener| Ok((listener.local_addr()?, listener)));
        let (address, listener) = bound
            .map_err(|error| Error::Unavailable(format!("can't listen on {}: {error}", options.listen)))?;

        let keys_path = options.keys.clone().unwrap_or_else(|| KeyFile::path_for(&options.data));
        let keys = match stored {
            Some(stored) if offline => KeyFile::fresh(stored.ledger, 1),
            _ => load_keys(&keys_path, stored.as_ref(), &options)?,
        };
        let keyring = Arc::new(Keyring::new(&keys, (!offline).then(|| keys_path.clone())));
        // Before any shard is taken over, as this may fail.
        let issuers = if options.has(Duty::Gateway) { &options.settings.auth.issuers[..] } else { &[] };
        let logins = Logins::new(issuers, &options.data)?;
        let nats = connect(&options, &keys).await?;
        let (identity, numbers) = agree(&options, &folder, stored, &keys, nats.as_ref()).await?;
        KeyFile::note_path(&options.data, &keys_path)?;

        let room = open_files::make_room(options.settings.limits.connections, numbers.len());
        let metrics = Arc::new(Metrics::new(&options.catalogue));
        // A connection of their own, so that a commit doesn't wait behind megabytes of replays.
        let for_commits = if numbers.is_empty() { None } else { connect(&options, &keys).await? };
        let mut shards = Vec::new();
        let archive = if offline {
            ArchivePlace::noted_in(&folder)
        } else {
            ArchivePlace::at(options.settings.archive.url.as_deref())
        }?;
        let locked = lock_shards(&folder, &numbers, &options.mode).await?;
        let locked: Vec<_> = locked
            .into_iter()
            .map(|(number, shard)| (number, archive.attach(shard, &identity, number)))
            .collect();
        archive.note_in(&folder, locked.iter().map(|(_, shard)| shard))?;
        let upkeep = Upkeep {
            seal_bytes: (!offline).then_some(u64::from(options.settings.storage.seal_mib) << 20),
            replay_days: options.settings.retention.replay_days,
        };
        for (number, folder) in locked {
            let (controls, storage) = (Controls::new(), &options.settings.storage);
            let cached_players = (storage.cached_players as usize).div_ceil(numbers.len());
            let replica = for_commits
                .clone()
                .map(|nats| Box::new(EventsStream::new(nats, number, controls.clone())) as Box<dyn Replica>);
            let claim = ShardClaim {
                identity,
                shard: number,
                tuning: Tuning { cached_players, lag_events: storage.lag_events.into() },
                name: format!("{}-{}", std::process::id(), hex::encode(random::<8>())),
                config: (!offline).then(|| options.settings.economy.clone()),
                replica,
                reached: None,
            };
            let read_only = nats.is_none().then(|| may_be_behind(&folder)).flatten();
            shards.push(Shard::spawn(Plan {
                folder,
                claim,
                controls,
                keyring: keyring.clone(),
                metrics: metrics.clone(),
                catalogue: options.catalogue.clone(),
                read_only,
                upkeep,
            })?);
        }

        let router = Arc::new(Router::new(identity, nats, shards));
        let (front, background) = (JoinSet::new(), JoinSet::new());
        let mut service = Self {
            url: format!("http://{address}"),
            keys,
            router,
            stop: watch::Sender::new(false),
            front,
            background,
            notice: None,
        };
        let started =
            service.open_up(&options, listener, room, keyring, metrics, logins).await.and_then(|()| {
                let serves_staff = !offline && (options.has(Duty::Gateway) || options.has(Duty::Ledger));
                let running = Running { url: format!("http://{}", reachable(address)) };
                serves_staff.then(|| running.announce(&options.data)).transpose()
            });
        match started {
            Ok(notice) => Ok(Self { notice, ..service }),
            Err(error) => {
                service.shut_down().await;
                Err(error)
            }
        }
    }

    /// Waits for the shards, and then takes requests.
    async fn open_up(
        &mut self,
        options: &Options,
        listener: TcpListener,
        room: Room,
        keyring: Arc<Keyring>,
        metrics: Arc<Metrics>,
        logins: Logins,
    ) -> Result<(), Error> {
        let router = self.router.clone();
        for shard in &router.owned {
            shard.opened().await?;
            let every = Duration::from_secs(options.settings.storage.check_seconds.into());
            self.background.spawn(shard.clone().check_history(every, metrics.clone()));
        }
        if !matches!(options.mode, Mode::Offline) {
            let others =
                || router.owned.iter().map(|shard| shard.number).filter(|&shard| shard != HOME_SHARD);
            // Before they take requests. If shard 0 is down, they go by what they have until it is back.
            join_all(others().map(|shard| live_config::catch_up(&router, shard))).await;
            for shard in others() {
                self.background.spawn(live_config::keep_up(router.clone(), shard));
            }
        }
        let modules = Arc::new(Modules::new(router.clone(), options.catalogue.clone()));
        if !matches!(options.mode, Mode::Offline)
            && router.owned.iter().any(|shard| shard.number == HOME_SHARD)
        {
            for warning in &modules.games().await.unwrap_or_default().warnings {
                tracing::warn!("{warning}");
            }
        }
        let mut submitter = None;
        if let Some(nats) = &router.nats {
            for shard in &router.owned {
                self.background.spawn(rpc::answer_calls(nats.clone(), shard.clone()).await?);
            }
            for shard in 0..router.identity.shards {
                if options.has(Duty::Worker) {
                    let worker =
                        Worker::new(nats.clone(), shard, router.clone(), keyring.clone(), modules.clone());
                    self.front.spawn(worker.consume(self.stop.subscribe()));
                }
                let router = router.clone();
                self.background.spawn(async move {
                    loop {
                        router.watch(shard).await;
                        tokio::time::sleep(WATCH_EVERY).await;
                    }
                });
            }
            let (made, hand_out) = Submitter::new(nats.clone()).await?;
            submitter = Some(made);
            self.background.spawn(hand_out);
        }
        let mut gateway = Gateway::new(router, keyring, metrics, modules, submitter, options);
        gateway.logins = logins;
        gateway.stop = self.stop.subscribe();
        let gateway = Arc::new(gateway);
        self.background.spawn(gateway.logins.keep_keys_fresh());
        self.background.spawn(gateway.clone().tidy());
        self.front.spawn(gateway::serve(
            gateway,
            listener,
            options.settings.clone(),
            room,
            self.stop.subscribe(),
        ));
        Ok(())
    }

    /// Where it listens.
    pub fn url(&self) -> &str {
        &self.url
    }

    /// A token that this service accepts.
    pub fn token(&self, sub: &PlayerId, role: Role, life: Duration) -> String {
        self.keys.token(sub, role, life)
    }

    /// Finishes the requests in hand, writes the projections, and closes.
    pub async fn shut_down(&mut self) {
        self.notice = None;
        self.stop.send_replace(true);
        while self.front.join_next().await.is_some() {}
        self.router.owned.iter().for_each(Shard::close);
        for shard in &self.router.owned {
            shard.closed().await;
        }
        self.background.shutdown().await;
        if let Some(nats) = &self.router.nats {
            nats.flush().await;
        }
    }

    /// Shuts down, and deletes the ledger's streams from NATS. For throwaway ledgers only.
    pub async fn discard(&mut self) -> Result<(), Error> {
        self.shut_down().await;
        match &self.router.nats {
            Some(nats) => nats.delete_streams(self.router.identity.shards).await,
            None => Ok(()),
        }
    }
}

async fn connect(options: &Options, keys: &KeyFile) -> Result<Option<Nats>, Error> {
    let Mode::Nats { options: nats, .. } = &options.mode else { return Ok(None) };
    Nats::connect(nats, keys.ledger(), options.settings.limits.queue_mib).await.map(Some)
}

fn load_keys(path: &Path, stored: Option<&Identity>, options: &Options) -> Result<KeyFile, Error> {
    if stored.is_some() && !path.exists() {
        tracing::warn!(path = %path.display(), "the ledger has no keys file, so new keys are made: earlier tokens and open tickets won't work");
    } else if !path.exists() && !Duty::ALL.iter().all(|&duty| options.has(duty)) {
        tracing::warn!(path = %path.display(), "there is no keys file, so this begins a new ledger: its other roles need the same --keys");
    }
    KeyFile::load_or_create(path, stored.map(|stored| stored.ledger))
}

/// Settles what the ledger is, among the options, the folder and NATS. Also returns the shards to own.
async fn agree(
    options: &Options,
    folder: &Folder,
    stored: Option<Identity>,
    keys: &KeyFile,
    nats: Option<&Nats>,
) -> Result<(Identity, Vec<u16>), Error> {
    if let (Mode::Offline, Some(stored)) = (&options.mode, stored) {
        return Ok((stored, (0..stored.shards).filter(|&shard| folder.has_shard(shard)).collect()));
    }
    let known = match nats {
        Some(nats) if stored.is_none() => nats.identity().await?,
        _ => stored,
    };
    let shards = options.shards.or(known.map(|known| known.shards)).unwrap_or(1);
    let identity = Identity { ledger: keys.ledger(), shards, sandbox: options.sandbox }.checked()?;
    let mut owned: Vec<u16> = match &options.mode {
        _ if !options.has(Duty::Ledger) => Vec::new(),
        Mode::Nats { own: Some(own), .. } => own.clone(),
        _ => (0..shards).collect(),
    };
    owned.sort_unstable();
    owned.dedup();
    if let Some(beyond) = owned.last().filter(|&&shard| shard >= shards) {
        return Err(Error::Setup(format!(
            "--own names shard {beyond}, but the ledger's shards are 0 to {}",
            shards - 1
        )));
    }
    if let Some(stored) = stored {
        identity.agrees_with(&stored, &folder.path().display().to_string())?;
    }
    if let Some(nats) = nats {
        nats.set_up(&identity).await?;
        // With a replica to fill it from, a missing folder is no loss.
        owned.iter().try_for_each(|&shard| folder.create_shard(shard))?;
    }
    folder.adopt(&identity, &owned)?;
    Ok((identity, owned))
}

async fn lock_shards(
    folder: &Folder,
    numbers: &[u16],
    mode: &Mode,
) -> Result<Vec<(u16, ShardFolder)>, Error> {
    let (began, mut locked) = (tokio::time::Instant::now(), Vec::new());
    for &number in numbers {
        let shard = loop {
            match folder.lock_shard(number) {
                Err(umpire_ledger::Error::InUse(_))
                    if !matches!(mode, Mode::Offline) && began.elapsed() < LOCK_WAIT =>
                {
                    tokio::time::sleep(Duration::from_millis(50)).await;
                }
                shard => break shard?,
            }
        };
        if let (Mode::Alone, Some(problem)) = (mode, may_be_behind(&shard)) {
            return Err(Error::Setup(problem));
        }
        locked.push((number, shard));
    }
    Ok(locked)
}

/// Why a folder can't be written without NATS, if it can't.
fn may_be_behind(folder: &ShardFolder) -> Option<String> {
    let mark = folder.replicating_mark();
    mark.exists().then(|| {
        format!(
            "this shard last ran over NATS and didn't close cleanly, so its EVENTS stream may be ahead of it: \
             serve it with --nats, or if NATS is lost for good, delete {}",
            mark.display()
        )
    })
}

/// An address that this machine can reach a listener at.
fn reachable(address: SocketAddr) -> SocketAddr {
    match address.ip() {
        IpAddr::V4(any) if any.is_unspecified() => (Ipv4Addr::LOCALHOST, address.port()).into(),
        IpAddr::V6(any) if any.is_unspecified() => (Ipv6Addr::LOCALHOST, address.port()).into(),
        _ => address,
    }
}
