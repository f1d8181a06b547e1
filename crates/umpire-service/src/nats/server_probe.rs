//! Leaves a NATS server that is up but cut off from the others.
//!
//! From one connection, such a server looks just like an election, and leaving a sound server loses the requests that are
//! on their way. So a process first tries each server on a connection of its own, and moves only to one that does better.

use std::{
    sync::{Arc, Mutex},
    time::Duration,
};

use async_nats::{ConnectOptions, ReconnectToServer, ServerAddr, jetstream};
use futures_util::future::select_ok;
use tokio::time::timeout;

use super::{CLOCK, Nats, NatsOptions, in_time};
use crate::host::system::lock;

const PROBE_FOR: Duration = Duration::from_secs(1);

pub(super) struct ServerProbe {
    options: NatsOptions,
    /// The first URL, which may hold the credentials for all.
    first: ServerAddr,
    /// Where the next reconnection goes. Left to itself, the client may pick the server that it is leaving.
    chosen: Mutex<Option<ServerAddr>>,
}

impl ServerProbe {
    pub(super) fn new(options: NatsOptions, first: ServerAddr) -> Self {
        Self { options, first, chosen: Mutex::default() }
    }

    /// Makes a client reconnect to the server that was chosen, if one was.
    pub(super) fn guide(self: &Arc<Self>, options: ConnectOptions) -> ConnectOptions {
        let probe = self.clone();
        options.reconnect_to_server_callback(move |_, _| {
            let chosen = lock(&probe.chosen).take();
            std::future::ready(chosen.map(|addr| ReconnectToServer { addr, delay: Some(Duration::ZERO) }))
        })
    }

    /// Returns the server if JetStream stores a message that is sent through it.
    async fn try_server(&self, server: ServerAddr, subject: String) -> Result<ServerAddr, async_nats::Error> {
        let client = self.options.for_client(&self.first).await?.connect(server.clone()).await?;
        jetstream::new(client).publish(subject, "".into()).await?.await?;
        Ok(server)
    }
}

impl Nats {
    /// Moves to another server if JetStream answers through that one, and then still doesn't through this one.
    pub(super) async fn leave_if_cut_off(&self) {
        let servers = in_time(self.client.server_pool()).await.unwrap_or_default();
        if servers.len() < 2 {
            return;
        }
        let tries = servers
            .into_iter()
            .map(|server| Box::pin(self.probe.try_server(server.addr, self.names.lease(CLOCK))));
        let Ok(Ok((better, _))) = timeout(PROBE_FOR, select_ok(tries)).await else { return };
        if !self.gives_the_time().await {
            tracing::warn!("JetStream doesn't answer through this NATS server, so another is used");
            *lock(&self.probe.chosen) = Some(better);
            let _ = in_time(self.client.force_reconnect()).await;
        }
    }
}
