//! Puts the shards' parts of a table together. If any shard can't answer, neither can this, so no rank is ever a guess.

use futures_util::future::try_join_all;
use umpire_calls::{GetNames, ReadTable};
use umpire_core::{Instant, Refusal};
use umpire_economy::boards::{Score, Table};
use umpire_ledger::boards::{Found, Lookup, PlayerKey, Row, Window};

use super::Boards;

/// Rows are found first and ranked second. If one changes in between, it is ranked again, up to this many times.
const MOST_TRIES: usize = 16;

/// Which rows make a page.
#[derive(Clone, Copy)]
pub(crate) enum Position {
    Top,
    After(Score),
    Before(Score),
    /// Around the viewer's own row, or else the top.
    Around,
}

pub(crate) struct Query {
    pub(crate) table: Table,
    pub(crate) now: Instant,
    pub(crate) viewer: Option<PlayerKey>,
    /// If given, only these players are listed.
    pub(crate) friends: Option<Vec<PlayerKey>>,
    pub(crate) position: Position,
    pub(crate) limit: usize,
}

/// A row, with its rank on the whole table.
pub(crate) type Ranked = (u64, Row);

pub(crate) struct Ranks {
    pub(crate) total: u64,
    pub(crate) items: Vec<Ranked>,
    pub(crate) viewer: Option<Ranked>,
    /// Whether the list has more before these, and after them.
    pub(crate) has_more: (bool, bool),
}

impl Query {
    /// The rows to ask each shard for. A page around the viewer is first taken to be far from both ends.
    fn window(&self, viewer: Option<&Row>, is_near_end: bool) -> Window {
        let side = if is_near_end { self.limit } else { self.limit / 2 + 1 };
        let (anchor, before, after) = match (self.position, viewer) {
            _ if self.friends.is_some() => (None, 0, 0),
            (Position::Around, Some(viewer)) => (Some(viewer.score), side - 1, side),
            (Position::Top | Position::Around, _) => (None, 0, self.limit),
            (Position::After(last), _) => (Some(last), 0, self.limit + 1),
            (Position::Before(first), _) => (Some(first), self.limit, 0),
        };
        Window { anchor, before, after }
    }

    /// The page's place in some rows, which are in order.
    fn page_in(&self, rows: &[Ranked], viewer: Option<&Row>) -> std::ops::Range<usize> {
        let start = match (self.position, viewer) {
            (Position::Around, Some(viewer)) => {
                let own = rows.partition_point(|(_, row)| row.score < viewer.score);
                own.saturating_sub((self.limit - 1) / 2).min(rows.len().saturating_sub(self.limit))
            }
            (Position::Top | Position::Around, _) => 0,
            (Position::After(last), _) => rows.partition_point(|(_, row)| row.score <= last),
            (Position::Before(first), _) => {
                let end = rows.partition_point(|(_, row)| row.score < first);
                return end.saturating_sub(self.limit)..end;
            }
        };
        start..rows.len().min(start + self.limit)
    }
}

/// Every shard's window as one. Only as far from the anchor as each shard was asked to go is it sure to have no gap.
fn merge(parts: &[Found], Window { anchor, before, after }: Window) -> Vec<Ranked> {
    let mut rows = Vec::from_iter(parts.iter().flat_map(|part| &part.window));
    rows.sort_unstable();
    let better = rows.partition_point(|row| anchor.is_some_and(|anchor| row.score < anchor));
    let first = better.saturating_sub(before);
    let first_rank = parts.iter().map(|part| part.before_anchor).sum::<u64>() + 1 - (better - first) as u64;
    (first_rank..).zip(rows[first..rows.len().min(better + after)].iter().map(|&&row| row)).collect()
}

impl Boards {
    pub(crate) async fn ranks(&self, query: &Query) -> Result<Ranks, Refusal> {
        let Query { table, now, viewer, friends, .. } = query;
        let mut players = Vec::from_iter(viewer.iter().chain(friends.iter().flatten()).copied());
        players.sort_unstable_by_key(|player| (self.shard_of(player.slot()), *player));
        players.dedup();
        let read = |lookup| ReadTable { table: table.clone(), now: *now, lookup };
        let by_shard = players.chunk_by(|a, b| self.shard_of(a.slot()) == self.shard_of(b.slot()));
        let finding = by_shard.map(|players| {
            self.router
                .ask_slot(players[0].slot(), read(Lookup { players: players.to_vec(), ..Lookup::default() }))
        });
        let mut rows =
            Vec::from_iter(try_join_all(finding).await?.into_iter().flat_map(|part| part.found.players));

        let mut is_near_end = false;
        for _ in 0..MOST_TRIES {
            let own = rows.iter().find(|row| Some(row.player) == *viewer).copied();
            let window = query.window(own.as_ref(), is_near_end);
            // The window already tells the rank of its anchor.
            let is_anchor = |row: &Row| Some(row.score) == window.anchor;
            let scores = Vec::from_iter(rows.iter().filter(|row| !is_anchor(row)).map(|row| row.score));
            let lookup = |shard| {
                let players = players.iter().filter(|player| self.shard_of(player.slot()) == shard);
                read(Lookup { players: players.copied().collect(), scores: scores.clone(), window })
            };
            let parts = Vec::from_iter(self.ask_all(lookup).await?.into_iter().map(|part| part.found));
            let latest = Vec::from_iter(parts.iter().flat_map(|part| part.players.iter().copied()));
            if latest != rows {
                rows = latest;
                continue;
            }

            let total = parts.iter().map(|part| part.total).sum();
            let mut others = 0..;
            let mut rank_of = |row: &Row| {
                let index = (!is_anchor(row)).then(|| others.next()).flatten();
                1 + parts
                    .iter()
                    .map(|part| index.map_or(part.before_anchor, |index| part.better[index]))
                    .sum::<u64>()
            };
            let mut listed = Vec::from_iter(rows.iter().map(|row| (rank_of(row), *row)));
            let viewer = listed.iter().find(|(_, row)| Some(row.player) == *viewer).copied();
            match friends {
                Some(friends) => listed.retain(|(_, row)| friends.contains(&row.player)),
                None => listed = merge(&parts, window),
            }
            listed.sort_unstable();
            let page = query.page_in(&listed, own.as_ref());
            let is_short = friends.is_none() && page.len() < query.limit.min(total as usize);
            if is_short
                && matches!(query.position, Position::Around)
                && !std::mem::replace(&mut is_near_end, true)
            {
                continue;
            }
            let items = listed[page.clone()].to_vec();
            let has_more = match friends {
                Some(_) => (page.start > 0, page.end < listed.len()),
                None => (
                    items.first().is_some_and(|&(rank, _)| rank > 1),
                    items.last().is_some_and(|&(rank, _)| rank < total),
                ),
            };
            return Ok(Ranks { total, items, viewer, has_more });
        }
        Err(Refusal::unavailable("these players' scores keep changing"))
    }

    /// The name of each player, or None for one who is hidden.
    pub(crate) async fn names(
        &self,
        players: &[PlayerKey],
        now: Instant,
    ) -> Result<Vec<Option<String>>, Refusal> {
        let home = |player: &PlayerKey| self.shard_of(player.slot());
        let mut shards = Vec::from_iter(players.iter().map(home));
        shards.sort_unstable();
        shards.dedup();
        let ask = |&shard: &u16| {
            let players = players.iter().filter(|player| home(player) == shard).copied().collect();
            self.router.ask(shard, GetNames { players, now })
        };
        let replies = try_join_all(shards.iter().map(ask)).await?;
        let mut names = Vec::from_iter(replies.into_iter().map(|reply| reply.names.into_iter()));
        let next = |player| names[shards.partition_point(|&shard| shard < home(player))].next().flatten();
        Ok(players.iter().map(next).collect())
    }
}
