//! The index of times: for each step of the log, when its earliest and its latest events happened, and what they did to
//! the wallets.
//!
//! Events are not in order of time, so one with a wild date widens only its own step.

use std::collections::BTreeMap;

use bincode::{Decode, Encode};
use umpire_core::{Instant, binary};

use super::{cache::load, keys};
use crate::{Error, Head, Reader, Record, Span, Store, Stretch};

/// A step is the commits that start within this many bytes of the log.
const STEP_BYTES: u64 = 1 << 20;
/// Times are rounded outwards to this, so that most commits change nothing.
const GRAIN_MS: Instant = 60_000;

/// By currency, what some events added to all wallets together.
type Sums = BTreeMap<String, i128>;

#[derive(Clone, PartialEq, Encode, Decode)]
struct Step {
    /// The chain before its first commit.
    start: Head,
    earliest: Instant,
    latest: Instant,
    sums: Sums,
    /// The end of the last commit that added to the sums, so that folding one again adds nothing.
    summed_to: u64,
}

fn add(sums: &mut Sums, currency: &str, amount: i128) {
    match sums.get_mut(currency) {
        Some(sum) => *sum += amount,
        None => drop(sums.insert(currency.to_owned(), amount)),
    }
}

fn key(position: u64) -> Vec<u8> {
    keys::numbered(keys::TIME, position / STEP_BYTES)
}

#[derive(Default)]
pub(super) struct Times {
    /// Of the events of the commit that is being folded.
    earliest_and_latest: Option<(Instant, Instant)>,
    sums: Sums,
    step: Option<Step>,
}

impl Times {
    pub(super) fn note(&mut self, Record { at, event, .. }: &Record) {
        for (currency, amount) in event.wallet_change().into_iter().flat_map(|change| change.entries()) {
            add(&mut self.sums, currency, amount.into());
        }
        let minute = at - at.rem_euclid(GRAIN_MS);
        let (earliest, latest) = self.earliest_and_latest.unwrap_or((Instant::MAX, Instant::MIN));
        self.earliest_and_latest =
            Some((earliest.min(minute), latest.max(minute.saturating_add(GRAIN_MS - 1))));
    }

    /// Takes in what was noted for the durable commit between these two points.
    pub(super) fn committed(&mut self, store: &dyn Store, before: Head, after: Head) -> Result<(), Error> {
        let Some((earliest, latest)) = self.earliest_and_latest.take() else { return Ok(()) };
        let known =
            match self.step.take().filter(|step| step.start.end / STEP_BYTES == before.end / STEP_BYTES) {
                Some(step) => Some(step),
                None => load(store, &key(before.end))?,
            };
        let new = || Step { start: before, earliest, latest, sums: Sums::new(), summed_to: 0 };
        let step = self.step.insert(known.clone().unwrap_or_else(new));
        step.earliest = step.earliest.min(earliest);
        step.latest = step.latest.max(latest);
        let sums = std::mem::take(&mut self.sums);
        if !sums.is_empty() && step.summed_to < after.end {
            step.summed_to = after.end;
            sums.iter().for_each(|(currency, &amount)| add(&mut step.sums, currency, amount));
        }
        if known.as_ref() == Some(step) {
            Ok(())
        } else {
            store.write(&key(before.end), Some(&binary::encode(step)))
        }
    }
}

/// Each step and its part of the chain, from the one that holds `position` up to `head`.
fn steps(
    store: &dyn Store,
    position: u64,
    head: Head,
) -> impl Iterator<Item = Result<(Step, Stretch), Error>> {
    let decode = |(_, value): crate::Pair| binary::decode::<Step>(&value).map_err(Error::bad_projection);
    let mut steps = store.range(&key(position), &[keys::TIME + 1]).map(move |pair| decode(pair?)).peekable();
    std::iter::from_fn(move || match steps.next()? {
        Ok(step) if step.start.end >= head.end => None,
        Ok(step) => {
            let next = steps.peek().and_then(|next| next.as_ref().ok()).map(|next| next.start);
            let stretch =
                Stretch { from: step.start, to: next.filter(|next| next.end < head.end).unwrap_or(head) };
            Some(Ok((step, stretch)))
        }
        Err(error) => Some(Err(error)),
    })
}

impl Step {
    fn ends_before(&self, span: Span) -> bool {
        span.since.is_some_and(|since| self.latest < since)
    }

    fn overlaps(&self, span: Span) -> bool {
        !self.ends_before(span) && span.until.is_none_or(|until| self.earliest < until)
    }
}

/// The steps that may have events within `span`, from the one that holds `position` up to `head`.
pub(crate) fn steps_within(
    store: &dyn Store,
    span: Span,
    position: u64,
    head: Head,
) -> impl Iterator<Item = Result<Stretch, Error>> {
    steps(store, position, head).filter_map(move |step| {
        step.map(|(step, stretch)| step.overlaps(span).then_some(stretch)).transpose()
    })
}

impl Reader {
    /// The parts of the log that may have events within `span`, in order, and the sums of the parts that end before it.
    pub fn outline(&self, span: Span) -> Result<(Vec<Stretch>, Sums), Error> {
        let mut stretches = Vec::<Stretch>::new();
        let mut earlier = Sums::new();
        for step in steps(&*self.views, 0, self.head) {
            let (step, stretch) = step?;
            if step.ends_before(span) {
                step.sums.iter().for_each(|(currency, &amount)| add(&mut earlier, currency, amount));
            } else if step.overlaps(span) {
                match stretches.last_mut() {
                    Some(last) if last.to == stretch.from => last.to = stretch.to,
                    _ => stretches.push(stretch),
                }
            }
        }
        Ok((stretches, earlier))
    }
}
