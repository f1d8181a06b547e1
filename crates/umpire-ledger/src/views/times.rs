//! The index of times: for each step of the log, when its earliest and its latest events happened.
//!
//! Events are not in order of time, so one with a wild date widens only its own step.

use bincode::{Decode, Encode};
use umpire_core::{Instant, binary};

use super::{cache::load, keys};
use crate::{Error, Head, Span, Store, Stretch};

/// A step is the commits that start within this many bytes of the log.
const STEP_BYTES: u64 = 1 << 20;
/// Times are rounded outwards to this, so that most commits change nothing.
const GRAIN_MS: Instant = 60_000;

#[derive(Clone, Copy, PartialEq, Encode, Decode)]
struct Step {
    /// The chain before its first commit.
    start: Head,
    earliest: Instant,
    latest: Instant,
}

fn key(position: u64) -> Vec<u8> {
    keys::numbered(keys::TIME, position / STEP_BYTES)
}

#[derive(Default)]
pub(super) struct Times {
    /// Of the events of the commit that is being folded.
    earliest_and_latest: Option<(Instant, Instant)>,
    step: Option<Step>,
}

impl Times {
    pub(super) fn note(&mut self, at: Instant) {
        let minute = at - at.rem_euclid(GRAIN_MS);
        let (earliest, latest) = self.earliest_and_latest.unwrap_or((Instant::MAX, Instant::MIN));
        self.earliest_and_latest =
            Some((earliest.min(minute), latest.max(minute.saturating_add(GRAIN_MS - 1))));
    }

    /// Takes in the times noted for the commit that follows `before`, which is durable.
    pub(super) fn committed(&mut self, store: &dyn Store, before: Head) -> Result<(), Error> {
        let Some((earliest, latest)) = self.earliest_and_latest.take() else { return Ok(()) };
        let known = match self.step.filter(|step| step.start.end / STEP_BYTES == before.end / STEP_BYTES) {
            Some(step) => Some(step),
            None => load(store, &key(before.end))?,
        };
        let step = known.map_or(Step { start: before, earliest, latest }, |step| Step {
            earliest: step.earliest.min(earliest),
            latest: step.latest.max(latest),
            ..step
        });
        self.step = Some(step);
        if known == Some(step) { Ok(()) } else { store.write(&key(before.end), Some(&binary::encode(&step))) }
    }
}

/// The steps that may have events within `span`, from the one that holds `position` up to `head`.
pub(crate) fn steps_within(
    store: &dyn Store,
    span: Span,
    position: u64,
    head: Head,
) -> impl Iterator<Item = Result<Stretch, Error>> {
    let decode = |(_, value): crate::Pair| binary::decode::<Step>(&value).map_err(Error::bad_projection);
    let mut steps = store.range(&key(position), &[keys::TIME + 1]).map(move |pair| decode(pair?)).peekable();
    std::iter::from_fn(move || {
        loop {
            let step = match steps.next()? {
                Ok(step) if step.start.end >= head.end => return None,
                Ok(step) => step,
                Err(error) => return Some(Err(error)),
            };
            let next = steps.peek().and_then(|next| next.as_ref().ok()).map(|next| next.start);
            let is_within = span.since.is_none_or(|since| since <= step.latest)
                && span.until.is_none_or(|until| step.earliest < until);
            if is_within {
                return Some(Ok(Stretch {
                    from: step.start,
                    to: next.filter(|next| next.end < head.end).unwrap_or(head),
                }));
            }
        }
    })
}
