//! Scans one play at a time, against what is remembered of its player and of everybody's fingerprints.
//!
//! A session is evidence for a signal only once. So after a finding, or an appeal against one, it takes a whole new
//! stretch of sessions to raise that signal again.

use std::{collections::BTreeMap, io};

use bincode::{Decode, Encode};
use umpire_core::{Catalogue, Instant, PlayerId, SessionId, Signal, SignalName, binary};

use crate::{
    digest::{Digest, Measures},
    echo::{self, Echo, FEWEST_ECHOES, Fingerprint},
    history::History,
    play::{Finding, Key, Play},
};

/// Of each game. That is enough taps for any signal, in the shortest sessions that count.
const SESSIONS_KEPT: usize = 32;
/// Of each signal. Each costs a look-up and a write, and the least few of a session's are as good a sample as any.
const FINGERPRINTS_KEPT: usize = 16;

/// What a watch keeps between plays, and what it asks of the ledger.
pub trait Memory {
    fn get(&self, key: &[u8]) -> io::Result<Option<Vec<u8>>>;

    fn set(&mut self, key: Vec<u8>, value: Vec<u8>);

    /// None if the ledger has no such session.
    fn recorded(&self, session: SessionId) -> io::Result<Option<Recorded>>;
}

/// What the ledger has of a session.
pub struct Recorded {
    pub player: PlayerId,
    /// Every signal that it has been put in the review queue for, whatever was then decided.
    pub flagged: Vec<Signal>,
}

impl Recorded {
    fn flag(&self, name: SignalName) -> Option<&Signal> {
        self.flagged.iter().find(|signal| signal.name == name)
    }
}

/// A session, without its player's id, which must be erasable.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Encode, Decode)]
struct Remembered {
    started_at: Instant,
    session: SessionId,
}

fn recall<T: Decode<()>>(memory: &impl Memory, key: &[u8]) -> io::Result<Option<T>> {
    let decode = |bytes: Vec<u8>| binary::decode(&bytes).map_err(|error| io::Error::other(error.to_string()));
    memory.get(key)?.map(decode).transpose()
}

/// Takes in a play, and returns the findings that it completes. Taking it in again finds nothing more.
pub fn watch(memory: &mut impl Memory, catalogue: &Catalogue, play: &Play) -> io::Result<Vec<Finding>> {
    let Digest { key, measures, fingerprints } =
        Digest::of(catalogue, play).map_err(|refusal| play.unplayable(refusal))?;
    let mut findings = in_history(memory, &key, measures)?;
    for of_one_signal in fingerprints.chunk_by(|(one, _), (next, _)| one == next) {
        findings.extend(in_copies(
            memory,
            &key,
            &of_one_signal[..of_one_signal.len().min(FINGERPRINTS_KEPT)],
        )?);
    }
    Ok(findings)
}

fn in_history(memory: &mut impl Memory, key: &Key, measures: Measures) -> io::Result<Vec<Finding>> {
    let place = [b"p", &blake3::hash(key.player.as_str().as_bytes()).as_bytes()[..16]].concat();
    let mut sessions: BTreeMap<Remembered, Measures> = recall(memory, &place)?.unwrap_or_default();
    let game = measures.game.clone();
    sessions.entry(Remembered { started_at: key.started_at, session: key.session }).or_insert(measures);

    let mut findings = Vec::new();
    let history =
        History { sessions: sessions.iter().map(|(one, measures)| (one.session, measures)).collect() };
    for (evidence, signal) in history.cases() {
        // A person's scan, or another process before this one took over, may have raised it already.
        let mut raised = Vec::new();
        let mut is_same_finding = true;
        for &session in &evidence {
            let recorded = memory.recorded(session)?;
            let flag = recorded.as_ref().and_then(|recorded| recorded.flag(signal.name));
            is_same_finding &= recorded.is_some() && flag.is_none_or(|flag| *flag == signal);
            raised.extend((recorded.is_none() || flag.is_some()).then_some(session));
        }
        // If only some have this very signal, their queueing was interrupted.
        let is_due = is_same_finding && raised.len() < evidence.len();
        let spent = if is_due { &evidence } else { &raised };
        let spent = sessions.iter_mut().filter(|(one, _)| spent.contains(&one.session));
        spent.for_each(|(_, measures)| measures.spend(signal.name));
        findings.extend(is_due.then(|| Finding { player: key.player.clone(), sessions: evidence, signal }));
    }

    let mut excess =
        sessions.values().filter(|measures| measures.game == game).count().saturating_sub(SESSIONS_KEPT);
    sessions.retain(|_, measures| {
        let is_dropped = excess > 0 && measures.game == game;
        excess -= usize::from(is_dropped);
        !is_dropped
    });
    memory.set(place, binary::encode(&sessions));
    Ok(findings)
}

/// Takes the fingerprints of one signal.
fn in_copies(memory: &mut impl Memory, key: &Key, fingerprints: &[Fingerprint]) -> io::Result<Vec<Finding>> {
    let this = Remembered { started_at: key.started_at, session: key.session };
    let mut matches = BTreeMap::<Remembered, u32>::new();
    for fingerprint in fingerprints {
        let place = [b"f".as_slice(), &binary::encode(fingerprint)].concat();
        let first = recall(memory, &place)?.unwrap_or(this);
        // Written again, so that what is still being copied is not forgotten.
        memory.set(place, binary::encode(&first));
        if first != this {
            *matches.entry(first).or_default() += 1;
        }
    }
    let count: u32 = matches.values().sum();
    let most_alike = matches.into_iter().max_by_key(|&(_, shared)| shared).filter(|_| count >= FEWEST_ECHOES);
    let (Some((other, shared)), Some(&(name, _))) = (most_alike, fingerprints.first()) else {
        return Ok(Vec::new());
    };
    let (Some(ours), Some(theirs)) = (memory.recorded(this.session)?, memory.recorded(other.session)?) else {
        return Ok(Vec::new());
    };
    let sides = [((this, &ours), (other, &theirs), count), ((other, &theirs), (this, &ours), shared)];
    let judge =
        |((one, own), (other, others), count): ((Remembered, &Recorded), (Remembered, &Recorded), u32)| {
            let echo =
                Echo { name, is_later: other > one, session: other.session, player: others.player.clone() };
            let (sessions, signal) = echo::judge(name, &[(one.session, echo, count)])?;
            own.flag(name).is_none().then(|| Finding { player: own.player.clone(), sessions, signal })
        };
    Ok(sides.into_iter().filter_map(judge).collect())
}
