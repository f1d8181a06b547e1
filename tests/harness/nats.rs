//! A real `nats-server` with JetStream.

use std::{env, path::PathBuf};

use super::{
    Link, Streams,
    cli::Folder,
    process::{Port, Process},
};

pub(crate) struct Nats {
    process: Option<Process>,
    port: Port,
    /// Where the other servers of its cluster reach it.
    _route: Option<Port>,
    /// Its store is `store` in here.
    pub(crate) folder: Folder,
}

/// The server that `cargo xtask test` has unpacked, or else the one on the PATH.
fn program() -> PathBuf {
    let unpacked = concat!(env!("CARGO_TARGET_TMPDIR"), "/../tools/debian/nats/usr/sbin");
    let path = env::var_os("PATH").unwrap_or_default();
    let places = [unpacked.into()].into_iter().chain(env::split_paths(&path));
    let found = places.map(|place| place.join("nats-server")).find(|file| file.is_file());
    found.expect("the tests need nats-server 2.11 or later, which `cargo xtask test` installs")
}

impl Nats {
    pub(crate) fn start() -> Self {
        Self::with_config("")
    }

    /// `config` is in the server's own syntax.
    pub(crate) fn with_config(config: &str) -> Self {
        let mut nats = Self { process: None, port: Port::claim(), _route: None, folder: Folder::new() };
        let jetstream = if config.starts_with("jetstream") { "" } else { "jetstream { store_dir: store }" };
        nats.folder.write("nats.conf", format!("{jetstream}\n{config}"));
        nats.restart();
        nats
    }

    /// Three clustered servers, named `nats-0` to `nats-2`.
    pub(crate) fn cluster() -> [Self; 3] {
        let ports = [0, 1, 2].map(|number| (number, Port::claim()));
        let routes = ports.each_ref().map(|(_, port)| format!("nats://127.0.0.1:{}", port.number));
        let servers = ports.map(|(number, port)| {
            let cluster = format!("name: test, listen: \"127.0.0.1:{}\", routes: {routes:?}", port.number);
            let nats = Self::with_config(&format!("server_name: nats-{number}\ncluster {{ {cluster} }}"));
            Self { _route: Some(port), ..nats }
        });
        Streams::of(&servers[0]).can_place(3).unwrap();
        servers
    }

    /// `HOST:PORT`.
    pub(crate) fn address(&self) -> String {
        format!("127.0.0.1:{}", self.port.number)
    }

    pub(crate) fn url(&self) -> String {
        format!("nats://{}", self.address())
    }

    pub(crate) fn link(&self) -> Link {
        Link::to(self.port.number).unwrap()
    }

    /// Starts again with an empty store.
    pub(crate) fn lose_store(&mut self) {
        self.kill();
        std::fs::remove_dir_all(self.folder.path("store")).unwrap();
        self.restart();
    }

    pub(crate) fn kill(&mut self) {
        self.process = None;
    }

    /// Shuts it down, with its store in order.
    pub(crate) fn stop(&mut self) {
        self.signal("INT");
        self.process.take().unwrap().wait();
    }

    /// Starts again, on the same port and store.
    pub(crate) fn restart(&mut self) {
        self.kill();
        let arguments = ["-c", "nats.conf", "-a", "127.0.0.1", "-p", &self.port.number.to_string()];
        let mut command = self.folder.command(program().to_str().unwrap(), &arguments);
        let process = self.process.insert(Process::spawn(&mut command, &self.folder.path("nats")));
        process.ready(|process| process.err().contains("Server is ready")).expect("nats-server ended");
    }

    /// Sends a signal, such as `STOP` or `CONT`.
    pub(crate) fn signal(&mut self, name: &str) {
        self.process.as_mut().unwrap().signal(name);
    }
}
