//! What was measured, the ratios between those figures, and the goals for them.

use std::fmt::Write;

use serde_json::{Map, Value};

#[derive(Clone, Copy)]
enum Goal {
    AtLeast(f64),
    AtMost(f64),
}

/// A figure, and the two that it is the quotient of.
const RATIOS: &[(&str, &str, &str)] = &[
    ("song_vs_bare_hyper", "song_instructions", "bare_hyper_instructions"),
    ("song_vs_other", "song_instructions", "other_song_instructions"),
    ("npm_vs_other", "npm_per_second", "other_npm_per_second"),
    ("ranks_vs_redis", "board_ranks_per_second", "redis_ranks_per_second"),
    ("boards_vs_none", "three_boards_per_second", "no_boards_per_second"),
    ("busy_player_disk_growth", "large_busy_player_mib", "small_busy_player_mib"),
    ("stalled_vs_unread_feed", "stalled_feed_p99_ms", "unread_feed_p99_ms"),
    ("memory_growth", "long_memory_mib", "short_memory_mib"),
    ("start_after_kill_growth", "long_start_after_kill_seconds", "short_start_after_kill_seconds"),
    ("lost_disk_growth", "long_lost_disk_seconds", "short_lost_disk_seconds"),
    ("hour_report_growth", "long_hour_report_seconds", "short_hour_report_seconds"),
    ("player_report_growth", "long_player_report_seconds", "short_player_report_seconds"),
    ("ledger_vs_postgres", "ledger_per_second", "postgres_per_second"),
    ("http_vs_postgres", "http_per_second", "postgres_per_second"),
    ("npm_vs_postgres", "npm_per_second", "postgres_per_second"),
    ("json_vs_postgres", "json_per_second", "postgres_per_second"),
    ("cluster_vs_alone", "cluster_sessions_per_second", "alone_sessions_per_second"),
    ("wide_vs_cluster", "wide_cluster_sessions_per_second", "cluster_sessions_per_second"),
    ("scan_growth", "large_scan_us_per_session", "small_scan_us_per_session"),
    ("nats_vs_bare", "nats_per_second", "bare_per_second"),
    ("p99_vs_postgres", "http_p99_ms", "postgres_p99_ms"),
    ("tiles_vs_baseline", "tiles_per_second", "tiles_baseline_per_second"),
    ("tiles_vs_bare", "tiles_per_second", "tiles_bare_per_second"),
    ("tiles_nats_vs_http", "tiles_nats_per_second", "tiles_per_second"),
    ("save_vs_none", "saves_ranked_per_second", "saves_tiles_per_second"),
    ("online_input_vs_grant", "grants_per_second", "online_inputs_per_second"),
    ("comets_vs_bare", "comets_per_second", "comets_bare_per_second"),
    ("gems_vs_bare", "gems_per_second", "gems_bare_per_second"),
    ("flood_vs_bare", "flood_per_second", "flood_bare_per_second"),
    ("backlog_growth", "large_backlog_seconds", "small_backlog_seconds"),
    ("tiles_runaway_vs_quiet", "tiles_runaway_p99_ms", "tiles_quiet_p99_ms"),
    ("runaway_vs_quiet", "runaway_p99_ms", "quiet_p99_ms"),
    ("rate_kept", "large_per_second", "small_per_second"),
    ("lookup_growth", "large_lookup_ms", "small_lookup_ms"),
    ("small_disk_vs_allowed", "small_disk_bytes_per_session", "allowed_disk_bytes_per_session"),
    ("large_disk_vs_allowed", "large_disk_bytes_per_session", "allowed_disk_bytes_per_session"),
];

const GOALS: &[(&str, Goal)] = &[
    ("worst_look_up_growth", Goal::AtMost(2.0)),
    ("worst_whole_ledger_growth", Goal::AtMost(12.0)),
    ("ranks_vs_redis", Goal::AtLeast(0.5)),
    ("gems_vs_bare", Goal::AtLeast(0.7)),
    ("flood_vs_bare", Goal::AtLeast(0.7)),
    ("boards_vs_none", Goal::AtLeast(0.85)),
    ("board_mb", Goal::AtMost(130.0)),
    ("board_first_rank_seconds", Goal::AtMost(2.0)),
    ("busy_player_disk_growth", Goal::AtMost(12.0)),
    ("stalled_feed_added_mib", Goal::AtMost(200.0)),
    ("stalled_vs_unread_feed", Goal::AtMost(2.0)),
    ("import_seconds", Goal::AtMost(60.0)),
    ("idle_mib", Goal::AtMost(476.0)),
    ("idle_nats_mib", Goal::AtMost(476.0)),
    ("feed_p99_ms", Goal::AtMost(100.0)),
    ("feed_behind_at_end_seconds", Goal::AtMost(1.0)),
    ("memory_growth", Goal::AtMost(1.5)),
    ("start_after_kill_growth", Goal::AtMost(1.5)),
    ("lost_disk_growth", Goal::AtMost(1.5)),
    ("hour_report_growth", Goal::AtMost(1.5)),
    ("player_report_growth", Goal::AtMost(1.5)),
    ("long_archive_bytes_per_session", Goal::AtMost(500.0)),
    ("rhythm_instructions", Goal::AtMost(60_000.0)),
    ("bubble_instructions_per_shot", Goal::AtMost(4_000.0)),
    ("ledger_vs_postgres", Goal::AtLeast(25.0)),
    ("http_vs_postgres", Goal::AtLeast(4.5)),
    ("npm_vs_postgres", Goal::AtLeast(3.0)),
    ("json_vs_postgres", Goal::AtLeast(2.0)),
    ("cluster_vs_alone", Goal::AtLeast(0.35)),
    ("wide_vs_cluster", Goal::AtLeast(0.7)),
    ("scan_growth", Goal::AtMost(2.0)),
    ("nats_vs_bare", Goal::AtLeast(0.25)),
    ("p99_vs_postgres", Goal::AtMost(3.0)),
    ("tiles_vs_baseline", Goal::AtLeast(2.0)),
    ("tiles_nats_vs_http", Goal::AtLeast(0.8)),
    ("save_vs_none", Goal::AtLeast(0.7)),
    ("online_input_vs_grant", Goal::AtMost(2.0)),
    ("comets_vs_bare", Goal::AtLeast(0.75)),
    ("backlog_growth", Goal::AtMost(12.0)),
    ("tiles_runaway_vs_quiet", Goal::AtMost(2.0)),
    ("runaway_vs_quiet", Goal::AtMost(2.0)),
    ("rate_kept", Goal::AtLeast(0.7)),
    ("lookup_growth", Goal::AtMost(2.0)),
    ("ledger_peak_mib", Goal::AtMost(1_024.0)),
    ("small_disk_vs_allowed", Goal::AtMost(1.0)),
    ("large_disk_vs_allowed", Goal::AtMost(1.0)),
];

pub(crate) fn median(values: impl IntoIterator<Item = f64>) -> f64 {
    let mut values = Vec::from_iter(values);
    values.sort_by(f64::total_cmp);
    values[values.len() / 2]
}

#[derive(Default)]
pub(crate) struct Figures(Vec<(String, f64)>);

impl Figures {
    /// Keeps a figure, and shows it as progress.
    pub(crate) fn add(&mut self, name: &str, value: f64) {
        let value = if value >= 100.0 { value.round() } else { (value * 1e3).round() / 1e3 };
        eprintln!("{name}: {value}");
        self.0.push((name.to_owned(), value));
    }

    fn get(&self, name: &str) -> Option<f64> {
        self.0.iter().find(|(key, _)| key == name).map(|&(_, value)| value)
    }

    /// Adds each ratio whose parts were measured.
    pub(crate) fn compare(&mut self) {
        for (name, ours, baseline) in RATIOS {
            if let Some((ours, baseline)) = self.get(ours).zip(self.get(baseline)) {
                self.add(name, ours / baseline);
            }
        }
    }

    pub(crate) fn to_json(&self) -> String {
        let number = |value: f64| if value.fract() == 0.0 { Value::from(value as i64) } else { value.into() };
        Value::from(self.0.iter().map(|(name, value)| (name.clone(), number(*value))).collect::<Map<_, _>>())
            .to_string()
    }

    pub(crate) fn to_table(&self) -> String {
        self.0.iter().fold(String::new(), |mut table, (name, value)| {
            let verdict = |met| if met { "met" } else { "MISSED" };
            let goal = match GOALS.iter().find(|(key, _)| key == name) {
                Some(&(_, Goal::AtLeast(least))) => {
                    format!("  at least {least}: {}", verdict(*value >= least))
                }
                Some(&(_, Goal::AtMost(most))) => format!("  at most {most}: {}", verdict(*value <= most)),
                None => String::new(),
            };
            writeln!(table, "{name:<34}{value:>12}{goal}").expect("a string takes any text");
            table
        })
    }
}
