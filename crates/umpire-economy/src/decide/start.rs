//! Starting a session, and committing its moves.

use umpire_core::{Choice, Code, GameId, MOST_CHOICES, Refusal, SessionId, words::count};

use super::{DecisionContext, boards};
use crate::{
    Config, Event, StartCommand,
    config::games::{LEVEL, MOST_OPEN},
    decide::charge::{self, Terms},
    events::Start,
};

pub(super) fn start(
    context: DecisionContext<'_>,
    command: StartCommand,
) -> Result<(SessionId, Vec<Event>), Refusal> {
    let DecisionContext { now, player, configs, next_id: session, .. } = context;
    let StartCommand { request, rules, setup, seed, ticket_key, client, opening, challenge } = command;
    let remembered = player.recent.iter().rev().map(|start| (start.session, start.request, start.expires_at));
    let indexed = context.entry.and_then(|entry| entry.session.as_ref()).map(|session| &session.start);
    let mut earlier = remembered.chain(indexed.map(|start| (start.session, start.request, start.expires_at)));
    if let Some((first, asked, _)) =
        earlier.find(|&(_, asked, expires_at)| asked.id == request.id && now <= expires_at)
    {
        request.repeats(asked)?;
        return Ok((first, Vec::new()));
    }
    context.not_frozen("start a session")?;
    if player.open_sessions(now).count() >= MOST_OPEN as usize {
        return Err(Refusal::conflict(format!(
            "this player has {MOST_OPEN} open sessions: one must be settled or expire first"
        )));
    }
    configs.current().clients.check(client.as_deref())?;
    let game = setup.game().clone();
    check_offered(configs.current(), &game, rules, challenge.as_deref())?;
    let setup = umpire_games::game(&game).allow(&player.standing(configs.current()), setup)?;
    check_needs(context, &game)?;
    let Terms { rewarded, charge, cap } = Terms::of(context, &game)?;
    let (attempt, fee) =
        challenge.map(|board| boards::attempt(context, &board, &game, rewarded)).transpose()?.unzip();
    let cost = configs.current().games.get(&game).map(|rules| &rules.cost);
    let prices = opening.charges.iter().map(|name| charge::price_of(configs.current(), &game, name));
    let prices = prices.collect::<Result<Vec<_>, _>>()?;
    let change = charge::take(context, "this start", cost.into_iter().chain(&fee).chain(prices))?;
    let config = configs.current_id();
    let expires_at = now + 1_000 * i64::from(configs.current().tickets.life_seconds);
    let start = Start {
        session,
        request,
        rules,
        setup,
        seed,
        ticket_key,
        client,
        config,
        expires_at,
        rewarded,
        charge,
        cap,
        given: opening.given.map(Box::new),
        charges: opening.charges,
        change,
        attempt: attempt.map(Box::new),
    };
    Ok((session, vec![Event::Started(start)]))
}

/// Refuses a player who lacks what the config says that the game needs, has too many open, or whose cooldown has not ended.
fn check_needs(
    DecisionContext { now, player, configs, .. }: DecisionContext<'_>,
    game: &GameId,
) -> Result<(), Refusal> {
    for (name, &least) in configs.current().games.get(game).iter().flat_map(|rules| &rules.needs) {
        let (has, needed) = match name.as_str() {
            LEVEL => (player.level().into(), format!("level {least}")),
            asset => (player.wallet.named(asset), format!("{least} {asset}")),
        };
        if i128::from(has) < least.into() {
            return Err(Refusal::new(
                Code::Locked,
                format!("{game} needs {needed}, and this player has {has}"),
            ));
        }
    }
    if let Some(most) = configs.current().games.get(game).and_then(|rules| rules.max_open)
        && player.open_sessions_of(game, now) >= most as usize
    {
        return Err(Refusal::conflict(format!(
            "{game} allows {} at a time: one must be settled or expire first",
            count(most, "open session")
        )));
    }
    let Some(wait_ms) = player.ready_at(game, now, configs.current()).map(|ready| ready.abs_diff(now)) else {
        return Ok(());
    };
    let detail = format!("the next game of {game} may start in {} s", wait_ms.div_ceil(1_000));
    Err(Refusal::new(Code::Cooldown, detail).retry_after(wait_ms))
}

fn check_offered(config: &Config, game: &GameId, rules: u32, challenge: Option<&str>) -> Result<(), Refusal> {
    if !config.offers(game) {
        return Err(Refusal::new(
            Code::Locked,
            format!("{game} is off: the config's `built_in` doesn't list it"),
        ));
    }
    match config.games.get(game).and_then(|terms| terms.min_rules) {
        Some(oldest) if rules < oldest => Err(Refusal::new(
            Code::UnsupportedRules,
            match challenge {
                Some(board) => {
                    format!("{board} is shut until its next period, as version {rules} of {game} is retired")
                }
                None => format!("version {rules} of {game} is retired: start version {oldest} or later"),
            },
        )),
        _ => Ok(()),
    }
}

/// The caller has checked that the game's manifest allows moves.
///
/// Whether a move is refused never depends on a roll that isn't yet committed, so a refusal reveals none.
pub(super) fn commit_move(
    context: DecisionContext<'_>,
    id: SessionId,
    choices: Vec<Choice>,
    played: u8,
) -> Result<Vec<Event>, Refusal> {
    let entry = context.entry(id)?;
    let session = entry.as_session()?;
    let conflict = |detail: &str| Err(Refusal::conflict(detail));
    if session.asked.starts_with(&choices) {
        Ok(Vec::new())
    } else if !choices.starts_with(&session.asked) {
        conflict("these choices neither repeat nor extend the ones already committed")
    } else if entry.state.settled.is_some() || entry.state.void {
        conflict("the session is over, so it takes no more choices")
    } else if context.now > session.start.expires_at {
        conflict("the session's ticket has expired, so it takes no more choices")
    } else if choices.len() > MOST_CHOICES {
        conflict("a session has at most five choices")
    } else if usize::from(played) <= session.asked.len() {
        conflict("the session ended with a slip, so it takes no more choices")
    } else {
        Ok(vec![Event::Moved { session: id, choices, played }])
    }
}
