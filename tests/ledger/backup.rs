//! `backup` and `restore`.

use std::{
    fs,
    os::unix::fs::PermissionsExt,
    sync::atomic::{AtomicBool, Ordering},
    thread,
};

use serde_json::json;
use umpire_games::bots::Skill;

use super::scene::{PLAYERS, Scene};
use crate::harness::{Mode, Site};

#[test]
fn a_backup_made_while_serving_restores_into_more_shards_with_wallets_and_open_tickets() {
    let Scene { mut site, open, held, .. } = Scene::new();
    let grant = |number: u32| site.transfer("grants", "busy", &number.to_string(), json!({"coins": 1})).ok();
    grant(0);
    let done = AtomicBool::new(false);
    let backup = thread::scope(|scope| {
        scope.spawn(|| (1..).take_while(|_| !done.load(Ordering::Relaxed)).map(grant).count());
        let backup = site.ledger("backup ledger.backup");
        done.store(true, Ordering::Relaxed);
        backup
    });
    backup.exits(0).prints("holds no keys");
    assert_eq!(fs::metadata(site.folder.path("ledger.backup")).unwrap().permissions().mode() & 0o777, 0o600);
    let wallets = PLAYERS.map(|player| site.served(player));
    site.stop();

    site.ledger("restore ledger.backup --check").exits(0).prints("The backup is whole");
    site.shell("mv data old; umpire ledger restore ledger.backup --shards 5 --keys old/keys.json")
        .exits(0)
        .prints("5 shards");
    site.ledger("audit").exits(0).prints("shard 4");
    let site = site.shards(5).start();
    assert_eq!(PLAYERS.map(|player| site.served(player)), wallets);
    assert_eq!(site.served("busy")["coins"], site.events("busy", "granted").len());
    site.ledger("review list").prints(&held);
    let mut eli = site.player("eli");
    let submission = eli.play(&open, Skill::Good);
    assert_eq!(eli.settle(&submission)["payment"], "paid");
}

#[test]
fn a_damaged_or_truncated_backup_is_refused_and_leaves_nothing_behind() {
    let Scene { site, .. } = Scene::new();
    site.ledger("backup whole").exits(0);
    let whole = fs::read(site.folder.path("whole")).unwrap();
    let mut flipped = whole.clone();
    let reason = whole.windows(5).position(|bytes| bytes == b"a hat").unwrap();
    flipped[reason] ^= 1;
    for (bytes, status, complaint) in [
        (&flipped[..], 1, "it was altered"),
        (&whole[..whole.len() / 2], 1, "truncated"),
        (&whole[..whole.len() - 1], 1, "truncated"),
        (&[&whole[..], b"\n"].concat(), 1, "more after its end"),
        (b"not a backup", 2, "can't read bad"),
        (b"", 2, "can't read bad"),
    ] {
        site.folder.write("bad", bytes);
        site.ledger("restore bad --check").exits(status).complains(complaint);
        site.ledger("restore bad --data new/ledger --keys data/keys.json").exits(status).complains(complaint);
        assert!(!site.folder.path("new").exists());
    }
}

#[test]
fn neither_command_overwrites_what_is_not_its_own() {
    let (site, other) = (Site::new(Mode::Alone).start(), Site::new(Mode::Alone).start());
    let keys = site.folder.read("data/keys.json");
    site.ledger("backup data/keys.json").exits(2).complains("is not a backup");
    assert_eq!(site.folder.read("data/keys.json"), keys);
    site.shell("umpire ledger backup b; umpire ledger backup b").exits(0);
    site.ledger("restore b").exits(1).complains("already holds a ledger");

    site.folder.write("theirs/keys.json", other.folder.read("data/keys.json"));
    for place in ["--data new --keys theirs/keys.json", "--data theirs"] {
        site.ledger(&format!("restore b {place}")).exits(1).complains("has the keys of ledger");
    }
    site.shell("umpire ledger backup - | umpire ledger restore - --data new")
        .exits(0)
        .complains("copy the old keys file");
    assert_eq!(site.ledger("audit --data new").exits(0).out, site.ledger("audit").out);
}
