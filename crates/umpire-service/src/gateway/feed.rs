//! The feed: every shard's committed events, under one cursor.

use std::{collections::BTreeMap, time::Duration};

use base64::{Engine, engine::general_purpose::URL_SAFE_NO_PAD};
use futures_util::future::{join_all, select_all, try_join_all};
use serde::Serialize;
use serde_json::value::{RawValue, to_raw_value};
use tokio::{sync::Semaphore, time::Instant};
use umpire_api::{FeedQuery, ShardEvent};
use umpire_calls::{AwaitCommit, FeedCommits, ReadFeed};
use umpire_core::{Code, Refusal};
use umpire_economy::Event;
use umpire_ledger::{Commit, CommitPart, FeedCursor, Head};

use super::{
    reply::{Handled, json},
    request::Admitted,
};
use crate::{
    cluster::router::Router,
    host::{idle_threads, system::random},
    shard::stale_cursor,
};

const LONGEST_WAIT_SECONDS: u32 = 30;
const SHARDS_AT_ONCE: usize = 8;
/// An answer ends with the event that takes it past this.
const PAGE_BYTES: usize = 256 << 10;
/// What to ask of each shard, if no kind is left out. It comes to about a page as JSON.
const COMMIT_BYTES: usize = PAGE_BYTES / 4;
const FEW_BYTES: usize = 8 << 10;
/// How many pages are made at once at normal priority, for all readers together.
const MOST_PROMPT_PAGES: usize = 4;
/// How long to leave a shard that is down before asking it again.
const RETRY_AFTER: Duration = Duration::from_millis(250);

/// Limits the processor time that readers take from players. A reader that finds every prompt turn taken queues for
/// the one other turn, whose work runs only on a core that is idle.
pub(super) struct FeedTurns {
    prompt: Semaphore,
    when_idle: Semaphore,
}

impl Default for FeedTurns {
    fn default() -> Self {
        Self { prompt: Semaphore::new(MOST_PROMPT_PAGES), when_idle: Semaphore::new(1) }
    }
}

struct Reading<'a> {
    router: &'a Router,
    page: Page,
}

/// An answer, as far as it has been filled.
#[derive(Default)]
struct Page {
    cursor: FeedCursor,
    /// Empty for every kind.
    kinds: Vec<&'static str>,
    items: Vec<Box<RawValue>>,
    bytes: usize,
}

/// A [`FeedPage`](umpire_api::FeedPage) whose events are already JSON.
#[derive(Serialize)]
struct EncodedPage {
    items: Vec<Box<RawValue>>,
    next: String,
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
    let cursor = read_cursor(router, cursor.as_deref()).await?;
    let mut reading = Reading { router, page: Page { cursor, kinds, ..Page::default() } };
    let mut stop = request.gateway.stop.clone();
    // With a filter, it may have to read far to find an event. It gives what it has passed so far, in the end.
    let give_up = deadline.max(Instant::now() + Duration::from_secs(LONGEST_WAIT_SECONDS.into()));
    loop {
        let Pass { is_behind, outage } = reading.pass(&request.gateway.feed_turns).await?;
        if !reading.page.items.is_empty() || is_behind && (Instant::now() > give_up || *stop.borrow()) {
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
    let Page { items, cursor, .. } = reading.page;
    json(&EncodedPage { items, next: URL_SAFE_NO_PAD.encode(cursor.to_bytes()) })
}

async fn read_cursor(router: &Router, text: Option<&str>) -> Result<FeedCursor, Refusal> {
    let shards = 0..router.identity.shards;
    let at = |points| FeedCursor { points, parts: BTreeMap::new() };
    let cursor = match text {
        None => at(shards.map(|shard| Head::genesis(&router.identity, shard)).collect()),
        Some("now") => {
            let end = async |shard| {
                router.ask(shard, ReadFeed { after: None, most_bytes: None }).await.map(|read| read.head)
            };
            at(try_join_all(shards.map(end)).await?)
        }
        Some(text) => {
            let cursor = URL_SAFE_NO_PAD.decode(text).ok().and_then(|bytes| FeedCursor::read(&bytes));
            cursor.ok_or_else(|| Refusal::malformed("cursor: it is not one that the feed gave out"))?
        }
    };
    if cursor.points.len() != usize::from(router.identity.shards) {
        let problem = format!(
            "the cursor is of a ledger with {} shards, as before a restore to other shards",
            cursor.points.len()
        );
        return Err(Refusal::new(Code::StaleCursor, problem));
    }
    Ok(cursor)
}

fn check_of(commit: &Commit) -> [u8; 8] {
    *commit.head().hash.first_chunk().expect("a hash is longer")
}

impl Reading<'_> {
    /// Reads a page of each shard, until there is enough to answer with.
    async fn pass(&mut self, turns: &FeedTurns) -> Result<Pass, Refusal> {
        let (_turn, is_prompt) = match turns.prompt.try_acquire() {
            Ok(turn) => (turn, true),
            Err(_) => (turns.when_idle.acquire().await.expect("it is never closed"), false),
        };
        let mut shards: Vec<u16> = (0..self.router.identity.shards).collect();
        // So that one shard's backlog doesn't hold up the others.
        let first = usize::from(u16::from_le_bytes(random())) % shards.len();
        shards.rotate_left(first);
        let mut pass = Pass::default();
        let most_bytes = self.page.kinds.is_empty().then_some(COMMIT_BYTES);
        // One shard with a backlog fills the page, so the first is asked alone.
        let (first, rest) = shards.split_at(1);
        for some in [first].into_iter().chain(rest.chunks(SHARDS_AT_ONCE)) {
            let ask = |&shard: &u16| {
                self.router.ask(
                    shard,
                    ReadFeed { after: Some(self.page.cursor.points[usize::from(shard)]), most_bytes },
                )
            };
            for (&shard, reply) in some.iter().zip(join_all(some.iter().map(ask)).await) {
                match reply {
                    Ok(_) if self.page.is_full() => {}
                    Ok(commits) => pass.is_behind |= self.take(shard, commits, is_prompt).await?,
                    Err(refusal) if refusal.code == Code::Unavailable => pass.outage = Some(refusal),
                    Err(refusal) => return Err(refusal),
                }
                tokio::task::yield_now().await;
            }
            if self.page.is_full() {
                break;
            }
        }
        Ok(pass)
    }

    /// Adds a shard's commits to the page. Many are added on another thread, as players' requests wait on this one.
    async fn take(&mut self, shard: u16, commits: FeedCommits, is_prompt: bool) -> Result<bool, Refusal> {
        if commits.bytes.len() < FEW_BYTES {
            return self.page.take(shard, commits);
        }
        let mut page = std::mem::take(&mut self.page);
        let job = move || (page.take(shard, commits), page);
        let done = if is_prompt { tokio::task::spawn_blocking(job) } else { idle_threads::spawn(job) };
        let (has_more, page) = done.await.map_err(|_| Refusal::unavailable("the read was interrupted"))?;
        self.page = page;
        has_more
    }

    /// Returns when some shard may have more.
    async fn next_commit(&self) {
        let wait = async |(shard, point): (u16, &Head)| {
            if self.router.ask(shard, AwaitCommit { end: point.end }).await.is_err() {
                tokio::time::sleep(RETRY_AFTER).await;
            }
        };
        select_all((0..).zip(&self.page.cursor.points).map(|point| Box::pin(wait(point)))).await;
    }
}

impl Page {
    fn is_full(&self) -> bool {
        self.bytes >= PAGE_BYTES
    }

    /// Takes in a shard's commits. Returns whether it has more.
    fn take(
        &mut self,
        shard: u16,
        FeedCommits { bytes, erasures, head }: FeedCommits,
    ) -> Result<bool, Refusal> {
        let unreadable = |error| Refusal::unavailable(format!("shard {shard}: {error}"));
        let commits = Commit::parse_all(&bytes).map_err(unreadable)?;
        let mut taken = 0;
        if let Some(part) = self.cursor.parts.remove(&shard) {
            if commits.first().map(check_of) != Some(part.check) {
                return Err(stale_cursor(shard));
            }
            taken = part.events;
        }
        let point = &mut self.cursor.points[usize::from(shard)];
        for commit in commits {
            let mut after = *point;
            let records = (0..).zip(after.follow(&commit).map_err(unreadable)?);
            for (index, mut record) in records.skip(std::mem::take(&mut taken) as usize) {
                if self.bytes >= PAGE_BYTES {
                    let part = CommitPart { events: index, check: check_of(&commit) };
                    self.cursor.parts.extend((index > 0).then_some((shard, part)));
                    return Ok(true);
                }
                if self.kinds.is_empty() || self.kinds.contains(&record.event.kind()) {
                    erasures.apply(&mut record);
                    let item = to_raw_value(&ShardEvent { shard, record });
                    let item = item.map_err(|error| {
                        Refusal::unavailable(format!("an event can't be written: {error}"))
                    })?;
                    self.bytes += item.get().len();
                    self.items.push(item);
                }
            }
            *point = after;
        }
        Ok(*point != head)
    }
}
