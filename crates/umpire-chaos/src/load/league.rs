//! A daily challenge beside the other clients. Each of its days closes among the faults, with replays still queued.

use std::sync::atomic::Ordering;

use fastrand::Rng;
use serde_json::json;

use super::{
    Line, Load, Request,
    player::{DAY_MS, FIRST_DAY, Player},
};
use crate::{check::ToldPeriod, cluster::SHARDS};

const PLAYERS: usize = 6;

impl Load<'_> {
    pub(crate) fn league(&self, mut rng: Rng) -> anyhow::Result<()> {
        let line = Line::new(self, 0);
        let mut players = Vec::new();
        for number in 0..PLAYERS {
            let id: umpire_core::PlayerId = format!("entrant-{number}").parse()?;
            let player = Player::new(&line, id.to_string(), usize::from(id.slot()) % SHARDS);
            player.welcome(&mut rng)?;
            players.push(player);
        }
        let token = &self.tokens.sign("studio", "admin");
        for day in (0..).take_while(|_| !self.finishing.load(Ordering::Relaxed)) {
            let began = FIRST_DAY + day * DAY_MS;
            let sessions =
                (0..).zip(&mut players).map(|(number, player)| player.enter(&mut rng, began + number));
            let sessions = sessions.collect::<anyhow::Result<Vec<_>>>()?;

            let now = Some(began + DAY_MS + 600_000);
            let close = Request { token, now, path: "/v1/boards/league/close", body: Some(b"{}") };
            line.race(&[&close, &close], &[200])?;
            let page = line.ask(
                &Request { token, now, path: "/v1/boards/league?period=previous", body: None },
                &[200],
            )?;
            let reversed =
                page.body["items"][0]["session"].as_str().filter(|_| rng.bool()).map(str::to_owned);
            if let Some(leader) = &reversed {
                let body =
                    json!({"request_id": leader, "correction": "reverse", "reason": "chaos"}).to_string();
                let path = &format!("/v1/sessions/{leader}/corrections");
                line.ask(&Request { token, now, path, body: Some(body.as_bytes()) }, &[200])?;
                line.ask(&close, &[200])?;
            }
            let id = page.body["period"]["id"].as_str().unwrap_or_default().to_owned();
            self.tell(|told| told.periods.push(ToldPeriod { id, sessions, reversed }));
        }
        Ok(())
    }
}
