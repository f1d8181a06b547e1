//! The routes of grants, spends and transactions.

use axum::http::HeaderValue;
use umpire_api::{DryRun, REPEAT_HEADER, REVERSED_HEADER, Right, Usage};
use umpire_calls::{Transact, Transfer, Transferred};
use umpire_economy::{Transaction, TransferKind};

use super::{
    reply::{Handled, json},
    request::Admitted,
};

pub(super) async fn grant(request: Admitted) -> Handled {
    transfer(request, TransferKind::Grant).await
}

pub(super) async fn spend(request: Admitted) -> Handled {
    transfer(request, TransferKind::Spend).await
}

pub(super) async fn transact(request: Admitted) -> Handled {
    let player = request.player()?;
    let DryRun { dry_run } = request.query()?;
    let transaction: Transaction = request.json()?;
    let ask = |dry_run| {
        let by = request.caller.sub.to_string();
        let call = Transact {
            player: player.clone(),
            now: request.now,
            transaction: transaction.clone(),
            by,
            dry_run,
        };
        request.ask(player.slot(), call)
    };
    let gives = Usage::of(&transaction.give.clone().unwrap_or_default());
    if !gives.0.is_empty() {
        request.needs(Right::Grant, "a transaction that gives")?;
        if request.policy()?.limits_amounts() && !ask(true).await?.repeat {
            request.hold_to_limits(&gives).await?;
        }
    }
    json(&ask(dry_run).await?)
}

async fn transfer(request: Admitted, kind: TransferKind) -> Handled {
    let player = request.player()?;
    let DryRun { dry_run } = request.query()?;
    let transfer: umpire_api::Transfer = request.json()?;
    let ask = |dry_run| {
        let by = request.caller.sub.to_string();
        let call = Transfer {
            player: player.clone(),
            now: request.now,
            kind,
            transfer: transfer.clone(),
            by,
            dry_run,
        };
        request.ask(player.slot(), call)
    };
    // A dry run comes first, so that neither a repeat nor a refusal counts against the limits.
    if kind == TransferKind::Grant && request.policy()?.limits_amounts() && !ask(true).await?.repeat {
        request.hold_to_limits(&Usage::of(&transfer.goods())).await?;
    }
    let Transferred { player, repeat, reversed } = ask(dry_run).await?;
    let mut response = json(&player)?;
    for (name, holds) in [(REPEAT_HEADER, repeat), (REVERSED_HEADER, reversed)] {
        if holds {
            response.headers_mut().insert(name, HeaderValue::from_static("true"));
        }
    }
    Ok(response)
}
