//! What a player's events say that their wallet doesn't: held rewards, notes, a ban, and the wallet after each event.

use serde::Serialize;
use umpire_core::{Instant, SessionId};
use umpire_economy::{
    Amounts, Event, Money, amount_in_words,
    events::{Freeze, Note},
};
use umpire_ledger::Record;

use crate::{Clock, narration};

/// What support should know of a player before answering them.
#[derive(Default, Serialize)]
pub struct Profile {
    /// The rewards that wait for review.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub held: Vec<Held>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub notes: Vec<Signed>,
    /// The ban that is in force.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub freeze: Option<Signed>,
}

#[derive(Serialize)]
pub struct Held {
    pub session: SessionId,
    pub amounts: Amounts,
}

/// A note, and when it was made.
#[derive(Serialize)]
pub struct Signed {
    pub at: Instant,
    #[serde(flatten)]
    pub note: Note,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub until: Option<Instant>,
}

impl Profile {
    /// The profile at `now`, from a player's records or only their remarks, oldest first.
    pub fn of(records: &[Record], now: Instant) -> Self {
        let mut profile = Self::default();
        let mut ever_held = Vec::new();
        for &Record { at, ref event, .. } in records {
            match event {
                Event::Noted { note } => profile.notes.push(Signed { at, note: note.clone(), until: None }),
                Event::Frozen(Freeze { note, until }) => {
                    profile.freeze = Some(Signed { at, note: note.clone(), until: *until });
                }
                Event::Unfrozen { .. } => profile.freeze = None,
                Event::Held { session, .. } if !ever_held.contains(session) => ever_held.push(*session),
                _ => {}
            }
        }
        profile.freeze.take_if(|freeze| freeze.until.is_some_and(|until| until <= now));
        for session in ever_held {
            let own = records.iter().filter(|record| record.event.entry() == Some(session));
            let entry = Record::fold_entry(own.cloned()).filter(|entry| entry.state.money == Money::Held);
            profile.held.extend(entry.map(|entry| Held { session, amounts: entry.state.payout.amounts }));
        }
        profile
    }

    /// The ban and the notes, as labels and their values.
    pub fn remarks(&self, clock: &Clock) -> Vec<(&'static str, String)> {
        let ban = self.freeze.iter().map(|Signed { at, note, until }| {
            let end = until.map_or("with no end".to_owned(), |until| format!("until {}", clock.show(until)));
            ("ban", format!("from {} {end}, {}", clock.show(*at), narration::signature(note)))
        });
        let notes = self.notes.iter().map(|Signed { at, note, .. }| {
            ("note", format!("{}, {}", clock.show(*at), narration::signature(note)))
        });
        ban.chain(notes).collect()
    }
}

/// One event of a player's timeline.
pub struct Moment {
    pub record: Record,
    /// If it changed the wallet: the change, and the wallet after it.
    pub money: Option<(Amounts, Amounts)>,
}

impl Moment {
    /// For going through a timeline newest first. `wallet` is as the record left it, and is made what it was before.
    pub fn stepping_back(record: Record, wallet: &mut Amounts) -> Self {
        let change = record.event.wallet_change().filter(|change| !change.is_nothing());
        let money = change.map(|change| (change.clone(), wallet.clone()));
        change.inspect(|change| wallet.add(&change.negated()));
        Self { record, money }
    }
}

/// What a wallet holds of each thing that `change` moved. The whole wallet would make a long line.
pub fn balances(change: &Amounts, wallet: &Amounts) -> String {
    let balance = |(name, _)| amount_in_words(name, wallet.holding(name));
    change.entries().map(balance).collect::<Vec<_>>().join(", ")
}
