//! One player's life: a grant, then some sandbox days of play past the cap, with spends, repeats and cheats.

use std::{
    sync::{Arc, atomic::Ordering},
    time::Instant,
};

use anyhow::Context;
use fastrand::Rng;
use serde_json::{Value, json};
use umpire_api::{MoveAnswer, StartAnswer};
use umpire_core::{Choice, Claim, NamedInput, Submission};
use umpire_games::{bots::Skill, wind::ROUNDS};

use super::{Line, Load, Request, pool::Game};
use crate::{
    check::{Amounts, Heard, ToldMove, ToldReplay, ToldStart, ToldTransfer},
    http::Answer,
};

/// 2030-01-01, 00:00 UTC.
pub(super) const FIRST_DAY: i64 = 1_893_456_000_000;
pub(super) const DAY_MS: i64 = 86_400_000;
const DAYS: i64 = 3;
/// Longer than Wind's cooldown.
const BETWEEN_STARTS_MS: i64 = 200_000;
/// Longer than any game.
const PLAYING_MS: i64 = 3_600_000;
const SONGS: [&str; 4] = ["morning-munch", "snack-time", "dinner-dance", "feast-frenzy"];

pub(super) struct Player<'a> {
    line: &'a Line<'a>,
    load: &'a Load<'a>,
    id: String,
    shard: usize,
    token: String,
    backend: String,
    now: i64,
}

/// A session that has been played, and not yet sent.
struct Played {
    start: StartAnswer,
    game: Arc<Game>,
}

fn one_in(rng: &mut Rng, times: u32) -> bool {
    rng.u32(..times) == 0
}

impl<'a> Player<'a> {
    pub(super) fn new(line: &'a Line<'a>, id: String, shard: usize) -> Self {
        let load = line.load;
        let (token, backend) = (load.tokens.sign(&id, "player"), load.tokens.sign("shop", "backend"));
        Self { line, load, id, shard, token, backend, now: FIRST_DAY }
    }

    /// Enough for every song, every start and every spend.
    pub(super) fn welcome(&self, rng: &mut Rng) -> anyhow::Result<()> {
        self.transfer(rng, "grants", "welcome", json!({"xp": 800, "energy": 200, "coins": 200}), 200)
    }

    /// Plays the challenge once. Returns the session.
    pub(super) fn enter(&mut self, rng: &mut Rng, now: i64) -> anyhow::Result<String> {
        self.now = now;
        let played = self.play(rng, &format!("entry-{now}"), "darts", Some("league"))?;
        self.now += PLAYING_MS;
        self.submit(rng, &played)?;
        Ok(played.start.session.to_string())
    }

    pub(super) fn live(&mut self, rng: &mut Rng) -> anyhow::Result<()> {
        self.welcome(rng)?;
        for day in 0..DAYS {
            self.now = FIRST_DAY + day * DAY_MS;
            self.day(rng, day)?;
            if self.load.finishing.load(Ordering::Relaxed) {
                break;
            }
        }
        Ok(())
    }

    /// Every session is started before any is sent, so that replays keep coming for a shard that has gone down.
    fn day(&mut self, rng: &mut Rng, day: i64) -> anyhow::Result<()> {
        let mut games: Vec<_> = (0..rng.u32(3..=6)).map(|_| ["rhythm", "bubble"][rng.usize(..2)]).collect();
        games.extend(vec!["wind"; rng.usize(1..=2)]);
        games.extend(["darts", "draws", "draws"]);
        rng.shuffle(&mut games);
        let mut played = Vec::new();
        for (number, game) in games.into_iter().enumerate() {
            self.now += BETWEEN_STARTS_MS;
            played.push(self.paced(|| self.play(rng, &format!("start-{day}-{number}"), game, None))?);
        }
        self.now += PLAYING_MS;
        rng.shuffle(&mut played);
        for session in played {
            self.paced(|| self.submit(rng, &session))?;
            self.load.sessions.fetch_add(1, Ordering::Relaxed);
        }
        let id = format!("shop-{day}");
        match rng.u32(..5) {
            0 => self.transfer(rng, "spends", &id, json!({"coins": 1_000_000_000}), 409),
            1 => self.transfer(rng, "grants", &id, json!({"cash_cents": 250, "food": {"apple": 2}}), 200),
            2 => self.transfer(
                rng,
                "transactions",
                &id,
                json!({"take": {"coins": 20}, "give": {"food": {"apple": 1}}}),
                200,
            ),
            _ => self.transfer(rng, "spends", &id, json!({"coins": 30}), 200),
        }
    }

    /// Does one of a session's two halves, and waits out the rest of its time.
    fn paced<T>(&self, step: impl FnOnce() -> anyhow::Result<T>) -> anyhow::Result<T> {
        let (began, done) = (Instant::now(), step()?);
        if !self.load.unpaced.load(Ordering::Relaxed) {
            self.load.cluster.limit.sleep((self.load.pace / 2).saturating_sub(began.elapsed()))?;
        }
        Ok(done)
    }

    fn request<'b>(&self, token: &'b str, path: &'b str, body: &'b [u8]) -> Request<'b> {
        Request { token, now: Some(self.now), path, body: Some(body) }
    }

    /// Posts JSON: now and then through both gateways at once.
    fn post(
        &self,
        rng: &mut Rng,
        (token, path): (&str, &str),
        body: &Value,
        expected: u16,
    ) -> anyhow::Result<Vec<Answer>> {
        let body = body.to_string();
        let request = self.request(token, path, body.as_bytes());
        self.line.race(&vec![&request; if one_in(rng, 16) { 2 } else { 1 }], &[expected])
    }

    fn transfer(
        &self,
        rng: &mut Rng,
        route: &str,
        request_id: &str,
        mut body: Value,
        expected: u16,
    ) -> anyhow::Result<()> {
        let path = format!("/v1/players/{}/{route}", self.id);
        let (given, taken) = match route {
            "grants" => (&body, &Value::Null),
            "spends" => (&Value::Null, &body),
            _ => (&body["give"], &body["take"]),
        };
        let mut amounts = Amounts::of(given);
        amounts.add(&Amounts::of(taken).negated());
        (body["request_id"], body["reason"]) = (request_id.into(), "chaos".into());
        self.post(rng, (&self.backend, &path), &body, expected)?;
        let change = (expected == 200).then_some(amounts);
        if change.is_some() && one_in(rng, 8) {
            let amounts = if route == "transactions" { &mut body["take"] } else { &mut body };
            amounts["coins"] = 7.into();
            self.post(rng, (&self.backend, &path), &body, 409)?;
        }
        let (player, request_id) = (self.id.clone(), request_id.to_owned());
        self.load.tell(|told| told.transfers.push(ToldTransfer { player, request_id, change }));
        Ok(())
    }

    fn play(
        &self,
        rng: &mut Rng,
        request_id: &str,
        game: &str,
        board: Option<&str>,
    ) -> anyhow::Result<Played> {
        let setup = match game {
            "rhythm" => json!({"song": SONGS[rng.usize(..SONGS.len())], "pet": "munchlet"}),
            "wind" => json!({"watch": "starter"}),
            _ => json!({}),
        };
        let seed = self.load.pool.seed(rng);
        let body =
            json!({"request_id": request_id, "game": game, "setup": setup, "seed": seed, "board": board});
        let mut last = None;
        for answer in self.post(rng, (&self.token, "/v1/sessions"), &body, 200)? {
            let start: StartAnswer = serde_json::from_value(answer.body)?;
            let heard = ToldStart {
                player: self.id.clone(),
                request_id: request_id.to_owned(),
                session: start.session.to_string(),
                rewarded: start.rewarded,
                energy_spent: start.energy_spent,
            };
            self.load.tell(|told| told.starts.push(heard));
            last = Some(start);
        }
        let start = last.context("a start has an answer")?;
        let game = match game {
            "wind" => self.wind(rng, &start)?,
            "draws" => self.draws(rng, &start)?,
            "darts" => Game::darts(rng)?,
            _ => self.load.pool.game(&seed, &start.setup, Skill::Good)?,
        };
        Ok(Played { start, game })
    }

    /// Pays for some cards, and learns each from the service.
    fn draws(&self, rng: &mut Rng, start: &StartAnswer) -> anyhow::Result<Arc<Game>> {
        let path = format!("/v1/sessions/{}/moves", start.session);
        let (mut inputs, mut replies) = (Vec::new(), Vec::new());
        for turn in 0..rng.usize(1..=2) {
            inputs.push(json!({"at": 500 * turn, "do": "draw"}));
            for answer in self.post(rng, (&self.token, &path), &json!({"inputs": inputs}), 200)? {
                replies.truncate(turn);
                replies.push(answer.body["reply"].as_u64().context("a draw has a reply")? as u32);
                let choices = replies.iter().map(ToString::to_string).collect();
                self.load
                    .tell(|told| told.moves.push(ToldMove { session: start.session.to_string(), choices }));
            }
        }
        Game::with(inputs.into(), None, replies.iter().sum())
    }

    /// Steady at first, then pushes until the end, learning each roll from the service.
    fn wind(&self, rng: &mut Rng, start: &StartAnswer) -> anyhow::Result<Arc<Game>> {
        let path = format!("/v1/sessions/{}/moves", start.session);
        let (mut choices, mut score, mut slipped) = (vec![Choice::Steady; rng.usize(2..ROUNDS)], 0, false);
        while choices.len() < ROUNDS && !slipped {
            choices.push(Choice::Push);
            for answer in self.post(rng, (&self.token, &path), &json!({"choices": choices}), 200)? {
                MoveAnswer { slipped, tension: score, .. } = serde_json::from_value(answer.body)?;
            }
            let choices = choices.iter().map(ToString::to_string).collect();
            self.load.tell(|told| told.moves.push(ToldMove { session: start.session.to_string(), choices }));
        }
        Game::new(
            (1..)
                .zip(choices)
                .map(|(round, choice)| NamedInput::new(900 * round, choice.name(), []))
                .collect(),
            score,
        )
    }

    /// Most replays are sent until they get a 200 or a 202 and never again, so that no repeat can hide a loss.
    fn submit(&self, rng: &mut Rng, Played { start, game }: &Played) -> anyhow::Result<()> {
        let rival = || match start.seed.as_ref().filter(|_| game.built_in.is_some()) {
            Some(seed) => self.load.pool.game(seed, &start.setup, Skill::Poor),
            None => Ok(game.clone()),
        };
        let waves = match rng.u32(..32) {
            0 => vec![vec![game.clone(), game.clone()]],
            1 => vec![vec![game.clone()], vec![game.clone()]],
            2 => vec![vec![game.clone(), rival()?]],
            3 => vec![vec![game.clone()], vec![rival()?]],
            _ => vec![vec![game.clone()]],
        };
        let (forged, as_json) = (one_in(rng, 20), one_in(rng, 10));
        for (number, wave) in waves.into_iter().enumerate() {
            let encode = |game: &Arc<Game>| {
                let score = game.score + if forged { 1_000 } else { 0 };
                match game.built_in.as_ref().filter(|_| !as_json) {
                    Some(inputs) => Ok(Submission {
                        ticket: start.ticket.clone(),
                        inputs: inputs.clone(),
                        claim: Some(Claim::new(score)),
                    }
                    .to_compact()),
                    None => serde_json::to_vec(
                        &json!({"ticket": start.ticket, "inputs": game.inputs, "claim": {"score": score}}),
                    ),
                }
            };
            let bodies = wave.iter().map(encode).collect::<Result<Vec<_>, _>>()?;
            let requests: Vec<_> =
                bodies.iter().map(|body| self.request(&self.token, "/v1/replays", body)).collect();
            let answers = self.line.race(&requests.iter().collect::<Vec<_>>(), &[200, 202, 409])?;
            for (game, Answer { status, body, .. }) in wave.iter().zip(answers) {
                if number == 0 && body["payment"] == "paid" {
                    self.load.payments(self.shard).push(self.load.cluster.limit.seconds());
                }
                let heard = match status {
                    200 => Heard::Receipt(body.to_string()),
                    202 => Heard::Queued,
                    _ => Heard::Conflict,
                };
                let (session, inputs, score) = (start.session.to_string(), game.digest, game.score);
                self.load
                    .tell(|told| told.replays.push(ToldReplay { session, inputs, score, forged, heard }));
            }
        }
        Ok(())
    }
}
