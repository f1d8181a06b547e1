//! A served ledger in which cohorts of players have played a studio's game.

use std::{
    net::{SocketAddr, TcpListener},
    time::{Duration, SystemTime},
};

use umpire_api::Role;
use umpire_core::{Instant, SessionId};

use crate::{
    load::Pace,
    node::Game,
    process::Umpire,
    studio::{ON_NODE, PLAYERS, Studio},
};

const HOUR_MS: Instant = 3_600_000;
/// Longer than the console's charts reach back.
const BETWEEN_COHORTS_MS: Instant = 40 * 24 * HOUR_MS;
const BOARDS: &str = "boards.ever = { game = 'tiles', rank_by = ['score'], period = 'ever' }
boards.monthly = { game = 'tiles', rank_by = ['score'], period = 'month', keep = 'sum' }";

pub(super) struct Lived {
    pub(super) studio: Studio,
    pub(super) console: SocketAddr,
    /// The real time, as the console knows no other.
    pub(super) now: Instant,
    /// Those of the last cohort that were paid, each with its player's number.
    sessions: Vec<(usize, SessionId)>,
}

impl Lived {
    /// Each cohort makes all of the game's plays, and the last did so an hour ago.
    pub(super) fn make(umpire: &Umpire, game: &Game, cohorts: usize) -> anyhow::Result<Self> {
        let console = TcpListener::bind("127.0.0.1:0")?.local_addr()?;
        let options = ["--shards", "2", "--console", &console.to_string()];
        let mut studio = Studio::serve(umpire, &[game], &format!("{ON_NODE}\n{BOARDS}"), &options)?;
        let now = SystemTime::UNIX_EPOCH.elapsed()?.as_millis() as Instant;
        let mut sessions = Vec::new();
        for age in (0..cohorts).rev() {
            studio.now = now - HOUR_MS - age as Instant * BETWEEN_COHORTS_MS;
            studio.cohort = format!("cohort{age}");
            let (started, _) = studio.start(game, game.plays.len())?;
            studio.submit(&started, Pace::Flat)?;
            let paid = started.iter().enumerate().filter(|(_, started)| started.play.score >= 10);
            sessions = paid.map(|(number, started)| (number % PLAYERS, started.session)).collect();
        }
        Ok(Self { studio, console, now, sessions })
    }

    pub(super) fn token(&self, name: &str, role: Role) -> anyhow::Result<String> {
        Ok(self.studio.keys.token(&name.parse()?, role, Duration::from_secs(86_400)))
    }

    /// Fills in a task's text. Each turn has another player and session.
    pub(super) fn fill_in(&self, text: &str, turn: usize) -> String {
        let (player, session) = self.sessions[(1 + turn) * 1_237 % self.sessions.len()];
        text.replace("{player}", &format!("{}-{player}", self.studio.cohort))
            .replace("{session}", &session.to_string())
            .replace("{since}", &(self.now - 2 * HOUR_MS).to_string())
            .replace("{folder}", &self.studio.data.path().to_string_lossy())
    }
}
