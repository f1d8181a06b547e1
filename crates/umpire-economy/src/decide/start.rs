//! Starting a session, and committing Wind moves.

use umpire_games::{
    GameKind, Setup,
    bubble::BubbleSetup,
    rhythm::Pet,
    wind::{Choice, ROUNDS, WindSetup},
};
use umpire_protocol::{Code, Refusal, SessionId};

use super::{
    Known,
    transfer::{as_listed, check_listed},
};
use crate::{
    Day, Event, StartCommand,
    event::{Charge, Start},
};

pub(super) fn start(known: Known<'_>, command: StartCommand) -> Result<(SessionId, Vec<Event>), Refusal> {
    let Known { now, player, configs, next_id: session, .. } = known;
    let StartCommand { request, rules, setup, seed, ticket_key, client } = command;
    if let Some(first) =
        player.recent.iter().rfind(|start| start.request.id == request.id && now <= start.expires_at)
    {
        request.repeats(first.request)?;
        return Ok((first.session, Vec::new()));
    }
    known.not_frozen("start a session")?;
    let setup = allowed(known, setup)?;
    let (rewarded, charge) = match setup.game() {
        GameKind::Wind => (true, None),
        _ => charge(known).map(|(rewarded, charge)| (rewarded, Some(charge)))?,
    };
    let (config, expires_at) =
        (configs.current_id(), now + 1_000 * i64::from(configs.current().tickets.life_seconds));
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
    };
    Ok((session, vec![Event::Started(start)]))
}

/// The setup as it will be played, if the player may play it now.
fn allowed(Known { now, player, configs, .. }: Known<'_>, setup: Setup) -> Result<Setup, Refusal> {
    let config = configs.current();
    let locked = |detail: String| Err(Refusal::new(Code::Locked, detail));
    let needs_level = |what: &str, level: Option<&u32>| match level {
        Some(level) => {
            locked(format!("{what} needs level {level}, and this player is level {}", player.level()))
        }
        None => locked(format!("this player doesn't have {what}")),
    };
    match &setup {
        Setup::Rhythm(rhythm) if !player.has_song(rhythm.song, config) => {
            needs_level(rhythm.song.name(), config.unlocks.songs.get(&rhythm.song))
        }
        Setup::Rhythm(rhythm) if !player.has_pet(rhythm.pet, config) => match rhythm.pet {
            Pet::Ember => {
                let needed = config.unlocks.ember_completions;
                locked(format!(
                    "ember needs {needed} completions, and this player has {}",
                    player.completions
                ))
            }
            pet => needs_level(pet.name(), config.unlocks.pets.get(&pet)),
        },
        Setup::Bubble(_) if player.level() < config.unlocks.bubble_level => {
            needs_level("bubble", Some(&config.unlocks.bubble_level))
        }
        Setup::Bubble(_) => Ok(Setup::Bubble(BubbleSetup::new(player.open_level()))),
        Setup::Wind(wind) => {
            let watch = as_listed(&wind.watch, config.wind.watches.keys());
            check_listed("watch", watch, config.wind.watches.keys())?;
            if !player.has_watch(watch, config) {
                return needs_level(&format!("the {watch} watch"), None);
            }
            let Some(wait_ms) = player.wind_ready_at(now, config).map(|ready| ready.abs_diff(now)) else {
                return Ok(Setup::Wind(WindSetup::new(watch)));
            };
            let detail = format!("the next Wind Session may start in {} s", wait_ms.div_ceil(1_000));
            Err(Refusal::new(Code::Cooldown, detail).retry_after(wait_ms))
        }
        _ => Ok(setup),
    }
}

/// Whether the play is rewarded, and what it costs.
fn charge(known: Known<'_>) -> Result<(bool, Charge), Refusal> {
    let config = known.configs.current();
    let (mut day, energy) = (Day::at(known.player.day, known.now, &config.day), known.energy());
    let free_play = day.free_plays < config.day.free_plays;
    let energy_spent = if free_play { 0 } else { config.energy.start_cost.into() };
    if energy.amount < energy_spent {
        let detail = format!("a start costs {energy_spent} energy, and this player has {}", energy.amount);
        let next_free = (config.day.free_plays > 0).then_some(day.ends_at);
        let mut refusal = Refusal::new(Code::NoEnergy, detail);
        let soonest = energy.reaches(energy_spent, &config.energy).into_iter().chain(next_free).min();
        refusal.retry_after_ms = soonest.map(|at| at.abs_diff(known.now));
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

/// Whether a move is refused never depends on a roll that isn't yet committed, so a refusal reveals none.
pub(super) fn commit_move(
    known: Known<'_>,
    id: SessionId,
    choices: Vec<Choice>,
    played: u8,
) -> Result<Vec<Event>, Refusal> {
    let entry = known.entry(id)?;
    let session = entry.as_session()?;
    let conflict = |detail: &str| Err(Refusal::conflict(detail));
    if session.start.setup.game() != GameKind::Wind {
        conflict("only a Wind Session has moves")
    } else if session.asked.starts_with(&choices) {
        Ok(Vec::new())
    } else if !choices.starts_with(&session.asked) {
        conflict("these choices neither repeat nor extend the ones already committed")
    } else if entry.fate.settled.is_some() || entry.fate.void {
        conflict("the session is over, so it takes no more choices")
    } else if known.now > session.start.expires_at {
        conflict("the session's ticket has expired, so it takes no more choices")
    } else if choices.len() > ROUNDS {
        conflict("a Wind Session has at most five choices")
    } else if usize::from(played) <= session.asked.len() {
        conflict("the session ended with a slip, so it takes no more choices")
    } else {
        Ok(vec![Event::Moved { session: id, choices, played }])
    }
}
