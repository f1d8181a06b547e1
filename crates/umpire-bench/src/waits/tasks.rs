//! What people ask of a ledger.

use umpire_api::Role::{self, Admin, Player};

#[derive(Clone, Copy)]
pub(super) enum Interface {
    Http(Role),
    /// `umpire ledger`, with a service running.
    CommandLine,
    Console,
}

/// How much of the ledger an answer is about. The richest players, and those whose ids hold some text, could be anywhere.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Reach {
    Part,
    Whole,
}

pub(super) struct Task {
    pub(super) name: &'static str,
    pub(super) interface: Interface,
    pub(super) reach: Reach,
    /// A request's line and then its body, a command's words, or a page's address.
    pub(super) asks: &'static str,
    /// Something that the answer must have in it.
    pub(super) shows: &'static str,
}

const fn http(name: &'static str, role: Role, asks: &'static str, shows: &'static str) -> Task {
    Task { name, interface: Interface::Http(role), reach: Reach::Part, asks, shows }
}

const fn command(name: &'static str, asks: &'static str, shows: &'static str) -> Task {
    Task { name, interface: Interface::CommandLine, reach: Reach::Part, asks, shows }
}

const fn page(name: &'static str, asks: &'static str, shows: &'static str) -> Task {
    Task { name, interface: Interface::Console, reach: Reach::Part, asks, shows }
}

const fn whole(task: Task) -> Task {
    Task { reach: Reach::Whole, ..task }
}

/// Those that change something come after those that read it.
#[rustfmt::skip]
pub(super) const TASKS: &[Task] = &[
    http("http_me", Player, "GET /v1/me", "{player}"),
    http("http_session", Player, "GET /v1/sessions/{session}", "verified"),
    http("http_boards", Player, "GET /v1/boards", "monthly"),
    http("http_rank", Player, "GET /v1/boards/ever?around=me", "\"me\""),
    http("http_board_replay", Player, "GET /v1/boards/ever/replays/{session}", "slide"),
    http("http_config", Player, "GET /v1/config", "tiles"),
    http("http_past_wallet", Admin, "GET /v1/players/{player}?at={since}", "{player}"),
    http("http_history", Admin, "GET /v1/players/{player}/events", "{session}"),
    http("http_feed", Admin, "GET /v1/events?kind=paid", "paid"),
    http("http_metrics", Admin, "GET /metrics", "umpire_"),
    http("http_grant", Admin, "POST /v1/players/{player}/grants\n{\"request_id\": \"a\", \"reason\": \"a gift\", \"coins\": 9}", "coins"),
    http("http_spend", Admin, "POST /v1/players/{player}/spends\n{\"request_id\": \"b\", \"reason\": \"a hat\", \"coins\": 1}", "coins"),
    http("http_flag", Admin, "POST /v1/sessions/{session}/flags\n{\"reason\": \"a report\", \"signal\": {\"name\": \"steady_inputs\", \"explanation\": \"Too even.\", \"figures\": {}}}", "flagged"),

    whole(page("console_search", "/?q={player}", "{player}")),
    whole(page("console_richest", "/?top=coins", "cohort")),
    page("console_player", "/player?id={player}", "{session}"),
    page("console_session", "/session?id={session}", "{player}"),
    page("console_sessions", "/sessions?since={since}", "cohort0"),
    page("console_reviews", "/reviews", "{session}"),
    page("console_board", "/board?name=ever", "cohort"),
    page("console_charts", "/charts?days=30", "<svg"),

    command("cli_player", "player {player}", "{player}"),
    whole(command("cli_match", "players --match {player}", "{player}")),
    whole(command("cli_richest", "players --top coins", "cohort")),
    command("cli_history", "history {player}", "{session}"),
    command("cli_session", "session {session}", "{player}"),
    command("cli_replay", "replay {session}", "slide"),
    command("cli_report", "report {session} -o -", "<svg"),
    command("cli_players_sessions", "sessions --player {player}", "{session}"),
    command("cli_recent_sessions", "sessions --since {since} --limit 50", "cohort0"),
    command("cli_board", "board show ever", "cohort"),
    command("cli_recent_stats", "stats --since {since}", "tiles"),
    command("cli_recent_balances", "balances --since {since}", "closing balance"),
    command("cli_players_export", "export --player {player}", "{session}"),
    command("cli_recent_export", "export --since {since} --format csv", "{session}"),
    command("cli_recent_scan", "scan --since {since}", "sessions"),
    command("cli_grant", "grant {player} --coins 5 --reason gift", "{player}"),
    command("cli_reviews", "review list", "{session}"),
    command("cli_reverse", "reverse {session} --reason cheat", "{session}"),
    command("cli_freeze", "freeze {player} --reason cheat", "{player}"),
    command("cli_frozen", "players --frozen", "{player}"),
    command("cli_staff", "staff list", "sam"),
    whole(command("cli_stats", "stats", "tiles")),
    whole(command("cli_export", "export --format csv", "{session}")),
    whole(command("cli_reverify", "reverify", "replays")),
    whole(command("cli_whatif", "whatif", "coins")),
    whole(command("cli_audit", "audit", "events")),
    whole(command("cli_backup", "backup {folder}/ledger.backup", "events")),
    whole(command("cli_compact", "compact", "hard")),
];
