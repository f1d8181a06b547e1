//! Seeded damage to each kind of file. A shard serves exactly what it acknowledged, or refuses and names the cure.

use std::{
    collections::BTreeMap,
    env,
    path::{Path, PathBuf},
};

use serde_json::json;
use umpire_api::Role;
use umpire_core::{Seed, Stream};

use super::files::{self, Files};
use crate::harness::{Answer, Mode, Site, player_path};

const PLAYERS: u64 = 4;
const GRANTS: u64 = 120;
/// For each of the eight scenes. `UMPIRE_DAMAGES` asks for another number.
const DAMAGES: u64 = 64;
const CURES: [&str; 3] = ["umpire ledger salvage", "restore a backup", "umpire ledger compact"];

/// Each is for one coin, and long, so that the log spans more than one of sled's segments.
pub(super) fn grant(site: &Site, number: u64) -> Answer {
    let path = format!("{}/grants", player_path(&format!("player-{}", number % PLAYERS)));
    let body = json!({"request_id": number.to_string(), "reason": "🎲".repeat(1_000), "coins": 1});
    site.staff(Role::Backend).once("POST", &path, body.to_string().as_bytes()).unwrap()
}

pub(super) fn coins(site: &Site) -> Vec<u64> {
    let admin = site.staff(Role::Admin);
    let coins = |player| admin.get(&player_path(&format!("player-{player}"))).ok()["coins"].as_u64().unwrap();
    (0..PLAYERS).map(coins).collect()
}

struct Scene {
    site: Site,
    /// The shard's files halfway through, and at the end.
    older: Files,
    sound: Files,
}

impl Scene {
    fn new(mode: Mode, is_killed: bool, is_sealed: bool) -> Self {
        let mut site = Site::new(mode).start();
        let mut older = Files::new();
        for number in 0..GRANTS {
            grant(&site, number).ok();
            if is_sealed && [GRANTS / 8, GRANTS / 2].contains(&number) {
                site.as_sam(&["compact"]).exits(0);
            }
            if number == GRANTS / 4 {
                site.stop();
                older = read_shard(&site);
                site.restart();
            }
        }
        if is_killed {
            site.kill()
        } else {
            site.stop()
        }
        Self { sound: read_shard(&site), site, older }
    }

    /// The shard's files after one damage, and what that was. The kinds of file take turns.
    fn damaged(&self, turn: usize, chance: &mut Stream) -> (Files, String) {
        let mut kinds = BTreeMap::<_, Vec<_>>::new();
        for (path, _) in self.sound.iter().filter(|(_, bytes)| !bytes.is_empty()) {
            kinds.entry(kind_of(path)).or_default().push(path);
        }
        // sled's own files are where most can go wrong, so they take every other turn.
        let databases = [&kinds["log/db"], &kinds["views/db"]];
        let paths = if turn.is_multiple_of(2) {
            databases[turn / 2 % 2]
        } else {
            kinds.values().cycle().nth(turn / 2).unwrap()
        };
        let path = *chance.pick(paths);
        let store: PathBuf = path.iter().take(1).collect();

        let mut files = self.sound.clone();
        let used = files[path].iter().rposition(|&byte| byte != 0).unwrap_or(0) as u32 + 1;
        // Half of the places are near the end, where sled takes damage for a torn write.
        let reach = if chance.chance(50) { used } else { used.min(20_000) };
        let place = (used - 1 - chance.below(reach)) as usize;
        let what = match chance.below(10) {
            0..=4 => {
                let bit = chance.below(8);
                files.get_mut(path).unwrap()[place] ^= 1 << bit;
                format!("bit {bit} of byte {place} flipped")
            }
            5 | 6 => {
                files.get_mut(path).unwrap().truncate(place);
                format!("cut at byte {place}")
            }
            7 => {
                files.remove(path);
                "deleted".to_owned()
            }
            8 => {
                files.retain(|other, _| !other.starts_with(&store));
                "deleted with its store".to_owned()
            }
            _ => {
                files.retain(|other, _| !other.starts_with(&store));
                let is_same_store = |other: &Path| kind_of(other).starts_with(&kind_of(&store));
                files.extend(self.older.clone().into_iter().filter(|(other, _)| is_same_store(other)));
                "put back to an older copy, with its store".to_owned()
            }
        };
        (files, format!("{} {what}", path.display()))
    }

    /// Serves the damaged files, and says which of the allowed things happened.
    fn try_out(&mut self, damaged: &Files) -> &'static str {
        let site = &mut self.site;
        write_shard(site, damaged);
        site.servers[0].spawn();
        if site.servers[0].ready().is_err() {
            assert_names_a_cure(&site.servers[0].log());
            let is_evidence =
                |path: &PathBuf| path.to_string_lossy().starts_with("log") || path.starts_with("archive");
            let after = read_shard(site);
            assert!(damaged.iter().all(|(path, bytes)| !is_evidence(path) || after.get(path) == Some(bytes)));
            return "refused to start";
        }
        assert_eq!(coins(site), [GRANTS / PLAYERS; PLAYERS as usize], "grants were lost");
        let mut ending = "served";
        for number in (0..GRANTS).step_by(17).chain(GRANTS - 3..GRANTS) {
            let answer = grant(site, number);
            if answer.status == 503 {
                assert_names_a_cure(&answer.text());
                ending = "refused old repeats";
            } else {
                answer.ok();
            }
        }
        assert_eq!(coins(site), [GRANTS / PLAYERS; PLAYERS as usize], "a repeat was paid");
        if ending == "served" {
            site.audits_clean();
        }
        site.kill();
        ending
    }
}

/// The shard's folder and its part of the archive, which the paths here show as the folder `archive`.
fn places(site: &Site) -> [PathBuf; 2] {
    let archive = format!("data/archive/{}-1/shard-0", site.keys().ledger());
    ["data/shard-0", &archive].map(|path| site.folder.path(path))
}

fn read_shard(site: &Site) -> Files {
    let [own, archived] = places(site).map(|place| files::read_all(&place));
    own.into_iter()
        .chain(archived.into_iter().map(|(path, bytes)| (Path::new("archive").join(path), bytes)))
        .collect()
}

fn write_shard(site: &Site, files: &Files) {
    let [own, archive] = places(site);
    files::write_all(&own, files);
    files::write_all(&archive, &files::read_all(&own.join("archive")));
    files::remove(&own.join("archive"));
}

/// A path without its numbers and hashes.
fn kind_of(path: &Path) -> String {
    let kind = |part: &str| match part {
        _ if part.ends_with(".commits.zst") => "segment".to_owned(),
        _ => part.split(['-', '.']).next().unwrap().replace(|letter: char| letter.is_ascii_digit(), ""),
    };
    path.iter().map(|part| kind(part.to_str().unwrap())).collect::<Vec<_>>().join("/")
}

#[track_caller]
fn assert_names_a_cure(text: &str) {
    assert!(CURES.iter().any(|cure| text.contains(cure)), "no cure is named in: {text}");
}

fn damage_in_many_ways(mode: Mode, is_killed: bool, is_sealed: bool) {
    let count = env::var("UMPIRE_DAMAGES").map_or(DAMAGES, |count| count.parse().unwrap());
    let mut scene = Scene::new(mode, is_killed, is_sealed);
    let mut endings = BTreeMap::<_, u32>::new();
    for turn in 0..count {
        let mut chance = Stream::new(&Seed::from_number(turn), &format!("{mode:?} {is_killed} {is_sealed}"));
        let (damaged, what) = scene.damaged(turn as usize, &mut chance);
        println!("{turn}: {what}");
        let ending = scene.try_out(&damaged);
        let is_mendable = mode == Mode::Nats && !what.starts_with("archive") || what.starts_with("views");
        assert!(ending == "served" || !is_mendable, "it {ending}, and could have mended itself");
        *endings.entry(ending).or_default() += 1;
    }
    println!("{endings:?}");
}

#[test]
fn alone_after_a_stop() {
    damage_in_many_ways(Mode::Alone, false, false);
}

#[test]
fn alone_after_a_stop_with_an_archive() {
    damage_in_many_ways(Mode::Alone, false, true);
}

#[test]
fn alone_after_a_kill() {
    damage_in_many_ways(Mode::Alone, true, false);
}

#[test]
fn alone_after_a_kill_with_an_archive() {
    damage_in_many_ways(Mode::Alone, true, true);
}

#[test]
fn over_nats_after_a_stop() {
    damage_in_many_ways(Mode::Nats, false, false);
}

#[test]
fn over_nats_after_a_stop_with_an_archive() {
    damage_in_many_ways(Mode::Nats, false, true);
}

#[test]
fn over_nats_after_a_kill() {
    damage_in_many_ways(Mode::Nats, true, false);
}

#[test]
fn over_nats_after_a_kill_with_an_archive() {
    damage_in_many_ways(Mode::Nats, true, true);
}
