//! `ledger grant`.

use std::collections::BTreeMap;

use anyhow::{Context, ensure};
use serde_json::json;
use umpire_api::{Transfer, TransferAnswer};
use umpire_core::{PlayerId, SessionId};
use umpire_economy::Event;
use umpire_explain::wording;
use umpire_games::rhythm::Pet;

use super::{
    bulk_grant,
    connection::{Connection, Invocation},
    correct::Intent,
    new_player::{self, Target},
};
use crate::{
    exit::Exit,
    terminal::{self, safe},
};

#[derive(clap::Args)]
pub(super) struct Arguments {
    /// The player's account id
    #[arg(
        value_name = "PLAYER",
        allow_hyphen_values = true,
        required_unless_present = "from",
        conflicts_with = "from",
        requires = "Gifts"
    )]
    player: Option<PlayerId>,
    #[command(flatten)]
    intent: Intent,
    /// Makes the grant safe to run again: a repeat changes nothing [default: a new one, which is printed, or for a file, one made from the reason]
    #[arg(long, value_name = "TEXT")]
    request_id: Option<String>,
    #[command(flatten)]
    gifts: Gifts,
    #[command(flatten)]
    file: bulk_grant::Arguments,
}

#[derive(clap::Args)]
#[group(multiple = true, conflicts_with = "from")]
#[command(next_help_heading = "What to give")]
struct Gifts {
    /// Coins
    #[arg(long, value_name = "N", value_parser = amount, allow_negative_numbers = true)]
    coins: Option<u64>,
    /// Cash, in cents
    #[arg(long, value_name = "N", value_parser = amount, allow_negative_numbers = true)]
    cash_cents: Option<u64>,
    /// Energy, which may go above the maximum
    #[arg(long, value_name = "N", value_parser = amount, allow_negative_numbers = true)]
    energy: Option<u64>,
    /// XP, with the levels and unlocks that it brings
    #[arg(long, value_name = "N", value_parser = amount, allow_negative_numbers = true)]
    xp: Option<u64>,
    /// A food, and how many. This and the options below it that take a name or a level may be repeated
    #[arg(long, value_name = "NAME[=N]", value_delimiter = ',', value_parser = named_amount)]
    food: Vec<(String, u64)>,
    /// One of the config's assets, and how much
    #[arg(long, value_name = "NAME[=N]", value_delimiter = ',', value_parser = named_amount)]
    asset: Vec<(String, u64)>,
    /// A pet
    #[arg(long, value_name = "NAME", value_delimiter = ',')]
    pet: Vec<Pet>,
    /// A watch
    #[arg(long, value_name = "NAME", value_delimiter = ',')]
    watch: Vec<String>,
    /// Completions, for a player brought in from elsewhere
    #[arg(long, value_name = "N", value_parser = amount, allow_negative_numbers = true)]
    completions: Option<u64>,
    /// A Bubble level that was cleared elsewhere, with 1 to 3 stars. It pays no first-clear bonus
    #[arg(long, value_name = "LEVEL=N", value_delimiter = ',', value_parser = super::grants_file::stars)]
    stars: Vec<(u16, u8)>,
}

fn amount(text: &str) -> anyhow::Result<u64> {
    ensure!(!text.starts_with('-'), "a grant only gives: to take something back, use `ledger reverse`");
    text.trim().parse().context("expected a whole number")
}

fn named_amount(text: &str) -> anyhow::Result<(String, u64)> {
    let (name, count) = text.split_once('=').unwrap_or((text, "1"));
    Ok((name.to_owned(), amount(count)?))
}

fn summed(amounts: Vec<(String, u64)>) -> BTreeMap<String, u64> {
    let mut sums = BTreeMap::<_, u64>::new();
    for (name, amount) in amounts {
        let sum = sums.entry(name).or_default();
        *sum = sum.saturating_add(amount);
    }
    sums
}

impl Gifts {
    fn into_transfer(self, request_id: String, reason: String) -> anyhow::Result<Transfer> {
        let Self { coins, cash_cents, energy, xp, completions, .. } = self;
        let mut stars = BTreeMap::new();
        for (level, count) in self.stars {
            let other = stars.insert(level, count);
            ensure!(
                other.is_none_or(|other| other == count),
                "--stars gives level {level} two numbers of stars"
            );
        }
        let stars = Some(stars);
        Ok(Transfer {
            request_id,
            reason,
            coins,
            cash_cents,
            energy,
            food: Some(summed(self.food)),
            assets: Some(summed(self.asset)),
            xp,
            pets: Some(self.pet),
            watches: Some(self.watch),
            completions,
            stars,
        })
    }
}

pub(super) fn run(
    call: &Invocation,
    Arguments { player, intent, request_id, gifts, file }: Arguments,
) -> anyhow::Result<Exit> {
    let Some(player) = player else { return bulk_grant::run(call, file, &intent, request_id) };
    let Target { ledger, player, is_new } = new_player::confirm(call, player)?;
    let request_id = request_id.map_or_else(new_request_id, Ok)?;
    let transfer = gifts.into_transfer(request_id.clone(), intent.reason.clone())?;
    let TransferAnswer { player: after, repeat, reversed } =
        ledger.client.grant(&player, &intent.query(), &transfer)?;
    // The grant stands, so a failure to find its id must not look like a failure to make it.
    let id = (repeat || !intent.dry_run).then(|| find(&ledger, &player, &request_id)).flatten();
    drop(ledger);

    if call.json {
        let mut answer = serde_json::to_value(&after)?;
        answer["grant"] = json!(id);
        answer["request_id"] = json!(request_id);
        answer["repeat"] = json!(repeat);
        answer["reversed"] = json!(reversed);
        answer["new_player"] = json!(is_new);
        answer["dry_run"] = json!(intent.dry_run);
        terminal::print_json(&answer)?;
        return Ok(Exit::Fine);
    }
    let id = id.map(|id| format!(" as {id}")).unwrap_or_default();
    if reversed {
        terminal::print(safe(format!(
            "Request {request_id} was already granted{id}, and has since been reversed, so {player} doesn't have it. \
             Nothing was changed: `ledger reinstate` gives it back."
        )))?;
        return Ok(Exit::Fine);
    }
    terminal::print(safe(match (repeat, intent.dry_run) {
        (true, _) => format!(
            "Request {request_id} was already granted{id}, so nothing was changed. It left {player} with:"
        ),
        (false, true) => format!("Dry run, so nothing was recorded. The grant would leave {player} with:"),
        (false, false) => format!("Granted{id}, with request id {request_id}. It leaves {player} with:"),
    }))?;
    wording::standing(&after)
        .into_iter()
        .map(wording::labelled)
        .try_for_each(|line| terminal::print(format!("  {}", safe(line))))?;
    Ok(Exit::Fine)
}

/// It is told before it is sent, so that a grant whose answer is lost can be repeated safely.
fn new_request_id() -> anyhow::Result<String> {
    let id = format!("grant-{:016x}", getrandom::u64().ok().context("can't draw a request id")?);
    terminal::warn(format!("To run this again without granting twice, add --request-id {id}"));
    Ok(id)
}

fn find(ledger: &Connection, player: &PlayerId, request_id: &str) -> Option<SessionId> {
    ledger.events_of(player).map_while(Result::ok).find_map(|record| match record.event {
        Event::Granted(grant) if grant.request_id == request_id => Some(grant.session),
        _ => None,
    })
}
