//! One player's part in boards: their attempts, the entries that their plays make, their name and their prizes.

use umpire_core::{Code, GameId, Refusal, words::count};
use umpire_games::economy::Finished;

use super::{DecisionContext, command::check_text, reward_rules::fact_of};
use crate::{
    Amounts, Award, Config, Event, OpenSession,
    boards::TableEntry,
    config::{Keep, Price},
    events::{Attempt, Note, Payout, Prize},
};

const MOST_NAME_CHARACTERS: usize = 64;

/// The attempt that a start of a challenge is, and its fee, unless the player has none left.
pub(super) fn attempt(
    DecisionContext { now, player, configs, .. }: DecisionContext<'_>,
    board: &str,
    game: &GameId,
    rewarded: bool,
) -> Result<(Attempt, Price), Refusal> {
    let period = configs.calendar().period(board, now, now).filter(|period| period.ranked_by.game == *game);
    let Some(period) = period.filter(|_| configs.current().boards.contains_key(board)) else {
        return Err(Refusal::not_found(format!("there is no challenge {board} of {game} now")));
    };
    if !rewarded && period.ranked_by.keep == Keep::Sum {
        let detail = format!("this play would be practice, which doesn't count towards {}", period.key);
        return Err(Refusal::new(Code::Cooldown, detail));
    }
    let rules = &period.terms;
    if player.attempts_left(&period.key, rules) == Some(0) {
        let attempts = count(rules.attempts.unwrap_or(0), "attempt");
        let mut refusal =
            Refusal::new(Code::Cooldown, format!("this player has had their {attempts} at {}", period.key));
        refusal.retry_after_ms = period.ends_at.map(|end| end.abs_diff(now));
        return Err(refusal);
    }
    Ok((
        Attempt { same_seed: period.ranked_by.same_seed, ends_at: period.ends_at, of: period.key },
        rules.cost.clone(),
    ))
}

/// What a verified play counts for. `config` is the one that it started under.
pub(super) fn entries(
    context: DecisionContext<'_>,
    config: &Config,
    play: &Finished<'_>,
    terms: &OpenSession,
) -> Vec<TableEntry> {
    // An abandoned log is dated at its ticket's end however late it is settled, so no close could wait for it.
    let expires_at = play.started_at + 1_000 * i64::from(config.tickets.life_seconds);
    if terms.online_inputs > 0 && play.arrived_at == expires_at {
        return Vec::new();
    }
    let entry_on = |board: &String| {
        let period = context.configs.calendar().period(board, play.started_at, play.arrived_at)?;
        let rules = &period.ranked_by;
        let is_for_board = terms.challenge.as_deref().map_or(!rules.is_challenge(), |named| named == board);
        let counts = is_for_board
            && rules.game == *play.setup.game()
            && !period.is_due(play.arrived_at)
            && (terms.rewarded || rules.keep == Keep::Best)
            && rules
                .when
                .iter()
                .all(|(fact, range)| fact_of(play, fact).is_some_and(|value| range.is_met_by(value)));
        if !counts {
            return None;
        }
        let split = rules.split_by.as_ref().map_or(Some(None), |fact| fact_of(play, fact).map(Some))?;
        let values = rules.signed_facts().map(|(fact, sign)| Some(sign * fact_of(play, fact)?));
        Some(TableEntry { table: period.table(split), values: values.collect::<Option<_>>()? })
    };
    config.boards.keys().filter_map(entry_on).collect()
}

pub(super) fn name(name: &str, note: Note) -> Result<Event, Refusal> {
    let name = name.trim();
    check_text("name", name, MOST_NAME_CHARACTERS)?;
    match name.chars().find(|character| character.is_control()) {
        Some(control) => {
            Err(Refusal::malformed(format!("`name` can't hold the control character {control:?}")))
        }
        None => Ok(Event::Named { name: name.to_owned(), note }),
    }
}

/// Pays what a prize exceeds the player's earlier one by, in each currency. So asking again pays nothing.
pub(super) fn award(context: DecisionContext<'_>, award: Award) -> Vec<Event> {
    let Award { table, session, rank, pay, earlier, waits_for_review } = award;
    let was_held = matches!(earlier, Some(Event::PrizeHeld(_)));
    let was_reversed = matches!(earlier, Some(Event::PrizeReversed(_)));
    let earlier = earlier.as_ref().and_then(Event::prize);
    // A lower rank may have a currency that theirs lacks, and being overtaken must not win it.
    let has_moved_up = was_reversed || earlier.is_none_or(|won| rank < won.rank);
    let (before, mut paid) = earlier.map(|won| (won.prize.clone(), won.paid.clone())).unwrap_or_default();
    let mut prize = before.clone();
    for (name, &amount) in pay.iter().filter(|_| has_moved_up) {
        prize.add_named(name, (i64::from(amount) - before.named(name)).max(0));
    }
    let has_grown = prize != before;

    let mut owed = Payout { amounts: prize.clone(), ..Payout::default() };
    owed.amounts.add(&paid.negated());
    owed.keep_to_maximums(context.player, context.configs.current());
    let must_wait = waits_for_review
        || context.player.is_frozen(context.now)
        || context.check_fits(&owed.amounts).is_err();
    if must_wait {
        let held = Prize { session, table, rank, prize, paid, change: Amounts::default().into() };
        return Vec::from_iter(has_grown.then_some(Event::PrizeHeld(held)));
    }
    if !has_grown && !was_held {
        return Vec::new();
    }
    paid.add(&owed.amounts);
    let unlocks = context.unlocks(session, owed.amounts.xp, 0);
    let prize = Prize { session, table, rank, prize, paid, change: owed.amounts.into() };
    [Event::PrizePaid(prize)].into_iter().chain(unlocks).collect()
}
