//! Starting a session, and committing its moves.

use umpire_games::wind::Choice;
use umpire_protocol::{Code, Refusal, SessionId, TicketFormat, api::MOST_CHOICES};

use super::DecisionContext;
use crate::{
    Day, Event, StartCommand,
    event::{Charge, Start},
    games::economy_of,
};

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
    let economy = economy_of(&setup);
    let setup = economy.allow(context, setup)?;
    let (rewarded, charge) = if economy.is_charged() {
        charge(context).map(|(rewarded, charge)| (rewarded, Some(charge)))?
    } else {
        (true, None)
    };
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
    };
    Ok((session, vec![Event::Started(start)]))
}

/// Whether the play is rewarded, and what it costs.
fn charge(context: DecisionContext<'_>) -> Result<(bool, Charge), Refusal> {
    let config = context.configs.current();
    let (mut day, energy) = (Day::at(context.player.day, context.now, &config.day), context.energy());
    let free_play = day.free_plays < config.day.free_plays;
    let energy_spent = if free_play { 0 } else { config.energy.start_cost.into() };
    if energy.amount < energy_spent {
        let detail = format!("a start costs {energy_spent} energy, and this player has {}", energy.amount);
        let next_free = (config.day.free_plays > 0).then_some(day.ends_at);
        let mut refusal = Refusal::new(Code::NoEnergy, detail);
        let soonest = energy.reaches(energy_spent, &config.energy).into_iter().chain(next_free).min();
        refusal.retry_after_ms = soonest.map(|at| at.abs_diff(context.now));
        return Err(refusal);
    }
    let rewarded = day.rewarded_plays < config.day.rewarded_plays;
    day.free_plays += u32::from(free_play);
    day.rewarded_plays += u32::from(rewarded);
    Ok((
        rewarded,
        Charge { free_play, energy_spent, energy_after: energy.plus(-energy_spent), day_after: day },
    ))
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
