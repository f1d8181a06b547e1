//! The routes of leaderboards.

use std::{collections::HashMap, time::Duration};

use base64::{Engine, prelude::BASE64_URL_SAFE_NO_PAD};
use bincode::{Decode, Encode};
use futures_util::future::try_join_all;
use umpire_api::{
    Board, BoardEntry, BoardPage, BoardQuery, BoardReplay, CloseAnswer, CloseRequest, FactValues,
    MOST_ENTRIES_IN_PAGE, PeriodState, Role,
};
use umpire_calls::{
    EntryEvents, FindPeriod, GetRows, ListBoards,
    boards::{FoundPeriod, Which},
};
use umpire_core::{Code, PlayerId, Refusal, SessionId, binary, query};
use umpire_economy::{
    boards::{BoardPeriod, PeriodId, Score},
    events::OnlineInput,
};
use umpire_ledger::{Record, boards::PlayerKey};

use super::{
    reply::{Handled, json},
    request::Admitted,
};
use crate::cluster::{
    boards::ranks::{Position, Query, Ranked, Ranks},
    router::HOME_SHARD,
};

const USUAL_LIMIT: usize = 20;
const MOST_FRIENDS: usize = 200;
/// Then the caller is told what a close is waiting for.
const CLOSE_WITHIN: Duration = Duration::from_secs(8);

/// A place between two rows. It stays put while others come and go, so paging neither skips nor repeats those that stay.
#[derive(Encode, Decode)]
struct Cursor {
    period: PeriodId,
    split: Option<i64>,
    goes_back: bool,
    score: Score,
}

impl Cursor {
    fn read(text: &str) -> Result<Self, Refusal> {
        let cursor =
            BASE64_URL_SAFE_NO_PAD.decode(text).ok().and_then(|bytes| binary::decode::<Self>(&bytes).ok());
        let cursor = cursor.filter(|cursor| cursor.period.to_string().parse().ok() == Some(cursor.period));
        cursor.ok_or_else(|| Refusal::malformed("the cursor is not one that a board gave out"))
    }

    fn to_text(&self) -> String {
        BASE64_URL_SAFE_NO_PAD.encode(binary::encode(self))
    }
}

impl Admitted {
    fn own_player(&self) -> Option<&PlayerId> {
        (self.caller.role == Role::Player).then_some(&self.caller.sub)
    }

    async fn find_period(&self, which: Which) -> Result<FoundPeriod, Refusal> {
        self.gateway
            .router
            .ask(HOME_SHARD, FindPeriod { board: self.parameter()?, which, now: self.now })
            .await
    }
}

pub(super) async fn list(request: Admitted) -> Handled {
    let player = request.own_player().cloned();
    let slot = player.as_ref().map(PlayerId::slot);
    let shard = slot.map_or(HOME_SHARD, |slot| request.gateway.router.identity.shard_of(slot));
    json(&request.gateway.router.ask(shard, ListBoards { player, now: request.now }).await?)
}

/// The query, with its friends. `players` is read apart, as it alone may be given several times.
fn read_query(request: &Admitted) -> Result<(BoardQuery, Option<Vec<PlayerKey>>), Refusal> {
    let (friends, others): (Vec<_>, Vec<_>) = request.query_pairs().partition(|(name, _)| name == "players");
    let ids = match friends.as_slice() {
        [] => None,
        [(_, list)] if list.is_empty() => None,
        [(_, list)] => Some(Vec::from_iter(list.split(','))),
        several => Some(several.iter().map(|(_, id)| &**id).collect()),
    };
    let keys = ids.map(|mut ids| {
        ids.retain(|id| !id.is_empty());
        if ids.len() > MOST_FRIENDS {
            return Err(Refusal::malformed(format!(
                "`players` has {} ids, and {MOST_FRIENDS} is the most",
                ids.len()
            )));
        }
        ids.iter().map(|id| Ok(PlayerKey::of(&id.parse()?))).collect()
    });
    Ok((query::read(others.into_iter())?, keys.transpose()?))
}

fn read_period(period: &str) -> Result<Which, Refusal> {
    match period {
        "current" => Ok(Which::Current),
        "previous" => Ok(Which::Previous),
        id => id.parse().map(Which::Id).map_err(|_| {
            Refusal::not_found(format!(
                "there is no period \"{id:.40}\": give current, previous, or the date on which one begins"
            ))
        }),
    }
}

fn check_split(BoardPeriod { key, ranked_by, .. }: &BoardPeriod, split: Option<i64>) -> Result<(), Refusal> {
    let board = &key.board;
    match (&ranked_by.split_by, split) {
        (Some(fact), None) => Err(Refusal::malformed(format!(
            "the board {board} has a ranking for each `{fact}`: give one as `split`"
        ))),
        (None, Some(_)) => {
            Err(Refusal::malformed(format!("the board {board} has no `split_by`, so it takes no `split`")))
        }
        _ => Ok(()),
    }
}

pub(super) async fn page(request: Admitted) -> Handled {
    let (BoardQuery { period, split, around, limit, cursor, .. }, friends) = read_query(&request)?;
    let limit = limit.map(|limit| limit as usize);
    if limit.is_some_and(|limit| !(1..=MOST_ENTRIES_IN_PAGE).contains(&limit)) {
        return Err(Refusal::malformed(format!("`limit` is from 1 to {MOST_ENTRIES_IN_PAGE}")));
    }
    let viewer = match (request.own_player(), around.as_deref()) {
        (Some(player), None | Some("me")) => Some(player.clone()),
        (Some(_), Some(_)) => return Err(Refusal::malformed("`around` can only be `me`")),
        (None, other) => other.map(str::parse).transpose()?,
    };
    let cursor = cursor.as_deref().map(Cursor::read).transpose()?;
    let which = period.as_deref().map_or(Ok(Which::Current), read_period)?;
    // A period may end between two pages, and then `current` means another.
    let (which, split, position) = match cursor {
        Some(Cursor { period, split, goes_back: true, score }) => {
            (Which::Id(period), split, Position::Before(score))
        }
        Some(Cursor { period, split, score, .. }) => (Which::Id(period), split, Position::After(score)),
        None => (which, split, if around.is_some() { Position::Around } else { Position::Top }),
    };
    let FoundPeriod { period, is_closed, is_closed_if_empty } = request.find_period(which).await?;
    check_split(&period, split)?;

    let limit = limit.unwrap_or(if friends.is_some() { MOST_FRIENDS } else { USUAL_LIMIT });
    let viewer = viewer.as_ref().map(PlayerKey::of);
    let query = Query { table: period.table(split), now: request.now, viewer, friends, position, limit };
    let Ranks { total, mut items, viewer, has_more } = request.gateway.boards.ranks(&query).await?;
    let cursor = |goes_back, &(_, row): &Ranked| {
        Cursor { period: period.key.period, split, goes_back, score: row.score }.to_text()
    };
    let previous = items.first().filter(|_| has_more.0).map(|first| cursor(true, first));
    let next = items.last().filter(|_| has_more.1).map(|last| cursor(false, last));
    items.extend(viewer);
    let mut items = entries(&request, &period, &items).await?;
    let me = viewer.and_then(|_| items.pop());
    let state = match period.ends_at {
        _ if is_closed || is_closed_if_empty && total == 0 => PeriodState::Closed,
        Some(end) if end <= request.now => PeriodState::Closing,
        _ => PeriodState::Open,
    };
    json(&BoardPage { board: Board::of(&period, state), total, items, me, next, previous })
}

/// Gives rows their names, and for staff, their players and signals.
async fn entries(
    request: &Admitted,
    period: &BoardPeriod,
    rows: &[Ranked],
) -> Result<Vec<BoardEntry>, Refusal> {
    let players = Vec::from_iter(rows.iter().map(|(_, row)| row.player));
    let names = request.gateway.boards.names(&players, request.now).await?;
    let mut sessions = HashMap::new();
    if request.own_player().is_none() {
        let router = &request.gateway.router;
        let of_shard = |shard| {
            let all = rows.iter().map(|(_, row)| row.score.session);
            let sessions = all.filter(|id| router.identity.shard_of(id.slot) == shard).collect();
            router.ask(shard, GetRows { sessions, now: request.now })
        };
        let pages = try_join_all((0..router.identity.shards).map(of_shard)).await?;
        sessions.extend(pages.into_iter().flat_map(|page| page.items).map(|row| (row.session, row)));
    }
    let entry = |(&(rank, row), name): (&Ranked, Option<String>)| {
        let Score { values, arrived_at, session } = row.score;
        let facts = period.ranked_by.signed_facts().zip(values);
        let for_staff = sessions.get(&session);
        Some(BoardEntry {
            rank,
            name: name?,
            values: FactValues(facts.map(|((fact, sign), value)| (fact.to_owned(), sign * value)).collect()),
            session,
            arrived_at,
            player: for_staff.map(|row| row.player.clone()),
            signals: for_staff.map(|row| row.signals.clone()),
            review: for_staff.and_then(|row| row.review),
        })
    };
    let entries: Option<Vec<_>> = rows.iter().zip(names).map(entry).collect();
    entries.ok_or_else(|| Refusal::unavailable("a player has just been taken off the board"))
}

pub(super) async fn replay(request: Admitted) -> Handled {
    let board = request.find_period(Which::Current).await?.period.key.board;
    let id: SessionId = request.segment(5)?.parse()?;
    // The same for every session that isn't shown, so that it says nothing of another player's.
    let absent = || Refusal::not_found(format!("the board {board} has no play {id}"));
    let records = match request.ask(id.slot, EntryEvents { entry: id }).await {
        Err(refusal) if refusal.code == Code::NotFound => return Err(absent()),
        events => events?.records,
    };
    let entry = Record::fold_entry(records).ok_or_else(absent)?;
    let counted = entry
        .state
        .board_entries()
        .iter()
        .find(|counted| counted.table.of.board == board)
        .ok_or_else(absent)?;
    request
        .gateway
        .boards
        .names(&[PlayerKey::of(&entry.player)], request.now)
        .await?
        .pop()
        .flatten()
        .ok_or_else(absent)?;
    let FoundPeriod { period, is_closed, .. } =
        request.find_period(Which::Id(counted.table.of.period)).await?;
    if period.ranked_by.same_seed && !is_closed && request.own_player().is_some() {
        let detail = format!(
            "everybody plays {} on one seed, so its plays are shown only once it has closed",
            period.key
        );
        return Err(Refusal::new(Code::Forbidden, detail));
    }
    let replay = entry.replay(&request.gateway.modules.built_in)?;
    let replay = replay.ok_or_else(|| Refusal::not_found(format!("the replay of {id} is no longer kept")))?;
    let replies = entry.as_session()?.online.iter().map(OnlineInput::reply_or_null).collect();
    json(&BoardReplay { replay, replies })
}

pub(super) async fn close(request: Admitted) -> Handled {
    if !request.body.is_empty() {
        request.json::<CloseRequest>()?;
    }
    let board = request.find_period(Which::Current).await?.period.key.board;
    let boards = &request.gateway.boards;
    let closing = tokio::time::timeout(CLOSE_WITHIN, boards.close(Some(board), request.now)).await;
    let closed = closing
        .map_err(|_| Refusal::unavailable("replays are still queued, and may have arrived in time"))??;
    boards.award(request.now).await?;
    json(&CloseAnswer { closed: closed.into_iter().map(|key| key.period).collect() })
}
