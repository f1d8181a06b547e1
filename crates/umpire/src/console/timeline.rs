//! A player's events in pages, newest first, with filters and totals for their money.

use std::collections::{BTreeMap, VecDeque};

use maud::{Markup, html};
use umpire_api::Remarks;
use umpire_core::{Instant, PlayerId};
use umpire_economy::amount_in_words;
use umpire_explain::{
    narration,
    profile::{self, Moment},
};

use super::{
    layout::{address, choice, session_link, table, text, whole, with_links},
    visit::Visit,
};

const ROWS_IN_PAGE: usize = 50;
/// Totals read every event, so they go back only this far.
const MOST_TOTALLED: usize = 10_000;
const DIRECTIONS: [(&str, &str); 3] = [("", "Gains and losses"), ("gains", "Gains"), ("losses", "Losses")];
/// What the links to other pages of a list keep.
const KEPT: [&str; 5] = ["id", "view", "currency", "direction", "to"];

struct Filter<'a> {
    only_money: bool,
    currency: &'a str,
    direction: &'a str,
    until: Option<Instant>,
}

impl Filter<'_> {
    /// The parts of an event's change to the wallet that are wanted.
    fn amounts<'a>(&self, moment: &'a Moment) -> impl Iterator<Item = (&'a str, i64)> {
        let amounts = moment.money.iter().flat_map(|(change, _)| change.entries());
        amounts.filter(|&(name, amount)| {
            let direction = if amount > 0 { "gains" } else { "losses" };
            ["", name].contains(&self.currency) && ["", direction].contains(&self.direction)
        })
    }

    fn is_in_period(&self, moment: &anyhow::Result<Moment>) -> bool {
        moment.as_ref().map_or(true, |moment| self.until.is_none_or(|until| moment.record.at < until))
    }
}

pub(super) fn timeline(
    visit: &Visit,
    id: &PlayerId,
    latest: &Remarks,
    only_money: bool,
) -> anyhow::Result<Markup> {
    let fields = &visit.fields;
    let filter = Filter {
        only_money,
        currency: fields.text("currency"),
        direction: fields.text("direction"),
        until: fields.end_of_day("to")?,
    };
    let in_period = || visit.ledger.timeline(id, latest).filter(|moment| filter.is_in_period(moment));
    let is_wanted = |moment: &Moment| !filter.only_money || filter.amounts(moment).next().is_some();
    let list = paged(
        visit,
        in_period().filter(|moment| moment.as_ref().map_or(true, is_wanted)),
        |moment| moment.record.seq,
        |page| {
            table(
                ["When", "What happened", "Wallet"],
                page.iter().map(|moment| cells(visit, moment)),
                "Nothing yet.",
            )
        },
    )?;
    let currencies = if only_money { visit.ledger.economy()?.currencies() } else { Vec::new() };
    Ok(html! {
        form action="/player#events" {
            @for name in ["id", "view"] { input type="hidden" name=(name) value=(fields.text(name)); }
            @if only_money {
                (choice(visit, "Currency", "currency", [("", "Any")].into_iter().chain(currencies.iter().map(|name| (name.as_str(), name.as_str())))))
                (choice(visit, "Direction", "direction", DIRECTIONS))
            }
            label { "Up to, by UTC" input type="date" name="to" value=(fields.text("to")); }
            button { "Show" }
        }
        @if only_money { (totals(&filter, in_period())?) }
        (list)
    })
}

fn cells(visit: &Visit, Moment { record, money }: &Moment) -> [Markup; 3] {
    [
        html! { (whole(visit.clock.show(record.at))) @if let Some(id) = record.event.entry() { br; (session_link(id)) } },
        with_links(&narration::signed(&record.event, &visit.clock)),
        html! {
            @if let Some((change, wallet)) = money {
                @for (index, (name, amount)) in change.entries().enumerate() { @if index > 0 { ", " } (signed(name, amount)) }
                br;
                small.quiet { "leaving " (text(profile::balances(change, wallet))) }
            }
        },
    ]
}

fn signed(name: &str, amount: i64) -> Markup {
    html! { strong.gain[amount > 0].bad[amount < 0] { @if amount > 0 { "+" } (text(amount_in_words(name, amount))) } }
}

fn totals(
    filter: &Filter<'_>,
    mut moments: impl Iterator<Item = anyhow::Result<Moment>>,
) -> anyhow::Result<Markup> {
    let mut totals = BTreeMap::<String, [i64; 2]>::new();
    for moment in moments.by_ref().take(MOST_TOTALLED) {
        for (name, amount) in filter.amounts(&moment?) {
            let total = &mut totals.entry(name.to_owned()).or_default()[usize::from(amount < 0)];
            *total = total.saturating_add(amount);
        }
    }
    let scope = if moments.next().is_some() {
        format!("In the last {MOST_TOTALLED} events")
    } else {
        "In all".to_owned()
    };
    let parts =
        totals.iter().flat_map(|(name, sums)| sums.map(|sum| (name, sum))).filter(|&(_, sum)| sum != 0);
    Ok(html! {
        @if !totals.is_empty() {
            p.totals { (scope) ": " @for (index, (name, sum)) in parts.enumerate() { @if index > 0 { ", " } (signed(name, sum)) } }
        }
    })
}

/// Shows one page of a list that is newest first, and reads no further than that. A page is named by the `number` of its
/// first row, so new events don't shift it.
pub(super) fn paged<T>(
    visit: &Visit,
    rows: impl Iterator<Item = anyhow::Result<T>>,
    number: impl Fn(&T) -> u64,
    show: impl FnOnce(&[T]) -> Markup,
) -> anyhow::Result<Markup> {
    let from = visit.fields.number("from")?.unwrap_or(u64::MAX);
    // The page, with the one before it.
    let mut window = VecDeque::new();
    let mut in_page = 0;
    let mut older = None;
    for row in rows {
        let row = row?;
        if in_page == ROWS_IN_PAGE {
            older = Some(number(&row));
            break;
        }
        in_page += usize::from(number(&row) <= from);
        window.push_back(row);
        if window.len() > 2 * ROWS_IN_PAGE {
            window.pop_front();
        }
    }
    let window = window.make_contiguous();
    let (newer, page) = window.split_at(window.len().saturating_sub(ROWS_IN_PAGE));
    let link = |from: u64, label: &str| {
        let from = from.to_string();
        let query = [&KEPT.map(|name| (name, visit.fields.text(name)))[..], &[("from", &from)]].concat();
        html! { a href={ (address("/player", &query)) "#events" } { (label) } }
    };
    Ok(html! {
        (show(page))
        @if !newer.is_empty() || older.is_some() {
            nav.pages {
                @if let Some(first) = newer.first() { (link(u64::MAX, "Newest")) (link(number(first), "Newer")) }
                @if let Some(older) = older { (link(older, "Older")) (link(0, "Oldest")) }
            }
        }
    })
}
