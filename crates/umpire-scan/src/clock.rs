//! `impossible_time`: more game time than the clock had room for.
//!
//! Each session was played somewhere between its start and its arrival, perhaps in pieces. If playing whichever
//! is due soonest can't get them all done in time, no order can. So late uploads and open sessions are innocent.

use std::{cmp::Reverse, collections::BinaryHeap};

use bincode::{Decode, Encode};
use umpire_core::{Context, Input, Instant, LAST_INSTANT, SessionId, Signal, SignalName};

use crate::play::Case;

/// For gateways' clocks that disagree, and devices' that run fast.
const MARGIN_MS: i64 = 30_000;
/// A game left running takes no attention, so a wait between inputs counts for at most this.
const LONGEST_WAIT_MS: u32 = 15_000;

/// How much of its player's time a session took, and between which instants.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Encode, Decode)]
pub(crate) struct Demand {
    from: Instant,
    until: Instant,
    needs_ms: i64,
}

impl Demand {
    pub(crate) fn of(context: Option<&Context>, inputs: &[Input], played_ms: u32) -> Option<Self> {
        let from = context?.started_at?.clamp(0, LAST_INSTANT);
        let until = context?.arrived_at?.clamp(from, LAST_INSTANT);
        // Counted by inputs, because the song outlasts a short log with nobody there.
        let (mut active_ms, mut previous) = (0, 0);
        for at in inputs.iter().map(|input| input.at.min(played_ms)) {
            active_ms += i64::from(at.saturating_sub(previous).min(LONGEST_WAIT_MS));
            previous = at;
        }
        // A session that is too quick by itself is the verdict's business.
        Some(Self { from, until, needs_ms: active_ms.min(until - from) })
    }
}

/// Takes sessions in the order they were started.
pub(crate) fn judge(history: &[(SessionId, Demand)]) -> Option<Case> {
    let (mut sessions, mut worst_ms, mut played_ms) = (Vec::new(), 0, 0);
    let mut rest = history;
    while !rest.is_empty() {
        let Spell { length, overrun_ms, crowded_until } = Spell::at_start_of(rest);
        let (spell, later) = rest.split_at(length);
        for (session, demand) in spell.iter().filter(|(_, demand)| Some(demand.until) <= crowded_until) {
            sessions.push(*session);
            played_ms += demand.needs_ms;
        }
        worst_ms = worst_ms.max(overrun_ms);
        rest = later;
    }
    if sessions.is_empty() {
        return None;
    }
    let explanation = format!(
        "These {} sessions hold {} s of play, which overruns the time between their starts and arrivals by {} s \
         in any order, so some were played at once.",
        sessions.len(),
        played_ms / 1_000,
        worst_ms / 1_000
    );
    let figures = [
        ("played_ms", played_ms as f64),
        ("overrun_ms", worst_ms as f64),
        ("threshold_ms", MARGIN_MS as f64),
    ];
    Some((sessions, Signal::new(SignalName::ImpossibleTime, explanation, &figures)))
}

/// Sessions that leave their player no break.
struct Spell {
    length: usize,
    overrun_ms: i64,
    /// The last arrival that was missed by more than the margin.
    crowded_until: Option<Instant>,
}

impl Spell {
    fn at_start_of(history: &[(SessionId, Demand)]) -> Self {
        let mut spell = Self { length: 0, overrun_ms: 0, crowded_until: None };
        let next = |spell: &Self| history.get(spell.length).map(|&(_, demand)| demand);
        let mut now = next(&spell).map_or(0, |demand| demand.from);
        let mut open = BinaryHeap::new();
        loop {
            while let Some(demand) = next(&spell).filter(|demand| demand.from <= now) {
                open.push(Reverse((demand.until, demand.needs_ms)));
                spell.length += 1;
            }
            let Some(Reverse((until, needs_ms))) = open.pop() else { return spell };
            let turn_ms = next(&spell).map_or(needs_ms, |demand| needs_ms.min(demand.from - now));
            now += turn_ms;
            if turn_ms < needs_ms {
                open.push(Reverse((until, needs_ms - turn_ms)));
            } else if now - until > MARGIN_MS {
                spell.overrun_ms = spell.overrun_ms.max(now - until);
                spell.crowded_until = spell.crowded_until.max(Some(until));
            }
        }
    }
}
