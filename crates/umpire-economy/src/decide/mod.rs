//! From a command and what is known, to events or a refusal.

mod boards;
mod charge;
pub(crate) mod command;
mod correct;
pub(crate) mod online;
mod payout;
pub(crate) mod reward_rules;
mod settle;
mod start;
mod take_back;
pub(crate) mod transaction;
mod transfer;

use umpire_core::{Code, Instant, MAX_AMOUNT, Refusal, SessionId};

use crate::{
    Amounts, Command, Configs, Day, Entry, Event, Meter, Player,
    events::{AssetLimit, Change, SaveChange},
};

/// Everything that a decision reads, already loaded.
#[derive(Clone, Copy)]
pub struct DecisionContext<'a> {
    /// For a settlement, the replay's arrival.
    pub now: Instant,
    pub player: &'a Player,
    /// The entry that the command names, or for a transfer or a start, the earlier one with its request id. A settlement
    /// needs none while [`Player::open_session`] has its session.
    pub entry: Option<&'a Entry>,
    pub configs: &'a Configs,
    /// The id for a new session, grant or spend.
    pub next_id: SessionId,
}

/// What a command comes to.
#[derive(Debug, Clone, PartialEq)]
pub struct Decision {
    /// None, if the command repeats one that was already carried out.
    pub events: Vec<Event>,
    /// The session, grant or spend that it concerns.
    pub entry: Option<SessionId>,
}

/// Decides a command. It changes nothing: the caller records the events, and folds them into the state.
pub fn decide(context: DecisionContext<'_>, command: Command) -> Result<Decision, Refusal> {
    let (entry, events) = match command {
        Command::Start(command) => start::start(context, command)?,
        Command::Move { session, choices, played } => {
            (session, start::commit_move(context, session, choices, played)?)
        }
        Command::Commit(command) => (command.session, online::commit(context, command)?),
        Command::Settle(command) => (command.session, settle::settle(context, command)?),
        Command::Transact { kind, transaction, by, batch } => {
            transfer::transact(context, kind, *transaction, by, batch)?
        }
        Command::Correct { session, correction, note, replayed } => {
            (session, correct::correct(context, session, correction, note.checked()?, replayed)?)
        }
        Command::Flag { session, signal, note } => {
            (session, correct::flag(context, session, signal, note.checked()?)?)
        }
        Command::TakeBack(command) => (command.session, take_back::take_back(context, command)?),
        Command::Freeze { frozen, until, note } => {
            return Ok(Decision {
                events: correct::freeze(context, frozen, until, note.checked()?)?,
                entry: None,
            });
        }
        Command::Note { note } => {
            return Ok(Decision { events: vec![Event::Noted { note: note.checked()? }], entry: None });
        }
        Command::SetSave { game, save, note } => {
            let note = note.checked()?;
            let save = SaveChange::new(&game, context.player.save(&game), Some(save));
            let events = Vec::from_iter(save.after.is_some().then_some(Event::SaveSet { note, save }));
            return Ok(Decision { events, entry: None });
        }
        Command::SetName { name, note } => {
            return Ok(Decision { events: vec![boards::name(&name, note.checked()?)?], entry: None });
        }
        Command::Award(award) => (award.session, boards::award(context, *award)),
        Command::ResetClocks { note } => {
            return Ok(Decision { events: correct::reset_clocks(context, note.checked()?), entry: None });
        }
    };
    Ok(Decision { events, entry: Some(entry) })
}

impl<'a> DecisionContext<'a> {
    fn entry(self, id: SessionId) -> Result<&'a Entry, Refusal> {
        self.entry.ok_or_else(|| Refusal::not_found(format!("there is no session {id}")))
    }

    /// The player's day, with the plays that games share.
    pub(crate) fn day(self) -> Day {
        Day::at(self.player.day, self.now, &self.configs.current().day)
    }

    pub(crate) fn energy(self) -> Meter {
        Meter::at(self.player.energy, self.now, &self.configs.current().energy)
    }

    fn not_frozen(self, deed: &str) -> Result<(), Refusal> {
        if self.player.is_frozen(self.now) {
            Err(Refusal::new(Code::Frozen, format!("this player is frozen, and can't {deed}")))
        } else {
            Ok(())
        }
    }

    /// A change to the wallet and to energy, unless it would take an amount out of range.
    fn change(self, amounts: Amounts, energy: i64) -> Result<Change, Refusal> {
        let meter = self.energy();
        self.check_fits(&amounts)?;
        self.check_maximums(&amounts)?;
        check_sum("energy", meter.amount, energy)?;
        Ok(Change { amounts, energy, energy_after: (energy != 0).then(|| meter.plus(energy)) })
    }

    fn check_fits(self, amounts: &Amounts) -> Result<(), Refusal> {
        self.player.wallet.beside(amounts).try_for_each(|(name, has, change)| check_sum(name, has, change))
    }

    fn check_maximums(self, amounts: &Amounts) -> Result<(), Refusal> {
        for (asset, &change) in amounts.assets.iter().filter(|&(_, &change)| change > 0) {
            let has = self.player.wallet.named(asset);
            let most = self.configs.current().limit_on(asset, AssetLimit::Max);
            if let Some(most) = most.filter(|&most| has + change > most) {
                let detail = format!("a player holds at most {most} {asset}, and this one has {has}");
                return Err(Refusal::new(Code::Overflow, detail));
            }
        }
        Ok(())
    }

    /// The events for what this much more XP and completions unlock.
    fn unlocks(self, session: SessionId, xp: i64, completions: u64) -> impl Iterator<Item = Event> + use<> {
        let unlocks = self.player.unlocks_after(xp, completions, self.configs.current());
        unlocks.into_iter().map(move |unlock| Event::Unlocked { session, unlock })
    }
}

fn check_sum(name: &str, has: i64, change: i64) -> Result<(), Refusal> {
    if has.saturating_add(change).unsigned_abs() > MAX_AMOUNT.unsigned_abs() {
        return Err(Refusal::new(
            Code::Overflow,
            format!("{name} is {has}, and {change:+} would take it past {MAX_AMOUNT}"),
        ));
    }
    Ok(())
}
