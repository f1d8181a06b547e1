//! Starting a session. Only a game's own rules can say whether they allow it, and what they charge for.

use umpire_api::{StartAnswer, WrittenStart};
use umpire_calls::{FindPeriod, PlayerState, ReadPlayer, Start, StartByRules, StartChallenge, boards::Which};
use umpire_core::{Code, GameId, Given, Opening, Refusal, Ruleset, Seed, SessionId, json::Part, text};
use umpire_economy::{RequestKey, boards::BoardPeriod, events::Challenge};

use super::{
    reply::{Handled, json},
    request::Admitted,
};
use crate::{
    cluster::modules::{MOST_REQUESTS_OF_PLAYER, Tries},
    host::system::random,
    worker::judge::Arrived,
};

pub(super) async fn start(request: Admitted) -> Handled {
    let modules = &request.gateway.modules;
    let document = text::decode(&request.body)?;
    let asked = WrittenStart::read(&modules.built_in, &document)?;
    if asked.seed.is_some() && !request.gateway.router.identity.sandbox {
        return Err(Refusal::new(Code::Forbidden, "only in a sandbox may a start choose its `seed`"));
    }
    let mut ruleset = modules.named(&asked.game, asked.rules).await?;
    let challenge = challenge_of(&request, &asked, &ruleset.manifest().game).await?;
    if let Some((_, Challenge { rules, .. })) = &challenge {
        ruleset = modules.named(&asked.game, Some(*rules)).await?;
    }
    let setup = match challenge.as_ref().and_then(|(period, _)| period.ranked_by.setup.as_ref()) {
        Some(fields) => {
            let text = serde_json::json!(fields).to_string();
            ruleset.read_asked_setup(Part::new(&text, &text, "the board's setup"))?
        }
        None => asked.setup(&document, &*ruleset)?,
    };
    let rules = ruleset.manifest().rules;
    let takes_newest = asked.rules.is_none() && !setup.game().is_of_first_release();
    let WrittenStart { request_id, client, seed, board, .. } = asked;
    // The key is stored, and a retry must get the same one after an upgrade, a new version or the end of a period.
    let asked_rules = if takes_newest { 0 } else { rules };
    let key = match &board {
        Some(board) => RequestKey::new(&request_id, &(setup.game(), board, seed, &client)),
        None => RequestKey::new(&request_id, &(asked_rules, &setup, seed, &client)),
    }?;
    let player = request.caller.sub.clone();
    let shared_seed = challenge.as_ref().and_then(|(_, challenge)| challenge.seed);
    let seed = shared_seed.or(seed).unwrap_or_else(|| Seed(random()));
    let challenge = challenge.map(|(period, _)| period.key.board);
    let start = Start { player, now: request.now, request: key, rules, setup, seed, client, challenge };
    if ruleset.session_rules().is_some() {
        return json(&Box::pin(start_module(&request, start)).await?);
    }
    if let Some(fault) = ruleset.deal(&seed, &start.setup).map_err(Refusal::from)?.fault() {
        return Err(for_player(&request, &start, Refusal::new(Code::RulesFault, fault)));
    }
    json(&send(&request, start).await?)
}

/// The period of the challenge that a start names, and what every start in it gets. Naming any other board changes nothing.
async fn challenge_of(
    request: &Admitted,
    asked: &WrittenStart<'_>,
    game: &GameId,
) -> Result<Option<(BoardPeriod, Challenge)>, Refusal> {
    let Some(board) = asked.board.clone() else { return Ok(None) };
    let now = request.now;
    let period = request
        .ask(request.caller.sub.slot(), FindPeriod { board, which: Which::Current, now })
        .await?
        .period;
    let (key, rules) = (&period.key, &period.ranked_by);
    if rules.game != *game {
        return Err(Refusal::malformed(format!(
            "board: {} is a board of {}, not of {game}",
            key.board, rules.game
        )));
    }
    if !rules.is_challenge() {
        return Ok(None);
    }
    // The first player must not choose the version for everybody, so it is the one that a start gets by default.
    let version = request.gateway.modules.named(game.name(), None).await?.manifest().rules;
    let new = Challenge { of: key.clone(), rules: version, seed: rules.same_seed.then(|| Seed(random())) };
    let challenge = request.gateway.boards.open_challenge(now, new).await?;
    if asked.rules.is_some_and(|rules| rules != challenge.rules) {
        let detail = format!("the challenge {key} is played on version {} of {game}", challenge.rules);
        return Err(Refusal::new(Code::UnsupportedRules, detail));
    }
    Ok(Some((period, challenge)))
}

/// Sends a start that no rules had a say in.
async fn send(request: &Admitted, start: Start) -> Result<StartAnswer, Refusal> {
    let slot = start.player.slot();
    if start.challenge.is_some() {
        request.ask(slot, StartChallenge { start }).await
    } else {
        request.ask(slot, start).await
    }
}

async fn start_module(request: &Admitted, start: Start) -> Result<StartAnswer, Refusal> {
    let modules = &request.gateway.modules;
    let Start { player, setup, seed, .. } = &start;
    let module = &modules.version(setup.game(), Some(start.rules)).await?.module;
    let slot = player.slot();
    // Most games never look at the player, and theirs is a start with one trip to the shard.
    if !module.reads_player() {
        match modules.open(module, player, (*seed, setup), Given::default()).await {
            Ok(opening) if opening == Opening::default() => return send(request, start).await,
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
