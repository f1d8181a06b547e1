//! Holds grants and batches to the limits of the caller's role.
//!
//! Shard 0 counts what each name has used, before the change is made. So no number of gateways or of requests at once
//! gets past a limit. A change that then fails has still been counted.

use std::collections::BTreeMap;

use jiff::{Timestamp, tz::TimeZone};
use umpire_api::{DryRun, Policy, Usage};
use umpire_calls::{Claim, EntryEvents, Scope, UseLimits};
use umpire_core::{Code, Refusal, SessionId, names::same_name};
use umpire_economy::{BatchId, Entry, Money};
use umpire_ledger::Record;

use super::request::Admitted;
use crate::cluster::router::HOME_SHARD;

/// What a batch's size is counted as. No asset can have this name.
const SIZE: &str = "grants or corrections";

impl Admitted {
    pub(super) fn policy(&self) -> Result<&Policy, Refusal> {
        let policy = self.gateway.roles.of(self.caller.role);
        policy.ok_or_else(|| Refusal::new(Code::Forbidden, "this is only for staff"))
    }

    /// Checks one grant against `per_grant`, and that the role may give such things at all.
    pub(super) fn check_grant(&self, gives: &Usage) -> Result<(), Refusal> {
        let policy = self.policy()?;
        let refuse =
            |problem| Err(Refusal::new(Code::Forbidden, format!("the role {} {problem}", self.caller.role)));
        let has_limit = |name: &str| {
            policy.tables().iter().any(|(_, limits)| limits.keys().any(|own| same_name(name, own)))
        };
        if let Some(name) = gives.0.keys().find(|name| policy.limits_amounts() && !has_limit(name)) {
            return refuse(format!("may give only what its limits name, and they don't name {name:.64}"));
        }
        match policy.per_grant.iter().find(|&(name, &most)| gives.amount(name) > most) {
            Some((name, most)) => refuse(format!(
                "may give at most {most} {name} in one grant, and this is {}",
                gives.amount(name)
            )),
            None => Ok(()),
        }
    }

    /// Holds a single grant to the limits, and counts it.
    pub(super) async fn hold_to_limits(&self, gives: &Usage) -> Result<(), Refusal> {
        self.check_grant(gives)?;
        self.use_limits(gives, None, self.query::<DryRun>()?.dry_run).await
    }

    /// Reinstating a grant or a transaction gives it again, and it may have been larger than this role could make.
    pub(super) async fn hold_reinstatement_to_limits(&self, entry: SessionId) -> Result<(), Refusal> {
        if !self.policy()?.limits_amounts() {
            return Ok(());
        }
        let first = Record::fold_entry(self.ask(entry.slot, EntryEvents { entry }).await?.records);
        match first.filter(|entry| entry.state.money == Money::Reversed) {
            Some(Entry { transfer: Some((_, made)), state, .. }) => {
                self.hold_to_limits(&Usage::of_made(&made, &state.unlocks)).await
            }
            _ => Ok(()),
        }
    }

    /// Counts what is about to be given against the day's limits, and against the batch's if it is part of one.
    /// A batch comes with the number of changes that are being added to it.
    pub(super) async fn use_limits(
        &self,
        gives: &Usage,
        batch: Option<(BatchId, u64)>,
        dry_run: bool,
    ) -> Result<(), Refusal> {
        let policy = self.policy()?;
        let claims_on = |limits: &BTreeMap<String, u64>| -> Vec<Claim> {
            let claim = |(name, &most): (&String, &u64)| Claim {
                name: name.clone(),
                amount: gives.amount(name),
                most,
            };
            limits.iter().map(claim).collect()
        };
        let day =
            Timestamp::from_millisecond(self.now).unwrap_or(Timestamp::MAX).to_zoned(TimeZone::UTC).date();
        let mut scopes = vec![Scope {
            id: day.to_string(),
            period: "a day".to_owned(),
            claims: claims_on(&policy.per_day),
        }];
        if let Some((batch, amount)) = batch {
            let mut claims = claims_on(&policy.per_batch);
            claims.extend(policy.batch_size.map(|most| Claim { name: SIZE.to_owned(), amount, most }));
            scopes.push(Scope { id: batch.to_string(), period: "one batch".to_owned(), claims });
        }
        scopes.iter_mut().for_each(|scope| scope.claims.retain(|claim| claim.amount > 0));
        scopes.retain(|scope| !scope.claims.is_empty());
        if !scopes.is_empty() {
            let call = UseLimits { now: self.now, by: self.caller.sub.to_string(), scopes, dry_run };
            self.gateway.router.ask(HOME_SHARD, call).await?;
        }
        Ok(())
    }
}
