//! The forms that change the ledger. Each is tried as a dry run and shown, and is made only once the agent confirms it.

use anyhow::{Context, ensure};
use axum::response::Response;
use maud::{Markup, html};
use serde_json::json;
use umpire_api::{CorrectionRequest, DryRun, Events, FreezeRequest, NoteRequest, Right, Transfer, right_to};
use umpire_core::{PlayerId, SessionId};
use umpire_economy::{Correction, Entry, Money, PlayerAnswer, Review};
use umpire_explain::{narration, wording};

use super::{
    layout::{self, address, choice, player_link, text},
    see,
    visit::Visit,
};

const WITH_UNLOCKS: &str = "reverse_with_unlocks";
const BANS: [(&str, &str); 5] =
    [("1", "1 day"), ("3", "3 days"), ("7", "7 days"), ("30", "30 days"), ("", "No end")];

fn reason(label: &str) -> Markup {
    html! { label.wide { (label) input name="reason" required maxlength="1000" autocomplete="off"; } }
}

/// The corrections that fit an entry as it stands, and the agent's role.
pub(super) fn for_entry(visit: &Visit, id: SessionId, Entry { state, session, .. }: &Entry) -> Markup {
    let waits = state.review == Some(Review::Waiting);
    let is_rejected = state.settled.as_ref().is_some_and(|(_, settled)| settled.verdict.reason.is_some());
    let corrections = [
        (Correction::Approve, "Approve in review", waits),
        (Correction::Reject, "Reject in review", waits),
        (Correction::Accept, "Accept by its true outcome", is_rejected && !state.accepted),
        (Correction::Refund, "Refund the start", session.is_some() && !state.refunded),
        (
            Correction::Reinstate,
            "Reinstate",
            matches!(state.money, Money::Reversed | Money::Denied) || state.unlocks_taken,
        ),
        (
            Correction::Reverse,
            "Reverse",
            state.money == Money::Paid || state.money == Money::None && state.is_verified(),
        ),
    ];
    let allowed =
        corrections.into_iter().filter(|&(correction, _, fits)| fits && visit.may(right_to(correction)));
    let mut buttons: Vec<_> = allowed.map(|(correction, label, _)| (correction.name(), label)).collect();
    if visit.may(Right::Reverse) && state.has_achievements() && state.money != Money::Held {
        buttons.push((WITH_UNLOCKS, "Reverse with unlocks"));
    }
    html! {
        @if !buttons.is_empty() {
            section {
                h2 { "Correct" }
                (visit.form("/change", html! {
                    input type="hidden" name="id" value=(id);
                    (reason("Reason"))
                    @for (action, label) in buttons { button name="action" value=(action) { (label) "…" } }
                }))
            }
        }
    }
}

/// Takes a play off its boards, if the agent's role may.
pub(super) fn for_board_entry(visit: &Visit, id: SessionId) -> Markup {
    html! {
        @if visit.may(Right::Reverse) {
            details {
                summary { "Remove" }
                (visit.form("/change", html! {
                    input type="hidden" name="id" value=(id);
                    (reason("Reason"))
                    button name="action" value=(Correction::Reverse.name()) { "Preview" }
                }))
            }
        }
    }
}

/// What the agent's role may do to a player.
pub(super) fn for_player(visit: &Visit, player: &PlayerAnswer) -> anyhow::Result<Markup> {
    let form = |action: &str, title: &str, fields: Markup| {
        let content = html! {
            input type="hidden" name="id" value=(player.player);
            (fields)
            button name="action" value=(action) { "Preview" }
        };
        html! { details { summary { (title) } (visit.form("/change", content)) } }
    };
    let mut forms = Vec::new();
    if visit.may(Right::Note) {
        forms.push(form("note", "Add a note", reason("Note")));
    }
    if visit.may(Right::Grant) {
        let names = [visit.ledger.economy()?.currencies(), vec!["energy".to_owned()]].concat();
        let fields = html! {
            // So a form that is sent twice grants once.
            input type="hidden" name="request_id" value={ "console-" (getrandom::u64().ok().context("can't draw a request id")?) };
            label { "Amount" input type="number" name="amount" min="1" required; }
            (choice(visit, "Of", "currency", names.iter().map(|name| (name.as_str(), name.as_str()))))
            (reason("Reason"))
        };
        forms.push(form("grant", "Grant", fields));
    }
    if visit.may(Right::Freeze) {
        forms.push(match player.frozen {
            true => form("unfreeze", "Unfreeze", reason("Reason")),
            false => {
                form("freeze", "Freeze", html! { (choice(visit, "For", "days", BANS)) (reason("Reason")) })
            }
        });
    }
    Ok(html! { @if !forms.is_empty() { section.actions { @for form in forms { (form) } } } })
}

/// What a change did, or would do.
struct Effects {
    player: PlayerId,
    lines: Vec<String>,
}

/// Sends the change that a form asks for. Also returns the page that it was asked for on.
fn send(visit: &Visit, query: DryRun) -> anyhow::Result<(Effects, String)> {
    let (fields, client) = (&visit.fields, &visit.ledger.client);
    let (action, reason) = (fields.text("action"), fields.text("reason").to_owned());
    if !["note", "grant", "freeze", "unfreeze"].contains(&action) {
        let id: SessionId = fields.required("id")?;
        let with_unlocks = action == WITH_UNLOCKS;
        let correction = if with_unlocks { Correction::Reverse } else { action.parse()? };
        let request = CorrectionRequest { request_id: None, correction, reason, with_unlocks, batch: None };
        return Ok((effects(visit, client.correct(&id, &query, &request)?)?, format!("/session?id={id}")));
    }
    let player: PlayerId = fields.required("id")?;
    let effects = match action {
        "grant" => grant(visit, &player, query)?,
        "note" => {
            effects(visit, client.note(&player, &query, &NoteRequest { request_id: None, text: reason })?)?
        }
        _ => {
            let frozen = action == "freeze";
            let days = fields.optional::<u16>("days")?.filter(|_| frozen);
            let until = days.map(|days| visit.clock.now() + i64::from(days) * 86_400_000);
            effects(
                visit,
                client.freeze(&player, &query, &FreezeRequest { request_id: None, frozen, until, reason })?,
            )?
        }
    };
    Ok((effects, address("/player", &[("id", player.as_str())])))
}

fn grant(visit: &Visit, player: &PlayerId, query: DryRun) -> anyhow::Result<Effects> {
    let fields = &visit.fields;
    let amount: u64 = fields.required("amount")?;
    let currency = fields.text("currency");
    let goods = match currency {
        "coins" | "cash_cents" | "xp" | "energy" => json!({currency: amount}),
        _ if visit.ledger.economy()?.assets.contains_key(currency) => json!({"assets": {currency: amount}}),
        _ => json!({"food": {currency: amount}}),
    };
    let transfer = Transfer::new(
        fields.text("request_id").to_owned(),
        fields.text("reason").to_owned(),
        serde_json::from_value(goods)?,
    );
    let answer = visit.ledger.client.grant(player, &query, &transfer)?;
    ensure!(!answer.repeat, "That form has been sent before, so nothing more was granted.");
    let standing = wording::standing(&answer.player)
        .into_iter()
        .map(|(label, text)| format!("then their {label}: {text}"));
    let lines = [format!("granted {amount} {currency}")].into_iter().chain(standing).collect();
    Ok(Effects { player: answer.player.player, lines })
}

fn effects(visit: &Visit, Events { events }: Events) -> anyhow::Result<Effects> {
    let player = events.first().and_then(|record| record.player.clone());
    let player = player.context("That is already so, and nothing was changed.")?;
    Ok(Effects {
        player,
        lines: events.iter().map(|record| narration::deed(&record.event, &visit.clock)).collect(),
    })
}

pub(super) fn submit(visit: &Visit) -> anyhow::Result<Response> {
    let dry_run = visit.fields.text("confirmed").is_empty();
    let (Effects { player, lines: effects }, page) = send(visit, DryRun { dry_run })?;
    if !dry_run {
        return Ok(see(&format!("{page}&done=1")));
    }
    let content = html! {
        section.flagged {
            p { "Nothing is recorded yet. For " (player_link(&player)) ", this would be:" }
            ul { @for effect in effects { li { (text(effect)) } } }
            p { "Under your name, with the words: " q { bdi { (text(visit.fields.text("reason"))) } } }
            (visit.form("/change", html! {
                @for name in ["action", "id", "reason", "request_id", "amount", "currency", "days"] {
                    input type="hidden" name=(name) value=(visit.fields.text(name));
                }
                button name="confirmed" value="1" { "Confirm" }
                a href=(page) { "Cancel" }
            }))
        }
    };
    Ok(layout::page(Some(visit), "Preview", content))
}
