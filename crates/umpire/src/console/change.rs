//! Changes to the ledger. Each is tried as a dry run and shown, and is made only once the agent confirms it.

use anyhow::Context;
use axum::response::{IntoResponse, Response};
use maud::{Markup, html};
use serde_json::json;
use umpire_api::{CorrectionRequest, DryRun, Events, FreezeRequest, NoteRequest, Transfer};
use umpire_core::{Instant, PlayerId, SessionId};
use umpire_economy::{Amounts, Correction, Money, amount_in_words};
use umpire_explain::{Story, narration, profile, wording};
use umpire_support::LedgerReader;

use super::{
    forms::WITH_UNLOCKS,
    layout::{self, address, player_link, session_link, text},
    notice, see,
    visit::{Fields, Visit},
};

const OF_PLAYERS: [&str; 4] = ["note", "grant", "freeze", "unfreeze"];

/// The page of what a form is about.
pub(super) fn subject_page(fields: &Fields) -> Option<String> {
    let action = Some(fields.text("action")).filter(|action| !action.is_empty())?;
    Some(address(
        if OF_PLAYERS.contains(&action) { "/player" } else { "/session" },
        &[("id", fields.text("id"))],
    ))
}

/// A change, with all that must be the same if its form is sent twice. The second then gets the first one's answer.
struct Change<'a> {
    visit: &'a Visit,
    request_id: String,
    /// When a freeze ends.
    until: Option<Instant>,
    query: DryRun,
}

/// What a change did, or would do.
struct Effects {
    player: PlayerId,
    lines: Vec<String>,
    wallet_change: Amounts,
}

impl<'a> Change<'a> {
    fn of(visit: &'a Visit) -> anyhow::Result<Self> {
        let fields = &visit.fields;
        let request_id = match fields.optional("request_id")? {
            Some(id) => id,
            None => format!("console-{}", getrandom::u64().ok().context("can't draw a request id")?),
        };
        let after_days =
            fields.number::<u16>("days")?.map(|days| visit.clock.now() + i64::from(days) * 86_400_000);
        let query = DryRun { dry_run: fields.text("confirmed").is_empty() };
        Ok(Self { visit, request_id, until: fields.number("until")?.or(after_days), query })
    }

    fn send(&self) -> anyhow::Result<Effects> {
        let Self { visit: Visit { fields, ledger, .. }, query, .. } = self;
        let (action, reason) = (fields.text("action"), fields.text("reason").to_owned());
        let request_id = Some(self.request_id.clone());
        let Events { events } = match action {
            "grant" => return self.grant(&fields.required("id")?),
            "note" => ledger.client.note(
                &fields.required("id")?,
                query,
                &NoteRequest { request_id, text: reason },
            )?,
            "freeze" | "unfreeze" => {
                let request =
                    FreezeRequest { request_id, frozen: action == "freeze", until: self.until, reason };
                ledger.client.freeze(&fields.required("id")?, query, &request)?
            }
            _ => {
                let with_unlocks = action == WITH_UNLOCKS;
                let correction = if with_unlocks { Correction::Reverse } else { action.parse()? };
                let request = CorrectionRequest { request_id, correction, reason, with_unlocks, batch: None };
                ledger.client.correct(&fields.required("id")?, query, &request)?
            }
        };
        let player = events.first().and_then(|record| record.player.clone());
        let mut wallet_change = Amounts::default();
        events
            .iter()
            .filter_map(|record| record.event.wallet_change())
            .for_each(|change| wallet_change.add(change));
        Ok(Effects {
            player: player.context("That is already so, and nothing was changed.")?,
            lines: events.iter().map(|record| narration::deed(&record.event, &self.visit.clock)).collect(),
            wallet_change,
        })
    }

    fn grant(&self, player: &PlayerId) -> anyhow::Result<Effects> {
        let Visit { fields, ledger, .. } = self.visit;
        let amount: u64 = fields.number("amount")?.context("The amount is missing.")?;
        let currency = fields.text("currency");
        let goods = match currency {
            "coins" | "cash_cents" | "xp" | "energy" => json!({currency: amount}),
            _ if ledger.economy()?.assets.contains_key(currency) => json!({"assets": {currency: amount}}),
            _ => json!({"food": {currency: amount}}),
        };
        let reason = fields.text("reason").to_owned();
        let transfer = Transfer::new(self.request_id.clone(), reason, serde_json::from_value(goods)?);
        let answer = ledger.client.grant(player, &self.query, &transfer)?;
        let standing = wording::standing(&answer.player).into_iter().filter(|_| self.query.dry_run);
        let standing = standing.map(|(label, text)| format!("then their {label}: {text}"));
        let lines = [format!("granted {amount} {currency}")].into_iter().chain(standing).collect();
        Ok(Effects { player: answer.player.player, lines, wallet_change: Amounts::default() })
    }
}

pub(super) fn submit(visit: &Visit) -> anyhow::Result<Response> {
    let change = Change::of(visit)?;
    let page = subject_page(&visit.fields).context("The form says nothing to do.")?;
    let effects = change.send()?;
    if !change.query.dry_run {
        return Ok((notice::leave(&effects.lines.join("; ")), see(&page)).into_response());
    }
    let content = html! {
        section.flagged {
            p { "Nothing is recorded yet. For " (player_link(&effects.player)) ", this would be:" }
            ul { @for effect in &effects.lines { li { (text(effect)) } } }
            @if !OF_PLAYERS.contains(&visit.fields.text("action")) { (about_entry(visit, visit.fields.required("id")?)?) }
            (wallet_after(visit, &effects)?)
            p { "Under your name, with the words: " q { bdi { (text(visit.fields.text("reason"))) } } }
            (visit.form("/change", html! {
                @for name in ["action", "id", "reason", "amount", "currency"] {
                    input type="hidden" name=(name) value=(visit.fields.text(name));
                }
                input type="hidden" name="request_id" value=(change.request_id);
                input type="hidden" name="until" value=[change.until];
                button name="confirmed" value="1" { "Confirm" }
                a href=(page) { "Cancel" }
            }))
        }
    };
    Ok(layout::page(Some(visit), "Preview", content))
}

/// Which entry is corrected, and what follows that no event says.
fn about_entry(visit: &Visit, id: SessionId) -> anyhow::Result<Markup> {
    let story = Story::new(id, visit.ledger.entry_records(id)?)?;
    let entry = story.entry();
    let action = visit.fields.text("action").parse().ok();
    let stays_rejected = entry.state.settled.is_some() && !entry.state.is_verified();
    Ok(html! {
        p {
            "It corrects " (session_link(id)) ", of " (visit.clock.show(entry.at))
            @if let Some((setup, _)) = story.rules() { ": " (text(wording::setup(setup))) } "."
        }
        @if matches!(action, Some(Correction::Reject | Correction::Reverse)) && entry.state.money == Money::Held {
            p.bad { "This denies them " (text(&entry.state.payout.amounts)) "." }
        }
        @if action == Some(Correction::Approve) && stays_rejected {
            p.bad { "The play stays rejected, and pays nothing. To pay it, accept it by its true outcome." }
        }
    })
}

fn wallet_after(visit: &Visit, Effects { player, wallet_change, .. }: &Effects) -> anyhow::Result<Markup> {
    if wallet_change.is_nothing() {
        return Ok(html! {});
    }
    let mut wallet = visit.ledger.remarks(player)?.wallet;
    wallet.add(wallet_change);
    let debts = wallet_change.entries().filter(|&(name, change)| change < 0 && wallet.holding(name) < 0);
    Ok(html! {
        p { "They would then have " (text(profile::balances(wallet_change, &wallet))) "." }
        @for (name, _) in debts {
            p.bad { "That leaves a debt of " (text(amount_in_words(name, -wallet.holding(name)))) ", which later rewards go to pay." }
        }
    })
}
