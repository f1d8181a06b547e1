//! Charts of payouts and rejections, by day and by build.

use std::cmp::Reverse;

use axum::response::Response;
use jiff::ToSpan;
use maud::{Markup, html};
use umpire_ledger::Span;
use umpire_support::stats::Tally;

use super::{
    layout::{self, address, choice, text},
    visit::Visit,
};

const PERIODS: [(&str, &str); 4] = [("", "14 days"), ("1", "Today"), ("7", "7 days"), ("30", "30 days")];
/// Clients name their own builds, so there is no end to the names.
const MOST_BUILDS: usize = 15;
/// Builds are ranked as if each had this many more good plays, so that one rejection in one play is not the worst.
const BENEFIT_OF_DOUBT: u64 = 10;

/// One bar of each chart.
struct Group<'a> {
    label: Markup,
    tally: &'a Tally,
}

pub(super) fn page(visit: &Visit) -> anyhow::Result<Response> {
    let days: u8 = visit.fields.number("days")?.unwrap_or(14).max(1);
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
    let mut builds = Vec::from_iter(&stats.by_client);
    builds.sort_by_cached_key(|(build, tally)| (Reverse(tally.started), version_order(build)));
    let mut most_played = builds[..builds.len().min(MOST_BUILDS)].to_vec();
    most_played.sort_by_cached_key(|(build, _)| version_order(build));
    builds.sort_by_cached_key(|(build, tally)| {
        Reverse((tally.rejected * 1_000_000 / (replays(tally) + BENEFIT_OF_DOUBT), version_order(build)))
    });
    builds.truncate(MOST_BUILDS);
    let (most_played, most_rejected) = (linked(&most_played, span, days), linked(&builds, span, days));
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
                @for (name, paid, rejected) in [("day", &by_day, &by_day), ("build", &most_played, &most_rejected)] {
                    section { h2 { "Payouts by " (name) ", in " (text(currency)) } (payouts(paid, currency)) }
                    section.rejections { h2 { "Rejections by " (name) } (rejections(rejected)) }
                }
            }
            p.quiet {
                "Payouts are rewards, before corrections. A rejection's bar is its share of the replays, and the builds that reject the most come first."
                @if stats.by_client.len() > MOST_BUILDS { " Of " (stats.by_client.len()) " builds, each chart has " (MOST_BUILDS) ". For payouts those are the most played." }
            }
        }
    };
    Ok(layout::page(Some(visit), "Charts", content))
}

fn replays(tally: &Tally) -> u64 {
    tally.verified + tally.rejected
}

/// Sorts 1.8 before 1.10.
fn version_order(build: &Option<String>) -> Vec<(Option<u64>, &str)> {
    let parts = build.iter().flat_map(|build| build.split(|character: char| !character.is_alphanumeric()));
    parts.map(|part| (part.parse().ok(), part)).collect()
}

/// Each build links to its rejections.
fn linked<'a>(builds: &[(&Option<String>, &'a Tally)], span: Span, days: u8) -> Vec<Group<'a>> {
    let since = span.since.unwrap_or(0).to_string();
    let label = |build: &Option<String>| match build {
        Some(build) => html! {
            a href=(address("/sessions", &[("client", build), ("status", "rejected"), ("days", &days.to_string()), ("since", &since)])) { bdi { (text(build)) } }
        },
        None => text("(not given)"),
    };
    builds.iter().map(|&(build, tally)| Group { label: label(build), tally }).collect()
}

fn payouts(groups: &[Group<'_>], currency: &str) -> Markup {
    let paid = |tally: &Tally| {
        tally.paid.entries().find(|&(name, _)| name == currency).map_or(0, |(_, amount)| amount)
    };
    let most = groups.iter().map(|group| paid(group.tally)).fold(1, Ord::max);
    bars(groups, |tally| (100.0 * paid(tally) as f64 / most as f64, paid(tally).to_string()))
}

fn rejections(groups: &[Group<'_>]) -> Markup {
    bars(groups, |tally| {
        let percent = 100.0 * tally.rejected as f64 / replays(tally).max(1) as f64;
        (percent, format!("{} of {}, {percent:.1}%", tally.rejected, replays(tally)))
    })
}

/// A bar for each group. `measure` gives its length in percent of the width, and its figure.
fn bars(groups: &[Group<'_>], measure: impl Fn(&Tally) -> (f64, String)) -> Markup {
    html! {
        table.bars {
            @for Group { label, tally } in groups {
                @let (length, figure) = measure(tally);
                tr {
                    th scope="row" { (label) }
                    td {
                        svg viewBox="0 0 100 1" preserveAspectRatio="none" aria-hidden="true" {
                            rect width=(format!("{length:.1}")) height="1" {}
                        }
                    }
                    td { (figure) }
                }
            }
        }
    }
}
