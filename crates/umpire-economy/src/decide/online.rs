//! Taking an online input, and telling when what the rules were run on has changed.
//!
//! No rules run on a shard's writer. So their caller reads the player, runs them, and asks for a change that holds only
//! if what it read still does.

use umpire_core::{Code, Refusal};

use super::{DecisionContext, charge};
use crate::{CommitCommand, Event, events::OnlineInput};

const MOST_ONLINE_INPUTS: usize = 1_000;
/// A session's committed inputs and replies have to fit in one message, as its replay does.
const MOST_BYTES: usize = 640 << 10;
const STALE: &str = "the player has just changed, on another device";

/// Refuses a change that was worked out from what has changed since. Its caller should read again.
pub fn check_is_current(is_current: bool) -> Result<(), Refusal> {
    if is_current { Ok(()) } else { Err(Refusal::unavailable(STALE)) }
}

/// Whether a refusal is that of [`check_is_current`].
pub fn is_stale(refusal: &Refusal) -> bool {
    refusal.code == Code::Unavailable && refusal.detail == STALE
}

/// No refusal depends on this input's reply, so a refusal tells nothing of it.
pub(super) fn commit(context: DecisionContext<'_>, command: CommitCommand) -> Result<Vec<Event>, Refusal> {
    let CommitCommand { session: id, earlier, inputs, verb, reply } = command;
    let entry = context.entry(id)?;
    let session = entry.as_session()?;
    check_is_current(session.online.len() == earlier as usize)?;
    let size = |input: &OnlineInput| {
        input.inputs.size() + input.reply.as_ref().map_or(0, |reply| reply.as_str().len())
    };
    let conflict =
        |detail: &str| Err(Refusal::conflict(format!("{detail}, so it takes no more online inputs")));
    if entry.state.settled.is_some() || entry.state.void {
        return conflict("the session is over");
    } else if context.now > session.start.expires_at {
        return conflict("the session's ticket has expired");
    } else if session.online.len() >= MOST_ONLINE_INPUTS {
        return conflict(&format!("the session has had {MOST_ONLINE_INPUTS}"));
    } else if session.online.iter().map(size).sum::<usize>() + inputs.size() > MOST_BYTES {
        return conflict(&format!("the session's inputs and replies have {} KiB", MOST_BYTES >> 10));
    }
    context.not_frozen("make an online input")?;
    let game = session.start.setup.game();
    // A player was shown the prices of the start.
    let price = charge::price_of(context.configs.get(session.start.config)?, game, &verb);
    let prices = match reply {
        Some(_) => price.ok(),
        // The studio may have added a price that it had forgotten.
        None => Some(price.or_else(|_| charge::price_of(context.configs.current(), game, &verb))?),
    };
    let change = charge::take(context, &format!("`{verb}`"), prices)?;
    Ok(vec![Event::Committed(OnlineInput { session: id, inputs, reply, change })])
}
