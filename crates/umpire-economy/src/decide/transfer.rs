//! Grants, spends and transactions.

use std::collections::{BTreeMap, BTreeSet};

use bincode::{Encode, enc::Encoder, error::EncodeError};
use umpire_core::{
    Code, MAX_AMOUNT, Refusal, SessionId,
    names::{as_listed, check_listed},
};
use umpire_games::{
    BUILT_IN,
    economy::{Collection, Progress, Unlock},
};

use super::{DecisionContext, check_sum};
use crate::{
    Amounts, BatchId, Config, Event, Goods, RequestKey, Transaction, TransferKind,
    events::{Note, Transferred},
};

/// The most foods, pets or watches that one request may name.
const MOST_NAMES: usize = 64;

/// A request in one form, so that an absent amount and a zero are the same request.
#[derive(PartialEq, Default)]
struct Asked {
    amounts: Amounts,
    energy: i64,
    progress: Progress,
    gifts: Vec<Unlock>,
}

/// The hash of these bytes is stored, and a retry must get the same one after an upgrade. So they are those of the first
/// release, and assets follow only if there are any.
impl Encode for Asked {
    fn encode<E: Encoder>(&self, encoder: &mut E) -> Result<(), EncodeError> {
        let Amounts { coins, cash_cents, xp, food, assets } = &self.amounts;
        (coins, cash_cents, xp, food, self.energy, &self.progress, &self.gifts).encode(encoder)?;
        if assets.is_empty() { Ok(()) } else { assets.encode(encoder) }
    }
}

impl Asked {
    /// Gives each food and asset the name that the config has for it.
    fn respell(&mut self, config: &Config) {
        for (name, count) in std::mem::take(&mut self.amounts.food) {
            self.amounts.add_food(as_listed(&name, config.settings.food.values().flatten()), count);
        }
        for (name, amount) in std::mem::take(&mut self.amounts.assets) {
            add_asset(&mut self.amounts, as_listed(&name, config.assets.keys()), amount);
        }
    }
}

/// Whatever the name, so that `coins` among the assets is refused as unknown, and not taken for the currency.
fn add_asset(amounts: &mut Amounts, name: &str, amount: i64) {
    if amount > 0 {
        let sum = amounts.assets.entry(name.to_owned()).or_default();
        *sum = sum.saturating_add(amount);
    }
}

pub(super) fn transact(
    context: DecisionContext<'_>,
    kind: TransferKind,
    Transaction { request_id, reason, take, give }: Transaction,
    by: String,
    batch: Option<BatchId>,
) -> Result<(SessionId, Vec<Event>), Refusal> {
    let mut take = read(&take.unwrap_or_default())?;
    let mut give = read(&give.unwrap_or_default())?;
    let note = Note { by, reason, batch, request: None }.checked()?;
    let request = match kind {
        TransferKind::Grant => RequestKey::new(&request_id, &(kind, &note.reason, &give)),
        TransferKind::Spend => RequestKey::new(&request_id, &(kind, &note.reason, &take)),
        // Each side is hashed behind its length, as its own end is not marked.
        TransferKind::Transaction => RequestKey::new(
            &request_id,
            &(kind, &note.reason, [&take, &give].map(umpire_core::binary::encode)),
        ),
    }?;
    if let Some((_, first)) = context.entry.and_then(|entry| entry.transfer.as_ref()) {
        request.repeats(first.request)?;
        return Ok((first.session, Vec::new()));
    }
    if take == Asked::default() && give == Asked::default() {
        return Err(Refusal::malformed(format!("the {kind} has no amount")));
    }
    let config = context.configs.current();
    take.respell(config);
    give.respell(config);
    // What a player still holds can be spent after the config has dropped it.
    let not_held =
        take.amounts.assets.keys().filter(|name| !context.player.wallet.assets.contains_key(*name));
    for name in not_held.chain(give.amounts.assets.keys()) {
        check_listed("asset", name, config.assets.keys())?;
    }
    if take != Asked::default() {
        check_spend(context, kind, &take)?;
    }

    let mut unlocks = Vec::new();
    if give != Asked::default() {
        unlocks = context.player.unlocks_after(give.amounts.xp, give.progress.completions, config);
        let gifts = new_gifts(context, &mut give)?;
        if kind == TransferKind::Transaction && take != Asked::default() && gifts.len() < give.gifts.len() {
            return Err(Refusal::conflict(
                "this player already has that pet or watch, so is not charged for it",
            ));
        }
        let gifts: Vec<_> = gifts.into_iter().filter(|gift| !unlocks.contains(gift)).collect();
        unlocks.extend(gifts);
    }
    let already_had = give.gifts.into_iter().filter(|gift| context.player.has_recorded(gift)).collect();
    give.amounts.add(&take.amounts.negated());
    let change = context.change(give.amounts, give.energy - take.energy)?;
    let (session, config) = (context.next_id, context.configs.current_id());
    let made = Transferred {
        session,
        request_id,
        request,
        note,
        config,
        change,
        progress: give.progress,
        already_had,
    };
    let event = match kind {
        TransferKind::Grant => Event::Granted(made),
        TransferKind::Spend => Event::Spent(made),
        TransferKind::Transaction => Event::Transacted(made),
    };
    let unlocked = unlocks.into_iter().map(|unlock| Event::Unlocked { session, unlock });
    Ok((session, [event].into_iter().chain(unlocked).collect()))
}

fn read(goods: &Goods) -> Result<Asked, Refusal> {
    let amount = |name: &str, given: Option<u64>| match given.unwrap_or(0) {
        given if given > MAX_AMOUNT.unsigned_abs() => {
            Err(Refusal::new(Code::Overflow, format!("{name}: {given} is past {MAX_AMOUNT}")))
        }
        given => Ok(given as i64),
    };
    let mut asked = Asked { energy: amount("energy", goods.energy)?, ..Asked::default() };
    asked.amounts.coins = amount("coins", goods.coins)?;
    asked.amounts.cash_cents = amount("cash_cents", goods.cash_cents)?;
    asked.amounts.xp = amount("xp", goods.xp)?;
    asked.progress.completions = amount("completions", goods.completions)?.unsigned_abs();

    let pets: BTreeSet<_> = goods.pets.iter().flatten().copied().collect();
    let watches: BTreeSet<_> =
        goods.watches.iter().flatten().map(|watch| watch.trim().to_lowercase()).collect();
    let names = |amounts: &Option<BTreeMap<_, _>>| amounts.as_ref().map_or(0, BTreeMap::len);
    if watches.len().max(names(&goods.food)).max(names(&goods.assets)) > MOST_NAMES {
        return Err(Refusal::new(
            Code::TooLarge,
            format!("one request names at most {MOST_NAMES} foods, assets or watches"),
        ));
    }
    for (name, &given) in goods.assets.iter().flatten() {
        add_asset(&mut asked.amounts, &name.trim().to_lowercase(), amount("assets", Some(given))?);
    }
    asked.gifts = pets.into_iter().map(Unlock::Pet).chain(watches.into_iter().map(Unlock::Watch)).collect();
    for (name, &count) in goods.food.iter().flatten() {
        asked.amounts.add_food(&name.trim().to_lowercase(), amount("food", Some(count))?);
    }
    asked.progress.stars = goods.stars.as_ref().map_or(Ok(Vec::new()), Collection::checked_stars)?;
    Ok(asked)
}

fn check_spend(context: DecisionContext<'_>, kind: TransferKind, asked: &Asked) -> Result<(), Refusal> {
    if asked.amounts.xp != 0 || asked.progress != Progress::default() || !asked.gifts.is_empty() {
        return Err(Refusal::malformed(format!(
            "a {kind} takes only coins, cash_cents, energy, food and assets"
        )));
    }
    context.not_frozen("spend")?;
    let energy = ("energy", context.energy().amount, asked.energy);
    match context.player.wallet.beside(&asked.amounts).chain([energy]).find(|(_, has, wanted)| has < wanted) {
        Some((name, has, wanted)) => {
            let name: String = name.chars().take(64).collect();
            Err(Refusal::new(
                Code::InsufficientFunds,
                format!("the {kind} takes {wanted} {name}, and this player has {has}"),
            ))
        }
        None => Ok(()),
    }
}

/// Checks a grant's names, and returns the pets and watches that the player lacks.
fn new_gifts(context: DecisionContext<'_>, asked: &mut Asked) -> Result<Vec<Unlock>, Refusal> {
    let (player, config) = (context.player, context.configs.current());
    check_sum("completions", player.completions as i64, asked.progress.completions as i64)?;
    for (name, _) in &asked.amounts.food {
        check_listed("food", name, config.settings.food.values().flatten())?;
    }
    for gift in &mut asked.gifts {
        BUILT_IN.iter().try_for_each(|(_, game)| game.check_item(gift, &config.settings))?;
    }
    let is_new = |gift: &&Unlock| !BUILT_IN.iter().any(|(_, game)| game.owns(&player.standing(config), gift));
    Ok(asked.gifts.iter().filter(is_new).cloned().collect())
}
