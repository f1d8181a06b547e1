//! The forms that ask for a change. They offer only what fits, and what the agent's role may do.

use maud::{Markup, html};
use umpire_api::{Policy, Right, right_to};
use umpire_core::{SessionId, names::same_name, words::listed};
use umpire_economy::{Correction, Entry, Money, PlayerAnswer, Review};

use super::{
    layout::{choice, text},
    visit::Visit,
};

pub(super) const WITH_UNLOCKS: &str = "reverse_with_unlocks";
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
        let policy = &visit.agent.policy;
        let mut names = [visit.ledger.economy()?.currencies(), vec!["energy".to_owned()]].concat();
        names.retain(|name| may_give(policy, name));
        let fields = html! {
            (limits(policy))
            label { "Amount" input type="number" name="amount" min="1" required; }
            (choice(visit, "Of", "currency", names.iter().map(|name| (name.as_str(), name.as_str()))))
            (reason("Reason"))
        };
        forms.extend((!names.is_empty()).then(|| form("grant", "Grant", fields)));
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

/// A role that has limits may give only what they name.
fn may_give(policy: &Policy, name: &str) -> bool {
    let limits = Vec::from_iter(
        policy.tables().into_iter().flat_map(|(_, limits)| limits).filter(|(own, _)| same_name(name, own)),
    );
    !policy.limits_amounts() || !limits.is_empty() && limits.iter().all(|&(_, &most)| most > 0)
}

fn limits(policy: &Policy) -> Markup {
    html! {
        @for (limits, scope) in [(&policy.per_grant, "in one grant"), (&policy.per_day, "in a day")] {
            @if !limits.is_empty() {
                p.quiet { "Your role may give at most " (text(listed(limits.iter().map(|(name, most)| format!("{most} {name}")), ""))) " " (scope) "." }
            }
        }
    }
}
