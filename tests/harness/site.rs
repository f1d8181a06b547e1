//! A whole deployment in a temporary folder: `data/`, `data/keys.json` and `umpire.toml`.

use std::time::Duration;

use serde_json::json;
use umpire_api::Role;
use umpire_service::KeyFile;

use super::{
    Client, NOON, Nats, Player, Server,
    cli::{Folder, Run},
    player_path,
};

const KEYS: &str = "data/keys.json";

#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) enum Mode {
    Alone,
    /// One process with every role.
    Nats,
    /// A gateway, a worker and a ledger, in that order in [`Site::servers`]. The ledger has `data/`.
    Split,
}

impl Mode {
    pub(crate) const ALL: [Self; 3] = [Self::Alone, Self::Nats, Self::Split];
}

pub(crate) struct Site {
    /// The first takes players' requests.
    pub(crate) servers: Vec<Server>,
    pub(crate) nats: Option<Nats>,
    pub(crate) folder: Folder,
    mode: Mode,
    sandbox: bool,
    shards: u16,
}

impl Site {
    /// A sandbox with one shard and the default config. Nothing of Umpire's runs until [`Self::start`].
    pub(crate) fn new(mode: Mode) -> Self {
        let (folder, nats) = (Folder::new(), (mode != Mode::Alone).then(Nats::start));
        Self { servers: Vec::new(), nats, folder, mode, sandbox: true, shards: 1 }.config("")
    }

    pub(crate) fn config(self, toml: &str) -> Self {
        self.folder.write("umpire.toml", toml);
        self
    }

    pub(crate) fn shards(self, shards: u16) -> Self {
        Self { shards, ..self }
    }

    /// Not a sandbox.
    pub(crate) fn live(self) -> Self {
        Self { sandbox: false, ..self }
    }

    /// Another process of this ledger, on the folder `data`. It is not started.
    pub(crate) fn server(&self, data: &str) -> Server {
        let shards = self.shards.to_string();
        let arguments = ["--data", data, "--keys", KEYS, "--config", "umpire.toml", "--shards", &shards];
        let server = Server::new(self.folder.path(""), &arguments);
        let server = if self.sandbox { server.with(&["--sandbox"]) } else { server };
        self.nats.iter().fold(server, |server, nats| server.with(&["--nats", &nats.url()]))
    }

    #[track_caller]
    pub(crate) fn start(mut self) -> Self {
        self.servers = match self.mode {
            Mode::Alone | Mode::Nats => vec![self.server("data")],
            Mode::Split => [("gateway", "gateway"), ("worker", "worker"), ("data", "ledger")]
                .map(|(data, role)| self.server(data).with(&["--roles", role]))
                .into(),
        };
        self.restart();
        self
    }

    /// Starts every server again, the ledger first. One that still runs is killed.
    #[track_caller]
    pub(crate) fn restart(&mut self) {
        for server in self.servers.iter_mut().rev() {
            server.restart();
        }
    }

    /// `kill -9` for every server. NATS stays.
    pub(crate) fn kill(&mut self) {
        self.servers.iter_mut().for_each(Server::kill);
    }

    /// SIGTERM for every server. NATS stays.
    #[track_caller]
    pub(crate) fn stop(&mut self) {
        self.servers.iter_mut().for_each(Server::stop);
    }

    pub(crate) fn url(&self) -> String {
        self.servers[0].url()
    }

    pub(crate) fn keys(&self) -> KeyFile {
        KeyFile::load(&self.folder.path(KEYS)).unwrap()
    }

    pub(crate) fn token(&self, sub: &str, role: Role) -> String {
        self.keys().token(&sub.parse().unwrap(), role, Duration::from_secs(3_600))
    }

    /// In a sandbox its clock starts at [`NOON`].
    pub(crate) fn client(&self, sub: &str, role: Role) -> Client {
        let mut client = Client::new(&self.url()).bearing(&self.token(sub, role));
        client.now = self.sandbox.then_some(NOON);
        client
    }

    /// A member of staff who is named after their role.
    pub(crate) fn staff(&self, role: Role) -> Client {
        self.client(role.name(), role)
    }

    /// A new player, at level 1, to whom Rhythm is locked.
    pub(crate) fn player(&self, id: &str) -> Player {
        Player::new(id, self.client(id, Role::Player))
    }

    /// A player who has been granted enough XP for the first songs.
    #[track_caller]
    pub(crate) fn veteran(&self, id: &str) -> Player {
        let grant = json!({"request_id": "veteran", "reason": "earned elsewhere", "xp": 2_000});
        self.staff(Role::Backend).post(&format!("{}/grants", player_path(id)), &grant).ok();
        self.player(id)
    }

    /// Runs `umpire ledger` over HTTP, as the admin Sam.
    pub(crate) fn as_sam(&self, arguments: &[&str]) -> Run {
        let token = self.token("sam", Role::Admin);
        self.run(&[&["ledger", "--url", &self.url(), "--token", &token], arguments].concat())
    }

    /// Runs `umpire` in the site's folder, where `--data data` names the ledger.
    pub(crate) fn run(&self, arguments: &[&str]) -> Run {
        self.folder.run(arguments)
    }
}
