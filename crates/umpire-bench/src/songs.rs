//! Sessions of the 90-note song, as real clients start and send them.

use std::{fs, net::SocketAddr, path::Path, time::Duration};

use anyhow::ensure;
use serde::Deserialize;
use serde_json::json;
use umpire_api::Role;
use umpire_core::{Replay, Seed, Setup, Status, Submission, TrailPoint};
use umpire_economy::{Payment, Receipt};
use umpire_games::{
    bots::Skill,
    rhythm::{Pet, RhythmSetup, Song},
};
use umpire_service::{KEYS_FILE, KeyFile};

use crate::{
    http::CONNECTIONS,
    load::{self, Pace, Run},
    workload::FIRST_DAY,
};

/// A new player may play the song, and is paid for it.
const CONFIG: &str = "unlocks.songs.dinner-dance = 1\n";
const SONGS: usize = 8_192;
const PLAY_MS: i64 = 60_000;
/// The npm client's, in `client/trail.ts`.
const SPARSE_GAP_MS: u32 = 5_000;

/// How a client sends a replay.
#[derive(Clone, Copy)]
pub(crate) enum Client {
    /// Compact, with a point of the trail about every 5 s.
    Npm,
    /// JSON, with a point for every change of the score.
    FirstRelease,
}

pub(crate) struct Songs {
    keys: KeyFile,
    client: Client,
    replays: Vec<Replay>,
    connections: usize,
}

#[derive(Deserialize)]
struct Started {
    ticket: String,
}

impl Songs {
    /// Writes the keys, and `umpire.toml` with `more_config`, into a folder.
    pub(crate) fn new(folder: &Path, client: Client, more_config: &str) -> anyhow::Result<Self> {
        Self::with_pool(folder, client, more_config, SONGS)
    }

    /// The same, with this many different performances for the players to share.
    pub(crate) fn with_pool(
        folder: &Path,
        client: Client,
        more_config: &str,
        songs: usize,
    ) -> anyhow::Result<Self> {
        rlimit::increase_nofile_limit(8 * CONNECTIONS as u64)?;
        fs::write(folder.join("umpire.toml"), format!("{CONFIG}{more_config}"))?;
        let setup = Setup::from(RhythmSetup::new(Song::DinnerDance, Pet::Grib));
        let play = |number| {
            let played = umpire_games::bots::play(
                umpire_games::catalogue(),
                &Seed::from_number(number),
                &setup,
                Skill::ALL[number as usize % 2],
                0,
            )?;
            let mut replay = umpire_games::bots::with_trail(umpire_games::catalogue(), played);
            replay
                .claim
                .iter_mut()
                .flat_map(|claim| &mut claim.trail)
                .for_each(|trail| *trail = client.thinned(trail));
            anyhow::Ok(replay)
        };
        let keys = KeyFile::load_or_create(&folder.join(KEYS_FILE), None)?;
        let replays = (0..songs as u64).map(play).collect::<Result<_, _>>()?;
        Ok(Self { keys, client, replays, connections: CONNECTIONS })
    }

    pub(crate) fn on_connections(self, connections: usize) -> Self {
        Self { connections, ..self }
    }

    pub(crate) fn token(&self, name: &str, role: Role) -> anyhow::Result<String> {
        Ok(self.keys.token(&name.parse()?, role, Duration::from_secs(86_400)))
    }

    fn replay(&self, player: usize) -> &Replay {
        &self.replays[player % self.replays.len()]
    }

    /// Each of these players' token, and their request to start.
    fn starts(&self, players: std::ops::Range<usize>) -> anyhow::Result<Vec<(String, Vec<u8>)>> {
        let start = |player| {
            let token = self.token(&format!("player-{player:07}"), Role::Player)?;
            let Replay { seed, setup, .. } = self.replay(player);
            let body = json!({"request_id": "first", "game": "rhythm", "setup": setup, "seed": seed, "client": "1.1.0"});
            let request = load::request("POST /v1/sessions", &token, FIRST_DAY, body.to_string().as_bytes());
            Ok((token, request))
        };
        players.map(start).collect()
    }

    fn submission(&self, player: usize, token: &str, start: &[u8]) -> anyhow::Result<Vec<u8>> {
        let Replay { inputs, claim, .. } = self.replay(player);
        let submission = Submission {
            ticket: serde_json::from_slice::<Started>(start)?.ticket,
            inputs: inputs.clone(),
            claim: claim.clone(),
        };
        let body = match self.client {
            Client::Npm => submission.to_compact(),
            Client::FirstRelease => serde_json::to_vec(&submission)?,
        };
        Ok(load::request("POST /v1/replays", token, FIRST_DAY + PLAY_MS, &body))
    }

    pub(crate) fn check(&self, first_player: usize, run: &Run) -> anyhow::Result<()> {
        for (player, body) in (first_player..).zip(&run.bodies) {
            let receipt: Receipt = serde_json::from_slice(body)?;
            let claimed = self.replay(player).claim.as_ref().map(|claim| claim.score);
            let settled = (receipt.status, Some(receipt.outcome.score().into()), receipt.payment);
            ensure!(settled == (Status::Verified, claimed, Payment::Paid), "player {player} got {receipt:?}");
        }
        Ok(())
    }

    /// Starts a session for each player. Returns the requests that send their replays, and a request's mean bytes.
    pub(crate) fn submissions(
        &self,
        address: SocketAddr,
        players: usize,
    ) -> anyhow::Result<(Vec<Vec<u8>>, f64)> {
        let (tokens, starts): (Vec<_>, Vec<_>) = self.starts(0..players)?.into_iter().unzip();
        let started = load::send(address, starts, self.connections, Pace::Flat)?.bodies;
        let submission = |player: usize| self.submission(player, &tokens[player], &started[player]);
        let requests = (0..players).map(submission).collect::<anyhow::Result<Vec<_>>>()?;
        let bytes = requests.iter().map(Vec::len).sum::<usize>() as f64 / players as f64;
        Ok((requests, bytes))
    }

    /// Times those replays. Returns the rate, and a request's mean bytes.
    pub(crate) fn replays_per_second(
        &self,
        address: SocketAddr,
        players: usize,
    ) -> anyhow::Result<(f64, f64)> {
        let (requests, bytes) = self.submissions(address, players)?;
        let run = load::send(address, requests, self.connections, Pace::Flat)?;
        self.check(0, &run)?;
        Ok((players as f64 / run.seconds, bytes))
    }

    /// Times a start and then a replay for each player.
    pub(crate) fn sessions_per_second(
        &self,
        address: SocketAddr,
        players: std::ops::Range<usize>,
    ) -> anyhow::Result<f64> {
        let starts = self.starts(players.clone())?;
        let run = load::run(address, starts.len(), self.connections, Pace::Flat, async |line, index| {
            let (token, start) = &starts[index];
            let started = line.ask_until_final(start).await?;
            line.ask_until_final(&self.submission(players.start + index, token, &started)?).await
        })?;
        self.check(players.start, &run)?;
        Ok(starts.len() as f64 / run.seconds)
    }
}

impl Client {
    /// The points that this client keeps, of a trail that has one for every input.
    fn thinned(self, points: &[TrailPoint]) -> Vec<TrailPoint> {
        let mut kept: Vec<TrailPoint> = Vec::new();
        for (index, point) in points.iter().enumerate() {
            let (last_at, last_score) = kept.last().map_or((0, 0), |last| (last.at, last.score));
            let is_wanted = points.get(index + 1).is_none_or(|next| match self {
                Self::Npm => next.at > last_at + SPARSE_GAP_MS,
                Self::FirstRelease => point.score != last_score,
            });
            kept.extend(is_wanted.then_some(*point));
        }
        kept
    }
}
