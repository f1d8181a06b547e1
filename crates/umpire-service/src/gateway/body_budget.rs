//! Bounds the bytes of the bodies in hand: in all, and for each caller, so that one can't crowd out the rest.

use std::sync::{Arc, Mutex};

use axum::{body::Body, response::Response};
use bytes::Bytes;
use umpire_core::{Code, PlayerId, Refusal};

use crate::host::system::lock;

/// A body's first bytes take no room, so an ordinary replay always gets in. Connections bound those.
pub(super) const FREE_BYTES: usize = 16 << 10;
const CALLER_BYTES: usize = 4 << 20;
const ALL_BYTES: usize = 48 << 20;

#[derive(Default)]
struct Held {
    all: usize,
    by_caller: foldhash::HashMap<PlayerId, usize>,
}

#[derive(Clone, Default)]
pub(super) struct BodyBudget(Arc<Mutex<Held>>);

/// One body's share, given back when this is dropped.
pub(super) struct Share {
    room: BodyBudget,
    caller: PlayerId,
    bytes: usize,
}

impl BodyBudget {
    pub(super) fn share(&self, caller: &PlayerId) -> Share {
        Share { room: self.clone(), caller: caller.clone(), bytes: 0 }
    }
}

impl Share {
    /// Makes room for the body to reach this length.
    pub(super) fn grow_to(&mut self, length: usize) -> Result<(), Refusal> {
        let more = length.saturating_sub(FREE_BYTES + self.bytes);
        if more == 0 {
            return Ok(());
        }
        let mut held = lock(&self.room.0);
        if held.by_caller.get(&self.caller).is_some_and(|bytes| bytes + more > CALLER_BYTES) {
            let detail = "this caller is sending too many large bodies at once";
            return Err(Refusal::new(Code::RateLimited, detail).retry_after(1_000));
        }
        if held.all > 0 && held.all + more > ALL_BYTES {
            return Err(Refusal::unavailable("this gateway is overloaded"));
        }
        held.all += more;
        *held.by_caller.entry(self.caller.clone()).or_default() += more;
        self.bytes += more;
        Ok(())
    }

    /// Counts an answer until its last byte has gone to the connection, which a reader who stalls may put off.
    pub(super) async fn hold_until_sent(mut self, response: Response) -> Result<Response, Refusal> {
        let (head, body) = response.into_parts();
        let bytes = axum::body::to_bytes(body, usize::MAX)
            .await
            .map_err(|error| Refusal::unavailable(error.to_string()))?;
        self.grow_to(bytes.len())
            .map_err(|_| Refusal::unavailable("too many long answers are waiting to be read"))?;
        Ok(Response::from_parts(head, Body::from(Bytes::from_owner(Counted { bytes, _share: self }))))
    }
}

struct Counted {
    bytes: Bytes,
    _share: Share,
}

impl AsRef<[u8]> for Counted {
    fn as_ref(&self) -> &[u8] {
        &self.bytes
    }
}

impl Drop for Share {
    fn drop(&mut self) {
        if self.bytes > 0 {
            let mut held = lock(&self.room.0);
            held.all -= self.bytes;
            let left = held.by_caller.remove(&self.caller).map_or(0, |bytes| bytes - self.bytes);
            held.by_caller.extend((left > 0).then(|| (self.caller.clone(), left)));
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn take(room: &BodyBudget, caller: &str, length: usize) -> Result<Share, Code> {
        let mut share = room.share(&caller.parse().unwrap());
        share.grow_to(length).map_err(|refusal| refusal.code).and(Ok(share))
    }

    #[test]
    fn one_caller_cannot_crowd_out_another() {
        let room = BodyBudget::default();
        let held: Vec<_> = (0..4).map(|_| take(&room, "greedy", 1 << 20).unwrap()).collect();
        assert_eq!(take(&room, "greedy", 1 << 20).err(), Some(Code::RateLimited));
        assert!(take(&room, "honest", 1 << 20).is_ok());
        drop(held);
        assert!(take(&room, "greedy", 1 << 20).is_ok());
        assert!(lock(&room.0).by_caller.is_empty());
    }

    #[test]
    fn a_full_room_still_takes_an_ordinary_replay() {
        let room = BodyBudget::default();
        let _held: Vec<_> =
            (0..48).map(|n| take(&room, &n.to_string(), FREE_BYTES + (1 << 20)).unwrap()).collect();
        assert_eq!(take(&room, "honest", FREE_BYTES + 1).err(), Some(Code::Unavailable));
        assert!(take(&room, "honest", FREE_BYTES).is_ok());
    }
}
