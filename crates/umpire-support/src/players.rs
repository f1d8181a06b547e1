//! Finds players in the whole ledger, and reads one player's events.

use umpire_core::PlayerId;
use umpire_ledger::{PlayerRow, PlayerSearch, Record};

use crate::{LedgerReader, search::all_pages};

/// The first `most` players that a search finds: the richest if it is for top holders, and otherwise by id.
pub fn find(ledger: &dyn LedgerReader, search: &PlayerSearch, most: usize) -> anyhow::Result<Vec<PlayerRow>> {
    let mut rows = Vec::new();
    for shard in 0..ledger.identity()?.shards {
        let mut search = search.clone();
        let mut found = 0;
        loop {
            let page = ledger.players(shard, &search)?;
            found += page.items.len();
            rows.extend(page.items);
            if rows.len() / 2 > most {
                PlayerRow::keep_first(&mut rows, most);
            }
            search.after = page.next;
            // Pages come in order of id, so only a richer player could still make the list.
            if search.after.is_none() || search.top.is_none() && found >= most {
                break;
            }
        }
    }
    PlayerRow::keep_first(&mut rows, most);
    Ok(rows)
}

/// All of a player's records, oldest first. They link to each other, so the rest of the log is not read.
pub fn records(ledger: &dyn LedgerReader, player: &PlayerId) -> anyhow::Result<Vec<Record>> {
    let mut records: Vec<_> =
        all_pages(|cursor| ledger.history(player, cursor)).collect::<anyhow::Result<_>>()?;
    records.reverse();
    Ok(records)
}
