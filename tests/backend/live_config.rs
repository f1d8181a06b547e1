//! `ledger config`, and the builds that `[clients]` refuses.

use serde_json::{Value, json};
use umpire_api::Role;
use umpire_games::bots::Skill;

use crate::harness::{Mode, NOON, Site, assert_has, cli::Run, wait_until};

pub(super) const HOUR: i64 = 3_600_000;
const DOUBLE: &str = "[bubble]\ncoins = [500, 500, 500]";

pub(super) fn apply(site: &Site, toml: &str, options: &[&str]) -> Run {
    site.folder.write("change.toml", toml);
    site.as_sam(
        &[&["--now", &NOON.to_string(), "config", "apply", "change.toml", "--reason", "a weekend"], options]
            .concat(),
    )
}

pub(super) fn shown(site: &Site, player: &str, at: i64) -> Value {
    site.client(player, Role::Player).at(at).get("/v1/config").ok()
}

/// Whether a Bubble session that starts then is paid by [`DOUBLE`], though its replay arrives later.
fn is_paid_double(site: &Site, id: &str, at: i64) -> bool {
    let mut player = site.player(id);
    player.wait(at - NOON);
    let start = player.start(json!({"game": "bubble"}));
    let submission = player.play(&start, Skill::Perfect);
    player.settle(&submission)["reward"]["coins"].as_u64() >= Some(500)
}

/// Ids of new players, one in each of four shards.
fn one_in_each_shard(name: &str) -> [String; 4] {
    let shard_of = |id: &String| id.parse::<umpire_core::PlayerId>().unwrap().slot() % 4;
    [0, 1, 2, 3]
        .map(|shard| (0..).map(|number| format!("{name}-{number}")).find(|id| shard_of(id) == shard).unwrap())
}

#[test]
fn a_weekend_begins_and_ends_on_time_in_every_shard_even_one_that_was_down() {
    let mut site = Site::new(Mode::Nats).shards(4);
    site.servers =
        ["0,1,2", "3"].map(|own| site.server(&format!("data-{own}")).with(&["--own", own]).start()).into();
    site.servers[1].kill();
    let (from, until) = (NOON + HOUR, NOON + 49 * HOUR);
    apply(&site, DOUBLE, &["--from", &from.to_string(), "--until", &until.to_string()])
        .exits(0)
        .prints("bubble.coins: [5,10,20] -> [500,500,500]")
        .prints("Shard 3 is down");
    site.restart();

    for (at, is_weekend) in [(from - 1, false), (from, true), (until - 1, true), (until, false)] {
        for id in one_in_each_shard(&at.to_string()) {
            assert_eq!(is_paid_double(&site, &id, at), is_weekend, "{id}");
            assert_eq!(shown(&site, &id, at)["until"], json!(is_weekend.then_some(until)));
        }
    }
    site.audits_clean();
}

#[test]
fn a_shard_that_missed_a_change_while_shard_0_was_down_catches_up() {
    let mut site = Site::new(Mode::Nats).shards(4);
    site.servers =
        ["0,1,2", "3"].map(|own| site.server(&format!("data-{own}")).with(&["--own", own]).start()).into();
    site.servers[1].kill();
    apply(&site, DOUBLE, &[]).exits(0);
    site.kill();
    // Shard 3 comes back first, and with another file.
    site.folder.write("other.toml", "[bubble]\ncoins = [7, 7, 7]");
    let file = site.servers[1].arguments.iter_mut().find(|word| *word == "umpire.toml").unwrap();
    *file = "other.toml".to_owned();
    site.restart();
    let [.., id] = one_in_each_shard("ada");
    wait_until("shard 3 has the old config", || shown(&site, &id, NOON)["bubble"]["coins"][0] == 500);
}

#[test]
fn only_a_changed_file_undoes_a_change_and_a_restore_keeps_it() {
    let mut site = Site::new(Mode::Alone).shards(2).start();
    let coins =
        |site: &Site| ["ada", "ben", "cyd"].map(|id| shown(site, id, NOON)["bubble"]["coins"][0].clone());
    let heads = site.heads();
    apply(&site, DOUBLE, &["--dry-run"]).exits(0).prints("bubble.coins").prints("Dry run");
    apply(&site, "[bubble]\nconis = 1", &[]).exits(2).complains("change.toml: line 2");
    apply(&site, DOUBLE, &["--from", "yesterday"]).exits(2).complains("in the past");
    assert_eq!(site.heads(), heads);

    apply(&site, &format!("{DOUBLE}\n[limits]\nburst = 1"), &[]).exits(0).complains("only the economy");
    site.restart();
    assert_eq!(coins(&site), [500; 3]);
    site.as_sam(&["config", "history"])
        .exits(0)
        .prints("from the service's file")
        .prints("by sam: a weekend");
    let file = site.as_sam(&["config", "show"]).exits(0).out;
    apply(&site, &file, &[]).exits(0).prints("nothing was recorded");

    site.as_sam(&["backup", "ledger.backup"]).exits(0);
    site.run(&["ledger", "restore", "ledger.backup", "--data", "wider", "--shards", "3"]).exits(0);
    site = site.shards(3);
    site.servers = vec![site.server("wider").start()];
    assert_eq!(coins(&site), [500; 3]);

    site = site.config("[bubble]\ncoins = [7, 7, 7]");
    site.restart();
    assert_eq!(coins(&site), [7; 3]);
}

#[test]
fn a_change_before_a_weekend_leaves_it_and_one_during_it_ends_it() {
    let site = Site::new(Mode::Alone).start();
    let [from, until] = [NOON + HOUR, NOON + 3 * HOUR].map(|at| at.to_string());
    apply(&site, DOUBLE, &["--from", &from, "--until", &until]).exits(0);
    apply(&site, "[bubble]\ncoins = [6, 6, 6]", &[]).exits(0);
    let coins =
        || [0, 1, 2, 3].map(|hours| shown(&site, "ada", NOON + hours * HOUR)["bubble"]["coins"][0].clone());
    assert_eq!(coins(), [6, 500, 500, 6]);
    let change = json!({"toml": "bubble.coins = [5, 10, 20]", "reason": "it paid too much"});
    site.staff(Role::Admin).at(NOON + HOUR + 1).post("/v1/config/changes", &change).ok();
    assert_eq!(coins()[2..], [5, 5]);
}

#[test]
fn an_old_build_cant_start_and_is_paid_for_what_it_had_started() {
    let site = Site::new(Mode::Alone).config("[review]\nhold = [\"solver_aim\"]").start();
    assert_eq!(shown(&site, "ada", NOON)["review"]["hold"], json!([]));
    let mut ada = site.player("ada");
    let request = json!({"game": "bubble", "client": "1.9.0", "request_id": "first"});
    let start = ada.start(request.clone());
    apply(&site, "[clients]\nmin = \"1.10\"\nblocked = [\"2.0.1\"]", &[]).exits(0);

    for (number, build) in [
        json!("1.9.0"),
        json!("ps5-1.9.9"),
        json!("2.0.1"),
        json!("ps5-2.0.1+77"),
        json!("win64-dev"),
        Value::Null,
    ]
    .iter()
    .enumerate()
    {
        let answer =
            site.player(&format!("old-{number}")).try_start(json!({"game": "bubble", "client": build}));
        assert_has(&answer.refused(403, "upgrade_required"), build.as_str().unwrap_or_default());
    }
    for build in ["1.10.0", "v1.10.1+77", "2.0.2"] {
        site.player(build).start(json!({"game": "bubble", "client": build}));
    }
    assert_eq!(ada.start(request).session, start.session);
    let submission = ada.play(&start, Skill::Perfect);
    assert_eq!(ada.settle(&submission)["status"], "verified");
}
