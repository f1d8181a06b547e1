//! Whether a board's entries still come to their values, when the plays behind them are played again.

use anyhow::Context;
use rayon::prelude::*;
use umpire_api::{Board, BoardEntry};
use umpire_core::{Catalogue, Outcome, SessionId};
use umpire_economy::{
    boards::{BoardHistory, Score},
    config::Keep,
};
use umpire_ledger::Record;

use crate::{LedgerReader, search::all_pages};

/// What came of playing an entry again.
pub enum Proof {
    Holds,
    /// Retention has dropped a replay that it rests on.
    NoReplay,
    Fails(String),
}

/// One for each entry, which must be as staff get them.
pub fn prove(
    ledger: &impl LedgerReader,
    catalogue: &Catalogue,
    board: &Board,
    split: Option<i64>,
    entries: &[BoardEntry],
) -> anyhow::Result<Vec<Proof>> {
    let prove_one = |entry: &BoardEntry| {
        let mut total: Option<Score> = None;
        for session in sessions_behind(ledger, board, split, entry)? {
            let values = match play_again(ledger, catalogue, board, session)? {
                Ok(values) => values,
                Err(proof) => return Ok(proof),
            };
            let play = Score::new(&values, 0, session);
            total = Some(total.map_or(play, |total| total.with(play, true)));
        }
        let mut values = entry.values.clone();
        let fresh = total.map(|total| total.values).unwrap_or_default();
        values.0.iter_mut().zip(fresh).for_each(|((_, value), fresh)| *value = fresh);
        Ok(if values == entry.values {
            Proof::Holds
        } else {
            Proof::Fails(format!("it has {}, and comes to {values}", entry.values))
        })
    };
    entries.par_iter().map(prove_one).collect()
}

/// A sum rests on all of its player's plays in the period.
fn sessions_behind(
    ledger: &impl LedgerReader,
    board: &Board,
    split: Option<i64>,
    entry: &BoardEntry,
) -> anyhow::Result<Vec<SessionId>> {
    if board.keep == Keep::Best {
        return Ok(vec![entry.session]);
    }
    let player = entry.player.as_ref().context("the service didn't say whose an entry is")?;
    let newest_first =
        all_pages(|cursor| ledger.history(player, cursor)).collect::<anyhow::Result<Vec<_>>>()?;
    let mut history = BoardHistory::default();
    newest_first.iter().rev().for_each(|record| history.evolve(record.at, &record.event));
    let table = history.tables().find(|table| {
        (&table.of.board, table.of.period, table.split) == (&board.name, board.period.id, split)
    });
    Ok(table.into_iter().flat_map(|table| history.plays_on(table)).map(|play| play.session).collect())
}

/// A session's value for each fact that the board ranks by.
fn play_again(
    ledger: &impl LedgerReader,
    catalogue: &Catalogue,
    board: &Board,
    session: SessionId,
) -> anyhow::Result<Result<Vec<i64>, Proof>> {
    let entry = Record::fold_entry(ledger.entry_records(session)?)
        .with_context(|| format!("{session} has no start"))?;
    let Some(replay) = entry.replay(catalogue)? else { return Ok(Err(Proof::NoReplay)) };
    let verdict = umpire_core::verify(catalogue, &replay)?;
    if let Some(reason) = verdict.reason.filter(|_| !entry.state.accepted) {
        return Ok(Err(Proof::Fails(format!("{session} is now rejected as {reason}"))));
    }
    let ruleset = catalogue.get(replay.setup.game(), replay.rules)?;
    // `settle` ran on an accepted play only when it was accepted, so its facts are taken as recorded.
    let recorded = entry.state.outcome().filter(|_| entry.state.accepted);
    let value = |fact: &String| {
        let of = |outcome: &Outcome| ruleset.fact(outcome, fact.trim_start_matches('-'));
        of(&verdict.outcome)
            .or_else(|| of(recorded?))
            .ok_or_else(|| Proof::Fails(format!("{session} now has no `{fact}`")))
    };
    Ok(board.rank_by.iter().map(value).collect())
}
