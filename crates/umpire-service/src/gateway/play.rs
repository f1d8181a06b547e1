//! The routes of game clients.

use std::{sync::Arc, time::Duration};

use axum::http::StatusCode;
use umpire_api::{MoveRequest, PlayerQuery, Queued, Right, WrittenStart};
use umpire_core::{Code, MOST_CHOICES, Received, Refusal, SealedTicket, Seed, Setup, SubmissionBody, text};
use umpire_economy::{Receipt, RequestKey};

use super::{
    reply::{Handled, json, json_with},
    request::Admitted,
    state::Gateway,
};
use crate::{
    calls::{GetPlayer, GetSession, Move, OwnedSession, SettleAll, Start},
    cluster::modules::MOST_REQUESTS_OF_PLAYER,
    host::system::random,
    nats::{Submitted, queued::QueuedReplay},
    worker::judge::Arrived,
};

/// How long a queued replay's request waits for its receipt before answering 202.
const RECEIPT_WAIT: Duration = Duration::from_secs(3);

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
    check_deal(&request, &setup, rules, seed).await?;
    let slot = player.slot();
    json(
        &request
            .ask(slot, Start { player, now: request.now, request: key, rules, setup, seed, client })
            .await?,
    )
}

/// Only a game's own rules can say whether they allow a setup, and one that can't be played must not be charged for.
async fn check_deal(request: &Admitted, setup: &Setup, rules: u32, seed: Seed) -> Result<(), Refusal> {
    let Admitted { gateway, caller, .. } = request;
    let Some(fault) = gateway.modules.fault_of_deal(&caller.sub, setup, rules, seed).await? else {
        return Ok(());
    };
    let game = setup.game();
    gateway.metrics.rules_faults(game).inc();
    tracing::warn!(%game, rules, setup = setup.json(), fault, "a game can't be dealt");
    Err(Refusal::malformed(format!("setup: the rules of {game} fail on it")))
}

pub(super) async fn commit_move(request: Admitted) -> Handled {
    let session = request.session()?;
    let MoveRequest { mut choices } = request.json()?;
    // Keep one extra choice, so that an over-long list is still refused.
    choices.truncate(MOST_CHOICES + 1);
    let player = request.caller.sub.clone();
    json(&request.ask(session.slot, Move { player, now: request.now, session, choices }).await?)
}

pub(super) async fn submit(request: Admitted) -> Handled {
    let gateway = &request.gateway;
    let body = SubmissionBody::decode(&request.body)?;
    let Received { ticket, inputs, claim } = body.read()?;
    let sealed = SealedTicket::from_text(&ticket)?;
    let keys = gateway.keyring.with_generation(sealed.key_id()?);
    let (ticket, key) = keys.open(&sealed).map_err(for_a_newer_gateway)?;
    let inputs = inputs.read(ticket.setup.game())?;
    if ticket.player != request.caller.sub {
        return Err(Refusal::new(Code::Forbidden, "the ticket was issued to another player"));
    }
    if request.now < ticket.started_at {
        return Err(Refusal::unavailable(
            "the replay has arrived before its session's start, so one of the service's clocks is wrong",
        ));
    }
    let session = ticket.session;
    let shard = gateway.router.identity.shard_of(session.slot);

    let Some(submitter) = &gateway.submitter else {
        let needs_module = !gateway.modules.built_in.has(ticket.setup.game());
        let arrived =
            Arrived { hidden_seed: key.hidden_seed(&sealed), ticket, inputs, claim, at: request.now };
        let settling = settle(gateway.clone(), shard, arrived);
        if !needs_module {
            return json(&settling.await?);
        }
        // A module may take longer than its client waits. The work is then kept, and a retry gets the receipt.
        let settled = tokio::spawn(settling).await;
        return json(&settled.map_err(|_| Refusal::unavailable("the service is stopping"))??);
    };
    let replay = QueuedReplay { ticket: sealed, inputs, claim, arrived_at: request.now, reply_to: None };
    if let Submitted::Queued(mut pending) = submitter.queue(shard, &ticket, replay).await?
        && !gateway.router.is_down(shard).await
        && let Ok(Some(receipt)) = tokio::time::timeout(RECEIPT_WAIT, pending.receipt()).await
    {
        return json(&receipt?);
    }
    json_with(StatusCode::ACCEPTED, &Queued { session, status: "queued".to_owned() })
}

/// Without NATS, the gateway judges a replay itself.
async fn settle(gateway: Arc<Gateway>, shard: u16, arrived: Arrived) -> Result<Receipt, Refusal> {
    let replays = vec![
        arrived.judge_with(&gateway.modules, MOST_REQUESTS_OF_PLAYER).await.map_err(for_a_newer_gateway)?,
    ];
    let receipt = gateway.router.ask(shard, SettleAll { replays }).await?.receipts.pop();
    receipt.ok_or_else(|| Refusal::unavailable("the shard gave no receipt"))?.0
}

/// The ticket is true, so if this build can't read or play it, the client should try again and reach one that can.
fn for_a_newer_gateway(refusal: Refusal) -> Refusal {
    if refusal.code == Code::UnsupportedRules { Refusal::unavailable(refusal.detail) } else { refusal }
}

pub(super) async fn session(request: Admitted) -> Handled {
    let id = request.session()?;
    let OwnedSession { owner, session } =
        request.ask(id.slot, GetSession { session: id, now: request.now }).await?;
    request.caller.may_reach(&owner)?;
    json(&session)
}

pub(super) async fn player(request: Admitted) -> Handled {
    let player = request.player()?;
    let query: PlayerQuery = request.query()?;
    if let Some(at) = query.at {
        request.needs(Right::Read, "`at`")?;
        if !(0..=umpire_core::LAST_INSTANT).contains(&at) {
            return Err(Refusal::malformed("`at` is before 1970 or after 9998"));
        }
        request.check_instant("at", Some(at))?;
    }
    json(&request.ask(player.slot(), GetPlayer { player, now: request.now, query }).await?)
}

pub(super) async fn me(request: Admitted) -> Handled {
    let player = request.caller.sub.clone();
    json(
        &request
            .ask(player.slot(), GetPlayer { player, now: request.now, query: PlayerQuery::default() })
            .await?,
    )
}
