//! The routes by which game clients submit a replay, and read a session or a player.

use std::{sync::Arc, time::Duration};

use axum::http::StatusCode;
use umpire_api::{PlayerQuery, Queued, Right};
use umpire_calls::{GetPlayer, GetSession, OwnedSession};
use umpire_core::{Code, PlayerId, Received, Refusal, SealedTicket, SubmissionBody};
use umpire_economy::Receipt;

use super::{
    reply::{Handled, json, json_with},
    request::Admitted,
    state::Gateway,
};
use crate::{
    cluster::modules::MOST_REQUESTS_OF_PLAYER,
    nats::{Submitted, Submitter, queued::QueuedReplay},
    worker::judge::{Arrived, settle_alone},
};

/// How long a queued replay's request waits for its receipt before answering 202.
const RECEIPT_WAIT: Duration = Duration::from_secs(3);

pub(super) async fn submit(request: Admitted) -> Handled {
    let gateway = &request.gateway;
    let arrival = gateway.boards.arrivals.begin();
    let (sealed, arrived) = open(&request)?;
    // The longer ways are boxed, as a future has room for its largest branch, and is copied several times.
    if let Some(submitter) = &gateway.submitter {
        return Box::pin(queue(gateway, submitter, sealed, arrived, arrival)).await;
    }
    if gateway.modules.built_in.has(arrived.ticket.setup.game()) && !arrived.needs_session {
        let judged = arrived.judge_built_in(&gateway.modules).map_err(for_a_newer_gateway)?;
        return json(&settle_alone(judged, &gateway.router).await?);
    }
    // A module may take longer than its client waits. The work is then kept, and a retry gets the receipt.
    let settled = tokio::spawn(settle(gateway.clone(), arrived, arrival)).await;
    json(&settled.map_err(|_| Refusal::unavailable("the service is stopping"))??)
}

/// Reads the replay, and checks its ticket.
fn open(request: &Admitted) -> Result<(SealedTicket, Arrived), Refusal> {
    let body = SubmissionBody::decode(&request.body)?;
    let Received { ticket, inputs, claim } = body.read()?;
    let sealed = SealedTicket::from_text(&ticket)?;
    let keys = request.gateway.keyring.with_generation(sealed.key_id()?);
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
    let (hidden_seed, needs_session) = (key.hidden_seed(&sealed), sealed.needs_session());
    Ok((sealed, Arrived { hidden_seed, ticket, inputs, claim, at: request.now, needs_session }))
}

/// Leaves a replay to a worker, and waits a moment for its receipt.
async fn queue(
    gateway: &Gateway,
    submitter: &Submitter,
    sealed: SealedTicket,
    Arrived { ticket, inputs, claim, at: arrived_at, .. }: Arrived,
    arrival: Arc<()>,
) -> Handled {
    let shard = gateway.router.identity.shard_of(ticket.session.slot);
    let replay = QueuedReplay { ticket: sealed, inputs, claim, arrived_at, reply_to: None };
    let submitted = submitter.queue(shard, &ticket, replay).await?;
    drop(arrival);
    if let Submitted::Queued(mut pending) = submitted
        && !gateway.router.is_down(shard).await
        && let Ok(Some(receipt)) = tokio::time::timeout(RECEIPT_WAIT, pending.receipt()).await
    {
        return json(&receipt?);
    }
    json_with(StatusCode::ACCEPTED, &Queued { session: ticket.session, status: "queued".to_owned() })
}

/// Without NATS there is no worker, so the gateway judges a module's replay and settles it.
async fn settle(gateway: Arc<Gateway>, arrived: Arrived, _arrival: Arc<()>) -> Result<Receipt, Refusal> {
    if arrived.needs_session {
        return arrived
            .settle_in_session(&gateway.modules, MOST_REQUESTS_OF_PLAYER)
            .await
            .map_err(for_a_newer_gateway);
    }
    let judged =
        arrived.judge_with(&gateway.modules, MOST_REQUESTS_OF_PLAYER).await.map_err(for_a_newer_gateway)?;
    settle_alone(judged, &gateway.router).await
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
    answer_player(&request, player, query).await
}

pub(super) async fn me(request: Admitted) -> Handled {
    answer_player(&request, request.caller.sub.clone(), PlayerQuery::default()).await
}

async fn answer_player(request: &Admitted, player: PlayerId, query: PlayerQuery) -> Handled {
    let mut answer = request.ask(player.slot(), GetPlayer { player, now: request.now, query }).await?;
    request.gateway.modules.complete_saves(&mut answer).await;
    json(&answer)
}
