//! The forms that change the ledger. Each is tried as a dry run and shown, and is made only once the agent confirms it.

use anyhow::{Context, ensure};
use axum::response::Response;
use maud::{Markup, html};
use serde_json::{Value, json};
use umpire_core::{PlayerId, SessionId};
use umpire_economy::{Correction, Entry, Money, PlayerAnswer, Review};
use umpire_explain::{narration, wording};
use umpire_service::{
    Right, right_to,
    staff::{CorrectionRequest, Events},
};

use super::{
    layout::{self, address, choice, player_link, text},
    see,
    visit::Visit,
};
use crate::client::player_path;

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
        (Correction::Reverse, "Reverse", state.money == Money::Paid),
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

/// A change as the service takes it.
struct Change {
    route: String,
    body: Value,
    /// The page that it was asked for on.
    page: String,
}

fn read(visit: &Visit) -> anyhow::Result<Change> {
    let fields = &visit.fields;
    let reason = fields.text("reason");
    let for_player = |route: &str, body| {
        let player: PlayerId = fields.required("id")?;
        let page = address("/player", &[("id", player.as_str())]);
        Ok(Change { route: format!("{}/{route}", player_path(&player)), body, page })
    };
    match fields.text("action") {
        "note" => for_player("notes", json!({"text": reason})),
        "grant" => for_player("grants", grant(visit)?),
        "unfreeze" => for_player("freeze", json!({"frozen": false, "reason": reason})),
        "freeze" => {
            let until =
                fields.optional::<u16>("days")?.map(|days| visit.clock.now() + i64::from(days) * 86_400_000);
            for_player("freeze", json!({"frozen": true, "until": until, "reason": reason}))
        }
        action => {
            let id: SessionId = fields.required("id")?;
            let with_unlocks = action == WITH_UNLOCKS;
            let correction = if with_unlocks { Correction::Reverse } else { action.parse()? };
            let body = json!(CorrectionRequest {
                request_id: None,
                correction,
                reason: reason.to_owned(),
                with_unlocks,
                batch: None
            });
            Ok(Change {
                route: format!("/v1/sessions/{id}/corrections"),
                body,
                page: format!("/session?id={id}"),
            })
        }
    }
}

fn grant(visit: &Visit) -> anyhow::Result<Value> {
    let fields = &visit.fields;
    let amount: u64 = fields.required("amount")?;
    let config = visit.ledger.economy()?;
    let mut body = json!({"request_id": fields.text("request_id"), "reason": fields.text("reason")});
    match fields.text("currency") {
        name @ ("coins" | "cash_cents" | "xp" | "energy") => body[name] = amount.into(),
        name if config.assets.contains_key(name) => body["assets"] = json!({name: amount}),
        name => body["food"] = json!({name: amount}),
    }
    Ok(body)
}

pub(super) fn submit(visit: &Visit) -> anyhow::Result<Response> {
    let Change { route, body, page } = read(visit)?;
    let dry_run = visit.fields.text("confirmed").is_empty();
    let client = &visit.ledger.client;
    let answer = client.send(&format!("{route}?dry_run={dry_run}"), Some(body.to_string().as_bytes()))?;
    ensure!(
        !answer.headers().contains_key("umpire-repeat"),
        "That form has been sent before, so nothing more was granted."
    );
    let (player, effects) = effects(visit, client.parse(&answer)?)?;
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

/// Whom the service's answer is about, and what it says in words.
fn effects(visit: &Visit, answer: Value) -> anyhow::Result<(PlayerId, Vec<String>)> {
    if visit.fields.text("action") == "grant" {
        let after: PlayerAnswer = serde_json::from_value(answer)?;
        let given = format!("granted {} {}", visit.fields.text("amount"), visit.fields.text("currency"));
        let standing =
            wording::standing(&after).into_iter().map(|(label, text)| format!("then their {label}: {text}"));
        return Ok((after.player, [given].into_iter().chain(standing).collect()));
    }
    let Events { events } = serde_json::from_value(answer)?;
    let player = events.first().and_then(|record| record.player.clone());
    let player = player.context("That is already so, and nothing was changed.")?;
    Ok((player, events.iter().map(|record| narration::deed(&record.event, &visit.clock)).collect()))
}
