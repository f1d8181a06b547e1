//! Leaderboards in words, for staff.

use std::collections::BTreeMap;

use umpire_api::{Board, BoardEntry, PeriodAnswer};
use umpire_core::words::{count, listed};
use umpire_economy::{
    amount_in_words,
    config::{BoardPrize, Keep},
};

use crate::Clock;

fn amounts(amounts: &BTreeMap<String, u32>) -> String {
    listed(amounts.iter().map(|(name, &amount)| amount_in_words(name, amount.into())), "nothing")
}

/// Such as `1: 100 gems; 2 to 10: 20 gems`.
fn prizes(prizes: &[BoardPrize]) -> String {
    let firsts = [1].into_iter().chain(prizes.iter().map(|prize| prize.top + 1));
    let row = |(first, BoardPrize { top, pay }): (u32, &BoardPrize)| match first == *top {
        true => format!("rank {top}: {}", amounts(pay)),
        false => format!("ranks {first} to {top}: {}", amounts(pay)),
    };
    if prizes.is_empty() { "none".to_owned() } else { Vec::from_iter(firsts.zip(prizes).map(row)).join("; ") }
}

/// What there is to know of a board in one period, as labels and their values.
pub fn facts(board: &Board, clock: &Clock) -> Vec<(&'static str, String)> {
    let PeriodAnswer { id, ends_at, state, .. } = &board.period;
    let order = board.rank_by.iter().map(|fact| match fact.strip_prefix('-') {
        Some(fact) => format!("least {fact}"),
        None => format!("most {fact}"),
    });
    let plays = if board.keep == Keep::Sum { "the sum of a player's plays" } else { "a player's best play" };
    let split = board.split_by.as_ref().map(|fact| format!(", for each {fact}")).unwrap_or_default();
    let mut facts = vec![
        ("Game", board.game.to_string()),
        ("Ranking", format!("{plays}, by {}{split}", Vec::from_iter(order).join(", then "))),
        (
            "Period",
            ends_at.map_or("for ever".to_owned(), |end| format!("{id} until {}, {state}", clock.show(end))),
        ),
        ("Prizes", prizes(&board.prizes)),
    ];
    if board.challenge {
        let attempts =
            board.attempts.map_or("any number of attempts".to_owned(), |most| count(most, "attempt"));
        let seed = if board.same_seed { ", on one seed for all" } else { "" };
        facts.push(("Challenge", format!("{attempts}, each for {}{seed}", amounts(&board.cost))));
    }
    facts
}

/// An entry's signals, and where it stands in review.
pub fn remarks(BoardEntry { signals, review, .. }: &BoardEntry) -> String {
    let signals = signals.iter().flatten().map(|signal| format!("signal {}", signal.name));
    Vec::from_iter(signals.chain(review.map(|review| format!("review {review}")))).join("; ")
}
