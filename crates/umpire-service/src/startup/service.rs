//! Starting a process's roles in the right order, and stopping them in the reverse.

use std::{
    net::{IpAddr, Ipv4Addr, Ipv6Addr, SocketAddr},
    sync::Arc,
    time::Duration,
};

use futures_util::future::{BoxFuture, join_all, try_join_all};
use tokio::{
    net::TcpListener,
    sync::{Notify, watch},
    task::JoinSet,
};
use umpire_api::Role;
use umpire_core::PlayerId;
use umpire_ledger::{Folder, Tuning};
use umpire_modules::Runners;

use crate::{
    ArchivePlace, Duty, Error, KeyFile, Mode, Options, Remembered, Running, Settings,
    auth::{keys::Keyring, logins::Logins},
    cluster::{
        leases::{self, Leases},
        live_config,
        modules::Modules,
        router::{HOME_SHARD, Router},
        rpc,
    },
    gateway::{
        self, Gateway,
        open_files::{self, Room},
    },
    host::{
        metrics::Metrics,
        running::Notice,
        system::{self, random},
    },
    nats::Submitter,
    shard::{Controls, EventsStream, Plan, Shard, Upkeep, owner::ShardClaim, replica::Replica},
    startup::{
        file_economy,
        set_up::{self, Agreed, agree, connect, load_keys, lock_shards, needs_nats},
    },
    worker::{Rooms, Stalls, Worker, scans::Scans},
};

/// Under `--own auto` a process serves after this long even if shards are still opening, so that `/readyz` can say so.
const AWAIT_SHARDS_FOR: Duration = Duration::from_secs(30);
const WATCH_EVERY: Duration = Duration::from_millis(500);

/// A running service.
pub struct Service {
    url: String,
    address: SocketAddr,
    keys: KeyFile,
    router: Arc<Router>,
    stop: watch::Sender<bool>,
    /// Tasks that finish what they have in hand when told to stop.
    front: JoinSet<()>,
    /// Tasks that are simply dropped.
    background: JoinSet<()>,
    notice: Option<Notice>,
    leases: Option<Arc<Leases>>,
    runners: Runners,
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
        let stored = folder.checked_identity()?;
        if offline && stored.is_none() {
            folder.check_is_new()?;
            return Err(Error::Setup(format!(
                "there is no ledger in {}: `umpire serve` makes one",
                options.data.display()
            )));
        }
        let (address, listener) = bind(options.listen)?;
        let metrics_listener = options.metrics_listen.map(bind).transpose()?.map(|(_, listener)| listener);

        let keys_path = options.keys.clone().map_or_else(|| KeyFile::path_for(&options.data), Ok)?;
        // Before anything is written, as these may fail.
        let logins = if options.has(Duty::Gateway) {
            Logins::new(&options.settings.auth, &options.data)?
        } else {
            Logins::default()
        };
        let runners = start_runners(&options)?;
        let keys = match stored {
            Some(stored) if offline => KeyFile::for_command(stored.ledger, &keys_path),
            _ => load_keys(&keys_path, &folder, &options).await?,
        };
        let nats = connect(&options, keys.ledger()).await?;
        let agreed = agree(&options, &folder, stored, &keys, nats.as_ref()).await?;
        let room = open_files::make_room(&options, agreed.shards.len())?;
        set_up::create(&agreed, &folder, nats.as_ref()).await?;
        let Agreed { identity, shards: numbers, is_new_in_nats } = agreed;
        let keys =
            if offline { keys } else { KeyFile::mark_in_use(&keys_path).and(KeyFile::load(&keys_path))? };
        let keyring = Arc::new(Keyring::new(&keys, (!offline).then(|| keys_path.clone())));

        system::fit_memory_to(numbers.len());
        let metrics = Arc::new(Metrics::new(&options.catalogue));
        // A connection of their own, so that a commit doesn't wait behind megabytes of replays.
        let for_commits = if numbers.is_empty() { None } else { connect(&options, keys.ledger()).await? };
        let mut shards = Vec::new();
        let archive = match options.settings.archive.url.as_deref().filter(|_| !offline) {
            Some(url) => ArchivePlace::at(Some(url))?,
            None => ArchivePlace::noted_in(&folder)?,
        };
        let locked = lock_shards(&folder, &numbers, &options.mode).await?;
        let locked: Vec<_> = locked
            .into_iter()
            .map(|(number, shard)| (number, archive.attach(&folder, shard, &identity, number)))
            .collect();
        archive.note_in(&folder, locked.iter().map(|(_, shard)| shard))?;
        archive.make_private(&identity)?;
        let upkeep = Upkeep {
            seal_bytes: (!offline).then_some(u64::from(options.settings.storage.seal_mib) << 20),
            replay_days: options.settings.retention.replay_days,
        };
        let name = format!("{}-{}", std::process::id(), hex::encode(random::<8>()));
        let is_automatic = options.is_automatic();
        let seat = if is_automatic { leases::seat_in(&folder)? } else { String::new() };
        let news = Arc::new(Notify::new());
        let clock = nats.as_ref().map(|nats| nats.clock.clone()).unwrap_or_default();
        for (number, folder) in locked {
            let (controls, storage) = (Controls::new(news.clone()), &options.settings.storage);
            let cached_players = (storage.cached_players as usize).div_ceil(numbers.len());
            let replica = for_commits
                .clone()
                .map(|nats| Box::new(EventsStream::new(nats, number, controls.clone())) as Box<dyn Replica>);
            let claim = ShardClaim {
                identity,
                shard: number,
                tuning: Tuning { cached_players, lag_events: storage.lag_events.into() },
                name: name.clone(),
                config: (!offline).then(|| options.settings.economy.clone()),
                replica,
                reached: None,
                may_refill: !is_automatic,
                may_begin: is_new_in_nats || folder.is_new(),
                restored_at: folder.restored_at()?.filter(|_| !offline),
            };
            let read_only = nats.is_none().then(|| needs_nats(&folder)).flatten();
            shards.push(Shard::spawn(Plan {
                folder,
                claim,
                controls,
                keyring: keyring.clone(),
                metrics: metrics.clone(),
                catalogue: options.catalogue.clone(),
                read_only,
                upkeep,
                is_automatic,
                clock: clock.clone(),
            })?);
        }

        let router = Arc::new(Router::new(identity, nats, shards, is_automatic));
        let (front, mut background) = (JoinSet::new(), JoinSet::new());
        for nats in router.nats.iter().chain(&for_commits) {
            background.spawn(nats.clone().keep_time());
        }
        let leases = for_commits.map(|nats| Arc::new(Leases::new(router.clone(), nats, name, seat, news)));
        if let Some(leases) = &leases {
            background.spawn(leases.clone().keep());
        }
        let mut service = Self {
            url: format!("http://{address}"),
            address,
            keys,
            router,
            stop: watch::Sender::new(false),
            front,
            background,
            notice: None,
            leases,
            runners,
        };
        let started = service
            .open_up(&options, (listener, metrics_listener), room, keyring, metrics, logins)
            .await
            .and_then(|()| {
                // Only now, so that a start which was refused doesn't leave its files for the next.
                if !offline {
                    Remembered::KeysPath.write_path(&folder, &keys_path)?;
                    options
                        .config_file
                        .iter()
                        .try_for_each(|path| Remembered::ConfigPath.write_path(&folder, path))?;
                }
                let serves_staff = !offline && (options.has(Duty::Gateway) || options.has(Duty::Ledger));
                let running = Running { url: service.local_url() };
                serves_staff.then(|| running.announce(&options.data)).transpose()
            });
        match started {
            Ok(notice) => {
                if let Some(nats) = service.router.nats.as_ref().filter(|_| is_new_in_nats)
                    && let Err(problem) = nats.note_if_begun(identity).await
                {
                    tracing::warn!(problem, "the next start will note that the ledger's shards have begun");
                }
                Ok(Self { notice, ..service })
            }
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
        (listener, metrics_listener): (TcpListener, Option<TcpListener>),
        room: Room,
        keyring: Arc<Keyring>,
        metrics: Arc<Metrics>,
        logins: Logins,
    ) -> Result<(), Error> {
        let router = self.router.clone();
        for shard in &router.owned {
            let every = Duration::from_secs(options.settings.storage.check_seconds.into());
            self.background.spawn(shard.clone().check_history(every, metrics.clone()));
        }
        if !router.is_automatic {
            try_join_all(router.owned.iter().map(Shard::opened)).await?;
        }
        if !matches!(options.mode, Mode::Offline) {
            let others =
                router.owned.iter().filter(|shard| shard.number != HOME_SHARD && shard.check().is_ok());
            // Before they take requests. If shard 0 is down, they go by what they have until it is back.
            join_all(others.map(|shard| live_config::catch_up(&router, shard.number))).await;
            self.background.spawn(live_config::keep_up(router.clone()));
        }
        let takes_up_file = !matches!(options.mode, Mode::Offline) && options.has(Duty::Ledger);
        if takes_up_file && !router.is_automatic {
            file_economy::take_up(&router, options).await?;
        }
        let modules = Arc::new(Modules::new(router.clone(), options.catalogue.clone(), self.runners.clone()));
        if !matches!(options.mode, Mode::Offline)
            && router.owned.iter().any(|shard| shard.number == HOME_SHARD && shard.check().is_ok())
        {
            for warning in &modules.games().await.unwrap_or_default().warnings {
                tracing::warn!("{warning}");
            }
        }
        if !matches!(options.mode, Mode::Offline) && options.settings.scan.every_seconds > 0 {
            let scans = Scans::new(options, router.clone(), modules.clone(), metrics.clone());
            self.background.spawn(scans.keep_scanning());
        }
        let mut submitter = None;
        let stalls = Stalls::default();
        let rooms = Rooms::default();
        if let Some(nats) = &router.nats {
            for shard in &router.owned {
                self.background.spawn(rpc::answer_calls(nats.clone(), shard.clone()).await?);
            }
            for shard in 0..router.identity.shards {
                if options.has(Duty::Worker) {
                    let worker = Worker::new(
                        nats.clone(),
                        shard,
                        router.clone(),
                        keyring.clone(),
                        modules.clone(),
                        rooms.clone(),
                    );
                    self.front.spawn(worker.consume(stalls.clone(), self.stop.subscribe()));
                }
                let router = router.clone();
                self.background.spawn(async move {
                    loop {
                        router.watch(shard).await;
                        tokio::time::sleep(WATCH_EVERY).await;
                    }
                });
            }
            let (made, work) = Submitter::new(nats.clone(), router.identity.shards).await?;
            submitter = Some(made);
            self.background.spawn(work);
        }
        if let Some(leases) = self.leases.as_ref().filter(|_| router.is_automatic) {
            let opened =
                tokio::time::timeout(AWAIT_SHARDS_FOR, join_all(router.owned.iter().map(Shard::opened)));
            let _ = tokio::join!(opened, leases.await_leaders(AWAIT_SHARDS_FOR));
            file_economy::take_up(&router, options).await?;
        }
        let mut gateway = Gateway::new(router, keyring, metrics, modules, submitter, options);
        gateway.logins = logins;
        gateway.stalls = stalls;
        gateway.stop = self.stop.subscribe();
        let gateway = Arc::new(gateway);
        self.background.spawn(gateway.logins.keep_keys_fresh());
        self.background.spawn(gateway.clone().tidy());
        if !matches!(options.mode, Mode::Offline) {
            let boards = gateway.boards.clone();
            self.background.spawn(async move { match boards.keep_closing().await {} });
        }
        if gateway.has_api() {
            let is_recorded = gateway.recorded_access.record().await;
            if let Some(problem) = gateway.recorded_access.conflict() {
                return Err(Error::Setup(problem.clone()));
            }
            if !is_recorded {
                self.background.spawn(gateway.recorded_access.clone().keep_trying());
            }
        }
        if let Some(listener) = metrics_listener {
            self.serve_beside(listener, gateway::metrics_router(&gateway), options.settings.clone());
        }
        if gateway.has_api() || !gateway.is_on_loopback {
            self.background.spawn(gateway.clone().follow_revocations());
        }
        self.front.spawn(gateway::serve(
            gateway::router(&gateway, &options.settings.http.cors_origins),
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

    /// Serves `pages` on another listener until the service stops, within the same limits of time.
    pub fn serve_beside(&mut self, listener: TcpListener, pages: axum::Router, settings: Settings) {
        let room = Room { served: 256, turned_away: 16 };
        self.front.spawn(gateway::serve(pages, listener, settings, room, self.stop.subscribe()));
    }

    /// A URL at which this machine reaches it.
    pub fn local_url(&self) -> String {
        format!("http://{}", reachable(self.address))
    }

    /// A token that this service accepts.
    pub fn token(&self, sub: &PlayerId, role: Role, life: Duration) -> String {
        self.keys.token(sub, role, life)
    }

    /// Hands over any shards that it shares, finishes the requests in hand, writes the projections, and closes.
    pub async fn shut_down(&mut self) {
        self.notice = None;
        let leases = self.leases.take();
        if let Some(leases) = &leases {
            leases.hand_over().await;
        }
        self.stop.send_replace(true);
        while self.front.join_next().await.is_some() {}
        self.runners.stop();
        self.router.owned.iter().for_each(Shard::close);
        for shard in &self.router.owned {
            shard.closed().await;
        }
        self.background.shutdown().await;
        if let Some(leases) = leases {
            leases.leave().await;
        }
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

/// No runner is started until a module is played.
fn start_runners(options: &Options) -> Result<Runners, Error> {
    let new = || Runners::new(options.settings.rules.engine).map_err(|error| Error::Setup(error.to_string()));
    let runners = options.runners.clone().map_or_else(new, Ok)?;
    runners.allow(&options.settings.runners);
    if matches!(options.mode, Mode::Offline) {
        // Most commands play nothing, and must work even if that file has gone.
        match Settings::runners_of(&options.data) {
            Ok(programs) => runners.allow(&programs),
            Err(problem) => tracing::warn!(%problem, "the config's [[runners]] are not known"),
        }
    } else {
        let (engine, words) = runners.engine().map_err(Error::Setup)?;
        tracing::info!(%engine, "modules are played in {words}");
    }
    Ok(runners)
}

fn bind(address: SocketAddr) -> Result<(SocketAddr, TcpListener), Error> {
    let bound = gateway::listen(address).and_then(|listener| Ok((listener.local_addr()?, listener)));
    bound.map_err(|error| Error::Unavailable(format!("can't listen on {address}: {error}")))
}

/// An address that this machine can reach a listener at.
fn reachable(address: SocketAddr) -> SocketAddr {
    match address.ip() {
        IpAddr::V4(any) if any.is_unspecified() => (Ipv4Addr::LOCALHOST, address.port()).into(),
        IpAddr::V6(any) if any.is_unspecified() => (Ipv6Addr::LOCALHOST, address.port()).into(),
        _ => address,
    }
}
