//! A service inside a command, for as long as the command runs.

use std::{net::SocketAddr, time::Duration};

use tokio::runtime::{Builder, Runtime};
use umpire_api::{Client, Role};
use umpire_core::PlayerId;
use umpire_service::{Options, Service, Settings};

use crate::{console::Console, operating::stop_signal};

pub(crate) fn runtime() -> std::io::Result<Runtime> {
    // Only long look-ups block, and they may as well queue.
    Builder::new_multi_thread().max_blocking_threads(8).enable_all().build()
}

/// It shuts down cleanly when dropped.
pub(crate) struct Embedded {
    service: Service,
    runtime: Runtime,
}

impl Embedded {
    pub(crate) fn start(options: Options) -> anyhow::Result<Self> {
        let runtime = runtime()?;
        Ok(Self { service: runtime.block_on(Service::start(options))?, runtime })
    }

    pub(crate) fn client(&self, name: &PlayerId, role: Role) -> Client {
        Client::new(self.service.url(), &self.token(name, role))
    }

    pub(crate) fn token(&self, name: &PlayerId, role: Role) -> String {
        self.service.token(name, role, Duration::from_secs(30 * 86_400))
    }

    /// Opens the console, tells `announce` its URL and the service's, and waits for a signal to stop.
    pub(crate) fn serve_console(
        &mut self,
        address: SocketAddr,
        announce: impl FnOnce(&str, &str) -> anyhow::Result<()>,
    ) -> anyhow::Result<()> {
        self.runtime.block_on(async {
            let stop = stop_signal()?;
            let console = Console::bind(address, &Settings::default())?.open(&mut self.service);
            announce(&console, self.service.url())?;
            stop.await;
            Ok(())
        })
    }

    /// Shuts down, and deletes the ledger's streams from NATS.
    pub(crate) fn discard(mut self) -> anyhow::Result<()> {
        Ok(self.runtime.block_on(self.service.discard())?)
    }
}

impl Drop for Embedded {
    fn drop(&mut self) {
        self.runtime.block_on(self.service.shut_down());
    }
}
