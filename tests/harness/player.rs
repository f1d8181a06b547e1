//! A game client, played by a bot.

use serde_json::{Value, json};
use umpire_api::StartAnswer;
use umpire_core::Submission;
use umpire_games::bots::Skill;

use super::{Answer, Client, eventually};

#[derive(Clone)]
pub(crate) struct Player {
    pub(crate) id: String,
    pub(crate) client: Client,
}

impl Player {
    pub(super) fn new(id: &str, client: Client) -> Self {
        Self { id: id.to_owned(), client }
    }

    /// Moves the sandbox clock on.
    pub(crate) fn wait(&mut self, ms: i64) {
        self.client.now = self.client.now.map(|now| now + ms);
    }

    /// Sends a start, with a new `request_id` if it has none.
    #[track_caller]
    pub(crate) fn try_start(&self, mut request: Value) -> Answer {
        use std::sync::atomic::{AtomicU64, Ordering};
        static STARTS: AtomicU64 = AtomicU64::new(0);
        if request["request_id"].is_null() {
            request["request_id"] = format!("start-{}", STARTS.fetch_add(1, Ordering::Relaxed)).into();
        }
        self.client.post("/v1/sessions", &request)
    }

    #[track_caller]
    pub(crate) fn start(&self, request: Value) -> StartAnswer {
        serde_json::from_value(self.try_start(request).ok()).unwrap()
    }

    #[track_caller]
    pub(crate) fn start_rhythm(&self) -> StartAnswer {
        self.start(json!({"game": "rhythm", "setup": {"song": "morning-munch", "pet": "munchlet"}}))
    }

    #[track_caller]
    pub(crate) fn start_wind(&self) -> StartAnswer {
        self.start(json!({"game": "wind", "setup": {"watch": "starter"}}))
    }

    /// Plays a Rhythm or Bubble session, and lets its time pass.
    pub(crate) fn play(&mut self, start: &StartAnswer, skill: Skill) -> Submission {
        let replay =
            umpire_games::bots::play(umpire_games::catalogue(), &start.seed.unwrap(), &start.setup, skill, 0)
                .unwrap();
        self.wait(i64::from(replay.inputs.named().last().map_or(0, |last| last.at)) + 4_000);
        Submission { ticket: start.ticket.clone(), inputs: replay.inputs, claim: replay.claim }
    }

    /// Starts the first song, and plays it well.
    #[track_caller]
    pub(crate) fn play_rhythm(&mut self) -> Submission {
        let start = self.start_rhythm();
        self.play(&start, Skill::Good)
    }

    #[track_caller]
    pub(crate) fn submit(&self, submission: &Submission) -> Answer {
        self.client.send("POST", "/v1/replays", &submission.to_compact())
    }

    /// Submits until the answer is that the replay is queued.
    #[track_caller]
    pub(crate) fn queue(&self, submission: &Submission) {
        let answer =
            eventually(|| match self.client.once("POST", "/v1/replays", &submission.to_compact())? {
                answer if answer.status == 503 => Err(answer.text()),
                answer => Ok(answer),
            });
        assert_eq!((answer.status, &answer.json()["status"]), (202, &json!("queued")));
    }

    #[track_caller]
    pub(crate) fn session(&self, start: &StartAnswer) -> Value {
        self.client.get(&format!("/v1/sessions/{}", start.session)).ok()
    }

    /// Waits for a session to be settled, without sending its replay again.
    #[track_caller]
    pub(crate) fn receipt(&self, start: &StartAnswer) -> Value {
        eventually(|| match self.session(start) {
            session if session["payment"].is_null() => Err(session.to_string()),
            receipt => Ok(receipt),
        })
    }

    #[track_caller]
    pub(crate) fn commit(&self, start: &StartAnswer, choices: &[&str]) -> Answer {
        self.client.post(&format!("/v1/sessions/{}/moves", start.session), &json!({"choices": choices}))
    }

    /// Submits, and returns the receipt.
    #[track_caller]
    pub(crate) fn settle(&self, submission: &Submission) -> Value {
        self.submit(submission).ok()
    }

    /// The wallet, caps and unlocks.
    #[track_caller]
    pub(crate) fn standing(&self) -> Value {
        self.client.get("/v1/me").ok()
    }
}
