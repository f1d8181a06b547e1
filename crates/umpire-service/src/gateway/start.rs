//! Starting a session. Only a game's own rules can say whether they allow it, and what they charge for.

use umpire_api::{StartAnswer, WrittenStart};
use umpire_core::{Code, Given, Opening, Refusal, Ruleset, Seed, SessionId, text};
use umpire_economy::RequestKey;

use super::{
    reply::{Handled, json},
    request::Admitted,
};
use crate::{
    calls::{PlayerState, ReadPlayer, Start, StartByRules},
    cluster::modules::{MOST_REQUESTS_OF_PLAYER, Tries},
    host::system::random,
    worker::judge::Arrived,
};

pub(super) async fn start(request: Admitted) -> Handled {
    let modules = &request.gateway.modules;
    let document = text::decode(&request.body)?;
    let asked = WrittenStart::read(&modules.built_in, &document)?;
    let ruleset = modules.named(&asked.game, asked.rules).await?;
    let setup = asked.setup(&document, &*ruleset)?;
    let rules = ruleset.manifest().rules;
    let takes_newest = asked.rules.is_none() && !setup.game().is_of_first_release();
    let WrittenStart { request_id, client, seed, .. } = asked;
    if seed.is_some() && !request.gateway.router.identity.sandbox {
        return Err(Refusal::new(Code::Forbidden, "only in a sandbox may a start choose its `seed`"));
    }
    // The key is stored, and a retry must get the same one after an upgrade, or after a new version is published.
    let asked_rules = if takes_newest { 0 } else { rules };
    let key = RequestKey::new(&request_id, &(asked_rules, &setup, seed, &client))?;
    let player = request.caller.sub.clone();
    let seed = seed.unwrap_or_else(|| Seed(random()));
    let start = Start { player, now: request.now, request: key, rules, setup, seed, client };
    if ruleset.session_rules().is_some() {
        return json(&start_module(&request, start).await?);
    }
    if let Some(fault) = ruleset.deal(&seed, &start.setup).map_err(Refusal::from)?.fault() {
        return Err(for_player(&request, &start, Refusal::new(Code::RulesFault, fault)));
    }
    json(&request.ask(start.player.slot(), start).await?)
}

async fn start_module(request: &Admitted, start: Start) -> Result<StartAnswer, Refusal> {
    let modules = &request.gateway.modules;
    let Start { player, setup, seed, .. } = &start;
    let module = &modules.version(setup.game(), Some(start.rules)).await?.module;
    let slot = player.slot();
    // Most games never look at the player, and theirs is a start with one trip to the shard.
    if !module.reads_player() {
        match modules.open(module, player, (*seed, setup), Given::default()).await {
            Ok(opening) if opening == Opening::default() => return request.ask(slot, start).await,
            Err(refusal) if refusal.code == Code::Unavailable => return Err(refusal),
            _ => {}
        }
    }
    let mut tries = Tries::default();
    loop {
        let read = read_player(request, &start, &module.manifest().reads).await?;
        let opened = modules.open(module, player, (*seed, setup), read.clone()).await;
        let started = request
            .ask(slot, StartByRules { start: start.clone(), read, opening: opened.clone().ok() })
            .await;
        if !tries.again(&started) {
            let refusal = opened.err().unwrap_or_else(|| Refusal::unavailable("the shard gave no answer"));
            return started?.answer.ok_or_else(|| for_player(request, &start, refusal));
        }
    }
}

/// The player, once any session of this game that they walked away from has been settled.
async fn read_player(request: &Admitted, start: &Start, reads: &[String]) -> Result<Given, Refusal> {
    let Start { player, setup, now, .. } = start;
    let call = || ReadPlayer {
        player: player.clone(),
        game: setup.game().clone(),
        reads: reads.to_vec(),
        now: *now,
    };
    let PlayerState { given, abandoned } = request.ask(player.slot(), call()).await?;
    if abandoned.is_empty() {
        return Ok(given);
    }
    for session in abandoned {
        match settle_abandoned(request, session).await {
            Err(refusal) if refusal.code == Code::Unavailable => return Err(refusal),
            // Its own replay came first, or its key is gone. Neither may keep the player from playing.
            Err(refusal) => tracing::warn!(%session, %refusal, "an abandoned session was not settled"),
            Ok(()) => {}
        }
    }
    Ok(request.ask(player.slot(), call()).await?.given)
}

async fn settle_abandoned(request: &Admitted, session: SessionId) -> Result<(), Refusal> {
    let modules = &request.gateway.modules;
    let arrived = Arrived::of_abandoned(modules, &modules.snapshot(session).await?);
    if let Some(nats) = &modules.router.nats {
        let shard = modules.router.identity.shard_of(session.slot);
        let (queued, oldest_seconds) = nats.backlog(shard).await.map_err(Refusal::unavailable)?;
        if queued > 0 && 1_000 * (oldest_seconds + 1) >= request.now - arrived.at {
            return Err(Refusal::unavailable(
                "the replay of this player's last session may still be in the queue",
            ));
        }
    }
    arrived.settle_in_session(modules, MOST_REQUESTS_OF_PLAYER).await.map(drop)
}

/// The error and its line are for staff.
fn for_player(request: &Admitted, Start { setup, rules, .. }: &Start, refusal: Refusal) -> Refusal {
    if refusal.code != Code::RulesFault {
        return refusal;
    }
    let game = setup.game();
    request.gateway.metrics.rules_faults(game).inc();
    tracing::warn!(%game, rules, setup = setup.json(), fault = refusal.detail, "a game can't be dealt");
    Refusal::malformed(format!("setup: the rules of {game} fail on it"))
}
