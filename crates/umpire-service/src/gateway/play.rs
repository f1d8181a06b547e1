//! The routes of game clients and the studio's backend.

use std::time::Duration;

use axum::http::{HeaderValue, StatusCode};
use umpire_economy::{Command, RequestKey, StartCommand, TransferKind};
use umpire_games::Seed;
use umpire_protocol::{
    Code, PackedLog, PlayerId, Refusal, SealedTicket, Submission,
    api::{MoveAnswer, MoveRequest, PlayerAnswer, Queued, Receipt, SessionAnswer, StartAnswer, StartRequest},
};

use super::{
    call::{Call, check_role},
    reply::{Handled, json, json_with},
    routes::STAFF,
};
use crate::{
    message::{QueuedReplay, Request, TransferReply},
    staff::{DryRun, PlayerQuery},
    system::random,
    worker::judge,
};

/// How long a queued replay's request waits for its receipt before answering 202.
const RECEIPT_WAIT: Duration = Duration::from_secs(3);

pub(super) const REPEAT_HEADER: &str = "umpire-repeat";
pub(super) const REVERSED_HEADER: &str = "umpire-reversed";

pub(super) async fn start(call: Call) -> Handled {
    #[derive(serde::Deserialize)]
    struct Version {
        rules: Option<u64>,
    }

    // Newer rules may bring games and setups that we can't read, and then the version is the real cause.
    let StartRequest { request_id, game, setup, rules, client, seed } = call.json().map_err(|error| {
        let rules = call.json::<Version>().ok().and_then(|body| body.rules);
        rules
            .filter(|&rules| rules > 0)
            .and_then(|rules| Refusal::check_rules(rules.try_into().unwrap_or(u32::MAX)).err())
            .unwrap_or(error)
    })?;
    // Unity and Go write an unset number as 0.
    let rules = rules.unwrap_or(0).max(1);
    Refusal::check_rules(rules)?;
    if seed.is_some() && !call.gateway.router.identity.sandbox {
        return Err(Refusal::new(Code::Forbidden, "only in a sandbox may a start choose its `seed`"));
    }
    if client.as_ref().is_some_and(|client| client.chars().count() > 128) {
        return Err(Refusal::malformed("`client` has more than 128 characters"));
    }
    let setup = setup.unwrap_or_default().for_start(game)?;
    let request = RequestKey::new(&request_id, &(rules, &setup, seed, &client))?;
    let command = StartCommand {
        request,
        rules,
        setup,
        seed: seed.unwrap_or_else(|| Seed(random())),
        ticket_key: 0,
        client,
    };
    let player = call.caller.sub.clone();
    json(&call.ask::<StartAnswer>(player.slot(), Request::Start { player, now: call.now, command }).await?)
}

pub(super) async fn commit_move(call: Call) -> Handled {
    let (session, MoveRequest { mut choices }) = (call.session()?, call.json()?);
    // One too many is as wrong as any number.
    choices.truncate(umpire_games::wind::ROUNDS + 1);
    let request = Request::Move { player: call.caller.sub.clone(), now: call.now, session, choices };
    json(&call.ask::<MoveAnswer>(session.slot, request).await?)
}

pub(super) async fn submit(call: Call) -> Handled {
    let Submission { ticket, inputs, claim, .. } = Submission::read(&call.body)?;
    let (gateway, sealed) = (&call.gateway, SealedTicket::from_text(&ticket)?);
    let keys = gateway.keyring.with_generation(sealed.key_id()?);
    let (ticket, key) = keys.open(&sealed).map_err(|refusal| match refusal.code {
        // The ticket is true, so a newer gateway will take it.
        Code::UnsupportedRules => Refusal::unavailable(refusal.detail),
        _ => refusal,
    })?;
    if ticket.player != call.caller.sub {
        return Err(Refusal::new(Code::Forbidden, "the ticket was issued to another player"));
    }
    let (session, shard) = (ticket.session, gateway.router.identity.shard_of(ticket.session.slot));

    let Some(submitter) = &gateway.submitter else {
        let judged = judge(ticket, key.hidden_seed(&sealed), inputs, claim, call.now)?;
        let mut receipts: Vec<Result<Receipt, Refusal>> =
            gateway.router.ask(shard, Request::Settle(vec![judged])).await?;
        return json(&receipts.pop().ok_or_else(|| Refusal::unavailable("the shard gave no receipt"))??);
    };
    let replay = QueuedReplay {
        ticket: sealed,
        inputs: PackedLog::pack(&inputs),
        claim,
        arrived_at: call.now,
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

pub(super) async fn session(call: Call) -> Handled {
    let session = call.session()?;
    let (owner, answer): (PlayerId, SessionAnswer) =
        call.ask(session.slot, Request::Session { session, now: call.now }).await?;
    call.caller.may_reach(&owner)?;
    json(&answer)
}

pub(super) async fn player(call: Call) -> Handled {
    let (player, query): (_, PlayerQuery) = (call.player()?, call.query()?);
    if let Some(at) = query.at {
        check_role(&call.caller, STAFF, "`at`")?;
        if !(0..=umpire_protocol::LAST_INSTANT).contains(&at) {
            return Err(Refusal::malformed("`at` is before 1970 or after 9998"));
        }
        call.check_instant("at", Some(at))?;
    }
    json(&call.ask::<PlayerAnswer>(player.slot(), Request::Player { player, now: call.now, query }).await?)
}

pub(super) async fn me(call: Call) -> Handled {
    let (player, query) = (call.caller.sub.clone(), PlayerQuery::default());
    json(&call.ask::<PlayerAnswer>(player.slot(), Request::Player { player, now: call.now, query }).await?)
}

pub(super) async fn grant(call: Call) -> Handled {
    transfer(call, TransferKind::Grant).await
}

pub(super) async fn spend(call: Call) -> Handled {
    transfer(call, TransferKind::Spend).await
}

async fn transfer(call: Call, kind: TransferKind) -> Handled {
    let (player, DryRun { dry_run }) = (call.player()?, call.query()?);
    let command = Command::Transfer { kind, transfer: call.json()?, by: call.caller.sub.to_string() };
    let TransferReply { player, repeat, reversed } =
        call.ask(player.slot(), Request::Transfer { player, now: call.now, command, dry_run }).await?;
    let mut response = json(&player)?;
    for (name, holds) in [(REPEAT_HEADER, repeat), (REVERSED_HEADER, reversed)] {
        if holds {
            response.headers_mut().insert(name, HeaderValue::from_static("true"));
        }
    }
    Ok(response)
}
