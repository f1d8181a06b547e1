//! The calls about staff: their limits, their revocations, and who has acted.

use umpire_calls::{
    Authors, Claim, Done, GetAuthors, GetRevocations, RecordAccess, Records, Revoke, Scope, UseLimits,
};
use umpire_core::{Code, Refusal};
use umpire_economy::{Access, Event};

use super::{
    commands::{ROOM_FOR_NOTE, answered_by_writer},
    core::Failure,
    handle::{Answer, Shard, Writer},
};

impl Writer<'_> {
    fn use_limits(&mut self, UseLimits { now, by, scopes, dry_run }: UseLimits) -> Result<Done, Failure> {
        let mut events = Vec::new();
        for Scope { id: scope, period, claims } in scopes {
            let mut totals = self.ledger().used(&by, &scope)?;
            for Claim { name, amount, most } in claims {
                let used = totals.get(&name).copied().unwrap_or(0);
                if used.saturating_add(amount) > most {
                    let detail = format!(
                        "the role's limit is {most} {name} in {period}: {by} has used {used}, and this is {amount} more"
                    );
                    return Err(Refusal::new(Code::Forbidden, detail).into());
                }
                totals.insert(name, used + amount);
            }
            events.push(Event::LimitUsed { by: by.clone(), scope, totals });
        }
        if !dry_run {
            self.check_writable()?;
            self.make_room(events.len() * ROOM_FOR_NOTE)?;
            events.into_iter().try_for_each(|event| self.ledger().record(now, None, event))?;
        }
        Ok(Done {})
    }

    fn revoke(&mut self, Revoke { now, name, issued_until, note }: Revoke) -> Result<Records, Failure> {
        self.check_writable()?;
        self.make_room(ROOM_FOR_NOTE)?;
        let event = Event::Revoked { name, issued_until, note };
        self.ledger().record(now, None, event.clone())?;
        self.commit()?;
        let mut records = self.ledger().revocations()?;
        records.retain(|record| record.event == event);
        Ok(Records { records, next: None })
    }

    fn record_access(
        &mut self,
        RecordAccess { now, access, dry_run }: RecordAccess,
    ) -> Result<Access, Failure> {
        let before = self.ledger().access()?;
        before.check_prefixes(&access).map_err(Refusal::conflict)?;
        let mut after = before.clone();
        after.add(access.clone());
        if !dry_run && after != before {
            self.check_writable()?;
            // It has a commit to itself, so that it fits, and so that the next call sees it.
            self.commit()?;
            self.ledger().record(now, None, Event::AccessRecorded(access))?;
            self.commit()?;
        }
        Ok(after)
    }

    fn revocations(&mut self, _: GetRevocations) -> Result<Records, Failure> {
        Ok(Records { records: self.ledger().revocations()?, next: None })
    }
}

answered_by_writer!(UseLimits => use_limits, Revoke => revoke, RecordAccess => record_access, GetRevocations => revocations);

impl Answer for GetAuthors {
    async fn answer(self, shard: &Shard) -> Result<Authors, Refusal> {
        Ok(Authors { authors: shard.read(|reader| reader.authors()).await? })
    }
}
