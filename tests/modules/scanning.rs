//! The scheduled scan and `ledger scan`, on the cheats that `umpire bot` plays, in built-in games and in modules.

use serde_json::{Value, json};
use umpire_api::Role;
use umpire_core::Seed;

use crate::harness::{Client, Mode, NOON, Site, assert_has, wait_until};

const CONFIG: &str = "scan.every_seconds = 1\nday.free_plays = 999\nlimits.burst = 99999";
const TILES: &str = include_str!("../../examples/tiles/tiles.module.js");
const SONG: (&str, &str) = ("rhythm", r#"{"song": "snack-time", "pet": "grib"}"#);

/// A tap is due every half second. With the setup `broken`, its report of timing throws.
const BEATS: &str = r#"// umpire-rules 1
export default function () {
  const errors = [];
  let broken;
  return {
    manifest: () => JSON.stringify({ interface: 1, name: "beats", inputs: { tap: {} } }),
    init(setup) { broken = JSON.parse(setup).broken; return false; },
    apply(at) { errors.push((at + 250) % 500 - 250); return false; },
    tick: () => false,
    outcome: () => JSON.stringify({ score: errors.length }),
    state: () => String(errors),
    timing: () => broken ? errors.no.such : JSON.stringify({ window_ms: 250, errors_ms: errors }),
  };
}
"#;

struct Table {
    site: Site,
    plays: u64,
}

impl Table {
    fn new(mode: Mode) -> Self {
        let site = Site::new(mode).shards(3).config(CONFIG).start();
        site.publish(BEATS).exits(0);
        site.publish(TILES).exits(0);
        site.folder.write("tiles.js", TILES);
        Self { site, plays: 0 }
    }

    /// Starts a session an hour after the last. Returns its player's client, its start and its seed.
    fn start(&mut self, player: &str, (game, setup): (&str, &str)) -> (Client, Value, String) {
        self.plays += 1;
        let client = self.site.veteran(player).client.at(NOON + 3_600_000 * self.plays as i64);
        let seed = Seed::from_number(self.plays).to_string();
        let setup: Value = serde_json::from_str(setup).unwrap();
        let request = json!({"request_id": seed, "game": game, "setup": setup, "seed": seed});
        let start = client.post("/v1/sessions", &request).ok();
        (client, start, seed)
    }

    /// Has `umpire bot` play a session, and leaves its file in `last.json`.
    fn play(&mut self, player: &str, game: (&str, &str), options: &[&str]) -> String {
        let (client, start, seed) = self.start(player, game);
        let words = ["bot", game.0, "--seed", &seed, "--setup", game.1, "--module", "tiles.js"];
        let replay = self.site.run(&[&words, options].concat()).exits(0).json();
        self.site.folder.write("last.json", replay.to_string());
        // An honest player's delays are uneven.
        let taken_ms =
            replay["context"]["arrived_at"].as_i64().unwrap_or(100_000 + 37_000 * (self.plays as i64 % 11));
        let body = json!({"ticket": start["ticket"], "inputs": replay["inputs"], "claim": replay["claim"]});
        let receipt = client.at(client.now.unwrap() + taken_ms).post("/v1/replays", &body).ok();
        assert_eq!(receipt["status"], "verified", "{receipt}");
        receipt["session"].as_str().unwrap().to_owned()
    }

    fn count(&self, what: &str) -> u64 {
        let series = format!(r#"umpire_scanned_total{{what="{what}"}}"#);
        self.site.servers.last().unwrap().client().metric(&series).unwrap_or(0.0) as u64
    }

    fn await_scan_of(&self, sessions: u64) {
        wait_until("the scan is behind", || self.count("sessions") >= sessions);
        assert_eq!(self.count("sessions"), sessions);
    }

    fn flags(&self, player: &str) -> Vec<String> {
        let events = self.site.events(player, "flagged");
        events.iter().map(|event| event["signal"]["name"].as_str().unwrap().to_owned()).collect()
    }
}

#[test]
fn each_cheat_of_the_bot_is_queued_unasked_and_found_by_a_manual_scan_too() {
    let mut table = Table::new(Mode::Split);
    let tiles = ("tiles", "{}");
    let noisy: Vec<_> = (0..11).map(|_| table.play("noisy", SONG, &["--noise", "12"])).collect();
    for _ in 0..10 {
        table.play("slow", SONG, &["--skill", "good", "--speed", "0.75"]);
        table.play("honest", SONG, &["--skill", "good"]);
    }
    table.play("timer", tiles, &["--every", "300"]);
    table.play("honest", tiles, &["--skill", "poor"]);
    table.play("source", tiles, &["--skill", "poor"]);
    table.play("copier", tiles, &["--copy", "last.json"]);
    table.await_scan_of(table.plays);

    let expected = [
        ("copier", "copied_log", 1),
        ("noisy", "memoryless_timing", 11),
        ("slow", "slow_play", 10),
        ("source", "copied_log", 1),
        ("timer", "steady_inputs", 1),
    ];
    for (player, name, sessions) in expected {
        assert_eq!(table.flags(player), vec![name; sessions], "{player}");
    }
    assert_eq!(table.flags("honest"), [""; 0]);
    let expected = Vec::from_iter(expected.map(|(player, name, _)| json!([player, name])));
    let named = |finding: &Value| json!([finding["player"], finding["signal"]["name"]]);
    assert_eq!(
        Vec::from_iter(table.site.as_sam(&["scan", "--json"]).exits(0).json_lines().iter().map(named)),
        expected
    );
    let by_gateway = table.site.staff(Role::Support).get("/v1/reports/scan").ok();
    assert_eq!(Vec::from_iter(by_gateway["findings"].as_array().unwrap().iter().map(named)), expected);

    let page = table.site.as_sam(&["report", &noisy[0], "-o", "-"]).exits(0).out;
    assert_has(&page, "A typical person: 9.2 to 23.8 (measured)");
}

#[test]
fn a_scan_reads_only_what_is_new_remembers_through_a_kill_and_respects_an_appeal() {
    let mut table = Table::new(Mode::Alone);
    let slow = ["--skill", "good", "--speed", "0.5"];
    let mut sessions: Vec<_> = (0..9).map(|_| table.play("slow", SONG, &slow)).collect();
    table.await_scan_of(9);
    // A scan is on disk before the next begins.
    table.play("other", SONG, &["--skill", "good"]);
    table.await_scan_of(10);
    table.site.servers[0].waits_to_log("sessions=1 ");
    table.site.restart();

    sessions.push(table.play("slow", SONG, &slow));
    wait_until("nothing is flagged", || table.flags("slow").len() == 10);
    assert!(table.count("sessions") <= 2 && table.count("events") < 30);

    let sessions: Vec<_> = sessions.iter().map(String::as_str).collect();
    table.site.as_sam(&[&["review", "approve", "--reason", "a slow phone"], &sessions[..]].concat()).exits(0);
    table.play("slow", SONG, &slow);
    // With its memory damaged, it reads everything again.
    table.site.kill();
    let database = std::fs::read_dir(table.site.folder.path("data/scan")).unwrap().next().unwrap().unwrap();
    std::fs::remove_dir_all(database.path()).unwrap();
    std::fs::write(database.path(), "not a database").unwrap();
    table.site.restart();
    table.await_scan_of(12);
    assert_eq!(table.flags("slow").len(), 10);
    assert_eq!(table.site.as_sam(&["review", "list", "--json"]).exits(0).out, "");
}

#[test]
fn a_module_that_reports_its_timing_gets_rhythms_signals_and_a_broken_report_costs_nobody() {
    let mut table = Table::new(Mode::Alone);
    let mut dice = umpire_core::Stream::new(&Seed::from_number(2), "noise");
    let mut tap = |table: &mut Table, player: &str, setup: &str, width: u32| {
        let (client, start, _) = table.start(player, ("beats", setup));
        let mut noise = || (0..12).map(|_| dice.below(width)).sum::<u32>();
        let inputs: Vec<_> = (1..=80).map(|beat| json!({"at": 500 * beat + noise(), "do": "tap"})).collect();
        let body = json!({"ticket": start["ticket"], "inputs": inputs});
        assert_eq!(
            client.at(client.now.unwrap() + 42_000).post("/v1/replays", &body).ok()["status"],
            "verified"
        );
        table.site.events(player, "settled")[0]["verdict"]["signals"].take()
    };
    assert_eq!(tap(&mut table, "exact", "{}", 1)[0]["name"], "steady_timing");
    assert_eq!(tap(&mut table, "unlucky", r#"{"broken": true}"#, 1), json!([]));
    (0..14).for_each(|_| assert_eq!(tap(&mut table, "noisy", "{}", 12), json!([])));
    table.await_scan_of(16);
    assert_eq!(table.flags("noisy"), ["memoryless_timing"; 10]);

    table.site.folder.write("beats.js", BEATS);
    let check =
        table.site.run(&["game", "check", "beats.js", "--plays", "1", "--setup", r#"{"broken": true}"#]);
    check.exits(1).prints("timing: the rules threw");
}

#[test]
fn the_scheduled_scan_does_not_play_a_module_again() {
    let mut table = Table::new(Mode::Alone);
    table.site.folder.write("umpire.toml", CONFIG.replace("every_seconds = 1", "every_seconds = 0"));
    table.site.restart();
    table.play("ada", ("tiles", "{}"), &["--skill", "poor"]);
    table.site.folder.write("umpire.toml", CONFIG);
    table.site.restart();
    table.await_scan_of(1);
    // The one runner that was started read the manifest, and has ended.
    assert_eq!(table.site.servers[0].client().metric(r#"umpire_runners_total{what="started"}"#), Some(1.0));
    assert_eq!(table.site.servers[0].runners().len(), 0);
}
