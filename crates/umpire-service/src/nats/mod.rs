//! The connection to NATS, and the streams. One server can be as old as 2.9.

mod bundles;
mod clock;
pub(crate) mod queued;
mod server_probe;
pub(crate) mod streams;
mod submit;
mod usage;
mod waiting;

use std::{future::Future, sync::Arc, time::Duration};

use async_nats::{Client, ConnectOptions, Event, ServerAddr, connection::State, jetstream};

use crate::NatsOptions;
pub(crate) use clock::Clock;
use percent_encoding::percent_decode_str;
use server_probe::ServerProbe;
pub(crate) use streams::KnownLedger;
pub(crate) use submit::{Submitted, Submitter};
use umpire_core::{LedgerId, Refusal};

use crate::{Error, config::Limits};

/// How long any one exchange with NATS may take.
pub(crate) const TIMEOUT: Duration = Duration::from_secs(3);
/// The name under the leases on which any process asks NATS the time.
const CLOCK: &str = "clock";
const CONNECT_FOR: Duration = Duration::from_secs(5);

impl NatsOptions {
    async fn for_client(&self, first: &ServerAddr) -> Result<ConnectOptions, Error> {
        let decoded = |text: &str| percent_decode_str(text).decode_utf8_lossy().into_owned();
        let mut options = match (first.username(), first.password()) {
            (Some(user), Some(password)) => {
                ConnectOptions::with_user_and_password(decoded(user), decoded(password))
            }
            (Some(token), None) => ConnectOptions::with_token(decoded(token)),
            (None, _) => ConnectOptions::new(),
        };
        if let Some(path) = &self.credentials {
            options = options
                .credentials_file(path)
                .await
                .map_err(|error| Error::Setup(format!("{}: {error}", path.display())))?;
        }
        if let Some(ca) = &self.ca {
            options = options.add_root_certificates(ca.clone()).require_tls(true);
        }
        if let Some((certificate, key)) = &self.certificate {
            options = options.add_client_certificate(certificate.clone(), key.clone()).require_tls(true);
        }
        // Frequent pings are what find a server that has frozen without closing its sockets.
        Ok(options
            .name("umpire")
            .ping_interval(Duration::from_secs(1))
            .connection_timeout(Duration::from_secs(2))
            .request_timeout(Some(TIMEOUT))
            .reconnect_delay_callback(|tries| Duration::from_millis(50 * tries.min(10) as u64)))
    }
}

async fn log_event(event: Event) {
    match event {
        Event::Connected | Event::Disconnected => tracing::info!("NATS: {event}"),
        Event::ClientError(_) | Event::Closed => tracing::debug!("NATS: {event}"),
        _ => tracing::warn!("NATS: {event}"),
    }
}

/// The names of one ledger's streams and subjects. They hold its id, and never a user's text.
#[derive(Debug, Clone, Copy)]
pub struct Names(pub LedgerId);

impl Names {
    /// The stream that holds a shard's queued replays, and its subject.
    pub fn replays(self, shard: u16) -> (String, String) {
        (format!("UMPIRE_{}_REPLAYS_{shard}", self.0), format!("umpire.{}.replays.{shard}", self.0))
    }

    /// The stream that holds a shard's commits, and its subject.
    pub fn events(self, shard: u16) -> (String, String) {
        (format!("UMPIRE_{}_EVENTS_{shard}", self.0), format!("umpire.{}.events.{shard}", self.0))
    }

    /// An empty stream whose description says what the ledger is, and its subject.
    fn identity(self) -> (String, String) {
        (format!("UMPIRE_{}_LEDGER", self.0), format!("umpire.{}.ledger", self.0))
    }

    /// The stream that holds the last message on each subject under this one: the leases, and a reading of the clock.
    pub(crate) fn leases(self) -> (String, String) {
        (format!("UMPIRE_{}_LEASES", self.0), format!("umpire.{}.lease.*", self.0))
    }

    /// One of that stream's subjects.
    pub(crate) fn lease(self, name: &str) -> String {
        format!("umpire.{}.lease.{name}", self.0)
    }

    /// The subject on which a shard's owner takes calls.
    pub(crate) fn requests(self, shard: u16) -> String {
        format!("umpire.{}.shard.{shard}", self.0)
    }
}

/// A connection, for one ledger.
#[derive(Clone)]
pub(crate) struct Nats {
    pub(crate) client: Client,
    pub(crate) jetstream: jetstream::Context,
    pub(crate) clock: Clock,
    pub(crate) names: Names,
    probe: Arc<ServerProbe>,
    replicas: usize,
    queue_bytes: i64,
    events_bytes: i64,
}

impl Nats {
    pub(crate) async fn connect(
        options: &NatsOptions,
        ledger: LedgerId,
        limits: &Limits,
    ) -> Result<Self, Error> {
        // Errors name hosts and never the URL, which may hold a password.
        let servers =
            options.urls.split(',').map(|url| url.trim().parse()).collect::<Result<Vec<ServerAddr>, _>>();
        let servers = servers.map_err(|_| {
            Error::Setup("--nats takes URLs such as nats://127.0.0.1:4222, with commas between".to_owned())
        })?;
        let began = tokio::time::Instant::now();
        let probe = Arc::new(ServerProbe::new(options.clone(), servers[0].clone()));
        let client = loop {
            let for_client = options.for_client(&servers[0]).await?.event_callback(log_event);
            match probe.guide(for_client).connect(&servers).await {
                Ok(client) => break client,
                Err(error)
                    if error.kind() == async_nats::ConnectErrorKind::Io && began.elapsed() < CONNECT_FOR =>
                {
                    tokio::time::sleep(Duration::from_millis(200)).await;
                }
                Err(error) => {
                    let hosts: Vec<_> =
                        servers.iter().map(|server| format!("{}:{}", server.host(), server.port())).collect();
                    return Err(Error::Unavailable(format!(
                        "can't connect to NATS at {}: {error}",
                        hosts.join(", ")
                    )));
                }
            }
        };
        if client.max_payload() < 1 << 20 {
            return Err(Error::Setup(format!(
                "NATS has a max_payload of {} bytes, and Umpire needs 1 MiB",
                client.max_payload()
            )));
        }
        let is_cluster = client.server_info().cluster.is_some();
        let replicas = options.replicas.unwrap_or(if is_cluster { 3 } else { 1 });
        if replicas > 1 && !is_cluster {
            return Err(Error::Setup(format!(
                "--replicas asks for {replicas}, but this NATS server is not in a cluster"
            )));
        }
        check_can_replicate(&client, replicas)?;
        let jetstream =
            jetstream::ContextBuilder::new().timeout(TIMEOUT).ack_timeout(TIMEOUT).build(client.clone());
        Ok(Self {
            client,
            jetstream,
            names: Names(ledger),
            probe,
            replicas,
            queue_bytes: i64::from(limits.queue_mib) << 20,
            events_bytes: i64::from(limits.events_mib) << 20,
            clock: Clock::default(),
        })
    }

    pub(crate) fn check(&self) -> Result<(), Refusal> {
        match self.client.connection_state() {
            State::Connected => Ok(()),
            _ => Err(Refusal::unavailable("NATS is not connected")),
        }
    }

    /// Sends what is still buffered, such as acknowledgements. Losing those only costs a redelivery.
    pub(crate) async fn flush(&self) {
        if self.check().is_ok() {
            let _ = in_time(self.client.flush()).await;
        }
    }
}

/// After an election, a replica on 2.9 can keep a write in place of the acknowledged one, and a consumer on 2.10 can pass
/// over a message.
fn check_can_replicate(client: &Client, replicas: usize) -> Result<(), Error> {
    if replicas <= 1 || client.is_server_compatible(2, 11, 0) {
        return Ok(());
    }
    Err(Error::Setup(format!(
        "this NATS server is {}, whose replicas can lose a queued replay: upgrade every server to 2.11 or later",
        client.server_info().version
    )))
}

/// Bounds an exchange. The client's own timeouts don't cover waiting for room in its queue.
pub(crate) async fn in_time<T, E: std::fmt::Display>(
    exchange: impl Future<Output = Result<T, E>>,
) -> Result<T, String> {
    match tokio::time::timeout(TIMEOUT, exchange).await {
        Ok(result) => result.map_err(|error| error.to_string()),
        Err(_) => Err(format!("no answer in {} s", TIMEOUT.as_secs())),
    }
}
