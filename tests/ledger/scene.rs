//! A ledger in which a little of everything has happened, and a shell to ask about it.

use std::process::Command;

use serde_json::{Value, json};
use umpire_api::{Role, StartAnswer};
use umpire_core::Submission;
use umpire_games::bots::Skill;

use crate::harness::{
    Mode, NOON, Player, Site,
    cli::{Run, UMPIRE},
    player_path,
};

pub(super) const HOUR: i64 = 3_600_000;
/// When the desk is asked: after all that happens in the scene.
const NOW: i64 = NOON + 5 * HOUR / 2;
pub(super) const SAMPLE_POLICY: &str = include_str!("../../deploy/umpire.toml");
pub(super) const PLAYERS: [&str; 8] = ["ana", "ben", "cho", "dev", "eli", "fay", "gus", "hal"];

impl Site {
    /// Runs a script in which `umpire ledger` has the ledger's folder, and the clock at [`NOW`].
    pub(crate) fn shell(&self, script: &str) -> Run {
        self.shell_command(script).output().unwrap().into()
    }

    fn shell_command(&self, script: &str) -> Command {
        let prelude = format!(
            r#"set -eo pipefail
            umpire() {{ if [ "$1" = ledger ]; then shift; set -- ledger --now {NOW} "$@"; fi; "$BINARY" "$@"; }}"#
        );
        let mut command = self.folder.command("bash", &["-c", &format!("{prelude}\n{script}")]);
        command
            .env("BINARY", UMPIRE)
            .env("UMPIRE_DATA", "data")
            .env_remove("UMPIRE_URL")
            .env_remove("UMPIRE_TZ")
            .env_remove("COLUMNS");
        command
    }

    pub(crate) fn ledger(&self, words: &str) -> Run {
        self.shell(&format!("umpire ledger {words}"))
    }

    /// The same, with its output going to a pipe whose reader has gone, as `head` goes.
    pub(super) fn ledger_into_closed_pipe(&self, words: &str) -> Run {
        let (reader, writer) = std::io::pipe().unwrap();
        drop(reader);
        self.shell_command(&format!("umpire ledger {words}")).stdout(writer).output().unwrap().into()
    }

    /// The options that reach the service with this role.
    pub(super) fn remote(&self, role: Role) -> String {
        format!("--url {} --token {}", self.url(), self.token(role.name(), role))
    }

    /// A player as the service shows them at [`NOW`].
    pub(super) fn served(&self, player: &str) -> Value {
        self.staff(Role::Support).at(NOW).get(&player_path(player)).ok()
    }
}

pub(super) fn id(value: &Value) -> String {
    value["session"].as_str().unwrap().to_owned()
}

/// Each player and moment has a seed of its own, so that every run plays the same games, and no two alike.
fn start(player: &Player, mut request: Value) -> StartAnswer {
    request["seed"] =
        blake3::hash(format!("{} {:?}", player.id, player.client.now).as_bytes()).to_string().into();
    player.start(request)
}

fn start_song(player: &Player, client: &str) -> StartAnswer {
    start(
        player,
        json!({"game": "rhythm", "setup": {"song": "morning-munch", "pet": "munchlet"}, "client": client}),
    )
}

/// Hits every note dead on, which raises a signal.
fn autoplay(player: &mut Player) -> String {
    let start = start_song(player, "1.4.1");
    let setup = start.setup.parse().unwrap();
    let replay = umpire_games::rhythm::from_timing(&start.seed.unwrap(), setup, |_, _| Some((0, 90)));
    player.wait(HOUR / 10);
    id(&player.settle(&Submission { ticket: start.ticket, inputs: replay.inputs, claim: replay.claim }))
}

/// Plays a song, claims `extra` points too many, and returns the session.
pub(super) fn play(player: &mut Player, client: &str, skill: Skill, extra: i64) -> String {
    let mut submission = player.play(&start_song(player, client), skill);
    submission.claim.as_mut().unwrap().score += extra;
    id(&player.settle(&submission))
}

pub(super) struct Scene {
    pub(super) site: Site,
    /// Ana's: three that were paid, and one of practice.
    pub(super) songs: [String; 4],
    /// Ana's, of 12 coins, at one o'clock.
    pub(super) spend: String,
    /// Ben's and Cho's, last night, on build 1.4.2.
    pub(super) faulty: [String; 2],
    /// Dev's, last night, on a sound build.
    pub(super) cheat: String,
    /// Eli's.
    pub(super) open: StartAnswer,
    /// Fay's.
    pub(super) held: String,
    /// Hal's.
    pub(super) bubble: String,
    pub(super) wind: String,
}

impl Scene {
    /// On three shards, with the service left running. Gus has played three songs at once.
    pub(super) fn new() -> Self {
        Self::in_mode(Mode::Alone)
    }

    pub(super) fn in_mode(mode: Mode) -> Self {
        Self::with(mode, "")
    }

    /// With more of a config.
    pub(super) fn with(mode: Mode, config: &str) -> Self {
        let site = Site::new(mode)
            .shards(3)
            .config(&format!("{config}\n[review]\nhold = [\"steady_timing\"]"))
            .start();
        let rejected = |name: &str, client: &str, hours_ago: i64| {
            let mut player = site.player(name);
            player.wait(-hours_ago * HOUR);
            let grant = json!({"request_id": "veteran", "reason": "earned elsewhere", "xp": 2_000});
            let backend = site.staff(Role::Backend).at(NOON - 48 * HOUR);
            backend.post(&format!("{}/grants", player_path(name)), &grant).ok();
            play(&mut player, client, Skill::Good, 25)
        };
        // Too long ago to be last night.
        rejected("cho", "1.4.2", 30);
        let faulty = [rejected("ben", "1.4.2", 15), rejected("cho", "1.4.2", 14)];
        let cheat = rejected("dev", "1.4.1", 13);

        let mut ana = site.veteran("ana");
        site.transfer("grants", "ana", "welcome", json!({"coins": 20})).ok();
        let songs = [(); 4].map(|()| play(&mut ana, "1.4.1", Skill::Good, 0));
        let hat = json!({"request_id": "hat", "reason": "a hat", "coins": 12});
        site.staff(Role::Backend).at(NOON + HOUR).post("/v1/players/ana/spends", &hat).ok();
        let spend = id(&site.events("ana", "spent")[0]);

        let open = start_song(&site.veteran("eli"), "1.4.1");
        let held = autoplay(&mut site.veteran("fay"));
        let gus = site.veteran("gus");
        for delay_ms in 0..3 {
            let mut hand = gus.clone();
            hand.wait(delay_ms);
            play(&mut hand, "1.4.1", Skill::Good, 0);
        }

        let mut hal = site.player("hal");
        let submission = hal.play(&start(&hal, json!({"game": "bubble"})), Skill::Perfect);
        let bubble = id(&hal.settle(&submission));
        let start = hal.start_wind();
        hal.commit(&start, &["steady"; 5]).ok();
        let inputs: Vec<_> = (1..=5).map(|round| json!({"at": 100 * round, "do": "steady"})).collect();
        let wind =
            id(&hal.client.post("/v1/replays", &json!({"ticket": start.ticket, "inputs": inputs})).ok());
        Self { site, songs, spend, faulty, cheat, open, held, bubble, wind }
    }
}
