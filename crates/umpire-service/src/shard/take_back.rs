//! Reversals with unlocks, and the undoing of batches.
//!
//! What a player would have without an entry takes their whole history to work out. A reader's thread does that, and the
//! writer then adds the few events that the player has had in between.

use std::time::{Duration, Instant};

use umpire_api::{RowStatus, Undone};
use umpire_calls::{Records, ReverseWithUnlocks, UndoBatch};
use umpire_core::{PlayerId, Refusal, SessionId};
use umpire_economy::{Amounts, BatchId, Command, HistoryWithout, TakeBack, events::Note};
use umpire_ledger::{EntryCursor, Error, Page, PlayerCursor, Reader, Record};

use super::{
    core::Failure,
    handle::{Answer, Shard, Writer},
    sessions::no_session,
};

/// No further history is begun after this long, so that the call is answered in time.
const READ_FOR: Duration = Duration::from_millis(500);

struct Order {
    now: umpire_core::Instant,
    undo: Option<BatchId>,
    only_own: bool,
    note: Note,
    dry_run: bool,
}

/// An entry that is to be taken back.
struct Target {
    session: SessionId,
    player: PlayerId,
    /// Where the player's history ended when it was read. None if it isn't needed.
    history: Option<PlayerCursor>,
    without: Option<HistoryWithout>,
}

type Outcome = (Target, Result<Vec<Record>, Refusal>);

impl Shard {
    /// Takes back the first of these entries, and as many of the next as it can in one go.
    async fn take_back(&self, ids: Vec<SessionId>, order: Order) -> Result<Vec<Outcome>, Refusal> {
        let locate = move |writer: &mut Writer<'_>| {
            let cursors = ids.into_iter().map(|id| Ok((id, writer.ledger().entry_cursor(id)?)));
            Ok(cursors.collect::<Result<Vec<_>, Error>>()?)
        };
        let entries = self.read_from(locate, read_entries).await?;

        let locate = move |writer: &mut Writer<'_>| {
            let mut targets = Vec::new();
            for (session, player, needs_history) in entries {
                let history = writer.ledger().player_cursor(&player)?.filter(|_| needs_history);
                targets.push(Target { session, player, history, without: None });
            }
            Ok(targets)
        };
        let shard = self.clone();
        // A long history may outlast its caller's patience. The work then goes on, and the retry finds it done.
        let finishing = tokio::spawn(async move {
            let targets = shard.read_from(locate, read_histories).await?;
            shard.read_board_histories(targets.iter().map(|target| target.session).collect()).await?;
            shard.on_writer(move |writer| writer.take_back(targets, &order)).await
        });
        finishing.await.map_err(|_| Refusal::unavailable("the service is stopping"))?
    }
}

/// Each entry's player, and whether their history is needed. It stops before a player whose history would be out of date.
fn read_entries(
    reader: &Reader,
    cursors: Vec<(SessionId, EntryCursor)>,
) -> Result<Vec<(SessionId, PlayerId, bool)>, Error> {
    let began = Instant::now();
    let mut entries = Vec::<(SessionId, PlayerId, bool)>::new();
    for (id, cursor) in cursors {
        let entry = reader.entry(cursor)?.ok_or_else(|| no_session(Some(id)))?;
        let needs_history = entry.state.has_achievements();
        if needs_history && entries.iter().any(|(_, player, _)| *player == entry.player) {
            break;
        }
        entries.push((id, entry.player, needs_history));
        if began.elapsed() > READ_FOR {
            break;
        }
    }
    Ok(entries)
}

fn read_histories(reader: &Reader, targets: Vec<Target>) -> Result<Vec<Target>, Error> {
    let began = Instant::now();
    let mut read = Vec::new();
    for mut target in targets {
        if let Some(cursor) = &target.history {
            let history = reader.whole_history(cursor)?;
            target.without = Some(HistoryWithout::new(target.session, &history));
        }
        read.push(target);
        if began.elapsed() > READ_FOR {
            break;
        }
    }
    Ok(read)
}

impl Writer<'_> {
    fn take_back(&mut self, targets: Vec<Target>, order: &Order) -> Result<Vec<Outcome>, Failure> {
        let mut outcomes = Vec::new();
        for mut target in targets {
            if let Some(records) = self.ledger().first_answer(&target.player, &order.note)? {
                outcomes.push((target, Ok(records)));
                continue;
            }
            if let Some((cursor, without)) = target.history.as_ref().zip(target.without.as_mut())
                && !without.extend(&self.ledger().events_since(cursor)?)
            {
                if !outcomes.is_empty() {
                    break;
                }
                let detail = format!("{:?} has just had another correction", target.player.as_str());
                return Err(Refusal::unavailable(detail).into());
            }
            let config = self.ledger().configs_at(order.now).current();
            let without = target.without.take().map(|without| Box::new(without.achievements(config)));
            let note = order.note.clone();
            let command = TakeBack {
                session: target.session,
                undo: order.undo,
                only_own: order.only_own,
                note,
                without,
            };
            match self.carry_out(&target.player, order.now, Command::TakeBack(command), order.dry_run) {
                Ok(executed) => outcomes.push((target, Ok(executed.records))),
                Err(Failure::Refused(refusal)) if refusal.retry_after_ms.is_none() => {
                    outcomes.push((target, Err(refusal)))
                }
                // What is done must still be told. The next call begins with this entry.
                Err(Failure::Refused(_)) if !outcomes.is_empty() => break,
                Err(other) => return Err(other),
            }
        }
        Ok(outcomes)
    }
}

impl Answer for ReverseWithUnlocks {
    async fn answer(self, shard: &Shard) -> Result<Records, Refusal> {
        let Self { now, entry, note, request, dry_run } = self;
        let note = Note { request, ..note };
        let mut outcomes =
            shard.take_back(vec![entry], Order { now, undo: None, only_own: false, note, dry_run }).await?;
        let (_, records) = outcomes.swap_remove(0);
        Ok(Records { records: records?, next: None })
    }
}

impl Answer for UndoBatch {
    async fn answer(self, shard: &Shard) -> Result<Page<Undone>, Refusal> {
        let Self { now, batch, from, only_own, note, dry_run } = self;
        let page = shard.read(move |reader| reader.batch(batch, from)).await?;
        if page.items.is_empty() {
            return Ok(Page { items: Vec::new(), next: None });
        }
        let ids = page.items.iter().map(|&(_, id)| id).collect();
        let outcomes =
            shard.take_back(ids, Order { now, undo: Some(batch), only_own, note, dry_run }).await?;
        let next = page.items.get(outcomes.len()).map(|&(seq, _)| seq).or(page.next);
        Ok(Page { items: outcomes.into_iter().map(undone).collect(), next })
    }
}

fn undone((Target { session, player, .. }, outcome): Outcome) -> Undone {
    let mut amounts = Amounts::default();
    let changes = outcome.iter().flatten().filter_map(|record| record.event.wallet_change());
    changes.for_each(|change| amounts.add(change));
    let status = match &outcome {
        Ok(records) if records.is_empty() => RowStatus::Repeat,
        Ok(_) => RowStatus::Done,
        Err(_) => RowStatus::Refused,
    };
    Undone { session, player, status, amounts, error: outcome.err().map(Into::into) }
}
