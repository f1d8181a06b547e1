//! Starting a session, and committing its moves.

use umpire_games::{GameId, wind::Choice};
use umpire_protocol::{Code, Refusal, SessionId, TicketFormat, api::MOST_CHOICES};

use super::DecisionContext;
use crate::{Config, Event, StartCommand, charge::Terms, event::Start, games::economy_of};

pub(super) fn start(
    context: DecisionContext<'_>,
    command: StartCommand,
) -> Result<(SessionId, Vec<Event>), Refusal> {
    let DecisionContext { now, player, configs, next_id: session, .. } = context;
    let StartCommand { request, rules, setup, seed, ticket_key, client } = command;
    if let Some(first) =
        player.recent.iter().rfind(|start| start.request.id == request.id && now <= start.expires_at)
    {
        request.repeats(first.request)?;
        return Ok((first.session, Vec::new()));
    }
    context.not_frozen("start a session")?;
    configs.current().clients.check(client.as_deref())?;
    check_not_retired(configs.current(), &setup.game_id(), rules)?;
    let economy = economy_of(&setup);
    let setup = economy.allow(context, setup)?;
    let Terms { rewarded, charge, cap } = economy.charge(context, &setup)?;
    let config = configs.current_id();
    let expires_at = now + 1_000 * i64::from(configs.current().tickets.life_seconds);
    let start = Start {
        session,
        request,
        rules,
        setup,
        seed,
        ticket_key,
        ticket_format: TicketFormat::default(),
        client,
        config,
        expires_at,
        rewarded,
        charge,
        cap,
    };
    Ok((session, vec![Event::Started(start)]))
}

fn check_not_retired(config: &Config, game: &GameId, rules: u32) -> Result<(), Refusal> {
    match config.games.get(game).and_then(|terms| terms.min_rules) {
        Some(oldest) if rules < oldest => Err(Refusal::new(
            Code::UnsupportedRules,
            format!("version {rules} of {game} is retired: start version {oldest} or later"),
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
