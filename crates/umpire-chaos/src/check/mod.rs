//! Compares what clients were told with the ledger. It reads plain JSON and uses none of Umpire's crates, so a
//! fault in them can't hide itself here.

mod books;
#[cfg(test)]
mod tests;
mod told;

use std::collections::{BTreeMap, BTreeSet};

pub(crate) use books::{Amounts, Books, Input, digest};
use books::{Session, Settlement};
use serde_json::Value;
pub(crate) use told::{Heard, Told, ToldMove, ToldPeriod, ToldReplay, ToldStart, ToldTransfer};

const DAY_MS: i64 = 86_400_000;
const REWARDED_PLAYS: usize = 3;
const FREE_PLAYS: usize = 1;
/// The coins for each of the first ranks.
const PRIZES: [i64; 3] = [1_000, 300, 300];

/// A promise that can be broken.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Breach {
    LostStart,
    LostMove,
    LostTransfer,
    LostReceipt,
    LostAcceptedReplay,
    LostReward,
    LostSave,
    PaidTwice,
    RecordedTwice,
    AnswerDiffers,
    WrongVerdict,
    UnearnedPayment,
    WrongPrize,
    CapExceeded,
    WalletDiffers,
    NeverAskedFor,
}

/// Each broken promise, with its cases.
#[derive(Debug, Default)]
pub(crate) struct Findings(pub(crate) BTreeMap<Breach, Vec<String>>);

pub(crate) fn check(told: &Told, books: &Books) -> Findings {
    let mut findings = Findings::default();
    findings.starts(told, books);
    findings.moves(told, books);
    findings.replays(told, books);
    findings.transfers(told, books);
    findings.payments(books);
    findings.saves(books);
    findings.prizes(told, books);
    findings.caps(books);
    findings.wallets(told, books);
    books.strays.iter().for_each(|stray| findings.add(Breach::NeverAskedFor, stray));
    findings
}

impl Told {
    /// Every answer to a replay, by session.
    pub(crate) fn replays_by_session(&self) -> BTreeMap<&str, Vec<&ToldReplay>> {
        let mut sessions = BTreeMap::<_, Vec<_>>::new();
        self.replays.iter().for_each(|replay| sessions.entry(&*replay.session).or_default().push(replay));
        sessions
    }
}

impl Findings {
    fn add(&mut self, breach: Breach, case: impl Into<String>) {
        self.0.entry(breach).or_default().push(case.into());
    }

    fn unless(&mut self, holds: bool, breach: Breach, case: impl FnOnce() -> String) {
        if !holds {
            self.add(breach, case());
        }
    }

    /// Clients ask until they are answered, so the ledger must hold their sessions and no others.
    fn starts(&mut self, told: &Told, books: &Books) {
        let mut by_request = BTreeMap::new();
        for ToldStart { player, request_id, session, rewarded, energy_spent } in &told.starts {
            let first = *by_request.entry((player, request_id)).or_insert(session);
            self.unless(first == session, Breach::RecordedTwice, || {
                format!("{request_id} of {player} started both {first} and {session}")
            });
            match books.sessions.get(session).and_then(|found| found.starts.first()) {
                None => self.add(Breach::LostStart, session),
                Some(start) => self.unless(
                    (&start.player, start.rewarded, start.energy_spent.unwrap_or(0))
                        == (player, *rewarded, *energy_spent),
                    Breach::AnswerDiffers,
                    || format!("the start of {session}"),
                ),
            }
        }
        let known: BTreeSet<_> = told.starts.iter().map(|start| &start.session).collect();
        for id in books.sessions.keys().filter(|id| !known.contains(id)) {
            self.add(Breach::NeverAskedFor, id);
        }
    }

    fn moves(&mut self, told: &Told, books: &Books) {
        for ToldMove { session, choices } in &told.moves {
            let kept = books.sessions.get(session).is_some_and(|found| found.choices.starts_with(choices));
            self.unless(kept, Breach::LostMove, || format!("{choices:?} of {session}"));
        }
    }

    fn replays(&mut self, told: &Told, books: &Books) {
        for (id, replays) in told.replays_by_session() {
            let found = books.sessions.get(id);
            let Some((session, settled)) = found.and_then(|found| Some((found, found.settlements.first()?)))
            else {
                let only_queued = replays.iter().all(|replay| replay.heard == Heard::Queued);
                self.add(if only_queued { Breach::LostAcceptedReplay } else { Breach::LostReceipt }, id);
                continue;
            };
            for replay in &replays {
                let won = replay.inputs == settled.inputs;
                let agrees = match &replay.heard {
                    Heard::Receipt(receipt) => won && is_receipt_of(receipt, id, session, settled),
                    Heard::Conflict => !won,
                    Heard::Queued => true,
                };
                self.unless(agrees, Breach::AnswerDiffers, || format!("the answer to a replay of {id}"));
            }
            let Some(winner) = replays.iter().find(|replay| replay.inputs == settled.inputs) else {
                self.add(Breach::NeverAskedFor, format!("the replay that settled {id}"));
                continue;
            };
            let verdict = &settled.verdict;
            let judged = if winner.forged {
                verdict["reason"] == "score_mismatch"
            } else {
                verdict["status"] == "verified"
            };
            self.unless(judged && verdict["outcome"]["score"] == winner.score, Breach::WrongVerdict, || {
                format!("{id}, with the true score {}: {verdict}", winner.score)
            });
            self.unless(!winner.forged || session.payments.is_empty(), Breach::UnearnedPayment, || {
                format!("{id}, whose score was forged")
            });
        }
    }

    fn transfers(&mut self, told: &Told, books: &Books) {
        let mut granted = BTreeSet::new();
        for ToldTransfer { player, request_id, change } in &told.transfers {
            let Some(change) = change else { continue };
            let (key, case) = ((player.clone(), request_id.clone()), || format!("{request_id} of {player}"));
            match books.transfers.get(&key).map_or(&[][..], Vec::as_slice) {
                [] => self.add(Breach::LostTransfer, case()),
                [recorded] => self.unless(recorded == change, Breach::AnswerDiffers, case),
                _ => self.add(Breach::PaidTwice, case()),
            }
            granted.insert(key);
        }
        for (player, request_id) in books.transfers.keys().filter(|key| !granted.contains(key)) {
            self.add(Breach::NeverAskedFor, format!("{request_id} of {player}"));
        }
    }

    fn payments(&mut self, books: &Books) {
        for (id, Session { starts, settlements, payments, .. }) in &books.sessions {
            self.unless(starts.len() <= 1 && settlements.len() <= 1, Breach::RecordedTwice, || id.clone());
            self.unless(payments.len() <= 1, Breach::PaidTwice, || id.clone());
            // These clients play every song and Wind Session to its end, so only Bubble can earn nothing.
            let earned = starts.first().is_some_and(|start| start.rewarded)
                && settlements.first().is_some_and(|Settlement { verdict, won_a_level, .. }| {
                    verdict["status"] == "verified"
                        && (verdict["outcome"]["attempts"].is_null() || *won_a_level)
                });
            match (earned, payments.is_empty()) {
                (true, true) => self.add(Breach::LostReward, id),
                (false, false) => self.add(Breach::UnearnedPayment, id),
                _ => {}
            }
        }
        for ((player, level), _) in books.first_clears.iter().filter(|&(_, &times)| times > 1) {
            self.add(Breach::PaidTwice, format!("the first clear of level {level} by {player}"));
        }
    }

    /// Each settlement counts one more play, even a rejected one, as each has an online input.
    fn saves(&mut self, books: &Books) {
        for (player, counts) in &books.saves {
            let counts_up = (1..).zip(counts).all(|(due, &count)| count == Some(due));
            self.unless(counts_up, Breach::LostSave, || format!("{player}'s save counted {counts:?}"));
        }
    }

    /// Every change to a prize must be one that the close or the reversal calls for, and each of those must be made once.
    fn prizes(&mut self, told: &Told, books: &Books) {
        let prize = |place: usize| PRIZES.get(place).copied().unwrap_or(0);
        let mut due = BTreeMap::<String, Vec<i64>>::new();
        for ToldPeriod { id, sessions, reversed } in &told.periods {
            let closes = books.closed_periods.iter().filter(|closed| *closed == id).count();
            self.unless(closes == 1, Breach::WrongPrize, || format!("{id} was closed {closes} times"));
            let score = |session: &String| {
                let verdict = &books.sessions.get(session)?.settlements.first()?.verdict;
                verdict["outcome"]["score"].as_i64().filter(|_| verdict["status"] == "verified")
            };
            let mut ranked = Vec::from_iter(sessions.iter().filter(|session| score(session).is_some()));
            ranked.sort_by_key(|session| std::cmp::Reverse(score(session)));
            for (place, session) in ranked.into_iter().enumerate() {
                let after_reversal = place.checked_sub(1).map_or(0, prize) - prize(place);
                let changes = [prize(place)].into_iter().chain(reversed.as_ref().map(|_| after_reversal));
                due.insert(session.clone(), changes.filter(|&coins| coins != 0).collect());
            }
        }
        for session in due.keys().chain(books.prizes.keys()).collect::<BTreeSet<_>>() {
            let [due, made] =
                [&due, &books.prizes].map(|changes| changes.get(session).cloned().unwrap_or_default());
            self.unless(due == made, Breach::WrongPrize, || {
                format!("{session} was due {due:?}, and got {made:?}")
            });
        }
    }

    fn caps(&mut self, books: &Books) {
        let mut days = BTreeMap::<_, (usize, usize)>::new();
        for start in books.sessions.values().flat_map(|session| &session.starts) {
            let Some(energy_spent) = start.energy_spent else { continue };
            let (rewarded, free) = days.entry((&start.player, start.at / DAY_MS)).or_default();
            *rewarded += usize::from(start.rewarded);
            *free += usize::from(energy_spent == 0);
        }
        for ((player, day), (rewarded, free)) in days {
            self.unless(rewarded <= REWARDED_PLAYS && free <= FREE_PLAYS, Breach::CapExceeded, || {
                format!("{player} had {rewarded} rewarded and {free} free plays on day {day}")
            });
        }
    }

    fn wallets(&mut self, told: &Told, books: &Books) {
        let shown: BTreeMap<_, _> = told.wallets.iter().map(|(player, wallet)| (player, wallet)).collect();
        for player in shown.keys().copied().chain(books.wallets.keys()).collect::<BTreeSet<_>>() {
            let (wallet, sum) = (shown.get(player).copied(), books.wallets.get(player));
            self.unless(wallet == sum, Breach::WalletDiffers, || {
                format!("{player} has {wallet:?}, and their events add up to {sum:?}")
            });
        }
    }
}

fn is_receipt_of(receipt: &str, id: &str, session: &Session, settled: &Settlement) -> bool {
    let (receipt, payment) =
        (serde_json::from_str::<Value>(receipt).unwrap_or_default(), session.payments.first());
    ["status", "reason", "outcome"].iter().all(|field| receipt[field] == settled.verdict[field])
        && receipt["session"] == id
        && receipt["hidden_seed"] == settled.hidden_seed
        && receipt["payment"] == if payment.is_some() { "paid" } else { "none" }
        && Amounts::of(&receipt["reward"]) == payment.cloned().unwrap_or_default()
}
