//! A shard's part of the feed.

use std::time::Duration;

use umpire_calls::{AwaitCommit, Done, FeedCommits, ReadFeed};
use umpire_core::{Code, Refusal};
use umpire_ledger::{Commit, Head, Reader};

use super::handle::{Answer, Shard, Writer};

/// Well within the time that a call over NATS may take.
const LONGEST_WAIT: Duration = Duration::from_secs(1);

pub(crate) fn stale_cursor(shard: u16) -> Refusal {
    Refusal::new(
        Code::StaleCursor,
        format!("the cursor is not in the history of shard {shard}, which may have been restored"),
    )
}

impl Answer for ReadFeed {
    async fn answer(self, shard: &Shard) -> Result<FeedCommits, Refusal> {
        let number = shard.number;
        // As for any read, the turn comes first, so that no `Reader` keeps the stores open while it waits.
        let turn = shard.readers.turn().await?;
        // The feed shows only durable commits. If it waited for this batch's, it would fall behind on a slow disk.
        // With a replica it does wait, as only a commit proves that nobody else has taken over.
        let is_early: fn(&(Reader, Head)) -> bool = if shard.has_replica { |_| false } else { |_| true };
        let look = |writer: &mut Writer<'_>| Ok((writer.ledger().reader(), writer.ledger().head()));
        let (reader, head) = shard.on_writer_early(look, is_early).await?;
        let read = move || {
            let commits = reader
                .commits_after(self.after.unwrap_or(head), self.most_bytes)?
                .ok_or_else(|| stale_cursor(number))?;
            let bytes = commits.iter().map(Commit::bytes).collect::<Vec<_>>().concat();
            Ok(FeedCommits { bytes, erasures: reader.erasures.only_pending(), head })
        };
        turn.run(read).await
    }
}

impl Answer for AwaitCommit {
    async fn answer(self, shard: &Shard) -> Result<Done, Refusal> {
        shard.check()?;
        let mut end = shard.controls.end.subscribe();
        let _ = tokio::time::timeout(LONGEST_WAIT, end.wait_for(|&end| end > self.end)).await;
        Ok(Done {})
    }
}
