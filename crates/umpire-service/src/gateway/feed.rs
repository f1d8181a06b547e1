//! The feed: every shard's committed events, under one cursor.

use std::time::Duration;

use base64::{Engine, engine::general_purpose::URL_SAFE_NO_PAD};
use futures_util::future::{join_all, select_all, try_join_all};
use tokio::time::Instant;
use umpire_economy::Event;
use umpire_ledger::{Commit, FeedCursor, Head};
use umpire_protocol::{Code, Refusal};

use super::{
    reply::{Handled, json},
    request::Admitted,
};
use crate::{
    backend::{FeedPage, FeedQuery, ShardEvent},
    calls::{AwaitCommit, FeedCommits, ReadFeed},
    router::Router,
    system::random,
};

const LONGEST_WAIT_SECONDS: u32 = 30;
const SHARDS_AT_ONCE: usize = 8;
/// An answer ends with the shards that take it past this.
const ENOUGH_ITEMS: usize = 2_000;
/// How long to leave a shard that is down before asking it again.
const RETRY_AFTER: Duration = Duration::from_millis(250);

struct Reading<'a> {
    router: &'a Router,
    /// How far each shard has been read.
    points: Vec<Head>,
    /// Empty for every kind.
    kinds: Vec<&'static str>,
    items: Vec<ShardEvent>,
}

/// What one pass over the shards found, beside events.
#[derive(Default)]
struct Pass {
    is_behind: bool,
    /// Why a shard couldn't be read. Its point stays where it is.
    outage: Option<Refusal>,
}

pub(super) async fn read(request: Admitted) -> Handled {
    let FeedQuery { cursor, wait, kind } = request.query()?;
    let router = &*request.gateway.router;
    let kinds = kind.iter().flat_map(|kinds| kinds.split(',')).map(|kind| Event::kind_named(kind.trim()));
    let kinds =
        kinds.collect::<Result<_, _>>().map_err(|unknown| Refusal::malformed(format!("kind: {unknown}")))?;
    let deadline = Instant::now() + Duration::from_secs(wait.unwrap_or(0).min(LONGEST_WAIT_SECONDS).into());
    let mut reading =
        Reading { router, points: points_at(router, cursor.as_deref()).await?, kinds, items: Vec::new() };
    let mut stop = request.gateway.stop.clone();
    // With a filter, it may have to read far to find an event. It gives what it has passed so far, in the end.
    let give_up = deadline.max(Instant::now() + Duration::from_secs(LONGEST_WAIT_SECONDS.into()));
    loop {
        let Pass { is_behind, outage } = reading.pass().await?;
        if !reading.items.is_empty() || is_behind && (Instant::now() > give_up || *stop.borrow()) {
            break;
        }
        if is_behind {
            continue;
        }
        tokio::select! {
            biased;
            () = tokio::time::sleep_until(deadline) => {}
            _ = stop.wait_for(|&stop| stop) => {}
            () = reading.next_commit(), if Instant::now() < deadline => continue,
        }
        // An empty answer says that the reader has everything.
        outage.map_or(Ok(()), Err)?;
        break;
    }
    // The reader may have been revoked while it waited.
    request.gateway.revocations.check(&request.caller, router).await?;
    json(&FeedPage {
        items: reading.items,
        next: URL_SAFE_NO_PAD.encode(FeedCursor(reading.points).to_bytes()),
    })
}

async fn points_at(router: &Router, cursor: Option<&str>) -> Result<Vec<Head>, Refusal> {
    let shards = 0..router.identity.shards;
    let points: Vec<Head> = match cursor {
        None => shards.map(|shard| Head::genesis(&router.identity, shard)).collect(),
        Some("now") => {
            let end = async |shard| router.ask(shard, ReadFeed { after: None }).await.map(|read| read.head);
            try_join_all(shards.map(end)).await?
        }
        Some(text) => {
            let cursor = URL_SAFE_NO_PAD.decode(text).ok().and_then(|bytes| FeedCursor::read(&bytes));
            cursor.ok_or_else(|| Refusal::malformed("cursor: it is not one that the feed gave out"))?.0
        }
    };
    if points.len() != usize::from(router.identity.shards) {
        let problem = format!(
            "the cursor is of a ledger with {} shards, as before a restore to other shards",
            points.len()
        );
        return Err(Refusal::new(Code::StaleCursor, problem));
    }
    Ok(points)
}

impl Reading<'_> {
    /// Reads a page of each shard, until there is enough to answer with.
    async fn pass(&mut self) -> Result<Pass, Refusal> {
        let mut shards: Vec<u16> = (0..self.router.identity.shards).collect();
        // So that one shard's backlog doesn't hold up the others.
        let first = usize::from(u16::from_le_bytes(random())) % shards.len();
        shards.rotate_left(first);
        let mut pass = Pass::default();
        for some in shards.chunks(SHARDS_AT_ONCE) {
            let ask = |&shard: &u16| {
                self.router.ask(shard, ReadFeed { after: Some(self.points[usize::from(shard)]) })
            };
            for (&shard, reply) in some.iter().zip(join_all(some.iter().map(ask)).await) {
                match reply {
                    Ok(commits) => pass.is_behind |= self.take(shard, commits)?,
                    Err(refusal) if refusal.code == Code::Unavailable => pass.outage = Some(refusal),
                    Err(refusal) => return Err(refusal),
                }
                tokio::task::yield_now().await;
            }
            if self.items.len() >= ENOUGH_ITEMS {
                break;
            }
        }
        Ok(pass)
    }

    /// Takes in a shard's commits. Returns whether it has more.
    fn take(
        &mut self,
        shard: u16,
        FeedCommits { bytes, erasures, head }: FeedCommits,
    ) -> Result<bool, Refusal> {
        let unreadable = |error| Refusal::unavailable(format!("shard {shard}: {error}"));
        let point = &mut self.points[usize::from(shard)];
        for commit in Commit::parse_all(&bytes).map_err(unreadable)? {
            for mut record in point.follow(&commit).map_err(unreadable)? {
                if self.kinds.is_empty() || self.kinds.contains(&record.event.kind()) {
                    erasures.apply(&mut record);
                    self.items.push(ShardEvent { shard, record });
                }
            }
        }
        Ok(*point != head)
    }

    /// Returns when some shard may have more.
    async fn next_commit(&self) {
        let wait = async |(shard, point): (u16, &Head)| {
            if self.router.ask(shard, AwaitCommit { end: point.end }).await.is_err() {
                tokio::time::sleep(RETRY_AFTER).await;
            }
        };
        select_all((0..).zip(&self.points).map(|point| Box::pin(wait(point)))).await;
    }
}
