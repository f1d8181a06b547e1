//! Charts of payouts and rejections, by day and by build.

use std::cmp::Reverse;

use axum::response::Response;
use jiff::ToSpan;
use maud::{Markup, html};
use umpire_ledger::Span;
use umpire_support::stats::{Stats, Tally};

use super::{
    layout::{self, address, choice, text},
    visit::Visit,
};

const PERIODS: [(&str, &str); 4] = [("", "14 days"), ("1", "Today"), ("7", "7 days"), ("30", "30 days")];
/// Clients name their own builds, so there is no end to the names.
const MOST_BUILDS: usize = 15;

/// One bar of each chart.
struct Group<'a> {
    label: Markup,
    tally: &'a Tally,
}

pub(super) fn page(visit: &Visit) -> anyhow::Result<Response> {
    let days: u8 = visit.fields.optional("days")?.unwrap_or(14).max(1);
    let first = visit.clock.0.start_of_day()?.checked_sub((i64::from(days) - 1).days())?;
    let span = Span { since: Some(first.timestamp().as_millisecond()), until: None };
    let stats = visit.ledger.stats(span, &visit.clock)?;
    let currency = Some(visit.fields.text("currency")).filter(|name| !name.is_empty()).unwrap_or("coins");

    let nothing = Tally::default();
    let day = |day: jiff::civil::Date| Group {
        label: text(day.strftime("%a %-d %b")),
        tally: stats.by_day.get(&day).unwrap_or(&nothing),
    };
    let by_day: Vec<_> = first.date().series(1.day()).take(days.into()).map(day).collect();
    let by_build = builds(&stats, span, days);
    let content = html! {
        section {
            form action="/charts" {
                (choice(visit, "Period, by UTC", "days", PERIODS))
                (choice(visit, "Payouts in", "currency", stats.total.paid.entries().map(|(name, _)| (name, name))))
                button { "Show" }
            }
        }
        @if stats.by_client.is_empty() { section { p.quiet { "Nobody played in this period." } } } @else {
            div.charts {
                @for (name, groups) in [("day", &by_day), ("build", &by_build)] {
                    section { h2 { "Payouts by " (name) ", in " (text(currency)) } (payouts(groups, currency)) }
                    section.rejections { h2 { "Rejections by " (name) } (rejections(groups)) }
                }
            }
            p.quiet {
                "Payouts are rewards, before corrections. A rejection's bar is its share of the replays."
                @if stats.by_client.len() > MOST_BUILDS { " Only the " (MOST_BUILDS) " most played builds are shown." }
            }
        }
    };
    Ok(layout::page(Some(visit), "Charts", content))
}

/// The most played builds, by name. Each links to its rejections.
fn builds(stats: &Stats, span: Span, days: u8) -> Vec<Group<'_>> {
    let mut builds: Vec<_> = stats.by_client.iter().collect();
    builds.sort_by_key(|(_, tally)| Reverse(tally.started));
    builds.truncate(MOST_BUILDS);
    builds.sort_by_key(|&(build, _)| build);
    let since = span.since.unwrap_or(0).to_string();
    let label = |build: &Option<String>| match build {
        Some(build) => html! {
            a href=(address("/sessions", &[("client", build), ("status", "rejected"), ("days", &days.to_string()), ("since", &since)])) { bdi { (text(build)) } }
        },
        None => text("(not given)"),
    };
    builds.into_iter().map(|(build, tally)| Group { label: label(build), tally }).collect()
}

fn payouts(groups: &[Group<'_>], currency: &str) -> Markup {
    bars(groups, |tally| {
        let paid = tally.paid.entries().find(|&(name, _)| name == currency).map_or(0, |(_, amount)| amount);
        (paid as f64, paid.to_string())
    })
}

fn rejections(groups: &[Group<'_>]) -> Markup {
    bars(groups, |tally| {
        let replays = tally.verified + tally.rejected;
        (tally.rejected as f64 / replays.max(1) as f64, format!("{} of {replays}", tally.rejected))
    })
}

/// A bar for each group, of which the longest fills the width. `measure` gives its length and its figure.
fn bars(groups: &[Group<'_>], measure: impl Fn(&Tally) -> (f64, String)) -> Markup {
    let longest = groups.iter().map(|group| measure(group.tally).0).fold(f64::MIN_POSITIVE, f64::max);
    html! {
        table.bars {
            @for Group { label, tally } in groups {
                @let (length, figure) = measure(tally);
                tr {
                    th scope="row" { (label) }
                    td {
                        svg viewBox="0 0 100 1" preserveAspectRatio="none" aria-hidden="true" {
                            rect width=(format!("{:.1}", 100.0 * length / longest)) height="1" {}
                        }
                    }
                    td { (figure) }
                }
            }
        }
    }
}
