//! A service with a studio's own games, and their sessions.

use std::{fs, net::SocketAddr, time::Duration};

use anyhow::ensure;
use serde_json::json;
use tempfile::TempDir;
use umpire_api::Role;
use umpire_core::{Claim, Instant, Seed, SessionId, Status, Submission};
use umpire_economy::Receipt;
use umpire_service::{KEYS_FILE, KeyFile};

use crate::{
    load::{self, Pace, Run},
    node::{Game, Play},
    process::{Running, Umpire, output},
    workload::FIRST_DAY,
};

pub(crate) const ON_NODE: &str = "rules.engine = 'node'";
pub(crate) const PLAYERS: usize = 5_000;
pub(crate) const CONNECTIONS: usize = 128;
/// These plays come first, and are not timed.
pub(crate) const WARM_UP: usize = 2_000;
const PLAY_MS: Instant = 600_000;
pub(crate) const ARRIVAL: Instant = FIRST_DAY + PLAY_MS;

/// A session that has been started and played.
pub(crate) struct Started<'a> {
    pub(crate) token: String,
    pub(crate) session: SessionId,
    pub(crate) ticket: String,
    pub(crate) play: &'a Play,
}

pub(crate) struct Studio {
    pub(crate) service: Running,
    pub(crate) address: SocketAddr,
    pub(crate) keys: KeyFile,
    pub(crate) data: TempDir,
    /// For its replays.
    pub(crate) connections: usize,
    /// When its sessions start, and what its players' ids begin with.
    pub(crate) now: Instant,
    pub(crate) cohort: String,
}

impl Studio {
    /// Serves a new ledger, in which each game pays a coin for ten points. `settings` is the rest of its config.
    pub(crate) fn serve(
        umpire: &Umpire,
        games: &[&Game],
        settings: &str,
        more: &[&str],
    ) -> anyhow::Result<Self> {
        let data = umpire.scratch()?;
        let rule =
            |game: &&Game| format!("games.{}.rewards = [{{ per.score = 10, pay.coins = 1 }}]\n", game.name);
        let runner = |game: &&Game| {
            Some(format!("[[runners]]\ncommand = {}\n", json!(game.program.as_ref()?.command)))
        };
        let config = data.path().join("umpire.toml");
        fs::write(
            &config,
            format!(
                "{settings}\n{}",
                String::from_iter(games.iter().map(rule).chain(games.iter().filter_map(runner)))
            ),
        )?;
        let (service, address) =
            umpire.serve(data.path(), &[&["--config", &config.to_string_lossy()], more].concat())?;
        for game in games {
            let mut publish = umpire.command(&["ledger", "publish", "--reason", "bench", "--data"]);
            publish.arg(data.path());
            output(if game.program.is_some() {
                publish.args(["--runner", &game.name])
            } else {
                publish.arg(&game.module)
            })?;
        }
        Ok(Self {
            service,
            address,
            keys: KeyFile::load(&data.path().join(KEYS_FILE))?,
            data,
            connections: CONNECTIONS,
            now: FIRST_DAY,
            cohort: "player".to_owned(),
        })
    }

    pub(crate) fn token(&self, player: &str) -> anyhow::Result<String> {
        Ok(self.keys.token(&player.parse()?, Role::Player, Duration::from_secs(86_400)))
    }

    /// Starts a session for each of a game's first plays. Also returns how many were started a second.
    pub(crate) fn start<'a>(&self, game: &'a Game, count: usize) -> anyhow::Result<(Vec<Started<'a>>, f64)> {
        let tokens = (0..count).map(|number| self.token(&format!("{}-{}", self.cohort, number % PLAYERS)));
        let tokens = tokens.collect::<anyhow::Result<Vec<_>>>()?;
        let request = |(number, token): (u64, &String)| {
            let start = json!({"request_id": format!("{}-{number}", game.name), "game": game.name, "seed": Seed::from_number(number % game.seeds)});
            load::request("POST /v1/sessions", token, self.now, start.to_string().as_bytes())
        };
        let run =
            load::send(self.address, (0..).zip(&tokens).map(request).collect(), CONNECTIONS, Pace::Flat)?;
        let started = tokens.into_iter().zip(&run.bodies).zip(&game.plays).map(|((token, body), play)| {
            let umpire_api::StartAnswer { session, ticket, .. } = serde_json::from_slice(body)?;
            Ok(Started { token, session, ticket, play })
        });
        Ok((started.collect::<anyhow::Result<_>>()?, count as f64 / run.seconds))
    }

    /// Sends the replays in the compact form, and checks every receipt.
    pub(crate) fn submit(&self, sessions: &[Started<'_>], pace: Pace) -> anyhow::Result<Run> {
        let request = |Started { token, ticket, play, .. }: &Started<'_>| {
            let submission = Submission {
                ticket: ticket.clone(),
                inputs: play.inputs.clone(),
                claim: Some(Claim::new(play.score)),
            };
            load::request("POST /v1/replays", token, self.now + PLAY_MS, &submission.to_compact())
        };
        let run = load::send(self.address, sessions.iter().map(request).collect(), self.connections, pace)?;
        sessions.iter().zip(&run.bodies).try_for_each(|(started, body)| started.check(body))?;
        Ok(run)
    }
}

impl Started<'_> {
    pub(crate) fn check(&self, receipt: &[u8]) -> anyhow::Result<()> {
        let receipt: Receipt = serde_json::from_slice(receipt)?;
        let expected = (self.session, Status::Verified, i64::from(self.play.score / 10));
        ensure!(
            (receipt.session, receipt.status, receipt.reward.coins) == expected,
            "{} got {receipt:?}",
            self.session
        );
        Ok(())
    }
}
