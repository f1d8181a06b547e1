//! The routes of game clients and the studio's backend.

use std::time::Duration;

use axum::http::{HeaderValue, StatusCode};
use umpire_economy::{RequestKey, TransferKind};
use umpire_games::{
    Seed, Setup,
    stored::{Stored, v1},
};
use umpire_protocol::{
    CheckedStart, Code, Refusal, SealedTicket, Submission,
    api::{MOST_CHOICES, MoveRequest, Queued},
};

use super::{
    reply::{Handled, json, json_with},
    request::{Admitted, check_role},
};
use crate::{
    auth::STAFF,
    calls::{GetPlayer, GetSession, Move, OwnedSession, SettleAll, Start, Transfer, Transferred},
    judge::{Inputs, judge},
    queued::QueuedReplay,
    staff::{DryRun, PlayerQuery},
    system::random,
};

/// How long a queued replay's request waits for its receipt before answering 202.
const RECEIPT_WAIT: Duration = Duration::from_secs(3);

pub(super) const REPEAT_HEADER: &str = "umpire-repeat";
pub(super) const REVERSED_HEADER: &str = "umpire-reversed";

pub(super) async fn start(request: Admitted) -> Handled {
    let CheckedStart { request_id, rules, setup, client, seed } =
        CheckedStart::read(&request.gateway.catalogue, &request.body)?;
    if seed.is_some() && !request.gateway.router.identity.sandbox {
        return Err(Refusal::new(Code::Forbidden, "only in a sandbox may a start choose its `seed`"));
    }
    // The key is stored, and a retry must get the same one after an upgrade.
    let key = RequestKey::new(&request_id, &(rules, v1::Setup::freeze(&setup), seed, &client))?;
    let player = request.caller.sub.clone();
    let seed = seed.unwrap_or_else(|| Seed(random()));
    let slot = player.slot();
    json(
        &request
            .ask(slot, Start { player, now: request.now, request: key, rules, setup, seed, client })
            .await?,
    )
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
    // Only the ticket says which game the inputs are of. Trying a built-in one first spares those a second reading.
    let as_built_in = Submission::read(&request.body);
    let ticket_text = match &as_built_in {
        Ok(submission) => submission.ticket.clone(),
        Err(error) => Submission::read_ticket(&request.body).map_err(|_| error.clone())?,
    };
    // With no ticket to go by, a body that can't be read is the first thing wrong.
    let or_malformed = |refusal: Refusal| match &as_built_in {
        Err(malformed) if refusal.code == Code::BadTicket => malformed.clone(),
        _ => for_a_newer_gateway(refusal),
    };
    let sealed = SealedTicket::from_text(&ticket_text).map_err(or_malformed)?;
    let keys = gateway.keyring.with_generation(sealed.key_id().map_err(or_malformed)?);
    let (ticket, key) = keys.open(&sealed).map_err(or_malformed)?;
    let (inputs, claim) = if let Setup::Custom(_) = ticket.setup {
        let (log, claim) = Submission::read_custom(&request.body)?;
        (Inputs::Packed(log), claim)
    } else {
        let Submission { inputs, claim, .. } = as_built_in?;
        (Inputs::BuiltIn(inputs), claim)
    };
    if ticket.player != request.caller.sub {
        return Err(Refusal::new(Code::Forbidden, "the ticket was issued to another player"));
    }
    let session = ticket.session;
    let shard = gateway.router.identity.shard_of(session.slot);

    let Some(submitter) = &gateway.submitter else {
        let judged = judge(&gateway.catalogue, ticket, key.hidden_seed(&sealed), inputs, claim, request.now);
        let replays = vec![judged.map_err(for_a_newer_gateway)?];
        let receipt = gateway.router.ask(shard, SettleAll { replays }).await?.receipts.pop();
        return json(&receipt.ok_or_else(|| Refusal::unavailable("the shard gave no receipt"))?.0?);
    };
    let replay = QueuedReplay {
        ticket: sealed,
        inputs: inputs.packed(),
        claim,
        arrived_at: request.now,
        reply_to: None,
    };
    let mut pending = submitter.queue(shard, replay).await?;
    if !gateway.router.is_down(shard).await
        && let Ok(Some(receipt)) = tokio::time::timeout(RECEIPT_WAIT, pending.receipt()).await
    {
        return json(&receipt?);
    }
    json_with(StatusCode::ACCEPTED, &Queued { session, status: "queued".to_owned() })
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
        check_role(&request.caller, STAFF, "`at`")?;
        if !(0..=umpire_protocol::LAST_INSTANT).contains(&at) {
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

pub(super) async fn grant(request: Admitted) -> Handled {
    transfer(request, TransferKind::Grant).await
}

pub(super) async fn spend(request: Admitted) -> Handled {
    transfer(request, TransferKind::Spend).await
}

async fn transfer(request: Admitted, kind: TransferKind) -> Handled {
    let player = request.player()?;
    let DryRun { dry_run } = request.query()?;
    let by = request.caller.sub.to_string();
    let slot = player.slot();
    let call = Transfer { player, now: request.now, kind, transfer: request.json()?, by, dry_run };
    let Transferred { player, repeat, reversed } = request.ask(slot, call).await?;
    let mut response = json(&player)?;
    for (name, holds) in [(REPEAT_HEADER, repeat), (REVERSED_HEADER, reversed)] {
        if holds {
            response.headers_mut().insert(name, HeaderValue::from_static("true"));
        }
    }
    Ok(response)
}
