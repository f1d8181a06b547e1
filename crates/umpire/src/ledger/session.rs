//! `ledger session`, `replay` and `report`.

use std::{io::Write, path::Path};

use anyhow::Context;
use serde_json::{Value, json};
use umpire_economy::{Entry, Money, Session, event::Settlement};
use umpire_ledger::Record;
use umpire_protocol::{Instant, Replay, SessionId, Verdict};
use umpire_service::staff::{SessionRow, SessionStatus};

use super::{
    desk::Call,
    destination::Destination,
    ids,
    narration::{self, listed},
    times::Clock,
};
use crate::{
    exit::{Exit, Refused},
    json_layout, report,
    terminal::{self, safe},
    wording,
};

/// A session, a grant or a spend, with its events.
struct Case {
    id: SessionId,
    entry: Entry,
    records: Vec<Record>,
}

type Facts = Vec<(&'static str, String)>;

pub(super) fn show(call: &Call, id: &str) -> anyhow::Result<Exit> {
    let case = Case::fetch(call, id)?;
    if call.json {
        terminal::print_json(&case.json(call.clock.now())?)?;
        return Ok(Exit::Fine);
    }
    let mut lines = vec![case.title()];
    lines.extend(case.facts(&call.clock).iter().map(|(name, text)| format!("  {name:<10} {text}")));
    let signals = case.entry.fate.signals.iter();
    lines.extend(signals.map(|signal| format!("  {:<10} {}: {}", "Signal", signal.name, signal.explanation)));
    lines.extend([String::new(), "Events".to_owned()]);
    lines.extend(case.timeline(&call.clock).map(|(time, text)| format!("  {time}  {text}")));
    lines.iter().map(safe).try_for_each(terminal::print)?;
    Ok(Exit::Fine)
}

pub(super) fn replay(call: &Call, id: &str) -> anyhow::Result<Exit> {
    let (replay, _) = Case::fetch(call, id)?.play()?;
    if call.json { terminal::print_json(&replay) } else { terminal::print(json_layout::readable(&replay)?) }?;
    Ok(Exit::Fine)
}

pub(super) fn report(call: &Call, id: &str, file: &Path) -> anyhow::Result<Exit> {
    let case = Case::fetch(call, id)?;
    let (replay, verdict) = case.play()?;
    let facts = case.facts(&call.clock).into_iter().map(|(name, text)| (name.to_owned(), text));
    // The page has the verdict in a section of its own, so of the events it needs only what staff did.
    let corrections = case.records.iter().zip(case.timeline(&call.clock));
    let corrections = corrections.filter(|(record, _)| record.event.note().is_some()).map(|(_, line)| line);
    let page = report::page(&replay, &verdict, &case.title(), &facts.chain(corrections).collect::<Vec<_>>())?;
    let mut destination = Destination::open(file)?;
    let written = destination.write_all(page.as_bytes());
    destination.check(written)?;
    destination.finish(call, json!({"session": case.id}), &format!("the report on {}", case.id))
}

impl Case {
    fn fetch(call: &Call, id: &str) -> anyhow::Result<Self> {
        let id = ids::parse(id)?;
        let records = call.connect()?.events(id)?;
        let entry =
            Record::fold_entry(records.clone()).with_context(|| format!("{id} has no first event"))?;
        Ok(Self { id, entry, records })
    }

    fn kind(&self) -> &'static str {
        self.entry.transfer.as_ref().map_or("session", |(kind, _)| kind.name())
    }

    fn title(&self) -> String {
        let (initial, rest) = self.kind().split_at(1);
        format!("{}{rest} {}", initial.to_uppercase(), self.id)
    }

    /// The replay, and its verdict as it now stands: accepted, perhaps, or with more signals.
    fn play(&self) -> anyhow::Result<(Replay, Verdict)> {
        let (id, fate) = (self.id, &self.entry.fate);
        let (Some(replay), Some((_, settled))) = (self.entry.replay()?, &fate.settled) else {
            return Err(Refused(match self.entry.session {
                Some(_) => format!("no replay has arrived for {id}"),
                None => format!("{id} is a {}, so it has no replay", self.kind()),
            })
            .into());
        };
        let mut verdict = settled.verdict.clone();
        verdict.signals.clone_from(&fate.signals);
        if let Some(receipt) = self.entry.receipt() {
            (verdict.status, verdict.reason, verdict.detail) =
                (receipt.status, receipt.reason, receipt.detail);
        }
        Ok((replay, verdict))
    }

    fn timeline(&self, clock: &Clock) -> impl Iterator<Item = (String, String)> {
        self.records.iter().map(|record| (clock.show(record.at), narration::signed(&record.event, clock)))
    }

    /// The row of a search, under the receipt, with the rest of what is known.
    fn json(&self, now: Instant) -> anyhow::Result<Value> {
        let Self { id, entry, records } = self;
        let start = entry.session.as_ref().map(|session| &session.start);
        let parts = [
            json!({"session": id, "kind": self.kind(), "player": entry.player, "payment": entry.fate.payment()}),
            serde_json::to_value(SessionRow::of(entry, now))?,
            serde_json::to_value(entry.receipt())?,
            json!(start.map(|start| json!({
                "expires_at": start.expires_at,
                "energy_spent": start.charge.as_ref().map_or(0, |charge| charge.energy_spent),
                "claim": entry.fate.settled.as_ref().and_then(|(_, settled)| settled.claim.as_ref()),
            }))),
            json!(entry.transfer.as_ref().map(|(_, made)| json!({
                "at": entry.at,
                "request_id": made.request_id,
                "amounts": made.change.amounts,
                "energy": made.change.energy,
            }))),
            json!({"events": records}),
        ];
        Ok(parts
            .iter()
            .filter_map(Value::as_object)
            .flatten()
            .map(|(name, value)| (name, value.clone()))
            .collect())
    }

    fn facts(&self, clock: &Clock) -> Facts {
        let Entry { player, at, fate, .. } = &self.entry;
        let mut facts = vec![("Player", player.to_string())];
        if let Some((_, made)) = &self.entry.transfer {
            facts.extend([
                ("Made", format!("{}, by {}", clock.show(*at), made.note.by)),
                ("Reason", made.note.reason.clone()),
                ("Request id", made.request_id.clone()),
                ("Status", if fate.money == Money::Reversed { "reversed" } else { "in force" }.to_owned()),
            ]);
        }
        if let Some(session) = &self.entry.session {
            facts.extend(self.start_facts(session, clock));
            match &fate.settled {
                Some((arrived_at, settled)) => {
                    facts.extend(self.settled_facts(session, *arrived_at, settled, clock))
                }
                None => facts.push(("Status", self.unsettled(session, clock))),
            }
        }
        if !fate.unlocks.is_empty() {
            facts.push(("Unlocked", listed(fate.unlocks.iter().map(narration::unlock), "nothing")));
        }
        facts.extend(fate.review.map(|review| ("Review", review.to_string())));
        facts
    }

    fn start_facts(&self, Session { start, choices, .. }: &Session, clock: &Clock) -> Facts {
        let refunded = if self.entry.fate.refunded { " (since refunded)" } else { "" };
        let mut facts = vec![
            ("Game", wording::setup(&start.setup)),
            ("Client", start.client.clone().unwrap_or_else(|| "not given".to_owned())),
            ("Started", clock.show(self.entry.at)),
            ("Charged", narration::charge(start) + refunded),
            ("Terms", narration::terms(start, clock)),
        ];
        facts.extend((!choices.is_empty()).then(|| ("Committed", narration::choices(choices))));
        facts
    }

    fn unsettled(&self, session: &Session, clock: &Clock) -> String {
        let end = clock.show(session.start.expires_at);
        match SessionRow::of(&self.entry, clock.now()).map(|row| row.status) {
            Some(SessionStatus::Void) => "void: it was refunded before any replay arrived".to_owned(),
            Some(SessionStatus::Expired) => {
                format!("expired: no replay arrived by {end}, so nothing was paid")
            }
            _ => format!("open: no replay has arrived yet, and the ticket is good until {end}"),
        }
    }

    fn settled_facts(
        &self,
        session: &Session,
        arrived_at: Instant,
        settled: &Settlement,
        clock: &Clock,
    ) -> Facts {
        let (fate, verdict) = (&self.entry.fate, &settled.verdict);
        let detail = verdict.detail.as_deref().unwrap_or_default();
        let status = match verdict.reason {
            None => "verified".to_owned(),
            Some(reason) if fate.accepted => format!("accepted, after being rejected as {reason}: {detail}"),
            Some(reason) => format!("rejected, {reason}: {detail}"),
        };
        let payout = narration::payout(&fate.payout, clock);
        let reward = match fate.money {
            Money::Paid => format!("paid {payout}"),
            Money::Held => format!("held for review: {payout}"),
            Money::Reversed => format!("reversed, after being paid {payout}"),
            Money::Denied => format!("denied in review: {payout}"),
            Money::None if !session.start.rewarded => "nothing, as it was practice".to_owned(),
            Money::None if verdict.reason.is_some() && !fate.accepted => {
                "nothing, as it was rejected".to_owned()
            }
            Money::None => {
                "nothing, as only a finished song, a won level or a finished Wind Session pays".to_owned()
            }
        };
        vec![
            ("Arrived", clock.show(arrived_at)),
            ("Status", status),
            (
                "Claimed",
                settled.claim.as_ref().map_or("nothing".to_owned(), |claim| format!("score {}", claim.score)),
            ),
            ("Simulated", wording::outcome(&verdict.outcome)),
            ("Reward", reward),
        ]
    }
}
