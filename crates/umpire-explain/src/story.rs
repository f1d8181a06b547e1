//! All that happened to one session, grant or spend.

use std::fmt;

use anyhow::Context;
use serde_json::{Value, json};
use umpire_api::{SessionRow, SessionStatus};
use umpire_core::{Catalogue, Instant, Replay, SessionId, Setup, Signal, Verdict, words::listed};
use umpire_economy::{Entry, Money, Review, Session, events::Settlement};
use umpire_ledger::Record;

use crate::{Clock, narration, report, wording};

/// A session, a grant or a spend, with its events.
pub struct Story {
    id: SessionId,
    entry: Entry,
    records: Vec<Record>,
}

/// Why there is no replay to show.
#[derive(Debug)]
pub struct NoReplay(String);

impl fmt::Display for NoReplay {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&self.0)
    }
}

impl std::error::Error for NoReplay {}

type Facts = Vec<(&'static str, String)>;

impl Story {
    /// The story that an entry's records tell, oldest first.
    pub fn new(id: SessionId, records: Vec<Record>) -> anyhow::Result<Self> {
        let entry =
            Record::fold_entry(records.clone()).with_context(|| format!("{id} has no first event"))?;
        Ok(Self { id, entry, records })
    }

    /// What its events add up to.
    pub fn entry(&self) -> &Entry {
        &self.entry
    }

    /// The setup and the rules version, if this is a session.
    pub fn rules(&self) -> Option<(&Setup, u32)> {
        self.entry.session.as_ref().map(|session| (&session.start.setup, session.start.rules))
    }

    /// The verdict's signals, and any that were added later.
    pub fn signals(&self) -> &[Signal] {
        &self.entry.state.signals
    }

    /// One web page that shows the play, its verdict and its reward.
    pub fn report(&self, catalogue: &Catalogue, clock: &Clock) -> anyhow::Result<String> {
        let (replay, verdict) = self.play(catalogue)?;
        let facts = self.facts(clock).into_iter().map(|(name, text)| (name.to_owned(), text));
        // The page has the verdict in a section of its own, so of the events it needs only what staff did.
        let events = self.records.iter().zip(self.timeline(clock));
        let corrections = events.filter(|(record, _)| record.event.note().is_some()).map(|(_, line)| line);
        report::page(
            catalogue,
            &replay,
            (&verdict, self.caveat()),
            &self.title(),
            &facts.chain(corrections).collect::<Vec<_>>(),
        )
    }

    /// What has become of a play, if its verdict alone would mislead.
    pub fn caveat(&self) -> Option<&'static str> {
        let state = &self.entry.state;
        match (state.money, state.review) {
            (Money::Held, _) => Some("held for review"),
            (Money::Denied, _) => Some("denied in review"),
            (Money::Reversed, _) => Some("reversed"),
            (_, Some(Review::Waiting)) => Some("waiting for review"),
            _ => None,
        }
    }

    fn kind(&self) -> &'static str {
        self.entry.transfer.as_ref().map_or("session", |(kind, _)| kind.name())
    }

    /// Such as "Session s01…".
    pub fn title(&self) -> String {
        let (initial, rest) = self.kind().split_at(1);
        format!("{}{rest} {}", initial.to_uppercase(), self.id)
    }

    /// The replay, and its verdict as it now stands: accepted, perhaps, or with more signals.
    pub fn play(&self, catalogue: &Catalogue) -> anyhow::Result<(Replay, Verdict)> {
        let Self { id, entry: Entry { state, .. }, .. } = self;
        let (Some(replay), Some((_, settled))) = (self.entry.replay(catalogue)?, &state.settled) else {
            return Err(NoReplay(match self.entry.session {
                Some(_) if state.settled.is_some() => {
                    format!("the replay of {id} is no longer kept: it was too old, or its player was erased")
                }
                Some(_) => format!("no replay has arrived for {id}"),
                None => format!("{id} is a {}, so it has no replay", self.kind()),
            })
            .into());
        };
        let mut verdict = settled.verdict.clone();
        verdict.signals.clone_from(&state.signals);
        if let Some(receipt) = self.entry.receipt().filter(|_| state.accepted) {
            verdict.status = receipt.status;
            verdict.reason = receipt.reason;
            verdict.detail = receipt.detail;
        }
        Ok((replay, verdict))
    }

    /// Each event's time, and what happened.
    pub fn timeline(&self, clock: &Clock) -> impl Iterator<Item = (String, String)> {
        self.records.iter().map(|record| (clock.show(record.at), narration::signed(&record.event, clock)))
    }

    /// The row of a search, under the receipt, with the rest of what is known.
    pub fn json(&self, now: Instant) -> anyhow::Result<Value> {
        let Self { id, entry, records } = self;
        let start = entry.session.as_ref().map(|session| &session.start);
        let parts = [
            json!({"session": id, "kind": self.kind(), "player": entry.player, "payment": entry.state.payment()}),
            serde_json::to_value(SessionRow::of(entry, now))?,
            serde_json::to_value(entry.receipt())?,
            json!(start.map(|start| json!({
                "expires_at": start.expires_at,
                "energy_spent": start.charge.as_ref().map_or(0, |charge| charge.energy_spent),
                "claim": entry.state.settled.as_ref().and_then(|(_, settled)| settled.claim.as_ref()),
            }))),
            json!(entry.transfer.as_ref().map(|(_, made)| json!({
                "at": entry.at,
                "request_id": made.request_id,
                "amounts": made.change.amounts,
                "energy": made.change.energy,
            }))),
            // A receipt keeps a module's error from the player, but this is for staff.
            json!(
                entry
                    .state
                    .settled
                    .as_ref()
                    .filter(|_| !entry.state.accepted)
                    .map(|(_, settled)| { json!({"detail": settled.verdict.detail}) })
            ),
            json!({"events": records}),
        ];
        Ok(parts
            .iter()
            .filter_map(Value::as_object)
            .flatten()
            .map(|(name, value)| (name, value.clone()))
            .collect())
    }

    /// What there is to know, as labels and their values.
    pub fn facts(&self, clock: &Clock) -> Facts {
        let Entry { player, at, state, .. } = &self.entry;
        let mut facts = vec![("Player", player.to_string())];
        if let Some((_, made)) = &self.entry.transfer {
            facts.extend([
                ("Made", format!("{}, by {}", clock.show(*at), made.note.by)),
                ("Reason", made.note.reason.clone()),
                ("Amounts", narration::change(&made.change)),
                ("Request id", made.request_id.clone()),
                ("Status", if state.money == Money::Reversed { "reversed" } else { "in force" }.to_owned()),
            ]);
        }
        if let Some(session) = &self.entry.session {
            facts.extend(self.start_facts(session, clock));
            match &state.settled {
                Some((arrived_at, settled)) => {
                    facts.extend(self.settled_facts(session, *arrived_at, settled, clock))
                }
                None => facts.push(("Status", self.unsettled(session, clock))),
            }
        }
        if !state.unlocks.is_empty() {
            let taken = if state.unlocks_taken { " (since taken back)" } else { "" };
            facts
                .push(("Unlocked", listed(state.unlocks.iter().map(ToString::to_string), "nothing") + taken));
        }
        let tables = Vec::from_iter(state.board_entries().iter().map(|entry| entry.table.to_string()));
        facts.extend((!tables.is_empty()).then(|| ("Boards", tables.join("; "))));
        facts.extend(state.review.map(|review| ("Review", review.to_string())));
        facts
    }

    fn start_facts(&self, Session { start, choices, .. }: &Session, clock: &Clock) -> Facts {
        let refunded = if self.entry.state.refunded { " (since refunded)" } else { "" };
        let version = (!umpire_games::is_built_in(start.setup.game()))
            .then(|| format!(", rules version {}", start.rules));
        let mut facts = vec![
            ("Game", wording::setup(&start.setup) + &version.unwrap_or_default()),
            ("Client", start.client.clone().unwrap_or_else(|| "not given".to_owned())),
            ("Started", clock.show(self.entry.at)),
            ("Charged", narration::charge(start) + refunded),
            ("Terms", narration::terms(start, clock)),
        ];
        facts.extend(start.attempt.as_ref().map(|attempt| ("Challenge", attempt.of.to_string())));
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
        let state = &self.entry.state;
        let verdict = &settled.verdict;
        let detail = verdict.detail.as_deref().unwrap_or_default();
        let status = match verdict.reason {
            None => "verified".to_owned(),
            Some(reason) if state.accepted => format!("accepted, after being rejected as {reason}: {detail}"),
            Some(reason) => format!("rejected, {reason}: {detail}"),
        };
        let payout = narration::payout(&state.payout, clock);
        let reward = match state.money {
            Money::Paid => format!("paid {payout}"),
            Money::Held => format!("held for review: {payout}"),
            Money::Reversed if state.payout.rules.is_empty() => {
                "nothing, and the play has been reversed".to_owned()
            }
            Money::Reversed => format!("reversed, after being paid {payout}"),
            Money::Denied => format!("denied in review: {payout}"),
            Money::None if !session.start.rewarded => "nothing, as it was practice".to_owned(),
            Money::None if verdict.reason.is_some() && !state.accepted => {
                "nothing, as it was rejected".to_owned()
            }
            Money::None => {
                format!("nothing, as {}", umpire_games::game(session.start.setup.game()).why_unpaid())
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
